"""The levels of dots and lines, against their depths."""

import numpy as np
import pytest
import shapely

from planecut.visibility.stacking import DepthSamples, levels_of

pytestmark = pytest.mark.core


def samples_of(centres, halves, radius, artists, *, solid=1.0, opacity=1.0, follows=None):
    ones, zeros = np.ones(len(centres)), np.zeros(len(centres), np.int64)
    follows = zeros > 0 if follows is None else follows
    ink = 1e-6 * ones, radius * ones, solid * radius * ones, opacity * ones
    return DepthSamples(centres, halves, *ink, zeros, artists, zeros, follows)


def lines_of(points, radius, artists):
    """From (lines, points, 3)."""
    halves, pieces = np.diff(points, axis=1) / 2, points.shape[1] - 1
    follows = np.tile(np.arange(pieces) > 0, len(points))
    centres = (points[:, :-1] + halves).reshape(-1, 3)
    return samples_of(centres, halves.reshape(-1, 3), radius, artists.repeat(pieces), follows=follows)


@pytest.mark.parametrize(("solid", "opacity"), [(1, 1), (1, 0.02), (0, 1)], ids=["opaque", "faint", "hollow"])
def test_dots_are_in_order_as_deep_as_they_can_be_seen(solid, opacity):
    random, count = np.random.default_rng(0), 20_000
    centres, artists = random.normal(size=(count, 3)) * 4, random.integers(5, size=count)
    levels = levels_of(samples_of(centres, 0 * centres, 1, artists, solid=solid, opacity=opacity))
    assert levels.max() < 500 or solid * opacity < 1
    painted = np.lexsort((-centres[:, 2], artists, levels))[::-1]
    seen = int(np.log(1 / 512) / np.log(1 - min(opacity, 0.875))) if solid else count
    for point in random.normal(size=(100, 2)) * 4:
        depths = centres[painted[np.hypot(*(centres[painted, :2] - point).T) < 1], 2]
        assert np.array_equal(depths[:seen], np.sort(depths)[:seen])


@pytest.mark.parametrize("seed", range(3))
def test_the_nearer_line_is_over_the_farther_at_every_crossing(seed):
    random = np.random.default_rng(seed)
    points = random.normal(size=(20, 1, 3)) * 10 + random.normal(size=(20, 200, 3)).cumsum(axis=1) * 2
    samples = lines_of(points, 0.2, np.arange(20) % 4)
    times = levels_of(samples) * 4 + samples.artists
    centres, halves = samples.centres, samples.halves
    pieces = shapely.linestrings(np.stack([centres - halves, centres + halves], axis=1)[..., :2])
    a, b = shapely.STRtree(pieces).query(pieces, "crosses")
    a, b = (part[samples.artists[a] < samples.artists[b]] for part in (a, b))
    matrices = np.stack([halves[a, :2], -halves[b, :2]], axis=2)
    s, t = np.linalg.solve(matrices, (centres[b] - centres[a])[:, :2, None])[..., 0].T
    gaps = centres[a, 2] + s * halves[a, 2] - centres[b, 2] - t * halves[b, 2]
    wrong = (gaps > 0) != (times[a] < times[b])
    assert len(gaps) > 3000
    # Pieces are not cut further, so those that pass within a width may form a cycle.
    assert np.abs(gaps[wrong]).max(initial=0) < 0.4


def test_lines_that_only_line_up_on_the_page_do_not_touch():
    points = np.array([[(0, 0, 0), (9, 0, 0)], [(0, 0, 20), (9, 0, 29)]], float)
    near, far = levels_of(lines_of(points, 0.5, np.arange(2)))
    assert near > far


def test_steep_lines_that_run_side_by_side_stay_whole():
    along = np.linspace(0, 100, 41)[:, None] * (1, 0, 3)
    points = np.array([np.add(along, (1.1 * (i % 2), 0.1 * i, 0.2 * i)) for i in range(30)])
    levels = levels_of(lines_of(points, 0.25, np.arange(30) % 2)).reshape(30, -1)
    assert (levels == levels[:, :1]).all()
