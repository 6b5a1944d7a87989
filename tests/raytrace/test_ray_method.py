"""The ray tracer's pictures, against the other methods and against optics done by hand."""

import numpy as np
import pytest
from click.testing import CliRunner
from oracles.hard_scenes import HARD_SCENES, SQUARE, hard_scene, soup
from oracles.pictures import worst_error, worst_inside
from oracles.rays import RayOracle, pixel_centres
from PIL import Image

import planecut as pc
from planecut.cli.render import command
from planecut.scene import shapes
from planecut.scene.exact_shapes import Box, Cylinder, Plane, Sphere
from planecut.scene.lights import AMBIENT

ABOVE = pc.Camera((0, 0, 9), (0, 0, 0), up=(0, 1, 0), height=4, size=(40, 40))
GLASS = pc.Material(refractive_index=1.5)
CLEAR = (1, 1, 1, 0)


def trace(scene, camera=ABOVE, **options):
    return pc.render(scene, camera, method="ray", **{"samples": 1, "shadows": False} | options)


def color(scene, camera=ABOVE, at=(20, 20), **options):
    """One pixel's RGBA in 0..1."""
    return trace(scene, camera, **options).rgba[at[1], at[0]] / 255


def about(*rgba):
    return pytest.approx(rgba, abs=0.6 / 255)


def resized(camera, size):
    """And rolled a little, so that no pixel's centre lies on an edge of a regular scene."""
    up = 0.0137 * camera.axes[0] - camera.axes[1]
    return pc.Camera(camera.eye, camera.target, up, camera.fov, size, camera.height)


def thin_ray(origin, direction):
    """A camera of one pixel."""
    return pc.Camera(origin, np.add(origin, direction), height=1e-6, size=(1, 1))


@pytest.mark.parametrize("name", HARD_SCENES)
def test_faces_and_depths_are_the_exact_ones(name):
    scene, cameras = hard_scene(name)
    for camera in (resized(each, (44, 36)) for each in cameras):
        picture, oracle, points = trace(scene, camera), RayOracle(scene, camera), pixel_centres(camera.size)
        faces, depths = oracle.first(points)
        if depths.min() < 1e-15 * np.ptp(scene.bounds, axis=0).max():
            # The eye lies in a flat scene, and the oracle's rounding has put it just off the plane.
            faces, depths = np.full_like(faces, -1), np.full_like(depths, np.inf)
        same = picture.faces.ravel() == faces
        assert oracle.near_boundary(points[~same], 0.01).all()
        wrong = ~np.isclose(picture.depth.ravel(), depths, rtol=1e-6, atol=0)
        assert oracle.near_boundary(points[wrong], 0.01).all()


def painted_scenes():
    random = np.random.default_rng(0)
    image = random.integers(0, 256, (6, 5, 4), np.uint8)
    ball = shapes.sphere(segments=12)
    return {
        "part": pc.demo("part"),
        "glass": pc.demo("glass"),
        "vertex colours": pc.Mesh(
            ball.vertices, ball.faces, vertex_colors=random.random((len(ball.vertices), 3))
        ),
        "decals": [
            soup([SQUARE], "red"),
            soup([SQUARE * 0.7], (0, 0, 1, 0.5)),
            soup([SQUARE * 0.4], (0, 1, 0, 0.5)),
        ],
        "lines": [shapes.box(), pc.Lines([[(-1, -1, -1), (1, 1, 0.4)]], "red"), pc.Points([(0.6, 0, 0)])],
    } | {
        f"{mode} {wrap}": Box(material=pc.Material(pc.Texture(image, wrap), alpha_mode=mode), tiles=1.5)
        for mode, wrap in [("opaque", "repeat"), ("mask", "mirror"), ("blend", "clamp")]
    }


