"""The recipe of docs/formats.md, which is the oracle for rows, and a table of every type."""

import hashlib
import re
from datetime import date, datetime, timezone
from decimal import Decimal
from pathlib import Path

import pyarrow as pa

FORMATS = (Path(__file__).parents[2] / "docs/formats.md").read_text("utf-8")
RECIPE = re.search(r"## Rows\n.*?```python\n(.*?)```", FORMATS, re.DOTALL)[1]
recipe = {}
exec(RECIPE, recipe)


def encode(row):
    return b"".join(map(recipe["field"], row))


def sha3_rows(rows, prefix=b""):
    return [hashlib.sha3_256(prefix + encode(row)).digest() for row in rows]


def rows_in(table):
    return list(zip(*(column.to_pylist() for column in table.columns), strict=True))


def every_type(copies=1):
    """What every engine can read from Parquet. The moments lie around changes of the clock."""
    moments = [
        datetime(2021, 11, 7, 5, 30),
        datetime(2021, 11, 7, 6, 30, 0, 1),
        datetime(1969, 1, 1),
    ]
    columns = {
        "text": (["", "행" * 100, "a\0b"], pa.string()),
        "raw": ([b"", b"\xff" * 300, b"a\0b"], pa.binary()),
        "small": ([-128, 0, 100], pa.int8()),
        "long": ([2**63 - 1, 2**53 + 1, -(2**63)], pa.int64()),
        "flag": ([True, False, True], pa.bool_()),
        "single": ([0.1, -0.0, float("-inf")], pa.float32()),
        "double": ([0.1, float("nan"), 1e30], pa.float64()),
        "money": ([Decimal("0.10"), Decimal("-7"), Decimal("9" * 28)], pa.decimal128(38, 10)),
        "day": ([date(1980, 5, 17), date(1901, 1, 1), date(9999, 12, 31)], pa.date32()),
        "clock": (moments, pa.timestamp("us")),
        "instant": ([m.replace(tzinfo=timezone.utc) for m in moments], pa.timestamp("us", "UTC")),
    }
    # The fourth row is null in every column.
    return pa.table({n: pa.array([*v, None] * copies, kind) for n, (v, kind) in columns.items()})
