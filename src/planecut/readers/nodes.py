"""Scene graphs, flattened: every instance of a mesh becomes a moved copy with a name of its own."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from planecut.base import jobs
from planecut.base.arrays import Floats
from planecut.base.files import within
from planecut.errors import ReadError
from planecut.readers.counts import Counts
from planecut.scene.objects import Geometry, distinct_names

_IDENTITY = np.eye(4)


@dataclass(eq=False)
class SceneNode:
    """Geometry and other nodes under one transform. Any number of parents may share a node."""

    name: str | None = None
    matrix: Floats | None = None
    geometry: list[Geometry] = field(default_factory=list)
    children: list["SceneNode"] = field(default_factory=list)


def flatten(roots: Iterable[SceneNode], default_name: str) -> list[Geometry]:
    """The geometry in world space, depth first. A node without a name takes its parent's."""
    top = SceneNode(default_name, children=list(roots))
    _check_size(top)
    placed: list[tuple[str, Floats | None, SceneNode]] = []
    pending: list[tuple[str, Floats | None, SceneNode]] = [(default_name, None, top)]
    while pending:
        name, matrix, node = pending.pop()
        name = node.name or name
        if node.matrix is not None and not np.array_equal(node.matrix, _IDENTITY):
            matrix = node.matrix if matrix is None else matrix @ node.matrix
        if node.geometry:
            placed.append((name, matrix, node))
        pending += [(name, matrix, child) for child in reversed(node.children)]

    objects = []
    names = distinct_names([name for name, _, _ in placed])
    for number, (name, (_, matrix, node)) in enumerate(zip(names, placed, strict=True)):
        jobs.report("placing parts", number / len(placed))
        with within(f"part {name!r}"):
            objects += [
                (item if matrix is None else item.placed(matrix)).named(name) for item in node.geometry
            ]
    return objects


def _check_size(top: SceneNode) -> None:
    """Count before copying: thirty nested pairs make a billion instances."""
    totals: dict[SceneNode, Counts] = {}
    entered: set[SceneNode] = set()
    pending = [(top, False)]
    while pending:
        node, leaving = pending.pop()
        if leaving:
            totals[node] = Counts.of(node.geometry).instanced().plus(*map(totals.__getitem__, node.children))
        elif node not in totals:
            if node in entered:
                raise ReadError(
                    f"the node {node.name!r} contains itself" if node.name else "a node contains itself"
                )
            entered.add(node)
            pending += [(node, True), *((child, False) for child in node.children)]


def affine(rows: Floats) -> Floats:
    """A 4 x 4 matrix from its first three rows."""
    return np.vstack([rows, [0, 0, 0, 1]])
