import numpy as np
import pytest
from scipy import sparse, special, stats

import planecut as pc
from planecut import LimitError
from planecut.bsp_process.inference import chain
from planecut.bsp_process.process import BSPProcess
from planecut.geometry.cells import UNIT_SQUARE

POINTS = np.array(
    [(0.1, 0.2), (0.3, 0.1), (0.2, 0.6), (0.5, 0.4), (0.6, 0.5), (0.9, 0.3), (0.7, 0.9), (0.4, 0.8)]
)
LABELS = np.array([0, 0, 0, 0, 1, 1, 1, 1])


def assert_chain_mean(values, expected, error=0):
    """Within four standard errors, from the means of 20 stretches of the chain."""
    means = np.reshape(values, (20, -1)).mean(axis=1)
    assert abs(means.mean() - expected) < 4 * np.hypot(stats.sem(means), error)


@pytest.mark.parametrize("weight", [None, "axes"])
def test_no_points_give_the_prior(weight):
    process = BSPProcess.with_mean_cells(4, weight=weight)
    samples = process.fit_points([], [], UNIT_SQUARE, sweeps=1000, chains=1, particles=4).partitions
    rate = 2 if weight else 4
    assert_chain_mean([len(sample) for sample in samples], 4)
    assert_chain_mean(
        [len(sample.at(process.budget / 2)) == 1 for sample in samples], np.exp(-rate * process.budget / 2)
    )


def test_no_links_give_the_prior():
    posterior = BSPProcess.with_mean_cells(3).fit_links(
        np.full((5, 4), np.nan), sweeps=600, chains=1, particles=4
    )
    assert_chain_mean([len(sample) for sample in posterior.partitions], 3)
    assert stats.kstest(posterior.rows.ravel(), "uniform").pvalue > 0.001
    assert (posterior.probabilities == 0.5).all()


def test_the_posterior_is_that_of_weighing_prior_samples():
    process, rng = BSPProcess(0.4), np.random.default_rng(0)

    def figures(sample):
        cells = sample.locate(POINTS)
        return len(sample), cells[3] == cells[4], cells[0] == cells[3]

    def likelihood(sample):
        counts = np.bincount(2 * sample.locate(POINTS) + LABELS, minlength=2 * len(sample)).reshape(-1, 2)
        return np.prod(special.beta(*(counts.T + 0.5)) / np.pi)

    prior = [process.sample(seed=rng) for _ in range(2500)]
    weights, values = (
        np.array([likelihood(sample) for sample in prior]),
        np.array([figures(s) for s in prior]),
    )
    weights /= weights.sum()
    expected = weights @ values
    errors = np.sqrt(weights**2 @ (values - expected) ** 2)
    posterior = process.fit_points(POINTS, LABELS, UNIT_SQUARE, sweeps=1600, chains=1, particles=5)
    for found, mean, error in zip(
        np.transpose([figures(s) for s in posterior.partitions]), expected, errors, strict=True
    ):
        assert_chain_mean(found, mean, error)


def test_metropolis_steps_alone_keep_a_weighted_prior(monkeypatch):
    """One cut is made by hand and never replaced, and with its time at the budget its pieces cost nothing."""

    def cut_once(root, prior, points, *_):
        if root.birth == 0 and not root.children:
            root.cut(np.array([0, 1, 0.5]), prior.budget, points)

    monkeypatch.setattr(chain, "resample_subtree", cut_once)
    monkeypatch.setattr(chain, "_SMALLEST_STEP", 0.5)
    monkeypatch.setattr(chain, "_LARGEST_STEP", 1.0)
    process = BSPProcess(0.1, lambda degrees: 1 + 3 * (degrees < 90))
    samples = process.fit_points([], [], UNIT_SQUARE, sweeps=2000, chains=1).partitions
    assert_chain_mean([sample.lines[0, 0] > 0 for sample in samples], 0.8)


def test_oblique_cuts_beat_the_axes_on_held_out_points():
    points = np.random.default_rng(0).random((1200, 2))
    labels = np.where(np.abs(points[:, 0] - points[:, 1]) < 0.25, "in", "out")
    fits = [
        BSPProcess.with_mean_cells(6, weight=weight).fit_points(
            points[:200], labels[:200], sweeps=40, chains=2
        )
        for weight in (None, "axes")
    ]
    oblique, axes = (np.mean(fit.predict(points[200:]) != labels[200:]) for fit in fits)
    assert oblique < min(0.05, axes / 2)
    assert fits[0].probabilities(points).sum(axis=1) == pytest.approx(1)
    assert len(fits[0].drawing().items[-1].centres) == 200
    assert "<svg" in fits[0]._repr_svg_()


def test_oblique_cuts_beat_the_axes_on_held_out_links():
    rng = np.random.default_rng(0)
    chances = np.where(rng.random((40, 1)) + rng.random(45) > 1, 0.95, 0.05)
    links, held = rng.random(chances.shape) < chances, rng.random(chances.shape) < 0.3
    fits = [
        BSPProcess.with_mean_cells(5, weight=weight).fit_links(
            np.ma.array(links, mask=held), sweeps=40, chains=2
        )
        for weight in (None, "axes")
    ]
    oblique, axes = (
        -np.log(np.where(links, fit.probabilities, 1 - fit.probabilities)[held]).mean() for fit in fits
    )
    assert oblique < min(0.35, axes)
    assert fits[0].rows.shape == (40, 40)
    assert len(fits[0].drawing().items[-1].centres) == (links & ~held).sum()
    assert "<svg" in fits[0]._repr_svg_()


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda process: process.fit_points(POINTS, LABELS[1:]), "one label for each"),
        (lambda process: process.fit_points(POINTS, LABELS * np.nan), "NaN"),
        (lambda process: process.fit_points(POINTS[:2], [None, 1]), "all numbers"),
        (lambda process: process.fit_points([], []), "give a polygon"),
        (lambda process: process.fit_points(POINTS * 1000, LABELS), "with_mean_cells"),
        (lambda process: process.fit_points(POINTS, LABELS, particles=1), "particles"),
        (lambda process: process.fit_points(POINTS, LABELS, concentration=0), "concentration"),
        (lambda process: process.fit_points([], [], UNIT_SQUARE, sweeps=1).predict(POINTS), "no labels"),
        (lambda process: process.fit_links([[0, 2]]), "not 2"),
        (lambda process: process.fit_links([0, 1]), "shape"),
    ],
)
def test_bad_input(action, message):
    with pytest.raises(pc.Error, match=message):
        action(BSPProcess(1))


def test_a_sparse_relation_on_several_cores_gives_the_samples_of_the_dense_one():
    links = np.random.default_rng(0).random((7, 5)) < 0.4
    process, options = BSPProcess.with_mean_cells(2), {"sweeps": 50, "chains": 2, "particles": 2}
    dense = process.fit_links(links, threads=1, **options)
    spread = process.fit_links(sparse.csr_array(links), threads=2, **options)
    assert np.array_equal(spread.probabilities, dense.probabilities)
    assert np.array_equal(spread.rows, dense.rows)
    assert not np.array_equal(dense.rows[0], dense.rows[25])


def test_a_vast_sparse_relation_is_refused_before_it_is_filled():
    with pytest.raises(LimitError, match="MAX_LINK_ENTRIES"):
        BSPProcess(1).fit_links(sparse.coo_matrix((10**6, 10**6)))
