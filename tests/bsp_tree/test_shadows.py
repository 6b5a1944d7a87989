import numpy as np
import pytest
from click.testing import CliRunner
from oracles.hard_scenes import HARD_SCENES, hard_scene, soup
from oracles.partitions import area_error, fans, triangle_areas
from oracles.pictures import rasterize
from oracles.rays import random_points
from oracles.shadows import OWN_FACE, is_lit, true_lighting, wrongly_lit

import planecut as pc
from planecut import limits
from planecut.bsp_tree.tree import BSPTree
from planecut.cli import main
from planecut.scene.lights import AMBIENT
from planecut.scene.shading import lights_of
from planecut.vector.shadows import lit_rings
from planecut.visibility.kernel import OPAQUE, Visibility

pytestmark = pytest.mark.core
SQUARE = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)], float)
TOP = pc.Camera((0, 0, 9), (0, 0, 0), up=(0, 1, 0), height=10, size=(100, 100))
VAST = ("walls_far_and_speck_near", "ground_to_the_horizon", "extreme_lenses")


def opaque_and_lit(scene):
    """Under a sun, a lamp outside the scene and a lamp within it."""
    centre, size = scene.bounds.mean(axis=0), np.ptp(scene.bounds, axis=0).max()
    lamps = [pc.Light(centre + size * np.array(at)) for at in ((0.9, 0.3, 1.1), (0.11, 0.07, 0.13))]
    mesh = pc.Mesh(scene.vertices, scene.corners, offsets=scene.offsets)
    return pc.Scene(mesh, lights=[pc.Light(direction=(0.3, -0.5, 0.8)), *lamps])


def shadowed(scene, camera, cull=False, **options):
    rings = Visibility(scene, camera, opacities=scene.face_colors[:, 3], cull=cull).rings()
    return lit_rings(scene, camera, rings, cull=cull, **options)


def dark_area(lit, face, light=0):
    return lit.rings.paths.signed_areas()[(lit.rings.faces == face) & (lit.fractions[:, light] == 0)].sum()


def awning(color="white", **light):
    """A floor, and a square above it whose shadow lies beside it and measures 400 px² from the top."""
    meshes = [soup([4 * SQUARE], "white"), soup([SQUARE], color).translated((-1.5, 0, 3))]
    return pc.Scene(meshes, lights=[pc.Light(direction=(-1, 0, 1), **light)])


@pytest.mark.parametrize("name", HARD_SCENES)
def test_both_methods_agree_with_shadow_rays_and_each_other(name):
    scene, cameras = hard_scene(name)
    scene, camera = opaque_and_lit(scene), cameras[0]
    areas = []
    for method in (None if name in VAST else "kernel", "volume"):
        lit = shadowed(scene, camera, method=method)
        assert not len(wrongly_lit(lit, scene, camera, scene.lights, random_points(camera, 700)))
        areas.append(
            lit.rings.paths.signed_areas() @ np.column_stack([lit.fractions > 0, np.ones(len(lit.fractions))])
        )
    assert areas[0] == pytest.approx(areas[1], abs=3)
    assert areas[0][-1] == pytest.approx(pc.visible(scene, camera).areas.sum(), abs=2)


@pytest.mark.parametrize("name", ["teapot.obj", "CornellBox-Original.obj", "suzanne.obj"])
def test_real_models_under_the_studio_lights(shared, name):
    scene = pc.load(shared / "models" / name)
    camera = pc.Camera.fit(scene)
    lights = lights_of(scene, camera)
    assert not len(wrongly_lit(shadowed(scene, camera), scene, camera, lights, random_points(camera, 3000)))


@pytest.mark.parametrize("name", ["crossing_faces", "voxels", "float32_flush_boxes", "spiral_ramp", "huge"])
def test_a_shadow_volume_cuts_faces_and_answers_for_points(name):
    scene = opaque_and_lit(hard_scene(name)[0])
    tree, (low, high) = BSPTree(scene), scene.bounds
    points = np.random.default_rng(0).uniform(1.5 * low - 0.5 * high, 1.5 * high - 0.5 * low, (1500, 3))
    for light in scene.lights:
        volume = tree.shadow_volume(light)
        assert np.array_equal(volume.is_lit(points), is_lit(scene, light, points))
        assert area_error(volume, scene) < 1e-9
        corners, owners = fans(volume.offsets)
        triangles = volume.points[corners]
        sizes = triangle_areas(triangles) / np.ptp(triangles, axis=1).max(axis=1)
        chosen = np.flatnonzero(sizes > 1e-4 * (high - low).max())[:1500]
        centres = np.einsum("c,nci->ni", [0.31, 0.33, 0.36], triangles[chosen])
        assert np.array_equal(volume.lit[owners[chosen]], is_lit(scene, light, centres, OWN_FACE))


