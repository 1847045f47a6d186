"""Runs programs for their time and peak memory, and makes the files that they work on."""

import ctypes
import os
import random
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

KIB = 1 << 10
MIB = 1 << 20
GIB = 1 << 30

Command = Sequence[str | Path]

_PR_SET_CHILD_SUBREAPER = 36

# A program's peak memory counts that of the process which it replaced. So a small shell forks it
# and leaves, and this process adopts it. It starts once its standard input is closed, and writes
# its output to the shell's standard error and its errors to the file $0.
_LAUNCHER = 'exec 3<&0; (read _; exec "$@") <&3 3<&- >&2 2>>"$0" & echo $!'


class CommandError(Exception):
    pass


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_bytes: int
    output: bytes


def _prepare(command: Command, gate: int, output: IO[bytes], errors: str) -> int:
    shell = subprocess.run(
        ["sh", "-c", _LAUNCHER, errors, *command],
        stdin=gate,
        stdout=subprocess.PIPE,
        stderr=output,
        check=True,
    )
    return int(shell.stdout)


def run(*commands: Command) -> Run:
    """Starts the commands together, and waits for them all. Each must succeed."""
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    with ExitStack() as stack:
        outputs = [stack.enter_context(tempfile.TemporaryFile()) for _ in commands]
        errors = stack.enter_context(tempfile.NamedTemporaryFile())
        gate, latch = os.pipe()
        stack.callback(os.close, gate)
        with os.fdopen(latch, "wb"):
            children = [
                _prepare(command, gate, output, errors.name)
                for command, output in zip(commands, outputs, strict=True)
            ]
            start = time.perf_counter()
        ends = [os.wait4(child, 0) for child in children]
        seconds = time.perf_counter() - start
        if any(status != 0 for _, status, _ in ends):
            words = " ".join(map(str, commands[0][:6]))
            raise CommandError(f"{words}: {errors.read().decode(errors='replace').strip()}")
        for output in outputs:
            output.seek(0)
        peak = max(usage.ru_maxrss for _, _, usage in ends) * KIB
        return Run(seconds, peak, b"".join(output.read() for output in outputs))


def race(
    *contenders: Sequence[Command], rounds: int = 3, before: Callable[[], None] = lambda: None
) -> list[Run]:
    """Runs the contenders in turn, several times. Gives each one's fastest run."""

    def prepared_run(commands: Sequence[Command]) -> Run:
        before()
        return run(*commands)

    runs = [[prepared_run(commands) for commands in contenders] for _ in range(rounds)]
    return [min(own, key=lambda each: each.seconds) for own in zip(*runs, strict=True)]


def evict(paths: Sequence[Path]) -> None:
    """Drops the files' contents from the page cache."""
    os.sync()
    for path in paths:
        with path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def file_system(folder: Path) -> str:
    return subprocess.check_output(["df", "--output=fstype", folder], text=True).split()[-1]


@contextmanager
def scratch_folder(parent: Path | None) -> Iterator[Path]:
    folder = Path(tempfile.mkdtemp(prefix="manylane-bench-", dir=parent))
    try:
        yield folder
    finally:
        # shutil.rmtree recurses, and so fails on the deepest folders.
        subprocess.run(["rm", "-rf", "--", folder], check=True)


def write_random_files(paths: Sequence[Path], size: int) -> None:
    """Each MiB is a different window on one pool of random bytes."""
    pool = memoryview(random.Random(1).randbytes(2 * MIB))
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()

    def write(number: int, path: Path, offset: int) -> None:
        with path.open("r+b") as file:
            file.seek(offset)
            file.write(pool[number % MIB :][: min(MIB, size - offset)])

    pieces = [(path, offset) for path in paths for offset in range(0, size, MIB)]
    with ThreadPoolExecutor() as threads:
        writes = [threads.submit(write, i, *piece) for i, piece in enumerate(pieces)]
    for each in writes:
        each.result()
    os.sync()  # or the writing would go on during the timings


FILES_IN_A_FOLDER = 1000


def _fill_with_links(folder: Path) -> None:
    folder.mkdir(parents=True)
    first = folder / "image-000000.dcm"
    first.write_bytes(os.fsencode(folder.name) * 10)
    for i in range(1, FILES_IN_A_FOLDER):
        os.link(first, f"{folder}/image-{i:06}.dcm")


def make_small_files(root: Path, count: int, digits: int = 6) -> None:
    """Whole folders of them, as hard links, which are quick to make."""
    folders = [root / f"study-{i:0{digits}}" for i in range(count // FILES_IN_A_FOLDER)]
    with ProcessPoolExecutor() as workers:
        list(workers.map(_fill_with_links, folders))
