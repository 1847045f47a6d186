"""Whichever allocation fails, the command does all of its work or says why it could not."""

import itertools
import os
import re

import pytest
from cli_helpers import MIB, STRIDE, read, write

OLD = b"the output of an earlier run"

# With the status of each when it fails. For verify, 1 would mean that the folder differs.
COMMANDS = {
    "help sum": 1,
    "no-such-command": 1,
    "info --json": 1,
    "sum --no-such-flag": 1,
    "sum -r archive": 1,
    "sum -a kt128 --threads 2 large": 1,
    "sum -c list": 1,
    "seal archive -o out": 1,
    "verify archive manifest": 2,
    "verify damaged manifest --json": 2,
    "decrypt --key-file key -o out secret": 1,
}


@pytest.fixture
def inputs(run, key):
    for folder, content in ("archive", b"one"), ("damaged", b"two"):
        write(f"{folder}/within/file", content)
    write("large", bytes(3 * MIB))
    write("list", run("sum", "-r", "archive").stdout)
    run("seal", "archive", "-o", "manifest")
    run("encrypt", "--key-file", key, "-o", "secret", "list")


@pytest.mark.parametrize("fault", ["scarce-memory", "no-memory"])
@pytest.mark.parametrize("line", COMMANDS)
def test_each_allocation_may_fail(run, inputs, line, fault):
    state = read("manifest.state")

    def outcome(faults):
        write("out", OLD)
        # Or each run would have a longer state to read than the last.
        write("manifest.state", state)
        write("out.state")
        result = run(*line.split(), status=None, faults=faults, env={"CUDA_VISIBLE_DEVICES": ""})
        # With no memory to read its CPU quota, the library settles for one thread.
        printed = re.sub(rb'"threads": \d+', b"", result.stdout)
        return result.returncode, printed, result.errors, read("out")

    whole = outcome(None)
    names = set(os.listdir())
    refusals = 0
    for number in itertools.count(1, STRIDE):
        status, _, errors, out = result = outcome(f"{fault}={number}")
        if not os.path.isdir("struck"):
            break
        os.rmdir("struck")
        assert set(os.listdir()) == names, number
        if result != whole:
            refusals += 1
            assert status == COMMANDS[line] and "memory" in errors, (number, result)
            # Only seal has something left to do, its summary, once its output is in place.
            assert out == OLD or (line.startswith("seal") and out == whole[3]), number
    assert result == whole
    assert refusals > 0
