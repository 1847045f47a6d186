"""Sealing a folder into a manifest, and keeping the two in step for years."""

import math
import os
from collections import deque
from collections.abc import Callable, Iterable
from datetime import timedelta
from typing import TYPE_CHECKING, TypeAlias

from . import _core
from ._files import Links, OnProgress, links_flag, reporter
from ._report import Report, report_of
from ._types import Buffer, Path

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

Paths: TypeAlias = Path | Iterable[Path]


def _listed(paths: Paths) -> list[Path]:
    return [paths] if isinstance(paths, str | bytes | os.PathLike) else list(paths)


def _part(only: Paths | None) -> list[Path]:
    """An empty list must not pass for the whole folder."""
    if only is None:
        return []
    if paths := _listed(only):
        return paths
    raise ValueError("only= names no path: leave it out for the whole folder")


def _positive(value: float | timedelta | None, name: str) -> float:
    number = value.total_seconds() if isinstance(value, timedelta) else value
    if number is not None and not number > 0:
        raise ValueError(f"{name} must be more than 0, not {value}")
    return min(number or 0, 2.0**60)


def _run_task(task: bytes, backend: str | None, threads: int | None, run_id: bytes) -> bytes:
    # Dask answers a call that it has seen before from memory, and the files may have changed since.
    # run_id makes every call a new one.
    return _core.run_task(task, _core.Options(backend, threads))


def _run(
    run_here: Callable[[_core.Options, Callable[..., object] | None], "_core.ReportFields"],
    make_plan: Callable[[_core.Options], _core.Plan],
    flags: int,
    executor: "Executor | None",
    progress: OnProgress,
    backend: str | None,
    threads: int | None,
) -> Report:
    if executor is None:
        return report_of(run_here(_core.Options(backend, threads, flags=flags), reporter(progress)))
    if progress is not None:
        raise ValueError("progress= cannot follow an executor's work: leave one of them out")
    # The back end is for the workers, which may have a GPU that this machine lacks.
    options = _core.Options("cpu", threads, flags=flags)
    plan, run_id = make_plan(options), os.urandom(16)
    pending: deque[Future[bytes]] = deque()
    try:
        for index in range(plan.task_count):
            pending.append(executor.submit(_run_task, plan.task(index), backend, threads, run_id))
        while pending:
            plan.add_record(pending[0].result())
            pending.popleft()
    finally:
        for future in pending:
            future.cancel()
    return report_of(plan.finish(options))


def seal(
    folder: Path,
    manifest: Path,
    algorithm: str = "kt128",
    *,
    key: Buffer | None = None,
    exclude: Paths = (),
    force: bool = False,
    links: Links = None,
    executor: "Executor | None" = None,
    progress: OnProgress = None,
    backend: str | None = None,
    threads: int | None = None,
) -> Report:
    """Write the manifest of a folder, whole or not at all.

    A key of 16 or 32 bytes authenticates the manifest. exclude has patterns as in .gitignore, which
    the manifest records. With a concurrent.futures executor, its workers read the files, and must
    see the folder under the same absolute path; the manifest is the same, and the key is not sent
    to them.

    An existing file raises FileExistsError, unless it is empty, it is a manifest that the folder
    still matches, or force is true. A symbolic link that leads outside the folder raises
    ValueError, unless links says to "keep" the link alone or to "follow" it.
    """
    if not isinstance(algorithm, str):
        raise TypeError(f"algorithm must be a str, not {type(algorithm).__name__}")
    flags = links_flag(links) | (_core.FORCE if force else 0)
    archive = _core.Archive(folder, manifest, key, algorithm=algorithm, exclude=_listed(exclude))
    return _run(archive.seal, archive.plan_seal, flags, executor, progress, backend, threads)


def update(
    folder: Path,
    manifest: Path,
    *,
    accept: Paths = (),
    exclude: Paths = (),
    links: Links = None,
    dry_run: bool = False,
    key: Buffer | None = None,
    fingerprint: str | None = None,
    public_key: Path | None = None,
    executor: "Executor | None" = None,
    progress: OnProgress = None,
    backend: str | None = None,
    threads: int | None = None,
) -> Report:
    """Take new and moved files into a manifest, reading only those that are new or touched.

    A changed or missing entry keeps its old digest and makes the report false, unless accept names
    it. An accepted folder covers missing files and those known to be edited, but not possible rot.
    """
    flags = links_flag(links) | (_core.DRY_RUN if dry_run else 0)
    archive = _core.Archive(
        folder,
        manifest,
        key,
        fingerprint,
        public_key,
        exclude=_listed(exclude),
        accept=_listed(accept),
    )
    return _run(archive.update, archive.plan_update, flags, executor, progress, backend, threads)


