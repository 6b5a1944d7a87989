"""A part's group in an SVG, as an editor changes it."""

from functools import cache
from xml.etree import ElementTree

import numpy as np
import pytest
from oracles.deep_scenes import SCENES
from oracles.journals import assembly, edited, left_behind
from oracles.pictures import excess, on_white, rasterize
from scipy.ndimage import binary_erosion

import planecut as pc
from planecut.display_list.items import Fills
from planecut.display_list.paints import SolidPaint
from planecut.geometry.paths import Paths
from planecut.writers.canvas import rasterize as painted

SIZE = (200, 150)
picture = cache(lambda outline: assembly(SIZE, outline=outline))


@pytest.mark.parametrize(
    ("name", "outline", "edit"),
    [
        ("box", False, ("display", "none")),
        ("box", True, None),
        ("ring", True, ("transform", "translate(0 999)")),
        ("ball", True, None),
        ("field", True, ("opacity", "0")),
    ],
)
def test_a_part_leaves_nothing_behind_and_takes_nothing_else(name, outline, edit, tmp_path):
    assert left_behind(picture(outline), name, tmp_path / "a.svg", edit) == 0


def test_a_part_fades_evenly(tmp_path):
    picture(True).save(path := tmp_path / "a.svg")
    faces, scene = picture(True).faces, picture(True).scene
    own = binary_erosion(
        (faces >= 0) & (scene.face_parts[faces] == scene.part_names.index("ring")), iterations=3
    )
    assert rasterize(edited(path, "ring", ("opacity", "0.4")), SIZE)[own, 3] == pytest.approx(0.4, abs=0.02)


@pytest.mark.parametrize("outline", [False, True])
def test_parts_join_without_seams_and_spare_each_others_lines(outline, tmp_path):
    picture(outline).save(path := tmp_path / "a.svg")
    drawn, truth = rasterize(path, SIZE, 2), painted(picture(outline).drawing, (400, 300)) / 255
    truth[..., :3] *= truth[..., 3:]
    inside = binary_erosion(truth[..., 3] > 0.99, iterations=4)
    assert 1 - drawn[inside, 3].mean() < 1e-3
    assert 255 * np.abs(drawn - truth)[inside].mean() < 2
    assert np.percentile(excess(on_white(truth), on_white(drawn)), 99.9) < 0.15


def ball(radius, color, name):
    return pc.shapes.sphere(radius=radius, colors=color, name=name)


WOVEN = {
    "pin": [
        pc.shapes.box(colors="tan", name="plate").scaled((2, 2, 0.3)),
        pc.shapes.cylinder(radius=0.3, height=1.6, colors="lightblue", name="pin"),
    ],
    "nested": [ball(1, "#3070e066", "outer"), ball(0.6, "#e0303080", "inner")],
    "crossing": [
        pc.shapes.box(colors="#3070e066", name="blue"),
        pc.shapes.box(colors="#e0303080", name="red").translated((0.5, 0.3, 0.3)),
        pc.shapes.box(colors="gold", name="core").scaled(0.4).with_edges("#00000080"),
        pc.Lines([[(-1, 0, 0), (1.3, 0.2, 0.2)]], "green", name="wire", width=3, hidden=True),
        pc.Points([(0, 0, 0.3), (0, 0, 0.8), (0, -0.8, 0)], "purple", name="dots", size=7),
    ],
}
woven = cache(lambda name: pc.render(WOVEN[name], outline=True, hidden=True, size=SIZE))


@pytest.mark.parametrize("name", WOVEN)
def test_each_part_is_one_group_and_the_picture_is_the_same(name, tmp_path):
    woven(name).save(path := tmp_path / "a.svg")
    groups = [own.get("id") for own in ElementTree.parse(path).getroot() if own.tag.endswith("}g")]
    assert sorted(groups) == sorted(woven(name).scene.part_names)
    truth = painted(woven(name).drawing, (600, 450)) / 255
    truth[..., :3] *= truth[..., 3:]
    drawn = rasterize(path, SIZE, 3)
    assert 255 * np.abs(drawn - truth).mean() < 1
    assert np.percentile(excess(on_white(truth), on_white(drawn)), 99.9) < 0.1


