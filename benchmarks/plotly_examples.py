"""The figures of plotly_figures.py: one of each trace kind, and more like those in Plotly's manual."""

import numpy as np
import plotly.express as px
import plotly.graph_objects as go
from plotly.subplots import make_subplots

EXAMPLES = {}


def example(make):
    EXAMPLES[make.__name__] = make
    return make


def hills(count=25):
    x, y = np.meshgrid(np.linspace(-3, 3, count), np.linspace(-3, 3, count))
    return (
        150 * np.exp(-((x - 1) ** 2) - y**2 / 2) + 90 * np.exp(-((x + 1.4) ** 2) - (y - 1) ** 2) + 5 * x + 20
    )


def helix(count=50):
    t = np.linspace(0, 12, count)
    return {"x": np.cos(t), "y": np.sin(t), "z": t}


def cloud(count, seed=1):
    return dict(zip("xyz", np.random.default_rng(seed).normal(size=(3, count)), strict=True))


def lattice(count, reach=5):
    return np.mgrid[-reach : reach : count * 1j, -reach : reach : count * 1j, -reach : reach : count * 1j]


def ellipsoids(count=24):
    x, y, z = (axis.ravel() for axis in lattice(count))
    return {"x": x, "y": y, "z": z, "value": x * x / 2 + y * y + 2 * z * z}


def swirl(count):
    x, y, z = (axis.ravel() for axis in lattice(count, 2))
    return {"x": x, "y": y, "z": z, "u": -y + 0.2 * x, "v": x + 0.1 * z, "w": 0.6 + 0.1 * x * y}


@example
def surface():
    return go.Figure(go.Surface(z=hills()), {"title": {"text": "Two hills"}})


@example
def mesh3d():
    corners = {"x": [0, 1, 2, 0], "y": [0, 0, 1, 2], "z": [0, 2, 0, 1]}
    faces = {"i": [0, 0, 0, 1], "j": [1, 2, 3, 2], "k": [2, 3, 1, 3]}
    colors = [[0, "gold"], [0.5, "mediumturquoise"], [1, "magenta"]]
    return go.Figure(
        go.Mesh3d(**corners, **faces, intensity=[0, 0.33, 0.66, 1], colorscale=colors, colorbar_title="z")
    )


@example
def scatter3d():
    marker = {"size": 12, "color": helix()["z"], "colorscale": "Viridis", "opacity": 0.8}
    return go.Figure(go.Scatter3d(**helix(), mode="markers", marker=marker))


@example
def cone():
    return go.Figure(go.Cone(**swirl(4), colorscale="Blues"))


@example
def isosurface():
    return go.Figure(
        go.Isosurface(**ellipsoids(), isomin=10, isomax=40, caps={"x_show": False, "y_show": False})
    )


@example
def streamtube():
    starts = {"x": [0.5, 1, -1, 0], "y": [0, 0.3, 0.5, -1.2], "z": [-2] * 4}
    return go.Figure(go.Streamtube(**swirl(9), starts=starts, sizeref=0.5, colorscale="Portland"))


@example
def surface_contours():
    contours = {"z": {"show": True, "usecolormap": True, "project": {"z": True}}}
    layout = {"scene_camera_eye": {"x": 1.87, "y": 0.88, "z": -0.64}, "width": 500, "height": 500}
    return go.Figure(go.Surface(z=hills(), contours=contours), layout)


@example
def surface_levels():
    contours = {
        "x": {"show": True, "start": 4, "end": 20, "size": 2, "color": "white"},
        "z": {"show": True, "start": 30, "end": 150, "size": 20},
    }
    scene = {
        "xaxis_nticks": 20,
        "zaxis_nticks": 4,
        "camera_eye": {"x": 0, "y": -1.6, "z": 0.8},
        "aspectratio": {"x": 1, "y": 1, "z": 0.3},
    }
    return go.Figure(go.Surface(z=hills(12), x=np.arange(12) * 2, contours=contours), {"scene": scene})


@example
def torus():
    u, v = np.meshgrid(np.linspace(0, 2 * np.pi, 50), np.linspace(0, 2 * np.pi, 30))
    x, y, z = (3 + np.cos(v)) * np.cos(u), (3 + np.cos(v)) * np.sin(u), np.sin(v)
    trace = go.Surface(x=x, y=y, z=z, surfacecolor=np.sin(3 * u) * z, colorscale="RdBu", cmid=0)
    return go.Figure(trace, {"scene_aspectmode": "data", "template": "plotly_white"})


