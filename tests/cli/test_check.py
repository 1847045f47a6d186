"""manylane sum -c."""

import base64
import hashlib
import json
import os
import re
import subprocess
import unicodedata

import pytest
from cli_helpers import MIB, ODD_NAMES, ON_WINDOWS, RESAVINGS, STRIDE, noise, sha3, tool, write

H = sha3(b"abc")
WRONG = sha3(b"")
SHAKE = hashlib.shake_128(b"abc").hexdigest(40)
GOOD = f"{H}  f\n"


@pytest.fixture(autouse=True)
def abc(in_empty_folder):
    write("f", b"abc")


@pytest.fixture
def check(run):
    def call(text, *flags, status=0):
        write("list", text if isinstance(text, bytes) else text.encode())
        return run("sum", "-c", *flags, "list", status=status)

    return call


@pytest.mark.parametrize(
    "line",
    [
        f"{H}  f",
        f"{H} *f",
        f"{H} f",
        f"{H}\tf",
        f" \t{H.upper()}  f",
        f"\\{H}  f",
        f"SHA3-256 (f) = {H}",
        f"SHA3-256 (f) = {H}  ",
        f"SHA3-256(f)= {H}",
        f"sha3-256 (f) = {H}",
        f"SHAKE-128(f)= {SHAKE[:32]}",
        f"SHAKE128 (f) = {SHAKE}",
        f"SHAKE128-256 (f) = {SHAKE[:64]}",
        f"{hashlib.sha3_224(b'abc').hexdigest()}  f",
        f"{base64.b64encode(hashlib.sha3_384(b'abc').digest()).decode()}  f",
        f"SHA3-256 (f) = {base64.b64encode(bytes.fromhex(H)).decode()}",
    ],
)
def test_accepted_lines(check, line):
    result = check(f"{GOOD}\n# a comment\n   \n  # indented\n; RHash\n#{WRONG}  f\n{line}\n")
    assert (result.stdout, result.errors) == (b"f: OK\nf: OK\n", "")


@pytest.mark.parametrize(
    "line",
    [
        H,
        f"#{H[1:]}  f",
        f";{H[1:]}  f",
        f"# comment*{H}  f",
        f"SHAKE128-256 (f) = {SHAKE[:32]}",
        "-----BEGIN PGP SIGNATURE-----",
        f"{H}  ",
        f"{H[:-2]}  f",
        f"{H[:-1]}  f",
        f"\\{H}  \\f",
        f"SHA3-512 (f) = {H}",
        f"SHA3-256 () = {H}",
        f"SHAKE128 (f) = {SHAKE[:30]}",
        f"SHA3-256  {H}  f",
        f'"SHA3-256","{H}","f"',
        f"3,{H},f",
        "f 352441C2",
    ],
)
def test_malformed_lines(check, line):
    assert check(f"{GOOD}{line}\n", "--warn", "--ignore-malformed").errors.splitlines() == [
        "manylane: list: 2: improperly formatted SHA3-256 checksum line",
        "manylane: WARNING: 1 line is improperly formatted",
    ]
    errors = check(f"{GOOD}{line}\n", status=1).errors
    assert "list: line 2 is malformed" in errors and "--ignore-malformed" in errors
    assert check(f"{GOOD}{line}\n", "--status", status=1).errors == ""


def test_a_list_that_pgp_signed(check):
    head = "-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA512\n\n"
    signature = "Comment: a b\n\niQEzBAEB\n=njUN\n"
    tail = f"-----BEGIN PGP SIGNATURE-----\n{signature}-----END PGP SIGNATURE-----\n"
    result = check(f"{head}{GOOD}- {GOOD}{tail}")
    assert result.stdout == b"f: OK\n" * 2 and "signature was not checked" in result.errors
    for text in [head[:-1], head + tail[:30], head + tail]:
        assert check(f"{GOOD}{text}{WRONG}  f\n", status=1).stdout.endswith(b"FAILED\n")


