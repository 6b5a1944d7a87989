"""Every kind of artist takes part, and looks as it does in stock Matplotlib."""

import io
import re

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib import patheffects
from matplotlib.backends.backend_pgf import RendererPgf
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.patches import Circle, PathPatch
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from mpl_toolkits.mplot3d import art3d
from oracles.axes import figure_of, pixels_of
from oracles.pictures import on_white, rasterize
from oracles.plots import PLOTS, VIEWS, Arrow, grid, wave
from scipy.ndimage import binary_erosion, uniform_filter

X, Y = grid(12, 0.8)
R = np.hypot(X, Y)
T = np.linspace(-0.8, 0.8, 30)
S = T[::6]
HALO = [patheffects.withStroke(linewidth=6, foreground="k")]


def patch(ax, shape):
    ax.add_patch(shape)
    art3d.pathpatch_2d_to_3d(shape, 0, "y")


def window(ax):
    return Circle((0.5, 0.5), 0.15, transform=ax.transAxes)


def lines_in_3d(ax, lines):
    ax.add_collection(lines, autolim=False)
    art3d.collection_2d_to_3d(lines)


def polygon(ax, corners, **options):
    ax.add_collection(art3d.Poly3DCollection([corners], **options))


def fill_between(ax, *curves, **options):
    if mpl.__version_info__ < (3, 10):
        pytest.skip("fill_between came with Matplotlib 3.10")
    ax.fill_between(*curves, **options)


