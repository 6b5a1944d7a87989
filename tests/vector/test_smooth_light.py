"""Smooth light in saved files, against ray casts."""

import re
from functools import cache

import numpy as np
import pytest
from oracles.hard_scenes import subdivided
from oracles.pictures import bleed, excess, interior, on_white, rasterize
from oracles.smooth import errors, smooth_picture
from scipy.ndimage import binary_erosion

import planecut as pc
from planecut.display_list import LevelPaint, SolidPaint
from planecut.display_list.items import placed
from planecut.display_list.paints import leaves
from planecut.drawing import Drawing
from planecut.options.settings import settings_of
from planecut.vector import exact

SIZE = (320, 280)
FLOOR = pc.Mesh([(-2, -2, -1), (2, -2, -1), (2, 2, -1), (-2, 2, -1)], [[0, 1, 2, 3]], "white")


def restyled(mesh, colors=None, **finish):
    return pc.Mesh(mesh.vertices, pc.Scene(mesh).triangle_vertices, colors, material=pc.Material(**finish))


def two_toned(**finish):
    ring = pc.Scene(pc.shapes.torus())
    colors = np.where(ring.triangles[:, :1, 0] > 0, (0.9, 0.5, 0.1), (0.8, 0.5, 0.2))
    return restyled(ring, colors, **finish)


def lit(*lights):
    return pc.Scene([FLOOR, restyled(pc.shapes.torus())], lights=lights)


SCENES = {
    "ring": lambda: restyled(pc.shapes.torus(), "white"),
    "knot": lambda: restyled(pc.demo("knot")),
    "part": lambda: pc.demo("part"),
    "crossing": lambda: pc.demo("crossing"),
    "shiny": lambda: restyled(pc.shapes.torus(), "firebrick", specular=0.9, shininess=10),
    "shiny and two-toned": lambda: two_toned(specular=0.6, shininess=10),
    "glass": lambda: [FLOOR, restyled(pc.shapes.torus(), (0.2, 0.4, 0.9, 0.5))],
    "warm lamp": lambda: lit(pc.Light((1, -1, 2), color=(1, 0.8, 0.5), intensity=0.9)),
    "two lamps": lambda: lit(pc.Light((2, -1, 2), color="red"), pc.Light((-1, -2, 2), color="blue")),
    "warm and cool white": lambda: lit(
        pc.Light((2, -1, 2), color=(1, 0.9, 0.8), intensity=0.7), pc.Light((-1, -2, 1), color=(0.8, 0.9, 1))
    ),
}


def drawing_of(scene, camera, **options):
    return exact.draw(pc.Scene(scene), camera, settings_of(options))


@cache
def drawn(name):
    scene = pc.Scene(SCENES[name]())
    camera = pc.Camera.fit(scene, size=SIZE)
    return drawing_of(scene, camera), smooth_picture(scene, camera), scene, camera


@pytest.fixture(params=["svg", "pdf"])
def path(request, tmp_path):
    return tmp_path / f"picture.{request.param}"


@pytest.mark.parametrize("name", SCENES)
def test_files_match_the_ray_cast(name, path):
    drawing, (truth, away), *_ = drawn(name)
    drawing.save(path)
    found = errors(path, truth, away)
    assert away.sum() > 5000
    assert found.mean() <= 1.5
    assert np.percentile(found, 99) <= 4
    # At contours too, each pixel is a mix of the colours round it.
    assert np.percentile(255 * excess(on_white(rasterize(path, SIZE)), truth, 2), 99.9) <= 8


@pytest.mark.parametrize("name", SCENES)
def test_the_canvas_matches_the_ray_cast(name):
    _, (truth, away), scene, camera = drawn(name)
    rgba = pc.render(scene, camera, method="exact", background="white").rgba
    found = np.abs(rgba[..., :3] - 255 * truth).max(axis=2)[away]
    assert found.mean() <= 1.2
    assert np.percentile(found, 99) <= 4


