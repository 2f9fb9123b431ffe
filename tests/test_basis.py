"""How references and hidden units are chosen."""

import dask.array as da
import numpy as np
import pytest
from scipy.spatial.distance import cdist

from mlm_nb import EMLMRegressor, RobustEMLMClassifier, RobustEMLMRegressor, defaults
from mlm_nb.data.rows import Rows
from mlm_nb.data.sample import draw_rows

from conftest import GRID, assert_close, assert_learned, build, output, plain, problem

METHODS = pytest.mark.parametrize("method", ["maximin", "random"])


@METHODS
def test_references_are_rows_and_a_prefix_of_the_next_size(DistanceBased, method):
    X, y = problem(DistanceBased())
    X = 100 * X + 7
    small, large = (plain(DistanceBased, size, references=method, scaling="robust").fit(X, y) for size in (15, 16))
    np.testing.assert_array_equal(small.reference_indices_, large.reference_indices_[:15])
    np.testing.assert_allclose(large.references_, X[large.reference_indices_])


def test_hidden_units_are_uniform_and_a_prefix_of_the_next_size(ELM):
    X, y = problem(ELM())
    small, large = (ELM.from_paper(size, random_state=0).fit(X, y).hidden_weights_ for size in (50, 51))
    assert large.shape == (51, 4)
    np.testing.assert_array_equal(small, large[:50])
    np.testing.assert_allclose(np.quantile(large, [0, 0.25, 0.5, 0.75, 1]), [-1, -0.5, 0, 0.5, 1], atol=0.2)
    assert np.abs(large).max() <= 1


def test_the_seed_changes_a_random_basis(Published):
    X, y = problem(Published())
    first, second = (output(Published.from_paper(6, random_state=seed).fit(X, y), GRID) for seed in (0, 1))
    assert np.abs(first - second).max() > 1e-3


@METHODS
@pytest.mark.parametrize(("size", "expected"), [(1, 1), (10, 10), (0.25, 10), (1.0, 40), (1000, 40)])
def test_size_counts_distinct_rows_with_positive_weight(DistanceBased, method, size, expected):
    X, y = (np.concatenate([part, part]) for part in problem(DistanceBased(), 50))
    weights = np.tile(np.arange(50) >= 10, 2).astype(float)
    model = plain(DistanceBased, size, references=method).fit(X, y, sample_weight=weights)
    assert model.n_references_ == len(np.unique(model.references_, axis=0)) == expected
    assert weights[model.reference_indices_].all()


def test_each_maximin_reference_is_the_row_farthest_from_those_before():
    X, y = problem(EMLMRegressor())
    chosen = plain(EMLMRegressor, 20, references="maximin").fit(X, y).reference_indices_
    farthest = np.minimum.accumulate(cdist(X, X[chosen]), axis=1).argmax(axis=0)
    np.testing.assert_array_equal(chosen[1:], farthest[:-1])


def test_given_references_override_the_size_and_lose_their_repeats(EMLM):
    points = np.random.default_rng(3).uniform(size=(40, 3))
    model = build(EMLM, 5, references=np.vstack([points, points[:3]]))
    assert_learned(model.fit(*problem(model)))
    np.testing.assert_allclose(model.references_, points)


def test_min_max_scaling_drops_constant_columns(Published):
    X, y = problem(Published())
    narrow = Published.from_paper(8, random_state=0).fit(X, y)
    wide = Published.from_paper(8, random_state=0).fit(np.insert(X, 1, 5.0, axis=1), y)
    assert_close(output(wide, np.insert(GRID, 1, -40.0, axis=1)), output(narrow, GRID), 1e-6)


