"""Hashing files, and key files."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal, TypeAlias

from . import _core
from ._types import Buffer, Path


@dataclass(frozen=True, kw_only=True)
class Progress:
    """What a progress= callback is given, some 20 times a second. A total is 0 if unknown.

    An exception from the callback cancels the call, and is raised by it.
    """

    bytes_done: int
    bytes_total: int
    files_done: int
    files_total: int


OnProgress: TypeAlias = Callable[[Progress], object] | None


def reporter(progress: OnProgress) -> Callable[..., object] | None:
    """The callback as the extension calls it."""
    if progress is None:
        return None
    if not callable(progress):
        raise TypeError(f"progress must be a function, not {type(progress).__name__}")
    return lambda done, total, files, all_files: progress(
        Progress(bytes_done=done, bytes_total=total, files_done=files, files_total=all_files)
    )


Links: TypeAlias = Literal["keep", "follow"] | None


def links_flag(links: Links) -> int:
    if links is None:
        return 0
    if links not in ("keep", "follow"):
        raise ValueError(f'links must be "keep" or "follow", not {links!r}')
    return _core.LINKS_KEEP if links == "keep" else _core.LINKS_FOLLOW


def hash_file(
    path: Path | int,
    algorithm: str = "sha3-256",
    *,
    key: Buffer | None = None,
    custom: Buffer | None = None,
    length: int | None = None,
    progress: OnProgress = None,
    backend: str | None = None,
    threads: int | None = None,
) -> bytes:
    """Return the digest of a file. A tree hash, such as "kt128", uses every core.

    An int is a file descriptor, which is read from its position to its end and left open.
    """
    function = _core.Algorithm(algorithm, key, custom, length)
    return _core.hash_file(function, path, _core.Options(backend, threads), reporter(progress))


def hash_files(
    paths: Iterable[Path],
    algorithm: str = "sha3-256",
    *,
    recursive: bool = False,
    links: Links = None,
    key: Buffer | None = None,
    custom: Buffer | None = None,
    length: int | None = None,
    progress: OnProgress = None,
    backend: str | None = None,
    threads: int | None = None,
) -> dict[str, bytes]:
    """Hash many files side by side, and return each one's digest under its path, in order.

    With recursive, a folder stands for the regular files below it, sorted by path. A symbolic link
    that leads outside it raises ValueError, unless links says to "follow" it or to "keep" it out.
    The first file that cannot be read raises OSError.
    """
    if isinstance(paths, str | bytes | os.PathLike):
        raise TypeError("paths must be a list of paths: put one path in a list, or use hash_file")
    function = _core.Algorithm(algorithm, key, custom, length)
    options = _core.Options(backend, threads, flags=links_flag(links))
    return _core.hash_files(function, list(paths), bool(recursive), options, reporter(progress))


def read_key_file(path: Path) -> bytes:
    """Return the key that a key file holds as hex digits."""
    return _core.read_key_file(path)


def generate_key_file(path: Path, size: int = 32) -> None:
    """Write a random key of 16 or 32 bytes to a new file that only its owner can read."""
    _core.generate_key_file(path, _core.size_argument(size, "size", 0))
