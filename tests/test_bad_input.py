"""Bad input gets an error that names its cause."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from conftest import GRID, plain, problem

BAD_PARAMETERS = {
    "n_references": [0, -3, 1.5, "many"],
    "n_hidden": [0, -3, "many"],
    "references": ["nearest", np.ones((4, 2)), np.full((4, 3), np.nan)],
    "weight_scale": [-1, "big"],
    "alpha": [-1, np.nan, "big", [0.1, 0.2]],
    "penalty": ["lasso"],
    "learn_metric": ["sometimes"],
    "scaling": ["standard"],
    "solver": ["magic"],
    "loss": ["hinge"],
    "categorical_features": ["all", [7], ["colour"]],
    "init": ["zeros"],
    "calibrate": ["yes"],
    "fit_intercept": ["yes"],
    "class_weight": ["equal"],
    "max_iter": [-1, 2.5],
    "tol": [-1],
}


@pytest.mark.parametrize(("value", "cause"), [(np.nan, "NaN"), (np.inf, "(?i)inf")])
def test_values_that_are_not_finite(Estimator, value, cause):
    model = plain(Estimator, 10)
    X, y = problem(model, 40)
    for arguments in ((X, np.append(y[:-1], value)), (X, y, np.append(np.ones(39), value))):
        with pytest.raises(ValueError, match=cause):
            model.fit(*arguments)


@pytest.mark.parametrize(
    "form", [np.asarray, sparse.csr_array, lambda X: X.astype(str)], ids=["array", "sparse", "text"]
)
def test_an_infinite_input_is_located(Estimator, form):
    model = plain(Estimator, 10)
    X, y = problem(model, 40)
    model.fit(X, y)
    X[3, 0], X[7, 1] = np.nan, -np.inf
    for call in (lambda: model.fit(form(X), y), lambda: model.predict(form(X))):
        with pytest.raises(ValueError, match="infinity in column 1, row 7"):
            call()


@pytest.mark.parametrize("good", [np.linspace(0, 1, 40), pd.date_range("2020", periods=40)], ids=["numbers", "dates"])
def test_stray_text_is_located(Estimator, good):
    frame, y = pd.DataFrame({"a": np.arange(40), "weight": good.astype(str)}), problem(Estimator(), 40)[1]
    model = plain(Estimator, 10).fit(frame, y)
    frame.loc[5, "weight"] = "unknown"
    for call in (lambda: model.fit(frame, y), lambda: model.predict(frame)):
        with pytest.raises(ValueError, match="'weight' .* 'unknown' in row 5"):
            call()


def test_numbers_where_dates_were(Estimator):
    frame, y = pd.DataFrame({"day": pd.date_range("2020", periods=40)}), problem(Estimator(), 40)[1]
    with pytest.raises(ValueError, match="'day' holds dates"):
        plain(Estimator, 10).fit(frame, y).predict(frame.astype("int64"))


@pytest.mark.parametrize("columns", ["abz", "cba"], ids=["renamed", "reordered"])
def test_other_columns_at_predict(Estimator, columns):
    X, y = problem(Estimator(), 40)
    model = plain(Estimator, 10).fit(pd.DataFrame(X, columns=list("abc")), y)
    for method in ("predict", "decision_function", "predict_proba", "predict_interval", "predict_gradient"):
        if hasattr(model, method):
            with pytest.raises(ValueError, match="(?i)feature names"):
                getattr(model, method)(pd.DataFrame(GRID, columns=list(columns)))


@pytest.mark.parametrize(
    "weights", [np.append(np.ones(39), -1), np.zeros(40), np.ones(39)], ids=["negative", "all zero", "too few"]
)
def test_bad_weights(Estimator, weights):
    with pytest.raises(ValueError, match="(?i)weight"):
        Estimator().fit(*problem(Estimator(), 40), sample_weight=weights)


def test_bad_parameters_are_named(Estimator):
    X, y = problem(Estimator(), 40)
    for name in sorted(BAD_PARAMETERS.keys() & Estimator().get_params().keys()):
        for value in BAD_PARAMETERS[name]:
            with pytest.raises((ValueError, TypeError), match=name):
                Estimator(**{name: value}).fit(X, y)


@pytest.mark.parametrize("part", ["y", "sample_weight"])
def test_masked_targets_and_weights_are_missing(Estimator, part):
    X, y = problem(Estimator(), 40)
    given = {"y": y, "sample_weight": np.ones(40)}
    model = plain(Estimator, 10).fit(X, np.ma.array(y, mask=False))
    given[part] = np.ma.array(given[part], mask=np.arange(40) == 3)
    for method in (model.fit, model.score):
        with pytest.raises(ValueError, match=f"{part} has 1 masked"):
            method(X, **given)
