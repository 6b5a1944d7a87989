"""The block in docs/shop-drawings.md."""

import sys
from pathlib import Path

import planecut as pc

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "tests"))

from cad_parts import box, cone, cut, cylinder, fused, rounded  # noqa: E402

part = fused(rounded(box(70, 44, 14), 3), cylinder(11, 10, (24, 22, 14)), cone(11, 9, 2, (24, 22, 24)))
part = cut(part, cylinder(6, 30, (24, 22, -1)), *(cylinder(3.5, 20, (56, y, -1)) for y in (12, 32)))
pc.render(part, style="technical", ortho=True, size=(520, 380)).save(ROOT / "docs" / "images" / "cad.svg")
