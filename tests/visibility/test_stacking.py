"""The levels of dots, against their depths."""

import numpy as np

from planecut.visibility.stacking import DepthSamples, levels_of


def test_a_dense_cloud_takes_few_levels_and_shows_its_nearest_dots():
    random, count = np.random.default_rng(0), 30_000
    centres, artists = random.normal(size=(count, 3)) * 8, random.integers(5, size=count)
    ones, zeros = np.ones(count), np.zeros(count, np.int64)
    levels = levels_of(DepthSamples(centres, np.zeros((count, 3)), ones, ones, zeros, artists, zeros))
    assert levels.max() < 500
    painted = np.lexsort((-centres[:, 2], artists, levels))
    for point in random.normal(size=(300, 2)) * 8:
        over = painted[np.hypot(*(centres[painted, :2] - point).T) < 1]
        assert not len(over) or centres[over[-1], 2] == centres[over, 2].min()
