"""Chooses the scale, and puts every annotation in its place. That needs only the views' boxes."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from planecut.base.files import warn
from planecut.display_list.items import Item
from planecut.drafting.sheets import (
    annotations,
    arcs,
    callouts,
    details,
    layout,
    ordinates,
    title_block,
    turned,
)
from planecut.drafting.sheets.figures import Figures
from planecut.drafting.sheets.holes import Bore, Round, bores_of, hole_of, pins_of
from planecut.drafting.sheets.layout import PlacedView, SheetBox, SheetView
from planecut.drafting.sheets.parts_list import PartsList
from planecut.drafting.sheets.placing import Placer
from planecut.drafting.sheets.requests import Detail, Distance, Note, Request
from planecut.errors import InputError, check_choice
from planecut.options.settings import Settings
from planecut.scene.camera import Camera
from planecut.scene.plane import Planes
from planecut.scene.scene import Scene
from planecut.trees.index import Index
from planecut.vector.edges.features import Cylinder, features_of
from planecut.vector.edges.model import EdgeModel

_CAPTIONS = {"side": "RIGHT SIDE", "left": "LEFT SIDE", "iso": "ISOMETRIC"}
_LETTERS = "BCDEFGHJKLMNPRTUVWY"  # A is the section's, and the rest look like digits or axes.
_SQUARE = 1e-6


class SectionView(NamedTuple):
    model: EdgeModel
    planes: Planes
    """The first is square to the view."""
    view: str


@dataclass
class Annotator:
    scene: Scene
    views: Mapping[str, SheetView]
    cut: SectionView | None
    paper: tuple[float, float]
    angle: str
    figures: Figures
    requests: list[Request]
    parts: PartsList | None
    _: KW_ONLY
    dimensions: bool
    callouts: bool
    positions: bool
    centre_lines: bool
    settings: Settings

    def arranged(
        self, scale: float | None, millimetres: float
    ) -> tuple[float, dict[str, SheetBox], list[Item]]:
        """The largest scale that leaves out the fewest annotations, the views' boxes, and the items."""
        room = title_block.room_on(self.paper)
        extents = {name: view.extent for name, view in self.views.items()}
        extents |= {name: np.full(2, 2 * own.radius * own.zoom) for name, (own, _) in self.details.items()}
        tries = []
        for ratio, boxes in layout.arrangements(
            extents,
            room._replace(right=self.parts.box.left) if self.parts else room,
            self.angle,
            scale,
            millimetres,
        ):
            tries.append((ratio, boxes, self._placed(ratio, boxes, ratio * millimetres)))
            if not tries[-1][2].missed:
                break
        ratio, boxes, placer = min(tries, key=lambda one: len(one[2].missed))
        if placer.missed:
            warn(f"the sheet has no room for {'; '.join(placer.missed)}: try larger paper or a smaller scale")
        return ratio, boxes, placer.items

    @cached_property
    def details(self) -> dict[str, tuple[Detail, str]]:
        """By name, each with the view that it is taken from."""
        asked = [request for request in self.requests if isinstance(request, Detail)]
        if len(asked) > len(_LETTERS):
            raise InputError(f"a sheet has at most {len(_LETTERS)} details, not {len(asked)}")
        return {
            f"detail {letter}": (detail, self._allowed(detail)[0])
            for letter, detail in zip(_LETTERS, asked, strict=False)
        }

    def _placed(self, ratio: float, boxes: Mapping[str, SheetBox], zoom: float) -> Placer:
        views = {name: PlacedView(view, boxes[name], zoom) for name, view in self.views.items()}
        square = {name: view for name, view in views.items() if name != "iso"}
        block, cut = title_block.block_on(self.paper), self.cut
        frame = title_block.room_on(self.paper)._replace(bottom=block.bottom)
        placer = Placer(
            frame, [block, self.parts.box] if self.parts else [block], boxes.values(), self.settings["font"]
        )
        cuts = {cut.view: cut.planes} if cut else {}
        rounds, envelope = self._rounds
        shown = callouts.by_view(rounds, square, cuts)
        if self.centre_lines and self.scene.face_count:
            for name, view in square.items():
                lines = callouts.centre_lines(self._cylinders, view, cuts.get(name, ()))
                placer.add([*lines, *callouts.pattern_lines(shown.get(name, []), view)], is_crossable=True)
        if cut:
            leans = {
                name: [abs(view.sight @ own.normal) for own in cut.planes] for name, view in square.items()
            }
            if beside := [name for name in square if leans[name][0] < 0.5]:
                name = min(beside, key=lambda name: round(float(sum(leans[name])), 3))
                placer.add(annotations.cutting_line(square[name], cut.planes))
        if self.scene.annotations:
            placer.add(self._scene_annotations(views, frame))
        asked = [request for request in self.requests if isinstance(request, Distance)]
        for own in sorted(asked, key=lambda own: float(np.linalg.norm(own.span))):
            ends = np.array([own.start, own.end])
            annotations.distance(placer, views[self._true_view(own)], ends, own.span, self.figures, own.text)
        if self.dimensions:
            remains = {cut.view: cut.model.body.used_vertices} if cut else {}
            annotations.overall(placer, square, self.angle, remains, self.figures, envelope and envelope.axis)
        if self.positions and rounds:
            shoulders = turned.shoulders_of(self.scene, envelope, rounds) if envelope else np.empty((0, 3))
            ordinates.locate(
                placer, features_of(self.scene), shown, square, self.figures, envelope, shoulders
            )
        for name, (detail, source) in self.details.items():
            details.mark(placer, detail, name[-1], views[source], boxes[name])
        for name, box in boxes.items():
            text = "SECTION A\u2013A" if name in cuts else _CAPTIONS.get(name, name.upper())
            if name in self.details:
                text += f" ({layout.scale_text(ratio * self.details[name][0].zoom)})"
            annotations.caption(placer, box, text)
        for note in (request for request in self.requests if isinstance(request, Note)):
            target = annotations.Target(views[self._open_view(note)].on_page(note.point))
            annotations.leader(
                placer, [target], [line for line in note.text.splitlines() if line.strip()], "notes"
            )
        if self.parts:
            self.parts.add_balloons(placer, views, self._indexes)
            placer.items += self.parts.table(self.settings["font"])
        if self.callouts:
            if envelope and self.dimensions:  # That has its diameter.
                shown = {
                    name: [item for item in own if item.lines != envelope.lines]
                    for name, own in shown.items()
                }
            callouts.call_out(placer, shown, square, self.figures.factor)
        return placer

    def _scene_annotations(self, views: Mapping[str, PlacedView], frame: SheetBox) -> list[Item]:
        """In the isometric view, or else in the first."""
        from planecut.figure.overlays import overlay_in_millimetres

        name = "iso" if "iso" in views else next(iter(views))
        model = self.cut.model.scene if self.cut and name in (self.cut.view, "iso") else self.scene
        view, box, zoom = views[name]
        # A camera that sees the whole sheet, and stands before the annotations too.
        side, ahead = round(2 * max(self.paper)), view.camera.axes[2]
        nearest = min(view.camera.project(item.reach)[:, 2].min() for item in model.annotations)
        eye = view.camera.eye + ahead * min(2 * nearest, 0)
        camera = Camera(eye, view.camera.target, view.camera.up, size=(side, side), height=side / zoom)
        page = np.add(np.reshape(frame, (2, 2)), [[1], [-1]])
        return overlay_in_millimetres(model, camera, self.settings, 1, np.array(box.centre), page)

    @cached_property
    def _bores(self) -> list[Bore]:
        features = features_of(self.scene)
        return list(bores_of(self._index, features)) if features.cylinders or features.circles else []

    @cached_property
    def _slots(self) -> list[arcs.Slot]:
        cylinders = features_of(self.scene).cylinders
        return list(arcs.slots_of(self._index, cylinders)) if cylinders else []

    @cached_property
    def _cylinders(self) -> list[Cylinder]:
        """What gets centre lines. A tapered hole counts as the cylinder round it, and a slot as two holes."""
        tapers = (bore for bore in self._bores if bore.radii[0] != bore.radii[1])
        return [
            *features_of(self.scene).cylinders,
            *(Cylinder(b.ends, max(b.radii), 360, True, b.part, np.empty(0, np.int64)) for b in tapers),
            *(wall._replace(sweep=360) for slot in self._slots for wall in (*slot.first, *slot.second)),
        ]

    @cached_property
    def _rounds(self) -> tuple[list[Round], Round | None]:
        """And among them a turned part's envelope. An assembly has no pins and no radii."""
        scene, figure = self.scene, self.figures
        if not ((self.callouts or self.positions) and scene.face_count):
            return [], None
        own = features_of(scene).cylinders if len(np.unique(scene.face_parts)) == 1 else []
        holes = [hole_of(bore, self._index, figure) for bore in self._bores]
        holes += [arcs.callout_of(slot, self._index, figure) for slot in self._slots]
        rounds = [
            *pins_of(own, figure),
            *filter(None, holes),
            *arcs.radii_of(scene, own, self._slots, figure),
        ]
        envelope = turned.envelope_of(rounds, (view for name, view in self.views.items() if name != "iso"))
        return turned.on_bolt_circles(rounds, envelope, figure) if envelope else rounds, envelope

    @cached_property
    def _index(self) -> Index:
        return Index(self.scene, threads=self.settings["threads"])

    @cached_property
    def _indexes(self) -> dict[str, Index]:
        """Of what each view shows."""
        found = dict.fromkeys(self.views, self._index)
        if self.cut:
            found |= dict.fromkeys(
                (self.cut.view, "iso"), Index(self.cut.model.scene, threads=self.settings["threads"])
            )
        return found

    def _allowed(self, request: Request) -> list[str]:
        if request.view is None:
            return list(self.views)
        name = "side" if request.view == "right" else request.view
        check_choice("view", name, tuple(self.views))
        return [name]

    def _true_view(self, dimension: Distance) -> str:
        for name in self._allowed(dimension):
            if abs(self.views[name].camera.axes[2] @ dimension.span) <= _SQUARE * np.linalg.norm(
                dimension.span
            ):
                return name
        raise InputError(
            f"the distance from {dimension.start.tolist()} to {dimension.end.tolist()} is foreshortened in"
            f" {dimension.view or 'every view'}; give it along one axis"
        )

    def _open_view(self, note: Note) -> str:
        names, near = self._allowed(note), 0.005 * float(np.ptp(self.scene.bounds, axis=0).max())
        return min(
            names,
            key=lambda name: bool(
                self._indexes[name].blocked(note.point, -self.views[name].camera.axes[2], near=near)
            ),
        )