def verify(
    folder: Path,
    manifest: Path,
    *,
    only: Paths | None = None,
    duration: float | timedelta | None = None,
    limit_rate: float | None = None,
    cached: bool = False,
    salvage: bool = False,
    key: Buffer | None = None,
    fingerprint: str | None = None,
    public_key: Path | None = None,
    executor: "Executor | None" = None,
    progress: OnProgress = None,
    backend: str | None = None,
    threads: int | None = None,
) -> Report:
    """Compare a folder with its manifest, and report every difference.

    Files are read from the disk, and not from the page cache, unless cached is true. only names the
    paths to check. With a duration, in seconds, the files checked longest ago come first, and the
    next call goes on where this one stops. limit_rate is in bytes a second.

    A manifest that is truncated or malformed raises FormatError, unless salvage is true. One that
    was edited, or does not fit the key, the fingerprint or the public key's file, raises
    AuthenticationError.
    """
    archive = _core.Archive(
        folder,
        manifest,
        key,
        fingerprint,
        public_key,
        only=_part(only),
        seconds=_positive(duration, "duration"),
        bytes_per_second=math.ceil(_positive(limit_rate, "limit_rate")),
    )
    flags = (_core.CACHED if cached else 0) | (_core.SALVAGE if salvage else 0)
    return _run(archive.verify, archive.plan_verify, flags, executor, progress, backend, threads)


def repair(
    folder: Path,
    manifest: Path,
    copies: Paths,
    *,
    only: Paths | None = None,
    force: bool = False,
    dry_run: bool = False,
    key: Buffer | None = None,
    fingerprint: str | None = None,
    public_key: Path | None = None,
    progress: OnProgress = None,
    backend: str | None = None,
    threads: int | None = None,
) -> Report:
    """Mend changed and missing entries with the intact pieces of other copies of the folder.

    A file that may have been edited is left alone, unless only names it or force is true. The bytes
    that are replaced are kept in a folder named as the manifest, with ".replaced" added.
    """
    archive = _core.Archive(
        folder, manifest, key, fingerprint, public_key, only=_part(only), copies=_listed(copies)
    )
    flags = (_core.FORCE if force else 0) | (_core.DRY_RUN if dry_run else 0)
    options = _core.Options(backend, threads, flags=flags)
    return report_of(archive.repair(options, reporter(progress)))


def diff(
    old: Path,
    new: Path,
    *,
    key: Buffer | None = None,
    fingerprint: str | None = None,
    public_key: Path | None = None,
) -> Report:
    """Report one manifest against another, as verify would its folder. fingerprint is old's."""
    archive = _core.Archive(None, old, key, fingerprint, public_key)
    return report_of(archive.diff(new, _core.Options("cpu", None)))


def extract(
    manifest: Path,
    output: Path,
    *,
    only: Paths,
    force: bool = False,
    key: Buffer | None = None,
    fingerprint: str | None = None,
    public_key: Path | None = None,
) -> Report:
    """Write the manifest of a part, with the same paths, reading no other file."""
    archive = _core.Archive(None, manifest, key, fingerprint, public_key, only=_listed(only))
    options = _core.Options("cpu", None, flags=_core.FORCE if force else 0)
    return report_of(archive.extract(output, options))


def generate_signing_key(path: Path, name: str = "slh-dsa-shake-128s") -> None:
    """Write a private key for sign(), and its public key with ".pub" added. It never overwrites."""
    _core.generate_signing_key(path, name, _core.Options("cpu", None))


def sign(
    manifest: Path,
    private_key: Path,
    *,
    key: Buffer | None = None,
    fingerprint: str | None = None,
    public_key: Path | None = None,
    backend: str | None = None,
    threads: int | None = None,
) -> Report:
    """Write the signature of a manifest beside it, with ".sig" added to its name."""
    archive = _core.Archive(None, manifest, key, fingerprint, public_key)
    return report_of(archive.sign(private_key, _core.Options(backend, threads)))
