"""What a call on an archive found."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from . import _core


class Changed(NamedTuple):
    """A file, with the half-open byte ranges that are at issue."""

    path: str
    ranges: list[tuple[int, int]]


class Moved(NamedTuple):
    """An entry under another path."""

    old: str
    new: str


@dataclass(frozen=True, kw_only=True)
class Report:
    """How a call on an archive came out, and true only if ok is. Paths are relative to the folder.

    fingerprint is the manifest's, in hex, and is the folder's only if ok and complete are true.
    files, links and size count what the manifest holds. damaged names the changed files whose time
    is as recorded. read_errors has the ranges of each unreadable file where the disk failed.
    respelled (names that changed between NFC and NFD), special (FIFOs, sockets and devices) and
    notices are no faults. details has a few words on some paths, such as why one is unreadable.
    json is what the command prints with --json.
    """

    ok: bool
    fingerprint: str
    algorithm: str
    keyed: bool
    files: int
    links: int
    size: int
    changed: list[Changed]
    damaged: list[str]
    missing: list[str]
    added: list[str]
    moved: list[Moved]
    moved_folders: list[Moved]
    unreadable: list[str]
    read_errors: list[Changed]
    respelled: list[Moved]
    special: list[str]
    notices: list[tuple[str, str]]
    details: dict[str, str]
    accepted: list[str]
    repaired: list[Changed]
    old_fingerprint: str | None
    complete: bool
    authenticated: bool
    checked_files: int | None
    checked_size: int | None
    never_checked: int | None
    oldest_check: int | None
    json: str = field(repr=False)

    def __bool__(self) -> bool:
        return self.ok


def report_of(fields: "_core.ReportFields") -> Report:
    keyed, algorithm, findings, text = fields
    summary = json.loads(text)
    found = defaultdict(list)
    for kind, path, new_path, detail, ranges, _ in findings:
        found[kind].append((path, new_path, detail, ranges))

    def paths(kind: int) -> list[str]:
        return [path for path, *_ in found[kind]]

    def moves(kind: int) -> list[Moved]:
        return [Moved(path, new_path) for path, new_path, *_ in found[kind]]

    def located(kind: int) -> list[Changed]:
        return [Changed(path, ranges) for path, _, _, ranges in found[kind]]

    return Report(
        ok=summary["ok"],
        fingerprint=summary["fingerprint"],
        algorithm=algorithm,
        keyed=keyed,
        files=summary["files"],
        links=summary["links"],
        size=summary["bytes"],
        changed=located(_core.CHANGED),
        damaged=[path for _, path, _, _, _, is_damaged in findings if is_damaged],
        missing=paths(_core.MISSING),
        added=paths(_core.ADDED),
        moved=moves(_core.MOVED),
        moved_folders=[Moved(move["from"], move["to"]) for move in summary["moved_folders"]],
        unreadable=paths(_core.UNREADABLE),
        read_errors=located(_core.UNREADABLE),
        respelled=moves(_core.RESPELLED),
        special=paths(_core.SPECIAL),
        notices=[(path, detail) for path, _, detail, _ in found[_core.NOTICE]],
        details={
            path: detail
            for kind, path, _, detail, _, _ in findings
            if detail and kind != _core.NOTICE
        },
        accepted=paths(_core.ACCEPTED),
        repaired=located(_core.REPAIRED),
        old_fingerprint=summary.get("old_fingerprint"),
        complete=summary["complete"],
        authenticated=summary.get("authenticated", True),
        checked_files=summary.get("checked_files"),
        checked_size=summary.get("checked_bytes"),
        never_checked=summary.get("never_checked"),
        oldest_check=summary.get("oldest_check"),
        json=text.decode(),
    )
