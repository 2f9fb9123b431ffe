"""`from_paper` models against slow, literal float64 versions of the papers' equations, and against statsmodels."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.spatial.distance import cdist

from mlm_nb import MLMClassifier, MLMRegressor, RobustELMRegressor, RobustEMLMRegressor, RobustMLMRegressor

from conftest import (
    GRID,
    as_columns,
    assert_close,
    basis,
    contaminate,
    min_max,
    multilaterate_by_search,
    output,
    plain,
    problem,
    two_outputs,
)

UNITS = np.array([1.0, 50.0, 0.01])  # so that the scaling matters
QUERIES = GRID[:12] * UNITS
TO_CONVERGENCE = dict(tol=1e-7, max_iter=2000)
NORMS = {"bisquare": sm.robust.norms.TukeyBiweight(), "huber": sm.robust.norms.HuberT()}


def fit_designs(model, X, y):
    """Fit `model`, and return the papers' design matrices for the training rows and for QUERIES."""
    X = X * UNITS
    model.fit(X, y)
    return basis(model, X, min_max(X)), basis(model, QUERIES, min_max(X))


def normal_equations(H, Y, alpha=0.0, weights=1.0):
    """Equations (2) and (10) of the robust paper, and (2) of the EMLM paper."""
    n_rows, size = H.shape
    return np.linalg.solve((H.T * weights) @ H + alpha * n_rows / size * np.eye(size), (H.T * weights) @ Y)


def bisquare_irls(H, y, alpha=0.0):
    """Steps 1 to 4 of the robust paper for one column, with the cases of its equation (11) put right."""
    coef = normal_equations(H, y, alpha)
    for _ in range(2000):
        errors = y - H @ coef
        kappa = 4.685 * np.median(np.abs(errors)) / 0.6745
        coef = normal_equations(H, y, alpha, np.where(np.abs(errors) <= kappa, (1 - (errors / kappa) ** 2) ** 2, 0))
        if np.abs(y - H @ coef - errors).max() < 1e-7:
            return coef
    raise AssertionError("the oracle did not converge")


@pytest.fixture
def dirty():
    X, y = problem(MLMRegressor(), 300, noise=0.1)
    return X, contaminate(y, 0.1)[0]


def test_emlm_and_elm(Linear):
    model = Linear.from_paper(15, random_state=0)
    X, y = problem(model)
    H, H_query = fit_designs(model, X, y)
    assert_close(output(model, QUERIES), H_query @ normal_equations(H, as_columns(model, y), 1e-6), 1e-6)
    assert_close(output(model, QUERIES), H_query @ model.dual_coef_ + model.intercept_, 1e-6)


@pytest.mark.parametrize("n_outputs", [1, 2])
def test_mlm_regressor(n_outputs):
    model = MLMRegressor.from_paper(15, random_state=0)
    X, y = problem(model)
    Y = two_outputs(X, y)[:, :n_outputs]
    D, D_query = fit_designs(model, X, Y)
    anchors = Y[model.reference_indices_]
    np.testing.assert_allclose(model.anchors_, anchors)
    expected = multilaterate_by_search(anchors, D_query @ normal_equations(D, cdist(Y, anchors)))
    assert_close(model.predict(QUERIES), expected, 1e-6)


def test_mlm_classifier_picks_the_class_of_the_nearest_output_reference():
    model = MLMClassifier.from_paper(25, random_state=0)
    X, y = problem(model)
    D = basis(model.fit(X, y), X, min_max(X))
    Y, chosen = as_columns(model, y), model.reference_indices_
    estimated = basis(model, GRID, min_max(X)) @ normal_equations(D, cdist(Y, Y[chosen]))
    np.testing.assert_array_equal(model.predict(GRID), y[chosen][estimated.argmin(axis=1)])


def test_robust_mlm(dirty):
    X, y = dirty
    model = RobustMLMRegressor.from_paper(8, random_state=0, **TO_CONVERGENCE)
    D, D_query = fit_designs(model, X, y)
    anchors = y[model.reference_indices_, None]
    B = np.column_stack([bisquare_irls(D, column) for column in cdist(y[:, None], anchors).T])
    assert_close(model.predict(QUERIES), multilaterate_by_search(anchors, D_query @ B)[:, 0], 1e-3)


def test_robust_elm_reweights_each_output_on_its_own(dirty):
    X, y = dirty
    Y = np.column_stack([y, 100 * contaminate(problem(MLMRegressor(), 300, noise=0.2)[1], 0.1, seed=1)[0]])
    model = RobustELMRegressor.from_paper(8, random_state=0, **TO_CONVERGENCE)
    H, H_query = fit_designs(model, X, Y)
    expected = H_query @ np.column_stack([bisquare_irls(H, column, 1e-6) for column in Y.T])
    assert_close(model.predict(QUERIES), expected, 1e-3)


@pytest.mark.parametrize("loss", NORMS)
def test_robust_mlm_agrees_with_statsmodels(dirty, loss):
    X, y = dirty
    model = RobustMLMRegressor.from_paper(8, random_state=0, loss=loss, **TO_CONVERGENCE)
    D, _ = fit_designs(model, X, y)
    fits = [sm.RLM(np.abs(y - anchor), D, NORMS[loss]).fit(maxiter=2000, conv="weights") for anchor in model.anchors_]
    assert_close(D @ model.dual_coef_, np.column_stack([fit.fittedvalues for fit in fits]), 1e-3)


@pytest.mark.parametrize("loss", NORMS)
def test_robust_emlm_agrees_with_statsmodels(dirty, loss):
    X, y = dirty
    model = plain(RobustEMLMRegressor, 8, alpha=0, penalty="ridge", init="least_squares", loss=loss, **TO_CONVERGENCE)
    fit = sm.RLM(y, sm.add_constant(basis(model.fit(X, y), X)), NORMS[loss]).fit(maxiter=2000, conv="weights")
    assert_close(model.predict(X), fit.fittedvalues, 1e-3)
    np.testing.assert_allclose(model.robust_weights_, fit.weights, atol=1e-3)
