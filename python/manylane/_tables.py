"""Tables of pandas, Polars, pyarrow and DuckDB as Arrow columns, and digests in the same form."""

import re
import sys
from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from typing import TypeAlias

from . import _pandas
from ._arrays import is_a
from ._core import Array, ArrowColumn, ArrowLayout, Batch
from ._types import Foreign

NamedColumn: TypeAlias = tuple[Hashable, Foreign]


def _lookup_key(name: object) -> Hashable:
    """True equals 1, so a mask would otherwise pick the columns that are named 0 and 1."""
    if not isinstance(name, Hashable) or is_a(name, "polars", "Expr"):
        raise TypeError(f"columns takes names, not {type(name).__name__}: select the columns first")
    return isinstance(name, bool) or is_a(name, "numpy", "bool_"), name


def _positions(names: Sequence[Hashable], wanted: Iterable[Hashable] | None) -> Iterable[int]:
    if wanted is None:
        # pandas saves an unnamed index in such a column, which other engines then show.
        return [i for i, n in enumerate(names) if not re.fullmatch(r"__index_level_\d+__", str(n))]
    if isinstance(wanted, Set | Mapping | bytes):
        raise TypeError("columns must be a list of names, since their order counts")
    places: dict[Hashable, list[int]] = {}
    for i, name in enumerate(names):
        places.setdefault(_lookup_key(name), []).append(i)
    positions = []
    for name in (
        wanted if isinstance(wanted, Iterable) and not isinstance(wanted, str) else [wanted]
    ):
        found = places.get(_lookup_key(name))
        if found is None:
            raise KeyError(f"the table has no column {name!r}: it has {names!r}")
        if len(found) > 1:
            raise ValueError(f"the table has {len(found)} columns named {name!r}: rename them")
        positions += found
    return positions


def from_duckdb(name: Hashable, column: Foreign, sql_type: str) -> NamedColumn:
    """DuckDB passes three of its types off as others, unless it is set to lose nothing."""
    if sql_type in ("UUID", "BIT"):
        raise TypeError(f"column '{name}' holds {sql_type}: cast it to VARCHAR or BLOB")
    pyarrow = sys.modules["pyarrow"]
    if sql_type == "UHUGEINT" and pyarrow.types.is_decimal(column.type):  # which is signed
        unsigned = pyarrow.opaque(pyarrow.binary(16), "uhugeint", "DuckDB")
        return name, unsigned.wrap_array(column.combine_chunks().view(unsigned.storage_type))
    return name, column


def _from_pandas(name: Hashable, column: Foreign) -> NamedColumn:
    try:
        return name, _pandas.to_arrow(column)
    except (TypeError, NotImplementedError) as error:
        raise TypeError(f"column '{name}': {error}") from None
    except (ValueError, ArithmeticError) as error:
        raise ValueError(f"column '{name}': {error}") from None


def from_polars(column: Foreign) -> NamedColumn:
    if column.dtype == sys.modules["polars"].Object:  # its Arrow form holds their addresses
        raise TypeError(f"column '{column.name}' holds Python objects: give it a type of Polars")
    return column.name, column


def read_table(table: Foreign, wanted: Iterable[Hashable] | None) -> list[NamedColumn]:
    if is_a(table, "pandas", "DataFrame"):
        names = list(table.columns)
        return [_from_pandas(names[i], table.iloc[:, i]) for i in _positions(names, wanted)]
    if is_a(table, "polars", "DataFrame"):
        return [from_polars(table.to_series(i)) for i in _positions(table.columns, wanted)]
    has_arrow = hasattr(table, "__arrow_c_stream__") or hasattr(table, "__arrow_c_array__")
    if not has_arrow or is_a(table, "pyspark.sql", "DataFrame"):
        raise TypeError(
            f"table must be a table of pandas, Polars or Arrow, not {type(table).__name__}; "
            "for a lazy query, see manylane.polars, manylane.duckdb and manylane.spark"
        )
    import pyarrow

    try:
        is_arrow = isinstance(table, pyarrow.Table | pyarrow.RecordBatch)
        arrow = table if is_arrow else pyarrow.table(table)
    except pyarrow.ArrowInvalid as error:
        raise TypeError(
            f"cannot read this {type(table).__name__} as a table ({error}): if it is one column, "
            "put it in a table, or hash its strings with hash_batch"
        ) from None
    names = arrow.column_names
    positions = _positions(names, wanted)
    if is_a(table, "duckdb", "DuckDBPyRelation"):
        return [from_duckdb(names[i], arrow.column(i), str(table.types[i])) for i in positions]
    return [(names[i], arrow.column(i)) for i in positions]


def export(digests: Array, hex: bool, layout: ArrowLayout) -> ArrowColumn:
    return ArrowColumn(digests, Batch.of_rows(digests), bool(hex), layout)


def column_for(table: Foreign, digests: Array, hex: bool) -> Foreign:
    """The digests as a column that the table's library can add to it."""
    if is_a(table, "polars", "DataFrame"):
        return sys.modules["polars"].Series("digest", export(digests, hex, ArrowLayout.views))
    pyarrow = sys.modules["pyarrow"]
    if is_a(table, "pandas", "DataFrame"):
        pandas = sys.modules["pandas"]
        # pandas can write fixed_size_binary to Parquet, but cannot read it back.
        values = pyarrow.array(export(digests, hex, ArrowLayout.offsets))
        return pandas.Series(pandas.arrays.ArrowExtensionArray(values), table.index, name="digest")
    values = pyarrow.array(export(digests, hex, ArrowLayout.fixed_size))
    return values if isinstance(table, pyarrow.RecordBatch) else pyarrow.chunked_array([values])
