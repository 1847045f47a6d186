"""The last column of the tables in docs/papers.md, for each technique in their first column."""

from collections.abc import Callable, Iterable

from records import MissingResultError, Record, number, select

TIMES = "\u00d7"

LSH_SHORT, LSH_LONG = "lsh-512-512, 64 B", "lsh-512-512, 4 KiB"
SHA3_SHORT, SHA3_LONG = "sha3-256, 64 B", "sha3-256, 4 KiB"
LARGEST_TREE = 256 << 20


class Results:
    def __init__(self, records: list[Record]) -> None:
        self.records = records

    def best(self, command: str, row: str, variant: str, **members: object) -> Record:
        found = select(self.records, command, row=row, variant=variant, **members)
        return max(found, key=lambda record: record.value)

    def rate(self, command: str, row: str, variant: str, **members: object) -> str:
        record = self.best(command, row, variant, **members)
        return f"{number(record.value)} {record.unit}"

    def gain(self, command: str, row: str, variant: str, **members: object) -> str:
        """Over the experiment's baseline."""
        return f"{self.best(command, row, variant, **members).ratio:.2f}{TIMES}"

    def over(self, command: str, row: str, variant: str, other: str, **members: object) -> str:
        first, second = (self.best(command, row, name, **members) for name in (variant, other))
        return f"{first.value / second.value:.2f}{TIMES}"

    def plateau(self, command: str, row: str, variant: str) -> str:
        """The least x that is within 5% of the best."""
        peak = self.best(command, row, variant).value
        found = select(self.records, command, row=row, variant=variant)
        return f"{min(each.x or 0 for each in found if each.value >= 0.95 * peak):,.0f}"


def on_both_processors(cell: Callable[[str], str]) -> str:
    return f"Zen 3: {cell('avx2')}. Xeon: {cell('avx512')}"


def word_orders(r: Results, algorithm: str, isas: Iterable[tuple[str, str]]) -> str:
    def cell(backend: str) -> str:
        return ", ".join(
            f"{r.gain('word-orders', f'{algorithm}, {isa}', order, backend=backend)} on {isa}"
            for isa, order in isas
        )

    return on_both_processors(cell)


def shipped_orders(r: Results) -> str:
    def cell(backend: str) -> str:
        gains = [
            record.ratio or 0
            for record in select(r.records, "word-orders", variant="shipped", backend=backend)
        ]
        return f"{min(gains):.2f}{TIMES} to {max(gains):.2f}{TIMES}"

    return "The shipped kernels over the identity order. " + on_both_processors(cell)


def avx512_gains(r: Results) -> str:
    found = select(r.records, "avx512", variant="avx512")
    return "Over our AVX2 kernel: " + ", ".join(
        f"{each.ratio:.2f}{TIMES} at {each.row.partition(', ')[2]}"
        for each in found
        if each.row.startswith("lsh-512")
    )


def both_lengths(r: Results, command: str, rows: tuple[str, str], variant: str) -> str:
    short, long = (r.gain(command, row, variant) for row in rows)
    return f"{short} at 64 B, {long} at 4 KiB"


def columns(r: Results, rows: tuple[str, str]) -> str:
    return (
        f"Given in columns: {both_lengths(r, 'layout', rows, 'columns, given so')}. "
        "Transposed on the GPU: "
        f"{both_lengths(r, 'layout', rows, 'columns, transposed on the GPU')}. "
        "Transposed on one core, with transfers: "
        + both_lengths(r, "layout-from-host", rows, "columns, transposed on the CPU")
    )


def streams(r: Results, row: str) -> str:
    return (
        f"{r.gain('streams', row, 'streams')} over one stream, "
        f"{r.rate('streams', row, 'streams')} with transfers; "
        f"within 5% of that with {r.plateau('streams', row, 'streams')} streams"
    )


