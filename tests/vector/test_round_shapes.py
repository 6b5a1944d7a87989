"""Exact shapes in pictures, against their equations."""

import re

import numpy as np
import pytest
from oracles.pictures import rasterize
from oracles.round_shapes import (
    distances_to,
    first_path,
    lattice_molecule,
    nearest_spheres,
    outline_errors,
    svg_points,
)
from scipy.ndimage import morphological_gradient

import planecut as pc
from planecut.display_list import GradientPaint
from planecut.scene.exact_shapes import Cone, Cylinder, Sphere, cylinders, spheres
from planecut.visibility.solids import Solids
from planecut.visibility.view_meshes import Needs, meshed_for_view

pytestmark = pytest.mark.core

CAMERAS = {
    "parallel": pc.Camera((4, -3, 2), (0, 0, 0), height=2.5),
    "off centre": pc.Camera((4, -2, 1.7), (0.1, 0.2, 0)),
    "close": pc.Camera((1.5, 0.3, 0.2), (0, 0, 0), fov=100, size=(500, 500)),
    "tiny": pc.Camera((4, -3, 2), (0, 0, 0), height=300),
}
SMALL = pc.Camera((3, -4, 2), (0.5, 0.5, 0.5), fov=20, size=(160, 120))


def crowd(count, seed=0, largest=0.12):
    random = np.random.default_rng(seed)
    return random.random((count, 3)), random.uniform(0.02, largest, count)


def pixel_centres(camera):
    return np.indices(camera.size).T.reshape(-1, 2) + 0.5


def is_even(labels, reach=3):
    return morphological_gradient(labels, size=reach) == 0


@pytest.mark.parametrize(
    ("style", "view"), [*(("shaded", view) for view in CAMERAS), ("lines", "off centre")]
)
def test_a_spheres_outline_is_a_few_true_curves(style, view):
    data = first_path(pc.render(Sphere(segments=8), CAMERAS[view], style).drawing.to_svg())
    assert outline_errors(svg_points(data), CAMERAS[view], np.zeros(3), 1).max() <= 0.05
    assert len(data) < 900


def test_a_sphere_far_larger_than_the_picture_is_round_where_it_shows():
    camera = pc.Camera((0.6, -5, 0.8), (0.6, 0, 0.8), height=0.02, size=(400, 400))
    points = svg_points(first_path(pc.render(Sphere(), camera, "unlit").drawing.to_svg()))
    inside = points[((points > 1) & (points < 399)).all(axis=1)]
    assert np.ptp(inside[:, 0]) > 300
    assert outline_errors(inside, camera, np.zeros(3), 1).max() <= 0.05


@pytest.mark.parametrize("shape", [Cylinder, Cone])
def test_rims_are_round(shape):
    camera = pc.Camera((0, 0, 9), (0, 0, 0), height=2.5)
    points = svg_points(first_path(pc.render(shape(segments=5), camera).drawing.to_svg()))
    assert np.abs(np.hypot(*(points - 500).T) - 400).max() <= 0.05


def test_a_patchs_edge_is_its_cubic():
    x, y = np.meshgrid(np.linspace(-1, 1, 4), np.linspace(-1, 1, 4))
    patch = pc.BezierPatch(np.dstack([x, y + np.array([0, 0.6, -0.6, 0]), 0 * x]), segments=2)
    camera = pc.Camera((0, 0, 9), (0, 0, 0), (0, 1, 0), height=4, size=(600, 600))
    points = svg_points(first_path(pc.render(patch, camera, "unlit").drawing.to_svg()))
    t = np.linspace(0, 1, 500)
    edge = np.column_stack([2 * t - 1, 1 + 1.8 * t * (1 - t) * (1 - 2 * t), 0 * t])
    true = camera.project(np.concatenate([edge, edge[::-1] - (0, 2, 0), edge[:1]]))[:, :2]
    assert distances_to(points, true).max() <= 0.05


def test_two_spheres_cross_in_their_circle():
    pair, camera = spheres([(-0.7, 0, 0), (0.7, 0, 0)]), pc.Camera((2, -9, 1), (0, 0, 0), size=(400, 400))
    drawing = pc.edges(pair, camera).select("intersection").drawing
    points = np.concatenate([svg_points(data) for data in re.findall(r' d="([^"]+)"', drawing.to_svg())])
    angles = np.linspace(0, 2 * np.pi, 999)
    circle = 0.51**0.5 * np.column_stack([0 * angles, np.cos(angles), np.sin(angles)])
    assert distances_to(points, camera.project(circle)[:, :2]).max() <= 0.05
    assert len(points) < 30 * 17


@pytest.mark.parametrize("method", ["zbuffer", "exact", "painter", "warnock", "ray"])
def test_every_method_tells_which_sphere_it_shows(method):
    centres, radii = crowd(12 if method == "painter" else 60)
    balls = spheres(centres, radii)
    true = nearest_spheres(pixel_centres(SMALL), SMALL, centres, radii).reshape(SMALL.size[::-1])
    found = pc.render(balls, SMALL, method=method).faces // balls.faces_each
    assert (found == true)[is_even(true)].all()
    assert (found != true).mean() < 0.004