@pytest.mark.parametrize("name", ["knot", "crossing", "shiny"])
def test_no_seam_shows_and_the_outline_is_the_exact_one(name, path):
    drawing, _, scene, camera = drawn(name)
    drawing_of(scene, camera, shading="flat").save(path, transparency=True)
    flat = rasterize(path, SIZE)[..., 3]
    drawing.save(path)
    assert bleed(path, interior(scene, camera)) < 1e-3
    wrong = np.abs(rasterize(path, SIZE)[..., 3] - flat)
    # Without a mask, a pixel that two edges cross is painted twice.
    assert np.percentile(wrong[(flat > 0) & (flat < 1)], 95) < 0.1
    assert wrong.max() < 0.3
    drawing.save(path, transparency=True)
    assert np.abs(rasterize(path, SIZE)[..., 3] - flat).max() < 0.1


def test_a_slight_cast_takes_few_levels():
    light, *casts = (
        len(leaf.levels.rings.points) for leaf in leaves(drawn("warm and cool white")[0].items[0].paint)
    )
    assert 0 < sum(casts) < light


def test_no_page_shows_through_a_mosaic_at_a_quarter_of_its_size(tmp_path):
    drawing, _, scene, camera = drawn("two lamps")
    drawing.save(path := tmp_path / "a.pdf")
    assert bleed(path, binary_erosion(interior(scene, camera), iterations=8), 0.25) < 1e-3


def test_flat_faces_stay_single_fills():
    box = pc.Scene(pc.shapes.box())
    (fills,) = drawing_of(box, pc.Camera.fit(box)).items
    assert isinstance(fills.paint, SolidPaint)

    (fills,) = drawn("part")[0].items
    areas = fills.rings.signed_areas()
    assert 0.4 < areas[fills.paint.charts < 0].sum() / areas.sum() < 0.9


def test_the_file_is_the_same_on_any_number_of_threads(path):
    *_, scene, camera = drawn("knot")
    files = set()
    for threads in 1, 3:
        pc.render(scene, camera, shadows=True, threads=threads).save(path)
        files.add(path.read_bytes())
    assert len(files) == 1


def test_the_size_follows_the_picture_and_not_the_mesh():
    sizes, ball = [], pc.Scene(pc.shapes.sphere())
    vertices, faces = ball.vertices, ball.triangle_vertices
    for _ in range(2):
        sizes.append(len(drawing_of(pc.Mesh(vertices, faces), pc.Camera.fit(ball, size=(500, 500))).to_svg()))
        vertices, faces = subdivided(*subdivided(vertices, faces))
        vertices /= np.linalg.norm(vertices, axis=1, keepdims=True)
    assert sizes[1] < 1.3 * sizes[0]


def test_each_part_holds_its_own_levels():
    drawing, _, scene, _ = drawn("crossing")
    groups = re.split(r'<g id="(?!p[0-9a-f]+\.)', drawing.to_svg())[1:]
    assert len(groups) == len(scene.part_names)
    assert all(group.count("<path fill") > 20 for group in groups)


def test_a_ring_does_not_shadow_itself_in_steps(path):
    ring = pc.Scene(restyled(pc.shapes.torus(), "white"), lights=[pc.Light(direction=(0.1, 0, 1))])
    camera = pc.Camera.fit(ring, size=SIZE)
    picture, truth = pc.render(ring, camera, shadows=True), smooth_picture(ring, camera)
    for transparency in None, True:
        picture.save(path, transparency=transparency)
        assert errors(path, *truth).max() <= 6


def test_levels_move_with_their_fills(path):
    drawing, (truth, away), *_ = drawn("ring")
    moved = [placed(placed(item, 3, (7, 5)), 1 / 3, (-7 / 3, -5 / 3)) for item in drawing.items]
    Drawing(SIZE, moved).save(path)
    assert errors(path, truth, away).mean() <= 1.5


