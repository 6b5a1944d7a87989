"""Annotations outside `render`, and labels that keep clear of one another."""

from itertools import combinations

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

import planecut as pc
import planecut.mpl
from planecut.display_list.items import Strokes, Text
from planecut.drafting.sheets.placing import box_of
from planecut.viewer import snapshot

CORNER = (20, -20, 20)
SCENE = pc.Scene(
    [
        pc.shapes.box().scaled(40),
        pc.Label(CORNER, "corner"),
        pc.Label((-20, 20, -20), "unseen", hide=True),
        pc.Arrow((20, -20, 45), CORNER, "red"),
        pc.Dimension((-20, -20, -20), (20, -20, -20), offset=(0, -9, 0)),
    ],
    unit="mm",
)


def texts(drawing):
    return {item.text: item for item in drawing.items if isinstance(item, Text)}


def test_edges_and_snapshots_have_them(tmp_path):
    assert set(texts(pc.edges(SCENE).drawing)) == {"corner", "40 mm"}
    saved = snapshot.save(SCENE, pc.Camera.fit(SCENE, size=(200, 200)), {}, tmp_path / "a.svg", None, 1)
    assert ">corner<" in saved.path.read_text()


@pytest.mark.parametrize("views", [("front", "iso"), ("front", "top")])
def test_a_sheet_has_them_once_at_their_place(views):
    sheet = pc.sheet(SCENE, views=views)
    (label,) = [item for item in sheet.items if isinstance(item, Text) and item.text == "corner"]
    assert label.size == pytest.approx(3.5)
    assert "unseen" not in texts(sheet)
    edges = [
        item for item in sheet.items if isinstance(item, Strokes) and item.name in ("crease", "silhouette")
    ]
    corners = np.vstack([item.lines.points for item in edges])
    assert np.hypot(*(corners - box_of(label).centre).T).min() < 0.3


def test_a_plot_draws_them_with_its_pens():
    plot = pc.plot(SCENE)
    assert all(isinstance(item, Strokes) and item.pen.width == 0.3 for item in plot.items)
    (black, red) = plot.layers
    assert red.pen.color == (1, 0, 0, 1)
    assert {"labels", "dimensions"} <= set(black.name[2:].split(", "))


@pytest.mark.parametrize("projection", ["persp", "ortho"])
def test_a_3d_axes_draws_them_for_each_view(projection):
    canvas = FigureCanvasAgg(Figure((3, 3)))
    axes = canvas.figure.add_subplot(projection="3d", proj_type=projection)
    shown = planecut.mpl.show(SCENE, axes)
    for azimuth, aspect in (-60, (1, 1, 1)), (-20, (1, 2, 1)):
        axes.view_init(20, azimuth)
        axes.set_box_aspect(aspect)
        canvas.draw()
        pixels = np.asarray(canvas.buffer_rgba()).astype(int)
        rows, columns = np.nonzero(pixels[..., 0] - pixels[..., 1] > 100)
        x, y = axes.transData.transform(shown.project((20, -20, 45)))
        assert (columns[rows.argmin()], 300 - rows.min()) == pytest.approx((x, y), abs=2)


def test_a_saved_model_says_that_it_lacks_them(tmp_path, caplog):
    SCENE.save(tmp_path / "a.stl")
    assert "labels, arrows and dimensions are left out" in caplog.text


def test_labels_without_offsets_keep_clear_and_the_nearest_stays():
    points = np.random.default_rng(1).normal(size=(40, 3))
    labels = [pc.Label(point, f"C{number}") for number, point in enumerate(points)]
    picture = pc.render([labels, pc.Label(points[0], "set", offset=(1, 0))], size=(300, 300))
    boxes = {text: box_of(item) for text, item in texts(picture.drawing).items()}
    assert len(boxes) == 41
    for a, b in combinations(boxes.values(), 2):
        assert min(a.right, b.right) <= max(a.left, b.left) or min(a.bottom, b.bottom) <= max(a.top, b.top)
    for item in picture.drawing.items:
        if isinstance(item, Strokes):  # No leader strikes through a text.
            ends = item.lines.points.reshape(-1, 2, 2)
            x, y = np.linspace(ends[:, 0], ends[:, 1], 30).reshape(-1, 2).T
            for box in boxes.values():
                assert not ((box.left < x) & (x < box.right) & (box.top < y) & (y < box.bottom)).any()
    places = picture.project(points)
    nearest = places[:, 2].argmin()
    assert boxes[f"C{nearest}"].centre == pytest.approx(places[nearest, :2], abs=1)
