"""Dask arrays and frames, on a cluster of two worker processes on loopback."""

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from distributed import Client, LocalCluster
from sklearn.base import clone

from mlm_nb import EMLMClassifier, EMLMRegressor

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
    X[-1, 0] = np.inf
    with pytest.raises(ValueError, match="infinity"):
        fixed_basis(EMLMRegressor).fit(chunked(X), chunked(y))


def test_robust_models_refuse(Robust):
    with pytest.raises((TypeError, ValueError), match="(?i)dask"):
        Robust().fit(*map(chunked, problem(Robust(), 300)))


COLUMNS = list("abc")
REORDERINGS = {
    "as read": lambda frame: frame,
    "shuffled": lambda frame: frame.shuffle("key"),
    "indexed with ties": lambda frame: frame.set_index("key"),
    "sorted with ties": lambda frame: frame.sort_values("key").reset_index(drop=True),
    "merged": lambda frame: frame.merge(dd.from_dict({"key": range(9), "other": range(9)}, 2), "inner", "key"),
    "filtered to empty parts": lambda frame: frame[frame.number >= 150].shuffle("key"),
}


def table():
    X, y = problem(EMLMRegressor(), 400)
    return pd.DataFrame(X, columns=COLUMNS).assign(y=y, weight=X[:, 0], key=np.arange(400) % 9, number=range(400))


@pytest.mark.parametrize("scheduler", [None, "threads"], ids=["cluster", "threads"])
@pytest.mark.parametrize("reorder", REORDERINGS.values(), ids=REORDERINGS)
def test_the_rows_of_a_frame_stay_together(reorder, scheduler):
    with dask.config.set({"scheduler": scheduler, "dataframe.shuffle.method": "disk"} if scheduler else {}):
        frame = reorder(dd.from_pandas(table(), 4))
        local, model = frame.compute(), fixed_basis(EMLMRegressor)
        lazy = clone(model).fit(frame[COLUMNS], frame.y, sample_weight=frame.weight)
        model.fit(local[COLUMNS], local.y, sample_weight=local.weight)
        assert lazy.score(frame[COLUMNS], frame.y) == pytest.approx(model.score(local[COLUMNS], local.y))
        both = frame.assign(lower=lazy.predict_interval(frame[COLUMNS])[0], mean=lazy.predict(frame[COLUMNS])).compute()
    assert_close(both["mean"], model.predict(both[COLUMNS]), 1e-6)
    assert_close(both["lower"], lazy.predict_interval(both[COLUMNS])[0], 1e-6)


def test_arrays_cut_from_a_source_that_changes_its_order():
    source = chunked(table()[[*COLUMNS, "y"]].to_numpy()[:300]).map_blocks(np.random.permutation)
    model = fixed_basis(EMLMRegressor).fit(source[:, :3], source[:, 3])
    assert_learned(model)
    assert model.score(source[:, :3], source[:, 3]) > 0.9


def test_separate_frames_are_matched_by_an_index_without_ties():
    X, y = dd.from_pandas(table()[COLUMNS], 4), dd.from_pandas(table().y, 4)
    assert_learned(fixed_basis(EMLMRegressor).fit(X, y), pd.DataFrame(GRID, columns=COLUMNS))


@pytest.mark.parametrize("method", ["p2p", "disk"])
@pytest.mark.parametrize("reorder", ["shuffled", "indexed with ties", "merged"])
def test_rows_that_may_have_come_apart_are_refused(reorder, method):
    with dask.config.set({"dataframe.shuffle.method": method} | ({"scheduler": "threads"} if method == "disk" else {})):
        frame = REORDERINGS[reorder](dd.from_pandas(table(), 4))
        X, y = frame[COLUMNS], frame.y
        arrays = X.to_dask_array(lengths=True), y.to_dask_array(lengths=True)
        for pair in [arrays, (X.persist(), y.persist()), (X, y.compute()), (arrays[0], y.compute()), (arrays[0], y)]:
            with pytest.raises(ValueError, match="one Dask frame"):
                fixed_basis(EMLMRegressor).fit(*pair)


def test_masked_chunks_are_missing():
    X, y = problem(EMLMRegressor(), 300)
    for masked in (da.ma.masked_greater(chunked(y), 2), np.ma.masked_greater(y, 2)):
        with pytest.raises(ValueError, match="masked"):
            fixed_basis(EMLMRegressor).fit(chunked(X), masked)


def test_a_subclass_with_a_required_argument_on_a_chunked_xarray():
    class Named(EMLMRegressor):
        def __init__(self, name):
            super().__init__(30)
            self.name = name

    assert_learned(Named("mine").fit(*(xr.DataArray(chunked(part)) for part in problem(EMLMRegressor(), 300))))


@pytest.mark.filterwarnings("error:The number of unique classes")
def test_many_classes_in_small_chunks_are_not_taken_for_real_targets():
    y = np.arange(300) % 60
    X = y[:, None] + np.random.default_rng(0).normal(0, 0.1, (300, 1))
    with dask.config.set(scheduler="synchronous"):
        model = EMLMClassifier(learn_metric=False).fit(da.from_array(X, (50, 1)), da.from_array(y, 50))
    assert model.score(X, y) > 0.9
