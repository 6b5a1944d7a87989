"""Sections with several planes."""

import numpy as np
import pytest
from click.testing import CliRunner
from oracles.lines import length_of
from PIL import Image

import planecut as pc
from planecut import shapes
from planecut.cli import main
from planecut.display_list.items import Strokes
from planecut.scene.section import cut
from planecut.scene.stitching import closure_of


def planes(point=(0, 0, 0), normals=((1, 0, 0), (0, -1, 0))):
    return tuple(pc.Plane(point, normal) for normal in normals)


def volume_of(section):
    """By the divergence theorem, with caps that look the way of their planes."""
    a, b, c = section.capped.triangles.transpose(1, 0, 2)
    return np.einsum("ni,ni->", a, np.cross(b, c)) / 6


@pytest.mark.parametrize("seed", range(12))
def test_what_is_left_is_the_solid_less_the_corner(seed):
    from scipy.spatial import ConvexHull, HalfspaceIntersection

    random = np.random.default_rng(seed)
    normals, point = random.normal(size=(2 + seed % 3, 3)) + np.array([2, 0, 0]), random.uniform(-0.5, 0.5, 3)
    normals[:, 0] = np.abs(normals[:, 0]) + 0.5
    point[0] = -0.3
    solid = shapes.box(2) if seed % 2 else shapes.sphere(1.2, segments=8)
    hull = ConvexHull(solid.vertices)
    walls = np.vstack([hull.equations, np.column_stack([-normals, normals @ point])])
    corner = ConvexHull(HalfspaceIntersection(walls, point + np.array([0.01, 0, 0])).intersections)
    section = cut(pc.Scene(solid), planes(point, normals))
    assert volume_of(section) == pytest.approx(hull.volume - corner.volume)
    assert closure_of(section.capped)
    # No piece lies over another, or is turned over.
    facings = np.einsum("ni,ni->n", section.body.face_normals, pc.Scene(solid).face_normals[section.faces])
    assert facings.min() > 0.999


def test_a_corner_may_leave_through_the_middle_of_one_triangle():
    solid = pc.Mesh(
        [(0, 0, 0), (9, 0, 0), (0, 9, 0), (0, 0, -9)], [(0, 1, 2), (0, 3, 1), (1, 3, 2), (2, 3, 0)]
    )
    section = cut(pc.Scene(solid), planes((2, 2, -1), [(1, 0, 1), (-1, 0, 1), (0, 1, 1), (0, -1, 1)]))
    assert volume_of(section) == pytest.approx(9**3 / 6 - 4 / 3)


@pytest.mark.parametrize(("axes", "rims", "others"), [("xy", 8 + 2 + 4, 18), ("xyz", 6 + 3, 21)])
@pytest.mark.parametrize("crease", [None, 0])
def test_a_box_has_the_lines_of_its_true_shape_and_no_others(axes, rims, others, crease):
    found = pc.edges(shapes.box(2), view=(3, -2, 1.5), ortho=True, section=list(axes), crease=crease).segments
    ends = np.unique(np.sort(found.world.round(9) + 0.0, axis=1), axis=0)
    assert (np.count_nonzero(np.ptp(ends, axis=1), axis=1) == 1).all()
    lengths = {
        is_rim: np.ptp(np.unique(found.world[(found.kinds == "section") == is_rim], axis=0), axis=1).sum()
        for is_rim in (True, False)
    }
    assert (lengths[True], lengths[False]) == pytest.approx((rims - 4 * (axes == "xy"), others))


def test_faces_that_lose_nothing_are_not_split():
    ball = pc.Scene(shapes.sphere(1, segments=16))
    section = cut(ball, planes((0.1, 0.1, 0)))
    _, y, _ = ball.vertices[ball.corners].T
    is_far = np.minimum.reduceat(y, ball.offsets[:-1]) > 0.1
    assert (np.bincount(section.faces, minlength=ball.face_count)[is_far] == 1).all()
    known = section.vertices >= 0
    assert (section.body.vertices[known] == ball.vertices[section.vertices[known]]).all()


def test_a_field_is_carried_to_the_corner():
    box = shapes.box(2)
    ramp = np.array([1.0, 2, 3])
    body = cut(pc.Scene(box.colored_by(box.vertices @ ramp)), planes((0.3, 0.1, 0))).body.meshes[0]
    assert body.scalars == pytest.approx(body.vertices @ ramp)


def test_lines_and_points_lose_only_what_is_in_the_corner():
    lines = pc.Lines([[(-2, -3, 0), (3, 2, 0)], [(-1, 1, 0), (1, 1, 0)], [(0, -1, 1), (0, 1, 1)]])
    body = cut(pc.Scene([lines, pc.Points([(1, -1, 0), (1, 1, 0), (-1, -1, 0)])]), planes()).body
    left = np.split(body.lines[0].vertices, body.lines[0].offsets[1:-1])
    assert [len(line) for line in left] == [2] * 4
    assert np.allclose(left[:2], [[(-2, -3, 0), (0, -1, 0)], [(1, 0, 0), (3, 2, 0)]])
    assert body.points[0].vertices.tolist() == [[1, 1, 0], [-1, -1, 0]]


def test_a_part_that_one_plane_spares_is_whole():
    scene = [shapes.box(2).named("block"), shapes.box((0.5, 0.5, 4)).named("bolt")]
    found = pc.edges(scene, section=["x except bolt", "y"])
    assert not found.select("section", "bolt").visible
    assert found.model.body["bolt"].face_count == 6


