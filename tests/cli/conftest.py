"""Each test runs in an empty folder of its own, and calls the command through `run`."""

import json
import os
import subprocess

import pytest
from cli_helpers import ON_WINDOWS, tool
from posix_only import POSIX_ONLY


@pytest.fixture(autouse=True)
def unless_posix_only(request):
    for reason, names in POSIX_ONLY.items() if ON_WINDOWS else []:
        if {request.node.name, request.node.originalname} & set(names):
            pytest.skip(reason)


def has_links():
    """Wine hides them, and only manylane_with_faults shows them as Windows would."""
    search = ["find", "-type", "l", "-print", "-quit"]
    return bool(subprocess.run(search, capture_output=True).stdout)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("MANYLANE_BACKEND", raising=False)


@pytest.fixture(scope="session")
def run(command, build_folder):
    """run("sum", name, status=0) checks any status but None. `faults` are those of faults.cpp."""

    def call(*arguments, status=0, faults=None, env=None, **options):
        faults = faults or (ON_WINDOWS and has_links() and "none")
        program = build_folder / "manylane_with_faults" if faults else command
        if not program.is_file():
            pytest.skip(f"{program.name} is not built")
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        options.setdefault("stdout", subprocess.PIPE)
        result = subprocess.run(
            [program, *(a if isinstance(a, bytes) else str(a) for a in arguments)],
            stderr=subprocess.PIPE,
            env={**os.environ, **(env or {}), "MANYLANE_FAULTS": faults or ""},
            timeout=600 if ON_WINDOWS else 120,
            **options,
        )
        assert status in (None, result.returncode), result.stderr
        result.errors = result.stderr.decode()
        return result

    return call


@pytest.fixture(scope="session")
def report(run):
    """As `run`, with --json. An empty list is left out, and is what a missing attribute gives."""

    def call(*arguments, **options):
        members = json.loads(run(*arguments, "--json", **options).stdout.decode("ascii"))
        return Report({name: value for name, value in members.items() if value != []})

    return call


class Report(dict):
    def __getattr__(self, name):
        return self.get(name, [])

    @property
    def findings(self):
        kinds = ["changed", "missing", "added", "moved", "unreadable", "accepted", "repaired"]
        return {kind: self[kind] for kind in kinds if kind in self}

    @property
    def notices(self):
        return {each["path"]: each["detail"] for each in self.details if each["kind"] == "notice"}


@pytest.fixture
def key():
    with open("key", "w") as file:
        file.write(bytes(range(32)).hex() + "\n")
    return "key"


@pytest.fixture(scope="session")
def cksum():
    """GNU's, from coreutils 9.8 or later. One that $MANYLANE_CKSUM names is never skipped."""
    if named := os.environ.get("MANYLANE_CKSUM"):
        return named
    if subprocess.run(
        [tool("cksum"), "-a", "sha3", "-l256", os.devnull], capture_output=True
    ).returncode:
        pytest.skip("this cksum has no SHA-3, and MANYLANE_CKSUM names no other")
    return "cksum"