ARTISTS = {
    "surface": lambda ax: ax.plot_surface(X, Y, X * Y / 3, cmap="plasma", edgecolor="k", linewidth=0.5),
    "strided": lambda ax: ax.plot_surface(X, Y, X * Y / 3, rstride=11, cstride=1, color="w", edgecolor="r"),
    "facecolors": lambda ax: ax.plot_surface(X, Y, X * Y / 3, facecolors=mpl.colormaps["jet"](X + 0.5)),
    "holed": lambda ax: ax.plot_surface(X, Y, np.where(R < 0.3, np.nan, X / 4), cmap="jet"),
    "trisurf": lambda ax: ax.plot_trisurf(X.ravel(), Y.ravel(), (X * Y).ravel() / 3, edgecolor="k"),
    "wireframe": lambda ax: ax.plot_wireframe(X, Y, wave(X, Y), linestyle="--"),
    "bar3d": lambda ax: ax.bar3d(-0.5, -0.5, -0.5, 1, 1, 1, edgecolor="k", linewidth=2),
    "bar": lambda ax: ax.bar(S, S + 1, 0, zdir="y", width=0.25, bottom=-0.9, hatch="/", ec="k", ls=":"),
    "voxels": lambda ax: ax.voxels(*np.indices((3, 3, 3)) / 2 - 0.5, np.ones((2, 2, 2), bool), edgecolor="k"),
    "plot": lambda ax: ax.plot(T, T**2, T, "s--", markevery=4, gapcolor="y", fillstyle="left", lw=3),
    "steps": lambda ax: ax.step(S, S**2, S, where="mid", marker="o"),
    "dashed steps": lambda ax: ax.plot(S, S, S**3, "--", drawstyle="steps-post"),
    "clipped line": lambda ax: ax.plot(T, T, T, "o-")[0].set_clip_path(window(ax)),
    "clipped dots": lambda ax: ax.scatter(T, T, T).set_clip_path(window(ax)),
    "2D lines": lambda ax: lines_in_3d(ax, LineCollection([np.column_stack([T, T**2])], linestyles=":")),
    "arrow": lambda ax: ax.add_artist(Arrow((-0.8, 0, 0), (0.8, 0.5, 0.5))),
    "bent arrow": lambda ax: ax.add_artist(Arrow((0, 0, 0), (1, 0, 1), connectionstyle="arc3,rad=0.4")),
    "lowered text": lambda ax: ax.text(0, 0, 0, "label", "x", zorder=0, bbox={"fc": "y"}),
    "cliff": lambda ax: ax.plot_surface(*grid(60), np.hypot(*grid(60)) < 0.6, rcount=10, ccount=10, ec="k"),
    "coarse strides": lambda ax: ax.plot_surface(*grid(25), wave(*grid(25)), rstride=6, cstride=6, ec="k"),
    "gaps": lambda ax: ax.plot(T, T, np.where(np.abs(T) < 0.3, np.nan, T), "o-"),
    "halo": lambda ax: ax.plot(T, T, T, "w", path_effects=HALO),
    "scatter": lambda ax: ax.scatter(T, T**3, T, c=T, s=90 * (T + 1), marker="*", edgecolors="k"),
    "masked dots": lambda ax: ax.scatter(T, T, np.ma.masked_inside(T, -0.3, 0.3), marker="x"),
    "hatched dots": lambda ax: ax.scatter(S, S, S, s=500, hatch="//", edgecolors="k", depthshade=False),
    "quiver": lambda ax: ax.quiver(S, S, 0 * S, 0, 0, 0.6, colors=["r", "g", "b"]),
    "stem": lambda ax: ax.stem(S, S**2, S),
    "errorbar": lambda ax: ax.errorbar(S, 0 * S, S, zerr=0.2, capsize=4),
    "contour": lambda ax: ax.contour(X, Y, wave(X, Y), offset=0, colors="k"),
    "contourf": lambda ax: ax.contourf(X, Y, np.cos(6 * R), 3, offset=0, alpha=0.6, antialiased=True),
    "hatched contourf": lambda ax: ax.contourf(X, Y, R, 3, offset=0, colors="none", hatches=["x", "-"]),
    "tricontourf": lambda ax: ax.tricontourf(X.ravel(), Y.ravel(), R.ravel(), 3, offset=0),
    "crossing curves": lambda ax: fill_between(ax, T, 0, np.sin(7 * T) / 2, T, 0, T / 3, alpha=0.5),
    "ribbon": lambda ax: fill_between(ax, np.cos(S), np.sin(S), S, -np.cos(S), -np.sin(S), S, alpha=0.5),
    "bow tie": lambda ax: polygon(ax, [(-1, 0, -1), (1, 0, 1), (1, 0, -1), (-1, 0, 1)], alpha=0.5),
    "twist": lambda ax: polygon(ax, [(-1, 0, 0), (1, 0, 0), (0, 1, 0.5), (0, -1, 0.5)], alpha=0.5, ec="k"),
    "outline": lambda ax: polygon(ax, [(0, 0, 0), (1, 0, 0), (0, 0, 1)], fc=(0, 0, 0, 0), ec="r", lw=5),
    "2D polygons": lambda ax: ax.add_collection3d(PolyCollection([[(0, 0), (1, 0), (0.2, 0.2), (0, 1)]])),
    "patch": lambda ax: patch(ax, Circle((0, 0), 0.7, ec="k", lw=3, alpha=0.5)),
    "letters": lambda ax: patch(ax, PathPatch(TextPath((-0.9, -0.4), "B8", 1.3))),
}


def framed(plot, screen_at=None):
    def whole(ax):
        plot(ax)
        if screen_at is not None:
            polygon(ax, [(x, screen_at, z) for x, z in ((-9, -9), (9, -9), (9, 9), (-9, 9))], fc="white")
        ax.set(xlim=(-1, 1), ylim=(-1, 1), zlim=(-1, 1))

    return whole


def difference(a, b):
    """The largest, after a blur that leaves little of antialiasing."""
    return np.abs(uniform_filter(a - b, (5, 5, 1))).max()


def saved(figure, **options):
    file = io.BytesIO()
    figure.savefig(file, **options)
    return file.getvalue()


@pytest.mark.parametrize("name", ARTISTS)
def test_alone_it_looks_as_in_stock(name):
    ours, stock = (pixels_of(figure_of(framed(ARTISTS[name]), kind)) for kind in ("planecut", "3d"))
    assert stock.min() < 0.8
    assert difference(ours, stock) < 0.25


