"""Scenes that break hidden-surface code. `hard_scene(name)` gives one with eight cameras."""

from functools import cache
from itertools import pairwise

import numpy as np

import planecut as pc
from planecut.demos import demo
from planecut.scene import shapes

SIZE = (1000, 1000)
SQUARE = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)], float)
HARD_SCENES = {}


@cache
def hard_scene(name):
    """(scene, cameras): the cameras that the scene calls for come first."""
    objects, *cameras = HARD_SCENES[name]()
    scene = pc.Scene(objects)
    return scene, [*cameras, *eight_views(scene)][:8]


def eight_views(scene, size=SIZE):
    """Aligned and oblique, perspective and orthographic, and one from inside the bounds."""
    low, high = scene.bounds
    fitted = [
        ("iso", False),
        ("front", True),
        ((-0.3, 0.8, 0.52), True),
        ("top", False),
        ("iso", True),
        ((-0.9, -0.35, -0.2), False),
        ((0.2, 1, 0.03), False),
    ]
    cameras = [pc.Camera.fit(scene, view, ortho=ortho, size=size) for view, ortho in fitted]
    eye = low + (high - low) * (0.57, 0.46, 0.53)
    cameras.insert(3, pc.Camera(eye, low, scene.up, fov=100, size=size))
    return cameras


