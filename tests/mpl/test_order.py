"""Arrows, text, lifted artists, and those that draw themselves."""

import pickle
import re

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib.artist import allow_rasterization
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.patches import FancyArrowPatch
from mpl_toolkits.mplot3d import art3d
from oracles.axes import SIZE, figure_of, pixels_of
from oracles.pictures import on_white, rasterize
from oracles.plots import VIEWS, Arrow
from scipy.ndimage import binary_erosion

import planecut as pc
import planecut.mpl


class LateArrow(Arrow):
    """Projects itself only when it is drawn."""

    def do_3d_projection(self):
        return 0

    def draw(self, renderer):
        Arrow.do_3d_projection(self)
        super().draw(renderer)


class Unknown(art3d.Poly3DCollection):
    @allow_rasterization
    def draw(self, renderer):
        super().draw(renderer)


def red(image):
    return (image[..., 0] > 0.9) & (image[..., 1:].max(axis=2) < 0.1)


@pytest.mark.parametrize("kind", [Arrow, LateArrow])
@pytest.mark.parametrize("style", ["-|>", "simple", "<->"])
def test_an_arrow_goes_through_a_wall(stage, kind, style):
    stage.wall(0, "blue")
    stage.ax.add_artist(kind((-0.9, 0.9, 0), (0.9, -0.9, 0), arrowstyle=style))
    assert stage.names(-0.6, -0.45, -0.05, 0.05, 0.45, 0.6) == "rbbrrr"


@pytest.mark.parametrize(("view", "proj_type"), VIEWS)
@pytest.mark.parametrize("seed", range(2))
def test_a_headless_arrow_shows_where_a_line_does(seed, view, proj_type):
    random = np.random.default_rng(seed)
    triangles, ends = random.uniform(-1, 1, (8, 3, 3)), random.uniform(-1, 1, (5, 2, 3))

    def picture(add):
        def plot(ax):
            ax.add_collection(art3d.Poly3DCollection(triangles, facecolors="blue"))
            for pair in ends:
                add(ax, pair)
            ax.set(xlim=(-1, 1), ylim=(-1, 1), zlim=(-1, 1))

        return red(pixels_of(figure_of(plot, "planecut", view, proj_type)))

    bare = {"arrowstyle": "-", "shrinkA": 0, "shrinkB": 0, "capstyle": "butt"}
    arrows = picture(lambda ax, pair: ax.add_artist(Arrow(*pair, **bare)))
    lines = picture(lambda ax, pair: ax.plot(*pair.T, "r", lw=4, solid_capstyle="butt"))
    assert lines.sum() > 300
    assert not binary_erosion(arrows != lines, np.ones((2, 2))).any()


def test_an_arrow_lies_under_glass_and_weaves_with_lines(stage):
    stage.wall(0, "blue", -0.5, -0.2, alpha=0.5)
    stage.ax.add_artist(Arrow((-0.9, 0.5, 0), (0.9, 0.5, 0)))
    for x, y in ((0, 0), (0.3, 1)):
        stage.ax.plot([x, x], [y, y], [-1, 1], "k", lw=5)
    assert stage.names(-0.7, 0, 0.3) == "rkr"
    assert stage.color(-0.35) == pytest.approx((0.5, 0, 0.5), abs=0.02)


def test_an_arrow_of_no_length_on_the_page(stage):
    stage.wall(0, "blue")
    stage.ax.add_artist(Arrow((0, 0.5, 0), (0, 1, 0)))
    stage.ax.add_artist(Arrow((0.3, 1, 0), (0.3, 1, 0)))
    assert not red(stage.draw()).any()


def test_a_bent_arrow_passes_an_obstacle(stage):
    stage.wall(0, "blue", -0.2, 0.2)
    stage.ax.add_artist(Arrow((-0.8, 1, 0), (0.8, 1, 0), connectionstyle="arc3,rad=1"))
    assert red(stage.draw())[:, int(stage.place(0)[0])].any()


def test_an_arrow_that_stays_on_the_page_is_left_alone(stage):
    class Flat(FancyArrowPatch):
        def do_3d_projection(self):
            return -1e9

    stage.wall(0, "blue")
    stage.ax.add_artist(Flat((-0.05, 0), (0.05, 0), color="red", linewidth=6))
    assert stage.names(0) == "r"


@pytest.mark.skipif(mpl.__version_info__ < (3, 11), reason="3D axes have had true scales since 3.11")
def test_a_step_line_on_log_axes_looks_as_in_stock():
    def plot(ax):
        ax.step([1, 10, 1000], [0, 1, 2], [1, 2, 0])
        ax.set(xscale="log", xlim=(1, 1000))

    assert np.abs(pixels_of(figure_of(plot, "planecut")) - pixels_of(figure_of(plot, "3d"))).max() < 0.1


@pytest.mark.parametrize("rasterized", [False, True])
@pytest.mark.parametrize("suffix", ["svg", "pdf"])
def test_clipped_artists_in_vector_files(stage, suffix, rasterized, tmp_path):
    stage.wall(-0.5, "blue")
    stage.wall(1, "lime", -0.9, 0.9)
    stage.ax.add_artist(Arrow((-0.9, 0, 0), (0.9, 0, 0), gid="arrow"))
    band = [(-0.8, 0.5, 0.2), (0.8, 0.5, 0.2), (0.8, 0.5, 0.4), (-0.8, 0.5, 0.4)]
    stage.ax.add_collection(Unknown([band], fc="k"), autolim=False).set_rasterized(rasterized)
    stage.figure.savefig(tmp_path / f"a.{suffix}", dpi=200)
    stage.image = on_white(rasterize(tmp_path / f"a.{suffix}", (SIZE, SIZE)))
    found = [stage.color(x, z) for z in (0, 0.3) for x in (-0.6, 0, 0.6)]
    assert np.allclose(found, [(1, 0, 0), (0, 0, 1), (1, 0, 0), (0, 0, 0), (0, 0, 1), (0, 0, 0)], atol=0.1)
    if suffix == "svg":
        ids = re.findall(r' id="([^"]+)"', (tmp_path / "a.svg").read_text())
        assert len(ids) == len(set(ids))


