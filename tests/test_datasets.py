"""The data loader: downloads from a loopback server, damaged files, splits, and the real files if present."""

import gzip
import hashlib
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pooch
import pytest
from numpy.testing import assert_array_equal

from mlm_nb.experiments import datasets, downloads
from mlm_nb.experiments.datasets import DATASETS, Dataset, load_dataset, split
from mlm_nb.experiments.downloads import DataFileError, data_file
from mlm_nb.experiments.table_sets import TABLES

AIRFOIL = "airfoil/data.csv.gz"
TABLE = gzip.compress(b"1,2,3\n4,5,6\n")
LABELS = "mnist/t10k-labels-idx1-ubyte.gz"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        content = self.server.files.get(self.path[1:])
        self.send_response(404 if content is None else 200)
        self.end_headers()
        self.wfile.write(content or b"")

    def log_message(self, *args):
        pass


@pytest.fixture
def server(monkeypatch, tmp_path):
    """Points every address at a local server that holds a tiny airfoil set, and the cache at an empty folder."""
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.requests = {AIRFOIL: TABLE}, []
        server.url = f"http://127.0.0.1:{server.server_port}"
        for folder in downloads.ADDRESSES:
            monkeypatch.setitem(downloads.ADDRESSES, folder, f"{server.url}/{folder}")
        monkeypatch.setitem(downloads.CHECKSUMS, AIRFOIL, hashlib.sha256(TABLE).hexdigest())
        monkeypatch.setattr(pooch, "os_cache", lambda project: tmp_path)
        monkeypatch.delenv("MLM_NB_DATA", raising=False)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        thread = threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01})
        thread.start()
        yield server
        server.shutdown()
        thread.join()


def assert_refused(name, cause, server, folder):
    with pytest.raises(DataFileError, match=cause) as error:
        data_file(name)
    assert f"{server.url}/{name}" in str(error.value)
    assert str(folder / name) in str(error.value)


def test_a_file_is_downloaded_once(server, tmp_path):
    for _ in range(2):
        airfoil = load_dataset("airfoil")
        assert_array_equal(airfoil.X, [[1, 2], [4, 5]])
        assert_array_equal(airfoil.y, [3, 6])
    assert server.requests == [f"/{AIRFOIL}"]
    assert (tmp_path / AIRFOIL).read_bytes() == TABLE


def test_a_damaged_cache_is_refilled(server):
    data_file(AIRFOIL).write_bytes(TABLE[:-3])
    assert data_file(AIRFOIL).read_bytes() == TABLE


def test_a_wrong_download_is_not_kept(server, tmp_path):
    server.files[AIRFOIL] = gzip.compress(b"9,9,9\n")
    assert_refused(AIRFOIL, "checksum is wrong", server, tmp_path)
    assert not (tmp_path / AIRFOIL).exists()


def test_a_dead_address_is_named(server, tmp_path):
    assert_refused("energy/data.csv.gz", "could not be downloaded", server, tmp_path)


def test_the_users_folder_is_only_read(server, tmp_path, monkeypatch):
    folder = tmp_path / "own"
    monkeypatch.setenv("MLM_NB_DATA", str(folder))
    assert_refused(AIRFOIL, "is missing", server, folder)
    assert not folder.exists()

    (folder / "airfoil").mkdir(parents=True)
    (folder / AIRFOIL).write_bytes(b"damaged")
    assert_refused(AIRFOIL, "is damaged", server, folder)
    assert (folder / AIRFOIL).read_bytes() == b"damaged"

    (folder / AIRFOIL).write_bytes(TABLE)
    assert data_file(AIRFOIL) == folder / AIRFOIL
    assert server.requests == []


def test_mnist_is_checked_after_gunzip(server, tmp_path, monkeypatch):
    content = bytes(range(200)) * 5
    monkeypatch.setitem(downloads.GUNZIPPED_CHECKSUMS, LABELS, hashlib.sha256(content).hexdigest())
    server.files[LABELS] = gzip.compress(content, compresslevel=1)
    path = data_file(LABELS)
    path.write_bytes(gzip.compress(content, compresslevel=0))
    assert data_file(LABELS) == path

    for damaged in (gzip.compress(content)[:-20], gzip.compress(content[1:]), b"<html>"):
        path.write_bytes(damaged)
        assert_refused(LABELS, "is damaged", server, tmp_path)


def test_isolet_is_split_as_in_the_paper(monkeypatch):
    rows = np.arange(7797)
    monkeypatch.setattr(datasets, "fetch_openml", lambda **options: (rows[:, None], (rows % 26).astype(object)))
    isolet = load_dataset("isolet")
    assert (len(isolet.y), len(isolet.y_test), isolet.X_test[0, 0]) == (6238, 1559, 6238)


def test_a_given_split_is_respected():
    rows = np.arange(30)
    given = Dataset("given", rows[:20, None], rows[:20], rows[20:, None], rows[20:], "regression")
    X, y, X_test, y_test = split(given, None, seed=0)
    assert_array_equal(np.concatenate([y, y_test]), rows)

    X, y, X_test, y_test = split(given, 8, seed=0, n_test=4)
    assert (len(set(y)), len(set(y_test))) == (8, 4)
    assert y.max() < 20 <= y_test.min()
    assert_array_equal(X[:, 0], y)
    assert_array_equal(X_test[:, 0], y_test)
    assert set(split(given, 8, seed=1)[1]) != set(y)


@pytest.mark.parametrize(("n_train", "n_test"), [(None, None), (0, None), (-5, None), (2000, None), (1500, 501)])
def test_an_impossible_split_is_refused(n_train, n_test):
    with pytest.raises(ValueError, match="n_train|n_test"):
        split(load_dataset("sinc"), n_train, seed=0, n_test=n_test)


# Training rows, test rows, features, and classes or outputs.
SHAPES = {
    "overlap": (3960, 990, 2, 4),
    "outdoor": (2400, 1600, 21, 40),
    "coil": (1800, 5400, 21, 100),
    "satimage": (4435, 2000, 36, 6),
    "letter": (16000, 4000, 16, 26),
    "usps": (7291, 2007, 256, 10),
    "isolet1": (1560, 0, 617, 26),
    "mnist": (60000, 10000, 784, 10),
    "boston": (506, 0, 13, 1),
    "stocks": (750, 0, 11, 1),
    "battery": (3000, 0, 5, 1),
    "jura": (359, 0, 15, 3),
    "airfoil": (1503, 0, 5, 1),
    "concrete": (1030, 0, 8, 1),
    "energy": (768, 0, 8, 1),
    "elevators": (16599, 0, 18, 1),
    "kin40k": (40000, 0, 8, 1),
    "pol": (15000, 0, 26, 1),
    "emotions": (391, 202, 72, 6),
    "scene": (1211, 1196, 294, 6),
    "yeast": (1500, 917, 103, 14),
}


def test_every_set_on_file_has_an_address():
    assert set(SHAPES) == set(downloads.ADDRESSES) - set(TABLES) == set(DATASETS) - {"sinc", "isolet"}


@pytest.mark.skipif(not os.environ.get("MLM_NB_DATA"), reason="MLM_NB_DATA names no folder of data files")
@pytest.mark.parametrize("name", SHAPES)
def test_real_files(name):
    dataset = load_dataset(name)
    n_test = 0 if dataset.X_test is None else len(dataset.X_test)
    width = len(np.unique(dataset.y)) if dataset.task == "classification" else dataset.y[0].size
    assert (len(dataset.y), n_test, dataset.X.shape[1], width) == SHAPES[name]
    assert np.isfinite(dataset.X).all()
