"""The geometry of Plotly's traces, against formulas and against what plotly.js makes of the same data."""

import numpy as np
import pytest

import planecut as pc

# The world is then the data's own space.
PLAIN = {f"{key}axis": {"range": [-5, 5], "visible": False} for key in "xyz"}
PLAIN["aspectratio"] = dict.fromkeys("xyz", 10)
PLAIN["camera"] = {"eye": {"x": 12, "y": 12, "z": 12}}


def scene_of(kind, **trace):
    return pc.render({"data": [{"type": kind, **trace}], "layout": {"scene": PLAIN}}).scene


def lattice(count, reach):
    side = np.linspace(-reach, reach, count)
    return dict(zip("xyz", (axis.ravel() for axis in np.meshgrid(side, side, side)), strict=True))


def area_of(scene):
    a, b, c = scene.triangles.transpose(1, 0, 2)
    return np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2


def volume_of(scene):
    return np.linalg.det(scene.triangles).sum() / 6


def test_a_coarse_surface_follows_its_bilinear_patches():
    scene = scene_of("surface", x=[-2, 2], y=[-1, 1], z=[[2, -2], [-2, 2]])
    x, y, z = scene.triangles.mean(axis=1).T
    assert np.abs(z - x * y).max() < 0.005


@pytest.mark.parametrize(("connects", "area"), [(False, 12), (True, 16)])
def test_a_gap_takes_the_cells_round_it_unless_it_is_filled(connects, area):
    z = np.ones((5, 5)).tolist()
    z[2][2] = None
    assert area_of(scene_of("surface", z=z, connectgaps=connects)) == pytest.approx(area)


def test_ranges_cut_a_surface_and_a_line():
    assert area_of(scene_of("surface", x=[0, 20], y=[-9, 1], z=np.zeros((2, 2)))) == pytest.approx(30, 1e-4)
    scene = scene_of("scatter3d", x=[0, 10], y=[0, 4], z=[0, 0])
    np.testing.assert_allclose(scene.lines[0].vertices, [(0, 0, 0), (5, 2, 0)], atol=1e-4)
    assert len(scene.points[0].vertices) == 1


def test_contours_lie_at_their_levels_and_are_projected_on_the_far_wall():
    side = np.linspace(-3, 3, 41)
    contours = {"z": {"show": True, "start": 1, "end": 3, "size": 1, "project": {"z": True}}}
    scene = scene_of("surface", x=side, y=side, z=np.hypot(side, side[:, None]), contours=contours)
    on_surface, on_floor = scene.lines
    for ring, level in zip(sorted(on_surface.polylines, key=len), (1, 2), strict=True):
        np.testing.assert_allclose(np.column_stack([np.hypot(*ring.T[:2]), ring[:, 2]]), level, atol=0.01)
        assert (ring[0] == ring[-1]).all()
    np.testing.assert_allclose(on_floor.vertices, on_surface.vertices * (1, 1, 0) + (0, 0, -5))


def test_points_are_joined_as_a_sheet_a_hull_or_an_alpha_shape():
    points = np.column_stack([*lattice(3, 1).values()]) + np.random.default_rng(1).normal(0, 1e-4, (27, 3))
    both = dict(zip("xyz", np.vstack([points - (3, 0, 0), points + np.array([3, 0, 0])]).T, strict=True))
    assert volume_of(scene_of("mesh3d", **both, alphahull=0)) == pytest.approx(32, 1e-2)
    assert volume_of(scene_of("mesh3d", **both, alphahull=2.7)) == pytest.approx(16, 1e-2)
    sheet = scene_of("mesh3d", x=[1] * 5, y=[0, 2, 2, 0, 1], z=[0, 0, 3, 3, 1], delaunayaxis="x")
    assert (sheet.face_count, area_of(sheet)) == (4, pytest.approx(6))


@pytest.mark.parametrize(
    "looks",
    [
        {"color": "rgba(255, 0, 0, 0.5)"},
        {"color": "hsl(0, 100%, 50%)", "opacity": 0.5},
        {"facecolor": ["red"], "opacity": 0.5},
        {"vertexcolor": [[255, 0, 0]] * 3, "opacity": 0.5},
        {"intensity": [3], "intensitymode": "cell", "cmin": 0, "cmax": 3, "opacity": 0.5},
    ],
)
def test_a_mesh_s_colours(looks):
    face = {"x": [0, 1, 0], "y": [0, 0, 1], "z": [0, 0, 0], "i": [0], "j": [1], "k": [2]}
    scene = scene_of("mesh3d", **face, **looks, colorscale=[[0, "red"], [1, "blue"]], reversescale=True)
    np.testing.assert_allclose(scene.face_colors, [(1, 0, 0, 0.5)])


def test_each_trace_is_lit_from_its_own_side():
    """A wall that faces right gets none of a surface's light, which comes from above."""
    lighting = {"ambient": 0.2, "diffuse": 0.8, "specular": 0}
    sheet = {"type": "surface", "x": [3, 4], "y": [-4, -3], "z": np.zeros((2, 2)), "lighting": lighting}
    wall = {"type": "mesh3d", "x": [-3, 3, 0], "y": [0, 0, 0], "z": [-2, -2, 4], "delaunayaxis": "y"}
    wall |= {"color": "white", "lighting": lighting, "lightposition": {"x": 1e5, "y": 1e5, "z": 0}}
    frame = {"type": "scatter3d", "mode": "none"} | {key: [-5, 5] for key in "xyz"}
    pictures = [
        pc.render({"data": [*data, frame], "layout": {"scene": PLAIN}}) for data in ([wall], [sheet, wall])
    ]
    alone, second = (each.rgba[*each.project((0, 0, 0))[1::-1].astype(int), 0] for each in pictures)
    assert alone > 120
    assert abs(int(alone) - int(second)) <= 2