def test_a_single_shape_keeps_its_face_numbers_and_colours():
    colors = np.random.default_rng(0).random((32, 3))
    scene = [pc.shapes.box(0.3), Sphere(0.4, segments=8, colors=colors).translated((0.5, 0.5, 0.5))]
    drawn, traced = (pc.render(scene, SMALL, "unlit", method) for method in ("zbuffer", "ray"))
    even = is_even(traced.faces)
    assert (drawn.faces == traced.faces)[even].all()
    assert (drawn.rgba == traced.rgba)[even].all()
    segments = pc.edges(scene[::-1], SMALL).segments
    on_box = segments.faces[:, 0] >= 32
    assert segments.faces.max() < 38
    assert (segments.vertices[~on_box] == -1).all()
    ends = pc.Scene(scene[::-1]).vertices[segments.vertices[on_box]]
    assert ends.size
    assert (ends.sum(axis=1) == segments.world[on_box].sum(axis=1)).all()


@pytest.mark.parametrize("seed", range(3))
def test_a_crowd_shows_the_nearest_sphere_although_many_get_no_mesh(seed):
    """Among them are lone spheres, which become discs, and hidden ones."""
    centres, radii = crowd(150, seed, 0.09)
    radii[0], centres[0] = 0.35, (0.8, 0.1, 0.6)
    colors = np.column_stack([np.arange(1, 151) / 255, np.zeros((150, 2))])
    scene = pc.Scene(spheres(centres, radii, colors))
    assert Solids(scene, SMALL).are_hidden.sum() > 5
    true = nearest_spheres(pixel_centres(SMALL), SMALL, centres, radii).reshape(SMALL.size[::-1])
    found = pc.render(scene, SMALL, "unlit", "exact").rgba[..., 0].astype(int) - 1
    assert (found == true)[is_even(true)].all()


@pytest.mark.parametrize("scale", [(1, 1, 1), (-1, 2, 0.5)])
def test_whole_meshes_are_closed_and_face_outward(scale):
    shapes = [spheres([(0, 0, 0)], 0.3), cylinders([(0, 0, 0)], [(0.6, 0, 0.8)], 0.3), Cone(0.3, 1)]
    for shape, volume in zip(shapes, np.pi * np.array([0.036, 0.09, 0.03]), strict=True):
        mesh = meshed_for_view(Solids(pc.Scene(shape.scaled(scale)), SMALL), 0.01, Needs(True, True)).scene
        assert (mesh.topology.face_counts == 2).all()
        assert np.linalg.det(mesh.triangles).sum() / 6 == pytest.approx(volume, rel=0.005)


@pytest.mark.parametrize("lights", [None, pc.Light((4, -9, 9), color=(1, 0.9, 0.7))])
@pytest.mark.parametrize("suffix", ["svg", "pdf", "png"])
def test_gradients_follow_the_light_without_seams(tmp_path, suffix, lights):
    xyz = np.array([(0, 0, 0), (1.5, 0, 0.3), (0.4, 0.2, 1.3)])
    parts = [spheres(xyz, 0.55, ["white", "red", "teal"]), cylinders(xyz[[0, 0]], xyz[1:], 0.15, "silver")]
    scene = pc.Scene([*parts, pc.shapes.box(0.8, colors="gold").translated((1.5, 0, -0.4))], lights=lights)
    picture = pc.render(scene, view=(0.3, -1, 0.3), size=(240, 240))
    paint = picture.drawing.items[0].paint
    assert isinstance(paint, GradientPaint)
    assert len(set(paint.charts.tolist()) - {-1}) == 5
    picture.drawing.save(path := tmp_path / f"a.{suffix}")
    if suffix == "png":
        drawn = pc.render(scene, picture.camera, method="exact").rgba / 255
    else:
        drawn = rasterize(path, picture.camera.size)
    traced = pc.render(scene, picture.camera, method="ray", shadows=False, samples=1)
    solids = np.searchsorted(np.cumsum([0, *[1152] * 3, 50, 50, *[1] * 6]), traced.faces, "right")
    errors = np.abs(255 * drawn - traced.rgba)[is_even(solids, 5) & (solids > 0), :3]
    assert errors.mean() <= 1.5
    assert errors.max() <= 16
    assert drawn[is_even(np.minimum(solids, 1), 5) & (solids > 0), 3].min() >= 0.99


