"""A plot that cannot be ordered is drawn as Matplotlib draws it, with one warning."""

import io

import numpy as np
import pytest
from matplotlib import lines
from matplotlib.backends.backend_pdf import RendererPdf
from mpl_toolkits.mplot3d.art3d import Poly3DCollection
from oracles.axes import SIZE, figure_of, pixels_of
from oracles.pictures import rasterize
from oracles.plots import PLOTS

from planecut import limits
from planecut.mpl import surfaces


def tangle(ax):
    random = np.random.default_rng(0)
    ax.add_collection(Poly3DCollection(random.random((60, 3, 3)), fc=random.random((60, 3)), alpha=0.5))
    ax.text(0.5, 0.5, 0.5, "label", zorder=0)


@pytest.mark.parametrize("suffix", ["svg", "pdf"])
def test_past_the_limit(monkeypatch, suffix, tmp_path):
    ours, stock = (figure_of(tangle, kind) for kind in ("planecut", "3d"))
    monkeypatch.setattr(limits, "MAX_CUT_PIECES", 10)
    with pytest.warns(UserWarning, match="own order.*more than 10 cut pieces") as caught:
        ours.figure.savefig(tmp_path / f"ours.{suffix}")
    assert np.array_equal(pixels_of(ours), pixels_of(stock))  # A second warning would be an error.
    assert len([warning for warning in caught if warning.category is UserWarning]) == 1
    stock.figure.savefig(tmp_path / f"stock.{suffix}")
    assert np.array_equal(*(rasterize(tmp_path / f"{n}.{suffix}", (SIZE, SIZE)) for n in ("ours", "stock")))
    monkeypatch.undo()
    assert not np.array_equal(pixels_of(ours), pixels_of(stock))


def test_a_missing_attribute(monkeypatch):
    def plot(ax):
        PLOTS["crossing_quads"](ax)
        matrix = ax.get_proj()
        ax.get_proj = lambda: matrix
        del ax._focal_length

    with pytest.warns(UserWarning, match="own order.*_focal_length"):
        assert np.array_equal(*(pixels_of(figure_of(plot, kind)) for kind in ("planecut", "3d")))


def test_a_missing_function(stage, monkeypatch):
    (line,) = stage.ax.plot([0, 1], [0, 1], [0, 1], "o", markevery=2)
    monkeypatch.delattr(lines, "_mark_every_path")
    monkeypatch.setattr(lines.Line2D, "draw", lambda self, renderer: setattr(self, "was_drawn", True))
    with pytest.warns(UserWarning, match="own order.*_mark_every_path"):
        stage.draw()
    assert line.was_drawn


def test_a_name_that_only_a_file_writer_needs(stage, monkeypatch):
    stage.wall(0, "red", alpha=0.5)
    monkeypatch.setattr("planecut.mpl.internals.pdf_states", lambda file: RendererPdf.no_such_name)
    with pytest.warns(UserWarning, match="own order.*no_such_name"):
        stage.figure.savefig(file := io.BytesIO(), format="pdf")
    assert file.getvalue().rstrip().endswith(b"%%EOF")


def test_too_many_crossings_are_not_tried_again(monkeypatch):
    def plot(ax):
        ax.add_collection(Poly3DCollection(np.random.default_rng(0).random((200, 3, 3)), alpha=0.5))

    ax = figure_of(plot, "planecut")
    monkeypatch.setattr(limits, "MAX_PLOT_CUTS", 0)
    with pytest.warns(UserWarning, match="own order.*MAX_PLOT_CUTS"):
        first = pixels_of(ax)
    tries = []
    monkeypatch.setattr(surfaces, "VisibleFaces", lambda *given: tries.append(given))
    assert np.array_equal(pixels_of(ax), first)
    assert np.array_equal(first, pixels_of(figure_of(plot, "3d")))
    assert not tries
