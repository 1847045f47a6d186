"""Column functions for PySpark. Every worker needs manylane and pyarrow."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from . import _tables
from ._core import ArrowLayout
from ._rows import Digester, listed_columns
from ._types import Buffer, Foreign

if TYPE_CHECKING:
    from pyspark.sql import Column

__all__ = ["hash_column", "hash_rows"]


def hash_rows(
    algorithm: str,
    *columns: "Column | str | Sequence[Column | str]",
    key: Buffer | None = None,
    custom: Buffer | None = None,
    length: int | None = None,
    prefix: Buffer | None = None,
    hex: bool = False,
    backend: str | None = None,
    threads: int | None = 1,
) -> "Column":
    """Return the Column of the digests of these columns' rows, as manylane.hash_rows gives them.

    It needs PySpark 4.1. The other arguments are as for hash_column.
    """
    import pyarrow
    from pyspark.sql import functions

    digester = Digester(algorithm, key, custom, length, prefix, backend, threads).detached()
    chosen = listed_columns(columns)
    if not hasattr(functions, "arrow_udf"):
        raise ImportError(
            "hash_rows needs PySpark 4.1, since earlier versions round long integers and drop time "
            "zones on the way to Python: upgrade, or call manylane.hash_rows in mapInArrow"
        )
    names = [c if isinstance(c, str) else f"#{i}" for i, c in enumerate(chosen, 1)]

    def digest(*values: Foreign) -> Foreign:
        # A star stands for several columns.
        shown = names if len(names) == len(values) else [f"#{i + 1}" for i in range(len(values))]
        digests = digester.rows(list(zip(shown, values, strict=True)))
        return pyarrow.array(_tables.export(digests, hex, ArrowLayout.offsets))

    digest.__annotations__ = {"values": pyarrow.Array, "return": pyarrow.Array}
    return functions.arrow_udf(digest, "string" if hex else "binary")(*chosen).alias("digest")


def hash_column(
    algorithm: str,
    column: "Column | str",
    *,
    key: Buffer | None = None,
    custom: Buffer | None = None,
    length: int | None = None,
    prefix: Buffer | None = None,
    hex: bool = False,
    backend: str | None = None,
    threads: int | None = 1,
) -> "Column":
    """Return the Column of the digests of a binary or string column, given as a Column or a name.

    The digests are binary, or strings with hex. Nulls stay null. threads is 1 by default, since
    Spark already runs a task a core. A key travels to the workers with the query.
    """
    import pyarrow
    from pyspark.sql import functions

    digester = Digester(algorithm, key, custom, length, prefix, backend, threads).detached()
    result_type = "string" if hex else "binary"

    def digest(values: Foreign) -> Foreign:
        return digester.values(values, hex).cast(result_type)

    def digest_series(values: Foreign) -> Foreign:
        return digest(pyarrow.array(values)).to_pandas()

    # PySpark names the column after the function, and picks the kind of UDF by its annotations.
    digest.__name__ = digest_series.__name__ = algorithm
    if not hasattr(functions, "arrow_udf"):  # before 4.1, Arrow batches come only through pandas
        digest_series.__annotations__ = {}
        return functions.pandas_udf(digest_series, result_type)(column)
    digest.__annotations__ = {"values": pyarrow.Array, "return": pyarrow.Array}
    return functions.arrow_udf(digest, result_type)(column)
