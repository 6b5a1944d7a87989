"""Shading, textures, blending and antialiasing, against rays and closed forms."""

import numpy as np
import pytest
from oracles.hard_scenes import SQUARE, random_triangles, soup
from oracles.pictures import true_picture, true_pixels, worst_error
from oracles.rays import RayOracle, pixel_centres

import planecut as pc
from planecut.scene.shading import facing, illumination, lights_of
from planecut.scene.smoothing import corner_normals

pytestmark = pytest.mark.core

METHODS = [{}, {"method": "zbuffer", "order": "bsp"}, {"method": "painter"}, {"method": "warnock"}]
TOP = pc.Camera((0, 0, 9), (0, 0, 0), size=(64, 64), height=2)
GRAZING = pc.Camera((0.2, -1.1, 0.25), (0, 0.3, 0), fov=90, size=(90, 70))  # Part of SQUARE is behind it.
UV = (SQUARE[:, :2] + 1) / 2


def premultiplied(rgba):
    return np.dstack([rgba[..., :3] * (rgba[..., 3:] / 255), rgba[..., 3]])


def hits_of(scene, camera):
    """Which pixel centres meet the scene, and where."""
    points = pixel_centres(camera.size)
    depths = RayOracle(pc.Scene(scene), camera).first(points)[1]
    hit = np.isfinite(depths)
    origins, directions = camera.rays(points[hit])
    return hit.reshape(camera.size[::-1]), origins + directions * depths[hit, None]


def textured(image, uv=UV, colors=None, corners=SQUARE, **material):
    return pc.Mesh(corners, [(0, 1, 2, 3)], colors, uv=uv, material=pc.Material(image, **material))


@pytest.mark.parametrize("options", METHODS)
@pytest.mark.parametrize(
    "lights", [None, [pc.Light((3, 1, 2), color="orange"), pc.Light(direction=(0, -1, 1))]]
)
def test_crossing_translucent_faces_blend_in_order(options, lights):
    random, corners = np.random.default_rng(1), pc.Scene(random_triangles(30, 1, size=1)).triangles
    colors = np.column_stack([random.random((30, 3)), random.choice([0, 0.3, 0.7, 1], 30)])
    scene = pc.Scene(soup(corners, colors), lights=lights)
    camera = pc.Camera.fit(scene, size=(70, 50))
    drawn = premultiplied(pc.render(scene, camera, samples=1, **options).rgba).reshape(-1, 4)
    errors = np.abs(
        drawn - 255 * true_pixels(scene, camera, pixel_centres(camera.size), samples=1, falloff=bool(lights))
    ).max(axis=1)
    assert np.count_nonzero(errors > 1.01) <= 4  # The oracle's ray is a little off the centre.


@pytest.mark.parametrize("options", METHODS)
def test_coplanar_translucent_faces_blend_in_the_order_given(options):
    colors = [(1, 1, 1, 0.9), (0, 0, 1, 1), (1, 0, 0, 0.5), (0, 1, 0, 0.5)]
    layers = [
        soup([SQUARE * 5], color).rotated(20 * i).rotated(30, (1, 2, 0)) for i, color in enumerate(colors)
    ]
    assert (pc.render(layers, TOP, "unlit", **options).rgba == (64, 128, 64, 255)).all()


def test_a_thousand_faint_layers():
    layers = soup([SQUARE * 2 + (0, 0, z) for z in np.linspace(0, 1, 1000)], (1, 0, 0, 0.001))
    rgba = pc.render(layers, pc.Camera((0, 0, 9), (0, 0, 0), size=(9, 30), height=2), "unlit", samples=1).rgba
    assert (rgba == (255, 0, 0, round(255 * (1 - 0.999**1000)))).all()


@pytest.mark.parametrize("antialias", ["box", "jitter"])
def test_more_samples_come_closer_to_the_true_picture(antialias):
    scene = pc.Scene(random_triangles(25, 4))
    camera = pc.Camera.fit(scene, size=(30, 30))
    truth = 255 * true_picture(scene, camera, samples=16)
    pictures = [pc.render(scene, camera, samples=samples, antialias=antialias) for samples in (1, 4, 9, 256)]
    errors = [np.abs(premultiplied(picture.rgba) - truth).mean() for picture in pictures]
    assert errors == sorted(errors, reverse=True)
    assert errors[-1] < errors[0] / 20
    assert worst_error(premultiplied(pictures[-1].rgba), truth) <= 12


