"""What is particular to Windows, and what it exchanges with Linux. These run under Wine."""

import os
import pty
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from cli_helpers import MIB, ON_WINDOWS, RESAVINGS, is_private, noise, read, rot, sha3, tool, write

pytestmark = pytest.mark.skipif(not ON_WINDOWS, reason="this is not the build for Windows")

TESTS = Path(__file__).resolve().parents[1]
UNICODE = "한글 é\U0001f600.txt"
DEEP = "/".join(["a folder with quite a long name, as a study may have"] * 8)
BINARY = b"\r\n\n\x1a\0\xff\r" * 40000


@pytest.fixture(scope="session")
def linux():
    path = os.environ.get("MANYLANE_LINUX_COMMAND") or pytest.skip(
        "MANYLANE_LINUX_COMMAND is unset"
    )

    def call(*arguments, **options):
        return subprocess.run([path, *arguments], stdout=subprocess.PIPE, check=True, **options)

    return call


@pytest.fixture(params=["to Linux", "from Linux"])
def ends(request, run, linux):
    """The sender and the receiver."""
    return (run, linux) if request.param == "to Linux" else (linux, run)


@pytest.fixture
def folder():
    for name in [UNICODE, "Zebra", "apple", "a.b/c", "a/b", ".hidden", "\uffee", f"{DEEP}/scan"]:
        write(f"d/{name}", name.encode())
    write("d/video", noise(3 * MIB + 1))
    write("d/lines", BINARY)
    os.mkdir("d/empty")


@pytest.fixture
def shell(build_folder):
    """Runs a line in cmd.exe, which quotes and redirects as on Windows. Gives its output."""

    def call(line):
        program = f"Z:{build_folder}/manylane.exe".replace("/", "\\")
        write("line.bat", b"@" + line.replace("manylane", f'"{program}"').encode() + b"\r\n")
        streams = {
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.STDOUT,
        }
        return subprocess.run([build_folder / "cmd", "/c", "line.bat"], text=True, **streams).stdout

    return call


def names_in(result):
    return [line.split("  ", 1)[1] for line in result.stdout.decode().splitlines()]


def files_below(top):
    return sorted(str(path.relative_to(top)) for path in Path(top).rglob("*") if path.is_file())


@pytest.mark.parametrize("options", [[], ["-a", "lsh-256-256", "--exclude", "a/*"]])
def test_a_folder_has_one_manifest(run, linux, folder, options):
    seal = ["seal", "d", "-o", "-", *options]
    assert run(*seal).stdout == linux(*seal).stdout
    os.symlink("a/b", "d/link")
    os.symlink("../gone", "d/a/dangling")
    os.symlink("a", "d/to folder")
    assert run(*seal).stdout == linux(*seal).stdout


def test_lists_manifests_and_signatures_travel(ends, folder, key):
    send, receive = ends
    write("list", send("sum", "-r", "d").stdout)
    assert receive("sum", "-c", "list").stdout.count(b": OK\n") == 10
    send("seal", "d", "-o", "m", "--key-file", key)
    send("keygen", "--sign", "-a", "slh-dsa-shake-128f", "-o", "signer")
    send("sign", "m", "--private-key", "signer", "--key-file", key)
    receive("verify", "d", "m", "--public-key", "signer.pub", "--key-file", key)


def test_what_notepad_has_saved_still_serves(run, linux, folder, key):
    linux("seal", "d", "-o", "m", "--key-file", key)
    linux("keygen", "--sign", "-a", "slh-dsa-shake-128f", "-o", "signer")
    linux("sign", "m", "--private-key", "signer", "--key-file", key)
    write("list", linux("sum", "-r", "d").stdout.replace(b"/", b"\\"))
    for name in ["m", "list", key, "signer.pub"]:
        write(name, RESAVINGS["utf-16le"](read(name)))
    run("verify", "d", "m", "--public-key", "signer.pub", "--key-file", key)
    assert run("sum", "-c", "list").stdout.count(b": OK\n") == 10


