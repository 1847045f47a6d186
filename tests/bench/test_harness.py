"""The benchmarks must not report a wrong output as a figure, nor lose rows to one that fails."""

import json
import subprocess

import pytest

SHA3_ROW = "sha3-256, one 1 MiB message"
LATER_ROW = "kt128, one 1 MiB message"


@pytest.fixture
def bench(build_folder):
    program = build_folder / "manylane_bench"
    if not program.is_file():
        pytest.skip("manylane_bench is not built: configure with -DMANYLANE_BENCH=ON")
    return lambda *words: subprocess.run([program, *words], capture_output=True, text=True)


@pytest.fixture
def run_beside(bench, tmp_path):
    """Runs two rows, with a peer for the first whose SHA3_256 has this body."""

    def run(body, *options):
        source = f"""#include <signal.h>
        #include <unistd.h>
        int SHA3_256(char* out, const char* in, size_t size) {{ {body}; return 0; }}"""
        compiler = ["cc", "-shared", "-fPIC", "-x", "c", "-", "-o", tmp_path / "fake.so"]
        subprocess.run(compiler, input=source, text=True, check=True)
        rows = ["--only", SHA3_ROW, "--only", LATER_ROW]
        done = bench("one-core", "--json", "--peer", tmp_path, *rows, *options)
        first = {}
        for result in json.loads(done.stdout)["results"]:
            first.setdefault(result["row"], result)
        return done, first

    return run


@pytest.mark.parametrize(
    ("body", "reason"),
    [("out[0] = 1", "fake gives a different output"), ("raise(SIGKILL)", "Killed")],
)
def test_a_bad_peer_fails_its_row_alone(run_beside, body, reason):
    done, rows = run_beside(body)
    assert done.returncode == 1
    assert reason in rows[SHA3_ROW]["failed"]
    assert "value" not in rows[SHA3_ROW]
    assert rows[LATER_ROW]["value"] > 0


def test_a_peer_for_another_processor_is_left_out_and_no_target_is_claimed(run_beside):
    done, rows = run_beside("raise(SIGILL)")
    assert done.returncode == 0
    assert "fake.so, which this processor cannot run" in done.stderr
    assert rows[SHA3_ROW]["value"] > 0
    assert "met" not in rows[SHA3_ROW]


def test_the_time_limit_ends_a_row_that_hangs(run_beside):
    done, rows = run_beside("while (size == 1 << 20) pause()", "--time-limit", "2")
    assert done.returncode == 1
    assert "time limit" in rows[SHA3_ROW]["failed"]
    assert "time limit" in rows[LATER_ROW]["skipped"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["nothing"], "no such command"),
        (["--only", "nothing"], "no row matches"),
        (["--backend", "nothing"], "nothing"),
        (["--time-limit", "0"], "--time-limit"),
        (["--patience", "x"], "--patience"),
        (["--save", "/nothing/results.json"], "/nothing/results.json"),
    ],
)
def test_bad_usage_names_its_cause(bench, words, cause):
    done = bench(*words)
    assert done.returncode == 2
    assert cause in done.stderr
