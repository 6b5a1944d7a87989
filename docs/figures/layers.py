"""Draws the layers that import-linter holds the packages to, from its own settings."""

import tomllib
from pathlib import Path

import numpy as np

import planecut as pc
from planecut.display_list import Paths, Polygons, Text

DOCS = Path(__file__).resolve().parents[1]
_CELL, _ROW, _GAP = 130, 30, 6


def drawing():
    settings = tomllib.loads((DOCS.parent / "pyproject.toml").read_text(encoding="utf-8"))
    rows = [row.split(" | ") for row in settings["tool"]["importlinter"]["contracts"][0]["layers"][1:]]
    width, items = _CELL * max(map(len, rows)), []
    for level, names in enumerate(rows):
        depth = level / len(rows)
        color = np.array([[0.98 - 0.2 * depth, 0.9 - 0.03 * depth, 0.75 + 0.22 * depth, 1]])
        top, bottom = level * _ROW + _GAP, (level + 1) * _ROW
        for place, name in enumerate(names):
            left, right = width * place / len(names) + _GAP, width * (place + 1) / len(names)
            box = Paths.of([[(left, top), (right, top), (right, bottom), (left, bottom)]])
            items += [Polygons(box, color, name), Text(name, ((left + right) / 2, bottom - 7), 14, name, 0.5)]
    return pc.Drawing((width + _GAP, len(rows) * _ROW + _GAP), items, background="white")


if __name__ == "__main__":
    drawing().save(DOCS / "images" / "layers.svg")
