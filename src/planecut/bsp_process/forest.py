"""Forests of BSP trees as scikit-learn estimators."""

from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from planecut.base import jobs
from planecut.base.arrays import Floats, as_floats, as_positive, as_whole
from planecut.bsp_process.oblique_trees import Growth, Samples, grow
from planecut.errors import InputError, check_choice, import_extra

import_extra("sklearn", extra="forest", purpose="a BSP forest")

from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin  # noqa: E402
from sklearn.utils import check_random_state  # noqa: E402
from sklearn.utils.multiclass import check_classification_targets  # noqa: E402
from sklearn.utils.validation import check_is_fitted, validate_data  # noqa: E402

_ROWS_PER_BATCH = 1 << 15  # Trees times samples: enough to hide NumPy's overhead, and still in the cache.


class _Forest(BaseEstimator):  # type: ignore[misc]
    def __init__(
        self,
        n_estimators: int = 100,
        *,
        n_candidates: int = 32,
        budget: float | None = None,
        max_cuts: int | None = None,
        min_samples_split: int = 2,
        directions: Literal["oblique", "axes"] = "oblique",
        random_state: int | np.random.RandomState | None = None,
        threads: int | None = None,
    ) -> None:
        """
        Args:
            n_estimators: the number of trees. Each sees all samples.
            n_candidates: cuts drawn from the process at each node, of which the one that most lowers variance
                or Gini impurity is made. With 1, a tree is a plain sample of the process.
            budget: the time at which cutting stops, with features scaled to a standard deviation of 1.
            max_cuts: a tree keeps only this many of its earliest cuts.
            min_samples_split: a node with fewer samples is not cut, nor is one whose targets are all equal.
            directions: "oblique", or "axes" for the Mondrian process.
            random_state: a seed or a `RandomState`, as in scikit-learn.
            threads: by default, the cores that the process may use. The forest is the same on any number.
        """
        self.n_estimators = n_estimators
        self.n_candidates = n_candidates
        self.budget = budget
        self.max_cuts = max_cuts
        self.min_samples_split = min_samples_split
        self.directions = directions
        self.random_state = random_state
        self.threads = threads

    def _growth(self) -> Growth:
        check_choice("directions", self.directions, ("oblique", "axes"))
        return Growth(
            np.inf if self.budget is None else as_positive(self.budget, "budget"),
            None if self.max_cuts is None else as_whole(self.max_cuts, "max_cuts"),
            as_whole(self.n_candidates, "n_candidates"),
            self.directions == "oblique",
            as_whole(self.min_samples_split, "min_samples_split", least=2),
        )

    def _grow(self, features: Floats, targets: Floats, sample_weight: ArrayLike | None) -> Self:
        growth, count = self._growth(), as_whole(self.n_estimators, "n_estimators")
        weights = _as_weights(sample_weight, len(features))
        features, targets, weights = features[weights > 0], targets[weights > 0], weights[weights > 0]
        self.centres_ = np.average(features, axis=0, weights=weights)
        ranges = np.ptp(features, axis=0)
        relative = (features - self.centres_) / np.where(ranges > 0, ranges, 1)  # Squares stay in range.
        spreads = ranges * np.sqrt(np.average(np.square(relative), axis=0, weights=weights))
        # An infinite scale hides a feature that never varied, whatever values it takes later.
        self.scales_ = np.where(spreads > 0, spreads, np.inf)
        samples = Samples(self._scaled(features), targets, weights)

        # Batches do not depend on the number of threads, and each has its own random numbers.
        batch = max(1, _ROWS_PER_BATCH // len(features))
        sizes = [min(batch, count - done) for done in range(0, count, batch)]
        rngs = np.random.default_rng(check_random_state(self.random_state).randint(2**31)).spawn(len(sizes))
        self.trees_ = jobs.on_threads(
            lambda number: grow(samples, sizes[number], growth, rngs[number]),
            range(len(sizes)),
            self.threads,
            "growing",
        )
        self.n_cuts_ = np.concatenate([trees.cut_counts for trees in self.trees_])
        return self

    def _scaled(self, features: Floats) -> Floats:
        return np.ascontiguousarray((features - self.centres_) / self.scales_)

    def _mean(self, given: ArrayLike) -> Floats:
        check_is_fitted(self)
        features = self._scaled(validate_data(self, given, dtype=np.float64, reset=False))
        rows = max(1, _ROWS_PER_BATCH // self.trees_[0].count_of_trees)
        parts = np.split(features, range(rows, len(features), rows))
        totals = np.concatenate(
            jobs.on_threads(lambda part: sum(trees.total(part) for trees in self.trees_), parts, self.threads)
        )
        mean: Floats = totals / len(self.n_cuts_)
        return mean


class BSPForestRegressor(RegressorMixin, _Forest):  # type: ignore[misc]
    """The mean of many trees whose cuts are each oblique in two features."""

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Grow the trees. Afterwards `n_cuts_` has the number of cuts in each.

        Args:
            X: (n, features), dense and without NaN.
            y: (n,) values.
            sample_weight: (n,); by default all count alike.
        """
        features, values = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        return self._grow(features, values.astype(np.float64)[:, None], sample_weight)

    def predict(self, X: ArrayLike) -> Floats:
        """The mean of the trees' values for each row of `X`."""
        return self._mean(X)[:, 0]


class BSPForestClassifier(ClassifierMixin, _Forest):  # type: ignore[misc]
    """The mean vote of many trees whose cuts are each oblique in two features."""

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Grow the trees. Afterwards `n_cuts_` has the number of cuts in each.

        Args:
            X: (n, features), dense and without NaN.
            y: (n,) labels.
            sample_weight: (n,); by default all count alike.
        """
        features, labels = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(labels)
        self.classes_, numbers = np.unique(labels, return_inverse=True)
        return self._grow(features, np.eye(len(self.classes_))[numbers], sample_weight)

    def predict_proba(self, X: ArrayLike) -> Floats:
        """For each row of `X`, the chance of each of `classes_`."""
        return self._mean(X)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The likeliest label for each row of `X`."""
        likeliest = self._mean(X).argmax(axis=1)
        labels: NDArray[Any] = self.classes_[likeliest]
        return labels


def _as_weights(sample_weight: ArrayLike | None, count: int) -> Floats:
    weights = np.ones(count) if sample_weight is None else as_floats(sample_weight, "sample_weight")
    if weights.shape != (count,):
        raise InputError(f"sample_weight must have shape ({count},), not {weights.shape}")
    if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.any()):
        raise InputError("sample weights must be finite, not negative and not all zero")
    relative: Floats = weights / weights.max()
    return relative
