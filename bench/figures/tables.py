"""Results as Markdown tables."""

from collections.abc import Callable

from records import Record, grouped, number, size_name

TIMES = "\u00d7"
COMMANDS_SWEEPING_SIZES = ("host-auto", "tree-root")


def _work(record: Record) -> str:
    words = [record.row]
    if record.variant not in ("", "manylane"):
        words.append(record.variant)
    if record.x is not None:
        is_size = record.command in COMMANDS_SWEEPING_SIZES or record.row == "by size"
        words.append(size_name(record.x) if is_size else f"{record.x:g}")
    return ": ".join(words)


def _measured(record: Record) -> str:
    if record.failed is not None:
        return f"failed: {record.failed}"
    if record.skipped is not None:
        return f"skipped: {record.skipped}"
    return f"{number(record.value)} {record.unit}"


def _beside(record: Record) -> str:
    if record.baseline_value is None:
        return ""
    return f"{record.baseline}, {number(record.baseline_value)}"


COLUMNS: dict[str, Callable[[Record], str]] = {
    "Work": _work,
    "Measured": _measured,
    "Cycles a byte": lambda record: (
        number(record.cycles_per_byte) if record.cycles_per_byte else ""
    ),
    "Share of the limit": lambda record: "" if record.share is None else f"{record.share:.0%}",
    "Beside": _beside,
    "Ratio": lambda record: "" if record.ratio is None else number(record.ratio) + TIMES,
}


def _headline(row: list[Record]) -> list[Record]:
    """Leaves out what was timed only for others to be held against."""
    compared = [
        each
        for each in row
        if each.ratio is not None or each.target is not None or each.limit is not None
    ]
    return compared or row


def table(records: list[Record]) -> str:
    shown = [each for row in grouped(records, "row").values() for each in _headline(row)]
    columns = {title: cell for title, cell in COLUMNS.items() if any(map(cell, shown))}
    lines = [[*columns], ["---"] * len(columns)]
    lines += [[cell(record) for cell in columns.values()] for record in shown]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def all_tables(records: list[Record]) -> str:
    return "\n".join(
        f"### {command} on {own[0].machine}\n\n{table(own)}"
        for command, own in grouped(records, "command").items()
    )
