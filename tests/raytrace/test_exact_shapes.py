"""Exact shapes: rays meet their true surfaces, and other methods their tessellations."""

import pickle

import numpy as np
import pytest
from oracles.hard_scenes import SQUARE, soup
from oracles.pictures import excess, worst_inside
from oracles.rays import pixel_centres
from oracles.solids import is_closed, volume
from scipy.ndimage import binary_erosion

import planecut as pc
from planecut.raytrace.solved import SolvedShapes
from planecut.scene.exact_shapes import Box, Cone, Cylinder, Plane, Sphere
from planecut.scene.exact_shapes_bezier import BezierPatch

SKEW = np.array([[1, 0.3, 0, 2], [0.2, -0.6, 0.4, 1], [0, 0.1, 1.5, -3], [0, 0, 0, 1]])  # It mirrors too.
GRID = np.stack(np.meshgrid(np.linspace(-1, 1, 4), np.linspace(-1, 1, 4)), axis=-1)

# Each is zero on the surface of the shape's default size, and grows like the distance from it.
SURFACES = {
    Sphere: lambda x, y, z: np.sqrt(x**2 + y**2 + z**2) - 1,
    Cylinder: lambda x, y, z: np.maximum(np.hypot(x, y), np.abs(z)) - 1,
    Cone: lambda x, y, z: np.maximum(np.hypot(x, y) - (1 - z) / 2, -1 - z),
}


def bowl(**options):
    """Exactly z = x^2 + y^2 / 2 over the square from -1 to 1."""
    parabola = np.array([1, -1 / 3, -1 / 3, 1])
    return BezierPatch(np.dstack([GRID, parabola + parabola[:, None] / 2]), **options)


def ball_of_patches(**options):
    """A closed surface of eight patches, each with an edge drawn together at a pole."""
    arc = np.array([(1, 0), (1, 0.55), (0.55, 1), (0, 1)])
    octant = np.dstack([arc[:, None, :1] * arc, np.repeat(arc[:, 1:], 4, axis=1)])
    signs = np.indices((2, 2, 2)).reshape(3, 8).T * 2 - 1
    return BezierPatch([(octant * sign)[:, :: np.prod(sign)] for sign in signs], **options)


def wild_patch(**options):
    return BezierPatch(
        np.dstack([GRID, 0 * GRID[..., 0]]) + np.random.default_rng(3).normal(0, 0.9, (4, 4, 3)), **options
    )


def trace(scene, camera, **options):
    return pc.render(scene, camera, method="ray", samples=1, shadows=False, **options)


def points_seen(picture, camera):
    origins, directions = camera.rays(pixel_centres(camera.size))
    hit = picture.faces.ravel() >= 0
    return origins[hit] + picture.depth.ravel()[hit, None] * directions[hit]


def views(shape):
    ways = [("iso", False), ("top", True), ("front", True), ((0.2, 0.5, -1), False)]
    return [pc.Camera.fit(shape, view, ortho=ortho, size=(61, 61)) for view, ortho in ways]


@pytest.mark.parametrize("kind", SURFACES)
@pytest.mark.parametrize("matrix", [np.eye(4), SKEW, np.diag([1e-9] * 3 + [1]), np.diag([1e12] * 3 + [1])])
def test_rays_meet_the_true_surface(kind, matrix):
    shape, inverse = kind(segments=5).transformed(matrix), np.linalg.inv(matrix)
    for camera in [
        *views(shape),
        pc.Camera(matrix[:3, 3], matrix[:3, 3] + matrix[:3, 0], fov=150, size=(31, 31)),
    ]:
        points = points_seen(trace(shape, camera), camera) @ inverse[:3, :3].T + inverse[:3, 3]
        assert len(points) > 500
        assert np.abs(SURFACES[kind](*points.T)).max() < 1e-9
    assert len(points) == 31 * 31


def test_a_distant_sphere_is_still_round():
    camera = pc.Camera((1e9, 0, 0), (0, 0, 0), height=2.5, size=(100, 100))
    distances = np.hypot(*(pixel_centres(camera.size) - 50).T)
    assert ((trace(Sphere(), camera).faces.ravel() >= 0) == (distances < 40)).all()


