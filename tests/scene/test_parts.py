import numpy as np
import pytest

import planecut as pc

RED = (1, 0, 0, 1)


@pytest.fixture
def scene():
    names = ["plate", "bolt 1", "bolt [2]", None, "plate"]
    boxes = [pc.shapes.box(name=name).translated((2 * i, 0, 0)) for i, name in enumerate(names)]
    objects = [*boxes, pc.Lines([(0, 0, 0), (1, 1, 1)], name="bolt axis")]
    return pc.Scene(
        objects, up=(0, 1, 0), unit="mm", lights=pc.Light((1, 2, 3)), camera=pc.Camera.fit(objects)
    )


def test_a_part_is_a_scene_in_the_same_setting(scene):
    plate = scene["plate"]
    assert plate.face_count == 12
    assert plate.bounds[:, 0].tolist() == [-0.5, 8.5]
    assert (plate.unit, plate.lights, plate.camera) == ("mm", scene.lights, scene.camera)
    assert plate.up.tolist() == [0, 1, 0]
    assert scene["mesh-3"].part_names == ("mesh-3",)
    assert "plate" in scene
    assert "nut" not in scene


def test_select_keeps_the_order_and_takes_brackets_as_text(scene):
    assert scene.select("bolt*").part_names == ("bolt 1", "bolt [2]", "bolt axis")
    assert scene.select("bolt [2]", "bolt ?", "* 1").part_names == ("bolt 1", "bolt [2]")


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda scene: scene["bolt*"], "no part is named 'bolt.': the scene has 'plate', "),
        (lambda scene: scene.select("plate", "Bolt*"), "no part matches 'Bolt"),
        (lambda scene: scene.recolored("red", "nut"), "no part matches 'nut'"),
        (lambda scene: scene.select(), "needs a part's name"),
        (lambda scene: scene[0], "must be text"),
        (lambda scene: scene.select(["plate"]), "must be text"),
    ],
)
def test_mistakes_are_named(scene, ask, message):
    with pytest.raises(pc.InputError, match=message):
        ask(scene)


def test_a_scene_is_recoloured_whole_or_by_part(scene):
    marked = scene.recolored("red", "bolt*")
    assert (marked.face_colors == RED).all(axis=1)[::6].tolist() == [False, True, True, False, False]
    assert (marked.lines[0].colors == RED).all()
    assert marked.part_names == scene.part_names
    assert (scene.recolored("red").face_colors == RED).all()
    assert not (scene.face_colors == RED).all(axis=1).any()


def test_a_new_colour_replaces_a_texture_and_keeps_the_shine():
    ball = pc.exact_shapes.Sphere(material=pc.Material(np.zeros((2, 2)), specular=0.5, alpha_mode="opaque"))
    assert not ball.colors[:, :3].any()
    glass = ball.translated((1, 0, 0)).recolored((1, 0, 0, 0.5))
    assert (glass.colors == (1, 0, 0, 0.5)).all()
    assert glass.material.specular == 0.5
    assert type(glass) is type(ball)


def test_geometry_takes_the_colours_that_its_constructor_does():
    box, greys = pc.shapes.box(), np.linspace(0, 1, 8).repeat(3).reshape(8, 3)
    assert (box.recolored(greys).colors == pc.shapes.box(colors=greys).colors).all()
    assert box.recolored(greys).recolored("red").vertex_colors is None
    assert (pc.Points(box.vertices).recolored(greys).colors[:, :3] == greys).all()
    with pytest.raises(pc.InputError, match="one for each of 1 polylines"):
        pc.Lines(box.vertices).recolored(greys)
