"""Every use of Matplotlib's private names, for 3.8 and later. `transparency` knows its file writers.

Artists are read after `Axes3D.draw` has projected them, when their mapped colours are up to date.
A name that is missing raises an error while the frame is made, never while it is drawn.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib import cbook, lines
from matplotlib.backends.backend_mixed import MixedModeRenderer
from matplotlib.collections import Collection, LineCollection, PathCollection
from matplotlib.colors import to_rgba_array
from matplotlib.contour import ContourSet
from matplotlib.patches import FancyArrowPatch, Patch
from matplotlib.path import Path
from matplotlib.transforms import Affine2D
from mpl_toolkits.mplot3d import art3d

from planecut.base.arrays import Bools, Bytes, Floats, joined

_VERSION = mpl.__version_info__[:2]
NO_COLORS = np.empty((0, 4))
_CUT_LATER: list[None] = []  # An `axlim_clip` that Matplotlib takes for false.
_NO_POINTS = np.empty((0, 3))


class Outlines(NamedTuple):
    """An artist's paths, end to end, in data coordinates. Masked values are NaN."""

    points: Floats
    sizes: Any
    codes: Sequence[Bytes | None] | None = None
    closed: bool = False


class PathProperties(NamedTuple):
    """How an artist's paths are painted. Each sequence repeats as often as needed, and may be empty."""

    faces: Floats
    edges: Floats
    widths: Any
    dashes: Sequence[Any]
    antialiased: Any
    urls: Sequence[str | None]
    hatches: Sequence[str | None]
    hatch_colors: Floats
    cap: str
    join: str


def is_known(artist: Any) -> bool:
    """Whether this is a stock 3D artist that draws in the stock way."""
    kind = next((kind for kind in _KINDS if isinstance(artist, kind)), None)
    if kind is None or artist.axes is None:
        return False
    # What a clip path takes from a face would still hide things.
    if may_have_faces(artist) and artist.get_clip_on() and artist.get_clip_path() is not None:
        return False
    drawer = ContourSet if isinstance(artist, ContourSet) else kind
    if kind is art3d.Collection3D and isinstance(artist, PathCollection):
        return False
    for name, stock in (("draw", drawer), ("do_3d_projection", kind)):
        if name in vars(artist) or getattr(type(artist), name, None) is not getattr(stock, name, None):
            return False
    in_data = artist.axes.transData
    if is_scatter(artist):
        return bool(artist.get_offset_transform() is in_data)
    if isinstance(artist, Collection) and np.any(artist.get_offsets()):
        return False
    return bool(
        (artist.get_data_transform() if isinstance(artist, Patch) else artist.get_transform()) is in_data
    )


# Subclasses come before their bases.
_KINDS = (
    art3d.Poly3DCollection,
    art3d.Line3D,
    art3d.Line3DCollection,
    art3d.Path3DCollection,
    art3d.Patch3DCollection,
    art3d.PathPatch3D,
    art3d.Patch3D,
    art3d.Collection3D,
)


def is_scatter(artist: Any) -> bool:
    return isinstance(artist, art3d.Path3DCollection | art3d.Patch3DCollection)


def may_have_faces(artist: Any) -> bool:
    thin = lines.Line2D | LineCollection | FancyArrowPatch | art3d.Text3D
    return not (is_scatter(artist) or isinstance(artist, thin))


def clips_to_limits(artist: Any) -> bool:
    may_lack = _VERSION < (3, 10) or isinstance(artist, FancyArrowPatch)
    flag = getattr(artist, "_axlim_clip", False) if may_lack else artist._axlim_clip
    return flag is _CUT_LATER or bool(flag)


@contextmanager
def safe_projection(artists: Iterable[Any]) -> Iterator[None]:
    """Patches and contours are projected without `axlim_clip`: Matplotlib 3.11 fails when it masks them."""
    kinds = art3d.Patch3D | art3d.Collection3D
    chosen = [a for a in artists if isinstance(a, kinds) and getattr(a, "_axlim_clip", False)]
    for artist in chosen:
        artist._axlim_clip = _CUT_LATER
    try:
        yield
    finally:
        for artist in chosen:
            artist._axlim_clip = True


