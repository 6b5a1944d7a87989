"""A scene's own lines and dots, in every method: their order, their widths, and those on smooth surfaces."""

import numpy as np
import pytest

import planecut as pc
from planecut import shapes
from planecut.display_list.items import Markers, Strokes
from planecut.writers.canvas import rasterize

TOP = pc.Camera((0, 0, 9), (0, 0, 0), up=(0, 1, 0), height=4, size=(81, 81))
WAYS = {
    "exact": {"method": "exact"},
    "lines": {"method": "exact", "style": "lines"},
    "zbuffer": {"method": "zbuffer"},
    "zbuffer lines": {"method": "zbuffer", "style": "lines"},
    "midpoint": {"method": "zbuffer", "line_algorithm": "midpoint"},
    "painter": {"method": "painter"},
    "painter vectors": {"method": "painter"},
    "warnock": {"method": "warnock"},
    "ray": {"method": "ray", "samples": 1},
}
RED, BLUE = [255, 0, 0, 255], [0, 0, 255, 255]
every_way = pytest.mark.parametrize("way", WAYS)


def pixels(scene, camera, way):
    picture = pc.render(scene, camera, **WAYS[way])
    return rasterize(picture.drawing, camera.size) if way == "painter vectors" else picture.rgba


def colors_at(scene, camera, way, points):
    columns, rows = camera.project(points)[:, :2].astype(int).T
    return pixels(scene, camera, way)[rows, columns]


def are_red(colors):
    return (colors[:, 0] > 200) & (colors[:, 1] < 60) & (colors[:, 3] > 200)


def share_seen(scene, camera):
    lines = pc.edges(scene, camera).select("line")
    seen, hidden = (
        sum(np.linalg.norm(np.diff(line, axis=0), axis=1).sum() for line in side)
        for side in (lines.visible, lines.hidden)
    )
    return seen / (seen + hidden), len(lines.visible)


def bowl():
    x, y = np.meshgrid(*[np.linspace(-1, 1, 14)] * 2)
    return shapes.height_field(x, y, x**2 + y**2)


def ring(radius, z, count=200):
    turns = np.linspace(0, 2 * np.pi, count)
    return np.column_stack([radius * np.cos(turns), radius * np.sin(turns), np.full(count, z)])


@every_way
def test_the_nearer_is_on_top(way):
    near = pc.Lines([[(-1, 0, 0.01), (1, 0, 0.01)]], "red", width=8)
    far = pc.Lines([[(0, -1, 0), (0, 1, 0)]], "blue", width=8)
    dots = pc.Points([(0.7, 0, -1), (-0.7, 0, 1), (0, 0.7, 0)], ["blue", "blue", "red"], size=6)
    places = [(0, 0, 0), *dots.vertices]
    for scene in ([near, far, dots], [dots, far, near]):
        assert colors_at(scene, TOP, way, places).tolist() == [RED, RED, BLUE, RED]


@pytest.mark.parametrize("way", ["exact", "lines", "zbuffer"])
@pytest.mark.parametrize("height", [4, None])
def test_woven_lines_against_their_crossings(way, height):
    """Each of a grid of crossings has its own pair of depths."""
    random, stops = np.random.default_rng(3), np.linspace(-1.5, 1.5, 7)
    camera = pc.Camera((0, 0, 9), (0, 0, 0), up=(0, 1, 0), height=height, size=(300, 300))
    origins, ways = camera.rays(np.stack(np.meshgrid(150.5 + 80 * stops, 150.5 + 80 * stops), axis=2))
    weft, warp = random.uniform(8, 10, (2, 7, 7, 1))
    rows, columns = origins + ways * weft, origins + ways * warp
    scene = [pc.Lines(rows, "red", width=5), pc.Lines(columns.transpose(1, 0, 2), "blue", width=5)]
    clear = (np.abs(weft - warp) > 0.2).ravel()
    found = are_red(colors_at(scene, camera, way, rows.reshape(-1, 3)))
    assert (found == (weft < warp).ravel())[clear].all()


