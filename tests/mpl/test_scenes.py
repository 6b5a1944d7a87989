"""Whole plots against ray casts."""

import numpy as np
import pytest
from mpl_toolkits.mplot3d.art3d import Poly3DCollection
from oracles import deep_scenes
from oracles.axes import SIZE, AxesOracle, figure_of, pixels_of
from oracles.pictures import on_white, rasterize
from oracles.plots import PLOTS, VIEWS, grid, wave

from planecut.mpl.surfaces import VisibleFaces


def check(plot, drawn, *view):
    wrong = AxesOracle(plot, *view).wrong_pixels(drawn)
    assert wrong.far == 0
    assert wrong.near <= 5  # Such as the corner of a line's end.


def colors_at(ax, points):
    drawn = pixels_of(ax)
    projected = np.column_stack([points, np.ones(len(points))]) @ ax.M.T
    x, y = ax.transData.transform(projected[:, :2] / projected[:, 3:]).T
    return drawn[(SIZE - y).astype(int), x.astype(int)]


@pytest.mark.parametrize(("view", "proj_type"), VIEWS)
@pytest.mark.parametrize("name", PLOTS)
def test_no_pixel_is_wrong(name, view, proj_type):
    drawn = pixels_of(figure_of(PLOTS[name], "planecut", view, proj_type))
    check(PLOTS[name], drawn, view, proj_type)


@pytest.mark.parametrize("name", ["crossing_quads", "ringed_glass", "dotted_sheet", "everything"])
def test_the_oracle_faults_stock(name):
    oracle = AxesOracle(PLOTS[name], (30, -60))
    assert oracle.wrong_pixels(oracle.stock, most=300).far > 10


@pytest.mark.parametrize("suffix", ["svg", "pdf"])
@pytest.mark.parametrize("name", ["crossing_waves", "everything"])
def test_vector_files_are_right_and_seamless(name, suffix, tmp_path):
    path = tmp_path / f"plot.{suffix}"
    figure_of(PLOTS[name], "planecut").figure.savefig(path)
    assert b"<image" not in path.read_bytes()
    assert b"/Subtype /Image" not in path.read_bytes()
    drawn = on_white(rasterize(path, (SIZE, SIZE)))
    check(PLOTS[name], drawn, (30, -60))


def test_svg_is_smaller_than_stock(tmp_path):
    for projection in ("3d", "planecut"):
        figure_of(PLOTS["everything"], projection).figure.savefig(tmp_path / f"{projection}.svg")
    assert (tmp_path / "planecut.svg").stat().st_size < (tmp_path / "3d.svg").stat().st_size


@pytest.mark.parametrize(("mesh", "samples"), [(15, 400), (30, 120), (120, 90)])
def test_a_curve_on_a_smooth_surface_is_unbroken(mesh, samples):
    def curve(count):
        t = np.linspace(0, 1, count)
        x, y = 0.9 * t * np.cos(10 * t), 0.9 * t * np.sin(10 * t)
        return x, y, wave(x, y)

    def plot(ax):
        ax.plot_surface(*grid(mesh), wave(*grid(mesh)), color="white", shade=False)
        ax.plot(*curve(samples), color="black", linewidth=3)

    # From this high, no hill hides anything.
    assert colors_at(figure_of(plot, "planecut", (75, 20)), np.column_stack(curve(2000))).max() < 0.1


def zigzag_on_a_dome(ax):
    """Returns points along a path whose corners lie on the dome, and whose chords cut through it."""
    x, y = grid(40)
    ax.plot_surface(x, y, 1 - x * x - y * y, color="white", shade=False)
    x, y = np.linspace(-0.8, 0.8, 10), np.resize([-0.5, 0.5], 10)
    corners = np.column_stack([x, y, 1 - x * x - y * y])
    ax.plot(*corners.T, color="black", linewidth=3)
    return np.linspace(corners[:-1], corners[1:], 50).reshape(-1, 3)


