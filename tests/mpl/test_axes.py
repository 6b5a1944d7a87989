"""Switching on and off, and all that must keep working."""

import copy
import io
import pickle
import subprocess
import sys

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib.animation import FuncAnimation, PillowWriter
from matplotlib.backend_bases import MouseEvent
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Circle
from mpl_toolkits.mplot3d import Axes3D, art3d
from oracles.axes import figure_of, pixels_of
from oracles.plots import PLOTS
from PIL import Image

import planecut as pc
import planecut.mpl
from planecut.mpl import axes, order, surfaces


def crossed(stage):
    return stage.wall(0, "red", tilt=1), stage.wall(0, "blue", tilt=-1)


def is_right(stage):
    crossed(stage)
    return stage.names(-0.3, 0.3) == "rb"


def send(stage, name, place, button=1):
    canvas = stage.figure.canvas
    canvas.callbacks.process(name, MouseEvent(name, canvas, *place, button=button))


class Custom(Axes3D):
    def draw(self, renderer):
        self.was_drawn = True
        super().draw(renderer)


def test_importing_changes_nothing():
    code = (
        "from matplotlib.figure import Figure; from mpl_toolkits.mplot3d import Axes3D\n"
        "before = dict(vars(Axes3D)); import planecut.mpl\n"
        "assert dict(vars(Axes3D)) == before and type(Figure().add_subplot(projection='3d')) is Axes3D"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_enable_and_disable(new_stage):
    assert not is_right(new_stage("3d"))
    planecut.mpl.enable()
    planecut.mpl.enable()
    kept = new_stage("3d")
    with planecut.mpl.disable():
        assert not is_right(new_stage("3d"))
    assert planecut.mpl.is_enabled()
    planecut.mpl.disable()
    assert not is_right(new_stage("3d"))
    assert is_right(kept)
    assert kept.ax.name == new_stage("planecut").ax.name == "3d"


def test_the_context_ends_on_an_error():
    with pytest.raises(KeyError), planecut.mpl.enable():
        raise KeyError
    assert not planecut.mpl.is_enabled()


def test_enable_reaches_subclasses_and_they_pickle():
    figure = Figure((3, 3))
    with planecut.mpl.enable():
        ax = figure.add_axes(Custom(figure, (0, 0, 1, 1)))
    PLOTS["crossing_quads"](ax)
    ax.set_axis_off()
    twin = pickle.loads(pickle.dumps(figure))
    FigureCanvasAgg(twin)
    assert np.array_equal(pixels_of(twin.axes[0]), pixels_of(figure_of(PLOTS["crossing_quads"], "planecut")))
    assert twin.axes[0].was_drawn


def test_convert_a_figure_that_was_drawn():
    ax = figure_of(PLOTS["contour_floor"], "3d")
    pixels_of(ax)
    assert planecut.mpl.convert(ax.figure) is ax.figure
    assert np.array_equal(pixels_of(ax), pixels_of(figure_of(PLOTS["contour_floor"], "planecut")))


def test_convert_reaches_subfigures_and_leaves_2d_alone():
    figure = Figure()
    left, right = figure.subfigures(1, 2)
    flat, deep = left.add_subplot(), right.add_subplot(projection="3d")
    PLOTS["crossing_quads"](deep)
    planecut.mpl.convert(figure).savefig(io.BytesIO())
    assert isinstance(deep, planecut.mpl.DepthAxes)
    with pytest.raises(pc.InputError, match="a figure or a 3D axes"):
        planecut.mpl.convert(flat)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda figure: pickle.loads(pickle.dumps(figure))])
def test_copies_of_a_drawn_figure_draw_alike(clone):
    ax = figure_of(PLOTS["everything"], "planecut")
    expected, twin = pixels_of(ax), clone(ax.figure)
    FigureCanvasAgg(twin)
    assert np.array_equal(pixels_of(twin.axes[0]), expected)


