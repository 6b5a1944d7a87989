"""Curves that are fitted to polylines."""

from collections import Counter

import numpy as np
import pytest
from oracles.round_shapes import distances_to, first_path, svg_points

import planecut as pc
from planecut.display_list import Arc, Bezier, Curves, Fills, Paths, Polyline, SolidPaint, Strokes, fitted
from planecut.display_list.seams import merge_fills

pytestmark = pytest.mark.core


def ellipse(count, across=100, down=100, start=0, end=360):
    angles = np.radians(np.linspace(start, end, count + 1))
    points = np.column_stack([across * np.cos(angles), down * np.sin(angles)])
    if end - start == 360:
        points[-1] = points[0]
    return points


def kinds(polyline, tolerance=0.02):
    return [type(segment) for segment in fitted(Paths.of([polyline]), tolerance).paths[0]]


def test_a_circle_is_one_arc():
    ((arc,),) = fitted(Paths.of([ellipse(300) + np.array([7, 9])]), 0.02).paths
    assert (*arc.centre, arc.radius, arc.sweep) == pytest.approx((7, 9, 100, -360))


def test_a_slot_is_two_lines_and_two_arcs():
    right = ellipse(100, 20, 20, -90, 90) + np.array([50, 0])
    assert Counter(kinds(np.concatenate([right, -right, right[:1]]))) in (
        {Arc: 2, Polyline: 2},
        {Arc: 3, Polyline: 2},  # It may start within an arc.
    )


def test_an_ellipse_takes_few_steps():
    assert Bezier in kinds(points := ellipse(600, 300, 100))
    assert len(fitted(Paths.of([points]), 0.02).verbs) <= 12


def test_a_coarse_polygon_keeps_its_corners():
    assert kinds(ellipse(24)) == [Polyline]
    assert len(fitted(Paths.of([ellipse(24)]), 0.02).verbs) == 25
    assert kinds(ellipse(300), 0) == [Polyline]


@pytest.mark.parametrize("seed", range(24))
def test_curves_and_polylines_stay_within_the_tolerance_of_each_other(seed):
    random = np.random.default_rng(seed)
    bends = random.normal(0, 0.01, 150).cumsum() + (random.random(150) < 0.03) * random.normal(0, 2, 150)
    steps = random.choice([0, 0.01, 1, 1, 1, 8][seed % 3 : 6 - seed % 2], 150) * np.exp(1j * bends.cumsum())
    line, tolerance = steps.cumsum().view(np.float64).reshape(-1, 2), 10 ** random.uniform(-2, 0)
    curves = fitted(Paths.of([line]), tolerance)
    flat = curves.flattened(tolerance / 100).points
    assert (flat[[0, -1]] == line[[0, -1]]).all()
    assert max(distances_to(flat, line).max(), distances_to(line, flat).max()) <= 1.02 * tolerance
    assert distances_to(Curves(curves.paths).flattened(1e-3).points[::7], flat).max() <= tolerance / 50
    svg = pc.Drawing((300, 300), [Strokes(curves, pc.Pen(), "line")]).to_svg()
    assert distances_to(svg_points(first_path(svg)), flat).max() <= 0.02 + tolerance / 100


def test_neighbours_share_their_curves_even_at_junctions():
    """Two half discs, and a frame round them whose edges have no vertices where they meet."""
    rim = ellipse(200, 90, 60, 0.9, 360.9)[:-1]
    east, west = (rim[-1] + rim[0]) / 2, (rim[99] + rim[100]) / 2
    frame = np.array([(-99, -99), (99, -99), (99, 99), (-99, 99)])
    rings = Paths.of([[east, *rim[:100], west], [west, *rim[100:], east], frame, rim[::-1]])
    colors = np.array([(1, 0, 0, 1), (0, 1, 0, 1), (0, 0, 1, 1), (0, 0, 1, 1)], float)
    tolerances = np.array([0.03, 0.03, 0, 0])
    merged = merge_fills(Fills(rings, SolidPaint(colors), np.zeros(4, np.int32), ("",), tolerances))
    edges = Counter()
    for shapes, sign in (merged.rings, 1), (merged.outline, -1):
        for ring in shapes.flattened(0.001).tolist():
            for start, end in zip(*(map(tuple, own.round(7)) for own in (ring[:-1], ring[1:])), strict=True):
                edges[start, end] += sign
                edges[end, start] -= sign
    assert len(edges) > 100
    assert not any(edges.values())
    assert len(merged.rings.verbs) < 40


@pytest.mark.parametrize("tolerance", [-1, np.nan, [1, 2], "fine"])
def test_a_bad_tolerance_is_refused(tolerance):
    with pytest.raises(pc.InputError, match="tolerance"):
        fitted(Paths.of([ellipse(9)]), tolerance)
