import ezdxf
import ezdxf.path
import numpy as np
import pytest
import shapely
from oracles.pictures import rasterize

import planecut as pc
from planecut.display_list import (
    Arc,
    Bezier,
    Curves,
    Fills,
    Markers,
    Paths,
    Polygons,
    Polyline,
    SolidPaint,
    Strokes,
)
from planecut.display_list.curves import flattened
from planecut.display_list.items import placed
from planecut.writers import canvas

SIZE = (100, 80)
WAVE = Bezier(np.array([(10, 40), (20, -10), (40, 20), (50, 30), (70, 50), (95, 0), (90, 60)]))
PATHS = {
    "circle": [Arc((50, 40), 30)],
    "half circle": [Arc((50.123, 40.456), 30.789, 17, -180)],
    "turned arc": [Arc((50, 40), 30, 300, 250, 1, 40)],
    "ellipse": [Arc((50, 40), 40, 10, -360, 0.4, 30)],
    "elliptical arc": [Arc((50, 40), 40, 100, 230, 0.5, -25)],
    "clockwise elliptical arc": [Arc((50, 40), 40, 100, -230, 0.5, 160)],
    "thin ellipse": [Arc((50, 40), 40, 20, 300, 0.02, 30)],
    "wave": [WAVE],
    "mixed": [Arc((30, 30), 20, 200, -150), Arc((70, 40), 15, 90, -180), Polyline([(60, 70), (20, 70)])],
}


def truth(path, steps=400):
    """From the definitions, with none of planecut's code."""
    t, rows = np.linspace(0, 1, steps)[:, None], []
    for segment in path:
        if isinstance(segment, Arc):
            turn, tilt = np.radians(segment.start + segment.sweep * t), np.radians(segment.angle)
            first, second = np.array([(np.cos(tilt), -np.sin(tilt)), (-np.sin(tilt), -np.cos(tilt))])
            around = np.cos(turn) * first + segment.ratio * np.sin(turn) * second
            rows.append(segment.centre + segment.radius * around)
        elif isinstance(segment, Bezier):
            weights = np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])
            rows += [weights @ segment.points[at : at + 4] for at in range(0, len(segment.points) - 1, 3)]
        else:
            rows.append(segment.points)
    return np.concatenate(rows)


def apart(first, second):
    return shapely.hausdorff_distance(first, second)


def alphas(items, tmp_path, suffix, scale=4):
    drawing = pc.Drawing(SIZE, items)
    if suffix == "png":
        return canvas.rasterize(drawing, (SIZE[0] * scale, SIZE[1] * scale))[..., 3] / 255
    drawing.save(tmp_path / f"a.{suffix}")
    return rasterize(tmp_path / f"a.{suffix}", SIZE, scale)[..., 3]


def kinds_of(shapes):
    return [
        Strokes(shapes, pc.Pen("black", 1.5), "a"),
        Polygons(shapes, (0, 0, 0, 0.8), "a"),
        Fills(shapes, SolidPaint("black"), [0], ("a",)),
    ]


@pytest.mark.parametrize("suffix", ["svg", "pdf", "png"])
@pytest.mark.parametrize("name", PATHS)
def test_a_curve_looks_as_its_fine_polygon_does(tmp_path, name, suffix):
    for curved, fine in zip(
        kinds_of(Curves([PATHS[name]])), kinds_of(Paths.of([truth(PATHS[name])])), strict=True
    ):
        drawn, expected = alphas([curved], tmp_path, suffix), alphas([fine], tmp_path, suffix)
        assert expected.sum() > 100
        assert np.abs(drawn - expected).max() <= 0.51  # An eighth of a unit.
        assert np.abs(drawn - expected).mean() < 0.002


@pytest.mark.parametrize("suffix", ["svg", "pdf", "png"])
def test_curved_fills_have_holes_and_no_seams(tmp_path, suffix):
    rings = Curves(
        [[Arc((50, 40), radius, 0, sweep)] for radius, sweep in [(35, -360), (20, 360), (20, -360), (8, 360)]]
    )
    drawn = alphas(
        [Fills(rings, SolidPaint(["red", "red", "blue", "blue"]), [0, 0, 1, 1], ("a", "b"))],
        tmp_path,
        suffix,
        1,
    )
    radii = np.hypot(*(np.indices(drawn.shape) + 0.5 - np.array([40, 50])[:, None, None]))
    assert drawn[(radii > 9) & (radii < 34)].min() > 0.98
    assert drawn[(radii < 7) | (radii > 36)].max() == 0


