import numpy as np
import pytest
from click.testing import CliRunner

import planecut as pc
from planecut import shapes
from planecut.display_list.curves import flattened

pytest.importorskip("OCP")
import cad_parts as cad
import ezdxf
from oracles import exact_lines


def length_of(lines):
    return sum(np.hypot(*np.diff(line, axis=0).T).sum() for line in lines)


def entities(path, kind):
    return list(ezdxf.readfile(path).modelspace().query(kind))


@pytest.mark.parametrize(
    ("seed", "view"), [(7, "iso"), (1, "front"), (10, "side"), (5, (1, -2, 0.7)), (6, "top")]
)
def test_lines_are_those_of_open_cascade(seed, view):
    shape = cad.generated(seed)[0]
    scene = pc.Scene(shape)
    camera = pc.Camera.fit(scene, view, ortho=True)
    theirs = [exact_lines.polylines(some, camera) for some in exact_lines.compounds(shape, camera)]
    for _, is_astray in exact_lines.strays(exact_lines.drawn(pc.edges(scene, camera).drawing), theirs):
        assert is_astray.mean() < 0.001


def test_tangent_edges_are_drawn_and_seams_are_not():
    block = pc.edges(cad.rounded(cad.box(60, 40, 20), 5), view="top", ortho=True)
    assert length_of(block.select("tangent").visible) / block.camera.focal_length == pytest.approx(
        200, rel=1e-6
    )
    assert not block.hidden
    for shape in (cad.sphere(9), cad.torus(9, 3), cad.cone(5, 0, 9), cad.as_splines(cad.cylinder(5, 9))):
        assert set(pc.edges(shape, view=(3, 1, 1)).segments.kinds) <= {"silhouette", "crease"}
    assert set(pc.edges(cad.sphere(9), crease=0).segments.kinds) == {"silhouette"}


@pytest.mark.parametrize("ortho", [True, False])
def test_a_sphere_s_outline_is_whole_and_on_the_sphere(ortho):
    edges = pc.edges(cad.sphere(9), view=(3, 1, 2), ortho=ortho)
    (outline,) = edges.visible
    assert not edges.hidden
    assert (outline[0] == outline[-1]).all()
    assert np.abs(np.linalg.norm(edges.segments.world, axis=2) - 9).max() < 1e-5


def test_a_cone_s_outline_reaches_its_tip():
    edges = pc.edges(cad.cone(5, 0, 12), view="front", ortho=True)
    assert length_of(edges.visible) / edges.camera.focal_length == pytest.approx(36, rel=1e-4)


def test_a_shallow_chamfer_shows_in_a_plain_mesh():
    corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    rings = [
        np.column_stack([corners * half, [z] * 4])
        for half, z in (((30, 20), 0), ((30, 20), 9), ((25, 15), 10))
    ]
    walls = [
        [4 * k + i, 4 * k + (i + 1) % 4, 4 * k + 4 + (i + 1) % 4, 4 * k + 4 + i]
        for k in (0, 1)
        for i in range(4)
    ]
    block = pc.Scene(pc.Mesh(np.concatenate(rings), [*walls, [3, 2, 1, 0], [8, 9, 10, 11]]))
    edges = pc.edges(pc.Mesh(block.vertices, block.triangle_vertices), view="top", ortho=True).select(
        "crease"
    )
    assert length_of(edges.visible) / edges.camera.focal_length == pytest.approx(160 + 20 * 2**0.5, rel=1e-5)


@pytest.mark.parametrize("is_plain", [True, False])
def test_a_pin_in_its_hole_shows_no_crossings(is_plain):
    if is_plain:
        square = [(-20, -20), (20, -20), (20, 20), (-20, 20)]
        plate = shapes.extrude(square, 20, holes=[shapes.circle(5)])
        pin = shapes.extrude(shapes.circle(5, segments=23), 30).rotated(20).translated((0, 0, -5))
    else:
        plate = cad.cut(cad.box(40, 40, 20, at=(-20, -20, 0)), cad.cylinder(5, 20))
        pin = cad.turned(cad.cylinder(5, 30, (0, 0, -5)), 21, (0, 0, 1))
    front = pc.edges([plate, pin], view="front", ortho=True)
    assert [length_of([line]) / front.camera.focal_length for line in front.hidden] == pytest.approx(
        [20, 20], abs=0.01
    )
    assert not pc.edges([plate, pin], view="top", ortho=True).hidden
    oblique = pc.edges([plate, pin], view="iso", ortho=True)
    assert "intersection" not in oblique.segments.kinds
    assert min(length_of([line]) for line in oblique.visible + oblique.hidden) > 20


