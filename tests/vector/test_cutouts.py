"""The holes of alpha masks in line drawings and shadows."""

import numpy as np
import pytest
from scipy.ndimage import map_coordinates, uniform_filter

import planecut as pc
from planecut.options.settings import settings_of
from planecut.vector import cutouts

SQUARE = np.array([[0, 0, 0], [1, 0, 0], [1, 0, 1], [0, 0, 1]])
FRONT = pc.Camera((0.5, -5, 0.5), (0.5, 0, 0.5), height=1.25, size=(100, 100))


def cut_outs(scene, camera=FRONT):
    return cutouts.cut_outs(scene, [camera], settings_of({}))


def fence(wrap="repeat", mode="mask", clear=0):
    """Two tiles each way, with a square hole off the middle of each."""
    pixels = np.full((16, 16, 4), 255, np.uint8)
    pixels[2:10, 2:10] = 0, 0, 0, clear
    material = pc.Material(pc.Texture(pixels, wrap), alpha_mode=mode)
    return pc.Mesh(SQUARE, [[0, 1, 2, 3]], uv=SQUARE[:, ::2] * 2 - 1, material=material)


@pytest.mark.parametrize(("wrap", "mode"), [("repeat", "mask"), ("mirror", "blend"), ("clamp", "mask")])
def test_the_pieces_are_what_the_texture_shows(wrap, mode):
    mesh = fence(wrap, mode)
    points = (np.random.default_rng(0).integers(0, 32, (500, 2)) + 0.5) / 32
    hits = pc.Index(cut_outs(pc.Scene(mesh)).scene).cast(np.insert(points, 1, -1, axis=1), (0, 1, 0))
    assert ((hits.faces >= 0) == (mesh.material.texture.sample(points * 2 - 1)[:, 3] > 0.5)).all()


def test_only_the_holes_get_lines():
    found = pc.edges(fence(), FRONT).segments
    assert np.linalg.norm(np.diff(found.world, axis=1), axis=2).sum() == pytest.approx(8, rel=0.03)
    assert set(found.faces[:, 0]) == {0}


@pytest.mark.parametrize("method", ["exact", "zbuffer"])
def test_a_line_shows_through_the_holes(method):
    line = pc.Lines([[(0, 1, 0.3125), (1, 1, 0.3125)]], "red", width=4)
    rgba = pc.render([fence(), line], FRONT, style="lines", method=method, background="white").rgba
    is_red = rgba[65, [25, 43, 65, 83], 0].astype(int) - rgba[65, [25, 43, 65, 83], 1] > 200
    assert is_red.tolist() == [True, False, True, False]


def test_light_falls_through_the_holes_as_rays_do():
    wall = pc.Mesh(SQUARE * 3 + (-1, 1, -1), [[0, 1, 2, 3]], "white")
    scene = pc.Scene([fence().translated((-1.5, 0, 0)), wall], lights=[pc.Light(direction=(-1.5, -1, 0))])
    exact, rays = (pc.render(scene, FRONT, method=way, shadows=True).rgba[..., 0] for way in ("exact", "ray"))
    assert np.ptp(rays) > 50
    assert np.abs(exact.astype(int) - rays).mean() < 1


def test_a_window_stays_translucent():
    assert cut_outs(pc.Scene(fence(mode="blend", clear=60))) is None


def test_holes_that_show_are_refused_past_the_limit_and_others_do_not_count(monkeypatch):
    monkeypatch.setattr(pc.limits, "MAX_CUTOUT_FACES", 20)
    with pytest.raises(pc.LimitError, match="MAX_CUTOUT_FACES"):
        pc.edges(fence(), FRONT)
    assert len(
        pc.edges(fence(), pc.Camera(FRONT.eye, FRONT.target, height=60, size=(100, 100))).segments.kinds
    )


def test_a_face_that_is_all_clear_is_gone():
    mesh = fence()
    clear = pc.Mesh(SQUARE, [[0, 1, 2, 3]], uv=SQUARE[:, ::2] * 0.2 + (0.2, 0.5), material=mesh.material)
    assert not pc.render(clear, FRONT, style="lines").rgba.any()


@pytest.mark.parametrize("method", ["exact", "zbuffer", "painter", "warnock", "ray"])
def test_a_section_has_no_rim_across_the_holes(method):
    picture = pc.render(
        fence(), FRONT, "unlit", section="0 0 0.8125 0 0 1", method=method, background="white"
    )
    assert (picture.rgba[25, [25, 43, 65, 83], 0] < 200).tolist() == [False, True] * 2


