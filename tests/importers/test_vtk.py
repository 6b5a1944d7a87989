"""PyVista plotters and VTK renderers. The judges are VTK's own sums, none of which needs OpenGL."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
import pyvista as pv
from oracles.smooth import errors
from scipy.ndimage import binary_erosion
from vtkmodules import vtkRenderingCore as vtk

import planecut as pc
from planecut.display_list.items import Text, placed
from planecut.writers.canvas import rasterize

SIZE = 160, 120
SQUARE = {"i_size": 2, "j_size": 2, "i_resolution": 1, "j_resolution": 1}


@pytest.fixture
def plotter():
    """Without lights, so that each face shows its own colour; and seen from above."""
    plotter = make(lighting="none")
    plotter.camera_position = [(0, 0, 10), (0, 0, 0), (0, 1, 0)]
    plotter.enable_parallel_projection()
    plotter.camera.parallel_scale = 1.5  # 40 pixels to the unit.
    return plotter


@pytest.fixture(autouse=True)
def closing():
    yield
    pv.close_all()


def make(**options):
    return pv.Plotter(
        **{"off_screen": True, "window_size": SIZE, "theme": pv.themes.DocumentTheme(), **options}
    )


def colors_at(plotter, *points, **options):
    """In the vector picture."""
    plotter.reset_camera_clipping_range()
    picture = pc.render(plotter, **options)
    x, y = picture.project([(*point, 0) for point in points])[:, :2].astype(int).T
    return rasterize(picture.drawing, picture.size)[y, x, :3].astype(int)


def texts(picture):
    return {item.text: item for item in picture.drawing.items if isinstance(item, Text)}


def vtk_pixels(renderer, size, points):
    matrix = renderer.GetActiveCamera().GetCompositeProjectionTransformMatrix(size[0] / size[1], -1, 1)
    clip = np.array([matrix.MultiplyDoublePoint((*point, 1)) for point in points])
    return (1 + clip[:, :2] / clip[:, 3:] * (1, -1)) / 2 * size


@pytest.mark.parametrize("size", [SIZE, SIZE[::-1]])
@pytest.mark.parametrize("change", ["none", "zoom", "parallel", "centre", "parallel centre", "horizontal"])
def test_the_camera_is_the_one_that_vtk_would_use(size, change):
    plotter, mesh = make(window_size=size), pv.Cone(center=(3, 1, -2))
    plotter.add_mesh(mesh)
    if change != "none":
        plotter.camera_position = [(6, -2, 1), (3, 1, -2), (0, 0.3, 1)]
        plotter.camera.zoom(1.3)
    plotter.camera.SetParallelProjection("parallel" in change)
    plotter.camera.SetUseHorizontalViewAngle(change == "horizontal")
    if "centre" in change:
        plotter.camera.SetWindowCenter(0.3, -0.2)
    picture = pc.render(plotter)
    plotter._on_first_render_request()
    assert picture.size == size
    assert np.allclose(
        picture.project(mesh.points)[:, :2], vtk_pixels(plotter.renderer, size, mesh.points), atol=1e-3
    )


def busy_plotter():
    plotter, ball = make(window_size=(400, 300)), pv.Sphere(theta_resolution=8, phi_resolution=8)
    plotter.add_mesh(ball, scalars=ball.points[:, 2], scalar_bar_args={"title": "Height", "fmt": "%.1f"})
    plotter.add_point_labels([(0.4, 0.4, 0.4), (-0.3, -0.3, -0.3)], ["near", "far"], bold=False)
    plotter.add_text("Title", font_size=8)
    plotter.add_legend([("entry", "red")])
    plotter.show_grid(xtitle="East", n_xlabels=2, n_ylabels=2, n_zlabels=2)
    plotter.add_axes()
    return plotter


def test_furniture_is_text_and_the_plotter_is_unchanged():
    plotter = busy_plotter()
    watched = [
        plotter.renderer,
        plotter.camera,
        plotter.mapper.lookup_table,
        plotter.mesh,
        plotter.scalar_bar,
    ]
    before = [each.GetMTime() for each in watched]
    picture = pc.render(plotter)
    assert {"Height", "0.2", "near", "Title", "entry", "East", "X", "Z"} <= set(texts(picture))
    assert "far" not in texts(picture)
    assert "<image" not in picture.drawing.to_svg()
    assert [each.GetMTime() for each in watched] == before
    assert pickle.loads(pickle.dumps(picture)).drawing.to_svg() == picture.drawing.to_svg()


@pytest.mark.parametrize("crop", [False, True])
@pytest.mark.parametrize("colorbar", [None, True])
@pytest.mark.parametrize("top", [None, "wheat"])
def test_a_colour_bar_with_larger_text_stays_on_the_page(crop, colorbar, top):
    plotter, sheet = make(window_size=(400, 300)), pv.Plane(i_size=4, i_resolution=1, j_resolution=1)
    sheet["Pressure (kPa)"] = 1000 + sheet.points[:, 0]
    plotter.add_mesh(sheet, scalar_bar_args={"vertical": True})
    plotter.set_background("white", top=top)
    plotter.view_xy()
    plotter.camera.zoom(1.4)
    picture = pc.render(plotter, font_size=20, crop=crop, colorbar=colorbar)
    assert "Pressure (kPa)" in texts(picture)
    letters = [placed(item, 1, (100, 100)) for item in texts(picture).values()]
    size = tuple(side + 200 for side in picture.size)
    ink = rasterize(pc.Drawing(size, letters), size)[..., 3]
    assert ink[100:-100, 100:-100].sum() == ink.sum() > 0


def test_a_closed_plotter_gives_the_same_picture():
    plotter = busy_plotter()
    before = pc.render(plotter).drawing.to_svg()
    plotter.close()
    assert pc.render(plotter).drawing.to_svg() == before


def test_importing_planecut_first_loads_no_vtk_and_still_keeps_the_actors(tmp_path):
    (package := tmp_path / "pyvista" / "plotting").mkdir(parents=True)
    (package / "plotter.py").write_text("class BasePlotter:\n    def close(self): return 'closed'\n")
    (package.parent / "__init__.py").touch()
    script = (
        "import sys, planecut; assert not {'pyvista', 'vtkmodules', 'numpy'} & set(sys.modules)\n"
        "from pyvista.plotting.plotter import BasePlotter\n"
        "assert BasePlotter.close.__wrapped__ and BasePlotter().close() == 'closed'\n"
        "assert not any('Watcher' in repr(finder) for finder in sys.meta_path)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


def test_the_light_kit_and_a_material_follow_vtks_formula():
    plotter, normal = make(), np.array([0.36, 0.48, 0.8])
    finish = {"ambient": 0.1, "diffuse": 0.7, "specular": 0.6, "specular_power": 3}
    plotter.add_mesh(pv.Plane(direction=normal, **SQUARE), color=(0.8, 0.6, 0.2), **finish)
    plotter.camera_position = [(0, 0, 10), (0, 0, 0), (0, 1, 0)]
    light = np.full(3, 0.1)
    for each in plotter.renderer.lights:
        way = np.array([0, 0, 1] if each.is_headlight else each.position)
        cosine = max(way @ normal, 0)
        shine = 0.6 * max(2 * cosine * normal[2] - way[2], 0) ** 3 * (cosine > 0)
        light += each.intensity * np.array(each.GetDiffuseColor()) * (0.7 * cosine + shine)
    assert np.abs(colors_at(plotter, (0, 0)) - 255 * light * (0.8, 0.6, 0.2)).max() < 3


@pytest.mark.parametrize(
    "mapping",
    [
        {},
        {"n_colors": 4, "cmap": "plasma", "flip_scalars": True},
        {"clim": (3, 7), "below_color": "red", "above_color": "blue"},
        {"log_scale": True},
    ],
)
def test_scalars_get_the_lookup_tables_colours(plotter, mapping):
    plane, shares = pv.Plane(**SQUARE), np.array([0.1, 0.4, 0.6, 0.9])
    actor = plotter.add_mesh(plane, scalars=5 + 4 * plane.points[:, 0], show_scalar_bar=False, **mapping)
    table, truth = actor.mapper.lookup_table, np.empty((4, 3))
    table.SetRange(actor.mapper.scalar_range)
    for value, color in zip(9**shares if "log_scale" in mapping else 1 + 8 * shares, truth, strict=True):
        table.GetColor(value, color)
    assert np.abs(colors_at(plotter, *[(2 * share - 1, 0) for share in shares]) - 255 * truth).max() < 8


def test_colours_that_are_blended_reach_the_ends_of_the_table(plotter):
    plane = pv.Plane(**SQUARE)
    style = {"cmap": ["blue", "lime", "red"], "interpolate_before_map": False, "show_scalar_bar": False}
    plotter.add_mesh(plane, scalars=plane.points[:, 0], **style)
    assert np.abs(colors_at(plotter, (0.5, 0)) - (192, 0, 63)).max() < 6


def test_cell_colours_opacity_and_transforms(plotter):
    plane = pv.Plane(**SQUARE | {"i_resolution": 2})
    plane.cell_data["rgb"] = np.array([(255, 0, 0), (0, 0, 255)], np.uint8)
    actor = plotter.add_mesh(plane, scalars="rgb", rgb=True, opacity=0.6)
    actor.orientation, actor.position, actor.scale = (0, 0, 90), (1, 0, 0), (1, 0.5, 1)
    plotter.add_mesh(pv.Cube(), color="black").visibility = False
    truth = [(255, 102, 102), (102, 102, 255), (255, 255, 255)]
    assert np.abs(colors_at(plotter, (1, -0.5), (1, 0.5), (0.2, 0)) - truth).max() <= 1


@pytest.mark.parametrize(
    ("style", "truth"),
    [
        ({"culling": "back"}, "wr"),
        ({"culling": "front"}, "rw"),
        ({"backface_params": {"color": "blue"}}, "br"),
    ],
)
def test_the_two_sides_of_a_face(plotter, style, truth):
    for x, z in (-1, -1), (1, 1):
        plotter.add_mesh(pv.Plane(center=(x, 0, 0), direction=(0, 0, z)), color="red", **style)
    assert colors_at(plotter, (-1, 0), (1, 0)).tolist() == [list(pv.Color(name).int_rgb) for name in truth]


def test_sizes_are_in_pixels(plotter):
    plotter.add_points(np.array([(-1.0, 1, 0)]), color="black", point_size=20)
    plotter.add_points(np.array([(1.0, 1, 0)]), color="black", point_size=20, render_points_as_spheres=True)
    plotter.add_mesh(
        pv.Line((-3, -1, 0), (0, -1, 0)), color="black", line_width=6, render_lines_as_tubes=True
    )
    plotter.add_mesh(
        pv.Plane(center=(1, -0.75, 0), i_resolution=1, j_resolution=1),
        style="wireframe",
        color="black",
        line_width=2,
    )
    plotter.reset_camera_clipping_range()
    ink = 1 - pc.render(plotter).rgba[..., 0] / 255
    areas = ink.reshape(2, 60, 2, 80).sum(axis=(1, 3)).ravel()
    assert np.allclose(areas, [400, 100 * np.pi, 6 * 80, 4 * 40 * 2], rtol=0.03)


def test_a_texture_is_upright(plotter):
    image = np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (0, 0, 0)]], np.uint8)
    plotter.add_mesh(pv.Plane(**SQUARE), texture=pv.Texture(image.repeat(8, 0).repeat(8, 1)))
    found = colors_at(plotter, (-0.5, 0.5), (0.5, 0.5), (-0.5, -0.5), (0.5, -0.5))
    assert np.abs(found - image.reshape(4, 3)).max() < 3


def test_blocks_inherit_their_looks(plotter):
    left, middle, right = (pv.Plane(center=(x, 0, 0), i_size=0.8) for x in (-1, 0, 1))
    _, mapper = plotter.add_composite(pv.MultiBlock([pv.MultiBlock([left, middle]), right]), color="blue")
    mapper.block_attr[1].color, mapper.block_attr[3].visible = "red", False
    assert colors_at(plotter, (-1, 0), (0, 0), (1, 0)).tolist() == [[255, 0, 0], [255] * 3, [0, 0, 255]]


def test_clipping_planes_cut_an_actor(plotter):
    from vtkmodules.vtkCommonDataModel import vtkPlane

    (plane := vtkPlane()).SetNormal(1, 0, 0)
    plotter.add_mesh(pv.Plane(**SQUARE), color="red").mapper.AddClippingPlane(plane)
    assert colors_at(plotter, (-0.5, 0), (0.5, 0)).tolist() == [[255] * 3, [255, 0, 0]]


def test_subplots_have_their_places_and_backgrounds():
    plotter = make(shape=(1, 2), border=False)
    for column, (color, background) in enumerate([("red", "black"), ("blue", "yellow")]):
        plotter.subplot(0, column)
        plotter.add_mesh(pv.Cube(), color=color, lighting=False)
        plotter.set_background(background, all_renderers=False)
    rgb = pc.render(plotter).rgba[60, [2, 40, 120, 157], :3].tolist()
    assert rgb == [[0, 0, 0], [255, 0, 0], [0, 0, 255], [255, 255, 0]]
    assert pc.render(plotter.renderers[1]).rgba[60, [40, 77], :3].tolist() == rgb[2:]


def test_options_take_the_place_of_the_plotters_own():
    picture = pc.render(
        busy_plotter(), view="top", ortho=True, size=(300, 300), background=None, colorbar=False
    )
    assert (picture.size, picture.drawing.background) == ((300, 300), None)
    assert np.allclose(picture.camera.axes[2], (0, 0, -1))
    assert np.allclose(picture.viewports[-1].camera.axes, picture.camera.axes)
    assert "Height" not in texts(picture)


def test_options_for_the_model_leave_the_triad_alone():
    plotter = make()
    plotter.add_mesh(pv.Cube(center=(0, 0, 5)))
    plotter.add_axes()
    model, triad = pc.render(plotter, section="z=5", style="lines").viewports
    assert (model.settings["style"], triad.settings["style"]) == ("lines", "shaded")


def bare(mapper):
    actor, renderer = vtk.vtkActor(), vtk.vtkRenderer()
    actor.SetMapper(mapper)
    renderer.AddActor(actor)
    return renderer


def test_a_bare_renderer_with_a_pipeline():
    from vtkmodules.vtkFiltersSources import vtkCubeSource

    source, mapper = vtkCubeSource(), vtk.vtkPolyDataMapper()
    mapper.SetInputConnection(source.GetOutputPort())
    renderer = bare(mapper)
    picture = pc.render(renderer)
    assert not renderer.IsActiveCameraCreated()
    assert picture.rgba[150, [5, 150], :3].tolist() == [[0, 0, 0], [255, 255, 255]]
    renderer.ResetCamera()
    assert np.allclose(picture.camera.eye, renderer.GetActiveCamera().GetPosition())


def test_instanced_glyphs_are_where_the_glyph_filter_puts_them():
    random, cone, mapper = np.random.default_rng(0), pv.Cone(), vtk.vtkGlyph3DMapper()
    cloud = pv.PolyData(5 * random.random((6, 3)))
    cloud["way"], cloud["size"] = random.normal(size=(6, 3)), random.random(6)
    mapper.SetInputData(cloud)
    mapper.SetSourceData(cone)
    mapper.SetOrientationArray("way")
    mapper.SetScaleArray("size")
    mapper.SetScaleModeToScaleByMagnitude()
    truth = cloud.glyph(orient="way", scale="size", geom=cone).points
    assert np.allclose(pc.render(bare(mapper)).scene.vertices, truth, atol=1e-5)


def test_nothing_is_dropped_in_silence(caplog):
    plotter, grid = make(), pv.ImageData(dimensions=(3, 3, 3))
    plotter.add_volume(grid, scalars=np.arange(27.0))
    plotter.add_mesh(grid.outline())
    with pytest.raises(pc.InputError, match="cannot draw a volume rendering"):
        pc.render(plotter)
    plotter.add_mesh(pv.Cube()).mapper.SetRelativeCoincidentTopologyPolygonOffsetParameters(0, -20000)
    plotter.enable_eye_dome_lighting()
    pc.render(plotter)
    assert "a volume rendering (vtkVolume) has no vector form" in caplog.text
    assert "at its true depth" in caplog.text
    assert "eye-dome lighting is a screen-space effect" in caplog.text


def test_blanked_cells_leave_a_gap(plotter):
    grid = pv.StructuredGrid(*np.meshgrid([-1.5, -0.5, 0.5, 1.5], [-1.0, 1], [0.0], indexing="ij"))
    plotter.add_mesh(grid.hide_cells([1]), color="red")
    assert colors_at(plotter, (-1, 0), (0, 0), (1, 0))[:, 1].tolist() == [0, 255, 0]


def test_wide_edges_lie_inside_their_faces(plotter):
    plotter.add_mesh(pv.Plane(**SQUARE | {"i_resolution": 2}), color="red", show_edges=True, line_width=8)
    found = colors_at(plotter, (-1.05, 0), (-0.95, 0), (-0.85, 0), (-0.05, 0), (0.05, 0), (0, 1.05))
    assert found[:, :2].sum(axis=1).tolist() == [510, 0, 255, 0, 0, 510]


def test_a_wide_edge_stays_in_its_triangle_of_a_quad(plotter):
    quad = pv.PolyData([(-1.5, 0, 0), (1.5, 0, 0), (1.5, 0.5, 0), (-1.5, 0.5, 0)], [4, 0, 1, 2, 3])
    plotter.add_mesh(quad, color="red", show_edges=True, line_width=14)
    found = colors_at(plotter, (-1.2, 0.13), (1.2, 0.13), (-1.2, 0.38), (1.2, 0.38))
    assert found[:, 0].tolist() == [255, 0, 0, 255]


@pytest.mark.parametrize(("asked", "drawn"), [(0.5, 1.1), (1, 1.1), (2, 2)])
def test_edges_have_vtks_least_width(plotter, asked, drawn):
    plotter.add_mesh(pv.Plane(**SQUARE), show_edges=True, line_width=asked)
    assert f'stroke-width="{drawn}"' in pc.render(plotter).drawing.to_svg()


def test_wide_lines_stop_at_their_loose_ends_and_meet_elsewhere(plotter):
    points = np.array([(-1.0, 0, 0), (0, 0, 0), (0, 0, 0), (1, 0, 0)])
    plotter.add_mesh(pv.line_segments_from_points(points), color="black", line_width=20)
    found = colors_at(plotter, (-1.12, 0), (-0.97, 0), (0, 0.2), (0.97, 0), (1.12, 0))
    assert found[:, 0].tolist() == [255, 0, 0, 0, 255]


def test_text_ends_at_the_side_of_its_subplot():
    from planecut.display_list.lettering import baseline_of

    plotter, words = make(shape=(1, 2)), "abcdefghijklmnopqrstuvwxyz"
    for column, position in enumerate([(2, 50), (-30, 50)]):
        plotter.subplot(0, column)
        plotter.add_mesh(pv.Cube())
        plotter.add_text(words, position=position, font_size=8)
    left, right = texts(pc.render(plotter)).values()
    assert words.startswith(left.text)
    assert words.endswith(right.text)
    assert 80 - left.size < baseline_of(left)[1, 0] <= 80 <= baseline_of(right)[0, 0] < 80 + right.size
    assert list(texts(pc.render(plotter, font_size=20))) == [words]


@pytest.mark.parametrize(
    "finish", [{}, {"specular": 0.8, "specular_power": 10}, {"scalars": pv.Sphere().points[:, 0]}]
)
def test_files_show_the_warm_and_the_cool_of_the_light_kit(finish, tmp_path):
    plotter = make(window_size=(240, 240))
    plotter.add_mesh(pv.Sphere(), color="white", smooth_shading=True, show_scalar_bar=False, **finish)
    picture = pc.render(plotter)
    traced = pc.render(picture.scene, picture.camera, method="ray", samples=1, shadows=False, colorbar=False)
    inside = binary_erosion(traced.faces >= 0, iterations=4)
    for name in "a.svg", "a.pdf":
        picture.save(path := tmp_path / name)
        found = errors(path, traced.rgba[..., :3] / 255, inside)
        assert found.mean() <= (2 if "scalars" in finish else 1.5)
        assert np.percentile(found, 99) <= (5 if "scalars" in finish else 4)
        assert path.stat().st_size < 200_000
