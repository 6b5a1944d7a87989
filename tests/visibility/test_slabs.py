"""Bars seen through bars, which are painted over each other in place of being cut."""

import numpy as np
import pytest
from oracles.deep_scenes import GLASS, SCENES
from oracles.pictures import on_white, rasterize, worst_error
from oracles.rays import RayOracle, random_points
from oracles.views import OVERLAP, beside_edges, faces_at

import planecut as pc
from planecut.visibility import slabs
from planecut.visibility.kernel import OPAQUE, Visibility
from planecut.visibility.visible import View

S = pc.shapes
N = 20


def rack(levels=2, pitch=1.0):
    """The levels cross, and at a pitch of 0.6 they touch."""
    pipe = S.cylinder(0.3, N, segments=12).rotated(90, (1, 0, 0))
    return [
        pipe.translated((i - N / 2 + 0.5, 0, level * pitch)).rotated(90 * level + 9 * (level // 2), (0, 0, 1))
        for level in range(levels)
        for i in range(N)
    ]


def framed():
    """Much passes through the plane: a wall, a fine ball, and a post with a joint. A lid hides some pipes."""
    blocks = [S.box((2, 2, 2)).translated((11, -6, z)) for z in (-0.5, 1.5)]
    wall, lid = S.box((1, 24, 6)).translated((-9, 0, 0)), S.box((5, 26, 0.1)).translated((0, 0, 1.5))
    return [*rack(), *blocks, wall, lid, S.sphere(3, segments=24).translated((6, 5, 0.5))]


def pallet():
    """Boards on boards, and a post with a joint in the same plane."""
    board = S.box((0.4, 2 * N, 0.25))
    boards = [
        board.translated((i - N + 0.5, 0, (level - 0.5) / 4)).rotated(90 * level, (0, 0, 1))
        for level in range(2)
        for i in range(2 * N)
    ]
    return [*boards, *(S.box((6, 6, 6)).translated((N + 4, 0, z)) for z in (-3, 3))]


def turned():
    """One mesh, askew and far from the origin."""
    corners = pc.Scene([pipe.rotated(25, (1, 2, 0.5)) for pipe in rack(pitch=0.6)]).triangles + 1000
    return pc.Mesh(corners.reshape(-1, 3), np.arange(3 * len(corners)).reshape(-1, 3))


RACKS = {"framed": framed, "pallet": pallet, "turned": turned, "piled": lambda: rack(4, 0.6)}

POSTS = {"framed": (12, -6.1, 0.5), "pallet": (N + 7, 0, 0)}


@pytest.fixture
def eager(monkeypatch):
    monkeypatch.setattr(slabs, "MANY_PIECES", 300)
    monkeypatch.setattr(slabs, "_SHREDDED", 2)
    monkeypatch.setattr(slabs, "_RARITY", 4)


def slabs_of(scene, camera, threads=None):
    visibility = Visibility(scene, camera, opacities=scene.face_colors[:, 3], threads=threads)
    return slabs.slab_rings(scene, visibility, camera, threads)


@pytest.mark.usefixtures("eager")
@pytest.mark.parametrize("name", RACKS)
@pytest.mark.parametrize("view", ["below", "close"])
def test_what_is_painted_last_is_nearest(name, view):
    scene = pc.Scene(RACKS[name]())
    middle = scene.bounds.mean(axis=0)
    camera = {
        "below": pc.Camera.fit(scene, (0.1, -0.3, -1), ortho=True),
        "close": pc.Camera(middle + np.array([4.2, -4.1, 7]), middle, fov=120),
    }[view]
    views = [View(rings.paths, rings.faces, scene.face_count) for rings in slabs_of(scene, camera)]
    assert len(views) > 1
    points = np.vstack([random_points(camera, 400), *(beside_edges(own, camera, 200) for own in views)])
    shown = np.full(len(points), -1)
    for faces in (faces_at(own, points) for own in views):
        assert OVERLAP not in faces
        shown[faces >= 0] = faces[faces >= 0]
    oracle = RayOracle(scene, camera)
    assert oracle.near_boundary(points[shown != oracle.first(points)[0]], 0.001).all()


@pytest.mark.usefixtures("eager")
def test_hidden_faces_are_left_out_but_for_a_fringe():
    ball, lid = S.sphere(6, segments=128).translated((17, 0, -7)), S.box((8, 14, 0.1)).translated((21, 0, 2))
    scene = pc.Scene([*rack(), ball, lid])
    camera = pc.Camera.fit(scene, "top", ortho=True, size=(200, 120))
    far, _ = slabs_of(scene, camera)
    assert 0.5 < far.paths.points[:, 0].max() - camera.project((17, 0, 2))[0] < 5


def test_pieces_grow_with_the_pipes():
    scene = pc.Scene(SCENES["pipes"](60))
    camera = pc.Camera.fit(scene)
    found = [slabs_of(scene, camera, threads) for threads in (1, 3)]
    assert sum(len(rings.faces) for rings in found[0]) < 60 * 34
    assert len({b"".join(rings.paths.points.tobytes() for rings in own) for own in found}) == 1


@pytest.mark.parametrize(("name", "size"), [("pipes", 12), ("holes", 100), ("plates", 100), ("grass", 300)])
def test_other_scenes_are_cut(name, size):
    scene = pc.Scene(SCENES[name](size))
    assert len(slabs_of(scene, pc.Camera.fit(scene))) == 1


@pytest.mark.usefixtures("eager")
def test_bars_that_pass_into_each_other_are_cut():
    scene = pc.Scene(rack(pitch=0.3))
    assert len(slabs_of(scene, pc.Camera.fit(scene))) == 1


@pytest.mark.usefixtures("eager")
def test_glass_comes_last_and_is_cut_by_every_slab():
    scene = pc.Scene([*rack(), S.box((8, 8, 3), colors=GLASS)])
    camera = pc.Camera.fit(scene, (0.3, 0.2, 1))
    far, near = slabs_of(scene, camera)
    exact = Visibility(scene, camera, opacities=scene.face_colors[:, 3]).rings()
    assert (far.layers == OPAQUE).all()
    glass, true = (rings.take(np.flatnonzero(rings.layers != OPAQUE)) for rings in (near, exact))
    assert len(true.faces)
    assert np.array_equal(glass.paths.points, true.paths.points)


@pytest.mark.usefixtures("eager")
@pytest.mark.parametrize(
    ("name", "suffix", "options"),
    [("framed", "svg", {"outline": True, "layers": "kind"}), ("pallet", "pdf", {})],
)
def test_files_look_as_if_cut_and_have_no_seams(name, suffix, options, tmp_path, monkeypatch):
    scene = pc.Scene(RACKS[name]())
    camera, pictures = pc.Camera.fit(scene, (0.8, -0.3, 1), size=(300, 240)), []
    for many in 300, np.inf:
        monkeypatch.setattr(slabs, "MANY_PIECES", many)
        pc.render(scene, camera, **options).save(path := tmp_path / f"{many}.{suffix}")
        pictures.append(rasterize(path, camera.size))
    assert (pictures[0] != pictures[1]).any()
    assert worst_error(*map(on_white, pictures)) < 0.2
    post = camera.project(np.array(POSTS[name]) + np.linspace(-0.9, 0.9, 30)[:, None] * (0, 0, 1))
    assert pictures[0][post[:, 1].astype(int), post[:, 0].astype(int), 3].min() > 0.99
