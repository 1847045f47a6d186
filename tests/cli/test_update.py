"""manylane update."""

import os
import shutil
import subprocess

import pytest
from cli_helpers import MIB, bytes_read, edit, noise, read, rot, write


@pytest.fixture(autouse=True)
def archive(in_empty_folder, run):
    write("d/2024/scan", b"scan")
    write("d/2024/video", noise(2 * MIB + 5))
    write("d/notes", b"notes")
    run("seal", "d", "-o", "m")


@pytest.fixture
def update(report):
    return lambda *flags, **options: report("update", "d", "m", *flags, **options)


@pytest.fixture
def is_as_sealed_anew(run):
    return lambda *flags: read("m") == run("seal", "d", "-o", "-", *flags).stdout


@pytest.mark.parametrize("flags", [[], ["-a", "lsh-256-256"]])
def test_new_and_moved_files_are_taken_in_and_no_other_is_read(
    run, update, is_as_sealed_anew, flags
):
    old = run("seal", "d", "-o", "m", *flags).stdout.split()[-1].decode()
    write("d/2025/new", b"new")
    os.rename("d/notes", "d/2025/notes")
    os.mkdir("d/empty")
    result = update(faults="log-reads")
    assert result.findings == {
        "added": ["2025/new", "empty"],
        "moved": [{"from": "notes", "to": "2025/notes"}],
    }
    assert bytes_read("d") == {"2025/new": 3, "2025/notes": 5}
    assert is_as_sealed_anew(*flags)
    assert result.old_fingerprint == old and result.fingerprint.encode() in read("m")

    before = os.stat("m")
    assert not update(faults="log-reads").findings and not bytes_read("d")
    assert os.stat("m").st_ino == before.st_ino


def test_a_touched_file_is_read_once(update):
    edit("d/notes", b"notes")
    for expected in [{"notes": 5}, {}]:
        assert not update(faults="log-reads").findings
        assert bytes_read("d") == expected


def test_rot_keeps_its_digest_for_verify_to_find(update, report):
    rot("d/2024/video", MIB)
    write("d/new", b"new")
    update("--accept", ".")
    damage = {"path": "2024/video", "ranges": [[MIB, 2 * MIB]], "damaged": True}
    assert report("verify", "d", "m", status=1).findings == {"changed": [damage]}


def test_changes_and_losses_need_accepting(update, is_as_sealed_anew, run):
    edit("d/2024/scan", b"SCAN")
    os.remove("d/notes")
    write("d/new", b"new")
    lines = set(read("m").splitlines()[:-1])
    result = update(status=1)
    assert (result.missing, result.added) == (["notes"], ["new"])
    assert [each["path"] for each in result.changed] == ["2024/scan"]
    assert lines < set(read("m").splitlines())
    assert b"NOT TAKEN IN: 1 changed, 1 missing" in run("update", "d", "m", "-q", status=1).stdout

    assert update("--accept", "./2024/", status=1).accepted == ["2024/scan"]
    assert update("--accept", "notes").accepted == ["notes"]
    assert is_as_sealed_anew()
    assert run("update", "d", "m", "--quiet").stdout == b""


@pytest.mark.parametrize("state", ["kept", "lost"])
def test_what_may_be_rot_must_be_named_itself(update, is_as_sealed_anew, state):
    before = read("m")
    stamp = os.stat("d/2024/scan").st_mtime_ns
    os.truncate("d/2024/scan", 2)
    os.utime("d/2024/scan", ns=(stamp, stamp))
    if state == "lost":
        os.remove("m.state")
    update("--accept", "2024", status=1)
    assert read("m") == before
    update("--accept", "2024/scan")
    assert is_as_sealed_anew()


def test_a_named_file_is_read_even_if_its_time_is_the_same(update, is_as_sealed_anew):
    rot("d/notes")
    assert update("--accept", "notes").accepted == ["notes"] and is_as_sealed_anew()


@pytest.mark.parametrize(("old", "new"), [("2024/video", "film"), ("2024/scan", "2025/scan")])
def test_a_file_that_moved_and_changed_is_not_new(update, is_as_sealed_anew, old, new):
    before = read("m")
    os.renames(f"d/{old}", f"d/{new}")
    rot(f"d/{new}")
    (change,) = update("--accept", ".", status=1).findings.pop("changed")
    assert (change["path"], change["to"]) == (old, new) and read("m") == before
    update("--accept", new)
    assert is_as_sealed_anew()


def test_a_file_that_is_being_written_waits(update, is_as_sealed_anew):
    write("d/victim", noise(MIB))
    write("d/other", b"other")
    result = update(faults="grow", status=1)
    assert result.findings == {"added": ["other"], "unreadable": ["victim"]}
    assert update().added == ["victim"] and is_as_sealed_anew()


@pytest.mark.parametrize("names", [[], ["stranger"], ["notes"]])
def test_another_folder_is_refused(report, names):
    before = read("m")
    os.mkdir("mount")
    for name in names:
        write(f"mount/{name}", b"something else")
    assert "mounted" in report("update", "mount", "m", status=2).error
    assert read("m") == before


