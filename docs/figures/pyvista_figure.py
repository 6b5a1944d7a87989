"""Draws the picture of docs/pyvista.md, from the example on that page."""

import contextlib
import tempfile
from pathlib import Path

import planecut as pc

DOCS = Path(__file__).resolve().parents[1]

example, names = (DOCS / "pyvista.md").read_text(encoding="utf-8").split("```")[1].removeprefix("python"), {}
with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
    exec(example, names)
pc.render(names["plotter"], crop=True).save(DOCS / "images" / "pyvista.svg")
