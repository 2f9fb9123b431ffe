"""`save` and `load`."""

import contextlib
import json
import pickle
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mlm_nb import EMLMClassifier, EMLMRegressor, load, save

from conftest import GRID, NAMES, build, output, problem

VERSION_1 = Path(__file__).parent / "fixtures" / "v1"
METHODS = ["predict", "decision_function", "predict_proba", "predict_interval", "predict_gradient"]
ATTRIBUTES = ["classes_", "feature_names_in_", "references_", "alpha_", "outlier_mask_", "feature_importances_"]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.npz"


@pytest.fixture
def saved(path):
    """A model that is stored at `path`."""
    model = build(EMLMRegressor, 10)
    save(model.fit(*problem(model, 40)), path)
    return model


def assert_round_trip(model, path, queries=GRID):
    save(model, path)
    loaded = load(path)
    assert type(loaded) is type(model)
    np.testing.assert_equal(loaded.get_params(), model.get_params())
    for name in METHODS + ATTRIBUTES:
        assert hasattr(loaded, name) == hasattr(model, name), name
        if hasattr(model, name):
            new, old = (getattr(each, name) for each in (loaded, model))
            np.testing.assert_array_equal(*((new(queries), old(queries)) if name in METHODS else (new, old)), name)


def test_default_models_with_feature_names(Estimator, path):
    X, y = problem(Estimator(), 80)
    frame = pd.DataFrame(X, columns=["size", "pää", "$x$"])
    assert_round_trip(build(Estimator).fit(frame, y), path, frame)
    with np.load(path, allow_pickle=False) as arrays:
        assert all(arrays[name].dtype != object for name in arrays)
        assert json.loads(arrays["header"].item())["version"] == 2


def test_published_models(Published, path):
    assert_round_trip(Published.from_paper(8, random_state=0).fit(*problem(Published())), str(path))


@pytest.mark.parametrize(
    "labels",
    [np.array(["b", "ä", "1"]), np.array(["b", "ä", "1"], dtype=object), np.array([True, False, True]), [7, -1, 3]],
    ids=["strings", "objects", "booleans", "integers"],
)
def test_labels_class_weights_and_given_references(labels, path):
    X, y = problem(EMLMClassifier(), 60)
    model = EMLMClassifier(class_weight={labels[0]: 2.0}, references=GRID[:10], alpha=np.float64(0.01))
    assert_round_trip(model.fit(X, np.asarray(labels)[y]), path)
    assert load(path).predict(X).dtype.kind == model.predict(X).dtype.kind


def test_a_model_does_not_keep_its_training_matrix(Estimator, path):
    X, y = problem(Estimator(), 1000)
    X = np.hstack([X, np.random.default_rng(1).uniform(size=(1000, 47))])
    no_metric = {"learn_metric": False} if "EMLM" in Estimator.__name__ else {}
    model = build(Estimator, 10, **no_metric).fit(X, y)
    save(model, path)
    assert max(path.stat().st_size, len(pickle.dumps(model))) < X.nbytes / 2


@pytest.mark.parametrize("kept", [0, 0.01, 0.5, 0.99])
def test_a_truncated_file(saved, path, kept):
    content = path.read_bytes()
    path.write_bytes(content[: int(kept * len(content))])
    with pytest.raises(ValueError):
        load(path)


@pytest.mark.parametrize(
    "write",
    [
        lambda file: file.write(b"x,y\n1,2\n"),
        lambda file: np.save(file, GRID),
        lambda file: np.savez(file, X=GRID),
        lambda file: np.savez(file, header="not JSON"),
        lambda file: np.savez(file, header="[1, 2]"),
        lambda file: pickle.dump(EMLMRegressor(), file),
    ],
    ids=["text", "npy", "other npz", "other header", "other JSON", "pickle"],
)
def test_a_foreign_file(path, write):
    with path.open("wb") as file:
        write(file)
    with pytest.raises(ValueError):
        load(path)


@pytest.mark.parametrize(("change", "message"), [({"version": 99}, "version|newer"), ({"format": "other"}, None)])
def test_a_newer_version_or_another_format(saved, path, change, message):
    with np.load(path) as file:
        arrays = dict(file)
    np.savez(path, **arrays | {"header": json.dumps(json.loads(arrays["header"].item()) | change)})
    with pytest.raises(ValueError, match=message):
        load(path)