def test_a_name_that_changes_its_kind(update, is_as_sealed_anew, run):
    os.mkdir("d/empty")
    update()
    os.rmdir("d/empty")
    write("d/empty", b"now a file")
    os.remove("d/notes")
    write("d/notes/inside", b"now a folder")
    assert update(status=1).missing == ["empty", "notes"]
    run("verify", "d", "m", status=1)
    update("--accept", ".")
    assert is_as_sealed_anew()


def test_a_dry_run_writes_nothing(update):
    write("d/new", b"new")
    before = read("m"), read("m.state")
    planned = update("--dry-run")
    assert (read("m"), read("m.state")) == before
    assert planned == update()


@pytest.mark.parametrize("path", ["nowhere", "2024/vid", "/notes", "../d/notes", "d/notes", ""])
def test_a_path_that_matches_nothing(update, path):
    assert "relative to the sealed folder" in update("--accept", path, status=2).error


def test_an_exclusion_drops_entries_only_if_they_are_accepted(update, is_as_sealed_anew):
    before = read("m")
    assert update("--exclude", "vid*", status=1).missing == ["2024/video"]
    assert read("m") == before
    update("--exclude", "vid*", "--accept", "2024")
    write("d/video2")
    assert not update().findings and is_as_sealed_anew("--exclude", "vid*")


def test_a_new_link_that_leads_outside(update, is_as_sealed_anew):
    write("outside/f", b"data")
    os.symlink("../outside", "d/link")
    assert "--links follow" in update(status=2).error
    assert update("--links", "follow").added == ["link/f"]
    assert is_as_sealed_anew("--links", "follow") and not update().findings
    assert update("--links", "keep", status=1).missing == ["link/f"]
    update("--links", "keep", "--accept", "link")
    assert is_as_sealed_anew("--links", "keep")


def test_a_keyed_manifest_stays_keyed(run, update, is_as_sealed_anew, key):
    run("seal", "d", "-o", "m", "--key-file", key)
    write("d/new")
    assert "sealed with a key" in update(status=2).error
    update("--key-file", key)
    assert is_as_sealed_anew("--key-file", key)


def test_runs_at_once_take_turns(command, is_as_sealed_anew):
    for name in range(6):
        write(f"d/new/{name}", noise(MIB, name))
    shutil.rmtree("d/2024")
    updates = [[command, "update", "d", "m", "-q", "--accept", "."]] * 4
    assert [process.wait() for process in list(map(subprocess.Popen, updates))] == [0] * 4
    assert is_as_sealed_anew()


@pytest.mark.parametrize("arguments", [["update", "d", "m"], ["seal", "d", "-o", "m"]])
def test_an_interrupted_run_is_resumed(run, is_as_sealed_anew, arguments):
    for name in "abcd":
        with open(f"d/{name}", "wb") as file:
            file.truncate(33 * MIB)
    before = read("m")
    run(*arguments, faults="kill", status=-9)
    assert read("m") == before
    edit("d/a", b"changed since")
    run(*arguments, faults="log-reads")
    reads = bytes_read("d")
    assert "a" in reads and not {"b", "c", "d"} & set(reads)
    assert is_as_sealed_anew()


def test_a_folder_with_the_same_names_and_sizes_is_another(report):
    before = read("m")
    for path in ["2024/scan", "2024/video", "notes"]:
        write(f"other/{path}", noise(os.path.getsize(f"d/{path}"), 1))
        os.utime(f"other/{path}", (1, 1))
    write("other/new")
    for command in [["update"], ["repair", "--from", "d"]]:
        assert "nothing in this folder" in report(*command, "other", "m", status=2).error
    assert read("m") == before and not os.path.exists("m.replaced")


def test_touching_known_damage_does_not_make_it_an_edit(run, update):
    rot("d/notes")
    run("verify", "d", "m", status=1)
    assert "found damage" in update().notices["notes"]
    edit("d/notes", read("d/notes"))
    run("verify", "d", "m", status=1)
    assert update("--accept", ".", status=1).changed[0]["damaged"]


@pytest.mark.parametrize("harm", ["renamed and rotten", "moved and emptied"])
def test_a_small_file_is_known_by_its_time(run, update, harm):
    os.utime("d/notes", ns=(100, 100))
    update()
    before, new = read("m"), "d/renamed" if "renamed" in harm else "d/2024/notes"
    os.remove("d/notes")
    write(new, b"NOTES" if "rotten" in harm else b"")
    os.utime(new, ns=(100, 100))
    update("--accept", ".", status=1)
    assert read("m") == before


@pytest.mark.parametrize("accepted", ["a/image", "b", "c/image"])
def test_a_file_with_two_possible_origins(update, accepted):
    for folder in "ab":
        write(f"d/{folder}/image", folder.encode())
    update()
    (line,) = [line for line in read("m").splitlines() if b"(b/image)" in line]
    shutil.rmtree("d/a")
    os.rename("d/b", "d/c")
    rot("d/c/image")
    update("--accept", accepted, status=1)
    assert line in read("m") and (b"c/image" in read("m")) == (accepted == "c/image")


def test_a_file_that_is_open_for_writing_waits(update):
    with open("d/slow", "wb"):
        assert "open for writing" in update(status=1).read_errors[0]["reason"]
    assert update().added == ["slow"]
