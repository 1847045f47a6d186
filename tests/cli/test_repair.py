"""manylane repair."""

import hashlib
import os
import shutil
from pathlib import Path

import pytest
from cli_helpers import MIB, ON_WINDOWS, bytes_read, edit, modified, noise, read, rot, write

VIDEO = noise(4 * MIB + 5)


@pytest.fixture(autouse=True)
def archive(in_empty_folder, run):
    write("d/a/scan", b"scan")
    write("d/a/victim", VIDEO)
    write("d/nothing")
    os.mkdir("d/empty")
    os.symlink("a/scan", "d/link")
    run("seal", "d", "-o", "m")
    for copy in ["one", "two"]:
        shutil.copytree("d", copy, symlinks=True)


@pytest.fixture
def repair(report):
    return lambda *flags, **options: report("repair", "d", "m", "--from", "one", *flags, **options)


def replaced():
    files = (path for path in Path("m.replaced").glob("*/**/*") if path.is_file())
    return {str(path.relative_to("m.replaced")): path.read_bytes() for path in files}


@pytest.mark.parametrize("algorithm", ["kt128", "sha3-256"])
def test_only_the_damaged_pieces_are_fetched(run, repair, algorithm):
    run("seal", "d", "-o", "m", "-a", algorithm)
    os.chmod("d/a/victim", 0o550)
    if os.getuid() == 0 and not ON_WINDOWS:
        os.chown("d/a/victim", 1234, 5678)
    for offset in [MIB, 4 * MIB]:
        rot("d/a/victim", offset)
    before, time, damaged = os.stat("d/a/victim"), modified("d/a/victim"), read("d/a/victim")
    ranges = [[MIB, 2 * MIB], [4 * MIB, len(VIDEO)]]
    assert repair(faults="log-reads").findings == {
        "repaired": [{"path": "a/victim", "ranges": ranges}]
    }
    assert bytes_read("one") == {"a/victim": MIB + 5}
    assert read("d/a/victim") == VIDEO
    after = os.stat("d/a/victim")
    assert modified("d/a/victim") == time
    for member in ["st_mode", "st_uid", "st_gid"]:
        assert getattr(after, member) == getattr(before, member)
    assert replaced() == {f"1/a/victim/{begin}": damaged[begin:end] for begin, end in ranges}
    assert not repair().findings


def test_each_copy_gives_what_it_has_intact(repair):
    for folder, offsets in {
        "d": [0, MIB, 2 * MIB],
        "one": [0, 2 * MIB],
        "two": [MIB, 2 * MIB],
    }.items():
        for offset in offsets:
            rot(f"{folder}/a/victim", offset + len(folder) + ord(folder[0]))
    worst = read("d/a/victim")[2 * MIB :]
    result = repair("two", status=1)
    assert result.repaired == [{"path": "a/victim", "ranges": [[0, 2 * MIB]]}]
    assert result.changed[0]["ranges"] == [[2 * MIB, 3 * MIB]]
    assert read("d/a/victim") == VIDEO[: 2 * MIB] + worst
    write("three/a/victim", VIDEO)
    repair("--from", "three")
    assert read("d/a/victim") == VIDEO and len(replaced()) == 2


def test_everything_comes_back_into_an_empty_folder(repair, run):
    shutil.rmtree("d")
    os.mkdir("d")
    assert len(repair().repaired) == 5
    run("verify", "d", "m")
    assert modified("d/a/scan") == modified("one/a/scan")
    assert not os.path.exists("m.replaced")


@pytest.mark.parametrize("size", [0, 7, MIB + 7, len(VIDEO) + 7, 6 * MIB])
def test_a_file_of_another_size(repair, size):
    stamp = os.stat("d/a/victim").st_mtime_ns
    os.truncate("d/a/victim", size)
    os.utime("d/a/victim", ns=(stamp, stamp))
    old = read("d/a/victim")
    repair()
    assert read("d/a/victim") == VIDEO
    start = len(VIDEO) if size > len(VIDEO) else size // MIB * MIB
    assert replaced() == ({f"1/a/victim/{start}": old[start:]} if size else {})


def test_a_bad_sector(repair):
    os.rename("one/a/victim", "one/a/spare")
    os.symlink("spare", "one/a/victim")
    # The injected sector is bad in the new file too, which shows that it is read back.
    result = repair(faults="bad-sector", status=1)
    assert result.repaired == [{"path": "a/victim", "ranges": [[2 * MIB, 3 * MIB]]}]
    assert result.unreadable == ["a/victim"] and read("d/a/victim") == VIDEO