def test_a_spare_bit_in_base64_hides_nothing(check):
    digits = base64.b64encode(bytes.fromhex(WRONG)).decode()
    spare = digits[:-2] + chr(ord(digits[-2]) + 1) + "="
    assert check(f"{GOOD}{spare}  f\n", status=1).stdout.endswith(b"f: FAILED\n")


@pytest.mark.parametrize("name", ["*c", " c"])
def test_a_one_space_list_keeps_a_leading_marker_in_its_names(check, name):
    write(name, b"damaged")
    for text in [f"{H} f\n{H} {name}\n", f"{H} {name}\n{H} f\n"]:
        assert b"c: FAILED\n" in check(text, "--ignore-missing", status=1).stdout
    write("c", b"abc")
    check(f"{H} f\n{H} {name}\n", status=1)
    check(f"{GOOD}{H} {name}\n")


@pytest.mark.parametrize("form", ["{digest}  {name}", "SHA3-256 ({name}) = {digest}"])
def test_a_damaged_line_end_is_no_missing_file(check, form):
    joined = form.format(digest=H, name="f") + "*" + form.format(digest=WRONG, name="f")
    assert "another line" in check(f"{GOOD}{joined}\n", "--ignore-missing", status=1).errors


@pytest.mark.parametrize("form", ["", "--tag", "--base64", "-b", "manifest"])
def test_no_flip_or_cut_lets_a_damaged_file_pass(run, form):
    for number, name in enumerate(["d/a", "d/b", "d/c"]):
        write(name, noise(20, number))
    os.chdir("d")
    arguments = (
        ["seal", ".", "-o", "-"] if form == "manifest" else ["sum", *form.split(), "a", "b", "c"]
    )
    text = run(*arguments).stdout
    write("b", b"damaged")
    start = (
        max(
            text.rfind(b"\n", 0, text.rindex(mark))
            for mark in [b" b\n", b"*b\n", b"(b)"]
            if mark in text
        )
        + 1
    )
    lists = [text[:end] for end in range(start + 1, len(text))]
    lists += [
        text[:i] + bytes([text[i] ^ 1 << bit]) + text[i + 1 :]
        for i in range(len(text))
        for bit in range(8)
    ]
    for damaged in lists[::STRIDE]:
        assert run("sum", "-c", "--status", input=damaged, status=None).returncode == 1, damaged


@pytest.mark.parametrize("mode", "U^")
def test_other_modes_of_sha3sum_never_pass(check, mode):
    check(f"{H} {mode}f\n", status=1)


@pytest.mark.parametrize("resave", RESAVINGS.values(), ids=RESAVINGS)
def test_lists_as_people_save_them(check, resave):
    # Long enough for the names' surrogate pairs to straddle the blocks that are read.
    name = "한" + "\U0001f600" * 60
    write(name, b"abc")
    result = check(resave(f"{H}  {name}\n".encode() * 1500), "--strict")
    assert result.stdout == f"{name}: OK\n".encode() * 1500


@pytest.mark.parametrize("flags", [[], ["--tag"], ["-b"], ["--base64"], ["-z"], ["-z", "--tag"]])
def test_odd_names_survive(run, check, flags):
    for name in ODD_NAMES:
        write(name, name)
    result = check(run("sum", *flags, *ODD_NAMES).stdout, "--strict", *{"-z"} & {*flags})
    assert result.stdout.count(b": OK\n") == len(ODD_NAMES)
    assert ON_WINDOWS or result.stdout.startswith(b"\\new\\nline: OK\n\\carriage\\r: OK\n")


def test_every_algorithm_in_one_list(run, check, key):
    write("g", noise(20_000))
    lists = {False: b"", True: b""}
    for name in json.loads(run("info", "--json").stdout)["algorithms"]:
        if name.startswith("tuplehash"):
            continue
        keyed = "mac" in name
        lists[keyed] += run(
            "sum", "--tag", "-a", name, *["--key-file", key] * keyed, "f", "g"
        ).stdout
    for keyed, text in lists.items():
        mixed = b"".join(sorted(text.splitlines(True), key=lambda line: line[-9:]))
        result = check(mixed, "--strict", *["--key-file", key] * keyed)
        assert result.stdout.split()[::2] == [
            line.split()[1][1:2] + b":" for line in mixed.splitlines()
        ]


