import numpy as np
import pytest

import planecut as pc
from planecut.display_list import (
    Arc,
    Bezier,
    Curves,
    Fills,
    Markers,
    Paths,
    Polygons,
    SolidPaint,
    Strokes,
    Text,
)

TRIANGLE = Paths.of([[(0, 0), (9, 0), (9, 9)]])


@pytest.mark.parametrize("suffix", ["svg", "pdf", "dxf", "png"])
@pytest.mark.parametrize(
    ("item", "message"),
    [
        ("circle", "not str"),
        (Fills(TRIANGLE, np.ones((1, 4)), [0], ("a",)), "paint=ndarray"),
        (Fills(TRIANGLE, SolidPaint("red"), [1], ("a",)), "a part for each ring"),
        (Strokes([[(0, 0), (1, 1)]], pc.Pen(), "a"), "Paths.of"),
        (Strokes(TRIANGLE, "red", "a"), "pen=str"),
        (Strokes(Paths.of([[(0, 0), (1, np.nan)]]), pc.Pen(), "a"), "finite"),
        (Polygons(TRIANGLE, ["red", "blue"], "a"), "one for each"),
        (Markers([(1, 2, 3)], "red", 1, "a"), "shape"),
        (Text("a", (0, 0), 9, "a", anchor=2), "anchor"),
    ],
)
def test_every_writer_refuses_what_it_cannot_draw(tmp_path, item, message, suffix):
    drawing = pc.Drawing((10, 10))
    drawing.items.append(item)
    with pytest.raises(pc.InputError, match=message):
        drawing.save(tmp_path / f"a.{suffix}")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "path", [[], [(0, 0)], [Arc((0, 0), -1)], [Arc((0, 0), 1, 0, 400)], [Bezier(np.eye(2))]]
)
def test_a_bad_path_is_refused(path):
    with pytest.raises(pc.InputError):
        Curves([path])


def test_fills_come_apart_by_name():
    rings = Paths.of([TRIANGLE.points + 10 * step for step in range(3)])
    parts = Fills(rings, SolidPaint(np.eye(4)[:3]), np.array([2, 0, 2]), ("a", "b", "c")).by_part()
    assert list(parts) == ["a", "c"]
    assert [ring[0, 0] for ring in parts["c"].rings.tolist()] == [0, 20]
    assert parts["c"].paint.colors.argmax(axis=1).tolist() == [0, 2]
