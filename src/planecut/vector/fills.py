"""The kernel's rings as lit fills, and the order in which layers are painted."""

from collections.abc import Callable, Collection, Iterator

import numpy as np

from planecut.base.arrays import Floats, Indices, Ints, groups_of
from planecut.base.jobs import in_chunks
from planecut.display_list.items import Fills, Item
from planecut.display_list.paints import Paint, SolidPaint
from planecut.options.settings import Settings
from planecut.scene.camera import Camera
from planecut.scene.scene import Scene
from planecut.scene.shading import shaded_colors
from planecut.scene.smoothing import corner_normals
from planecut.vector.light import SurfaceLight
from planecut.vector.round_faces import RoundFaces
from planecut.vector.surface_colors import SurfaceColors
from planecut.visibility.kernel import OPAQUE, Rings, Visibility
from planecut.visibility.slabs import slab_rings

Layered = tuple[int, Item]
"""An item, and the kernel's layer for it."""

_MANY_LAYERS = 24


def opacities_to_paint(scene: Scene, camera: Camera, settings: Settings) -> Floats:
    """Of each face, for the kernel."""
    if all(mesh.material.texture is None or mesh.material.alpha_mode == "opaque" for mesh in scene.meshes):
        return scene.face_colors[:, 3]
    from planecut.vector.textures.burial import unburied_opacities

    return unburied_opacities(scene, camera, settings)


def rings_to_paint(scene: Scene, camera: Camera, visibility: Visibility, settings: Settings) -> list[Rings]:
    """As `slab_rings`. Shadows would shred the farther slabs all the same, and in their hidden parts too."""
    if settings["shadows"]:
        return [visibility.rings()]
    return slab_rings(scene, visibility, camera, settings["threads"])


def surfaces_of(
    scene: Scene,
    camera: Camera,
    slabs: list[Rings],
    settings: Settings,
    round_faces: RoundFaces | None = None,
    inked: Collection[int] = (),
) -> Iterator[Layered]:
    """`inked` are the layers that other items will be painted in."""
    for rings in slabs:
        yield from _surfaces_in(scene, camera, rings, settings, round_faces, inked)


def _surfaces_in(
    scene: Scene,
    camera: Camera,
    rings: Rings,
    settings: Settings,
    round_faces: RoundFaces | None,
    inked: Collection[int],
) -> Iterator[Layered]:
    is_lit, is_flat = settings["style"] != "unlit", settings["shading"] == "flat"
    colors = SurfaceColors(scene, camera, settings["threads"], blends_corners=not is_flat)
    has_texture = np.array([mesh.material.texture is not None for mesh in scene.meshes], bool)
    # Flat light is laid over any of these.
    is_flat &= not (colors.vary or has_texture.any() or settings["ambient_occlusion"])
    is_flat &= all(light.is_even for light in scene.lights)
    rings, reached = in_light(scene, camera, rings, settings, smooth=not is_flat) if is_lit else (rings, None)

    occlusion = None
    if settings["ambient_occlusion"]:
        from planecut.vector.occlusion import Occlusion

        occlusion = Occlusion(scene, camera, settings)

    def light_on(own: Rings, fractions: Floats | None) -> SurfaceLight:
        return SurfaceLight(scene, camera, own, fractions, settings, occlusion)

    def fills_of(own: Rings, fractions: Floats | None) -> Fills:
        paint: Paint
        if colors.vary:
            own, paint = _varied_paint(own, fractions, colors, light_on if is_lit else None)
        elif not is_lit:
            paint = SolidPaint(scene.face_colors[own.faces])
        elif is_flat:
            paint = _flat_paint(scene, camera, own.faces, fractions, settings["threads"])
        else:
            paint = light_on(own, fractions).on_colors(scene.face_colors.take(own.faces, axis=0))
        tolerances = round_faces.tolerances[own.faces] if round_faces else None
        return Fills(own.paths, paint, scene.face_parts.take(own.faces), scene.part_names, tolerances)

    def lit(chosen: Ints, paint: Paint) -> Paint:
        return light_on(rings.take(chosen), _rows(reached, chosen)).over(paint)

    textured, plain = None, (rings, reached)
    if has_texture.any() and (is_textured := has_texture[scene.face_meshes[rings.faces]]).any():
        from planecut.vector.textures import TexturedFills
        from planecut.vector.textures.crowds import crowd_fills, in_crowd

        nearest, others = settings["texture_filter"] == "nearest", np.flatnonzero(~is_textured)
        plain = rings.take(others), _rows(reached, others)
        if len(crowd := np.flatnonzero(in_crowd(rings, is_textured))):
            is_textured[crowd] = False
            shared = {*inked, *np.unique(rings.layers[others]).tolist()}
            own, fractions = rings.take(crowd), _rows(reached, crowd)
            yield from crowd_fills(
                scene, camera, own, fractions, light_on if is_lit else None, shared, settings
            )
        if is_textured.any():
            textured = TexturedFills(scene, camera, rings, is_textured, lit if is_lit else None, nearest)
            yield from textured.fills()
    is_deep = plain[0].layers.max(initial=0) > _MANY_LAYERS and not (colors.vary or round_faces)
    if is_deep and (is_flat or not is_lit or light_on(*plain).is_flat):  # One paint then serves all layers.
        whole = fills_of(*plain)
        yield from ((layer, whole.take(chosen)) for layer, chosen in groups_of(plain[0].layers))
    else:
        for layer, own, shares in _by_layer(*plain):
            fills = round_faces.fills(scene, own, shares, fills_of) if round_faces else fills_of(own, shares)
            yield layer, fills
    yield from textured.joins() if textured else ()


