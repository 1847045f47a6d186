"""The scripts that measure whole commands, at their smallest."""

import json
import subprocess
import sys
from pathlib import Path

BENCH = Path(__file__).resolve().parents[2] / "bench"


def commands(program, folder, *words):
    script = [sys.executable, "-B", BENCH / "commands.py", program, "--json", "--shrink", "1024"]
    return subprocess.run([*script, "--folder", folder, *words], capture_output=True, text=True)


def test_peak_memory_is_measured_for_every_command_and_no_file_is_left(command, tmp_path):
    done = commands(command, tmp_path, "--only", "memory")
    assert done.returncode == 0, done.stderr
    results = json.loads(done.stdout)["results"]
    assert {"seal", "verify", "encrypt", "decrypt"} <= {result["variant"] for result in results}
    assert all(result["value"] > 0 for result in results)
    assert not list(tmp_path.iterdir())


def test_scaling_gives_time_and_memory_with_their_limits(command, tmp_path):
    script = [sys.executable, "-B", BENCH / "scaling.py", command, "--json", "--only", "lines"]
    done = subprocess.run([*script, "--folder", tmp_path], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    limits = {result["variant"]: result["limit"] for result in json.loads(done.stdout)["results"]}
    assert limits == {"time": 15, "memory": 10}


def test_a_peer_that_disagrees_stops_the_run(command, tmp_path):
    peer = tmp_path / "openssl"
    peer.write_text("#!/bin/sh\necho 00 file\n")
    peer.chmod(0o700)
    done = commands(command, tmp_path, "--only", "speed", "--openssl", peer, "--b3sum", "absent")
    assert done.returncode == 1
    assert "manylane and openssl give different digests" in done.stderr
    assert [result["skipped"] for result in json.loads(done.stdout)["results"]] == [
        "b3sum was not found"
    ]
