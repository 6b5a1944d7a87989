"""Translucent faces that are too deep to peel: their layers against ray casts."""

import numpy as np
import pytest
import shapely
from oracles import deep_scenes
from oracles.hard_scenes import SQUARE, eight_views, random_triangles, soup
from oracles.pictures import on_white, rasterize, worst_error, wrong_pixels
from oracles.rays import RayOracle, random_points
from PIL import Image
from scipy.ndimage import grey_dilation, grey_erosion

import planecut as pc
from planecut.visibility.kernel import HIDDEN, OPAQUE, Visibility
from planecut.visibility.occluders import Occluders

pytestmark = pytest.mark.core


def woven(count):
    """Strips that make cycles, and never cross."""
    strip = np.array([(-1, 0.3, -0.02), (1, 0.3, 0.02), (1, 0.5, 0.02), (-1, 0.5, -0.02)])
    ring = [soup([strip]).rotated(120 * turn, (0, 0, 1)) for turn in range(3)]
    return [mesh.rotated(7 * i, (0, 0, 1)).translated((0, 0, i / 10)) for i in range(count) for mesh in ring]


def coplanar(count):
    shifts = np.random.default_rng(0).random((count, 3)) * (1, 1, 0)
    tilted = soup([SQUARE + shift for shift in shifts]).rotated(30, (1, 2, 0))
    return [tilted, random_triangles(10, 0, size=1)]


SCENES = {
    "panes": lambda: deep_scenes.panes(40),
    "voxels": lambda: deep_scenes.voxels(216),
    "touching": lambda: [pc.shapes.box().translated(place) for place in np.ndindex(5, 5, 5)],
    "spheres": lambda: [pc.shapes.sphere(1, segments=16).translated((i / 5, i % 3 / 4, 0)) for i in range(8)],
    "crossing": lambda: random_triangles(150, 1, size=1),
    "woven": lambda: woven(25),
    "coplanar": lambda: coplanar(50),
}


def rings_over(rings, points):
    """For each point, the (layer, face) of the rings that hold it, from the front."""
    polygons = [shapely.Polygon(ring) for ring in rings.paths.tolist()]
    inside, numbers = shapely.STRtree(polygons).query(shapely.points(points), "intersects")
    layers = np.where(rings.layers == OPAQUE, 1 << 30, rings.layers)
    found = [set() for _ in points]
    for point, number in zip(inside, numbers, strict=True):
        found[point] ^= {(layers[number], rings.faces[number])}
    return [sorted(own) for own in found]


def deep_view(name, view, opacity=0.1):
    scene = pc.Scene(SCENES[name]())
    opacities = np.where(np.random.default_rng(view).random(scene.face_count) < 0.02, 1, opacity)
    camera = pc.Camera.fit(scene, (0.5 - view, 0.3, 0.8), ortho=view == 1)
    visibility = Visibility(scene, camera, opacities=opacities)
    assert visibility.sort_if_deep(1 << 20, always=True)
    return scene, camera, opacities, visibility


@pytest.mark.parametrize("view", range(2))
@pytest.mark.parametrize("name", SCENES)
def test_layers_ascend_along_every_ray(name, view):
    scene, camera, opacities, visibility = deep_view(name, view, (0.1, 0.2)[view])
    points = random_points(camera, 1000)
    hits = RayOracle(scene, camera).all_hits(points)
    for point, found in enumerate(rings_over(visibility.rings(), points)):
        true = hits.faces[hits.rays == point]
        true = true[: np.append(opacities[true], 1).argmax() + 1].tolist()
        shown = [face for _, face in found]
        assert len({layer for layer, _ in found}) == len(found)
        assert shown == true


