"""Awkward but valid data gives a right model, with default settings."""

from functools import cache

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xarray as xr
from scipy import sparse
from sklearn.base import is_classifier
from sklearn.metrics import balanced_accuracy_score, r2_score

from mlm_nb import EMLMClassifier

from conftest import (
    GRID,
    assert_close,
    assert_learned,
    build,
    output,
    problem,
    signal,
    solver_tolerance,
    targets,
    two_outputs,
)

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

# Each of these holds the same whole numbers from 0 to 255, or the same in other units.
FORMS = {
    "float32": lambda X: X.astype(np.float32),
    "int64": lambda X: X.astype(np.int64),
    "uint8": lambda X: X.astype(np.uint8),
    "read-only": lambda X: np.broadcast_to(X, X.shape),
    "Fortran order": np.asfortranarray,
    "strided": lambda X: X[::-1].repeat(2, axis=1)[::-1, ::2],
    "sparse": sparse.csr_array,
    "nullable pandas": lambda X: pd.DataFrame(X, columns=list("abc")).astype({"a": "Int64", "b": "Float64"}),
    "polars": lambda X: pl.DataFrame(X, schema=list("abc"), orient="row"),
    "xarray": xr.DataArray,
    "masked nowhere": np.ma.array,
    "timestamps": lambda X: X + [1.7e9, 0, 0],
    "1e-150": lambda X: X * 1e-150,
    "1e150": lambda X: X * 1e150,
}
LABELS = {
    "1 and 2": lambda high: np.where(high, 2, 1),
    "-1 and 1": lambda high: np.where(high, 1, -1),
    "booleans": lambda high: high,
    "strings": lambda high: np.where(high, "a", "longer"),
    "categorical": lambda high: pd.Series(np.where(high, "b", "a"), dtype=pd.CategoricalDtype(["unused", "b", "a"])),
    "nullable": lambda high: pd.Series(np.where(high, 2, 1), dtype="Int64"),
    "polars": lambda high: pl.Series(np.where(high, "yes", "no")),
}
BYTE_GRID = np.round(255 * GRID)


def byte_problem(Estimator):
    X, y = problem(Estimator(), 60, noise=0.1)
    return np.round(255 * X), y


@cache
def baseline(Estimator):
    """The default model's output on BYTE_GRID, from plain float64 arrays."""
    return output(build(Estimator).fit(*byte_problem(Estimator)), BYTE_GRID)


# Inputs


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_the_form_of_the_input_does_not_matter(Estimator, form):
    X, y = byte_problem(Estimator)
    model = build(Estimator).fit(form(X), y)
    assert_close(output(model, form(BYTE_GRID)), baseline(Estimator), solver_tolerance(model))


def test_zero_weights_equal_dropping_the_rows(Estimator):
    X, y = byte_problem(Estimator)
    places = [0, 0, 20, 60]
    junk = np.array([[1e6, 0, 0], X[3], [100, 100, 100], [-1e6, 5, 5]])
    X, y = np.insert(X, places, junk, axis=0), np.insert(y, places, 0 if is_classifier(Estimator()) else 1e6)
    model = build(Estimator).fit(X, y, sample_weight=np.insert(np.ones(60), places, 0))
    assert_close(output(model, BYTE_GRID), baseline(Estimator), solver_tolerance(model))


@pytest.mark.parametrize("gap", [0, 1e-9], ids=["duplicates", "near-duplicates"])
@pytest.mark.parametrize("conflict", [False, True], ids=["equal", "conflicting"])
def test_repeated_rows(Estimator, gap, conflict):
    model = build(Estimator)
    X, y = problem(model, 100)
    copies = [y, y, y]
    if conflict:  # the majority, or the mean, is still right
        copies = [(y + 1) % 3, y, y] if is_classifier(model) else [y + 0.2, y - 0.2, y]
    assert_learned(model.fit(np.vstack([X, X + gap, X - gap]), np.concatenate(copies)))


def test_constant_columns(Estimator):
    def padded(X):
        return np.insert(X, [0, 2, 3], [0, 0.1, 1e9], axis=1)

    X, y = problem(Estimator())
    assert_learned(build(Estimator).fit(padded(X), y), padded(GRID))


@pytest.mark.parametrize("scaling", ["robust", "minmax"])
@pytest.mark.parametrize(("dtype", "level"), [(np.float64, 1), (np.float64, 0), (np.float64, 1e9), (np.float32, 1)])
def test_a_column_that_is_constant_but_for_rounding_is_ignored(Estimator, scaling, dtype, level):
    def padded(X):
        parts = np.random.default_rng(len(X)).random((len(X), 9), dtype)
        ones = (parts / parts.sum(axis=1, keepdims=True)).sum(axis=1)
        return np.column_stack([X, level * ones if level else ones - 1])

    X, y = problem(Estimator(), 60)
    with_column, without = (build(Estimator, 20, scaling=scaling) for _ in range(2))
    assert np.ptp(padded(X)[:, -1]) > 0
    actual = output(with_column.fit(padded(X), y), padded(GRID) + [0, 0, 0, 1e-7])
    assert_close(actual, output(without.fit(np.column_stack([X, np.zeros(60)]), y), padded(GRID)), 1e-9)