@pytest.mark.parametrize("shininess", [8, 60])
def test_highlights_are_gradients_too(tmp_path, shininess):
    xyz, material = (
        [(0, 0, 0), (1.3, 0, 0.3), (0.4, 0.2, 1.3)],
        pc.Material(specular=0.7, shininess=shininess),
    )
    picture = pc.render(spheres(xyz, 0.55, ["#555", "red", "teal"], material=material), size=(200, 200))
    assert (picture.drawing.items[0].paint.charts >= 0).all()
    traced = pc.render(picture.scene, picture.camera, method="ray", shadows=False, samples=1)
    inside = is_even(traced.faces // 1152, 5) & (traced.faces >= 0)
    for name, transparency in ("a.svg", None), ("a.pdf", None), ("a.pdf", True):
        picture.save(tmp_path / name, transparency=transparency)
        errors = np.abs(255 * rasterize(tmp_path / name, (200, 200)) - traced.rgba)[inside, :3]
        assert errors.mean() <= 2
        assert errors.max() <= (24 if transparency else 16)  # PDFium moves a shading by half a pixel.


def test_a_molecule_is_small(tmp_path):
    picture = pc.render(lattice_molecule(), view=(1, -1.7, 0.8))
    picture.save(path := tmp_path / "a.pdf")
    assert path.stat().st_size <= 200_000
    assert len(picture.drawing.to_svg()) <= 175_000


def test_the_file_is_the_same_on_any_number_of_threads(tmp_path):
    for threads in 1, 3:
        pc.render(spheres(*crowd(200)), SMALL, threads=threads).save(tmp_path / f"{threads}.svg")
    assert (tmp_path / "1.svg").read_bytes() == (tmp_path / "3.svg").read_bytes()


def test_a_section_cuts_each_solid_in_a_round_cap():
    camera = pc.Camera((0, 0, 9), (0, 0, 0), height=2.5, size=(300, 300))
    drawing = pc.render(spheres([(0, 0, -0.6)], segments=8), camera, "lines", section="z=0").drawing
    (rim,) = (item.lines for item in drawing.items if item.name == "section")
    assert np.abs(np.hypot(*(rim.flattened(0.001).points - 150).T) - 96).max() <= 0.05


def test_a_sheet_has_true_circles(tmp_path):
    ezdxf = pytest.importorskip("ezdxf")
    pc.sheet(Cylinder(20, 30, segments=6), scale=1, dimensions=False).save(tmp_path / "a.dxf")
    radii = [circle.dxf.radius for circle in ezdxf.readfile(tmp_path / "a.dxf").query("CIRCLE")]
    assert max(radii) == pytest.approx(20, abs=1e-3)


def test_a_texture_runs_on_across_the_facets():
    globe = Sphere(0.5, material=pc.Material(np.indices((4, 8)).sum(axis=0) % 2 / 2))
    (mesh,) = meshed_for_view(Solids(pc.Scene(globe), SMALL), 0.01, Needs()).scene.meshes
    off_seam = ((mesh.uv > 0) & (mesh.uv < 1)).all(axis=1)
    pairs = np.unique(np.column_stack([mesh.corners, mesh.uv])[off_seam], axis=0)
    assert len(pairs) == len(np.unique(mesh.corners[off_seam])) > 2000


def test_flat_shading_shows_the_tessellation():
    shape = Sphere(segments=8, name="ball")
    first, second = (pc.render(own, SMALL, shading="flat").drawing for own in (shape, shape.tessellation()))
    assert first.to_svg() == second.to_svg()


def test_sets_are_shapes_in_scene_files(tmp_path):
    (tmp_path / "a.toml").write_text(
        '[[objects]]\nshape = "spheres"\ncentres = [[0, 0, 0], [2, 0, 0]]\nradii = [1, 0.5]\n'
        'colors = ["red", [0, 0, 1]]\ntranslate = [0, 0, 1]\n'
        '[[objects]]\nshape = "cylinders"\nstarts = [[0, 0, 1]]\nends = [[2, 0, 1]]\ncolor = "lime"\n'
    )
    camera = pc.Camera((1, -9, 1), (1, 0, 1), height=4, size=(40, 40))
    rgba = pc.render(pc.load(tmp_path / "a.toml"), camera, "unlit", "ray").rgba
    assert rgba[20, [10, 22, 30], :3].tolist() == [[255, 0, 0], [0, 255, 0], [0, 0, 255]]


def test_an_empty_set_draws_nothing():
    scene = [spheres(np.empty((0, 3))), cylinders(np.empty((0, 3)), np.empty((0, 3)))]
    assert not pc.render(scene, SMALL).drawing.items
    assert not pc.render(spheres([(99, 0, 0)]), SMALL).rgba.any()
    assert not pc.render(spheres([(99, 0, 0)]), SMALL, outline=True).drawing.items


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: spheres([(0, 0)]), "centres"),
        (lambda: spheres([(0, 0, 0)], [1, 2]), "radii must be one number or one for each of 1"),
        (lambda: spheres([(0, 0, 0)], 0), "radii must be positive"),
        (lambda: spheres([(0, 0, 0)], np.nan), "radii must be positive"),
        (lambda: spheres(np.eye(3), 1, ["red", "blue"]), "3 spheres"),
        (lambda: cylinders(np.eye(3), np.eye(3)[:2]), "equally many"),
        (lambda: cylinders(np.eye(3), np.eye(3)[[1, 1, 0]]), "cylinder 1 has no length"),
    ],
)
def test_mistakes_are_named(make, message):
    with pytest.raises(pc.InputError, match=message):
        make()