@pytest.mark.parametrize("name", ["panes", "crossing", "woven"])
def test_spans_and_points_go_between_the_faces(name):
    scene, camera, _, visibility = deep_view(name, 0, 0.25)
    segments = np.random.default_rng(0).uniform(*scene.bounds, (12, 2, 3))
    spans = visibility.among_rings(visibility.spans(segments), segments)
    spans = spans.take(spans.layers != HIDDEN)
    start, end = segments[spans.segments].transpose(1, 0, 2)
    points = start + (end - start) * spans.intervals.mean(axis=1, keepdims=True)
    counts = visibility.layers_of(points)
    over = rings_over(visibility.rings(), camera.project(points)[:, :2])
    for layers in (spans.layers, visibility.points_among_rings(counts, points)):
        before = [sum(own < layer for own, _ in found) for found, layer in zip(over, layers, strict=True)]
        assert before == counts.tolist()
    assert counts.max() > 3


@pytest.mark.parametrize("name", ["panes", "voxels", "spheres"])
def test_sheets_that_do_not_cross_stay_whole_and_in_one_layer(name):
    scene = pc.Scene(deep_scenes.SCENES[name]({"panes": 60, "voxels": 216, "spheres": 12}[name]))
    camera = pc.Camera.fit(scene, (0.5, 0.3, 0.8))
    rings = Visibility(scene, camera, opacities=scene.face_colors[:, 3]).rings()
    assert len(rings.faces) == len(np.unique(rings.faces))
    bodies = rings.faces // scene.objects[0].face_count
    assert len(np.unique(np.column_stack([bodies, rings.layers]), axis=0)) <= 2 * len(scene.objects)


@pytest.mark.parametrize("opacity", [0.3, 0.6])
def test_a_sheet_that_overlaps_itself_shows_no_seam(opacity, monkeypatch, tmp_path):
    angles = np.linspace(0, 60 * np.pi, 721)
    rim = np.column_stack([np.cos(angles), np.sin(angles), angles / 12])
    quads = 2 * np.arange(720)[:, None] + [0, 1, 3, 2]
    ramp = pc.Mesh(
        np.stack([rim * (0.3, 0.3, 1), rim * (3, 3, 1)], 1).reshape(-1, 3), quads, (0, 0, 0, opacity)
    )
    scene = pc.Scene(ramp)
    camera = pc.Camera.fit(scene, (0.5, 0.3, 0.4), size=(500, 500))
    drawn, true = sorted_and_peeled(scene, camera, monkeypatch, tmp_path)
    is_plain = grey_dilation(true[..., 0], size=3) - grey_erosion(true[..., 0], size=3) < 1.5 / 255
    assert is_plain[true[..., 0] < 0.9].mean() > 0.5
    assert np.abs(drawn - true)[is_plain].max() < 3.5 / 255


@pytest.mark.parametrize("suffix", ["png", "svg", "pdf"])
def test_a_heap_of_crossing_glass_shows_no_hairlines(suffix, monkeypatch, tmp_path):
    """Each pane covers the page, so the picture is of one shade."""
    monkeypatch.setattr(Visibility, "is_sorted", property(lambda own: own.sort_if_deep(1 << 20, always=True)))
    random, black = np.random.default_rng(0), (0, 0, 0, 0.5)
    panes = [soup([SQUARE * 9], black).rotated(25, random.normal(size=3)) for _ in range(2)]
    aside = soup(pc.Scene(random_triangles(1200, 0, size=0.3)).triangles / 9 + (0.8, 0.8, 3), black)
    camera = pc.Camera((0, 0, 9), (0, 0, 0), up=(0, 1, 0), size=(100, 100), height=2)
    picture = pc.render([*panes, aside], camera, "unlit", background="white")
    picture.drawing.save(path := tmp_path / f"a.{suffix}")
    shown = np.asarray(Image.open(path)) / 255 if suffix == "png" else on_white(rasterize(path, camera.size))
    assert np.abs(shown[30:98, 2:70, 0] - 0.5**2).max() < 4 / 255