@pytest.mark.parametrize("leave", [["--force"], ["--only", "a/scan"]])
@pytest.mark.parametrize("state", ["kept", "lost", "lost before an update"])
def test_an_edit_is_undone_only_on_request(run, repair, state, leave):
    edit("d/a/scan", b"my work")
    if state != "kept":
        os.remove("m.state")
    if state == "lost before an update":
        write("d/new")
        run("update", "d", "m", status=1)
        edit("m", read("m"))
    for flags in [[], ["--only", "a"]]:
        assert "edited" in repair(*flags, status=1).details[0]["detail"]
    assert read("d/a/scan") == b"my work"
    repair(*leave)
    assert read("d/a/scan") == b"scan" and replaced() == {"1/a/scan/0": b"my work"}


def test_a_changed_link(repair):
    os.remove("d/link")
    os.symlink("elsewhere", "d/link")
    repair(status=1)
    repair("--force")
    assert os.readlink("d/link") == "a/scan" and replaced() == {"1/link/target": b"elsewhere"}


def test_nothing_is_deleted_and_no_bad_copy_is_taken(repair):
    write("d/new", b"new")
    os.remove("d/nothing")
    write("d/nothing/inside", b"inside")
    os.remove("d/a/scan")
    rot("one/a/scan")
    assert repair("--force", status=1).missing == ["a/scan", "nothing"]
    assert (read("d/new"), read("d/nothing/inside")) == (b"new", b"inside")
    assert os.listdir("d/a") == ["victim"]


def test_a_dry_run_writes_nothing(repair):
    rot("d/a/victim")
    os.remove("d/link")
    before = read("d/a/victim"), read("m.state")
    planned = repair("--dry-run")
    assert (read("d/a/victim"), read("m.state")) == before and not os.path.lexists("d/link")
    assert planned.findings == repair().findings


def test_no_write_goes_through_a_hard_link(repair):
    os.link("d/a/scan", "outside")
    rot("d/a/scan")
    damaged = read("outside")
    repair()
    assert (read("d/a/scan"), read("outside")) == (b"scan", damaged)


def strangers_manifest(*lines):
    body = "".join(
        f"{line}\n" for line in ["# manylane manifest v1", "# algorithm SHA3-256", *lines]
    )
    write(
        "m",
        f"{body}# manylane end SHA3-256 {hashlib.sha3_256(body.encode()).hexdigest()}\n".encode(),
    )


@pytest.mark.parametrize("path", ["out/planted", "out/deep/planted", "../outside/planted"])
@pytest.mark.parametrize("made_by", ["the keeper", "the manifest"])
def test_a_stranger_cannot_write_outside(repair, made_by, path):
    os.mkdir("outside")
    write(f"one/{path.removeprefix('../')}", b"x")
    if made_by == "the keeper":
        os.symlink("../outside", "d/out")
    file = ["# size 1", f"SHA3-256 ({path}) = {hashlib.sha3_256(b'x').hexdigest()}"]
    strangers_manifest("# link (out)", "# target (../outside)", *file, "# folder (out/zone)")
    assert not repair("--force", status=None).ok
    assert not os.listdir("outside")


def test_a_folder_of_that_name_that_is_not_ours(repair):
    write("m.replaced/thesis", b"thesis")
    rot("d/a/scan")
    damaged = read("d/a/scan")
    assert "not manylane's" in repair(status=1).details[0]["detail"]
    assert os.listdir("m.replaced") == ["thesis"] and read("d/a/scan") == damaged


def test_the_companions_of_a_manifest_inside_the_folder(run):
    run("seal", "d", "-o", "d/m")
    rot("d/a/scan")
    run("repair", "d", "d/m", "--from", "one")
    assert os.path.isdir("d/m.replaced")
    run("verify", "d", "d/m")


def test_a_copy_that_is_not_there(repair):
    assert "nowhere" in repair("--from", "nowhere", status=2).error


def test_a_file_that_moved_and_rotted_is_not_made_to_look_new(repair, run):
    os.rename("d/a/scan", "d/scan")
    rot("d/scan")
    assert "moved to scan" in repair(status=1).details[0]["detail"]
    run("update", "d", "m", status=1)
    os.rename("d/scan", "d/a/scan")
    repair()


def test_replaced_bytes_go_through_no_link(repair):
    os.mkdir("elsewhere")
    os.symlink("elsewhere", "m.replaced")
    rot("d/a/scan")
    repair(status=1)
    assert not os.listdir("elsewhere")
