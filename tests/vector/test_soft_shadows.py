"""Ambient occlusion, the floor, and the light that every method shares."""

import io

import numpy as np
import pytest
import resvg_py
from PIL import Image

import planecut as pc
from planecut.scene.shading import illumination, lights_of

WHITE_BOX = pc.shapes.box(colors="white")


def in_resvg(picture):
    png = bytes(resvg_py.svg_to_bytes(svg_string=picture.drawing.to_svg()))
    return np.array(Image.open(io.BytesIO(png)).convert("RGBA"))


def at(pixels, camera, points):
    columns, rows = camera.project(np.asarray(points, float))[..., :2].astype(int).T
    return pixels[rows, columns].astype(int)


def test_white_looks_white_and_a_box_has_three_shades():
    shades = {}
    for view in ("iso", "front"):
        rgba = pc.render(WHITE_BOX, view=view, size=(40, 40), samples=1).rgba
        shades[view] = np.unique(rgba[rgba[..., 3] > 0, 0]).astype(int)
    assert min(shades["front"][0], shades["iso"][2]) >= 245
    assert np.diff(shades["iso"]).min() >= 35


@pytest.mark.parametrize("ortho", [False, True])
@pytest.mark.parametrize("lights", [(), (pc.Light((4, -3, 5), color="wheat"),)])
def test_highlights_are_the_same_in_every_method(ortho, lights):
    ball = pc.shapes.sphere(colors="navy")
    shiny = pc.Mesh(
        ball.vertices, ball.corners, "navy", offsets=ball.offsets, material=pc.Material(specular=0.9)
    )
    options = {"size": (120, 120), "ortho": ortho, "background": "white"}
    truth = pc.render(pc.Scene(shiny, lights=lights), method="ray", shadows=False, **options)
    inner = np.abs(truth.normals @ truth.camera.axes[2]) > 0.5
    assert truth.rgba[inner, 0].max() > 90
    for method in ("zbuffer", "painter", "warnock", "exact"):
        rgba = pc.render(truth.scene, method=method, **options).rgba
        assert np.abs(rgba.astype(int) - truth.rgba)[inner].max() <= (5 if method == "exact" else 2)
    assert pc.render(truth.scene, shading="flat", **options).rgba[inner, 0].max() == 0


def test_hatching_ends_along_an_iso_line_of_the_true_ball():
    scene = pc.Scene(pc.shapes.sphere(segments=32))
    camera = pc.Camera.fit(scene, ortho=True, size=(400, 400))
    ends = {}
    for shading in (None, "flat"):
        items = pc.render(scene, camera, style="hatched", shading=shading).drawing.items
        origins, sights = camera.rays(next(item for item in items if item.name == "hatching").lines.points)
        across = origins - (origins * sights).sum(axis=1, keepdims=True) * sights
        inner = np.linalg.norm(across, axis=1) < 0.93
        points = across[inner] - sights[inner] * np.sqrt(1 - (across[inner] ** 2).sum(axis=1, keepdims=True))
        shares = (illumination(points, points, lights_of(scene, camera))[:, :1] - 0.43) / 0.57
        ends[shading] = np.abs(shares - (0.7, 0.42, 0.24, 0.08)).min(axis=1).max()
    assert ends[None] < 0.03 < ends["flat"] / 2


@pytest.mark.parametrize("method", ["exact", "ray"])
def test_a_wall_hides_the_part_of_the_sky_that_it_should(method):
    ground = pc.Mesh([(0, -4, 0), (4, -4, 0), (4, 4, 0), (0, 4, 0)], [[0, 1, 2, 3]], "white")
    wall = pc.Mesh([(0, -4, 0), (0, 4, 0), (0, 4, 4), (0, -4, 4)], [[0, 1, 2, 3]], "white")
    scene = pc.Scene([ground, wall], lights=pc.Light(direction=(0, 0, 1)))
    picture = pc.render(
        scene, view=(1, 0, 1.5), ortho=True, size=(160, 160), method=method, ambient_occlusion=True
    )
    # Along the ground's normal, the sky is a unit disc. A ray with x = -s meets the wall after distance / s.
    reach, distances = 0.2 * np.sqrt(96), np.array([0.2, 0.5, 1, 1.5, 2.5])
    s = (np.arange(2000) + 0.5) / 2000
    hidden = (2 / np.pi * np.sqrt(1 - s**2) * (1 - (distances[:, None] / s / reach) ** 2).clip(0)).mean(
        axis=1
    )
    places = distances[:, None] * (1, 0, 0)
    for pixels in [picture.rgba] + [in_resvg(picture) for _ in range(method == "exact")]:
        assert np.abs(at(pixels, picture.camera, places)[:, 0] - 255 * (1 - 0.85 * hidden)).max() < 5


