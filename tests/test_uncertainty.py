"""Probabilities and prediction intervals."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.base import is_classifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from mlm_nb import EMLMClassifier, EMLMRegressor, load, plot_calibration, save

from conftest import GRID, assert_close, build, contaminate, output, plain, problem, signal, two_outputs


def coverage(interval, y):
    lower, upper = interval
    return np.mean((lower <= y) & (y <= upper), axis=0)


def width(interval):
    lower, upper = interval
    return upper - lower


def test_calibrating_adds_a_method_and_leaves_the_fit_alone(Estimator):
    X, y = problem(Estimator())
    calibrated, bare = (plain(Estimator, 12, calibrate=calibrate).fit(X, y) for calibrate in (True, False))
    method = "predict_proba" if is_classifier(bare) else "predict_interval"
    assert hasattr(calibrated, method) and not hasattr(bare, method)
    assert_close(output(calibrated, GRID), output(bare, GRID), 1e-6)


def test_probabilities_sum_to_one_and_rise_with_the_score(Classifier):
    model = build(Classifier)
    X, y = problem(model, 90, noise=0.3)
    probabilities, scores = model.fit(X, y > 0).predict_proba(GRID), model.decision_function(GRID)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert np.all(np.diff(probabilities[np.argsort(scores), 1]) > 0)


@pytest.mark.parametrize("labels", ["three classes", "two classes", "pure noise"])
def test_the_likeliest_class_is_the_prediction(Classifier, labels):
    X, y = problem(Classifier(), 80)
    y = {"three classes": y, "two classes": y > 0, "pure noise": np.arange(80) % 3}[labels]
    model, queries = build(Classifier).fit(X, y), np.vstack([GRID, 1e3 * GRID])
    np.testing.assert_array_equal(model.classes_[model.predict_proba(queries).argmax(axis=1)], model.predict(queries))


@pytest.mark.parametrize("learn_metric", [False, "full"])
def test_confidence_matches_accuracy(learn_metric):
    model = EMLMClassifier(learn_metric=learn_metric)
    X, y = problem(model, 10_000, noise=0.15)
    probabilities = model.fit(X[:800], y[:800]).predict_proba(X[800:])
    confidence, right = probabilities.max(axis=1), probabilities.argmax(axis=1) == y[800:]
    calibration_error = np.abs(np.bincount((10 * confidence).astype(int), confidence - right)).sum() / len(right)
    assert calibration_error < 0.05  # 800 rows fix the accuracy itself only to about 0.015


def test_coverage_over_repeated_splits(Regressor):
    shares = []
    for seed in range(24):
        X, y = problem(Regressor(), 1200, seed, noise=0.1)
        shares.append(coverage(build(Regressor).fit(X[:200], y[:200]).predict_interval(X[200:]), y[200:]))
    assert np.mean(shares) == pytest.approx(0.9, abs=0.03)


def test_intervals_widen_with_coverage_and_with_distance(Regressor):
    X, y = problem(Regressor(), noise=0.1)
    model = build(Regressor).fit(X, y)
    usual = width(model.predict_interval(GRID))
    assert usual.shape == (len(GRID),)
    assert np.all(width(model.predict_interval(GRID, coverage=0.5)) < usual)
    assert np.all(width(model.predict_interval(GRID + 5)) > usual)
    for impossible in (0, 1.5, -0.1):
        with pytest.raises(ValueError, match="coverage"):
            model.predict_interval(GRID, coverage=impossible)


def test_each_output_has_an_interval_in_its_own_units(Regressor):
    X, y = problem(Regressor(), 1200, noise=0.1)
    Y = two_outputs(X, y) * [1e-3, 1e3]
    interval = build(Regressor).fit(X[:200], Y[:200]).predict_interval(X[200:], coverage=0.8)
    np.testing.assert_allclose(coverage(interval, Y[200:]), [0.8, 0.8], atol=0.1)


def test_robust_intervals_cover_clean_targets_without_widening(Robust):
    X, y = problem(Robust(), 1300, noise=0.1)
    clean, dirty = (
        build(Robust).fit(X[:300], target).predict_interval(X[300:])
        for target in (y[:300], contaminate(y[:300], 0.2)[0])
    )
    assert coverage(dirty, y[300:]) == pytest.approx(0.9, abs=0.07)
    assert width(dirty).mean() < 1.3 * width(clean).mean()


def test_intervals_follow_noise_that_depends_on_a_column_the_mean_ignores(Regressor):
    rng = np.random.default_rng(0)
    X = rng.random((4700, 4))
    loud = X[:, 3] > 0.6
    y = signal(X) + rng.normal(0, np.where(loud, 0.6, 0.1))
    lower, upper = build(Regressor).fit(X[:700], y[:700]).predict_interval(X[700:])
    hit = (lower <= y[700:]) & (y[700:] <= upper)
    np.testing.assert_allclose([hit[loud[700:]].mean(), hit[~loud[700:]].mean()], 0.9, atol=0.07)


def test_skewed_errors_miss_equally_on_both_sides():
    rng = np.random.default_rng(0)
    X = rng.random((5000, 3))
    y = signal(X) - rng.exponential(0.4, 5000)
    quantiles = EMLMRegressor().fit(X[:800], y[:800]).predict_quantiles(X[800:], [0.05, 0.5, 0.95])
    np.testing.assert_allclose((y[800:, None] < quantiles).mean(axis=0), [0.05, 0.5, 0.95], atol=0.03)


@pytest.mark.parametrize("outputs", [(), (1,), (2,)])
def test_quantiles_and_deviations_have_the_shape_of_the_targets_and_never_cross(Regressor, outputs):
    X, y = problem(Regressor(), 60, noise=0.1)
    model = build(Regressor).fit(X, two_outputs(X, y)[:, : outputs[0]] if outputs else y)
    quantiles = model.predict_quantiles(np.r_[GRID, 50 * GRID], np.linspace(1e-4, 1 - 1e-4, 99))
    assert quantiles.shape == (600, *outputs, 99) and np.isfinite(quantiles).all() and np.diff(quantiles).min() >= 0
    predicted, deviations = model.predict(GRID, return_std=True)
    assert deviations.shape == predicted.shape == (300, *outputs) and deviations.min() > 0
    np.testing.assert_array_equal(predicted, model.predict(GRID))


@pytest.mark.parametrize("levels", [[0, 0.5], [0.5, 1], [], [[0.5]], [np.nan]])
def test_impossible_levels_are_refused(levels):
    with pytest.raises(ValueError, match="quantiles must"):
        plain(EMLMRegressor).fit(*problem(EMLMRegressor())).predict_quantiles(GRID, levels)


def test_deviations_pass_through_a_pipeline_and_need_calibration():
    X, y = problem(EMLMRegressor(), 1300, noise=0.2)
    pipeline = make_pipeline(StandardScaler(), EMLMRegressor()).fit(X[:300], y[:300])
    predicted, deviations = pipeline.predict(X[300:], return_std=True)
    assert np.std((y[300:] - predicted) / deviations) == pytest.approx(1, abs=0.12)
    with pytest.raises(ValueError, match="calibrate=True"):
        plain(EMLMRegressor, calibrate=False).fit(X, y).predict(X, return_std=True)


@pytest.mark.parametrize("n_rows, stated", [(6, 0.9), (12, 0.99), (24, 0.9)])
def test_few_rows_do_not_lower_the_coverage(n_rows, stated):
    shares = []
    for seed in range(60):
        X, y = problem(EMLMRegressor(), n_rows + 200, seed, noise=0.2)
        shares.append(
            coverage(EMLMRegressor().fit(X[:n_rows], y[:n_rows]).predict_interval(X[n_rows:], stated), y[n_rows:])
        )
    assert np.mean(shares) > stated - 0.04


def test_two_rows_give_infinite_bounds():
    lower, upper = EMLMRegressor().fit([[0.0], [1.0]], [0.0, 1.0]).predict_interval([[0.5]])
    assert (lower[0], upper[0]) == (-np.inf, np.inf)


def test_independent_rows_at_repeated_inputs_are_covered(Regressor):
    rng = np.random.default_rng(0)
    X = 1.0 * rng.integers(0, 3, (5000, 4))
    y = X.sum(axis=1) + rng.normal(size=5000)
    interval = build(Regressor).fit(X[:800], y[:800]).predict_interval(X[800:])
    assert coverage(interval, y[800:]) == pytest.approx(0.9, abs=0.035)


@pytest.mark.parametrize("jitter", [0, 0.002])
def test_unnamed_subjects_get_narrow_intervals_and_new_ones_wide(jitter):
    rng = np.random.default_rng(0)
    subjects = rng.random((2100, 3))
    means, X = signal(subjects) + rng.normal(0, 0.3, 2100), subjects[:100].repeat(5, axis=0)
    X, again = (X + rng.normal(0, jitter, X.shape) for _ in range(2))
    y, y_again = (rng.normal(means[:100].repeat(5), 0.05) for _ in range(2))
    model = EMLMRegressor().fit(X, y)
    known, new = model.predict_interval(again), model.predict_interval(subjects[100:])
    assert coverage(known, y_again) == pytest.approx(0.9, abs=0.05) and coverage(new, means[100:]) > 0.83
    assert width(known).mean() < width(new).mean() / 3


def test_a_rare_class_is_expected_as_often_as_it_occurs(Classifier):
    rng = np.random.default_rng(0)
    y = rng.choice(3, 9000, p=[0.5, 0.47, 0.03])
    X = 1.5 * np.eye(3)[y] + rng.normal(size=(9000, 3))
    expected = build(Classifier, 200).fit(X[:1500], y[:1500]).predict_proba(X[1500:])[:, 2].mean()
    assert expected == pytest.approx(np.mean(y[:1500] == 2), rel=0.2)


def test_probabilities_have_no_floor(Classifier):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3000, 2))
    risk = expit(3 * X[:, 0] - 5)
    model = build(Classifier, 100).fit(X, rng.random(3000) < risk)
    assert model.predict_proba(X[risk < 1e-3])[:, 1].mean() < 4e-3


@pytest.mark.parametrize("calibrate", [True, False])
def test_recalibrating_moves_intervals_and_not_predictions(Regressor, calibrate, tmp_path):
    X, y = problem(Regressor(), 3000, noise=0.1)
    later = y + np.random.default_rng(1).normal(0.5, 0.3, 3000)
    model = build(Regressor, 40, calibrate=calibrate).fit(X[:200], y[:200])
    before = model.predict(GRID)
    once = model.recalibrate(X[200:900], later[200:900]).predict_interval(X[900:])
    assert coverage(once, later[900:]) == pytest.approx(0.9, abs=0.03)
    np.testing.assert_array_equal(model.predict(GRID), before)
    save(model.recalibrate(X[200:900], later[200:900]), tmp_path / "model")
    np.testing.assert_array_equal(load(tmp_path / "model").predict_interval(X[900:]), once)


def test_recalibrating_learns_new_class_shares_and_predictions_follow(Classifier, tmp_path):
    rng = np.random.default_rng(0)
    y = np.r_[rng.choice(3, 400), rng.choice(3, 4000, p=[0.85, 0.1, 0.05])]
    X = np.eye(3)[y] + rng.normal(size=(4400, 3))
    save(build(Classifier, 50).fit(X[:400], y[:400]).recalibrate(X[400:1400], y[400:1400]), tmp_path / "model")
    probabilities = (model := load(tmp_path / "model")).predict_proba(X[1400:])
    np.testing.assert_allclose(probabilities.mean(axis=0), [0.85, 0.1, 0.05], atol=0.03)
    np.testing.assert_array_equal(probabilities.argmax(axis=1), model.predict(X[1400:]))
    np.testing.assert_array_equal(probabilities.argmax(axis=1), model.decision_function(X[1400:]).argmax(axis=1))


def test_a_refused_recalibration_changes_nothing():
    X, y = problem(EMLMClassifier())
    before = (model := plain(EMLMClassifier).fit(X, y)).predict_proba(GRID)
    with pytest.raises(ValueError, match="not among"):
        model.recalibrate(X, y + 1)
    np.testing.assert_array_equal(model.predict_proba(GRID), before)


def test_the_calibration_plot_shows_intervals_that_are_too_narrow():
    X, y = problem(EMLMRegressor(), 900, noise=0.1)
    model = plain(EMLMRegressor).fit(X[:200], y[:200])
    stated, observed = plot_calibration(model, X[200:], y[200:] + 0.3).lines[0].get_data()
    assert np.all(observed < stated) and observed[5] == coverage(model.predict_interval(X[200:]), y[200:] + 0.3)
