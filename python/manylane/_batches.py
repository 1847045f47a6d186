"""Batches as users hold them, and results in the same form."""

from collections.abc import Callable, Iterable, Mapping, Set
from typing import TYPE_CHECKING, Generic, NamedTuple

from . import _columns, _core
from ._arrays import describe_device, dimensions, is_a, is_array, is_numpy
from ._core import HOST, Array, Batch
from ._places import Place
from ._types import Foreign

if TYPE_CHECKING:  # Python 3.10 has no generic NamedTuple
    from typing_extensions import TypeVar

    Data = TypeVar("Data", covariant=True, default=Foreign)
    Offsets = TypeVar("Offsets", covariant=True, default=Foreign)

    class Ragged(NamedTuple, Generic[Data, Offsets]):
        data: Data
        offsets: Offsets

else:

    class Ragged(NamedTuple):
        """Byte strings laid end to end: string i is data[offsets[i]:offsets[i + 1]].

        data is bytes-like or a 1-D array of bytes. offsets is a list or array of n + 1 integers.
        """

        data: Foreign
        offsets: Foreign


def with_offsets(data: Foreign, offsets: Foreign) -> Foreign:
    return data if offsets is None else Ragged(data, offsets)


def example_of(rows: Foreign) -> Foreign:
    """The array, if any, that decides where a call on these rows runs."""
    data = rows.data if isinstance(rows, Ragged) else rows
    return None if _columns.is_column(data) else data


def is_object_column(value: Foreign) -> bool:
    return is_numpy(value) and value.ndim == 1 and value.dtype.kind in "OT"


def gives_arrays(rows: Foreign) -> bool:
    return isinstance(rows, Ragged) or dimensions(example_of(rows)) is not None


def is_flat(value: Foreign) -> bool:
    """Whether an argument that may be a batch has no rows."""
    if isinstance(value, Ragged) or _columns.is_column(value) or is_object_column(value):
        return False
    return dimensions(value) in (0, 1) or not isinstance(value, Iterable) or isinstance(value, str)


def _item_size(value: Foreign) -> int:
    return getattr(value, "itemsize", 1) if is_array(value) else memoryview(value).itemsize


def is_one_string(value: Foreign, name: str) -> bool:
    """Whether an argument that may be a batch is a single byte string instead."""
    if not is_flat(value):
        return False
    # Its caller may well mean an element for each row, and all rows would share the whole.
    if dimensions(value) == 1 and _item_size(value) != 1:
        raise TypeError(
            f"{name} is a 1-D array of elements wider than a byte: pass a 2-D uint8 array or a "
            "list for a string a row, or bytes for one that all rows share"
        )
    return True


def _read_ragged(rows: Ragged, name: str, place: Place, secret: bool) -> Batch:
    if dimensions(rows.data) != 1 or _columns.is_column(rows.data):
        raise TypeError(f"with offsets, {name} must be bytes-like or a 1-D array of bytes")
    data = place.view(rows.data, name, secret=secret)
    if data.item_size != 1:
        raise TypeError(f"offsets count bytes, but {name} has wider elements: view it as uint8")
    return Batch.of_offsets(data, place.integers(rows.offsets, "offsets"))


def _read_on_host(rows: Foreign, name: str) -> Batch:
    if _columns.is_column(rows):
        return _columns.read_column(rows, name)
    if is_object_column(rows):
        return _columns.read_objects(rows.tolist(), name)
    if not isinstance(rows, Iterable) or isinstance(rows, str | Mapping | Set):
        raise TypeError(f"{name} must be a list, an array or a column, not {type(rows).__name__}")
    return Batch.of_items(rows, name, False)


def read_batch(rows: Foreign, name: str, place: Place, *, secret: bool = False) -> Batch:
    if isinstance(rows, Ragged):
        return _read_ragged(rows, name, place, secret)
    if not gives_arrays(rows) or is_object_column(rows):
        if place.device != HOST:
            raise ValueError(f"{name} must be an array {describe_device(place.device)} too")
        return _read_on_host(rows, name)
    view = place.view(rows, name, by_rows=True, secret=secret)
    if len(view.shape) < 2:
        raise ValueError(
            f"{name} has no rows: put it in a list if it is one string, reshape it to 2-D, "
            "or cut it into strings with manylane.Ragged(data, offsets=...)"
        )
    return Batch.of_rows(view)


