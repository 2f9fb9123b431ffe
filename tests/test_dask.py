"""Dask arrays, on a cluster of two worker processes on loopback."""

import dask
import dask.array as da
import numpy as np
import pytest
from distributed import Client, LocalCluster
from sklearn.base import clone

from mlm_nb import EMLMRegressor

from conftest import (
    GRID,
    assert_close,
    assert_learned,
    build,
    fixed_basis,
    output,
    plain,
    problem,
    two_outputs,
    with_peak_memory,
)

CHUNKS = {"even": (100, 100, 100), "uneven and empty": (0, 1, 0, 240, 59, 0)}


@pytest.fixture(scope="module", autouse=True)
def cluster():
    # Without a dashboard the scheduler still serves health checks, by default on a fixed port.
    no_dashboard = dict(dashboard_address=None, scheduler_kwargs={"dashboard_address": "127.0.0.1:0"})
    with LocalCluster(n_workers=2, threads_per_worker=1, processes=True, host="127.0.0.1", **no_dashboard) as workers:
        with Client(workers):
            yield


def chunked(array, rows=CHUNKS["even"]):
    return da.from_array(array, chunks=(rows, *array.shape[1:]))


@pytest.mark.parametrize("rows", CHUNKS.values(), ids=CHUNKS)
def test_the_model_is_the_in_memory_one(Linear, rows):
    model = fixed_basis(Linear)
    X, y = problem(model, 300)
    order = np.argsort(y)  # so that blocks miss classes, and differ in their means
    X, y, weights = X[order], y[order], np.random.default_rng(0).uniform(0.1, 3, 300)
    on_cluster = clone(model).fit(chunked(X, rows), chunked(y, rows), sample_weight=chunked(weights, rows))
    assert_close(output(on_cluster, GRID), output(model.fit(X, y, sample_weight=weights), GRID), 1e-6)


@pytest.mark.parametrize("scheduler", ["synchronous", "threads"])
def test_other_schedulers_and_chunks_that_do_not_line_up(scheduler):
    model = fixed_basis(EMLMRegressor)
    X, y = problem(model, 300)
    Y = two_outputs(X, y)
    with dask.config.set(scheduler=scheduler):
        lazy = clone(model).fit(da.from_array(X, chunks=(70, 2)), da.from_array(Y, chunks=(110, 1)))
        predicted = lazy.predict(da.from_array(GRID, chunks=(80, 1))).compute()
    assert_close(predicted, model.fit(X, Y).predict(GRID), 1e-6)


def test_default_models_learn_and_predict_lazily(LeastSquares):
    model = build(LeastSquares)
    assert_learned(model.fit(*map(chunked, problem(model, 300))))
    lazy = model.predict(chunked(GRID, CHUNKS["uneven and empty"]))
    assert isinstance(lazy, da.Array) and lazy.shape == (len(GRID),)
    np.testing.assert_allclose(lazy.compute(), model.predict(GRID), atol=1e-7)


def test_the_rows_are_not_gathered():
    X = da.random.default_rng(0).random((2_000_000, 10), chunks=(200_000, 10))
    model, peak = with_peak_memory(lambda: plain(EMLMRegressor, 20).fit(X, X[:, 0]))
    assert peak < X.nbytes / 2
    queries = np.random.default_rng(0).random((200, 10))
    assert model.score(queries, queries[:, 0]) > 0.8


def test_a_bad_block_is_reported():
    X, y = problem(EMLMRegressor(), 300)
    X[-1, 0] = np.nan
    with pytest.raises(ValueError, match="NaN"):
        fixed_basis(EMLMRegressor).fit(chunked(X), chunked(y))


def test_robust_models_refuse(Robust):
    with pytest.raises((TypeError, ValueError), match="(?i)dask"):
        Robust().fit(*map(chunked, problem(Robust(), 300)))