@pytest.mark.parametrize("name", ARTISTS)
def test_a_screen_hides_it_only_from_the_front(name):
    behind, before = (pixels_of(figure_of(framed(ARTISTS[name], y), "planecut")) for y in (-1.1, 1.1))
    assert behind.min() == 1
    assert before.min() < 0.8


@pytest.mark.parametrize("seed", range(12))
def test_random_outlines_are_filled_by_the_non_zero_rule(seed):
    def plot(ax):
        random = np.random.default_rng(seed)
        rings = [random.uniform(-1, 1, (random.integers(3, 9), 2)) for _ in range(1 + seed % 3)]
        rings = [np.round(ring * 2) / 2 for ring in rings] if seed % 2 else rings  # Sides then coincide.
        path = Path.make_compound_path(*(Path([*ring, ring[0]], closed=True) for ring in rings))
        patch(ax, PathPatch(path, fc="k", lw=0, alpha=0.5))

    ours, stock = (pixels_of(figure_of(framed(plot), kind, size=150))[..., 0] for kind in ("planecut", "3d"))
    assert not binary_erosion(np.abs(ours - stock) > 0.15, np.ones((2, 2))).any()


@pytest.mark.parametrize(("view", "proj_type"), VIEWS)
@pytest.mark.parametrize("seed", range(3))
def test_a_warped_polygon_fills_its_outline_on_the_page(seed, view, proj_type):
    def plot(ax):
        heights = np.random.default_rng(seed).uniform(-1, 1, (5, 5))
        ax.plot_surface(*grid(5), heights, rstride=4, cstride=4, color="k", alpha=0.5, lw=0)

    ours, stock = (pixels_of(figure_of(plot, kind, view, proj_type, 150)) for kind in ("planecut", "3d"))
    assert difference(ours, stock) < 0.06


@pytest.mark.parametrize("azimuth", [-60, 20, 125])
@pytest.mark.parametrize("own_edge", [False, True])
def test_the_outline_of_a_filled_curve_is_whole(new_stage, azimuth, own_edge):
    stage, x = new_stage(view=(30, azimuth)), np.linspace(-1, 1, 200)
    z = np.exp(-25 * (x + 0.4) ** 2)
    outline = np.column_stack([[*x, *x[::-1]], np.zeros(400), [*z, *0 * z]])
    polygon(stage.ax, outline, fc="w", ec="k", lw=3 * own_edge)
    stage.ax.plot(x, 0 * x, z, "k", lw=0 if own_edge else 3)
    stage.ax.set(xlim=(-1, 1), ylim=(-1, 1), zlim=(-1, 1))
    stage.draw()
    assert max(stage.color(*point).max() for point in zip(x[1:-1], z[1:-1], strict=True)) < 0.1


def test_a_step_line_goes_through_a_wall(stage):
    stage.wall(0, "blue", -0.9, 0.9)
    stage.ax.plot([-0.8, -0.1, 0.1, 0.8], [1, 1, -1, -1], [0, 0, 0, 0.3], "r", lw=5, drawstyle="steps-post")
    assert stage.names(-0.5, 0.5) + stage.names(0.8, z=0.2) == "brr"


def test_coplanar_faces_go_by_zorder_and_then_by_order_added(stage):
    red, _ = stage.wall(0, "red", -0.8, 0.2, edgecolors="k", linewidths=4), stage.wall(0, "blue", -0.2, 0.8)
    assert stage.names(-0.8, -0.5, 0, 0.2, 0.5) == "krbbb"
    red.set_zorder(1.5)
    assert stage.names(-0.8, -0.5, 0, 0.2, 0.5) == "krrkb"
    assert red.get_zorder() == 1.5


def test_a_line_in_a_face_goes_by_zorder(stage):
    angles = np.linspace(0, 2 * np.pi, 20)
    (line,) = stage.ax.plot(0.4 * np.cos(angles), 0 * angles, 0.4 * np.sin(angles), color="red", linewidth=6)
    stage.wall(0, "blue", 0, 0.8)
    assert stage.names(-0.4, 0.4) == "rr"
    line.set_zorder(1)
    assert stage.names(-0.4, 0.4) == "rb"


