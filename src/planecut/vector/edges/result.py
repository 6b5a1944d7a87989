"""Lines in the picture: cut by visibility, drawn once each, and traceable to where they came from."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from planecut.base.arrays import Bools, Floats, Indices, Ints, joined, split_runs, successors_of
from planecut.base.lengths import PaperScale
from planecut.display_list.curves import Shapes
from planecut.display_list.fitting import fitted
from planecut.display_list.items import Item, Strokes
from planecut.drawing import Drawing
from planecut.errors import check_choice
from planecut.geometry.paths import Paths
from planecut.geometry.projection import (
    clipped_to_pixels,
    depths_of,
    divisors_of,
    from_screen,
    homogeneous,
    to_screen,
)
from planecut.geometry.topology import components
from planecut.options.pens import pens_for
from planecut.options.settings import settings_of
from planecut.scene.camera import Camera
from planecut.scene.lines import Lines, Points
from planecut.vector.cutouts import CutOuts
from planecut.vector.edges.curves import KINDS, SPLINE, FeatureLines
from planecut.vector.edges.model import EdgeModel
from planecut.vector.edges.true_curves import Ellipses
from planecut.vector.strokes import Chains, Network, coincidence, straightened
from planecut.visibility.kernel import HIDDEN, Spans
from planecut.visibility.occluders import Occluders
from planecut.visibility.surface_curves import cut_curves, cut_dots
from planecut.visibility.view_meshes import FIT, ViewMesh

# In pixels.
_UNSEEN, _INSET = 0.5, 1e-3
_SPLINE_TOLERANCES = 0.1, 0.4


class Segments(NamedTuple):
    """One row for each straight piece of a line."""

    ends: Floats
    """(n, 2, 2), in the picture."""
    hidden: Bools
    """Whether it is behind a face."""
    kinds: NDArray[np.str_]
    """Its kind of line, such as "crease"."""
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
    """What `planecut.edges` finds, in pixels from the picture's top-left corner.

    No stretch of the picture is in it twice. Lines within four millionths of the picture's size of each other
    are one, whose kind is the first of theirs in the manual's table, and a visible line replaces a hidden
    one.
    """

    model: EdgeModel
    camera: Camera
    ellipses: Ellipses
    curves: FeatureLines
    network: Network
    """The straight pieces."""
    rows: Indices
    """Each piece's place in `curves`."""
    layers: Indices
    """Each piece's layer, as the kernel counts them."""
    dots: Floats
    """(n, 2): the scene's points that are in the picture."""
    dot_layers: Indices
    dot_parts: Indices
    view: ViewMesh | None = None
    cut: CutOuts | None = None
    """Where the model's faces come from, if the scene has exact shapes or cut-outs."""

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
        ellipses = Ellipses.seen_by(camera, model.smooth.conics()[0])
        ends, order = _aligned(spans.ends.take(order, axis=0), order, spans, curves, model, ellipses)
        network, indices = Network.merging(ends, coincidence(camera.size))
        pieces = order[indices]
        if model.smooth.is_smooth.any():
            kept = _without_specks(network, is_hidden[pieces] & (ranks[pieces] != KINDS.index("line")))
            network, pieces = network.take(kept), pieces[kept]

        points = joined((item.vertices for item in model.body.points), np.empty((0, 3)))
        dots = cut_dots(points, occluders)
        parts = model.body.parts_of(Points).repeat([item.element_count for item in model.body.points])
        return cls(
            model,
            camera,
            ellipses,
            curves,
            network,
            spans.segments[pieces],
            spans.layers[pieces],
            dots.ends[:, 0],
            dots.layers,
            parts[dots.segments],
        )

    @property
    def size(self) -> tuple[int, int]:
        """The picture's width and height."""
        return self.camera.size

    def true_curves(self, is_filled: bool = False) -> Ints:
        """For each piece, the ellipse that it is drawn as, or -1, or `SPLINE`.

        A plain mesh's rim stays a polygon where its facets would show beside the curve.
        """
        conics, faces = self.curves.conics[self.rows], self.curves.faces[self.rows]
        rows = np.flatnonzero(conics >= 0)
        table, sags = self.model.smooth.conics()
        numbers, own = self.ellipses.of_conics[conics[rows]], conics[rows]
        radii = np.append(np.hypot(*self.ellipses.conics.firsts.T), 0)[numbers]
        is_true = sags[own] * radii <= _UNSEEN * np.linalg.norm(table.firsts[own], axis=1)
        is_true |= np.append(self.model.smooth.is_smooth, False)[faces[rows]].any(axis=1)
        if not is_filled:  # Seen along its axis, it has no facets beside it.
            is_true |= np.append(np.hypot(*self.ellipses.conics.seconds.T), 0)[numbers] >= radii * (1 - 1e-9)
        conics[rows] = np.where(is_true, numbers, -1)
        return conics

    def shapes(
        self, chains: Chains, curves: Ints, chosen: Ints, tolerances: Floats | None
    ) -> Iterator[Shapes]:
        """The chosen chains as lines, arcs and splines. Each keeps to one of the pieces' `true_curves`.

        Args:
            tolerances: how far each chain may move, if it is on an exact shape.
        """
        firsts = chains.links[chains.offsets[chosen]]
        own, radius = curves[firsts], coincidence(self.size)
        if (own == -1).any():
            rest = chosen[own == -1]
            paths = straightened(chains.paths.take(rest), radius)
            yield (
                fitted(paths, tolerances[rest])
                if tolerances is not None and tolerances[rest].any()
                else paths
            )
        if (own >= 0).any():
            yield self.ellipses.arcs(chains.paths.take(chosen[own >= 0]), own[own >= 0])
        if (own == SPLINE).any():
            rows = self.rows[firsts[own == SPLINE]]
            sags = np.append(self.model.smooth.sags, 0)[self.curves.faces[rows]].max(axis=1)
            divisors = divisors_of(self.camera, self.curves.ends[rows, 0]).clip(1e-300)
            sags *= self.camera.focal_length / divisors
            yield fitted(chains.paths.take(chosen[own == SPLINE]), (1.5 * sags).clip(*_SPLINE_TOLERANCES))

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
        """The same for each hidden polyline."""
        return split_runs(self._hidden.links, self._hidden.offsets)

    @property
    def visible_points(self) -> Floats:
        """(n, 2): the scene's points that nothing hides."""
        return self.dots.compress(self.dot_layers != HIDDEN, axis=0)

    @property
    def hidden_points(self) -> Floats:
        """(n, 2): the scene's points that are behind a face."""
        return self.dots.compress(self.dot_layers == HIDDEN, axis=0)

    @cached_property
    def segments(self) -> Segments:
        """Every straight piece, with its kind and where it came from."""
        curves = self.curves.take(self.rows.astype(np.int64))
        body, section = self.model.body, self.model.section
        is_side = (curves.faces[:, 0] >= 0) & (curves.sources >= 0)
        starts = curves.sources[is_side]
        sides = body.corners[np.column_stack([starts, successors_of(body.offsets)[starts]])]
        vertices = np.full(curves.faces.shape, -1, np.int32)
        vertices[is_side] = section.vertices[sides] if section else sides
        faces = np.append(section.faces, np.int32(-1))[curves.faces] if section else curves.faces
        if self.view:
            faces, vertices = self.view.original_faces(faces), self.view.original_vertices(vertices)
        if self.cut:
            faces, vertices = self.cut.faces[faces], self.cut.vertices[vertices]
        ends, kinds = self.network.nodes[self.network.links], np.array(KINDS)[curves.kinds]
        return Segments(ends, self.layers == HIDDEN, kinds, self.parts, faces, vertices, curves.ends)

    @cached_property
    def parts(self) -> Indices:
        """Each piece's place in `scene.part_names`."""
        body, faces = self.model.body, self.curves.faces[self.rows, 0]
        of_lines = body.parts_of(Lines).repeat([item.element_count for item in body.lines])
        indices = np.where(faces >= 0, faces, body.face_count + self.curves.sources[self.rows])
        return np.concatenate([body.face_parts, of_lines])[indices]

    def select(self, kind: str | Iterable[str] = KINDS, part: str | Iterable[str] | None = None) -> "Edges":
        """The same lines, but only some of them.

        Args:
            kind: one kind of line or several, such as "silhouette".
            part: the name of one part, or several. A line between two parts belongs to both.
        """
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
        """The lines, with the hidden ones dashed, under the scene's annotations."""
        pens, curves, is_hidden = pens_for({}), self.true_curves(), self.layers == HIDDEN
        chains = self.network.chained(2 * (curves - SPLINE) + is_hidden)
        are_hidden = is_hidden[chains.links[chains.offsets[:-1]]]
        tolerances = self._tolerances_of(chains)
        items: list[Item] = [
            Strokes(lines, pens[pen], name)
            for name, pen, chosen in (("hidden", "hidden", are_hidden), ("visible", "crease", ~are_hidden))
            for lines in [*self.shapes(chains, curves, np.flatnonzero(chosen), tolerances)] or [Paths.of([])]
        ]
        if self.model.scene.annotations:
            from planecut.figure.overlays import overlay

            page = np.array([(0, 0), self.size], np.float64)
            items += overlay(self.model.scene, self.camera, settings_of({}), PaperScale(), page)
        return Drawing(self.size, items).made_from(self.model.original.sources)

    def _tolerances_of(self, chains: Chains) -> Floats | None:
        if self.view is None:
            return None
        section, tolerances = self.model.section, FIT * self.view.tolerances
        of_faces = np.append(tolerances[section.faces] if section else tolerances, 0)
        of_links = of_faces[self.curves.faces[self.rows[chains.links]]].max(axis=1)
        return np.maximum.reduceat(of_links, chains.offsets[:-1])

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
    probes = _in_picture(curves, occluders.camera) if model.smooth.is_smooth.any() else curves.probes
    spans = occluders.visibility.spans(probes[:first], precision=model.precision_of(curves.faces[:first]))
    if model.smooth.is_smooth.any():
        moved = np.flatnonzero((curves.probes != curves.ends).any(axis=(1, 2))[spans.segments])
        whole, camera, ends = curves.ends[spans.segments[moved]], occluders.camera, spans.ends.copy()
        points = whole[:, :1] + np.diff(whole, axis=1) * spans.intervals[moved, :, None]
        ends[moved] = clipped_to_pixels(camera, homogeneous(camera, points))
        spans = spans._replace(ends=ends)
    if first == len(curves.kinds):
        return spans
    ends = curves.ends[first:]
    own = cut_curves(ends, np.diff(curves.sources[first:], prepend=-1) == 0, occluders).spans
    depths = depths_of(occluders.camera, ends).sum(axis=1)[own.segments]
    own = own._replace(segments=own.segments + np.int32(first)).take(np.argsort(depths, kind="stable"))
    return spans.followed_by(own)


