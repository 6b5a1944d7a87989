from collections import defaultdict

import numpy as np
import pytest

import planecut as pc
from planecut.geometry import topology
from planecut.geometry.topology import Topology, weld
from planecut.scene.shapes import box


@pytest.mark.parametrize("colliding", [False, True])
def test_weld_matches_a_dictionary(monkeypatch, colliding):
    if colliding:
        monkeypatch.setattr(topology, "_LONG_SORT", 0)
        monkeypatch.setattr(topology, "_MIXERS", np.zeros(3, np.uint64))
    points = np.random.default_rng(0).choice([0.0, -0.0, 1, np.nextafter(1, 2), -1, 1e-300], (500, 3))
    numbers = {}
    expected = [numbers.setdefault(tuple(point), len(numbers)) for point in points.tolist()]
    unique, places = weld(points)
    assert places.tolist() == expected
    assert np.array_equal(unique[places], points)


@pytest.mark.parametrize("seed", range(5))
def test_edges_match_a_dictionary(seed):
    generator = np.random.default_rng(seed)
    faces = [generator.permutation(14)[: generator.integers(3, 6)].tolist() for _ in range(25)]
    sides = defaultdict(list)
    for number, face in enumerate(faces):
        for a, b in zip(face, face[1:] + face[:1], strict=True):
            sides[min(a, b), max(a, b)].append((number, 1 if a < b else -1))
    found = pc.Scene(pc.Mesh(generator.random((14, 3)), faces)).topology
    edges = sorted(sides)
    assert found.edges.tolist() == list(map(list, edges))
    assert found.edge_faces.tolist() == [([face for face, _ in sides[edge]] + [-1])[:2] for edge in edges]
    assert found.windings.tolist() == [sum(way for _, way in sides[edge]) for edge in edges]
    assert np.array_equal(found.edges[found.corner_edges, 1 - found.forward], found.corners)


def test_reasons():
    cube = box(1)
    vertices, faces = cube.vertices, cube.faces.tolist()

    def reason(*meshes):
        return pc.Scene(meshes).topology.closure.reason

    assert reason(*(pc.Mesh(vertices[face], [range(4)]) for face in faces)) is None
    assert reason(pc.Mesh(vertices, [*faces, [0, 1, 1], [2, 2, 2]])) is None
    assert reason(pc.Mesh(vertices, [[face[0], *face] for face in faces])) is None
    assert reason(pc.Mesh(vertices, faces[1:])) == "4 boundary edges"
    assert reason(pc.Mesh(vertices, [faces[0][::-1], *faces[1:]])) == "inconsistent winding at 4 edges"
    assert reason(cube, cube.translated((1, 1, 0))) == "1 non-manifold edge"
    assert reason() == "no faces"


def test_groups_keep_touching_solids_apart():
    scene = pc.Scene([box(1), box(1).translated((1, 0, 0))])
    assert scene.topology.closure.balanced
    assert not scene.topology.closure
    assert Topology(scene.vertices, scene.corners, scene.offsets, scene.face_parts).closure