@pytest.mark.parametrize("layout", ["tight", "constrained"])
def test_layout_legend_and_colorbar_are_as_in_stock(layout):
    found = []
    for projection in ("3d", "planecut"):
        figure = Figure((4, 3), layout=layout)
        ax = figure.add_subplot(projection=projection)
        PLOTS["everything"](ax)
        legend, file = ax.legend(loc="best"), io.BytesIO()
        figure.savefig(file, bbox_inches="tight")
        boxes = [each.get_position().bounds for each in figure.axes] + [legend.get_window_extent().bounds]
        image = np.array(Image.open(file))
        found.append((np.round(boxes, 6).tolist(), image.shape, image[:, -55:].tobytes()))
    assert found[0] == found[1]


def test_text_and_legend_stay_on_top(stage):
    stage.ax.text(0, 1, 0, "  ", bbox={"color": "red"}, ha="center", va="center")
    stage.ax.legend([Circle((0, 0))], ["x"], loc="center left", facecolor="lime", framealpha=1)
    for y in np.linspace(-1, 0, 6):
        stage.wall(y, "blue", -9, 9)
    assert stage.names(0, 0.5) == "rb"
    assert (stage.image == (0, 1, 0)).all(axis=2).any()


def test_unknown_artists_draw_themselves(stage):
    class Own(art3d.Line3D):
        def draw(self, renderer):
            super().draw(renderer)

    stage.wall(0, "blue")
    for kind, x in ((Own, -1), (art3d.Line3D, 1)):
        stage.ax.add_artist(kind(*np.array([[x, 0], [1, 1], [0, 0]]), color="red", linewidth=5, zorder=9))
    stage.ax.add_artist(Line2D([0, 1], [0.1, 0.1], color="lime", lw=4, transform=stage.ax.transAxes))
    assert stage.names(-0.3, 0.3) == "rb"
    assert stage.image[270, 150].tolist() == [0, 1, 0]


def test_picking(stage):
    wall = stage.wall(0, "blue", -0.9, -0.5, picker=True)
    (line,) = stage.ax.plot([0, 0], [0, 0], [-1, 1], picker=True)
    dots = stage.ax.scatter([0.4, 0.8], [-0.5, 0.5], [0, 0], s=400, picker=True)
    picked = []
    stage.figure.canvas.mpl_connect("pick_event", lambda event: picked.append((event.artist, *event.ind)))
    stage.draw()
    for x in (-0.9, 0, 0.87):
        send(stage, "button_press_event", stage.place(x))
    assert picked == [(wall, 0), (line, 0), (dots, 1)]


def test_changes_after_a_draw_show(stage):
    red, blue = crossed(stage)
    (line,) = stage.ax.plot([-0.3], [1], [0], "ko", markersize=12)
    assert stage.names(-0.3, 0.3) == "rb"
    assert not stage.ax.stale
    red.set_facecolor("lime")
    assert stage.ax.stale
    assert stage.names(-0.3, 0.3) == "gb"
    line.set_data_3d([-0.3], [-1], [0])
    assert stage.names(-0.3, 0.3) == "kb"
    blue.set_alpha(0)
    assert stage.names(0.3) == "g"
    blue.set_alpha(1)
    blue.set_verts([[(0, -1, -1), (1, -1, 0), (0, -1, 1)]])
    assert stage.names(0.3, 0.7) == "bb"
    stage.ax.view_init(0, 90)
    assert stage.names(0.3, 0.7) == "gb"
    red.set_visible(False)
    assert stage.names(0.3) == "b"
    blue.remove()
    assert stage.names(0.3) == "w"
    stage.ax.clear()
    stage.ax.set(xlim=(-1, 1), ylim=(-1, 1), zlim=(-1, 1))
    stage.ax.view_init(0, -90)
    assert is_right(stage)


def test_a_new_colormap_shows():
    ours, fresh = (figure_of(PLOTS["everything"], "planecut") for _ in range(2))
    pixels_of(ours)
    for ax in (ours, fresh):
        ax.collections[0].set(cmap="gray", clim=(0, 0.3))
    assert np.array_equal(pixels_of(ours), pixels_of(fresh))