def test_tuplehash_takes_no_files(run, check):
    for arguments in (["f"], ["-c", "f"]):
        assert b"not a file" in run("sum", "-a", "tuplehash128", *arguments, status=1).stderr
    assert b"not for files" in check(f"TUPLEHASH128 (f) = {'0' * 64}\n", "-w", status=1).stderr


@pytest.mark.parametrize(("tag", "name"), [("LSH-256", "lsh-256-256"), ("LSH-384", "lsh-512-384")])
def test_cryptopp_tags(run, check, tag, name):
    check(f"{tag} (f) = {run('sum', '--raw', '-a', name, 'f').stdout.hex()}\n")


def test_the_family_of_an_untagged_line_is_never_guessed(run, check):
    line = run("sum", "-a", "keccak-256", "f").stdout
    result = check(line, status=1)
    assert result.stdout == b"f: FAILED\n"
    assert "under sha3-256, which was assumed" in result.errors and "with -a" in result.errors
    assert "assumed" not in check(GOOD.encode() + line, status=1).errors
    assert "with -a" in check(f"{H[:32]}  f\n", status=1).errors
    assert check(line, "-a", "keccak-256").stdout == b"f: OK\n"


def test_a_given_length_is_enforced(check):
    check(f"{SHAKE}  f\n", "-a", "shake128", "-l", 320)
    check(f"{SHAKE[:64]}  f\n", "-a", "shake128", "-l", 320, status=1)
    check(f"SHAKE128 (f) = {SHAKE[:64]}\n", "-l", 320, status=1)
    assert "formatted SHA3-512" in check(GOOD, "-l", 512, "--warn", status=1).errors
    assert "too short" in check(f"{SHAKE[:16]}  f\n", "-a", "shake128", "-l", 64, status=1).errors


@pytest.mark.parametrize(
    ("writing", "checking"), [([], []), ([], ["-a", "shake128"]), (["--tag"], [])]
)
def test_a_short_digest_is_refused_with_the_reason(run, check, writing, checking):
    text = run("sum", "-a", "shake128", "-l", 64, *writing, "f").stdout
    assert "has 64 bits, and fewer than 128" in check(text, *checking, status=1).errors


def test_an_unusable_tag_is_named_once(check, key):
    errors = check(GOOD + f"MD5 (f) = {H[:32]}\n" * 2 + f"KMAC128 (f) = {H}\n", status=1).errors
    assert errors.count("unknown algorithm MD5") == 1 and "KMAC128 needs a key" in errors
    assert "takes no key" in check(GOOD, "--key-file", key, status=1).errors


def test_results_and_warnings(check):
    text = f"{GOOD}{WRONG}  f\nbad\n{H}  gone\n{GOOD}{H}  .\nbad\n"
    result = check(text, "--ignore-malformed", status=1)
    failures = [b"f: FAILED", b"gone: FAILED open or read", b".: FAILED open or read"]
    assert result.stdout.splitlines() == [b"f: OK", *failures[:2], b"f: OK", failures[2]]
    unreadable = ["manylane: gone: No such file or directory", "manylane: .: Is a directory"]
    assert result.errors.splitlines() == [
        *unreadable,
        "manylane: WARNING: 2 lines are improperly formatted",
        "manylane: WARNING: 2 listed files could not be read",
        "manylane: WARNING: 1 computed checksum did NOT match",
    ]
    assert check(text, "--status", "--quiet", status=1).stdout.splitlines() == failures
    silent = check(text, "--warn", "--status", status=1)
    assert (silent.stdout, silent.errors.splitlines()) == (b"", unreadable)