def test_jitter_differs_from_the_lattice_and_repeats():
    scene = random_triangles(25, 4)
    box, jitter, again = (pc.render(scene, TOP, antialias=name).rgba for name in ("box", "jitter", "jitter"))
    assert (jitter == again).all()
    assert (jitter != box).any()


def test_alpha_is_straight_and_the_background_is_behind():
    scene = soup([SQUARE * (0.5 + 1 / 64)], (1, 0.5, 0))
    assert pc.render(scene, TOP, "unlit").rgba[32, [14, 15, 16]].tolist() == [
        [0, 0, 0, 0],
        [255, 128, 0, 128],
        [255, 128, 0, 255],
    ]
    assert pc.render(scene, TOP, "unlit", background="blue").rgba[32, 15].tolist() == [128, 64, 128, 255]


@pytest.mark.parametrize("options", METHODS)
def test_vertex_colours_are_right_in_perspective(options):
    mesh = pc.Mesh(SQUARE, [(0, 1, 2), (0, 2, 3)], vertex_colors=np.column_stack([UV, np.ones(4)]))
    hit, places = hits_of(mesh, GRAZING)
    rgba = pc.render(mesh, GRAZING, "unlit", samples=1, **options).rgba
    assert np.abs(rgba[hit, :2] - 255 * (places[:, :2] + 1) / 2).max() < 0.6


def test_face_colours_win_over_vertex_colours():
    mesh = pc.Mesh(SQUARE, [(0, 1, 2, 3)], "red", vertex_colors="blue")
    assert (pc.render(mesh, TOP, "unlit").rgba == (255, 0, 0, 255)).all()


@pytest.mark.parametrize("wrap", ["repeat", "clamp", "mirror", ("mirror", "repeat")])
def test_textures_are_right_in_perspective(wrap):
    texture = pc.Texture(np.random.default_rng(0).integers(0, 256, (5, 7, 3), np.uint8), wrap)
    mesh = textured(texture, SQUARE[:, :2] * 2.3, (1, 1, 0.5))
    hit, places = hits_of(mesh, GRAZING)
    rgba = pc.render(mesh, GRAZING, "unlit", samples=1, texture_filter="nearest").rgba
    errors = np.abs(rgba[hit] - 255 * texture.sample(places[:, :2] * 2.3) * (1, 1, 0.5, 1)).max(axis=1)
    assert np.count_nonzero(errors > 0.6) <= 1


