"""Which results make which chart."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import plots
from records import MissingResultError, Record, grouped, number, select, size_name


@dataclass(frozen=True)
class Bars:
    """A group of bars for each row of the commands."""

    name: str
    title: str
    commands: tuple[str, ...]
    best_peer_only: bool = False

    def draw(self, records: list[Record]) -> str:
        found = [record for command in self.commands for record in select(records, command)]
        groups = {}
        for row, variants in grouped(found, "row").items():
            ours = variants[0]
            if self.best_peer_only:
                variants = [
                    each for each in variants if each.variant in (ours.variant, ours.baseline)
                ]
            winner = ours if self.best_peer_only else max(variants, key=lambda each: each.value)
            groups[row] = [
                plots.Bar(each.variant, each.value, _note(each), each is winner)
                for each in variants
            ]
        return plots.bar_chart(self.title, found[0].machine, groups)


def _note(record: Record) -> str:
    ratio = "" if record.ratio is None else f" ({number(record.ratio)}\u00d7)"
    return f"{number(record.value)} {record.unit}{ratio}"


@dataclass(frozen=True)
class Shares:
    """A bar for each row, as a share of the hardware's limit."""

    name: str
    title: str
    commands: tuple[str, ...]

    def draw(self, records: list[Record]) -> str:
        bars = [plots.Bar("the limit", 1, "100%", False)]
        for command in self.commands:
            for row, (ours, *_) in grouped(select(records, command), "row").items():
                share = ours.share or 0
                note = f"{share:.0%}: {number(ours.value)} {ours.unit}"
                bars.append(plots.Bar(row.replace(" messages", ""), share, note, True))
        return plots.bar_chart(self.title, records[0].machine, {"Share of the integer pipe": bars})


@dataclass(frozen=True)
class Lines:
    """A line for each variant of one row's sweep."""

    name: str
    title: str
    command: str
    row: str
    x_title: str
    x_name: Callable[[float], str] = "{:g}".format
    logarithmic: bool = False

    def draw(self, records: list[Record]) -> str:
        found = select(records, self.command, row=self.row)
        series: dict[str, dict[float, float]] = {}
        for record in found:
            if record.x is not None:
                series.setdefault(record.variant, {})[record.x] = record.value
        levels = {record.variant: record.value for record in found if record.x is None}
        scale = ", on a logarithmic scale" if self.logarithmic else ""
        machine, y_title = found[0].machine, found[0].unit + scale
        return plots.line_chart(
            self.title,
            machine,
            series,
            levels,
            self.x_title,
            self.x_name,
            y_title,
            self.logarithmic,
        )


Chart = Bars | Shares | Lines

# Drawn once for each back end, whose name is appended to theirs.
CPU_CHARTS: list[Chart] = [
    Bars("one-core", "One core, beside the fastest peer", ("one-core",), best_peer_only=True),
    Bars("word-orders", "One LSH message, by word order", ("word-orders",)),
    Bars("avx512", "One LSH message: AVX-512 against AVX2", ("avx512",)),
    Bars("pipo-slicing", "PIPO-64/128 on one core: byte- against bit-sliced", ("pipo-slicing",)),
]

LSH, SHA3 = "lsh-512-512, 64 B", "sha3-256, 4 KiB"
HEIGHT, THREADS = "height H (4^H leaves)", "threads in a block"

GPU_CHARTS: list[Chart] = [
    Shares("gpu-shares", "Data in GPU memory", ("device-batches", "device-trees")),
    Bars("gpu-host", "Data in host memory, transfers included", ("host",), best_peer_only=True),
    Lines(
        "gpu-auto",
        "SHA3-256 of 4 KiB messages in pageable memory, by back end",
        "host-auto",
        "pageable, sha3-256, 4 KiB messages",
        "size of the batch",
        size_name,
        logarithmic=True,
    ),
    Bars("plain-port", "A plain port against the tuned kernel", ("plain-port",)),
    Bars("ptx", "C against inline PTX", ("ptx",)),
    Bars("constants", "Tables of constants against immediates", ("constants",)),
    Bars("layout", "Rows against columns, in GPU memory", ("layout",)),
    Bars("layout-from-host", "Rows against columns, transfers included", ("layout-from-host",)),
    Lines("streams-lsh", "LSH-512 of 64 B, transfers included", "streams", LSH, "streams"),
    Lines("streams-sha3", "SHA3-256 of 4 KiB, transfers included", "streams", SHA3, "streams"),
    Lines("threads", "LSH-512 of 64 B in 4,096 blocks", "threads", LSH, THREADS),
    Lines("blocks", "LSH-512 of 64 B in blocks of 128 threads", "blocks", LSH, "blocks"),
    Lines(
        "tree-by-height",
        "The LI tree by height, and by threads a state",
        "tree-threads",
        "by height",
        HEIGHT,
        logarithmic=True,
    ),
    Lines(
        "tree-by-size", "The LI tree by size, H = 6", "tree-threads", "by size", "size", size_name
    ),
    Lines(
        "tree-launches",
        "With and without dynamic parallelism, H = 6",
        "tree-launches",
        "by size",
        "size",
        size_name,
    ),
    Lines(
        "tree-overlap",
        "Leaves overlapped with the upload of 128 MiB, H = 6",
        "tree-overlap",
        "128 MiB from pinned memory",
        "pieces",
    ),
    Lines("tree-files", "Many files of 2 MiB, H = 6", "tree-files", "files of 2 MiB", "files"),
    Lines("pipo-kernels", "PIPO-64/128, 256 MiB in GPU memory", "pipo-kernels", "256 MiB", THREADS),
]


def draw_all(records: list[Record]) -> Iterator[tuple[str, str]]:
    """The name and text of each chart whose results are there."""
    for backend, own in grouped(records, "backend").items():
        charts = [replace(chart, name=f"{chart.name}-{backend}") for chart in CPU_CHARTS]
        for chart in GPU_CHARTS if backend == "cuda" else charts:
            try:
                yield chart.name, chart.draw(own)
            except MissingResultError:
                continue
