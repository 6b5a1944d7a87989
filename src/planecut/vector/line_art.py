"""The pictures that have edges, sections or hatching in them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from planecut.base.arrays import Floats, Indices, Ints, groups_of, run_starts
from planecut.base.pens import PenLike, as_pen
from planecut.display_list.items import Fills, Item, Pen, Strokes
from planecut.display_list.paints import SolidPaint
from planecut.errors import InputError
from planecut.geometry.paths import Paths
from planecut.options.pens import PART_PREFIX, WIREFRAME_PENS, Pens, line_width_of, pens_for
from planecut.options.settings import FILLED_STYLES, Settings, shows_hidden
from planecut.scene.camera import Camera
from planecut.scene.lines import USUAL_LINE_WIDTH
from planecut.scene.scene import Scene
from planecut.vector import hatching
from planecut.vector.edges.curves import KINDS
from planecut.vector.edges.model import CUT_JOINTS, EdgeModel
from planecut.vector.edges.result import Edges
from planecut.vector.fills import Layered, in_paint_order, opacities_to_paint, rings_to_paint, surfaces_of
from planecut.vector.ink import Inks, ink_of, line_owners
from planecut.vector.object_lines import edge_strokes, hidden_strokes
from planecut.vector.round_faces import RoundFaces
from planecut.vector.strokes import coincidence
from planecut.vector.tones import toned_rings
from planecut.visibility.kernel import HIDDEN, Rings, Visibility
from planecut.visibility.occluders import Occluders, solid_opacities

_HATCH_SPACING = 6.0  # Line widths.


def draw(
    scene: Scene, camera: Camera, settings: Settings, round_faces: RoundFaces | None = None
) -> list[Item]:
    model = EdgeModel.seen_by(camera, scene, settings)
    return art_of(model, camera, settings, round_faces and round_faces.after(model.section)).items()


def art_of(
    model: EdgeModel, camera: Camera, settings: Settings, round_faces: RoundFaces | None = None
) -> "LineArt":
    """With pens in pixels."""
    pens = pens_for(settings, WIREFRAME_PENS if settings["style"] == "wireframe" else None)
    spacing = float(settings["hatch_spacing"] or _HATCH_SPACING * line_width_of(settings))
    return LineArt(model, camera, settings, pens, spacing, round_faces=round_faces)


@dataclass
class LineArt:
    """One view of a model.

    Args:
        pens: passed through to the strokes, so in any unit.
        overpaints: whether a stroke can cover another, as a plotter's cannot.
        spacing, shortest: of the lines of hatching, in the camera's pixels.
        scale: the pens' units in one such pixel.
    """

    model: EdgeModel
    camera: Camera
    settings: Settings
    pens: Pens
    spacing: float
    shortest: float = 0
    overpaints: bool = True
    round_faces: RoundFaces | None = None
    scale: float = 1

    def items(self) -> list[Item]:
        scene = self.model.scene
        layered: list[Layered] = []
        if self.settings["caps"] == "solid":
            layered += self._solid_caps()
        if "hatching" in self.pens:
            layered += self._hatching()
        layered += edge_strokes(scene, self._occluders, self.pens.get("mesh"), self.settings["cull"])
        if "line" in self.pens:
            layered += hidden_strokes(self.model.body, self._occluders, self._inks)
        layered += self._strokes()
        if "line" in self.pens:
            body = self.model.body
            inked = body if self._stacks_lines else Scene(body.points)
            layered += ink_of(inked, self._occluders, self._inks)
        if self._is_filled:
            used = {layer for layer, _ in layered}
            layered[:0] = surfaces_of(scene, self.camera, self._slabs, self.settings, self.round_faces, used)
        return in_paint_order(layered)

    def cut_items(self) -> list[Item]:
        """Just what marks a section: the caps' hatching or solid fill, and their rims."""
        art = replace(self, pens={kind: self.pens[kind] for kind in ("section", "part", "hatching")})
        art.settings = {
            **self.settings,
            "style": self.settings["style"] if self._is_filled else "unlit",
            "outline": False,
        }
        caps = art._solid_caps() if self.settings["caps"] == "solid" else art._hatching()
        return in_paint_order([*caps, *art._strokes()])

    @cached_property
    def edges(self) -> Edges:
        settings = self.settings
        wanted = KINDS if settings["outline"] or not self._is_filled else ("line", "section", "slice")
        kinds = [kind for kind in wanted if kind in self.pens]
        if "section" in kinds and "part" in self.pens:
            kinds.append(CUT_JOINTS)
        hidden = shows_hidden(settings) and "hidden" in self.pens
        return Edges.of(self.model, self._occluders, kinds=kinds, hidden=hidden, cull=settings["cull"])

    @property
    def _is_filled(self) -> bool:
        return self.settings["style"] in FILLED_STYLES

    @property
    def _is_by_part(self) -> bool:
        """By default where there are fills of several parts: an outline then moves with its part."""
        if self.settings["layers"] is None:
            return self._is_filled and len(self.model.scene.part_names) > 1
        return self.settings["layers"] == "part"

    @cached_property
    def _occluders(self) -> Occluders:
        scene, settings = self.model.scene, self.settings
        opacities = (
            opacities_to_paint(scene, self.camera, settings) if self._is_filled else solid_opacities(scene)
        )
        return Occluders.of(scene, self.camera, opacities, settings["cull"], settings["threads"])

    @cached_property
    def _rings(self) -> Rings:
        return self._occluders.visibility.rings()

    @cached_property
    def _hatched_rings(self) -> Rings:
        """As if all caps were opaque: two hatchings on each other would read as a third material."""
        scene, settings, first = self.model.scene, self.settings, self.model.body.face_count
        opacities = scene.face_colors[:, 3].copy()
        if not self._is_filled or (opacities[first:] == 1).all():
            return self._rings
        opacities[first:] = np.ceil(opacities[first:])
        return Visibility(
            scene,
            self.camera,
            opacities=np.floor(opacities),
            cull=settings["cull"],
            threads=settings["threads"],
        ).rings()

    @property
    def _slabs(self) -> list[Rings]:
        if self.model.scene.face_count > self.model.body.face_count:  # Caps are marked just where they show.
            return [self._rings]
        return rings_to_paint(self.model.scene, self.camera, self._occluders.visibility, self.settings)

    def _strokes(self) -> Iterator[Layered]:
        """An item for each kernel layer, name and pen. Hidden lines lie lowest, and heavy kinds highest."""
        edges, names = self.edges, self.model.scene.part_names
        is_hidden, kinds = edges.layers == HIDDEN, edges.curves.kinds[edges.rows]
        is_own = (kinds == KINDS.index("line")) & ~is_hidden
        heaviness = np.where(is_hidden, -len(KINDS), np.where(is_own, 1, -kinds.astype(np.int64)))
        numbers: dict[Pen, int] = {}
        of_runs = np.array([numbers.setdefault(pen, len(numbers)) for pen in self._inks.pens], np.int64)
        own_pens, inks = list(numbers), np.zeros(len(kinds), np.int64)
        inks[is_own] = of_runs[self._inks.polyline_pens[edges.curves.sources[edges.rows[is_own]]]]
        parts = np.where(is_own | self._is_by_part, edges.parts, -1)
        layers = np.maximum(edges.layers, 0)
        is_styled = np.zeros(len(kinds), bool)  # A hidden stretch of lines that say how theirs look.
        behind = np.flatnonzero((kinds == KINDS.index("line")) & is_hidden)
        says = np.array([lines.hidden is not None for lines in self.model.body.lines], bool)
        is_styled[behind] = says[line_owners(self.model.body)[edges.curves.sources[edges.rows[behind]]]]
        overrides, of_parts = self._part_pens()
        overridden = np.where(is_own | is_hidden, -1, of_parts[edges.parts])
        is_over = (~is_hidden & self._is_filled).astype(np.int64)
        groups = _ranks(layers, is_over, parts, heaviness, inks, is_styled.astype(np.int64), overridden)

        curves = edges.true_curves(self._is_filled)
        chains = edges.network.chained(_ranks(groups, curves) if (curves != -1).any() else groups)
        firsts = chains.links[chains.offsets[:-1]]
        faces = edges.curves.faces[edges.rows[chains.links]]
        tolerances = self.round_faces and self.round_faces.along(faces, chains.offsets[:-1])
        for _, chosen in groups_of(groups[firsts]):
            link = firsts[chosen[0]]
            if is_styled[link] or (is_own[link] and self._stacks_lines):
                continue
            kind = "hidden" if is_hidden[link] else KINDS[kinds[link]]
            pen = own_pens[inks[link]] if is_own[link] else self.pens.get(kind, Pen())
            if overridden[link] >= 0:
                if (own_pen := as_pen(overrides[overridden[link]], pen)) is None:
                    continue
                pen = own_pen
            name = kind if parts[link] < 0 else names[parts[link]]
            for lines in edges.shapes(chains, curves, chosen, tolerances):
                yield int(layers[link]), Strokes(lines, pen, name)

    def _part_pens(self) -> tuple[list[PenLike], Ints]:
        """What `pens` asks for parts, and for each part, and then for none, its place among those or -1."""
        names = self.model.scene.part_names
        overrides: list[PenLike] = []
        numbers = np.full(len(names) + 1, -1)
        for key, override in (self.settings["pens"] or {}).items():
            if key.startswith(PART_PREFIX):
                chosen = self.model.original.select(key.removeprefix(PART_PREFIX)).part_names
                numbers[:-1][np.isin(names, chosen)] = len(overrides)
                overrides.append(override)
        return overrides, numbers

    def _solid_caps(self) -> Iterator[Layered]:
        if not self.overpaints:
            raise InputError("a pen cannot draw solid caps: use a hatch_spacing as small as its width")
        caps = np.flatnonzero(self._rings.faces >= self.model.body.face_count)
        scene, color = self.model.scene, self.pens.get("section", Pen()).color
        parts, layers = scene.face_parts[self._rings.faces[caps]] * self._is_by_part, self._rings.layers[caps]
        for _, own in groups_of(_ranks(layers, parts)):
            rings, paint = self._rings.paths.take(caps[own]), SolidPaint(np.tile(color, (len(own), 1)))
            name = scene.part_names[parts[own[0]]] if self._is_by_part else "caps"
            yield int(layers[own[0]]), Fills(rings, paint, np.zeros(len(own), np.int32), (name,))

    @cached_property
    def _inks(self) -> Inks:
        """The "line" pen gives the widths that the scene does not. What `pens` asks of it overrules."""
        model, usual = self.model, self.pens.get("line", Pen())
        inks, override = Inks.of(model.body), (self.settings["pens"] or {}).get("line")
        owners = line_owners(model.body)[run_starts(inks.polyline_pens)].tolist()
        pens = [
            pen if model.original.lines[owner].has_width else pen._replace(width=usual.width)
            for pen, owner in zip(inks.pens, owners, strict=True)
        ]
        if override is not None:
            pens = [as_pen(override, pen) or pen for pen in pens]
        scale = usual.width / USUAL_LINE_WIDTH
        sizes = [points.size * (1 if points.has_size else scale) for points in model.original.points]
        return Inks(pens, inks.polyline_pens, sizes, self.scale)

    @cached_property
    def _stacks_lines(self) -> bool:
        """Whether the order of the scene's own lines shows. If not, they are merged like edges."""
        colors = [np.array([pen.color for pen in self._inks.pens], np.float64).reshape(-1, 4)]
        every = np.concatenate(colors + [points.colors for points in self.model.body.points])
        return self.overpaints and bool((every != every[:1]).any())

    def _hatching(self) -> Iterator[Layered]:
        model, crack = self.model, coincidence(self.camera.size)
        found: list[tuple[str, Floats]] = []
        if self.settings["style"] == "hatched":
            found += self._shade(crack)
        if model.section and len(model.section.cap_planes) and self.settings["caps"] != "solid":
            # Hatching would hide a field, or the cells.
            is_marked = np.array(
                [
                    (self._is_filled and mesh.color_scale is not None) or mesh.edges is not None
                    for mesh in model.scene.meshes
                ]
            )
            faces = self._hatched_rings.faces
            caps = np.flatnonzero(
                (faces >= model.body.face_count) & ~is_marked[model.scene.face_meshes[faces]]
            )
            cut_parts = np.unique(model.scene.face_parts[model.body.face_count :])
            turns = np.searchsorted(cut_parts, model.scene.face_parts[faces[caps]]).astype(np.int64)
            for plane, own in groups_of(model.section.cap_planes[faces[caps] - model.body.face_count]):
                rings = self._hatched_rings.paths.take(caps[own])
                for turn, lines in hatching.cut_lines(rings, turns[own], plane, self.spacing, crack):
                    found.append((self._hatch_name(int(cut_parts[turn])), lines))
        for name, every in found:
            lines = every[np.linalg.norm(every[:, 1] - every[:, 0], axis=1) >= self.shortest]
            if len(lines):
                yield 0, Strokes(Paths.uniform(lines), self.pens["hatching"], name)

    def _shade(self, crack: float) -> Iterator[tuple[str, Floats]]:
        scene = self.model.scene
        rings, tones = toned_rings(scene, self.camera, self._rings, self.settings)
        chosen = np.flatnonzero(rings.faces < self.model.body.face_count)
        parts = scene.face_parts[rings.faces[chosen]] * self._is_by_part
        for part, members in groups_of(parts):
            own = chosen[members]
            lines = hatching.shade_lines(rings.paths.take(own), tones[own], self.spacing, crack)
            yield self._hatch_name(part), lines

    def _hatch_name(self, part: int) -> str:
        return self.model.scene.part_names[part] if self._is_by_part else "hatching"


def _ranks(*columns: Ints | Indices) -> Ints:
    """Of each row among the distinct rows, sorted by the first column, then the second, and so on."""
    order = np.lexsort(columns[::-1])
    ranks = np.empty(len(order), np.int64)
    ranks[order] = np.cumsum(run_starts(*(column[order] for column in columns))) - 1
    return ranks
