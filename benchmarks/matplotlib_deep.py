"""Deep, translucent and tangled Matplotlib plots beside stock, and ordinary ones at ten times the size.

All times are processor time.
"""

import gc
import io
import signal
import statistics
import time
from functools import partial
from typing import NamedTuple

import harness
import numpy as np
from harness import Row
from matplotlib.figure import Figure
from oracles.deep_scenes import PLOTS

import planecut.mpl  # noqa: F401


def bars(ax, random, n):
    x, y = np.indices([round((900 * n) ** 0.5)] * 2).reshape(2, -1)
    ax.bar3d(x, y, 0, 0.8, 0.8, random.random(len(x)))


def voxels(ax, random, n):
    ax.voxels(random.random([round((200 * n) ** (1 / 3))] * 3) < 0.4, edgecolor="k")


def arrows(ax, random, n):
    ax.quiver(*random.random((6, 1000 * n)), length=0.05, colors=random.random((1000 * n, 3)))


def triangles(ax, random, n):
    x, y, noise = random.random((3, 2000 * n))
    ax.plot_trisurf(x, y, np.sin(9 * x * y) + noise / 10, cmap="viridis")


def errorbars(ax, random, n):
    for points in random.random((2, 3, 200 * n)):
        ax.errorbar(*points, xerr=0.05, zerr=0.05, fmt="o", capsize=2)


def stems(ax, random, n):
    ax.stem(*random.random((3, 500 * n)))


def walks(ax, random, n):
    for steps in random.normal(size=(100 * n, 3, 100)):
        ax.plot(*steps.cumsum(axis=1), lw=0.7)


def crosses(ax, random, n):
    for points in random.normal(size=(3, 3, 5000 * n)):
        ax.plot(*points, "+")


ORDINARY = (bars, voxels, arrows, triangles, errorbars, stems, walks, crosses)


class Cost(NamedTuple):
    seconds: float
    size: int
    deafness: float
    """The longest time in which Python took no signal, as it must for Ctrl-C."""


def cost(draw, projection, kind):
    figure, file = Figure(), io.BytesIO()
    draw(figure.add_subplot(projection=projection), np.random.default_rng(0))
    gc.collect()
    times = [time.process_time()]
    signal.signal(signal.SIGPROF, lambda *_: times.append(time.process_time()))
    signal.setitimer(signal.ITIMER_PROF, 0.02, 0.02)
    figure.savefig(file, format=kind)
    signal.setitimer(signal.ITIMER_PROF, 0)
    times.append(time.process_time())
    return Cost(times[-1] - times[0], file.tell(), np.diff(times).max())


def rows():
    ratios, deafness = [], 0
    for kind in ("png", "pdf", "svg"):
        cost(partial(stems, n=1), "planecut", kind)  # Loads the backend and the fonts.
        for name, draw in PLOTS.items():
            ours, stock = (cost(draw, axes, kind) for axes in ("planecut", "3d"))
            deafness = max(deafness, ours.deafness)
            if kind != "svg":
                ratios.append(ours.seconds / stock.seconds)
                yield Row(f"{name}, {kind}", ours.seconds, stock.seconds, against="stock", at_most=5)
            if kind != "png":
                yield Row(
                    f"{name}, size of {kind}", ours.size, stock.size, unit="B", against="stock", at_most=2
                )
    yield Row("geometric mean of the times", statistics.geometric_mean(ratios), unit="x", at_most=2)
    yield Row("longest wait for Ctrl-C", deafness, at_most=1)
    for draw in ORDINARY:
        large, small = (cost(partial(draw, n=n), "planecut", "png").seconds for n in (10, 1))
        yield Row(f"{draw.__name__}, ten times as many", large, small, at_most=15)


if __name__ == "__main__":
    harness.main(rows)
