"""verify with --only, --for, --limit-rate, --fingerprint and --salvage, and its state."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from cli_helpers import (
    MIB,
    RESAVINGS,
    STRIDE,
    bytes_read,
    noise,
    pycryptodome,
    read,
    rot,
    sha3,
    write,
)

AN_INSTANT = ["--for", "0.000001s"]  # always one step: a MiB, or some small files
VIDEO = noise(3 * MIB + 5)


@pytest.fixture(autouse=True)
def archive(in_empty_folder, run):
    write("d/2024/a", b"a")
    write("d/2024/video", VIDEO)
    write("d/2025/b", b"b")
    run("seal", "d", "-o", "m")


@pytest.fixture
def verify(report):
    return lambda *flags, **options: report("verify", "d", "m", *flags, **options)


def test_only_a_part_is_read_and_compared(verify, run):
    rot("d/2024/a")
    write("d/2024/new")
    result = verify("--only", "2025", faults="log-reads")
    assert bytes_read("d") == {"2025/b": 1}
    assert (result.ok, result.complete, result.checked_files, result.never_checked) == (
        True,
        False,
        1,
        2,
    )
    text = run("verify", "d", "m", "--only", "2025").stdout
    assert b"checked 1 file, 1 byte, of 3 files" in text and b"intact" not in text
    assert b"fingerprint" not in text and b"oldest check" in text
    assert set(verify("--only", "2024", status=1).findings) == {"changed", "added"}
    assert "no such path" in verify("--only", "2026", status=2).error


@pytest.mark.parametrize("algorithm", ["kt128", "sha3-256"])
def test_short_checks_go_round_the_archive(verify, run, algorithm):
    run("seal", "d", "-o", "m", "-a", algorithm)
    steps = [{"2024/a": 1}, *[{"2024/video": MIB}] * 3, {"2024/video": 5}]
    for expected in [*steps, {"2025/b": 1, "2024/a": 1}, *steps[1:]]:
        result = verify(*AN_INSTANT, faults="log-reads")
        assert bytes_read("d") == expected
        assert not result.complete and result.checked_bytes == sum(expected.values())
    assert result.never_checked == 0 and result.oldest_check
    assert verify("--for", "1h").complete


def test_a_finding_is_repeated_until_the_file_passes(verify):
    rot("d/2024/video", MIB)
    statuses = [verify(*AN_INSTANT, status=None).ok for _ in range(12)]
    assert statuses == [True] * 2 + [False] * 10
    damage = {"path": "2024/video", "ranges": [[MIB, 2 * MIB]], "damaged": True}
    assert verify(*AN_INSTANT, status=1).findings == {"changed": [damage]}
    rot("d/2024/video", MIB)
    assert [verify(*AN_INSTANT, status=None).ok for _ in range(2)] == [False, True]


@pytest.mark.parametrize("size", [MIB, 2 * MIB + 1, 5 * MIB])
def test_a_check_in_steps_agrees_with_a_whole_one(verify, size):
    os.truncate("d/2024/video", size)
    for _ in range(8):
        in_steps = verify(*AN_INSTANT, status=1)
    assert in_steps.changed == verify(status=1).changed


def test_a_bad_sector_is_remembered(verify, run):
    os.rename("d/2024/video", "d/2024/victim")
    run("update", "d", "m")
    verify("--for", "1h", faults="bad-sector", status=1)
    assert verify(*AN_INSTANT, status=1).read_errors[0]["ranges"] == [[MIB, 2 * MIB]]


def test_each_copy_has_its_own_record_even_at_one_path(verify):
    verify()
    shutil.copytree("d", "second")
    os.rename("d", "first")
    os.rename("second", "d")
    assert verify("--only", "2025").never_checked == 2
    os.rename("d", "second")
    os.rename("first", "d")
    assert verify("--only", "2025").never_checked == 0


def test_a_rate_limit_is_kept(command):
    with subprocess.Popen([command, "verify", "d", "m", "--limit-rate", "1K"]) as process:
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.5)
        process.kill()
    subprocess.run([command, "verify", "d", "m", "--limit-rate", "0.5G"], check=True)


@pytest.mark.parametrize(
    "flags",
    [
        "--for 4",
        "--for 0h",
        "--for -1s",
        "--for 4x",
        "--for 1e3s",
        "--for 0x10s",
        "--for infs",
        "--for 1.2.3s",
        "--limit-rate 0",
        "--limit-rate 1MB",
        "--fingerprint 12",
    ],
)
def test_bad_values(verify, flags):
    assert flags.split()[1] in verify(*flags.split(), status=2).error


def test_findings_are_printed_as_they_are_met(command):
    rot("d/2024/a")
    slow = [command, "verify", "d", "m", "--limit-rate", "1K", "--threads", "1"]
    with subprocess.Popen(slow, stdout=subprocess.PIPE) as process:
        line = process.stdout.readline()
        assert process.poll() is None
        process.kill()
    assert line == b"damaged     2024/a\n"


def test_a_renamed_folder_is_one_line(run, verify):
    os.renames("d/2024", "d/old/2024")
    assert run("verify", "d", "m", status=1).stdout.splitlines()[:-1] == [
        b"moved       2024/ -> old/2024/"
    ]
    result = verify(status=1)
    assert len(result.moved) == 2 and result.moved_folders == [{"from": "2024", "to": "old/2024"}]
    write("d/2024/stays")
    assert not verify(status=1).moved_folders


def test_a_fingerprint(verify):
    fingerprint = verify().fingerprint
    verify("--fingerprint", fingerprint.upper())
    assert (
        "does not have"
        in verify("--fingerprint", fingerprint[::-1], faults="log-reads", status=2).error
    )
    assert not bytes_read("d")


def test_salvage(verify, run):
    text = read("m")
    line = text.index(b"KT128 (2024/a)")
    write(
        "m",
        bytes(line) + text[line:].replace(b"# size 1\nKT128 (2025", b"# size 7\nKT128 (2025")[:-30],
    )
    assert "error" in verify(status=2)
    result = verify("--salvage", status=2)
    assert (result.ok, result.authenticated, result.findings, result.files) == (False, False, {}, 3)
    rot("d/2024/video", 2 * MIB)
    assert verify("--salvage", status=2).changed[0]["ranges"] == [[2 * MIB, 3 * MIB]]
    assert "nothing is authenticated" in run("verify", "d", "m", "--salvage", status=2).errors


@pytest.mark.parametrize("resave", RESAVINGS.values(), ids=RESAVINGS)
def test_a_state_that_an_editor_saved(run, verify, resave):
    write("m.state", resave(read("m.state")))
    for _ in range(2):
        run("update", "d", "m", faults="log-reads")
        assert not bytes_read("d")
        verify()
    assert verify("--only", "2025").never_checked == 0


def test_no_damage_to_the_state_changes_a_result(run, verify):
    rot("d/2024/a")
    verify(status=1)
    state, manifest = read("m.state"), read("m")
    for at in range(0, len(state), 11 * STRIDE):
        for damaged in [state[:at], state[:at] + bytes([state[at] ^ 1]) + state[at + 1 :]]:
            write("m.state", damaged)
            run("update", "d", "m", "--accept", ".", status=None)
            assert read("m") == manifest
    assert len(verify(status=1).changed) == 1


def test_a_state_does_not_grow_without_end(run):
    for name in range(1500):
        write(f"d/many/{name}")
    run("update", "d", "m", "-q")
    sizes = []
    for _ in range(14):
        run("verify", "d", "m")
        sizes.append(os.path.getsize("m.state"))
    assert sizes != sorted(sizes) and max(sizes) < 10 * min(sizes)


@pytest.mark.parametrize("name", ["m.state", "m.sig", "m.replaced/f"])
def test_a_namesake_is_neither_replaced_nor_left_out(run, report, name):
    write(f"d/{name}", b"the keeper's own")
    assert report("seal", "d", "-o", "d/m").files == 4
    run("verify", "d", "d/m")
    run("update", "d", "d/m")
    assert read(f"d/{name}") == b"the keeper's own"


def test_a_check_that_could_never_advance_fails(verify):
    write("m.state", bytes(512))
    assert "delete it" in verify(*AN_INSTANT, status=2).error
    assert "nothing is remembered" in verify("--for", "1h").notices["m.state"]


def test_a_keyed_state_cannot_be_forged_without_the_key(run, verify, key):
    verify()
    unkeyed = read("m.state")
    run("seal", "d", "-o", "m", "--key-file", key)
    write("m.state", unkeyed)
    assert verify("--only", "2025", "--key-file", key).never_checked == 2


def test_version_1_of_the_state_is_kept_for_ever(run, verify):
    """A copy's name cannot be stored, so the fixture's batch is renamed and closed anew."""
    kt128 = pycryptodome("KangarooTwelve")

    def closed(batch):
        inner = kt128.new(data=batch).read(32)
        return batch + b"end %s\n" % sha3(b"# manylane state v1" + inner).encode()

    header, stored = read(Path(__file__).parents[1] / "fixtures/state-v1.txt").split(b"\n\n")
    batch = stored[: stored.rindex(b"end ")]
    assert closed(batch) == stored
    own_name = read("m.state").splitlines(keepends=True)[2]
    write("m.state", header + b"\n\n" + closed(own_name + batch.split(b"\n", 1)[1]))
    for path in ["2024/a", "2024/video", "2025/b"]:
        os.utime(f"d/{path}", (10**9, 10**9))
    run("update", "d", "m", faults="log-reads")
    assert not bytes_read("d")
    result = verify(*AN_INSTANT, status=1)
    assert result.changed == [{"path": "2024/video", "ranges": [[MIB, 2 * MIB]], "damaged": True}]
    assert result.oldest_check > 10**9
