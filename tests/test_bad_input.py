"""Bad input gets an error that names its cause."""

import numpy as np
import pandas as pd
import pytest

from conftest import GRID, plain, problem

BAD_PARAMETERS = {
    "n_references": [0, -3, 1.5, "many"],
    "n_hidden": [0, -3, "many"],
    "references": ["nearest", np.ones((4, 2)), np.full((4, 3), np.nan)],
    "weight_scale": [-1, "big"],
    "alpha": [-1, np.nan, "big"],
    "penalty": ["lasso"],
    "learn_metric": ["sometimes"],
    "scaling": ["standard"],
    "solver": ["magic"],
    "loss": ["squared"],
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
    bad_X, bad_y = np.vstack([X[:-1], [0, value, 0]]), np.append(y[:-1], value)
    for arguments in ((bad_X, y), (X, bad_y), (X, y, np.append(np.ones(39), value))):
        with pytest.raises(ValueError, match=cause):
            model.fit(*arguments)
    model.fit(X, y)
    with pytest.raises(ValueError, match=cause):
        model.predict(bad_X)


def test_a_missing_value_in_a_nullable_column(Estimator):
    X, y = problem(Estimator(), 40)
    frame = pd.DataFrame(X, dtype="Float64")
    frame.iloc[3, 1] = pd.NA
    with pytest.raises(ValueError, match="NaN|missing"):
        Estimator().fit(frame, y)


def test_a_text_column(Estimator):
    X, y = problem(Estimator(), 40)
    with pytest.raises((ValueError, TypeError), match="(?i)text|string|numeric"):
        Estimator().fit(pd.DataFrame(X, columns=list("abc")).assign(colour="red"), y)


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


def test_a_masked_input_is_nan(Estimator):
    X, y = problem(Estimator(), 40)
    masked, model = np.ma.masked_greater((100 * X).astype(int), 95), plain(Estimator, 10).fit(X, y)
    for call in (lambda: model.fit(masked, y), lambda: model.predict(masked), lambda: model.predict(list(masked))):
        with pytest.raises(ValueError, match="NaN"):
            call()