def test_a_shadow_volume_of_known_areas_lets_no_light_through_a_diagonal():
    scene = awning()
    volume = BSPTree(scene).shadow_volume(scene.lights[0])
    corners, owners = fans(volume.offsets)
    areas = np.bincount(
        2 * volume.sources[owners] + volume.lit[owners], triangle_areas(volume.points[corners])
    )
    assert areas == pytest.approx([4, 60, 0, 4])
    assert len(volume.polygons) == len(volume.lit)
    on_diagonals = [(1.5 + x, sign * x, 0) for x in (-0.5, 0, 0.25) for sign in (1, -1)]
    assert not volume.is_lit(on_diagonals).any()
    assert volume.is_lit([(3, 0, 0), (-1.5, 0, 3), (-9, 0, 9)]).all()


@pytest.mark.parametrize("method", ["kernel", "volume"])
class TestEitherMethod:
    def test_a_shadow_is_one_exact_ring(self, method):
        lit = shadowed(awning(), TOP, method=method)
        (dark,) = lit.rings.paths.take(np.flatnonzero(lit.fractions[:, 0] == 0)).tolist()
        assert sorted(dark.round(3).tolist()) == [[55, 40], [55, 60], [75, 40], [75, 60]]

    def test_glass_takes_shadows_and_casts_none(self, method):
        assert dark_area(shadowed(awning((1, 1, 1, 0.5)), TOP, method=method), 0) == 0
        panes = [soup([3 * SQUARE], (0, 0, 1, 0.5)).translated((x, 0, z)) for x, z in ((0, 1), (3.5, 1.2))]
        lit = shadowed(pc.Scene([awning(), *panes]), TOP, method=method)
        assert [dark_area(lit, face) for face in (0, 2, 3)] == pytest.approx([400, 400, 160], abs=0.01)
        assert set(lit.rings.layers[lit.fractions[:, 0] == 0]) == {OPAQUE, 0, 1}

    def test_a_light_may_cast_no_shadow(self, method):
        assert shadowed(awning(casts_shadow=False), TOP, method=method).fractions.all()

    def test_a_shadow_whose_edge_is_a_face_s_diagonal(self, method):
        for corners in ([0, 1, 2], [0, 1, 3]):
            roof = soup([4 * SQUARE[corners]]).translated((-20, 0, 20))
            scene = pc.Scene([soup([4 * SQUARE]), roof], lights=awning().lights)
            assert dark_area(shadowed(scene, TOP, method=method), 0) == pytest.approx(3200, abs=0.1)

    def test_culled_faces_cast_and_do_not_hide_the_light_from_their_twins(self, method):
        backs = [soup([4 * SQUARE[::-1]]), soup([SQUARE[::-1]]).translated((-1.5, 0, 3))]
        scene = pc.Scene([soup([4 * SQUARE]), *backs], lights=awning().lights)
        assert dark_area(shadowed(scene, TOP, cull=True, method=method), 0) == pytest.approx(400, abs=0.01)

    def test_lights_behind_along_and_on_a_face(self, method):
        lights = [pc.Light(direction=(0, 0, -1)), pc.Light(direction=(1, 0, 0)), pc.Light((0, 0, 0))]
        assert not shadowed(pc.Scene(awning(), lights=lights), TOP, method=method).fractions.any()

    def test_a_room_from_within(self, method):
        scene = pc.Scene(pc.demo("building"), lights=[pc.Light((4, 3, 2.2)), pc.Light(direction=(-1, -2, 1))])
        scene = pc.Scene(pc.Mesh(scene.vertices, scene.corners, offsets=scene.offsets), lights=scene.lights)
        camera = pc.Camera((4.5, 4, 1.6), (1, 1, 1), fov=80)
        lit = shadowed(scene, camera, method=method)
        assert not len(wrongly_lit(lit, scene, camera, scene.lights, random_points(camera, 2000)))


