"""These tests use the files that `make dist` left in dist/, outside the checkout."""

import importlib.util
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def dist():
    """The release script, for its version and its way of fetching tools."""
    specification = importlib.util.spec_from_file_location("dist", ROOT / "tools/dist.py")
    module = importlib.util.module_from_spec(specification)
    specification.loader.exec_module(module)
    return module


@pytest.fixture(scope="session")
def released(dist):
    """released("-linux-x86_64") is the file whose name has that after the version."""
    return lambda ending: (ROOT / f"dist/manylane-{dist.VERSION}{ending}").resolve(strict=True)


@pytest.fixture
def run(tmp_path):
    """Runs a program in an empty folder, with no compiler or anything else on the PATH."""

    def call(*command, status=0, **settings):
        environment = {"PATH": str(tmp_path / "nothing"), "HOME": str(tmp_path), **settings}
        result = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert result.returncode == status, result.stdout + result.stderr
        return result.stdout

    return call