@pytest.mark.parametrize("flags", ["", "--quiet", "--status", "--ignore-missing"])
def test_results_are_those_of_cksum(check, cksum, flags):
    bad = [f"{WRONG}  f\n", f"{H}  gone\n", f"{H}  .\n", "bad\n", "# comment\n"]
    for text in [*bad, *(GOOD + line for line in bad), "".join(bad) * 2]:
        write("list", text.encode())
        theirs = subprocess.run(
            ["manylane", "-a", "sha3", "-c", *flags.split(), "list"],
            executable=cksum,
            env={"LC_ALL": "C"},
            capture_output=True,
        )
        ours = check(text, "--ignore-malformed", *flags.split(), status=theirs.returncode)
        without_hint = re.sub(rb".*no untagged line matches.*\n", b"", ours.stderr)
        assert (ours.stdout, without_hint) == (theirs.stdout, theirs.stderr)


@pytest.mark.parametrize("flags", ["-sha3-224", "-sha3-512 -r", "-shake256 -xoflen 40"])
def test_lists_that_openssl_writes(check, flags):
    write("p) = q", b"other")
    text = subprocess.check_output([tool("openssl"), "dgst", *flags.split(), "f", "p) = q"])
    assert check(text, "--strict").stdout == b"f: OK\np) = q: OK\n"


def test_ignore_missing(check):
    result = check(f"{H}  gone\n{GOOD}", "--ignore-missing")
    assert (result.stdout, result.errors) == (b"f: OK\n", "")
    result = check(f"{H}  gone\n", "--ignore-missing", status=1)
    assert result.errors == "manylane: list: no file was verified\n"


@pytest.mark.parametrize("text", ["", "# nothing\n", "bad\n"])
def test_a_list_without_checksums_fails(check, text):
    errors = check(text, status=1).errors
    assert errors == "manylane: list: no properly formatted checksum lines found\n"


def test_a_bad_list_does_not_stop_the_next(run):
    write("list", GOOD.encode())
    result = run("sum", "-c", "gone", ".", "list", status=1)
    assert result.stdout == b"f: OK\n" and result.errors.count("\n") == 2


def test_a_dash_is_standard_input_unless_the_list_is(run):
    write("list", f"{H}  -\n".encode())
    assert run("sum", "-c", "list", input=b"abc").stdout == b"-: OK\n"
    result = run("sum", "-c", input=f"{WRONG}  -\n".encode(), status=1)
    assert "standard input: no properly formatted" in result.errors


def test_nul_needs_z(check):
    text = f"{H}  f\0{WRONG}  f\0"
    assert "needs -z" in check(text, status=1).errors
    assert check(text, "-z", status=1).stdout == b"f: OK\nf: FAILED\n"
    assert "UTF-16 without a BOM" in check(GOOD.encode("utf-16le"), status=1).errors


@pytest.mark.parametrize("word", ["한글", "Việt é"])
def test_other_spellings_only_when_the_exact_one_names_nothing(check, word):
    composed, decomposed = (unicodedata.normalize(form, word) for form in ("NFC", "NFD"))
    write(f"d/{composed}", b"abc")
    write(f"e/{decomposed}", b"abc")
    for name in [f"d\\{composed}", f"d/{decomposed}", f"e/{composed}", f".\\d\\{decomposed}"]:
        is_exact = ON_WINDOWS and name == f"d\\{composed}"
        assert ("not found under that spelling" in check(f"{H}  {name}\n").errors) != is_exact
    write(f"d/{decomposed}", b"other")
    assert check(f"{H}  d/{decomposed}\n", status=1).stdout.endswith(b": FAILED\n")


def test_a_spelling_that_is_too_long_to_be_a_name_here(check):
    deep, long = "/".join(["folder" * 10] * 5), "한" * 30
    write(deep, b"abc")
    write(long, b"abc")
    for name in [deep.replace("/", "\\"), unicodedata.normalize("NFD", long)]:
        assert check(f"{H}  {name}\n").stdout.endswith(b": OK\n")