@pytest.mark.parametrize("name", painted_scenes())
@pytest.mark.parametrize(
    "options",
    [
        {"samples": 4},
        {"samples": 1, "shading": "smooth", "cull": True, "texture_filter": "nearest", "background": "#8882"},
    ],
)
def test_colours_are_the_z_buffers(name, options):
    scene = pc.Scene(painted_scenes()[name])
    camera = pc.Camera.fit(scene, (1, -0.7, 0.8), size=(90, 70))
    ours, theirs = trace(scene, camera, **options), pc.render(scene, camera, method="zbuffer", **options)
    weighted = [each.rgba * (each.rgba[..., 3:] / 255) for each in (ours, theirs)]
    errors = np.abs(weighted[0] - weighted[1]).max(axis=2)
    assert np.quantile(errors, 0.9) <= 3
    assert errors.mean() < 2
    assert worst_error(*weighted) <= 32
    assert worst_inside(*weighted, 1) <= 3
    assert (ours.faces == theirs.faces).mean() > 0.995
    assert (np.abs(ours.normals - theirs.normals).max(axis=2) < 1e-3).mean() > 0.995


@pytest.mark.parametrize("floor", [Plane(colors="white"), Plane(1, infinite=True, colors="white")])
@pytest.mark.parametrize("light", [pc.Light(direction=(1, 0, 1)), pc.Light((50, 0, 50))])
def test_a_shadow_lets_through_what_its_caster_does(floor, light):
    def floor_under(*casters, **options):
        return color(pc.Scene([floor, *casters], lights=[light]), **{"shadows": True} | options)[0]

    lit = (1 - AMBIENT) * np.sqrt(0.5)
    ball = Sphere(0.5, colors=(1, 1, 1, 0.5)).translated((2, 0, 2))
    pane = soup([SQUARE], (1, 1, 1, 0.2)).translated((3, 0, 3))
    wall = Box().translated((4, 0, 4))
    found = (
        floor_under(),
        floor_under(wall),
        floor_under(wall, shadows=False),
        floor_under(ball),
        floor_under(ball, pane),
    )
    assert found == about(*(AMBIENT + lit * np.array([1, 0, 1, 0.25, 0.2])))
    assert (floor_under(Sphere().translated((60, 0, 60))),) == about(
        AMBIENT + lit * (light.position is not None)
    )


@pytest.mark.parametrize("name", ["float32_decals", "coplanar_grids"])
@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1e-7, 0), (1e9, 0), (1, 1e6)])
def test_coplanar_faces_do_not_shadow_one_another(name, scale, shift):
    scene = pc.Scene(hard_scene(name)[0].meshes[-8:]).scaled(scale).translated([shift] * 3)
    camera = pc.Camera.fit(scene, "top", size=(60, 60))
    assert (trace(scene, camera, shadows=True).rgba == trace(scene, camera).rgba).all()


@pytest.mark.parametrize("ball", [Sphere(), shapes.sphere(segments=12), Sphere(1e-3).translated((1e4, 0, 0))])
def test_a_ball_does_not_shadow_its_own_lit_side(ball):
    camera = pc.Camera.fit(ball, size=(80, 80))
    shadowed, plain = (
        trace(ball, camera, shadows=on, shading="smooth").rgba.astype(int) for on in (True, False)
    )
    assert np.abs(shadowed - plain).max() <= 12


def test_a_mirror_shows_what_is_at_the_mirrored_angle():
    mirror = Plane(colors="blue", material=pc.Material(reflectivity=0.75, tint=0)).rotated(45, (0, 1, 0))
    target = Sphere(0.3, colors="red").translated((20, 0, 0))
    assert color([mirror, target], style="unlit") == about(0.75, 0, 0.25, 1)
    assert color([mirror, target], style="unlit", bounces=0) == about(0, 0, 1, 1)
    assert color(mirror, style="unlit", background="lime") == about(0, 0.75, 0.25, 1)
    assert color(mirror, style="unlit") == about(0.75, 0.75, 1, 1)


def test_rays_between_mirrors_stop_by_weight_or_by_count():
    pane = Plane(colors="white", material=pc.Material(reflectivity=0.5))
    scene, camera = [pane, pane.translated((0, 0, 2))], thin_ray((0.1, 0.2, 1), (0, 0, -1))
    counts = [
        trace(scene, camera, **options).stats["rays"]
        for options in (
            {"min_weight": 0.1},
            {"bounces": 2},
            {"bounces": 64},
            {"bounces": 64, "min_weight": 0},
        )
    ]
    assert counts == [4, 3, 10, 65]
    assert trace(scene, camera, min_weight=0.1).stats["dropped_rays"] == 1


