"""`planecut tree`: a model's BSP tree in figures and in pictures."""

import json
import time
from pathlib import Path
from typing import Any

import click
import numpy as np

from planecut.base import jobs
from planecut.base.arrays import Floats
from planecut.base.atomic import check_outputs
from planecut.base.files import reading
from planecut.bsp_tree.tree import BSPTree
from planecut.cli import common
from planecut.errors import InputError, LimitError
from planecut.options.viewpoint import Triple
from planecut.readers import load
from planecut.scene.scene import Scene
from planecut.trees.bsp import SPLITTERS
from planecut.trees.bsp.build_options import UNWEIGHING, Splitter
from planecut.writers import PIXEL_FORMATS, VECTOR_FORMATS, format_of

_SUFFIX = "bsp"
_WALLS = "demo:walls"
_WALL_SEGMENTS = (
    ((3, 2), (6, 4)),
    ((7, 7), (9, 3)),
    ((0, 3), (2, 6)),
    ((3, 7), (5, 5.5)),
    ((5, 0), (9, 1)),
    ((0.5, 2), (2.5, 0)),
)
# Splitting by faces alone takes quadratic time on a convex model, so a splitter that is only being compared
# gets this many times as long as the first one took, and at least some seconds.
_PATIENCE, _LEAST_SECONDS = 20, 2.0
_COLUMNS = {
    "nodes": "{:,}",
    "fragments": "{:,}",
    "splits": "{:,}",
    "depth": "{:,}",
    "mean_depth": "{:.1f}",
    "balance": "{:.2f}",
    "seconds": "{:.3f}",
}


@click.command("tree")
@click.argument("model")
@click.option("-o", "--output", metavar="FILE", help="Draw a small tree to .svg, .pdf or .png.")
@common.point_option("--eye", help="Draw the order of painting from here.")
@click.option("--steps", type=int, help="The most steps to draw.  [default: 6]")
@click.option("--labels", metavar="A,B,...", help="The faces' names in the picture.")
@click.option("--save", metavar="FILE", help=f"Write the tree to a .{_SUFFIX} file.")
@click.option(
    "--splitter",
    type=click.Choice(SPLITTERS, case_sensitive=False),
    help="Use only this one.  [default: compare all; draw and save hybrid]",
)
@click.option("--seed", type=int, help="[default: 0]")
@click.option("--candidates", type=int, metavar="K", help="Faces tried in each cell.  [default: 8; 32 in 2D]")
@click.option("--balance", type=float, help="From 0, fewest splits, to 1, most even halves.")
@click.option("--leaf-size", type=int, metavar="N", help="Stop at cells with so many fragments.")
@click.option("--max-depth", type=int, metavar="N", help="Stop at this depth.")
@click.option("--tolerance", type=float, help="Within which faces are coplanar.  [default: float32 noise]")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@common.root_option
@common.threads_option
def command(
    model: str,
    output: str | None,
    eye: Triple | None,
    steps: int | None,
    labels: str | None,
    save: str | None,
    as_json: bool,
    root: str | None,
    **options: Any,
) -> None:
    """Build MODEL's BSP tree, print its statistics and compare splitters.

    MODEL is a file, a saved .bsp tree, or demo:NAME. One that has only lines, such as demo:walls, gives a
    2D tree.
    """
    if output:
        format_of(output, VECTOR_FORMATS + PIXEL_FORMATS)
    elif eye or labels or steps is not None:
        raise InputError(
            f"--{'eye' if eye else 'labels' if labels else 'steps'} needs a picture to draw: add -o FILE"
        )
    if save:
        format_of(save, (_SUFFIX,))
    options = common.given(options)
    if Path(model).suffix.lower() == f".{_SUFFIX}":
        if options.keys() - {"threads"}:
            raise InputError("a saved tree is built already, so it takes no options for building")
        check_outputs([output, save], [model])
        tree = BSPTree.load(model, **options)
        axes, rows = [0, 1, 2][: tree.dimensions], {str(tree.options.splitter): tree.statistics._asdict()}
    else:
        with reading() as read:
            geometry, axes = _geometry_of(model, root)
        check_outputs([output, save], read.sources)
        tree, rows = _built(geometry, options)
    facts = {"dimensions": tree.dimensions, "solid": tree.is_solid, "splitters": rows}
    click.echo(json.dumps(facts, indent=2) if as_json else "\n".join([_heading(tree), "", *_table(rows)]))
    if save:
        tree.save(save)
    if output:
        viewer = None if eye is None else np.array(eye)[axes]
        tree.diagram(viewer, **common.given({"steps": steps, "labels": labels and labels.split(",")})).save(
            output
        )