@pytest.mark.parametrize("method", ["exact", "zbuffer", "ray"])
def test_hatching_shows_through_the_holes_and_faces_keep_their_numbers(method):
    scene = [fence(), pc.shapes.box_between((0, 0.5, 0), (1, 2, 1), colors="white")]
    notch = [pc.Plane((0, 1, 0), (0, -1, 0)), pc.Plane((0, 0.25, 0), (0, 1, 0))]
    picture = pc.render(scene, FRONT, "unlit", section=notch, method=method)
    is_inked = picture.rgba[..., 0] < 200
    assert is_inked[18:32, 18:32].any()
    assert not is_inked[38:52, 14:86].any()
    assert picture.faces[45, 25] == 0
    assert picture.faces[25, 25] >= 7


# A chain-link fence in the plane y = 0, of 2,000 by 8 tiles of size 1, and the truth about it.
_Y, _X = (np.indices((32, 32)) + 0.5) / 32
WIRE = np.clip((0.14 - np.minimum(abs((_X + _Y) % 1 - 0.3), abs((_X - _Y) % 1 - 0.6))) * 16 + 0.5, 0, 1)
LENGTH, HEIGHT = 2000, 8
NEAR = pc.Camera((1000, -9, 6), (1002, 0, 2), fov=50, size=(160, 120))
ALONG = pc.Camera((990, -5, 6), (1030, 0, 2), fov=50, size=(160, 120))
AWAY = pc.Camera((1000, -1, 6), (1001, -4, 0), fov=50, size=(160, 120))


def long_fence(wrap="repeat", shift=0, panels=1):
    x, z = np.meshgrid(np.linspace(0, LENGTH, panels + 1), (0, HEIGHT), indexing="ij")
    points = np.column_stack([x.ravel(), np.zeros(x.size), z.ravel()])
    texture = pc.Texture(np.dstack([np.zeros((32, 32, 3)), WIRE]), wrap)
    faces = 2 * np.arange(panels)[:, None] + (0, 2, 3, 1)
    material = pc.Material(texture, alpha_mode="mask")
    return pc.Mesh(points, faces, uv=(points[:, ::2] + shift)[faces], material=material)


def alphas_at(points, wrap="repeat"):
    mode = {"repeat": "grid-wrap", "mirror": "reflect", "clamp": "nearest"}[wrap]
    return map_coordinates(WIRE, [(1 - points[:, 2]) * 32 - 0.5, points[:, 0] * 32 - 0.5], order=1, mode=mode)


def crossings(points, toward):
    """Where the lines from these points meet the fence's plane."""
    return points - toward * (points[:, 1] / toward[..., 1])[:, None]


def is_wire(points, wrap="repeat"):
    inside = (points[:, 2] > 0) & (points[:, 2] < HEIGHT) & (points[:, 0] > 0) & (points[:, 0] < LENGTH)
    return inside & (alphas_at(points, wrap) >= 0.5)


@pytest.mark.parametrize("camera", [NEAR, ALONG], ids=["near", "along"])
@pytest.mark.parametrize(("wrap", "shift", "panels"), [("repeat", 0, 1), ("mirror", -1e5, 777)])
def test_a_long_fence_has_its_outlines_and_hides_what_rays_find_hidden(camera, wrap, shift, panels):
    line = pc.Lines([[(995, 1, 2.2), (1010, 1, 3.4)]])
    found = pc.edges([long_fence(wrap, shift, panels), line], camera).segments
    middles, is_line = found.world.mean(axis=1), found.kinds == "line"

    # Every outline is the edge of a wire, to a third of a pixel: none runs along a seam between tiles.
    rims = middles[~is_line & (abs(middles[:, 2] - HEIGHT / 2) < 3.99) & (middles[:, 0] < 1008)]
    around = camera.project(rims)[:, None, :2] + np.mgrid[-1:1:7j, -1:1:7j].reshape(2, -1).T / 3
    wires = is_wire(crossings(*camera.rays(around.reshape(-1, 2))), wrap).reshape(len(rims), -1)
    assert len(rims) > 300
    assert (wires.any(axis=1) & ~wires.all(axis=1)).all()

    ends = found.ends[is_line]
    lengths = np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1)
    samples = ends[:, :1] + (ends[:, 1:] - ends[:, :1]) * np.linspace(0.025, 0.975, 20)[:, None]
    truth = is_wire(crossings(*camera.rays(samples.reshape(-1, 2))), wrap).reshape(len(ends), -1)
    assert found.hidden[is_line].sum() > 10
    assert ((truth != found.hidden[is_line, None]).mean(axis=1) * lengths).max() < 1