def test_a_marker_in_a_face_is_covered_only_by_a_higher_zorder(stage):
    stage.ax.scatter([0], [0], [0], color="red", s=100)
    wall = stage.wall(0, "blue")
    assert stage.names(0) == "r"
    wall.set_zorder(2)
    assert stage.names(0) == "b"


def test_a_marker_is_whole_or_absent(stage):
    stage.wall(0, "blue")
    stage.ax.scatter([-0.45, 0.55], [0.5, 0.5], [0, 0], color="red", s=900, depthshade=False)
    assert stage.names(-0.55, -0.4, 0.45, 0.6) == "wbrr"


def test_markers_and_lines_lie_under_glass_that_is_before_them(stage):
    stage.wall(0, "blue", alpha=0.5)
    stage.ax.plot([-0.3, 0.3], [0.5, -0.5], [0.2, 0.2], "o", color="red", markersize=12)
    stage.ax.plot([-0.4, 0.4], [0.5, -0.5], [-0.2, -0.2], color="red", linewidth=5)
    stage.draw()
    for z in (0.2, -0.2):
        assert stage.color(-0.3, z) == pytest.approx((0.5, 0, 0.5), abs=0.02)
        assert stage.color(0.3, z) == pytest.approx((1, 0, 0), abs=0.02)


def test_lines_weave_through_each_other_and_past_markers(stage):
    stage.ax.plot([-1, 1], [-1, 1], [0, 0], color="red", linewidth=5)
    for x in (-0.3, 0.3):
        stage.ax.plot([x, x], [0, 0], [-1, 1], color="blue", linewidth=5)
    stage.ax.scatter([-0.7, 0, 0.7], [0, 0, 0], [0, 0, 0], color="black", s=200, depthshade=False)
    assert stage.names(-0.7, -0.3, 0, 0.3, 0.7) == "rrkbk"
    assert stage.names(*np.linspace(-0.95, -0.15, 60)) == "r" * 60


def test_markers_of_two_artists_share_one_order(stage):
    for color, ys in (("red", [-0.5, 0.5]), ("blue", [0.5, -0.5])):
        stage.ax.scatter([-0.5, 0.5], ys, [0, 0], color=color, s=200, depthshade=False)
    assert stage.names(-0.5, 0.5) == "rb"


@pytest.mark.parametrize(("zorder", "top"), [(2, "b"), (3, "r")])
def test_lines_that_cross_in_a_plane_go_by_zorder(new_stage, zorder, top):
    for azimuth in range(0, 360, 50):
        stage = new_stage(view=(25, azimuth))
        stage.ax.plot([-1, 0.9], [0, 0], [0, 0], color="red", linewidth=5, zorder=zorder)
        stage.ax.plot([0, 0], [-0.7, 1], [0, 0], color="blue", linewidth=5)
        assert stage.names(-0.02, 0, 0.02) == top * 3


def test_dashes_keep_their_step_across_a_cut(new_stage):
    plain, cut = new_stage("3d"), new_stage()
    for stage in (plain, cut):
        stage.ax.plot([-0.9, 0, 0.9], [0.5] * 3, [-0.2, 0.3, -0.1], "k", dashes=(3, 2), linewidth=3)
    cut.wall(0, "white", -0.47, -0.2)
    right = np.s_[:, int(cut.place(-0.1)[0]) :]
    assert plain.draw()[right].min() == 0
    assert np.abs(plain.image - cut.draw())[right].max() < 0.1


@pytest.mark.parametrize("cap", ["projecting", "round"])
def test_a_cap_does_not_reach_past_a_cut(stage, cap):
    stage.wall(0, "blue")
    stage.ax.plot([-0.8, 0.8], [0.5, 0.5], [0, 0], color="red", linewidth=20, solid_capstyle=cap)
    assert stage.names(-0.87, -0.53, -0.47, 0.47, 0.53, 0.87) == "rrbbrr"


