"""A part's group in an SVG, as an editor changes it."""

from collections import Counter
from functools import cache
from xml.etree import ElementTree

import numpy as np
import pytest
from oracles.deep_scenes import SCENES
from oracles.journals import assembly, edited, left_behind, part_of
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
    "crossing": [
        pc.shapes.box(colors="#3070e066", name="blue"),
        pc.shapes.box(colors="#e0303080", name="red").translated((0.5, 0.3, 0.3)),
        pc.shapes.box(colors="gold", name="core").scaled(0.4).with_edges("#00000080"),
        pc.Lines([[(-1, 0, 0), (1.3, 0.2, 0.2)]], "green", name="wire", width=3, hidden=True),
        pc.Points([(0, 0, 0.3), (0, 0, 0.8), (0, -0.8, 0)], "purple", name="dots", size=7),
    ],
}
woven = cache(lambda name: pc.render(WOVEN[name], outline=True, hidden=True, size=SIZE))


def groups_in(svg):
    return Counter(part_of(own) for own in ElementTree.fromstring(svg) if own.tag.endswith("}g"))


def assert_unchanged(picture, path):
    picture.save(path)
    truth = painted(picture.drawing, (400, 300)) / 255
    truth[..., :3] *= truth[..., 3:]
    drawn = rasterize(path, SIZE, 2)
    assert 255 * np.abs(drawn - truth).mean() < 1
    assert np.percentile(excess(on_white(truth), on_white(drawn)), 99.9) < 0.1


@pytest.mark.parametrize("name", WOVEN)
def test_lines_and_dots_are_one_group_and_the_picture_is_the_same(name, tmp_path):
    assert_unchanged(woven(name), path := tmp_path / "a.svg")
    groups = groups_in(path.read_text())
    assert set(groups) == set(woven(name).scene.part_names)
    assert all(count == 1 for part, count in groups.items() if part in ("plate", "pin", "wire", "dots"))


def glass(kind):
    random, box = np.random.default_rng(3), pc.shapes.box()
    turned = [box.rotated(90 * random.random(), random.normal(size=3)) for _ in range(2)]
    meshes = {
        "nested": [box.scaled(size) for size in (1, 0.7, 0.4)],
        "crossing": [own.translated(random.random(3) * 0.8) for own in turned],
        "alike": [own.translated(random.random(3) * 0.8) for own in turned],
        "apart": [box.translated((1.1 * (n % 2), 1.1 * (n // 2), 0)) for n in range(4)],
        "deep": [box.scaled((1, 1, 0.01)).translated((0, 0, n / 70)) for n in range(17)],
    }[kind]
    colors = np.full((len(meshes), 4), 0.05 if kind == "deep" else 0.4)
    colors[:, :3] = 0.3 if kind == "alike" else random.random((len(meshes), 3))
    return [mesh.recolored(colors[n]).named(f"p{n}") for n, mesh in enumerate(meshes)]


@pytest.mark.parametrize(
    ("kind", "outline", "most", "edit"),
    [
        ("nested", False, 2, None),
        ("nested", True, 2, ("display", "none")),
        ("crossing", False, 3, ("opacity", "0")),
        ("alike", False, 3, ("transform", "translate(0 999)")),
        ("apart", True, 1, ("display", "none")),
        ("deep", True, 1, None),
    ],
)
def test_glass_goes_as_if_it_had_never_been_there(kind, outline, most, edit, tmp_path):
    parts = glass(kind)
    shown = pc.render(parts, view=(1, -1.7, 0.8), outline=outline, size=SIZE)
    assert_unchanged(shown, path := tmp_path / "a.svg")
    assert max(groups_in(path.read_text()).values()) == most
    for gone in parts[8:9] or parts[:2]:
        rest = [part for part in parts if part is not gone]
        pc.render(rest, shown.camera, outline=outline).save(truth := tmp_path / "b.svg")
        error = np.abs(rasterize(edited(path, gone.name, edit), SIZE) - rasterize(truth, SIZE))
        assert np.percentile(error, 99.8) < (0.08 if outline else 0.03)  # Lines overlap where they were cut.
        assert error.max() < (0.3 if outline else 0.08)


def test_labels_arrows_and_solid_caps_go_in_their_parts_groups(tmp_path):
    scene = [
        pc.shapes.box(colors="gold", name="core").scaled(0.6),
        ball(1, "#3070e066", "shell"),
        pc.shapes.box((0.4, 0.4, 1.5), colors="teal", name="rod").translated((0.3, 0.1, 0)),
        pc.Label((0, 0, 0), "core $x^2$", name="core", background="white"),
        pc.Arrow((0, 0, 0), (0.3, -0.6, 0.1), name="core", color="red"),
        pc.Label((0.2, 0.1, 0.5), "rod", name="rod", color="blue"),
        pc.Points([(0, 0, -0.6), (0, -2, 0)], "green", name="dots", symbol="square"),
    ]
    shown = pc.render(scene, size=SIZE, section="z=0.2 except shell", caps="solid")
    assert_unchanged(shown, path := tmp_path / "a.svg")
    assert groups_in(path.read_text()) == dict.fromkeys(["core", "shell", "rod", "dots"], 1)


@pytest.mark.parametrize("alpha", [0.3, 0.6, 0.85])
@pytest.mark.parametrize("shades", [1, 2])
@pytest.mark.parametrize("suffix", ["svg", "pdf"])
def test_glass_in_two_items_meets_without_a_seam(alpha, shades, suffix, tmp_path):
    left = Paths.of([[(0, 0), (13, 0), (21, 20), (0, 20)], [(0, 20), (21, 20), (29, 40), (0, 40)]])
    right = Paths.of([[(13, 0), (40, 0), (40, 40), (29, 40)]])
    colors = np.array([(0, 0, 0, alpha), (0, 0, (shades - 1) / 255, alpha)])
    halves = [
        Fills(rings, SolidPaint(colors[: len(rings)]), np.zeros(len(rings), int), (name,))
        for rings, name in ((left, "left"), (right, "right"))
    ]
    pc.Drawing((40, 40), halves).save(path := tmp_path / f"a.{suffix}")
    assert np.abs(on_white(rasterize(path, (40, 40))) - (1 - alpha)).max() < 4 / 255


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


def test_a_wire_through_a_deep_stack_leaves_each_pane_one_group():
    wire = pc.Lines([[(0, 0, -0.2), (1, 1, 1.2)]], "red", name="wire")
    groups = groups_in(pc.render([*SCENES["panes"](60), wire], outline=True, size=SIZE).drawing.to_svg())
    assert {count for part, count in groups.items() if part != "wire"} == {1}


def test_layers_that_alternate_stay_at_their_depth():
    square = Paths.of([[(0, 0), (9, 0), (9, 9), (0, 9)]])
    paints = [SolidPaint(np.array([color])) for color in ((1, 0, 0, 0.1), (0, 0, 1, 0.1))]
    layers = [Fills(square, paints[n % 2], np.array([n % 2]), ("a", "b")) for n in range(100)]
    root = ElementTree.fromstring(pc.Drawing((9, 9), layers).to_svg())
    assert "".join(map(part_of, root)) == "ab" * 50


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
    groups = groups_in(pc.render(scene, size=SIZE).drawing.to_svg())
    assert groups == {"decal": 1, "both": 1, "plain": 1}