def _geometry_of(model: str, root: str | None) -> tuple[Scene | Floats, list[int]]:
    """A scene, or the segments of flat lines, and the world's axes that those have."""
    if model.lower() == _WALLS:
        return np.array(_WALL_SEGMENTS, np.float64), [0, 1]
    scene = load(model, root)
    if scene.face_count:
        return scene, [0, 1, 2]
    flat = np.flatnonzero(np.ptp(scene.bounds, axis=0) == 0)
    if not scene.lines or not len(flat):
        raise InputError(f"{model} has no faces, and no lines that lie in a plane of constant x, y or z")
    axes = [axis for axis in range(3) if axis != flat[-1]]
    segments = []
    for lines in scene.lines:
        starts = np.delete(np.arange(len(lines.vertices)), lines.offsets[1:] - 1)
        segments.append(lines.vertices[np.column_stack([starts, starts + 1])][..., axes])
    return np.concatenate(segments), axes


def _built(geometry: Scene | Floats, options: dict[str, Any]) -> tuple[BSPTree, dict[str, dict[str, Any]]]:
    """The tree of the first splitter, and a row of figures for each."""
    first, *others = [options.pop("splitter")] if "splitter" in options else SPLITTERS
    if isinstance(geometry, Scene):
        _ = geometry.triangles  # No splitter should be timed with this.
    tree, row = _timed(geometry, first, options)
    rows = {first: row}
    patience = max(_PATIENCE * row["seconds"], _LEAST_SECONDS)
    for splitter in others:
        unused = ("candidates", "balance") if splitter in UNWEIGHING else ()
        own = {name: value for name, value in options.items() if name not in unused}
        try:
            with jobs.progress(_giving_up_after(patience)):
                rows[splitter] = _timed(geometry, splitter, own)[1]
        except TimeoutError:
            rows[splitter] = {
                "failure": f"stopped after {patience:.0f} s; --splitter {splitter} lets it finish"
            }
        except LimitError as error:
            rows[splitter] = {"failure": str(error)}
    return tree, rows


def _timed(
    geometry: Scene | Floats, splitter: Splitter, options: dict[str, Any]
) -> tuple[BSPTree, dict[str, Any]]:
    start = time.perf_counter()
    tree = BSPTree(geometry, splitter, **options)
    seconds = time.perf_counter() - start
    return tree, {**tree.statistics._asdict(), "seconds": seconds}


def _giving_up_after(seconds: float) -> jobs.Listener:
    deadline = time.perf_counter() + seconds

    def listen(_stage: str, _fraction: float) -> None:
        if time.perf_counter() > deadline:
            raise TimeoutError

    return listen


def _heading(tree: BSPTree) -> str:
    figures, openness = tree.statistics, tree.table.openness
    size = f"{figures.faces:,} segments in 2D"
    if tree.dimensions == 3:
        size = f"{figures.faces:,} faces, {figures.triangles:,} triangles"
    return f"{size}; {f'open: {openness}' if openness else 'closed'}"


def _table(rows: dict[str, dict[str, Any]]) -> list[str]:
    names = [name for name in _COLUMNS if name in next(iter(rows.values()))]
    cells = {"splitter": [name.replace("_", " ") for name in names]} | {
        splitter: [_COLUMNS[name].format(row[name]) for name in names]
        for splitter, row in rows.items()
        if "failure" not in row
    }
    widths = [max(map(len, column)) for column in zip(*cells.values(), strict=True)]
    texts = {label: "  ".join(map(str.rjust, row, widths)) for label, row in cells.items()}
    return [f"{label:<10}{texts.get(label) or rows[label]['failure']}" for label in ("splitter", *rows)]