def test_keys_and_encrypted_files_travel(ends):
    send, receive = ends
    send("keygen", "-o", "k")
    encrypted = send("encrypt", "--key-file", "k", input=BINARY).stdout
    assert receive("decrypt", "--key-file", "k", input=encrypted).stdout == BINARY


def test_pipes_are_binary(run):
    assert run("sum", input=BINARY).stdout == f"{sha3(BINARY)}  -\n".encode()


def test_the_shell_redirects_binary_files(shell, key):
    write("f", BINARY)
    assert shell("manylane encrypt --key-file key < f > e") == ""
    assert shell("manylane decrypt --key-file key e | manylane sum") == f"{sha3(BINARY)}  -\n"


def test_a_redirection_harms_no_input(shell, key):
    write("d/f", b"abc")
    saved = read(key)
    assert "also the output" in shell(r"manylane encrypt --key-file key d\f >> d\f")
    assert "destroy the key" in shell(r"manylane sum -a kmac256 --key-file key d\f >> key")
    assert "open for writing" in shell(r"manylane encrypt --key-file key -o d\f d\f >> d\f")
    assert (read("d/f"), read(key)) == (b"abc", saved)
    shell(r"manylane sum -r d > d\list")
    assert read("d/list") == f"{sha3(b'abc')}  d/f\n".encode()


def test_a_quoted_folder_may_end_with_a_backslash(shell):
    write("my scans/1.dcm")
    assert "sealed 1 file" in shell(r'manylane seal "my scans\" -o "my list"')
    assert "nothing to repair" in shell(r'manylane repair "my scans\" "my list" --from "my scans\"')
    for operands in [r'"my scans\"*.dcm', r'-r "my scans\\"', r'-r my" "scans\ ']:
        assert shell(f"manylane sum {operands}") == f"{sha3(b'')}  my scans/1.dcm\n"


@pytest.mark.parametrize("text", ['5" disk', 'say "a" twice', '"', "a b\\", 'a\\" \\\\b', "\t한 "])
def test_an_escaped_argument_arrives_as_it_was(run, linux, text):
    arguments = ["sum", "-a", "cshake128", "--custom", text, "--custom", text]
    assert run(*arguments, input=b"").stdout == linux(*arguments, input=b"").stdout


def test_help_as_windows_asks_for_it(run):
    assert run("/?").stdout == run("--help").stdout
    assert run("sum", "/?").stdout == run("sum", "--help").stdout


def test_a_closed_pipe_is_a_failed_write(run):
    reader, writer = os.pipe()
    os.close(reader)
    assert "Broken pipe" in run("sum", "NUL", stdout=writer, status=1).errors
    os.close(writer)


def test_verify_goes_past_the_cache(run, report):
    write("d/f", b"abc")
    run("seal", "d", "-o", "m")
    run("verify", "d", "m", "--cached", faults="dead-disk")
    assert report("verify", "d", "m", faults="dead-disk", status=1).unreadable == ["f"]


def test_any_spelling_of_a_long_path_works(run, key):
    write(f"{DEEP}/{UNICODE}", b"abc")
    here = "Z:" + os.getcwd()
    for start in ["", ".", here, "Z:.", f"//?/{here}", here[2:], f"../{Path.cwd().name}"]:
        path = os.path.join(start, DEEP, UNICODE)
        assert run("sum", path.replace("/", "\\")).stdout.decode() == f"{sha3(b'abc')}  {path}\n"
    run("encrypt", "--key-file", key, "-o", path, path)
    assert run("decrypt", "--key-file", key, path).stdout == b"abc"
    assert names_in(run("sum", f"{DEEP}/*.txt")) == [f"{DEEP}/{UNICODE}"]