@pytest.mark.parametrize("suffix", ["svg", "pdf", "png"])
def test_dashes_follow_a_curve(tmp_path, suffix):
    pen, path = pc.Pen("black", 1.5, (9, 6)), PATHS["mixed"]
    drawn = alphas([Strokes(Curves([path]), pen, "a")], tmp_path, suffix)
    assert (
        np.abs(drawn - alphas([Strokes(Paths.of([truth(path)]), pen, "a")], tmp_path, "svg")).mean() < 0.003
    )


def test_dots_in_pdf_are_round(tmp_path):
    drawn = alphas([Markers([(50, 40)], "black", 70, "a")], tmp_path, "pdf")
    radii = np.hypot(*((np.indices(drawn.shape) + 0.5) / 4 - np.array([40, 50])[:, None, None]))
    assert drawn[radii < 34.75].min() == 1
    assert drawn[radii > 35.25].max() == 0


def read_back(item, tmp_path):
    """At twice the size."""
    pc.Drawing(SIZE, [item], unit="mm").save(tmp_path / "a.dxf", width="200mm")
    document = ezdxf.readfile(tmp_path / "a.dxf")
    assert not document.audit().has_errors
    return list(document.modelspace())


def on_page(path):
    return np.array([(x / 2, SIZE[1] - y / 2) for x, y, _ in path.flattening(0.002)])


@pytest.mark.parametrize("name", PATHS)
def test_dxf_holds_the_same_curves(tmp_path, name):
    stroked, filled, _ = kinds_of(Curves([PATHS[name]]))
    lines = [on_page(ezdxf.path.make_path(entity, segments=16)) for entity in read_back(stroked, tmp_path)]
    assert apart(shapely.MultiLineString(lines), shapely.LineString(truth(PATHS[name]))) < 0.02
    (ring,) = ezdxf.path.from_hatch(*read_back(filled, tmp_path))
    assert apart(shapely.LinearRing(on_page(ring)), shapely.LinearRing(truth(PATHS[name]))) < 0.02


def test_dxf_names_each_curve_for_what_it_is(tmp_path):
    paths = [[Arc((1 / 3, 40), np.pi)], PATHS["half circle"], PATHS["ellipse"], [WAVE]]
    entities = read_back(Strokes(Curves(paths), pc.Pen(), "a"), tmp_path)
    assert [entity.dxftype() for entity in entities] == ["CIRCLE", "ARC", "ELLIPSE", "SPLINE"]
    assert (*entities[0].dxf.center, entities[0].dxf.radius) == pytest.approx(
        (2 / 3, 80, 0, 2 * np.pi), 1e-12
    )


def test_an_ellipse_seen_edge_on_keeps_its_length(tmp_path):
    item = Strokes(Curves([[Arc((50, 40), 30, 45, 360, 0)]]), pc.Pen(), "a")
    xs = on_page(ezdxf.path.make_path(*read_back(item, tmp_path)))[:, 0]
    assert (xs.min(), xs.max()) == pytest.approx((20, 80), abs=0.1)
    columns = np.flatnonzero(alphas([item], tmp_path, "svg").max(axis=0) > 0.5) / 4
    assert (columns.min(), columns.max()) == pytest.approx((20, 80), abs=0.8)


def test_stand_ins_keep_their_tolerance():
    random = np.random.default_rng(0)
    for _ in range(10):
        arc = Arc((3, 4), *random.uniform((1, -400, -360, 0, -180), (200, 400, 360, 1, 180)))
        for path in [arc], [Bezier(random.uniform(0, 200, (7, 2)))]:
            flat = shapely.LineString(flattened(Curves([path]), 0.05).points)
            assert shapely.distance(shapely.points(truth(path)), flat).max() <= 0.05
        circle = arc._replace(ratio=1)
        radii = np.hypot(*(truth([circle.to_bezier(1e-4)]) - (3, 4)).T)
        assert np.abs(radii - circle.radius).max() <= 1e-4


def test_placing_keeps_curves():
    moved = placed(Strokes(Curves([[*PATHS["mixed"], WAVE]]), pc.Pen(), "a"), 2, (5, 7)).lines
    original = Curves([[*PATHS["mixed"], WAVE]])
    np.testing.assert_allclose(truth(moved.paths[0]), 2 * truth(original.paths[0]) + (5, 7))


def test_the_projection_symbol_has_true_circles(tmp_path):
    pc.sheet(pc.shapes.box()).save(tmp_path / "a.dxf")
    circles = ezdxf.readfile(tmp_path / "a.dxf").modelspace().query("CIRCLE")
    assert [circle.dxf.radius for circle in circles] == pytest.approx([3.4, 1.7])
