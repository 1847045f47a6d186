"""`cmake --install` of the build under test, used from C after the prefix has been moved."""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.packaging

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(__file__).with_name("user_program.c")
EXPECTED = [hashlib.sha3_256(data).hexdigest() for data in (PROGRAM.read_bytes(), b"abc")]
CMAKE = shutil.which("cmake", path=Path(sys.executable).parent) or "cmake"


def output(*command, **environment):
    return subprocess.check_output(command, env=os.environ | environment, text=True).split()


@pytest.fixture(scope="module")
def prefix(build_folder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    output(CMAKE, "--install", build_folder, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="module")
def libraries(prefix):
    return next(prefix.rglob("libmanylane.so")).parent


def test_the_command_runs(prefix):
    assert output(prefix / "bin/manylane", "sum", PROGRAM)[0] == EXPECTED[0]
    assert (prefix / "share/man/man1/manylane.1").is_file()


def test_what_make_demo_builds_can_be_installed(tmp_path):
    build, prefix = tmp_path / "build", tmp_path / "prefix"
    settings = [f"BUILD={build}", "FOLDER=include", "CMAKE_FLAGS=-DMANYLANE_CUDA=OFF"]
    made = subprocess.run(
        ["make", "-j2", "demo", *settings], cwd=ROOT, capture_output=True, text=True
    )
    assert made.returncode == 0, made.stdout + made.stderr
    assert "jobserver" not in made.stdout + made.stderr
    output(CMAKE, "--install", build, "--prefix", prefix)
    test_the_command_runs(prefix)


@pytest.mark.parametrize("static", [False, True], ids=["shared", "static"])
def test_pkg_config(libraries, static, tmp_path):
    query = ["pkg-config", "--cflags", "--libs", "manylane", *(["--static"] if static else [])]
    flags = output(*query, PKG_CONFIG_PATH=libraries / "pkgconfig")
    flags = ["-l:libmanylane.a" if static and flag == "-lmanylane" else flag for flag in flags]
    output("cc", "-std=c99", "-pedantic-errors", PROGRAM, *flags, "-o", tmp_path / "program")
    search = "" if static else libraries
    assert output(tmp_path / "program", PROGRAM, LD_LIBRARY_PATH=search) == EXPECTED


@pytest.mark.parametrize("target", ["manylane", "static"])
def test_find_package(prefix, target, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.25)
        project(user LANGUAGES C)
        find_package(manylane 0.1 REQUIRED)
        add_executable(program "{PROGRAM}")
        target_link_libraries(program PRIVATE manylane::{target})
    """)
    output(CMAKE, "-S", tmp_path, "-B", tmp_path / "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    output(CMAKE, "--build", tmp_path / "build")
    assert output(tmp_path / "build/program", PROGRAM) == EXPECTED


def test_the_provider_finds_the_library(build_folder, libraries):
    if not (build_folder / "ossl-modules/manylane.so").is_file():
        pytest.skip("the provider is not built")
    provider = ["-provider-path", libraries / "ossl-modules", "-provider", "manylane"]
    digest = output("openssl", "dgst", *provider, "-lsh-256-256", "-r", PROGRAM)[0]
    assert digest == output(build_folder / "manylane", "sum", "-a", "lsh-256-256", PROGRAM)[0]