def test_rays_meet_a_patch_where_its_formula_says():
    shape, inverse = bowl(segments=1).transformed(SKEW), np.linalg.inv(SKEW)
    assert shape.control_points[0, 0, 0] == pytest.approx((SKEW @ (-1, -1, 1.5, 1))[:3])
    for camera in views(bowl().transformed(SKEW)):
        starts, ways = (rows @ inverse[:3, :3].T for rows in camera.rays(pixel_centres(camera.size)))
        starts += inverse[:3, 3]
        weights = np.array([1, 0.5, 0])
        a, b, c = (
            ways**2 @ weights,
            2 * starts * ways @ weights - ways[:, 2],
            starts**2 @ weights - starts[:, 2],
        )
        with np.errstate(invalid="ignore"):
            roots = (-b + np.array([[-1], [1]]) * np.sqrt(b**2 - 4 * a * c)) / (2 * a)
        inside = np.abs(starts + roots[..., None] * ways)[..., :2].max(axis=-1) <= 1
        assert trace(shape, camera).depth.ravel() == pytest.approx(
            np.where(inside, roots, np.inf).min(axis=0), rel=1e-9
        )


@pytest.mark.parametrize("kind", [Sphere, Cylinder, Cone, bowl, ball_of_patches, wild_patch])
def test_a_fine_tessellation_looks_the_same(kind):
    ramp = np.dstack(
        [*np.meshgrid(*[np.sin(np.linspace(0, np.pi, 64))] * 2), np.linspace(0, 1, 64) * np.ones((64, 1))]
    )
    shape = kind(segments=60 if kind is ball_of_patches else 150, material=pc.Material(ramp), tiles=(2, 1))
    shape = shape.transformed(SKEW)
    scenes = pc.Scene(shape), pc.Scene(shape.tessellation())
    for camera in views(shape)[::3]:
        exact, meshed = (trace(scene, camera) for scene in scenes)
        inner = binary_erosion(meshed.faces >= 0)
        assert (exact.faces[inner] >= 0).all()
        assert ((exact.faces >= 0) != (meshed.faces >= 0)).sum() <= 4
        assert np.quantile(np.abs(exact.depth[inner] - meshed.depth[inner]), 0.998) < 0.02
        assert (exact.faces == meshed.faces)[inner].mean() > 0.9
        assert np.quantile(np.abs(exact.normals - meshed.normals)[inner], 0.99) < 0.02
        assert np.quantile(np.abs(exact.rgba - meshed.rgba.astype(int))[inner], 0.98) <= 4
        assert excess(exact.rgba, meshed.rgba)[inner].max() <= 2


def test_no_ray_leaves_a_closed_surface_of_patches_or_crosses_it_twice():
    ball = ball_of_patches(colors=(1, 1, 1, 0.5))
    looks = [(target, 100) for target in [*np.eye(3), (0, 0, -1), (1, 1, 0)]]
    for target, fov in looks + [((0, 0, 1), fov) for fov in (1e-3, 1e-6)]:
        camera = pc.Camera((0.2, 0.1, 0) if fov < 1 else (0, 0, 0), target, fov=fov, size=(21, 21))
        assert (trace(ball, camera, style="unlit").rgba[..., 3] == 128).all()


@pytest.mark.parametrize(
    ("shape", "size"),
    [
        (Sphere(2, segments=99), 32 * np.pi / 3),
        (Cylinder(2, 3, segments=99), 12 * np.pi),
        (Cone(2, 3, segments=99), 4 * np.pi),
        (Box((1, 2, 3)), 6),
    ],
)
def test_tessellations_are_solids_of_the_right_size(shape, size):
    assert is_closed(shape)
    assert volume(shape) == pytest.approx(size, rel=0.003)
    assert pc.visible(shape, pc.Camera.fit(shape)).areas.sum() > 1e5


def test_neighbouring_patches_share_their_vertices():
    assert pc.Scene(ball_of_patches(segments=7)).topology.closure


@pytest.mark.parametrize("kind", [Sphere, Cylinder, Cone, Box, Plane, bowl])
def test_cull_keeps_the_outside_even_when_mirrored(kind):
    shape = pickle.loads(pickle.dumps(kind().transformed(SKEW).named("part")))
    for camera in views(shape):
        exact, meshed = (trace(scene, camera, cull=True) for scene in (shape, shape.tessellation()))
        assert np.isclose(exact.depth, meshed.depth, atol=0.1).mean() > 0.98
        assert worst_inside(exact.rgba, meshed.rgba, 1) <= 3


