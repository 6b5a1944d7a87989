"""Which surfaces are taken for curved, and the normals that they get."""

import itertools

import numpy as np
import pytest
from oracles.hard_scenes import soup
from scipy.spatial import ConvexHull

import planecut as pc
from planecut.base.arrays import normalized
from planecut.scene.smoothing import corner_normals


def hull(points):
    """Wound at random."""
    return pc.Mesh(points, ConvexHull(points).simplices)


def ring(count, radius, z, phase=0.0):
    angles = (np.arange(count) + phase) * 2 * np.pi / count
    return np.column_stack([radius * np.cos(angles), radius * np.sin(angles), np.full(count, z)])


def chamfered(across):
    signs = np.array(list(itertools.product((-1, 1), repeat=3)))
    return hull(np.vstack([signs * sides for sides in ((1, 0.8, across), (0.8, 1, across), (0.8, 0.8, 1))]))


def degrees(a, b):
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(a, b), axis=1), np.abs((a * b).sum(axis=1))))


def bends(scene, shading=None):
    """The most that each face's corner normals differ from its own, in degrees."""
    angles = degrees(corner_normals(scene, shading), corner_normals(scene, "flat"))
    return np.maximum.reduceat(angles, scene.offsets[:-1])


CRISP = {
    "box": lambda: pc.shapes.box(),
    "chamfered block": lambda: chamfered(0.8),
    "shallow chamfers": lambda: chamfered(0.9),
    "brilliant": lambda: hull(
        np.vstack(
            [
                *(ring(8, 0.55, 0.32), ring(8, 0.76, 0.21, 0.5), ring(16, 1, 0)),
                *(ring(8, 0.25, -0.68, 0.5), [(0, 0, -0.88)]),
            ]
        )
    ),
    "crystal": lambda: hull(normalized(np.random.default_rng(1).normal(size=(24, 3)))),
    "hull": lambda: hull(np.random.default_rng(3).random((500, 3))),
    "voxels": lambda: pc.shapes.merge(
        pc.shapes.box().translated(place)
        for place in np.argwhere(np.random.default_rng(2).random((6, 6, 6)) < 0.5)
    ),
    "eight-sided prism": lambda: pc.shapes.cylinder(segments=8),
    "low roof": lambda: pc.shapes.extrude([(0, 0), (4, 0), (4, 1), (2, 1.1), (0, 1)]),
}


@pytest.mark.parametrize("name", CRISP)
def test_polyhedra_stay_crisp(name):
    assert bends(pc.Scene(CRISP[name]())).max() < 1e-9


@pytest.mark.parametrize("seed", range(4))
def test_a_ball_is_round_however_it_is_stored(seed):
    random = np.random.default_rng(seed)
    triangles = pc.Scene(pc.shapes.sphere(segments=16 + 8 * seed)).triangles.copy()
    flipped = random.random(len(triangles)) < 0.5
    triangles[flipped] = triangles[flipped, ::-1]
    scale = 10.0 ** random.integers(-9, 9)
    scene = pc.Scene(soup(random.permutation(triangles) * scale, "white"))
    normals = corner_normals(scene)
    assert degrees(normals, scene.vertices[scene.corners] / scale).max() < 1.5
    assert ((normals * corner_normals(scene, "flat")).sum(axis=1) > 0.9).all()
    np.testing.assert_allclose(np.linalg.norm(normals, axis=1), 1)


def test_a_grid_closes_at_its_seam_and_its_poles():
    u, v = np.meshgrid(np.linspace(0, 2 * np.pi, 33), np.linspace(0, np.pi, 17))
    scene = pc.Scene(pc.shapes.grid(np.dstack([np.cos(u) * np.sin(v), np.sin(u) * np.sin(v), np.cos(v)])))
    assert degrees(corner_normals(scene), scene.vertices[scene.corners]).max() < 0.5


def test_both_skins_of_a_double_sided_ball_are_round():
    triangles = pc.Scene(pc.shapes.sphere(segments=24)).triangles
    scene = pc.Scene(soup(np.vstack([triangles, triangles[:, ::-1]]), "white"))
    assert degrees(corner_normals(scene), scene.vertices[scene.corners]).max() < 1


@pytest.mark.parametrize("segments", [12, 48, 20_000])
def test_a_cylinder_is_round_between_flat_ends(segments):
    scene = pc.Scene(pc.shapes.cylinder(segments=segments))
    sides = slice(4 * segments)
    assert (
        degrees(corner_normals(scene)[sides], scene.vertices[scene.corners[sides]] * (1, 1, 0)).max() < 1e-3
    )
    assert bends(scene)[-2:].max() < 1e-9


def test_a_cone_is_round_up_to_its_tip():
    picture = pc.render(pc.shapes.cone(1, 2, segments=16), view="top", ortho=True, size=(100, 100))
    rows, columns = np.nonzero(picture.faces >= 0)
    outward = normalized(picture.camera.rays(np.column_stack([columns, rows]) + 0.5)[0] * (1, 1, 0))
    assert degrees(picture.normals[rows, columns], 2 * outward + (0, 0, 1)).max() < 0.6


