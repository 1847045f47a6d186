"""A pandas column as an Arrow column of exactly the same values.

pyarrow's own guess at a type for objects will not do: it turns strings into binary and booleans
into floats if they come mixed, and drops times of day and nanoseconds.
"""

import sys
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from math import gcd, inf

from ._types import Foreign

_NANOSECONDS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}
_EPOCH = datetime(1970, 1, 1)
_UTC_EPOCH = _EPOCH.replace(tzinfo=timezone.utc)
_MICROSECOND = timedelta(microseconds=1)


def _kind_of(cls: type) -> str:
    numpy = sys.modules["numpy"]
    for kind, classes in (
        ("booleans", (bool, numpy.bool_)),
        ("strings", str),
        ("bytes", (bytes, bytearray, memoryview)),
        ("times", (date, numpy.datetime64)),
        ("numbers", (int, float, Decimal, numpy.integer, numpy.float16, numpy.float32)),
    ):
        if issubclass(cls, classes) and cls is not numpy.timedelta64:  # which is an integer
            return kind
    raise TypeError(
        f"it holds objects of type {cls.__name__}: leave it out, or convert it to strings, bytes, "
        "numbers, booleans, dates or timestamps"
    )


def _numbers(values: list[Foreign]) -> Foreign:
    pyarrow = sys.modules["pyarrow"]
    values = [value.item() if hasattr(value, "item") else value for value in values]
    present = [value for value in values if value is not None]
    if all(isinstance(value, int) and value.bit_length() < 64 for value in present):
        return pyarrow.array(values, pyarrow.int64())
    exact: type = float if all(float(value) == value for value in present) else Decimal
    if exact is Decimal and any(value in (inf, -inf) for value in present):
        raise ValueError("it mixes infinity with numbers that no float holds: replace the infinity")
    return pyarrow.array([None if value is None else exact(value) for value in values])


def _as_datetime(value: Foreign) -> Foreign:
    if value is None or isinstance(value, datetime):
        return value
    if isinstance(value, date):
        return datetime(value.year, value.month, value.day)
    stamp = sys.modules["pandas"].Timestamp(value)
    if stamp.asm8 != value:
        raise ValueError("it holds a time that is finer than a nanosecond: round it")
    return stamp


def _nanoseconds(value: Foreign) -> int:
    if hasattr(value, "asm8"):  # a Timestamp, whose year may not fit its datetime fields
        return int(value.asm8.view("int64")) * _NANOSECONDS[getattr(value, "unit", "ns")]
    epoch = _EPOCH if value.utcoffset() is None else _UTC_EPOCH
    return int((value - epoch) // _MICROSECOND) * 1000


def _times(values: list[Foreign]) -> Foreign:
    pyarrow = sys.modules["pyarrow"]
    values = list(map(_as_datetime, values))
    zones = {value.utcoffset() is not None for value in values if value is not None}
    if len(zones) > 1:
        raise TypeError("it mixes times with and without a zone: convert it to one kind")
    times = [None if value is None else _nanoseconds(value) for value in values]
    common = gcd(*filter(None, times))
    unit, step = next(pair for pair in _NANOSECONDS.items() if common % pair[1] == 0)
    ticks = [time and time // step for time in times]
    if any(not -(2**63) <= tick < 2**63 for tick in filter(None, ticks)):
        raise ValueError(f"some of its times need the unit {unit}, and others are beyond its range")
    return pyarrow.array(ticks, pyarrow.timestamp(unit, "UTC" if zones.pop() else None))


def _objects(column: Foreign) -> Foreign:
    pyarrow = sys.modules["pyarrow"]
    objects = column.to_numpy(object, copy=True)
    objects[sys.modules["pandas"].isna(objects)] = None
    classes = set(map(type, objects)) - {type(None)}
    kinds = sorted(set(map(_kind_of, classes)))
    if len(kinds) > 1:
        # No other engine could hold such a column, and 7 beside "7" is most often a slip.
        raise TypeError(f"it mixes {' and '.join(kinds)}: convert it to one kind")
    if kinds == ["numbers"]:
        return _numbers(objects.tolist())
    if kinds == ["times"] and classes != {date}:
        return _times(objects.tolist())
    types = {"booleans": "bool", "strings": "large_string", "bytes": "large_binary"}
    return pyarrow.array(objects, types.get(kinds[0], "date32") if kinds else "null")


def to_arrow(column: Foreign) -> Foreign:
    """The values of a Series or an Index."""
    import pyarrow

    if column.dtype.name == "category":
        codes = pyarrow.array(column.array.codes, mask=column.array.codes < 0)
        values = pyarrow.chunked_array([to_arrow(column.dtype.categories)]).combine_chunks()
        return pyarrow.DictionaryArray.from_arrays(codes, values)
    if isinstance(column.dtype, sys.modules["pandas"].SparseDtype):
        return _objects(column)  # a dense copy would round integers to hold a NaN
    if isinstance(column.dtype, sys.modules["numpy"].dtype):
        if column.dtype.kind in "OSU":
            return _objects(column)
        column = column.to_numpy().astype(column.dtype.newbyteorder("="), copy=False)
    return pyarrow.array(column, from_pandas=True)
