"""Expressions for Polars, which work in lazy and streaming queries."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from . import _tables
from ._core import ArrowLayout
from ._rows import Digester, listed_columns
from ._types import Buffer

if TYPE_CHECKING:
    import polars

__all__ = ["hash", "hash_column"]


def _expression(column: str | polars.Expr) -> polars.Expr:
    import polars

    if not isinstance(column, str | polars.Expr):
        raise TypeError(f"a column is a name or an expression, not {type(column).__name__}")
    return polars.col(column) if isinstance(column, str) else column


def hash(
    algorithm: str,
    *columns: str | polars.Expr | Sequence[str | polars.Expr],
    key: Buffer | None = None,
    custom: Buffer | None = None,
    length: int | None = None,
    prefix: Buffer | None = None,
    hex: bool = False,
    backend: str | None = None,
    threads: int | None = None,
) -> polars.Expr:
    """Return the digest of each row of these columns, as manylane.hash_rows gives it.

    A column is a name, an expression, a selector or a list of them. The result is named "digest".
    """
    import polars

    digester = Digester(algorithm, key, custom, length, prefix, backend, threads).detached()
    chosen = listed_columns(columns)

    def digest(rows: polars.Series) -> polars.Series:
        fields = [field.alias(field.name.partition(":")[2]) for field in rows.struct.unnest()]
        digests = digester.rows([_tables.from_polars(field) for field in fields])
        return polars.Series(_tables.export(digests, hex, ArrowLayout.views))

    # A struct expands selectors and repeats literals, but its fields need different names.
    fields = (_expression(column).name.prefix(f"{i}:") for i, column in enumerate(chosen))
    result_type = polars.String if hex else polars.Binary
    return (
        polars.struct(*fields).map_batches(digest, result_type, is_elementwise=True).alias("digest")
    )


def hash_column(
    algorithm: str,
    column: str | polars.Expr,
    *,
    key: Buffer | None = None,
    custom: Buffer | None = None,
    length: int | None = None,
    prefix: Buffer | None = None,
    hex: bool = False,
    backend: str | None = None,
    threads: int | None = None,
) -> polars.Expr:
    """Return the digest of each string or binary value itself, as manylane.hash_batch gives it.

    Nulls stay null, and the column keeps its name.
    """
    import polars

    digester = Digester(algorithm, key, custom, length, prefix, backend, threads).detached()
    return _expression(column).map_batches(
        lambda values: digester.values(values, hex),
        polars.String if hex else polars.Binary,
        is_elementwise=True,
    )
