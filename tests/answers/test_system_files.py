"""`sum -r` on thousands of the system's own files agrees with OpenSSL and Crypto++.

It takes entries of the system's library folders up to a budget, or all of $MANYLANE_REAL_FOLDER.
"""

import os
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

BUDGET = 48 << 20
LARGEST_FILE = 1 << 20
BUILT_WITHOUT_CRYPTOPP = 77


def regular_files(path):
    paths = [path] if path.is_file() else [Path(d, n) for d, _, ns in os.walk(path) for n in ns]
    return sorted((p for p in paths if p.is_file() and not p.is_symlink()), key=os.fsencode)


def system_entries():
    multiarch = Path("/usr/lib", sysconfig.get_config_var("MULTIARCH") or "")
    for folder in dict.fromkeys([multiarch, Path("/usr/lib"), Path("/usr/include")]):
        entries = (p for p in folder.glob("*") if not p.is_symlink() and p != multiarch)
        yield from sorted(entries, key=lambda path: (path.is_file(), path))


@pytest.fixture(scope="module")
def sample():
    """The arguments for `sum -r`, and the files that they stand for."""
    if whole := os.environ.get("MANYLANE_REAL_FOLDER"):
        return [whole], regular_files(Path(whole))
    arguments, files, total = [], [], 0
    for entry in system_entries():
        found = regular_files(entry)
        sizes = [path.stat().st_size for path in found]
        readable = all(os.access(path, os.R_OK) for path in [entry, *found])
        # The first half of the budget goes to folders of small files, so that there are many.
        small = total > BUDGET // 2 or sum(sizes) <= 32768 * len(sizes)
        fits = found and max(sizes) <= LARGEST_FILE and total + sum(sizes) <= BUDGET
        if fits and readable and small:
            arguments.append(entry)
            files += found
            total += sum(sizes)
        if len(files) >= 2000 and total > 0.9 * BUDGET:
            break
    if len(files) < 1000:
        pytest.skip("this system has too few library files")
    return arguments, files


def digests_by(program, files):
    """Lines that start with a digest, from as many runs as the argument list needs."""
    lines = []
    for start in range(0, len(files), 2000):
        lines += subprocess.check_output([*program, *files[start : start + 2000]]).splitlines()
    return [line.split()[0].lstrip(b"\\") for line in lines]


@pytest.fixture(scope="module", params=["sha3-256", "lsh-256-256", "lsh-512-512"])
def oracle(request, sample, build_folder):
    algorithm = request.param
    if algorithm == "sha3-256":
        if not shutil.which("openssl"):
            pytest.skip("needs the openssl command")
        return algorithm, digests_by(["openssl", "dgst", "-sha3-256", "-r"], sample[1])
    program = [build_folder / "cryptopp_sum", algorithm]
    if subprocess.call(program) == BUILT_WITHOUT_CRYPTOPP:
        pytest.skip("built without Crypto++")
    return algorithm, digests_by(program, sample[1])


def test_sum_agrees_with_an_outside_oracle(command, backend, sample, oracle):
    arguments, files = sample
    algorithm, digests = oracle
    output = subprocess.check_output(
        [command, "sum", "-rz", "--links=keep", "-a", algorithm, "--backend", backend, *arguments]
    )
    expected = [d + b"  " + os.fsencode(path) for d, path in zip(digests, files, strict=True)]
    assert output.split(b"\0") == [*expected, b""]