@example
def stacked_surfaces():
    z = hills(15) / 60
    sheets = [go.Surface(z=z + lift, showscale=not lift, opacity=0.9 if lift else 1) for lift in (0, 3, -3)]
    return go.Figure(sheets)


@example
def surface_gaps():
    z = hills(30)
    z[8:14, 5:12] = np.nan
    scene = {"zaxis_range": [0, 120], "xaxis_range": [25, 2], "camera_projection_type": "orthographic"}
    return go.Figure(go.Surface(z=z, colorscale="Earth", reversescale=True), {"scene": scene})


@example
def shiny_surface():
    lighting = {"ambient": 0.4, "diffuse": 0.7, "specular": 1.2, "roughness": 0.3, "fresnel": 0.5}
    trace = go.Surface(z=hills(40), colorscale="Viridis", lighting=lighting)
    return go.Figure(trace, {"template": "plotly_dark"})


@example
def delaunay_mesh():
    points = cloud(60)
    points["z"] = np.sin(points["x"]) * np.cos(points["y"])
    return go.Figure(go.Mesh3d(**points, color="lightpink", opacity=0.5))


@example
def hulls():
    shifted = cloud(300, 3)
    shifted["x"] = shifted["x"] + 6
    convex = go.Mesh3d(**cloud(40), alphahull=0, flatshading=True)
    return go.Figure([convex, go.Mesh3d(**shifted, alphahull=3, color="teal")])


@example
def cube():
    x, y, z = np.indices((2, 2, 2)).reshape(3, -1)
    quads = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])
    i, j, k = np.vstack([quads[:, :3], quads[:, [0, 2, 3]]]).T
    shape = {"y": y, "z": z, "i": i, "j": j, "k": k}
    by_cell = go.Mesh3d(x=x, **shape, intensity=np.arange(12), intensitymode="cell")
    by_face = go.Mesh3d(x=x + 1.5, **shape, facecolor=px.colors.qualitative.Set3, flatshading=True)
    by_vertex = go.Mesh3d(x=x + 3, **shape, vertexcolor=px.colors.qualitative.Bold[:8])
    return go.Figure([by_cell, by_face, by_vertex], {"scene_aspectmode": "data", "scene_camera_eye_x": 2})


@example
def express_scatter():
    columns = {"x": "sepal_length", "y": "sepal_width", "z": "petal_width"}
    return px.scatter_3d(px.data.iris(), **columns, color="species", symbol="species")


@example
def express_bubbles():
    table = px.data.gapminder().query("year == 2007")
    columns = {"x": "gdpPercap", "y": "continent", "z": "lifeExp", "size": "pop", "color": "lifeExp"}
    return px.scatter_3d(table, **columns, log_x=True, size_max=60, title="The world in 2007")


@example
def express_lines():
    table = px.data.gapminder().query("continent == 'Europe' and country < 'H'")
    return px.line_3d(table, x="gdpPercap", y="pop", z="year", color="country")


@example
def dates():
    days = np.datetime64("2023-11-20") + np.arange(0, 200, 4)
    walk = np.cumsum(np.random.default_rng(2).normal(size=(2, 50)), axis=1)
    line = {"color": "darkblue", "width": 4}
    marker = {"size": 5, "color": walk[1], "colorscale": "Viridis"}
    return go.Figure(go.Scatter3d(x=days, y=walk[0], z=walk[1], marker=marker, line=line))


@example
def error_bars():
    errors = {
        "error_z": {"array": [0.5, 1, 0.3, 0.8], "thickness": 4},
        "error_x": {"type": "percent", "value": 15},
    }
    words = {"text": ["one", "two", "three", "four"], "mode": "markers+text"}
    return go.Figure(go.Scatter3d(x=[1, 2, 3, 4], y=[2, 1, 4, 3], z=[3, 5, 2, 4], **words, **errors))


@example
def symbols():
    names = ["circle", "circle-open", "cross", "diamond", "diamond-open", "square", "square-open", "x"]
    marker = {"size": 16, "line": {"color": "black", "width": 2}}
    traces = [
        go.Scatter3d(
            x=[n] * 3, y=[0, 1, 2], z=[0, 1, 0], mode="markers", name=name, marker=marker | {"symbol": name}
        )
        for n, name in enumerate(names)
    ]
    return go.Figure(traces, {"legend": {"orientation": "h"}})


