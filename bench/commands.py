#!/usr/bin/env python3
"""Times whole commands, on cached files and from the disk, and measures their peak memory."""

import argparse
import json
import os
import shutil
import sys
from pathlib import Path

from processes import (
    GIB,
    KIB,
    MIB,
    Command,
    CommandError,
    Run,
    evict,
    file_system,
    make_small_files,
    race,
    run,
    scratch_folder,
    write_random_files,
)
from results import Figure, Report, run_script

LEAF_STATE_SIZE = 200


def digests(output: bytes) -> list[bytes]:
    return sorted(line.split()[0] for line in output.splitlines())


def expect_same_digests(ours: Run, theirs: Run, who: str) -> None:
    if digests(ours.output) != digests(theirs.output) or not ours.output:
        raise CommandError(f"manylane and {who} give different digests")


def rate(name: str, size: int, timed: Run) -> Figure:
    return Figure(name, size / timed.seconds / 1e9)


class Benchmark:
    def __init__(self, arguments: argparse.Namespace, folder: Path, report: Report) -> None:
        self.program: Path = arguments.manylane.resolve()
        self.b3sum: str | None = shutil.which(arguments.b3sum)
        self.openssl: str | None = shutil.which(arguments.openssl)
        self.fio: str | None = shutil.which(arguments.fio)
        self.shrink: int = arguments.shrink
        self.rounds = 9 if self.shrink == 1 else 1
        self.folder = folder
        self.file_system = file_system(folder)
        self.report = report
        self.cores = len(os.sched_getaffinity(0))
        self.backends: list[str] = json.loads(run([self.program, "info", "--json"]).output)[
            "backends"
        ]
        self.large = folder / "large" / "video"
        self.large_size = 4 * GIB // self.shrink
        write_random_files([self.large], self.large_size)

    def target(self, avx2: float, avx512: float) -> float | None:
        """Targets hold for the full sizes, on a processor with one of the two."""
        if self.shrink != 1 or "avx2" not in self.backends:
            return None
        return avx512 if "avx512" in self.backends else avx2

    def sum(self, *arguments: str | Path) -> Command:
        return [self.program, "sum", *arguments]

    def seal(self, folder: Path, *flags: str) -> Command:
        return [self.program, "seal", folder, "-o", folder.with_suffix(".manifest"), *flags]

    def verify(self, folder: Path, *flags: str) -> Command:
        return [self.program, "verify", folder, folder.with_suffix(".manifest"), *flags]

    def speed(self) -> None:
        count, size = 2000 // self.shrink, 512 * KIB
        files = [self.folder / "files" / f"{i:04}" for i in range(count)]
        write_random_files(files, size)
        where = f"cached, {self.file_system}"
        large_name = f"one {self.large_size / GIB:g} GiB file ({where})"
        files_name = f"{count:,} files of 512 KiB ({where})"
        self.beside_b3sum(large_name)
        self.beside_openssl(files_name, files, count * size)
        self.beside_sum(large_name, self.large.parent, self.large_size)
        self.beside_sum(files_name, files[0].parent, count * size)
        self.on_gpu(large_name, "kt128", self.large.parent, self.large_size)
        self.on_gpu(files_name, "sha3-256", files[0].parent, count * size)

        count, size = 20_000 // self.shrink, 2 * KIB
        small = [self.folder / "small" / f"{i // 1000}" / f"{i:05}" for i in range(count)]
        write_random_files(small, size)
        self.beside_sum(f"{count:,} files of 2 KiB ({where})", self.folder / "small", count * size)
        self.beside_find()

    def beside_find(self) -> None:
        """Each round has new files of its own."""
        folder, count = self.folder / "growing", 100_000 // self.shrink
        make_small_files(folder, count)
        run(self.seal(folder))
        rounds = iter(range(2 * self.rounds))

        def add_files() -> None:
            if (number := next(rounds)) % 2 == 0:
                write_random_files([folder / f"new{number}" / str(i) for i in range(100)], KIB)

        update: Command = [self.program, "update", folder, folder.with_suffix(".manifest")]
        find: Command = ["find", folder, "-printf", "%s %T@\\n"]
        ours, theirs = race([update], [find], rounds=self.rounds, before=add_files)
        if b"100 added" not in ours.output:
            raise CommandError("update did not take in the new files")
        baseline = Figure("find", 1 / theirs.seconds, "runs/s")
        figure = Figure("manylane", 1 / ours.seconds, "runs/s")
        name = f"update, {count:,} files and 100 new ones (cached, {self.file_system})"
        self.report.add("speed", name, figure.against(baseline, self.target(0.4, 0.4)), baseline)

    def beside_b3sum(self, name: str) -> None:
        if self.b3sum is None:
            self.report.skip("speed", "sum beside b3sum", "b3sum was not found")
            return
        peer = run([self.b3sum, "--version"]).output.decode().strip()
        command = self.sum("-a", "kt128", self.large)
        ours, theirs = race([command], [[self.b3sum, self.large]], rounds=self.rounds)
        expect_same_digests(ours, run([*command, "--backend", "portable"]), "its portable back end")
        baseline = rate(peer, self.large_size, theirs)
        target = self.target(0.95, 1.3) if self.file_system == "tmpfs" else self.target(0.9, 1.1)
        figure = rate("manylane", self.large_size, ours).against(baseline, target)
        self.report.add("speed", f"sum -a kt128, {name}", figure, baseline)

        empty = self.folder / "empty"
        empty.touch()
        ours, theirs = race([self.sum(empty)], [[self.b3sum, empty]], rounds=100)
        baseline = Figure(peer, 1 / theirs.seconds, "runs/s")
        figure = Figure("manylane", 1 / ours.seconds, "runs/s").against(baseline, 1.4)
        self.report.add("speed", "sum, an empty file", figure, baseline)

    def beside_openssl(self, name: str, files: list[Path], size: int) -> None:
        if self.openssl is None:
            self.report.skip("speed", "sum beside openssl", "openssl was not found")
            return
        shares = [files[i :: self.cores] for i in range(min(self.cores, len(files)))]
        peers: list[Command] = [[self.openssl, "dgst", "-sha3-256", "-r", *each] for each in shares]
        ours, theirs = race([self.sum(*files)], peers, rounds=self.rounds)
        expect_same_digests(ours, theirs, "openssl")
        baseline = rate(f"openssl in {len(peers)} processes", size, theirs)
        figure = rate("manylane", size, ours).against(baseline, self.target(2.5, 4))
        self.report.add("speed", f"sum, {name}", figure, baseline)

    def beside_sum(self, name: str, folder: Path, size: int) -> None:
        first = folder.with_suffix(".first")

        def forget_first_seal() -> None:
            first.unlink(missing_ok=True)
            first.with_suffix(".first.state").unlink(missing_ok=True)

        summed, sealed, sealed_again, verified = race(
            [self.sum("-a", "kt128", "-r", folder)],
            [[self.program, "seal", folder, "-o", first]],
            [self.seal(folder)],
            [self.verify(folder, "--cached")],
            rounds=self.rounds,
            before=forget_first_seal,
        )
        manifest = folder.with_suffix(".manifest").read_bytes()
        if not all(digest in manifest for digest in digests(summed.output)):
            raise CommandError("the manifest lacks a digest that sum gives")
        baseline = rate("sum -a kt128", size, summed)
        target = self.target(0.9, 0.9)
        self.report.add(
            "speed",
            f"seal and verify, {name}",
            rate("seal", size, sealed).against(baseline, target),
            rate("seal again", size, sealed_again).against(baseline, target),
            rate("verify --cached", size, verified).against(baseline, target),
            baseline,
        )

    def on_gpu(self, name: str, algorithm: str, folder: Path, size: int) -> None:
        """What "auto" gives up, if anything, by hashing files on the CPU."""
        row = f"sum -a {algorithm} --backend cuda, {name}"
        if "cuda" not in self.backends:
            self.report.skip("speed", row, "there is no GPU")
            return
        command = self.sum("-a", algorithm, "-r", folder)
        on_gpu, on_cpu = race([[*command, "--backend", "cuda"]], [command], rounds=2)
        expect_same_digests(on_cpu, on_gpu, "its cuda back end")
        baseline = rate("auto", size, on_cpu)
        self.report.add("speed", row, rate("cuda", size, on_gpu).against(baseline, None), baseline)

    def disk(self) -> None:
        if self.file_system == "tmpfs":
            self.report.skip("disk", "verify", "tmpfs has no disk")
            return
        self.beside_fio()
        count, size = 10_000 // self.shrink, 64 * KIB
        files = [self.folder / "cold" / f"{i // 100:03}" / f"{i:05}" for i in range(count)]
        write_random_files(files, size)
        run(self.seal(self.folder / "cold"))
        cat = ["sh", "-c", 'exec cat "$@" > /dev/null', "cat"]
        share = -(-count // 16)
        peers: list[Command] = [[*cat, *files[i : i + share]] for i in range(0, count, share)]
        ours, theirs = race([self.verify(self.folder / "cold")], peers, before=lambda: evict(files))
        baseline = rate(f"cat in {len(peers)} processes", count * size, theirs)
        figure = rate("manylane", count * size, ours).against(baseline, self.target(0.9, 0.9))
        name = f"verify, {count:,} files of 64 KiB (from the disk, {self.file_system})"
        self.report.add("disk", name, figure, baseline)

    def beside_fio(self) -> None:
        """fio's figure is its own, which leaves out the time that it takes to start."""
        name = f"verify, one {self.large_size / GIB:g} GiB file (from the disk, {self.file_system})"
        if self.fio is None:
            self.report.skip("disk", name, "fio was not found")
            return
        run(self.seal(self.large.parent))
        flags = "--name=read --readonly --direct=1 --bs=1M --ioengine=libaio --iodepth=16"
        fio = [self.fio, *flags.split(), "--output-format=json", f"--filename={self.large}"]
        ours, theirs = race(
            [self.verify(self.large.parent)], [fio], before=lambda: evict([self.large])
        )
        baseline = Figure("fio", json.loads(theirs.output)["jobs"][0]["read"]["bw_bytes"] / 1e9)
        figure = rate("manylane", self.large_size, ours).against(baseline, self.target(0.9, 0.9))
        self.report.add("disk", name, figure, baseline)

    def peak(self, name: str, command: Command, allowance: int = 0) -> Figure:
        limit = 64 * MIB + 8 * MIB * self.cores + allowance
        peak = run([*command, "--backend", "cpu"]).peak_bytes
        return Figure(name, peak / MIB, "MiB", limit=limit / MIB)

    def folder_peaks(
        self, name: str, folder: Path, files: int, size: int, algorithm: str = "kt128"
    ) -> None:
        allowance = files * KIB + size // MIB * 100
        self.report.add(
            "memory",
            name,
            self.peak(
                f"sum -a {algorithm} -r", self.sum("-a", algorithm, "-r", folder), files * KIB
            ),
            self.peak("seal", self.seal(folder, "-a", algorithm), allowance),
            self.peak("verify", self.verify(folder), allowance),
            self.peak("verify --cached", self.verify(folder, "--cached"), allowance),
            self.peak("update", [self.program, "update", *self.verify(folder)[2:]], allowance),
        )

    def memory(self) -> None:
        tree = self.sum("-a", "keccak-li-h9", self.large)
        self.report.add(
            "memory",
            f"one {self.large_size / GIB:g} GiB file",
            self.peak("sum -a keccak-li-h9", tree, 4**9 * LEAF_STATE_SIZE),
        )

        key, secret, size = self.folder / "key", self.folder / "secret", GIB // self.shrink
        run([self.program, "keygen", "-o", key])
        write_random_files([secret], size)
        in_place: Command = ["--key-file", key, "-o", secret, secret]
        peaks = [
            self.peak(verb, [self.program, verb, *in_place]) for verb in ("encrypt", "decrypt")
        ]
        self.report.add("memory", f"one {size / GIB:g} GiB file", *peaks)

        sparse, size = self.folder / "sparse" / "video", 20 * GIB // self.shrink
        write_random_files([sparse], MIB)
        os.truncate(sparse, size)
        self.folder_peaks(f"one sparse {size / GIB:g} GiB file", sparse.parent, 1, size)

        count = max(1000 // self.shrink, 1) * 1000
        # The longest digest, and the longest paths that the bound is promised for.
        make_small_files(self.folder / "many", count, digits=80)
        self.folder_peaks(f"{count:,} small files", self.folder / "many", count, 0, "sha3-512")

        count, nested = count // 5, self.folder / "nested"
        write_random_files([nested / f"{i // 100}/{i:080}/series/1" for i in range(count)], 0)
        self.folder_peaks(f"{count:,} files, two folders each", nested, count, 0)


def measure(arguments: argparse.Namespace, report: Report) -> None:
    with scratch_folder(arguments.folder) as folder:
        benchmark = Benchmark(arguments, folder, report)
        parts = {"speed": benchmark.speed, "disk": benchmark.disk, "memory": benchmark.memory}
        for name in arguments.only or parts:
            parts[name]()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["speed", "disk", "memory"], action="append")
    parser.add_argument("--b3sum", default="b3sum", metavar="PATH")
    parser.add_argument("--fio", default="fio", metavar="PATH")
    parser.add_argument("--openssl", default="openssl", metavar="PATH")
    parser.add_argument(
        "--shrink", type=int, default=1, choices=[1, 8, 64, 1024], help="divides every size"
    )
    return run_script(parser, measure)


if __name__ == "__main__":
    sys.exit(main())
