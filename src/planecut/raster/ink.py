"""A scene's lines and points, depth-tested and painted over its faces.

A line is tested along its middle, once a pixel, and painted at full width, so it needs no depth bias. Behind
translucent faces it takes on their colour, which comes to the same as painting it under them. Their order,
and what shows of those on a smooth surface, are found as for vectors.
"""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from planecut._core import canvas
from planecut.base.arrays import (
    Bools,
    Bytes,
    Floats,
    Ints,
    groups_of,
    joined,
    offsets_of,
    owners_of,
    run_starts,
    runs_of,
    steps_of,
)
from planecut.base.pens import Pen
from planecut.display_list.items import DisplayList, Item, Strokes
from planecut.display_list.symbols import symbols
from planecut.geometry import precision
from planecut.geometry.clipping import clip_segments, points_along
from planecut.geometry.dashes import dash_intervals, lengths_before
from planecut.geometry.paths import Paths
from planecut.geometry.projection import clipped_to_pixels, frustum_heights, homogeneous
from planecut.image import blend_into
from planecut.options.pens import pens_for
from planecut.options.settings import Settings
from planecut.raster.frames import Frame
from planecut.scene.camera import Camera
from planecut.scene.lines import Lines, Points, segments_of
from planecut.scene.mesh_edges import mesh_edges
from planecut.scene.scene import Scene
from planecut.visibility.kernel import Spans
from planecut.visibility.marks import Marks, paint_order
from planecut.visibility.surface_curves import cut_curves, cut_dots, layers_at, surfaced

_BATCH = 1 << 19  # Steps along lines that are tested at once; fewer along wide ones.


class _ClippedMarks(NamedTuple):
    """Segments, cut to the picture. A dot is one of no length."""

    world: Floats
    """(n, 2, 3)"""
    ends: Floats
    """(n, 2, 2), in pixels."""
    weights: Floats
    """(n, 2): what perspective divides each end by."""
    colors: Floats
    widths: Floats
    clouds: Ints
    """As in `VisibleMarks`."""
    sources: Ints
    """The number of each among the scene's segments and then its points."""
    intervals: Floats
    """(n, 2): from where to where along that one it runs, in the world."""

    def between(self, fractions: Floats) -> "_ClippedMarks":
        """The pieces between (n, 2) fractions of the way across the picture."""
        along = _in_world(self.weights, fractions)
        weights, intervals = (
            points_along(pair[..., None], along)[..., 0] for pair in (self.weights, self.intervals)
        )
        world, ends = points_along(self.world, along), points_along(self.ends, fractions)
        return self._replace(world=world, ends=ends, weights=weights, intervals=intervals)

    def take(self, chosen: slice | Ints) -> "_ClippedMarks":
        return _ClippedMarks._make(column[chosen] for column in self)

    @property
    def are_dots(self) -> Bools:
        return self.clouds >= 0

    @property
    def lengths(self) -> Floats:
        lengths: Floats = np.hypot(*(self.ends[:, 1] - self.ends[:, 0]).T)
        return lengths

    @property
    def extents(self) -> Floats:
        """How far each runs along its longer axis, in pixels."""
        longer: Floats = np.abs(self.ends[:, 1] - self.ends[:, 0]).max(axis=1)
        return longer


def _in_world(weights: Floats, fractions: Floats) -> Floats:
    """(n, k) fractions of the way across the picture, as fractions of the way through the world."""
    near, far = weights.T[..., None]
    found: Floats = fractions * near / (fractions * near + (1 - fractions) * far)
    return found


class VisibleMarks(NamedTuple):
    """What shows of lines and dots, in paint order."""

    segments: Floats
    """(n, 2, 2), in pixels. A dot has no length."""
    colors: Floats
    widths: Floats
    clouds: Ints
    """A dot's place in the scene's `points`, and -1 for a segment."""

    def items(self, scene: Scene) -> Iterator[Item]:
        segments, colors, widths, clouds = self
        for start, end in runs_of(clouds, *np.where(clouds < 0, [widths, *colors.T], 0)):
            own = slice(start, end)
            if clouds[start] < 0:
                yield Strokes(Paths.uniform(segments[own]), Pen(colors[start], float(widths[start])), "lines")
            else:
                points = scene.points[clouds[start]]
                yield symbols(
                    segments[own, 0], colors[own], widths[own], points.symbol, points.outline, "points"
                )