@example
def colored_line():
    line = {"color": helix(200)["z"], "colorscale": "Turbo", "width": 14, "showscale": True}
    dashed = go.Scatter3d(x=[0, 0, None, 1, 1], y=[0, 0, 0, 1, 1], z=[0, 12, 0, 0, 12], mode="lines")
    dashed.line = {"dash": "dash", "width": 6}
    return go.Figure([go.Scatter3d(**helix(200), mode="lines", line=line), dashed], {"showlegend": False})


@example
def styled_axes():
    walls = ("rgb(200, 200, 230)", "rgb(230, 200, 230)", "rgb(230, 230, 200)")
    scene = {f"{name}axis": {"backgroundcolor": wall} for name, wall in zip("xyz", walls, strict=True)}
    scene["xaxis"] |= {"tickvals": [-2, 0, 1], "ticktext": ["low", "none", "high"], "title": "Dose (µg)"}
    scene["yaxis"] |= {"ticksuffix": "%", "tickfont": {"color": "green"}, "title": "Area (m<sup>2</sup>)"}
    scene["zaxis"] |= {"dtick": 0.75, "tickformat": ".2f", "ticks": "outside", "showline": True}
    scene["annotations"] = [{"x": 0, "y": 0, "z": 2, "text": "Peak", "ax": 60, "ay": -50}]
    layout = {"scene": scene, "margin": {"l": 10, "r": 20, "t": 10, "b": 10}}
    return go.Figure(go.Mesh3d(**cloud(30), alphahull=0, color="orange"), layout)


@example
def cone_anchors():
    field = {"x": [1, 2, 3], "y": [1, 2, 3], "z": [1, 2, 3], "u": [1, 0, 0], "v": [0, 3, 0], "w": [0, 0, 2]}
    trace = go.Cone(**field, sizemode="absolute", sizeref=2, anchor="tip")
    return go.Figure(trace, {"scene_camera_eye": {"x": -1.57, "y": 1.36, "z": 0.58}})


@example
def one_cone():
    trace = go.Cone(x=[1], y=[1], z=[1], u=[1], v=[1], w=[0])
    return go.Figure(trace, {"scene_camera_eye": {"x": -0.76, "y": 1.8, "z": 0.92}})


@example
def isosurface_caps():
    return go.Figure(go.Isosurface(**ellipsoids(16), isomin=10, isomax=50, colorscale="BlueRed"))


@example
def isosurface_slices():
    slices = {"z": {"show": True, "locations": [-1, -3]}, "y": {"show": True, "locations": [0]}}
    caps = {f"{name}_show": False for name in "xyz"}
    trace = go.Isosurface(**ellipsoids(16), isomin=5, isomax=50, surface_fill=0.4, slices=slices, caps=caps)
    return go.Figure(trace)


@example
def nested_isosurfaces():
    caps = {f"{name}_show": False for name in "xyz"}
    trace = go.Isosurface(**ellipsoids(16), isomin=5, isomax=22, surface_count=3, opacity=0.4, caps=caps)
    return go.Figure(trace)


@example
def default_streamtubes():
    field = swirl(6)
    field |= {"v": 1.5 + 0.3 * field["y"], "u": 0.4 * np.sin(field["z"]), "w": 0.1 * field["z"] * field["x"]}
    return go.Figure(go.Streamtube(**field))


@example
def subplots():
    titles = ["Surface", "Helix", "Hull", "Cones"]
    figure = make_subplots(2, 2, specs=[[{"type": "scene"}] * 2] * 2, subplot_titles=titles)
    figure.add_trace(go.Surface(z=hills(), coloraxis="coloraxis"), 1, 1)
    figure.add_trace(go.Scatter3d(**helix(), marker_size=3, showlegend=False), 1, 2)
    figure.add_trace(go.Mesh3d(**cloud(30), alphahull=0), 2, 1)
    figure.add_trace(go.Cone(**swirl(3), showscale=False), 2, 2)
    return figure.update_layout(title_text="Four scenes", width=800, height=700)


