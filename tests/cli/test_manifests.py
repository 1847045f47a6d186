"""--exclude, the warnings about names, diff, extract and signatures."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from cli_helpers import MIB, RESAVINGS, bytes_read, flip, is_private, noise, read, sha3, tool, write

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"
PATHS = ["Thumbs.db", "a/Thumbs.db", "a/b/c.tmp", "a/b/tmp/x", "a/tmp", "b/a/x", "tmp/\xe9", "x[1]"]


def listed(manifest):
    return [
        line.split(b"(")[1].split(b")")[0].decode()
        for line in manifest.splitlines()
        if line.startswith(b"KT")
    ]


@pytest.mark.parametrize(
    "pattern",
    [
        "Thumbs.db",
        "/Thumbs.db",
        "*.tmp",
        "tmp",
        "tmp/",
        "a/*",
        "a/b",
        "a/**",
        "**/x",
        "a/**/x",
        "?",
        "[a-b]",
        "[!a]",
        "x\\[*",
        "*",
        "*b*",
    ],
)
def test_patterns_are_those_of_git(run, pattern):
    for path in PATHS:
        write(f"d/{path}", path.encode())
    git = [tool("git"), "--git-dir=git", "--work-tree=d"]
    subprocess.run([*git, "init", "-q"], check=True)
    kept = (
        subprocess.check_output([*git, "ls-files", "-zo", "-x", pattern]).decode().split("\0")[:-1]
    )
    assert listed(run("seal", "d", "-o", "-", "--exclude", pattern).stdout) == kept


def test_exclusions_are_kept_for_ever(run):
    write("d/a", b"abc")
    write("d/sub/Thumbs.db")
    write("d/cache/unreached/f")
    shutil.copy(FIXTURES / "manifest-v2-exclude.txt", "old")
    run("verify", "d", "old", faults="slow-folders")
    patterns = ["cache/", "Thumbs.db", "new\nline", "cache/"]
    run("seal", "d", "-o", "m", *(f"--exclude={pattern}" for pattern in patterns))
    assert read("m") == read("old")
    run("seal", "d", "-o", "m")
    assert read("m") == read("old")


@pytest.mark.parametrize(
    ("patterns", "words"),
    [
        ([""], "nothing"),
        (["!a"], "negated"),
        (["../a"], "nothing"),
        (["a" * 1025], "at most"),
        (range(257), "at most"),
    ],
)
def test_bad_patterns(run, patterns, words):
    os.mkdir("d")
    flags = [f"--exclude={pattern}" for pattern in patterns]
    assert words in run("seal", "d", "-o", "m", *flags, status=1).errors


def test_names_that_other_systems_refuse(report):
    bad = ["CON", "a:b", "aux.txt", "dot.", "lpt1", "what?", "\xc9", "Ж", "Folder", "sub/README"]
    good = ["console", "com10", "e\u0301", "ж", "sub/readme", "other/README", "folder/f", "한글"]
    for path in [*bad, *good]:
        write(f"d/{path}")
    os.symlink(os.path.abspath("d/console"), "d/absolute")
    os.symlink("../console", "d/sub/relative")
    result = report("seal", "d", "-o", "m")
    assert result.ok and set(result.notices) == {*bad, "absolute"}
    write("d/nul")
    assert set(report("update", "d", "m").notices) == {"nul"}


@pytest.fixture
def sealed(run):
    write("d/2024/video", noise(2 * MIB))
    write("d/2024/scan", b"scan")
    write("d/2025/scan", b"other")
    run("seal", "d", "-o", "m")


def test_diff_is_verify_without_the_folder(sealed, report, run):
    flip("d/2024/video", MIB)
    os.rename("d/2024/scan", "d/moved")
    os.remove("d/2025/scan")
    write("d/new")
    run("seal", "d", "-o", "n")
    expected = report("verify", "d", "m", status=1).findings
    assert report("diff", "m", "n", faults="log-reads", status=1).findings == expected
    assert len(expected) == 4 and not bytes_read("d")
    assert run("diff", "m", "m", "--quiet").stdout == b""
    run("seal", "d", "-o", "sha3", "-a", "sha3-256")
    assert "cannot be compared" in report("diff", "m", "sha3", status=2).error


def test_extract(sealed, run, key):
    run("seal", "d", "-o", "m", "--key-file", key)
    extract = ["extract", "m", "--key-file", key, "--only", "2024"]
    shutil.copytree("d/2024", "part/2024")
    shutil.rmtree("d")
    for _ in range(2):
        run(*extract, "-o", "p")
        assert read("p") == run("seal", "part", "-o", "-", "--key-file", key).stdout
    whole = read("m")
    for output in ["m", key]:
        run(*extract, "-o", output, status=2)
    assert "no such path" in run(*extract, "2026", "-o", "q", status=2).errors
    assert read("m") == whole and not os.path.exists("q")


@pytest.fixture
def signed(sealed, run):
    run("keygen", "--sign", "-a", "slh-dsa-shake-128f", "-o", "k")
    run("sign", "m", "--private-key", "k")


def test_a_signing_key_is_private_and_never_overwritten(run):
    run("keygen", "--sign", "-o", "k")
    assert is_private("k")
    keys = read("k"), read("k.pub")
    run("keygen", "--sign", "-o", "k", status=1)
    os.rename("k", "elsewhere")
    run("keygen", "--sign", "-o", "k", status=1)
    assert (read("elsewhere"), read("k.pub")) == keys and not os.path.exists("k")


@pytest.mark.parametrize(
    "arguments",
    [
        "verify d m",
        "update d m",
        "repair d m --from d",
        "diff m m",
        "extract m --only . -o p",
        "sign m --private-key k",
    ],
)
def test_every_command_checks_the_signature_first(signed, run, arguments):
    arguments = [*arguments.split(), "--public-key", "k.pub"]
    run(*arguments)
    write("d/forged")
    assert "no longer fits" in run("update", "d", "m").errors
    assert "does not fit" in run(*arguments, faults="log-reads", status=2).errors
    assert not bytes_read("d")


def test_what_is_wrong_with_a_signature(signed, run):
    def error(key="k.pub"):
        return run("verify", "d", "m", "--public-key", key, status=2).errors

    run("keygen", "--sign", "-a", "slh-dsa-shake-128f", "-o", "other")
    assert "another key" in error("other.pub") and "PRIVATE" in error("k").upper()
    flip("m.sig", 5000)
    assert "does not fit" in error()
    write("m.sig", b"my letter")
    assert "size" in error()
    assert "no signature" in run("sign", "m", "--private-key", "k", status=2).errors
    os.remove("m.sig")
    assert "No such file" in error()


@pytest.mark.parametrize("resave", RESAVINGS.values(), ids=RESAVINGS)
def test_a_signature_survives_what_the_manifest_does(signed, run, resave):
    for path in ["m", "k.pub"]:
        write(path, resave(read(path)))
    run("verify", "d", "m", "--public-key", "k.pub")


def test_a_signature_inside_the_folder(signed, run):
    run("seal", "d", "-o", "d/m")
    run("sign", "d/m", "--private-key", "k")
    run("verify", "d", "d/m", "--public-key", "k.pub")


def test_a_listed_file_that_looks_like_a_signature_stays_listed(sealed, run):
    write("d/m.sig", bytes(7856))
    write("d/m", run("seal", "d", "-o", "-").stdout)
    assert "m.sig" in listed(read("d/m"))
    run("verify", "d", "d/m")


def test_signatures_are_kept_for_ever(run):
    for name in ["manifest-v1.txt", "manifest-v1.txt.sig"]:
        shutil.copy(FIXTURES / name, ".")
    run("diff", "manifest-v1.txt", "manifest-v1.txt", "--public-key", FIXTURES / "signing-key.pub")


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda text: b"", "is empty"),
        (lambda text: text[:60], "cut short"),
        (lambda text: text[:-2], "cut short"),
        (lambda text: text + b"\n", "empty line was added"),
        (lambda text: text + text, "text was added"),
        (lambda text: text.replace(b"size 3", b"size 4"), "edited"),
        (lambda text: text.replace(b"\n", b"\r\r\n"), "edited"),
        (lambda text: text.replace(b"\n", b" \n"), "edited: white space was added"),
        (lambda text: text + b"  \n", "empty line was added"),
        (lambda text: b"\n" + text, "starts with an empty line"),
        (lambda text: text[:15], "cut short"),
        (lambda text: text[:-65] + text[-65:].upper(), "edited"),
        (lambda text: text.replace(b"v1", b"v3"), "version 3"),
        (lambda text: text.replace(b"v1", b"v2"), "edited"),
        (lambda text: text.decode().encode("utf-16")[:-1], "UTF-16"),
        (lambda text: text.splitlines(True)[3], "not a manifest"),
    ],
)
def test_a_manifest_that_is_not_whole(run, edit, cause):
    write("d/f", b"abc")
    run("seal", "d", "-o", "m")
    write("m", edit(read("m")))
    result = run("verify", "d", "m", "--json", status=2)
    assert cause in result.errors
    assert json.loads(result.stdout) == {"ok": False, "error": result.errors[10:-1]}


@pytest.mark.parametrize("path", [b"../f", b"/f", b"a/../f", b"./f", b"a//f", b"a/"])
def test_a_path_that_leaves_the_folder_is_refused(run, path):
    write("d/f")
    run("seal", "d", "-o", "m")
    body = b"".join(read("m").splitlines(True)[:-1]).replace(b"(f)", b"(%s)" % path)
    write("m", body + f"# manylane end SHA3-256 {sha3(body)}\n".encode())
    assert "is absolute, or has" in run("verify", "d", "m", status=2).errors
