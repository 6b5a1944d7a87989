"""Deep, translucent and tangled Matplotlib plots beside stock, in processor time."""

import io
import statistics
import time

import harness
import numpy as np
from harness import Row
from matplotlib.figure import Figure
from oracles.deep_scenes import PLOTS

import planecut.mpl  # noqa: F401


def plot_cost(name, projection, kind):
    figure, file = Figure(), io.BytesIO()
    PLOTS[name](figure.add_subplot(projection=projection), np.random.default_rng(0))
    start = time.process_time()
    figure.savefig(file, format=kind)
    return time.process_time() - start, file.tell()


def rows():
    ratios = []
    for name in PLOTS:
        for kind in ("png", "pdf", "svg"):
            (ours, size), (stock, usual) = (plot_cost(name, axes, kind) for axes in ("planecut", "3d"))
            if kind != "svg":
                ratios.append(ours / stock)
                yield Row(f"{name}, {kind}", ours, stock, against="stock", at_most=5)
            if kind != "png":
                yield Row(f"{name}, size of {kind}", size, usual, unit="B", against="stock", at_most=2)
    yield Row("plots: geometric mean of the times", statistics.geometric_mean(ratios), unit="x", at_most=2)


if __name__ == "__main__":
    harness.main(rows)