def test_a_texture_keeps_its_detail_on_a_vast_floor():
    texture = pc.Texture(np.array([[0, 255], [255, 0]], np.uint8))
    mesh = textured(texture, SQUARE[:, :2] * 1e7, corners=SQUARE * 1e7)
    rgba = pc.render(mesh, TOP, "unlit", texture_filter="nearest").rgba
    assert (rgba[..., 0] == 255 * (np.indices((64, 64)) // 16).sum(axis=0) % 510).all()


def test_a_near_texture_is_interpolated():
    rgba = pc.render(textured(pc.Texture(np.array([[0, 255]], np.uint8), "clamp")), TOP, "unlit").rgba
    assert np.abs(rgba[5, :, 0] - 255 * np.clip((np.arange(64) + 0.5 - 16) / 32, 0, 1)).max() <= 1


def test_a_far_texture_is_averaged():
    stripes = np.resize(np.array([0, 255], np.uint8), (64, 64))
    rgba = pc.render(textured(stripes, UV * 9.3), TOP, "unlit", samples=1).rgba
    assert np.abs(rgba[..., 0] - 127.5).max() < 2


def test_clear_texels_do_not_bleed():
    image = np.array([[(255, 0, 0, 255), (0, 255, 0, 0)]], np.uint8)
    rgba = pc.render(textured(image), TOP, "unlit").rgba
    assert len(np.unique(rgba[..., 3])) > 10
    assert not rgba[..., 1].any()


@pytest.mark.parametrize("options", METHODS)
@pytest.mark.parametrize(
    ("mode", "reds", "faces"),
    [
        ("opaque", [255, 255, 255, 255], [0, 0, 0, 0]),
        ("blend", [0, 100, 200, 255], [1, 0, 0, 0]),
        ("mask", [0, 0, 255, 255], [1, 1, 0, 0]),
    ],
)
def test_alpha_modes(mode, reds, faces, options):
    image = np.array([[(255, 0, 0, alpha) for alpha in (0, 100, 200, 255)]], np.uint8)
    scene = [textured(image, alpha_mode=mode), soup([SQUARE - (0, 0, 1)], "black")]
    picture = pc.render(scene, TOP, "unlit", texture_filter="nearest", **options)
    assert picture.rgba[5, 8::16, 0].tolist() == reds
    assert picture.faces[5, 8::16].tolist() == faces


@pytest.mark.parametrize("options", METHODS)
@pytest.mark.parametrize("side", [1, -1])
def test_normals_are_right_in_perspective_from_either_side(side, options):
    def normals_at(places):
        return np.column_stack([places[:, :2] * 0.5, np.ones(len(places))])

    lights = [pc.Light((0.3, 0.2, 0.5), color="pink"), pc.Light(direction=(1, 0, 1), intensity=0.2)]
    scene = pc.Scene(
        pc.Mesh(SQUARE, [(0, 1, 2, 3)], "white", normals=side * normals_at(SQUARE)), lights=lights
    )
    picture = pc.render(scene, GRAZING, samples=1, **options)
    hit, places = hits_of(scene, GRAZING)
    normals = normals_at(places) / np.linalg.norm(normals_at(places), axis=1, keepdims=True)
    np.testing.assert_allclose(picture.normals[hit], normals, atol=1e-9)
    assert np.abs(picture.rgba[hit, :3] - 255 * illumination(places, normals, lights).clip(0, 1)).max() < 0.6
    assert (pc.render(scene, GRAZING, shading="flat", **options).normals[hit] == (0, 0, 1)).all()


def test_smooth_shading_rounds_a_ball():
    scene = pc.Scene(soup(pc.Scene(pc.shapes.sphere(segments=24)).triangles, "white"))
    camera = pc.Camera.fit(scene, size=(60, 60))
    hit, places = hits_of(scene, camera)
    outward = places / np.linalg.norm(places, axis=1, keepdims=True)
    inner = (facing(outward, places, camera) == outward).all(axis=1)
    truth = 255 * illumination(places, outward, lights_of(scene, camera)).clip(0, 1)
    flat, smooth = (
        np.abs(pc.render(scene, camera, samples=1, shading=shading).rgba[hit, :3] - truth)[inner]
        for shading in ("flat", None)
    )
    assert smooth.mean() < min(0.6, flat.mean() / 4)
    assert smooth.max() <= 2.5


def test_smooth_shading_keeps_creases():
    scene = pc.Scene(pc.shapes.cylinder(segments=300))
    normals, places = corner_normals(scene, "smooth"), scene.vertices[scene.corners]
    on_caps = np.repeat(np.abs(scene.face_normals[:, 2]) > 0.5, np.diff(scene.offsets))
    np.testing.assert_allclose(np.abs(normals[on_caps, 2]), 1)
    np.testing.assert_allclose(normals[~on_caps], places[~on_caps] * (1, 1, 0), atol=1e-9)


@pytest.mark.parametrize("method", ["zbuffer", "warnock"])
def test_many_coplanar_layers_and_a_pane_through_them_blend_in_order(method):
    random = np.random.default_rng(0)
    flat = random.uniform(-1, 1, (40, 3, 3)) * (1, 1, 0)
    corners = np.vstack([flat, [[(-1, -1, -0.3), (1, -1, 0.3), (0, 1, 0)]]]).reshape(-1, 3)
    colors = random.random((41, 4)) * (1, 1, 1, 0.5)
    scene = pc.Scene(pc.Mesh(corners, np.arange(123).reshape(-1, 3), colors)).rotated(30, (1, 2, 0))
    drawn, traced = (
        pc.render(scene, TOP, "unlit", name, background="white").rgba.astype(int) for name in (method, "ray")
    )
    assert (np.abs(drawn - traced).max(axis=2) > 2).sum() <= 2


def test_a_lamp_does_not_show_a_walls_triangles():
    scene = pc.Scene(pc.Mesh(SQUARE, [(0, 1, 2), (0, 2, 3)]), lights=[pc.Light((0.5, 0, 0.5))])
    drawn, traced = (pc.render(scene, TOP, method=name).rgba.astype(int) for name in ("zbuffer", "ray"))
    assert np.abs(drawn - traced).max() <= 1