def test_an_edge_between_two_faces_has_its_own_width(stage):
    for left in (-0.5, 0):
        stage.wall(0, "white", left, left + 0.5, edgecolors="black", linewidths=0.36, snap=False)
    column, row = stage.place(0).astype(int)
    assert (1 - stage.draw()[row, column - 3 : column + 4, 0]).sum() == pytest.approx(0.5, abs=0.03)


def test_a_nearer_edge_is_over_a_farther_one(stage):
    stage.wall(-0.5, "white", 0, 0.5, edgecolors="red", linewidths=8)
    stage.wall(0.5, "white", -0.5, -0.03, edgecolors="blue", linewidths=8)
    assert stage.names(-0.07, -0.02) == "br"


def test_no_edge_runs_along_a_cut(stage):
    for tilt in (1, -1):
        stage.wall(0, "red", tilt=tilt, edgecolors="black", linewidths=3)
    assert stage.names(-0.5, *np.linspace(-0.05, 0.05, 15), 0.5) == "k" + "r" * 15 + "k"


@pytest.mark.parametrize("alpha", [1, 0.6, np.linspace(0.58, 0.62, 400).reshape(20, 20)])
def test_nothing_shows_between_faces(alpha):
    def plot(ax):
        x, y = grid(20)
        colors = mpl.colormaps["winter"]((x + 1) / 2, alpha)  # It has no red.
        ax.plot_surface(x, y, x * y / 4, facecolors=colors, linewidth=0)

    red = pixels_of(figure_of(plot, "planecut"))[..., 0]
    assert red[binary_erosion(red < 0.9, iterations=2)].max() < 1 - np.min(alpha) + 0.015


def test_ids_and_links_reach_svg_once_each(stage):
    stage.wall(0, "blue", gid="wall", urls=["#wall"], edgecolors="k")
    stage.wall(0.5, "blue", -0.1, 0.1, gid="hidden")
    stage.wall(-0.5, "red", 0, 0.8, alpha=0.5)
    stage.ax.plot([-1, 1], [0.3, -0.9], [0, 0], "o-", gid="line")
    text = saved(stage.figure, format="svg").decode()
    ids = re.findall(r' id="([^"]+)"', text)
    assert {"wall", "hidden", "line"} <= set(ids)
    assert len(ids) == len(set(ids))
    assert 'href="#wall"' in text


@pytest.mark.parametrize("suffix", ["svg", "pdf"])
def test_only_rasterized_artists_become_pixels(suffix, tmp_path):
    ax = figure_of(PLOTS["everything"], "planecut")
    expected = pixels_of(ax)
    for artist in (ax.collections[0], ax.collections[2]):
        artist.set_rasterized(True)
    ax.figure.savefig(tmp_path / f"plot.{suffix}", dpi=300)
    assert difference(on_white(rasterize(tmp_path / f"plot.{suffix}", (300, 300))), expected) < 0.25
    text = saved(ax.figure, format="svg").decode()
    assert "<image" in text
    assert "stroke: #dc143c" in text


def test_a_rasterized_axes_is_one_image():
    ax = figure_of(PLOTS["everything"], "planecut")
    ax.set_rasterized(True)
    assert saved(ax.figure, format="svg").count(b"<image") == 1


def test_pgf_and_postscript_hold_only_what_is_seen(stage):
    stage.wall(0.5, "red", -0.1, 0.1)
    stage.wall(0, "blue")
    stage.wall(0, "lime", tilt=1)
    postscript = saved(stage.figure, format="eps").decode()
    assert re.search(r"0(\.0+)? 0(\.0+)? 1(\.0+)? setrgbcolor", postscript)
    assert not re.search(r"1(\.0+)? 0(\.0+)? 0(\.0+)? setrgbcolor", postscript)
    text = io.StringIO()
    stage.ax.draw(RendererPgf(stage.figure, text))  # Saving the figure would need LaTeX.
    assert "{0.000000,0.000000,1.000000}" in text.getvalue()
    assert "{1.000000,0.000000,0.000000}" not in text.getvalue()