def ptx(r: Results, rows: tuple[str, str]) -> str:
    return (
        f"Over C. 64-bit shifts: {both_lengths(r, 'ptx', rows, 'PTX with 64-bit shifts')}. "
        "Funnel shifts and `lop3`: "
        + both_lengths(r, "ptx", rows, "PTX with funnel shifts and lop3")
    )


def immediates(r: Results, rows: tuple[str, str]) -> str:
    short, long = (
        r.over("constants", row, "immediates, unrolled", "table in constant memory") for row in rows
    )
    return f"Over a loop with a table in constant memory: {short} at 64 B, {long} at 4 KiB"


def by_height(r: Results, command: str, variant: str, heights: Iterable[int] = (3, 6, 9)) -> str:
    return ", ".join(f"{r.gain(command, 'by height', variant, x=h)} at H = {h}" for h in heights)


def by_size(r: Results, command: str, variant: str) -> str:
    small, large = (r.gain(command, "by size", variant, x=x) for x in (1 << 20, LARGEST_TREE))
    return f"{small} at 1 MiB, {large} at 256 MiB"


def team(r: Results, threads: str, trade: str) -> str:
    return f"Over 1 thread, with {trade}: " + by_height(r, "tree-threads", f"{threads}, {trade}")


def shuffles(r: Results) -> str:
    return "Shuffles over shared memory at H = 6: " + ", ".join(
        r.over("tree-threads", "by height", f"{name}, shuffles", f"{name}, shared memory", x=6)
        + f" with {name}"
        for name in ("5 threads by sheet", "5 threads by plane", "25 threads")
    )


def pipo_kernel(r: Results, variant: str) -> str:
    gain = r.over("pipo-kernels", "256 MiB", variant, "plain port")
    return f"{r.rate('pipo-kernels', '256 MiB', variant)}, {gain} a plain port"


def pipo_on_cpu(r: Results, variant: str) -> str:
    avx2, avx512, gfni = (
        r.rate("pipo-slicing", f"{kernels}, ecb", variant, backend="avx512")
        for kernels in ("avx2", "avx512", "avx512 with GFNI")
    )
    return f"On the Xeon: {avx2} with AVX2, {avx512} with AVX-512, and {gfni} with GFNI too"


LSH, SHA3 = (LSH_SHORT, LSH_LONG), (SHA3_SHORT, SHA3_LONG)

