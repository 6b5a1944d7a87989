"""Pictures of a tree: its partition beside its nodes, step by step."""

import textwrap
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from planecut.base.arrays import Floats, as_vector, as_whole
from planecut.bsp_tree.diagram.chart import chart, depth_histogram
from planecut.bsp_tree.diagram.legend import INK, Legend, Panel
from planecut.bsp_tree.diagram.partition import PartitionPicture, fragments_picture
from planecut.bsp_tree.diagram.walks import Step, painting_steps, ray_steps
from planecut.display_list.items import Item, Text
from planecut.drawing import Drawing
from planecut.errors import InputError
from planecut.scene.camera import Camera
from planecut.trees.bsp.space import as_ray
from planecut.trees.bsp.tree import BSP

MOST_NODES, MOST_FRAGMENTS = 100, 2000
"""A larger tree makes no diagram that can be read."""

_WIDTH, _MARGIN, _CAPTION = 1100, 20, 30
_STEP_HEIGHT, _LAST_HEIGHT = 230, 440
_COLUMNS = 2
_SLIDE = Panel(_MARGIN, _MARGIN + _CAPTION, _WIDTH - 2 * _MARGIN, 520)
_LETTERS_A_LINE = 140
_MOST_PICTURED = 5000  # Fragments in a notebook's picture of a large tree.

Labels = Sequence[str] | None


def is_small(tree: BSP) -> bool:
    return tree.statistics.nodes <= MOST_NODES and tree.statistics.fragments <= MOST_FRAGMENTS


def _prepared(tree: BSP, eye: ArrayLike | Camera | None, labels: Labels) -> tuple[Legend, PartitionPicture]:
    if not is_small(tree):
        figures = tree.statistics
        raise InputError(
            f"a tree of {figures.nodes:,} nodes and {figures.fragments:,} fragments is too large to draw;"
            f" the most is {MOST_NODES} and {MOST_FRAGMENTS:,}, so try a smaller model or a largest depth"
        )
    legend = Legend(tree, labels)
    viewer = eye if eye is None or isinstance(eye, Camera) else as_vector(eye, "eye", tree.dimensions)
    return legend, PartitionPicture(tree, legend, viewer)


def building_slides(tree: BSP, labels: Labels) -> list[Drawing]:
    legend, partition = _prepared(tree, None, labels)
    left, right = _SLIDE.divided(_MARGIN)
    steps = (range(turn, turn + 1) for turn in range(len(legend.nodes)))
    return [
        _slide(_story(legend, new), [*partition.step(left, new), *chart(legend, right, new)]) for new in steps
    ]


def traversal_slides(tree: BSP, eye: ArrayLike | Camera, labels: Labels) -> list[Drawing]:
    legend, partition = _prepared(tree, eye, labels)
    return _walk_slides(legend, partition, painting_steps(legend, partition.eye), "Painted", None)


def ray_slides(tree: BSP, ray: tuple[ArrayLike, ArrayLike], labels: Labels) -> list[Drawing]:
    start, way = as_ray(ray, tree.dimensions)
    legend, partition = _prepared(tree, start if tree.dimensions == 2 else None, labels)
    steps, end = ray_steps(legend, start, way)
    return _walk_slides(legend, partition, steps, "Tested", np.array([start, end]))


def _walk_slides(
    legend: Legend, partition: PartitionPicture, steps: list[Step], verb: str, ray: Floats | None
) -> list[Drawing]:
    (left, right), slides, done = _SLIDE.divided(_MARGIN), [], []
    for step in steps:
        done += [step.node] * step.is_done
        items = [*partition.walk(left, [*done, step.node], ray)]
        items += chart(legend, right, range(len(legend.nodes)), done, step.node)
        names = ", ".join(legend.names.get(node, "a leaf") for node in done)[-_LETTERS_A_LINE:]
        items += [
            Text(
                f"{verb}: {names or 'nothing'}",
                (_MARGIN, _SLIDE.top + _SLIDE.height + 26),
                14,
                "order",
                color=INK,
            )
        ]
        slides.append(_slide(step.story, items))
    return slides


