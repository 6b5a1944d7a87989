"""What the released planecut stored opens whole. Never change or remake the files in this folder."""

import hashlib
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import planecut as pc
from planecut.scene.exact_shapes import Box, Plane, Sphere

HERE = Path(__file__).parent


@pytest.mark.core
def test_a_2d_tree():
    """Squares from 0 to 4 and from 6 to 8; object 1 was removed, and a box is reserved."""
    tree = pc.BSPTree.load(HERE / "tree_2d.bsp")
    assert (tree.dimensions, tree.objects, tree.statistics[:6]) == (2, [0, 2], (8, 8, 8, 0, 12, 8))
    assert (tree.options.splitter, tree.options.seed) == ("random", 7)
    assert tree.options.regions.tolist() == [[[5, 5], [9, 9]]]
    assert tree.order((20, -7)).tolist() == [2, 4, 3, 0, 5, 7, 6, 1]
    assert tree.volume == pytest.approx(16 + 4)
    assert tree.classify([(1, 1), (6, 7), (5, 5)]).tolist() == [-1, 0, 1]
    assert tree.sweep((12, 7), (0, 7), 1).position == pytest.approx((9, 7))
    assert tree.insert([[(20, 0), (20, 1)]]) == 3


@pytest.mark.core
def test_a_3d_tree():
    tree = pc.BSPTree.load(HERE / "tree_3d.bsp")
    assert (tree.objects, tree.scene.part_names) == ([0, 1], ("crate", "post"))
    assert tree.statistics[:6] == (12, 24, 20, 8, 20, 10)
    order = [1, 9, 10, 12, 11, 0, 5, 6, 8, 18, 19, 17, 7, 4, 2, 3, 15, 16, 14, 13]
    assert tree.order((20, -7, 3)).tolist() == order
    colors = np.unique(tree.scene.face_colors, axis=0).tolist()
    assert colors == [[0.72, 0.78, 0.86, 1], [210 / 255, 180 / 255, 140 / 255, 1]]
    assert tree.volume == pytest.approx(8 + 0.25 * 2)
    assert tree.classify([(0, 0, 1.5), (1, 0, 0), (1, 1, 1.5)]).tolist() == [-1, 0, 1]
    tree.move(1, (9, 0, 0))
    assert tree.volume == pytest.approx(8 + 0.25 * 4)


@pytest.mark.core
def test_a_coded_image_that_lost_nothing():
    y, x = np.mgrid[:24, :32]
    ramps = np.dstack([8 * x, np.full_like(x, 120), 10 * y])
    original = np.where((x + y < 28)[..., None], [200, 40, 30], ramps)
    assert np.array_equal(pc.decode_image((HERE / "exact.bspi").read_bytes()), original)


@pytest.mark.core
@pytest.mark.parametrize(
    ("name", "size", "digest"),
    [
        ("grey", None, "a06915afee223d7d"),
        ("grey", (101, 37), "dbb6451251ff8320"),
        ("rgba", None, "e0e8ee2ec2e7f38f"),
        ("rgba", (101, 37), "9439446300e89030"),
        ("shrunk", (1201, 902), "ea6b44928fe93787"),
        ("shrunk", (101, 37), "38f0bc4e39ba65a1"),
    ],
)
def test_coded_images_give_the_same_pixels(name, size, digest):
    pixels = pc.decode_image((HERE / f"{name}.bspi").read_bytes(), size)
    assert hashlib.sha256(pixels.tobytes()).hexdigest()[:16] == digest


def test_a_scene_file():
    scene = pc.load(HERE / "scene.toml")
    floor, ball, box = scene.meshes
    assert [type(mesh) for mesh in scene.meshes] == [Plane, Sphere, Box]
    assert (scene.part_names, scene.unit, scene.up.tolist()) == (("floor", "ball", "box"), "cm", [0, 0, 1])
    assert (floor.infinite, floor.material.reflectivity, floor.uv.max(axis=0).tolist()) == (True, 0.2, [4, 3])
    assert floor.material.texture.sample([(0.2, 0.2), (0.7, 0.2)])[:, 0].tolist() == [1, 64 / 255]
    assert ball.material == pc.Material(refractive_index=1.5, specular=1, shininess=200)
    assert (ball.colors[0].tolist(), ball.face_count) == ([0.8, 0.9, 1, 0.1], 32)
    assert pc.Scene(ball).bounds.tolist() == [[-1.5, -1.5, 0], [1.5, 1.5, 3]]
    assert pc.Scene(box).bounds.tolist() == [[2, -0.25, 0], [4, 0.25, 1]]
    lamp, sun = scene.lights
    assert (lamp.position.tolist(), lamp.intensity, lamp.color[2]) == ([4, -6, 9], 0.5, 224 / 255)
    assert (sun.direction.tolist(), sun.casts_shadow) == ([0, -1, 0], False)
    assert scene.camera is scene.cameras["near"]
    assert (scene.camera.eye.tolist(), scene.camera.fov, scene.camera.size) == ([0, -12, 4], 35, (60, 40))
    assert repr(scene.cameras["plan"]) == repr(pc.Camera.fit(scene, "top", ortho=True, size=(80, 60)))


def test_a_batch_record_keeps_its_models_names(tmp_path):
    """It drew first/part.obj as "part", and second/part.obj as "part-2"."""
    pictures = tmp_path / "pictures"
    pictures.mkdir()
    shutil.copy(HERE / "batch.sqlite", pictures / ".planecut-batch.sqlite")
    for folder, name in [("second", "part-2"), ("third", "part-3"), ("first", "part")]:
        model = tmp_path / folder / "part.obj"
        model.parent.mkdir()
        model.write_text("v 0 0 0\nv 1 0 0\nv 0 1 1\nf 1 2 3\n")
        before = set(pictures.glob("*.svg"))
        with ThreadPoolExecutor(1) as executor:
            first, again = (pc.batch([model], pictures, executor=executor) for _ in range(2))
        assert (first.drawn, again.drawn, again.skipped) == (1, 0, 1)
        assert set(pictures.glob("*.svg")) - before == {pictures / f"{name}-view.svg"}