def test_all_columns_constant(Estimator):
    model, X = build(Estimator), np.full((41, 3), 0.1)
    y, typical = (np.minimum(np.arange(41) % 4, 2), 2) if is_classifier(model) else (np.linspace(4, 6, 41), 5)
    np.testing.assert_allclose(model.fit(X, y).predict(X[:2]), typical, atol=0.05)


def test_more_features_than_rows(Estimator):
    rng, model = np.random.default_rng(0), build(Estimator)
    hidden = rng.uniform(-1, 1, (250, 2))
    X = hidden @ rng.normal(size=(2, 200)) + rng.normal(0, 0.01, (250, 200))
    y = hidden[:, 0] > 0 if is_classifier(model) else hidden[:, 0]
    assert model.fit(X[:50], y[:50]).score(X[50:], y[50:]) > 0.8


@pytest.mark.parametrize("n_rows", [1, 2, 3])
def test_one_to_three_rows(Estimator, n_rows):
    model, X, y = build(Estimator), np.eye(n_rows, 3), np.arange(n_rows) + 5
    predicted = model.fit(X, y).predict(X)
    if is_classifier(model):
        np.testing.assert_array_equal(predicted, y)
    else:  # so few rows justify anything between their mean and themselves
        assert np.all(np.abs(predicted - y) <= np.abs(y.mean() - y) + 0.1 * (n_rows - 1) + 1e-9)


@pytest.mark.parametrize("value", [1e6, -1e12])
def test_one_wild_cell_does_not_flatten_its_column(Estimator, value):
    X, y = problem(Estimator())
    X[7, 0] = value
    assert_learned(build(Estimator).fit(X, y))


def test_rows_sorted_by_target(Estimator):
    X, y = problem(Estimator(), 200)
    order = np.argsort(y)
    assert_learned(build(Estimator, 40).fit(X[order], y[order]))


# Targets


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("value", [0, 0.1, 1e9 + 0.1])
def test_a_constant_target(Regressor, value, weighted):
    X, _ = problem(Regressor(), 40)
    model = build(Regressor).fit(X, np.full(40, value), sample_weight=X[:, 0] + 0.1 if weighted else None)
    np.testing.assert_allclose(model.predict(GRID), value, rtol=1e-12, atol=1e-12)


def test_a_constant_column_among_the_targets(Regressor):
    X, y = problem(Regressor())
    predicted = build(Regressor).fit(X, np.column_stack([y, np.full(len(y), 0.1)])).predict(GRID)
    assert r2_score(signal(GRID), predicted[:, 0]) > 0.9
    np.testing.assert_allclose(predicted[:, 1], 0.1, rtol=1e-9)


@pytest.mark.parametrize(("scale", "shift"), [(1, 1e9), (1e-150, 0), (1e150, 0)])
def test_targets_of_extreme_size(Regressor, scale, shift):
    X, y = byte_problem(Regressor)
    model = build(Regressor).fit(X, y * scale + shift)
    assert_close((model.predict(BYTE_GRID) - shift) / scale, baseline(Regressor), solver_tolerance(model))


def test_outputs_in_very_different_units(Regressor):
    X, y = problem(Regressor())
    predicted = build(Regressor).fit(X, two_outputs(X, y) * [1e-8, 1e8]).predict(GRID) / [1e-8, 1e8]
    assert r2_score(two_outputs(GRID, signal(GRID)), predicted, multioutput="raw_values").min() > 0.9


# Labels


@pytest.mark.parametrize("encode", LABELS.values(), ids=LABELS)
def test_any_labels(Classifier, encode):
    X, y = problem(Classifier(), 100)
    model, truth = build(Classifier).fit(X, encode(y > 0)), np.array(list(encode(targets(Classifier(), GRID) > 0)))
    assert list(model.classes_) == sorted(set(truth))
    assert np.mean(model.predict(GRID) == truth) > 0.85


def test_a_class_with_one_member(Classifier):
    X, y = problem(Classifier())
    y[0] = 3
    model = build(Classifier).fit(X, y)
    assert_learned(model)
    assert list(model.classes_) == [0, 1, 2, 3]
    assert model.predict_proba(GRID)[:, 3].mean() < 0.1


def test_balanced_class_weights_under_an_imbalance_of_1_to_100(Classifier):
    rng = np.random.default_rng(0)
    y, y_test = np.arange(808) < 8, np.arange(1000) < 500
    X, X_test = (rng.normal(size=(len(rare), 2)) + 2 * rare[:, None] for rare in (y, y_test))
    model = build(Classifier, class_weight="balanced").fit(X, y)
    assert balanced_accuracy_score(y_test, model.predict(X_test)) > 0.75  # the best possible is 0.92


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("learn_metric", ["auto", "full"])
def test_a_metric_is_learned_when_one_class_has_one_row(learn_metric):
    X, y = np.random.default_rng(0).normal(size=(60, 4)), np.arange(60) == 0
    assert EMLMClassifier(learn_metric=learn_metric).fit(X, y).decision_function(X).argmax() == 0
