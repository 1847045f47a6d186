"""manylane sum, when it writes a list."""

import base64
import hashlib
import hmac
import mmap
import os
import resource
import signal
import subprocess
import threading

import pytest
from cli_helpers import (
    MIB,
    ODD_NAMES,
    leave_descriptors,
    limit,
    noise,
    pycryptodome,
    read,
    sha3,
    tool,
    write,
)

ABC = sha3(b"abc")
SIZES = [0, 1, 135, 136, 137, 8191, 8192, 8193, 32640, 32641, 65536, 100_003, MIB - 1, MIB, MIB + 1]


def write_sizes(sizes):
    return {
        f"d/{index:04}": write(f"d/{index:04}", noise(size, index))
        for index, size in enumerate(sizes)
    }


def listing(files, digest=sha3):
    return "".join(f"{digest(data)}  {name}\n" for name, data in files.items()).encode()


def test_agrees_with_hashlib_on_every_backend(run, backend):
    files = write_sizes(SIZES + [9000 + 1777 * i for i in range(60)] + list(range(300)))
    assert run("sum", "--backend", backend, "--threads", 3, "-r", "d").stdout == listing(files)


def test_kt128_agrees_with_pycryptodome_on_every_backend(run, backend):
    kt128 = pycryptodome("KangarooTwelve")
    files = write_sizes([*SIZES, 3 * MIB, 5 * MIB + 8192, 17 * MIB + 1])
    result = run("sum", "-a", "kt128", "--custom", "x", "--backend", backend, *files)
    assert result.stdout == listing(files, lambda data: kt128.new(data, b"x").read(32).hex())


def test_agrees_with_openssl(run):
    files = write_sizes(SIZES)
    theirs = subprocess.check_output([tool("openssl"), "dgst", "-sha3-512", "-r", *files])
    assert run("sum", "-a", "SHA3_512", "-b", *files).stdout == theirs


@pytest.mark.parametrize(
    ("flags", "line"),
    [
        ([], f"{ABC}  f\n"),
        (["-b"], f"{ABC} *f\n"),
        (["-b", "-t"], f"{ABC}  f\n"),
        (["--tag"], f"SHA3-256 (f) = {ABC}\n"),
        (["--tag", "--untagged"], f"{ABC}  f\n"),
        (["-z"], f"{ABC}  f\0"),
        (["--base64"], base64.b64encode(bytes.fromhex(ABC)).decode() + "  f\n"),
        (["-a", "sha3", "-l", "224"], hashlib.sha3_224(b"abc").hexdigest() + "  f\n"),
        (
            ["--tag", "-a", "shake256", "-l", "136"],
            f"SHAKE256 (f) = {hashlib.shake_256(b'abc').hexdigest(17)}\n",
        ),
    ],
)
def test_line_forms(run, flags, line):
    write("f", b"abc")
    assert run("sum", *flags, "f").stdout == line.encode()


@pytest.mark.parametrize("flags", ["--tag", "--untagged -b", "--tag -z", "--untagged --base64"])
def test_output_is_that_of_cksum(run, cksum, flags):
    for name in ODD_NAMES:
        write(name, name)
    arguments = ["-a", "sha3", "-l", "384", *flags.split(), *ODD_NAMES]
    assert run("sum", *arguments).stdout == subprocess.check_output([cksum, *arguments])


def test_a_tree_tag_carries_its_parameters(run):
    digest = "c8591b78b40dc3b1d9b0f982d505fd063ee87fb34c81783b26f49dd096499ff6"
    result = run("sum", "--tag", "-a", "keccak-li", input=b"abc")
    assert result.stdout == f"KECCAK-LI-H6-D4-B128 (-) = {digest}\n".encode()


def test_raw_writes_the_longest_digest(run):
    result = run("sum", "--raw", "-a", "shake128", "-l", 8 * MIB, input=b"abc")
    assert result.stdout == hashlib.shake_128(b"abc").digest(MIB)


def test_only_backslash_and_line_ends_are_escaped(run):
    name = b"a\\b\nc\rd\te\xc7\xd1"
    write(name, b"abc")
    escaped, digest = b"a\\\\b\\nc\\rd\te\xc7\xd1", ABC.encode()
    assert run("sum", name).stdout == b"\\%s  %s\n" % (digest, escaped)
    assert run("sum", "--tag", name).stdout == b"\\SHA3-256 (%s) = %s\n" % (escaped, digest)
    assert run("sum", "-z", name).stdout == b"%s  %s\0" % (digest, name)


