"""Each decision depends on the faces that it concerns, and on nothing else in the scene."""

import numpy as np
import pytest
from oracles.hard_scenes import SQUARE, hard_scene, soup
from oracles.rays import RayOracle, random_points

import planecut as pc
from planecut.geometry.precision import SLACK
from planecut.scene.transforms import rotation, scaling, translation

UTM = np.array([512_345.678, 5_432_109.876, 431.5])
SIZE = (48, 48)
TILT = rotation(37, (1, 0.4, 0.2))
MOVES = {
    "level": np.eye(4),
    "upright": rotation(90, (0, 1, 0)),
    "tilted": TILT,
    "at UTM": translation(UTM),
    "tilted at UTM": translation(UTM) @ TILT,
    "in millimetres": scaling(1000) @ TILT,
    "stretched": scaling((3, 0.5, 2)) @ TILT,
}


def moved_camera(camera, matrix):
    eye, target = (matrix[:3, :3] @ point + matrix[:3, 3] for point in (camera.eye, camera.target))
    return pc.Camera(eye, target, camera.up, camera.fov, camera.size, camera.height)


def faces_by_every_method(scene, camera):
    """The face that each method and tree finds at the centre of the picture."""
    ray = camera.rays(np.array(SIZE) / 2 + 0.5)
    found = {
        method: pc.render(scene, camera, "unlit", method, threads=1).faces[SIZE[1] // 2, SIZE[0] // 2]
        for method in ("exact", "zbuffer", "painter", "warnock", "ray")
    }
    found |= {kind: pc.Index(scene, kind).cast(*ray).faces for kind in ("bvh", "kd", "bsp")}
    found["BSPTree"] = pc.BSPTree(scene).cast(*ray).faces
    return {name: int(face) for name, face in found.items()}


def square(half, z, at=(0, 0)):
    return soup([SQUARE * half + (*at, z)])


@pytest.mark.parametrize("move", MOVES)
@pytest.mark.parametrize(("half", "at"), [(5, (0, 0)), (5, (9000.3, -7000.7)), (10_000, (0, 0))])
def test_a_layer_of_a_fifth_of_a_millimetre_in_a_site_of_twenty_kilometres(half, at, move):
    scene = pc.Scene([square(half, 0.0002, at), square(0.9 * half, 0.0001, at), square(10_000, 0)])
    camera = pc.Camera((at[0] + 3, at[1] - 4, 12), (at[0] + 1, at[1] + 0.3, 0), size=SIZE)
    scene, camera = scene.transformed(MOVES[move]), moved_camera(camera, MOVES[move])
    found = faces_by_every_method(scene, camera)
    assert found == dict.fromkeys(found, 0)
    assert pc.visible(scene, camera).areas[1] == 0
    assert not len(pc.edges(scene, camera).select(part="mesh-1").visible)


ROUNDINGS = {
    "float32": lambda points: points.astype(np.float32),
    "six decimals": lambda points: points.round(6),
    "float32 to six decimals": lambda points: points.astype(np.float32).astype(float).round(6),
    "seven digits": lambda points: np.char.mod("%e", points).astype(float),
    "nine digits": lambda points: np.char.mod("%.9g", points.astype(np.float32)).astype(float),
    "float32, moved by hand": lambda points: points.astype(np.float32).astype(float) + 1e-12 / 3,
}


@pytest.mark.parametrize("move", ["level", "tilted at UTM", "in millimetres", "stretched"])
@pytest.mark.parametrize("rounding", ROUNDINGS)
def test_rounded_decals_stay_on_their_wall(rounding, move):
    for seed in range(4):
        random = np.random.default_rng(seed)
        pose = translation(random.uniform(-2, 2, 3)) @ rotation(random.uniform(0, 90), random.normal(size=3))
        meshes = [square(half, 0).transformed(pose) for half in (1.5, 0.3)]
        scene = pc.Scene([pc.Mesh(ROUNDINGS[rounding](mesh.vertices), mesh.faces) for mesh in meshes])
        camera = moved_camera(pc.Camera((1, 2, (-1) ** seed * 5), (0.1, 0, 0), size=SIZE), MOVES[move] @ pose)
        scene = scene.transformed(MOVES[move])
        found = faces_by_every_method(scene, camera)
        assert found == dict.fromkeys(found, 1)
        alone = pc.visible(scene.meshes[1], camera).areas[0]
        assert pc.visible(scene, camera).areas[1] == pytest.approx(alone, abs=0.01)


@pytest.mark.parametrize("rounded", [0, 1])
def test_one_rounded_face_is_enough(rounded):
    meshes = [square(half, 100.1) for half in (1.5, 0.3)]
    meshes[rounded] = pc.Mesh(meshes[rounded].vertices.astype(np.float32), meshes[rounded].faces)
    for side in (-5, 5):
        found = faces_by_every_method(meshes, pc.Camera((1, 2, 100 + side), (0.1, 0, 100.1), size=SIZE))
        assert found == dict.fromkeys(found, 1)


def test_a_float32_matrix_blurs_what_it_places():
    wall, decal = square(1, 0.7), square(0.25, 0).transformed(np.float32(translation((0, 0, 0.7))))
    for side in (-5, 5):
        assert pc.visible([wall, decal], pc.Camera((1, 2, side), (0, 0, 0))).areas[1] > 1000


def test_typed_numbers_are_exact_although_float32_holds_them():
    wall = soup([[(500_000, 5_000_001, 0), (500_010.5, 5_000_007.5, 0), (500_000, 5_000_001, 3)]])
    assert wall.precision[0, SLACK] < 1e-7


def lines_of(scene, camera):
    pieces = pc.edges(scene, camera).segments
    lengths = np.linalg.norm(pieces.ends[:, 1] - pieces.ends[:, 0], axis=1)
    return {
        (str(kind), hidden): lengths[(pieces.kinds == kind) & (pieces.hidden == hidden)].sum()
        for kind in set(pieces.kinds)
        for hidden in (False, True)
    }


def thin_things(seed):
    """Plates a fraction of a millimetre apart, in any order, and ribs behind sheet metal."""
    random = np.random.default_rng(seed)
    plates = [
        pc.shapes.box((*random.uniform(0.5, 2, 2), 1e-4)).translated(
            (*random.uniform(-1, 1, 2), 1 + level * 3e-4)
        )
        for level in random.permutation(5)
    ]
    ribs = [pc.shapes.box_between((x, -0.9995, -0.8), (x + 0.05, -0.9, 0.8)) for x in (-0.5, 0.3)]
    ball = pc.shapes.sphere(0.5, segments=10).translated((1, -1, 0))
    turn = rotation(random.uniform(0, 20), random.normal(size=3))
    return pc.Scene([*plates, pc.shapes.box(2), *ribs, ball]).transformed(turn)


def with_an_unused_vertex(scene):
    first, *others = scene.meshes
    stray = pc.Mesh(
        np.r_[first.vertices, [[1e7 / 3, 0, 0]]], first.corners, first.colors, offsets=first.offsets
    )
    return pc.Scene([stray, *others]), np.eye(4)


def with_a_distant_object(scene):
    return pc.Scene([scene, pc.shapes.box(1e4).rotated(10).translated((0, 1e8, -1e8))]), np.eye(4)


def at_utm(scene):
    return scene.translated(UTM), translation(UTM)


def at_utm_by_hand(scene):
    meshes = [
        pc.Mesh(mesh.vertices + UTM, mesh.corners, mesh.colors, offsets=mesh.offsets) for mesh in scene.meshes
    ]
    return pc.Scene(meshes), translation(UTM)


@pytest.mark.parametrize("change", [with_an_unused_vertex, with_a_distant_object, at_utm, at_utm_by_hand])
@pytest.mark.parametrize("seed", [0, 1, 2, "flush_boxes", "t_junctions", "coplanar_faces"])
def test_what_does_not_concern_a_scene_changes_nothing(seed, change):
    scene = hard_scene(seed)[0] if isinstance(seed, str) else thin_things(seed)
    camera = pc.Camera.fit(scene, (0.5, -1, 0.7), size=(160, 160), ortho=seed == 1)
    other, matrix = change(scene)
    view = moved_camera(camera, matrix)

    areas = pc.visible(scene, camera).areas
    assert pc.visible(other, view).areas[: len(areas)] == pytest.approx(areas, abs=0.02)
    assert lines_of(other, view) == pytest.approx(lines_of(scene, camera), abs=0.05)
    for options in ({"shadows": True, "method": "exact"}, {"method": "zbuffer"}, {"method": "ray"}):
        before, after = (pc.render(*pair, **options).rgba for pair in ((scene, camera), (other, view)))
        assert (np.abs(after.astype(int) - before).max(axis=2) > 2).sum() <= 2, options

    points = random_points(camera, 500)
    expected = RayOracle(scene, camera).first(points)[0]
    for tree in (pc.Index(other), pc.BSPTree(other)):
        faces = tree.cast(*view.rays(points)).faces
        assert (faces == expected).all()


def test_a_wall_shows_however_tall_it_is():
    camera = pc.Camera((0.5, -9, 1), (0.5, 0, 1), height=4)
    for height in (1e3, 1e14, 1e20):
        wall = pc.Mesh([(0, 0, 0), (1, 0, 0), (1, 0, height), (0, 0, height)], [[0, 1, 2, 3]])
        assert pc.visible(wall, camera).areas.sum() == pytest.approx(250 * 750)


def test_a_saved_tree_keeps_the_precision_of_moved_faces(tmp_path):
    meshes = [square(half, 0).transformed(TILT) for half in (1.5, 0.3)]
    scene = pc.Scene([pc.Mesh(mesh.vertices.round(6), mesh.faces) for mesh in meshes]).rotated(10)
    pc.BSPTree(scene).save(tmp_path / "a.bsp")
    assert np.array_equal(pc.BSPTree.load(tmp_path / "a.bsp").scene.face_precision, scene.face_precision)
