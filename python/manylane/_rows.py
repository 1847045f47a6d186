"""A digest for each row of a table, and what the functions for query engines share."""

from collections.abc import Hashable, Iterable, Iterator, Sized
from dataclasses import dataclass, field

from . import _core, _results, _tables
from ._arrays import copy_of_bytes
from ._batches import is_one_string
from ._hashing import hash_batch
from ._places import host_options
from ._types import Buffer, Foreign


def require_columns(columns: Sized) -> None:
    if len(columns) == 0:
        raise ValueError("a row needs at least 1 column")


def listed_columns(columns: Iterable[Foreign]) -> list[Foreign]:
    """Names and expressions, given singly or in lists, as an engine's own select takes them."""
    flat = [c for item in columns for c in (item if isinstance(item, list | tuple) else [item])]
    require_columns(flat)
    return flat


def _require_one_string(value: Buffer | None, name: str) -> None:
    if value is not None and not is_one_string(value, name):
        raise TypeError(f"{name} must be one byte string, which all rows share")


def copies(**strings: Buffer | None) -> Iterator[bytes | None]:
    """For later use, by which time the caller may have changed or wiped its buffers."""
    for name, value in strings.items():
        _require_one_string(value, name)
        if value is not None:
            _core.Array.of_buffer(value, name)  # its error names the argument
        yield None if value is None else copy_of_bytes(value)


@dataclass
class Digester:
    """An algorithm with its settings. It can be pickled, so that it reaches Spark's workers."""

    algorithm: str
    key: Buffer | None = field(repr=False)
    custom: Buffer | None
    length: int | None
    prefix: Buffer | None = field(repr=False)
    backend: str | None
    threads: int | None

    def __post_init__(self) -> None:
        _require_one_string(self.key, "key")
        _require_one_string(self.prefix, "prefix")
        # A wrong name or parameter should fail here, and not later in a query.
        _core.new(
            self.algorithm, key=self.key, custom=self.custom, length=self.length, backend="cpu"
        )
        if self.key is not None and memoryview(self.key).nbytes == 0:
            raise ValueError("the key is empty, so anyone could compute these digests")

    def detached(self) -> "Digester":
        key, custom, prefix = copies(key=self.key, custom=self.custom, prefix=self.prefix)
        return Digester(
            self.algorithm, key, custom, self.length, prefix, self.backend, self.threads
        )

    def rows(self, columns: list[_tables.NamedColumn]) -> _core.Array:
        require_columns(columns)
        named = [(str(name).encode(errors="replace"), values) for name, values in columns]
        function = _core.find_algorithm(self.algorithm, self.key, self.custom, self.length)
        options = host_options(self.backend, self.threads, None)
        return _core.hash_rows(function, self.prefix, named, options)

    def values(self, column: Foreign, hex: bool) -> Foreign:
        return hash_batch(
            self.algorithm,
            column,
            key=self.key,
            prefix=self.prefix,
            custom=self.custom,
            length=self.length,
            hex=hex,
            backend=self.backend,
            threads=self.threads,
        )


@_results.table_digests
def hash_rows(
    algorithm: str,
    table: Foreign,
    columns: Iterable[Hashable] | None = None,
    *,
    key: Buffer | None = None,
    custom: Buffer | None = None,
    length: int | None = None,
    prefix: Buffer | None = None,
    hex: bool = False,
    backend: str | None = None,
    threads: int | None = None,
) -> Foreign:
    """Return a digest for each row of a pandas, Polars or Arrow table, as a column of that library.

    columns names those to hash, in order; the default is all but __index_level_0__ and its like,
    in which pandas saves an index. Their order counts, but their names and a pandas index do not.
    Different rows never give the same message, and the same values give the same digest however
    they are stored: 1 equals 1.0, NaN is null, a date is its midnight, and a timestamp with a zone
    is its instant. A row with nulls has a digest too.

    prefix is hashed before every row. With hex, the digests are strings.
    Anyone can test a guess against a digest that has no key, so give pseudonyms a key.
    """
    digester = Digester(algorithm, key, custom, length, prefix, backend, threads)
    return _tables.column_for(table, digester.rows(_tables.read_table(table, columns)), hex)