def test_macs(run, key):
    files = write_sizes([0, 50_000, 70_000])
    result = run("sum", "-a", "hmac-sha3-256", "--key-file", key, *files)
    secret = bytes(range(32))
    assert result.stdout == listing(files, lambda data: hmac.digest(secret, data, "sha3_256").hex())
    kmac = pycryptodome("KMAC256")
    result = run("sum", "-a", "kmac256", "-l", 192, "--custom", "c", "--key-file", key, *files)
    assert result.stdout == listing(
        files, lambda data: kmac.new(key=secret, data=data, mac_len=24, custom=b"c").hexdigest()
    )


def test_only_0x_is_taken_for_a_number(run):
    for text, cause in [(b"0x00", "without 0x"), (b"example", "not a hex digit")]:
        write("key", text)
        assert cause in run("sum", "-a", "kmac128", "--key-file", "key", status=1).errors


def test_a_list_written_into_its_folder_leaves_itself_out(run):
    files = {name: write(name, b"abc") for name in ["d/a", "d/sub/list"]}
    with open("d/list", "wb") as output:
        run("sum", "-r", "d", stdout=output)
    assert read("d/list") == listing(files)
    with open("d/list", "wb") as output:
        run("sum", "d/list", stdout=output)
    assert read("d/list") == listing({"d/list": b""})


def test_recursion_sorts_by_path_bytes_and_passes_over_links_and_fifos(run):
    names = ["d/B", "d/a.txt", "d/a/z", "d/a0", "d/é"]
    files = {name: write(name, name.encode()) for name in names}
    os.symlink("a", "d/link")
    os.mkfifo("d/fifo")
    os.mkdir("d/empty")
    assert run("sum", "-r", "d").stdout == listing(files)
    assert run("sum", "-r", "d/").stdout == listing(files)
    assert run("sum", "-r", "d/link").stdout == listing({"d/link/z": b"d/a/z"})


@pytest.mark.parametrize("algorithm", ["sha3-256", "lsh-512-512", "kt256", "keccak-li"])
@pytest.mark.parametrize("size", [0, 65536, MIB, 5 * MIB + 3])
def test_a_pipe_gives_what_a_file_does(run, algorithm, size):
    data = write("f", noise(size))
    from_file = run("sum", "--raw", "-a", algorithm, "f").stdout
    assert run("sum", "--raw", "-a", algorithm, "--threads", 3, input=data).stdout == from_file


@pytest.mark.parametrize("algorithm", ["sha3-256", "kt128"])
def test_standard_input_is_read_once_from_where_it_stands(run, algorithm):
    data = write("f", noise(3 * MIB))
    with open("f", "rb", buffering=0) as file:
        file.seek(5)
        result = run("sum", "-a", algorithm, "-", "-", stdin=file)
    each = [run("sum", "-a", algorithm, input=part).stdout for part in (data[5:], b"")]
    assert result.stdout == b"".join(each)


def test_fifos_are_read_in_order(run):
    files = {"one": noise(300_000), "two": noise(200_000)}
    for name in files:
        os.mkfifo(name)
    writer = threading.Thread(target=lambda: [write(*file) for file in files.items()], daemon=True)
    writer.start()
    assert run("sum", *files).stdout == listing(files)


@pytest.mark.parametrize(
    "path", ["/proc/version", "/proc/crypto", "/sys/devices/system/cpu/online"]
)
def test_a_file_whose_stated_size_is_wrong(run, path):
    if not os.access(path, os.R_OK):
        pytest.skip(f"{path} is not there")
    assert run("sum", path).stdout == listing({path: read(path)})


def test_bad_operands_do_not_stop_the_rest(run):
    files = {"f": write("f", b"abc")}
    os.mkdir("d")
    result = run("sum", "gone\x1b", "d", "x" * 5000, "f", status=1)
    assert result.stdout == listing(files)
    assert result.errors.splitlines() == [
        "manylane: gone\\x1b: No such file or directory",
        "manylane: d: Is a directory",
        f"manylane: {'x' * 5000}: File name too long",
    ]


@pytest.mark.parametrize("algorithm", ["sha3-256", "kt128", "keccak-li"])
@pytest.mark.parametrize("size", [100, 100_000, 5 * MIB])
@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("shrink", "shrank"),
        ("grow", "changed"),
        ("rewrite", "changed"),
        ("bad-sector", "Input/output error"),
        ("weak-sector", "Input/output error"),
        ("denied", "Permission denied"),
    ],
)
def test_no_digest_for_a_file_that_was_not_read_whole(run, algorithm, size, fault, reason):
    write("victim", noise(size))
    write("other", noise(size, 1))
    result = run("sum", "-a", algorithm, "victim", "other", faults=fault, status=1)
    assert result.stdout == run("sum", "-a", algorithm, "other").stdout
    assert result.errors.startswith(f"manylane: victim: {reason}")