@pytest.mark.parametrize("seed", range(8))
def test_an_unknown_artist_is_covered_just_as_in_stock(new_stage, seed):
    def picture(projection):
        stage, random = new_stage(projection), np.random.default_rng(seed)
        for y in random.permutation(np.linspace(-1, 1, 7)):  # Stock gets parallel faces right.
            corners = np.insert(random.uniform(-1, 1, (3, 2)), 1, y, axis=1)
            kind, alpha = random.choice([Unknown, art3d.Poly3DCollection]), random.choice([0.5, 1])
            stage.ax.add_collection(kind([corners], fc=random.random(3), alpha=alpha), autolim=False)
        return stage.draw()

    wrong = np.abs(picture("planecut") - picture("3d")).max(axis=2) > 0.02
    assert not binary_erosion(wrong, np.ones((3, 3))).any()


def test_faces_on_both_sides_of_an_unknown_artist_still_cross(stage):
    stage.wall(0, "red", tilt=1)
    stage.wall(0, "blue", tilt=-2)
    band = [(-0.9, -0.7, 0.2), (0.9, -0.7, 0.2), (0.9, -0.7, 0.4), (-0.9, -0.7, 0.4)]
    unknown = stage.ax.add_collection(Unknown([band], fc="k", clip_on=False), autolim=False)
    assert stage.names(-0.3, 0.3) + stage.names(0.4, 0.7, z=0.3) == "rbbk"
    assert (unknown.get_clip_on(), unknown.get_clip_path()) == (False, None)


def test_lowered_text_is_hidden_with_its_anchor(stage):
    stage.wall(0, "blue", -0.9, 0.9)
    for x, y, zorder in ((-0.6, 1, 0), (-0.2, 0, 0), (0.2, -1, 2), (0.6, 1, 3)):
        stage.ax.text(x, y, 0, "  ", bbox={"color": "red"}, ha="center", va="center", zorder=zorder)
    assert stage.names(-0.6, -0.2, 0.2, 0.6) == "brrr"


def test_lowered_2d_text_stays_under(stage):
    stage.wall(0, "blue")
    stage.ax.text2D(0, 0, " " * 50, bbox={"color": "red"}, ha="center", va="center", zorder=0)
    assert stage.names(0, 0.7) == "br"


def test_an_inset_stays_on_top(stage):
    for y in np.linspace(-1, 0, 6):
        stage.wall(y, "blue")
    stage.ax.inset_axes((0.4, 0.4, 0.2, 0.2), facecolor="red")
    assert stage.names(0) == "r"


def test_on_top_lifts_a_highlight(stage):
    for y in np.linspace(-1, 0, 6):
        stage.wall(y, "blue")
    lines = stage.ax.plot([-1, 1], [1, 1], [0, 0], "r", lw=5)
    dots = stage.ax.scatter([-0.3], [1], [0], color="k", s=200, depthshade=False, zorder=3)
    stage.ax.text(0.3, 1, 0, "  ", bbox={"color": "lime"}, ha="center", va="center")
    assert stage.names(-0.3, 0, 0.3) == "bbg"
    assert planecut.mpl.on_top(lines) is lines
    assert stage.ax.stale
    planecut.mpl.on_top(dots)
    assert stage.names(-0.3, 0, 0.3) == "krg"
    assert lines[0].get_zorder() == 2
    twin = pickle.loads(pickle.dumps(stage.figure))
    FigureCanvasAgg(twin)
    assert np.array_equal(pixels_of(twin.axes[0]), stage.image)
    planecut.mpl.on_top(lines, False)
    assert stage.names(-0.3, 0, 0.3) == "kbg"


def test_on_top_takes_containers_and_nothing_else(stage):
    stage.wall(0, "blue")
    planecut.mpl.on_top(stage.ax.errorbar([0], [1], [0], xerr=0.3, color="red", linewidth=5))
    assert stage.names(0.2) == "r"
    for wrong in ("line", 3, None, stage.ax):
        with pytest.raises(pc.InputError, match="on_top needs artists"):
            planecut.mpl.on_top(wrong)


@pytest.mark.parametrize(
    "cover", [{"marker": "o", "alpha": 0.004}, {"marker": "o", "mfc": "none"}, {"marker": "_"}]
)
def test_dots_keep_their_order_under_thousands_that_do_not_hide_them(stage, cover):
    count = 2500 if "alpha" not in cover else 100
    stage.ax.plot([0], [0.89], [0], "o", color="lime", ms=16)
    stage.ax.plot([0], [0.9], [0], "o", color="r", ms=16)
    stage.ax.plot(np.zeros(count), np.linspace(-0.9, 0, count), np.zeros(count), "w", ls="", ms=20, **cover)
    stage.ax.plot(np.full(2500, 0.8), np.linspace(-0.9, 0, 2500), np.zeros(2500), "k.")
    stage.draw()
    red, green, _ = stage.color(0, 0.05)
    assert green > red + 0.5
