"""Axes with given ticks, and the walls behind a model."""

from itertools import combinations

import numpy as np
import pytest
import shapely

import planecut as pc
from planecut.base.lengths import PaperScale
from planecut.display_list.items import Fills, Pen, Strokes, Text
from planecut.figure.axes import BoxAxes, axes
from planecut.figure.axis import Axis
from planecut.figure.blocks import Theme
from planecut.figure.fixtures import DrawingContext, TextStyle
from planecut.figure.walls import BoxWalls, walls

BOX = np.array([(0.0, 0, 0), (2, 3, 1)])
THEME = Theme(12, 1, "black", PaperScale(), None)


def camera_at(eye, **options):
    return pc.Camera(eye, BOX.mean(axis=0), size=(600, 500), **options)


@pytest.mark.parametrize("eye", [(9, 9, 9), (-8, 7, 5), (6, -9, -7)])
def test_the_walls_are_the_far_sides_and_fill_the_box_s_outline(eye):
    camera = camera_at(eye)
    items = walls(BOX, camera, [Axis(wall=color) for color in ("red", "lime", "blue")], THEME).items
    panes = [shapely.Polygon(item.rings.points) for item in items if isinstance(item, Fills)]
    corners = np.array(np.meshgrid(*BOX.T)).reshape(3, -1).T
    outline = shapely.MultiPoint(camera.project(corners)[:, :2]).convex_hull
    assert sum(pane.area for pane in panes) == pytest.approx(outline.area)
    farthest = corners[np.linalg.norm(corners - eye, axis=1).argmax()]
    assert all(pane.distance(shapely.Point(camera.project(farthest)[:2])) < 1e-6 for pane in panes)


def test_grid_and_zero_lines_cross_two_walls_at_their_places():
    camera = camera_at((9, 9, 9))
    given = [Axis(ticks=[0.5], grid=Pen("red"), zero=(1, Pen("blue"))), Axis(zero=(-1, Pen())), Axis()]
    grid, zero = walls(BOX, camera, given, THEME).items
    for strokes, x in (grid, 0.5), (zero, 1):
        ends = camera.project([(x, 0, 0), (x, 3, 0), (x, 0, 0), (x, 0, 1)])[:, :2]
        np.testing.assert_allclose(strokes.lines.points, ends)


def test_walls_are_cut_to_the_picture_of_a_camera_inside_the_box():
    block = walls(BOX, camera_at((1.5, 2.5, 0.7)), [Axis(wall="red", grid=True)] * 3, THEME)
    panes = [item for item in block.items if isinstance(item, Fills)]
    assert sum(pane.rings.signed_areas().sum() for pane in panes) == pytest.approx(600 * 500)


def test_given_labels_and_lettering_are_kept():
    first = Axis(
        "fruit", [0, 1, 2], ["fig", "pear", "plum"], False, False, label_text_style=TextStyle(9, "red")
    )
    bare = Axis(ticks=[], line=False)
    items = axes(BOX, camera_at((9, 9, 9)), [first, bare, bare], THEME).items
    assert not any(isinstance(item, Strokes) for item in items)
    expected = [("fig", 9, "red"), ("pear", 9, "red"), ("plum", 9, "red"), ("fruit", 12, "black")]
    assert [(item.text, item.size, item.color) for item in items] == expected


@pytest.mark.parametrize("turns", [False, True])
def test_crowded_labels_are_turned_or_thinned(turns):
    words = [f"September {day}" for day in range(8)]
    given = [Axis(ticks=[]), Axis(ticks=np.linspace(0, 3, 8), labels=words, turns_text=turns), Axis(ticks=[])]
    texts = [
        item for item in axes(BOX, camera_at((12, 1.5, 4)), given, THEME).items if isinstance(item, Text)
    ]
    assert [text.text for text in texts] == (words if turns else words[::2])
    gaps = [abs(a.position[0] - b.position[0]) for a, b in combinations(texts, 2)]
    assert min(gaps) > (12 if turns else 70)


def test_crowded_numbers_in_the_user_s_size_stay_level_and_keep_it():
    words = [str(1000 * number) for number in range(31)]
    along = Axis(ticks=np.linspace(0, 3, 31), labels=words, turns_text=True)
    items = axes(BOX, camera_at((12, 1.5, 4)), [Axis(ticks=[]), along, Axis(ticks=[])], THEME, True).items
    texts = [item for item in items if isinstance(item, Text)]
    assert {(text.angle, text.size) for text in texts} == {(0, 12)}
    assert len(set(np.diff([int(text.text) for text in texts]))) == 1


@pytest.mark.parametrize("eye", [(9, 9, 6), (9, 10, 9), (-8, 9, 5)])
def test_a_label_that_leaves_a_corner_keeps_off_its_neighbour(eye):
    camera, theme = camera_at(eye), THEME._replace(font_size=20)
    given = [
        Axis(ticks=np.linspace(0, end, 13), labels=[f"{name}{n}" for n in range(13)], turns_text=True)
        for name, end in zip("xyz", BOX[1], strict=True)
    ]
    texts = [item for item in axes(BOX, camera, given, theme).items if isinstance(item, Text)]
    for a, b in combinations(texts, 2):
        if a.text[0] == b.text[0] and a.angle:
            up = np.array([np.sin(np.radians(a.angle)), np.cos(np.radians(a.angle))])
            assert abs(np.subtract(a.position, b.position) @ up) > 0.72 * a.size  # A capital's height.


def test_as_fixtures_they_end_at_their_overhang():
    camera = camera_at((4, 4, 3))
    around = DrawingContext(camera.size, camera, np.zeros(2), THEME)
    given = [Axis("title", wall="red")] * 3
    whole, cut = walls(BOX, camera_at((4, 4, 3)), given, THEME), BoxWalls(BOX, given, 20).drawn(around)
    np.testing.assert_allclose(whole.box[:, 0], (0, 600))
    np.testing.assert_allclose(cut.box[:, 0], (-20, 620))
    lines = [item for item in BoxAxes(BOX, given, 20).drawn(around).items if isinstance(item, Strokes)]
    assert max(item.lines.points[:, 0].max() for item in lines) == pytest.approx(620)


def test_an_axis_that_runs_away_from_the_eye_keeps_its_given_labels():
    given = [Axis(ticks=[]), Axis("depth", [0, 3], ["near", "far"]), Axis(ticks=[])]
    items = axes(BOX, camera_at((1, -5, 0.5)), given, THEME).items
    assert [item.text for item in items if isinstance(item, Text)] == ["near", "far", "depth"]


def test_no_text_crosses_the_frame():
    camera = camera_at((5, 5, 3.5))
    around = DrawingContext(camera.size, camera, np.zeros(2), THEME)
    given = [Axis("title", line=False, marks=False)] * 3
    whole, kept = axes(BOX, camera, given, THEME), BoxAxes(BOX, given).drawn(around)
    assert 0 < len(kept.items) < len(whole.items)
    assert (kept.box == kept.box.clip(0, camera.size)).all()
