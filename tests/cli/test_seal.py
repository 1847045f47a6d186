"""manylane seal, and the manifest that it writes."""

import os
import re
import resource
import shutil
import signal
import socket
import struct
import subprocess
from pathlib import Path

import pytest
from cli_helpers import (
    MIB,
    ODD_NAMES,
    flip,
    leave_descriptors,
    limit,
    noise,
    pycryptodome,
    read,
    sha3,
    tool,
    write,
)

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"
CHUNK = 8192


def write_folder_of_fixtures(folder):
    """Every kind of entry. The stored manifests describe this folder, so it must never change."""
    pattern = bytes(range(251)) * 9000
    files = {b"-": 1, b"a.txt": 0, b"a/video": 2 * MIB + 5, b"a/whole": MIB, b"b\\\n\xff": 9000}
    for name, size in files.items():
        write(folder + b"/" + name, pattern[:size])
    os.mkdir(folder + b"/a/empty")
    os.symlink(b"a/video", folder + b"/latest")
    os.mkfifo(folder + b"/queue")


@pytest.mark.parametrize(
    ("name", "flags", "keyed"),
    [("manifest-v1.txt", [], False), ("manifest-v1-keyed.txt", ["-a", "lsh-256-256"], True)],
)
def test_version_1_is_kept_for_ever(run, key, backend, name, flags, keyed):
    write_folder_of_fixtures(b"d")
    common = ["--backend", backend, *["--key-file", key] * keyed]
    run("verify", "d", shutil.copy(FIXTURES / name, "."), *common)
    assert "queue" in run("seal", "d", "-o", "m", *flags, *common).errors
    assert read("m") == read(FIXTURES / name)


def test_version_2_is_kept_for_ever(run):
    write_folder_of_fixtures(b"elsewhere")
    os.mkdir("d")
    os.symlink("../elsewhere/a", "d/folder")
    os.symlink("../elsewhere/-", "d/file")
    os.symlink("file", "d/latest")
    os.symlink(".", "d/here")
    run("verify", "d", shutil.copy(FIXTURES / "manifest-v2.txt", "."))
    run("seal", "d", "-o", "m", "--links", "follow")
    assert read("m") == read(FIXTURES / "manifest-v2.txt")


def piece_digests(data):
    """As docs/formats.md defines them."""
    turboshake = pycryptodome("TurboSHAKE128")
    for index, start in enumerate(range(0, len(data) if len(data) >= MIB else 0, MIB)):
        piece = data[start : start + MIB]
        padded = piece if len(piece) == MIB else piece + b"\0"
        chunks = [padded[i : i + CHUNK] for i in range(0, len(padded), CHUNK)]
        values = [turboshake.new(data=chunk, domain=0x0B).read(32) for chunk in chunks]
        if index == 0:
            values[0] = chunks[0] + b"\3" + bytes(7)
        node = struct.pack("<QQ", index, len(piece)) + b"".join(values)
        yield turboshake.new(data=node, domain=0x50).read(16).hex()


def test_the_manifest_is_as_defined(run, key):
    kt128 = pycryptodome("KangarooTwelve")
    body = "# manylane manifest v1\n# algorithm KT128\n"
    for name, size in enumerate([0, MIB - 1, MIB, MIB + 1, MIB + CHUNK - 1, MIB + CHUNK, 3 * MIB]):
        data = write(f"d/{name}", noise(size))
        body += f"# size {size}\nKT128 ({name}) = {kt128.new(data).read(32).hex()}\n"
        body += "".join(f"# piece {i} {digest}\n" for i, digest in enumerate(piece_digests(data)))

    assert sha3(body.encode()).encode() in run("seal", "d", "-o", "m").stdout
    assert read("m").decode() == f"{body}# manylane end SHA3-256 {sha3(body.encode())}\n"

    mac = pycryptodome("KMAC256").new(
        key=bytes(range(32)), data=body.encode(), mac_len=32, custom=b"manylane manifest v1"
    )
    run("seal", "d", "-o", "m", "--key-file", key)
    assert read("m").decode() == f"{body}# manylane end KMAC256 {mac.hexdigest()}\n"


