"""The state of a Markov chain: a tree whose parts can be replaced, with its prior and its likelihood."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from planecut.base.arrays import Floats, Ints, as_positive
from planecut.bsp_process.directions import Directions
from planecut.bsp_process.partition import LevelCuts, Partition
from planecut.geometry.cells import are_above, are_divided, cut_by_lines
from planecut.geometry.paths import Paths


class Prior(NamedTuple):
    budget: float
    directions: Directions

    def growth(self, polygon: Floats) -> tuple[float, float]:
        """The mean number of cuts is a polynomial in the budget: its linear and square terms."""
        cell = Paths.of([polygon])
        return float(self.directions.rates(cell)[0]), self.directions.crossings() * float(
            cell.signed_areas()[0]
        )

    def mean_cells(self, polygon: Floats) -> float:
        linear, square = self.growth(polygon)
        return 1 + self.budget * (linear + self.budget * square)


class Likelihood:
    """Of a cell's labels, with its own odds integrated out under a symmetric Dirichlet prior."""

    def __init__(self, labels: Ints, classes: int, concentration: float) -> None:
        self.labels, self.classes = labels, max(classes, 1)
        self.concentration = as_positive(concentration, "concentration")
        # Logarithms of rising factorials, for every count that can occur.
        self._each, self._all = (
            np.append(0, np.cumsum(np.log(start + np.arange(len(labels)))))
            for start in (self.concentration, self.concentration * self.classes)
        )

    def counts(self, groups: Ints, members: Ints | slice, group_count: int) -> Ints:
        """(groups, classes), from the group of each member."""
        keys = groups * self.classes + self.labels[members]
        return np.bincount(keys, minlength=group_count * self.classes).reshape(group_count, self.classes)

    def log(self, counts: Ints) -> Floats:
        logs: Floats = self._each[counts].sum(axis=-1) - self._all[counts.sum(axis=-1)]
        return logs

    def odds(self, partition: Partition, points: Floats) -> Floats:
        """(cells, classes): the parameters of each cell's Dirichlet posterior."""
        counts = self.counts(partition.locate(points), slice(None), len(partition))
        return counts.astype(np.float64) + self.concentration


@dataclass(eq=False)
class CutNode:
    cell: Floats
    birth: float
    members: Ints
    """The numbers of the points in it."""
    time: float = np.inf
    line: Floats | None = None
    children: tuple["CutNode", ...] = ()

    def cut(self, line: Floats, time: float, points: Floats) -> bool:
        """Give it two new leaves, unless the line misses."""
        pieces = cut_by_lines(Paths(self.cell, np.array([0, len(self.cell)])), line[None])
        if not are_divided(pieces)[0]:
            return False
        above, (first, second) = are_above(points[self.members], line), pieces.tolist()
        self.time, self.line = time, line
        self.children = CutNode(first, time, self.members[~above]), CutNode(second, time, self.members[above])
        return True

    def take_cuts_of(self, other: "CutNode") -> None:
        self.time, self.line, self.children = other.time, other.line, other.children

    def as_leaf(self) -> "CutNode":
        return CutNode(self.cell, self.birth, self.members)

    def walk(self) -> Iterator["CutNode"]:
        """Parents first. The caller may replace a node's children when it is given the node."""
        stack = [self]
        while stack:
            yield (node := stack.pop())
            stack.extend(node.children)

    def assign(self, points: Floats) -> None:
        """Find every node's members again, after the points have moved."""
        for node in self.walk():
            if node.line is not None:
                above = are_above(points[node.members], node.line)
                node.children[0].members, node.children[1].members = node.members[~above], node.members[above]

    def partition(self) -> Partition:
        nodes = list(self.walk())
        numbers = {node: number for number, node in enumerate(nodes)}
        lines = np.array([np.zeros(3) if node.line is None else node.line for node in nodes])
        # A line is the same from both sides. The public one has its normal's angle in (0, pi].
        flipped = (lines[:, 1] < 0) | ((lines[:, 1] == 0) & (lines[:, 0] > 0))
        lines[flipped] *= -1
        times = np.array([node.time for node in nodes])
        children = np.array([[numbers[child] for child in node.children] or [0, 0] for node in nodes])
        children[flipped] = children[flipped, ::-1]
        return Partition(
            self.cell, lambda _, chosen: LevelCuts(lines[chosen], times[chosen], children[chosen])
        )
