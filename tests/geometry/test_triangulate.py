"""Triangles must cover a polygon once: their unsigned areas add up to its shoelace area."""

import numpy as np
import pytest

import planecut as pc
from planecut.scene.transforms import rotation

OUTLINES = {
    "dart": [(0, 0), (2, 1), (4, 0), (2, 3)],
    "u": [(0, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)],
    "collinear corners": [(0, 0), (1, 0), (2, 0), (3, 0), (3, 1), (3, 2), (0, 2)],
    "quad with a straight corner": [(0, 0), (1, 0), (2, 0), (1, 1)],
    "repeated corners": [(0, 0), (2, 0), (2, 0), (2, 2), (1, 1), (1, 1), (0, 2), (0, 0)],
    "keyhole": [(0, 0), (4, 0), (4, 4), (0, 4), (0, 0), (1, 1), (1, 3), (3, 3), (3, 1), (1, 1)],
    "squares that meet at a corner": [(0, 0), (1, 0), (1, 1), (2, 1), (2, 2), (1, 2), (1, 1), (0, 1)],
    "hole that touches a corner": [(0, 0), (4, 0), (4, 4), (0, 4), (0, 0), (1, 3), (3, 1)],
    "corner on a side": [(0, 0), (4, 0), (4, 2), (2, 0), (0, 2)],
    "spike": [(0, 0), (2, 0), (2, 1), (4, 1), (2, 1), (2, 2), (0, 2)],
    "inward spike": [(0, 0), (4, 0), (4, 2), (2, 2), (4, 2), (4, 4), (0, 4)],
    "quad with a spike": [(0, 0), (3, 0), (1, 0), (0, 1)],
    "circle": [(np.cos(a), np.sin(a)) for a in np.arange(101) * 2 * np.pi / 101],
}