@pytest.mark.parametrize("panes", [[0.5], [0.25, 0.75], [0.75, 0.25]])
def test_glass_shifts_a_ray_by_snells_law_and_dims_it_by_fresnels(panes):
    incidence = np.radians(50)
    inside = np.arcsin(np.sin(incidence) / 1.5)
    way = np.array([np.sin(incidence), 0, -np.cos(incidence)])
    pane = Box((20, 20, 1 / len(panes)), colors=CLEAR, material=GLASS)
    slab = [pane.translated((0, 0, -depth)) for depth in panes]
    target = Sphere(1e-3, colors="white").translated(np.array([np.tan(inside), 0, -1]) + 2 * way)
    across = np.sin(incidence - inside) / np.sin(incidence + inside)
    along = np.tan(incidence - inside) / np.tan(incidence + inside)
    passed = (1 - (across**2 + along**2) / 2) ** 2
    seen = color([slab, target], thin_ray(-3 * way, way), (0, 0), style="unlit", background="black")
    assert seen == about(passed, passed, passed, 1)


def test_past_the_critical_angle_glass_is_a_mirror():
    surface = Plane(colors=CLEAR, material=GLASS)
    target = Sphere(0.1, colors="red").translated((1, 0, -1))
    assert color([surface, target], thin_ray((-1, 0, -1), (1, 0, 1)), (0, 0), style="unlit") == about(
        1, 0, 0, 1
    )


@pytest.mark.parametrize(
    "glass", [Cylinder(colors=CLEAR, material=GLASS), Box(2, colors=CLEAR, material=GLASS)]
)
@pytest.mark.parametrize("infinite", [False, True])
def test_glass_on_a_floor_shows_the_floor(glass, infinite):
    floor, glass = Plane(infinite=infinite, colors="red"), glass.translated((0, 0, 1))
    for scene in ([floor, glass], [glass, floor]):
        assert color(scene, style="unlit", background="black") == about(0.96, 0, 0, 1)


def test_a_highlight_follows_phongs_rule():
    sheet = Plane(colors="black", material=pc.Material(specular=0.8, shininess=10))
    scene = pc.Scene(sheet, lights=[pc.Light(direction=(0.3, 0, 1), color=(1, 0.5, 0), intensity=1)])
    glint = 0.8 * np.cos(np.arctan(0.3)) ** 10
    assert color(scene) == about(glint, glint / 2, 0, 1)


def test_tone_maps_keep_bright_light_apart():
    def shown(light, **options):
        sun = pc.Light(direction=(0, 0, 1), intensity=light - AMBIENT)
        return color(pc.Scene(Plane(colors="white"), lights=[sun]), **options)[0]

    assert shown(1.2) == shown(2) == 1
    assert (shown(1, tone_map="reinhard"), shown(1, exposure=0.5)) == about(
        0.5 ** (1 / 2.2), 0.5 ** (1 / 2.2)
    )
    for curve in ("reinhard", "aces"):
        assert shown(0.6, tone_map=curve) < shown(1.2, tone_map=curve) < shown(2, tone_map=curve) < 1
    assert color([], tone_map="aces", background="#336699") == about(0.2, 0.4, 0.6, 1)


def test_a_distant_texture_is_averaged():
    board = np.kron([[0.0, 1], [1, 0]], np.ones((8, 8)))
    floor = Plane(0.0137, infinite=True, material=pc.Material(board))
    assert np.abs(trace(floor, style="unlit").rgba[..., 0] - 127.5).max() < 1
    assert set(trace(floor, style="unlit", texture_filter="nearest").rgba[..., 0].ravel()) == {0, 255}


def test_samples_smooth_an_edge():
    alphas = trace(Sphere(1.5), samples=16).rgba[..., 3] / 255
    assert alphas.sum() == pytest.approx(np.pi * 15**2, rel=1e-3)
    assert len(np.unique(alphas)) > 10


