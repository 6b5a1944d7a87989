"""Crowds of cut-outs, against a ray cast with the texture's alpha."""

import re

import numpy as np
import pytest
from oracles.deep_scenes import leaves
from oracles.pictures import on_white, rasterize
from oracles.textures import textured_picture
from scipy.ndimage import uniform_filter

import planecut as pc
from planecut.options.settings import settings_of
from planecut.vector import cutouts
from planecut.vector.textures import burial

CAMERA = pc.Camera((4, -7, 2), (0, 0, 0), fov=32, size=(80, 80))
TRUNK = pc.shapes.box((0.5, 0.5, 6), colors="peru")


def bent(mesh):
    normals = pc.Scene(mesh).face_normals.repeat(4, axis=0) + np.random.default_rng(0).uniform(
        -0.4, 0.4, mesh.vertices.shape
    )
    faces = mesh.corners.reshape(-1, 4)
    return pc.Mesh(
        mesh.vertices, faces, uv=mesh.uv.reshape(-1, 4, 2), normals=normals, material=mesh.material
    )


SCENES = {
    "one part": lambda: [leaves(60, 0.6)],
    "bent normals": lambda: [bent(leaves(60, 0.6))],
    "blended": lambda: [leaves(60, 0.6, "blend")],
    "single-sided": lambda: [leaves(120, 0.6, single_sided=True)],
    "two parts": lambda: [leaves(40, 0.6).named("oak"), leaves(40, 0.6, color="red", seed=1).named("ash")],
    "glass": lambda: [leaves(50, 0.6), pc.shapes.box((5, 0.1, 2), colors=(0, 0.3, 1, 0.4))],
}


@pytest.mark.parametrize("name", SCENES)
def test_a_crowd_looks_as_rays_find_it(name, tmp_path, monkeypatch):
    monkeypatch.setattr(burial, "_FEW_FACES", 0)
    scene = pc.Scene([TRUNK, *SCENES[name]()])
    picture, truth = pc.render(scene, CAMERA), textured_picture(scene, CAMERA)
    for path in tmp_path / "tree.svg", tmp_path / "tree.pdf":
        picture.save(path)
        drawn = on_white(rasterize(path, (240, 240))).reshape(80, 3, 80, 3, 3).mean(axis=(1, 3))
        # Nine rays misjudge an edge by up to a sixth of a pixel, but evenly to both sides.
        errors = 255 * np.abs(uniform_filter(drawn - on_white(truth), (2, 2, 1)))
        assert errors.mean() < 2
        assert errors.max() < 255 / 6


def test_each_part_is_one_image_and_its_alpha():
    svg = pc.render([TRUNK, *SCENES["two parts"]()], CAMERA).drawing.to_svg()
    assert svg.count("<image") == 4
    assert re.findall(r'<g id="(oak|ash)[.\d]*"', svg) == ["oak", "ash"]


def test_most_leaves_are_buried_and_the_picture_does_not_miss_them():
    mesh = leaves(300, 0.8)
    kept = ~burial.are_buried(pc.Scene(mesh), CAMERA, np.arange(300), 1)
    faces, uv = mesh.corners.reshape(-1, 4)[kept], mesh.uv.reshape(-1, 4, 2)[kept]
    rest = pc.Mesh(mesh.vertices, faces, "forestgreen", uv=uv, material=mesh.material)
    before, after = (textured_picture(pc.Scene(own), CAMERA, samples=1) for own in (mesh, rest))
    assert kept.mean() < 0.5
    assert np.count_nonzero(np.abs(before - after).max(axis=2) > 1e-6) <= 2


def test_a_copy_in_the_same_plane_is_not_buried(monkeypatch):
    monkeypatch.setattr(burial, "_FEW_FACES", 0)
    scene = pc.Scene([leaves(1, 1), leaves(1, 1, color="red")])
    assert burial.unburied_opacities(scene, CAMERA, settings_of({})).all()


@pytest.mark.parametrize(
    "options", [{"shadows": True}, {"style": "lines"}, {"section": "1 -1 0 1 -1 0"}], ids=str
)
def test_tracing_only_what_is_seen_changes_nothing(options, monkeypatch):
    def drawn():
        scene = pc.Scene([leaves(90, 1.6), pc.shapes.box((9, 9, 0.1)).translated((0, 0, -3))])
        count = cutouts.cut_outs(scene, [CAMERA], settings_of(options)).scene.face_count
        return count, pc.render(scene, CAMERA, background="white", **options).rgba.astype(int)

    monkeypatch.setattr(cutouts, "_FEW_FACES", 0)
    every, before = drawn()
    monkeypatch.setattr(cutouts, "_CROWD", 0)
    fewer, after = drawn()
    assert fewer < every
    assert np.abs(after - before).mean() < 0.1


@pytest.mark.parametrize("style", ["lines", "technical"])
def test_a_crowd_is_coarsened_and_thinned_before_it_is_refused(style, monkeypatch):
    monkeypatch.setattr(pc.limits, "MAX_CUTOUT_FACES", 8000)
    scene = cutouts.cut_outs(pc.Scene(leaves(1500, 0.6)), [CAMERA], settings_of({"style": style})).scene
    assert 1000 < scene.face_count < 12_000
    assert (scene.face_colors[:, 3] == 1).all()