def read_without_nulls(rows: Foreign, name: str, place: Place, *, secret: bool = False) -> Batch:
    batch = read_batch(rows, name, place, secret=secret)
    if batch.null_count:
        raise ValueError(f"{name} has nulls: fill or drop them first")
    return batch


def refuse_text(rows: Foreign, batch: Batch, name: str) -> Batch:
    """A column of hex would be read as its UTF-8, and give another key or a false verdict."""
    is_column = _columns.is_column(rows) or is_object_column(rows)
    if is_column and batch.count and _columns.holds_text(rows):
        raise TypeError(f"{name} holds text: decode each with bytes.fromhex() if it is hex")
    return batch


def read_binary(rows: Foreign, name: str, place: Place, *, secret: bool = False) -> Batch:
    return refuse_text(rows, read_without_nulls(rows, name, place, secret=secret), name)


def require_aligned(**arguments: Foreign) -> None:
    """Rows are paired by position, but pandas would pair these by their labels."""
    series = [(n, value) for n, value in arguments.items() if is_a(value, "pandas", "Series")]
    for name, other in series[1:]:
        if not other.index.equals(series[0][1].index):
            raise ValueError(
                f"{series[0][0]} and {name} have different indexes: reindex one of them, or pass "
                "its .array to pair the rows by position"
            )


def read_each(
    value: Foreign, name: str, place: Place, count: int, *, secret: bool = False
) -> Batch:
    """One string for each of `count` rows: a batch of them, or one that all share."""
    if is_one_string(value, name):
        return Batch.repeat(place.view_shared(value, name, secret=secret), count)
    batch = read_without_nulls(value, name, place, secret=secret)
    if batch.count != count:
        raise ValueError(f"{name} has {batch.count} rows, but {count} are needed: one for each")
    return batch


def blank_verdicts(listed: bool, batch: Batch, place: Place) -> tuple[Foreign, Array]:
    """A byte for each row, and the view through which to fill them."""
    if not listed:
        return place.blank(batch.count)
    verdicts = bytearray(batch.count)
    return verdicts, place.view(verdicts, "verdicts")


def as_booleans(verdicts: Foreign) -> Foreign:
    """Those of blank_verdicts, as a list or an array."""
    if isinstance(verdicts, bytearray):
        return [verdict == 1 for verdict in verdicts]
    return verdicts.cast("?") if isinstance(verdicts, memoryview) else verdicts != 0


def collect(
    rows: Foreign,
    batch: Batch,
    place: Place,
    size: int,
    fill: Callable[[Batch, Array], None],
    *,
    out: Foreign,
    hex: bool,
) -> Foreign:
    """Have `fill` write `size` bytes for each row, and return them in the form of `rows`.

    Of a dictionary column, `fill` is given only the values.
    """
    as_array = gives_arrays(rows)
    if batch.null_count and (out is not None or as_array):
        raise ValueError("the input has nulls, which an array of results cannot: fill them first")
    if out is not None and hex:
        raise ValueError("out= takes raw bytes: leave out either it or hex=")
    if as_array and out is None:
        result, target = place.blank(batch.count, size)
        fill(batch, target)
        return place.hex(result) if hex else result
    if out is not None and batch.dictionary is None:
        fill(batch, place.target(out, "out", batch.count, size))
        return out
    distinct = batch.dictionary or batch
    results = Array.scratch(distinct.count, size)
    fill(distinct, results)
    if out is not None:
        _core.take_rows(results, batch, place.target(out, "out", batch.count, size))
        return out
    if _columns.is_column(rows):
        return _columns.column_like(rows, batch, results, hex)
    return _core.split_rows(results, batch, hex)
