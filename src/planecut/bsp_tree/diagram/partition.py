"""The space that a tree divides: as a plan in 2D, and through the visibility kernel in 3D."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from planecut.base.arrays import Floats, Ints, normalized, owners_of, split_runs
from planecut.base.colors import as_color
from planecut.bsp_tree.diagram.legend import (
    FAINT,
    INK,
    SOLID,
    UNFILED,
    Legend,
    Panel,
    badges,
    palette,
    spread,
)
from planecut.display_list.items import Item, Markers, Pen, Polygons, Strokes, Text, placed
from planecut.geometry.paths import Paths
from planecut.options.settings import settings_of
from planecut.scene.camera import Camera
from planecut.scene.lines import Lines
from planecut.scene.mesh import Mesh
from planecut.scene.scene import Scene
from planecut.trees.bsp.cells import grown
from planecut.trees.bsp.space import as_eye
from planecut.trees.bsp.tree import BSP
from planecut.vector import exact
from planecut.visibility.kernel import Visibility

_PLANE_OPACITY = 0.2
_MOST_PLANES = 6  # More at once would hide the faces.
_WIDE_VIEW = 70  # Degrees, for an eye that is given as a point among the faces.


class PartitionPicture:
    """Draws a tree's fragments and planes, each in its node's colour.

    Attributes:
        eye: the one given, or else one that sees the whole tree.
    """

    def __init__(self, tree: BSP, legend: Legend, eye: Floats | Camera | None) -> None:
        self._tree, self._legend = tree, legend
        self._box = grown(tree.bounds, 0.1)
        if eye is None:
            corner = grown(tree.bounds, 0.05)[0]
            eye = corner if tree.dimensions == 2 else Camera.fit(self._hull, up=tree.scene.up).eye
        as_eye(eye, None, tree.dimensions)
        self.eye = eye
        if tree.dimensions == 2:
            assert not isinstance(eye, Camera)
            near = grown(np.array([eye, eye]), 0) + 0.4 * (self._box - tree.bounds)
            self._box = np.array([np.minimum(self._box[0], near[0]), np.maximum(self._box[1], near[1])])

    def step(self, panel: Panel, new: range) -> Iterator[Item]:
        """With the nodes up to the end of `new`, and those in it marked."""
        nodes = self._legend.nodes[new.start : new.stop]
        labels = {node: self._legend.names[node] for node in nodes}
        if self._tree.dimensions == 2:
            return self._plan(panel, new.stop, labels, 17)
        return self._view(panel, self._camera(panel, None), new.stop, labels, nodes, 17)

    def result(self, panel: Panel, painted: Sequence[int]) -> Iterator[Item]:
        """With every node, as the eye sees it, and each one's place in the order of painting."""
        labels = {node: str(rank + 1) for rank, node in enumerate(painted)}
        turns, size = len(self._legend.nodes), 21 if len(painted) < 30 else 15
        if self._tree.dimensions == 3:
            yield from self._view(panel, self._camera(panel, self.eye), turns, labels, [], size)
            return
        yield from self._plan(panel, turns, labels, size)
        eye = _fitted(np.asarray(self.eye)[None], self._box, panel)
        yield Markers(eye, as_color(INK)[None], 9, "eye")
        yield Text("eye", (eye[0, 0] + 8, eye[0, 1] + 4), 13, "eye", color=INK)

    def walk(self, panel: Panel, nodes: Sequence[int], ray: Floats | None = None) -> Iterator[Item]:
        """With every plane, and these nodes named. A ray, given by its two ends, is drawn over them."""
        labels, turns = {node: self._legend.names.get(node, "") for node in nodes}, len(self._legend.nodes)
        if self._tree.dimensions == 3:
            camera = self._camera(panel, self.eye if ray is None else None)
            yield from self._view(panel, camera, turns, labels, [], 21)
            ends = None if ray is None else camera.project(ray)[:, :2] + panel[:2]
        else:
            yield from self._plan(panel, turns, labels, 21)
            ends = _fitted(np.asarray(self.eye)[None] if ray is None else ray, self._box, panel)
        if ends is not None:
            yield Markers(ends[:1], as_color(INK)[None], 9, "eye")
            if ray is not None:
                yield Strokes(Paths.of([ends]), Pen(INK, 1.6), "ray")

    @cached_property
    def _planes(self) -> dict[int, Floats]:
        """The part of each node's plane that lies in its cell: the wall that its front child has there."""
        tree, nodes = self._tree, self._legend.nodes
        cells = tree.cells(tree.children[nodes, 0], bounds=self._box)
        owners = tree.layout.parents[cells.nodes][owners_of(cells.wall_offsets)]
        walls = split_runs(cells.points, cells.offsets)
        return {int(owners[wall]): walls[wall] for wall in np.flatnonzero(owners == cells.wall_nodes)}

    @cached_property
    def _hull(self) -> Mesh:
        return self._tree.cells([0], bounds=self._box).to_mesh()

    def _plan(self, panel: Panel, turns: int, labels: dict[int, str], size: float) -> Iterator[Item]:
        tree, legend = self._tree, self._legend

        def paths(shapes: Sequence[Floats] | Floats) -> Paths:
            return Paths.of([_fitted(shape, self._box, panel) for shape in shapes])

        if turns == len(legend.nodes) and tree.is_solid and tree.is_complete and len(tree.points):
            solid = [cell.vertices for cell in tree.convex_pieces()]
            yield Polygons(paths(solid), np.tile(as_color(SOLID), (len(solid), 1)), "solid")
        yield Strokes(paths([self._box[[[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]], [0, 1]]]), Pen(FAINT), "box")
        segments = tree.points.reshape(-1, 2, 2)
        unfiled = segments[legend.turns[legend.holders] >= turns]
        if len(unfiled):
            yield Strokes(paths(unfiled), Pen(UNFILED, 3), "fragments")
        anchors = {}
        for node in np.flatnonzero(legend.turns <= turns).tolist():
            own = segments[legend.holders == node]
            if legend.turns[node] < turns and node in self._planes:
                yield Strokes(paths([self._planes[node]]), Pen(legend.colors[node], 1.1, (4, 3)), "planes")
                anchors[node] = self._planes[node].mean(axis=0)
            if len(own):
                anchors[node] = own[np.linalg.norm(own[:, 1] - own[:, 0], axis=1).argmax()].mean(axis=0)
            if len(own) and legend.turns[node] < turns:
                yield Strokes(paths(own), Pen(legend.colors[node], 3.4), "fragments")
        nodes = [node for node in labels if node in anchors]
        centres = _fitted(np.array([anchors[node] for node in nodes]).reshape(-1, 2), self._box, panel)
        centres += tree.planes[nodes, :2] * (1, -1) * 0.7 * size  # A badge stands in front of its plane.
        centres = spread(centres, size)
        yield from badges(centres, legend.colors[nodes], [labels[node] for node in nodes], size, "labels")

    def _camera(self, panel: Panel, eye: Floats | Camera | None) -> Camera:
        """From an eye; or, without one, from its direction and far enough to see all the planes."""
        size, up, centre = (int(panel.width), int(panel.height)), self._tree.scene.up, self._box.mean(axis=0)
        if isinstance(eye, Camera):
            return Camera(eye.eye, eye.target, eye.up, eye.fov, size, eye.height)
        place = self.eye.eye if isinstance(self.eye, Camera) else self.eye
        way = place - centre if (place != centre).any() else np.ones(3)
        if eye is None:
            return Camera.fit(self._hull, way, size=size, up=up, margin=0.01)
        ahead = Camera(eye, eye - normalized(way) * np.ptp(self._box), up, _WIDE_VIEW, size)
        if not len(self._tree.points) or (seen := ahead.project(self._tree.points))[:, 2].min() <= 0:
            return ahead
        slope = 1.08 * (np.abs(seen[:, :2] / size - 0.5) * size[1]).max() / ahead.focal_length
        return Camera(eye, ahead.target, up, min(2 * np.degrees(np.arctan(slope)), _WIDE_VIEW), size)

    def _view(
        self,
        panel: Panel,
        camera: Camera,
        turns: int,
        labels: dict[int, str],
        shown: Sequence[int],
        size: float,
    ) -> Iterator[Item]:
        tree, legend = self._tree, self._legend
        filed = legend.turns[legend.holders] < turns
        planes = [node for node in shown if node in self._planes and len(shown) <= _MOST_PLANES]
        sheets = [
            Mesh(
                self._planes[node],
                [np.arange(len(self._planes[node]))],
                (*legend.colors[node, :3], _PLANE_OPACITY),
            )
            for node in planes
        ]
        rims = [Lines([_closed(self._planes[node])], legend.colors[node], width=0.8) for node in planes]
        faces = _faces(tree, np.where(filed[:, None], _paler(legend.colors[legend.holders]), _paler(UNFILED)))
        yield from _rendered([*sheets, *rims, faces, _outlines(tree, np.flatnonzero(filed))], camera, panel)

        # A label stands on its node's fragment that shows the most, or else on its plane.
        rings = Visibility(Scene(faces), camera).rings()
        areas = rings.paths.signed_areas()
        anchors = {node: camera.project(self._planes[node].mean(axis=0))[:2] for node in planes}
        outlines = rings.paths.tolist()
        for ring in np.argsort(areas)[np.count_nonzero(areas < size**2 / 3) :].tolist():
            anchors[int(legend.holders[rings.faces[ring]])] = outlines[ring].mean(axis=0)
        nodes = [node for node in labels if node in anchors]
        centres = spread(np.array([anchors[node] for node in nodes]).reshape(-1, 2), size) + panel[:2]
        yield from badges(centres, legend.colors[nodes], [labels[node] for node in nodes], size, "labels")


