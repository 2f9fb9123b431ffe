"""Estimator families, a small standard problem, and the comparisons that the tests share.

A test that takes a capitalised argument, such as `Regressor`, runs once for each estimator class of that family.
"""

import re
import tracemalloc

import numpy as np
import pytest
from scipy.linalg import orth
from scipy.optimize import least_squares
from scipy.spatial.distance import cdist
from sklearn.base import is_classifier
from sklearn.metrics import r2_score

import mlm_nb

NAMES = [
    name
    for basis in ("MLM", "EMLM", "ELM")
    for name in (f"{basis}Regressor", f"{basis}Classifier", f"Robust{basis}Regressor")
] + ["RobustEMLMClassifier"]


def family(pattern):
    """A fixture that gives each estimator class whose name matches `pattern`."""

    @pytest.fixture(params=[name for name in NAMES if re.search(pattern, name)])
    def estimator_class(request):
        return getattr(mlm_nb, request.param)

    return estimator_class


Estimator = family(".")
Regressor = family("Regressor")
Classifier = family("Classifier")
Robust = family("^Robust.*Regressor")
LeastSquares = family("^(?!Robust)")
Published = family("^(?!RobustEMLM)")
DistanceBased = family("MLM")
EMLM = family("EMLM")
ELM = family("ELM")
Linear = family("^E")  # least squares straight onto the targets: EMLM and ELM

GRID = np.random.default_rng(1000).uniform(0.05, 0.95, (300, 3))  # queries that no model is trained on


def signal(X):
    """A smooth function on the unit cube, with a standard deviation of about 0.45."""
    return np.sin(3 * X[:, 0]) + X[:, 1] ** 2 + 0.5 * X[:, 2]


def targets(model, X, noise=0.0):
    """The signal for a regressor; for a classifier, three bands of it of about equal size."""
    values = signal(X) + noise
    return np.digitize(values, [1.05, 1.45]) if is_classifier(model) else values


def problem(model, n_rows=150, seed=0, noise=0.03):
    """Training data of the kind that `model` takes."""
    rng = np.random.default_rng(seed)
    X = rng.uniform(size=(n_rows, 3))
    return X, targets(model, X, rng.normal(0, noise, n_rows))


def two_outputs(X, y):
    return np.column_stack([y, np.cos(2 * X[:, 1]) + 0.5 * y])


def contaminate(y, share, seed=0):
    """A copy of `y` with gross one-sided errors in `share` of its rows, and the mask of those rows."""
    rng = np.random.default_rng(seed)
    planted = rng.permutation(len(y)) < share * len(y)
    return y + planted * rng.uniform(2, 5, len(y)), planted


def size_parameter(model):
    return "n_hidden" if "n_hidden" in model.get_params() else "n_references"


def build(Estimator, size=None, **params):
    """A seeded estimator with its defaults, apart from `size` and `params`."""
    model = Estimator(random_state=0, **params)
    return model if size is None else model.set_params(**{size_parameter(model): size})


def plain(Estimator, size=30, **params):
    """An estimator that tunes nothing and leaves the inputs unscaled, so that its fit can be written down."""
    fixed = dict(alpha=1e-4, scaling=None, references="random", learn_metric=False, weight_scale=2.0, solver="direct")
    accepted = Estimator().get_params()
    return build(Estimator, size, **{name: value for name, value in fixed.items() if name in accepted} | params)


def fixed_basis(Estimator, **params):
    """A `plain` EMLM or ELM whose basis does not depend on the training rows."""
    if "references" in Estimator().get_params():
        params["references"] = np.random.default_rng(7).uniform(size=(30, 3))
    return plain(Estimator, **params)


def output(model, X):
    """The model's continuous output: scores for a classifier, predictions for a regressor."""
    return model.decision_function(X) if is_classifier(model) else model.predict(X)


def basis(model, X, scale=lambda X: X):
    """The design matrix of a fitted model, written as in the papers."""
    if hasattr(model, "hidden_weights_"):
        enlarged = np.column_stack([np.ones(len(X)), scale(X)])
        return 1 / (1 + np.exp(-enlarged @ model.hidden_weights_.T))
    return cdist(scale(X), scale(model.references_))


def min_max(X_train):
    """The function that maps the columns of `X_train` onto [0, 1]."""
    return lambda X: (X - X_train.min(axis=0)) / np.ptp(X_train, axis=0)


def as_columns(model, y):
    """The matrix that an EMLM or ELM fits: one-hot classes, or the targets themselves."""
    return np.eye(y.max() + 1)[y] if is_classifier(model) else y


def multilateration_cost(points, anchors, distances):
    """Equation (5) of the robust MLM paper, for each row."""
    return ((cdist(points, anchors, "sqeuclidean") - distances**2) ** 2).sum(axis=1)


def multilaterate_by_search(anchors, distances, n_starts=8):
    """The best of many Levenberg-Marquardt runs on equation (5), inside the anchors' affine hull."""
    centre = anchors.mean(axis=0)
    axes = orth((anchors - centre).T, rcond=1e-10)
    local = (anchors - centre) @ axes
    starts = np.random.default_rng(0).normal(0, np.abs(local).max(), (n_starts, axes.shape[1]))

    def misfit(point, row):
        return ((point - local) ** 2).sum(axis=1) - row**2

    def jacobian(point, row):
        return 2 * (point - local)

    def search(row):
        options = dict(args=(row,), method="lm", xtol=1e-15, ftol=1e-15, gtol=1e-15)
        return min((least_squares(misfit, start, jacobian, **options) for start in starts), key=lambda run: run.cost).x

    return centre + np.array([search(row) for row in distances]) @ axes.T


def solver_tolerance(model):
    """How far two fits of one problem may differ, as a share of the spread. IRLS stops before its limit."""
    return 1e-2 if "init" in model.get_params() else 1e-3


def assert_close(actual, desired, tolerance):
    """No entry is further from `desired` than `tolerance` times the standard deviation of its column."""
    assert np.shape(actual) == np.shape(desired)
    spread = np.std(desired, axis=0)
    np.testing.assert_allclose(actual / spread, desired / spread, rtol=0, atol=tolerance, equal_nan=False)


def assert_learned(model, queries=GRID):
    """The model has learned the standard problem. `queries` is GRID in the form that the model takes."""
    predicted, truth = np.asarray(model.predict(queries)), targets(model, GRID)
    if is_classifier(model):
        assert np.mean(predicted == truth) > 0.75
    else:
        assert r2_score(truth, predicted) > 0.9


def with_peak_memory(work):
    """The result of `work()`, and the most bytes that it held at once."""
    tracemalloc.start()
    try:
        return work(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