def test_no_flipped_bit_gives_another_model_or_another_error(saved, path):
    content, expected, rng = path.read_bytes(), saved.predict_interval(GRID), np.random.default_rng(0)
    headers = [found.start() + step for found in re.finditer(b"\x93NUMPY|PK\x01\x02", content) for step in (6, 8, 10)]
    for position in [*headers, *rng.integers(len(content), size=400)]:
        damaged = bytearray(content)
        damaged[position] ^= 1 << rng.integers(8)
        path.write_bytes(damaged)
        try:
            loaded = load(path)
        except ValueError as error:
            assert "damaged" in str(error)
        else:  # the bit was in a date or in padding
            np.testing.assert_array_equal(loaded.predict_interval(GRID), expected)


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("name", ["RobustMLMRegressor", "EMLMClassifier", "ELMRegressor"])
def test_an_array_of_another_shape_or_with_nan_is_refused(name, version, path):
    save(load(VERSION_1 / f"{name}.npz"), path)
    with np.load(path if version == 2 else VERSION_1 / f"{name}.npz") as file:
        arrays = dict(file)
    expected = output(load(path), GRID)
    for key, array in arrays.items():
        for wrong in [array[None, None], array[:1], array * np.nan] if array.dtype.kind == "f" and array.ndim else []:
            np.savez(path, **arrays | {key: wrong})
            with contextlib.suppress(ValueError):  # a few arrays are free in length, or are not read
                np.testing.assert_array_equal(output(load(path), GRID), expected, key)


@pytest.mark.parametrize("bits", [np.random.MT19937, np.random.PCG64, np.random.Philox, np.random.SFC64])
def test_any_random_state_is_saved(bits, path):
    model = EMLMRegressor(10, references="random", random_state=np.random.RandomState(bits(0)))
    save(model.fit(*problem(model, 40)), path)
    assert load(path).random_state.rand() == model.random_state.rand()


def test_a_nullable_frame_of_references_is_saved(path):
    model = EMLMRegressor(references=pd.DataFrame(GRID[:10], dtype="Float64"))
    save(model.fit(*problem(model, 40)), path)
    np.testing.assert_array_equal(load(path).references, GRID[:10])


def test_a_model_that_would_not_load_is_not_written(saved, path):
    before = path.read_bytes()
    saved.references_[0, 0] = np.inf
    with pytest.raises(ValueError, match="cannot be saved"):
        save(saved, path)
    assert path.read_bytes() == before


def test_a_missing_folder_is_named_as_typed(saved, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(FileNotFoundError, match="no folder results.$"):
        save(saved, "results/model.npz")


def test_a_failed_save_leaves_the_old_file_whole(saved, path):
    resource = pytest.importorskip("resource")
    other = build(EMLMRegressor).fit(*problem(saved, seed=1))
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))  # as if the disk filled up
    try:
        with pytest.raises(OSError):
            save(other, path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    np.testing.assert_array_equal(load(path).predict(GRID), saved.predict(GRID))
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(
    "file", sorted(VERSION_1.parent.glob("v*/*.npz")), ids=lambda file: f"{file.parent.name}-{file.stem}"
)
def test_stored_files_predict_as_they_did(file):
    model, stored = load(file), json.loads(file.with_suffix(".json").read_text())
    queries = stored.pop("queries")
    assert type(model).__name__ == file.stem and "predict" in stored
    for method, expected in stored.items():
        assert np.ravel(getattr(model, method)(queries)).tolist() == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("version", ["v1", "v2"])
def test_every_estimator_has_a_stored_file(version):
    later = {"RobustEMLMClassifier"} if version == "v1" else set()
    assert {file.stem for file in (VERSION_1.parent / version).glob("*.npz")} == set(NAMES) - later


@pytest.mark.parametrize("file", sorted(VERSION_1.glob("streams/*.npz")), ids=lambda file: file.stem)
def test_version_1_streams_go_on_as_they_did(file):
    stored = json.loads(file.with_suffix(".json").read_text())
    model, queries = load(file).partial_fit(stored.pop("X"), stored.pop("y")), stored.pop("queries")
    ((method, expected),) = stored.items()
    follows = file.stem == "after_fit_on_every_row"  # it kept its rows, so the new ones become references too
    assert np.ravel(getattr(model, method)(queries)).tolist() == pytest.approx(expected, abs=0.1 if follows else 1e-6)
