"""Labels, arrows, angle marks and dimensions."""

import io
import pickle

import numpy as np
import pypdfium2
import pytest
import resvg_py
import shapely
from PIL import Image

import planecut as pc
from planecut.display_list import Fills, Strokes, Text
from planecut.display_list.lettering import baseline_of

FRONT = pc.Camera((0, -10, 0), (0, 0, 0), size=(400, 400), height=4)  # 100 pixels to a unit.
WALL = pc.Mesh([(0, -1, -1), (1, -1, -1), (1, -1, 1), (0, -1, 1)], [(0, 1, 2, 3)], "white")


def items(scene, kind, name, camera=FRONT, **options):
    drawn = pc.render(scene, camera, **options).drawing.items
    return [i for i in drawn if isinstance(i, kind) and name in (i.names if kind is Fills else [i.name])]


def region(fills):
    return shapely.union_all([shapely.Polygon(ring) for item in fills for ring in item.rings.tolist()])


def test_a_label_hides_with_its_anchor_only_if_asked():
    labels = [pc.Label((0.5, 0, 0), "kept"), pc.Label((0.5, 0, 0), "gone", hide=True)]
    labels += [pc.Label((0.5, -1, 0), "on it", hide=True), pc.Label((0, -20, 0), "behind the eye")]
    assert [text.text for text in items([WALL, labels], Text, "labels")] == ["kept", "on it"]
    assert len(items([WALL.recolored((1, 1, 1, 0.5)), labels], Text, "labels")) == 3


def ink_of(scene, **options):
    png = resvg_py.svg_to_bytes(svg_string=pc.render(scene, **options).drawing.to_svg())
    return np.asarray(Image.open(io.BytesIO(bytes(png))).convert("RGBA"))[..., 3] > 64


def test_labels_keep_off_their_dots_and_the_axes():
    points = np.array([(0, 0, 0), (1, 0, 0), (0, 0, 0.5), (0.5, 0, 0.5), (1, 0, 1)])
    scene = [pc.Points(points), [pc.Label(point, "MMMM") for point in points]]
    options = {"camera": FRONT, "axes": True}
    ink, texts = ink_of(scene[0], **options), items(scene, Text, "labels", axes=True)
    assert len(texts) == 5
    for text in texts:
        (left, base), (right, _) = baseline_of(text).astype(int)
        assert not ink[base - int(0.7 * text.size) : base, left:right].any()


def test_a_label_stays_in_a_dot_that_can_hold_it():
    [text] = items([pc.Points([(0, 0, 0)], size=40), pc.Label((0, 0, 0), "1")], Text, "labels")
    assert text.position == pytest.approx((200, 204), abs=1)


def test_a_leader_runs_from_the_point_to_the_offset():
    label = pc.Label((0, 0, 0), "note", offset=(40, "30pt"), leader=True)
    [leader], [text] = items(label, Strokes, "labels"), items(label, Text, "labels")
    assert leader.lines.points == pytest.approx(np.array([(200, 200), (240, 160)]))
    assert text.position[0] > 240
    assert text.position[1] < 160


@pytest.mark.parametrize(
    ("text", "runs"),
    [
        (r"at $\theta_1$ deg", [("at ", False), (r"$\theta_1$", True), (" deg", False)]),
        ("$5 to $10", [("$5 to $10", False)]),
        (r"\$a\$", [("$a$", False)]),
        ("one\ntwo", [("one", False), ("two", False)]),
        ("", []),
    ],
)
def test_dollar_signs(text, runs):
    assert [(run.text, run.is_math) for run in items(pc.Label((0, 0, 0), text), Text, "labels")] == runs


def test_math_is_the_same_in_every_format(tmp_path):
    label = pc.Label((0, 0, 0), r"$\frac{\theta_8}{\sqrt{a^2+B}}$", size=90)
    picture = pc.render(label, FRONT, background="white")
    picture.save(tmp_path / "a.pdf")
    svg = Image.open(io.BytesIO(bytes(resvg_py.svg_to_bytes(svg_string=picture.drawing.to_svg()))))
    pdf = pypdfium2.PdfDocument(tmp_path / "a.pdf")[0].render(4 / 3).to_pil()
    own = picture.rgba[..., 0].astype(int)
    assert (own < 50).sum() > 2000
    for other in svg, pdf:
        assert np.abs(np.asarray(other.convert("L"))[:400, :400] - own).max() < 160


@pytest.mark.parametrize("seed", range(5))
def test_a_head_keeps_its_size_in_perspective(seed):
    start, end = np.random.default_rng(seed).uniform(-1, 1, (2, 3)) * (1, 4, 1) + [(-1, 0, 0), (1, 0, 0)]
    camera = pc.Camera((0, -20, 0), (0, 0, 0))
    head = region(items(pc.Arrow(start, end, head=20), Fills, "arrows", camera))
    assert head.area == pytest.approx(20 * 12 / 2, rel=1e-3)
    assert head.distance(shapely.Point(camera.project(end)[:2])) < 0.01


def test_faces_cut_shaft_and_head():
    scene = [WALL, pc.Arrow((-1, 0, 0), (1.1, 0, 0), head=20)]
    [shaft], head = items(scene, Strokes, "arrows"), region(items(scene, Fills, "arrows"))
    assert shaft.lines.points[:, 0] == pytest.approx([100, 200])
    assert head.bounds == pytest.approx((300, 197, 310, 203), abs=0.01)