def test_a_manifest_is_a_checksum_list(run, key):
    for name in [b"-", *ODD_NAMES]:
        write(b"d/" + name, noise(MIB + len(name)))
    run("seal", "d", "-o", "m")
    assert run("sum", "-c", "--strict", "../m", cwd="d").stdout.count(b": OK\n") == 11

    lines = read("m").splitlines(True)
    for kept, cause in [
        (lines[:-1], "cut short"),
        (lines[1:], "first line"),
        (lines[:2] + lines[6:], "edited"),
    ]:
        write("bad", b"".join(kept))
        assert cause in run("sum", "-c", "../bad", cwd="d", status=1).errors

    run("seal", "d", "-o", "m", "--key-file", key)
    check = ["sum", "-c", "--ignore-malformed", "--ignore-missing"]
    assert run(*check, "--key-file", "../key", "../m", cwd="d").stdout.count(b": OK\n") == 11
    assert "none was given" in run(*check, "../m", cwd="d", status=1).errors
    lines = read("m").splitlines(True)
    write("bad", b"".join(lines[:2] + lines[6:]))
    assert "edited" in run(*check, "--key-file", "../key", "../bad", cwd="d", status=1).errors
    assert "none was given" in run(*check, "../bad", cwd="d", status=1).errors

    body = b"".join(lines[:-1]).replace(b") = ", b") ? ", 1)
    write("bad", body + f"# manylane end SHA3-256 {sha3(body)}\n".encode())
    assert "go unchecked" in run(*check, "../bad", cwd="d", status=1).errors
    assert "without one" in run(*check, "--key-file", "../key", "../bad", cwd="d", status=1).errors


def test_cksum_checks_a_sha3_manifest(run, cksum):
    write_folder_of_fixtures(b"d")
    run("seal", "d", "-o", "m", "-a", "sha3-256")
    assert subprocess.check_output([cksum, "-c", "--strict", "../m"], cwd="d").count(b": OK") == 5


@pytest.mark.parametrize("manifest", ["d/scan", "d/../d/scan", "link"])
@pytest.mark.parametrize("contents", [b"x", b"\xff\xfe" + bytes(999)])
def test_a_manifest_never_replaces_a_file_of_the_folder(run, manifest, contents):
    write("d/scan", contents)
    os.symlink("d/scan", "link")
    assert b"not replaced without --force" in run("seal", "d", "-o", manifest, status=1).stderr
    assert Path("d/scan").read_bytes() == contents


@pytest.mark.parametrize("manifest", ["d/m", "d/meta/m", "link"])
def test_a_manifest_inside_the_folder_is_left_out(run, manifest):
    write("d/other/m", b"a namesake")
    os.mkdir("d/meta")
    os.symlink("d/meta/linked", "link")
    outside = run("seal", "d", "-o", "outside").stdout
    for _ in range(2):
        assert run("seal", "./d/", "-o", manifest).stdout == outside
    run("verify", os.path.abspath("d"), manifest)
    assert os.path.islink("link")
    flip("d/other/m", 0)
    run("verify", "d", manifest, status=1)


@pytest.mark.parametrize(("threads", "descriptors"), [(1, 1024), (8, 1024), (8, 12)])
def test_a_wide_tree_is_listed_whole_and_in_order(run, threads, descriptors):
    # A slash sorts after "-" and "." but before "0", so a folder's contents are not next to it.
    names = ["a", "a-", "a.b", "a0", "b"]
    paths = [f"{x}/{y}/{z}" for x in names for y in names for z in names]
    empty = set(paths[::3])
    for path in paths:
        (os.makedirs if path in empty else write)(f"d/{path}")
    few = limit(resource.RLIMIT_NOFILE, descriptors)
    run("seal", "d", "-o", "d/m", "--threads", threads, faults="no-tmpfile", preexec_fn=few)
    listed = re.findall(r"^(# folder|KT128) \((.*)\)", read("d/m").decode(), re.MULTILINE)
    assert listed == [("# folder" if path in empty else "KT128", path) for path in sorted(paths)]
    run("verify", "d", "d/m", "--threads", threads, preexec_fn=few)


