"""`pc.visible` against exact areas, on a grid so small that nearly every scene is degenerate."""

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from oracles.hard_scenes import soup
from oracles.rational import visible_areas
from oracles.views import crossing_edges, ring_areas

import planecut as pc

pytestmark = pytest.mark.core

SIZE = (96, 96)
CAMERAS = [
    pc.Camera((0, 0, 5), (0, 0, 0), height=6, size=SIZE),
    pc.Camera((0, 0, 5), (0, 0, 0), height=2, size=SIZE),  # The picture's border runs along the grid.
    pc.Camera((0, 0, 0.5), (0, 0, 0), height=6, size=SIZE),  # Faces pass behind the eye.
    pc.Camera((0, 0, 4), (0, 0, 0), fov=90, size=SIZE),
    pc.Camera((0, 0, 1), (0, 0, 0), fov=120, size=SIZE),  # The eye is a point of the grid.
    pc.Camera((4, -4, 4), (0, 0, 0), height=7, size=SIZE),
    pc.Camera((3, -4, 2), (0, 0, 0), fov=60, size=SIZE),
]
# Boundaries may move by 0.001 px, and a face's are rarely longer than the picture's border.
AREA_TOLERANCE = 0.001 * 4 * SIZE[0]

coordinates = st.integers(-2, 2)
points = st.tuples(coordinates, coordinates, coordinates)
cameras = st.sampled_from(CAMERAS)
quick = settings(
    max_examples=100, deadline=None, derandomize=True, database=None, phases=[Phase.generate, Phase.shrink]
)


def triangles_of(corners):
    return st.lists(st.tuples(corners, corners, corners), min_size=2, max_size=6)


@st.composite
def on_two_planes(draw):
    """Triangles of which many are coplanar, and which cross the rest along one line."""
    flat = np.array(draw(triangles_of(st.tuples(coordinates, coordinates))))
    slopes = np.array(draw(st.tuples(*[st.tuples(st.integers(-1, 1), st.integers(-1, 1))] * 2)))
    planes = draw(st.lists(st.integers(0, 1), min_size=len(flat), max_size=len(flat)))
    return np.dstack([flat, np.einsum("tki,ti->tk", flat, slopes[planes])])


@st.composite
def sharing_corners(draw):
    return draw(triangles_of(st.sampled_from(draw(st.lists(points, min_size=4, max_size=6, unique=True)))))


def check(triangles, camera):
    scene = pc.Scene(soup(triangles))
    view = pc.visible(scene, camera)
    assert view.areas == pytest.approx(np.array(visible_areas(scene, camera), float), abs=AREA_TOLERANCE)
    assert ring_areas(view, scene.face_count) == pytest.approx(view.areas, abs=1e-6)
    assert crossing_edges(view).tolist() == []


@quick
@given(triangles_of(points), cameras)
def test_any_triangles(triangles, camera):
    check(triangles, camera)


@quick
@given(on_two_planes(), cameras)
def test_coplanar_triangles(triangles, camera):
    check(triangles, camera)


@quick
@given(sharing_corners(), cameras)
def test_triangles_that_share_corners(triangles, camera):
    check(triangles, camera)
