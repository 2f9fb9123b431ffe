"""`partial_fit`."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.metrics import root_mean_squared_error, zero_one_loss

from mlm_nb import ELMRegressor, EMLMClassifier, EMLMRegressor, MLMClassifier, MLMRegressor, defaults, load, save

from conftest import (
    GRID,
    assert_close,
    assert_learned,
    build,
    fixed_basis,
    output,
    plain,
    problem,
    signal,
    size_parameter,
)


def feed(model, X, y, cuts=(), sample_weight=None, solve=True):
    """Give `model` the rows in batches that start at `cuts`. The last batch always solves."""
    classes = {"classes": [0, 1, 2]} if is_classifier(model) else {}
    for rows in np.split(np.arange(len(X)), cuts):
        weights = None if sample_weight is None else sample_weight[rows]
        model.partial_fit(X[rows], y[rows], sample_weight=weights, solve=solve or rows[-1] == len(X) - 1, **classes)
    return model


@pytest.mark.parametrize("solve", [True, False])
@pytest.mark.parametrize("cuts", [[], [50, 100], [1, 2, 5, 149]], ids=["one batch", "even", "uneven"])
def test_any_batching_gives_the_one_shot_fit(Linear, cuts, solve):
    model = fixed_basis(Linear)
    X, y = problem(model)
    order = np.argsort(y)  # so that early batches miss classes, and have another mean
    X, y, weights = X[order], y[order], np.random.default_rng(0).uniform(0.1, 3, len(X))
    expected = output(clone(model).fit(X, y, sample_weight=weights), GRID)
    assert_close(output(feed(model, X, y, cuts, weights, solve), GRID), expected, 1e-6)


def test_a_steady_stream_keeps_its_basis_and_later_rows_count(LeastSquares):
    model = build(LeastSquares, 30, calibrate=False)
    X, y = problem(model, 30_000, noise=0.25)
    early = feed(clone(model), X[:4500], y[:4500])
    feed(model, X, y, [4500, 5000, 20_000])
    fixed = "references_" if hasattr(model, "references_") else "hidden_weights_"
    np.testing.assert_array_equal(getattr(model, fixed), getattr(early, fixed))
    fresh = problem(model, 5000, seed=1, noise=0)
    assert model.score(*fresh) > early.score(*fresh) - 0.02 * is_classifier(model)
    assert model._fit.summary.weight() == pytest.approx(30_000)


ORDERS = {
    "sorted by a column": lambda X, y: X[:, 0],
    "spreading out": lambda X, y: np.abs(X - 0.5).max(axis=1),
    "closing in": lambda X, y: -np.linalg.norm(X - 0.5, axis=1),
    "sorted by the target": lambda X, y: y,
}


@pytest.mark.parametrize("order", ORDERS)
def test_the_basis_follows_the_rows_in_bounded_memory(LeastSquares, order, monkeypatch):
    monkeypatch.setattr(defaults, "FEWEST_KEPT", 1000)
    model = build(LeastSquares, 60, calibrate=False)
    model = model.set_params(learn_metric=False) if "learn_metric" in model.get_params() else model
    X, y = problem(model, 6000, noise=0.2)
    rows, (queries, truth) = np.argsort(ORDERS[order](X, y), kind="stable"), problem(model, 5000, seed=1, noise=0)
    half = len(pickle.dumps(feed(model, X[rows[:3000]], y[rows[:3000]], range(300, 3000, 300))))
    feed(model, X[rows[3000:]], y[rows[3000:]], range(300, 3000, 300))
    loss = zero_one_loss if is_classifier(model) else root_mean_squared_error
    # MLM fits distances between targets, and estimated targets lie closer together than noisy ones.
    allowed = 2 if (LeastSquares, order) == (MLMRegressor, "sorted by the target") else 1.5
    assert loss(truth, model.predict(queries)) < allowed * loss(truth, clone(model).fit(X, y).predict(queries))
    assert len(pickle.dumps(model)) < 1.3 * half


@pytest.mark.parametrize("solve", [True, False])
def test_the_learned_metric_follows_a_sorted_stream(solve):
    X, y = problem(EMLMRegressor(), 1200, noise=0.1)
    rows = np.argsort(X[:, 0])
    stream = feed(EMLMRegressor(), X[rows], y[rows], range(200, 1200, 200), solve=solve)
    errors = [np.std(model.predict(GRID) - signal(GRID)) for model in (stream, EMLMRegressor().fit(X, y))]
    assert errors[0] < 1.5 * errors[1] and stream.n_references_ == 1024


def log_of(n_rows, level, seed):
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame({"x": rng.random(n_rows), "site": level, "id": [f"r{seed}-{i}" for i in range(n_rows)]})
    return rows, rows.x + 3.0 * "abcd".index(level)


@pytest.mark.parametrize("Model", [EMLMRegressor, MLMRegressor, ELMRegressor])
def test_new_levels_count_and_identifiers_do_not_pile_up(Model, monkeypatch, tmp_path):
    monkeypatch.setattr(defaults, "FEWEST_KEPT", 500)
    model, sizes = build(Model, 40), []
    for seed, level in enumerate("aabbccd"):
        sizes.append(len(pickle.dumps(model.partial_fit(*log_of(40 if level == "d" else 400, level, seed))._schema)))
    for level in "abcd":
        queries, truth = log_of(50, level, 99)
        assert np.abs(model.predict(queries) - truth).mean() < 0.3
    assert sizes[-1] < 1.01 * sizes[2]


@pytest.mark.parametrize("cut", [300, 900, 1500])
def test_a_saved_drifting_stream_goes_on_as_the_unsaved_one(LeastSquares, cut, monkeypatch, tmp_path):
    monkeypatch.setattr(defaults, "FEWEST_KEPT", 400)
    model = LeastSquares(30, calibrate=False)  # and no seed
    X, y = problem(model, 2100)
    X, y = X[rows := np.argsort(X[:, 0])], y[rows]
    save(
        feed(model, X[:cut], y[:cut], range(300, cut, 300)).partial_fit(X[cut:][:99], y[cut:][:99], solve=False),
        tmp_path / "a",
    )
    ends = [output(feed(each, X[cut + 99 :], y[cut + 99 :], [300]), GRID) for each in (load(tmp_path / "a"), model)]
    assert_close(*ends, 1e-9)


def test_many_labels_that_arrive_one_by_one(monkeypatch):
    monkeypatch.setattr(defaults, "FEWEST_KEPT", 500)
    x = np.linspace(0, 1, 2000)[:, None]
    labels, model = np.c_[x < 0.4, x > 0.3, x > 0.8].astype(int), MLMClassifier(40)
    for rows in np.split(np.arange(2000), 5):
        model.partial_fit(x[rows], labels[rows])
    assert model.score(x, labels) > 0.9


def test_a_column_that_is_constant_in_the_first_batch_counts_later(LeastSquares):
    X = np.random.default_rng(0).uniform(size=(1500, 3))
    X[:100, 2] = 0
    model, values = build(LeastSquares), X[:, 0] + 2 * X[:, 2]
    y = np.digitize(values, [0.5, 1.5]) if is_classifier(model) else values
    feed(model, X[:1000], y[:1000], [100, 500])
    assert model.score(X[1000:], y[1000:]) > 0.75  # without that column: R² of 0.2, accuracy of 0.55


def test_small_first_batches_wait_for_a_full_basis(LeastSquares):
    model = build(LeastSquares, 30)
    assert_learned(feed(model, *problem(model, 300), [1, 2, 5, 12, 80]))
    assert getattr(model, f"{size_parameter(model)}_") == 30


@pytest.mark.parametrize("penalty", ["ridge", "smooth"])
def test_rows_that_waited_are_not_lost(penalty):
    model = plain(EMLMRegressor, penalty=penalty)
    X, y = problem(model)
    feed(model, X, y, [1, 2, 5, 12, 80])
    one_shot = clone(model).set_params(references=model.references_).fit(X, y)
    assert_close(model.predict(GRID), one_shot.predict(GRID), 1e-6)


def test_a_rejected_batch_leaves_the_stream_as_it_was(LeastSquares):
    model = build(LeastSquares, 30)
    X, y = problem(model)
    expected = output(feed(clone(model), X, y, [100]), GRID)
    before = output(feed(model, X[:100], y[:100]), GRID)
    bad_target = np.append(y[:-1], 9 if is_classifier(model) else np.nan)
    for batch in (
        dict(X=np.vstack([X[:-1], np.full(3, np.inf)]), y=y),
        dict(X=X[:, :2], y=y),
        dict(X=X, y=bad_target),
        dict(X=X, y=y, sample_weight=-np.ones(len(X))),
    ):
        with pytest.raises(ValueError):
            model.partial_fit(**batch)
        np.testing.assert_array_equal(output(model, GRID), before)
    assert_close(output(model.partial_fit(X[100:], y[100:]), GRID), expected, 1e-9)


@pytest.mark.parametrize("cut", [10, 100], ids=["still waiting", "under way"])
def test_a_saved_stream_goes_on_learning(LeastSquares, cut, tmp_path):
    model = build(LeastSquares, 30)
    X, y = problem(model)
    save(feed(model, X[:cut], y[:cut]), tmp_path / "stream.npz")
    resumed = load(tmp_path / "stream.npz").partial_fit(X[cut:], y[cut:])
    assert_close(output(resumed, GRID), output(model.partial_fit(X[cut:], y[cut:]), GRID), 1e-9)


def test_after_a_small_fit_it_continues_exactly(Linear):
    model = fixed_basis(Linear)
    X, y = problem(model)
    continued = clone(model).fit(X[:100], y[:100]).partial_fit(X[100:], y[100:])
    assert_close(output(continued, GRID), output(model.fit(X, y), GRID), 1e-6)


def test_after_a_default_fit_it_remembers_or_says_how_to_stream(LeastSquares):
    model = build(LeastSquares)
    X, y = problem(model)
    model.fit(X[:-3], y[:-3])
    try:
        model.partial_fit(X[-3:], y[-3:])
    except ValueError as error:
        assert "partial_fit" in str(error)
    assert_learned(model)


def test_the_first_batch_must_name_the_classes():
    with pytest.raises(ValueError, match="classes"):
        EMLMClassifier().partial_fit(*problem(EMLMClassifier()))


def test_robust_models_do_not_stream(Robust):
    assert not hasattr(Robust(), "partial_fit")
