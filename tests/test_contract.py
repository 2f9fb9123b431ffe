"""The scikit-learn contract, and the parameters and attributes that the estimators share."""

import contextlib
import inspect
import io
import pickle
import re
import time

import joblib
import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import mlm_nb
from mlm_nb.linalg import progress
from mlm_nb.selection import ascent

from conftest import GRID, NAMES, assert_learned, build, output, problem, size_parameter, two_outputs


@parametrize_with_checks([getattr(mlm_nb, name)() for name in NAMES])
def test_estimator_checks(estimator, check):
    check(estimator)


def test_grid_search_over_a_pipeline(Estimator):
    model = build(Estimator)
    size = f"{Estimator.__name__.lower()}__{size_parameter(model)}"
    search = GridSearchCV(make_pipeline(StandardScaler(), model), {size: [2, 40]}, cv=2, error_score="raise")
    search.fit(*problem(model, 200))
    assert search.best_params_ == {size: 40}
    assert_learned(search)


def test_clones_and_pickles_predict_alike(Estimator):
    model = build(Estimator)
    X, y = problem(model, 80)
    expected = output(model.fit(X, y), GRID)
    np.testing.assert_array_equal(output(pickle.loads(pickle.dumps(model)), GRID), expected)
    np.testing.assert_allclose(output(clone(model).fit(X, y), GRID), expected, atol=1e-9)


def test_distance_models_repeat_without_a_seed(DistanceBased):
    X, y = problem(DistanceBased(), 80)
    first, second = (output(DistanceBased(n_references=25).fit(X, y), GRID) for _ in range(2))
    np.testing.assert_allclose(first, second, atol=1e-9)


def test_help_describes_every_parameter(Estimator):
    text = f"{inspect.getdoc(Estimator)} {inspect.getdoc(Estimator.__init__)}"
    assert [name for name in Estimator().get_params() if not re.search(rf"\b{name}\b", text)] == []


def test_fitted_attributes(Estimator):
    model = build(Estimator, 20)
    model.fit(*problem(model))
    assert getattr(model, f"{size_parameter(model)}_") == len(model.dual_coef_) == 20
    assert np.all(model.alpha_ >= 0) and np.isfinite(model.intercept_).all()
    assert not hasattr(model, "coef_")


def test_predicting_leaves_the_model_unchanged(Estimator):
    model = build(Estimator, 20)
    before = joblib.hash(model.fit(*problem(model)))
    for method in ("predict", "decision_function", "predict_proba", "predict_interval", "predict_gradient"):
        if hasattr(model, method):
            getattr(model, method)(GRID)
    assert joblib.hash(model) == before


def test_predictions_are_shaped_like_the_targets(Regressor):
    X, y = problem(Regressor(), 60)
    for target in (y, y[:, None], two_outputs(X, y)):
        assert build(Regressor, 15).fit(X, target).predict(X).shape == target.shape


def test_binary_scores_are_one_column_whose_sign_decides(Classifier):
    X, y = problem(Classifier())
    model = build(Classifier).fit(X, y > 0)
    np.testing.assert_array_equal(model.decision_function(GRID) > 0, model.predict(GRID), strict=True)


def test_from_paper_is_plain_parameter_values(Published):
    params = clone(Published.from_paper(12, random_state=3)).get_params()
    expected = dict(
        n_references=12,
        n_hidden=12,
        random_state=3,
        references="random",
        scaling="minmax",
        fit_intercept=False,
        learn_metric=False,
        calibrate=False,
        weight_scale=1,
        init="least_squares",
        loss="squared" if Published.__name__.endswith("Classifier") else "bisquare",
    )
    is_mlm = Published.__name__.removeprefix("Robust").startswith("MLM")
    expected |= dict(alpha=0, scale_targets=False) if is_mlm else dict(alpha=1e-6, penalty="ridge")
    shared = params.keys() & expected.keys()
    assert {name: params[name] for name in shared} == {name: expected[name] for name in shared}
    assert Published.from_paper(12, alpha=0.5).alpha == 0.5


def test_robust_emlm_is_in_neither_paper():
    assert not hasattr(mlm_nb.RobustEMLMRegressor, "from_paper")


@pytest.mark.parametrize("verbose", [False, True, "auto"])
@pytest.mark.parametrize("name", ["EMLMRegressor", "RobustMLMRegressor", "RobustEMLMRegressor"])
def test_only_verbose_fits_show_a_progress_bar(name, verbose, capsys):
    model = build(getattr(mlm_nb, name), verbose=verbose)
    assert_learned(model.fit(*problem(model)))
    shown = "".join(capsys.readouterr())
    assert re.search(r"\[\d\d:\d\d", shown) if verbose is True else shown == ""


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(("verbose", "patience", "shows"), [("auto", 0, True), ("auto", 1e9, False), (False, 0, False)])
def test_a_terminal_sees_a_long_fit_unasked(verbose, patience, shows, monkeypatch):
    def slow_pass(*arguments, one_pass=ascent.one_pass):
        time.sleep(0.01)
        return one_pass(*arguments)

    monkeypatch.setattr(ascent, "one_pass", slow_pass)
    monkeypatch.setattr(progress, "PATIENCE", patience)
    with contextlib.redirect_stderr(Terminal()) as shown:
        (model := mlm_nb.EMLMRegressor(verbose=verbose)).fit(*problem(model))
    assert ("Learning the metric" in shown.getvalue()) == shows


def test_every_bar_reaches_its_total(Estimator, capsys):
    model = (
        Estimator.from_paper(20, verbose=True) if "RobustMLM" in Estimator.__name__ else build(Estimator, verbose=True)
    )
    model.fit(*problem(model))
    for last in (bar.split("\r")[-1] for bar in capsys.readouterr().err.split("\n") if "steps" in bar):
        assert re.search(r" (\d+)/\1 |: [1-9]\d* steps", last), last
