import numpy as np
import pytest
import shapely
from oracles.lines import covered, doubled_length, length_of, segments_of

from planecut.geometry.dashes import dashed
from planecut.geometry.paths import Paths
from planecut.vector import hatching, strokes

pytestmark = pytest.mark.core


@pytest.mark.parametrize("seed", range(10))
def test_merging_gives_the_union_of_segments_on_a_lattice(seed):
    random = np.random.default_rng(seed)
    ends = random.integers(0, 7, (150, 2, 2)).astype(float)
    turn = np.linalg.qr(random.normal(size=(2, 2)))[0]
    network, sources = strokes.Network.merging(ends @ turn + random.uniform(-1e-5, 1e-5, ends.shape), 1e-3)
    lines = network.chained().paths.tolist()
    steps = set()
    for start, end in ends.astype(int):
        count = np.gcd(*(end - start))
        points = [tuple(start + (end - start) * step // count) for step in range(count + 1)] if count else []
        steps |= {frozenset(pair) for pair in zip(points, points[1:], strict=False)}  # noqa: RUF007
    assert length_of(lines) == pytest.approx(sum(np.hypot(*np.subtract(*step)) for step in steps), rel=1e-4)
    assert doubled_length(lines) == 0
    assert (np.diff(sources) >= 0).all()


def test_a_line_of_pieces_finer_than_the_tolerance_survives():
    points = np.column_stack([np.linspace(0, 1, 5000), np.zeros(5000)])
    (line,) = strokes.Network.merging(segments_of([points]), 0.004)[0].chained().paths.tolist()
    assert length_of([line]) == pytest.approx(1, abs=0.005)


@pytest.mark.parametrize("spokes", [4, 8, 40])
def test_chains_go_straight_through_a_junction(spokes):
    tips = np.exp(2j * np.pi * np.random.default_rng(0).permutation(spokes) / spokes)
    ends = np.stack([np.zeros((spokes, 2)), np.column_stack([tips.real, tips.imag])], axis=1)
    lines = strokes.Network.merging(ends, 1e-6)[0].chained().paths.tolist()
    np.testing.assert_allclose([line[0] + line[-1] for line in lines], np.zeros((spokes // 2, 2)), atol=1e-12)


def test_straightening_drops_points_on_a_line_and_keeps_a_gentle_curve():
    x = np.linspace(0, 100, 2001)
    line, curve = np.column_stack([x, 2 * x]), np.column_stack([x, 1e-4 * (x - 50) ** 2])
    straight, bent, turned = strokes.straightened(
        Paths.of([line, curve, [(0, 0), (2, 0), (1, 0)]]), 0.004
    ).tolist()
    assert (len(straight), len(turned)) == (2, 3)
    assert covered(curve, [bent], 0.004).all()


def test_dashes_run_on_round_corners():
    dashes = dashed(Paths.of([[(0, 0), (5, 0), (5, 4.5)], [(9, 9), (9, 10)]]), (3, 1)).tolist()
    expected = [[(0, 0), (3, 0)], [(4, 0), (5, 0), (5, 2)], [(5, 3), (5, 4.5)], [(9, 9), (9, 10)]]
    for dash, points in zip(dashes, expected, strict=True):
        np.testing.assert_allclose(dash, points)


def test_ordering_keeps_every_stroke_and_beats_nearest_neighbour():
    random = np.random.default_rng(0)
    lines = [start + random.normal(size=(3, 2)) for start in 100 * random.random((300, 2))]
    loops = [np.vstack([line, line[:1]]) + 1 for line in lines[:40]]
    ordered = strokes.ordered(Paths.of(lines + loops))

    def pieces(polylines):
        return sorted(sorted(map(tuple, piece)) for piece in segments_of(polylines).tolist())

    assert pieces(ordered.tolist()) == pieces(lines + loops)
    tips, pen, greedy = np.array([line[[0, -1]] for line in lines + loops]), np.zeros(2), 0
    for step in range(len(tips)):
        gaps = np.linalg.norm(tips - pen, axis=2)
        stroke, end = np.unravel_index(gaps.argmin(), gaps.shape)
        greedy, pen = greedy + gaps.min() * (step > 0), tips[stroke, 1 - end].copy()
        tips[stroke] = np.inf
    assert strokes.pen_up_length(ordered) < 0.92 * greedy


@pytest.mark.parametrize("angle", [0, 45, 90, 120])
def test_hatching_fills_abutting_rings_with_unbroken_lines_and_spares_holes(angle):
    left, right = [(0, 0), (50, 0), (50, 80), (0, 80)], [(50, 0), (90, 0), (90, 80), (50, 80), (50, 33)]
    hole = [(10, 10), (10, 30), (30, 30), (30, 10)]
    lines = hatching.hatch(Paths.of([left, hole, right]), hatching.HatchPattern(angle), 0.25, 1e-3)
    region = shapely.box(0, 0, 90, 80).difference(shapely.Polygon(hole))
    assert length_of(lines) * 0.25 == pytest.approx(region.area, rel=0.003)
    assert shapely.distance(region.boundary, shapely.points(lines.reshape(-1, 2))).max() < 1e-9
    across, down = (lines[:, 1] - lines[:, 0]).T
    np.testing.assert_allclose(np.degrees(np.arctan2(-down, across)), angle, atol=1e-6)


def test_at_a_hub_each_link_goes_on_in_its_own_group():
    count = 500
    angles = np.arange(2 * count) * np.pi / count
    nodes = np.vstack([[0, 0], np.column_stack([np.cos(angles), np.sin(angles)])])
    links = np.column_stack([np.zeros(2 * count), np.arange(1, 2 * count + 1)]).astype(np.int32)
    groups = np.random.default_rng(0).permutation(2 * count) // 2
    chains = strokes.Network(nodes, links).chained(groups)
    assert len(chains.paths) == count
    assert np.array_equal(*groups[chains.links].reshape(-1, 2).T)