def test_dxf_takes_the_mean_colour(tmp_path):
    ezdxf = pytest.importorskip("ezdxf")
    drawing, (truth, away), *_ = drawn("knot")
    drawing.save(tmp_path / "knot.dxf")
    hatch = ezdxf.readfile(tmp_path / "knot.dxf").modelspace().query("HATCH")
    assert min(np.abs(np.array(one.rgb) - 255 * truth[away].mean(axis=0)).max() for one in hatch) < 12


def test_levels_that_do_not_fit_are_refused():
    (fills,) = drawn("ring")[0].items
    paint = LevelPaint(fills.paint.colors, fills.paint.charts + 99, fills.paint.levels)
    with pytest.raises(pc.InputError, match="a chart for each ring"):
        Drawing(SIZE, [fills._replace(paint=paint)]).to_svg()


@pytest.mark.parametrize("seed", range(12))
def test_any_view_is_covered_exactly(seed):
    """From inside, through the eye's plane, at any scale and in the smallest pictures."""
    random = np.random.default_rng(seed)
    scale, ring = 10.0 ** random.integers(-6, 7), drawn("ring")[2]
    scene = pc.Scene(pc.Mesh(ring.vertices * scale, ring.triangle_vertices))
    eye, target = random.normal(size=(2, 3)) * scale * [[0.8], [0.3]]
    camera = pc.Camera(
        eye, target, fov=random.uniform(20, 150), size=tuple(random.integers(1, 90, 2).tolist())
    )
    smooth, flat = (pc.render(scene, camera, method="exact", shading=way).rgba for way in (None, "flat"))
    assert np.abs(smooth[..., 3].astype(int) - flat[..., 3]).max() <= 1
    assert smooth[smooth[..., 3] == 255][:, :3].min(initial=255) > 60


def test_roughness_finer_than_the_picture_costs_no_fills():
    ball = pc.Scene(pc.shapes.sphere())
    vertices = ball.vertices * np.random.default_rng(0).uniform(0.99, 1.01, (len(ball.vertices), 1))
    coarse, camera = (vertices, ball.triangle_vertices), pc.Camera.fit(ball, size=(40, 40))
    fine = subdivided(*subdivided(*coarse))
    sizes = [len(drawing_of(pc.Mesh(*arrays), camera).to_svg()) for arrays in (coarse, fine)]
    assert sizes[1] < 2 * sizes[0]


@pytest.mark.parametrize(("period", "least", "most"), [(0.55, 0, 0.35), (5, 0.9, 1)])
def test_ripples_finer_than_the_lattice_are_averaged_and_others_kept(period, least, most, tmp_path):
    """Nodes are half a unit apart, and would each meet the fine ripples in nearly the same phase."""
    x, y = np.meshgrid(*[np.linspace(-5, 5, 121)] * 2)
    faces = np.arange(x.size).reshape(x.shape)[:-1, :-1].reshape(-1, 1) + np.array([0, 1, 122, 121])
    ripples = np.cos(2 * np.pi * x.ravel() / period)
    sheet = pc.Mesh(np.dstack([x, y, 0 * x]).reshape(-1, 3), faces, scalars=ripples, cmap="gray")
    camera = pc.Camera((0, 0, 10), (0, 0, 0), (0, 1, 0), size=(12, 12), height=12)
    drawing_of(sheet, camera, style="unlit").save(path := tmp_path / "ripples.svg")
    assert least <= np.ptp(rasterize(path, camera.size, 8)[20:76, 20:76, 0]) <= most


def test_a_mesh_that_threads_share_out_gives_the_same_file():
    ring = pc.Scene(pc.shapes.torus())
    vertices, faces = ring.vertices, ring.triangle_vertices
    while len(faces) < 40_000:
        vertices, faces = subdivided(vertices, faces)
    faces, camera = np.random.default_rng(0).permutation(faces), pc.Camera.fit(ring, size=(100, 100))
    assert (
        len({drawing_of(pc.Mesh(vertices, faces), camera, threads=count).to_svg() for count in (1, 3)}) == 1
    )
