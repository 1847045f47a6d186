"""manylane verify."""

import json
import os
import re
import resource
import shutil
import socket
import subprocess
import unicodedata

import pytest
from cli_helpers import (
    MIB,
    ODD_NAMES,
    ON_WINDOWS,
    RESAVINGS,
    bytes_read,
    flip,
    leave_descriptors,
    noise,
    read,
    sha3,
    tool,
    write,
)

KINDS = ["changed", "missing", "added", "moved", "unreadable"]


@pytest.fixture
def seal(run):
    return lambda *flags: run("seal", "d", "-o", "m", *flags)


@pytest.fixture
def expect(run):
    """expect(missing=["a"]) verifies d against m, and wants those findings and no other."""

    def call(*flags, faults=None, **findings):
        result = run(
            "verify", "d", "m", "--json", *flags, faults=faults, status=int(bool(findings))
        )
        report = json.loads(result.stdout.decode("ascii"))
        assert report.pop("fingerprint").encode() in read("m").replace(b"\0", b"")
        result.read_errors = report.pop("read_errors")
        assert [error["path"] for error in result.read_errors] == report["unreadable"]
        assert min(report.pop(count) for count in ["files", "links", "bytes"]) >= 0
        assert report.pop("complete")
        del report["details"], report["moved_folders"]
        assert report == {"ok": not findings, **{kind: [] for kind in KINDS}, **findings}
        return result

    return call


def changed(path, *ranges):
    return {"path": path, "ranges": [list(bounds) for bounds in ranges]}


@pytest.mark.parametrize("algorithm", ["kt128", "sha3-256", "parallelhash256", "keccak-li"])
def test_damage_is_found_to_the_megabyte(seal, expect, algorithm):
    sizes = [9000, MIB - 1, MIB, MIB + 1, 2 * MIB - 1, 2 * MIB, 2 * MIB + 1]
    cases = {
        f"{size:07}-{offset:07}": (size, offset)
        for size in sizes
        for offset in {0, 8191, 8192, min(MIB, size) - 1, size - 1}
    }
    for name, (size, _) in cases.items():
        write(f"d/{name}", noise(size))
    seal("-a", algorithm)
    expect()
    findings = []
    for name, (size, offset) in sorted(cases.items()):
        flip(f"d/{name}", offset)
        start = offset // MIB * MIB
        findings.append(changed(name, (start, min(start + MIB, size))))
    expect(changed=findings)


def test_ranges_merge_on_every_backend(seal, expect, backend):
    write("d/v", noise(18 * MIB + 7))
    seal()
    for piece in (1, 2, 4, 15, 16, 18):
        flip("d/v", piece * MIB + 3)
    ranges = [(MIB, 3 * MIB), (4 * MIB, 5 * MIB), (15 * MIB, 17 * MIB), (18 * MIB, 18 * MIB + 7)]
    expect("--backend", backend, changed=[changed("v", *ranges)])


@pytest.mark.parametrize("algorithm", ["kt128", "lsh-512-256"])
@pytest.mark.parametrize(
    ("before", "after", "start"),
    [
        (0, 5, 0),
        (5, 0, 0),
        (MIB, MIB + 1, MIB),
        (MIB, MIB - 1, 0),
        (3 * MIB, MIB, MIB),
        (3 * MIB, MIB + 9, MIB),
        (MIB + 9, 3 * MIB, MIB),
        (MIB + 8191, MIB + 8192, MIB),
    ],
)
def test_ranges_cover_a_lost_or_added_tail(seal, expect, algorithm, before, after, start):
    write("d/v", noise(before))
    seal("-a", algorithm)
    os.truncate("d/v", after)
    expect(changed=[changed("v", (start, max(before, after)))])


def test_every_kind_of_finding_at_once(run, seal, expect):
    for name in ["changed", "missing", "moved", "victim", "same"]:
        write(f"d/{name}", name.encode())
    seal()
    flip("d/changed", 0)
    os.remove("d/missing")
    write("d/added", b"7 bytes")
    os.renames("d/moved", "d/old/moved")
    expect(
        faults="denied",
        changed=[changed("changed", (0, 7))],
        missing=["missing"],
        added=["added"],
        moved=[{"from": "moved", "to": "old/moved"}],
        unreadable=["victim"],
    )
    assert run("verify", "d", "m", faults="denied", status=1).stdout.decode().splitlines() == [
        "changed     changed",
        "              bytes 0 to 6",
        "unreadable  victim (Permission denied)",
        "missing     missing",
        "added       added",
        "moved       moved -> old/moved",
        "DIFFERS: 1 changed, 1 missing, 1 added, 1 moved, 1 unreadable; sealed: 5 files, 29 bytes",
    ]


