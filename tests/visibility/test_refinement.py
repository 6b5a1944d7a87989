import pickle

import numpy as np
import pytest
from scipy.spatial import KDTree

import planecut as pc
from planecut.display_list.curves import flattened
from planecut.display_list.items import Strokes
from planecut.display_list.seams import merged_whole
from planecut.geometry.paths import closed
from planecut.options.settings import settings_of
from planecut.scene.transforms import rotation, scaling, translation
from planecut.visibility import refinement
from planecut.visibility.view_breps import fine_for_view

pytest.importorskip("OCP")
import cad_parts as cad
from oracles.exact_lines import samples

MAJOR, MINOR = 9, 3
TOWARD = np.array([0, -0.6, 0.8])


def contour(turns):
    """The outer outline of the torus, seen from TOWARD."""
    spokes = np.column_stack([np.cos(turns), np.sin(turns), 0 * turns])
    rises = np.arctan(-spokes @ TOWARD / TOWARD[2])[:, None]
    return spokes * (MAJOR + MINOR * np.cos(rises)) + np.outer(MINOR * np.sin(rises), (0, 0, 1))


def close_up(height, place=None):
    """A camera, and the true outline in it."""
    place = np.eye(4) if place is None else place
    points = contour(0.7 + np.linspace(-1, 1, 40_000) * height / 6) @ place[:3, :3].T + place[:3, 3]
    target = points[len(points) // 2]
    eye = target + 99 * place[:3, :3] @ TOWARD
    camera = pc.Camera(eye, target, size=(300, 300), height=height)
    return camera, camera.project(points)[:, :2]


def worst(lines, true):
    points = samples(lines)
    points = points[((points > 1) & (points < 299)).all(axis=1)]
    assert len(points) > 1000
    return KDTree(true).query(points)[0].max()


def lines_of(items):
    return [
        line for item in items if isinstance(item, Strokes) for line in flattened(item.lines, 0.005).tolist()
    ]


@pytest.fixture(scope="module")
def torus():
    return pc.Scene(cad.torus(MAJOR, MINOR))


def rim_of(picture):
    (fills,) = picture.drawing.items
    rings = flattened(fills.rings, 0.005)
    return closed(merged_whole(rings, np.zeros(len(rings), np.int32), 1)[0]).tolist()


@pytest.mark.parametrize(("height", "is_spline"), [(1, False), (0.01, False), (0.2, True)])
def test_a_close_up_has_the_true_outline(torus, height, is_spline):
    scene = pc.Scene(cad.as_splines(cad.torus(MAJOR, MINOR))) if is_spline else torus
    camera, true = close_up(height)
    edges = pc.edges(scene, camera)
    assert (len(edges.visible), len(edges.hidden)) == (1, 0)
    assert worst(lines_of(edges.drawing.items), true) < 0.25
    assert worst(rim_of(pc.render(scene, camera, style="unlit")), true) < 0.25
    assert edges.model.scene.face_count < 1.5 * scene.face_count
    assert edges.model.scene.topology.closure


def test_a_part_is_refined_after_moves_and_pickling(torus, caplog):
    place = translation((40, -7, 3)) @ rotation(35, (1, 2, 3)) @ scaling((-2, 1, 0.7))
    whole = pc.Scene([torus.meshes[0].named("ring"), pc.shapes.box(999)])
    scene = pickle.loads(pickle.dumps(whole.transformed(place).recolored("red")["ring"]))
    assert len(scene.meshes[0].brep.body) < 2000
    camera, true = close_up(0.2, place)
    assert worst(rim_of(pc.render(scene, camera, style="unlit")), true) < 0.25

    (damaged,) = scene.meshes
    damaged.brep = damaged.brep._replace(body=damaged.brep.body[:40])
    assert pc.edges(damaged, camera).model.scene.face_count == scene.face_count
    assert "facets of a CAD model may show" in caplog.text


@pytest.mark.parametrize("method", ["zbuffer", "ray"])
def test_face_numbers_are_those_of_the_scene(method):
    shape = cad.cut(cad.box(60, 40, 5), cad.cylinder(4, 9, (20, 20, -1)))
    scene = pc.Scene([pc.shapes.box().translated((99, 0, 0)), shape])
    camera = pc.Camera((22.8, 22.8, 50), (22.8, 22.8, 5), (0, 1, 0), size=(100, 100), height=1)
    faces = pc.render(scene, camera, method=method).faces
    x, y = 22.8 + (np.indices((100, 100))[::-1] - 49.5) / 100 * np.reshape([1, -1], (2, 1, 1))
    outside = 100 * (np.hypot(x - 20, y - 20) - 4)
    assert ((faces >= 0) == (outside > 0))[np.abs(outside) > 0.25].all()
    starts = np.stack([x, y, 0 * x + 9], axis=-1)[outside > 0.25]
    assert (faces[outside > 0.25] == pc.Index(scene).cast(starts, (0, 0, -1)).faces).all()
    segments = pc.edges(scene, camera).segments
    gaps = (
        scene.triangles[np.searchsorted(scene.triangle_faces, segments.faces)] - segments.world[:, :1, None]
    )
    assert np.linalg.norm(gaps, axis=3).min(axis=2).max() < 1


def test_a_rim_that_moves_across_slivers_inverts_none():
    holes = [cad.cylinder(4, 9, (x, 4.02, -1)) for x in (30, 38.03, 250)]
    scene = pc.Scene(cad.cut(cad.box(300, 8.04, 2), *holes))
    fine = fine_for_view(scene, pc.Camera.fit(scene, size=(200_000, 200_000), ortho=True), settings_of({}))
    top = fine.triangles[fine.corner_normals[::3, 2] > 0.9]
    areas = np.cross(top[:, 1] - top[:, 0], top[:, 2] - top[:, 0])[:, 2] / 2
    assert areas.min() >= 0
    assert areas.sum() == pytest.approx(300 * 8.04 - 48 * np.pi, abs=0.02)
    assert fine.topology.closure


def test_the_work_is_bounded(torus, monkeypatch):
    monkeypatch.setattr(refinement, "_MOST_ADDED", 3000)
    fine = fine_for_view(torus, pc.Camera.fit(torus, size=(10**6, 10**6)), settings_of({}))
    assert 2500 < fine.face_count - torus.face_count <= 3000


def test_outlines_and_sections_follow_the_surface(torus):
    (ring,) = pc.outline(torus, "front").rings
    assert np.abs(np.hypot((np.abs(ring[:, 0]) - MAJOR).clip(0), ring[:, 1]) - MINOR).max() < 5e-4
    (ring,) = pc.section(torus, "y=7").rings
    assert np.abs(np.hypot(np.hypot(ring[:, 0], 7) - MAJOR, ring[:, 1]) - MINOR).max() < 5e-4


def test_a_detail_is_as_true_as_its_scale_needs(torus):
    point = (MAJOR + MINOR * 0.6, 0, MINOR * 0.8)
    detail = pc.Detail(point, 0.2, zoom=50)
    sheet = pc.sheet(torus, views=["front"], scale=5, annotations=[detail], dimensions=False)
    box = sheet.views["detail B"]
    points = samples(lines_of(item for item in sheet.items if item.name == "silhouette")) - box.centre
    points = points[np.hypot(*points.T) < 51]
    assert len(points) > 900
    assert np.abs(np.hypot(*(points + 250 * MINOR * np.array([0.6, -0.8])).T) - 250 * MINOR).max() < 0.09
