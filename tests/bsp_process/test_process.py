"""Statistical checks are seeded, and allow four standard errors or p = 0.001."""

import numpy as np
import pytest
import shapely
from oracles.pictures import rasterize
from scipy import stats

import planecut as pc
from planecut.bsp_process.directions import directions_of
from planecut.bsp_process.process import BSPProcess
from planecut.geometry.cells import cut_by_lines
from planecut.geometry.paths import Paths

PENTAGON = np.array([(0, 0), (1.5, -0.1), (1.8, 0.4), (0.6, 0.8), (-0.1, 0.5)])
WINDOW = np.array([(0.2, 0.1), (1.2, 0.1), (0.6, 0.6)])


def leaning(degrees):
    return np.exp(2 * np.cos(np.radians(2 * (degrees - 30)))) / 2


def assert_mean(values, expected):
    assert abs(np.mean(values) - expected) < 4 * stats.sem(values)


@pytest.mark.core
def test_the_splitter_against_shapely():
    square = [(0, 0), (2, 0), (2, 2), (0, 2)]
    # Through two corners, through one, along an edge either way, clear of it, and at random.
    lines = [
        (1, 1, 2),
        (1, -2, 0),
        (0, 1, 0),
        (0, 1, 2),
        (1, 0, 5),
        *np.random.default_rng(0).normal(size=(40, 3)),
    ]
    pieces = cut_by_lines(Paths.of([square] * len(lines)), np.array(lines, float)).tolist()
    for (a, b, c), below, above in zip(lines, pieces[::2], pieces[1::2], strict=True):
        normal, along = np.array([a, b]), np.array([-b, a])
        half = normal * c / (normal @ normal) + 999 * np.array(
            [along, along + normal, normal - along, -along]
        )
        expected = shapely.Polygon(square).intersection(shapely.Polygon(half)).area
        assert shapely.Polygon(above).area == pytest.approx(expected, abs=1e-9)
        assert shapely.Polygon(below).area == pytest.approx(4 - expected, abs=1e-9)


@pytest.mark.core
@pytest.mark.parametrize("weight", [None, "axes", leaning, {20: 2, 75: 1, 140: 1}])
def test_cells_are_convex_tile_the_polygon_and_hold_their_points(weight):
    partition = BSPProcess(4, weight).sample(PENTAGON[::-1], seed=1)
    cells, whole = np.array([shapely.Polygon(cell) for cell in partition.cells]), shapely.Polygon(PENTAGON)
    assert partition.areas == pytest.approx(shapely.area(shapely.convex_hull(cells)))
    assert partition.areas.sum() == pytest.approx(whole.area)
    points = np.random.default_rng(0).random((500, 2))
    points = points[shapely.contains_xy(whole, points)]
    assert shapely.contains_xy(cells[partition.locate(points)], points).all()
    assert len(partition.lines) == len(partition.times) == len(partition) - 1 > 10
    assert 0 < partition.times[0] <= partition.times[-1] <= 4


def test_mean_cell_count():
    whole, process = shapely.Polygon(PENTAGON), BSPProcess(3)
    expected = 1 + 3 * whole.length + np.pi * 9 * whole.area
    assert process.mean_cells(PENTAGON) == pytest.approx(expected)
    assert_mean([len(process.sample(PENTAGON, seed)) for seed in range(400)], expected)


def test_weight_on_the_axes_is_the_mondrian_process():
    process, box = BSPProcess(2, "axes"), [(0, 0), (3, 0), (3, 1), (0, 1)]
    samples = [process.sample(box, seed) for seed in range(300)]
    assert process.mean_cells(box) == pytest.approx((1 + 2 * 3) * (1 + 2 * 1))
    assert_mean([len(sample) for sample in samples], 21)
    assert all(len(cell) == 4 and len(np.unique(cell[:, 0])) == 2 for cell in samples[0].cells)


def test_a_weight_function_has_its_own_mean_count():
    process = BSPProcess.with_mean_cells(25, PENTAGON, leaning)
    assert process.mean_cells(PENTAGON) == pytest.approx(25)
    assert_mean([len(process.sample(PENTAGON, seed)) for seed in range(150)], 25)
    assert BSPProcess(3, lambda degrees: 1).mean_cells() == pytest.approx(
        BSPProcess(3).mean_cells(), rel=1e-4
    )


