"""Mosaics against the colours that they stand for."""

import numpy as np
import pytest
import shapely

from planecut._core import mosaics
from planecut.writers.mosaics import CORNERS

pytestmark = pytest.mark.core


def laid(colors_at, squares, lap=0.7):
    corners = colors_at(squares[:, None] + CORNERS).reshape(-1, 12)
    points, offsets, colors = mosaics.lay(squares.astype(float), corners, lap)
    return np.array([shapely.Polygon(ring) for ring in np.split(points, offsets[1:-1])]), colors


def grid(side):
    return np.indices((side, side)).reshape(2, -1).T[:, ::-1]


@pytest.mark.parametrize("seed", range(4))
def test_the_top_tile_has_the_colour_and_lies_on_full_cover(seed):
    random = np.random.default_rng(seed)
    waves = random.normal(0, 0.008, (2, 3))

    def colors_at(points):
        return 0.5 + 0.4 * np.sin(points @ waves + (0, 1, 2))

    tiles, colors = laid(colors_at, grid(40))
    points = random.uniform(0, 40, (3000, 2))
    point, tile = shapely.STRtree(tiles).query(shapely.points(points), "intersects")
    top = np.full(len(points), -1)
    np.maximum.at(top, point, tile)
    assert top.min() >= 0
    errors = 255 * np.abs(colors[top] - colors_at(points)).max(axis=1)
    assert errors.mean() <= 1.5
    assert errors.max() <= 6
    # No seam: one tile covers a whole disc round any point.
    discs = shapely.buffer(shapely.points(points), 0.1)
    assert len(set(shapely.STRtree(tiles).query(discs, "within")[0])) > 0.995 * len(points)


@pytest.mark.parametrize(("seed", "lap"), [(0, 0), (1, 0), (2, 0.7), (3, 0.7)])
def test_no_tile_reaches_far_into_other_colours(seed, lap):
    centres = np.random.default_rng(seed).uniform(0, 60, (2, 3))

    def colors_at(points):
        return np.exp(-np.linalg.norm(points[..., None] - centres, axis=-2) / 20)

    tiles, colors = laid(colors_at, grid(60), lap)
    corners, owners = shapely.get_coordinates(shapely.clip_by_rect(tiles, 0, 0, 60, 60), return_index=True)
    assert 255 * np.abs(colors[owners] - colors_at(corners)).max() <= 28 + 25 * lap


def test_a_slanted_ramp_takes_only_its_bands():
    tiles, _ = laid(lambda points: (points @ (0.8, 0.6))[..., None].repeat(3, -1) / 255 / 2, grid(60))
    assert 15 < len(tiles) < 35


def test_an_even_colour_is_one_tile_and_nothing_is_none():
    assert len(laid(lambda points: np.full((*points.shape[:2], 3), 0.3), grid(9))[0]) == 1
    assert not len(mosaics.lay(np.empty((0, 2)), np.empty((0, 12)), 1)[2])
