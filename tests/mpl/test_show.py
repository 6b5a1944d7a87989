import io
import pickle

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from oracles.pictures import rasterize
from PIL import Image

import planecut as pc
import planecut.mpl
from planecut import shapes
from planecut.display_list import Text

SIZE = (160, 120)


def ball(**options):
    sphere = shapes.sphere()
    return pc.Mesh(sphere.vertices, sphere.faces, **options)


def textured():
    texture = np.random.default_rng(1).integers(60, 200, (3, 3, 3), np.uint8)
    corners = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)])
    return pc.Mesh(corners, [(0, 1, 2, 3)], uv=corners[:, :2], material=pc.Material(texture=texture))


SCENES = {
    "solid": lambda: [shapes.box(), pc.Points([(1, 1, 1)], "red", size=8)],
    "levels": ball,
    "light over a field": lambda: ball(scalars=shapes.sphere().vertices[:, 0], levels=6),
    "gradients": lambda: [pc.exact_shapes.Sphere(0.7).translated((x, x // 3, 0)) for x in (0, 1, 3, 6)],
    "translucent": lambda: [ball(colors=(0.1, 0.3, 0.9, 0.5)), shapes.box((3, 0.5, 0.5))],
    "image": textured,
}


def bare_axes(**options):
    figure = Figure(np.divide(SIZE, 96), 96)
    FigureCanvasAgg(figure)
    return figure.add_axes((0, 0, 1, 1), **options)


def pixels_of(ax, path=None):
    """Premultiplied."""
    if path and path.suffix != ".png":
        ax.figure.savefig(path, transparent=True)
        return rasterize(path, SIZE)
    file = io.BytesIO()
    ax.figure.savefig(file, format="png", transparent=True)
    rgba = np.asarray(Image.open(file)) / 255
    return np.dstack([rgba[..., :3] * rgba[..., 3:], rgba[..., 3]])


@pytest.mark.parametrize("kind", SCENES)
def test_every_paint_matches_the_pictures_own_svg_without_seams(tmp_path, kind):
    ax = bare_axes()
    shown = planecut.mpl.show(SCENES[kind](), ax, size=SIZE)
    shown.drawing.save(tmp_path / "own.svg")
    own = rasterize(tmp_path / "own.svg", SIZE, 4).reshape(120, 4, 160, 4, 4).mean(axis=(1, 3))
    around = np.lib.stride_tricks.sliding_window_view(np.pad(own[..., 3], 2), (5, 5))
    inner = (np.ptp(around, axis=(2, 3)) < 0.01) & (own[..., 3] > 0.1)
    assert inner.sum() > 100
    for suffix in "png", "svg", "pdf":
        drawn = pixels_of(ax, tmp_path / f"a.{suffix}")
        assert np.abs(drawn - own)[inner].mean() < 2 / 255, suffix
        # Viewers clip each stroke of the undercoat on its own, which fills up the pixels of the silhouette.
        assert np.abs(drawn - own)[around.max(axis=(2, 3)) == 0].max() == 0, suffix
        assert np.abs(drawn - own)[own[..., 3] > 0].mean() < (4 if suffix == "png" else 12) / 255, suffix
        assert np.abs(drawn - own)[inner, 3].max() < 0.03, suffix
    assert ("<image" in (tmp_path / "a.svg").read_text()) == (kind == "image")


def test_postscript_gets_translucent_pictures_as_opaque_vectors(caplog):
    ax, file = bare_axes(), io.BytesIO()
    planecut.mpl.show(shapes.box().recolored((1, 0, 0, 0.5)), ax, size=SIZE, style="unlit")
    ax.figure.savefig(file, format="eps")
    assert b"1 0.251 0.251 setrgbcolor" in file.getvalue().replace(b"1.000", b"1")
    assert b"colorimage" not in file.getvalue()
    assert not caplog.records


@pytest.mark.parametrize("extent", [None, (2, 5, -1, 7), (5, 2, 7, -1)])
def test_points_in_space_land_on_what_is_drawn_there(extent):
    ax, dot = bare_axes(), (0.9, -0.9, 0.7)
    shown = planecut.mpl.show([shapes.box(), pc.Points([dot], "red", size=9)], ax, size=SIZE, extent=extent)
    rows, columns = np.nonzero(np.abs(pixels_of(ax) - (1, 0, 0, 1)).max(axis=2) < 0.1)
    place = ax.transData.transform(shown.project(dot))
    np.testing.assert_allclose(place, (columns.mean() + 0.5, SIZE[1] - rows.mean() - 0.5), atol=0.7)
    note = shown.annotate("dot", dot, (-9, -18), arrowprops=None)
    np.testing.assert_allclose(note.get_window_extent().max, place - (12, 24), atol=0.7)
    np.testing.assert_array_equal(pixels_of(pickle.loads(pickle.dumps(ax.figure)).axes[0]), pixels_of(ax))


@pytest.mark.parametrize("projection", [None, "3d"])
@pytest.mark.parametrize("mapping", [{}, {"levels": [1, 2, 5, 9]}, {"log_scale": True, "cmap": "magma"}])
def test_a_colour_bar_has_the_fields_colours(projection, mapping):
    box, ax = shapes.box(), bare_axes(projection=projection)
    mesh = pc.Mesh(box.vertices, box.faces, scalars=np.linspace(1, 9, len(box.vertices)), **mapping)
    shown, values = planecut.mpl.show(mesh, ax), np.array([0.5, 1.1, 2.7, 4.9, 8.8, 12])
    bar = ax.figure.colorbar(shown)
    assert (bar.vmin, bar.vmax) == pytest.approx((1, 9))
    np.testing.assert_allclose(shown.to_rgba(values), mesh.color_scale(values), atol=1e-6)
    with pytest.raises(pc.InputError, match="colored_by"):
        shown.set_clim(0, 1)


def test_what_cannot_be_done_is_refused():
    shown = planecut.mpl.show(shapes.box(), bare_axes())
    with pytest.raises(pc.InputError, match="scalar field"):
        shown.figure.colorbar(shown)
    with pytest.raises(pc.InputError, match="already"):
        planecut.mpl.show(pc.render(shapes.box()), bare_axes(), outline=True)
    with pytest.raises(pc.InputError, match="shadows"):
        planecut.mpl.show(shapes.box(), bare_axes(projection="3d"), shadows=True)
    with pytest.raises(pc.InputError, match="surface"):
        planecut.mpl.smooth(shown)


def test_text_stays_text_and_other_scripts_are_in_order(tmp_path):
    ax = bare_axes()
    items = [Text("$5 or $6", (80, 40), 20, "", 0.5), Text("B (אב) 2", (10, 110), 24, "", angle=20)]
    drawing = pc.Drawing(SIZE, items)
    planecut.mpl.show(drawing, ax)
    assert np.abs(pixels_of(ax, tmp_path / "a.svg") - pixels_of(ax)).max() < 0.6
    assert "$5 or $6" in (tmp_path / "a.svg").read_text()


@pytest.mark.parametrize("projection", ["persp", "ortho"])
@pytest.mark.parametrize("inverted", [False, True])
def test_hidden_lines_follow_the_view(projection, inverted):
    ax = bare_axes(projection="3d", proj_type=projection)
    shown = planecut.mpl.show(shapes.box(), ax, outline=True, hidden=True)
    ax.set_box_aspect((1, 2, 0.7))
    if inverted:
        ax.invert_xaxis()
    for elevation, azimuth, farthest in (30, -60, (-1, 1, -1)), (-25, 140, (1, -1, 1)):
        ax.view_init(elevation, azimuth)
        pixels_of(ax)
        corner = np.multiply(farthest, (-1 if inverted else 1, 1, 1)) * shapes.box().vertices.max()
        lines = shown.artists[1]._segments3d
        assert sum(np.linalg.norm(np.diff(line, axis=0), axis=1).sum() for line in lines) == pytest.approx(
            6 * corner[2] * farthest[2], rel=0.02
        )
        assert all(np.linalg.norm(line - corner, axis=1).min() < 0.01 for line in lines)


@pytest.mark.parametrize("mapped", [True, False])
def test_smooth_surfaces_have_small_steps_and_keep_their_shape(mapped):
    def drawn(smooth):
        ax = bare_axes(projection="planecut", proj_type="ortho", elev=90, azim=-90)
        x, y = np.meshgrid(*[np.linspace(-1, 1, 5)] * 2)
        surface = ax.plot_surface(x, y, 9 * x if mapped else x**2, cmap="gray" if mapped else None)
        ax.set_axis_off()
        if smooth:
            planecut.mpl.smooth(surface)
        return pixels_of(ax)

    flat, smooth = drawn(False), drawn(True)
    assert np.abs(flat - smooth)[..., 3].max() < 0.1
    steps = [np.abs(np.diff(image[60][image[60, :, 3] == 1], axis=0)).max() for image in (flat, smooth)]
    assert steps[1] < 8 / 255 < steps[0] / 2
    assert np.abs(flat - smooth)[flat[..., 3] == 1].mean() < 0.06


def test_a_field_in_a_depth_axes_has_the_colour_of_each_point():
    corners = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)])
    mesh = pc.Mesh(corners, [(0, 1, 2, 3)], scalars=corners @ (30, 10, 0))
    ax = bare_axes(projection="3d", elev=70)
    shown = planecut.mpl.show(mesh, ax, style="unlit")
    image, points = pixels_of(ax), np.random.default_rng(2).uniform(-0.9, 0.9, (50, 3)) * (1, 1, 0)
    x, y = ax.transData.transform(shown.project(points)).T
    found = image[(SIZE[1] - y).astype(int), x.astype(int)]
    np.testing.assert_allclose(found, mesh.color_scale(points @ (30, 10, 0)), atol=0.05)
