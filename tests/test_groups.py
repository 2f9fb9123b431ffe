"""`fit(groups=...)`: subjects are held out whole."""

import dask.array as da
import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.base import is_classifier
from sklearn.metrics import log_loss
from sklearn.model_selection import GroupKFold, cross_validate

from mlm_nb import EMLMClassifier, EMLMRegressor

from conftest import GRID, assert_close, build, output, plain, signal, targets


def herd(model, n_subjects, seed=0, readings=5):
    """Subjects with an offset of their own, each read several times at nearly one place."""
    rng = np.random.default_rng(seed)
    subject = np.arange(n_subjects).repeat(readings)
    X = rng.random((n_subjects, 3))[subject] + rng.normal(0, 0.02, (len(subject), 3))
    return X, targets(model, X, rng.normal(0, 0.3, n_subjects)[subject] + rng.normal(0, 0.03, len(X))), subject


def test_intervals_and_errors_suit_new_subjects(Regressor):
    (X, y, subject), (X_new, y_new, _) = herd(Regressor(), 100), herd(Regressor(), 3000, 1, 1)
    model = build(Regressor).fit(X, y, groups=subject)
    lower, upper = model.predict_interval(X_new)
    assert np.mean((lower <= y_new) & (y_new <= upper)) == pytest.approx(0.9, abs=0.06)
    assert np.std(model.predict(X_new) - signal(X_new)) < 0.2


@pytest.mark.parametrize("loss", ["auto", "log", "squared"])
def test_probabilities_suit_new_subjects(Classifier, loss):
    (X, y, subject), (X_new, y_new, _) = herd(Classifier(), 80), herd(Classifier(), 2000, 1, 1)
    grouped, naive = (
        log_loss(y_new, build(Classifier, loss=loss).fit(X, y, groups=groups).predict_proba(X_new))
        for groups in (subject, None)
    )
    assert grouped < min(0.95, 1.05 * naive)


@pytest.mark.parametrize("solver", ["direct", "iterative"])
def test_many_rows_in_few_subjects(solver):
    rng = np.random.default_rng(0)
    subject, X = np.arange(40).repeat(150), rng.random((6000, 3))
    X[:, 2] = rng.random(40)[subject]
    model = EMLMRegressor(300, learn_metric=False, solver=solver)
    lower, upper = model.fit(X, signal(X) + rng.normal(0, 0.3, 40)[subject], groups=subject).predict_interval(GRID)
    assert np.mean(upper - lower) == pytest.approx(2 * 1.645 * 0.33, rel=0.3)


def test_subjects_may_share_their_inputs():
    rng = np.random.default_rng(0)
    subject, week = np.arange(2060).repeat(4), np.tile(np.arange(4.0), 2060)[:, None]
    y = week[:, 0] ** 2 + rng.normal(size=2060)[subject] + rng.normal(0, 0.1, len(week))
    model = EMLMRegressor().fit(week[:240], y[:240], groups=subject[:240])
    lower, upper = model.predict_interval(week[240:])
    assert np.mean((lower <= y[240:]) & (y[240:] <= upper)) == pytest.approx(0.9, abs=0.06)
    np.testing.assert_allclose(model.predict(week[:4]), y[:240].reshape(-1, 4).mean(axis=0), atol=0.1)


def test_neither_the_labels_nor_the_order_matter(Linear):
    X, y, subject = herd(Linear(), 30)
    order, names = np.random.default_rng(0).permutation(150), pd.Series(subject).map("patient {}".format)
    first = build(Linear).fit(X, y, groups=subject)
    second = build(Linear).fit(X[order], y[order], groups=names[order].astype("category"))
    assert_close(output(second, GRID), output(first, GRID), 1e-3)
    method = "predict_proba" if is_classifier(first) else "predict_quantiles"
    assert_close(getattr(second, method)(GRID), getattr(first, method)(GRID), 1e-3)


def test_dask_chunks_may_cut_through_subjects():
    X, y, subject = herd(EMLMRegressor(), 40)
    lazy = plain(EMLMRegressor).fit(da.from_array(X, (33, 3)), y, groups=da.from_array(subject, 71))
    assert_close(
        lazy.predict_quantiles(GRID), plain(EMLMRegressor).fit(X, y, groups=subject).predict_quantiles(GRID), 1e-6
    )


def test_routing_hands_the_groups_to_the_splitter_and_the_model():
    X, y, subject = herd(EMLMRegressor(), 30)
    with sklearn.config_context(enable_metadata_routing=True):
        kept = {"return_estimator": True, "return_indices": True}
        found = cross_validate(EMLMRegressor(), X, y, cv=GroupKFold(2), params={"groups": subject}, **kept)
    train = found["indices"]["train"][0]
    assert found["estimator"][0].alpha_ == EMLMRegressor().fit(X[train], y[train], groups=subject[train]).alpha_


@pytest.mark.parametrize(
    "groups, cause", [([1, 2, 3], "one label per row"), ([7] * 4, "at least two"), ([1, 1, 2, np.nan], "missing")]
)
def test_bad_groups_are_refused(groups, cause):
    with pytest.raises(ValueError, match=cause):
        EMLMClassifier().fit(np.eye(4), [0, 1, 0, 1], groups=groups)