@pytest.mark.parametrize("edit", [None, ("display", "none"), ("transform", "translate(0 999)")])
def test_glass_inside_glass_leaves_no_trace(edit, tmp_path):
    woven("nested").save(path := tmp_path / "a.svg")
    pc.render(WOVEN["nested"][0], woven("nested").camera, outline=True).save(alone := tmp_path / "b.svg")
    error = np.abs(rasterize(edited(path, "inner", edit), SIZE) - rasterize(alone, SIZE)).max(axis=2)
    assert np.percentile(error, 97) < 0.02  # Beside the seams between its layers.
    assert error.max() < 0.2


@pytest.mark.parametrize(("gone", "kept"), [("plate", "pin"), ("pin", "plate")])
def test_hidden_lines_go_with_their_part_and_leave_no_gaps(gone, kept, tmp_path):
    shown = woven("pin")
    shown.save(path := tmp_path / "a.svg")
    parts = np.where(shown.faces >= 0, shown.scene.face_parts[shown.faces], -1)
    inside = binary_erosion(parts == shown.scene.part_names.index(kept), iterations=2)
    drawn = rasterize(edited(path, gone, ("display", "none")), SIZE)
    assert drawn[inside, 3].min() > 0.98
    own = [item for item in shown.drawing.items if item.name != gone]
    truth = painted(pc.Drawing(SIZE, own), SIZE) / 255
    assert np.percentile(np.abs(drawn - truth)[inside], 99.5) < 0.1


def test_layers_too_deeply_woven_stay_at_their_depth():
    square = Paths.of([[(0, 0), (9, 0), (9, 9), (0, 9)]])
    paints = [SolidPaint(np.array([color])) for color in ((1, 0, 0, 0.1), (0, 0, 1, 0.1))]
    layers = [Fills(square, paints[n % 2], np.array([n % 2]), ("a", "b")) for n in range(100)]
    assert "<use" in pc.Drawing((9, 9), layers[:6]).to_svg()
    assert "<use" not in pc.Drawing((9, 9), layers).to_svg()


@pytest.mark.parametrize(("name", "count"), [("panes", 10), ("voxels", 27)])
def test_outlined_glass_grows_with_its_faces(name, count):
    small, large = (
        len(pc.render(SCENES[name](n), shading="flat", outline=True).drawing.to_svg())
        for n in (count, 8 * count)
    )
    assert large < 12 * small


def test_each_radial_gradient_has_its_own_circle_for_inkscape():
    root = ElementTree.fromstring(picture(False).drawing.to_svg())
    used = [own for own in root.iter() if own.tag.endswith("radialGradient") and len(own)]
    assert used
    assert all((own.get("cx"), own.get("cy"), own.get("r")) == ("0", "0", "1") for own in used)


@pytest.mark.parametrize("lines", [{}, {"outline": True}, {"outline": True, "hidden": True}])
def test_strips_name_only_their_neighbours_and_look_the_same(lines, tmp_path):
    """The boxes of a stack's plates all meet."""
    drawings = [
        pc.render(SCENES["plates"](count), size=(400, 400), shading="flat", **lines).drawing
        for count in (20, 40)
    ]
    if "hidden" not in lines:
        assert len(drawings[1].to_svg()) < 2.4 * len(drawings[0].to_svg())
    drawings[0].save(path := tmp_path / "a.svg")
    drawn, truth = rasterize(path, (400, 400)), painted(drawings[0], (400, 400)) / 255
    truth[..., :3] *= truth[..., 3:]
    assert 1 - drawn[binary_erosion(truth[..., 3] > 0.99, iterations=3), 3].mean() < 2e-3
    assert np.percentile(excess(on_white(truth), on_white(drawn)), 99.9) < 0.15


def test_a_part_with_textured_and_plain_faces_is_one_group():
    material = pc.Material(texture=pc.Texture(np.full((2, 2, 3), 200, np.uint8)))
    square = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)])
    decal = pc.Mesh(square, [(0, 1, 2, 3)], uv=square[:, :2], material=material)
    both = [decal.named("both"), pc.shapes.box(name="both")]
    scene = [
        pc.shapes.box(name="plain").translated((-2, 0, 0)),
        both,
        decal.named("decal").translated((1, 0, 0)),
    ]
    root = ElementTree.fromstring(pc.render(scene, size=SIZE).drawing.to_svg())
    assert [own.get("id") for own in root if own.tag.endswith("}g")] == ["decal", "both", "plain"]