def test_nothing_in_view():
    assert shadowed(awning(), pc.Camera((0, 0, 9), (0, 0, 10))).fractions.shape == (0, 1)


def test_a_picture_has_the_colours_of_its_shadows_and_no_hairlines(tmp_path):
    floor = pc.shapes.box_between((-3, -3, -0.1), (3, 3, 0), colors="white")
    blocks = [
        pc.shapes.box_between(low, np.add(low, 1), colors="white") for low in ((0, 0, 0), (-1.5, -1, 0))
    ]
    lights = [
        pc.Light(direction=(-1, -0.3, 1), intensity=0.3),
        pc.Light(direction=(0.2, -1, 1), intensity=0.25),
    ]
    scene = pc.Scene([floor, *blocks], lights=lights)
    camera = pc.Camera.fit(scene, size=(160, 120))
    pc.render(scene, camera, shadows=True).save(tmp_path / "blocks.svg")
    pixels = np.indices((120, 160))[::-1].reshape(2, -1).T + 0.5

    def true_grays(points):
        faces, reached = true_lighting(scene, camera, lights, points)
        added = [
            np.maximum(scene.face_normals[faces] @ light.direction, 0) * light.intensity for light in lights
        ]
        return np.where(faces < 0, np.nan, AMBIENT + np.sum(reached.T * added, axis=0))

    grays = np.array([true_grays(np.add(pixels, (x, y))) for x in (-0.9, 0, 0.9) for y in (-0.9, 0, 0.9)])
    plain = np.ptp(grays, axis=0) == 0
    assert len(np.unique(grays[0, plain].round(3))) >= 5
    drawn = rasterize(tmp_path / "blocks.svg", camera.size)[..., 0].ravel()
    assert np.abs(drawn[plain] - grays[0, plain]).max() < 0.01


@pytest.mark.parametrize("style", ["shaded", "hatched"])
def test_the_command_draws_shadows_from_the_lights_given(tmp_path, style):
    def picture(*options):
        path = tmp_path / "part.svg"
        arguments = ["render", "demo:part", "-o", str(path), "--style", style, "--size", "200x200", *options]
        result = CliRunner().invoke(main, [*arguments, "--background", "white"])
        assert result.exit_code == 0, result.output
        return rasterize(path, (200, 200))[..., :3].mean()

    lights = ["--sun", "-1", "-1", "1", "--light", "90", "-30", "150"]
    assert picture("--shadows") < picture()
    assert picture("--shadows", *lights) < picture(*lights)
    assert picture("--sun", "-1", "1", "-1") < picture("--sun", "1", "-1", "1")


def test_bad_lights_are_named(tmp_path, monkeypatch):
    result = CliRunner().invoke(main, ["render", "demo:part", "-o", str(tmp_path / "a.svg"), "--sun", *"000"])
    assert "must not be zero" in result.output
    sun = pc.Light(direction=(1, 2, 3))
    for tree, light, message in [
        (BSPTree(awning()), (1, 2, 3), "must be a planecut.Light"),
        (BSPTree([[(0, 0), (1, 1)]]), sun, "2D tree"),
        (BSPTree(awning(), max_depth=0), sun, "still hold faces"),
    ]:
        with pytest.raises(pc.InputError, match=message):
            tree.shadow_volume(light)
    tree = BSPTree(pc.demo("part"))
    monkeypatch.setattr(limits, "MAX_BSP_CUTS", -(10**6))
    with pytest.raises(pc.LimitError, match="shadow volume needs more"):
        tree.shadow_volume(sun)


def differences_from_rays(scene, camera, **options):
    """In steps of 8-bit colour, at the pixels that are not beside an edge."""
    options |= {"background": "white"}
    vectors = pc.render(scene, camera, method="exact", **options).rgba.astype(int)
    rays = pc.render(scene, camera, method="ray", samples=4, **options).rgba.astype(int)
    around = np.lib.stride_tricks.sliding_window_view(rays, (3, 3), axis=(0, 1))
    plain = np.ptp(around, axis=(3, 4)).max(axis=2) <= 5
    assert plain.mean() > 0.5
    return np.abs(vectors - rays)[1:-1, 1:-1].max(axis=2)[plain]


