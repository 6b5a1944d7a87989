"""PyVista's own docstring examples, against its screenshots; and the time for a million faces.

It takes a sample of 30. In the environment, PLANECUT_EXAMPLES names another number, or "all";
PLANECUT_WINDOW another size than 400x300; and PLANECUT_SHEETS a folder that gets contact sheets, and keeps
the screenshots for the next run at that size.

Screenshots have the anti-aliasing that the example sets, by default multisampling. With any other, or none,
translucent faces are depth-peeled: VTK would otherwise blend them in the order in which they are stored.
"""

import logging
import os
import re
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import harness
import numpy as np
import pyvista as pv
import pyvista_examples
from harness import Row
from oracles.pictures import on_white, rasterize
from PIL import Image, ImageDraw
from scipy.ndimage import binary_dilation, binary_erosion

import planecut as pc
from planecut.display_list.items import Fills

_INK = 12  # Of 255: what differs more from the background is inside the outline.
_AROUND = np.ones((3, 3), bool)


class Verdict(NamedTuple):
    """Of one figure. Without a picture, the figures are NaN."""

    name: str
    problem: str = ""
    is_refused: bool = False
    overlap: float = np.nan
    """Of the two outlines, where one pixel's distance is no miss: VTK and SVG shade the rims differently."""
    strict_overlap: float = np.nan
    error: float = np.nan
    has_stray_bitmap: bool = False


def judged(name, folder):
    """A verdict for each figure of an example. None, if it does not run here."""
    verdicts = []

    def on_show(plotter):
        stem = folder / f"{name}-{len(verdicts)}"
        try:
            verdicts.append(_verdict_on(plotter, stem))
        except Exception as error:
            verdicts.append(Verdict(stem.name, repr(error), str(error).startswith("cannot draw")))

    logging.getLogger("planecut").setLevel(logging.ERROR)
    # Some need another package. Others go on to use the window, which was never shown.
    with suppress(ImportError, ConnectionError, AttributeError, RuntimeError):
        pyvista_examples.run(name, on_show)
    return verdicts


def _verdict_on(plotter, stem):
    picture = pc.render(plotter)
    drawing, svg = picture.drawing, picture.drawing.to_svg()
    if not (kept := Path(f"{stem}.npz")).exists():
        whole, bare = pyvista_examples.screenshots(plotter)
        np.savez_compressed(kept, whole=whole, bare=bare)
    theirs, size = np.load(kept), drawing.size
    Image.fromarray(np.hstack([_pixels(svg, size, 1), theirs["whole"]])).save(f"{stem}.png", compress_level=1)
    has_texture = any(mesh.material.texture for view in picture.viewports for mesh in view.scene.meshes)
    backdrops = [item for item in drawing.items if isinstance(item, Fills) and item.names == ("background",)]
    background = _pixels(pc.Drawing(size, backdrops, background=drawing.background).to_svg(), size, 1)
    # From twice the size, since resvg draws a line of one pixel too faint.
    ours = _pixels(re.sub(r"(?s)<text\b.*?</text>", "", svg), size, 2).astype(int)
    figures = _compared(ours, theirs["bare"].astype(int), background)
    return Verdict(stem.name, "", False, *figures, "<image" in svg and not has_texture)


def _pixels(svg, size, scale):
    (path := harness.scratch("figure.svg")).write_text(svg, encoding="utf-8")
    large = np.rint(255 * on_white(rasterize(path, size, scale))).astype(np.uint8)
    return np.asarray(Image.fromarray(large).reduce(scale))


def _compared(ours, theirs, background):
    first, second = (np.abs(each - background).max(axis=2) > _INK for each in (ours, theirs))
    either, both = max((first | second).sum(), 1), first & second
    missed = (first & ~binary_dilation(second, _AROUND)) | (second & ~binary_dilation(first, _AROUND))
    inside = binary_erosion(both, _AROUND)
    error = np.abs(ours - theirs)[inside].mean() if inside.any() else 0.0
    return 1 - missed.sum() / either, 1 - (first ^ second).sum() / either, error


