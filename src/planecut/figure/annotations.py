"""A scene's labels, arrows, angle marks and dimensions, as one camera sees them.

A head is a triangle of a fixed size on the page. It is taken back into space, facing the eye at the depth of
its shaft, and there the kernel cuts it like any face.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from planecut.base.arrays import Floats, Ints, groups_of, normalized, offsets_of, owners_of, segments_along
from planecut.base.pens import Pen, hidden_pen
from planecut.display_list.items import Item
from planecut.figure.blocks import Block, Theme, box_of, corners_of, filled, stroked, typeset
from planecut.figure.dodging import between_boxes, boxes_over, dodges
from planecut.figure.ticks import plain, with_unit
from planecut.geometry.paths import Paths
from planecut.geometry.projection import divisors_of
from planecut.options.paper_lengths import scene_on
from planecut.scene.annotations import Angle, Annotation, Arrow, Dimension, Label, LineAnnotation
from planecut.scene.camera import Camera
from planecut.scene.mesh import Mesh
from planecut.scene.scene import Scene
from planecut.visibility.kernel import HIDDEN, Visibility
from planecut.visibility.occluders import Occluders, nearer, sight_lines
from planecut.visibility.surface_curves import cut_curves, cut_dots

_HEAD_SLOPE = 0.3  # Half its width over its length.
_CLEARANCE = 1.02  # Of a label's radius, since the mesh of a ball may stand out of it.
_NEAR = 0.3  # Of the font size. A label that is farther from its point needs a leader.
_SHAFT_OVERLAP = 0.15  # Of a head's length.


def head_corners(tips: Floats, directions: Floats, lengths: Floats) -> Floats:
    """(n, 3, 2): clockwise on the page from each tip, given the unit directions in which they point."""
    back = directions * lengths[:, None]
    across = back[:, ::-1] * (-_HEAD_SLOPE, _HEAD_SLOPE)
    return np.stack([tips, tips - back + across, tips - back - across], axis=1)


class _Parts(NamedTuple):
    """One annotation, before anything hides it."""

    lines: Paths
    """In space."""
    heads: Floats
    """(n, 3, 3), in space."""
    necks: Floats
    """(n, 2, 3): the stretch of shaft that each head stands for."""
    texts: list[Block]
    pen: Pen


class Annotations:
    """The annotations of a scene in one view.

    Args:
        page: (2, 2): the box that text is kept within, if any.
        furniture: what labels without an offset keep off.
    """

    def __init__(
        self,
        scene: Scene,
        camera: Camera,
        theme: Theme,
        page: Floats | None = None,
        furniture: Sequence[Item] = (),
    ) -> None:
        self._furniture = furniture
        self._scene, self._camera, self._theme, self._page = scene, camera, theme, page
        self._frame = np.array([(0, 0), camera.size], np.float64)

    @cached_property
    def _parts(self) -> list[_Parts]:
        return [self._parts_of(item) for item in self._scene.annotations]

    @property
    def box(self) -> Floats:
        """Round all that may be drawn."""
        blocks = self._texts(set())
        for parts in self._parts:
            if len(points := np.concatenate([parts.lines.points, parts.heads.reshape(-1, 3)])):
                blocks.append(Block([], box_in_view(self._camera, points, parts.pen.width / 2)))
        return Block.of(blocks).box

    def drawn(self, model: Scene, cull: bool, threads: int | None) -> Block:
        """What the opaque faces of `model` leave of them, with all text over all lines."""
        items = self._scene.annotations
        opacities = np.floor(model.face_colors[:, 3])
        occluders = Occluders.of(model, self._camera, opacities, cull, threads)
        lines = [*self._lines(occluders), *self._heads(model, occluders, cull, threads)]
        hideable = np.flatnonzero([isinstance(item, Label) and item.hide for item in items])
        unseen = set(hideable.tolist())
        if unseen:
            points = np.concatenate([items[number].vertices for number in hideable])
            radii = np.array([item.radius for item in items if isinstance(item, Label) and item.hide])
            toward = -normalized(sight_lines(self._camera, points))
            dots = cut_dots(points + toward * radii[:, None] * _CLEARANCE, occluders)
            unseen -= set(hideable[dots.segments[dots.layers != HIDDEN]].tolist())
        return Block.of([*lines, *self._texts(unseen)])

    def _texts(self, unseen: set[int]) -> list[Block]:
        """All but these. A label with no offset gives way to those that have one, and to nearer ones."""
        items = self._scene.annotations
        shown = {n: parts for n, parts in enumerate(self._parts) if n not in unseen and parts.texts}
        free = [n for n in shown if isinstance(item := items[n], Label) and item.offset is None]
        fixed = [text.box for n in sorted(shown.keys() - set(free)) for text in shown[n].texts if text.items]
        if free:
            points = np.array([items[n].vertices[0] for n in free])
            free = [free[place] for place in np.argsort(self._camera.project(points)[:, 2], kind="stable")]
            fixed += [*self._dots_at(points), *boxes_over(self._furniture, self._theme.font_size)]
        boxes = (np.reshape(own, (-1, 2, 2)) for own in ([shown[n].texts[0].box for n in free], fixed))
        shifts = dict(zip(free, dodges(*boxes, em=self._theme.font_size, page=self._page), strict=True))
        for number, shift in shifts.items():
            if shift.any():
                shown[number] = shown[number]._replace(texts=[shown[number].texts[0].moved(shift)])
        taken = np.reshape([text.box for parts in shown.values() for text in parts.texts], (-1, 2, 2))
        blocks: list[Block] = []
        for number, parts in shown.items():
            if isinstance(item := items[number], Label):
                blocks += self._with_leader(item, parts, number in shifts and shifts[number].any(), taken)
            else:
                blocks += parts.texts
        return blocks

    def _dots_at(self, points: Floats) -> Iterator[Floats]:
        """The boxes of the scene's dots at these points, but for those large enough to hold a letter."""
        labelled = set(map(tuple, points.tolist()))
        for dots in scene_on(self._theme.paper, self._scene).points:
            if dots.size < self._theme.font_size:
                for dot in dots.vertices[np.isin(dots.vertices, points).all(axis=1)].tolist():
                    if tuple(dot) in labelled:
                        yield box_of(self._camera.project(dot)[:2], dots.size / 2)

    def _with_leader(self, item: Label, parts: _Parts, has_moved: bool, taken: Floats) -> Iterator[Block]:
        """With its background, and a leader if it asks for one or has had to leave its point."""
        text, name = parts.texts[0], _name(item)
        if item.leader or has_moved:
            point = self._camera.project(item.vertices[0])[:2]
            end = point.clip(*text.box)
            if np.hypot(*(end - point)) > (0 if item.leader else _NEAR * self._theme.font_size):
                yield stroked(between_boxes(point, end, taken), parts.pen, name)
        if item.background is not None:
            yield filled([corners_of(text.box)], item.background, name)
        yield text

    def _lines(self, occluders: Occluders) -> Iterator[Block]:
        paths = Paths.joined([parts.lines for parts in self._parts])
        if not len(paths):
            return
        segments, polylines = segments_along(paths.points, paths.offsets)
        follows = np.diff(polylines, prepend=-1) == 0
        spans = cut_curves(segments, follows, occluders).spans
        runs, firsts = spans.chained(follows)
        owners = _owners([len(parts.lines) for parts in self._parts])[polylines[spans.segments[firsts]]]
        for key, own in groups_of(2 * owners + (spans.layers[firsts] != HIDDEN)):
            item, pen = self._scene.annotations[key // 2], self._parts[key // 2].pen
            if key % 2:
                yield stroked(runs.take(own), pen, _name(item))
            elif isinstance(item, LineAnnotation) and item.hidden:
                yield stroked(runs.take(own), self._hidden_pen(pen), _name(item))

    def _hidden_pen(self, pen: Pen) -> Pen:
        dashed = hidden_pen(pen)
        return dashed._replace(width=max(dashed.width, min(pen.width, self._theme.paper.thinnest)))

    def _heads(self, model: Scene, occluders: Occluders, cull: bool, threads: int | None) -> Iterator[Block]:
        heads = np.concatenate([parts.heads for parts in self._parts])
        if not len(heads):
            return
        owners, camera = _owners([len(parts.heads) for parts in self._parts]), self._camera
        # A head stands a little before its shaft, so that a face which the arrow lies on does not halve it.
        # One whose shaft is hidden stands as far behind it.
        necks = np.concatenate([parts.necks for parts in self._parts])
        spans = cut_curves(necks, np.zeros(len(necks), bool), occluders).spans
        is_clear = np.isin(np.arange(len(heads)), spans.segments[spans.layers != HIDDEN])
        widths = np.linalg.norm(heads[:, 1] - heads[:, 2], axis=1)
        lifted = nearer(camera, heads, np.where(is_clear, widths, -widths)[:, None])[:, ::-1]
        both = Scene([*model.meshes, Mesh(lifted.reshape(-1, 3), np.arange(3 * len(heads)).reshape(-1, 3))])
        opacities = np.append(np.floor(model.face_colors[:, 3]), np.ones(len(heads)))
        rings = Visibility(both, camera, opacities=opacities, cull=cull, threads=threads).rings()
        rings = rings.take(np.flatnonzero(rings.faces >= model.face_count))
        numbers, flat = rings.faces - model.face_count, camera.project(heads)[..., :2]
        areas = np.bincount(numbers, rings.paths.signed_areas(), len(heads)) if len(numbers) else 0
        is_in_frame = ((flat >= 0) & (flat <= camera.size)).all(axis=(1, 2))
        cut = np.flatnonzero(is_in_frame & (areas < 0.9 * Paths.uniform(flat).signed_areas()))
        for owner, own in groups_of(owners[cut]):
            item, pen = self._scene.annotations[owner], self._hidden_pen(self._parts[owner].pen)
            if isinstance(item, LineAnnotation) and item.hidden:
                yield stroked(flat[cut[own]][:, [0, 1, 2, 0]], pen._replace(dashes=()), _name(item))
        for owner, own in groups_of(owners[numbers]):
            color = self._parts[owner].pen.color
            yield filled(rings.paths.take(own), color, _name(self._scene.annotations[owner]))

    def _parts_of(self, item: Annotation) -> _Parts:
        usual, paper = self._theme, self._theme.paper
        theme = usual._replace(
            font_size=usual.font_size if item.size is None else paper.of(item.size),
            color=usual.color if item.color is None else tuple(item.color.tolist()),
        )
        width = usual.line_width * (1.6 if isinstance(item, Arrow) else 1)
        if isinstance(item, LineAnnotation) and item.width is not None:
            width = paper.of(item.width)
        no_lines = Paths.uniform(np.empty((0, 2, 3)))
        bare = _Parts(no_lines, np.empty((0, 3, 3)), np.empty((0, 2, 3)), [], Pen(theme.color, width))
        if isinstance(item, Label):
            return bare._replace(texts=list(self._label(item, theme)))
        if isinstance(item, Angle):
            arc = item.reach
            text = text_of(item, self._scene.unit)
            texts = self._text_beyond(text, item, item.vertices[0], arc[len(arc) // 2], theme)
            return bare._replace(lines=Paths.uniform(arc[None]), texts=list(texts))
        assert isinstance(item, Arrow | Dimension)
        head = max(0.7 * usual.font_size, 5 * width) if item.head is None else paper.of(item.head)
        if isinstance(item, Dimension):
            return self._dimension(item, self._with_shafts(bare, item.vertices[None, 2:], head, True), theme)
        ends = item.vertices.reshape(-1, 2, 3)
        tips = (
            self._text_beyond(item.text, item, start, end, theme)
            for start, end in (ends if item.text else [])
        )
        return self._with_shafts(bare, ends, head, item.both)._replace(texts=[t for tip in tips for t in tip])

    def _with_shafts(self, parts: _Parts, ends: Floats, head: float, both: bool) -> _Parts:
        """Shafts that stop inside their heads, which shrink only where an arrow is too short for them."""
        camera, shafts = self._camera, ends.copy()
        heads, necks = [], []
        for tip in (1, 0) if both else (1,):
            rows = np.flatnonzero(camera.project(ends[:, tip])[:, 2] > 0)
            tips, tails = ends[rows, tip], ends[rows, 1 - tip]
            near, far = divisors_of(camera, tips), divisors_of(camera, tails)
            shares = np.where(far > 0, 1, 0.999 * near / np.where(far > 0, 1, near - far))
            tails = tips + (tails - tips) * shares[:, None]  # In front of the eye.
            flat = camera.project(tips)[:, :2]
            steps = flat - camera.project(tails)[:, :2]
            spans = np.hypot(*steps.T)
            seen = spans > 1e-3
            rows, tips, tails, flat, steps, spans = (a[seen] for a in (rows, tips, tails, flat, steps, spans))
            lengths = np.minimum(head, spans * (0.4 if both else 0.8))
            bases = self._along(tips, tails, lengths / spans)
            shafts[rows, tip] = self._along(tips, tails, (1 - _SHAFT_OVERLAP) * lengths / spans)
            origins, directions = camera.rays(head_corners(flat, steps / spans[:, None], lengths))
            depths = camera.project(np.stack([tips, bases, bases], axis=1))[..., 2:]
            heads.append(origins + directions * depths)
            necks.append(np.stack([bases, (bases + 9 * tips) / 10], axis=1))
        shafts = shafts[(ends[:, 0] != ends[:, 1]).any(axis=1)]
        return parts._replace(
            lines=Paths.uniform(shafts), heads=np.concatenate(heads), necks=np.concatenate(necks)
        )

    def _along(self, starts: Floats, ends: Floats, shares: Floats) -> Floats:
        """The points in space that are these shares of the way on the page."""
        near, far = divisors_of(self._camera, starts) * shares, divisors_of(self._camera, ends) * (1 - shares)
        return np.asarray(starts + (ends - starts) * (near / (near + far))[:, None])

    def _dimension(self, item: Dimension, parts: _Parts, theme: Theme) -> _Parts:
        feet, ends, em = item.vertices[:2], item.vertices[2:], theme.font_size
        if (feet != ends).any():
            pixel = np.abs(divisors_of(self._camera, ends))[:, None] / self._camera.focal_length
            outward = normalized(ends - feet) * pixel * em
            extensions = Paths.uniform(np.stack([feet + 0.2 * outward, ends + 0.35 * outward], axis=1))
            parts = parts._replace(lines=Paths.joined([parts.lines, extensions]))
        middle, projected = self._in_frame(ends.mean(axis=0)), self._camera.project(item.vertices)[:, :2]
        if middle is None:
            return parts
        x, y = projected[3] - projected[2] if self._camera.project(ends)[:, 2].min() > 0 else (1.0, 0.0)
        angle = round((np.degrees(np.arctan2(-y, x)) + 89) % 180 - 89, 2)  # Read from below or the right.
        up = -np.array([np.sin(np.radians(angle)), np.cos(np.radians(angle))])
        side = -up if up @ (projected[2] - projected[0]) < -1e-6 else up
        words = text_of(item, self._scene.unit)
        rise = typeset(words, theme, "").size[1] / 2 + 0.1 * em
        text = typeset(words, theme, _name(item), angle=float(angle)).at(middle + side * rise)
        return parts._replace(texts=[self._on_page(text)])

    def _label(self, item: Label, theme: Theme) -> Iterator[Block]:
        point, em, name = self._in_frame(item.vertices[0]), theme.font_size, _name(item)
        if point is None:
            return
        offset = np.zeros(2)
        if item.offset is not None:
            offset = np.array([theme.paper.of(side) for side in item.offset]) * (1, -1)
        elif item.leader:
            offset = np.where(point >= self._frame[1] / 2, 1.5, -1.5) * em
        anchor = 0.5 if abs(offset[0]) <= abs(offset[1]) / 2 else float(offset[0] < 0)
        text = typeset(item.text or "", theme, name, anchor)
        if not text.items:
            return
        text = text._replace(box=text.box + np.outer((-1, 1), (0.15 * em, 0)))
        yield self._on_page(text.beyond(point + offset, offset) if offset.any() else text.at(point))

    def _text_beyond(
        self, text: str | None, item: Annotation, start: Floats, end: Floats, theme: Theme
    ) -> Iterator[Block]:
        if text and (point := self._in_frame(end)) is not None:
            direction = point - self._camera.project(end + (start - end) / 1000)[:2]
            yield self._on_page(
                typeset(text, theme, _name(item)).beyond(point, direction, theme.font_size / 6)
            )

    def _in_frame(self, point: Floats) -> Floats | None:
        pixel, depth = np.split(self._camera.project(point), [2])
        return pixel if depth[0] > 0 and ((pixel >= 0) & (pixel <= self._frame[1])).all() else None

    def _on_page(self, text: Block) -> Block:
        if self._page is None or not text.items:
            return text
        return text.moved(np.maximum(np.minimum(self._page[1] - text.box[1], 0), self._page[0] - text.box[0]))


def text_of(item: Annotation, unit: str | None) -> str:
    """Its own, or else what it measures."""
    if item.text is None and isinstance(item, Dimension):
        return with_unit(item.length, unit)
    if item.text is None and isinstance(item, Angle) and not item.is_right:
        return f"{plain(item.degrees, 3)}°"
    return item.text or ""


def box_in_view(camera: Camera, points: Floats, margin: float) -> Floats:
    """(2, 2): round what the camera's frame holds of anything between these points, and a margin."""
    projected, frame = camera.project(points), np.array([(0, 0), camera.size], np.float64)
    if not len(points) or (projected[:, 2] <= 0).any():
        return frame if len(points) else box_of([])
    return np.asarray(box_of(projected[:, :2], margin).clip(*frame))


def _owners(counts: list[int]) -> Ints:
    return owners_of(offsets_of(counts))


def _name(item: Annotation) -> str:
    return item.name or f"{type(item).__name__.lower()}s"