@pytest.mark.parametrize("view", [(80, 20), (65, -60)])
def test_a_coarse_path_on_a_surface_is_unbroken(view):
    ax = figure_of(lambda _: None, "planecut", view)
    assert colors_at(ax, zigzag_on_a_dome(ax)).max() < 0.1


def test_a_coarse_path_on_a_surface_still_goes_behind_things():
    ax = figure_of(lambda _: None, "planecut", (90, -90), "ortho")
    points = zigzag_on_a_dome(ax)
    ax.bar3d(-1, -0.1, 0, 2, 0.2, 1.6, color="red", shade=False)
    colors = colors_at(ax, points)
    assert (colors[np.abs(points[:, 1]) < 0.07] == (1, 0, 0)).all()


def test_a_chord_through_a_dome_is_hidden():
    def plot(ax):
        x, y = grid(40)
        ax.plot_surface(x, y, 1 - x * x - y * y, color="white", shade=False)
        ax.plot([-0.5, 0.5], [0, 0], [0.75, 0.75], color="black", linewidth=3)

    assert colors_at(figure_of(plot, "planecut", (80, 20)), [(0, 0, 0.75)]).min() == 1


@pytest.mark.parametrize("alphas", [(1, 1), (1, 0.5), (0.5, 0.5)])
@pytest.mark.parametrize(("view", "proj_type"), [*VIEWS, ((0, -90), "ortho")])
def test_edges_are_the_same_without_the_shortcut_for_whole_faces(monkeypatch, alphas, view, proj_type):
    def plot(ax):
        x, y = grid(12)
        ax.plot_surface(x, y, wave(x, y), edgecolor="k", alpha=alphas[0])
        ax.bar3d([-0.5, 0], 0, -0.4, 0.5, 0.5, [0.8, 0.4], edgecolor="r", alpha=alphas[1])

    quick, uniform_layers = (
        pixels_of(figure_of(plot, "planecut", view, proj_type)),
        VisibleFaces.uniform_layers,
    )
    monkeypatch.setattr(
        VisibleFaces, "uniform_layers", lambda self: [0 * part > 0 for part in uniform_layers(self)]
    )
    assert np.abs(quick - pixels_of(figure_of(plot, "planecut", view, proj_type))).max() < 0.1


@pytest.mark.parametrize("seed", range(3))
def test_random_triangles_lines_and_dots(seed):
    def plot(ax):
        random = np.random.default_rng(seed)
        for _ in range(3):
            ax.add_collection(
                Poly3DCollection(random.uniform(-1, 1, (4, 3, 3)), facecolors=random.random((4, 3)))
            )
        for color in "rgb":
            ax.plot(*random.uniform(-1, 1, (3, 2)), color=color, linewidth=4)
            ax.scatter(*random.uniform(-1, 1, (3, 8)), color=color, s=60, depthshade=False)

    check(plot, pixels_of(figure_of(plot, "planecut", (20, 50))), (20, 50))


def noisy_triangles(ax, random, size):
    """Unlike twisted quads, triangles leave no choice of diagonal for the oracle to make differently."""
    x, y = grid(size)
    ax.plot_trisurf(x.ravel(), y.ravel(), random.normal(size=x.size), cmap="viridis", alpha=0.5)


def marked_cubes(ax, random, size):
    deep_scenes.cubes(ax, random, size)
    ax.plot([-1, size + 1], [0.3, size - 0.4], [0.4, size - 0.7], color="crimson", linewidth=3)
    ax.scatter(*random.uniform(0, size, (3, 10)), color="black", s=25, depthshade=False)


@pytest.mark.parametrize(
    ("draw", "size"), [(marked_cubes, 6), (noisy_triangles, 24), (deep_scenes.tetrahedra, 4)]
)
def test_no_pixel_is_wrong_in_deep_plots(draw, size):
    def plot(ax):
        draw(ax, np.random.default_rng(0), size)

    ax = figure_of(plot, "planecut")
    drawn = pixels_of(ax)
    assert ax._planecut.memory.surfaces.visibility.is_sorted
    assert AxesOracle(plot, (30, -60)).wrong_pixels(drawn).far == 0
