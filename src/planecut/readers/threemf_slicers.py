"""What slicers add to a 3MF: the names and filaments of parts, volumes that are not printed, and paint.

Paint splits the triangles that it crosses, and an object of several volumes has a part for each. Modifiers
and support blockers and enforcers are left out, Cura's too. So are negative volumes, with a warning: they cut
nothing.
"""

import json
import re
from collections.abc import Callable, Iterator
from typing import IO, NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from planecut import limits
from planecut.base import jobs
from planecut.base.arrays import Floats, Ints
from planecut.base.colors import SURFACE_COLOR, as_color
from planecut.base.files import within
from planecut.errors import ReadError
from planecut.readers.markup import Markup, whole_of

PAINT_ATTRIBUTES = ("slic3rpe:mmu_segmentation", "paint_color")

# Of PrusaSlicer and its forks, and of Bambu Studio and OrcaSlicer.
_OBJECT_FILES = ("Metadata/Slic3r_PE_model.config", "Metadata/model_settings.config")
_PRUSA_SETTINGS, _BAMBU_SETTINGS = "Metadata/Slic3r_PE.config", "Metadata/project_settings.config"
_NEGATIVE = ("NegativeVolume", "negative_part")
_UNPRINTED = (
    *_NEGATIVE,
    *("ParameterModifier", "SupportEnforcer", "SupportBlocker"),
    *("modifier_part", "support_enforcer", "support_blocker"),
)
_CURA_MODIFIERS = ("anti_overhang_mesh", "infill_mesh", "cutting_mesh")
# A split triangle's children, by the number of sides split. 0 to 2 are its corners, and pairs are midpoints.
_CHILDREN = {
    1: ((0, 1, (1, 2)), ((1, 2), 2, 0)),
    2: ((0, (0, 1), (2, 0)), ((0, 1), 1, (2, 0)), (1, 2, (2, 0))),
    3: ((0, (0, 1), (2, 0)), ((0, 1), 1, (1, 2)), ((1, 2), 2, (2, 0)), ((0, 1), (1, 2), (2, 0))),
}


class SlicerVolume(NamedTuple):
    """Part of an object: the component with the id `component`, or else a range of its own triangles."""

    name: str | None = None
    kind: str = ""
    filament: int = 0
    """From 1; 0 for that of the whole."""
    component: int = -1
    triangles: slice = slice(None)

    @property
    def is_printed(self) -> bool:
        return self.kind not in _UNPRINTED

    @property
    def is_negative(self) -> bool:
        return self.kind in _NEGATIVE


class Project:
    """A slicer's settings. They are empty for a plain 3MF.

    Args:
        member: opens one of the archive's, and gives its size too; or None if there is none.

    Attributes:
        objects: by id, each object as a whole and its volumes.
    """

    def __init__(self, member: Callable[[str], tuple[IO[bytes], int] | None]) -> None:
        self.objects: dict[int, tuple[SlicerVolume, list[SlicerVolume]]] = {}
        for name in _OBJECT_FILES:
            with within(name):
                for source in Markup(*opened).root.iterfind("object") if (opened := member(name)) else ():
                    volumes = [_volume(child) for child in source if child.tag in ("volume", "part")]
                    self.objects[whole_of(source, "id")] = _volume(source), volumes
        colors: list[str] = []
        if opened := member(_PRUSA_SETTINGS):
            colors = _prusa_colors(opened[0].read().decode(errors="replace"))
        elif opened := member(_BAMBU_SETTINGS):
            colors = _bambu_colors(opened[0].read())
        given = [re.match(r"#[0-9a-fA-F]{6}", color) for color in colors]
        self._palette = np.array([as_color(match[0]) if match else SURFACE_COLOR for match in given])

    @property
    def has_colors(self) -> bool:
        return bool(len(self._palette))

    def colors_of(self, filaments: Ints) -> Floats:
        """(n, 4). As in a slicer, the first filament stands in for one that the printer lacks."""
        if not self.has_colors:
            return np.tile(SURFACE_COLOR, (len(filaments), 1))
        colors: Floats = self._palette[
            np.where(filaments > len(self._palette), 0, np.maximum(filaments - 1, 0))
        ]
        return colors