def test_an_infinite_plane_reaches_the_horizon_and_takes_decals():
    camera = pc.Camera((0, -9, 2), (0, 0, 2), fov=60, size=(60, 60))
    decal, floor = soup([SQUARE * 2]), Plane(1, infinite=True)
    tilt = pc.Scene([floor, decal]).rotated(20, (0, 1, 0))
    faces = trace([floor, decal], camera).faces
    assert ((faces >= 0) == (np.arange(60) >= 30)[:, None]).all()
    assert ((trace(tilt, camera).faces == 1) == (trace(tilt.meshes[1], camera).faces == 0)).all()
    assert (trace([decal, floor], camera).faces != 0).all()
    assert (trace(Plane(1), camera).faces >= 0).sum() < 20


def test_many_spheres_each_keep_their_faces_and_colours():
    random = np.random.default_rng(0)
    centres, colors = random.uniform(-5, 5, (150, 3)), random.integers(0, 256, (150, 3), np.uint8)
    scene = pc.Scene(
        [
            Sphere(0.6, segments=4, colors=color).translated(at)
            for at, color in zip(centres, colors, strict=True)
        ]
    )
    camera = pc.Camera((0, 0, 20), (0, 0, 0), up=(0, 1, 0), height=12, size=(60, 60))
    origins = camera.rays(pixel_centres(camera.size))[0]
    room = 0.36 - ((origins[:, None, :2] - centres[:, :2]) ** 2).sum(axis=2)
    tops = np.where(room > 0, centres[:, 2] + np.sqrt(np.abs(room)), -np.inf)
    picture, hit = trace(scene, camera, style="unlit"), np.isfinite(tops).any(axis=1)
    assert picture.depth.ravel() == pytest.approx(20 - tops.max(axis=1))
    assert (scene.face_meshes[picture.faces.ravel()[hit]] == tops.argmax(axis=1)[hit]).all()
    assert (picture.rgba.reshape(-1, 4)[hit, :3] == colors[tops.argmax(axis=1)[hit]]).all()


def test_flattened_shapes_are_still_drawn():
    camera = pc.Camera((0, 0, 9), (0, 0, 0), height=2.5, size=(50, 50))
    assert (trace(Sphere().scaled((1, 1, 0)), camera).faces >= 0).sum() == pytest.approx(
        np.pi * 400, rel=0.02
    )
    assert (trace(BezierPatch(np.zeros((4, 4, 3))), camera).faces == -1).all()


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Sphere(-1), "radius must be a positive"),
        (lambda: Cone(segments=2), "segments must be"),
        (lambda: bowl(segments=0), "segments must be"),
        (lambda: bowl(segments=2.5), "segments must be"),
        (lambda: Plane((1, 0)), "size must be positive"),
        (lambda: Box(tiles=(1, 2, 3)), "tiles must be 2"),
        (lambda: Box(color="red"), "unknown option 'color'"),
        (lambda: BezierPatch(np.zeros((16, 3))), r"shape \(4, 4, 3\)"),
    ],
)
def test_mistakes_are_named(build, message):
    with pytest.raises(pc.InputError, match=message):
        build()


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("has_pole", [False, True])
def test_no_crossing_of_a_folded_patch_is_lost(seed, has_pole):
    random = np.random.default_rng(seed)
    control = random.normal(size=(4, 4, 3))
    if has_pole:
        control[0] = control[0, 0]
    u, v = random.random((2, 4000, 1)) ** np.array([1, 5])[:, None, None]
    across, down = ((1, 3, 3, 1) * x ** np.arange(4) * (1 - x) ** np.arange(4)[::-1] for x in (u, v))
    targets, directions = np.einsum("ni,nj,jix->nx", across, down, control), random.normal(size=(4000, 3))
    solved = SolvedShapes(pc.Scene(BezierPatch(control, segments=1)), [0])
    found = solved.solve(targets - 9 * directions, directions, 0, cull=False)
    assert len(np.unique(found.rays[np.abs(found.t - 9) < 1e-5])) == len(targets)


def test_a_flat_patch_seen_edge_on_is_not_hit():
    flat = BezierPatch(np.dstack([GRID, 0 * GRID[..., 0]]))
    assert (trace(flat, pc.Camera((0.1, -5, 0), (0, 0, 0), size=(21, 21))).faces == -1).all()