@every_way
def test_lines_in_one_plane_keep_their_order(way):
    first = pc.Lines([[(-1, 0, -1), (1, 0, 1)]], "blue", width=8)
    second = pc.Lines([[(0, -1, 1), (0, 1, -1)]], "red", width=8)
    assert colors_at([first, second], TOP, way, [(0, 0, 0)]).tolist() == [RED]
    assert colors_at([second, first], TOP, way, [(0, 0, 0)]).tolist() == [BLUE]


def test_lines_that_do_not_weave_stay_whole():
    scene = [pc.Lines([ring(1, 1)], (1, 0, 0, 0.5)), pc.Lines([ring(1, 0) + 0.3], "blue")]
    assert [(item.name, len(item.lines)) for item in pc.render(scene, TOP).drawing.items] == [
        ("lines-1", 1),
        ("lines-0", 1),
    ]


def test_a_sheet_keeps_the_order():
    weft = pc.Lines([[(-9, 0, 0), (9, 0, 0)]], "red", "weft")
    warp = pc.Lines([[(-5, -1, -9), (-5, -1, 9)], [(5, 1, -9), (5, 1, 9)]], "blue", "warp")
    sheet = pc.sheet([weft, warp], dimensions=False)
    x, y = sheet.views["front"].centre
    rgba = rasterize(sheet, (1680, 1188))
    found = [rgba[int(4 * y), int(4 * (x + step * sheet.scale))] for step in (-5, 5)]
    assert found[0][2] > found[0][0]
    assert found[1][0] > found[1][2]


@every_way
def test_a_curve_and_dots_show_in_a_bowl(way):
    curve, dots = ring(0.6, 0.36), ring(0.3, 0.09, 9)
    scene = [bowl(), pc.Lines([curve], "red", width=4), pc.Points(dots, "red")]
    camera = pc.Camera.fit(scene, (0.2, -0.4, 2), size=(150, 150))
    assert are_red(colors_at(scene, camera, way, np.vstack([curve, dots]))).all()


@every_way
def test_what_is_under_the_bowl_stays_hidden(way):
    curve, dots = ring(0.6, 0.33), ring(0.3, 0.06, 9)
    scene = [bowl(), pc.Lines([curve], "red", width=4), pc.Points(dots, "red")]
    camera = pc.Camera.fit(scene, (0.2, -0.4, 2), size=(150, 150))
    assert not are_red(pixels(scene, camera, way).reshape(-1, 4)).any()


@pytest.mark.parametrize("count", [37, 300])
def test_half_of_a_great_circle_shows_in_one_piece(count):
    random = np.random.default_rng(count)
    for _ in range(12):
        scene = [shapes.sphere(), pc.Lines([ring(1, 0, count)]).rotated(50, random.normal(size=3))]
        share, pieces = share_seen(scene, pc.Camera.fit(scene, random.normal(size=3), ortho=True))
        assert pieces == 1
        assert 0.47 < share < 0.62


def test_a_circle_along_the_horizon_leaves_no_scraps():
    random = np.random.default_rng(1)
    for tilt in np.linspace(6, 24, 10):
        scene = [shapes.sphere(), pc.Lines([ring(1, 0, 37)]).rotated(tilt, (*random.normal(size=2), 0))]
        lines = pc.edges(scene, pc.Camera((0, 0, 4), (0, 0, 0), fov=32)).select("line")
        assert len(lines.visible) <= 1


def test_beads_hide_their_string():
    string = ring(1, 0, 25)
    beads = [shapes.sphere(0.11).translated(middle) for middle in (string[1:] + string[:-1]) / 2]
    scene = [*beads, pc.Lines([string])]
    share, pieces = share_seen(scene, pc.Camera.fit(scene, "top", ortho=True))
    assert pieces == 24
    assert share == pytest.approx(1 - 0.22 / np.linalg.norm(string[1] - string[0]), abs=0.02)


def test_a_helix_shows_inside_a_capped_tube():
    tube = shapes.cylinder(1, 2, segments=16)
    turns = np.linspace(0.5, np.pi - 0.5, 60)
    middle = tube.vertices.mean(axis=0)
    helix = pc.Lines([middle + np.column_stack([np.cos(turns), np.sin(turns), turns / 4 - 0.4])])
    assert share_seen([tube, helix], pc.Camera(middle - (0, 0.9, 0), middle, fov=100)) == (1, 1)


