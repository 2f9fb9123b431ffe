"""`partial_fit`."""

import numpy as np
import pytest
from sklearn.base import clone, is_classifier

from mlm_nb import EMLMClassifier, EMLMRegressor, load, save

from conftest import GRID, assert_close, assert_learned, build, fixed_basis, output, plain, problem, size_parameter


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


def test_the_first_batch_fixes_the_basis_and_later_ones_count(LeastSquares):
    model = build(LeastSquares, 30)
    X, y = problem(model, 1000, noise=0.3)
    first = feed(clone(model), X[:60], y[:60])
    feed(model, X, y, [60, 500])
    fixed = "references_" if hasattr(model, "references_") else "hidden_weights_"
    np.testing.assert_array_equal(getattr(model, fixed), getattr(first, fixed))
    fresh = problem(model, 2000, seed=1, noise=0)
    assert model.score(*fresh) > first.score(*fresh)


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
