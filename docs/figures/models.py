"""Draws the pictures of the pages on models and drawings, from the examples on those pages."""

import re
import tempfile
from contextlib import chdir
from pathlib import Path

import numpy as np
from PIL import Image

import planecut as pc

DOCS = Path(__file__).resolve().parents[1]
IMAGES = DOCS / "images"


def example(page, mark):
    """The names that the page's block of Python with this text in it defines."""
    blocks = re.findall(r"(?s)```python\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"))
    names = {"pc": pc}
    exec(next(block for block in blocks if mark in block), names)
    return names


def on_white(drawing, name, **size):
    pc.Drawing(drawing.size, drawing.items, background="white").save(IMAGES / name, **size)


def lossy(rgba, name):
    Image.fromarray(rgba).convert("RGB").save(IMAGES / name, quality=88)


def vectors():
    plot = pc.plot(
        pc.demo("building"), style="hatched", shadows=True, landscape=True, pens={"hatching": "teal"}
    )
    on_white(plot, "plot.svg", width="720px")
    apart = example("shop-drawings.md", "explode")["apart"]
    on_white(pc.sheet(apart, paper="A5", views=["iso"], parts_list=True), "exploded.svg", width="600px")
    small = {"size": (400, 300), "background": "white"}
    names = example("shapes.md", "pawn")
    pc.render([names["plate"], names["pawn"].translated((1.5, 2, 0.5))], **small).save(IMAGES / "shapes.svg")
    pc.render(example("scenes.md", "mast")["scene"], **small).save(IMAGES / "pyramid.svg")


def rays():
    text = (DOCS / "scene-files.md").read_text(encoding="utf-8")
    Path("table.toml").write_text(re.search(r"(?s)<<'END'\n(.*?)END", text)[1], encoding="utf-8")
    table = pc.load("table.toml")
    camera = pc.Camera(table.camera.eye, table.camera.target, size=(540, 360))
    lossy(pc.render(table, camera, method="ray", background="white").rgba, "table.webp")
    names = example("ray-tracing.md", "chrome")
    camera = pc.Camera(names["camera"].eye, names["camera"].target, size=(400, 320))
    lossy(pc.render(names["scene"], camera, method="ray", background="skyblue", samples=9).rgba, "balls.webp")


def pixels():
    part, cycle = pc.demo("part"), pc.demo("cycle")
    picture = pc.render(part, size=(260, 240), background="white")
    hit = picture.faces >= 0
    near, far = picture.depth[hit].min(), picture.depth[hit].max()
    buffers = 0.9 * (picture.depth[..., None] - near) / (far - near), (picture.normals + 1) / 2
    shown = [np.where(hit[..., None], 255 * buffer, [255, 255, 255]).astype(np.uint8) for buffer in buffers]
    lossy(np.hstack([picture.rgba[..., :3], *shown]), "buffers.webp")
    trials = pc.compare(cycle, pc.Camera.fit(cycle, size=(200, 200))).trials.values()
    panels = [pc.render(cycle, size=(200, 200), background="white").rgba[..., :3]]
    for trial in trials:
        if trial.wrong.any():
            grey = np.where(trial.rgba[..., 3:] > 0, trial.rgba[..., :3].mean(axis=2, keepdims=True), 255)
            panels.append(np.where(trial.wrong[..., None], [255, 0, 0], grey).astype(np.uint8))
    lossy(np.hstack(panels), "methods.webp")
    pc.turntable(part, "turn.webp", frames=24, fps=8, size=(200, 200), background="white")
    Image.open("turn.webp").save(IMAGES / "turntable.webp", save_all=True, duration=125, loop=0, quality=75)


with tempfile.TemporaryDirectory() as folder, chdir(folder):
    vectors()
    rays()
    pixels()
