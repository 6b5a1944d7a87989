"""Sizes past which planecut refuses a job. They lie above real use; assign to one to move it."""

from planecut.errors import LimitError

MAX_FACES = 50_000_000
"""Faces in a scene, and vertices or faces that a file may declare."""

MAX_FILE_BYTES = 8 << 30
"""Size of a model file, and of what a compressed one unpacks to."""

MAX_OBJECTS = 1_000_000
"""Meshes and instances that a file may hold."""

MAX_TEXTURE_PIXELS = 1 << 30
"""Pixels in all the textures of one model or scene file."""

MAX_RESAMPLED_PIXELS = 1 << 27
"""Pixels in one image of a vector file. A texture that would need more gets fewer dots to the inch."""

MAX_CUTOUT_FACES = 500_000
"""Triangles that tracing the holes of textures may add, for lines and shadows. Only holes that show count."""

MAX_CUT_PIECES = 3_000_000
"""Pieces that cutting may add to one view, on top of one for each triangle."""

MAX_PLOT_CUTS = 30_000
"""Cuts that ordering the translucent faces of a 3D plot may make, on top of four for each triangle."""

MAX_BSP_CUTS = 5_000_000
"""Cuts that building a BSP tree or a shadow volume may make, on top of four for each triangle."""

MAX_RESULTS = 200_000_000
"""Hits, faces or neighbours that one query of an index may return."""

MAX_INCLUDE_DEPTH = 32
"""Scene files that include one another."""

MAX_PIXELS = 1 << 28
"""Pixels in a picture that is drawn as pixels."""

MAX_PIXEL_SIDE = 32_768
"""Width or height of such a picture. Past it, edges would no longer be placed to within 0.01 pixels."""

MAX_DUNGEON_CELLS = 1 << 24
"""Width times height of a dungeon."""

MAX_MAP_EDGES = 1_000_000
"""Lines of a Doom map, and crossings among them."""

MAX_FRAMES = 100_000
"""Frames of a turntable."""

MAX_ANIMATION_PIXELS = 1 << 30
"""Pixels in all frames of a GIF or WebP, which are held in memory together."""

MAX_PROCESS_CELLS = 2_000_000
"""Cells in a sample of the BSP-tree process."""

MAX_LINK_ENTRIES = 25_000_000
"""Rows times columns of a sparse relation, since each entry gets a probability."""

MAX_PATH_PORTALS = 20_000_000
"""Portals, and parts of them, that planning a path may examine at once."""

MAX_COORDINATE = 1e60
"""Magnitude of a coordinate: products of four must stay finite."""

MAX_PICTURE_SIDE = 1_000_000
"""Width or height of a picture, in pixels."""


def check(name: str, count: float, what: str, advice: str = "") -> None:
    """Refuse a count that is past the limit of this name, or is no number. A float is an estimate."""
    if not count <= (most := globals()[name]):
        amount = f"{count:,.7g}" if isinstance(count, float) else f"{count:,}"
        message = f"{amount} {what} are past the limit of {most:,} (planecut.limits.{name})"
        raise LimitError(f"{message}: {advice}" if advice else message)


def check_faces(count: int, what: str = "faces") -> None:
    check("MAX_FACES", count, what)
