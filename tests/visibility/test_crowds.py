"""Stacks and slivers, where the kernel skips most of the faces that overlap."""

import numpy as np
import pytest
from oracles.deep_scenes import SCENES
from oracles.hard_scenes import eight_views
from oracles.rays import faces_before, random_points
from oracles.views import beside_edges, wrong_points

import planecut as pc
from planecut.visibility.kernel import HIDDEN, Visibility

S = pc.shapes


def crossing_pipes():
    """They pass through each other, so a bundle is in front only in part."""
    pipe = S.cylinder(0.3, 6, segments=32)
    return [pipe.rotated(90, (1, 0.4 * i, 0.1 * i)).translated((0.1 * i, 0, 0.25 * i)) for i in range(3)]


def crossing_fans():
    upper, lower = SCENES["fan"](120)
    return [upper, lower.rotated(25, (1, 0.3, 0)).translated((0, 0, 0.3))]


def coil():
    """One bundle that lies over itself."""
    angles = np.linspace(0, 3.2 * np.pi, 300)
    ways = np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
    rails = np.stack([0.2 * ways, ways], axis=1) + np.outer(angles / 20, (0, 0, 1))[:, None]
    ramp = pc.Mesh(
        rails.reshape(-1, 3),
        [[i, i + 1, i + 3] for i in range(0, 598, 2)] + [[i, i + 3, i + 2] for i in range(0, 598, 2)],
    )
    return [ramp, S.box((1.5, 0.3, 0.02)).translated((0, 0, 0.2))]


def grid(x, y, z):
    corners = np.arange(x.size).reshape(x.shape)[:-1, :-1].reshape(-1, 1)
    cells = corners + np.array([0, 1, len(x) + 1, 0, len(x) + 1, len(x)])
    return pc.Mesh(np.stack([x, y, z], axis=-1).reshape(-1, 3), cells.reshape(-1, 3))


def terraces():
    """From above, their edges coincide, and so link sheets at different depths."""
    x, y = np.meshgrid(*[np.arange(17) / 16] * 2)
    return [grid(x + right, y, 0 * x + up) for right, up in ((0, 0.5), (1, -0.5), (0.5, 0), (0.25, -0.1))]


def waves():
    """Fine sheets that cross, and one that lies over both."""
    x, y = np.meshgrid(*[np.linspace(0, 1, 24)] * 2)
    return [grid(x, y, np.sin(5 * x) / 9), grid(x, y, np.cos(4 * y) / 9), grid(x / 2, y, 0.3 + x * y / 9)]


def strays():
    """A few long slivers, over and through a fine sheet."""
    x, y = np.meshgrid(*[np.linspace(0, 1, 40)] * 2)
    ends = np.random.default_rng(0).random((12, 2, 3)) * (1, 1, 0.3) - (0, 0, 0.1)
    corners = np.concatenate([ends, ends[:, :1] + (0.005, 0.005, 0)], axis=1)
    return [grid(x, y, np.sin(5 * x) / 20), pc.Mesh(corners.reshape(-1, 3), np.arange(36).reshape(-1, 3))]


CROWDS = {make.__name__: make for make in (crossing_pipes, crossing_fans, coil, terraces, waves, strays)} | {
    name: lambda name=name, size=size: SCENES[name](size)
    for name, size in {"pipes": 6, "fan": 200, "plates": 40, "fins": 40, "twisted": 30, "holes": 9}.items()
}


def cameras_of(scene):
    views = eight_views(scene)
    return [views[0], views[3], views[6], pc.Camera.fit(scene, "top", ortho=True, size=views[0].size)]


@pytest.mark.parametrize("name", CROWDS)
def test_faces_match_ray_casts(name):
    scene = pc.Scene(CROWDS[name]())
    for camera in cameras_of(scene):
        view = pc.visible(scene, camera)
        points = np.vstack([random_points(camera, 300), beside_edges(view, camera, 300)])
        assert wrong_points(view, scene, camera, points).tolist() == [], camera


@pytest.mark.parametrize(
    "name", ["pipes", "crossing_pipes", "fan", "crossing_fans", "coil", "plates", "twisted"]
)
def test_segments_match_ray_casts(name):
    scene, random = pc.Scene(CROWDS[name]()), np.random.default_rng(0)
    segments = random.uniform(*scene.bounds, (12, 2, 3))
    for camera in cameras_of(scene)[::2]:
        spans = Visibility(scene, camera).spans(segments)
        start, end = segments[spans.segments].transpose(1, 0, 2)
        for fraction in (0.02, 0.51, 0.98):
            points = start + (end - start) * (spans.intervals @ (1 - fraction, fraction))[:, None]
            assert (spans.layers == HIDDEN).tolist() == faces_before(scene, camera, points).any(
                axis=1
            ).tolist()


@pytest.mark.core
@pytest.mark.parametrize("name", ["pipes", "crossing_fans", "waves"])
def test_any_thread_count_gives_the_same_bytes(name):
    scene = pc.Scene(CROWDS[name]())
    camera, results = pc.Camera.fit(scene), set()
    for threads in 1, 4:
        visibility = Visibility(scene, camera, threads=threads)
        spans = visibility.spans(np.ascontiguousarray(scene.triangles[:, :2]))
        results.add((visibility.rings().paths.points.tobytes(), spans.intervals.tobytes()))
    assert len(results) == 1
