import ezdxf
import numpy as np
import pytest
from click.testing import CliRunner

import planecut as pc
from planecut import shapes
from planecut.cli import main


def area_of(ring):
    x, y = (ring - ring[0]).T
    return (x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2


@pytest.mark.parametrize(
    ("view", "plane", "kept"), [("top", "z", [0, 1]), ("front", "y", [0, 2]), ("right", "x", [1, 2])]
)
def test_a_box_keeps_the_models_coordinates(view, plane, kept):
    box = pc.Scene(shapes.box((4, 6, 10)).translated((1000.1, 20, -7)))
    for found in pc.outline(box, view), pc.section(box, plane):
        (ring,) = found.rings
        assert len(ring) == 4
        np.testing.assert_allclose([ring.min(axis=0), ring.max(axis=0)], box.bounds[:, kept], rtol=1e-14)
        assert (
            found.area
            == pytest.approx(area_of(ring))
            == pytest.approx(np.ptp(box.bounds, axis=0)[kept].prod())
        )
        np.testing.assert_allclose(found.axes, np.eye(3)[kept], atol=1e-15)


@pytest.mark.parametrize("seed", range(5))
def test_an_outline_holds_just_the_points_where_rays_hit(seed):
    rng = np.random.default_rng(seed)
    boxes = [
        shapes.box(rng.uniform(0.2, 3, 3)).rotated(rng.uniform(0, 90), rng.normal(size=3)) for _ in range(30)
    ]
    scene = pc.Scene([box.translated(rng.uniform(-4, 4, 3)) for box in boxes])
    found, points = pc.outline(scene), rng.uniform(-6, 6, (1500, 2))
    windings = 0
    for ring in found.rings:
        arms = ring @ (1, 1j) - (points @ (1, 1j))[:, None]
        windings += np.angle(np.roll(arms, -1, axis=1) / arms).sum(axis=1) / (2 * np.pi)
    hit = pc.Index(scene).blocked(np.column_stack([points, np.full(len(points), 20)]), (0, 0, -1))
    np.testing.assert_allclose(windings, hit, atol=1e-6)


def test_arcs_are_true_and_meet_in_a_dxf(tmp_path):
    pytest.importorskip("OCP")
    from cad_parts import box, cut, cylinder, fused

    lug = fused(box(50, 20, 5), cylinder(10, 5, (50, 10, 0)))
    scene = pc.Scene(cut(lug, cylinder(3.3, 9, (50, 10, -1)), cylinder(4, 9, (15, 10, 3))), unit="mm")
    whole = 1000 + np.pi * (50 - 3.3**2)
    assert pc.outline(scene).area == pytest.approx(whole, rel=1e-7)
    found = pc.section(scene, "z=4.1")
    assert found.area == pytest.approx(whole - np.pi * 16, rel=1e-7)
    assert [area_of(ring) for ring in found.rings] == pytest.approx(
        np.pi * np.array([-(3.3**2), -16, 50 + 1000 / np.pi]), rel=1e-4
    )
    found.save(tmp_path / "a.dxf")
    document = ezdxf.readfile(tmp_path / "a.dxf")
    assert document.units == ezdxf.units.MM
    circles = [(*item.dxf.center.vec2, item.dxf.radius) for item in document.query("CIRCLE ARC")]
    np.testing.assert_allclose(circles, [(50, 10, 3.3), (15, 10, 4), (50, 10, 10)], atol=1e-5)
    (arc,), (line,) = document.query("ARC"), document.query("LWPOLYLINE")
    np.testing.assert_allclose(
        line.get_points("xy"), [arc.end_point.vec2, (0, 20), (0, 0), arc.start_point.vec2], atol=1e-7
    )


def test_touching_parts_are_one_and_a_miss_is_refused(tmp_path):
    pair = [shapes.box(2), shapes.box(2).translated((2, 0, 0)), shapes.box(2).translated((0, 0, 6))]
    assert [area_of(ring) for ring in pc.section(pair, "z=0").rings] == [8]
    between = pc.section(pair, "z=3")
    assert (between.rings, between.area) == ([], 0)
    with pytest.raises(pc.InputError, match="no rings"):
        between.save(tmp_path / "a.svg")
    with pytest.raises(pc.InputError, match="misses"):
        pc.section(pair, "z=30")


def test_the_command_writes_true_size(tmp_path):
    result = CliRunner().invoke(
        main, ["outline", "demo:part", "-o", str(tmp_path / "a.svg"), "--section", "z=5"]
    )
    assert result.exit_code == 0, result.output
    assert 'width="122mm" height="82mm"' in (tmp_path / "a.svg").read_text()
