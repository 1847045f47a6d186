"""File systems that lack a feature, or report a failed write late."""

import os
import subprocess
import time

import pytest
from cli_helpers import MIB, noise, read, tool, write

OUTPUTS = ["d/f", "d/m", "d/m.state", "e", "k"]


def use_every_output(run, faults=None):
    data = write("d/f", noise(MIB + 5))
    run("keygen", "-o", "k", faults=faults)
    run("keygen", "-o", "k", faults=faults, status=1)
    expected = run("seal", "d", "-o", "-").stdout
    for _ in range(2):
        run("seal", "d", "-o", "d/m", faults=faults)
        assert read("d/m") == expected
    run("verify", "d", "d/m", faults=faults)
    run("encrypt", "--key-file", "k", "-o", "e", "d/f", faults=faults)
    run("decrypt", "--key-file", "k", "-o", "e", "e", faults=faults)
    assert read("e") == data
    empty = run("encrypt", "--key-file", "k").stdout
    run("decrypt", "--key-file", "k", "-o", "nothing", input=empty, faults=faults)
    assert read("nothing") == b""
    os.remove("nothing")

    run("decrypt", "--key-file", "k", "-o", "never", "e", faults=faults, status=1)
    os.truncate("d/f", 0)
    run("seal", "d", "-o", "d/m", faults=faults, status=1)


def all_files(folder):
    return sorted(
        os.path.relpath(os.path.join(parent, name), folder)
        for parent, _, names in os.walk(folder)
        for name in names
    )


@pytest.mark.parametrize(
    "faults", ["no-links", "no-noreplace", "no-links,no-noreplace", "no-fsync", "no-direct"]
)
def test_a_feature_that_is_lacking(run, faults):
    use_every_output(run, faults)
    assert all_files(".") == OUTPUTS


@pytest.mark.parametrize("faults", ["full-at-close", "full-at-close,no-links,no-noreplace"])
def test_an_error_that_comes_only_at_the_close(run, key, faults):
    write("d/f", b"abc")
    encrypt = ["encrypt", "--key-file", key, "d/f"]
    for arguments in [
        ["sum", "d/f"],
        ["seal", "d", "-o", "m"],
        ["seal", "d", "-o", "-"],
        ["keygen", "-o", "k"],
        encrypt,
        [*encrypt, "-o", "e"],
        [*encrypt, "-o", "d/f"],
    ]:
        with open("out", "wb") as output:
            errors = run(*arguments, faults=faults, stdout=output, status=1).errors
        assert "No space left" in errors
    assert all_files(".") == ["d/f", "key", "out"] and read("d/f") == b"abc"


def test_a_default_rclone_mount(run, tmp_path):
    os.mkdir("remote")
    os.mkdir("mount")
    unmount = [tool("fusermount3"), "-uz", tmp_path / "mount"]
    mount = [tool("rclone"), "mount", "--config", os.devnull, tmp_path / "remote", "mount"]
    with subprocess.Popen(mount, stderr=subprocess.DEVNULL) as rclone:
        try:
            while not os.path.ismount("mount"):
                if rclone.poll() is not None:
                    pytest.skip("FUSE cannot mount here")
                time.sleep(0.02)
            os.chdir("mount")
            use_every_output(run)
            assert all_files(".") == OUTPUTS
        finally:
            os.chdir(tmp_path)
            subprocess.run(unmount, capture_output=True)
            rclone.terminate()
    assert all_files("remote") == OUTPUTS
