"""A Markov chain over trees. Particles propose whole subtrees, and small Metropolis steps adjust each cut.

Particles alone would seldom improve a cut that is nearly right, as all below it must be found again.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from planecut import limits
from planecut.base import jobs
from planecut.base.arrays import Floats, as_whole
from planecut.bsp_process.directions import normals_at
from planecut.bsp_process.inference.particles import resample_subtree
from planecut.bsp_process.inference.tree import CutNode, Likelihood, Prior
from planecut.errors import LimitError
from planecut.geometry.paths import Paths

# A Metropolis step is between these parts of a radian, and of its cell's size.
_SMALLEST_STEP, _LARGEST_STEP = 0.003, 0.3
_SWEEPS_FOR_PROCESSES = 100  # Fewer are over before a process has started.

Samples = TypeVar("Samples")


@dataclass
class Schedule:
    sweeps: int
    chains: int
    particles: int
    rng: np.random.Generator
    threads: int | None
    number: int = 0
    """Of the chain that this is the schedule of."""

    def __post_init__(self) -> None:
        self.sweeps, self.chains = as_whole(self.sweeps, "sweeps"), as_whole(self.chains, "chains")
        self.particles = as_whole(self.particles, "particles", least=2)
        jobs.thread_count(self.threads)

    def run(self, sample: Callable[["Schedule"], Samples]) -> list[Samples]:
        """What each chain gives. Each has its own random numbers, so it may run in any process."""
        seeds = self.rng.integers(2**63, size=self.chains)
        own = [replace(self, rng=np.random.default_rng(seed), number=n) for n, seed in enumerate(seeds)]
        processes = min(jobs.thread_count(self.threads), self.chains)
        if processes == 1 or self.sweeps * self.chains < _SWEEPS_FOR_PROCESSES:
            return list(map(sample, own))
        from planecut.base.workers import on_this_machine

        found: dict[int, Samples] = {}
        jobs.report("sampling", 0)
        with closing(on_this_machine(sample, iter(own), processes)) as outcomes:
            for chain, outcome in outcomes:
                if isinstance(outcome, BaseException):
                    raise outcome
                found[chain.number] = outcome
                jobs.report("sampling", len(found) / self.chains)
        return [found[number] for number in range(self.chains)]

    def kept_sweeps(self) -> Iterator[bool]:
        """For each sweep of its chain, whether to keep the result."""
        for sweep in range(self.sweeps):
            jobs.report("sampling", (self.number + sweep / self.sweeps) / self.chains)
            yield sweep >= self.sweeps // 2


def check_prior(prior: Prior, polygon: Floats) -> None:
    cells = prior.mean_cells(polygon)
    # A sweep's memory and time grow with the square of the cell count.
    if not cells <= (most := math.isqrt(limits.MAX_PROCESS_CELLS)):
        raise LimitError(
            f"the prior has about {cells:.3g} cells, and inference takes up to {most:,} (the square "
            "root of planecut.limits.MAX_PROCESS_CELLS): lower the budget, or use with_mean_cells"
        )


class Chain:
    def __init__(
        self, prior: Prior, polygon: Floats, points: Floats, likelihood: Likelihood, schedule: Schedule
    ) -> None:
        self.root = CutNode(polygon, 0, np.arange(len(points)))
        self._prior, self._points, self._likelihood = prior, points, likelihood
        self._particles, self._rng = schedule.particles, schedule.rng
        self._depths, self._sweeps = int(math.log2(prior.mean_cells(polygon))) + 3, 0

    def move_points(self, points: Floats) -> None:
        self._points = points
        self.root.assign(points)

    def sweep(self) -> None:
        """Sweeps take turns at the depths. A subtree's prior depends only on its root's cell and birth."""
        level = [self.root]
        for _ in range(self._sweeps % self._depths):
            level = [child for node in level for child in node.children]
        self._sweeps += 1
        for node in level:
            resample_subtree(node, self._prior, self._points, self._likelihood, self._particles, self._rng)
        for node in self.root.walk():
            if node.line is not None:
                self._nudge(node, node.line)

    def _nudge(self, node: CutNode, line: Floats) -> None:
        """Move one cut, and keep the lines and times of those below it."""
        size = _SMALLEST_STEP * (_LARGEST_STEP / _SMALLEST_STEP) ** self._rng.random()
        turn, shift = self._rng.normal(0, size, 2)
        angle, weight = self._prior.directions.turned(math.atan2(line[1], line[0]), turn)
        # The pivot does not depend on the cut, so the proposal is symmetric.
        pivot, normal = node.cell.mean(axis=0), normals_at(np.array([angle]))[0]
        offset = line[2] + (normal - line[:2]) @ pivot + shift * np.ptp(node.cell, axis=0).max() / 2
        moved = self._recut(node, np.append(normal, offset)) if weight else None
        if moved is None:
            return
        log_ratio = math.log(weight) + self._log_density(moved) - self._log_density(node)
        if log_ratio > -self._rng.standard_exponential():
            node.take_cuts_of(moved)

    def _recut(self, node: CutNode, line: Floats) -> CutNode | None:
        """None if a cut then misses its cell."""
        result = node.as_leaf()
        stack = [(result, node)]
        while stack:
            new, old = stack.pop()
            if old.line is not None:
                if not new.cut(line if old is node else old.line, old.time, self._points):
                    return None
                stack.extend(zip(new.children, old.children, strict=True))
        return result

    def _log_density(self, root: CutNode) -> float:
        """Of the cells' lifetimes and labels. A cut's rate cancels against the density of its line."""
        nodes = list(root.walk())
        lifetimes = [min(node.time, self._prior.budget) - node.birth for node in nodes]
        rates = self._prior.directions.rates(Paths.of(node.cell for node in nodes))
        leaves = [node.members for node in nodes if not node.children]
        groups = np.repeat(np.arange(len(leaves)), [len(members) for members in leaves])
        counts = self._likelihood.counts(groups, np.concatenate(leaves), len(leaves))
        return float(self._likelihood.log(counts).sum() - rates @ lifetimes)
