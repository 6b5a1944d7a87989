"""A tree's nodes as objects to walk."""

from collections.abc import Iterator
from dataclasses import dataclass

from numpy.typing import ArrayLike

from planecut.base.arrays import Floats
from planecut.errors import InputError
from planecut.trees.bsp.cells import Cell, cells_within
from planecut.trees.bsp.dynamic import DynamicBSP
from planecut.trees.bsp.layout import TreeLayout


@dataclass(frozen=True)
class Node:
    """A node or leaf of a tree. It holds until the tree is next edited."""

    tree: DynamicBSP
    layout: TreeLayout
    number: int

    @property
    def is_leaf(self) -> bool:
        """Whether it has no plane and no children."""
        return bool(self._arrays.is_leaf[self.number])

    @property
    def plane(self) -> Floats | None:
        """The unit normal and then the offset: a point is in front if `normal @ point + offset > 0`."""
        return None if self.is_leaf else self._arrays.planes[self.number]

    @property
    def front(self) -> "Node | None":
        """The child in front of the plane, or None for a leaf."""
        return self._other(self._arrays.children[self.number, 0])

    @property
    def back(self) -> "Node | None":
        """The child behind the plane, or None for a leaf."""
        return self._other(self._arrays.children[self.number, 1])

    @property
    def parent(self) -> "Node | None":
        """The node above it, or None for the root."""
        return self._other(self._arrays.parents[self.number])

    @property
    def depth(self) -> int:
        """How many nodes lie above it."""
        return int(self._arrays.depths[self.number])

    @property
    def fragments(self) -> range:
        """The numbers of the fragments that lie in the node's plane, or that a leaf holds."""
        return range(*self._arrays.node_offsets[self.number : self.number + 2].tolist())

    def cell(self, bounds: ArrayLike | None = None) -> Cell | None:
        """The node's convex region within `bounds`, or None if it has none there. See `BSPTree.cells`."""
        self._check_current()
        return next(iter(cells_within(self.tree, [self.number], bounds)), None)

    def walk(self) -> Iterator["Node"]:
        """This node, then all in front of it, then all behind."""
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += [child for child in (node.back, node.front) if child]

    @property
    def _arrays(self) -> TreeLayout:
        self._check_current()
        return self.layout

    def _check_current(self) -> None:
        if self.layout is not self.tree.layout:
            raise InputError("the tree has been edited since this node was read; start again from its root")

    def _other(self, number: int) -> "Node | None":
        return None if number < 0 else Node(self.tree, self.layout, int(number))

    def __repr__(self) -> str:
        return f"<Node {self.number}>"
