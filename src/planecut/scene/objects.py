"""What a scene is made of."""

from collections.abc import Iterable
from pathlib import Path

from planecut.scene.lines import Lines, Points
from planecut.scene.mesh import Mesh
from planecut.scene.transforms import Transformable

Geometry = Mesh | Lines | Points


def mark_sources(objects: Iterable[Transformable], sources: frozenset[Path]) -> None:
    """For whoever has just made the objects from these files."""
    for item in objects:
        item.sources = sources


def distinct_names(names: list[str]) -> list[str]:
    """The names with " (2)", " (3)"... after repeats, so that each makes a part of its own."""
    taken, counts, result = set(names), dict.fromkeys(names, 0), []
    for name in names:
        counts[name] += 1
        while counts[name] > 1 and f"{name} ({counts[name]})" in taken:
            counts[name] += 1
        result.append(name if counts[name] == 1 else f"{name} ({counts[name]})")
    return result
