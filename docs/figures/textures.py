"""The pictures of textures and of objects' styles."""

from pathlib import Path

import numpy as np

import planecut as pc

IMAGES = Path(__file__).resolve().parent.parent / "images"


def textures():
    y, x = np.mgrid[-1:1:64j, -1:1:64j]
    tiles = np.where((x * y > 0)[..., None], (0.95, 0.92, 0.85), (0.55, 0.7, 0.78))
    red = (0.5 + 2 * np.cos(16 * np.hypot(x, y))).clip(0, 1)[..., None]
    rings = red * (0.85, 0.3, 0.25) + (1 - red) * (1, 0.95, 0.85)
    holes = np.dstack([np.full((64, 64, 3), 0.35), (0.5 + 8 * (np.hypot(x, y) - 0.8)).clip(0, 1)])
    wall, faces = np.array([[0, 0, 0], [1, 0, 0], [1, 0, 1], [0, 0, 1]]), [[0, 1, 2, 3]]
    floor = pc.Mesh(wall[:, [0, 2, 1]], faces, uv=wall[:, ::2] * 3, material=pc.Material(tiles))
    fence = pc.Mesh(wall, faces, uv=wall[:, ::2] * 4, material=pc.Material(holes, alpha_mode="mask"))
    box = pc.exact_shapes.Box().restyled("white", None, pc.Material(rings))
    scene = [floor.scaled(3), box.translated((1.3, 1.8, 0.5)), fence.scaled(1.2).translated((1.3, 0.7, 0))]
    pc.render(scene, view=(1, -2, 1), size=(420, 240), background="white").save(IMAGES / "textures.svg")


def styles():
    ball = pc.shapes.sphere(segments=16).recolored("wheat").with_edges()
    axis = pc.Lines([(-1.9, 0, 0), (1.9, 0, 0)], "crimson", width=2, hidden=True)
    turn = np.linspace(0, 2 * np.pi, 100)
    orbit = pc.Lines(np.column_stack([np.cos(turn), np.sin(turn), 0 * turn]) * 1.5, "teal", dashes=(6, 5))
    pc.render([ball, axis, orbit], size=(360, 240)).save(IMAGES / "object-styles.svg")


if __name__ == "__main__":
    textures()
    styles()
