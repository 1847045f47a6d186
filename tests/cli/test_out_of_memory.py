"""Whichever allocation fails, the command does all of its work or says why it could not."""

import itertools
import os
from pathlib import Path

import pytest

OLD = b"the output of an earlier run"

COMMANDS = [
    "help sum",
    "no-such-command",
    "sum --no-such-flag",
    "sum -r archive",
    "sum -c list",
    "seal archive -o out",
    "verify archive manifest",
    "verify damaged manifest --json",
    "decrypt --key-file key -o out secret",
]


@pytest.fixture
def inputs(run, key):
    for folder, content in ("archive", b"one"), ("damaged", b"two"):
        os.makedirs(f"{folder}/within")
        Path(f"{folder}/within/file").write_bytes(content)
    Path("list").write_bytes(run("sum", "-r", "archive").stdout)
    run("seal", "archive", "-o", "manifest")
    run("encrypt", "--key-file", key, "-o", "secret", "list")


@pytest.mark.parametrize("fault", ["scarce-memory", "no-memory"])
@pytest.mark.parametrize("line", COMMANDS)
def test_each_allocation_may_fail(run, inputs, line, fault):
    def outcome(faults):
        Path("out").write_bytes(OLD)
        result = run(*line.split(), status=None, faults=faults)
        return result.returncode, result.stdout, result.errors, Path("out").read_bytes()

    whole = outcome(None)
    names = set(os.listdir())
    refusals = 0
    for number in itertools.count(1):
        status, _, errors, out = result = outcome(f"{fault}={number}")
        if not os.path.isdir("struck"):
            break
        os.rmdir("struck")
        assert set(os.listdir()) == names, number
        if result != whole:
            refusals += 1
            assert status in (1, 2) and "memory" in errors, (number, result)
            assert out in (OLD, whole[3]), number
    assert result == whole
    assert refusals > 0
