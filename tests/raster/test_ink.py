"""Lines, points and edges in the rasterisers."""

import numpy as np
import pytest
from oracles.hard_scenes import SQUARE, random_triangles, soup
from oracles.pictures import worst_inside

import planecut as pc

pytestmark = pytest.mark.core

# One world unit to a pixel, with y down and z away from the eye.
FLAT = pc.Camera((20, 20, -9), (20, 20, 0), (0, -1, 0), size=(40, 40), height=40)
ALGORITHMS = ["antialiased", "midpoint", "parametric"]


def inked(line, algorithm, width=1):
    lines = pc.Lines([np.column_stack([line, np.zeros(len(line))])], width=width)
    return pc.render(lines, FLAT, line_algorithm=algorithm).rgba[..., 3]


def difference(scene, camera, style="shaded", **options):
    """From the exact method, in each pixel."""
    ours, exact = (
        pc.render(scene, camera, style, method, background="white", **options).rgba.astype(int)
        for method in ("zbuffer", "exact")
    )
    assert worst_inside(ours, exact, 1) <= 3
    return np.abs(ours - exact).max(axis=2)


def bresenham(x, y, x_end, y_end):
    """For a slope from 0 to 1."""
    run, rise = x_end - x, y_end - y
    decision = 2 * rise - run
    for column in range(x, x_end + 1):
        yield [y, column]
        y, decision = (y + 1, decision + 2 * (rise - run)) if decision >= 0 else (y, decision + 2 * rise)


@pytest.mark.parametrize("end", [(30, 3), (30, 10), (32, 18), (25, 26), (2, 3)])
def test_midpoint_in_every_direction(end):
    line, expected = np.array([(2, 3), end]) + 0.5, sorted(bresenham(2, 3, *end))
    assert np.argwhere(inked(line, "midpoint")).tolist() == expected
    assert np.argwhere(inked(line[::-1], "midpoint")).tolist() == expected
    assert np.argwhere(inked(line[:, ::-1], "midpoint").T).tolist() == expected


def test_parametric_follows_the_true_ends():
    columns = np.arange(2, 31)
    rows = np.floor(3.9 + (columns + 0.5 - 2.1) * 2 / 28.8)
    assert (
        np.argwhere(inked([(2.1, 3.9), (30.9, 5.9)], "parametric")).tolist()
        == np.column_stack([rows, columns]).tolist()
    )


@pytest.mark.parametrize("algorithm", ["midpoint", "parametric"])
def test_a_wide_aliased_line(algorithm):
    assert (inked([(-5, 10.5), (50, 17.5)], algorithm, width=3).sum(axis=0) == 3 * 255).all()


@pytest.mark.parametrize("width", [0.3, 1, 1.5, 6])
def test_an_antialiased_line_has_its_area(width):
    area = inked([(5, 8), (33, 29)], "antialiased", width).sum() / 255
    assert area == pytest.approx(35 * width + np.pi * width**2 / 4, rel=0.02)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("method", ["zbuffer", "painter", "warnock"])
def test_faces_hide_a_line_but_not_one_on_them(algorithm, method):
    slope = soup([SQUARE * 10 + (20, 20, 0) + np.outer(SQUARE[:, 1], (0, 0, 8))], "white")
    behind, on, piercing = (
        [(0, 12.5, -5.99), (40, 12.5, -5.99)],
        [(0, 15.5, -3.6), (40, 15.5, -3.6)],
        [(0, 25.5, 0.4), (40, 25.5, 8.4)],
    )
    scene = [pc.Lines([behind, on, piercing], "red", width=1), slope]
    red = (pc.render(scene, FLAT, "unlit", method, line_algorithm=algorithm).rgba == (255, 0, 0, 255)).all(
        axis=2
    )
    assert np.flatnonzero(~red[12]).tolist() == list(range(10, 30))
    assert red[15].all()
    assert np.flatnonzero(~red[25]).tolist() == list(range(20, 30))


def test_lines_and_points_among_translucent_faces_match_the_exact_picture():
    random = np.random.default_rng(3)
    faces = soup(pc.Scene(random_triangles(12, 5, size=1)).triangles, random.choice([0.4, 0.6, 1], (12, 4)))
    lines = pc.Lines(random.uniform(-4, 4, (12, 3, 3)), (0, 0, 0.5), width=2)
    scene = [faces, lines, pc.Points(random.uniform(-1, 1, (30, 3)), "red", size=5)]
    errors = difference(scene, pc.Camera((2, -2, 1), (0, 0, 0), fov=60, size=(200, 200)))
    assert errors.mean() < 1
    assert (errors > 64).mean() < 0.002


def test_a_line_and_a_dot_take_the_colour_of_glass_in_front():
    panes = [
        soup([SQUARE * 30 + (20, 20, z)], color)
        for z, color in [(2, (0, 1, 0, 0.5)), (1, (0, 0, 1, 0.5)), (4, "white")]
    ]
    scene = [
        *panes,
        pc.Lines([[(0, 9.5, 3), (40, 9.5, 3)]], "red"),
        pc.Points([(20, 30, 1.5), (9, 30, 5)], "red"),
    ]
    rgba = pc.render(scene, FLAT, "unlit").rgba
    assert [rgba[9, 20].tolist(), rgba[30, 20].tolist()] == [[64, 64, 128, 255], [128, 0, 128, 255]]
    assert (rgba[30, 9] == rgba[0, 0]).all()


def test_nearer_dots_lie_on_top():
    dots = pc.Points([(20, 20, 1), (20, 20, 0), (20, 20, 2), (20, 20, -20)], ["red", "lime", "blue", "black"])
    assert pc.render(dots, FLAT).rgba[20, 20].tolist() == [0, 255, 0, 255]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_lines_through_and_behind_the_eye(algorithm):
    lines = pc.Lines(
        [
            [(0, -5, 0), (0, 5, 0)],
            [(0, 0, 0), (0, 0, 0)],
            [(1, -1, 0), (2, -2, 0)],
            [(0, -1e9, -1), (0, 1e9, -1)],
        ]
    )
    camera = pc.Camera((0, 0, 0), (0, 1, 0), size=(21, 21))
    alphas = pc.render(lines, camera, line_algorithm=algorithm).rgba[..., 3]
    assert (alphas[10:, 10] == 255).all()
    assert not alphas[:9].any()
    assert not alphas[:, :9].any()


@pytest.mark.parametrize(
    ("style", "options"),
    [
        ("lines", {}),
        ("lines", {"crease": 5, "line_width": 2}),
        ("wireframe", {}),
        ("shaded", {"outline": True}),
    ],
)
def test_edges_match_the_exact_picture(style, options):
    scene = pc.Scene(
        [pc.shapes.box(), pc.shapes.cone(0.4, 2, segments=12), pc.Lines([(0, -1, 0), (0, 1, 0.3)], "red")]
    )
    errors = difference(scene, pc.Camera.fit(scene, size=(200, 200)), style, **options)
    assert errors.mean() < 0.6
    assert (errors > 128).mean() < 0.001
