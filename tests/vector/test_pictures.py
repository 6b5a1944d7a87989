"""Saved SVG and PDF files, as resvg and PDFium draw them, against supersampled ray casts."""

from functools import cache

import numpy as np
import pytest
from oracles.hard_scenes import SQUARE, hard_scene, random_triangles, soup
from oracles.pictures import bleed, color_error, interior, on_white, rasterize, wrong_pixels
from oracles.rays import RayOracle, pixel_centres

import planecut as pc
from planecut.demos import demo
from planecut.display_list.items import Polygons
from planecut.geometry.paths import Paths
from planecut.scene import shapes

SIZE = (500, 400)
ABOVE = pc.Camera((0, 0, 5), (0, 0, 0), height=2.2, size=(100, 100))


@pytest.fixture(params=["svg", "pdf"])
def path(request, tmp_path):
    return tmp_path / f"picture.{request.param}"


def translucent(mesh, alphas):
    colors = np.column_stack([mesh.colors[:, :3], np.resize(alphas, mesh.face_count)])
    return pc.Mesh(mesh.vertices, mesh.faces, colors)


SCENES = {
    "mixed alphas": lambda: translucent(random_triangles(12, seed=2, size=1.5), [0.3, 0.6, 1]),
    "glass ring": lambda: [shapes.torus(segments=24, tube_segments=12, colors="#4090e080"), shapes.box()],
    "glass decals": lambda: [translucent(mesh, 0.5) for mesh in hard_scene("coplanar_faces")[0].meshes[:5]],
    "decals": lambda: hard_scene("float32_decals")[0],
    "lamp": lambda: pc.Scene(demo("cycle"), lights=[pc.Light((1, -2, 4), color=(1, 0.9, 0.7))]),
}


@cache
def drawn(name):
    scene = pc.Scene(SCENES[name]() if name in SCENES else demo(name))
    camera = pc.Camera.fit(scene, size=SIZE)
    return scene, camera, pc.render(scene, camera, shading="flat")


@cache
def inside(name):
    return interior(*drawn(name)[:2])


@pytest.mark.parametrize("name", ["cycle", "crossing", "part", "knot", "glass", "building", *SCENES])
def test_colours_match_the_oracle(name, path):
    scene, camera, picture = drawn(name)
    picture.save(path)
    assert color_error(path, scene, camera, pixels=1500, falloff=name == "lamp") <= 1
    assert not wrong_pixels(path, scene, camera, falloff=name == "lamp")


def test_unlit_colours_are_the_faces_own(path):
    scene, camera, _ = drawn("glass")
    pc.render(scene, camera, style="unlit").save(path)
    assert color_error(path, scene, camera, pixels=1500, shaded=False) <= 1
    assert not wrong_pixels(path, scene, camera, shaded=False)


@pytest.mark.parametrize("name", ["crossing", "part", "knot", "glass"])
@pytest.mark.parametrize(("side", "color"), [(15, (1, 0, 1, 1)), (2, (1, 0, 1, 1)), (15, (0, 0, 0, 0.2))])
def test_a_square_painted_on_the_model_is_found(name, side, color, path):
    scene, camera, picture = drawn(name)
    places = np.argwhere(inside(name))[:, ::-1]
    ring = places[len(places) // 2] + side * (SQUARE[:, :2] + 1) / 2
    square = Polygons(Paths.of([ring]), np.array([color], float), "square")
    pc.Drawing(SIZE, [*picture.drawing.items, square]).save(path)
    assert len(wrong_pixels(path, scene, camera)) >= side**2 / 2


@pytest.mark.parametrize("name", ["crossing", "part", "knot"])
def test_the_background_does_not_bleed_through_seams(name, path):
    drawn(name)[2].save(path)
    for scale, limit in ((1, 0.001), (0.5, 0.005), (4, 0.005)):
        assert bleed(path, inside(name), scale) <= limit, scale


def test_nothing_is_painted_outside_the_silhouette(path):
    from scipy.ndimage import binary_dilation

    scene, camera, picture = drawn("part")
    picture.save(path)
    covered = RayOracle(scene, camera).first(pixel_centres(SIZE))[0].reshape(SIZE[::-1]) >= 0
    alpha = rasterize(path, SIZE)[..., 3]
    assert alpha[~binary_dilation(covered, np.ones((5, 5)))].max() == 0
    assert alpha.sum() == pytest.approx(covered.sum(), rel=0.002)


@pytest.mark.parametrize("backed", [False, True])
@pytest.mark.parametrize("names", ["aa", "ab"])
def test_cuts_in_translucent_faces_do_not_show(path, backed, names):
    """Two panes of one colour cross, and one is in many faces: the picture is of one even shade."""
    axis = np.linspace(-1, 1, 8)
    tint = (0.1, 0.3, 0.8, 0.5)
    panes = [
        shapes.height_field(axis, axis, np.zeros((8, 8)), colors=tint),
        soup([SQUARE], tint).rotated(20, (1, 2, 0)),
    ]
    backing = [soup([SQUARE], "gold").translated((0, 0, -1))] * backed
    pc.render([*map(pc.Mesh.named, panes, names), *backing], ABOVE, style="unlit").save(path)
    middle = on_white(rasterize(path, ABOVE.size))[15:85, 15:85]
    # Two parts are four groups in an SVG, each of which a viewer rounds.
    assert np.ptp(middle, axis=(0, 1)).max() <= (2.5 if (names, path.suffix) == ("ab", ".svg") else 2) / 255


def test_a_crossing_stays_sharp_and_in_place_when_zoomed(path):
    scene = pc.Scene([soup([SQUARE], "red"), soup([SQUARE], "blue").rotated(20, (1, 2, 0))])
    pc.render(scene, ABOVE, style="unlit").save(path)
    points = pixel_centres((1600, 1600))[::37] / 16
    oracle = RayOracle(scene, ABOVE)
    true = np.array([(1, 0, 0), (0, 0, 1), (1, 1, 1)])[oracle.first(points)[0]]
    wrong = np.abs(on_white(rasterize(path, ABOVE.size, 16)).reshape(-1, 3)[::37] - true).max(axis=1) > 0.02
    assert oracle.near_boundary(points[wrong], 0.1).all()


@pytest.mark.parametrize("name", ["crossing", "glass"])
def test_any_thread_count_gives_the_same_file(name, path):
    scene, camera, _ = drawn(name)
    files = set()
    for threads in (1, 3):
        pc.render(scene, camera, threads=threads).save(path)
        files.add(path.read_bytes())
    assert len(files) == 1
