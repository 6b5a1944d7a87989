import numpy as np
import pytest
from oracles.fields import errors, true_colors
from oracles.pictures import on_white, rasterize
from scipy.ndimage import binary_erosion

import planecut as pc

RANDOM = np.random.default_rng(2)
BOX = pc.Mesh(pc.shapes.box().vertices, pc.Scene(pc.shapes.box()).triangle_vertices)
RING = pc.shapes.torus()
CLOSE = pc.Camera((1.3, -1.1, 0.9), (0, 0, 0), fov=60, size=(260, 260))
VALUES = RANDOM.uniform(1, 9, 8)
MESHES = {
    "field": BOX.colored_by(VALUES),
    "clipped": BOX.colored_by(VALUES, clim=(3, 6), log_scale=True),
    "bands": BOX.colored_by(VALUES, levels=6),
    "corners": pc.Mesh(BOX.vertices, BOX.faces, vertex_colors=RANDOM.random((8, 3))),
    "ring": RING.colored_by(RING.vertices[:, 0] * RING.vertices[:, 1]),
    "ring's bands": RING.colored_by(RING.vertices[:, 0], levels=5),
}


def saved(picture, path):
    picture.save(path)
    return on_white(rasterize(path, picture.camera.size))


@pytest.mark.parametrize("name", MESHES)
def test_files_agree_with_a_ray_cast(tmp_path, name):
    mesh = MESHES[name]
    camera = pc.Camera.fit(mesh, size=(320, 320)) if "ring" in name else CLOSE
    truth, away = true_colors(mesh, camera)
    picture = pc.render(mesh, camera, method="exact", colorbar=False)
    for drawn in (saved(picture, tmp_path / "a.svg"), saved(picture, tmp_path / "a.pdf"), picture.rgba / 255):
        mean, most, worst = errors(drawn, truth, away)
        assert mean <= 1.5
        assert most <= 5
        assert worst <= 16


def test_the_painters_polygons_show_a_field(tmp_path):
    truth, away = true_colors(MESHES["field"], CLOSE, lit=False)
    drawn = saved(pc.render(MESHES["field"], CLOSE, "unlit", "painter", colorbar=False), tmp_path / "a.svg")
    mean, _, worst = errors(drawn, truth, away)
    assert mean <= 2
    assert worst <= 10  # Each polygon is stroked, which moves its colour by half a pixel.


def test_bands_on_flat_faces_are_plain_fills():
    svg = pc.render(MESHES["bands"], CLOSE, colorbar=False).drawing.to_svg()
    assert "blend" not in svg
    assert len(svg) < 6000


@pytest.mark.parametrize("options", [{}, {"style": "unlit"}, {"outline": True}])
def test_all_kinds_of_colour_in_one_picture(tmp_path, options):
    scene = [
        BOX.colored_by(VALUES, clim=(3, 6), above_color="red", below_color="none"),
        MESHES["corners"].translated((1.2, 0, 0)),
        pc.Mesh(BOX.vertices, BOX.faces, vertex_colors=RANDOM.random((8, 4))).translated((0, 1.2, 0)),
        BOX.colored_by(np.append(np.nan, VALUES[1:]), cmap="magma", opacity=0.6).translated((1.2, 1.2, 0)),
        pc.exact_shapes.spheres([(0, 0, 1.3), (1, 1, 1.3)], 0.4).colored_by([1, 2]),
    ]
    camera, options = pc.Camera.fit(scene, size=(240, 240)), options | {"colorbar": False}
    pixels = on_white(pc.render(scene, camera, method="zbuffer", background="white", **options).rgba / 255)
    wrong = 255 * np.abs(saved(pc.render(scene, camera, **options), tmp_path / "a.svg") - pixels).max(axis=2)
    assert wrong.mean() < 2.5
    assert not binary_erosion(wrong > 8, np.ones((4, 4))).any()  # Only edges differ.


def test_a_cut_shows_its_field_and_isolines_without_hatching():
    pv = pytest.importorskip("pyvista")
    grid = pv.ImageData(dimensions=(9, 9, 9), origin=(-4, -4, -4))
    grid["radius"] = np.linalg.norm(grid.points, axis=1)
    scene = pc.Scene(grid).colored_by(
        levels=[0, 2.5, 9], cmap=["red", "blue"], isolines="lime", isoline_width=4
    )
    camera = pc.Camera((0, 0, 20), (0, 0, 0), up=(0, 1, 0), height=10, size=(100, 100))
    row = pc.render(scene, camera, "unlit", section="z=0", colorbar=False).rgba[50, :, :3].tolist()
    assert row[30:70] == [[255, 0, 0]] * 40
    assert row[25] == row[74] == [0, 255, 0]
    assert row[14:21] == [[0, 0, 255]] * 7


@pytest.mark.parametrize(("cmap", "fewest", "most"), [("gray", 120, 130), ("turbo", 250, 260)])
def test_a_map_of_many_hues_takes_larger_steps_before_more_levels(cmap, fewest, most):
    ramp = pc.Mesh(
        [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)], [[0, 1, 2, 3]], scalars=[0, 1, 1, 0], cmap=cmap
    )
    [fills] = pc.render(ramp, view="top", style="unlit", colorbar=False).drawing.items
    assert fewest <= len(fills.paint.levels.colors) <= most
