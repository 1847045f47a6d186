"""Columns of pyarrow, pandas, Polars and any other library that exports Arrow data."""

import sys

from . import _core
from ._arrays import is_a
from ._core import Array, Batch
from ._types import Foreign


def _is_pandas_array(value: object) -> bool:
    return is_a(value, "pandas.api.extensions", "ExtensionArray")


def is_pandas(value: object) -> bool:
    return (
        is_a(value, "pandas", "Series") or is_a(value, "pandas", "Index") or _is_pandas_array(value)
    )


def pandas_array(column: Foreign) -> Foreign:
    return column if _is_pandas_array(column) else column.array


def is_arrow_backed(column: Foreign) -> bool:
    return getattr(column.dtype, "storage", None) == "pyarrow"


def is_column(value: object) -> bool:
    return (
        hasattr(value, "__arrow_c_array__")
        or hasattr(value, "__arrow_c_stream__")
        or is_pandas(value)
    )


def holds_text(column: Foreign) -> bool:
    """Of a column that has been read. It goes by the type, since a value may be a secret."""
    kind = str(column.dtype if hasattr(column, "dtype") else getattr(column, "type", "")).lower()
    if kind == "category":
        return holds_text(column.dtype.categories)
    if kind == "object":
        return isinstance(next(iter(column), None), str)
    return "str" in kind or kind.startswith(("categorical", "enum"))


def read_objects(items: list[object], name: str) -> Batch:
    """The values of a column that holds Python objects."""
    # NumPy's numbers are buffers, so a stray NaN would get a digest.
    for kind in set(map(type, items)):
        if kind.__module__ == "numpy" and not issubclass(kind, bytes | str):
            raise TypeError(f"{name} holds a numpy.{kind.__name__}: use bytes, str or None")
    return Batch.of_items(items, name, True)


def read_column(column: Foreign, name: str) -> Batch:
    if is_a(column, "pandas", "DataFrame"):
        raise TypeError(f"{name} is a table: pass one column")
    if is_a(column, "polars", "Series") and column.dtype == sys.modules["polars"].Object:
        return read_objects(column.to_list(), name)  # its Arrow form holds their addresses
    if not is_pandas(column):
        return Batch.of_arrow(column, name)
    if is_arrow_backed(column):
        return Batch.of_arrow(pandas_array(column).__arrow_array__(), name)
    if column.dtype.name == "category" and 0 < len(column.dtype.categories) < len(column):
        codes = Array.of_buffer(pandas_array(column).codes.astype("int32"), name)
        return Batch.of_dictionary(read_column(column.dtype.categories, name), codes)
    series = (
        sys.modules["pandas"].Series(column, dtype=object) if _is_pandas_array(column) else column
    )
    return read_objects(series.astype(object).to_numpy(na_value=None).tolist(), name)


def column_like(column: Foreign, batch: Batch, results: Array, hex: bool) -> Foreign:
    """The results as a column of the same library, with the same nulls, name and index."""
    if is_pandas(column):
        return _pandas_like(column, batch, results, hex)
    if is_a(column, "polars", "Series"):
        views = _core.ArrowColumn(results, batch, hex, _core.ArrowLayout.views)  # its own layout
        return sys.modules["polars"].Series(views).alias(column.name)
    exported = _core.ArrowColumn(results, batch, hex)
    if is_a(column, "pyarrow", "Array"):
        return sys.modules["pyarrow"].array(exported)
    if is_a(column, "pyarrow", "ChunkedArray"):
        pyarrow = sys.modules["pyarrow"]
        return pyarrow.chunked_array([pyarrow.array(exported)])
    return exported


def _pandas_values(column: Foreign, batch: Batch, results: Array, hex: bool) -> Foreign:
    arrays = sys.modules["pandas"].arrays
    if is_arrow_backed(column):
        # pandas can write fixed_size_binary to Parquet, but cannot read it back.
        exported = _core.ArrowColumn(results, batch, hex, _core.ArrowLayout.offsets)
        return arrays.ArrowExtensionArray(sys.modules["pyarrow"].array(exported))
    items = _core.split_rows(results, batch.dictionary or batch, hex)
    if batch.dictionary is None:
        return sys.modules["numpy"].array(items, dtype=object)
    # A null has the code -1.
    values = sys.modules["numpy"].array([*items, None], dtype=object)
    return values.take(pandas_array(column).codes)


def _pandas_like(column: Foreign, batch: Batch, results: Array, hex: bool) -> Foreign:
    pandas = sys.modules["pandas"]
    values = _pandas_values(column, batch, results, hex)
    if _is_pandas_array(column):
        return pandas.array(values, dtype=values.dtype, copy=False)
    index = getattr(column, "index", None)
    return pandas.Series(values, index=index, name=column.name, dtype=values.dtype, copy=False)
