import pickle

import matplotlib as mpl
import numpy as np
import pytest

import planecut as pc
from planecut.scene.field_lines import in_stretches, isolines_of
from planecut.scene.section import cut

BOX = pc.shapes.box()
HEIGHTS = BOX.vertices[:, 2]
VIRIDIS = mpl.colormaps["viridis"]


@pytest.mark.parametrize("name", ["viridis", "coolwarm", "RdBu_r", "turbo", "gray", "tab10", "jet"])
def test_named_maps_are_matplotlibs(name, caplog):
    values = np.random.default_rng(0).random(500)
    for cmap in (name, mpl.colormaps[name]):
        assert np.abs(pc.ColorScale(cmap, (0, 1))(values) - mpl.colormaps[name](values)).max() < 2.5 / 255
    assert not caplog.records


def test_log_scale_and_the_colours_beyond_it():
    scale = pc.ColorScale(
        clim=(1, 1e4), log_scale=True, below_color="red", above_color="blue", nan_color="lime"
    )
    assert np.allclose(scale([1, 101, 1e4]), VIRIDIS([0, 0.501, 1.0]))
    assert scale([0.99, -1, 10_100, np.nan])[:, :3].tolist() == [[1, 0, 0], [1, 0, 0], [0, 0, 1], [0, 1, 0]]
    assert pc.Points(np.eye(3), scalars=[-1, 2, 8], log_scale=True).color_scale.clim == (2, 8)
    assert pc.ColorScale(VIRIDIS.with_extremes(over="red"), (0, 1))(2).tolist() == [1, 0, 0, 1]


def test_bands_categories_and_opacity():
    scale = pc.ColorScale(["red", "lime", "blue"], levels=[0, 1, 10, 100]).fitted([])
    assert scale.boundaries.tolist() == [0, 1, 10, 100]
    assert scale([0.5, 1, 99])[:, :3].tolist() == np.eye(3).tolist()
    kinds = pc.ColorScale("tab10", categories={7: "steel", 1: "air", 2: "oil"})
    assert np.allclose(kinds([1, 2, 7]), mpl.colormaps["tab10"]([0, 1, 2]))
    assert list(kinds.categories.values()) == ["air", "oil", "steel"]
    assert np.allclose(pc.ColorScale(clim=(0, 1), opacity=[0, 1])([0, 0.5, 1])[:, 3], [0, 0.5, 1], atol=0.01)


@pytest.mark.parametrize("value", [0, 5, -1e-30, 1e200])
def test_a_constant_field_takes_the_middle(value):
    assert np.allclose(BOX.colored_by(np.full(8, float(value))).colors, VIRIDIS(0.5), atol=0.01)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scalars": [1, 2]}, "each of 8 vertices"),
        ({"scalars": HEIGHTS, "colors": "red"}, "just one of"),
        ({"scalars": HEIGHTS, "cmap": "virdis"}, "try viridis"),
        ({"scalars": HEIGHTS, "clim": (1, 0)}, "the lower first"),
        ({"scalars": HEIGHTS, "clim": (0, np.nan)}, "finite"),
        ({"scalars": HEIGHTS, "levels": [2, 1]}, "that rise"),
        ({"scalars": HEIGHTS, "levels": 10**9}, "levels must"),
        ({"scalars": HEIGHTS, "isolines": True}, "give levels"),
        ({"scalars": HEIGHTS, "log_scale": True, "clim": (0, 1)}, "positive"),
        ({"levels": 3}, "give scalars"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(pc.InputError, match=message):
        pc.Mesh(BOX.vertices, BOX.faces, **options)


def test_a_scene_lists_its_scales_and_shares_a_named_range():
    low, high = (pc.Mesh(BOX.vertices, BOX.faces, fields={"t": HEIGHTS + shift}) for shift in (0, 9))
    scene = pc.Scene([low, high, BOX]).colored_by("t", levels=4)
    (scale,) = pickle.loads(pickle.dumps(scene)).color_scales
    assert (scale.label, scale.clim, scale.levels) == ("t", (-0.5, 9.5), 4)
    assert scene.colored_by(cmap="gray").color_scales == (pc.ColorScale("gray", (-0.5, 9.5), 4, label="t"),)
    assert scene.colored_by(log_scale=True).color_scales[0].clim == (0.5, 9.5)
    assert not scene.recolored("red").color_scales
    with pytest.raises(pc.InputError, match="no field is named 'T': scalars may be 't'"):
        scene.colored_by("T")


def test_values_follow_holes_cuts_and_mirrors():
    vertices = np.ma.array(BOX.vertices, mask=np.arange(24) < 3)
    holed = pc.Mesh(vertices, BOX.faces, scalars=np.append(99, HEIGHTS[1:]))
    assert holed.color_scale.clim == (-0.5, 0.5)
    (body,) = cut(pc.Scene(holed.scaled((-1, 1, 1))), pc.Plane((0, 0, 0.1), (0, 0, 1))).body.meshes
    assert np.allclose(body.scalars, body.vertices[:, 2])
    assert body.color_scale == holed.color_scale


def test_isolines_are_closed_and_on_their_levels():
    ball = pc.shapes.sphere()
    lines = isolines_of(ball.colored_by(ball.vertices[:, 2], levels=[-0.31, 0.2], isolines=True), "ball")
    assert len(lines.polylines) == 2
    for line, level in zip(sorted(lines.polylines, key=lambda line: line[0, 2]), (-0.31, 0.2), strict=True):
        assert np.allclose(line[:, 2], level, atol=1e-5)
        assert (line[0] == line[-1]).all()


def test_a_line_is_cut_exactly_at_its_bands():
    line = pc.Lines([[(0, 0, 0), (1, 0, 0), (4, 0, 0)]], scalars=[[4, 3, 0]], levels=4)
    pieces = in_stretches(line, pc.Camera.fit(line))
    spans = np.array([piece[[0, -1], 0] for piece in pieces.polylines])
    long = np.flatnonzero(np.ptp(spans, axis=1) > 1e-4)
    assert np.allclose(np.sort(spans[long], axis=0), [[0, 1], [1, 2], [2, 3], [3, 4]], atol=1e-4)
    assert np.allclose(pieces.colors[long], line.color_scale(4 - spans[long].mean(axis=1)))


def test_pyvista_brings_its_active_scalars():
    pv = pytest.importorskip("pyvista")
    ball = pv.Sphere()
    assert not pc.Scene(ball).color_scales
    ball["flow"] = ball.points * (0, 6, 8)
    ball.cell_data["number"] = np.arange(ball.n_cells)
    ball.set_active_scalars("flow")
    assert np.allclose(pc.Scene(ball).meshes[0].scalars, np.linalg.norm(ball["flow"], axis=1))
    assert np.allclose(pc.Scene(ball).colored_by("flow:z").meshes[0].scalars, ball["flow"][:, 2])
    ball.set_active_scalars("number")
    other = ball.copy()
    other["number"] += 1000
    assert pc.Scene(ball).meshes[0].face_scalars.tolist() == list(range(ball.n_cells))
    assert [s.clim for s in pc.Scene(pv.MultiBlock([ball, other])).color_scales] == [(0, 999 + ball.n_cells)]