def test_cones_have_plotly_s_size():
    field = {"x": [1, 2, 3], "y": [1, 2, 3], "z": [1, 2, 3], "u": [1, 0, 0], "v": [0, 3, 0], "w": [0, 0, 2]}
    scene = scene_of("cone", **field, sizemode="absolute", sizeref=2, anchor="tip")
    length = 3 * 0.69282 * 2 / 3
    second = scene.vertices.reshape(3, -1, 3)[1]
    np.testing.assert_allclose(
        [second.min(0), second.max(0)] - np.array(2),
        np.array([(-0.25, -1, -0.25), (0.25, 0, 0.25)]) * length,
        atol=1e-4,
    )
    assert volume_of(scene) > 0


def test_an_isosurface_is_the_level_set_in_any_order_of_points():
    grid = lattice(17, 4)
    order = np.random.default_rng(0).permutation(17**3)
    grid = {key: values[order] for key, values in grid.items()}
    radii = np.linalg.norm([*grid.values()], axis=0)
    scene = scene_of("isosurface", **grid, value=radii, isomin=2.1, isomax=3.1)
    reached = np.linalg.norm(scene.vertices, axis=1)
    assert np.abs(reached - scene.meshes[0].scalars).max() < 0.04
    assert volume_of(scene) == pytest.approx(4 / 3 * np.pi * (2.1**3 + 3.1**3), 0.03)
    assert (scene.topology.face_counts == 2).all()


@pytest.mark.parametrize(
    ("options", "area"),
    [
        ({}, 2 * 16 + 4 * 4),
        ({"surface": {"fill": 0.25}}, 8 + 4 * 4),
        ({"surface": {"count": 3}, "caps": {"x": {"show": False}}}, 3 * 16 + 2 * 4),
        ({"slices": {"y": {"show": True, "locations": [0.3]}}}, 2 * 16 + 5 * 4),
    ],
)
def test_caps_slices_and_fill_of_a_slab(options, area):
    grid = lattice(4, 2)
    scene = scene_of("isosurface", **grid, value=grid["z"], isomin=0, isomax=1, **options)
    assert area_of(scene) == pytest.approx(area)


@pytest.mark.parametrize("speed", [1, 1e-3])
def test_a_streamtube_follows_its_field_to_a_cell_beyond_the_grid(speed):
    grid = lattice(9, 2)
    field = {"u": speed + 0 * grid["x"], "v": 0.2 * speed * grid["x"], "w": 0 * grid["x"]}
    scene = scene_of("streamtube", **grid, **field, starts={"x": [-2], "y": [0.4], "z": [0]}, sizeref=0.1)
    rings = scene.vertices.reshape(-1, 8, 3)
    x, y, _ = rings.mean(axis=1).T
    assert np.abs(y - 0.1 * x**2)[x < 2].max() < 0.04
    assert 2.4 < x.max() < 2.6
    assert np.linalg.norm(rings[5, 0] - rings[5, 4]) == pytest.approx(0.4)


def test_markers_have_plotly_s_sizes_and_symbols():
    row = {"x": [0, 1, 2], "y": [0] * 3, "z": [0] * 3, "mode": "markers"}
    (plain,) = scene_of("scatter3d", **row, marker={"size": 20}).points
    assert plain.size == pytest.approx(34.3, abs=0.2)
    discs, square = scene_of(
        "scatter3d", **row, marker={"size": [10, 40, 40], "symbol": ["circle", "circle", "square"]}
    ).points
    np.testing.assert_allclose(discs.size * discs.relative_sizes, (8.5, 34.3), atol=0.2)
    assert (square.symbol, square.size) == ("square", pytest.approx(38.5, abs=0.2))


@pytest.mark.parametrize(("connects", "sizes"), [(False, [2, 2]), (True, [4])])
def test_a_missing_point_breaks_a_line(connects, sizes):
    scene = scene_of("scatter3d", x=[0, 1, None, 2, 3], y=[0] * 5, z=[0] * 5, connectgaps=connects)
    assert list(map(len, scene.lines[0].polylines)) == sizes


@pytest.mark.parametrize(
    ("error", "ends"),
    [
        ({"array": [1]}, (3, 5)),
        ({"array": [1], "arrayminus": [3]}, (1, 5)),
        ({"value": 25}, (3, 5)),
        ({"type": "constant", "value": 0.5}, (3.5, 4.5)),
    ],
)
def test_error_bars(error, ends):
    (bars,) = scene_of("scatter3d", x=[0], y=[0], z=[4], error_z=error).lines
    np.testing.assert_allclose(bars.vertices[:, 2], ends)


def test_text_fills_in_its_template():
    looks = {"mode": "text", "text": ["a", "b"], "texttemplate": "%{text}: %{z:.1f} %{customdata[1]}"}
    scene = scene_of("scatter3d", x=[0, 1], y=[0, 1], z=[0.25, 2], customdata=[[1, 2], [3, 4]], **looks)
    assert [label.text for label in scene.annotations] == ["a: 0.3 2", "b: 2.0 4"]


@pytest.mark.parametrize("kind", ["surface", "mesh3d", "scatter3d", "cone", "isosurface", "streamtube"])
def test_an_empty_trace_leaves_an_empty_box(kind):
    picture = pc.render({"data": [{"type": kind}]})
    assert not picture.scene.objects
    assert {"x", "y", "z"} <= {getattr(item, "text", None) for item in picture.drawing.items}
