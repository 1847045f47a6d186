#!/usr/bin/env python3
"""Measures what ten times the input costs: at most 15 times the time and 10 times the memory."""

import argparse
import hashlib
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from processes import (
    GIB,
    KIB,
    MIB,
    Command,
    make_small_files,
    race,
    run,
    scratch_folder,
    write_random_files,
)
from results import Figure, Report, run_script

TIME_LIMIT = 15
MEMORY_LIMIT = 10

# Enough of a thing that its cost, not the start of the process, takes the time.
COPIES = 20

# Given the program, an empty folder and a size, makes the input and names the commands to time.
Prepare = Callable[[Path, Path, int], dict[str, Command]]


def folder_commands(program: Path, folder: Path) -> dict[str, Command]:
    manifest = folder.with_suffix(".manifest")
    seal: Command = [program, "seal", folder, "-o", manifest]
    run(seal)
    return {
        "sum -r": [program, "sum", "-a", "kt128", "-r", folder],
        "seal": seal,
        "verify": [program, "verify", folder, manifest, "--cached"],
        "update": [program, "update", folder, manifest],
    }


def lines(program: Path, folder: Path, count: int) -> dict[str, Command]:
    write_random_files([folder / "file"], 100)
    (folder / "list").write_bytes(run([program, "sum", folder / "file"]).output * count)
    return {"sum -c": [program, "sum", "-c", folder / "list"]}


def output_length(program: Path, folder: Path, size: int) -> dict[str, Command]:
    files = [folder / str(i) for i in range(COPIES)]
    write_random_files(files, 100)
    command: Command = [program, "sum", "-a", "shake256", "--tag", "-l", str(8 * size), *files]
    (folder / "list").write_bytes(run(command).output)
    return {"sum -l": command, "sum -c": [program, "sum", "-c", folder / "list"]}


def files(program: Path, folder: Path, count: int) -> dict[str, Command]:
    make_small_files(folder / "files", count)
    return folder_commands(program, folder / "files")


def depth(program: Path, folder: Path, levels: int) -> dict[str, Command]:
    bottoms = [folder / "deep" / str(i) / ("d/" * levels) for i in range(COPIES)]
    run(["mkdir", "-p", "--", *bottoms])
    write_random_files([bottom / "file" for bottom in bottoms], 100)
    return folder_commands(program, folder / "deep")


def file_size(program: Path, folder: Path, mebibytes: int) -> dict[str, Command]:
    write_random_files([folder / "large" / "file"], mebibytes * MIB)
    return folder_commands(program, folder / "large")


def archive_size(program: Path, folder: Path, terabytes: int) -> dict[str, Command]:
    """A made-up manifest of files of 1 GiB, beside one real file that can be checked."""
    write_random_files([folder / "archive" / "real"], 100)
    manifest, real = folder / "manifest", folder / "real.manifest"
    run([program, "seal", folder / "archive", "-o", real])
    lines = real.read_bytes().splitlines(keepends=True)[:-1]
    pieces = b"".join(b"# piece %d %032x\n" % (index, index) for index in range(KIB))
    videos = (
        b"# size %d\nKT128 (videos/%06d) = %064x\n%s" % (GIB, number, number, pieces)
        for number in range(terabytes * 10**12 // GIB)
    )
    fingerprint = hashlib.sha3_256()
    with manifest.open("wb") as file:
        for text in chain(lines, videos):
            file.write(text)
            fingerprint.update(text)
        file.write(f"# manylane end SHA3-256 {fingerprint.hexdigest()}\n".encode())
    return {
        "verify --only": [program, "verify", folder / "archive", manifest, "--only", "real"],
        "extract": [program, "extract", manifest, "--only", "videos", "-o", os.devnull],
    }


def tree_size(program: Path, folder: Path, leaves: int) -> dict[str, Command]:
    write_random_files([folder / "file"], 128 * leaves)
    height = len(str(leaves)) - 1
    return {"sum": [program, "sum", "-a", f"keccak-li-h{height}-d10-b128", folder / "file"]}


@dataclass(frozen=True)
class Dimension:
    name: str
    unit: str
    size: int  # ten times this is near the stated limit, where there is one
    prepare: Prepare


DIMENSIONS = [
    Dimension("lines", "lines", 10_000, lines),
    Dimension("output", "bytes of digest, and so of line", 100 * KIB, output_length),
    Dimension("depth", "levels", 100, depth),
    Dimension("size", "MiB", 32, file_size),
    Dimension("files", "files", 100_000, files),
    Dimension("archive", "TB in a manifest", 3, archive_size),
    Dimension("tree", "leaves", 100_000, tree_size),
]


def measure(dimension: Dimension, program: Path, parent: Path | None, report: Report) -> None:
    with scratch_folder(parent) as first, scratch_folder(parent) as second:
        small = dimension.prepare(program, first, dimension.size)
        large = dimension.prepare(program, second, 10 * dimension.size)
        for name in small:
            before, after = race([small[name]], [large[name]])
            report.add(
                "scaling",
                f"{name}, {dimension.size:,} to {10 * dimension.size:,} {dimension.unit}",
                Figure("time", after.seconds / before.seconds, "times", limit=TIME_LIMIT),
                Figure("memory", after.peak_bytes / before.peak_bytes, "times", limit=MEMORY_LIMIT),
            )


def measure_all(arguments: argparse.Namespace, report: Report) -> None:
    for dimension in DIMENSIONS:
        if arguments.only in (None, dimension.name):
            measure(dimension, arguments.manylane.resolve(), arguments.folder, report)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=[dimension.name for dimension in DIMENSIONS])
    return run_script(parser, measure_all)


if __name__ == "__main__":
    sys.exit(main())
