"""Reads the JSON that the benchmarks save."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, fields
from pathlib import Path


@dataclass(frozen=True)
class Record:
    machine: str  # the processor and its back end, or the GPU
    backend: str
    command: str
    row: str
    variant: str = ""
    x: float | None = None
    value: float = 0
    unit: str = ""
    cycles_per_byte: float | None = None
    share: float | None = None
    baseline: str | None = None
    baseline_value: float | None = None
    ratio: float | None = None
    target: float | None = None
    limit: float | None = None
    failed: str | None = None
    skipped: str | None = None

    @property
    def measured(self) -> bool:
        return self.failed is None and self.skipped is None


class MissingResultError(LookupError):
    pass


def load(path: Path) -> list[Record]:
    run = json.loads(path.read_text())
    known = {field.name for field in fields(Record)}
    backend = "cuda" if "gpu" in run else run.get("backend", "")
    machine = run.get("gpu") or run.get("cpu", path.stem)
    return [
        Record(machine, backend, **{name: value for name, value in result.items() if name in known})
        for result in run["results"]
    ]


def select(records: Iterable[Record], command: str, **members: object) -> list[Record]:
    """The measurements of a command that have these members. There is at least one."""
    found = [
        record
        for record in records
        if record.measured
        and record.command == command
        and all(getattr(record, name) == value for name, value in members.items())
    ]
    if not found:
        raise MissingResultError(f"no result for {command} {members or ''}".strip())
    return found


def grouped(records: Iterable[Record], member: str) -> dict[str, list[Record]]:
    """In the order of first appearance."""
    groups: dict[str, list[Record]] = {}
    for record in records:
        groups.setdefault(getattr(record, member), []).append(record)
    return groups


def number(value: float) -> str:
    """Three significant digits, and no exponent."""
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}".rstrip(".")


def size_name(size: float) -> str:
    for shift, unit in ((30, "GiB"), (20, "MiB"), (10, "KiB")):
        if size >= 1 << shift:
            return f"{size / (1 << shift):g} {unit}"
    return f"{size:g} B"
