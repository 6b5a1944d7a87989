"""Lines in the picture: cut by visibility, drawn once each, and traceable to where they came from."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from planecut.base.arrays import Bools, Floats, Indices, Ints, joined, split_runs, successors_of
from planecut.display_list.curves import Shapes
from planecut.display_list.fitting import fitted
from planecut.display_list.items import Strokes
from planecut.drawing import Drawing
from planecut.errors import check_choice
from planecut.geometry.projection import depths_of
from planecut.options.pens import pens_for
from planecut.scene.lines import Lines, Points
from planecut.scene.scene import Scene
from planecut.vector.edges.curves import KINDS, FeatureLines
from planecut.vector.edges.model import EdgeModel
from planecut.vector.strokes import Chains, Network, coincidence
from planecut.visibility.kernel import HIDDEN, Spans
from planecut.visibility.occluders import Occluders
from planecut.visibility.surface_curves import cut_curves, cut_dots
from planecut.visibility.view_meshes import FIT, ViewMesh


class Segments(NamedTuple):
    """One row for each straight piece of a line."""

    ends: Floats
    """(n, 2, 2), in the picture."""
    hidden: Bools
    kinds: NDArray[np.str_]
    parts: Indices
    """Places in `scene.part_names`. Where two parts meet, that of the first face."""
    faces: Indices
    """(n, 2): the faces that it lies on, or -1."""
    vertices: Indices
    """(n, 2): the ends of its polygon edge in `scene.vertices`, or -1."""
    world: Floats
    """(n, 2, 3): the whole segment in space that it is a piece of."""


@dataclass(frozen=True, eq=False, repr=False)
class Edges:
    """What `planecut.edges` finds. No stretch of the picture is in it twice.

    Attributes:
        network: the straight pieces.
        rows: each piece's place in `curves`.
        layers: each piece's layer, as the kernel counts them.
    """

    model: EdgeModel
    size: tuple[int, int]
    curves: FeatureLines
    network: Network
    rows: Indices
    layers: Indices
    dots: Floats
    """(n, 2): the scene's points that are in the picture."""
    dot_layers: Indices
    dot_parts: Indices
    view: ViewMesh | None = None
    """Where the model's faces come from, if the scene has exact shapes."""

    @classmethod
    def of(
        cls,
        model: EdgeModel,
        occluders: Occluders,
        *,
        kinds: Collection[str] = KINDS,
        hidden: bool = True,
        cull: bool = False,
    ) -> "Edges":
        camera = occluders.camera
        curves = model.curves(camera, kinds, cull)
        spans = occluders.visibility.among_rings(_spans_of(model, curves, occluders), curves.ends)
        is_hidden, ranks = spans.layers == HIDDEN, curves.kinds[spans.segments]
        # What comes first is drawn: the nearer layer, and within a layer the weightier kind.
        precedence = np.where(is_hidden, spans.layers.max(initial=0) + 1, spans.layers) * len(KINDS) + ranks
        order = np.argsort(precedence.astype(np.min_scalar_type(precedence.max(initial=0))), kind="stable")
        # Slices show a surface's shape, which hidden ones would only blur.
        order = order[~(is_hidden & ((ranks == KINDS.index("slice")) | (not hidden)))[order]]
        order = order[(is_hidden | ~model.are_turned_away(curves, camera)[spans.segments])[order]]
        network, pieces = Network.merging(spans.ends.take(order, axis=0), coincidence(camera.size))

        points = joined((item.vertices for item in model.body.points), np.empty((0, 3)))
        dots = cut_dots(points, occluders)
        parts = _parts_of(model.body, Points, (len(item.vertices) for item in model.body.points))
        pieces = order[pieces]
        return cls(
            model,
            camera.size,
            curves,
            network,
            spans.segments[pieces],
            spans.layers[pieces],
            dots.ends[:, 0],
            dots.layers,
            parts[dots.segments],
        )

    @cached_property
    def visible(self) -> list[Floats]:
        """(k, 2) polylines. A closed one ends on its first point."""
        return self._visible.paths.tolist()

    @cached_property
    def hidden(self) -> list[Floats]:
        """The same for lines that are behind a face, and not under a visible line."""
        return self._hidden.paths.tolist()

    @property
    def visible_segments(self) -> list[Indices]:
        """For each visible polyline, the k - 1 rows of `segments` that it runs along."""
        return split_runs(self._visible.links, self._visible.offsets)

    @property
    def hidden_segments(self) -> list[Indices]:
        return split_runs(self._hidden.links, self._hidden.offsets)

    @property
    def visible_points(self) -> Floats:
        """(n, 2): the scene's points that nothing hides."""
        return self.dots.compress(self.dot_layers != HIDDEN, axis=0)

    @property
    def hidden_points(self) -> Floats:
        return self.dots.compress(self.dot_layers == HIDDEN, axis=0)

    @cached_property
    def segments(self) -> Segments:
        curves, body, section = (
            self.curves.take(self.rows.astype(np.int64)),
            self.model.body,
            self.model.section,
        )
        is_side = (curves.faces[:, 0] >= 0) & (curves.sources >= 0)
        starts = curves.sources[is_side]
        sides = body.corners[np.column_stack([starts, successors_of(body.offsets)[starts]])]
        vertices = np.full(curves.faces.shape, -1, np.int32)
        vertices[is_side] = section.vertices[sides] if section else sides
        faces = np.append(section.faces, np.int32(-1))[curves.faces] if section else curves.faces
        if self.view:
            faces, vertices = self.view.original_faces(faces), self.view.original_vertices(vertices)
        ends, kinds = self.network.nodes[self.network.links], np.array(KINDS)[curves.kinds]
        return Segments(ends, self.layers == HIDDEN, kinds, self.parts, faces, vertices, curves.ends)

    @cached_property
    def parts(self) -> Indices:
        """Each piece's place in `scene.part_names`."""
        body, faces = self.model.body, self.curves.faces[self.rows, 0]
        of_lines = _parts_of(body, Lines, (len(item.colors) for item in body.lines))
        indices = np.where(faces >= 0, faces, body.face_count + self.curves.sources[self.rows])
        return np.concatenate([body.face_parts, of_lines])[indices]

    def select(self, kind: str | Iterable[str] = KINDS, part: str | Iterable[str] | None = None) -> "Edges":
        """Only the lines of one or several kinds, and of one or several parts."""
        names, body = self.model.body.part_names, self.model.body
        kinds = _indices("kind of line", kind, KINDS)
        parts = _indices("part", names if part is None else part, names)
        seconds = np.append(body.face_parts, np.int32(-1))[self.curves.faces[self.rows, 1]]
        of_parts = np.isin(self.parts, parts) | np.isin(seconds, parts)
        chosen = np.flatnonzero(np.isin(self.curves.kinds[self.rows], kinds) & of_parts)
        dots = np.isin(self.dot_parts, parts) & (KINDS.index("line") in kinds)
        return replace(
            self,
            network=self.network.take(chosen),
            rows=self.rows[chosen],
            layers=self.layers[chosen],
            dots=self.dots[dots],
            dot_layers=self.dot_layers[dots],
            dot_parts=self.dot_parts[dots],
        )

    @property
    def drawing(self) -> Drawing:
        """The polylines, with the hidden ones dashed."""
        pens = pens_for({})
        hidden = Strokes(self._rounded(self._hidden), pens["hidden"], "hidden")
        drawing = Drawing(
            self.size, [hidden, Strokes(self._rounded(self._visible), pens["crease"], "visible")]
        )
        return drawing.made_from(self.model.original.sources)

    def _rounded(self, chains: Chains) -> Shapes:
        if self.view is None:
            return chains.paths
        section, tolerances = self.model.section, FIT * self.view.tolerances
        of_faces = np.append(tolerances[section.faces] if section else tolerances, 0)
        of_links = of_faces[self.curves.faces[self.rows[chains.links]]].max(axis=1)
        return fitted(chains.paths, np.maximum.reduceat(of_links, chains.offsets[:-1]))

    def _repr_svg_(self) -> str:
        return self.drawing._repr_svg_()

    @cached_property
    def _visible(self) -> Chains:
        return self._chained(np.flatnonzero(self.layers != HIDDEN))

    @cached_property
    def _hidden(self) -> Chains:
        return self._chained(np.flatnonzero(self.layers == HIDDEN))

    def _chained(self, chosen: Ints) -> Chains:
        chains = self.network.take(chosen).chained()
        return chains._replace(links=chosen[chains.links].astype(np.int32))

    def __repr__(self) -> str:
        return (
            f"<Edges: {len(self._visible.paths):,} visible and {len(self._hidden.paths):,} hidden polylines>"
        )


