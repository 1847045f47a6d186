#!/usr/bin/env python3
"""Times the Java library on one core, in turns with a C program on the same library."""

import argparse
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from results import Figure, Report

HERE = Path(__file__).resolve().parent
ALGORITHM = "lsh-256-256"
ROUND_SIZE = 1 << 20
# The variant, its form in Rounds.java and in c_api.c, and its target for 4 KiB.
VARIANTS = [
    ("MessageDigest", "reused", "single", 0.85),
    ("MessageDigest, a new one each time", "new", "single", None),
    ("hashBatch, direct buffers", "direct", "batch", None),
    ("hashBatch, byte[][]", "arrays", "batch", None),
]


def race(rounds: int, *lines: Sequence[object]) -> list[int]:
    """Each program's fastest round, in nanoseconds. The early rounds warm the JVM up."""
    programs = [
        subprocess.Popen(list(map(str, line)), stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        for line in lines
    ]
    times: list[list[int]] = [[] for _ in programs]
    digests = set()
    for _ in range(rounds):
        for program, own in zip(programs, times, strict=True):
            assert program.stdin and program.stdout
            os.write(program.stdin.fileno(), b"\n")
            nanoseconds, digest = program.stdout.readline().split()
            own.append(int(nanoseconds))
            digests.add(digest)
    for program in programs:
        program.communicate()
    if len(digests) != 1:
        sys.exit("the results differ")
    return [min(own) for own in times]


def measure(options: argparse.Namespace, report: Report, folder: Path) -> None:
    build, peer, data = options.build.resolve(), folder / "c_api", folder / "data"
    flags = [f"-I{HERE.parent}/include", f"-L{build}", f"-Wl,-rpath,{build}", "-lmanylane"]
    subprocess.run(["cc", "-O2", HERE / "java/c_api.c", *flags, "-o", peer], check=True)
    source = HERE / "java/Rounds.java"
    subprocess.run(["javac", "--release=8", "-cp", options.jar, "-d", folder, source], check=True)
    data.write_bytes(random.Random(1).randbytes(ROUND_SIZE))
    java = [options.java, "-cp", f"{folder}:{options.jar}", "Rounds"]
    for size in options.sizes:
        figures, count = [], ROUND_SIZE // size
        for variant, java_form, c_form, target in VARIANTS:
            ours, theirs = race(
                options.rounds,
                [*java, ALGORITHM, data, java_form, count],
                [peer, ALGORITHM, data, c_form, count],
            )
            baseline = Figure("the C API", ROUND_SIZE / theirs)
            figure = Figure(variant, ROUND_SIZE / ours)
            figures.append(figure.against(baseline, target if size == 4096 else None))
        report.add("java", f"{ALGORITHM}, messages of {size} B", *figures)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder that has libmanylane.so")
    parser.add_argument("jar", type=Path, help="the jar of the same build")
    parser.add_argument("--java", default="java", help="the JVM to run")
    parser.add_argument("--backend", default="cpu")
    parser.add_argument("--rounds", type=int, default=1000, help="of 1 MiB each")
    sizes = [1 << bits for bits in range(6, 21)]
    parser.add_argument("--sizes", type=int, nargs="+", choices=sizes, default=[64, 4096, 65536])
    parser.add_argument("--save", type=Path, metavar="FILE", help="also write JSON to FILE")
    parser.set_defaults(json=False)
    options = parser.parse_args()
    os.environ["MANYLANE_BACKEND"] = options.backend
    report = Report(options)
    with tempfile.TemporaryDirectory() as folder:
        measure(options, report, Path(folder))
    report.finish()


if __name__ == "__main__":
    main()
