"""Symbolic links that lead outside a folder."""

import json
import os
import shutil

import pytest
from cli_helpers import flip, read, sha3, write


@pytest.fixture(autouse=True)
def folder(in_empty_folder):
    write("d/a", b"1")
    write("blob", b"2")
    write("disk/sub/f", b"3")


def names_in(result):
    return [line.split()[1].decode() for line in result.stdout.splitlines()]


@pytest.mark.parametrize(
    "target", ["../blob", "../disk", "/unmounted/disk", "..", "sub/../../blob"]
)
def test_a_link_that_leaves_needs_a_choice(run, target):
    os.symlink(target, "d/c")
    listed = run("sum", "-r", "d", status=1)
    assert listed.stdout == f"{sha3(b'1')}  d/a\n".encode()
    for errors in [listed.errors, run("seal", "d", "-o", "m", status=1).errors]:
        assert "d/c: " in errors and "--links follow" in errors and "--links keep" in errors
    assert not os.path.exists("m")

    assert run("sum", "-r", "d", "--links", "keep").stdout == listed.stdout
    assert b"1 file, 1 link, 1 byte" in run("seal", "d", "-o", "m", "--links", "keep").stdout
    assert read("m").startswith(b"# manylane manifest v1\n")
    assert b"1 link" in run("verify", "d", "m").stdout

    run("seal", "d", "-o", "m")
    os.symlink(target, "d/new")
    assert "d/new: " in run("seal", "d", "-o", "m", status=1).errors


def test_a_link_is_judged_by_where_it_really_leads(run):
    os.mkdir("d/sub")
    for number, target in enumerate(
        ["../a", "../../d/a", os.path.abspath("d/a"), "gone", "..", "5"]
    ):
        os.symlink(target, f"d/sub/{number}")
    os.symlink("d", "alias")
    assert b"6 links" in run("seal", "alias", "-o", "m").stdout
    os.symlink("sub/4/..", "d/up")
    assert "d/up: " in run("sum", "-r", "d", status=1).errors


def test_following_covers_the_data(run):
    os.symlink("../blob", "d/c")
    os.symlink("../disk", "d/e")
    os.symlink("../../blob", "disk/sub/again")
    write("d/e.txt")
    expected = ["d/a", "d/c", "d/e.txt", "d/e/sub/again", "d/e/sub/f"]
    assert names_in(run("sum", "-r", "d", "--links", "follow")) == expected
    run("seal", "d", "-o", "m", "--links", "follow")
    sealed = read("m")
    run("seal", "d", "-o", "m")
    assert read("m") == sealed and sealed.startswith(b"# manylane manifest v2\n")
    run("sum", "-c", "../m", cwd="d")
    shutil.copytree("d", "copy")
    for name in ["d", "copy"]:
        run("verify", name, "m")

    flip("disk/sub/f", 0)
    os.remove("blob")
    report = json.loads(run("verify", "d", "m", "--json", status=1).stdout)
    assert [change["path"] for change in report["changed"]] == ["e/sub/f"]
    assert report["unreadable"] == ["c", "e/sub/again"]
    assert "d/c: No such file" in run("seal", "d", "-o", "n", "--links", "follow", status=1).errors


@pytest.mark.parametrize(
    ("link", "target"), [("d/up", ".."), ("disk/sub/up", ".."), ("disk/x", "../other")]
)
def test_following_refuses_a_loop(run, link, target):
    os.symlink("../disk", "d/e")
    os.symlink(target, link)
    os.mkdir("other")
    os.symlink("../disk/sub/..", "other/back")
    for arguments in [["sum", "-r", "d"], ["seal", "d", "-o", "m"]]:
        assert "makes a loop" in run(*arguments, "--links", "follow", status=1).errors
