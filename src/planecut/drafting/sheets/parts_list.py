"""The list of an assembly's parts, and the balloons that point them out. Lengths are millimetres."""

import re
from collections.abc import Iterator, Mapping

import numpy as np

from planecut.base.arrays import Floats, Ints
from planecut.display_list.items import Item, Strokes
from planecut.drafting.sheets import title_block
from planecut.drafting.sheets.annotations import THIN, balloon
from planecut.drafting.sheets.layout import PlacedView, SheetBox
from planecut.drafting.sheets.placing import Placer
from planecut.errors import InputError
from planecut.geometry.paths import Paths
from planecut.geometry.planar import areas_of
from planecut.scene.scene import Scene
from planecut.trees.index import Index

_COLUMNS, _ROW, _LETTERS = (12, 52, 12), 7, 3.5
_NAME = "parts list"
_RAYS = 160  # Across a view.
_COPY_NUMBER = re.compile(r"(?<=\S)([ _.:#-]+\d+| ?[(<\[]\d+[)>\]])$")


class PartsList:
    """Parts are one item if they have the same area, and their names differ only by a number at the end."""

    def __init__(self, scene: Scene, room: SheetBox) -> None:
        areas = np.bincount(scene.face_parts[scene.triangle_faces], areas_of(scene.triangles))
        self._items: list[list[int]] = []
        stems = [_COPY_NUMBER.sub("", name) for name in scene.part_names]
        by_stem: dict[str, list[list[int]]] = {}
        for part in np.flatnonzero(areas).tolist():
            known = by_stem.setdefault(stems[part], [])
            same = next((item for item in known if abs(areas[item[0]] / areas[part] - 1) < 1e-4), None)
            if same is None:
                known.append(same := [])
                self._items.append(same)
            same.append(part)
        self._rows = [("ITEM", "PART", "QTY")] + [
            (str(number), (stems if len(item) > 1 else scene.part_names)[item[0]], str(len(item)))
            for number, item in enumerate(self._items, 1)
        ]
        self.box = room._replace(left=room.right - sum(_COLUMNS), top=room.bottom - _ROW * len(self._rows))
        if self.box.top < room.top:
            raise InputError(f"a list of {len(self._items):,} parts does not fit this paper")

    def table(self, font: str | None) -> Iterator[Item]:
        """It stands on the title block, and so reads upward."""
        left, top, right, bottom = self.box
        edges = (left + np.cumsum([0, *_COLUMNS])).tolist()
        rules = [[(x, top), (x, bottom)] for x in edges[:-1]]
        for number, row in enumerate(self._rows):
            y = bottom - _ROW * (number + 1)
            rules.append([(left, y), (right, y)])
            for text, start, end in zip(row, edges, edges[1:], strict=False):
                cell = SheetBox(start, y, end, y + _ROW)
                yield from (
                    line._replace(name=_NAME) for line in title_block.entry(text, cell, _LETTERS, font)
                )
        yield Strokes(Paths.of(rules), THIN, _NAME)

    def spots(self, view: PlacedView, index: Index) -> dict[int, Floats]:
        """For each item that shows, (n, 3) points of it, as far within its outline as there are any."""
        camera, extent = view.view.camera, view.view.extent
        x, y = np.meshgrid(*(np.linspace(-side / 2, side / 2, _RAYS) for side in extent))
        origins = camera.target + np.stack([x, y], axis=-1) @ camera.axes[:2]
        hits = index.cast(origins + (camera.eye - camera.target), view.sight)
        parts: Ints = np.where(hits.faces >= 0, index.scene.face_parts[hits.faces], -1)
        depths = np.zeros(parts.shape, np.int64)
        for ring in (1, 2, 3):
            shifted = (np.roll(parts, side * ring, axis) for side in (-1, 1) for axis in (0, 1))
            depths += (depths == ring - 1) & np.all([other == parts for other in shifted], axis=0)
        found = {}
        for number, item in enumerate(self._items, 1):
            if (own := np.isin(parts, item)).any():
                points = origins[own & (depths == depths[own].max())]
                found[number] = points[:: len(points) // 8 + 1]
        return found

    def add_balloons(
        self, placer: Placer, views: Mapping[str, PlacedView], indexes: Mapping[str, Index]
    ) -> None:
        """In the isometric view, or else in the first that shows the part."""
        done: set[int] = set()
        for name in sorted(views, key=lambda name: name != "iso"):
            if len(done) < len(self._items):
                for number, points in self.spots(views[name], indexes[name]).items():
                    if number not in done:
                        balloon(placer, views[name].on_page(points), str(number))
                        done.add(number)
