"""Any number of walkers in one array, and what the tree's edits do to them."""

from copy import copy
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from planecut._core import walking
from planecut.base.arrays import Bools, Floats, Indices, Ints, frozen
from planecut.base.jobs import thread_count
from planecut.motion.bodies import GAP_TRIANGLE, Bodies
from planecut.motion.gait import Gait
from planecut.motion.overlap import push_out
from planecut.motion.shapes import UprightPrism
from planecut.trees.bsp.objects import ObjectTable
from planecut.trees.bsp.solid_objects import sides_of_group

# The columns of the core's rows.
CENTRE, VELOCITY, HEIGHT, WANTED_HEIGHT, GROUND, CRUSHED = slice(0, 3), slice(3, 6), 6, 7, 8, 9


class Contacts(NamedTuple):
    """The faces that walkers touched in their last move, the ground among them: a row for each touch.

    Attributes:
        walker: which one, counted as in a flat array.
        normal: of unit length, toward the walker.
        face, object: the numbers of what it touched.
    """

    walker: Ints
    face: Indices
    object: Indices
    normal: Floats


class Crowd:
    """The core's row for each walker, and the tree as it stood when each was last free."""

    def __init__(self, gait: Gait, heights: Floats, threads: int | None) -> None:
        self._gait, self._threads = gait, thread_count(gait.tree.threads if threads is None else threads)
        self.rows = np.zeros((len(heights), CRUSHED + 1))
        self.rows[:, HEIGHT] = self.rows[:, WANTED_HEIGHT] = heights
        self._table, self._touches = gait.tree.table, np.empty((0, 5))
        self._crushed_since: dict[int, ObjectTable] = {}

    def copy_for(self, gait: Gait) -> "Crowd":
        twin = copy(self)
        vars(twin).update(_gait=gait, rows=self.rows.copy())
        return twin

    @property
    def feet(self) -> Floats:
        return frozen(self.rows[:, CENTRE] - self.rows[:, HEIGHT, None] / 2 * self._gait.up)

    @property
    def contacts(self) -> Contacts:
        walkers, triangles = self._touches[:, :2].astype(np.int64).T
        faces = self._table.faces_of(triangles)
        firsts = np.sort(np.unique(np.column_stack([walkers, faces]), axis=0, return_index=True)[1])
        faces = faces[firsts]
        return Contacts(walkers[firsts], faces, self._table.objects_of(faces), self._touches[firsts, 2:])

    @property
    def floors(self) -> Indices:
        """The object that each stands on, or -1."""
        standing = np.where(self.rows[:, CRUSHED] > 0, -1, self.rows[:, GROUND])
        return self._table.objects_of(self._table.faces_of(standing))

    def put(self, feet: Floats) -> None:
        """At rest, and out of any wall."""
        gait, rows = self._gait, self.rows
        with gait.tree.lock:
            for height in np.unique(rows[:, HEIGHT]).tolist():
                some, shape = rows[:, HEIGHT] == height, UprightPrism(gait.radius, height, gait.up)
                centres = feet[some] + gait.up * height / 2
                rows[some, CENTRE] = push_out(gait.tree, centres, shape, solid=False, threads=self._threads)
            rows[:, VELOCITY], rows[:, CRUSHED] = 0, 0
            self._table, self._crushed_since = gait.tree.table, {}
            self.walk(0, 0)

    def walk(self, wishes: ArrayLike, seconds: float) -> None:
        tree, level = self._gait.tree, np.empty((len(self.rows), 3))
        level[:] = wishes
        with tree.lock, tree.lease() as core:
            before = self._follow_edits()
            self.rows, self._touches = walking.walk(
                core, self._gait, self.rows, level, seconds, self._threads
            )
            crushed = np.flatnonzero(self.rows[:, CRUSHED]).tolist()
            self._crushed_since = {one: self._crushed_since.get(one, before) for one in crushed}

    def catch_up(self) -> None:
        """With the edits of the tree."""
        if self._table is not self._gait.tree.table:
            self.walk(0, 0)

    def _follow_edits(self) -> ObjectTable:
        """Lets the objects that have moved carry and push the walkers. Returns the table that they knew."""
        before, now = self._table, self._gait.tree.table
        if before is now and not self._crushed_since:
            return before
        groups = {before: np.flatnonzero(self.rows[:, CRUSHED] == 0).tolist()}
        for one, table in self._crushed_since.items():
            groups.setdefault(table, []).append(one)
        for table, some in groups.items():
            self.rows[some] = self._pushed(table, self.rows[some])
        self._table = now
        return before

    def _pushed(self, before: ObjectTable, rows: Floats) -> Floats:
        """One that is crushed stays, and is tried again from there with all the motion since."""
        gait, now = self._gait, self._gait.tree.table
        shrinking = np.maximum(rows[:, HEIGHT] - rows[:, WANTED_HEIGHT], 0)  # Crouching may save it.
        rows[:, CENTRE] -= np.outer(shrinking / 2, gait.up)
        rows[:, HEIGHT] = np.minimum(rows[:, HEIGHT], rows[:, WANTED_HEIGHT])
        floors, pushed = before.objects_of(before.faces_of(rows[:, GROUND])), rows.copy()
        pushed[:, CRUSHED] = 0
        motions = now.motions_since(before)
        # A rider goes with its floor first, or the walls of a lift would seem to run into it.
        for riding in (True, False):
            for number, motion in motions.items():
                some = np.flatnonzero(((floors == number) == riding) & (pushed[:, CRUSHED] == 0))
                if not len(some):
                    continue
                lifts = rows[some, HEIGHT, None] / 2 * gait.up
                carried = (rows[some, CENTRE] - lifts) @ motion[:3, :3].T + motion[:3, 3] + lifts
                begin = now.start_of(number).simplex
                end = begin + len(now.objects[number].faces)
                with gait.tree.lease() as core:
                    centres = walking.pushed(
                        core, gait, pushed[some], carried, riding, begin, end, self._threads
                    )
                pushed[some, CENTRE] = centres
                stuck = some[np.isnan(centres[:, 0])]
                pushed[stuck] = rows[stuck]
                pushed[stuck, VELOCITY], pushed[stuck, CRUSHED] = 0, ~self._are_clear(rows[stuck], number)
        return pushed

    def _are_clear(self, rows: Floats, number: int) -> Bools:
        """Whether the object has gone right past each walker."""
        gait = self._gait
        clear = sides_of_group(gait.tree, [gait.tree.table.objects[number]], rows[:, CENTRE]) > 0
        for one, row in enumerate(rows):
            bodies, (centre,) = Bodies.placed(
                gait.tree, UprightPrism(gait.radius, row[HEIGHT], gait.up), 1, position=row[CENTRE]
            )
            clear[one] &= bodies.deepest(centre)[0, GAP_TRIANGLE] < 0
        return clear
