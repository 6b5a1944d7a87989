"""Tints, lights with a size, and faces that shed light, against closed forms."""

import numpy as np
import pytest

import planecut as pc
from planecut.options.settings import settings_of
from planecut.raytrace.world import World

box = pc.shapes.box_between
FLOOR = pc.Mesh([(-9, -9, 0), (9, -9, 0), (9, 9, 0), (-9, 9, 0)], [[0, 1, 2, 3]], colors="white")


def seen(scene, x=0.0, height=0.5, **options):
    """The RGB straight below a point."""
    camera = pc.Camera((x, 0, height), (x, 0, 0), up=(0, 1, 0), height=1e-3, size=(4, 4))
    return pc.render(scene, camera, method="ray", **options).rgba[..., :3].mean(axis=(0, 1)) / 255


def square(z, half, **options):
    """It faces down."""
    corners = [(-half, -half, z), (-half, half, z), (half, half, z), (half, -half, z)]
    return pc.Mesh(corners, [[0, 1, 2, 3]], **options)


@pytest.mark.parametrize(("tint", "expected"), [(1, (1, 0.5, 0)), (0, (1, 1, 1))])
def test_metal_tints_its_mirror_image(tint, expected):
    gold = square(0, 1, colors=(0.8, 0.4, 0), material=pc.Material(reflectivity=1, tint=tint))
    assert seen(gold, background="white") == pytest.approx(expected, abs=0.005)


def test_glass_tints_what_is_behind_it_and_its_shadow():
    slab, glass = box((-1, -1, 1), (1, 1, 1.1)), pc.Material(refractive_index=1.0001)
    pane = pc.Mesh(slab.vertices, slab.corners.reshape(-1, 4), colors=(1, 0.25, 0.25, 0), material=glass)
    assert seen([FLOOR, pane], height=3, style="unlit") == pytest.approx((1, 0.25, 0.25), abs=0.005)
    scene = pc.Scene([FLOOR, pane], lights=pc.Light(direction=(0, 0, 1)))
    assert seen(scene) == pytest.approx(0.43 + 0.57 * np.array([1, 0.25, 0.25]), abs=0.005)


@pytest.mark.parametrize("light", [pc.Light((0, 0, 100), size=2), pc.Light(direction=(0, 0, 1), size=1.146)])
@pytest.mark.parametrize("part", [-1.2, -0.5, 0, 0.5, 1.2])
def test_the_penumbra_of_an_edge_is_a_segment_of_a_disc(light, part):
    scene, cut = pc.Scene([FLOOR, box((-9, -9, 1), (0, 9, 1.001))], lights=light), np.clip(part, -1, 1)
    shown = 1 - (np.arccos(cut) - cut * np.sqrt(1 - cut**2)) / np.pi
    assert seen(scene, part / 100, samples=16) == pytest.approx([0.43 + 0.57 * shown] * 3, abs=0.015)


def test_a_glowing_square_gives_its_form_factor():
    lamp = square(1, 1, colors="white", material=pc.Material(radiance=1))
    scene = pc.Scene([FLOOR, lamp], lights=pc.Light(direction=(0, 0, -1)))
    form_factor = 4 / np.pi * np.arctan(0.5**0.5) * 0.5**0.5
    assert seen(scene, samples=16) == pytest.approx([(0.43**2.2 + form_factor) ** (1 / 2.2)] * 3, abs=0.01)


def test_the_cornell_box(shared):
    camera = pc.Camera((0, 1, 3.6), (0, 1, 0), up=(0, 1, 0), fov=42, size=(36, 36))
    rgb = (
        pc.render(pc.load(shared / "models/CornellBox-Original.obj"), camera, method="ray").rgba[..., :3]
        / 255
    )
    left, right = rgb[2, 6], rgb[2, 29]  # Of the ceiling, which only bounced light reaches.
    assert min(left.max(), right.max()) > 0.15
    assert left[0] / left[1] > 1.05 * right[0] / right[1]
    assert rgb[5, 18, 0] == 1


@pytest.mark.parametrize("count", [1, 3, 40])
def test_a_stack_of_tinted_panes_filters_a_shadow_once_each_even_through_edges(count):
    glass = pc.Material(refractive_index=1.5)
    corners = [(x, y, 1 + z) for z in range(count) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
    panes = pc.Mesh(corners, np.arange(4 * count).reshape(-1, 4), colors=(1, 0.64, 0.25, 0.1), material=glass)
    world = World(pc.Scene(panes), pc.Camera((9, 9, 9), (0, 0, 0)), settings_of({"method": "ray"}))
    starts = np.array([(0.3, 0.1, 0), (0, 0, 0), (5, 0, 0)], float)  # The second is under both diagonals.
    passed = world.transmittance(starts, np.tile((0.0, 0, 1), (3, 1)), np.full(3, np.inf))
    expected = (0.9 * np.array([1, 0.8, 0.5])) ** count
    np.testing.assert_allclose(passed, [expected, expected, (1, 1, 1)], rtol=1e-9)