class _DepthTest:
    """Of a scene's lines and points against a frame's faces.

    Args:
        are_edges: whether the lines are the faces' own edges, which get no allowance and keep their order.
        behind: whether it passes what is hidden, and not what is seen.
    """

    def __init__(self, scene: Scene, frame: Frame, *, are_edges: bool = False, behind: bool = False) -> None:
        self._frame, self._are_edges, self._behind = frame, are_edges, behind
        self._segments, self._polylines = segments_of(scene.lines)
        self._centres = joined((points.vertices for points in scene.points), np.empty((0, 3)))
        self._precision = np.concatenate(
            [precision.of_segments(self._segments), precision.of_points(self._centres)]
        )
        self._strokes = self._strokes_of(scene)

    def batches(self) -> Iterator[_ClippedMarks]:
        """In paint order."""
        strokes, size = self._strokes, max(self._frame.camera.size)
        costs = (strokes.extents + 1) * np.where(strokes.are_dots, 1, np.clip(strokes.widths / 4, 1, size))
        for start, end in runs_of(np.cumsum(costs) // _BATCH):
            yield strokes.take(slice(start, end))

    def __call__(self, strokes: _ClippedMarks, owners: Ints, fractions: Floats) -> tuple[Bools, Floats]:
        """Whether the strokes show at these fractions of their way across the picture, and in what colour."""
        along, frame = _in_world(strokes.weights[owners], fractions[:, None]), self._frame
        pixels = points_along(strokes.ends[owners], fractions[:, None])[:, 0]
        world = points_along(strokes.world[owners], along)[:, 0]
        known = self._precision[strokes.sources[owners]]
        hidden, tints = frame.probe(pixels, world, known)
        covered = np.flatnonzero(hidden | (tints[:, 3] > 0))
        if len(covered) and not self._are_edges and frame.occluders.curvature.are_curved.any():
            parameters = points_along(strokes.intervals[owners[covered], :, None], along[covered])[:, 0, 0]
            layers = layers_at(self._spans, strokes.sources[owners[covered]], parameters)
            moved = surfaced(world[covered], layers, frame.occluders)
            has_moved = (moved != world[covered]).any(axis=1)
            again = covered[has_moved]
            hidden[again], tints[again] = frame.probe(pixels[again], moved[has_moved], known[again])
        colors = strokes.colors[owners]
        if self._behind:
            return hidden, colors
        return ~hidden, np.hstack([tints[:, :3] + (1 - tints[:, 3:]) * colors[:, :3], colors[:, 3:]])

    @cached_property
    def _spans(self) -> Spans:
        """The kernel's, numbered by source."""
        occluders, follows = self._frame.occluders, np.diff(self._polylines, prepend=-1) == 0
        lines, dots = cut_curves(self._segments, follows, occluders).spans, cut_dots(self._centres, occluders)
        return lines.followed_by(dots._replace(segments=dots.segments + np.int32(len(follows))))

    def _strokes_of(self, scene: Scene) -> _ClippedMarks:
        camera, count = self._frame.camera, len(self._segments)
        world = np.concatenate([self._segments, self._centres[:, None].repeat(2, axis=1)])
        ends = homogeneous(camera, world)
        intervals = clip_segments(frustum_heights(camera, ends))
        ends = points_along(ends, intervals)
        # A line through the eye is seen end on, as the point where its other end lies.
        at_eye = ends[..., -1] <= 0
        ends = np.where(at_eye[..., None], ends[:, ::-1], ends)
        kept = np.flatnonzero((intervals[:, 0] <= intervals[:, 1]) & ~at_eye.all(axis=1))
        intervals, ends = np.where(at_eye, intervals[:, ::-1], intervals)[kept], ends[kept]

        inked: list[Lines | Points] = [*scene.lines, *scene.points]
        rows = np.append(
            self._polylines, sum(len(lines.colors) for lines in scene.lines) + np.arange(len(self._centres))
        )[kept]
        sizes = [np.full(len(lines.colors), lines.width) for lines in scene.lines]
        sizes += [points.size * points.relative_sizes for points in scene.points]
        colors = np.concatenate([item.colors for item in inked])[rows]
        clouds = np.append(np.full(count, -1), owners_of(offsets_of([len(p.colors) for p in scene.points])))
        strokes = _ClippedMarks(
            points_along(world[kept], intervals),
            clipped_to_pixels(camera, ends),
            ends[..., -1],
            colors,
            np.concatenate(sizes)[rows],
            clouds[kept],
            kept,
            intervals,
        )
        if not self._are_edges and not self._behind:
            ordered = self._ordered(scene, strokes, ends[..., 2], rows)
        else:
            ordered = strokes, np.arange(len(kept)), np.zeros(len(kept))
        return self._dashed(scene, strokes, *ordered)

    def _ordered(
        self, scene: Scene, strokes: _ClippedMarks, depths: Floats, rows: Ints
    ) -> tuple[_ClippedMarks, Ints, Floats]:
        """Pieces in paint order, the stroke that each is of, and how far along it the piece starts."""
        widths, colors, are_dots = strokes.widths, strokes.colors, strokes.are_dots
        pens = np.cumsum(run_starts(widths, *colors.T), dtype=np.int64)[~are_dots]
        dashed = np.array([bool(lines.dashes) for lines in scene.lines], bool)
        polylines = rows[~are_dots]
        dashed = dashed.repeat([len(lines.colors) for lines in scene.lines])[polylines]
        marks = Marks(strokes.ends, depths, widths, colors, np.zeros_like(rows), pens, polylines, dashed)
        sources, fractions = paint_order(marks, self._frame.camera)
        return strokes.take(sources).between(fractions), sources, fractions[:, 0]

    def _dashed(
        self, scene: Scene, whole: _ClippedMarks, pieces: _ClippedMarks, sources: Ints, starts: Floats
    ) -> _ClippedMarks:
        """The pieces in their order, with those of dashed lines cut into their dashes."""
        if not any(lines.dashes for lines in scene.lines):
            return pieces
        polylines = np.append(self._polylines, np.full(len(self._centres), 1 << 40))[whole.sources]
        phases = lengths_before(whole.lengths, polylines)[sources] + starts * whole.lengths[sources]
        firsts = offsets_of([len(lines.colors) for lines in scene.lines])
        found = []
        for number, own in groups_of(np.searchsorted(firsts, polylines[sources], "right") - 1):
            if number == len(scene.lines) or not (lines := scene.lines[number]).dashes:
                found.append((own, np.tile((0.0, 1.0), (len(own), 1))))
                continue
            if lines.travel is not None:
                phases[own] += lines.travel[lines.offsets[polylines[sources[own]] - firsts[number]]]
            cut, fractions = dash_intervals(pieces.take(own).lengths, lines.dashes, phases[own])
            found.append((own[cut], fractions))
        if not found:
            return pieces
        cut, fractions = map(np.concatenate, zip(*found, strict=True))
        order = np.argsort(cut, kind="stable")
        return pieces.take(cut[order]).between(fractions[order])


def _tests_of(scene: Scene, frame: Frame, are_edges: bool = False) -> Iterator[_DepthTest]:
    """In paint order: the edges of meshes, the hidden stretches of lines, and then lines and points."""
    usual, cull = pens_for(frame.settings).get("mesh"), frame.settings["cull"]
    if edges := [segment_lines(some.ends, some.pen) for some in mesh_edges(scene, frame.camera, usual, cull)]:
        yield _DepthTest(Scene(edges), frame, are_edges=True)
    if behind := [lines.as_hidden() for lines in scene.lines if lines.hidden]:
        yield _DepthTest(Scene(behind), frame, behind=True)
    if scene.lines or scene.points:
        yield _DepthTest(scene, frame, are_edges=are_edges)


def segment_lines(segments: Floats, pen: Pen) -> Lines:
    offsets = 2 * np.arange(len(segments) + 1)
    return Lines(segments.reshape(-1, 3), pen.color, width=pen.width, dashes=pen.dashes, offsets=offsets)


def draw_ink(
    rgba: Bytes,
    scene: Scene,
    camera: Camera,
    settings: Settings,
    frame: Frame | None = None,
    *,
    are_edges: bool = False,
) -> None:
    """Paint the scene's lines and points into `rgba`, where the faces of `frame` leave them visible."""
    if not scene.has_ink:
        return
    tests = _tests_of(scene, frame or Frame(scene, camera, settings), are_edges)
    algorithm, coverage = settings["line_algorithm"], np.zeros(rgba.shape, np.uint8)
    stroke = partial(_stroke, rgba, coverage, scene)
    for test, strokes in ((each, batch) for each in tests for batch in each.batches()):
        if algorithm in (None, "antialiased"):
            stroke(_visible_part(strokes, test))
        else:
            _draw_stepped(rgba, strokes, test, _midpoint if algorithm == "midpoint" else _parametric, stroke)


def _stroke(rgba: Bytes, coverage: Bytes, scene: Scene, marks: VisibleMarks) -> None:
    segments, colors, widths, clouds = marks
    are_dots = clouds >= 0
    if not all(scene.points[cloud].is_plain for cloud in np.unique(clouds[are_dots])):
        from planecut.writers.canvas import rasterize

        size = rgba.shape[1], rgba.shape[0]
        layer = rasterize(DisplayList(size, marks.items(scene)), size)
        rows, columns = np.nonzero(layer[..., 3])
        blend_into(rgba, rows, columns, layer[rows, columns] / 255)
        return
    groups = np.flatnonzero(run_starts(widths, are_dots, *colors.T) | are_dots)
    canvas.stroke_bytes(
        rgba, segments, np.append(groups, len(segments)), colors[groups], widths[groups], coverage
    )


def visible_marks(scene: Scene, frame: Frame) -> Iterator[VisibleMarks]:
    """What shows of the scene's lines and points, a batch at a time."""
    return (_visible_part(strokes, test) for test in _tests_of(scene, frame) for strokes in test.batches())


def _visible_part(strokes: _ClippedMarks, test: _DepthTest) -> VisibleMarks:
    counts = strokes.extents.astype(np.int64) + 1
    owners, steps = steps_of(counts)
    shown, colors = test(strokes, owners, (steps + 0.5) / counts[owners])
    owners, steps, colors = owners[shown], steps[shown], colors[shown]
    # Steps that follow one another in one colour are one segment again.
    firsts = np.flatnonzero(run_starts(owners, steps - np.arange(len(steps)), *colors.T))
    lengths = np.diff(firsts, append=len(steps))
    owners, steps, colors = owners[firsts], steps[firsts], colors[firsts]
    segments = points_along(
        strokes.ends[owners], np.column_stack([steps, steps + lengths]) / counts[owners, None]
    )
    return VisibleMarks(segments, colors, strokes.widths[owners], strokes.clouds[owners])


def _midpoint(strokes: _ClippedMarks) -> tuple[Ints, Ints]:
    """Bresenham's pixels between those that hold the ends, by integers alone: each one's stroke and place."""
    start, end = np.floor(strokes.ends).astype(np.int64).transpose(1, 0, 2)
    lengths = np.abs(end - start).max(axis=1)
    owners, steps = steps_of(lengths + 1)
    # The sum of the decision variable's increments. Ties go the same way from either end.
    runs = np.maximum(lengths, 1)[owners, None]
    return owners, start[owners] + (2 * steps[:, None] * (end - start)[owners] + runs) // (2 * runs)


def _parametric(strokes: _ClippedMarks) -> tuple[Ints, Ints]:
    """The pixels where the true line passes the middle of each column, or if it is steep, of each row."""
    start, step = strokes.ends[:, 0], strokes.ends[:, 1] - strokes.ends[:, 0]
    every, axis = np.arange(len(start)), np.abs(step).argmax(axis=1)
    first, last = np.sort(np.floor(strokes.ends[every, :, axis]).astype(np.int64), axis=1).T
    owners, steps = steps_of(last - first + 1)
    run = np.where(step[every, axis] != 0, step[every, axis], 1)
    fractions = np.clip((first[owners] + steps + 0.5 - start[every, axis][owners]) / run[owners], 0, 1)
    return owners, np.floor(start[owners] + fractions[:, None] * step[owners]).astype(np.int64)


def _draw_stepped(
    rgba: Bytes,
    strokes: _ClippedMarks,
    test: _DepthTest,
    pixels_of: Callable[[_ClippedMarks], tuple[Ints, Ints]],
    stroke: Callable[[VisibleMarks], None],
) -> None:
    """Whole pixels. A wide line repeats them across its shorter axis. Dots keep their shapes."""
    owners, pixels = pixels_of(strokes)
    start, step = strokes.ends[owners, 0], (strokes.ends[:, 1] - strokes.ends[:, 0])[owners]
    along = ((pixels + 0.5 - start) * step).sum(axis=1) / np.maximum((step * step).sum(axis=1), 1e-300)
    shown, colors = test(strokes, owners, np.clip(along, 0, 1))
    owners, pixels, colors, step = owners[shown], pixels[shown], colors[shown], step[shown]
    sideways = np.eye(2, dtype=np.int64)[1 - np.abs(step).argmax(axis=1)]
    for first, last in runs_of(strokes.are_dots[owners]):
        own = strokes.take(owners[first:last])
        if own.are_dots[0]:
            stroke(VisibleMarks(own.ends, colors[first:last], own.widths, own.clouds))
            continue
        widths = np.clip(np.ceil(own.widths - 0.5), 1, 2 * max(rgba.shape)).astype(np.int64)
        sources, steps = steps_of(widths)
        across, sources = (steps - widths[sources] // 2)[:, None], first + sources
        wide = pixels[sources] + sideways[sources] * across
        inside = ((wide >= 0) & (wide < rgba.shape[1::-1])).all(axis=1)
        blend_into(rgba, wide[inside, 1], wide[inside, 0], colors[sources[inside]])
