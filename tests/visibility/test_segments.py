"""Segments and points in the kernel, against ray casts, and as they are painted."""

import numpy as np
import pytest
from oracles.hard_scenes import SQUARE, eight_views, hard_scene, random_triangles, soup
from oracles.pictures import on_white, rasterize
from oracles.rays import faces_before

import planecut as pc
from planecut.visibility.kernel import HIDDEN, Visibility

pytestmark = pytest.mark.core

ABOVE = pc.Camera((0, 0, 5), (0, 0, 0), height=4, size=(100, 100))


@pytest.mark.parametrize("seed", range(8))
def test_layers_match_ray_casts(seed):
    random = np.random.default_rng(seed)
    scene = pc.Scene(random_triangles(30, seed, size=0.7))
    camera = eight_views(scene)[seed]
    opacities = random.choice([0.5, 1], scene.face_count)
    segments = random.uniform(-2, 2, (60, 2, 3))
    visibility = Visibility(scene, camera, opacities=opacities)
    spans = visibility.spans(segments)

    start, end = segments[spans.segments].transpose(1, 0, 2)
    for fraction in (0.02, 0.5, 0.98):
        points = start + (end - start) * (spans.intervals @ (1 - fraction, fraction))[:, None]
        before = faces_before(scene, camera, points)
        true = np.where(before[:, opacities == 1].any(axis=1), HIDDEN, before.sum(axis=1))
        assert spans.layers.tolist() == true.tolist() == visibility.layers_of(points).tolist()
    ends = start[:, None] + (end - start)[:, None] * spans.intervals[..., None]
    assert spans.ends == pytest.approx(camera.project(ends)[..., :2], abs=1e-6)
    same = np.diff(spans.segments) == 0
    assert (spans.intervals[1:, 0] == spans.intervals[:-1, 1])[same].all()
    assert (np.diff(spans.layers) != 0)[same].all()


def test_a_segment_is_clipped_behind_the_eye_and_at_the_border():
    camera = pc.Camera((0, 0, 0), (0, 1, 0), fov=90, size=(100, 100))
    segments = np.array([[(1.0, -3, 0), (1, 5, 0)], [(0, -1, 0), (1, -2, 0)]])
    spans = Visibility(pc.Scene(), camera).spans(segments)
    assert spans.segments.tolist() == [0]
    assert spans.intervals == pytest.approx(np.array([[0.5, 1]]))
    assert spans.ends == pytest.approx(np.array([[(100, 50), (60, 50)]]))


@pytest.mark.parametrize("seed", range(4))
def test_a_line_on_a_surface_wins_unless_it_is_outranked(seed):
    random = np.random.default_rng(seed)
    turn = {"angle": random.uniform(0, 60), "axis": random.normal(size=3)}
    face = soup([SQUARE]).rotated(**turn)
    scene = pc.Scene(pc.Mesh(face.vertices.astype(np.float32), face.faces))
    ends = pc.Points(np.column_stack([random.uniform(-1, 1, (40, 2)), np.zeros(40)])).rotated(**turn)
    segments = ends.vertices.astype(np.float32).astype(float).reshape(-1, 2, 3)
    visibility = Visibility(scene, ABOVE)
    assert (
        visibility.spans(segments).layers.tolist()
        == visibility.spans(segments, ranks=1).layers.tolist()
        == [0] * 20
    )
    assert visibility.spans(segments, ranks=0).layers.tolist() == [HIDDEN] * 20


def test_no_line_shows_through_t_junctions():
    scene, _ = hard_scene("t_junctions")
    wall, behind = scene.meshes
    camera = pc.Camera.fit(scene, scene.face_normals[0] + (0.1, 0, 0))
    weights = np.random.default_rng(0).dirichlet(np.ones(4), (300, 2))
    assert (
        Visibility(pc.Scene(wall), camera).spans(weights @ behind.vertices).layers.tolist() == [HIDDEN] * 300
    )


@pytest.mark.parametrize("suffix", ["svg", "pdf"])
def test_lines_and_dots_are_painted_in_depth_order(tmp_path, suffix):
    path = tmp_path / f"picture.{suffix}"
    scene = [
        soup([SQUARE * 0.4], "black").translated((-1, 0, 0)),
        soup([SQUARE * 0.4], (1, 1, 1, 0.5)).translated((1, 0, 0)),
        pc.Lines([(-1.8, 0.2, -1), (0, 0.2, -1), (1.8, 0.2, -1)], "red", width=4),
        pc.Lines([(-1.8, -0.2, 0), (1.8, -0.2, 0)], "blue", width=4),
        pc.Points([(-1, 0, -1), (-0.56, 0, -1), (0, 1, 1)], "lime", size=8),
        pc.Points([(0, 1, 0)], "red", size=8),
    ]
    pc.render(scene, ABOVE, "unlit").save(path)
    pixels = on_white(rasterize(path, ABOVE.size))
    expected = {
        (25, 45): (0, 0, 0),  # The line passes behind the opaque face,
        (50, 45): (1, 0, 0),
        (75, 45): (1, 0.5, 0.5),  # and under the translucent one.
        (25, 55): (0, 0, 1),  # The other lies on both.
        (75, 55): (0, 0, 1),
        (25, 50): (0, 0, 0),  # A dot whose centre is hidden is gone,
        (33, 50): (0, 1, 0),  # and one whose centre shows is whole.
        (50, 25): (0, 1, 0),  # The nearer of two is on top.
    }
    for (x, y), color in expected.items():
        assert pixels[y, x] == pytest.approx(color, abs=0.01), (x, y)


@pytest.mark.parametrize("width", 10.0 ** -np.arange(7, 14))
def test_a_sliver_never_hides_its_own_side(width):
    random = np.random.default_rng(0)
    for _ in range(20):
        start, end, aside = random.uniform(-1, 1, (3, 3))
        corners = np.array([start, end, 0.4 * start + 0.6 * end + width * aside])
        spans = Visibility(pc.Scene(pc.Mesh(corners, [[0, 1, 2]])), ABOVE).spans(corners[None, :2])
        assert spans.layers.tolist() == [0]
