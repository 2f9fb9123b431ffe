"""Probabilities and prediction intervals."""

import numpy as np
import pytest
from sklearn.base import is_classifier

from mlm_nb import EMLMClassifier

from conftest import GRID, assert_close, build, contaminate, output, plain, problem, two_outputs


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


def test_probabilities_are_a_softmax_of_the_scores_with_one_temperature(Classifier):
    model = build(Classifier)
    model.fit(*problem(model, noise=0.3))
    probabilities, scores = model.predict_proba(GRID), model.decision_function(GRID)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    log_odds, gaps = np.diff(np.log(probabilities)), np.diff(scores)
    coldness = np.sum(log_odds * gaps) / np.sum(gaps**2)
    assert coldness > 0
    np.testing.assert_allclose(log_odds, coldness * gaps, atol=1e-6)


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
