"""What is kept over an edit gives the answers that working it out afresh does."""

from copy import copy

import numpy as np
import pytest

import planecut as pc

box = pc.shapes.box_between


@pytest.mark.parametrize("options", [{}, {"leaf_size": 4}, {"reserve": [(0, 0, 0), (3, 3, 3)]}])
@pytest.mark.parametrize("dimensions", [2, 3])
def test_the_order_numbers_fragments_as_the_arrays_do(options, dimensions):
    rng = np.random.default_rng(0)

    def thing():
        low = rng.uniform(0, 6, 3)
        return box(low, low + rng.uniform(0.2, 3, 3)) if dimensions == 3 else rng.uniform(0, 9, (3, 2, 2))

    if "reserve" in options:
        options = {"reserve": np.array(options["reserve"])[:, :dimensions]}
    tree = pc.BSPTree(pc.demo("building") if dimensions == 3 else rng.uniform(0, 9, (90, 2, 2)), **options)
    things = [tree.insert(thing()) for _ in range(3)]
    for _ in range(12):
        eye = rng.uniform(-5, 12, dimensions)
        for _ in range(rng.integers(1, 4)):
            tree.order(eye)
            tree.move(things[rng.integers(3)], rng.normal(size=dimensions))
            if rng.random() < 0.3:
                tree.remove(things.pop(0))
                things.append(tree.insert(thing()))
        order, afresh = tree.order(eye), copy(tree).snapshot()
        assert np.array_equal(order, afresh.layout.fragments_among(afresh.layout.piece_order(eye)))


def test_solids_in_a_room_as_they_move():
    room = box((-9, -9, -9), (9, 9, 9))
    inward = pc.Mesh(room.vertices, room.corners.reshape(-1, 4)[:, ::-1])
    tree, rng = pc.BSPTree([inward, box((-1, -1, -1), (1, 1, 1))]), np.random.default_rng(1)
    centres = {1: np.zeros(3), tree.insert(box((2, -1, -1), (4, 1, 1))): np.array([3.0, 0, 0])}
    points = rng.uniform(-4, 4, (500, 3))
    for number in (2, 2, 1, 2, 1):
        tree.move(number, offset := rng.normal(size=3))
        centres[number] += offset
        inside = np.any([np.abs(points - centre).max(axis=1) < 1 for centre in centres.values()], axis=0)
        assert np.array_equal(pc.motion.overlaps(tree, points), inside)
        assert np.array_equal(tree.contains(points), inside)
