"""Fits minimise Σ sᵢρ(eᵢ) / Σ sᵢ + αP, where P is ‖w‖²/m for ridge, and -wᵀDw with Σw = 0 for smooth."""

import numpy as np
import pytest
from scipy.linalg import block_diag, null_space
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.linear_model import LinearRegression

from mlm_nb import ELMRegressor, EMLMRegressor, MLMRegressor, RobustELMRegressor, RobustEMLMRegressor

from conftest import GRID, assert_close, basis, contaminate, output, plain, problem, two_outputs

WEIGHTS = np.random.default_rng(0).uniform(0.2, 5, 80)
BASES = [(ELMRegressor, {}), (EMLMRegressor, {"penalty": "ridge"}), (EMLMRegressor, {"penalty": "smooth"})]


def minimiser_on_grid(model, X, Y, shares):
    """The function that minimises Σ sharesᵢ eᵢ² + αP over the model's basis, evaluated on GRID."""
    size = len(model.dual_coef_)
    if getattr(model, "penalty", "ridge") == "ridge":
        free, penalty = np.eye(size), np.eye(size) / size
    else:
        free = null_space(np.ones((1, size)))
        penalty = -free.T @ cdist(model.references_, model.references_) @ free
    n_intercepts = int(model.fit_intercept)
    H, H_grid = (np.hstack([basis(model, rows) @ free, np.ones((len(rows), n_intercepts))]) for rows in (X, GRID))
    penalty = block_diag(penalty, np.zeros((n_intercepts, n_intercepts)))
    return H_grid @ np.linalg.solve((H.T * shares) @ H + model.alpha * penalty, (H.T * shares) @ Y)


@pytest.mark.parametrize("size", [20, 80], ids=["some rows", "every row"])
@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize(("Model", "params"), BASES, ids=["elm", "ridge", "smooth"])
def test_least_squares(Model, params, fit_intercept, size):
    model = plain(Model, size, alpha=3e-3, fit_intercept=fit_intercept, **params)
    X, y = problem(model, 80)
    Y = two_outputs(X, y) + 10
    model.fit(X, Y, sample_weight=WEIGHTS)
    assert model.alpha_ == pytest.approx(3e-3)
    assert_close(model.predict(GRID), minimiser_on_grid(model, X, Y, WEIGHTS / WEIGHTS.sum()), 1e-6)
    assert_close(model.predict(GRID), basis(model, GRID) @ model.dual_coef_ + model.intercept_, 1e-6)


@pytest.mark.parametrize("penalty", ["ridge", "smooth"])
def test_mlm_fits_the_distances_to_its_anchors(penalty):
    model = plain(MLMRegressor, 20, alpha=3e-3, penalty=penalty, scale_targets=False)
    X, y = problem(model, 80)
    Y = two_outputs(X, y)
    model.fit(X, Y, sample_weight=WEIGHTS)
    expected = minimiser_on_grid(model, X, cdist(Y, model.anchors_), WEIGHTS / WEIGHTS.sum())
    assert_close(basis(model, GRID) @ model.dual_coef_ + model.intercept_, expected, 1e-6)


@pytest.mark.parametrize("Model", [RobustEMLMRegressor, RobustELMRegressor])
def test_a_robust_fit_is_the_least_squares_fit_under_its_own_weights(Model):
    model = plain(Model, 10, alpha=3e-3, init="least_squares", tol=1e-7, max_iter=2000)
    X, y = problem(model, 80, noise=0.1)
    y, _ = contaminate(y, 0.1)
    model.fit(X, y, sample_weight=WEIGHTS)
    shares = model.robust_weights_ * WEIGHTS / WEIGHTS.sum()
    assert_close(model.predict(GRID), minimiser_on_grid(model, X, y, shares), 1e-3)


def test_the_chosen_alpha_gives_the_same_fit(Estimator):
    chosen = plain(Estimator, alpha="auto")
    X, y = problem(chosen, noise=0.1)
    chosen.fit(X, y)
    given = clone(chosen).set_params(alpha=chosen.alpha_).fit(X, y)
    assert_close(output(given, GRID), output(chosen, GRID), 2e-2 if hasattr(chosen, "outlier_mask_") else 1e-5)


def test_class_weights_multiply_sample_weights(Classifier):
    X, y = problem(Classifier(), 80)
    by_class = plain(Classifier, class_weight={0: 5, 1: 1, 2: 0.5}).fit(X, y, sample_weight=WEIGHTS)
    by_row = plain(Classifier).fit(X, y, sample_weight=WEIGHTS * np.array([5, 1, 0.5])[y])
    assert_close(output(by_class, GRID), output(by_row, GRID), 1e-6)


@pytest.mark.parametrize("penalty", ["ridge", "smooth"])
@pytest.mark.parametrize("Model", [EMLMRegressor, MLMRegressor])
def test_every_row_as_a_reference_and_no_penalty_interpolates(Model, penalty):
    X, y = problem(Model(), 60)
    assert_close(plain(Model, 1.0, alpha=0, penalty=penalty).fit(X, y).predict(X), y, 1e-6)


def test_no_penalty_on_a_rank_deficient_design():
    # Distances to points left of all the data are straight lines: five columns of rank two.
    X, y = problem(EMLMRegressor())
    x = X[:, :1]
    model = plain(EMLMRegressor, alpha=0, penalty="ridge", references=-np.arange(1.0, 6.0)[:, None]).fit(x, y)
    assert_close(model.predict(x), LinearRegression().fit(x, y).predict(x), 1e-6)
