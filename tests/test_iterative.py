"""The iterative solver stays within 1e-3 of the direct one: root mean square, relative to the targets' spread."""

import numpy as np
import pytest
from sklearn.base import clone

from mlm_nb import EMLMRegressor

from conftest import as_columns, assert_close, output, plain, problem, two_outputs

LAYOUTS = {
    "spread out": lambda X: X,
    "tight clusters": lambda X: X[np.arange(len(X)) % 12] + 1e-4 * X,
    "repeated rows": lambda X: X[np.arange(len(X)) % 200],
    "near a line": lambda X: X[:, :1] + 1e-6 * X,
    "far from the origin": lambda X: X + 1e6,
}


def assert_solvers_agree(model, X, y, sample_weight=None):
    direct, iterative = (
        clone(model).set_params(solver=solver).fit(X, y, sample_weight=sample_weight)
        for solver in ("direct", "iterative")
    )
    assert (direct.solver_, iterative.solver_) == ("direct", "iterative")
    gap = (output(iterative, X) - output(direct, X)) / as_columns(model, y).std(axis=0)
    assert np.sqrt(np.mean(gap**2)) <= 1e-3


@pytest.mark.parametrize("layout", LAYOUTS)
def test_published_models(LeastSquares, layout):
    model = LeastSquares.from_paper(120, random_state=0)
    X, y = problem(model, 600)
    assert_solvers_agree(model, LAYOUTS[layout](X), y)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("penalty", ["ridge", "smooth"])
@pytest.mark.parametrize("size", [120, 0.99])  # with every row a reference, the smooth penalty is a spline
def test_weights_an_intercept_and_outputs_in_different_units(size, penalty, layout):
    model = plain(EMLMRegressor, size, penalty=penalty, calibrate=False)
    X, y = problem(model, 400)
    weights = np.random.default_rng(0).uniform(0.1, 10, len(X))
    assert_solvers_agree(model, LAYOUTS[layout](X), two_outputs(X, y) * [1e-3, 1e3] + 50, weights)


def test_a_problem_that_no_precision_can_iterate_on_is_solved_directly():
    X, y = problem(EMLMRegressor(), 400)
    x, references = X[:, :1], -np.arange(1.0, 60.0)[:, None]  # straight lines: 59 columns of rank two
    model = plain(EMLMRegressor, alpha=0, penalty="ridge", references=references, solver="iterative").fit(x, y)
    assert model.solver_ == "direct"
    assert_close(model.predict(x), np.polyval(np.polyfit(x[:, 0], y, 1), x[:, 0]), 1e-6)