def soup(polygons, colors=None):
    """A mesh from (m, k, 3) corners."""
    polygons = np.asarray(polygons, float)
    numbers = np.arange(polygons.size // 3).reshape(polygons.shape[:2])
    return pc.Mesh(polygons.reshape(-1, 3), numbers, colors)


def random_triangles(count, seed, size=0.5):
    random = np.random.default_rng(seed)
    corners = random.uniform(-1, 1, (count, 1, 3)) + random.uniform(-size, size, (count, 3, 3))
    return soup(corners, random.uniform(0.2, 1, (count, 3)))


def fanned_cylinder(faces, closed=True):
    """As CAD programs export it: long side triangles, and caps fanned from a point of the rim."""
    count = faces // 4 + 1
    here, following = np.arange(count), (np.arange(count) + 1) % count
    fan = np.column_stack([np.zeros(count - 2, int), here[1:-1], here[2:]])
    lower = np.column_stack([here, following, following + count])
    upper = np.column_stack([here, following + count, here + count])
    triangles = np.vstack([lower, upper, fan[:, ::-1], fan + count])
    if not closed:
        triangles = np.delete(triangles, len(triangles) - count // 2, axis=0)
    return pc.Mesh(shapes.cylinder(segments=count).vertices, triangles)


def subdivided(vertices, triangles):
    """Each triangle cut into four that share their new vertices."""
    ends = np.sort(np.stack([triangles, np.roll(triangles, -1, axis=1)], axis=-1).astype(np.int64))
    edges, numbers = np.unique(ends[..., 0] * len(vertices) + ends[..., 1], return_inverse=True)
    middles = (vertices[edges // len(vertices)] + vertices[edges % len(vertices)]) / 2
    six = np.column_stack([triangles, numbers.reshape(-1, 3) + len(vertices)])
    return np.vstack([vertices, middles]), six[:, [0, 3, 5, 3, 1, 4, 5, 4, 2, 3, 4, 5]].reshape(-1, 3)


def _hard(build):
    HARD_SCENES[build.__name__] = build
    return build


def _tilted(mesh):
    return mesh.rotated(37, (1, 0.4, 0.2)).translated((0.3, 0.7, -0.4))


def _through_float32(mesh):
    return pc.Mesh(mesh.vertices.astype(np.float32), mesh.corners, mesh.colors, offsets=mesh.offsets)


def _decals(layers):
    random = np.random.default_rng(layers)
    squares = [
        soup([SQUARE], random.random(3))
        .scaled(0.7 - 0.6 * layer / layers)
        .rotated(random.uniform(0, 90))
        .translated((*random.uniform(-0.3, 0.3, 2), 0))
        for layer in range(layers)
    ]
    return pc.Scene([soup([SQUARE * 1.5]), *squares])


def _cluster():
    """Solids that cross, with a decal on one."""
    decal = soup([SQUARE * 0.25], "red").translated((0.5, -0.5, 0.5))
    solids = [shapes.box((2, 2, 1)), shapes.sphere(0.8, segments=16), shapes.cone(0.5, 3, segments=12)]
    return pc.Scene([*solids, decal, random_triangles(20, 3)])


@_hard
def crossing_faces():
    return [random_triangles(80, 1, size=1)]


@_hard
def faces_through_one_line():
    return [[soup([SQUARE]).rotated(angle, (1, 0, 0)) for angle in range(0, 180, 15)]]


@_hard
def shallow_crossing():
    return [[_tilted(soup([SQUARE]).rotated(angle, (1, 1, 0))) for angle in (0, 0.1, -0.2)]]


@_hard
def cyclic_overlap():
    return [demo("cycle")]


@_hard
def coplanar_faces():
    return [_decals(12)]


@_hard
def float32_decals():
    """Sixty layers on a tilted plane, rounded, with an earlier face just above that must stay on top."""
    cover = soup([SQUARE * 0.2]).translated((0.1, 0, 1e-4))
    return [[_through_float32(_tilted(mesh)) for mesh in (cover, *_decals(60).meshes)]]


@_hard
def coplanar_grids():
    """Two meshes of one tilted plane that share no vertex."""
    sheets = [shapes.height_field(*[np.linspace(-1, 1, n)] * 2, np.zeros((n, n))) for n in (14, 9)]
    return [[_through_float32(_tilted(sheet.rotated(20 * i))) for i, sheet in enumerate(sheets)]]


@_hard
def duplicate_faces():
    ball = pc.Scene(shapes.sphere(segments=14)).triangles
    return [[soup(ball), soup(ball[::2, ::-1], "red"), soup(np.roll(ball[::3], 1, axis=1), "blue")]]


@_hard
def flush_boxes():
    corners = np.random.default_rng(2).integers(0, 4, (14, 3))
    return [[shapes.box_between(corner, corner + 2) for corner in corners]]


@_hard
def float32_flush_boxes():
    return [[_through_float32(_tilted(box)) for box in flush_boxes()[0]]]


@_hard
def coplanar_slivers():
    widths = np.geomspace(0.1, 1e-3, 15)
    strips = [soup([SQUARE * (1, width, 1)]).rotated(47 * i) for i, width in enumerate(widths)]
    return [[_through_float32(_tilted(mesh)) for mesh in (soup([SQUARE]), *strips)]]


@_hard
def crumpled_sheet():
    """Neighbours that fold back over and through each other, with corners on a coarse grid."""
    return [shapes.grid(np.random.default_rng(7).integers(-2, 3, (7, 7, 3)))]


@_hard
def t_junctions():
    """A wall of bricks, whose corners lie on their neighbours' edges, before a face that it hides whole."""
    bricks = []
    for row in range(8):
        joints = np.linspace(-1, 1, row + 2)
        for left, right in pairwise(joints):
            low, high = row / 4 - 1, row / 4 - 0.75
            bricks.append([(left, low, 0), (right, low, 0), (right, high, 0), (left, high, 0)])
    hidden = soup([SQUARE * 0.8], "red").translated((0, 0, -0.05))
    return [[_tilted(soup(bricks)), _tilted(hidden)]]


@_hard
def zero_area_faces():
    ends = np.random.default_rng(4).integers(-8, 9, (30, 2, 3)) / 4
    start, end = ends[:, 0], ends[:, 1]
    kinds = [(start, start, start), (start, end, end), (start, (start + end) / 2, end)]
    return [[shapes.box(2), *(soup(np.stack(kind, axis=1)) for kind in kinds)]]


@_hard
def edge_on_faces():
    """Blades in planes that hold the eye, or the direction of view."""
    blades = [soup([SQUARE + np.array([1.5, 0, 0])]).rotated(angle, (0, 1, 0)) for angle in range(0, 360, 30)]
    wall = soup([SQUARE * 3]).rotated(90, (1, 0, 0)).translated((0, 0.5, 0))
    looks = [pc.Camera((0, -9, 0), (0, 0, 0), fov=40), pc.Camera((0, -9, 0), (0, 0, 0), height=6)]
    return [[*blades, wall], *looks, pc.Camera((1.5, -0.25, 0), (1.5, 1, 0), fov=120)]


@_hard
def open_and_miswound():
    random = np.random.default_rng(5)
    ring = shapes.torus(segments=24, tube_segments=12)
    kept = ring.faces[random.random(ring.face_count) < 0.8]
    faces = np.where(random.random((len(kept), 1)) < 0.5, kept, kept[:, ::-1])
    return [pc.Mesh(ring.vertices, faces)]


@_hard
def inside_out():
    """Closed meshes that punish careless culling: one is wound inward, and one passes through itself."""
    ball = pc.Scene(shapes.sphere(segments=16))
    inward = pc.Mesh(ball.vertices, ball.triangle_vertices[:, ::-1])
    pinched = ball.vertices * np.where(ball.vertices[:, 2:] > 0.5, (1, 1, -2), 1)
    return [[inward, pc.Mesh(pinched + np.array([2.2, 0, 0]), ball.triangle_vertices)]]


@_hard
def spiral_ramp():
    """One sheet that faces the eye everywhere, and still hides itself."""
    turn, radius = np.meshgrid(np.linspace(0, 6 * np.pi, 100), np.linspace(0.4, 1, 4))
    return [shapes.height_field(radius * np.cos(turn), radius * np.sin(turn), turn / 20)]


@_hard
def concave_and_warped():
    star = shapes.circle(segments=14) * np.resize([1, 0.35], 14)[:, None]
    saddle = SQUARE + np.outer([1, -1, 1, -1], (0, 0, 0.6))
    return [[shapes.extrude(star, 0.3), soup([saddle]), shapes.polygon(star).rotated(70, (1, 0, 0))]]


@_hard
def tiny():
    return [_cluster().transformed(np.diag([1e-6 / 3] * 3 + [1]))]


@_hard
def huge():
    return [_cluster().transformed(np.diag([1e9 / 3] * 3 + [1]))]


@_hard
def far_from_origin():
    return [[mesh.translated((3e6, -2e6, 3e6)) for mesh in _cluster().meshes]]


@_hard
def walls_far_and_speck_near():
    """Walls 1 cm apart at 100 m, the nearer first, and a box 1 mm from the eye."""
    wall = soup([SQUARE * 20]).rotated(90, (1, 0, 0)).rotated(10)
    walls = [wall.translated((3 * i, 100 + 0.01 * i + 3 * i * np.tan(np.radians(10)), i)) for i in range(3)]
    speck = shapes.box(1e-4).rotated(30, (1, 1, 1)).translated((0, 1e-3, 0))
    return [[*walls, speck], *(pc.Camera((0, 0, 0), (x, 100, 0), fov=fov) for x, fov in ((0, 30), (9, 70)))]


@_hard
def eye_inside():
    cameras = [
        pc.Camera((4.5, 4, 1.6), (1, 1, 1), fov=80),
        pc.Camera((6.5, -1, 1.6), (6.5, 5, 1.6), fov=110),
        pc.Camera((5, 3.1, 1.3), (5, 9, 1.3), height=9),
        pc.Camera((4.5, 4, 0.001), (9, 2, 0.001), fov=170),
    ]
    return [demo("building"), *cameras]


@_hard
def ground_to_the_horizon():
    boxes = [shapes.box_between((y / 5, y, 0), (y / 5 + 1, y + 1, 1 + y / 9)) for y in (3, 10, 100, 1000)]
    return [[soup([SQUARE * 1e5]), *boxes], pc.Camera((0, 0, 1.7), (0.2, 10, 1), fov=60)]


@_hard
def extreme_lenses():
    scene = _cluster()
    cameras = [
        pc.Camera((3e3, -4e3, 2e3), (0, 0, 0), fov=0.03),
        pc.Camera((3, -4, 5), (0.25, -0.75, 0.5), fov=0.01),
        pc.Camera((3, -4, 5), (0.25, -0.75, 0.5), height=1e-3),
        pc.Camera((1.01, -0.5, 0.51), (0, 0, 0), fov=175),
        pc.Camera((3, -4, 2), (0, 0, 0), fov=1, size=(4000, 50)),
    ]
    return [scene, *cameras]


@_hard
def voxels():
    cells = np.argwhere(np.random.default_rng(6).random((8, 8, 8)) < 0.5)
    cube = shapes.box()
    return [soup((cells[:, None, None] + cube.vertices[cube.faces]).reshape(-1, 4, 3))]


@_hard
def deep_stack():
    return [[soup([SQUARE]).rotated(layer).translated((0, 0, layer / 200)) for layer in range(150)]]


@_hard
def floor_behind_fine_mesh():
    ring = shapes.torus(segments=72, tube_segments=30).rotated(30, (1, 0, 0))
    return [[soup([SQUARE * 3]).translated((0, 0, -0.6)), ring]]


@_hard
def lattice():
    """Thin bars that cut the floor behind them into hundreds of islands."""
    bars = [shapes.box((2.2, 0.02, 0.02)).translated((0, y, 0)) for y in np.linspace(-1, 1, 16)]
    return [[soup([SQUARE]).translated((0, 0, -0.2)), *bars, *(bar.rotated(90) for bar in bars)]]


@_hard
def closed_fans():
    return [fanned_cylinder(1000)]


@_hard
def open_fans():
    return [fanned_cylinder(1000, closed=False)]