def test_the_allowance_is_the_same_from_close_by_and_far_from_the_origin():
    scene = pc.Scene([bowl(), pc.Lines([ring(0.6, 0.36)])])
    for shift in np.array([(0, 0, 0), (5e5, 5e6, 0)]):
        moved = [scene.translated(shift), shapes.box().translated((3e4, 0, 0))]
        for height in (3, 0.05):
            camera = pc.Camera(np.add(shift, (0.6, 0, 9)), np.add(shift, (0.6, 0, 0)), height=height)
            assert share_seen(moved, camera) == (1, 1)


def test_a_flat_wall_hides_what_is_just_behind_it():
    """The wall goes on into rounded corners, and the line is a coarse curve, partly on a ball."""
    turns = np.linspace(0, np.pi / 2, 7)
    right = np.column_stack([2 + np.sin(turns) / 2, (1 - np.cos(turns)) / 2])
    x, z = np.vstack([right[::-1] * (-1, 1), right]).T
    wall = shapes.height_field(np.tile(x, (2, 1)), np.repeat([[-2], [2]], len(x), axis=1), np.tile(z, (2, 1)))
    under = [pc.Lines([ring(1.5, -0.001, 13)]), pc.Points([(0, 0, -0.001)])]
    assert share_seen([wall, *under], TOP) == (0, 0)
    assert not len(pc.edges([wall, *under], TOP).visible_points)

    cover = pc.Mesh([(0, -2, 0.801), (2, -2, 0.801), (2, 2, 0.801), (0, 2, 0.801)], [[0, 1, 2, 3]])
    lines = pc.edges([shapes.sphere(), cover, pc.Lines([ring(0.6, 0.8, 14)])], TOP).select("line").visible
    assert np.concatenate(lines)[:, 0].max() == pytest.approx(40.5, abs=0.01)


@pytest.mark.parametrize("way", ["lines", "zbuffer lines"])
def test_clear_faces_hide_nothing(way):
    inner = shapes.box(1, name="inner")
    scene = [shapes.box(3, colors=(0, 0, 1, 0)), inner]
    assert (pixels(scene, TOP, way)[20:60, 20:60] == pixels(inner, TOP, way)[20:60, 20:60]).all()
    assert not pc.edges(scene, TOP).select(part="inner").hidden
    assert pc.visible(scene, TOP).areas[6:].sum() == pytest.approx(pc.visible(inner, TOP).areas.sum())


def test_own_lines_keep_their_widths():
    scene = [
        pc.Lines([[(0, 0, 0), (1, 0, 0)]], "red", "given", width=0.8),
        pc.Lines([[(0, 1, 0), (1, 1, 1)]], "blue", "usual"),
        pc.Points([(1, 1, 0)], name="dot", size=3),
    ]

    def widths(drawing):
        return {
            item.name.split()[-1]: item.diameter if isinstance(item, Markers) else item.pen.width
            for item in drawing.items
            if isinstance(item, Strokes | Markers) and item.name.split()[-1] in ("given", "usual", "dot")
        }

    for options in ({"line_width": 3}, {"pens": {"line": "green"}}, {"section": "+z=1"}):
        assert widths(pc.render(scene, TOP, "lines", **options).drawing) == {
            "given": 0.8,
            "usual": 1.5,
            "dot": 3,
        }
    assert widths(pc.plot(scene)) == {"given": 0.8, "usual": 0.3, "dot": 0.3}
    assert widths(pc.sheet(scene)) == {"given": 0.8, "usual": 0.35, "dot": 3}
    wide = pc.render(scene, TOP, "lines", method="zbuffer", line_width=3)
    assert (wide.rgba == pc.render(scene, TOP, "lines", method="zbuffer").rgba).all()


def test_edges_and_render_have_the_same_creases():
    x, y = np.meshgrid(*[np.linspace(-1, 1, 50)] * 2)
    rough = shapes.height_field(x, y, np.random.default_rng(0).normal(0, 0.005, x.shape))
    drawn = [item for item in pc.render(rough, TOP, "lines").drawing.items if item.name == "crease"]
    usual, every = (len(pc.edges(rough, TOP, *given).select("crease").visible) for given in ((), (30,)))
    assert usual == sum(len(item.lines) for item in drawn) < every
