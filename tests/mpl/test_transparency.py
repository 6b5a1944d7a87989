"""Translucent faces in vector files: as dense as on Agg, and without seams."""

import io
import re

import matplotlib as mpl
import numpy as np
import pypdfium2
import pytest
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.backends.backend_pgf import RendererPgf
from matplotlib.image import imread
from oracles.axes import SIZE, figure_of, pixels_of
from oracles.pictures import on_white, rasterize
from oracles.plots import grid
from scipy.ndimage import binary_erosion


def sheet(alpha, **options):
    def plot(ax):
        x, y = grid(12)
        colors = mpl.colormaps["winter"]((x + 1) / 2, alpha)  # It has no red.
        ax.plot_surface(x, y, x * y / 4, facecolors=colors, linewidth=0, **options)
        ax.set_zlim(-1, 1)  # No part hides another.

    return plot


def viewed(figure, path, **options):
    figure.savefig(path, **options)
    return on_white(rasterize(path, (SIZE, SIZE)))


@pytest.mark.parametrize("suffix", ["svg", "pdf"])
@pytest.mark.parametrize(
    "alpha", [0.8, np.resize([0.6, 0.7, 0.7, 0.9, 0.6], (12, 12)), np.linspace(0.7, 0.8, 144).reshape(12, 12)]
)
def test_nothing_shows_between_faces(alpha, suffix, tmp_path):
    ax = figure_of(sheet(alpha), "planecut")
    red, expected = viewed(ax.figure, tmp_path / f"a.{suffix}")[..., 0], pixels_of(ax)[..., 0]
    inside = binary_erosion(expected < 0.9, iterations=2)
    assert red[inside].max() < 1 - np.min(alpha) + 0.015
    assert red[inside].mean() == pytest.approx(expected[inside].mean(), abs=0.015)


def test_nothing_shows_between_faces_on_cairo(tmp_path):
    pytest.importorskip("matplotlib.backends.backend_cairo", exc_type=ImportError)
    ax = figure_of(sheet(0.8), "planecut")
    ax.figure.savefig(tmp_path / "a.png", backend="cairo")
    inside = binary_erosion(pixels_of(ax)[..., 0] < 0.9, iterations=2)
    assert imread(tmp_path / "a.png")[inside, 0].max() < 0.215


@pytest.mark.parametrize("suffix", ["svg", "pdf"])
@pytest.mark.parametrize(("alphas", "most"), [((0.7, 0.7), 0.01), ((0.5, 0.8), 0.025)])
def test_no_seam_runs_along_a_cut(stage, alphas, most, suffix, tmp_path):
    stage.wall(0, "lime", tilt=1, alpha=alphas[0], gid="green")
    stage.wall(0.1, "blue", tilt=-1, alpha=alphas[1], gid="blue")
    stage.ax.plot([-1, 1], [-1, -1], [0.8, 0.8], color="red", linewidth=6)
    stage.ax.view_init(0, -90, 7)
    red = viewed(stage.figure, tmp_path / f"a.{suffix}")[135:165, 130:170, 0]
    assert np.abs(red - (1 - alphas[0]) * (1 - alphas[1])).max() < most


def test_a_group_keeps_ids_and_leaves_later_artists_alone(tmp_path):
    ax = figure_of(sheet(0.5, gid="sheet"), "planecut")
    ax.figure.text(0.1, 0.9, "    ", bbox={"color": "black"})
    for suffix in ("pdf", "svg"):
        assert viewed(ax.figure, tmp_path / f"a.{suffix}")[27, 35].max() == 0
    ids = re.findall(r' id="([^"]+)"', (tmp_path / "a.svg").read_text())
    assert "sheet" in ids
    assert len(ids) == len(set(ids))


def test_each_page_of_a_pdf_has_its_own_groups(tmp_path):
    with PdfPages(tmp_path / "a.pdf") as pages:
        for alpha in (0.2, 0.8):
            pages.savefig(figure_of(sheet(alpha), "planecut").figure, bbox_inches="tight")
    reds = [page.render().to_pil().getextrema()[0][0] for page in pypdfium2.PdfDocument(tmp_path / "a.pdf")]
    assert reds == pytest.approx([204, 51], abs=2)


@pytest.mark.parametrize(("alpha", "groups"), [(0.1, 0), (0.8, 2)])
def test_seams_too_faint_to_see_get_no_group(stage, alpha, groups, tmp_path):
    for y in np.linspace(-0.5, 0.5, 6):
        stage.wall(y, "red", -0.5, 0, alpha=alpha)
        stage.wall(y, "blue", 0, 0.5, alpha=alpha)
    stage.figure.savefig(tmp_path / "a.svg")
    assert (tmp_path / "a.svg").read_text().count("<g opacity=") == groups


def test_pgf_has_a_group():
    ax, text = figure_of(sheet(0.5), "planecut"), io.StringIO()
    ax.draw(RendererPgf(ax.figure, text))
    before, inside, _ = text.getvalue().split("{pgftransparencygroup}")
    assert r"\pgfsetfillopacity{0.5" in before
    assert "opacity" not in inside


def test_a_pdf_group_is_not_among_its_own_resources(tmp_path):
    figure_of(sheet(0.5), "planecut").figure.savefig(tmp_path / "a.pdf")
    objects = dict(re.findall(rb"(\d+) 0 obj(.*?)(?:stream|endobj)", (tmp_path / "a.pdf").read_bytes(), re.S))

    def reached(number, seen):
        for other in set(re.findall(rb"(\d+)\s0\sR", objects[number])) - seen:
            seen.add(other)
            reached(other, seen)
        return seen

    groups = [number for number, text in objects.items() if b"/Form" in text and b"/Transparency" in text]
    assert groups
    assert not any(number in reached(number, set()) for number in groups)


@pytest.mark.parametrize("view", [(30, -60), (-25, 40)])
@pytest.mark.parametrize("extra", ["nothing", "line", "wall"])
def test_slices_look_the_same_with_and_without_their_triangles(view, extra, monkeypatch):
    x, y = np.meshgrid(*[np.linspace(-1, 1, 20)] * 2)

    def plot(ax):
        for z in (0.5, -0.5, 0):
            field = np.ma.masked_where(np.hypot(x - z, y) < 0.3, np.sin(4 * x + z) * np.cos(3 * y))
            ax.contourf(x if z else -x, y, field, 5, offset=z, alpha=0.5, antialiased=True)
        if extra == "line":
            ax.plot([-1, 1], [0.3, -0.2], [-1, 1], "r", lw=3)
        if extra == "wall":
            ax.plot_surface(x[::19, ::19], 0 * y[::19, ::19], y[::19, ::19], color="r")
        ax.set_zlim(-1, 1)

    ax = figure_of(plot, "planecut", view)
    quick = pixels_of(ax)
    assert len(ax._planecut.memory.surfaces.tessellation.slices.shapes) == (0 if extra == "wall" else 3)
    monkeypatch.setattr("planecut.mpl.slices._LEAST_SHARE", 2)
    errors = np.abs(quick - pixels_of(figure_of(plot, "planecut", view)))
    # In full, so few are peeled, which blends a little differently along contours and cuts the line there.
    assert np.count_nonzero(errors.max(axis=2) > 0.05) <= (40 if extra == "line" else 0)
    assert errors.mean() < 0.1 / 255
