"""Single-sided and glowing materials, in every method."""

import numpy as np
import pytest

import planecut as pc
from planecut.writers.canvas import rasterize

ONE_SIDE = pc.Material(single_sided=True)
METHODS = ["exact", "zbuffer", "painter", "warnock", "ray", "painter vectors"]
ABOVE, BELOW = (pc.Camera((0, 0, z), (0, 0, 0), (0, 1, 0), size=(21, 21)) for z in (9, -9))
RED, GREEN, BLUE = [255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255]


def square(color, z=0, facing=1, material=ONE_SIDE, size=1, **more):
    corners = [(size * x, size * y, z) for x, y in [(-1, -1), (1, -1), (1, 1), (-1, 1)]]
    return pc.Mesh(corners, [[0, 1, 2, 3][::facing]], color, material=material, **more)


def pixels(scene, camera, method, **options):
    picture = pc.render(scene, camera, method=method.split()[0], **options)
    return rasterize(picture.drawing, camera.size, 1) if "vectors" in method else picture.rgba


@pytest.mark.parametrize("method", METHODS)
def test_a_back_is_not_drawn_and_hides_nothing(method):
    def centre(scene, camera):
        return pixels(scene, camera, method, style="unlit")[9, 11].tolist()

    pair = [square("lime"), square("red", facing=-1)]
    assert (centre(pair, ABOVE), centre(pair, BELOW)) == (GREEN, RED)
    assert centre(square("red"), BELOW)[3] == 0
    assert centre([square("blue", material=None), square("red"), square("red", -1)], BELOW) == BLUE
    assert centre([square("red", -1), pc.Points([(0, 0, 0)], "blue", size=9)], BELOW) == BLUE


@pytest.mark.parametrize("method", METHODS[:5])
def test_faces_keep_their_numbers(method):
    scene = [square("red", 1, -1), square("lime")]
    assert pc.render(scene, ABOVE, method=method).faces[10, 10] == 1
    assert pc.visible(scene, ABOVE).areas[0] == 0


@pytest.mark.parametrize(
    "options",
    [
        {"style": "technical"},
        {"style": "technical", "section": "x"},
        {"section": "x", "outline": True},
        {"style": "wireframe", "method": "zbuffer"},
        {"style": "lines", "method": "zbuffer"},
        {"shadows": True},
        {"method": "ray"},
    ],
)
def test_solids_look_the_same_with_one_side(options):
    def picture(material):
        solids = [
            pc.shapes.box((3, 3, 0.3)),
            pc.shapes.sphere(0.8),
            pc.shapes.box(1).translated((1, 1, 0.65)),
        ]
        scene = pc.Scene([mesh.restyled("tan", None, material) for mesh in solids])
        return pc.render(scene, pc.Camera.fit(scene, size=(64, 64)), **options).rgba.astype(int)

    assert np.abs(picture(ONE_SIDE) - picture(pc.Material())).max() <= 2


def test_a_back_has_no_lines():
    assert (len(pc.edges(square("red"), ABOVE).visible), len(pc.edges(square("red"), BELOW).visible)) == (
        1,
        0,
    )
    behind = pc.edges([square("red", -1), square("red", facing=-1, size=0.5)], BELOW)
    assert set(behind.segments.faces[:, 0]) == {1}
    assert not behind.hidden
    assert not pc.render(square("red"), BELOW, style="lines", method="zbuffer").rgba[..., 3].any()


def test_a_section_keeps_the_sides():
    pair = [square("lime"), square("red", facing=-1)]
    assert pc.render(pair, ABOVE, style="unlit", section="+x=0.9").rgba[10, 9].tolist() == GREEN


@pytest.mark.parametrize("method", ["exact", "ray"])
def test_a_back_casts_its_shadow_but_not_on_its_own_front(method):
    def centre(*meshes):
        scene = pc.Scene(meshes, lights=pc.Light(direction=(0, 0, 1)))
        return pixels(scene, ABOVE, method, shadows=True)[9, 11, 0]

    assert centre(square("white"), square("white", 1, -1)) == round(0.43 * 255)
    assert centre(square("white"), square("white", facing=-1)) == 255


def test_a_mirrored_moving_object_keeps_its_front():
    frames = pc.Rasterizer([], [square("red")], style="unlit")
    assert frames.draw(ABOVE, [np.diag([-1, 1, 1, 1])]).rgba[10, 10].tolist() == RED
    assert frames.draw(ABOVE, [np.diag([1, 1, -1, 1])]).rgba[10, 10, 3] == 0


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("normals", [None, [(0, 0, 1)] * 4])
@pytest.mark.parametrize("emission", [0.5, 1])
def test_emission_needs_no_light(method, normals, emission):
    mesh = square((1, 0.4, 0), material=pc.Material(emission=emission), normals=normals)
    scene = pc.Scene(mesh, lights=pc.Light(direction=(0, 0, -1)))
    expected = 255 * np.array([1, 0.4, 0]) * (emission + (1 - emission) * 0.43)
    assert np.allclose(pixels(scene, ABOVE, method)[9, 11], [*expected, 255], atol=1)
