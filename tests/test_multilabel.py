"""`MLMClassifier` with an indicator matrix as its target."""

import numpy as np
import pytest
from sklearn.metrics import label_ranking_loss

from mlm_nb import MLMClassifier, load, save

from conftest import GRID, plain


def labels(X):
    return np.column_stack([X[:, 0] > 0.5, X[:, 1] > 0.7, X[:, 0] + X[:, 2] > 1.2, X[:, 2] < 0.4]).astype(int)


X = np.random.default_rng(0).uniform(size=(250, 3))


@pytest.fixture(scope="module")
def model():
    return MLMClassifier().fit(X, labels(X))


def test_labels_are_ranked_and_predicted(model):
    assert label_ranking_loss(labels(GRID), model.decision_function(GRID)) < 0.03
    assert np.mean(model.predict(GRID) == labels(GRID)) > 0.9


def test_the_threshold_matches_the_training_label_count(model):
    fresh = np.random.default_rng(1).uniform(size=(2000, 3))
    assert model.predict(fresh).sum(axis=1).mean() == pytest.approx(labels(X).sum(axis=1).mean(), abs=0.15)


def test_scores_are_averages_of_label_vectors_less_one_threshold(model):
    scores = model.decision_function(np.vstack([GRID, X, 1e6 * GRID]))
    assert scores.min() < 0 < scores.max() <= scores.min() + 1 + 1e-9


def test_probabilities_rise_with_the_scores_and_agree_with_the_labels(model):
    scores, probabilities = model.decision_function(GRID), model.predict_proba(GRID)
    np.testing.assert_array_equal(model.predict(GRID), scores > 0)
    np.testing.assert_array_equal(probabilities > 0.5, scores > 0)
    assert np.all(np.diff(probabilities.ravel()[np.argsort(scores.ravel())]) >= 0)


def test_an_estimated_distance_of_zero_gives_that_rows_labels():
    interpolating = plain(MLMClassifier, 1.0, alpha=0).fit(X, labels(X))
    np.testing.assert_array_equal(interpolating.predict(X), labels(X))


def test_labels_that_are_never_or_always_on():
    Y = np.column_stack([labels(X), np.zeros(len(X), int), np.ones(len(X), int)])
    predicted = MLMClassifier().fit(X, Y).predict(GRID)
    assert not predicted[:, -2].any() and predicted[:, -1].all()


def test_saving(model, tmp_path):
    save(model, tmp_path / "model.npz")
    np.testing.assert_array_equal(load(tmp_path / "model.npz").predict_proba(GRID), model.predict_proba(GRID))
