"""Draws the picture of docs/fields.md."""

from pathlib import Path

import planecut as pc

if __name__ == "__main__":
    ring = pc.shapes.torus()
    x, y, z = ring.vertices.T
    smooth = ring.colored_by(x * y + z)
    banded = smooth.colored_by(cmap="RdBu_r", levels=8, isolines=True)
    picture = pc.render([smooth, banded.translated((2.1, 2.1, 0))], size=(600, 250), colorbar=False)
    picture.save(Path(__file__).resolve().parents[1] / "images" / "fields.svg")