def outlines_of(artist: Any) -> Outlines:
    if isinstance(artist, art3d.Poly3DCollection):
        return _polygons_of(artist)
    if isinstance(artist, art3d.Line3D):
        points = _stepped(artist, line_points(artist))
        return Outlines(points, [len(points)])
    if isinstance(artist, art3d.Line3DCollection):
        return _gathered(artist._segments3d)
    if isinstance(artist, art3d.Patch3D):
        codes = artist._code3d if isinstance(artist, art3d.PathPatch3D) else None
        return _gathered([artist._segment3d])._replace(codes=[codes])
    pairs = artist._3dverts_codes
    return _gathered([points for points, _ in pairs])._replace(codes=[codes for _, codes in pairs])


def line_points(line: Any) -> Floats:
    return _columns(line.get_data_3d())


def _stepped(line: Any, points: Floats) -> Floats:
    """Matplotlib makes steps on the page. A corner gets the mean depth of the two points that it joins."""
    if line.get_drawstyle() == "default" or len(points) < 2:
        return points
    to_steps = cbook.STEP_LOOKUP_MAP[line.get_drawstyle()]
    x, y, depths = projected(line.axes, points).T
    return unprojected(line.axes, np.column_stack([*to_steps(x, y), to_steps(depths, depths).mean(axis=0)]))


def arrow_ends(arrow: Any) -> Floats:
    """(2, 2), as `axes.transData` takes them. NaN if it was given a path instead."""
    if arrow._posA_posB is None:
        return np.full((2, 2), np.nan)
    ends = np.array([np.ravel(end)[:2] for end in arrow._posA_posB], float)
    return (arrow.get_transform() - arrow.axes.transData).transform(ends)  # type: ignore[no-any-return]


def _polygons_of(artist: Any) -> Outlines:
    if hasattr(artist, "_faces"):
        faces, padding = _floats(artist._faces), artist._invalid_vertices
        if np.ndim(padding) == 2:
            points, sizes = faces[~padding], (~padding).sum(axis=1)
        else:
            points, sizes = faces.reshape(-1, 3), np.full(len(faces), faces.shape[1])
    else:  # Before 3.11.
        points, sizes = _floats(artist._vec[:3].T), [part.stop - part.start for part in artist._segslices]
    codes = artist._codes3d
    return Outlines(points, sizes, codes if codes is not None and len(codes) else None, artist._closed)


def _floats(values: Any) -> Floats:
    return np.ma.filled(values.astype(float), np.nan) if np.ma.isMA(values) else np.asarray(values, float)


def _columns(coordinates: Any) -> Floats:
    return np.column_stack(np.broadcast_arrays(*(_floats(values).ravel() for values in coordinates)))


def _gathered(paths: Any) -> Outlines:
    if isinstance(paths, np.ndarray) and paths.ndim == 3:
        return Outlines(_floats(paths).reshape(-1, 3), np.full(len(paths), paths.shape[1]))
    arrays = [_floats(path).reshape(-1, 3) for path in paths]
    return Outlines(joined(arrays, _NO_POINTS), [len(array) for array in arrays])


def properties_of(artist: Any) -> PathProperties:
    """In the order of `outlines_of`, or of `scatter_points`."""
    if isinstance(artist, lines.Line2D):
        return _line_properties(artist)
    if isinstance(artist, FancyArrowPatch):
        return _arrow_properties(artist)
    if isinstance(artist, Patch):
        return _patch_properties(artist)
    if isinstance(artist, art3d.Poly3DCollection):  # Its public colours are sorted by depth.
        faces, edges = artist._facecolor3d, artist._edgecolor3d
        if len(faces) not in (0, 1, len(artist.get_paths())):
            faces = faces[:1]
        if isinstance(artist._edgecolors, str):
            edges = faces
    else:
        artist.update_scalarmappable()
        faces, edges = artist.get_facecolor(), artist.get_edgecolor()
    faces, edges = (_floats(colors).reshape(-1, 4) for colors in (faces, edges))
    hatches = [artist.get_hatch()]
    if isinstance(artist, ContourSet) and artist.filled and any(artist.hatches):
        hatches = list(artist.hatches)
    return PathProperties(
        faces,
        edges,
        artist._linewidths,
        artist.get_linestyle(),
        artist._antialiaseds,
        artist.get_urls(),
        hatches,
        _hatch_colors(artist, edges) if any(hatches) else NO_COLORS,
        artist.get_capstyle() or "butt",
        artist.get_joinstyle() or "round",
    )


