"""What an output may replace, and who may read it afterwards."""

import os
import signal
import struct
import subprocess
import time

import pytest
from cli_helpers import MIB, ON_WINDOWS, flip, is_private, noise, read, tool, write


@pytest.fixture(autouse=True)
def folder(in_empty_folder):
    write("d/a", b"1\n")
    write("d/b", b"2\n")


@pytest.fixture
def encrypted(run, key):
    return write("e", run("encrypt", "--key-file", key, input=b"secret").stdout)


def mode_of(path):
    return os.stat(path).st_mode & 0o777


@pytest.mark.parametrize(
    "arguments",
    [
        ["seal", "d"],
        ["encrypt", "--key-file", "key"],
        ["encrypt", "--key-file", "key", "--raw", "ecb"],
        ["decrypt", "--key-file", "key", "e"],
    ],
)
def test_only_an_empty_file_is_replaced_without_force(run, encrypted, arguments):
    write("t", b"thesis")
    os.symlink("t", "link")
    for name in ["t", "link"]:
        assert "--force" in run(*arguments, "-o", name, status=1).errors
    assert read("t") == b"thesis"
    run(*arguments, "-o", "t", "--force")
    assert read("t") != b"thesis"
    write("t")
    run(*arguments, "-o", "t")


def test_a_key_is_not_replaced(run, key):
    saved = read(key)
    run("seal", "d", "-o", key, status=1)
    write("copy", saved.upper())
    for name in [key, "copy"]:
        for arguments in [["seal", "d"], ["encrypt"], ["encrypt", name]]:
            result = run(*arguments, "--key-file", key, "-o", name, "--force", status=1)
            assert "destroy the key" in result.errors
    assert read(key) == saved


def test_an_input_is_replaced_only_if_all_of_it_is_read(run, key):
    with open("d/a", "rb", buffering=0) as file:
        file.read(1)
        run("encrypt", "--key-file", key, "-o", "d/a", stdin=file, status=1)
        file.seek(0)
        run("encrypt", "--key-file", key, "-o", "d/a", stdin=file)
    assert run("decrypt", "--key-file", key, "d/a").stdout == b"1\n"


@pytest.mark.parametrize("algorithm", ["kt128", "sha3-256"])
def test_sealing_again_blesses_nothing(run, algorithm):
    run("seal", "d", "-o", "m")
    before = read("m")
    again = ["seal", "d", "-o", "m", "-a", algorithm]
    flip("d/b", 0)
    write("d/c", b"3\n")
    assert "(b is changed)" in run(*again, status=1).errors
    os.rename("d/b", "b")
    assert "(b is missing)" in run(*again, status=1).errors
    assert read("m") == before and sorted(os.listdir()) == ["b", "d", "m", "m.state"]

    flip("b", 0)
    os.renames("b", "d/moved/b")
    run(*again)
    assert read("m") == run("seal", "d", "-o", "-", "-a", algorithm).stdout
    flip("d/a", 0)
    run(*again, "--force")
    run("verify", "d", "m")


def test_sealing_again_keeps_a_manifest_keyed(run, key):
    write("other", b"11" * 16)
    run("seal", "d", "-o", "m")
    for _ in range(2):
        run("seal", "d", "-o", "m", "--key-file", key)
    assert "none was given" in run("seal", "d", "-o", "m", status=1).errors
    assert "wrong key" in run("seal", "d", "-o", "m", "--key-file", "other", status=1).errors
    run("verify", "d", "m", "--key-file", key)


def test_a_damaged_manifest_is_evidence_too(run):
    run("seal", "d", "-o", "m")
    flip("m", 70)
    assert "edited or damaged" in run("seal", "d", "-o", "m", status=1).errors


