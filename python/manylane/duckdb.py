"""SQL functions for DuckDB. They need pyarrow."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import TYPE_CHECKING

from . import _tables
from ._core import ArrowLayout
from ._rows import Digester, copies
from ._types import Buffer, Foreign

if TYPE_CHECKING:
    import duckdb

__all__ = ["register"]

_MOST_COLUMNS = 100
_serial_numbers = itertools.count()


def _algorithm_of(names: Foreign) -> str:
    distinct = names.unique().to_pylist()
    if len(distinct) != 1 or not isinstance(distinct[0], str):
        raise ValueError("the first argument must be one algorithm's name, such as 'sha3-256'")
    return distinct[0]


def _define(
    connection: duckdb.DuckDBPyConnection, name: str, body: Callable[..., object], most: int
) -> None:
    """A Python function cannot see its arguments' SQL types, so a macro lists them for it."""
    # The function's name is taken in the whole database, while the macro is this connection's own.
    inner = f"_{name}_{next(_serial_numbers)}"
    options: Foreign = {"type": "arrow", "null_handling": "special"}
    connection.create_function(inner, body, None, connection.sqltype("BLOB"), **options)
    overloads = []
    for count in range(1, most + 1):
        columns = ", ".join(f"c{i}" for i in range(count))
        types = ", ".join(f"typeof(c{i})" for i in range(count))
        overloads.append(f'(algorithm, {columns}) AS "{inner}"(algorithm, [{types}], {columns})')
    connection.execute(f'CREATE OR REPLACE TEMP MACRO "{name}"{", ".join(overloads)}')


def register(
    connection: duckdb.DuckDBPyConnection,
    *,
    name: str = "manylane",
    key: Buffer | None = None,
    custom: Buffer | None = None,
    length: int | None = None,
    prefix: Buffer | None = None,
    backend: str | None = None,
    threads: int | None = 1,
) -> None:
    """Give the connection two functions that return a BLOB.

    manylane_hash_rows(algorithm, column, ...)   as manylane.hash_rows, for up to 100 columns
    manylane_hash_column(algorithm, column)      as manylane.hash_batch: nulls stay null

    The key is given here, so that it never stands in a query or its log. For another key, register
    again with another name, which replaces "manylane" in the functions' names. The same name
    replaces the functions. A cursor is a connection, and needs a call of its own.
    threads is 1 by default, since DuckDB already runs a thread a core.
    """
    import pyarrow

    if not name.isidentifier():
        raise ValueError(f"name must be letters, digits and underscores, not {name!r}")
    key, custom, prefix = copies(key=key, custom=custom, prefix=prefix)

    def read(arguments: Foreign) -> tuple[Digester, list[_tables.NamedColumn]]:
        algorithm, types, *columns = arguments
        typed = enumerate(zip(columns, types[0].as_py(), strict=True), 1)
        return (
            Digester(_algorithm_of(algorithm), key, custom, length, prefix, backend, threads),
            [_tables.from_duckdb(f"#{i}", column, kind) for i, (column, kind) in typed],
        )

    def hash_rows(*arguments: Foreign) -> object:
        digester, columns = read(arguments)
        return pyarrow.array(_tables.export(digester.rows(columns), False, ArrowLayout.offsets))

    def hash_column(*arguments: Foreign) -> object:
        digester, [(_, column)] = read(arguments)
        if isinstance(column.type, pyarrow.JsonType):
            column = column.cast(column.type.storage_type)
        return digester.values(column, False).cast("binary")

    _define(connection, f"{name}_hash_rows", hash_rows, _MOST_COLUMNS)
    _define(connection, f"{name}_hash_column", hash_column, 1)
