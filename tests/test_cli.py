"""`mlm-nb` as a user meets it. Nothing here needs the network or a data file."""

import subprocess
import sys
import time
from importlib import import_module
from inspect import signature
from pathlib import Path
from types import SimpleNamespace

import matplotlib
import numpy as np
import pandas as pd
import psutil
import pytest

import mlm_nb
from mlm_nb.experiments import emlm_paper, robust_paper
from mlm_nb.experiments.cli import main
from mlm_nb.experiments.datasets import Dataset

matplotlib.use("agg")

ROBUST = "reproduce robust --quick --datasets sinc --trials 1 --jobs 1 --methods ELM".split()
WITHOUT_EXTRA = """
import sys

class Uninstalled:
    def find_spec(name, path, target=None):
        if name in ("pandas", "pooch", "rdata"):
            raise ModuleNotFoundError(name=name)

sys.meta_path.insert(0, Uninstalled)
from mlm_nb.experiments.cli import main
sys.exit(main())
"""


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MLM_NB_DATA", str(tmp_path / "data"))


def run_without_extra(*arguments):
    return subprocess.run([sys.executable, "-c", WITHOUT_EXTRA, *arguments], capture_output=True, text=True)


def test_demo_needs_no_extra():
    demo = run_without_extra("demo", "--figure", "pictures/demo.png")
    assert demo.returncode == 0, demo.stderr
    estimators = {name for name in dir(mlm_nb) if name.endswith(("Regressor", "Classifier"))}
    assert len(estimators) == 10 and estimators <= set(demo.stdout.split())
    assert Path("pictures/demo.png").read_bytes().startswith(b"\x89PNG")


def test_a_missing_extra_is_one_line():
    result = run_without_extra("reproduce", "emlm")
    (line,) = result.stderr.splitlines()
    assert result.returncode == 1 and "[experiments]" in line


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("reproduce robust --datasets sinc boston", "BostonHousing.rda is missing. Get it from https://"),
        ("reproduce emlm --datasets overlap", "overlap-train.data is missing"),
        ("reproduce emlm --datasets boston", "Unknown data set 'boston'. Choose from: overlap"),
        ("reproduce robust --methods SVM", "Unknown method 'SVM'"),
    ],
)
def test_a_users_mistake_is_one_line(command, message, capsys):
    assert main(command.split()) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


@pytest.mark.parametrize("command", ["", "reproduce", "bench nothing", "reproduce emlm --trials 0"])
def test_bad_usage_is_refused(command, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(command.split())
    assert "usage: mlm-nb" in capsys.readouterr().err


@pytest.mark.parametrize(
    "name", ["tables", "ablation", "accuracy", "speed", "wide", "scale", "intervals", "robust", "uncertainty"]
)
def test_bench_passes_its_options_on(name, monkeypatch):
    received, real = {}, import_module(f"mlm_nb.benchmarks.{name}")
    monkeypatch.setitem(sys.modules, real.__name__, SimpleNamespace(run=received.update))
    assert main(["bench", name, "--quick", "--datasets", "pol", "--seed", "3"]) == 0
    expected = {"out": Path(f"results/{name}-quick"), "quick": True, "datasets": ["pol"], "seed": 3, "redo": False}
    assert {option: value for option, value in received.items() if value is not None} == expected
    signature(real.run).bind(**received)


def test_an_interrupted_run_resumes_to_the_same_tables(monkeypatch):
    assert main([*ROBUST, "--out", "whole"]) == 0
    run_trial, calls = robust_paper.run_trial, []

    def interrupted_once(**arguments):
        calls.append(arguments)
        if len(calls) == 4:
            raise KeyboardInterrupt
        return run_trial(**arguments)

    monkeypatch.setattr(robust_paper, "run_trial", interrupted_once)
    assert main([*ROBUST, "--out", "resumed"]) == 130
    assert len(pd.read_csv("resumed/trials.csv")) == 3
    assert main([*ROBUST, "--out", "resumed"]) == 0
    assert len(calls) == len(pd.read_csv("whole/trials.csv")) + 1
    for file in ("trials.csv", "table1.csv"):
        assert Path("resumed", file).read_text() == Path("whole", file).read_text()
    assert Path("resumed/contamination.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM to catch")
def test_terminating_a_run_stops_its_workers():
    command = "import sys; from mlm_nb.experiments.cli import main; sys.exit(main())"
    arguments = "reproduce robust --datasets sinc --trials 500 --jobs 2 --out run".split()
    with psutil.Popen([sys.executable, "-c", command, *arguments], stderr=subprocess.DEVNULL) as run:
        while not Path("run/trials.csv").exists() and run.poll() is None:
            time.sleep(0.1)
        children = run.children(recursive=True)
        run.terminate()
        assert run.wait(30) == 143 and len(children) >= 2
    left = [child for child in psutil.wait_procs(children, timeout=3)[1] if child.status() != psutil.STATUS_ZOMBIE]
    for child in left:
        child.kill()
    assert not left


def test_another_seed_is_never_mixed_in(capsys):
    assert main([*ROBUST, "--out", "first"]) == 0
    before = Path("first/trials.csv").read_text()
    assert main([*ROBUST, "--out", "first", "--seed", "1"]) == 1
    assert "other settings" in capsys.readouterr().err
    assert Path("first/trials.csv").read_text() == before

    assert main([*ROBUST, "--out", "second", "--seed", "1"]) == 0
    assert (pd.read_csv("first/trials.csv")["rmse"] != pd.read_csv("second/trials.csv")["rmse"]).all()


def test_a_method_can_be_added_later_and_by_other_processes():
    assert main([*ROBUST, "MLM", "--out", "together"]) == 0
    assert main([*ROBUST, "--out", "apart"]) == 0
    assert main([*ROBUST, "--methods", "MLM", "--jobs", "2", "--out", "apart"]) == 0
    pd.testing.assert_frame_equal(pd.read_csv("apart/table1.csv"), pd.read_csv("together/table1.csv"), rtol=1e-3)


def test_emlm_tables_follow_from_the_curves(monkeypatch):
    X = np.random.default_rng(0).uniform(-1, 1, (600, 3))
    y = (np.linalg.norm(X, axis=1) > 1).astype(int)
    ball = Dataset("ball", X[:300], y[:300], X[300:], y[300:], "classification")
    monkeypatch.setattr(emlm_paper, "load_dataset", lambda name: ball)
    monkeypatch.setattr(emlm_paper, "MNIST_PATH_LIMIT", 80)
    monkeypatch.setattr(emlm_paper, "MNIST_REFITS", {"ELM": (100,), "EMLM": (120,)})
    assert main("reproduce emlm --datasets outdoor mnist --trials 1 --out .".split()) == 0

    curves = pd.read_csv("curves.csv").query("method == 'EMLM'").set_index(["dataset", "size"])
    assert list(curves.loc["outdoor"].index) == list(range(50, 151, 10))
    assert list(curves.loc["mnist"].index) == [*range(50, 81, 3), 120]
    table = pd.read_csv("table2.csv").query("method == 'EMLM' and dataset == 'mnist'").set_index("criterion")
    for criterion in emlm_paper.CHOICES:
        size = curves.loc["mnist", criterion].idxmin()
        assert table.loc[criterion, "best_size"] == size
        assert table.loc[criterion, "test_error"] == pytest.approx(curves.loc[("mnist", size), "test_error"])
    assert table.loc["test_error", "paper_minimum"] == 1.6
    assert {path.stem for path in Path().glob("*.png")} == {"figure1", "figure2", "test_errors"}
