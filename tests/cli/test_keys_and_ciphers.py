"""Key files, keygen, encrypt and decrypt."""

import hmac
import os
import re
import signal

import pytest
from cli_helpers import MIB, RESAVINGS, flip, is_private, noise, read, write

KEY = bytes(range(0xA0, 0xB0))
CLEAN = KEY.hex().encode() + b"\n"
SAVED_KEYS = {
    **{name: resave(CLEAN) for name, resave in RESAVINGS.items()},
    "upper case": CLEAN.upper(),
    "spaces": b"\n\t" + KEY.hex(" ").encode() + b"  \n\n",
    "lines": KEY.hex("\n", 4).encode(),
    "pasted": KEY.hex(" ").replace(" ", "\xa0").encode(),
}
IV = "0001020304050607"


@pytest.mark.parametrize("text", SAVED_KEYS.values(), ids=SAVED_KEYS)
def test_key_files_as_people_save_them(run, text):
    write("k", text)
    result = run("sum", "--raw", "-a", "hmac-sha3-256", "--key-file", "k", input=b"abc")
    assert result.stdout == hmac.digest(KEY, b"abc", "sha3_256")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf \r\n", "empty"),
        (CLEAN[1:], "odd number of hex digits"),
        (b"0x" + CLEAN, "byte order"),
        (CLEAN + b"secret", "line 2 has a character that is not a hex digit"),
        (CLEAN.decode().encode("utf-16le"), "BOM"),
        (b"00" * 40_000, "no larger than"),
    ],
    ids=range(7),
)
def test_bad_key_files(run, text, cause):
    write("k", text)
    errors = run("sum", "-a", "kmac128", "--key-file", "k", status=1).errors
    assert errors.startswith("manylane: k: ") and cause in errors
    assert "a1a2" not in errors and "secret" not in errors


def test_a_key_is_never_an_argument(run):
    assert KEY.hex() not in run("encrypt", f"--secret={KEY.hex()}", status=1).errors


@pytest.mark.parametrize("faults", [None, "no-tmpfile"])
def test_keygen(run, faults):
    run("keygen", "-o", "a", faults=faults, umask=0)
    run("keygen", "-o", "b", "--bits", 128, faults=faults)
    first = read("a")
    assert re.fullmatch(b"[0-9a-f]{64}\n", first) and re.fullmatch(b"[0-9a-f]{32}\n", read("b"))
    assert read("b")[:32] != first[:32] and is_private("a")

    os.symlink("nowhere", "link")
    for name in ["a", "link"]:
        assert "never overwrites" in run("keygen", "-o", name, faults=faults, status=1).errors
    run("keygen", "-o", "c", "--bits", 192, status=1)
    assert "standard output" in run("keygen", "-o", "-", status=1).errors
    run("keygen", "-o", "c", faults=f"disk-full,{faults}", status=1)
    assert read("a") == first and sorted(os.listdir()) == ["a", "b", "link"]


def test_encrypt_in_place_and_decrypt_through_a_pipe(run, key, backend):
    data = write("f", noise(MIB + 5))
    run("encrypt", "--key-file", key, "--backend", backend, "-o", "f", "f")
    assert data[:16] not in read("f")
    assert run("decrypt", "--key-file", key, input=read("f")).stdout == data