@pytest.mark.parametrize("light", [pc.Light(direction=(-1, 0.2, 1.5)), pc.Light((-2, 0.4, 4.1))])
@pytest.mark.parametrize("kinds", [1, 3, 16])
def test_glass_dims_the_light_as_it_does_for_rays(light, kinds):
    alphas = np.resize(np.linspace(0.3, 0.95, kinds), 16)
    panes = [
        soup([SQUARE / 2], (0, 0, 1, alpha)).translated((place // 4 - 3, place % 4 - 1.5, 2))
        for place, alpha in enumerate(alphas)
    ]
    sunk = pc.shapes.box(1.5, colors=(1, 0, 0, 0.4)).translated((1, 1.2, 0.3))
    scene = pc.Scene([soup([5 * SQUARE], "white"), *panes, sunk], lights=[light])
    assert differences_from_rays(scene, TOP, shadows=True).max() <= 4


def test_a_stack_of_faint_panes_casts_every_step_of_its_shadow():
    panes = [soup([SQUARE * (1 + i / 8, 4, 1)], (0, 0, 1, 0.06)).translated((-20, 0, 20)) for i in range(24)]
    panes = [pane.translated((-i / 9, 0, i / 9)) for i, pane in enumerate(panes)]
    scene = pc.Scene([soup([5 * SQUARE], "white"), *panes], lights=[pc.Light(direction=(-1, 0, 1))])
    assert differences_from_rays(scene, TOP, shadows=True).max() <= 4


def test_a_pane_under_any_number_of_others_has_only_so_many_shades():
    panes = [soup([SQUARE], (0, 0, 1, 0.12)).translated((i / 200, i / 300, i / 80)) for i in range(80)]
    scene = pc.Scene(panes, lights=[pc.Light(direction=(-1, 0, 1), intensity=0.4)])
    items = pc.render(scene, TOP, shadows=True, shading="flat").drawing.items
    assert 20 < max(len(item.rings) for item in items) < 32


@pytest.mark.parametrize("shadows", [False, True])
@pytest.mark.parametrize("faces", [[[0, 1, 2, 3]], [[0, 1, 2], [0, 2, 3]], [[0, 1, 4], [1, 2, 3, 0, 4]]])
def test_a_wall_under_near_lamps_looks_the_same_however_it_is_divided(faces, shadows):
    wall = pc.Mesh([*(6 * SQUARE), (1, 2, 0)], faces, "white")
    lamps = [pc.Light((1, -1, 2), intensity=0.4), pc.Light((-7, 3, 4), color="red", intensity=0.15)]
    assert differences_from_rays(pc.Scene(wall, lights=lamps), TOP, shadows=shadows).max() <= 3


def test_a_warped_face_under_a_lamp_does_not_show_its_fold():
    corners = 4 * SQUARE + [(0, 0, 1), (0, 0, 0), (0, 0, 1), (0, 0, 0)]
    scene = pc.Scene(soup([corners], "white"), lights=[pc.Light((1, 2, 6))])
    assert np.ptp(pc.render(scene, TOP, method="exact", shading="flat").rgba[15:85, 15:85, 0]) == 0


@pytest.mark.parametrize("slant", [1e-3, 1e-4, 1e-5])
def test_a_rounded_plate_that_light_grazes_has_no_shadow_beside_it(slant):
    rng = np.random.default_rng(0)
    axes = np.linalg.qr(rng.normal(size=(3, 3)))[0]
    tiles = np.array([(SQUARE + 2 * np.array([x, y, 0])) * 0.005 for x, y in np.ndindex(4, 4)])
    scene, light = pc.Scene(soup((tiles @ axes).round(6))), pc.Light(direction=(1, 0.3, slant) @ axes)
    tree, points = BSPTree(scene), rng.uniform((-0.2, -0.2, -3e-6), (-0.1, 0.1, 3e-6), (3000, 3))
    points[:, 2] += slant * points[:, 0]
    assert tree.statistics.nodes < len(tiles)
    wrong = tree.shadow_volume(light).is_lit(points @ axes) != is_lit(scene, light, points @ axes)
    assert wrong.mean() < 0.002
    assert tree.shadow_volume(pc.Light(direction=axes.sum(axis=0))).is_lit(tiles @ axes).all()
