"""Draws the README's detail of one plot, by PyVista and by planecut. The screenshot needs OpenGL."""

import io
from pathlib import Path

import pyvista as pv
import resvg_py
from matplotlib.figure import Figure
from PIL import Image

import planecut as pc

ZOOM = 6

hills = pv.ParametricRandomHills(u_res=24, v_res=24)
summit = hills.points[hills.points[:, 2].argmax()]
plotter = pv.Plotter(window_size=(640, 440), off_screen=True)
plotter.add_mesh(hills, scalars=hills.points[:, 2], cmap="terrain", show_edges=True, show_scalar_bar=False)
plotter.add_point_labels([summit], ["Summit"], bold=False, shape=None)

picture = pc.render(plotter)
x, y, _ = picture.project(summit).round().astype(int)
left, top, right, bottom = x - 25, y - 28, x + 75, y + 42
bitmap = Image.fromarray(plotter.screenshot()).crop((left, top, right, bottom))
enlarged = Image.open(io.BytesIO(resvg_py.svg_to_bytes(svg_string=picture.drawing.to_svg(), zoom=ZOOM)))
vectors = enlarged.crop((left * ZOOM, top * ZOOM, right * ZOOM, bottom * ZOOM))

figure = Figure((6, 2.7), layout="constrained")
for ax, title, detail in zip(figure.subplots(1, 2), ("PyVista", "planecut"), (bitmap, vectors), strict=True):
    ax.imshow(detail)
    ax.set(title=f"{title}, zoomed in", xticks=[], yticks=[])
figure.savefig(
    Path(__file__).parents[1] / "images" / "pyvista-zoom.webp", dpi=110, pil_kwargs={"quality": 90}
)