def fragments_picture(tree: BSP, panel: Panel) -> Iterator[Item]:
    """All fragments, coloured by node."""
    shades = owners_of(tree.node_offsets) % 11
    colors = palette(11)
    if tree.dimensions == 3:
        faces = _faces(tree, _paler(colors[shades]))
        camera = Camera.fit(faces, size=(int(panel.width), int(panel.height)), up=tree.scene.up, margin=0.01)
        yield from _rendered([faces], camera, panel)
        return
    segments = _fitted(tree.points, grown(tree.bounds, 0.01), panel).reshape(-1, 2, 2)
    for shade in np.unique(shades):
        yield Strokes(Paths.of(segments[shades == shade]), Pen(colors[shade]), "fragments")


def _fitted(points: Floats, box: Floats, panel: Panel) -> Floats:
    """Points of a plan on the sheet, where the box fills the frame and y points up."""
    size = np.array([panel.width, panel.height])
    on_sheet: Floats = (points - box.mean(axis=0)) * (size / np.ptp(box, axis=0)).min() * (1, -1)
    on_sheet += size / 2 + panel[:2]
    return on_sheet


def _faces(tree: BSP, colors: Floats) -> Mesh:
    return Mesh(
        tree.points, np.arange(len(tree.points)), colors if len(colors) else None, offsets=tree.offsets
    )


def _outlines(tree: BSP, fragments: Ints) -> Lines:
    return Lines([_closed(tree.fragments[fragment]) for fragment in fragments], INK, width=0.5)


def _closed(ring: Floats) -> Floats:
    return np.vstack([ring, ring[:1]])


def _paler(colors: Floats) -> Floats:
    """Shading darkens them again."""
    return 0.7 * colors + 0.3


def _rendered(objects: list[Mesh | Lines], camera: Camera, panel: Panel) -> Iterator[Item]:
    return (placed(item, 1, panel[:2]) for item in exact.draw(Scene(objects), camera, settings_of({})).items)