def test_an_unchanged_view_is_not_solved_again(stage, monkeypatch):
    crossed(stage)
    (line,) = stage.ax.plot([0.3], [1], [0], "ko")
    stage.draw()
    monkeypatch.setattr(surfaces, "Occluders", None)
    stage.figure.savefig(io.BytesIO(), format="pdf")
    stage.figure.set_dpi(150)
    line.set_data_3d([0.3] * 5, [-1] * 5, [0] * 5)
    assert stage.names(-0.3, 0.3) == "rk"


def test_animation(stage, tmp_path):
    stage.wall(0, "blue")
    (dot,) = stage.ax.plot([0], [1], [0], "o", color="red", markersize=20)

    def move(y):
        dot.set_data_3d(*np.array([[0], [y], [0]]))
        return [dot]

    FuncAnimation(stage.figure, move, [1, -1]).save(tmp_path / "a.gif", writer=PillowWriter())
    with Image.open(tmp_path / "a.gif") as film:
        place = (int(stage.place(0)[0]), 300 - int(stage.place(0)[1]))
        colors = [film.seek(frame) or film.convert("RGB").getpixel(place) for frame in (0, 1)]
    assert np.allclose(colors, [(0, 0, 255), (255, 0, 0)], atol=2)
    dot.set_animated(True)
    assert stage.names(0) == "b"


@pytest.mark.parametrize(("budget", "while_dragging"), [(0, False), (1e9, True)])
def test_a_heavy_scene_is_exact_again_on_release(stage, monkeypatch, budget, while_dragging):
    monkeypatch.setattr(axes, "FLUID_SECONDS", budget)
    assert is_right(stage)
    send(stage, "button_press_event", (150, 150))
    send(stage, "motion_notify_event", (151, 150))
    assert (stage.names(-0.3, 0.3) == "rb") == while_dragging
    send(stage, "button_release_event", (151, 150))
    stage.image = np.array(stage.figure.canvas.buffer_rgba())[..., :3] / 255
    assert [stage.color(-0.3).tolist(), stage.color(0.3).tolist()] == [[1, 0, 0], [0, 0, 1]]


@pytest.mark.skipif(mpl.__version_info__ < (3, 11), reason="3D axes have had true scales since 3.11")
def test_log_axes():
    def picture(scale, place):
        def plot(ax):
            x, y = np.meshgrid(np.linspace(0, 3, 10), [0, 1])
            ax.plot_surface(place(x), y, x, color="red", shade=False)
            ax.plot_surface(place(x), y, 3 - x, color="blue", shade=False)
            ax.plot([-1 if scale == "log" else np.nan, place(0), place(3)], [0.5] * 3, [0, 3, 0.5], "ko-")
            ax.set(xscale=scale, xlim=(place(0), place(3)), ylim=(0, 1), zlim=(0, 3))

        return pixels_of(figure_of(plot, "planecut"))

    assert np.abs(picture("log", lambda x: 10**x) - picture("linear", lambda x: x)).max() < 0.05


@pytest.mark.skipif(mpl.__version_info__ < (3, 10), reason="axlim_clip came with 3.10")
@pytest.mark.parametrize("xlim", [(-1, 1), (1, -1)])
def test_axlim_clip_cuts_at_the_limit(stage, xlim):
    stage.wall(0, "blue", 0, 5, edgecolors="black", linewidths=4, axlim_clip=True)
    stage.ax.plot([-5, 0], [0, 0], [0, 0], color="red", linewidth=4, axlim_clip=True)
    stage.ax.scatter([0.5, 1.2], [-1, -1], [0, 0], color="lime", depthshade=False, axlim_clip=True)
    stage.ax.set_xlim(*xlim)
    assert stage.names(-1.06, -0.97, 0.5, 0.98, 1.02, 1.2) == "wrgbww"
    assert stage.names(0.97, 1.07, z=0.5) == "kw"


