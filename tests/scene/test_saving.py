import numpy as np
import pytest
import trimesh
from click.testing import CliRunner

import planecut as pc
from planecut.cli import main

BOX = pc.shapes.box(2).recolored(["red", "#336699", "red", "red", (0, 1, 0, 0.4), "red"]).named("a box")
SCENE = pc.Scene([BOX, pc.shapes.sphere(segments=8).translated((4, 0, 0)).named("ball")], up=(0, 1, 0))


@pytest.mark.parametrize("suffix", ["glb", "obj", "stl", "ply"])
def test_a_saved_scene_reads_back(suffix, tmp_path):
    SCENE.save(path := tmp_path / f"my model.{suffix}")
    again = pc.load(path)
    assert trimesh.load(path, force="mesh").volume == pytest.approx(pc.BSPTree(SCENE).volume, rel=1e-6)
    found = pc.Index(again).closest(SCENE.triangles.mean(axis=1))
    assert found.distances.max() < 1e-6
    if suffix != "stl":
        assert np.abs(again.face_colors[found.faces] - SCENE.face_colors[SCENE.triangle_faces]).max() < 0.003
    if suffix in ("glb", "obj"):
        assert again.part_names == ("a box", "ball")


def test_gltf_keeps_how_a_texture_wraps_and_cuts(tmp_path):
    pixels = np.array([[(255, 0, 0, 255), (0, 0, 255, 60)]], np.uint8)
    material = pc.Material(pc.Texture(pixels, ("clamp", "mirror")), alpha_mode="mask", alpha_cutoff=0.8)
    corners = np.array([(0, 0, 0), (3, 0, 0), (0, 3, 0)])
    mesh = pc.Mesh(corners, [(0, 1, 2)], uv=corners[:, :2], material=material)
    pc.Scene(mesh).save(tmp_path / "a.glb")
    (again,) = pc.load(tmp_path / "a.glb").meshes
    assert (again.material.texture.wrap, again.material.alpha_cutoff) == (("clamp", "mirror"), 0.8)
    assert again.colors == pytest.approx(mesh.colors, abs=0.01)


def test_gltf_is_in_metres_with_y_up(tmp_path):
    pc.Scene(pc.shapes.box((1000, 2000, 3000)), unit="mm").save(tmp_path / "a.glb")
    assert np.ptp(pc.load(tmp_path / "a.glb").bounds, axis=0) == pytest.approx([1, 3, 2])


def test_convert_never_replaces_its_input(tmp_path):
    path = str(tmp_path / "part.ply")
    assert CliRunner().invoke(main, ["convert", "demo:part", "-o", path]).exit_code == 0
    assert CliRunner().invoke(main, ["convert", path, "-o", path]).exit_code == 1