def shoelace(outline):
    x, y = np.transpose(outline)
    return (x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2


def star(generator, count):
    angles = (np.arange(count) + generator.uniform(0, 0.9, count)) * 2 * np.pi / count
    return generator.uniform(0.2, 1, (count, 1)) * np.column_stack([np.cos(angles), np.sin(angles)])


def signed_areas(outline, matrix, heights=0):
    """Of the triangles of the moved outline, as seen in its own plane."""
    points = np.column_stack([outline, np.zeros(len(outline)) + heights])
    scene = pc.Scene(pc.Mesh(points, [range(len(points))]).transformed(matrix))
    return np.array([shoelace(triangle) for triangle in points[scene.triangle_vertices, :2]])


@pytest.mark.parametrize("name", OUTLINES)
def test_awkward_outlines_from_every_corner_and_side(name):
    generator = np.random.default_rng(0)
    turns = [np.eye(4), rotation(90, (1, 0, 0)), *(rotation(70, generator.normal(size=3)) for _ in range(4))]
    for start in range(min(len(OUTLINES[name]), 10)):
        for step in (1, -1):
            outline = np.roll(OUTLINES[name], start, axis=0)[::step]
            for matrix in turns:
                areas = signed_areas(outline, matrix)
                assert (areas.sum(), np.abs(areas).sum()) == pytest.approx(
                    (shoelace(outline), abs(shoelace(outline)))
                )


@pytest.mark.parametrize(("size", "distance"), [(1, 0), (1e-6, 0), (1e9, 0), (1, 1e6), (1e-50, 0), (1e50, 0)])
def test_random_concave_polygons_at_any_scale(size, distance):
    generator = np.random.default_rng(1)
    for _ in range(40):
        outline = star(generator, generator.integers(4, 120))
        matrix = rotation(generator.uniform(0, 360), generator.normal(size=3)) @ np.diag([size] * 3 + [1])
        matrix[:3, 3] = distance
        areas = signed_areas(outline, matrix)
        assert (areas.sum(), np.abs(areas).sum()) == pytest.approx((shoelace(outline),) * 2)


def test_a_warped_polygon_does_not_fold_over():
    generator = np.random.default_rng(2)
    for _ in range(100):
        outline = star(generator, generator.integers(5, 30))
        # Heights without any tilt, so that the polygon's mean normal is z.
        slopes = np.roll(outline, -1, axis=0) - np.roll(outline, 1, axis=0)
        heights = generator.normal(size=len(outline)) * 0.2
        heights -= slopes @ np.linalg.lstsq(slopes, heights, rcond=None)[0]
        areas = signed_areas(outline, rotation(50, generator.normal(size=3)), heights)
        assert np.abs(areas).sum() == pytest.approx(shoelace(outline))


def test_mixed_faces_stay_in_order():
    generator = np.random.default_rng(3)
    outlines = [star(generator, count) for count in generator.integers(4, 9, 50)]
    points = np.pad(np.concatenate(outlines), ((0, 0), (0, 1)))
    offsets = np.cumsum([0, *map(len, outlines)])
    scene = pc.Scene(pc.Mesh(points, np.arange(len(points)), offsets=offsets))
    areas = [abs(shoelace(triangle[:, :2])) for triangle in scene.triangles]
    assert (np.diff(scene.triangle_faces) >= 0).all()
    assert np.allclose(np.bincount(scene.triangle_faces, areas), [shoelace(outline) for outline in outlines])


def test_a_polygon_without_area_keeps_its_number():
    points = [[x, 0, 0] for x in range(5)] + [[0, 1, 0]]
    scene = pc.Scene(pc.Mesh(points, [[0, 1, 2, 3, 4], [0, 0, 0, 0, 0], [0, 1, 5]]))
    assert scene.triangle_faces[-1] == 2
    assert scene.face_normals.tolist() == [[0, 0, 0], [0, 0, 0], [0, 0, 1]]


def cover_counts(triangles, probes):
    sides, toward = np.roll(triangles, -1, axis=1) - triangles, probes[:, None, None] - triangles
    lefts = sides[..., 0] * toward[..., 1] - sides[..., 1] * toward[..., 0]
    return ((lefts > 0).all(axis=2) | (lefts < 0).all(axis=2)).sum(axis=1)


def crossing_parity(outline, probes):
    (x, y), (u, v) = ((ends - probes[:, None]).T for ends in (outline, np.roll(outline, -1, axis=0)))
    return (((y > 0) != (v > 0)) & ((x * v - u * y) * (v - y) > 0)).sum(axis=0) % 2


def crossed_outlines():
    generator, turn = np.random.default_rng(4), np.arange(40) * np.pi / 20
    yield [(0, 0), (1, 1), (1, 0), (0, 1)]
    yield [(0, 0), (0.5, 0.5), (1, 1), (1, 0), (0, 1)]
    yield [(0, 0), (0.5, 0.5), (1, 1), (1, 0), (0.5, 0.5), (0, 1)]
    yield np.column_stack([np.sin(turn), np.sin(2 * turn)]) / 2 + 0.5
    for corners, step in (5, 2), (7, 3), (8, 3):
        angles = np.arange(corners) * 2 * np.pi * step / corners
        yield np.column_stack([np.cos(angles), np.sin(angles)]) / 2 + 0.5
    yield from (generator.random((count, 2)) for count in generator.integers(4, 16, 60))


@pytest.mark.parametrize("matrix", [np.eye(4), rotation(50, (1, 2, 3))])
def test_an_outline_that_crosses_itself_is_filled_even_odd(matrix):
    probes = np.random.default_rng(5).random((500, 2))
    for outline in map(np.array, crossed_outlines()):
        points = np.pad(outline, ((0, 0), (0, 1))) @ matrix[:3, :3].T
        scene = pc.Scene(pc.Mesh(points, [[0, 1, 2], range(len(points)), [0, 1, 2]], uv=outline))
        own = scene.triangle_faces == 1
        flat = (scene.triangles[own] @ matrix[:3, :3])[..., :2]
        assert np.array_equal(cover_counts(flat, probes), crossing_parity(outline, probes))
        assert np.allclose(scene.corner_uv[scene.triangle_corners[own]], flat)


def test_outlines_that_only_touch_themselves_or_twist_in_space_stay_as_given():
    shapes = [np.pad(outline, ((0, 0), (0, 1))) for outline in OUTLINES.values()]
    for points in [*shapes, np.array([(0, 0, 0), (1, 1, 0), (1, 0, 0.2), (0, 1, 0.2)])]:
        assert pc.Mesh(points, [range(len(points))]).corners.tolist() == list(range(len(points)))


def test_a_perforated_plate_has_no_long_slivers():
    centres = [(i + 0.5, j + 0.5) for i in range(12) for j in range(12)]
    holes = [pc.shapes.circle(0.3, center=centre, segments=12) for centre in centres]
    plate = pc.shapes.extrude([(0, 0), (12, 0), (12, 12), (0, 12)], 1, holes=holes)
    triangles = pc.Scene(plate).triangles
    top = triangles[(triangles[..., 2] == triangles[..., 2].max()).all(axis=1)]
    areas = np.cross(top[:, 1] - top[:, 0], top[:, 2] - top[:, 0])[:, 2] / 2
    assert areas.min() > 0
    assert areas.sum() == pytest.approx(144 * (1 - 3 * 0.3**2))
    inner = top[((top[..., :2] > 0) & (top[..., :2] < 12)).all(axis=(1, 2))]
    assert np.ptp(inner, axis=1).max() <= 1.001
