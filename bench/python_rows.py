#!/usr/bin/env python3
"""Times the Python package on one core, beside hashlib and the C API. Needs NumPy and pyarrow."""

import argparse
import ctypes
import functools
import hashlib
import itertools
import subprocess
import sys
import time
import timeit
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import manylane
import numpy
import pyarrow
from results import Figure, Report

ROW_SIZE = 64


def race(rounds: int, *contestants: Callable[[], object]) -> list[float]:
    """Each one's best processor time, in seconds, when they take turns."""
    times = [
        [timeit.timeit(run, timer=time.process_time, number=1) for run in contestants]
        for _ in range(rounds)
    ]
    return [min(column) for column in zip(*times, strict=True)]


def expect(condition: bool) -> None:
    if not condition:
        sys.exit("the results differ")


def random_table(count: int, size: int) -> Any:
    words = numpy.random.default_rng(1).bit_generator.random_raw(count * size // 8)
    return words.view(numpy.uint8).reshape(count, size)


def one_message() -> Figure:
    message, calls = random_table(1, ROW_SIZE).tobytes(), range(2000)
    expect(manylane.sha3_256(message).digest() == hashlib.sha3_256(message).digest())

    def loop(constructor: Any) -> Callable[[], object]:
        return lambda: [constructor(message).digest() for _ in calls]

    times = race(100, loop(manylane.sha3_256), loop(hashlib.sha3_256))
    rates = [len(calls) / seconds / 1e6 for seconds in times]
    return Figure("manylane", rates[0], "M/s", "hashlib", rates[1], target=1.0)


class CApi:
    """The library that the package has loaded, called directly."""

    class Batch(ctypes.Structure):
        _fields_ = [
            (name, ctypes.c_int if name == "layout" else ctypes.c_size_t)
            for name in ("layout", "count", "data", "size", "length", "stride", "index")
        ]

    def __init__(self, backend: str) -> None:
        self.library = ctypes.CDLL(manylane._core.__file__)
        self.algorithm, self.options = ctypes.c_void_p(), ctypes.c_void_p()
        self.call("algorithm_new", b"sha3-256", None, ctypes.byref(self.algorithm))
        self.call("options_new", ctypes.byref(self.options))
        self.call("options_set_backend", self.options, backend.encode())
        self.call("options_set_threads", self.options, ctypes.c_size_t(1))

    def call(self, name: str, *arguments: object) -> None:
        if getattr(self.library, f"manylane_{name}")(*arguments) != 0:
            sys.exit(f"manylane_{name} failed")

    def hash_rows(self, table: Any, out: Any) -> None:
        count, size = table.shape
        batch = self.Batch(count=count, data=table.ctypes.data, length=size, stride=size)
        digests = ctypes.c_void_p(out.ctypes.data), ctypes.c_size_t(out.size)
        self.call("hash_batch", self.algorithm, ctypes.byref(batch), *digests, self.options)


def arrays(size: int, total: int, backend: str) -> Iterator[Figure]:
    table, c_api = random_table(total // size, size), CApi(backend)
    ours, theirs = (numpy.empty((len(table), 32), numpy.uint8) for _ in range(2))

    def run(out: Any) -> Callable[[], object]:
        return lambda: manylane.hash_batch("sha3-256", table, out=out, backend=backend, threads=1)

    times = race((200 << 20) // total, lambda: c_api.hash_rows(table, theirs), run(ours), run(None))
    expect(numpy.array_equal(ours, theirs))
    baseline, *rates = (table.size / seconds / 1e9 for seconds in times)
    for form, rate in zip(("out=", "new result"), rates, strict=True):
        yield Figure(form, rate, "GB/s", "the C API", baseline, target=0.95)


def hashlib_loop(rows: list[bytes]) -> list[bytes]:
    sha3_256 = hashlib.sha3_256
    return [sha3_256(row).digest() for row in rows]


def repeated(call: Callable[[], object], times: int) -> Callable[[], object]:
    return lambda: timeit.timeit(call, number=times)


def few_rows(backend: str) -> Iterator[Figure]:
    table, calls = random_table(8, ROW_SIZE), 500
    rows = [row.tobytes() for row in table]
    column = pyarrow.array(rows)
    chosen = None if backend == "cpu" else backend  # so few rows never leave the CPU

    def ours(messages: Any) -> Callable[[], Any]:
        return lambda: manylane.hash_batch("sha3-256", messages, backend=chosen)

    expected = hashlib_loop(rows)
    expect(ours(rows)() == ours(column)().to_pylist() == expected)
    expect(ours(table)().tobytes() == b"".join(expected))
    contestants = lambda: hashlib_loop(rows), ours(rows), ours(table), ours(column)
    times = race(50, *(repeated(call, calls) for call in contestants))
    baseline, *rates = (calls * len(rows) / seconds / 1e6 for seconds in times)
    forms = ("list", 2.0), ("NumPy rows", None), ("Arrow column", None)
    for (form, target), rate in zip(forms, rates, strict=True):
        yield Figure(form, rate, "M/s", "a hashlib loop", baseline, target=target)


def dictionary(count: int, backend: str) -> Figure:
    values = pyarrow.array([row.tobytes() for row in random_table(50, ROW_SIZE)])
    codes = numpy.random.default_rng(1).integers(0, len(values), count, numpy.int32)
    column = pyarrow.DictionaryArray.from_arrays(codes, values)

    def ours(messages: Any) -> Any:
        return manylane.hash_batch("sha3-256", messages, backend=backend, threads=1)

    def by_hand() -> Any:
        return ours(column.dictionary).take(column.indices)

    expect(ours(column).equals(by_hand()))
    rate, baseline = (count / seconds / 1e6 for seconds in race(8, lambda: ours(column), by_hand))
    return Figure("manylane", rate, "M/s", "its values, then take", baseline, target=0.8)


def columns(count: int, backend: str) -> Iterator[Figure]:
    """A run lasts seconds, so these are totals: the loop does a part of the rows between ours."""
    offsets = numpy.arange(0, (count + 1) * ROW_SIZE, ROW_SIZE, dtype=numpy.int32)
    buffers = [None, *map(pyarrow.py_buffer, (offsets, random_table(count, ROW_SIZE)))]
    column = pyarrow.Array.from_buffers(pyarrow.binary(), count, buffers)
    chunked = pyarrow.chunked_array(column[i : i + 65536] for i in range(0, count, 65536))
    seconds: defaultdict[str, float] = defaultdict(float)

    def timed(name: str, call: Callable[..., Any], *arguments: object) -> Any:
        started = time.process_time()
        result = call(*arguments)
        seconds[name] += time.process_time() - started
        return result

    ours = functools.partial(manylane.hash_batch, "sha3-256", backend=backend, threads=1)
    rounds, kept = 4, []
    for start, end in itertools.pairwise(count * i // rounds for i in range(rounds + 1)):
        rows = column[start:end].to_pylist()  # the loop is spared this
        kept.append(timed("loop", hashlib_loop, rows))
        expect(timed("list", ours, rows) == kept[-1])
        for name, form in (("column", column), ("chunks", chunked)):
            expect(timed(name, ours, form)[start:end].to_pylist() == kept[-1])
    loop = Figure("a hashlib loop", count / seconds["loop"] / 1e6, "M/s")
    for variant, each, target in (
        ("Arrow column", seconds["column"] / rounds, 6.0),
        ("in chunks of 65,536", seconds["chunks"] / rounds, 6.0),
        ("list", seconds["list"], None),
    ):
        yield Figure(variant, count / each / 1e6, "M/s").against(loop, target)


def tables(count: int, backend: str) -> Iterator[Figure]:
    """Four columns of strings, each of 4 to 28 bytes."""
    random, letters = numpy.random.default_rng(1), random_table(count, 32) & 63 | 64
    strings = []
    for _ in range(4):
        offsets = numpy.append(0, random.integers(4, 29, count).cumsum()).astype(numpy.int32)
        buffers = [None, *map(pyarrow.py_buffer, (offsets, letters.copy()))]
        strings.append(pyarrow.Array.from_buffers(pyarrow.string(), count, buffers))
    fields = ([b"S%c%s" % (len(v), v.encode()) for v in column.to_pylist()] for column in strings)
    encoded = pyarrow.array(map(b"".join, zip(*fields, strict=True)), pyarrow.binary(), size=count)

    def ours(layout: str) -> Callable[[], Any]:
        table = pyarrow.record_batch([column.cast(layout) for column in strings], list("abcd"))
        return lambda: manylane.hash_rows("sha3-256", table, backend=backend, threads=1)

    def already_encoded() -> Any:
        return manylane.hash_batch("sha3-256", encoded, backend=backend, threads=1)

    contestants = already_encoded, ours("string"), ours("string_view")
    expect(all(run().equals(already_encoded()) for run in contestants[1:]))
    baseline, *rates = (count / seconds / 1e6 for seconds in race(8, *contestants))
    target = 0.6 if backend in ("cpu", "avx512") and "avx512" in manylane.backends() else 0.7
    for form, rate in zip(("Arrow strings", "views, as in Polars"), rates, strict=True):
        yield Figure(form, rate, "M/s", "the rows, already encoded", baseline, target=target)


def importing() -> Figure:
    script = "from time import perf_counter as now; t = now(); import manylane; print(now() - t)"
    seconds = min(float(subprocess.check_output([sys.executable, "-c", script])) for _ in range(10))
    return Figure("import manylane", seconds * 1000, "ms", limit=20)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000, help="in the Arrow column")
    parser.add_argument("--backend", default="cpu", help="for the batches")
    parser.add_argument("--save", type=Path, metavar="FILE", help="also write JSON to FILE")
    parser.set_defaults(json=False)
    options = parser.parse_args()
    report = Report(options)
    report.add("python", "start", importing())
    report.add("python", "sha3_256(64 B).digest()", one_message())
    report.add("python", "sha3-256, 8 rows of 64 B", *few_rows(options.backend))
    for size, mebibytes in itertools.product((ROW_SIZE, 4096), (1, 16)):
        title = f"sha3-256, {mebibytes} MiB of NumPy rows of {size} B"
        report.add("python", title, *arrays(size, mebibytes << 20, options.backend))
    title = f"sha3-256, {options.rows:,} rows of a dictionary of 50 values"
    report.add("python", title, dictionary(options.rows, options.backend))
    count = min(options.rows, 1_000_000)
    title = f"sha3-256, hash_rows of {count:,} rows of four strings"
    report.add("python", title, *tables(count, options.backend))
    rows = f"sha3-256, {options.rows:,} rows of 64 B"
    report.add("python", rows, *columns(options.rows, options.backend))
    report.finish()


if __name__ == "__main__":
    main()