def test_the_console_shows_unicode_and_escapes_the_rest(run):
    write(f"d/{UNICODE}\x9b", b"abc")
    for arguments in [["sum", "-r", "d"], ["seal", "d", "-o", "-"]]:
        screen, terminal = pty.openpty()
        run(*arguments, stdin=terminal, stdout=terminal, preexec_fn=os.setsid)
        os.close(terminal)
        shown = re.sub(r"\x1b\[[^A-Za-z]*.|\s", "", os.read(screen, MIB).decode())
        assert "한글" in shown and "txt\\xc2\\x9b" in shown
        os.close(screen)


def test_wildcards_are_expanded(run):
    for name in ["b.htm", "A.HTM", "long name.html", "plain", "-", "x/1.dcm", "y/22.dcm", UNICODE]:
        write(name)
    for pattern, expected in {
        "*.htm": ["A.HTM", "b.htm"],
        "한? é?.*": [UNICODE],
        "*\\?.dcm": ["x/1.dcm"],
        "?/22.dcm": ["y/22.dcm"],
        "x\\*.*": ["x/1.dcm"],
    }.items():
        assert names_in(run("sum", pattern)) == expected
    assert names_in(run("sum", "-r", "?")) == ["./-", "x/1.dcm", "y/22.dcm"]
    assert "*.none: No such file" in run("sum", "*.none", status=1).errors
    assert b"exclude (*.htm)\n" in run("seal", ".", "-o", "-", "--exclude", "*.htm").stdout


def test_paths_in_the_archive_take_backslashes(run, report, folder):
    run("seal", "d\\", "-o", "m", "--exclude", "a.b\\c")
    assert b"# exclude (a.b/c)\n" in read("m") and b"KT128 (a.b/c)" not in read("m")
    rot("d/a/b")
    assert report("verify", ".\\d", "m", "--only", ".\\a\\b", status=1).changed[0]["path"] == "a/b"


def test_secrets_are_for_their_owner(run):
    run("keygen", "-o", "k")
    run("keygen", "--sign", "-a", "slh-dsa-shake-128f", "-o", "signer")
    run("encrypt", "--key-file", "k", "-o", "e", input=b"secret")
    run("decrypt", "--key-file", "k", "-o", "plain", "e")
    shared = {name for name in os.listdir() if not is_private(name)}
    assert shared == {"signer.pub", "e"}


@pytest.mark.parametrize("fault", ["kill", "lost-write", "disk-full"])
def test_a_file_is_replaced_whole_or_not_at_all(run, key, fault):
    data = write("d/f", noise(MIB))
    in_place = ["encrypt", "--key-file", key, "-o", "d/f", "d/f"]
    assert run(*in_place, faults=fault, status=None).returncode != 0
    run("--version")  # by then the system has cleaned up after a kill
    assert os.listdir("d") == ["f"] and read("d/f") == data


def test_a_name_in_another_case_is_the_same_file(run, key):
    write("d/thesis", b"thesis")
    assert "--force" in run("encrypt", "--key-file", key, "-o", "D/THESIS", status=1).errors
    assert "destroy the key" in run("seal", "d", "--key-file", key, "-o", "KEY", status=1).errors
    run("seal", "d", "-o", "d/manifest")
    sealed = read("d/manifest")
    run("seal", "d", "-o", "D/MANIFEST")
    run("update", "d", "d/Manifest")
    assert read("d/manifest") == sealed
    assert sorted(os.listdir("d")) == ["manifest", "manifest.state", "thesis"]


@pytest.mark.parametrize("name", ["file:stream", "aux.txt", "d/NUL", "dot.", "blank "])
def test_output_takes_no_name_that_means_something_else(run, key, name):
    write("file")
    os.mkdir("d")
    assert "Windows" in run("encrypt", "--key-file", key, "-o", name, status=1).errors
    run("encrypt", "--key-file", key, "-o", "nul")
    assert files_below(".") == ["file", "key"]


