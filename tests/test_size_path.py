"""`size_path` against refits and brute-force leave-one-out."""

import numpy as np
import pytest
from sklearn.base import clone, is_classifier

from mlm_nb import EMLMRegressor, MLMRegressor, RobustELMRegressor, size_path

from conftest import as_columns, basis, min_max, output, problem, size_parameter

SIZES = [3, 5, 8, 13, 21, 34]
INTERCEPTS = pytest.mark.parametrize("fit_intercept", [False, True])


def refits(model, path, X, y, sample_weight=None):
    for size, alpha in zip(path.sizes, path.alphas, strict=True):
        params = {size_parameter(model): int(size), "alpha": float(alpha), "solver": "direct"}
        yield clone(model).set_params(**params).fit(X, y, sample_weight=sample_weight)


def errors(model, scores, y):
    """The path's two measures: its `error` and its `mse`."""
    mse = np.mean((scores - as_columns(model, y)) ** 2)
    return np.mean(scores.argmax(axis=1) != y) if is_classifier(model) else mse, mse


@INTERCEPTS
def test_training_and_test_errors_are_those_of_refits(Linear, fit_intercept):
    model = Linear.from_paper(1, random_state=0, alpha=1e-3, fit_intercept=fit_intercept)
    (X, y), (X_test, y_test) = problem(model), problem(model, seed=1)
    path = size_path(model, X, y, SIZES, X_test, y_test)
    np.testing.assert_array_equal(path.sizes, SIZES)
    assert np.abs(np.log2(path.alphas / 1e-3)).max() <= 1 + 1e-9
    expected = [
        errors(model, output(refit, X), y) + errors(model, output(refit, X_test), y_test)
        for refit in refits(model, path, X, y)
    ]
    reported = np.column_stack([path.train_error, path.train_mse, path.test_error, path.test_mse])
    np.testing.assert_allclose(reported, expected, rtol=1e-5)


@INTERCEPTS
def test_leave_one_out_errors_are_those_of_leaving_each_row_out(Linear, fit_intercept):
    model = Linear.from_paper(1, random_state=0, alpha=1e-3, fit_intercept=fit_intercept)
    X, y = problem(model, 60)
    path, Y, expected = size_path(model, X, y, SIZES), as_columns(model, y), []
    for refit, size in zip(refits(model, path, X, y), SIZES, strict=True):
        # The basis and the penalty αN/m stay those of the full fit.
        H = np.hstack([basis(refit, X, min_max(X)), np.ones((60, int(fit_intercept)))])
        penalty = np.diag(refit.alpha * 60 / size * (np.arange(H.shape[1]) < size))
        others = ~np.eye(60, dtype=bool)
        coefs = [np.linalg.solve(H[rows].T @ H[rows] + penalty, H[rows].T @ Y[rows]) for rows in others]
        expected.append(errors(model, np.array([row @ coef for row, coef in zip(H, coefs, strict=True)]), y))
    np.testing.assert_allclose(np.column_stack([path.loo_error, path.loo_mse]), expected, rtol=1e-5)
    assert path.test_error is None and path.test_mse is None


def test_sample_weights_count_as_in_a_refit(Linear):
    model = Linear.from_paper(1, random_state=0, alpha=1e-3)
    (X, y), (X_test, y_test) = problem(model), problem(model, seed=1)
    weights = np.random.default_rng(0).integers(0, 4, len(X)).astype(float)
    path = size_path(model, X, y, SIZES, X_test, y_test, sample_weight=weights)
    expected = [errors(model, output(refit, X_test), y_test)[1] for refit in refits(model, path, X, y, weights)]
    np.testing.assert_allclose(path.test_mse, expected, rtol=1e-5)


@pytest.mark.parametrize(
    ("model", "sizes"),
    [
        (MLMRegressor.from_paper(5), SIZES),
        (RobustELMRegressor.from_paper(5), SIZES),
        (EMLMRegressor.from_paper(5, alpha="auto"), SIZES),
        (EMLMRegressor.from_paper(5, penalty="smooth"), SIZES),
        (EMLMRegressor.from_paper(5), []),
        (EMLMRegressor.from_paper(5), [0, 5]),
    ],
    ids=["mlm", "robust", "automatic alpha", "smooth penalty", "no sizes", "size zero"],
)
def test_refusals(model, sizes):
    with pytest.raises((ValueError, TypeError)):
        size_path(model, *problem(model), sizes)
