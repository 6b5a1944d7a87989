"""The BSP-tree process against its theory and its Mondrian setting, and its forest against scikit-learn's."""

from functools import partial

import harness
import numpy as np
from harness import Row, best_time
from scipy import stats
from sklearn import datasets, metrics
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import KFold, cross_val_predict

import planecut as pc

TRIANGLE = np.array([(0, 0), (4, 0), (0, 3)]) / 4  # Perimeter 3, area 3 / 8.
SQUARE = [(0, 0), (1, 0), (1, 1), (0, 1)]
MONDRIAN = "planecut with axis cuts, a Mondrian process"
WEIGHTS = (None, "axes")


def agreement(what, values, expected):
    yield Row(what, np.mean(values), expected, unit="", against="theory")
    errors = abs(np.mean(values) - expected) / stats.sem(values)
    yield Row("The difference, in standard errors", errors, unit="", at_most=3)


def sampling_rows(rng):
    for budget in (1, 10):
        counts = [len(pc.BSPProcess(budget).sample(TRIANGLE, rng)) for _ in range(2000)]
        expected = 1 + 3 * budget + np.pi * budget**2 * 3 / 8
        yield from agreement(f"Mean cells in a triangle, budget {budget}", counts, expected)

    process = pc.BSPProcess(3)
    seen = [process.sample(SQUARE, rng).restricted(TRIANGLE) for _ in range(2000)]
    drawn = [process.sample(TRIANGLE, rng) for _ in range(2000)]
    for what, figure in ("cell count", len), ("largest area", lambda sample: sample.areas.max().round(9)):
        chance = stats.ks_2samp(list(map(figure, seen)), list(map(figure, drawn)), method="asymp").pvalue
        yield Row(
            f"Restricted against drawn there, {what}: Kolmogorov-Smirnov p", chance, unit="", at_least=0.01
        )
    yield Row("Sampling about 126,000 cells", best_time(pc.BSPProcess(200).sample), unit="s")


def inference_rows(rng):
    posterior = pc.BSPProcess(1).fit_points([], [], SQUARE, sweeps=100, chains=30, particles=5, seed=rng)
    counts = np.reshape([len(sample) for sample in posterior.partitions], (30, -1)).mean(axis=1)
    yield from agreement("Mean cells of the posterior given no data", counts, 5 + np.pi)

    processes = [pc.BSPProcess.with_mean_cells(10, weight=weight) for weight in WEIGHTS]
    points = rng.random((2400, 2))
    labels = (points.sum(axis=1) > 1) + 1 * (points[:, 1] - 0.6 * points[:, 0] > 0.2)
    labels = np.where(rng.random(len(labels)) < 0.05, rng.integers(3, size=len(labels)), labels)
    fits = [process.fit_points(points[:400], labels[:400], SQUARE, seed=rng) for process in processes]
    errors = [100 * np.mean(fit.predict(points[400:]) != labels[400:]) for fit in fits]
    yield Row("Held-out points wrong, slanted classes", *errors, unit="%", against=MONDRIAN, at_most=1)

    x, y = rng.random((70, 1)), rng.random(70)
    for what, linked in ("a diagonal", x + y > 1), ("a diagonal band", np.abs(x - y) < 0.25):
        links, held = rng.random(linked.shape) < np.where(linked, 0.9, 0.1), rng.random(linked.shape) < 0.2
        fits = [process.fit_links(np.where(held, np.nan, links), seed=rng) for process in processes]
        losses = [metrics.log_loss(links[held], fit.probabilities[held]) for fit in fits]
        yield Row(f"Log loss on held-out links, {what}", *losses, unit="", against=MONDRIAN, at_most=1)


def rmse(model, features, values):
    predicted = cross_val_predict(model, features, values, cv=KFold(4, shuffle=True, random_state=0))
    return metrics.root_mean_squared_error(values, predicted)


def forest_rows(rng):
    friedman = datasets.make_friedman1(1000, noise=1, random_state=0)
    models = pc.BSPForestRegressor(random_state=0), RandomForestRegressor(random_state=0)
    for name, data in ("Friedman #1", friedman), ("diabetes", datasets.load_diabetes(return_X_y=True)):
        yield Row(
            f"Forest RMSE, {name}",
            *(rmse(model, *data) for model in models),
            unit="",
            against="random forest",
        )
        times = (best_time(partial(model.fit, *data), repeats=2) for model in models)
        yield Row(f"Fitting 100 trees, {name}", *times, against="random forest")

    rotated = [(friedman[0] @ stats.ortho_group.rvs(10, random_state=rng), friedman[1]) for _ in range(3)]
    for what, options, target in ("", {}, 1), (", cuts blind to the targets", {"n_candidates": 1}, None):
        forest = partial(pc.BSPForestRegressor, 50, max_cuts=50, random_state=0, **options)
        errors = (
            np.mean([rmse(forest(directions=kind), *data) for data in rotated])
            for kind in ("oblique", "axes")
        )
        yield Row(
            f"Forest RMSE at 50 cuts, rotated Friedman #1{what}",
            *errors,
            unit="",
            against=MONDRIAN,
            at_most=target,
        )


def rows():
    for part in sampling_rows, inference_rows, forest_rows:
        yield from part(np.random.default_rng(0))


if __name__ == "__main__":
    harness.main(rows)