MISTAKEN = ["a\\b", "..\\outside", "C:x", "a/b:stream", "CON", "nul.txt", "com1/x", "a/b.", "a/b "]
MISTAKEN += ["A/new", "a/B", "what?", "a/LONG~JPX.TXT"]


def test_a_mistakable_name_is_a_finding_and_is_never_written(run, report, linux):
    sound = ["a/b", "a/long name.txt"]
    for name in sound + MISTAKEN:
        write(f"copy/{name}", b"same")
    linux("seal", "copy", "-o", "m")
    for name in sound:
        write(f"d/{name}", b"same")

    found = report("verify", "d", "m", status=1)
    assert found.findings == {"missing": sorted(MISTAKEN)}
    assert all("Windows" in each["detail"] for each in found.details)
    assert len(found.details) == len(MISTAKEN)
    checked = run("sum", "-c", "../m", cwd="d", status=1)
    assert re.findall(r"(.*): OK", checked.stdout.decode()) == sound
    before = files_below(".")
    assert not report("repair", "d", "m", "--from", "copy", "--force", status=1).repaired
    assert set(files_below(".")) - set(before) <= {"m.state"}
    assert sorted(os.listdir("d")) == ["a"]


def test_of_two_names_that_fall_together_one_is_restored(report, linux):
    write("copy/Twin", b"1")
    write("copy/twin", b"2")
    linux("seal", "copy", "-o", "m")
    os.mkdir("d")
    assert report("repair", "d", "m", "--from", "copy", status=1).missing == ["twin"]
    assert os.listdir("d") == ["Twin"] and read("d/Twin") == b"1"


def test_a_junction_is_a_link(run, report):
    write("d/sub/f", b"1")
    write("disk/g", b"2")
    os.symlink(os.path.abspath("disk"), "d/junction")
    assert "--links follow" in run("seal", "d", "-o", "m", status=1).errors
    assert names_in(run("sum", "-r", "d", "--links", "follow")) == ["d/junction/g", "d/sub/f"]
    os.symlink("sub", "d/symbolic")
    run("seal", "d", "-o", "m", "--links", "keep")
    assert f"# target (Z:{os.getcwd()}/disk)\n".encode() in read("m")

    os.remove("d/junction")
    os.remove("d/symbolic")
    repair = ["repair", "d", "m", "--from", "disk"]
    assert b"Developer Mode" in run(*repair, faults="no-privilege", status=1).stdout
    assert os.readlink("d/junction") == os.path.abspath("disk")
    run(*repair)
    assert os.readlink("d/symbolic") == "sub" and len(os.listdir("d")) == 3


def test_nothing_is_written_through_a_junction(run):
    write("d/sub/f", b"1")
    write("d/g", b"2")
    run("seal", "d", "-o", "m")
    shutil.copytree("d", "copy")
    shutil.rmtree("d/sub")
    os.mkdir("outside")
    os.symlink(os.path.abspath("outside"), "d/sub")
    assert b"not repaired" in run("repair", "d", "m", "--from", "copy", "--force", status=1).stdout
    assert os.listdir("outside") == []


def test_the_dll_exports_the_promised_names_and_works(build_folder):
    listing = subprocess.check_output(
        [tool("objdump"), "-p", build_folder / "manylane.dll"], text=True
    )
    table = listing.split("[Ordinal/Name Pointer] Table")[1].split("\n\n")[0]
    assert re.findall(r"\] (\S+)$", table, re.MULTILINE) == sorted(
        (TESTS / "binary/exports.txt").read_text().split()
    )
    needed = re.findall(r"DLL Name: (?!api-ms-win-)(\S+)\.dll", listing)
    assert {name.lower() for name in needed} == {"advapi32", "bcrypt", "kernel32", "ntdll"}
    write("f", BINARY)
    printed = subprocess.check_output([build_folder / "dll_user", "f"], text=True)
    assert printed.split() == [sha3(BINARY), sha3(b"abc")]