@pytest.mark.parametrize("no_tmpfile", ["", ",no-tmpfile"])
@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("shrink", "d/victim: shrank"),
        ("grow", "d/victim: changed"),
        ("overwrite-first", "d/first: changed"),
        ("add-file", "d/newcomer: changed"),
        ("bad-sector", "d/victim: Input/output error"),
        ("denied", "d/victim: Permission denied"),
        ("disk-full", "m: No space left on device"),
        ("lost-write", "m: Input/output error"),
        ("full-at-close", "m: No space left on device"),
    ],
)
def test_a_failure_leaves_the_old_manifest_whole(run, fault, words, no_tmpfile):
    write("d/first", b"read before the victim")
    os.utime("d/first", (0, 0))
    write("d/victim", noise(2 * MIB))
    write("m", b"old")
    flags = ["-o", "m", "--force", "--threads", 1]
    result = run("seal", "d", *flags, faults=fault + no_tmpfile, status=1)
    assert words in result.errors and result.stdout == b""
    assert read("m") == b"old" and sorted(os.listdir()) == ["d", "m"]


def test_a_folder_that_cannot_be_checked_again_is_not_called_changed(run):
    os.makedirs("d/within")
    write("d/victim", b"x")
    result = run("seal", "d", "-o", "m", faults="lock-folder", status=1)
    assert "d/within: Permission denied" in result.errors


def test_threads_that_lack_descriptors_take_turns(run):
    for number in range(3000):
        write(f"d/{number // 10:03}/series/{number}")
    run("seal", "d", "-o", "clean")
    scarce = {"preexec_fn": leave_descriptors(6), "close_fds": False}
    run("seal", "d", "-o", "m", "--threads", 8, **scarce)
    assert read("m") == read("clean")
    run("verify", "d", "m", "--threads", 8, **scarce)


@pytest.mark.parametrize("threads", [1, 4])
def test_a_change_among_many_files_never_gets_a_closing_line(run, threads):
    for number in range(1000):
        write(f"d/a/{number:0250}")
    write("d/first", b"written while the victim is read")
    os.utime("d/first", (0, 0))
    write("d/victim", b"x")
    flags = ["-o", "/dev/stdout", "--threads", threads]
    result = run("seal", "d", *flags, faults="overwrite-first", status=1)
    assert "d/first: changed" in result.errors and b"# manylane end" not in result.stdout


def test_a_manifest_on_standard_output_is_whole_and_replaces_nothing(run):
    write("d/f")
    run("seal", "d", "-o", "m")
    assert run("seal", "d", "-o", "/dev/stdout").stdout == read("m")
    assert run("seal", "d", "-o", "-").stdout == read("m") and not os.path.exists("-")
    assert b"intact" in run("verify", "d", "-", input=read("m")).stdout
    write("log", b"old\n")
    with open("log", "ab") as log:
        run("seal", "d", "-o", "/dev/stdout", stdout=log)
    assert read("log") == b"old\n" + read("m")


def test_a_dash_is_the_stream_itself_and_not_its_file_opened_anew(run):
    write("d/f")
    manifest = run("seal", "d", "-o", "-").stdout
    with open("log", "w+b", buffering=0) as log:
        log.write(b"before")
        run("seal", "d", "-o", "-", stdout=log)
        log.write(b"after")
        assert read("log") == b"before" + manifest + b"after"
        log.truncate(log.tell() - len(b"after"))
        log.seek(len(b"before"))
        run("verify", "d", "-", stdin=log)

    sender, receiver = socket.socketpair()
    with receiver:
        with sender:
            run("seal", "d", "-o", "-", stdout=sender)
        run("verify", "d", "-", stdin=receiver)
    closed = run("seal", "d", "-o", "-", preexec_fn=lambda: os.close(1), status=1)
    assert "Bad file descriptor" in closed.errors


