"""Tables of Solidity values as users hold them, as the typed columns that the library encodes."""

import json
import numbers
import sys
import textwrap
from collections.abc import Iterable, Mapping, Sequence, Set
from decimal import Decimal
from typing import TypeAlias

from . import _batches, _columns, _core
from ._arrays import is_a, is_array, is_plain_numpy
from ._core import COLUMN_BYTES, COLUMN_SIGNED, COLUMN_TEXT, COLUMN_UNSIGNED, Batch
from ._places import Place
from ._types import Foreign

Column: TypeAlias = tuple[str, int, Batch]  # a type, a form, and the values

_MOST_DIGITS = 78  # of a uint256


def _is_integer(type_name: str) -> bool:
    return type_name.startswith(("uint", "int"))


def _is_sequence(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(
        value, str | bytes | bytearray | Mapping | Set
    )


def _is_missing(value: object) -> bool:
    return value is None or (isinstance(value, float) and value != value)


def _listed(values: Foreign) -> list[Foreign]:
    """Python's own objects, but for NumPy's times: tolist() makes integers of some."""
    if not (is_a(values, "numpy", "ndarray") and values.dtype.kind in "mM"):
        for method in ("to_pylist", "to_list", "tolist"):
            if hasattr(values, method):
                return list(getattr(values, method)())
    return list(values)


def _digits(value: object) -> str:
    if isinstance(value, Decimal):
        if not value.is_finite() or value != value.to_integral_value():
            raise ValueError("give a whole number, in the smallest unit")
        if value and value.adjusted() >= _MOST_DIGITS:
            raise ValueError("it is out of range")
        return str(int(value))
    if isinstance(value, numbers.Integral):
        return str(int(value))
    raise ValueError("a float may have lost digits, so read amounts as strings, ints or decimals")


def _plain(value: Foreign, type_name: str) -> object:
    """The value as text that the library reads, or as nested lists of such text."""
    if _is_missing(value):
        raise ValueError("the value is missing")
    if is_a(value, "numpy", "timedelta64") or is_a(value, "numpy", "datetime64"):
        raise ValueError("it is a time, so convert it to an integer in the unit that you mean")
    if is_a(value, "numpy", "bool_"):
        value = bool(value)
    if type_name.endswith("[]") and _is_sequence(value):
        return [_plain(element, type_name[:-2]) for element in value]
    if isinstance(value, str):
        value.encode()  # refuses a lone surrogate
        return value
    if type_name.endswith("]"):
        raise ValueError("give a list")
    if type_name == "bool" and isinstance(value, numbers.Integral):
        return str(int(value))
    if _is_integer(type_name):
        if isinstance(value, numbers.Real | Decimal) and not isinstance(value, bool):
            return _digits(value)
    elif isinstance(value, bytes | bytearray | memoryview) and type_name != "bool":
        return str(value, "utf-8") if type_name == "string" else "0x" + value.hex()
    raise ValueError(f"its type is {type(value).__name__}")


def _texts(values: Sequence[object], type_name: str, index: int) -> list[str]:
    # An unknown type is the fault to name, if there is one.
    no_rows = Batch.of_items((), "", False)
    _core.merkle_leaves([(type_name, COLUMN_TEXT, no_rows)], 0, _core.Options("cpu", 1))
    # Next is a missing value, for which pandas turns all the column's integers into floats.
    missing = [(row, value) for row, value in enumerate(values) if _is_missing(value)]
    texts = []
    for row, value in missing or enumerate(values):
        try:
            text = _plain(value, type_name)
        except ValueError as error:
            shown = repr(value)[:100] if not isinstance(value, int) or abs(value) < 1e99 else "it"
            raise ValueError(
                f"row {row}, column {index}: {shown} is no {type_name}: {error}"
            ) from None
        texts.append(text if isinstance(text, str) else json.dumps(text))
    return texts


def _takes(type_name: str, form: int) -> bool:
    """Otherwise the values go one by one, so that the refusal can name one."""
    if form == COLUMN_TEXT or type_name.endswith("]"):
        return form == COLUMN_TEXT
    return (form != COLUMN_BYTES) == (_is_integer(type_name) or type_name == "bool")


def _read_objects(values: Sequence[object], type_name: str, index: int) -> tuple[int, Batch]:
    kinds = set(map(type, values))
    name = f"column {index}"
    if kinds == {bytes} and _takes(type_name, COLUMN_BYTES):
        return COLUMN_BYTES, Batch.of_items(values, name, False)
    try:
        if kinds == {str}:
            return COLUMN_TEXT, Batch.of_items(values, name, True)
        if kinds == {int} and _takes(type_name, COLUMN_SIGNED):
            return COLUMN_TEXT, Batch.of_items(map(str, values), name, True)
    except ValueError:
        pass  # a lone surrogate, or thousands of digits: the slow way finds the row
    return COLUMN_TEXT, Batch.of_items(_texts(values, type_name, index), name, True)


def _arrow_view(column: Foreign) -> tuple[int, Foreign] | None:
    """The form of a pyarrow column's values, and the column as byte strings."""
    pyarrow = sys.modules["pyarrow"]
    is_type, kind = pyarrow.types, column.type
    if "string" in str(kind) and not is_type.is_nested(kind):
        return COLUMN_TEXT, column
    if "binary" in str(kind) and not is_type.is_nested(kind):
        return COLUMN_BYTES, column
    if not (is_type.is_integer(kind) or (is_type.is_decimal(kind) and kind.scale >= 0)):
        return None
    if is_type.is_decimal(kind) and kind.scale != 0:
        try:
            kind = pyarrow.decimal256(76)
            column = column.cast(kind)
        except (pyarrow.ArrowInvalid, pyarrow.ArrowNotImplementedError):
            return None  # some value has a fraction
    raw = pyarrow.binary(kind.bit_width // 8)
    chunks = [chunk.view(raw) for chunk in getattr(column, "chunks", [column])]
    form = COLUMN_UNSIGNED if is_type.is_unsigned_integer(kind) else COLUMN_SIGNED
    return form, pyarrow.chunked_array(chunks, raw)


def _polars_view(column: Foreign) -> tuple[int, Foreign] | None:
    polars, kind = sys.modules["polars"], column.dtype
    if kind in (polars.String, polars.Binary):
        return COLUMN_TEXT if kind == polars.String else COLUMN_BYTES, column
    return (COLUMN_SIGNED, column) if kind.is_integer() or kind.is_decimal() else None


def _numpy_view(column: Foreign) -> tuple[int, Foreign] | None:
    if column.ndim == 2 and column.dtype == "uint8":
        return COLUMN_BYTES, column
    if column.ndim == 1 and column.dtype.kind in "iu" and column.dtype.isnative:
        return COLUMN_SIGNED if column.dtype.kind == "i" else COLUMN_UNSIGNED, column[:, None]
    return None


def _as_stored(column: Foreign) -> Foreign:
    """The pyarrow or NumPy array, in host memory, behind a column or tensor."""
    if _columns.is_pandas(column):
        if _columns.is_arrow_backed(column):
            return _columns.pandas_array(column).__arrow_array__()
        is_numpys = is_a(column.dtype, "numpy", "dtype")
        return column.to_numpy() if is_numpys else column.to_numpy(object, na_value=None)
    if is_a(column, "torch", "Tensor"):
        return column.detach().cpu().numpy()
    if is_a(column, "cupy", "ndarray"):
        return column.get()
    if is_array(column) and not _columns.is_column(column) and not is_a(column, "numpy", "ndarray"):
        import numpy

        return numpy.asarray(column)
    return column


def read_column(values: Foreign, type_name: str, index: int) -> Column:
    if not isinstance(type_name, str):
        raise TypeError(f"a type is a name such as 'uint256', not {type_name!r}")
    column, view = _as_stored(values), None
    if is_a(column, "pyarrow", "Array") or is_a(column, "pyarrow", "ChunkedArray"):
        view = _arrow_view(column)
    elif is_a(column, "polars", "Series"):
        view = _polars_view(column)
    elif is_plain_numpy(column):
        view = _numpy_view(column)
    elif isinstance(column, _batches.Ragged):
        return type_name, COLUMN_BYTES, _batches.read_batch(column, f"column {index}", Place(None))
    elif not _is_sequence(column):
        raise TypeError(f"column {index} must be a list, an array or a column of values")
    if view is not None and _takes(type_name, view[0]):
        form, strings = view
        if form == COLUMN_SIGNED and is_a(strings, "polars", "Series"):
            form, strings = COLUMN_TEXT, strings.cast(str).str.replace(r"\.0+$", "")
        batch = _batches.read_batch(strings, f"column {index}", Place(None))
        if not batch.null_count:
            return type_name, form, batch
    return type_name, *_read_objects(_listed(column), type_name, index)


def _transposed(rows: Foreign, width: int) -> list[Foreign]:
    rows = _listed(rows)
    if not (set(map(type, rows)) <= {list, tuple} and set(map(len, rows)) <= {width}):
        for number, row in enumerate(rows):
            if not _is_sequence(row):
                raise TypeError(f"row {number} must be a list of values, not {type(row).__name__}")
            rows[number] = list(row)
            if len(rows[number]) != width:
                raise ValueError(f"row {number} has {len(rows[number])} values for {width} types")
    return [[row[index] for row in rows] for index in range(width)]


def _named_columns(table: Foreign) -> list[tuple[object, Foreign]] | None:
    if is_a(table, "pandas", "DataFrame") or isinstance(table, Mapping):
        return list(table.items())
    if is_a(table, "polars", "DataFrame"):
        return [(column.name, column) for column in table.get_columns()]
    if is_a(table, "pyarrow", "Table") or is_a(table, "pyarrow", "RecordBatch"):
        return list(zip(table.schema.names, table.columns, strict=True))
    if is_a(table, "numpy", "ndarray") and table.dtype.names:
        return [(name, table[name].copy()) for name in table.dtype.names]
    return None


def _columns_of(table: Foreign, width: int) -> list[Foreign]:
    named = _named_columns(table)
    if named is None:
        if not _is_sequence(table):
            raise TypeError(f"rows must be a list of rows or a table, not {type(table).__name__}")
        return _transposed(table, width)
    if len(named) != width:
        names = textwrap.shorten(", ".join(repr(name) for name, _ in named), 200)
        raise ValueError(f"the table has {len(named)} columns for {width} types: {names}")
    return [column for _, column in named]


def read_table(table: Foreign, types: Sequence[str]) -> list[Column]:
    if isinstance(types, str):
        raise TypeError("types is a list with a type for each column")
    columns = _columns_of(table, len(types))
    _batches.require_aligned(**{f"column {index}": column for index, column in enumerate(columns)})
    return [read_column(column, types[index], index) for index, column in enumerate(columns)]