@pytest.mark.parametrize("steps", [3, 12])
def test_flats_stay_flat_beside_fillets_which_run_into_them(steps):
    centres = np.repeat([(2, 1), (-2, 1), (-2, -1), (2, -1)], steps + 1, axis=0)
    angles = (np.arange(4)[:, None] + np.linspace(0, 1, steps + 1)).ravel() * np.pi / 2
    block = pc.shapes.extrude(centres + 0.3 * np.column_stack([np.cos(angles), np.sin(angles)]))
    scene = pc.Scene(soup(pc.Scene(block).triangles.astype(np.float32), "white"))
    points = scene.vertices[scene.corners]
    outward = (points - points.clip((-2, -1, 0), (2, 1, 0))) * (1, 1, 0)
    upright = corner_normals(scene, "flat")[:, 2] == 0
    assert degrees(corner_normals(scene)[upright], outward[upright]).max() < 0.01


def test_a_shallow_shoulder_on_a_shaft_stays_sharp():
    scene = pc.Scene(pc.shapes.revolve([(0, 0), (1, 0), (1, 2), (0.6, 3), (0, 3)]))
    slopes = np.abs(corner_normals(scene)[:, 2])
    np.testing.assert_allclose(np.unique(slopes.round(2)), [0, 0.4 / np.hypot(0.4, 1), 1], atol=0.01)


def test_a_terrain_follows_its_slopes():
    x, y = np.meshgrid(*[np.linspace(-3, 3, 40)] * 2)
    scene = pc.Scene(pc.shapes.height_field(x, y, np.sin(2 * x) * np.cos(y)))
    x, y, _ = scene.vertices[scene.corners].T
    truth = np.column_stack([-2 * np.cos(2 * x) * np.cos(y), np.sin(2 * x) * np.sin(y), np.ones_like(x)])
    assert degrees(corner_normals(scene), truth)[np.maximum(abs(x), abs(y)) < 3].max() < 2.5


def test_own_normals_are_kept_and_smooth_rounds_more():
    tilted = pc.Mesh(np.eye(3), [[0, 1, 2]], normals=[(0, 0, 1)] * 3)
    scene = pc.Scene([tilted, pc.shapes.cylinder(segments=10)])
    assert corner_normals(scene)[:3].tolist() == [[0, 0, 1]] * 3
    np.testing.assert_allclose(bends(scene)[1:11], 0, atol=1e-9)
    np.testing.assert_allclose(bends(scene, "smooth")[1:11], 18)
    assert corner_normals(scene) is corner_normals(scene)


@pytest.mark.parametrize("seed", range(5))
def test_any_tangle_of_faces_gets_unit_normals(seed):
    random = np.random.default_rng(seed)
    vertices = random.integers(0, 3, (12, 3)) * (1, 1, 0.2)
    scene = pc.Scene(pc.Mesh(vertices, random.integers(0, 12, (40 << seed, 3))))
    lengths = np.linalg.norm(corner_normals(scene), axis=1)
    assert set(lengths.round(12)) <= {0, 1e-4, 1}
    assert lengths.mean() > 0.4


@pytest.mark.parametrize("name", ["spot.obj", "teapot.obj", "stanford-bunny.obj"])
def test_real_curved_models_are_smooth(shared, name):
    scene = pc.load(shared / "models" / name)
    assert (bends(scene) > 0.01).mean() > 0.98


@pytest.mark.parametrize("name", ["featuretype.STL", "fandisk.obj"])
def test_real_parts_keep_their_flats(shared, name):
    scene = pc.load(shared / "models" / name)
    is_level = np.abs(scene.face_normals[:, 2]) > 1 - 1e-9
    assert is_level.sum() > 500
    assert bends(scene)[is_level].max() < 0.01
    assert (bends(scene) > 0.01).mean() > 0.3


def test_a_scans_noise_leaves_no_creases():
    steps = np.arange(40.0)
    heights = np.random.default_rng(0).normal(0, 0.16, (40, 40))
    sheet = pc.Scene(pc.shapes.height_field(steps, steps, heights))
    rough = pc.Scene(pc.Mesh(sheet.vertices, sheet.triangle_vertices))
    normals, shared = corner_normals(rough), np.zeros_like(sheet.vertices)
    shared[rough.corners] = normals
    assert np.abs(normals - shared[rough.corners]).max() < 1e-9


def share_of_round_faces(scene):
    normals = corner_normals(scene) - corner_normals(scene, "flat")
    return np.mean(np.maximum.reduceat(np.abs(normals).max(axis=1), scene.offsets[:-1]) > 1e-6)


def test_a_coarse_free_form_is_round_but_a_heap_of_crystals_is_not():
    rng, ball = np.random.default_rng(2), pc.shapes.sphere(segments=16)
    points = np.asarray(ball.vertices)
    bumps = 1 + 0.2 * np.sin(points / np.abs(points).max() @ rng.normal(0, 3, (3, 4))).sum(axis=1) / 2
    lump = pc.Mesh(points * bumps[:, None], pc.Scene(ball).triangle_vertices)
    assert share_of_round_faces(pc.Scene(lump)) > 0.99
    clouds = [rng.normal(size=(30, 3)) + 9 * n for n in range(20)]
    crystals = [pc.Mesh(cloud, ConvexHull(cloud).simplices, name="heap") for cloud in clouds]
    assert share_of_round_faces(pc.Scene(crystals)) < 0.1
