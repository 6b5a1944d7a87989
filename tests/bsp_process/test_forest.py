import importlib
import sys

import numpy as np
import pytest
from scipy import stats
from scipy.spatial import ConvexHull
from sklearn import datasets
from sklearn.utils.estimator_checks import check_estimator

import planecut as pc
from planecut.bsp_process.forest import BSPForestClassifier, BSPForestRegressor


@pytest.mark.parametrize("kind", [BSPForestRegressor, BSPForestClassifier])
def test_check_estimator(kind):
    results = check_estimator(kind(5, n_candidates=6), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 50


@pytest.mark.parametrize("directions", ["oblique", "axes"])
def test_the_first_cut_comes_at_the_rate_of_the_hulls(directions):
    rng = np.random.default_rng(0)
    features = stats.zscore(rng.normal(size=(12, 3)) @ rng.normal(size=(3, 3)))
    perimeters = sum(ConvexHull(features[:, pair]).area for pair in ([0, 1], [0, 2], [1, 2]))
    rate = perimeters if directions == "oblique" else np.ptp(features, axis=0).sum()
    for candidates in (1, 3):
        forest = BSPForestRegressor(
            4000, n_candidates=candidates, budget=1 / rate, directions=directions, random_state=0
        )
        uncut = np.count_nonzero(forest.fit(features, np.arange(12)).n_cuts_ == 0)
        assert stats.binomtest(uncut, 4000, np.exp(-1)).pvalue > 0.001


@pytest.mark.parametrize("seed", range(3))
def test_oblique_cuts_beat_the_axes_at_equal_cuts_on_rotated_data(seed):
    features, values = datasets.make_friedman1(1600, n_features=5, noise=0.5, random_state=seed)
    features = features @ stats.ortho_group.rvs(5, random_state=seed)
    errors = []
    for directions in ("oblique", "axes"):
        forest = BSPForestRegressor(40, max_cuts=40, directions=directions, random_state=0)
        errors.append(np.std(forest.fit(features[:600], values[:600]).predict(features[600:]) - values[600:]))
        assert (forest.n_cuts_ == 40).all()
    assert errors[0] < errors[1] < 0.7 * values.std()


def test_candidates_help_where_features_are_noise():
    features, values = datasets.make_friedman1(1000, random_state=0)
    plain, chosen = (
        BSPForestRegressor(15, n_candidates=count, random_state=0)
        .fit(features[:500], values[:500])
        .score(features[500:], values[500:])
        for count in (1, 16)
    )
    assert chosen > max(0.75, plain + 0.1)


def test_classes_and_the_units_of_features():
    features, numbers = datasets.load_iris(return_X_y=True)
    labels = np.array(["setosa", "versicolor", "virginica"])[numbers]
    chances = []
    for scaled in features, features * [1024, 1, 1 / 1024, 1]:
        forest = BSPForestClassifier(20, random_state=0).fit(scaled[::2], labels[::2])
        assert forest.score(scaled[1::2], labels[1::2]) > 0.9
        chances.append(forest.predict_proba(scaled))
    assert chances[0] == pytest.approx(chances[1])


def test_full_trees_fit_distinct_samples_and_average_equal_ones():
    features = np.array([[0, 7], [0, 7], [1, 7], [np.nextafter(1, 2), 7], [5, 7]])
    forest = BSPForestRegressor(5, random_state=0).fit(features, [1, 3, 4, 4, 9])
    assert forest.predict([[0, 7], [1, 7], [5, 7], [5, -1e9]]) == pytest.approx([2, 4, 9, 9])
    stump = BSPForestRegressor(5, min_samples_split=6).fit(
        features, [1, 3, 4, 4, 9], sample_weight=[3, 0, 0, 0, 1]
    )
    assert stump.predict(features) == pytest.approx(3)


@pytest.mark.parametrize(
    "options",
    [{"n_estimators": 0}, {"n_candidates": 1.5}, {"budget": -1}, {"max_cuts": 0}, {"directions": "up"}],
)
def test_bad_options(options):
    with pytest.raises(pc.InputError, match=next(iter(options))):
        BSPForestRegressor(**options).fit([[0], [1]], [0, 1])


def test_without_scikit_learn_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn", None)
    monkeypatch.delitem(sys.modules, "planecut.bsp_process.forest")
    with pytest.raises(pc.MissingExtraError, match=r"planecut\[forest\]"):
        importlib.import_module("planecut.bsp_process.forest")


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_the_unit_of_the_features_does_not_matter(unit):
    features = np.random.default_rng(0).random((60, 3))
    values = features[:, 0] + features[:, 1]
    assert pc.BSPForestRegressor(3).fit(features * unit, values).score(features * unit, values) > 0.99


def test_a_forest_is_the_same_on_any_number_of_threads():
    features = np.random.default_rng(0).random((3000, 3))
    forests = [BSPForestRegressor(12, max_cuts=8, random_state=0, threads=threads) for threads in (1, 3)]
    one, three = (forest.fit(features, features.sum(axis=1)).predict(features) for forest in forests)
    assert len(forests[0].trees_) > 1
    assert np.array_equal(one, three)