def test_files_in_an_unreadable_folder_are_not_missing(seal, expect):
    write("d/victim/deep/f")
    seal()
    expect(faults="denied", unreadable=["victim", "victim/deep/f"])


def test_copies_that_moved_are_paired_by_name(seal, expect):
    for name in ["a/x", "a/y", "a/z"]:
        write(f"d/{name}", b"the same")
    seal()
    os.renames("d/a/y", "d/b/y")
    os.renames("d/a/x", "d/c/x")
    os.remove("d/a/z")
    expect(moved=[{"from": "a/x", "to": "c/x"}, {"from": "a/y", "to": "b/y"}], missing=["a/z"])


def test_links_folders_and_special_files(seal, expect):
    for name in ["to-fifo", "to-link", "to-folder", "to-linked-folder/f"]:
        write(f"d/{name}", name.encode())
    os.mkdir("d/filled")
    os.mkdir("d/removed")
    os.symlink("/dev/zero", "d/retargeted")
    os.mkfifo("d/fifo")
    with socket.socket(socket.AF_UNIX) as unconnected:
        unconnected.bind("d/socket")
    seal("--links", "keep")
    assert re.findall(r"notice: (\w+)", expect().errors) == ["fifo", "socket"]

    os.remove("d/to-fifo")
    os.mkfifo("d/to-fifo")
    for name in ["to-link", "to-linked-folder"]:
        os.rename(f"d/{name}", name)
        os.symlink(f"../{name}", f"d/{name}")
    os.remove("d/to-folder")
    write("d/to-folder/f")
    write("d/filled/f")
    os.rename("d/removed", "d/new")
    os.remove("d/retargeted")
    os.symlink("/dev/null", "d/retargeted")
    expect(
        changed=[changed("retargeted"), changed("to-link", (0, 7))],
        missing=["removed", "to-folder", "to-linked-folder/f"],
        added=["filled/f", "new", "to-folder/f", "to-linked-folder"],
        unreadable=["to-fifo"],
    )


@pytest.mark.parametrize("kernel", ["", ",old-kernel"])
def test_a_folder_that_becomes_a_link_meanwhile_is_not_followed(seal, expect, kernel):
    for name in ["a/b/c/f", "victim", "within/deep/f", "within/f"]:
        write(f"d/{name}", name.encode())
    seal()
    expect("--threads", 1, faults="swap-folder" + kernel, unreadable=["within/deep/f", "within/f"])


def test_an_empty_folder(seal, expect):
    os.mkdir("d")
    seal()
    expect()
    write("d/-")
    expect(added=["-"])


def test_odd_names_stay_harmless(run, seal, expect):
    for name in ODD_NAMES:
        write(b"d/" + name, name)
        os.symlink(name, b"d/link" + name)
        os.makedirs(b"d/folder" + name)
    seal()
    expect()
    names = sorted(os.listdir(b"d"))
    shutil.rmtree("d")
    os.mkdir("d")
    expect(missing=[name.decode(errors="surrogateescape") for name in names])
    lines = run("verify", "d", "m", status=1).stdout.decode().split("\n")
    assert len(lines) == len(names) + 2 and all(line.isprintable() for line in lines)


@pytest.mark.parametrize("forms", [("NFC", "NFD"), ("NFD", "NFC")])
@pytest.mark.parametrize("name", ["환자/검사.dcm", "café/Việt がぎ й.dcm"])
def test_a_name_in_the_other_form(seal, expect, forms, name):
    before, after = (unicodedata.normalize(form, name) for form in forms)
    write(f"d/{before}", b"scan")
    seal()
    os.renames(f"d/{before}", f"d/{after}")
    assert "NFC and NFD" in expect().errors
    flip(f"d/{after}", 0)
    expect(changed=[changed(before, (0, 4))])