def test_the_two_caps_are_hatched_in_different_directions():
    drawing = pc.render(shapes.box(2), section=["x", "y"], style="lines", ortho=True).drawing
    hatching = [item.lines for item in drawing.items if isinstance(item, Strokes) and item.name == "hatching"]
    slopes = [np.sign(np.prod(lines.points[1] - lines.points[0])) for lines in hatching]
    assert sorted(slopes) == [-1, 1]


def test_a_repeated_plane_counts_once_and_planes_that_leave_nothing_are_refused():
    once, twice = (pc.edges(shapes.box(2), section=own) for own in ("x", ["x", "x=0"]))
    assert length_of(twice.visible) == length_of(once.visible)
    with pytest.raises(pc.InputError, match="nothing lies beyond both"):
        pc.render(shapes.box(2), section=["+x=0.5", "-x=-0.5"])
    with pytest.raises(pc.InputError, match="misses the model"):
        pc.render(shapes.box(2), section=["x", "y=5"])
    with pytest.raises(pc.InputError, match="section must be"):
        pc.render(shapes.box(2), section=["x", 3])


def test_a_half_section_has_one_arrow_and_half_the_hatching():
    sheet = pc.sheet(shapes.box(40), section=["y", "x"], views=["front", "top"])
    hatching = np.concatenate([item.lines.points for item in sheet.items if item.name == "hatching"])
    front = sheet.views["front"]
    assert (hatching[:, 0].min(), hatching[:, 0].max()) == pytest.approx(
        (front.centre[0], front.right), abs=0.01
    )
    assert [getattr(item, "text", "") for item in sheet.items].count("A") == 1


def test_the_command_and_a_scene_file_give_what_python_does(tmp_path):
    (tmp_path / "plain.toml").write_text('[[objects]]\nshape = "box"')
    (tmp_path / "cut.toml").write_text('section = ["x", "y"]\ninclude = "plain.toml"')

    def drawn(name, *options):
        arguments = ["render", str(tmp_path / name), "-o", str(tmp_path / "a.svg"), *options]
        assert CliRunner().invoke(main, arguments).exit_code == 0
        return (tmp_path / "a.svg").read_text()

    expected = pc.render(pc.load(tmp_path / "plain.toml"), section=["x", "y"]).drawing.to_svg()
    assert drawn("plain.toml", "--section", "x", "--section", "y") == drawn("cut.toml") == expected
    assert drawn("cut.toml", "--section", "none") == drawn("plain.toml") != expected


def test_a_scene_file_hides_and_explodes_the_parts_of_a_model(tmp_path):
    boxes = (
        f'[[objects]]\nshape = "box"\nname = "{name}"\ntranslate = [0, 0, {z}]\n'
        for z, name in enumerate("abc")
    )
    (tmp_path / "stack.toml").write_text("".join(boxes))
    for keys, centre in (("2", 6), ('{ moves = { "c" = [0, 0, 1] }, along = "z" }', 3)):
        (tmp_path / "a.toml").write_text(f'[[objects]]\nmodel = "stack.toml"\nhide = "b"\nexplode = {keys}')
        scene = pc.load(tmp_path / "a.toml")
        assert scene.part_names == ("a", "c", "trails")
        assert scene["c"].bounds.mean(axis=0)[2] == pytest.approx(centre)
    (tmp_path / "a.toml").write_text('[[objects]]\nmodel = "stack.toml"\nhide = "d"')
    with pytest.raises(pc.ReadError, match=r"objects\[0\]: no part matches 'd'"):
        pc.load(tmp_path / "a.toml")


@pytest.mark.parametrize("method", ["zbuffer", "painter", "warnock", "ray"])
def test_every_method_draws_the_same_cutaway(method):
    scene = [shapes.box(2).recolored("orange"), shapes.box(1).translated((0, 0, 1.5)).recolored("skyblue")]
    options = {"section": ["x", "y"], "size": (90, 90), "shadows": False, "background": "white"}
    exact, other = (pc.render(scene, method=own, **options) for own in ("exact", method))
    assert other.stats["method"] == method
    assert np.abs(exact.rgba.astype(int) - other.rgba).mean() < 1.5
    assert (exact.faces != other.faces).mean() < 0.01
    assert other.faces.max() >= 12


@pytest.mark.parametrize("method", ["exact", "zbuffer", "ray"])
def test_glass_gets_a_cap_of_glass_unless_caps_are_solid(method, tmp_path):
    def alphas(**options):
        glass = pc.shapes.box(colors=(0.2, 0.4, 0.8, 0.4))
        options |= {"section": "z=0", "view": "top", "size": (60, 60), "hatch_spacing": 30, "method": method}
        pc.render(glass, style="unlit", **options).save(path := tmp_path / "a.png")
        return np.asarray(Image.open(path).convert("RGBA"))[20:40, 20:40, 3] / 255

    assert np.median(alphas()) == pytest.approx(1 - 0.6**2, abs=0.01)
    assert alphas(caps="solid").min() == 1


def test_caps_of_glass_that_lie_on_each_other_are_hatched_as_opaque_ones_are():
    def hatching(alpha):
        outer = shapes.box((2, 2, 2), colors=(0.2, 0.4, 0.8, alpha)).named("outer")
        inner = shapes.box(colors=(1, 0.3, 0.2, alpha)).named("inner")
        picture = pc.render([outer, inner], view="top", ortho=True, section="z=0", layers="kind")
        own = (
            item for item in picture.drawing.items if isinstance(item, Strokes) and item.name == "hatching"
        )
        return sum(length_of(item.lines.tolist()) for item in own)

    assert hatching(0.4) == pytest.approx(hatching(1), rel=1e-6)
    assert hatching(1) > 1000
