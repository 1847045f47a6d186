"""Help, the man page, completions, the progress bar, info, selftest and bench."""

import json
import os
import pty
import re
import select
import subprocess
import time

import pytest
from cli_helpers import sha3, tool, write


@pytest.fixture(scope="module")
def options(run):
    """The long options of each subcommand, as the help lists them."""
    names = re.findall(r"^  (\w+)  ", run("--help").stdout.decode(), re.M)
    assert {"sum", "seal", "verify", "encrypt", "bench"} < set(names)
    pattern = re.compile(r"^  (?:-\w,|   ) (--[\w-]+)", re.M)
    return {name: pattern.findall(run(name, "--help").stdout.decode()) for name in names}


def test_without_a_command(run):
    assert re.fullmatch(rb"manylane \d+\.\d+\.\d+\n", run("--version").stdout)
    assert "Usage:" in run(status=2).errors
    assert "unknown command 'summ'" in run("summ", status=2).errors
    assert "unknown command 'summ'" in run("help", "summ", status=2).errors
    assert run("help", "seal").stdout == run("seal", "-h").stdout


@pytest.mark.parametrize("option", ["--key-file", "--public-key"])
def test_an_empty_path_names_its_option(run, option):
    assert f"{option} needs a path" in run("verify", "d", "m", option, "", status=2).errors


def test_the_man_page_and_the_reference_have_every_option(run, options, request):
    page = run("generate", "man").stdout.decode().replace("\\-", "-")
    reference = (request.path.parents[2] / "docs/command.md").read_text()
    for name, flags in options.items():
        section = page.split(f".SS {name}\n")[1].split("\n.S")[0]
        assert f"manylane {name}" in reference
        for flag in set(flags) - {"--help"}:
            assert flag in section and flag in reference


def test_the_man_page_is_clean(run):
    page = run("generate", "man").stdout
    result = subprocess.run([tool("groff"), "-man", "-ww", "-z"], input=page, capture_output=True)
    assert (result.returncode, result.stderr) == (0, b"")


def test_bash_completes(run, options):
    write("script", run("generate", "bash").stdout)

    def complete(*words):
        program = (
            'compopt() { echo FILES; }; . ./script; COMP_WORDS=(manylane "$@"); COMP_CWORD=$#;'
        )
        program += '_manylane; echo "${COMPREPLY[@]}"'
        return subprocess.check_output(
            [tool("bash"), "-c", program, "bash", *words], text=True
        ).split()

    assert complete("se") == ["seal", "selftest"]
    assert complete("sum", "-a", "kt") == ["kt128", "kt256"]
    assert complete("verify", "--backend", "=", "avx") == ["avx2", "avx512"]
    assert complete("encrypt", "--raw", "c") == ["ctr", "cbc"]
    assert complete("sum", "--raw", "") == complete("seal", "-o", "") == ["FILES"]
    for name, flags in options.items():
        assert complete(name, "-") == flags


class Terminal:
    """Runs a program with its standard error, and any stream not given, on a terminal."""

    def __init__(self, arguments, **streams):
        self.master, slave = pty.openpty()
        self.process = subprocess.Popen(
            arguments,
            **{"stdin": slave, "stdout": slave, "stderr": slave, **streams},
            env={**os.environ, "TERM": "xterm"},
            start_new_session=True,
        )
        os.close(slave)
        self.screen = b""

    def wait_for(self, pattern):
        deadline = time.monotonic() + 60
        while not re.search(pattern, self.screen):
            assert time.monotonic() < deadline, self.screen[-500:]
            assert select.select([self.master], [], [], 60)[0], self.screen
            self.screen += os.read(self.master, 4096)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()
        os.close(self.master)


def test_zsh_completes(run):
    write("functions/_manylane", run("generate", "zsh").stdout)
    with Terminal([tool("zsh"), "-f", "-i"]) as terminal:
        setup = "fpath=($PWD/functions $fpath); autoload compinit; compinit -u -D;"
        os.write(
            terminal.master, setup.encode() + b' manylane() { echo "<$*>" }; echo $((6*7))up\n'
        )
        terminal.wait_for(b"42up")
        os.write(terminal.master, b"manylane su\t--recu\t-a kt1\t--backend=hyb\t\n")
        terminal.wait_for(b"<sum --recursive -a kt128 --backend=hybrid>")


def test_progress_shows_on_a_terminal_and_is_erased(command):
    with Terminal([command, "sum"], stdin=subprocess.PIPE) as terminal:
        os.write(terminal.process.stdin.fileno(), b"abc")
        terminal.wait_for(rb"\r3 bytes .*/s")
        terminal.process.communicate()
        terminal.process.stdin = None
        # Wine hides the cursor while it draws.
        terminal.wait_for(rb"\r\x1b\[K(\x1b\[\?25.)*" + sha3(b"abc").encode())


@pytest.mark.parametrize("verb", [["seal", "d", "-o", "m", "-a", "sha3-512"], ["verify", "d", "m"]])
def test_progress_gives_bytes_files_rate_and_time_left(command, run, verb):
    for name in ["d/a", "d/b"]:
        write(name)
    run("seal", "d", "-o", "m", "-a", "sha3-512")
    for name in ["d/a", "d/b"]:
        os.truncate(name, 500 * 10**9)
    with Terminal([command, *verb, "--backend", "portable"]) as terminal:
        terminal.wait_for(
            rb"\[\.+\] +0%  [\d.]+ .B of 1\.00 TB  0/2 files  [\d.]+ .B/s  [\d:]+ left"
        )


def test_ciphertext_is_not_written_to_a_terminal(command, key):
    with Terminal([command, "encrypt", "--key-file", key, key]) as terminal:
        terminal.wait_for(b"not for a terminal")


def test_info(run):
    info = json.loads(run("info", "--json").stdout)
    assert {"portable", info["cpu"]} <= set(info["backends"])
    assert ("cuda" in info["backends"]) == bool(info["gpus"]) == ("cuda" not in info["unavailable"])
    text = " ".join(run("info").stdout.decode().split())
    assert " ".join(info["backends"]) in text
    assert all(reason in text for reason in info["unavailable"].values())


def test_selftest_runs_every_usable_backend(run, usable_backends):
    lines = [line.split() for line in run("selftest").stdout.decode().splitlines()]
    assert [name for name, verdict, *_ in lines if verdict == "ok"] == usable_backends
    assert run("selftest", "--backend", "portable").stdout.split() == [b"portable", b"ok"]


def test_bench(run):
    report = json.loads(run("bench", "--json", "-a", "kmac128", "--threads", 1).stdout)
    assert report["threads"] == 1 and len(report["results"]) == 3
    assert all(
        row["algorithm"] == "kmac128" and row["bytes_per_second"] > 0 for row in report["results"]
    )
    table = run("bench", "--backend", "cpu").stdout.decode()
    assert re.search(r"^lsh-512-512( +\d+\.\d\d){3}$", table, re.M) and "pipo-256-ctr" in table
