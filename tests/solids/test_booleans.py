import numpy as np
import pytest

import planecut as pc

RED, BLUE = pc.shapes.box(2).recolored("red"), pc.shapes.sphere().translated((1, 0.5, 0.3)).recolored("blue")


@pytest.mark.parametrize(
    ("combine", "rule"),
    [(pc.union, np.logical_or), (pc.difference, np.greater), (pc.intersection, np.logical_and)],
)
def test_a_point_is_inside_as_logic_says_and_faces_keep_their_colours(combine, rule):
    result, points = combine(RED, BLUE), np.random.default_rng(0).uniform(-2, 2, (2000, 3))
    inside = [pc.BSPTree(solid).contains(points) for solid in (result, RED, BLUE)]
    assert np.array_equal(inside[0], rule(*inside[1:]))
    is_on_box = np.isclose(np.abs(pc.Scene(result).triangles.mean(axis=1)).max(axis=1), 1, atol=1e-12, rtol=0)
    assert np.array_equal(result.colors[:, 0] == 1, is_on_box)


def test_parts_stay_closed_and_named():
    plates = pc.Scene([RED.named("top"), RED.translated((0, 0, -2)).named("bottom")])
    drilled = pc.difference(plates, pc.shapes.box((1, 1, 9)))
    assert {name: pc.BSPTree(drilled[name]).volume for name in drilled.part_names} == pytest.approx(
        {"top": 6, "bottom": 6}
    )


def test_nothing_left_and_no_inside():
    assert pc.intersection(RED, RED.translated((9, 0, 0))).face_count == 0
    with pytest.raises(pc.InputError, match="operand 2 is not a closed solid: 4 boundary edges"):
        pc.union(RED, pc.Mesh(RED.vertices, RED.faces[1:]))


def test_a_level_of_detail_has_fewer_triangles_and_stays_near():
    ring = pc.Scene(pc.shapes.torus(segments=48, tube_segments=24).named("ring"))
    tree, camera = pc.BSPTree(ring), pc.Camera.fit(ring, size=(100, 100), ortho=True)
    assert 150 < len(tree.level_of_detail(300).triangles) <= 300
    coarse = tree.level_of_detail(camera)
    assert (coarse.part_names, len(coarse.triangles) < len(ring.triangles) / 2) == (("ring",), True)
    assert pc.Index(coarse).closest(ring.vertices).distances.max() * camera.focal_length <= 1