@pytest.mark.skipif(mpl.__version_info__ < (3, 10), reason="axlim_clip came with 3.10")
def test_axlim_clip_cuts_patches_and_contours(stage):
    stage.ax.bar([1], [1], 0, zdir="y", bottom=-0.5, color="blue", axlim_clip=True)
    x, z = np.meshgrid([-2, 0], [-0.5, 0.5])
    stage.ax.contourf(x, x, z, [-3, 1], zdir="y", offset=0, colors="red", axlim_clip=True)
    stage.ax.plot([2, 3], [0, 0], [0, 0], "o", markevery=0.1, axlim_clip=True)
    for _ in range(2):
        assert stage.names(-1.05, -0.95, 0.95, 1.05) == "wrbw"


def test_what_passes_behind_the_eye_is_cut_off(stage):
    stage.ax.set_proj_type("persp")
    stage.ax.plot([0.3, 0.3], [0, -1000], [0, 0], color="red", linewidth=4)
    floor = [(-1, 1, -0.5), (1, 1, -0.5), (1, -1000, -0.5), (-1, -1000, -0.5)]
    stage.ax.add_collection(art3d.Poly3DCollection([floor], facecolors="blue"))
    assert stage.names(-1, 1) + stage.names(0, z=-1) + stage.names(0, z=1) == "wrbw"


def test_an_unclipped_artist_leaves_the_axes(stage):
    stage.ax.set_position((0.45, 0.45, 0.1, 0.1))
    stage.wall(0, "blue", -50, 50, clip_on=False)
    assert stage.names(-12, 12) == "bb"


@pytest.mark.parametrize("proj_type", ["ortho", "persp"])
def test_what_is_clipped_off_a_face_hides_nothing(stage, proj_type):
    stage.ax.set_position((0.35, 0.35, 0.3, 0.3))
    stage.ax.set_proj_type(proj_type)
    stage.wall(0, "blue", -50, 50)
    stage.ax.plot([-50, 50], [0.1, 0.1], [0, 0], "r", lw=4, clip_on=False)
    assert stage.names(-3, -1.2, 1.2, 3) == "rbbr"


def test_sketched_faces_leave_no_gap(stage):
    with mpl.rc_context({"path.sketch": (4, 30, 2)}):
        stage.wall(0, "blue", -0.5, 0)
        stage.wall(0, "lime", 0, 0.5)
    column, row = stage.place(0).astype(int)
    assert stage.draw()[row - 25 : row + 25, column - 8 : column + 8, 0].max() <= 0.26


def test_empty_and_degenerate_artists(stage):
    ax = stage.ax
    ax.plot([], [], [], "o-")
    ax.plot([np.nan, np.nan], [0, 0], [0, 0], "o-")
    ax.plot([0, 0], [0, 0], [0.9, 0.9])
    ax.scatter([], [], [])
    ax.add_collection(art3d.Line3DCollection([]))
    ax.add_collection(art3d.Poly3DCollection([]))
    slivers = [[(0, 0, 0.8)] * 5, [(0, 0, 0.8), (1, 0, 0.8)], [(x, 0, 0.9) for x in range(4)]]
    ax.add_collection(art3d.Poly3DCollection(slivers, edgecolors="k"))
    assert is_right(stage)
    stage.figure.savefig(io.BytesIO(), format="svg")


@pytest.mark.parametrize("side", [1e-2, 5e-4, 1e-5])
def test_a_tiny_axes_is_still_in_order(stage, side):
    stage.ax.set_position((0.5, 0.5, side, side))
    for tilt, color in ((1, "red"), (-1, "blue")):
        corners = np.array([(x, tilt * x, z) for x, z in ((-1, -1), (1, -1), (1, 1), (-1, 1))]) / side
        stage.ax.add_collection(art3d.Poly3DCollection([corners], fc=color, clip_on=False), autolim=False)
    assert stage.names(-0.3 / side, 0.3 / side) == "rb"


def test_a_layout_pass_finds_no_depth_order(stage, monkeypatch):
    crossed(stage)
    monkeypatch.setattr(order, "composed", None)
    stage.figure.draw_without_rendering()
    monkeypatch.undo()
    assert stage.names(-0.3, 0.3) == "rb"