CELLS: dict[str, Callable[[Results], str]] = {
    "The word order (A,M) for LSH-256": lambda r: word_orders(
        r, "lsh-256", [("sse2", "(A,M)"), ("ssse3", "(A,M)")]
    ),
    "The word order (A,M) for LSH-512": lambda r: word_orders(
        r, "lsh-512", [(isa, "(A,M)") for isa in ("sse2", "ssse3", "avx2")]
    ),
    "The word order (B,V) for LSH-256 on AVX2": lambda r: word_orders(
        r, "lsh-256", [("avx2", "(B,V)")]
    ),
    "Ranking the 576 orders by TYPE1 to TYPE5": shipped_orders,
    "LSH-512's state in two 512-bit registers": avx512_gains,
    "LSH-512 with one thread a message": lambda r: (
        f"The library over a plain port: {both_lengths(r, 'plain-port', LSH, 'library')}"
    ),
    "LSH messages in columns": lambda r: columns(r, LSH),
    "Up to 32 streams": lambda r: streams(r, LSH_SHORT),
    "LSH's Mix in PTX": lambda r: ptx(r, LSH),
    "Step constants as immediates": lambda r: immediates(r, LSH),
    "Choosing threads and blocks": lambda r: (
        f"Within 5% of its best with {r.plateau('threads', LSH_SHORT, 'tuned')} threads a block, "
        "and with "
        f"{r.plateau('blocks', LSH_SHORT, 'tuned')} blocks"
    ),
    "SHA-3 with one thread a message, and no tables for rho and pi": lambda r: (
        f"Over a plain port: {both_lengths(r, 'plain-port', SHA3, 'tuned')}. "
        f"The library: {both_lengths(r, 'plain-port', SHA3, 'library')}"
    ),
    "SHA-3 messages in columns": lambda r: columns(r, SHA3),
    "A stream for each part of a batch": lambda r: streams(r, SHA3_LONG),
    "Keccak in PTX": lambda r: ptx(r, SHA3),
    "Round constants as immediates": lambda r: immediates(r, SHA3),
    "1 thread a state": lambda r: ", ".join(
        f"{r.rate('tree-threads', 'by height', '1 thread', x=h)} at H = {h}" for h in (3, 6, 9)
    ),
    "5 threads a state, by sheet": lambda r: team(r, "5 threads by sheet", "shared memory"),
    "5 threads a state, by plane": lambda r: team(r, "5 threads by plane", "shared memory"),
    "25 threads a state": lambda r: team(r, "25 threads", "shuffles"),
    "2 threads a state": lambda r: (
        "The library over 1 thread: " + by_height(r, "tree-threads", "library", heights=[6])
    ),
    "Shared memory without bank conflicts": shuffles,
    "Dynamic parallelism": lambda r: by_size(r, "tree-launches", "levels launched from the GPU"),
    "Prefetching": lambda r: by_height(r, "tree-prefetch", "1 thread"),
    "Leaves overlapped with transfers": lambda r: (
        f"{r.gain('tree-overlap', '128 MiB from pinned memory', 'pieces')}, "
        f"{r.rate('tree-overlap', '128 MiB from pinned memory', 'pieces')} with the upload. "
        f"The library: {r.rate('tree-overlap', '128 MiB from pinned memory', 'library')}"
    ),
    "The root on the CPU": lambda r: by_size(r, "tree-root", "root on the CPU"),
    "Many trees at once": lambda r: (
        f"{r.gain('tree-files', 'files of 2 MiB', 'all trees at once', x=256)} "
        "over one tree at a time, for 256 files of 2 MiB. "
        f"The library: {r.gain('tree-files', 'files of 2 MiB', 'library', x=256)}"
    ),
    "Byte-sliced, 32 or 64 blocks at once": lambda r: pipo_on_cpu(r, "byte-sliced"),
    "Bit-sliced on the CPU": lambda r: pipo_on_cpu(r, "bit-sliced"),
    "Two blocks a thread in 16-bit PTX, in columns": lambda r: pipo_kernel(r, "16-bit PTX"),
    "128 threads a block": lambda r: (
        "The 16-bit kernel is within 5% of its best with "
        f"{r.plateau('pipo-kernels', '256 MiB', '16-bit PTX')} threads"
    ),
    "The same speed at 32, 128 and 256 MB": lambda r: (
        "The 16-bit kernel: "
        + ", ".join(r.rate("pipo-kernels", f"{size} MiB", "16-bit PTX") for size in (32, 128, 256))
    ),
    "Byte-sliced on the GPU, 4 blocks a thread": lambda r: pipo_kernel(r, "byte-sliced"),
    "Bit-sliced on the GPU, 32 blocks a thread": lambda r: pipo_kernel(r, "bit-sliced"),
}


def fill(page: str, records: list[Record]) -> tuple[str, list[str]]:
    """The page with its cells rewritten, and a line for each that had to stay as it was."""
    results = Results(records)
    unseen = dict(CELLS)
    problems = []
    lines = page.splitlines(keepends=True)
    for index, line in enumerate(lines):
        cells = line.strip().strip("|").split("|")
        technique = cells[0].strip()
        if not line.startswith("|") or technique not in unseen:
            continue
        try:
            lines[index] = f"|{'|'.join(cells[:-1])}| {unseen.pop(technique)(results)} |\n"
        except MissingResultError as error:
            problems.append(f"{technique}: {error}")
    return "".join(lines), problems + [f"{technique}: not on the page" for technique in unseen]
