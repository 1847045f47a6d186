"""The wheels: what they hold, and that they run on each Python and on the oldest glibc."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

pytestmark = pytest.mark.packaging

ROOT = Path(__file__).resolve().parents[2]
MAIN_JOB = ROOT / "tests/packaging/main_job.py"
PLATFORM = "manylinux_2_28_x86_64"
ABI3 = "cp312-abi3"
TAGS = {"3.10": "cp310-cp310", "3.11": "cp311-cp311", "3.12": ABI3, "3.13": ABI3, "3.14": ABI3}
# Every compute capability of a GPU for x86-64 machines, from 7.5 to 12.0.
GPUS = [75, 80, 86, 89, 90, 100, 103, 120]


def output(*command):
    return subprocess.check_output(command, text=True)


def pip(environment, *arguments):
    output(sys.executable, "-m", "pip", "--python", environment, "install", "-q", *arguments)


def install(dist, version, folder):
    """A new environment, for which pip chooses the wheel. These Pythons run on an old glibc."""
    output(dist.python(version), "-m", "venv", "--without-pip", folder)
    pip(folder, "--no-index", "--only-binary=:all:", "--find-links", ROOT / "dist", "manylane")
    return folder


@pytest.fixture(scope="module", params=TAGS)
def installed(request, dist, tmp_path_factory):
    folder = install(dist, request.param, tmp_path_factory.mktemp("environment"))
    [description] = folder.glob("lib/*/site-packages/manylane-*/WHEEL")
    assert f"Tag: {TAGS[request.param]}-{PLATFORM}\n" in description.read_text()
    return folder


@pytest.fixture(scope="module", params=sorted(set(TAGS.values())))
def wheel(request, released):
    return released(f"-{request.param}-{PLATFORM}.whl")


@pytest.fixture(scope="module")
def binaries(wheel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unpacked")
    with ZipFile(wheel) as archive:
        archive.extractall(folder)
    patterns = {
        "command": "*/scripts/manylane",
        "library": "*/lib*.so.0",
        "extension": "*/_core*so",
    }
    return {name: next(folder.glob(pattern)) for name, pattern in patterns.items()}


def test_the_main_job(installed, run):
    assert run(installed / "bin/python", MAIN_JOB) == "done\n"
    digest = hashlib.sha3_256(MAIN_JOB.read_bytes()).hexdigest()
    assert run(installed / "bin/manylane", "sum", MAIN_JOB).split()[0] == digest
    assert "CPU-only" not in run(installed / "bin/manylane", "info")
    assert (installed / "share/man/man1/manylane.1").is_file()


def test_the_main_job_on_the_oldest_glibc(installed, dist, run, tmp_path):
    compiler = dist.from_conda("x86_64", *dist.GCC["x86_64"])
    [libraries] = compiler.glob("*/sysroot/lib64")
    shutil.copy(compiler / "lib/libgcc_s.so.1", tmp_path)  # every manylinux system has one
    path = f"{libraries}:{tmp_path}"
    loader = [libraries / "ld-2.28.so", "--inhibit-cache", "--library-path", path]
    python = [*loader, installed / "bin/python"]
    assert (
        run(*python, "-c", "import os; print(os.confstr('CS_GNU_LIBC_VERSION'))") == "glibc 2.28\n"
    )
    assert run(*python, MAIN_JOB) == "done\n"
    run(*loader, installed / "bin/manylane", "selftest")


def test_the_python_tests_pass_under_the_stable_abi(dist, tmp_path):
    """No other build has the extension's code for that ABI."""
    folder = install(dist, "3.12", tmp_path)
    pip(folder, "--group", f"{ROOT / 'pyproject.toml'}:test")
    environment = {**os.environ, "MANYLANE_BUILD": str(folder / "bin"), "PYTHONPATH": ""}
    pytest_command = [folder / "bin/python", "-m", "pytest", "-q", "-m", "not cluster"]
    subprocess.run([*pytest_command, "tests/python"], cwd=ROOT, env=environment, check=True)


def test_auditwheel_agrees_with_the_tag(wheel):
    report = " ".join(output(sys.executable, "-m", "auditwheel", "show", wheel).split())
    [minor] = re.findall(r'following platform tag: "manylinux_2_(\d+)_x86_64"', report)
    assert int(minor) <= 28


def test_abi3audit_agrees_with_the_tag(released):
    wheel = released(f"-{ABI3}-{PLATFORM}.whl")
    report = json.loads(output(sys.executable, "-m", "abi3audit", "--strict", "--report", wheel))
    audited = {entry["name"]: entry["result"] for entry in report["specs"][str(wheel)]["wheel"]}
    assert audited["_core.abi3.so"]["is_abi3"]
    assert audited["_core.abi3.so"]["is_abi3_baseline_compatible"]


def test_libraries_are_looked_for_only_in_the_package(binaries):
    found = {
        name: re.findall(r"R(?:UN)?PATH.*\[(.*)\]", output("readelf", "-d", path))
        for name, path in binaries.items()
    }
    assert found == {"command": [], "library": [], "extension": ["$ORIGIN"]}


def test_the_cxx_library_cannot_clash_with_that_of_another_package(binaries):
    def exports(name):
        return set(output("nm", "-D", "--defined-only", "-j", binaries[name]).split())

    assert exports("library") == set((ROOT / "tests/binary/exports.txt").read_text().split())
    assert exports("extension") == {"PyInit__core"}


@pytest.mark.parametrize("name", ["command", "library"])
def test_every_gpu_has_machine_code_and_later_ones_have_ptx(binaries, dist, name):
    folder = dist.fetch(
        "cuobjdump", *dist.PIP, "install", "-q", "nvidia-cuda-cuobjdump", "--target"
    )
    listing = output(
        next(folder.glob("nvidia/*/bin/cuobjdump")), "--list-elf", "--list-ptx", binaries[name]
    )
    machine_code = [int(found) for found in re.findall(r"sm_(\d+)\.cubin", listing)]
    modules = len(re.findall(r"sm_120\.ptx", listing))
    assert modules > 0
    for gpu in GPUS:
        fitting = [code for code in machine_code if code // 10 == gpu // 10 and code <= gpu]
        assert len(fitting) == modules, gpu
