"""Memory maps, large queries, and sizes that cannot fit."""

import os
import subprocess
import sys

import numpy as np
import pytest
from sklearn.base import clone

from mlm_nb import ELMClassifier, EMLMRegressor, MLMRegressor

from conftest import GRID, NAMES, assert_close, build, output, plain, problem, targets, with_peak_memory

UNDER_A_CAP = """
import resource, sys
import numpy as np
import mlm_nb

resource.setrlimit(resource.RLIMIT_AS, (4 * 2**30, 4 * 2**30))
X = np.random.default_rng(0).uniform(size=(50_000, 3))
for name in sys.argv[1:]:
    try:
        getattr(mlm_nb, name)(**{"n_hidden" if "ELM" in name else "n_references": len(X)}).fit(X, X[:, 0].round())
    except MemoryError as error:
        print(name, repr(str(error)))
"""


def mapped(path, array):
    np.save(path, array)
    return np.load(path, mmap_mode="r")


@pytest.fixture(scope="module")
def large_map(tmp_path_factory):
    """230 MiB of float32 on disk. Its first three columns are the standard problem's, and the rest are faint."""
    path = tmp_path_factory.mktemp("maps") / "large.npy"
    X = np.random.default_rng(0).random((600_000, 100), dtype=np.float32)
    X[:, 3:] *= 1e-3
    yield mapped(path, X)
    path.unlink()


def test_a_memory_map_gives_the_same_model(LeastSquares, tmp_path):
    model = build(LeastSquares, 30)
    X, y = problem(model)
    from_disk = clone(model).fit(mapped(tmp_path / "X.npy", X), mapped(tmp_path / "y.npy", y))
    assert_close(output(from_disk, mapped(tmp_path / "grid.npy", GRID)), output(model.fit(X, y), GRID), 1e-3)


@pytest.mark.parametrize("Model", [EMLMRegressor, MLMRegressor, ELMClassifier])
def test_a_memory_map_is_never_copied_whole(Model, large_map):
    model = plain(Model, solver="auto")
    y = targets(model, large_map)
    score, peak = with_peak_memory(lambda: model.fit(large_map, y).score(large_map, y))
    assert peak < large_map.nbytes
    assert score > 0.8


def test_a_query_of_a_million_rows(Estimator):
    model = plain(Estimator, 100, calibrate=False)
    model.fit(*problem(model, 300))
    queries = np.tile(GRID[:250], (4000, 1))
    predicted, peak = with_peak_memory(lambda: model.predict(queries))
    assert peak < 400e6  # half of the whole basis matrix
    np.testing.assert_allclose(predicted, np.tile(model.predict(GRID[:250]), 4000), rtol=0, atol=1e-7)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_AS")
def test_a_size_that_cannot_fit_is_refused_with_the_memory_it_needs():
    one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # each thread reserves address space
    command = [sys.executable, "-c", UNDER_A_CAP, *NAMES]
    run = subprocess.run(command, env=one_thread, capture_output=True, text=True, timeout=120)
    assert run.returncode == 0, run.stderr
    messages = dict(line.split(" ", 1) for line in run.stdout.splitlines())
    assert list(messages) == NAMES
    for message in messages.values():
        assert "GiB" in message and "Unable to allocate" not in message  # NumPy's words, once the work has begun