@pytest.mark.parametrize(
    ("camera", "light"),
    [
        (NEAR, pc.Light(direction=(0.3, 1, 1.1))),
        (ALONG, pc.Light(direction=(0.3, 1, 1.1))),
        (AWAY, pc.Light((1000, 6, 12))),
    ],
    ids=["near", "along", "lamp"],
)
@pytest.mark.parametrize("method", ["exact", "ray"])
def test_a_long_fence_casts_the_shadow_that_rays_do(camera, light, method):
    ground = pc.Mesh([(0, -30, 0), (LENGTH, -30, 0), (LENGTH, 0, 0), (0, 0, 0)], [[0, 1, 2, 3]], "white")
    shadowed, lit, dark = (
        pc.render(pc.Scene(objects, lights=[own]), camera, method=method, shadows=True)
        .rgba[..., 0]
        .astype(float)
        for objects, own in (
            ([ground, long_fence()], light),
            (ground, light),
            (ground, pc.Light(direction=(0, 0, -1))),
        )
    )
    origins, sights = camera.rays((np.indices((120 * 4, 160 * 4)).reshape(2, -1).T[:, ::-1] + 0.5) / 4)
    points = origins - sights * (origins[:, 2] / sights[:, 2])[:, None]
    on_ground = (sights[:, 2] < 0) & (abs(points[:, 1] + 15) < 15) & (points[:, 0] < LENGTH)
    shade = is_wire(crossings(points, light.toward(points))).reshape(120, 4, 160, 4).mean(axis=(1, 3))
    shown = uniform_filter(on_ground.reshape(120, 4, 160, 4).mean(axis=(1, 3)), 5) > 0.999
    errors = uniform_filter(shadowed - (lit + (dark - lit) * shade), 2)[shown]
    assert np.ptp(shade[shown]) == 1
    assert abs(errors).mean() < 2.5
    assert abs(errors).max() < 25


@pytest.mark.parametrize("wrap", ["repeat", "mirror", "clamp"])
def test_tiles_out_of_view_are_not_traced_and_faces_far_apart_in_uv_are(wrap):
    far = fence(wrap)
    uv = np.vstack([far.uv, far.uv + 5000, far.uv * 1e6])
    vertices = (SQUARE + np.array([(0, 0, 0), (0, 1, 0), (5, 0, 0)])[:, None]).reshape(-1, 3)
    mesh = pc.Mesh(vertices, np.arange(12).reshape(3, 4), uv=uv, material=far.material)
    scene = cut_outs(pc.Scene(mesh)).scene
    assert scene.face_count < 2000
    points = (np.random.default_rng(0).integers(0, 32, (500, 2)) + 0.5) / 32
    for y, shift in (0, 0), (1, 5000):
        hits = pc.Index(scene).cast(np.insert(points, 1, y - 0.5, axis=1), (0, 1, 0), far=1)
        alphas = np.append(scene.face_colors[:, 3], 0)[hits.faces]
        assert alphas == pytest.approx(far.material.texture.sample(points * 2 - 1 + shift)[:, 3])


def test_a_fine_mesh_is_averaged_inside_a_frame_that_is_traced():
    alphas = np.tile(WIRE[::4, ::4], (40, 40))
    alphas[:40] = alphas[-40:] = alphas[:, :40] = alphas[:, -40:] = 1
    material = pc.Material(np.dstack([alphas * 0] * 3 + [alphas]), alpha_mode="mask")
    mesh = pc.Mesh(SQUARE, [[0, 1, 2, 3]], uv=SQUARE[:, ::2] * 4, material=material)
    scene = cut_outs(pc.Scene(mesh)).scene
    assert scene.face_count < 2000
    hits = pc.Index(scene).cast([(0.26, -1, 0.4), (0.39, -1, 0.36)], (0, 1, 0))
    assert scene.face_colors[hits.faces, 3] == pytest.approx([1, (WIRE[::4, ::4] >= 0.5).mean()], abs=0.05)


def test_fine_stripes_along_a_clamped_edge_are_averaged():
    material = fence(("repeat", "clamp")).material
    mesh = pc.Mesh(SQUARE, [[0, 1, 2, 3]], uv=SQUARE[:, ::2] * (1e7, 1), material=material)
    assert cut_outs(pc.Scene(mesh)).scene.face_count == 2