def _rows(reached: Floats | None, chosen: Ints) -> Floats | None:
    return None if reached is None else reached[chosen]


def _by_layer(rings: Rings, reached: Floats | None) -> Iterator[tuple[int, Rings, Floats | None]]:
    if len(rings.faces) and rings.layers.max() == OPAQUE:
        yield OPAQUE, rings, reached
        return
    for layer, chosen in groups_of(rings.layers):
        yield layer, rings.take(chosen), _rows(reached, chosen)


def _varied_paint(
    rings: Rings,
    reached: Floats | None,
    colors: SurfaceColors,
    light_on: Callable[[Rings, Floats | None], SurfaceLight] | None,
) -> tuple[Rings, Paint]:
    """The rings cut wherever their colours jump, and the paint for those pieces."""
    pieces = colors.pieces(rings)
    paint = colors.paint(pieces)
    if light_on is None or not len(pieces.sources):
        return pieces.rings, paint
    light = light_on(pieces.rings, _rows(reached, pieces.sources))
    if isinstance(paint, SolidPaint):
        return pieces.rings, light.on_colors(paint.colors)
    return pieces.rings, light.over(paint)


def _flat_paint(
    scene: Scene, camera: Camera, faces: Indices, reached: Floats | None, threads: int | None
) -> SolidPaint:
    colors = np.empty((len(faces), 4))

    def shade(rows: slice) -> None:
        lit = None if reached is None else reached[rows]
        colors[rows] = shaded_colors(scene, camera, faces[rows], threads=1, reached=lit)

    in_chunks(shade, len(colors), threads)
    return SolidPaint(colors)


def in_light(
    scene: Scene, camera: Camera, rings: Rings, settings: Settings, *, smooth: bool = False
) -> tuple[Rings, Floats | None]:
    """The rings cut wherever the light jumps, and their share of each light; None if all get all of it.

    Args:
        smooth: whether the light will be worked out at each point. Otherwise a lamp's is cut into bands.
    """
    if not settings["shadows"] and (smooth or all(light.position is None for light in scene.lights)):
        return rings, None
    from planecut.vector.shadows import lit_rings

    lit = lit_rings(
        scene,
        camera,
        rings,
        shadows=bool(settings["shadows"]),
        normals=corner_normals(scene, settings["shading"], settings["threads"]) if smooth else None,
        cull=settings["cull"],
        threads=settings["threads"],
    )
    return lit.rings, lit.fractions


def in_paint_order(items: list[Layered]) -> list[Item]:
    """Opaque fills, then the layers from the back. Within a layer, items keep their order."""
    return [item for _, item in sorted(items, key=lambda pair: (pair[0] != OPAQUE, -pair[0]))]