def _slide(story: str, items: list[Item]) -> Drawing:
    return Drawing((_WIDTH, _WIDTH * 9 // 16), [_caption(story, _SLIDE), *items], background="white")


def draw(tree: BSP, eye: ArrayLike | Camera | None, steps: int, labels: Labels = None) -> Drawing:
    """See `BSPTree.diagram`."""
    legend, partition = _prepared(tree, eye, labels)
    # The first steps teach the most, so only the later ones are taken several at a time.
    as_whole(steps, "steps", 0)
    count = min(steps, max(len(legend.nodes) - 1, 0))
    ends = [max(step + 1, round(len(legend.nodes) ** (step / count))) for step in range(count)]

    items: list[Item] = []
    width, height = (_WIDTH - _MARGIN) / _COLUMNS, _STEP_HEIGHT + _CAPTION + _MARGIN
    for step, end in enumerate(ends):
        row, column = divmod(step, _COLUMNS)
        panel = Panel(
            _MARGIN + column * width, _MARGIN + row * height + _CAPTION, width - _MARGIN, _STEP_HEIGHT
        )
        new = range(ends[step - 1] if step else 0, end)
        left, right = panel.divided(_MARGIN / 2)
        items += [_caption(f"{step + 1}.  {_story(legend, new)}", panel)]
        items += [*partition.step(left, new), *chart(legend, right, new)]

    top = _MARGIN + -(-count // _COLUMNS) * height + _CAPTION
    panel = Panel(_MARGIN, top, _WIDTH - 2 * _MARGIN, _LAST_HEIGHT)
    left, right = panel.divided(_MARGIN)
    painted = legend.holders_of(tree.order(partition.eye))
    items += [
        _caption(f"The tree: {_summary(tree)}. Fronts branch left; a dark square still holds faces.", panel)
    ]
    items += [*partition.result(left, painted), *chart(legend, right, range(len(legend.nodes)), painted)]
    lines = _order_lines(legend, partition)
    items += [
        Text(line, (_MARGIN, top + _LAST_HEIGHT + 26 + 20 * index), 14, "order", color=INK)
        for index, line in enumerate(lines)
    ]
    return Drawing((_WIDTH, top + _LAST_HEIGHT + 20 * len(lines) + 24), items, background="white")


def overview(tree: BSP) -> Drawing:
    """For a notebook: the finished diagram of a small tree, or a large one's fragments and leaf depths."""
    if is_small(tree):
        return draw(tree, None, 0)
    panel = Panel(_MARGIN, _MARGIN + _CAPTION, 860, 320)
    items: list[Item] = [_caption(f"BSP tree: {_summary(tree)}", panel)]
    if tree.statistics.fragments <= _MOST_PICTURED:
        left, right = panel.divided(_MARGIN)
        items += [*fragments_picture(tree, left), *depth_histogram(tree, right)]
    else:
        items += depth_histogram(tree, panel)
    return Drawing((900, panel.top + panel.height + _MARGIN), items, background="white")


def _caption(text: str, panel: Panel) -> Text:
    return Text(text, (panel.left, panel.top - 10), 15, "captions", color=INK)


def _summary(tree: BSP) -> str:
    figures = tree.statistics
    counts = ((figures.nodes, "node"), (figures.fragments, "fragment"), (figures.splits, "split"))
    return ", ".join([*(f"{n:,} {what}{'s' * (n != 1)}" for n, what in counts), f"depth {figures.depth}"])


def _story(legend: Legend, new: range) -> str:
    first, last = (legend.names[legend.nodes[index]] for index in (new[0], new[-1]))
    if len(new) > 1:
        return f"{first} {'and' if len(new) == 2 else 'to'} {last} divide their cells"
    node = legend.nodes[new[0]]
    parent = int(legend.tree.layout.parents[node])
    if parent < 0:
        return f"{first} divides all space"
    side = "in front of" if legend.tree.children[parent, 0] == node else "behind"
    return f"{first} divides the cell {side} {legend.names[parent]}"


def _order_lines(legend: Legend, partition: PartitionPicture) -> list[str]:
    eye = partition.eye.eye if isinstance(partition.eye, Camera) else partition.eye
    position = ", ".join(f"{value:.3g}" for value in np.asarray(eye) + 0.0)
    names = ", ".join(legend.pieces[piece] for piece in legend.tree.order(partition.eye))
    return textwrap.wrap(f"Back to front from the eye at ({position}): {names or 'nothing'}", _LETTERS_A_LINE)
