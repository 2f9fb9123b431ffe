"""Robust models recover the function under bad targets, and say which targets were bad."""

import numpy as np
import pytest
from sklearn.datasets import make_friedman1
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import average_precision_score, log_loss, r2_score

from mlm_nb import EMLMClassifier, RobustEMLMClassifier, RobustEMLMRegressor, RobustMLMRegressor, defaults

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


def test_uneven_noise_is_not_flagged_and_outliers_beside_it_are(Robust):
    rng = np.random.default_rng(0)
    X = rng.random((700, 3))
    planted = (rng.random(700) < 0.1) & (X[:, 1] < 0.6)
    y = signal(X) + rng.normal(0, np.where(X[:, 1] > 0.7, 0.5, 0.04)) + 0.8 * planted
    flagged = build(Robust, 50).fit(X, y).outlier_mask_
    assert flagged[~planted].mean() < 0.03 and flagged[planted].mean() > 0.9


def test_many_clean_outputs_flag_no_row_and_one_bad_cell_spoils_nothing_else():
    rng = np.random.default_rng(0)
    X = rng.random((200, 3))
    Y = np.sin(X @ rng.normal(size=(3, 60))) + rng.normal(0, 0.1, (200, 60))
    Y[7, 3] += 5
    model = RobustEMLMRegressor(learn_metric=False).fit(X, Y)
    np.testing.assert_array_equal(np.flatnonzero(model.outlier_mask_), [7])
    assert np.abs(model.predict(X[[7]]) - Y[7] + 5 * (np.arange(60) == 3)).max() < 0.5


@pytest.mark.parametrize("seed", range(5))
def test_a_gross_error_among_few_exact_readings_is_found(seed):
    X = np.random.default_rng(seed).random((35, 3))
    flagged = RobustEMLMRegressor().fit(X, signal(X) + 1.0 * (np.arange(35) == 0)).outlier_mask_
    assert flagged[0] and flagged.sum() <= 2


def test_every_row_is_judged_among_its_true_neighbours(monkeypatch):
    monkeypatch.setattr(defaults, "POOL_ROWS", 1000)
    rng = np.random.default_rng(0)
    X, planted = rng.random((3000, 1)), rng.random(3000) < 0.1
    peak = 3 * np.exp(-(((X[:, 0] - 0.5) / 0.004) ** 2))
    y = np.sin(40 * X[:, 0]) + peak + rng.normal(0, 0.01, 3000) + 0.4 * planted
    flagged = RobustEMLMRegressor(50, learn_metric=False).fit(X, y).outlier_mask_
    assert flagged[planted].mean() > 0.95 and flagged[~planted].mean() < 0.005
    assert flagged[~planted & (peak > 1)].mean() < 0.2


@pytest.mark.parametrize("kind", ["hinge", "claims", "counts"])
def test_real_values_among_mostly_zeros_are_not_flagged(kind):
    rng = np.random.default_rng(0)
    X = rng.random((500, 3))
    claims = (rng.random(500) < 0.2) * rng.gamma(2, size=500)
    y = {"hinge": np.maximum(signal(X) - 1.7, 0), "claims": claims, "counts": rng.poisson(0.6 * X[:, 0])}[kind]
    assert RobustEMLMRegressor(learn_metric=False).fit(X, y).outlier_mask_[y > 0].mean() < 0.05


def test_four_bad_rows_in_ten_on_one_side():
    X, y = problem(RobustEMLMRegressor(), 400)
    assert_close(RobustEMLMRegressor().fit(X, contaminate(y, 0.4)[0]).predict(GRID), signal(GRID), 0.15)


def test_the_default_warns_when_it_is_cut_short():
    X, y = problem(RobustEMLMRegressor())
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        assert RobustEMLMRegressor(max_iter=2).fit(X, contaminate(y, 0.2)[0]).n_iter_ == 2


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(12))
def test_the_published_irls_settles(seed):
    X, y = make_friedman1(300, 8, noise=1, random_state=seed)
    assert RobustMLMRegressor.from_paper(60, random_state=0).fit(X, contaminate(y / 20, 0.3, seed)[0]).n_iter_ < 1000


@pytest.mark.parametrize("n_classes", [2, 3])
def test_wrong_labels_are_found_and_probabilities_are_those_of_the_true_ones(n_classes):
    rng = np.random.default_rng(0)
    X, true = problem(RobustEMLMClassifier(), 2500)
    true, wrong = true.clip(0, n_classes - 1), rng.random(500) < 0.2
    given = (true[:500] + wrong * rng.integers(1, n_classes, 500)) % n_classes
    robust, ordinary = RobustEMLMClassifier().fit(X[:500], given), EMLMClassifier().fit(X[:500], given)
    assert robust.outlier_mask_[wrong].mean() > 0.5 and wrong[robust.outlier_mask_].mean() > 0.85
    assert average_precision_score(wrong, -robust.robust_weights_) > 0.85
    assert robust.robust_weights_.mean() == pytest.approx(0.8, abs=0.08)
    assert log_loss(true[500:], robust.predict_proba(X[500:])) < 0.7 * log_loss(
        true[500:], ordinary.predict_proba(X[500:])
    )


def test_clean_overlapping_and_rare_classes_are_not_doubted():
    rng = np.random.default_rng(0)
    y = rng.choice(3, 600, p=[0.5, 0.45, 0.05])
    assert RobustEMLMClassifier().fit(2 * np.eye(3)[y] + rng.normal(size=(600, 3)), y).outlier_mask_.mean() < 0.01


@pytest.mark.parametrize("grouped", [False, True])
def test_every_label_of_many_rows_is_judged(grouped):
    X, y = problem(RobustEMLMClassifier(), 5000, noise=0)
    wrong, weights = np.arange(5000) % 10 == 0, 1.0 * (np.arange(5000) != 1)
    model = RobustEMLMClassifier(60, learn_metric=False)
    model.fit(X, (y + wrong) % 3, weights, np.arange(5000) // 2 if grouped else None)
    assert np.mean(model.outlier_mask_ == wrong) > 0.97 and model.robust_weights_[1] == 0


def test_the_metric_of_a_quiet_wiggly_function_does_not_run_away():
    rng = np.random.default_rng(1)
    truth = np.sin(15 * (X := rng.random((12_000, 3)))).prod(axis=1)
    y = truth + 0.01 * rng.normal(size=12_000) + 3 * (rng.random(12_000) < 0.05)
    model, new = RobustEMLMRegressor(1500, calibrate=False).fit(X, y), rng.random((500, 3))
    assert np.std(model.predict(new) - np.sin(15 * new).prod(axis=1)) < 0.1 * truth.std()