def test_a_full_disk_a_kill_or_a_size_limit_leaves_the_old_manifest_whole(run):
    write("d/f")
    write("m", b"old")
    seal = ["seal", "d", "-o", "m", "--force"]
    assert "No space left" in run(*seal, faults="disk-full", status=1).errors
    run(*seal, faults="kill", status=-signal.SIGKILL)
    result = run(*seal, preexec_fn=limit(resource.RLIMIT_FSIZE, 50), status=1)
    assert "File too large" in result.errors and read("m") == b"old"


@pytest.mark.parametrize("faults", ["choppy", "no-tmpfile"])
def test_replacing_keeps_the_permissions(run, faults):
    write("d/f", noise(MIB))
    run("seal", "d", "-o", "clean")
    write("d/m")
    os.chmod("d/m", 0o640)
    run("seal", "d", "-o", "d/m", faults=faults)
    assert read("d/m") == read("clean") and os.stat("d/m").st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["gone", "-o", "m"], "gone: No such file"),
        (["d/f", "-o", "m"], "d/f: Not a directory"),
        (["d", "-o", "gone/m"], "gone/m: No such file"),
        (["d", "-o", "d"], "d: Is a directory"),
        (["d"], "needs --output"),
        (["d", "-o", "m", "-a", "kmac256"], "not kmac256"),
        (["d", "-o", "m", "--key-file", "d/f"], "3 bytes, but must have 16 or 32"),
    ],
)
def test_refusals(run, arguments, words):
    write("d/f", b"c0ffee")
    assert words in run("seal", *arguments, status=1).errors
    assert os.listdir() == ["d"]


@pytest.mark.parametrize(
    ("name", "deepest", "words"),
    [("a", 1024, "nested more than 1024 deep"), ("a" * 255, 16, "longer than 4095 bytes")],
    ids=["depth", "length"],
)
def test_limits_of_paths(run, name, deepest, words):
    os.mkdir("d")
    folder = os.open("d", os.O_RDONLY)
    try:
        for _ in range(deepest):
            os.mkdir(name, dir_fd=folder)
            parent, folder = folder, os.open(name, os.O_RDONLY, dir_fd=folder)
            os.close(parent)
        run("seal", "d", "-o", "m")
        run("verify", "d", "m")
        os.mkdir("b", dir_fd=folder)
        assert words in run("seal", "d", "-o", "m", status=1).errors
        assert words in run("sum", "-r", "d", status=1).errors
        assert words.encode() in run("verify", "d", "m", status=1).stdout
    finally:
        os.close(folder)
        # Too deep for shutil.rmtree.
        subprocess.run(["rm", "-rf", "d"], check=True)


def test_reads_follow_the_order_of_paths_and_offsets(command):
    """So that a spinning disk seeks little. Threads take the same reads in the same order."""
    for name, size in [("b/2", 19 << 20), ("a", 100), ("c", 2 << 20), ("b/1", 5000)]:
        write(f"in-order/{name}", bytes(size))
    trace = [tool("strace"), "-f", "-y", "-s0", "-o", "calls", "-e", "trace=read,pread64,mmap"]
    seal = [command, "seal", "in-order", "-o", "m", "--threads", "1"]
    subprocess.run([*trace, *seal], capture_output=True)
    call = rb"/in-order/([^>]+)>(?:, [^,]+, \d+)?(?:, (\w+))?\) += (?:[1-9]|0x)"
    reads = [(name, int(offset or b"0", 0)) for name, offset in re.findall(call, read("calls"))]
    assert {name for name, _ in reads} == {b"a", b"b/1", b"b/2", b"c"}
    assert len(reads) > 4 and reads == sorted(reads)