@example
def log_axes():
    x, y = np.geomspace(1, 1e4, 20), np.geomspace(0.02, 3, 20)
    trace = go.Surface(
        x=x, y=y, z=np.outer(y, np.log(x + 1)) * 1e5, colorbar={"orientation": "h", "len": 0.6}
    )
    return go.Figure(trace, {"scene": {"xaxis_type": "log", "yaxis_type": "log"}, "template": "simple_white"})


@example
def bare_template():
    traces = [go.Surface(z=hills(20) - 60), go.Scatter3d(x=[3, 10, 16], y=[3, 10, 4], z=[90, 120, 100])]
    return go.Figure(traces, {"template": "none"})


@example
def small_grid():
    z = [[1, 4, 2], [5, 1, 6], [2, 7, 0], [3, 3, 9]]
    trace = go.Surface(x=["a", "b", "c"], y=[0.001, 0.002, 0.004, 0.005], z=z, opacityscale="max")
    return go.Figure(trace, {"scene_camera": {"up": {"x": 0, "y": 1, "z": 0}, "center": {"x": 0.1}}})


@example
def globe_and_hull():
    u, v = np.meshgrid(np.linspace(0, 2 * np.pi, 40), np.linspace(0, np.pi, 20))
    globe = {"x": np.cos(u) * np.sin(v) - 2, "y": np.sin(u) * np.sin(v) + 2, "z": np.cos(v)}
    lighting = {"ambient": 0.3, "diffuse": 0.9, "specular": 0.3, "roughness": 0.4}
    hull = go.Mesh3d(
        **cloud(50, 4), alphahull=0, color="tan", lighting=lighting, name="hull", showlegend=True
    )
    return go.Figure([go.Surface(**globe, showscale=False), hull], {"title": {"text": "Both", "x": 0.5}})


@example
def lit_mesh():
    points = cloud(400, 5)
    radii = np.linalg.norm(list(points.values()), axis=0)
    lighting = {"ambient": 0.18, "diffuse": 1, "fresnel": 0.1, "specular": 1, "roughness": 0.05}
    ball = {key: values / radii for key, values in points.items()}
    lamp = {"x": 100, "y": 200, "z": 0}
    return go.Figure(
        go.Mesh3d(
            **ball, alphahull=0, color="white", flatshading=True, lighting=lighting, lightposition=lamp
        ),
        {"paper_bgcolor": "rgb(50,50,50)"},
    )


@example
def reversed_mesh():
    trace = go.Mesh3d(
        **cloud(40, 6), alphahull=0, intensity=cloud(40, 6)["z"], colorbar={"x": -0.1, "len": 0.5}
    )
    return go.Figure(trace, {"scene": {"zaxis_autorange": "reversed", "xaxis_range": [-1, 1]}})


@example
def filled_line():
    t = np.linspace(0, 2 * np.pi, 30)
    shadows = {"z": {"show": True}}
    marker = {"size": 6, "color": "crimson"}
    ring = {
        "x": np.cos(t),
        "y": np.sin(t),
        "z": 2 + 0.3 * np.cos(t),
        "surfaceaxis": 2,
        "surfacecolor": "gold",
    }
    return go.Figure(
        go.Scatter3d(**ring, marker=marker, projection=shadows), {"scene_zaxis_rangemode": "tozero"}
    )


@example
def hours_and_days():
    hours = np.datetime64("2024-02-28T09:00") + np.arange(12) * np.timedelta64(150, "m")
    days = [f"2024-12-{day:02}" for day in range(8, 32, 2)]
    trace = go.Scatter3d(x=hours, y=days, z=np.geomspace(2e-6, 3e-5, 12), marker_size=14, line_width=8)
    return go.Figure(trace, {"template": "ggplot2", "scene_zaxis_exponentformat": "e"})


@example
def uneven_cones():
    field = swirl(3)
    field["z"] = field["z"] * 3
    return go.Figure(
        go.Cone(**field, sizemode="absolute", sizeref=1.5, anchor="tail"), {"template": "seaborn"}
    )


@example
def patterned_isosurface():
    caps = {f"{name}_show": False for name in "xyz"}
    surface = {"count": 2, "pattern": "odd"}
    trace = go.Isosurface(
        **ellipsoids(10), isomin=12, isomax=40, surface=surface, caps=caps, flatshading=False
    )
    return go.Figure(trace)