def test_a_fault_under_another_spelling_is_not_a_missing_file(check):
    os.symlink("loop", "loop")
    assert "symbolic links" in check(f"{GOOD}{H}  .\\loop\n", "--ignore-missing", status=1).errors


@pytest.mark.parametrize(
    ("ending", "cause"),
    [(" ", "ends with a space"), ("\t", "ends with a tab"), ("\r\r", "CR")],
)
def test_a_stray_ending_is_part_of_the_name_and_hides_no_file(check, ending, cause):
    for name in ["f", ".\\f"]:
        for flags in [[], ["--ignore-missing"]]:
            assert cause in check(f"{GOOD}{WRONG}  {name}{ending}\n", *flags, status=1).errors
    assert check(f"{GOOD}{H}  gone{ending}\n", "--ignore-missing").errors == ""


@pytest.mark.parametrize("form", ["{digest}  {name}\r", "SHA3-256 ({name}) = {digest}\r"])
@pytest.mark.parametrize("first", ["f", "gone"])
def test_a_joined_list_with_cr_line_ends_never_passes(check, form, first):
    joined = GOOD + form.format(digest=H, name=first) + form.format(digest=WRONG, name="f")
    for flags in [[], ["--ignore-missing"]]:
        assert "mixed line ends" in check(joined, *flags, status=1).errors


def test_a_list_in_a_legacy_encoding_never_passes(check):
    write("한글", b"abc")
    for flags in [[], ["--ignore-missing"]]:
        result = check(f"{GOOD}{WRONG}  한글\n".encode("cp949"), *flags, status=1)
        assert "another encoding" in result.errors


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16le"])
def test_joined_lists_keep_their_boms(check, encoding):
    text = f"\ufeff{GOOD}\ufeff# comment\n\ufeff{WRONG}  f\n".encode(encoding)
    result = check(text, status=1)
    assert result.stdout == b"f: OK\nf: FAILED\n" and "improperly" not in result.errors


def test_a_comment_hides_no_line_behind_a_cr(check):
    assert "improperly" in check(f"{GOOD}# comment\r{WRONG}  f\r", status=1).errors
    check(f"{GOOD}# comment\r\r\n", "--strict")


def test_a_list_longer_than_one_group(check):
    result = check(GOOD * 40_000 + f"{WRONG}  f\n", status=1)
    assert result.stdout == b"f: OK\n" * 40_000 + b"f: FAILED\n"


def test_limits(run, check):
    check(run("sum", "--tag", "-a", "shake128", "-l", 8 * MIB, "f").stdout)
    assert "line 2 is longer than" in check(GOOD + "a" * (4 * MIB + 1), status=1).errors
    assert "NUL" in run("sum", "-c", os.devnull, "/dev/zero", status=1).errors


@pytest.mark.parametrize("between", [0, 40_000])
@pytest.mark.parametrize(("gone", "twin"), [("\xe9", "e\u0301"), ("x\\y", "x/y")])
def test_a_listed_file_does_not_stand_in_for_a_missing_one(check, gone, twin, between):
    write(twin, b"abc")
    result = check(f"{H}  {gone}\n{GOOD * between}{H}  {twin}\n", "--quiet", status=1)
    assert "No such file" in result.errors


@pytest.mark.parametrize("name", [" g", "g\xa0", "g\x1a", '"g"', "g # comment"])
def test_a_mangled_name_is_not_a_missing_file(check, name):
    write("g", b"damaged")
    assert "stray" in check(f"{GOOD}{H}  {name}\n", "--ignore-missing", status=1).errors


def test_the_links_and_folders_of_a_manifest(run):
    os.symlink("f", "link")
    os.mkdir("empty")
    run("seal", ".", "-o", "m")
    assert run("sum", "-c", "m").stdout == b"f: OK\n"
    os.remove("link")
    os.symlink("other", "link")
    os.rmdir("empty")
    failures = run("sum", "-c", "--quiet", "m", status=1).stdout
    assert failures == b"empty: FAILED open or read\nlink: FAILED\n"
