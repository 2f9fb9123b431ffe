"""Gradients, feature importances and the learned metric."""

import numpy as np
import pytest
from sklearn.datasets import make_friedman1
from sklearn.feature_selection import RFE, SelectFromModel

from mlm_nb import EMLMRegressor, RobustEMLMRegressor

from conftest import GRID, assert_close, build, problem, targets, two_outputs

UNITS = np.array([1e-3, 1.0, 1e3])
each_regressor = pytest.mark.parametrize("Model", [EMLMRegressor, RobustEMLMRegressor])


@each_regressor
@pytest.mark.parametrize("learn_metric", [False, "diagonal", "full"])
@pytest.mark.parametrize("n_outputs", [1, 2])
def test_gradients_are_central_differences_in_the_users_units(Model, learn_metric, n_outputs):
    X, y = problem(Model(), 80)
    y = 50 * (y if n_outputs == 1 else two_outputs(X, y))
    model = build(Model, learn_metric=learn_metric).fit(X * UNITS, y)
    # At a reference its own cone has no slope, and a central difference cancels it too.
    queries = np.vstack([GRID[:30] * UNITS, model.references_[:5]])
    slopes = [
        (model.predict(queries + step) - model.predict(queries - step)) / (2 * step.sum())
        for step in np.diag(1e-5 * UNITS)
    ]
    assert_close(model.predict_gradient(queries), np.stack(slopes, axis=-1), 1e-3)


@each_regressor
def test_friedmans_five_features_outrank_twenty_of_noise(Model):
    importances = Model().fit(*make_friedman1(400, 25, noise=1.0, random_state=0)).feature_importances_
    assert importances.shape == (25,) and importances.min() >= 0
    assert importances[:5].min() > importances[5:].max()


def test_the_learned_metric_pays_among_irrelevant_features():
    X, y = make_friedman1(1000, 15, noise=0.5, random_state=0)
    learned, euclidean = (
        1 - EMLMRegressor(learn_metric=setting).fit(X[:300], y[:300]).score(X[300:], y[300:])
        for setting in ("auto", False)
    )
    assert learned < 0.7 * euclidean


@pytest.mark.parametrize(
    "selector",
    [lambda model: SelectFromModel(model), lambda model: RFE(model, n_features_to_select=2, step=2)],
    ids=["SelectFromModel", "RFE"],
)
def test_feature_selectors_keep_the_real_features_whatever_their_units(EMLM, selector):
    X = np.random.default_rng(0).uniform(size=(150, 6))
    y = targets(EMLM(), X[:, :3] * [1, 1, 0])
    kept = selector(build(EMLM)).fit(X * [1e3, 1e-3, 1, 1e-6, 1e6, 1], y).get_support(indices=True)
    np.testing.assert_array_equal(kept, [0, 1])
