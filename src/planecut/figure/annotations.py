"""A scene's labels, arrows, angle marks and dimensions, as far as its faces leave them to be seen."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from planecut.base.arrays import Floats, Ints, groups_of, normalized, offsets_of, owners_of, segments_along
from planecut.base.pens import Pen, hidden_pen
from planecut.display_list.items import Item
from planecut.figure.annotation_parts import (
    AnnotationParts,
    AnnotationShaper,
    layer_name,
)
from planecut.figure.blocks import Block, Theme, box_of, corners_of, filled, stroked
from planecut.figure.dodging import between_boxes, boxes_over, dodges
from planecut.geometry.paths import Paths
from planecut.options.paper_lengths import scene_on
from planecut.scene.annotations import Label, LineAnnotation
from planecut.scene.camera import Camera
from planecut.scene.mesh import Mesh
from planecut.scene.scene import Scene
from planecut.visibility.kernel import HIDDEN, Visibility
from planecut.visibility.occluders import Occluders, nearer, sight_lines
from planecut.visibility.surface_curves import cut_curves, cut_dots

_CLEARANCE = 1.02  # Of a label's radius, since the mesh of a ball may stand out of it.
_NEAR = 0.3  # Of the font size. A label that is farther from its point needs a leader.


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

    @cached_property
    def _parts(self) -> list[AnnotationParts]:
        shaper = AnnotationShaper(self._scene.unit, self._camera, self._theme, self._page)
        return [shaper.parts_of(item) for item in self._scene.annotations]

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
            free = [free[index] for index in np.argsort(self._camera.project(points)[:, 2], kind="stable")]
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

    def _with_leader(
        self, item: Label, parts: AnnotationParts, has_moved: bool, taken: Floats
    ) -> Iterator[Block]:
        """With its background, and a leader if it asks for one or has had to leave its point."""
        text, name = parts.texts[0], layer_name(item)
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
        is_hidden = spans.layers[firsts] == HIDDEN
        for owner, own in groups_of(owners):
            item, pen = self._scene.annotations[owner], self._parts[owner].pen
            if isinstance(item, LineAnnotation) and item.hidden:
                yield stroked(runs.take(own[is_hidden[own]]), self._hidden_pen(pen), layer_name(item))
            yield stroked(runs.take(own[~is_hidden[own]]), pen, layer_name(item))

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
                yield stroked(flat[cut[own]][:, [0, 1, 2, 0]], pen._replace(dashes=()), layer_name(item))
        for owner, own in groups_of(owners[numbers]):
            color = self._parts[owner].pen.color
            yield filled(rings.paths.take(own), color, layer_name(self._scene.annotations[owner]))


def box_in_view(camera: Camera, points: Floats, margin: float) -> Floats:
    """(2, 2): round what the camera's frame holds of anything between these points, and a margin."""
    projected, frame = camera.project(points), np.array([(0, 0), camera.size], np.float64)
    if not len(points) or (projected[:, 2] <= 0).any():
        return frame if len(points) else box_of([])
    return np.asarray(box_of(projected[:, :2], margin).clip(*frame))


def _owners(counts: list[int]) -> Ints:
    return owners_of(offsets_of(counts))