def test_threads_change_nothing_and_a_listener_can_stop_them():
    scene = [pc.demo("glass"), Sphere(0.5, colors=CLEAR, material=GLASS)]
    camera = pc.Camera.fit(scene, size=(150, 120))
    one, three = (trace(scene, camera, samples=4, shadows=True, threads=count).rgba for count in (1, 3))
    assert (one == three).all()

    def stop(stage, fraction):
        if stage == "tracing rays":
            raise KeyboardInterrupt

    with pc.progress(stop), pytest.raises(KeyboardInterrupt):
        _ = trace(scene, resized(camera, (4000, 4000)), threads=2).rgba


def test_the_command(tmp_path):
    options = (
        "--method ray --shadows --bounces 2 --min-weight 0.01 --tone-map aces --exposure 0.5 --size 50x40"
    )
    result = CliRunner().invoke(command, ["demo:part", "-o", str(tmp_path / "a.png"), *options.split()])
    assert result.exit_code == 0, result.output
    scene = pc.demo("part")
    expected = trace(
        scene, pc.Camera.fit(scene, size=(50, 40)), samples=4, shadows=True, tone_map="aces", exposure=0.5
    )
    assert (np.asarray(Image.open(tmp_path / "a.png").convert("RGBA")) == expected.rgba).all()


def test_a_job_whose_rays_multiply_can_be_stopped():
    def stop(stage, fraction):
        reports.append(stage)
        if reports.count("tracing rays") > 1:
            raise KeyboardInterrupt

    reports, panes = (
        [],
        [Box((9, 9, 0.1), colors=CLEAR, material=GLASS).translated((0, 0, z)) for z in range(8)],
    )
    with pc.progress(stop), pytest.raises(KeyboardInterrupt):
        _ = trace(panes, bounces=64, min_weight=0).rgba


def test_shadows_are_on_unless_refused_and_compare_leaves_them_out(tmp_path):
    scene = pc.demo("building")
    camera = pc.Camera.fit(scene, size=(50, 40))
    dark, lit = (trace(scene, camera, samples=4, shadows=on).rgba for on in (True, False))
    assert (dark != lit).any()
    assert (pc.render(scene, camera, method="ray").rgba == dark).all()
    assert (pc.render(scene, camera, bounces=8).rgba == dark).all()
    assert (pc.compare(scene, camera).trials["ray"].rgba == lit).all()
    for flags, expected in (("", dark), ("--no-shadows", lit)):
        options = f"--method ray --size 50x40 {flags}".split()
        CliRunner().invoke(command, ["demo:building", "-o", str(tmp_path / "a.png"), *options])
        assert (np.asarray(Image.open(tmp_path / "a.png")) == expected).all()


def test_coplanar_layers_share_a_shadow_ray():
    def stack(count):
        sheets = pc.Mesh(SQUARE, [(0, 1, 2, 3)] * count, colors=(1, 0, 0, 1 - 0.5 ** (1 / count)))
        roof = soup([SQUARE / 2 + (-3, 0, 3)])
        return trace(pc.Scene([sheets, roof], lights=[pc.Light(direction=(-1, 0, 1))]), shadows=True)

    one, many = stack(1), stack(9)
    assert many.stats["shadow_rays"] == one.stats["shadow_rays"]
    assert np.abs(many.rgba.astype(int) - one.rgba).max() <= 1
    assert one.rgba[20, 20, 0] < one.rgba[20, 12, 0]


def test_the_face_buffer_sees_through_a_hole_beside_solid_texels():
    texels = np.ones((64, 64, 4))
    texels[:, np.arange(64) // 4 % 2 == 0, 3] = 0
    sheet = pc.Mesh(SQUARE, [(0, 1, 2, 3)], uv=(SQUARE[:, :2] + 1) / 2, material=pc.Material(texels))
    faces = trace(sheet).faces
    assert (faces[10:30, 10:30] < 0).any()
    assert (faces == pc.render(sheet, ABOVE).faces).all()
