"""Textured hills, with a track to a hut."""

import numpy as np

import planecut as pc


def height(x, y):
    peaks = [(1300, 1900, 900, 620), (2900, 1500, 650, 520), (2200, 2500, 400, 380)]
    hills = sum(top * np.exp(-((x - a) ** 2 + (y - b) ** 2) / wide**2) for a, b, top, wide in peaks)
    return hills * (1 + 0.08 * np.sin(x / 130) * np.cos(y / 170))


x, y = np.meshgrid(np.linspace(0, 4000, 81), np.linspace(0, 3000, 61))
grid = np.arange(x.size).reshape(x.shape)
quads = np.stack([grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]], axis=-1).reshape(-1, 4)
land = pc.ColorScale(["#9bbb7a", "#5d8a54", "#a39477", "#f4f4f4"])
cover = land(
    height(*np.meshgrid(np.linspace(0, 4000, 400), np.linspace(3000, 0, 300)))
)  # Or an aerial photograph.
ground = pc.Mesh(
    np.column_stack([x.ravel(), y.ravel(), height(x, y).ravel()]),
    quads,
    uv=np.column_stack([x.ravel() / 4000, y.ravel() / 3000]),
    material=pc.Material(texture=pc.Texture(cover, wrap="clamp")),
)
t = np.linspace(0, 1, 400)
east = 1300 + 2000 * (1 - t) ** 3 + 700 * np.sin(np.pi * t) * np.sin(14 * t) * t
north = 1900 - 1600 * (1 - t)
path = np.column_stack([east, north, height(east, north) + 6])

scene = [
    ground,
    pc.Lines([path], "crimson", width="1pt", hidden=True),
    pc.Label(path[-1], f"Hut, {path[-1, 2]:.0f} m", leader=True, offset=("-4mm", "4mm")),
    pc.Label(path[0], "Start", offset=("1mm", 0)),
]
picture = pc.render(
    pc.Scene(scene, unit="m"),
    scale_bar=True,
    crop=True,
    view=(0.2, -1, 0.6),
    ortho=True,
    size=(900, 600),
    background="white",
)
picture.save("terrain.svg", width="90mm")
