"""Past a stated limit the command names the cause first, even under a cap on memory and time."""

import hashlib
import os
import resource
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(
    "MANYLANE_SANITIZER" in os.environ, reason="a sanitizer cannot start under a cap on memory"
)
DIGEST = "00" * 32


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (200 << 20, 200 << 20))
    resource.setrlimit(resource.RLIMIT_CPU, (5, 5))


@pytest.fixture
def refusal(command, tmp_path):
    def run(*arguments, **options):
        result = subprocess.run(
            [command, *arguments, "--backend=cpu", "--threads=2"],
            cwd=tmp_path,
            capture_output=True,
            text=True,
            preexec_fn=cap,
            timeout=60,
            **options,
        )
        assert result.returncode in (1, 2), result.stderr
        assert "OK" not in result.stdout
        assert "memory" not in result.stderr
        return result.stderr.splitlines()[0]

    (tmp_path / "file").write_text("abc")
    (tmp_path / "folder").mkdir()
    return run


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["sum", "-c", "-"], "longer than"),
        (["verify", "folder", "/dev/stdin"], "longer than"),
        (["sum", "-a", "kmac128", "--key-file", "/dev/stdin", "file"], "key file"),
    ],
)
def test_a_line_of_ten_gigabytes(refusal, arguments, words):
    source = "import os\nfor _ in range(10_000): os.write(1, b'a' * 10**6)"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", source], **pipes) as writer:
        assert words in refusal(*arguments, stdin=writer.stdout)


def test_an_endless_manifest_ends_at_the_cap_on_memory(command, tmp_path):
    lines = "echo '# manylane manifest v1'; yes '# size 0'"
    verify = [command, "verify", tmp_path, "-", "--backend=cpu", "--threads=2"]
    with subprocess.Popen(["sh", "-c", lines], stdout=subprocess.PIPE) as writer:
        result = subprocess.run(
            verify,
            stdin=writer.stdout,
            capture_output=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (50 << 20, 50 << 20)),
            timeout=60,
        )
    assert result.returncode == 2 and b"memory" in result.stderr


@pytest.mark.parametrize("bits", [2**34, 2**63, 2**64, 10**30])
def test_an_output_length(refusal, bits):
    assert "length" in refusal("sum", "-a", "shake128", "-l", str(bits), "file").lower()


@pytest.mark.parametrize(
    "name",
    [
        "keccak-li-h21-d2-b128",
        "keccak-li-h2-d4294967296-b128",
        "keccak-li-h4294967297-d2-b128",
        "keccak-li-h1-d2-b18446744073709551608",
        "parallelhash128-b18446744073709551616",
    ],
)
def test_a_tree_size_in_an_argument_or_a_list(refusal, name):
    assert name in refusal("sum", "-a", name, "file")
    assert name in refusal("sum", "-c", input=f"{name.upper()} (file) = {DIGEST}\n").lower()


def test_a_path_length(refusal):
    line = refusal("sum", "-c", input=f"{DIGEST}  {'a/' * 1_000_000}b\n")
    assert "long" in line


def test_a_folder_depth(refusal, tmp_path):
    deepest = "folder" + "/d" * 1100
    subprocess.run(["mkdir", "-p", deepest], cwd=tmp_path, check=True)
    try:
        assert "1024" in refusal("sum", "-r", "folder")
        assert "1024" in refusal("seal", "folder", "-o", "manifest")
        assert not (tmp_path / "manifest").exists()
    finally:
        # Python's own removal recurses, and would pass its limit.
        subprocess.run(["rm", "-r", "folder"], cwd=tmp_path, check=True)


def test_a_header_with_a_million_patterns(refusal, tmp_path):
    lines = "".join(f"# exclude ({number:07})\n" for number in range(10**6))
    body = f"# manylane manifest v2\n# algorithm KT128\n{lines}"
    closing = f"# manylane end SHA3-256 {hashlib.sha3_256(body.encode()).hexdigest()}\n"
    (tmp_path / "m").write_text(body + closing)
    assert "at most 256 patterns" in refusal("verify", "folder", "m")


def test_a_state_of_ten_gigabytes_is_passed_over(command, tmp_path):
    (tmp_path / "folder").mkdir()
    subprocess.run([command, "seal", "folder", "-o", "m"], cwd=tmp_path, check=True)
    with (tmp_path / "m.state").open("w") as state:
        state.write("# manylane state v1\n")
        state.truncate(10**10)
    update = [command, "update", "folder", "m", "--backend=cpu", "--threads=2"]
    subprocess.run(update, cwd=tmp_path, preexec_fn=cap, check=True)
    assert (tmp_path / "m.state").stat().st_size < 100