@pytest.mark.parametrize("container", [np.asarray, da.from_array])
def test_more_rows_cost_a_wiggly_function_no_references(monkeypatch, container):
    monkeypatch.setattr("mlm_nb.data.sample.SAMPLE_ROWS", 1500)
    small = {"ALL_ROWS": 150, "FEWEST_REFERENCES": 100, "TRIED_REFERENCES": (64,), "MANY_REFERENCES": 300}
    for name, value in (small | {"MOST_REFERENCES": 600}).items():
        monkeypatch.setattr(defaults, name, value)
    rng = np.random.default_rng(0)
    X, errors = rng.random((9000, 2)), []
    y = np.sin(15 * X).prod(axis=1) + rng.normal(0, 0.02, 9000)
    for n in 1400, 8000:
        model = EMLMRegressor(learn_metric=False).fit(container(X[:n]), container(y[:n]))
        errors.append(np.std(model.predict(X[8000:]) - y[8000:]))
        lower, upper = model.predict_interval(X[8000:])
        assert model.n_references_ == 600 and 0.85 < np.mean((lower < y[8000:]) & (y[8000:] < upper)) < 0.95
        np.testing.assert_array_equal(model.references_, X[model.reference_indices_])
    assert model.reference_indices_.max() > 1500 and errors[1] < 1.05 * errors[0]

    drawn = draw_rows(Rows(X[:8000], y[:8000], np.ones(8000)), 2, 0)[0]
    on_sample = EMLMRegressor(references=model.references_, alpha=model.alpha_, learn_metric=False)
    assert_close(on_sample.fit(drawn.X, drawn.y).predict(X[8000:]), model.predict(X[8000:]), 0.01)


@pytest.mark.parametrize("Robust", [RobustEMLMRegressor, RobustEMLMClassifier])
def test_robust_models_judge_all_rows_and_keep_their_references(monkeypatch, Robust):
    monkeypatch.setattr("mlm_nb.data.sample.SAMPLE_ROWS", 1000)
    small = {"ALL_ROWS": 150, "FEWEST_REFERENCES": 400, "TRIED_REFERENCES": (64,), "MANY_REFERENCES": 300}
    for name, value in (small | {"MOST_REFERENCES": 400, "MOST_DISTANCES": 2**16, "LEAST_REFERENCES": 64}).items():
        monkeypatch.setattr(defaults, name, value)
    rng = np.random.default_rng(0)
    X, bad = rng.random((3500, 2)), rng.random(2500) < 0.1
    truth, classify = np.sin(7 * X).prod(axis=1), Robust is RobustEMLMClassifier
    y = (truth[:2500] > 0) ^ bad if classify else truth[:2500] + rng.normal(0, 0.02, 2500) + 3 * bad
    model = Robust(learn_metric=False).fit(X[:2500], y)
    assert model.n_references_ == 400 and np.mean(model.outlier_mask_ == bad) > 0.95
    np.testing.assert_array_equal(model.references_, X[model.reference_indices_])
    if classify:
        assert model.score(X[2500:], truth[2500:] > 0) > 0.93
    else:
        lower, upper = model.predict_interval(X[2500:])
        new = truth[2500:] + rng.normal(0, 0.02, 1000)
        assert np.std(model.predict(X[2500:]) - new) < 0.03 and 0.85 < np.mean((lower < new) & (new < upper)) < 0.95


def test_intervals_of_a_quiet_iterative_fit_are_not_too_wide():
    rng = np.random.default_rng(0)
    X = rng.random((5000, 2))
    y = np.sin(3 * X[:, 0]) * X[:, 1] + rng.normal(0, 3e-4, 5000)
    model = EMLMRegressor(600, learn_metric=False, alpha=1e-7, solver="iterative").fit(X[:4000], y[:4000])
    lower, upper = model.predict_interval(X[4000:])
    assert model.solver_ == "iterative" and 0.86 < np.mean((lower <= y[4000:]) & (y[4000:] <= upper)) < 0.94


def test_more_noise_free_rows_give_more_digits():
    X, errors = np.random.default_rng(0).random((1300, 3)), []
    y = np.sin(3 * X[:, 0]) + X[:, 1] * X[:, 2]
    for n in 100, 300:
        errors.append(np.std(EMLMRegressor().fit(X[:n], y[:n]).predict(X[300:]) - y[300:]))
    assert errors[1] < errors[0] / 2


@pytest.mark.parametrize("size", [1100, 1600])
@pytest.mark.parametrize("container", [np.asarray, da.from_array])
def test_many_noise_free_rows_lose_no_digits_to_least_squares(monkeypatch, container, size):
    monkeypatch.setattr(defaults, "POOL_ROWS", 300)
    monkeypatch.setattr(defaults, "PILOT_ROWS", 300)
    X = np.random.default_rng(0).random((4000, 3))
    y = np.sin(3 * X[:, 0]) + X[:, 1] * X[:, 2]
    model = EMLMRegressor(size).fit(container(X[:3000]), container(y[:3000]))
    lower, upper = model.predict_interval(X[3000:])
    assert np.std(model.predict(X[3000:]) - y[3000:]) < 2e-5 * y.std()
    assert 0.85 < np.mean((lower <= y[3000:]) & (y[3000:] <= upper)) < 0.95