def test_a_head_is_whole_on_a_face_and_hidden_just_behind_it():
    camera = pc.Camera((3, -10, 6), (0, 0, 0), size=(400, 400), height=4)
    on, behind = (pc.Arrow((0.1, y, 0), (0.8, y, 0), head=20) for y in (-1, -0.99))
    assert region(items([WALL, on], Fills, "arrows", camera)).area == pytest.approx(120, rel=1e-3)
    assert region(items([WALL, behind], Fills, "arrows", camera)).is_empty


def test_odd_arrows():
    arrows = pc.Arrow(
        [(0, 0, 0), (0, 0, 0), (1, -30, 0), (0, 0, 0)], [(0, 0, 0), (0, 1, 0), (0, 0, 0), (1, -30, 0)]
    )
    assert len(items(arrows, Fills, "arrows", pc.Camera((0, -10, 0), (0, 0, 0)))[0].rings) == 1
    assert not items(pc.Arrow(np.empty((0, 3)), np.empty((0, 3))), Fills, "arrows")


def test_angles_and_dimensions_measure_the_moved_scene():
    marks = [pc.Angle((1, 0, 0), (0, 0, 0), (1, 0, 3**0.5), radius=1), pc.Dimension((0, 0, 0), (0.3, 0, 0.4))]
    scene = pc.Scene(marks, unit="mm").scaled(1.5)
    [arc] = items(scene, Strokes, "angles")
    assert np.hypot(*(arc.lines.points - 200).T) == pytest.approx(150, abs=0.01)
    assert items(scene, Text, "angles")[0].text == "60°"
    [text] = items(scene, Text, "dimensions")
    assert (text.text, text.angle) == ("0.75 mm", pytest.approx(53.13))


def test_annotations_are_framed_but_move_no_section():
    scene = pc.Scene([pc.shapes.box(), pc.Arrow((0, 0, 0), (9, 0, 0))])
    assert (scene.bounds == pc.Scene(pc.shapes.box()).bounds).all()
    picture = pickle.loads(pickle.dumps(pc.render(scene, section="x", size=(200, 200))))
    assert (picture.project((9, 0, 0))[:2] < 200).all()


def test_scene_files(tmp_path):
    (tmp_path / "a.toml").write_text(
        """
        objects = [{shape = "lines", polylines = [[0, 0, 0], [1, 0, 0]], width = "1pt"}]
        labels = [{xyz = [1, 0, 0], text = '$\\theta$', offset = ["1mm", 4], color = "red"}]
        arrows = [{start = [0, 0, 0], end = [1, 0, 0], head = "2mm"}]
        angles = [{first = [1, 0, 0], corner = [0, 0, 0], second = [0, 1, 0]}]
        dimensions = [{start = [0, 0, 0], end = [1, 0, 0], offset = [0, 1, 0]}]
        """
    )
    (tmp_path / "b.toml").write_text('include = "a.toml"\nobjects = [{model = "a.toml", scale = 2}]')
    notes = pc.load(tmp_path / "b.toml").annotations
    assert [type(note) for note in notes] == [pc.Label, pc.Arrow, pc.Angle, pc.Dimension] * 2
    assert [notes[3].length, notes[7].length] == [1, 2]
    (tmp_path / "c.toml").write_text('labels = [{xyz = [0, 0, 0], text = "a", size = "8 furlongs"}]')
    with pytest.raises(pc.ReadError, match=r"labels\[0\]: size"):
        pc.load(tmp_path / "c.toml")


@pytest.mark.parametrize(
    "make",
    [
        lambda: pc.Label((0, 0), "a"),
        lambda: pc.Label((0, 0, 0), 5),
        lambda: pc.Label((0, 0, 0), "a", offset=(1, 2, 3)),
        lambda: pc.Label((0, 0, 0), "a", size="-2pt"),
        lambda: pc.Arrow(np.zeros((2, 3)), np.ones((3, 3))),
        lambda: pc.Angle((1, 0, 0), (0, 0, 0), (2, 0, 0)),
        lambda: pc.Dimension((1, 0, 0), (1, 0, 0)),
        lambda: pc.render(pc.Label((0, 0, 0), "$x^$")).drawing,
        lambda: pc.render(pc.Label((0, 0, 0), r"$\thetta$")).drawing,
    ],
)
def test_mistakes(make):
    with pytest.raises(pc.InputError):
        make()


def test_an_atom_does_not_hide_its_own_label():
    centres = [(-1, 0, 0), (0.5, 0, 0)]
    labels = [pc.Label(xyz, text, hide=True, radius=0.3) for xyz, text in zip(centres, "AB", strict=True)]
    scene = pc.Scene([WALL, pc.exact_shapes.spheres(centres, 0.3), labels])
    for factor in 1, 1.5:
        assert [text.text for text in items(scene.scaled(factor), Text, "labels")] == ["A"]


def test_a_named_annotation_goes_with_its_part():
    own, free = pc.Label((0, 0, 0), "a", name="wall"), pc.Label((0, 0, 0), "b")
    scene = pc.Scene([WALL.named("wall"), pc.shapes.box(), own, free])
    assert (scene["wall"].annotations, scene.without("wall").annotations) == ((own,), (free,))