def test_a_section_through_the_seams_of_a_pin_and_its_hole_parts_them():
    plate = cad.cut(cad.box(40, 40, 20, at=(-20, -20, 0)), cad.cylinder(5, 20))
    edges = pc.edges([plate, cad.cylinder(5, 20)], view="front", ortho=True, section="y=0")
    assert length_of(edges.visible) / edges.camera.focal_length == pytest.approx(160, rel=1e-4)
    assert not edges.hidden


@pytest.mark.parametrize("unit", ["mm", "m"])
def test_a_dxf_has_the_model_s_own_circles(tmp_path, unit):
    shape, sizes, holes = cad.generated(4)
    factor = {"mm": 1, "m": 1e-3}[unit]
    scene = pc.Scene(pc.Scene(shape).scaled(factor).objects, unit=unit)
    pc.render(scene, view="top", style="technical").save(tmp_path / "a.dxf")
    assert ezdxf.readfile(tmp_path / "a.dxf").units == {"mm": 4, "m": 6}[unit]
    found = np.array([(*c.dxf.center.vec2, 2 * c.dxf.radius) for c in entities(tmp_path / "a.dxf", "CIRCLE")])
    assert len(found) == len(holes) + 1
    for hole in holes:
        assert np.abs(found / factor - hole).max(axis=1).min() < 1e-7 * sizes[0]


def test_an_oblique_rim_and_cut_are_ellipses(tmp_path):
    rod = cad.cylinder(10, 60)
    pc.render(rod, view="iso", style="lines").save(tmp_path / "a.dxf")
    for ellipse in (found := entities(tmp_path / "a.dxf", "ELLIPSE")):
        assert (ellipse.dxf.major_axis.magnitude, ellipse.dxf.ratio) == pytest.approx((10, 3**-0.5))
    assert len(found) >= 2
    pc.render(rod, view="front", style="lines", section="0 0 30 0 -1 2").save(tmp_path / "b.dxf")
    (cut,) = entities(tmp_path / "b.dxf", "ELLIPSE")
    assert (cut.dxf.major_axis.magnitude, cut.dxf.ratio) == pytest.approx((10, 0.5))


def test_a_plot_keeps_the_outline_that_lies_beyond_the_vertices():
    rod = pc.Scene(cad.turned(cad.cylinder(20, 5), 1.3, (0, 0, 1)))
    for scale in (None, "2:1"):
        (layer,) = pc.plot(rod, view="front", ortho=True, scale=scale).items
        lines = flattened(layer.lines, 0.01)
        assert length_of(lines.tolist()) == pytest.approx(90 * (2 if scale else 4.5), rel=1e-3)
    with pytest.raises(pc.InputError, match="x 25 mm, but the margins leave 180"):
        pc.plot(rod, view="front", scale=5)


@pytest.mark.parametrize(
    ("words", "factor"), [([], 1), (["--scale", "1:2"], 0.5), (["--scale", "2", "--size", "400x300mm"], 2)]
)
def test_the_command_draws_to_scale(tmp_path, words, factor):
    from planecut.cli.render import command

    path = tmp_path / "a.dxf"
    words = ["demo:part", "-o", str(path), "--view", "top", "--style", "lines", *words]
    assert CliRunner().invoke(command, words, catch_exceptions=False).exit_code == 0
    header, size = ezdxf.readfile(path).header, np.ptp(pc.load("demo:part").bounds, axis=0)[:2]
    assert np.subtract(header["$EXTMAX"], header["$EXTMIN"])[:2] == pytest.approx(factor * size, abs=0.01)
    assert entities(path, "CIRCLE")


def test_a_scale_is_refused_where_it_cannot_hold(tmp_path):
    with pytest.raises(pc.InputError, match="orthographic"):
        pc.render(shapes.box(), scale=2, ortho=False)
    with pytest.raises(pc.InputError, match="not both"):
        pc.render(shapes.box(), scale=2).save(tmp_path / "a.svg", width="9cm")