def _line_properties(line: Any) -> PathProperties:
    dashed = line.is_dashed()
    return PathProperties(
        NO_COLORS,
        NO_COLORS if line.get_linestyle() == "None" else to_rgba_array([line.get_color()], line.get_alpha()),
        [line.get_linewidth()],
        [line._dash_pattern],
        [line.get_antialiased()],
        [line.get_url()],
        [None],
        NO_COLORS,
        line.get_dash_capstyle() if dashed else line.get_solid_capstyle(),
        line.get_dash_joinstyle() if dashed else line.get_solid_joinstyle(),
    )


def _patch_properties(patch: Any) -> PathProperties:
    edges = np.array([patch.get_edgecolor()], float)
    return PathProperties(
        np.array([patch.get_facecolor()], float),
        NO_COLORS if patch.get_linestyle() == "None" else edges,
        [patch.get_linewidth()],
        [patch._dash_pattern],
        [patch.get_antialiased()],
        [patch.get_url()],
        [patch.get_hatch()],
        _hatch_colors(patch, edges) if patch.get_hatch() else NO_COLORS,
        patch.get_capstyle(),
        patch.get_joinstyle(),
    )


def _arrow_properties(arrow: Any) -> PathProperties:
    """Those of a line that stands for it."""
    color = max(arrow.get_edgecolor(), arrow.get_facecolor(), key=lambda rgba: rgba[3])
    width = max(arrow.get_linewidth(), 1)
    return PathProperties(
        NO_COLORS, np.array([color]), [width], [(0, None)], [], [], [], NO_COLORS, "butt", "round"
    )


def _hatch_colors(artist: Any, edges: Floats) -> Floats:
    if not hasattr(artist, "get_hatchcolor"):  # Before 3.11.
        return to_rgba_array(artist._hatch_color)
    follows_edges = isinstance(getattr(artist, "_hatchcolors", None), str) and len(edges)
    return edges if follows_edges else to_rgba_array(artist.get_hatchcolor())


def gap_color(artist: Any) -> tuple[float, ...] | None:
    """The colour between dashes."""
    color = artist.get_gapcolor() if hasattr(artist, "get_gapcolor") else None
    return None if color is None else tuple(to_rgba_array(color, artist.get_alpha())[0].tolist())


def scatter_points(artist: Any) -> Floats:
    """The centres, in the order of the artist's public colours and sizes. Readies it for picking too."""
    points = _columns(artist._offsets3d)
    if not isinstance(artist, art3d.Path3DCollection):
        return points
    PathCollection.set_sizes(artist, artist._sizes, artist.figure.dpi)  # As its own draw would.
    order: Any = artist._z_markers_idx
    return points[order]  # type: ignore[no-any-return]


def has_markers(line: Any) -> bool:
    return bool(line._marker) and line.get_markersize() > 0


def marker_path(line: Any) -> Path:
    """In points, about its centre."""
    marker = line._marker
    size = 1 if line.get_marker() == "," else line.get_markersize()
    return marker.get_path().transformed(marker.get_transform() + Affine2D().scale(size))  # type: ignore[no-any-return]


def marked_points(line: Any) -> Bools:
    """Which points of a projected line get a marker."""
    points = line.get_xydata()
    if line.get_markevery() is None or np.isnan(points).all():
        return np.ones(len(points), bool)
    choose = lines._mark_every_path  # type: ignore[attr-defined]
    chosen = choose(line.get_markevery(), Path(points), line.get_transform().get_affine(), line.axes)
    return np.isin(points @ [1, 1j], chosen.vertices @ [1, 1j])


