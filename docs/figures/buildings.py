"""The picture of docs/buildings.md."""

import sys
from pathlib import Path

import numpy as np

import planecut as pc
from planecut.display_list.items import placed
from planecut.readers.ifc_elements import building_of

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "tests"))

from ifc_files import house  # noqa: E402

home = building_of(house(north=(0.34, 0.94)).file)
pictures = pc.plan(home), pc.elevation(home, time="2025-03-21T14:00Z"), pc.elevation(home, section="x=3")
height, left, items = max(picture.size[1] for picture in pictures), 0, []
for picture in pictures:
    items += [
        placed(item, 1, np.array([left, (height - picture.size[1]) / 2])) for item in picture.drawing.items
    ]
    left += picture.size[0]
pc.Drawing((left, height), items, background="white").save(
    ROOT / "docs" / "images" / "buildings.svg", width="900px"
)