def test_a_write_through_a_mapping_is_noticed(command, key):
    if subprocess.check_output(["stat", "-f", "-c%T", "."]).strip() == b"tmpfs":
        pytest.skip("tmpfs keeps no record of such writes")
    write("f", noise(64 * MIB))
    encrypt = [command, "encrypt", "--threads", "1", "--key-file", key, "f"]
    with open("f", "r+b") as file, mmap.mmap(file.fileno(), 0) as pages:
        pages[-1] = 1
        with subprocess.Popen(encrypt, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            process.stdout.read(1)
            pages[-1] = 2
            assert b"changed while it was read" in process.communicate()[1]


@pytest.mark.parametrize("algorithm", ["sha3-256", "kt128"])
@pytest.mark.parametrize("size", [8190, 100_000, MIB - 2, 2 * MIB])
def test_signals_and_short_reads_lose_nothing(run, algorithm, size):
    write("victim", noise(size))
    disturbed = run("sum", "-a", algorithm, "victim", faults="choppy")
    assert disturbed.stdout == run("sum", "-a", algorithm, "victim").stdout


@pytest.mark.parametrize("scarcity", [limit(resource.RLIMIT_NOFILE, 10), leave_descriptors(5)])
def test_few_descriptors(run, scarcity):
    files = write_sizes([40_000 + i for i in range(100)])
    result = run("sum", "--threads", 8, *files, preexec_fn=scarcity, close_fds=False)
    assert result.stdout == listing(files)


def test_folders_are_all_listed_with_few_descriptors(run):
    files = {f"d/{number:03}/f": write(f"d/{number:03}/f") for number in range(600)}
    result = run("sum", "-r", "--threads", 8, "d", preexec_fn=leave_descriptors(3), close_fds=False)
    assert result.stdout == listing(files)


def test_a_failed_write_fails(run):
    write("f")
    with open("/dev/full", "wb") as full:
        result = run("sum", "f", stdout=full, status=1)
    assert result.errors == "manylane: write error: No space left on device\n"
    result = run("sum", "f", preexec_fn=lambda: os.close(1), status=1)
    assert result.errors == "manylane: write error: Bad file descriptor\n"


def test_a_closed_pipe_ends_the_work(run):
    write("f")
    reader, writer = os.pipe()
    os.close(reader)
    assert run("sum", "f", stdout=writer, status=-signal.SIGPIPE).errors == ""
    result = run("sum", "f", "/dev/zero", stdout=writer, restore_signals=False, status=1)
    assert result.errors == "manylane: write error: Broken pipe\n"
    os.close(writer)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["-a", "md5"], "md5"),
        (["--backend", "abacus"], "abacus"),
        (["--threads", "-1"], "--threads needs a whole number"),
        (["--threads", "9" * 30], "--threads is too large"),
        (["-l", "12"], "multiple of 8"),
        (["-l", "128"], "224, 256, 384 or 512"),
        (["-a", "lsh-256-256", "-l", "128"], "lsh-256-256"),
        (["-a", "shake128", "-l", 8 * MIB + 8], "at most 1048576 bytes"),
        (["-a", "kmac128"], "needs --key-file"),
        (["--key-file", "key"], "key"),
        (["--raw", "-"], "one file"),
        (["--strict"], "--strict is meaningful only when checking"),
        (["-c", "--tag"], "--tag is meaningless when checking"),
        (["--tag=yes"], "--tag takes no value"),
        (["--nonsense"], "option --nonsense"),
        (["-x"], "option -x"),
        (["-a"], "--algorithm needs a value"),
    ],
)
def test_refusals_are_one_line_that_names_the_cause(run, key, flags, words):
    result = run("sum", key, *flags, status=1)
    assert result.stdout == b""
    assert words in result.errors and result.errors.count("\n") == 1


def test_a_backend_that_cannot_run_is_an_error(run, usable_backends):
    name = "avx2" if "neon" in usable_backends else "neon"
    assert f"{name} cannot run" in run("sum", "--backend", name, status=1).errors
    assert f"{name} cannot run" in run("sum", env={"MANYLANE_BACKEND": name}, status=1).errors


@pytest.mark.parametrize("arguments", ["sum -r d", "sum -zr d", "sum -c list", "seal d -o -"])
def test_a_name_cannot_control_a_terminal(run, arguments):
    write("d/x\x1b[8m")
    write("list", run("sum", "-r", "d").stdout)
    assert b"x\x1b[8m" in run(*arguments.split()).stdout
    screen, terminal = os.openpty()
    run(*arguments.split(), stdout=terminal)
    os.close(terminal)
    shown = os.read(screen, 4096)
    os.close(screen)
    assert b"x\\x1b[8m" in shown and b"\x1b" not in shown