def _volume(source: Element) -> SlicerVolume:
    settings = {entry.get("key"): entry.get("value", "") for entry in source.iterfind("metadata")}
    older = "ParameterModifier" if settings.get("modifier") == "1" else ""
    kind = source.get("subtype") or settings.get("volume_type", older)
    filament = re.fullmatch(r"[0-9]{1,6}", settings.get("extruder", "").strip())
    volume = SlicerVolume(settings.get("name") or None, kind, int(filament[0]) if filament else 0)
    if "firstid" in source.attrib:
        return volume._replace(triangles=slice(whole_of(source, "firstid"), whole_of(source, "lastid") + 1))
    return volume._replace(component=whole_of(source, "id", -1))


def _prusa_colors(settings: str) -> list[str]:
    """An extruder's colour, where it has one, is shown in place of its filament's."""

    def listed(key: str) -> dict[int, str]:
        line = re.search(rf"^; *{key} *=(.*)", settings, re.MULTILINE)
        return dict(enumerate(word.strip('" \t\r') for word in line[1].split(";"))) if line else {}

    extruders, filaments = listed("extruder_colour"), listed("filament_colour")
    return [extruders.get(index) or filaments.get(index, "") for index in sorted(extruders | filaments)]


def _bambu_colors(data: bytes) -> list[str]:
    try:
        settings = json.loads(data)
    except (ValueError, RecursionError):
        raise ReadError(f"{_BAMBU_SETTINGS}: not valid JSON") from None
    colors = settings.get("filament_colour") if isinstance(settings, dict) else None
    return list(map(str, colors)) if isinstance(colors, list) else []


def is_cura_modifier(source: Element) -> bool:
    return any(
        entry.get("name", "").rpartition(":")[2] in _CURA_MODIFIERS
        and (entry.text or "").strip().lower() == "true"
        for entry in source.iterfind("metadatagroup/metadata")
    )


def painted(vertices: Floats, triangles: Ints, codes: dict[int, str]) -> tuple[Floats, Ints, Ints, Ints]:
    """Triangles split as a slicer's brush left them.

    Returns:
        The vertices, the triangles, the given triangle that each lies in, and its filament or 0.
    """
    midpoints: dict[tuple[int, int], int] = {}

    def midpoint(first: int, second: int) -> int:
        return midpoints.setdefault((min(first, second), max(first, second)), len(vertices) + len(midpoints))

    plain = np.delete(np.arange(len(triangles)), list(codes))
    pieces: list[tuple[int, ...]] = []
    for number, code in codes.items():
        jobs.report("painting", number / len(triangles))
        with within(f"triangle {number}"):
            pieces += [(*leaf, number) for leaf in _leaves(code, triangles[number].tolist(), midpoint)]
        limits.check_faces(len(pieces))
    points = np.concatenate([vertices, np.empty((len(midpoints), 3))])
    for (first, second), number in midpoints.items():
        points[number] = (points[first] + points[second]) / 2
    rows = np.concatenate([np.column_stack([triangles[plain], 0 * plain, plain]), pieces])
    rows = rows[np.argsort(rows[:, 4], kind="stable")]
    return points, rows[:, :3], rows[:, 4], rows[:, 3]


def _leaves(code: str, triangle: list[int], midpoint: Callable[[int, int], int]) -> Iterator[tuple[int, ...]]:
    """Three vertices and a filament for each piece.

    The code is a tree in hexadecimal digits, read from the right, with a node's last child first. A digit's
    low two bits count the sides that are split. Its high two give the corner to count from, or in a leaf the
    filament, where 3 means that the next digits are added.
    """
    digits, pending = list(code.strip()), [triangle]

    def next_digit() -> int:
        if not digits or digits[-1] not in "0123456789abcdefABCDEF":
            raise ReadError(f"its paint is damaged: {code[:60]!r}")
        return int(digits.pop(), 16)

    while pending:
        corners, (value, split) = pending.pop(), divmod(next_digit(), 4)
        if split:
            turned = corners[value:] + corners[:value]
            pending += [
                [turned[c] if isinstance(c, int) else midpoint(turned[c[0]], turned[c[1]]) for c in child]
                for child in _CHILDREN[split]
            ]
            continue
        more = 15 if value == 3 else 0
        while more == 15:
            value += (more := next_digit())
        yield *corners, value
