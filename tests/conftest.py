"""Fixtures for every pytest folder: the built command, its back ends and the known answers.

A test that takes `backend` runs once for each back end. One that cannot run here is a named skip,
or a failure if $MANYLANE_EXPECT_BACKENDS lists it.
"""

import contextlib
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BACKENDS = ["portable", "sse2", "ssse3", "xop", "avx2", "avx512", "neon", "cuda"]
BYTE_FIELDS = {"msg", "out", "key", "custom", "name", "salt", "iv", "nonce", "aad", "tag", "domain"}
BYTE_FIELDS |= {"context", "rand", "seed", "info", "label", "entropy", "personal"}


def pytest_sessionstart():
    """CTest leaves its log open in us, and some tests count the descriptors of their children."""
    for descriptor in range(3, 64):
        with contextlib.suppress(OSError):
            os.set_inheritable(descriptor, False)


@pytest.fixture(scope="session")
def build_folder():
    return Path(os.environ.get("MANYLANE_BUILD", ROOT / "build")).resolve()


@pytest.fixture(scope="session")
def command(build_folder):
    """The path of the built command."""
    path = build_folder / "manylane"
    if not path.is_file():
        pytest.fail(f"{path} is not built: run make, or set MANYLANE_BUILD")
    return path


@pytest.fixture(scope="session")
def usable_backends(command):
    return json.loads(subprocess.check_output([command, "info", "--json"]))["backends"]


@pytest.fixture(params=BACKENDS)
def backend(request, usable_backends):
    name = request.param
    if name not in usable_backends:
        if name in os.environ.get("MANYLANE_EXPECT_BACKENDS", "").replace(",", " ").split():
            pytest.fail(f"MANYLANE_EXPECT_BACKENDS lists {name}, but it cannot run")
        pytest.skip(f"back end {name} cannot run here")
    return name


@pytest.fixture(scope="session")
def openssl35():
    """The path of an openssl command that has SLH-DSA."""
    path = shutil.which(os.environ.get("MANYLANE_OPENSSL", "openssl"))
    listing = [path, "list", "-signature-algorithms"]
    if path is None or "SLH-DSA" not in subprocess.check_output(listing, text=True):
        pytest.skip("needs OpenSSL 3.5 or later: set MANYLANE_OPENSSL to its command")
    return path


def decode_bytes(text):
    """Hex, "seq:M:N" (N bytes counting modulo M) or "rep:HEX:N"."""
    if ":" not in text:
        return bytes.fromhex(text)
    form, argument, size = text.split(":")
    unit = bytes(range(int(argument))) if form == "seq" else bytes.fromhex(argument)
    return (unit * (int(size) // len(unit) + 1))[: int(size)]


@pytest.fixture(scope="session")
def vectors():
    """vectors("sha3-256") is a list of dicts, with byte strings decoded, less the longest ones."""
    folder = os.environ.get("MANYLANE_VECTORS")
    if not folder:
        pytest.skip("MANYLANE_VECTORS is not set")

    def read(algorithm, longest=2 << 20):
        files = sorted(Path(folder).glob(f"**/{algorithm}.jsonl"))
        assert files, f"no vectors for {algorithm} in {folder}"
        rows = [json.loads(line) for file in files for line in file.read_text().splitlines()]
        return [
            {field: decode_bytes(v) if field in BYTE_FIELDS else v for field, v in row.items()}
            for row in rows
            if ":" not in row.get("msg", "") or int(row["msg"].split(":")[2]) <= longest
        ]

    return read
