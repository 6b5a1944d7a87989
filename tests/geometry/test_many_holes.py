"""Outlines with many holes, against GEOS."""

import numpy as np
import pytest
import shapely

import planecut as pc
from planecut._core.polygons import swept
from planecut.base.arrays import offsets_of
from planecut.geometry.planar import cross
from planecut.geometry.triangulate import fill_rings

SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)], float)
DIAMOND = np.array([(-1, 0), (0, -1), (1, 0), (0, 1)], float)


def star(random, count, least):
    angles = (np.arange(count) + random.uniform(0, 0.4, count)) * 2 * np.pi / count
    return np.column_stack([np.cos(angles), np.sin(angles)]) * random.uniform(least, 1, (count, 1))


def rings_of(kind, seed=0):
    random, centres = np.random.default_rng(seed), np.indices((9, 9)).reshape(2, -1).T - 4.0
    shape = {
        "stars": lambda: 0.48 * star(random, random.integers(4, 16), 0.1)[:: random.choice([1, -1])],
        "aligned": lambda: 0.25 * SQUARE,
        "touching": lambda: 0.5 * DIAMOND * (1, 0.5),
    }[kind]
    outline = 14 * star(random, 40, 0.5) if kind == "stars" else 5 * SQUARE
    return [outline, *(shape() + centre for centre in centres)]


@pytest.mark.core
@pytest.mark.parametrize("seed", range(6))
def test_a_sweep_uses_every_corner_and_no_triangles_overlap(seed):
    rings = rings_of("stars" if seed else "aligned", seed)
    points = np.concatenate(rings)
    triangles = swept(points, offsets_of([len(own) for own in rings])[1:])
    assert len(triangles) == len(points) + 2 * 81 - 2
    shapes = shapely.polygons(points[triangles])
    assert shapely.area(shapes).min() > 0
    assert shapely.covers(shapely.Polygon(rings[0], rings[1:]), shapes).all()
    assert not shapely.STRtree(shapes).query(shapes, "overlaps").size


@pytest.mark.parametrize("kind", ["stars", "aligned", "touching"])
def test_triangles_fill_the_region_once(kind):
    rings = rings_of(kind)
    points, region = np.concatenate(rings), shapely.Polygon(rings[0])
    region = region - shapely.union_all([shapely.Polygon(hole) for hole in rings[1:]])
    corners = points[fill_rings(points, offsets_of([len(own) for own in rings]))]
    areas = cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) / 2
    assert areas.min() >= 0
    assert areas.sum() == pytest.approx(region.area, rel=1e-12)
    assert (shapely.union_all(shapely.polygons(corners[areas > 0])) ^ region).area < 1e-9


def test_a_perforated_plate_is_closed():
    outline, *holes = rings_of("aligned")
    triangles = pc.Scene(pc.shapes.extrude(outline, 1, holes=holes)).triangle_vertices
    edges = np.stack([triangles, np.roll(triangles, -1, axis=1)], axis=2).reshape(-1, 2).tolist()
    assert sorted(edges) == sorted(edge[::-1] for edge in edges)


def test_a_hole_outside_is_refused():
    outline, *holes = rings_of("aligned")
    for shift in (0, 9), (0, -9), (9, 0):
        with pytest.raises(pc.InputError, match="must lie inside"):
            pc.shapes.extrude(outline, 1, holes=[*holes, SQUARE + shift])
