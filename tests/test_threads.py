"""BLAS never runs wide symmetric products or threads of its own inside a fit."""

import numpy as np
import pytest
from threadpoolctl import ThreadpoolController, threadpool_info, threadpool_limits

from mlm_nb import ELMRegressor, EMLMRegressor
from mlm_nb.kernels.distances import Distances
from mlm_nb.linalg import cholesky, threads
from mlm_nb.linalg.products import add_gram

from conftest import GRID, assert_close, build, output, problem


def blas_threads():
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


def test_blas_has_one_thread_during_a_fit_and_gets_the_others_back(monkeypatch):
    before, seen, evaluate = blas_threads(), set(), Distances.matrix
    monkeypatch.setattr(Distances, "matrix", lambda *a, **k: seen.update(blas_threads()) or evaluate(*a, **k))
    EMLMRegressor(learn_metric=False).fit(*problem(EMLMRegressor()))
    assert seen <= {1} and blas_threads() == before


def test_the_number_of_threads_does_not_change_the_model(Estimator):
    model = build(Estimator, 700, alpha=1e-4, calibrate=False)
    X, y = problem(model, 800)
    with threadpool_limits(1):
        alone = output(model.fit(X, y), GRID)
    assert_close(output(model.fit(X, y), GRID), alone, 1e-6)


def test_without_a_visible_blas_other_limits_decide(monkeypatch):
    openmp = ThreadpoolController().select(user_api="openmp")
    if not openmp.lib_controllers:
        pytest.skip("scikit-learn was built without OpenMP")
    monkeypatch.setattr(threads, "_libraries", lambda **kind: openmp.select(**kind) if kind else openmp)
    with openmp.limit(limits=3), threads.own_threads():
        assert threads.free_threads() == 3


def test_symmetric_routines_only_see_narrow_panels(monkeypatch):
    widths, factor = [], cholesky._factor_in_place

    class Watched(np.ndarray):
        def __matmul__(self, other):
            if np.shares_memory(self, other):
                widths.append(len(self))
            return np.asarray(self) @ np.asarray(other)

    add_gram(np.zeros((3000, 3000)), np.ones((2, 3000)).view(Watched))
    n_products = len(widths)
    monkeypatch.setattr(cholesky, "_factor_in_place", lambda square: widths.append(len(square)) or factor(square))
    ELMRegressor.from_paper(1500, solver="direct", alpha=1.0).fit(*problem(ELMRegressor()))
    assert 0 < n_products < len(widths) and max(widths) <= 512
