import numpy as np
import pytest

import planecut as pc
from planecut import shapes
from planecut.vector.edges.features import features_of

pytest.importorskip("OCP")
import cad_parts as cad


def as_stl(scene):
    """Loose triangles in single precision."""
    corners = scene.triangles.astype(np.float32).reshape(-1, 3)
    return pc.Scene(pc.Mesh(corners, np.arange(len(corners)).reshape(-1, 3)))


@pytest.mark.parametrize("seed", range(8))
def test_sizes_and_holes_are_exact(seed):
    shape, sizes, holes = cad.generated(seed)
    solid = pc.Scene(shape)
    for scene, error in ((solid, 1e-6), (as_stl(solid), 1e-4)):
        found = [
            (*c.ends[0, :2], 2 * c.radius)
            for c in features_of(scene).cylinders
            if c.is_hole and c.sweep == 360 and abs(c.axis[2]) > 0.9
        ]
        assert np.array(sorted(found, key=lambda row: np.round(row, 2).tolist())) == pytest.approx(
            np.array(holes), abs=error
        )
        circles = np.array(
            [(*c.centre[:2], 2 * c.radius) for c in features_of(scene).circles if c.sweep == 360]
        )
        assert all((np.abs(circles - hole).max(axis=1) < error).sum() == 2 for hole in holes)
    assert np.ptp(features_of(solid).bounds(), axis=0) == pytest.approx(sizes, abs=2e-4)


WAYS = np.random.default_rng(1).normal(size=(12, 3))
WAYS /= np.linalg.norm(WAYS, axis=1, keepdims=True)
ACROSS, ALONG = np.hypot(*WAYS.T[:2]), WAYS[:, 2]


@pytest.mark.parametrize(
    ("shape", "reach", "error"),
    [
        (cad.sphere(20), np.full(12, 20), 1e-5),
        (cad.cylinder(20, 60), 20 * ACROSS + 60 * ALONG.clip(0), 1e-9),
        (cad.as_splines(cad.cylinder(20, 60)), 20 * ACROSS + 60 * ALONG.clip(0), 1e-9),
        (cad.cone(20, 0, 30), np.maximum(20 * ACROSS, 30 * ALONG), 1e-9),
        (cad.torus(20, 5), 20 * ACROSS + 5, 5e-4),
    ],
    ids=["sphere", "cylinder", "spline cylinder", "cone", "torus"],
)
def test_bounds_along_any_direction(shape, reach, error):
    scene = pc.Scene([shape, pc.Lines([[(0, 0, -500), (0, 0, 500)]])])
    assert features_of(scene).bounds(WAYS)[1] == pytest.approx(reach, abs=error)


@pytest.mark.parametrize(("sides", "count"), [(6, 0), (12, 0), (13, 1), (31, 1), (400, 1)])
def test_a_ring_of_facets_is_a_circle_unless_its_folds_are_creases(sides, count):
    rod = shapes.extrude(shapes.circle(20, segments=sides), 7).rotated(33, (1, 2, 3)).translated((5, 6, 7))
    features = features_of(as_stl(pc.Scene(rod)))
    assert [(round(c.radius, 4), c.sweep) for c in features.circles] == [(20, 360)] * 2 * count
    assert [(round(c.radius, 4), c.sweep, c.is_hole) for c in features.cylinders] == [
        (20, 360, False)
    ] * count


def test_the_ends_of_a_slot_and_a_flat_on_a_shaft():
    half = 4 * np.exp(1j * np.radians(np.linspace(-90, 90, 17)))
    slot = np.concatenate([half + 10, -half - 10])
    features = features_of(pc.Scene(shapes.extrude(np.column_stack([slot.real, slot.imag]), 3)))
    assert [(round(c.radius, 9), round(c.sweep, 6)) for c in features.circles] == [(4, 180)] * 4
    assert [(round(c.radius, 9), round(c.sweep, 6)) for c in features.cylinders] == [(4, 180)] * 2

    shaft = features_of(pc.Scene(shapes.extrude(shapes.circle(5, segments=72)[7:], 3)))
    assert [round(c.sweep, 6) for c in shaft.circles] == [320] * 2


@pytest.mark.parametrize("objects", [[], shapes.box(), pc.Lines([[(0, 0, 0), (1, 1, 1)]]), shapes.sphere()])
def test_other_shapes_have_none(objects):
    features = features_of(pc.Scene(objects))
    assert features.circles == features.cylinders == []
    assert features.bounds().shape == (2, 3)


@pytest.mark.parametrize("seed", [19, 27])
def test_a_height_that_ends_on_the_crest_of_a_torus_is_exact(seed):
    shape, sizes, _ = cad.generated(seed)
    texts = {getattr(item, "text", None) for item in pc.sheet(pc.Scene(shape)).items}
    assert f"{sizes[2]:.2f}" in texts
