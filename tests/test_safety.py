"""Inputs stay as they were, refits are all or nothing, and threads can share a model."""

import inspect
import itertools
import sys
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest

from conftest import GRID, build, output, plain, problem


def is_interrupted(work, at_call):
    """Run `work`, as if Ctrl-C came when the library enters a function for the `at_call`-th time."""
    calls = itertools.count(1)

    def on_event(frame, event, _):
        ours = frame.f_globals.get("__name__", "").startswith("mlm_nb")
        # Python swallows an exception that is raised while it disposes of a generator.
        if event == "call" and ours and not frame.f_code.co_flags & inspect.CO_GENERATOR and next(calls) == at_call:
            raise KeyboardInterrupt

    sys.setprofile(on_event)
    try:
        work()
    except KeyboardInterrupt:
        return True
    finally:
        sys.setprofile(None)
    return False


@pytest.mark.parametrize("scaling", ["robust", None])
def test_inputs_are_neither_modified_nor_shared(Estimator, scaling):
    model = build(Estimator, scaling=scaling)
    X, y = problem(model, 60)
    arrays = X, y, weights, queries = X, y, np.linspace(0.5, 2, 60), GRID.copy()
    before = joblib.hash(arrays)
    expected = output(model.fit(X, y, sample_weight=weights), queries)
    assert joblib.hash(arrays) == before
    for array in arrays:
        array[:] = 0
    np.testing.assert_array_equal(output(model, GRID), expected)


def test_a_failed_refit(Estimator):
    model = plain(Estimator, 10)
    X, y = problem(model, 60)
    earlier = output(model.fit(X, y), GRID)
    with pytest.raises(ValueError):
        model.fit(X[:, :2], y + 1, sample_weight=-np.ones(60))
    np.testing.assert_array_equal(output(model, GRID), earlier)


def test_an_interrupted_refit(Estimator):
    model = build(Estimator, 10)
    X, y = problem(model, 60)
    earlier = output(model.fit(X, y), GRID)
    at_call = 1
    while is_interrupted(lambda: model.fit(X[:, :2], y + 1), at_call):
        np.testing.assert_array_equal(output(model, GRID), earlier)
        at_call *= 3
    assert at_call > 1 and model.n_features_in_ == 2


def test_concurrent_predictions(Estimator):
    model = plain(Estimator)
    model.fit(*problem(model))
    batches = list(np.random.default_rng(0).uniform(size=(16, 5000, 3)))
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda batch: output(model, batch), batches))
    np.testing.assert_allclose(together, [output(model, batch) for batch in batches], rtol=0, atol=1e-9)
