"""Robust models recover the function under bad targets, and say which targets were bad."""

import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import r2_score

from mlm_nb import RobustEMLMRegressor, RobustMLMRegressor

from conftest import GRID, assert_close, assert_learned, build, contaminate, problem, signal

LINE = np.linspace(0, 1, 60)[:, None]


def test_gross_outliers_are_ignored_and_flagged(Robust):
    X, y = problem(Robust(), 300)
    y, planted = contaminate(y, 0.2)
    model = build(Robust).fit(X, y)
    assert_learned(model)
    flagged, weights = model.outlier_mask_, model.robust_weights_
    assert flagged.dtype == bool and flagged.shape == weights.shape == (300,)
    assert flagged[planted].mean() > 0.9 and planted[flagged].mean() > 0.9
    assert weights.min() >= 0 and weights.max() <= 1
    assert weights[planted].mean() < 0.5 * weights[~planted].mean()


def test_robust_emlm_recovers_sinc_under_thirty_percent_outliers():
    rng = np.random.default_rng(0)
    x, queries = rng.uniform(-10, 10, (500, 1)), np.linspace(-9.5, 9.5, 200)[:, None]
    y = np.sinc(x[:, 0] / np.pi) + (np.arange(500) < 150) * np.abs(rng.normal(size=500))
    errors = RobustEMLMRegressor().fit(x, y).predict(queries) - np.sinc(queries[:, 0] / np.pi)
    assert np.sqrt(np.mean(errors**2)) < 0.01


def test_flagged_rows_are_never_anchors():
    X, y = problem(RobustMLMRegressor())
    y, planted = contaminate(y, 0.2)
    model = build(RobustMLMRegressor).fit(X, y)
    bad = y[planted | model.outlier_mask_]
    assert np.abs(model.anchors_ - bad).min() > 1e-9


@pytest.mark.parametrize("row", [0, 25])
def test_an_exact_line_with_one_wild_target(Robust, row):
    line = 2 * LINE[:, 0] + 1
    model = build(Robust).fit(LINE, line + 100 * (np.arange(60) == row))
    assert_close(model.predict(LINE[2:]), line[2:], 0.03)
    assert model.outlier_mask_[row]


def test_over_half_the_targets_equal(Robust):
    hinge = np.maximum(LINE[:, 0] - 0.6, 0)
    assert r2_score(hinge, build(Robust).fit(LINE, hinge).predict(LINE)) > 0.9


def test_equal_targets_and_a_few_wild_ones(Robust):
    X, _ = problem(Robust(), 80)
    y, planted = contaminate(np.full(80, 3.0), 0.1)
    model = build(Robust).fit(X, y)
    np.testing.assert_allclose(model.predict(GRID), 3, atol=0.02)
    assert model.outlier_mask_[planted].all()


@pytest.mark.parametrize("Model", [RobustMLMRegressor, RobustEMLMRegressor])
def test_a_wild_target_on_a_reference_point(Model):
    model = build(Model, 30)
    X, y = problem(model)
    row = model.fit(X, y).reference_indices_[1]
    y[row] = 1000
    assert_learned(model.fit(X, y))
    assert model.outlier_mask_[row]
    assert model.predict(X[[row]]) == pytest.approx(signal(X[[row]]), abs=0.5)


def test_one_target_of_1e12(Robust):
    X, y = problem(Robust())
    y[5] = 1e12
    model = build(Robust).fit(X, y)
    assert_learned(model)
    assert model.outlier_mask_[5]


def test_stopping_short_warns(Robust):
    X, y = problem(Robust())
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        model = build(Robust, 15, alpha=1e-4, init="least_squares", max_iter=2).fit(X, contaminate(y, 0.2)[0])
    assert np.max(model.n_iter_) == 2


@pytest.mark.parametrize("loss", ["bisquare", "huber"])
def test_irls_with_an_intercept_survives_a_huge_sentinel(loss):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 2))
    clean = np.sin(X[:, 0])
    y = np.where(np.arange(200) < 6, 1e20, clean + 0.1 * rng.normal(size=200))
    model = RobustEMLMRegressor(10, init="least_squares", loss=loss, learn_metric=False, alpha=1e-5).fit(X, y)
    assert np.median(np.abs(model.predict(X) - clean)) < 0.15


def test_irls_recovers_from_a_first_fit_that_passes_through_an_outlier():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(30, 1))
    y = np.r_[1e9, np.sin(X[1:, 0]) + 0.1 * rng.normal(size=29)]
    model = RobustEMLMRegressor(30, init="least_squares", loss="huber", alpha=1e-5, learn_metric=False).fit(X, y)
    assert np.median(np.abs(model.predict(X) - y)) < 0.1


def test_outliers_within_the_range_of_the_targets_do_not_widen_intervals():
    rng = np.random.default_rng(0)
    X = rng.uniform(-2, 2, (300, 2))
    clean = 2 * X[:, 0] + 0.1 * rng.normal(size=300)
    y = clean + (np.arange(300) % 5 == 0) * rng.choice([-1, 1], 300)
    widths = [np.diff(RobustEMLMRegressor().fit(X, t).predict_interval(X), axis=0).mean() for t in (y, clean)]
    assert widths[0] < 1.3 * widths[1]