def scaled(axes: Any, points: Floats) -> Floats:
    """Data coordinates as `axes.M` takes them: NaN where a scale, such as a logarithm, has no value."""
    if _VERSION < (3, 11):  # Scales move only the ticks.
        return points
    for number, axis in enumerate((axes.xaxis, axes.yaxis, axes.zaxis)):
        if axis.get_scale() != "linear" and len(points):
            points, values = points.copy(), points[:, number]
            with np.errstate(all="ignore"):
                valid = axis._scale.val_in_range(values)
                points[:, number] = np.where(valid, axis.get_transform().transform(values), np.nan)
    return points


def projected(axes: Any, points: Floats) -> Floats:
    """Data coordinates as x and y for `axes.transData`, and Matplotlib's depth."""
    return _transformed(axes.M, scaled(axes, points))


def unprojected(axes: Any, points: Floats) -> Floats:
    data = _transformed(np.linalg.inv(axes.M), points)
    if _VERSION >= (3, 11):
        for column, axis in zip(data.T, (axes.xaxis, axes.yaxis, axes.zaxis), strict=True):
            column[:] = axis.get_transform().inverted().transform(column)
    return data


def _transformed(matrix: Any, points: Floats) -> Floats:
    with np.errstate(all="ignore"):
        weighted: Floats = points @ matrix[:, :3].T + matrix[:, 3]
        return weighted[:, :3] / weighted[:, 3:]


def scaled_limits(axes: Any) -> Floats:
    """(3, 2), in the coordinates of `scaled`."""
    return scaled(axes, np.reshape(axes.get_w_lims(), (3, 2)).T.astype(float)).T


def is_linear(axes: Any) -> bool:
    return all(axis.get_scale() == "linear" for axis in (axes.xaxis, axes.yaxis, axes.zaxis))


def handedness(axes: Any) -> float:
    """-1 if an odd number of its axes run backward, and otherwise 1."""
    return float(np.sign(np.diff(np.reshape(axes.get_w_lims(), (3, 2)))).prod())


def focal_length(axes: Any) -> float:
    return float(axes._focal_length)


def is_dragged(axes: Any) -> bool:
    return bool(getattr(axes, "button_pressed", None)) or hasattr(axes, "_pan_start")


def forget_computed_zorders(axes: Any) -> None:
    """Give default zorders back to the artists that an earlier draw numbered by depth."""
    if not axes.computed_zorder or axes.M is None:
        return
    first = max(axis.get_zorder() for axis in (axes.xaxis, axes.yaxis, axes.zaxis)) + 1
    for artist in (*axes.collections, *axes.patches):
        if artist.zorder >= first and (artist.zorder - first) % 1 == 0:
            is_line = isinstance(artist, LineCollection) or not getattr(artist, "filled", True)
            artist.zorder = lines.Line2D.zorder if is_line else Collection.zorder


def backend_of(renderer: Any) -> Any:
    """The renderer that does the work at this moment: vector files switch to Agg while they rasterize."""
    return renderer._renderer if isinstance(renderer, MixedModeRenderer) else renderer


def only_measures(renderer: Any) -> bool:
    """Whether drawing is switched off, as in the pass that lays out a figure."""
    return "open_group" in vars(backend_of(renderer))  # The instance then has stubs for its methods.


def keep_rasterization(draw: Any) -> None:
    """Mark a `draw` that leaves rasterization to what it calls, so that Matplotlib does not switch it off."""
    draw._supports_rasterization = True


def check_drawing(renderer: Any) -> None:
    """Raise now what drawing a frame would raise for a missing name."""
    backend_of(renderer)
    quick_path(np.zeros((1, 2)), np.array([Path.MOVETO]))


def pdf_states(file: Any) -> Any:
    """The reference to a PDF file's dictionary of opacities."""
    return file._extGStateObject


def quick_path(vertices: Floats, codes: Bytes | None) -> Path:
    """A path without the constructor's checks, which cost more than Agg takes to fill it."""
    return Path._fast_from_codes_and_verts(vertices, codes, _PLAIN_PATH)  # type: ignore[attr-defined, no-any-return]


_PLAIN_PATH = Path(np.zeros((1, 2)))