def test_a_failed_decryption_harms_no_file(run, key):
    write("other", CLEAN)
    write("f", run("encrypt", "--key-file", key, input=noise(200_000)).stdout)
    whole = read("f")
    assert "key" in run("decrypt", "--key-file", "other", "-o", "f", "f", status=1).errors
    for fault, status in [("disk-full", 1), ("lost-write", 1), ("kill", -signal.SIGKILL)]:
        run("decrypt", "--key-file", key, "-o", "f", "f", faults=fault, status=status)
    assert read("f") == whole

    flip("f", len(whole) - 1)
    run("decrypt", "--key-file", key, "-o", "out", "f", status=1)
    assert not os.path.exists("out")
    released = run("decrypt", "--key-file", key, "f", status=1).stdout
    assert released == noise(200_000)[: len(released) // 65536 * 65536]


@pytest.mark.parametrize("verb", ["encrypt", "decrypt"])
def test_the_key_file_is_never_the_output(run, key, verb):
    saved = read(key)
    write("f", run("encrypt", "--key-file", key, input=b"abc").stdout)
    os.symlink(key, "link")
    for name in [key, "link"]:
        assert "destroy the key" in run(verb, "--key-file", key, "-o", name, "f", status=1).errors
    with open(key, "ab") as appended:
        run(verb, "--key-file", key, "f", stdout=appended, status=1)
    assert read(key) == saved


def test_seal_and_sum_keep_the_key_apart_too(run, key):
    saved = read(key)
    write("d/f", b"abc")
    assert "destroy the key" in run("seal", "d", "--key-file", key, "-o", key, status=1).errors
    with open(key, "ab") as appended:
        run("sum", "-a", "kmac256", "--key-file", key, "d/f", stdout=appended, status=1)
    assert read(key) == saved
    piped = ["sum", "-a", "kmac256", "--key-file", "/dev/stdin"]
    assert "same pipe" in run(*piped, input=saved, status=1).errors
    assert run(*piped, "d/f", input=saved).stdout == run(*piped[:-1], key, "d/f").stdout


@pytest.mark.parametrize("verb", ["sum", "seal", "verify", "encrypt", "decrypt"])
def test_a_key_given_as_an_argument_is_refused_and_not_repeated(run, verb):
    digits = "c0ffee00" * 4
    for words in [[f"--key={digits}"], ["--key", digits], [f"--ke={digits}"], [f"--k={digits}"]]:
        result = run(verb, *words, "f", status=2 if verb == "verify" else 1)
        assert digits not in result.errors
        assert "never an argument" in result.errors or "unknown or ambiguous" in result.errors
        assert digits not in run(*words, verb, status=2).errors


def test_a_piped_key_needs_another_input(run, key):
    flags = ["encrypt", "--key-file", "/dev/stdin", "-o", "out"]
    assert "same pipe" in run(*flags, input=read(key), status=1).errors
    write("f", b"abc")
    run(*flags, "f", input=read(key))
    assert run("decrypt", "--key-file", key, "out").stdout == b"abc"


@pytest.mark.parametrize("output", ["-", "/dev/stdout", "/dev/fd/1"])
def test_an_output_that_would_be_read_again_is_refused(run, key, output):
    flags = ["encrypt", "--key-file", key, "-o", output]
    write("f", b"abc")
    with open("f", "ab") as appended:
        assert "also the output" in run(*flags, "f", stdout=appended, status=1).errors
    assert read("f") == b"abc"

    os.mkfifo("fifo")
    with open("fifo", "r+b", buffering=0) as fifo:
        assert "also the output" in run(*flags, stdin=fifo, stdout=fifo, status=1).errors
    with open(os.devnull, "r+b") as device:
        run(*flags, stdin=device, stdout=device)


@pytest.mark.parametrize("bits", [128, 256])
@pytest.mark.parametrize("mode", ["ecb", "ctr", "cbc"])
def test_raw_modes_give_the_known_answers(run, vectors, bits, mode):
    rows = [row for row in vectors(f"pipo-{bits}-{mode}") if "msg" in row]
    row = max(rows, key=lambda row: len(row["msg"]))
    write("k", row["key"].hex().encode())
    flags = ["--raw", mode, "--key-file", "k", *(["--iv", row["iv"].hex()] if "iv" in row else [])]
    encrypted = run("encrypt", *flags, input=row["msg"]).stdout
    assert encrypted == row["out"]
    assert run("decrypt", *flags, input=encrypted).stdout == row["msg"]


def test_raw_warns_past_8_mib(run, key):
    flags = ["encrypt", "--raw", "ctr", "--iv", IV, "--key-file", key]
    assert run(*flags, input=bytes(8 * MIB)).errors == ""
    assert "more than 8 MiB" in run(*flags, input=bytes(8 * MIB + 1)).errors


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--raw", "ctr"], "give --iv"),
        (["--raw", "cbc", "--iv", "0011"], "IV must have 8 bytes"),
        (["--raw", "cbc", "--iv", "0x" + IV], "without 0x"),
        (["--raw", "cbc", "--iv", "g" + IV[1:]], "not a hex digit"),
        (["--raw", "ecb", "--iv", IV], "has no IV"),
        (["--raw", "ecb"], "block"),
        (["--raw", "ofb"], "ecb, ctr or cbc"),
        (["--iv", IV], "only with --raw"),
        (["--key-file", "short"], "16 or 32"),
    ],
)
def test_refusals(run, key, flags, words):
    write("short", b"00" * 24)
    result = run("encrypt", "--key-file", key, "-o", "out", *flags, input=b"abc", status=1)
    assert words in result.errors and not os.path.exists("out")


def test_a_key_file_behind_a_descriptor_is_read_from_its_start(run, key):
    with open(key, "rb", buffering=0) as file:
        file.read(3)
        flags = ["sum", "-a", "kmac256", "--key-file", f"/dev/fd/{file.fileno()}", key]
        tags = {run(*flags, pass_fds=[file.fileno()]).stdout for _ in range(2)}
    assert tags == {run("sum", "-a", "kmac256", "--key-file", key, key).stdout}


def test_dev_stdin_goes_on_from_where_it_stands(run, key):
    write("f", b"header, body")

    def after_the_header(*arguments):
        with open("f", "rb", buffering=0) as file:
            file.read(8)
            return run(*arguments, "/dev/stdin", stdin=file).stdout

    assert after_the_header("sum", "--raw") == run("sum", "--raw", input=b"body").stdout
    encrypted = after_the_header("encrypt", "--key-file", key)
    assert run("decrypt", "--key-file", key, input=encrypted).stdout == b"body"


def test_cbc_without_padding(run, key):
    flags = ["--raw", "cbc", "--iv", IV, "--key-file", key]
    blocks = run("encrypt", *flags, "--no-padding", input=b"sixteen bytes...").stdout
    assert blocks == run("encrypt", *flags, input=b"sixteen bytes...").stdout[:16]
    assert "--no-padding" in run("decrypt", *flags, input=blocks, status=1).errors
    assert run("decrypt", *flags, "--no-padding", input=blocks).stdout == b"sixteen bytes..."
    assert "block" in run("encrypt", *flags, "--no-padding", input=b"abc", status=1).errors
