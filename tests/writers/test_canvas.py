"""Drawings to pixels, and the painter to drawings."""

import numpy as np
import pytest
from oracles.hard_scenes import SQUARE, hard_scene, random_triangles, soup
from oracles.pictures import interior, true_picture, worst_error, worst_inside
from oracles.pictures import rasterize as in_a_viewer
from PIL import Image

import planecut as pc
from planecut.display_list.items import Fills, Markers, Polygons, Strokes, Text
from planecut.display_list.paints import SolidPaint
from planecut.geometry.paths import Paths
from planecut.writers.canvas import rasterize

pytestmark = pytest.mark.core


def premultiplied(rgba):
    return np.dstack([rgba[..., :3] * (rgba[..., 3:] / 255), rgba[..., 3]]) / 255


def fills(rings, color=(0, 0, 0, 1)):
    return Fills(
        Paths.of(rings),
        SolidPaint(np.tile(color, (len(rings), 1))),
        np.zeros(len(rings), np.int32),
        ("part",),
    )


@pytest.mark.parametrize("seed", range(4))
def test_a_pixel_gets_the_exact_area(seed):
    shapely = pytest.importorskip("shapely")
    corners = np.random.default_rng(seed).uniform(-6, 18, (3, 2))
    alphas = rasterize(pc.Drawing((12, 12), [fills([corners])]), (12, 12))[..., 3]
    rows, columns = np.indices((12, 12))
    areas = shapely.area(
        shapely.intersection(shapely.box(columns, rows, columns + 1, rows + 1), shapely.Polygon(corners))
    )
    assert np.abs(alphas - 255 * areas).max() < 0.6


# Translucent layers are painted one after another, so they err a little where their edges coincide.
@pytest.mark.parametrize(("name", "error"), [("knot", 0.4), ("glass", 0.7)])
def test_the_exact_method_matches_the_true_picture(name, error):
    scene = pc.demo(name)
    camera = pc.Camera.fit(scene, size=(50, 50))
    rgba = pc.render(scene, camera, method="exact", shading="flat").rgba
    truth = true_picture(scene, camera, samples=12)
    assert 255 * np.abs(premultiplied(rgba) - truth).mean() < error
    assert 255 * worst_error(premultiplied(rgba), truth) <= 12
    assert name == "glass" or (rgba[interior(scene, camera), 3] == 255).all()


def test_every_kind_of_item_looks_as_in_a_viewer(tmp_path):
    ring = SQUARE[:, :2] * 30 + 50.3
    zigzag = Paths.of(
        [[(-40, 10), (90, 20), (20, 60), (170, 110)], [(120, 10), (150, 10), (150, 40), (120, 10)]]
    )
    items = [
        fills([ring, (ring[::-1] + 50) / 2], (0.2, 0.6, 0.3, 1)),
        Polygons(Paths.of([ring + 40, ring[:3] + 55]), np.array([(1, 0, 0, 1), (0, 0, 1, 0.5)]), "polygons"),
        Strokes(zigzag, pc.Pen((0, 0, 0, 0.5), 5), "wide"),
        Strokes(Paths(zigzag.points + 9, zigzag.offsets), pc.Pen("navy", 2, (9, 5, 3)), "dashed"),
        Markers(np.array([(20, 100.0), (25, 103)]), np.array([(1, 0.5, 0, 0.6)] * 2), 14, "dots"),
    ]
    drawing = pc.Drawing((160, 120), items, background="ivory")
    drawing.save(tmp_path / "drawing.svg")
    ours, truth = (
        premultiplied(rasterize(drawing, (320, 240))),
        in_a_viewer(tmp_path / "drawing.svg", (160, 120), 2),
    )
    errors = 255 * np.abs(ours - truth)
    assert 255 * worst_error(ours, truth) <= 24
    assert 255 * worst_inside(ours, truth) <= 2
    assert errors.mean() < 0.4
    assert errors.max() < 90


def test_text_has_its_place_and_its_holes():
    alphas = rasterize(pc.Drawing((100, 100), [Text("O", (50, 80), 80, "text", anchor=0.5)]), (100, 100))[
        ..., 3
    ]
    rows, columns = np.nonzero(alphas)
    assert (rows.max(), columns.mean()) == pytest.approx((80, 49.5), abs=1.5)
    assert (alphas[50, 50], alphas[50].max()) == (0, 255)


def test_dashes_cost_only_what_is_in_the_picture():
    line = Strokes(Paths.of([[(-1e12, 2), (1e12, 2)]]), pc.Pen("black", 2, (4, 6)), "line")
    alphas = rasterize(pc.Drawing((20, 4), [line]), (20, 4))[1, :, 3]
    assert (alphas > 128).tolist() == ([True] * 5 + [False] * 4 + [True]) * 2


@pytest.mark.parametrize(
    ("unit", "options", "size", "dpi"),
    [
        ("px", {}, (40, 20), 0),
        ("px", {"width": 100}, (100, 50), 0),
        ("px", {"width": "2in"}, (40, 20), 20),
        ("mm", {}, (400, 200), 254),
    ],
)
def test_a_drawing_saves_as_pixels(tmp_path, unit, options, size, dpi):
    pc.Drawing((40, 20), [fills([[(0, 0), (20, 0), (20, 20), (0, 20)]])], unit=unit).save(
        tmp_path / "a.png", **options
    )
    with Image.open(tmp_path / "a.png") as image:
        assert image.size == size
        assert image.info.get("dpi", [0])[0] == pytest.approx(dpi, rel=0.01)
        assert np.asarray(image)[..., 3].mean() == 127.5


