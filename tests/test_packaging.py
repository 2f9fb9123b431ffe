"""The installed package works away from the checkout. Dependencies come from the running environment, offline."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SOURCES = ["setup.py", "settings.ini", "pyproject.toml", "MANIFEST.in", "README.md", "LICENSE"]


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def wheel(source):
    """Build a source distribution, and the wheel from that."""
    run(sys.executable, "-m", "build", "--no-isolation", "--skip-dependency-check", cwd=source)
    return next((source / "dist").glob("*.whl"))


def git_url(source):
    author = ["-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    for command in (["init"], ["add", "."], [*author, "commit", "-m", "Snapshot"]):
        run("git", *command, cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_an_installed_copy_runs_the_demo(package, tmp_path):
    source, target = tmp_path / "source", tmp_path / "installed"
    shutil.copytree(ROOT / "mlm_nb", source / "mlm_nb", ignore=shutil.ignore_patterns("__pycache__"))
    for name in SOURCES:
        shutil.copy(ROOT / name, source)
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check"]
    run(sys.executable, "-m", "pip", "install", *offline, "--target", target, package(source))

    def contents(folder):
        return {path.relative_to(folder) for path in (folder / "mlm_nb").rglob("*.py")}

    assert contents(target) == contents(source) and (target / "mlm_nb" / "py.typed").exists()
    elsewhere = dict(cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(target)})
    assert run(sys.executable, "-c", "import mlm_nb; print(mlm_nb.__file__)", **elsewhere).startswith(str(target))
    printed = run(target / "bin" / "mlm-nb", "demo", **elsewhere).lower()
    assert all(data_set in printed for data_set in ("sinc", "diabetes", "digits"))


def test_importing_loads_no_optional_or_development_package():
    loaded = run(sys.executable, "-c", "import sys, mlm_nb; print(*sys.modules)").split()
    assert {"matplotlib", "dask", "pooch", "rdata", "nbdev", "fastcore", "IPython"}.isdisjoint(loaded)
