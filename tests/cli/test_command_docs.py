"""Runs the `console` blocks of the docs, in order. In their output, "..." stands for anything."""

import hashlib
import os
import re
import subprocess
from pathlib import Path

import pytest
from cli_helpers import ON_WINDOWS, write

DOCS = Path(__file__).resolve().parents[2] / "docs"


def write_study():
    """Stands in for the guide's DICOM series and video."""
    for number in range(1, 121):
        pixels = hashlib.shake_128(b"%d" % number).digest(131_072)
        write(f"study/ct/{number:04}.dcm", bytes(128) + b"DICM" + pixels)
    write("study/endoscopy.mp4", hashlib.shake_128(b"video").digest(24_000_000))


@pytest.mark.parametrize("page", ["command.md", "archives.md", "formats.md"])
def test_examples(command, page, tmp_path_factory):
    if ON_WINDOWS and page == "formats.md":  # whose link Wine would hide
        showing_links = command.with_name("manylane_with_faults")
        command = tmp_path_factory.mktemp("bin") / "manylane"
        command.symlink_to(showing_links)
    run_blocks(page, "console", [command.parent])


def test_examples_with_openssl(command, openssl35):
    run_blocks("archives.md", "console(?: openssl)?", [command.parent, Path(openssl35).parent])


def run_blocks(page, kind, folders):
    if page == "archives.md":
        write_study()
    blocks = re.findall(f"```{kind}\n(.*?)```", (DOCS / page).read_text(), re.S)
    steps = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks), re.M)
    assert steps
    for line, shown in steps:
        result = subprocess.run(
            ["bash", "-c", line],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env={**os.environ, "PATH": ":".join([*map(str, folders), os.environ["PATH"]])},
            text=True,
        )
        pattern = ".*".join(re.escape(part) for part in shown.split("..."))
        assert re.fullmatch(pattern, result.stdout, re.S), f"$ {line}\n{result.stdout}"