@pytest.mark.parametrize("weight", [None, leaning])
def test_a_cut_has_the_stated_distribution(weight):
    lines = directions_of(weight).lines(Paths.of([PENTAGON] * 6000), np.random.default_rng(0))
    grid = np.linspace(0, np.pi, 2001)
    density = np.ptp(PENTAGON @ [np.cos(grid), np.sin(grid)], axis=0) * (
        weight(np.degrees(grid)) if weight else 1
    )
    angles, heights = np.arctan2(lines[:, 1], lines[:, 0]), PENTAGON @ lines[:, :2].T
    assert stats.kstest(angles, lambda a: np.interp(a, grid, density.cumsum() / density.sum())).pvalue > 0.001
    assert (
        stats.kstest((lines[:, 2] - heights.min(axis=0)) / np.ptp(heights, axis=0), "uniform").pvalue > 0.001
    )


@pytest.mark.parametrize("weight", [None, {20: 2, 75: 1, 140: 1}])
def test_self_consistency(weight):
    process, rng = BSPProcess(2.5, weight), np.random.default_rng(0)

    def figures(sample):
        length = sum(shapely.Polygon(cell).length for cell in sample.cells)
        return np.round([len(sample), sample.areas.max(), length, min(sample.times, default=9)], 9)

    seen = np.array([figures(process.sample(PENTAGON, rng).restricted(WINDOW)) for _ in range(300)])
    drawn = np.array([figures(process.sample(WINDOW, rng)) for _ in range(300)])
    assert stats.ks_2samp(seen, drawn, method="asymp").pvalue.min() > 0.001


def test_restricting_clips_the_cells_and_at_goes_back_in_time():
    sample = BSPProcess(5).sample(PENTAGON)
    areas = [shapely.Polygon(cell).intersection(shapely.Polygon(WINDOW)).area for cell in sample.cells]
    assert sorted(sample.restricted(WINDOW).areas) == pytest.approx(sorted(filter(None, areas)))
    assert np.array_equal(sample.at(2).lines, sample.lines[sample.times <= 2])
    assert len(sample.at(0)) == len(BSPProcess(0).sample()) == 1


def test_a_seed_fixes_the_sample():
    first, again, other = (BSPProcess(3).sample(seed=seed).times.tolist() for seed in (1, 1, 2))
    assert first == again != other


def test_coordinates_too_coarse_to_cut_still_give_a_tiling():
    sample = BSPProcess(2).sample(1e15 + np.array([(0, 0), (4, 0), (4, 4), (0, 4)]))
    assert min(map(len, sample.cells)) >= 3


def test_the_drawing_has_y_up_and_each_cell_its_colour(tmp_path):
    sample = BSPProcess(1.5).sample(seed=3)
    colors = np.random.default_rng(0).random((len(sample), 3))
    sample.drawing(colors, width=200).save(tmp_path / "cells.svg")
    y, x = np.mgrid[:200, :200] + 0.5
    expected = colors[sample.locate(np.column_stack([x.ravel(), 200 - y.ravel()]) / 200)]
    drawn = rasterize(tmp_path / "cells.svg", (208, 208))[4:-4, 4:-4, :3].reshape(-1, 3)
    assert 0.85 < np.mean(np.abs(drawn - expected).max(axis=1) < 0.01) < 0.99
    assert "<svg" in sample._repr_svg_()


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda: BSPProcess(-1), "budget"),
        (lambda: BSPProcess(np.nan), "budget"),
        (lambda: BSPProcess(1, "mondrian"), "weight must be"),
        (lambda: BSPProcess(1, {}), "not all zero"),
        (lambda: BSPProcess(1, np.cos), "not negative"),
        (lambda: BSPProcess(1, lambda degrees: [1, 2]), "each angle"),
        (lambda: BSPProcess(1).sample([(0, 0), (2, 0), (1, 0.5), (1, 2)]), "convex"),
        (lambda: BSPProcess(1).sample(PENTAGON[[0, 2, 4, 1, 3]]), "convex"),
        (lambda: BSPProcess(1).sample([(0, 0), (1, 1), (2, 2)]), "area"),
        (lambda: BSPProcess(1).sample([]), "area"),
        (lambda: BSPProcess(1).sample(seed=-1), "seed"),
        (lambda: BSPProcess(1e200).sample(), "MAX_PROCESS_CELLS"),
        (lambda: BSPProcess.with_mean_cells(0.5), "1 or more"),
    ],
)
def test_bad_input(action, message):
    with pytest.raises(pc.Error, match=message):
        action()


def test_a_closed_ring_with_a_straight_corner_is_a_polygon():
    assert BSPProcess(2).sample([(0, 0), (1, 0), (2, 0), (0, 2), (0, 0)]).areas.sum() == pytest.approx(2)
