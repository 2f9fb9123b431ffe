"""The iterative solver stays within 1e-3 of the direct one: root mean square, relative to the targets' spread."""

import numpy as np
import pytest
from sklearn.base import clone, is_classifier

from mlm_nb import EMLMClassifier, EMLMRegressor

from conftest import as_columns, output, plain, problem, two_outputs

LAYOUTS = {
    "spread out": lambda X: X,
    "tight clusters": lambda X: X[np.arange(len(X)) % 12] + 1e-4 * X,
    "repeated rows": lambda X: X[np.arange(len(X)) % 200],
    "near a line": lambda X: X[:, :1] + 1e-6 * X,
    "far from the origin": lambda X: X + 1e6,
}


def compare_solvers(model, X, y, sample_weight=None):
    """Assert that both solvers agree, and return the model that was asked to iterate."""
    direct, iterative = (
        clone(model).set_params(solver=solver).fit(X, y, sample_weight=sample_weight)
        for solver in ("direct", "iterative")
    )
    assert direct.solver_ == "direct"
    gap = (output(iterative, X) - output(direct, X)) / as_columns(model, y).std(axis=0)
    assert np.sqrt(np.mean(gap**2)) <= 1e-3
    return iterative


@pytest.mark.parametrize("layout", LAYOUTS)
def test_published_models(LeastSquares, layout):
    model = LeastSquares.from_paper(120, random_state=0)
    X, y = problem(model, 600)
    compare_solvers(model, LAYOUTS[layout](X), y)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("penalty", ["ridge", "smooth"])
@pytest.mark.parametrize("size", [120, 1.0])
def test_weights_an_intercept_and_outputs_in_different_units(size, penalty, layout):
    model = plain(EMLMRegressor, size, penalty=penalty, calibrate=False)
    X, y = problem(model, 400)
    weights = np.random.default_rng(0).uniform(0.1, 10, len(X))
    compare_solvers(model, LAYOUTS[layout](X), two_outputs(X, y) * [1e-3, 1e3] + 50, weights)


@pytest.mark.parametrize("Model", [EMLMRegressor, EMLMClassifier])
def test_an_easy_problem_is_solved_by_iterating(Model):
    model = Model.from_paper(200, random_state=0)
    X = np.random.default_rng(0).normal(size=(1000, 20))
    y = X[:, :3].argmax(axis=1) if is_classifier(model) else np.sin(X[:, 0])
    assert compare_solvers(model, X, y).solver_ == "iterative"
