import io
from collections import deque

import numpy as np
import pytest

import planecut as pc
from planecut import limits
from planecut.scene.objects import distinct_names

SQUARE = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0], [99, 99, 99]]


def quad(name=None, color="red"):
    return pc.Mesh(SQUARE, [[0, 1, 2, 3]], color, name)


def test_faces_are_numbered_in_the_order_given():
    triangle = pc.Mesh(SQUARE, [[0, 1, 2]], "blue", "b").translated((0, 0, 1))
    scene = pc.Scene([quad("a"), pc.Points([[0, 0, -2]]), [pc.Scene(triangle), quad("a")], quad()])
    assert scene.triangle_faces.tolist() == [0, 0, 1, 2, 2, 3, 3]
    assert scene.triangles[2, :, 2].tolist() == [1, 1, 1]
    assert scene.face_colors[:, 2].tolist() == [0, 1, 0, 0]
    assert scene.face_meshes.tolist() == [0, 1, 2, 3]
    assert [scene.part_names[part] for part in scene.face_parts] == ["a", "b", "a", "mesh-4"]
    assert scene.bounds.tolist() == [[0, 0, -2], [1, 1, 1]]  # Without the vertex that no face uses.


def test_a_made_up_name_joins_no_real_part():
    assert len(pc.Scene([quad(), quad("mesh-0")]).part_names) == 2
    assert distinct_names(["a", "a", "a (2)", "a"]) == ["a", "a (3)", "a (2)", "a (4)"]


def test_an_empty_scene():
    scene = pc.Scene()
    assert (scene.triangles.shape, scene.face_colors.shape) == ((0, 3, 3), (0, 4))
    assert scene.face_normals.shape == scene.corner_normals.shape == (0, 3)
    assert not scene.bounds.any()


def test_up_and_unit_come_from_the_scenes_within():
    model = pc.Scene(quad(), up=(0, 2, 0), unit="mm")
    whole = pc.Scene([quad(), model]).transformed(np.eye(4))
    assert (whole.up.tolist(), whole.unit) == ([0, 1, 0], "mm")
    assert pc.Scene(model, unit="m").bounds.tolist() == model.bounds.tolist()


@pytest.mark.parametrize(("unit", "size"), [(None, 1), ("mm", 1), ("cm", 0.1), ("in", 1 / 25.4)])
def test_scenes_in_different_units_are_converted(unit, size):
    scene = pc.Scene([pc.Scene(quad(), unit="mm"), quad(), pc.Scene(quad(), unit="in")], unit=unit)
    assert scene.unit == (unit or "mm")
    assert [mesh.vertices[1, 0] for mesh in scene.meshes] == pytest.approx([size, 1, 25.4 * size])


@pytest.mark.parametrize("height", [None, 3])
def test_cameras_and_lamps_are_converted_with_their_scene(height):
    camera = pc.Camera((3, -4, 2), (0.1, 0, 0), size=(30, 30), height=height)
    lights = [pc.Light((1, -1, 2)), pc.Light(direction=(1, 0, 0), intensity=0.2)]
    model = pc.Scene(pc.shapes.box(), lights=lights, cameras={"own": camera}, unit="m")
    whole = pc.Scene([pc.Scene(unit="mm"), model])
    assert whole.bounds[1].tolist() == [500] * 3
    difference = pc.render(whole, whole.cameras["own"]).rgba.astype(int) - pc.render(model, camera).rgba
    assert np.abs(difference).max() <= 1


def test_moving_objects_are_converted_too():
    still, moving = pc.Scene(quad(), unit="mm"), pc.Scene([quad(), pc.Lines(SQUARE[:3])], unit="cm")
    camera = pc.Camera.fit([still, moving], size=(30, 30))
    frame = pc.Rasterizer(still, [moving]).draw(camera, [np.eye(4)])
    assert np.array_equal(frame.rgba, pc.render([still, moving], camera, method="zbuffer").rgba)


class Workplane:
    """Like a CAD part, which is iterated for its children and may have none."""

    def __iter__(self):
        return iter(())


@pytest.mark.parametrize("thing", [Workplane(), {}, {"a": quad()}, io.StringIO(), b"", np.empty(0), None])
@pytest.mark.parametrize(
    "take", [pc.Scene, pc.render, pc.sheet, pc.Index, lambda it: pc.Scene([quad(), [it]])]
)
def test_what_is_not_understood_is_refused_by_its_own_name(thing, take):
    with pytest.raises(pc.InputError, match=rf"not (\w+\.)?{type(thing).__name__};"):
        take(thing)


def test_any_plain_container_holds_objects():
    for objects in ({"a": quad()}.values(), {quad()}, deque([quad()]), map(quad, "a")):
        assert pc.Scene(objects).face_count == 1


def test_scenes_move_as_meshes_do():
    scene = pc.Scene(quad(), up=(0, 1, 0)).scaled(2).rotated(90).translated((0, 0, 1))
    assert (scene.bounds.tolist(), scene.up.tolist()) == ([[-2, 0, 1], [0, 2, 1]], [0, 1, 0])


@pytest.mark.parametrize(
    "arguments",
    [{"objects": "a.obj"}, {"objects": [3]}, {"objects": np.eye(3)}, {"unit": "ell"}, {"up": (0, 0, 0)}],
)
def test_bad_scenes(arguments):
    with pytest.raises(pc.InputError):
        pc.Scene(**arguments)


def test_the_face_limit_counts_all_meshes(monkeypatch):
    monkeypatch.setattr(limits, "MAX_FACES", 2)
    with pytest.raises(pc.LimitError):
        pc.Scene([quad()] * 3)


def test_a_lamp_keeps_its_true_width_in_another_unit():
    lit = pc.Scene(lights=pc.Light((0, 0, 2), size=0.5), unit="m")
    assert pc.Scene([pc.Scene(unit="mm"), lit]).lights[0].size == 500
