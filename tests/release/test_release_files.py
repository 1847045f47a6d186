"""The manifest, the static commands, the sdist, the Windows zip and the jar."""

import hashlib
import json
import os
import random
import shutil
import subprocess
import tarfile
from pathlib import Path
from zipfile import ZipFile

import pytest

pytestmark = pytest.mark.packaging

ROOT = Path(__file__).resolve().parents[2]
LICENSE = ROOT / "LICENSE"
WHEELS = ["cp310-cp310", "cp311-cp311", "cp312-abi3"]
ENDINGS = [".tar.gz", "-linux-x86_64", "-linux-aarch64", "-windows-x86_64.zip", ".jar"]
ENDINGS += [f"-{tag}-manylinux_2_28_x86_64.whl" for tag in WHEELS]


def tool(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


def test_the_manifest_vouches_for_every_file(released, run, tmp_path):
    manifest = released(".manifest")
    assert set(manifest.parent.iterdir()) == {manifest, *map(released, ENDINGS)}
    copy = shutil.copytree(manifest.parent, tmp_path / "copy")
    verify = [released("-linux-x86_64"), "verify", "--json", copy, copy / manifest.name]
    assert json.loads(run(*verify))["files"] == len(ENDINGS)

    jar = released(".jar").name
    (copy / jar).write_bytes((copy / jar).read_bytes()[::-1])
    assert [finding["path"] for finding in json.loads(run(*verify, status=1))["changed"]] == [jar]


@pytest.mark.parametrize("machine", ["x86_64", "aarch64"])
def test_a_command_is_static(machine, released):
    listing = subprocess.check_output(["readelf", "-dl", released(f"-linux-{machine}")], text=True)
    assert "LOAD" in listing
    assert "INTERP" not in listing
    assert "NEEDED" not in listing


@pytest.mark.parametrize(
    ("machine", "cpu", "best"),
    [
        ("x86_64", "qemu64", "sse2"),
        ("x86_64", "Haswell", "avx2"),
        ("aarch64", "cortex-a72", "neon"),
        ("aarch64", "max", "neon"),
    ],
)
def test_a_command_keeps_an_archive(machine, cpu, best, released, run, tmp_path):
    command = [tool(f"qemu-{machine}"), "-cpu", cpu, released(f"-linux-{machine}")]
    assert json.loads(run(*command, "info", "--json"))["backends"][-1] == best
    run(*command, "selftest")
    data = random.Random(1).randbytes(5 << 20)
    (tmp_path / "scans").mkdir()
    (tmp_path / "scans/가.dcm").write_bytes(data)
    assert run(*command, "sum", "scans/가.dcm").split()[0] == hashlib.sha3_256(data).hexdigest()

    run(*command, "seal", "scans", "-o", "manifest", "--threads", "4")
    run(released("-linux-x86_64"), "verify", "scans", "manifest")
    (tmp_path / "scans/가.dcm").write_bytes(data[::-1])
    run(*command, "verify", "scans", "manifest", status=1)
    run(*command, "verify", "scans", "no-such-manifest", status=2)


def test_system_calls_that_are_newer_than_the_headers_are_used(released, run, tmp_path):
    (tmp_path / "scans").mkdir()
    (tmp_path / "scans/1.dcm").write_bytes(bytes(2 << 20))
    command = released("-linux-x86_64")
    run(command, "seal", "scans", "-o", "manifest")
    run(tool("strace"), "-fo", "calls", command, "verify", "scans", "manifest")
    calls = (tmp_path / "calls").read_text()
    assert "RESOLVE_NO_SYMLINKS" in calls
    assert "STATX_DIOALIGN" in calls


def test_the_sdist_is_the_checkout(released):
    """tests/packaging installs one."""
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    sources = subprocess.check_output(listing, cwd=ROOT, text=True).split("\0")[:-1]
    with tarfile.open(released(".tar.gz")) as archive:
        assert {name.split("/", 1)[1] for name in archive.getnames()} == {*sources, "PKG-INFO"}


def test_the_windows_zip_serves_users_and_programmers(released, run, tmp_path):
    with ZipFile(released("-windows-x86_64.zip")) as archive:
        archive.extractall(tmp_path)
    [folder] = tmp_path.iterdir()
    source, program = ROOT / "tests/packaging/user_program.c", folder / "bin/program.exe"
    compiler = [tool("python3"), "-m", "ziglang", "cc", "-target", "x86_64-windows-gnu"]
    library = [f"-I{folder / 'include'}", folder / "lib/manylane.lib"]
    subprocess.run([*compiler, source, *library, "-o", program], check=True)

    shutil.copy(LICENSE, tmp_path)
    digest = hashlib.sha3_256(LICENSE.read_bytes()).hexdigest()
    wine = shutil.which("wine64", path="/usr/lib/wine") or tool("wine")
    settings = {"PATH": os.environ["PATH"], "WINEDEBUG": "-all"}
    assert run(wine, folder / "bin/manylane.exe", "sum", "LICENSE", **settings)[:64] == digest
    assert run(wine, program, "LICENSE", **settings)[:64] == digest


def test_the_jar_runs_and_has_a_library_for_each_platform(dist, released, run):
    with ZipFile(released(".jar")) as archive:
        libraries = [Path(name) for name in archive.namelist() if name.endswith((".so", ".dll"))]
    platforms = sorted(library.parent.name for library in libraries)
    assert platforms == ["linux-aarch64", "linux-x86_64", "windows-x86_64"]
    java = dist.from_conda("java", *dist.JAVA) / "bin/java"
    assert dist.VERSION in run(java, "-jar", released(".jar"))