def _in_picture(curves: FeatureLines, camera: Camera) -> Floats:
    """The probes. A picture that just holds a model's vertices must not lose the true outline around them."""
    probes = curves.probes.reshape(-1, 3).copy()
    moved = np.flatnonzero((curves.probes != curves.ends).any(axis=2))
    screen, true = (to_screen(camera, some.reshape(-1, 3)[moved]) for some in (probes, curves.ends))
    beyond = screen[:, :2] - screen[:, :2].clip(0, camera.size)
    is_near = beyond.any(axis=1) & (np.hypot(*beyond.T) <= 2 * np.linalg.norm(screen - true, axis=1))
    screen[is_near, :2] = screen[is_near, :2].clip(_INSET, np.subtract(camera.size, _INSET))
    probes[moved[is_near]] = from_screen(camera, screen[is_near])
    return probes.reshape(-1, 2, 3)


def _aligned(
    ends: Floats, order: Ints, spans: Spans, curves: FeatureLines, model: EdgeModel, ellipses: Ellipses
) -> tuple[Floats, Ints]:
    """The spans in this order, with those on the conics of smooth surfaces cut into pieces that coincide."""
    if not model.smooth.is_smooth.any():
        return ends, order
    rows = spans.segments[order]
    numbers = np.append(ellipses.of_conics, -1)[curves.conics[rows].clip(-1)]
    is_smooth = np.append(model.smooth.is_smooth, False)[curves.faces[rows]].any(axis=1)
    is_chord = (numbers >= 0) & np.isin(numbers, numbers[is_smooth])
    pieces, owners = ellipses.aligned(ends[is_chord], numbers[is_chord])
    indices = np.concatenate([np.flatnonzero(~is_chord), np.flatnonzero(is_chord)[owners]])
    back = np.argsort(indices, kind="stable")
    return np.concatenate([ends[~is_chord], pieces])[back], order[indices[back]]


def _without_specks(network: Network, is_hidden: Bools) -> Ints:
    """The pieces, less the tiny hidden ones that are left where a true curve ends among facets."""
    links = network.links[is_hidden]
    runs = components(len(network.nodes), links)[links[:, 0]]
    lengths = np.bincount(runs, np.hypot(*np.subtract(*network.nodes[links.T]).T))[runs]
    return np.delete(np.arange(len(is_hidden)), np.flatnonzero(is_hidden)[lengths < _UNSEEN])


def _indices(what: str, wanted: str | Iterable[str], names: tuple[str, ...]) -> list[int]:
    indices = {name: index for index, name in enumerate(names)}
    wanted = list(wanted) if isinstance(wanted, Iterable) and not isinstance(wanted, str) else [wanted]
    for name in wanted:
        if name not in indices:
            check_choice(what, name, names)
    return [indices[name] for name in wanted]