@pytest.mark.parametrize("fault", ["rewrite", "grow", "shrink", "supersede"])
def test_an_input_that_changes_meanwhile_is_not_overwritten(run, key, fault):
    data = write("victim", noise(MIB))
    run("encrypt", "--key-file", key, "-o", "victim", "victim", faults=fault, status=1)
    now = {"rewrite": b"X" + data[1:], "grow": data + b"more", "shrink": data[: MIB // 2]}
    assert read("victim") == now.get(fault, b"newer")


def test_a_file_that_shrinks_gets_no_last_segment(run, key):
    write("victim", noise(3 * MIB))
    result = run("encrypt", "--key-file", key, "victim", faults="shrink", status=1)
    assert "shrank" in result.errors
    run("decrypt", "--key-file", key, input=result.stdout, status=1)


def test_a_file_that_appears_meanwhile_is_not_replaced(run, key):
    write("victim", b"x")
    run("encrypt", "--key-file", key, "-o", "newcomer", "victim", faults="add-file", status=1)
    assert read("newcomer") == b"new"


def test_plaintext_is_for_its_owner(run, key, encrypted):
    run("decrypt", "--key-file", key, "-o", "new", "e", umask=0)
    run("encrypt", "--key-file", key, "-o", "shared", "new", umask=0o022)
    assert is_private("new") and mode_of("shared") == 0o644
    run("decrypt", "--key-file", key, "-o", "shared", "shared")
    assert is_private("shared")


def set_acl(path, kind):
    """user::rw, user:20001:r, group::---, mask::r, other::---"""
    rows = [(0x01, 6, -1), (0x02, 4, 20001), (0x04, 0, -1), (0x10, 4, -1), (0x20, 0, -1)]
    acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *row) for row in rows)
    try:
        os.setxattr(path, f"system.posix_acl_{kind}", acl)
    except OSError:
        pytest.skip("the temporary folder has no access control lists")
    return acl


def test_replacing_gives_nobody_access(run, key, encrypted):
    write("d/plain")
    os.chmod("d/plain", 0o640)
    set_acl("d", "default")
    write("listed")
    acl = set_acl("listed", "access")
    for name in ["listed", "d/plain"]:
        run("decrypt", "--key-file", key, "-o", name, "e")
    assert os.getxattr("listed", "system.posix_acl_access") == acl
    assert os.listxattr("d/plain") == [] and mode_of("d/plain") == 0o640


def test_a_mount_point_is_refused_before_the_work(command, key):
    write("outside")
    write("mounted")
    mounting = [
        tool("unshare"),
        "-rm",
        "sh",
        "-c",
        'mount --bind outside mounted && exec "$@"',
        "-",
    ]
    if subprocess.run([*mounting, "true"], capture_output=True).returncode:
        pytest.skip("files cannot be mounted here")
    encrypt = [command, "encrypt", "--key-file", key, "-o", "mounted", "/dev/zero"]
    result = subprocess.run([*mounting, *encrypt], capture_output=True, timeout=10)
    assert result.returncode == 1 and b"is a mount point" in result.stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_leaves_nothing_even_if_it_ends_the_input(build_folder, key, number):
    program = build_folder / "manylane_with_faults"
    if not program.is_file():
        pytest.skip(f"{program.name} is not built")
    with subprocess.Popen(
        [program, "encrypt", "--key-file", key, "-o", "d/out"],
        stdin=subprocess.PIPE,
        env={**os.environ, "MANYLANE_FAULTS": "no-tmpfile"},
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as process:
        while len(os.listdir("d")) == 2 and process.poll() is None:
            time.sleep(0.001)
        process.send_signal(number)
    control_c_exit = 0xC000013A % 256
    status = control_c_exit if ON_WINDOWS and number == signal.SIGINT else -number
    assert process.returncode == status and sorted(os.listdir("d")) == ["a", "b"]


def test_in_place_is_refused_if_it_would_lose_or_leak(run, key):
    in_place = ["encrypt", "--key-file", key, "-o", "d/a", "d/a"]
    with open("d/a", "ab"):
        assert "open for writing" in run(*in_place, status=1).errors
    os.link("d/a", "twin")
    assert "hard links" in run(*in_place, status=1).errors
    assert read("d/a") == b"1\n"
    run(*in_place, "--force")


def test_in_place_keeps_extended_attributes(run, key):
    try:
        os.setxattr("d/a", "user.patient", b"7")
    except OSError:
        pytest.skip("this file system has no extended attributes")
    run("encrypt", "--key-file", key, "-o", "d/a", "d/a")
    assert os.getxattr("d/a", "user.patient") == b"7"


def test_slips_of_the_hand(run, key, encrypted):
    raw = ["decrypt", "--raw", "ctr", "--iv", "00" * 8, "--key-file", key, "-o", "e", "e"]
    assert "without --raw" in run(*raw, status=1).errors and read("e") == encrypted
    assert "option --force" in run("seal", "d", "-o", "--force", status=1).errors
