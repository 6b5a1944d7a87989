"""Conditional sequential Monte Carlo (Andrieu, Doucet and Holenstein, 2010) over the subtree of one node.

At each step every particle makes its next cut from the prior, and is weighted by how the likelihood changes.
Particle 0 instead repeats the present subtree's cuts and survives every resampling, which leaves the
posterior invariant for any number of particles. All particles advance together, in arrays.
"""

from typing import NamedTuple

import numpy as np

from planecut.base.arrays import Floats, Ints
from planecut.bsp_process.directions import draw_columns
from planecut.bsp_process.inference.tree import CutNode, Likelihood, Prior
from planecut.geometry.cells import are_above, are_divided, cut_by_lines
from planecut.geometry.paths import Paths


class ParticleCut(NamedTuple):
    """One cut. Leaves stand in slots: the piece below keeps its parent's, and that above takes a new one."""

    slot: int
    time: float
    line: Floats


def resample_subtree(
    root: CutNode,
    prior: Prior,
    points: Floats,
    likelihood: Likelihood,
    particles: int,
    rng: np.random.Generator,
) -> None:
    swarm = _Swarm(root, prior, points, likelihood, particles, rng)
    reference = iter(_steps_of(root))
    while swarm.advance(next(reference, None)):
        swarm.resample()
    if winner := int(swarm.draw(1)[0]):
        leaves = [fresh := root.as_leaf()]
        for slot, time, line in swarm.steps_of(winner):
            leaves[slot].cut(line, time, points)
            leaves[slot], above = leaves[slot].children
            leaves.append(above)
        root.take_cuts_of(fresh)


def _steps_of(root: CutNode) -> list[ParticleCut]:
    slots, steps = {root: 0}, list[ParticleCut]()
    for node in sorted(root.walk(), key=lambda node: node.time):
        if node.line is not None:
            steps.append(ParticleCut(slots[node], node.time, node.line))
            slots.update(zip(node.children, (slots[node], len(steps)), strict=True))
    return steps


class _Swarm:
    def __init__(
        self,
        root: CutNode,
        prior: Prior,
        points: Floats,
        likelihood: Likelihood,
        count: int,
        rng: np.random.Generator,
    ) -> None:
        self.prior, self.likelihood, self.rng = prior, likelihood, rng
        self.members, self.points = root.members, points[root.members]
        # Every cell that any particle has made. Cell 0 fills the slots that a finished one leaves empty.
        self.cells = Paths.of([root.cell, root.cell])
        self.rates = prior.directions.rates(self.cells) * [0, 1]
        # The rest has a row for each particle.
        self.leaves = np.ones((count, 1), np.int64)
        self.point_slots = np.zeros((count, len(self.points)), np.int32)
        self.history = np.empty((count, 0, 5))  # Each step's slot, time and line.
        self.clocks = np.full(count, root.birth, np.float64)
        self.log_weights = np.zeros(count)

    def advance(self, reference: ParticleCut | None) -> bool:
        """Whether any particle's budget allowed another cut."""
        rates = self.rates[self.leaves]
        self.clocks += self.rng.standard_exponential(len(rates)) / rates.sum(axis=1)
        slots = draw_columns(rates, self.rng)
        slots[0], self.clocks[0] = reference[:2] if reference else (0, np.inf)
        active = np.flatnonzero(self.clocks <= self.prior.budget)
        if not len(active):
            return False

        parents = self.cells.take(self.leaves[active, slots[active]])
        lines = np.zeros((len(slots), 3))
        lines[active] = self.prior.directions.lines(parents, self.rng)
        if reference:
            lines[0] = reference.line
        pieces = cut_by_lines(parents, lines[active])
        if not (divided := are_divided(pieces)).all():  # By rounding, in a cell too small to cut.
            self.clocks[active[~divided]] = np.inf
            active, pieces = active[divided], pieces.take(np.flatnonzero(np.repeat(divided, 2)))

        self.history = np.hstack([self.history, np.column_stack([slots, self.clocks, lines])[:, None]])
        self._divide_points(active, slots, lines)
        self._add_leaves(active, slots[active], pieces)
        return True

    def resample(self) -> None:
        """Only once half of the particles have stopped counting."""
        weights = self._weights()
        if 1 / np.square(weights).sum() > len(weights) / 2:
            return
        chosen = np.append(0, self.draw(len(weights) - 1))
        self.leaves, self.point_slots = self.leaves[chosen], self.point_slots[chosen]
        self.history, self.clocks = self.history[chosen], self.clocks[chosen]
        self.log_weights[:] = 0

    def draw(self, count: int) -> Ints:
        return self.rng.choice(len(self.clocks), count, p=self._weights())

    def steps_of(self, particle: int) -> list[ParticleCut]:
        return [
            ParticleCut(int(row[0]), row[1], row[2:])
            for row in self.history[particle]
            if row[1] <= self.prior.budget
        ]

    def _weights(self) -> Floats:
        weights = np.exp(self.log_weights - self.log_weights.max())
        probabilities: Floats = weights / weights.sum()
        return probabilities

    def _divide_points(self, active: Ints, slots: Ints, lines: Floats) -> None:
        rows, inside = np.nonzero(self.point_slots[active] == slots[active, None].astype(np.int32))
        above = are_above(self.points.take(inside, axis=0), lines[active].take(rows, axis=0))
        self.point_slots[active[rows[above]], inside[above]] = self.leaves.shape[1]
        counts = self.likelihood.counts(2 * rows + above, self.members[inside], 2 * len(active))
        log = self.likelihood.log
        self.log_weights[active] += log(counts[::2]) + log(counts[1::2]) - log(counts[::2] + counts[1::2])

    def _add_leaves(self, active: Ints, slots: Ints, pieces: Paths) -> None:
        below = len(self.cells) + 2 * np.arange(len(active))
        self.leaves = np.column_stack([self.leaves, np.zeros(len(self.leaves), np.int64)])
        self.leaves[active, slots], self.leaves[active, -1] = below, below + 1
        self.cells = Paths.joined([self.cells, pieces])
        self.rates = np.append(self.rates, self.prior.directions.rates(pieces))