def test_every_character_in_the_other_form(seal, expect):
    characters = [chr(code) for code in range(0x30000)]
    composed = [c for c in characters if unicodedata.normalize("NFD", c) != c]
    if ON_WINDOWS:  # which forbids the < and > of their other form
        composed = [c for c in composed if c not in "≮≯"]
    marks = [c for c in characters if unicodedata.combining(c)]
    texts = [*("".join(composed[i : i + 15]) for i in range(0, len(composed), 15))]
    texts += ["".join(reversed(marks[i::97])) for i in range(97)]
    for number, text in enumerate(texts):
        write(f"d/{number} {text}")
    seal()
    for name in os.listdir("d"):
        os.rename(f"d/{name}", f"d/{unicodedata.normalize('NFD', name)}")
    assert expect().errors.count("NFC and NFD") > 800


def test_a_link_whose_target_is_in_the_other_form(seal, expect):
    os.mkdir("d")
    os.symlink("\xe9", "d/link")
    seal()
    os.remove("d/link")
    os.symlink("e\u0301", "d/link")
    assert "target changed between NFC and NFD" in expect().errors


def test_empty_files_have_moved_only_if_they_kept_their_names(seal, expect):
    for name in ["lock", "a/__init__.py"]:
        write(f"d/{name}")
    os.symlink("__init__.py", "d/a/link")
    seal()
    os.rename("d/lock", "d/unrelated")
    os.rename("d/a", "d/b")
    moved = [{"from": f"a/{name}", "to": f"b/{name}"} for name in ["__init__.py", "link"]]
    expect(missing=["lock"], added=["unrelated"], moved=moved)


@pytest.mark.parametrize("flags", [[], ["--cached"]])
@pytest.mark.parametrize("algorithm", ["kt128", "sha3-256"])
def test_a_bad_sector_costs_only_its_piece(run, seal, expect, algorithm, flags):
    write("d/victim", noise(9 * MIB))
    seal("-a", algorithm)
    bad = [{**changed("victim", (4 * MIB, 5 * MIB)), "reason": "Input/output error"}]
    assert expect(*flags, faults="bad-sector", unreadable=["victim"]).read_errors == bad
    expect(*flags, faults="weak-sector", unreadable=["victim"])
    text = run("verify", "d", "m", *flags, faults="weak-sector", status=1).stdout
    assert b"unreadable  victim (Input/output error)" in text
    flip("d/victim", 7 * MIB)
    damage = [changed("victim", (7 * MIB, 8 * MIB))]
    expect(*flags, faults="bad-sector", unreadable=["victim"], changed=damage)


@pytest.mark.parametrize(("fault", "name"), [("rewrite", "victim"), ("overwrite-first", "first")])
def test_a_file_that_is_written_meanwhile_is_not_intact(seal, expect, fault, name):
    for each in ["first", "victim"]:
        write(f"d/{each}", b"X" * 2 * MIB)
    seal()
    result = expect("--threads", 1, faults=fault, unreadable=[name])
    assert result.read_errors[0]["reason"] == "changed while it was read"


@pytest.mark.parametrize("faults", ["none", "no-direct", "choppy"])
@pytest.mark.parametrize("algorithm", ["kt128", "lsh-256-256"])
def test_the_disk_is_read_and_not_the_cache(seal, expect, algorithm, faults):
    def bytes_from_disk(*flags):
        before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_inblock
        expect(*flags, faults=faults)
        return 512 * (resource.getrusage(resource.RUSAGE_CHILDREN).ru_inblock - before)

    if not os.major(os.stat(".").st_dev):
        pytest.skip("the temporary folder is not on a plain disk")
    size = sum(len(write(f"d/{size}", noise(size))) for size in [5000, 300_000, 3 * MIB + 1])
    seal("-a", algorithm)
    assert bytes_from_disk("--cached") < size / 2
    assert bytes_from_disk() >= size


def test_hangul_with_two_matches_is_not_guessed(seal, expect):
    lead, tail = (unicodedata.normalize("NFD", syllable) for syllable in "한글")
    write("d/한글", b"sealed")
    seal()
    os.remove("d/한글")
    write(f"d/{lead}글", b"one")
    write(f"d/한{tail}", b"two")
    expect(missing=["한글"], added=[f"{lead}글", f"한{tail}"])


@pytest.mark.parametrize("keyed", [False, True])
@pytest.mark.parametrize("resave", RESAVINGS.values(), ids=RESAVINGS)
def test_a_manifest_that_passed_through_windows(seal, expect, key, resave, keyed):
    write("d/영상 \U0001f600", noise(MIB))
    write("d/plain" if ON_WINDOWS else "d/carriage\r")
    flags = ["--key-file", key] * keyed
    seal(*flags)
    write("m", resave(read("m")))
    expect(*flags)


