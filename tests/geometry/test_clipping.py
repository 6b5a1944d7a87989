"""The clippers, against Shapely."""

import numpy as np
import pytest
import shapely

from planecut.geometry.clipping import clip_polygons, clip_polylines, clip_to_box, points_along
from planecut.geometry.paths import Paths

RIGHT_HALF = shapely.box(0, -9, 9, 9)


def test_polygons_keep_their_area_and_any_linear_attribute():
    # Whole numbers put many corners and sides on the wall.
    clouds = np.random.default_rng(1).integers(-3, 4, (200, 4, 2))
    hulls = [hull for hull in shapely.convex_hull(shapely.multipoints(clouds)) if hull.area]
    polygons = Paths.of(hull.exterior.coords[:-1] for hull in hulls)
    corners, offsets, sources = clip_polygons(polygons.offsets, polygons.points[:, 0])
    points, wanted = corners.of(polygons.points), shapely.area(shapely.intersection(hulls, RIGHT_HALF))
    assert sources.tolist() == np.flatnonzero(wanted).tolist()
    assert np.abs(Paths(points, offsets).signed_areas()) == pytest.approx(wanted[sources])
    assert corners.of(polygons.points @ [2, 5]) == pytest.approx(points @ [2, 5])


def test_faces_on_one_edge_get_the_same_crossing():
    a, b, c, d = np.random.default_rng(2).random((4, 2)) + np.array([[-2, 0], [1, 0], [1, 3], [1, -3]])
    points = np.array([a, b, c, b, a, d])
    corners, offsets, _ = clip_polygons(np.array([0, 3, 6]), points[:, 0])
    first, second = ({*map(tuple, ring)} for ring in Paths(corners.of(points), offsets).tolist())
    assert len(first & second) == 2


def test_a_polyline_that_returns_becomes_two():
    lines = Paths.of([[(-1, 0), (0, 0)], [(1, 0), (-1, 2), (1, 4), (2, 4)]])
    corners, offsets, sources = clip_polylines(lines.offsets, lines.points[:, 0])
    pieces = [piece.tolist() for piece in Paths(corners.of(lines.points), offsets).tolist()]
    assert pieces == [[[1, 0], [0, 1]], [[0, 3], [1, 4], [2, 4]]]
    assert sources.tolist() == [1, 1]


def test_segments_keep_their_length_inside_a_box():
    segments = np.random.default_rng(3).uniform(-1, 2, (200, 2, 2))
    intervals = clip_to_box(segments, 0, 1)
    lengths = shapely.length(shapely.linestrings(points_along(segments, intervals)))
    wanted = shapely.length(shapely.intersection(shapely.linestrings(segments), shapely.box(0, 0, 1, 1)))
    assert lengths * (intervals[:, 0] < intervals[:, 1]) == pytest.approx(wanted)