def all_judged(names, folder):
    """In one other process, and in a new one after an example has crashed VTK."""
    pool = None
    for name in names:
        pool = pool or ProcessPoolExecutor(1, get_context("spawn"))
        try:
            verdicts = pool.submit(judged, name, folder).result()
        except BrokenProcessPool:
            pool, verdicts = None, [Verdict(name, "the process crashed")]
        if verdicts:
            yield verdicts
    if pool:
        pool.shutdown()


def write_sheets(verdicts, folder, columns=4, rows=8, cell=(480, 180)):
    """Ours on the left of each pair, from the worst on."""
    drawn = sorted(
        (each for each in verdicts if not each.problem), key=lambda v: -max(v.error / 4, 50 * (1 - v.overlap))
    )
    for first in range(0, len(drawn), columns * rows):
        sheet = Image.new("RGB", (columns * cell[0], rows * cell[1]), "white")
        for number, each in enumerate(drawn[first : first + columns * rows]):
            corner = number % columns * cell[0], number // columns * cell[1]
            sheet.paste(
                Image.open(folder / f"{each.name}.png").resize(cell, Image.Resampling.LANCZOS), corner
            )
            words = f"{'.'.join(each.name.split('.')[-2:])} {each.overlap:.1%} {each.error:.1f}"
            ImageDraw.Draw(sheet).text(corner, words, "red")
        sheet.save(folder / f"sheet-{first // (columns * rows):02}.png")


def example_rows(examples):
    """An example is as good as the worst of its figures."""
    drawn = [each for each in examples if not any(verdict.problem for verdict in each)]
    failed = sum(any(v.problem and not v.is_refused for v in each) for each in examples)

    def share(test):
        return 100 * np.mean([all(map(test, each)) for each in drawn])

    yield Row(
        f"Examples that convert, of {len(examples)}", 100 * len(drawn) / len(examples), unit="%", at_least=95
    )
    yield Row("Examples that fail without being refused by name", failed, unit="", at_most=0)
    what = "Outlines overlap by 98% (to a pixel), and the mean error inside is at most 4"
    yield Row(what, share(lambda v: v.overlap >= 0.98 and v.error <= 4), unit="%", at_least=90)
    what = "The same, with every pixel of the rims counted"
    yield Row(what, share(lambda v: v.strict_overlap >= 0.98 and v.error <= 4), unit="%")
    yield Row("Median of the mean errors", np.median([v.error for each in drawn for v in each]), unit="/ 255")
    yield Row(
        "Bitmaps that are no texture", sum(v.has_stray_bitmap for e in drawn for v in e), unit="", at_most=0
    )


def large_rows():
    mesh = pv.ParametricRandomHills(u_res=709, v_res=709)
    mesh["height"] = mesh.points[:, 2]
    plotter = pv.Plotter(off_screen=True, window_size=(1000, 1000))
    plotter.add_mesh(mesh)
    path, camera = harness.scratch("large.svg"), pc.render(plotter).camera
    ours = harness.best_time(lambda: pc.render(plotter).save(path), 2)
    plain = harness.best_time(lambda: pc.render(mesh, camera).save(path), 2)
    yield Row("1M faces with a field, to SVG", ours, plain, against="its mesh alone", at_most=3)


def rows():
    count, sheets = os.environ.get("PLANECUT_EXAMPLES", "30"), os.environ.get("PLANECUT_SHEETS")
    folder = Path(sheets or harness.scratch("sheets")).resolve()
    folder.mkdir(exist_ok=True)
    examples = list(all_judged(pyvista_examples.sample(10**6 if count == "all" else int(count)), folder))
    if sheets:
        write_sheets([verdict for each in examples for verdict in each], folder)
    yield from example_rows(examples)
    yield from large_rows()


if __name__ == "__main__":
    harness.main(rows)
