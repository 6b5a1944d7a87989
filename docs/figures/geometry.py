"""Draws the pictures of the pages on queries, motion, levels, image coding and the BSP-tree process."""

import os
import tempfile
from pathlib import Path

import numpy as np
from matplotlib import rcParams
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from PIL import Image

import planecut as pc

IMAGES = Path(__file__).parents[1] / "images"
INK, WALL, BODY = "#22262b", "#c9ccd1", "crimson"
rcParams["svg.hashsalt"] = "geometry"


def pixels_of(picture, height):
    with tempfile.TemporaryDirectory() as folder:
        picture.save(path := Path(folder, "picture.png"))
        image = Image.open(path).convert("RGBA")
    image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image)
    return image.resize((image.width * height // image.height, height), Image.LANCZOS)


def save_row(name, images, gap=16):
    row, left = (
        Image.new("RGB", (sum(each.width + gap for each in images) - gap, images[0].height), "white"),
        0,
    )
    for image in images:
        row.paste(image, (left, 0))
        left += image.width + gap
    row.save(IMAGES / f"{name}.webp", quality=90)


def octree():
    index = pc.Index(pc.shapes.torus(), "octree")
    diagrams = pc.index_diagram(index), pc.index_diagram(index, ray=((3, 1, 1), (-2, -1, -1)))
    save_row("octree", [pixels_of(diagram, 420) for diagram in diagrams])


def collision():
    corners = np.array([(0, 2.2), (6, 3), (6, 0), (6.3, 0), (6.3, 3.9), (0, 3.9)])
    tree = pc.BSPTree(np.stack([corners, np.roll(corners, -1, axis=0)], axis=1))
    start, end, radius = (0.7, 0.6), (4.6, 3.5), 0.4
    touch = tree.sweep(start, end, radius).position
    routes = {"sweep": [start, touch], "slide": [start, touch, tree.slide(start, end, radius)]}
    figure = Figure(figsize=(7, 2.5), layout="constrained")
    for axes, (name, route) in zip(figure.subplots(1, 2), routes.items(), strict=True):
        axes.fill(*corners.T, color=WALL)
        axes.plot(*np.transpose([start, end]), ":x", color=INK, markevery=[1], linewidth=1)
        axes.plot(*np.transpose(route), color=BODY)
        axes.add_patch(Circle(start, radius, fill=False, color=BODY))
        axes.add_patch(Circle(route[-1], radius, color=BODY, alpha=0.5))
        axes.set(title=name, aspect=1)
        axes.set_axis_off()
    figure.savefig(IMAGES / "collision.svg", metadata={"Date": None})


def path():
    level = pc.dungeon(48, 24, seed=1)
    ends = np.argwhere(level.floor)[[0, -1], ::-1] + 0.5
    found = pc.find_path(pc.BSPTree(level.segments), *ends, radius=0.4)
    figure = Figure(figsize=(7, 3.5))
    axes = figure.add_axes((0, 0, 1, 1))
    axes.imshow(
        np.where(level.floor[..., None], 1, (0.79, 0.8, 0.82)), extent=(0, 48, 24, 0), interpolation="none"
    )
    axes.plot(*level.segments.T, color=INK, linewidth=0.8)
    axes.plot(*found.points.T, color=BODY)
    for end in ends:
        axes.add_patch(Circle(end, 0.4, color=BODY))
    axes.set_axis_off()
    figure.savefig(IMAGES / "path.svg", metadata={"Date": None})


def dungeon():
    save_row("dungeon-plan", [pixels_of(pc.dungeon(48, 24, 7).drawing(partition=True), 360)])


def viewer():
    os.environ["SDL_VIDEODRIVER"] = "dummy"
    import pygame

    from planecut.viewer.screen import Screen
    from planecut.viewer.window import controls_for

    part = pc.demo("part")
    with Screen(controls_for(part, pc.Camera.fit(part, size=(900, 500)), outline=True), "") as screen:
        for _ in range(3):
            screen.step(0)
            pygame.time.wait(200)
        save_row(
            "viewer", [Image.fromarray(pygame.surfarray.array3d(pygame.display.get_surface()).swapaxes(0, 1))]
        )


def image_coding():
    knot = pixels_of(pc.render(pc.demo("knot"), size=(256, 256), method="zbuffer"), 256).convert("RGB")
    coded = pc.encode_image(knot, 1000), pc.encode_image(knot, max_cells=200, degree=0)
    save_row("image-coding", [knot, *(Image.fromarray(pc.decode_image(data)) for data in coded)])


def bsp_process():
    points = np.random.default_rng(0).random((150, 2))
    samples = (
        pc.BSPProcess(4).sample(),
        pc.BSPProcess.with_mean_cells(60, weight="axes").sample(),
        pc.BSPProcess.with_mean_cells(8).fit_points(points, points.sum(axis=1) > 1, sweeps=20, chains=2),
    )
    save_row("bsp-process", [pixels_of(sample.drawing(width=272), 280) for sample in samples])


if __name__ == "__main__":
    for draw in (octree, collision, path, dungeon, viewer, image_coding, bsp_process):
        draw()