@pytest.mark.parametrize("shading", [None, "flat"])
def test_convex_things_do_not_shade_themselves(shading):
    options = {"size": (80, 80), "method": "exact", "shading": shading, "background": "white"}
    plain, shaded = (
        pc.render(pc.shapes.cylinder(), ambient_occlusion=on, **options).rgba for on in (False, True)
    )
    assert np.quantile(np.abs(plain.astype(int) - shaded), 0.99) <= 2


def test_the_floor_shows_only_a_shadow_where_it_falls():
    scene = pc.Scene(WHITE_BOX.translated((0, 0, 0.5)), lights=pc.Light(direction=(0, -1, 1)))
    camera = pc.Camera.fit(pc.shapes.box_between((-2, -2, 0), (2, 2, 1)), (1, 0, 2), size=(150, 150))
    picture, bare = pc.render(scene, camera, floor=True), pc.render(scene, camera)
    for pixels, rounding in (picture.rgba, 3), (in_resvg(picture), 11):
        shadow, contact, lit, beyond = at(
            pixels, camera, [(0, 1, 0), (0, -0.61, 0), (0, -1.2, 0), (0, 2.3, 0)]
        )
        assert shadow.tolist() == [0, 0, 0, pytest.approx(255 * (1 - np.exp(-0.3)), abs=rounding)]
        assert 8 < contact[3] < 30
        assert lit[3] == beyond[3] == 0
    assert (picture.rgba == bare.rgba)[bare.rgba[..., 3] == 255].all()
    assert (picture.faces == bare.faces).all()
    on_red = in_resvg(pc.render(scene, camera, floor=True, background="red"))
    assert at(on_red, camera, [(0, 1, 0)])[0].tolist() == [pytest.approx(189, abs=3), 0, 0, 255]


@pytest.mark.parametrize("section", [None, "x"])
def test_a_fitted_camera_frames_the_shadow(section):
    tower = pc.shapes.box((1, 1, 3))
    alphas = pc.render(tower, floor=True, section=section, size=(100, 100)).rgba[..., 3]
    assert ((alphas > 20) & (alphas < 200)).sum() > 200
    assert max(alphas[:, :4].max(), alphas[:, -4:].max(), alphas[-4:].max()) <= 6


@pytest.mark.parametrize(
    ("objects", "options"),
    [
        ([], {}),
        (pc.Lines([(0, 0, 0), (1, 1, 1)]), {}),
        (WHITE_BOX, {"view": "bottom"}),
        (WHITE_BOX, {"view": "front", "ortho": True}),
    ],
)
def test_without_a_floor_in_view_nothing_changes(objects, options):
    options = options | {"size": (30, 20), "method": "exact"}
    shaded = pc.render(objects, floor=True, ambient_occlusion=True, **options).rgba
    assert np.abs(shaded.astype(int) - pc.render(objects, **options).rgba).max() <= 1


def test_soft_shadows_do_not_depend_on_the_threads():
    scene = [pc.shapes.torus(segments=24), pc.shapes.box(0.8, colors="#f008")]
    options = {"size": (90, 60), "floor": True, "ambient_occlusion": True, "section": "y=-0.2"}
    assert len({pc.render(scene, threads=count, **options).drawing.to_svg() for count in (1, 3)}) == 1


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"floor": True, "style": "lines"}, "floor needs the style"),
        ({"ambient_occlusion": True, "style": "unlit"}, "needs the style shaded"),
        ({"ambient_occlusion": True, "method": "zbuffer"}, "use exact or ray"),
    ],
)
def test_what_would_be_ignored_is_refused(options, words):
    with pytest.raises(pc.InputError, match=words):
        pc.render(WHITE_BOX, **options)
