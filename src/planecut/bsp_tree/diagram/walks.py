"""The painter's walk through a tree, and a ray's, told a step at a time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from planecut.base.arrays import Floats
from planecut.bsp_tree.diagram.legend import Legend
from planecut.scene.camera import Camera
from planecut.trees.bsp.cells import grown
from planecut.trees.bsp.space import ROUNDING, as_eye


class Step(NamedTuple):
    node: int
    story: str
    is_done: bool
    """Whether the node's own fragments are painted or tested now."""


def _held(legend: Legend, node: int) -> str:
    return ", ".join(legend.pieces[piece] for piece in legend.tree.node(node).fragments)


def painting_steps(legend: Legend, eye: Floats | Camera) -> list[Step]:
    tree = legend.tree
    place = np.array(as_eye(eye, None, tree.dimensions)[0])[[*range(tree.dimensions), 3]]

    def visit(node: int) -> Iterator[Step]:
        own = [Step(node, f"Paint {names}", True)] if (names := _held(legend, node)) else []
        if tree.layout.is_leaf[node]:
            yield from own
            return
        in_front = bool(tree.planes[node] @ place >= 0)
        near, far = tree.children[node, :: 1 if in_front else -1].tolist()
        if not tree.layout.is_leaf[[near, far]].all():
            side, first = ("in front of", "back") if in_front else ("behind", "front")
            yield Step(node, f"The eye is {side} {legend.names[node]}, so its {first} comes first", False)
        yield from (*visit(far), *own, *visit(near))

    return list(visit(0))


def ray_steps(legend: Legend, origin: Floats, direction: Floats) -> tuple[list[Step], Floats]:
    """The steps, and where the ray ends: at its hit, or where it leaves the picture."""
    tree, steps = legend.tree, []
    hit, face = (value.item() for value in tree.cast(origin, direction))
    box, moving = grown(np.array([*np.sort([*tree.bounds, origin], axis=0)[[0, -1]]]), 0.05), direction != 0
    last = hit if face >= 0 else float(((box - origin)[:, moving] / direction[moving]).max(axis=0).min())
    slack = ROUNDING * max(last, float(np.abs(box).max() / np.abs(direction).max()))

    def test(node: int, start: float, end: float) -> bool:
        is_hit = start - slack <= hit <= end + slack and face in tree.sources[tree.node(node).fragments]
        if names := _held(legend, node):
            steps.append(Step(node, f"The ray {'hits' if is_hit else 'misses'} {names}", True))
        return bool(is_hit)

    def visit(node: int, start: float, end: float) -> bool:
        if tree.layout.is_leaf[node]:
            return test(node, start, end)
        plane, name = tree.planes[node], legend.names[node]
        height, rate = plane[:-1] @ origin + plane[-1], plane[:-1] @ direction
        crossing = -height / rate if rate else np.inf
        if not rate or not start - slack <= crossing <= end + slack:
            in_front = bool(height + rate * start >= 0)
            steps.append(Step(node, f"The ray stays {'in front of' if in_front else 'behind'} {name}", False))
            return visit(tree.children[node, int(not in_front)], start, end)
        near, far = tree.children[node, :: 1 if rate < 0 else -1].tolist()
        steps.append(Step(node, f"The ray crosses the plane of {name}: the near side comes first", False))
        return visit(near, start, crossing) or test(node, crossing, crossing) or visit(far, crossing, end)

    visit(0, 0.0, np.inf)
    return steps, origin + direction * last
