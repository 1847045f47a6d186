"""Seeded data, hashlib as the oracle for batches, and scripts in a process of their own."""

import hashlib
import random
import subprocess
import sys
import textwrap

import pytest

MIB = 1 << 20


def random_bytes(size, seed=0):
    return random.Random(f"{seed} {size}").randbytes(size)


def ragged_messages(count=70, longest=400):
    sizes = random.Random(count)
    return [random_bytes(sizes.randrange(longest) if i % 9 else 0, i) for i in range(count)]


def offsets_of(messages, start=0):
    offsets = [start]
    for message in messages:
        offsets.append(offsets[-1] + len(message))
    return offsets


def sha3_each(values):
    """SHA3-256 of each value, with str as UTF-8 and None kept."""
    encoded = [value.encode() if isinstance(value, str) else value for value in values]
    return [None if value is None else hashlib.sha3_256(value).digest() for value in encoded]


def hex_each(digests):
    return [None if digest is None else digest.hex() for digest in digests]


def rows_of(array):
    return [row.tobytes() for row in array]


def run_script(script, *arguments, environment=None):
    """Return what a script prints. It must succeed, and say nothing on standard error."""
    command = [sys.executable, "-c", textwrap.dedent(script), *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120, env=environment)
    assert (result.returncode, result.stderr) == (0, ""), result.stdout + result.stderr
    return result.stdout


def make_archive(folder):
    (folder / "scans").mkdir(parents=True)
    (folder / "video.mp4").write_bytes(random_bytes(2 * MIB + 5))
    for number in range(20):
        (folder / f"scans/{number}.dcm").write_bytes(random_bytes(1000 * number))
    return folder


def damage(archive):
    """Change the second MiB of the video."""
    with (archive / "video.mp4").open("r+b") as video:
        video.seek(MIB + 7)
        video.write(b"damage")


def polars_series(values):
    return pytest.importorskip("polars").Series(values)


def polars_frame(columns):
    return pytest.importorskip("polars").DataFrame(columns)
