"""PointIndex, against SciPy."""

import pickle

import numpy as np
import pytest
from scipy.spatial import cKDTree

import planecut as pc
from planecut import PointIndex, limits

pytestmark = pytest.mark.core
KINDS = [("kd", 1), ("kd", 2), ("kd", 3), ("kd", 11), ("quadtree", 2), ("octree", 3)]


@pytest.mark.parametrize(("kind", "dimensions"), KINDS)
def test_answers_are_scipys(kind, dimensions):
    random = np.random.default_rng(dimensions)
    points, x = random.normal(size=(1500, dimensions)), random.normal(size=(2, 2100, dimensions))
    ours, theirs = PointIndex(points, kind, threads=2), cKDTree(points)
    radius = float(np.median(theirs.query(x, 3)[0]))
    for options in ({}, {"k": 9}, {"k": [1, 4]}, {"k": 4, "distance_upper_bound": radius * 1.01}):
        (distances, indices), expected = ours.query(x, **options), theirs.query(x, **options)
        np.testing.assert_allclose(distances, expected[0], rtol=1e-14)
        np.testing.assert_array_equal(indices, expected[1], strict=True)
    radii = random.uniform(0, 2 * radius if dimensions < 4 else radius, x.shape[:2])
    assert ours.query_ball_point(x, radii).tolist() == theirs.query_ball_point(x, radii).tolist()
    counts = theirs.query_ball_point(x, radii, return_length=True)
    assert (ours.query_ball_point(x, radii, return_length=True) == counts).all()
    assert (np.diff(ours.within(x, radii).offsets) == counts.ravel()).all()


@pytest.mark.parametrize(("kind", "dimensions"), KINDS)
def test_awkward_clouds(kind, dimensions):
    random = np.random.default_rng(0)
    ones = np.ones(dimensions)
    clouds = [
        np.zeros((500, dimensions)),
        random.integers(0, 3, (500, dimensions)),
        np.outer(0.5 ** np.arange(400), ones),
        1 + random.integers(0, 2, (500, dimensions)) * 2.0**-52,
        np.vstack([random.random((300, dimensions)) * 1e-30, ones * 1e30, -ones]),
    ]
    for points in clouds:
        x = np.vstack([points[::20], random.normal(size=(10, dimensions))])
        every = np.linalg.norm(x[:, None] - points, axis=2)
        distances, indices = PointIndex(points, kind).query(x, 30)
        np.testing.assert_allclose(distances, np.sort(every)[:, :30], rtol=1e-14)
        np.testing.assert_allclose(distances, np.take_along_axis(every, indices, axis=1), rtol=1e-14)
        assert (np.diff(np.sort(indices)) > 0).all()


def test_a_radius_includes_its_rim_and_a_bound_does_not():
    points, x = np.random.default_rng(1).random((2, 300, 3))
    index = PointIndex(points)
    distances = index.query(x, 3)[0][:, 2]
    assert (index.query_ball_point(x, distances, return_length=True) == 3).all()
    assert index.query(x[0], 3, distance_upper_bound=distances[0])[1][2] == 300
    assert index.query_ball_point(points[7], 0) == [7]
    assert index.query(points[7], distance_upper_bound=0) == (np.inf, 300)
    assert index.query_ball_point(x[0], np.inf, return_length=True) == 300


def test_few_points():
    index = pickle.loads(pickle.dumps(PointIndex([(0, 0), (3, 4)], "quadtree")))
    assert index.query((3, 3)) == (1, 1)
    assert [row.tolist() for row in index.query((0, 0), 3)] == [[0, 5, np.inf], [0, 1, 2]]
    assert index.query([], 2)[0].shape == (0, 2)
    empty = PointIndex(np.empty((0, 2)))
    assert (empty.query((1, 1)), empty.query_ball_point((1, 1), 9)) == ((np.inf, 0), [])


def test_mistakes_are_named(monkeypatch):
    index = PointIndex(np.eye(3))
    mistakes = {
        r"shape \(n, dimensions\)": lambda: PointIndex([1, 2, 3]),
        r"points\[1\] is not finite": lambda: PointIndex([(0, 0), (np.nan, 0)]),
        "quadtree is for 2 dimensions": lambda: PointIndex(np.eye(3), "quadtree"),
        r"x must have shape \(..., 3\)": lambda: index.query((0, 0)),
        "k must be": lambda: index.query((0, 0, 0), 1.5),
        "r must be 0 or more": lambda: index.within((0, 0, 0), -1),
        "one for each query": lambda: index.within(np.eye(3), [1, 2]),
    }
    for message, call in mistakes.items():
        with pytest.raises(pc.InputError, match=message):
            call()
    monkeypatch.setattr(limits, "MAX_RESULTS", 8)
    for call in (index.query, index.within):
        with pytest.raises(pc.LimitError, match="MAX_RESULTS"):
            call(np.eye(3), 3)