def _spans_of(model: EdgeModel, curves: FeatureLines, occluders: Occluders) -> Spans:
    """The scene's own lines are the last curves. Where they coincide, the nearest comes first."""
    first = np.count_nonzero(curves.kinds != KINDS.index("line"))
    spans = occluders.visibility.spans(
        curves.ends[:first], precision=model.precision_of(curves.faces[:first])
    )
    if first == len(curves.kinds):
        return spans
    ends = curves.ends[first:]
    own = cut_curves(ends, np.diff(curves.sources[first:], prepend=-1) == 0, occluders).spans
    depths = depths_of(occluders.camera, ends).sum(axis=1)[own.segments]
    own = own._replace(segments=own.segments + np.int32(first)).take(np.argsort(depths, kind="stable"))
    return spans.followed_by(own)


def _parts_of(scene: Scene, kind: type, counts: Iterable[int]) -> Indices:
    """The part of each object of this kind, repeated by its count."""
    chosen = np.array([isinstance(item, kind) for item in scene.objects], bool)
    parts: Indices = scene.object_parts[chosen].repeat(np.fromiter(counts, np.int64))
    return parts


def _indices(what: str, wanted: str | Iterable[str], names: tuple[str, ...]) -> list[int]:
    indices = {name: place for place, name in enumerate(names)}
    wanted = list(wanted) if isinstance(wanted, Iterable) and not isinstance(wanted, str) else [wanted]
    for name in wanted:
        if name not in indices:
            check_choice(what, name, names)
    return [indices[name] for name in wanted]
