"""The picture of docs/plotly.md."""

from pathlib import Path

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

import planecut as pc

x = np.linspace(-3, 3, 30)
contours = {
    "z": {"show": True, "start": -0.75, "end": 1, "size": 0.3, "usecolormap": True, "project": {"z": True}}
}
figure = make_subplots(1, 2, specs=[[{"type": "scene"}] * 2], horizontal_spacing=0)
waves = np.outer(np.sin(x), np.cos(x))
figure.add_trace(
    go.Surface(x=x, y=x, z=waves, contours=contours, colorscale="Viridis", showscale=False), 1, 1
)
random = np.random.default_rng(1)
for number, (name, symbol) in enumerate({"before": "circle", "after": "square"}.items()):
    dose, age, effect = random.normal(number, 0.4, (3, 25))
    marker = {"size": 4, "symbol": symbol, "line": {"color": "white", "width": 1}}
    columns = {"x": 10 ** (2 * dose + 1), "y": 40 + 10 * age, "z": effect}
    figure.add_trace(go.Scatter3d(**columns, mode="markers", marker=marker, name=name), 1, 2)
figure.update_scenes(camera_eye={"x": 1.6, "y": 1.6, "z": 0.9}, camera_center_z=-0.15, aspectmode="cube")
figure.update_layout(
    width=760,
    height=330,
    margin={"l": 0, "r": 0, "t": 0, "b": 0},
    legend={"x": 0.99, "y": 0.95, "xanchor": "right"},
    scene_zaxis_range=[-3, 1],
    scene2={
        "xaxis": {"type": "log", "dtick": 1, "title": "Dose"},
        "yaxis_title": "Age",
        "zaxis_title": "Effect",
    },
)
pc.render(figure).save(Path(__file__).parents[1] / "images" / "plotly.svg")