@pytest.fixture
def long_manifest(seal):
    """Long enough to be parsed on a second thread."""
    names = [f"{i:0200}" for i in range(2000)]
    for name in names:
        write(f"d/{name}")
    seal()
    return names


@pytest.mark.parametrize("threads", [1, 2])
def test_a_long_manifest_is_checked_to_its_end(run, expect, long_manifest, threads):
    last = long_manifest[-1]
    os.remove(f"d/{last}")
    expect("--threads", threads, missing=[last])
    body = b"".join(read("m").splitlines(True)[:-1]) + b"# folder (z/..)\n"
    write("m", body + f"# manylane end SHA3-256 {sha3(body)}\n".encode())
    result = run("verify", "d", "m", "--threads", threads, status=2)
    assert "line 4003: the path z/.. is absolute" in result.errors
    write("m", read("m").replace(b"z/..", b"../z"))
    result = run("verify", "d", "m", "--threads", threads, status=2)
    assert "the closing line does not match" in result.errors


@pytest.mark.usefixtures("long_manifest")
@pytest.mark.parametrize("manifest", ["m", "-"])
def test_room_for_descriptors_is_made_before_any_thread(command, manifest):
    """Later, it would stall the command for longer than a small folder takes."""
    trace = [tool("strace"), "-o", "calls", "-e", "trace=fcntl,clone,clone3"]
    verify = [command, "verify", "d", manifest, "--threads", "16"]
    subprocess.run([*trace, *verify], input=read("m"), capture_output=True)
    before, thread, _ = read("calls").partition(b"CLONE_THREAD")
    assert thread and re.search(rb"F_DUPFD\w*, \d\d", before)


@pytest.mark.usefixtures("long_manifest")
def test_the_open_manifest_costs_the_listing_no_descriptor(run, seal):
    for number in range(300):
        write(f"d/{number // 100}/study/series/{number}")
    seal()
    os.rename("m", "victim")
    scarce = {"preexec_fn": leave_descriptors(3), "close_fds": False}
    for threads in [1, 2]:
        run("verify", "d", "victim", "--threads", threads, faults="late-read", **scarce)


@pytest.mark.usefixtures("long_manifest")
def test_a_fault_of_the_manifest_stops_the_listing(run, key):
    for name in [*range(1000), "unreached"]:
        os.mkdir(f"d/{name}")
    run("verify", "d", "m", "--key-file", key, "--threads", 2, faults="slow-folders", status=2)


@pytest.mark.usefixtures("long_manifest")
@pytest.mark.parametrize("threads", [1, 2])
def test_a_fault_of_the_manifest_comes_before_one_of_the_listing(run, key, threads):
    arguments = ["verify", "d", "m", "--threads", threads]
    assert "d: Permission denied" in run(*arguments, faults="unlistable", status=2).errors
    result = run(*arguments, "--key-file", key, faults="unlistable", status=2)
    assert "sealed without one" in result.errors


@pytest.mark.parametrize(("algorithm", "passes"), [("kt128", [1, 1, 1]), ("sha3-256", [2, 1, 2])])
def test_how_often_a_file_is_read(run, algorithm, passes):
    size = len(write("d/video", noise(5 * MIB + 1)))
    os.link("d/video", "d/video again")

    def passes_of(*arguments):
        run(*arguments, faults="log-reads", status=None)
        return sum(bytes_read("d").values()) / size

    sealing = passes_of("seal", "d", "-o", "m", "-a", algorithm)
    intact = passes_of("verify", "d", "m")
    flip("d/video", MIB)
    assert [sealing, intact, passes_of("verify", "d", "m")] == passes


def test_keys(run, seal, key):
    write("d/f")
    write("other", b"11" * 16)
    seal("--key-file", key)
    assert "wrong key" in run("verify", "d", "m", "--key-file", "other", status=2).errors
    assert "none was given" in run("verify", "d", "m", status=2).errors
    seal("--force")
    assert "sealed without one" in run("verify", "d", "m", "--key-file", key, status=2).errors


@pytest.mark.parametrize(
    "arguments",
    [["gone", "m"], ["d", "gone"], ["m", "d"], ["d", "/dev/zero"], ["d"], ["d", "m", "--nonsense"]],
)
def test_what_cannot_be_checked_is_status_2(run, seal, arguments):
    write("d/f")
    seal()
    assert run("verify", *arguments, status=2).errors.count("\n") == 1