def sorted_and_peeled(scene, camera, monkeypatch, folder, **options):
    assert Visibility(scene, camera, opacities=scene.face_colors[:, 3]).is_sorted
    pc.render(scene, camera, "unlit", **options).save(folder / "sorted.svg")
    monkeypatch.setattr(Visibility, "is_sorted", False)
    pc.render(scene, camera, "unlit", **options).save(folder / "peeled.svg")
    return (on_white(rasterize(folder / f"{name}.svg", camera.size)) for name in ("sorted", "peeled"))


def test_shallow_glass_is_peeled():
    scene = pc.Scene(deep_scenes.spheres(2))
    assert not Visibility(scene, eight_views(scene)[0], opacities=scene.face_colors[:, 3]).is_sorted


def test_an_assembly_of_glass_has_no_more_layers_than_it_is_deep():
    plate = pc.shapes.box((12, 12, 1))
    pins = [
        pc.shapes.cylinder(0.4, 3).translated((x, y, 0)) for x in range(-5, 6, 2) for y in range(-5, 6, 2)
    ]
    scene = pc.Scene([plate, pc.shapes.torus(4, 1).translated((0, 0, 0.7)), *pins])
    rings = Visibility(scene, pc.Camera.fit(scene), opacities=np.full(scene.face_count, 0.4)).rings()
    assert rings.layers.max() < 16


def test_the_facets_of_a_bolt_do_not_cross_those_of_its_hole():
    def wall(count):
        tube = pc.shapes.cylinder(1, count / 20, segments=count)
        sides = [face for face in tube.faces if len(face) == 4]
        glass = pc.Mesh(tube.vertices, sides, (0, 0, 1, 0.4), normals=tube.vertices * (1, 1, 0))
        return glass.with_cad_faces(np.zeros(count, int))

    scene = pc.Scene([wall(48), wall(61)])
    camera = pc.Camera((9, 1, 0.5), (0, 0, 0), size=(200, 200), height=3)
    rings = Occluders.of(scene, camera, scene.face_colors[:, 3]).visibility.rings()
    over = rings_over(rings, np.column_stack([np.linspace(45.1, 155.1, 300), np.full(300, 97.3)]))
    assert {tuple(scene.face_parts[face] for _, face in found) for found in over} == {(1, 0, 1, 0)}


def test_the_picture_is_right_and_the_same_on_any_number_of_threads(tmp_path):
    colors = np.column_stack([np.random.default_rng(0).random((100, 3)), np.full(100, 0.2)])
    scene = pc.Scene(soup(pc.Scene(random_triangles(100, 2, size=1)).triangles, colors))
    camera = pc.Camera.fit(scene, (0.5, 0.3, 0.8), size=(160, 160))
    pictures = [pc.render(scene, camera, "unlit", threads=threads) for threads in (1, 3)]
    assert pictures[0].drawing.to_svg() == pictures[1].drawing.to_svg()
    pictures[0].save(tmp_path / "a.svg")
    assert wrong_pixels(tmp_path / "a.svg", scene, camera, shaded=False) == []


@pytest.mark.parametrize("outline", [False, True])
def test_edges_lines_and_dots_look_as_they_do_when_peeled(outline, monkeypatch, tmp_path):
    apart = pc.Scene(deep_scenes.voxels(125))
    cubes = pc.Mesh(apart.vertices, apart.corners.reshape(-1, 4), (1, 0.6, 0, 0.3), edges=True)
    dots = pc.Points(np.random.default_rng(0).uniform(0, 4, (20, 3)), size=3)
    scene = pc.Scene([cubes, dots, pc.Lines([[(-1, 0, 0.1), (5, 4, 3.7)]], width=2)])
    camera = pc.Camera.fit(scene, (0.5, 0.3, 0.8), size=(300, 300))
    drawn, true = sorted_and_peeled(scene, camera, monkeypatch, tmp_path, outline=outline)
    assert np.abs(drawn - true).mean() < 1.5 / 255
    assert worst_error(drawn, true) < 0.25