@pytest.mark.parametrize(
    "options",
    [{"style": "technical"}, {"style": "hatched"}, {"outline": True}, {"section": "x"}, {"shadows": True}],
)
def test_what_only_vectors_can_draw_reaches_pixels(tmp_path, options):
    scene = pc.Scene([pc.shapes.box((2, 2, 0.2)), pc.shapes.cylinder(0.3, 2, segments=16)])
    picture = pc.render(scene, pc.Camera.fit(scene, size=(160, 160)), **options)
    picture.save(tmp_path / "a.svg")
    assert picture.stats["method"] == "exact"
    truth = in_a_viewer(tmp_path / "a.svg", (160, 160), 4).reshape(160, 4, 160, 4, 4).mean(axis=(1, 3))
    assert 255 * np.abs(premultiplied(picture.rgba) - truth).mean() < 0.6
    assert 255 * worst_error(premultiplied(picture.rgba), truth) <= 32
    assert 255 * worst_inside(premultiplied(picture.rgba), truth) <= 6


def test_the_buffers_of_a_section():
    camera = pc.Camera((9, 0, 0), (0, 0, 0), size=(9, 9), height=6)
    picture = pc.render([pc.shapes.box(2), pc.shapes.box().translated((-2, 2, 0))], camera, section="x=0.5")
    assert picture.faces[4, 0] == -1
    assert picture.faces[4, 4] >= 12
    assert 6 <= picture.faces[4, 7] < 12
    assert picture.depth[4, [4, 7]] == pytest.approx([8.5, 10.5])


@pytest.mark.parametrize("order", ["bsp", "nearest", "farthest", "centre"])
@pytest.mark.parametrize(
    ("name", "view", "cull"),
    [
        ("cyclic_overlap", 0, False),
        ("concave_and_warped", 0, False),
        ("flush_boxes", 3, True),
        ("eye_inside", 2, False),
    ],
)
def test_the_painters_vectors_match_its_pixels(tmp_path, name, view, cull, order):
    scene, cameras = hard_scene(name)
    seen = cameras[view]
    camera = pc.Camera(seen.eye, seen.target, seen.up, seen.fov, (240, 240), seen.height)
    # The error at an edge grows with its contrast, so the lights are stated.
    lights = [((-0.62, -0.58, -0.53), 0.49), ((0.45, 0.1, -0.89), 0.21)]
    scene = pc.Scene(scene, lights=[pc.Light(direction=way @ camera.axes, intensity=i) for way, i in lights])
    picture = pc.render(
        scene, camera, method="painter", order=order, cull=cull, background="white", shading="flat"
    )
    picture.save(tmp_path / "a.svg")
    ours, truth = premultiplied(picture.rgba), in_a_viewer(tmp_path / "a.svg", camera.size)
    errors = 255 * np.abs(ours - truth)
    assert 255 * worst_inside(ours, truth) <= 4
    assert errors.mean() < 3.2  # The strokes against seams move every edge by half a pixel.
    assert np.median(errors) <= 1


@pytest.mark.parametrize("alpha", [1, 0.5])
def test_the_painters_vectors_keep_lines_and_points(alpha, monkeypatch):
    monkeypatch.setattr("planecut.writers.canvas.HAIRLINE", 0.5)  # Faces are not what is measured here.
    random = np.random.default_rng(0)
    faces = soup(pc.Scene(random_triangles(6, 5, size=1)).triangles, (1, 1, 0, alpha))
    scene = pc.Scene(
        [
            faces,
            pc.Lines(random.uniform(-1, 1, (9, 2, 3)), width=4),
            pc.Points(random.uniform(-1, 1, (20, 3)), size=9),
        ]
    )
    picture = pc.render(scene, pc.Camera.fit(scene, size=(200, 200)), method="painter", background="white")
    assert np.abs(rasterize(picture.drawing, (200, 200)).astype(int) - picture.rgba).mean() < 0.7
    assert worst_inside(rasterize(picture.drawing, (200, 200)), picture.rgba) <= 2


@pytest.mark.parametrize("suffix", ["svg", "pdf"])
def test_the_painter_lets_no_hidden_face_through_its_seams(tmp_path, suffix):
    ball = pc.shapes.sphere(segments=16)
    camera = pc.Camera.fit(ball, size=(120, 120))
    colors = np.where(pc.visible(ball, camera).areas[:, None] > 0, (0.0, 0, 0), (1.0, 1, 1))
    scene = pc.Scene(pc.Mesh(ball.vertices, ball.corners, colors, offsets=ball.offsets))
    pc.render(scene, camera, "unlit", "painter").save(tmp_path / f"a.{suffix}")
    light = in_a_viewer(tmp_path / f"a.{suffix}", camera.size)[interior(scene, camera), 0]
    assert light.mean() < 0.005
    assert 255 * light.max() <= 12
