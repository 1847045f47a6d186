"""A wheel, an sdist and a git URL, each installed into a fresh environment outside the checkout.

Each builds the library, so ccache is used where it is installed.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

pytestmark = pytest.mark.packaging

ROOT = Path(__file__).resolve().parents[2]
MAIN_JOB = Path(__file__).with_name("main_job.py")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("outside")
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    environment.update(MANYLANE_CUDA="OFF", TMPDIR=str(folder))
    if shutil.which("ccache"):
        # The sources are copied to a folder with a random name. From a build folder inside that,
        # their relative paths are always the same.
        environment.update(CMAKE_CXX_COMPILER_LAUNCHER="ccache", SKBUILD_BUILD_DIR="build")
        environment.setdefault("CXX", "c++")  # CMake's choice, so that its objects serve too
        environment.update(CCACHE_BASEDIR=str(folder), CCACHE_NOHASHDIR="1")

    def run(*command, **changes):
        return subprocess.check_output(command, cwd=folder, env=environment | changes, text=True)

    return run


@pytest.fixture(scope="module")
def distributions(run, tmp_path_factory):
    """An sdist, and a wheel that is built from it."""
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--outdir", folder, ROOT)
    return folder


def install_and_use(source, run, folder):
    venv.create(folder)
    python, command = folder / "bin/python", folder / "bin/manylane"
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-cache-dir", source)
    digest = hashlib.sha3_256((ROOT / "LICENSE").read_bytes()).hexdigest()
    assert run(python, MAIN_JOB) == "done\n"
    assert command.read_bytes().startswith(b"\x7fELF")
    assert run(command, "sum", ROOT / "LICENSE").split()[0] == digest
    assert (folder / "share/man/man1/manylane.1").is_file()


@pytest.mark.parametrize("pattern", ["*.whl", "*.tar.gz"])
def test_a_distribution(pattern, distributions, run, tmp_path):
    [source] = distributions.glob(pattern)
    install_and_use(source, run, tmp_path)


def test_a_git_url(run, tmp_path):
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    install_and_use(f"git+{ROOT.as_uri()}", run, tmp_path)


@pytest.mark.parametrize(
    ("setting", "has_nvcc", "fetched"),
    [("ON", False, True), ("ON", True, False), ("", False, False)],
)
def test_nvcc_is_fetched_only_if_it_is_demanded_and_missing(
    setting, has_nvcc, fetched, run, tmp_path
):
    pytest.importorskip("scikit_build_core")
    if has_nvcc:
        (tmp_path / "nvcc").touch(mode=0o755)
    script = f"""
import os, sys
os.chdir({str(ROOT)!r})
sys.path.insert(0, "python/packaging")
import backend
print(backend.get_requires_for_build_wheel())
"""
    printed = run(sys.executable, "-c", script, MANYLANE_CUDA=setting, PATH=tmp_path)
    assert ("cuda-toolkit[nvcc" in printed) == fetched
