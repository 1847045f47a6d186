"""The form of a batch call's result follows that of its rows. Each decorator here gives a function
one overload for each form, and keeps its other parameters.

A library that is not installed is Any to a checker, and would match everything, so rows are told
apart by their methods. Each form is a type variable, since mypy then takes the first that matches
even if the rows are, say, a Series[Any]. Rows that are plain Any must give Any, which the first
overload sees to. It also takes rows that are passed by keyword.
"""

# mypy: disable-error-code="import-not-found, import-untyped, overload-overlap"

from collections.abc import Callable, Iterator, Sequence, ValuesView
from typing import (
    Any,
    Concatenate,
    Literal,
    ParamSpec,
    Protocol,
    TypeAlias,
    TypedDict,
    TypeVar,
    overload,
)

import numpy
import pandas
import polars
import pyarrow
from numpy.typing import NDArray
from pandas.api.extensions import ExtensionArray
from typing_extensions import Never, Unpack

from ._batches import Ragged
from ._types import Buffer

class _Numpy(Protocol):
    def __array_finalize__(self, obj: Any, /) -> object: ...

class _Torch(Protocol):
    def data_ptr(self) -> object: ...

class _Jax(Protocol):
    def addressable_data(self, index: int) -> object: ...

class _Pandas(Protocol):
    def to_frame(self) -> object: ...
    def factorize(self) -> object: ...

class _PandasArray(Protocol):
    def _reduce(self, name: str) -> object: ...

class _Polars(Protocol):
    def chunk_lengths(self) -> object: ...

class _Arrow(Protocol):
    def buffers(self) -> object: ...

class _Chunked(Protocol):
    def iterchunks(self) -> object: ...

class _PandasTable(Protocol):
    def itertuples(self) -> object: ...

class _PolarsTable(Protocol):
    def iter_columns(self) -> object: ...

class _RecordBatch(Protocol):
    def serialize(self) -> object: ...
    def to_struct_array(self) -> object: ...

class _Stream(Protocol):
    def __arrow_c_stream__(self) -> object: ...

_Listed: TypeAlias = Sequence[Buffer] | Iterator[Buffer] | ValuesView[Buffer]
_Plain: TypeAlias = _Numpy | bytes | bytearray | memoryview

P = ParamSpec("P")
A = TypeVar("A", contravariant=True)
Out = TypeVar("Out", bound=Buffer | _Numpy | _Torch)
Hex: TypeAlias = Literal[True]

Pandas = TypeVar("Pandas", bound=_Pandas)
Plain = TypeVar("Plain", bound=_Plain)
Host = TypeVar("Host", bound=_Plain | Ragged[_Plain, object])
T = TypeVar("T", bound=_Torch | _Jax)
Listed = TypeVar("Listed", bound=_Listed)
PandasArray = TypeVar("PandasArray", bound=_PandasArray)
Polars = TypeVar("Polars", bound=_Polars)
Arrow = TypeVar("Arrow", bound=_Arrow)
Chunks = TypeVar("Chunks", bound=_Chunked)
Items = TypeVar("Items", bound=_Listed | _Pandas | _PandasArray | _Polars | _Arrow | _Chunked)
Other = TypeVar("Other")

Matrix: TypeAlias = NDArray[numpy.uint8]
Flags: TypeAlias = NDArray[numpy.bool_]
Packed: TypeAlias = Ragged[Matrix, NDArray[numpy.int64]]
Series: TypeAlias = pandas.Series[bytes]
Array: TypeAlias = pyarrow.Array[Any]
Chunked: TypeAlias = pyarrow.ChunkedArray[Any]

# As hash_batch(algorithm, rows).
class _Digests(Protocol[A, P]):
    @overload
    def __call__(self, a: A = ..., rows: Never = ..., /, *p: Any, **k: Any) -> Any: ...
    @overload
    def __call__(self, a: A, rows: Other, /, *p: Any, out: Out, **k: Any) -> Out: ...
    @overload
    def __call__(
        self, a: A, rows: Pandas, /, *p: Any, hex: Hex, **k: Any
    ) -> pandas.Series[str]: ...
    @overload
    def __call__(self, a: A, rows: Pandas, /, *p: P.args, **k: P.kwargs) -> Series: ...
    @overload
    def __call__(self, a: A, rows: Host, /, *p: Any, hex: Hex, **k: Any) -> NDArray[numpy.str_]: ...
    @overload
    def __call__(self, a: A, rows: Host, /, *p: P.args, **k: P.kwargs) -> Matrix: ...
    @overload
    def __call__(self, a: A, rows: T, /, *p: P.args, **k: P.kwargs) -> T: ...
    @overload
    def __call__(self, a: A, rows: Ragged[T, object], /, *p: P.args, **k: P.kwargs) -> T: ...
    @overload
    def __call__(self, a: A, rows: Listed, /, *p: Any, hex: Hex, **k: Any) -> list[str]: ...
    @overload
    def __call__(
        self, a: A, rows: Listed, /, *p: Any, hex: Literal[False], **k: Any
    ) -> list[bytes]: ...
    @overload
    def __call__(
        self, a: A, rows: Listed, /, *p: Any, hex: bool, **k: Any
    ) -> list[bytes] | list[str]: ...
    @overload
    def __call__(self, a: A, rows: Listed, /, *p: P.args, **k: P.kwargs) -> list[bytes]: ...
    @overload
    def __call__(self, a: A, rows: PandasArray, /, *p: P.args, **k: P.kwargs) -> ExtensionArray: ...
    @overload
    def __call__(self, a: A, rows: Polars, /, *p: P.args, **k: P.kwargs) -> polars.Series: ...
    @overload
    def __call__(self, a: A, rows: Arrow, /, *p: P.args, **k: P.kwargs) -> Array: ...
    @overload
    def __call__(self, a: A, rows: Chunks, /, *p: P.args, **k: P.kwargs) -> Chunked: ...
    @overload
    def __call__(self, a: A, rows: Other, /, *p: P.args, **k: P.kwargs) -> Any: ...

def digests(f: Callable[Concatenate[A, Any, P], Any]) -> _Digests[A, P]: ...

# The same for a method: key.sign_batch(rows).
class _Signatures(Protocol[P]):
    @overload
    def __call__(self, rows: Never = ..., /, *p: Any, **k: Any) -> Any: ...
    @overload
    def __call__(self, rows: Other, /, *p: Any, out: Out, **k: Any) -> Out: ...
    @overload
    def __call__(self, rows: Pandas, /, *p: P.args, **k: P.kwargs) -> Series: ...
    @overload
    def __call__(self, rows: Host, /, *p: P.args, **k: P.kwargs) -> Matrix: ...
    @overload
    def __call__(self, rows: T, /, *p: P.args, **k: P.kwargs) -> T: ...
    @overload
    def __call__(self, rows: Ragged[T, object], /, *p: P.args, **k: P.kwargs) -> T: ...
    @overload
    def __call__(self, rows: Listed, /, *p: P.args, **k: P.kwargs) -> list[bytes]: ...
    @overload
    def __call__(self, rows: PandasArray, /, *p: P.args, **k: P.kwargs) -> ExtensionArray: ...
    @overload
    def __call__(self, rows: Polars, /, *p: P.args, **k: P.kwargs) -> polars.Series: ...
    @overload
    def __call__(self, rows: Arrow, /, *p: P.args, **k: P.kwargs) -> Array: ...
    @overload
    def __call__(self, rows: Chunks, /, *p: P.args, **k: P.kwargs) -> Chunked: ...
    @overload
    def __call__(self, rows: Other, /, *p: P.args, **k: P.kwargs) -> Any: ...

def signatures(f: Callable[Concatenate[Any, Any, P], Any]) -> _Signatures[P]: ...

# hash_rows(algorithm, table)
class _TableDigests(Protocol[A, P]):
    @overload
    def __call__(self, a: A = ..., rows: Never = ..., /, *p: Any, **k: Any) -> Any: ...
    @overload
    def __call__(
        self, a: A, rows: _PandasTable, /, *p: Any, hex: Hex, **k: Any
    ) -> pandas.Series[str]: ...
    @overload
    def __call__(self, a: A, rows: _PandasTable, /, *p: P.args, **k: P.kwargs) -> Series: ...
    @overload
    def __call__(self, a: A, rows: _PolarsTable, /, *p: P.args, **k: P.kwargs) -> polars.Series: ...
    @overload
    def __call__(self, a: A, rows: _RecordBatch, /, *p: P.args, **k: P.kwargs) -> Array: ...
    @overload
    def __call__(self, a: A, rows: _Stream, /, *p: P.args, **k: P.kwargs) -> Chunked: ...

def table_digests(f: Callable[Concatenate[A, Any, P], Any]) -> _TableDigests[A, P]: ...

# key.verify_batch(rows)
class _Verdicts(Protocol[P]):
    @overload
    def __call__(self, rows: Never = ..., /, *p: Any, **k: Any) -> Any: ...
    @overload
    def __call__(self, rows: Pandas, /, *p: P.args, **k: P.kwargs) -> list[bool]: ...
    @overload
    def __call__(self, rows: Host, /, *p: P.args, **k: P.kwargs) -> Flags: ...
    @overload
    def __call__(self, rows: T, /, *p: P.args, **k: P.kwargs) -> T: ...
    @overload
    def __call__(self, rows: Items, /, *p: P.args, **k: P.kwargs) -> list[bool]: ...
    @overload
    def __call__(self, rows: Other, /, *p: P.args, **k: P.kwargs) -> Any: ...

def verdicts(f: Callable[Concatenate[Any, Any, P], Any]) -> _Verdicts[P]: ...

# verify_batch(name, keys, rows)
class _KeyedVerdicts(Protocol[P]):
    @overload
    def __call__(
        self, a: Any = ..., b: Any = ..., rows: Never = ..., /, *p: Any, **k: Any
    ) -> Any: ...
    @overload
    def __call__(
        self, a: Any, b: Any, rows: Pandas, /, *p: P.args, **k: P.kwargs
    ) -> list[bool]: ...
    @overload
    def __call__(self, a: Any, b: Any, rows: Host, /, *p: P.args, **k: P.kwargs) -> Flags: ...
    @overload
    def __call__(self, a: Any, b: Any, rows: T, /, *p: P.args, **k: P.kwargs) -> T: ...
    @overload
    def __call__(self, a: Any, b: Any, rows: Items, /, *p: P.args, **k: P.kwargs) -> list[bool]: ...
    @overload
    def __call__(self, a: Any, b: Any, rows: Other, /, *p: P.args, **k: P.kwargs) -> Any: ...

def keyed_verdicts(f: Callable[Concatenate[Any, Any, Any, P], Any]) -> _KeyedVerdicts[P]: ...

# encrypt_batch(keys, nonces, rows)
class _Sealed(Protocol[P]):
    @overload
    def __call__(
        self, a: Any = ..., b: Any = ..., rows: Never = ..., /, *p: Any, **k: Any
    ) -> Any: ...
    @overload
    def __call__(self, a: Any, b: Any, rows: Other, /, *p: Any, out: Out, **k: Any) -> Out: ...
    @overload
    def __call__(
        self, a: Any, b: Any, rows: Pandas, /, *p: P.args, **k: P.kwargs
    ) -> list[bytes]: ...
    @overload
    def __call__(self, a: Any, b: Any, rows: Plain, /, *p: P.args, **k: P.kwargs) -> Matrix: ...
    @overload
    def __call__(self, a: Any, b: Any, rows: Host, /, *p: P.args, **k: P.kwargs) -> Packed: ...
    @overload
    def __call__(self, a: Any, b: Any, rows: T, /, *p: P.args, **k: P.kwargs) -> T: ...
    @overload
    def __call__(
        self, a: Any, b: Any, rows: Ragged[T, object], /, *p: P.args, **k: P.kwargs
    ) -> Ragged[T, T]: ...
    @overload
    def __call__(
        self, a: Any, b: Any, rows: Items, /, *p: P.args, **k: P.kwargs
    ) -> list[bytes]: ...
    @overload
    def __call__(self, a: Any, b: Any, rows: Other, /, *p: P.args, **k: P.kwargs) -> Any: ...

def sealed(f: Callable[Concatenate[Any, Any, Any, P], Any]) -> _Sealed[P]: ...

# decrypt_batch(keys, nonces, rows)
class _Opened(Protocol[P]):
    @overload
    def __call__(
        self, a: Any = ..., b: Any = ..., rows: Never = ..., /, *p: Any, **k: Any
    ) -> Any: ...
    @overload
    def __call__(
        self, a: Any, b: Any, rows: Pandas, /, *p: P.args, **k: P.kwargs
    ) -> list[bytes | None]: ...
    @overload
    def __call__(
        self, a: Any, b: Any, rows: Plain, /, *p: P.args, **k: P.kwargs
    ) -> tuple[Matrix, Flags]: ...
    @overload
    def __call__(
        self, a: Any, b: Any, rows: Host, /, *p: P.args, **k: P.kwargs
    ) -> tuple[Packed, Flags]: ...
    @overload
    def __call__(self, a: Any, b: Any, rows: T, /, *p: P.args, **k: P.kwargs) -> tuple[T, T]: ...
    @overload
    def __call__(
        self, a: Any, b: Any, rows: Ragged[T, object], /, *p: P.args, **k: P.kwargs
    ) -> tuple[Ragged[T, T], T]: ...
    @overload
    def __call__(
        self, a: Any, b: Any, rows: Items, /, *p: P.args, **k: P.kwargs
    ) -> list[bytes | None]: ...
    @overload
    def __call__(self, a: Any, b: Any, rows: Other, /, *p: P.args, **k: P.kwargs) -> Any: ...

def opened(f: Callable[Concatenate[Any, Any, Any, P], Any]) -> _Opened[P]: ...

# verify_cmac_batch(keys, rows)
class _MacVerdicts(Protocol[P]):
    @overload
    def __call__(self, a: Any = ..., rows: Never = ..., /, *p: Any, **k: Any) -> Any: ...
    @overload
    def __call__(self, a: Any, rows: Pandas, /, *p: P.args, **k: P.kwargs) -> list[bool]: ...
    @overload
    def __call__(self, a: Any, rows: Host, /, *p: P.args, **k: P.kwargs) -> Flags: ...
    @overload
    def __call__(self, a: Any, rows: T, /, *p: P.args, **k: P.kwargs) -> T: ...
    @overload
    def __call__(self, a: Any, rows: Items, /, *p: P.args, **k: P.kwargs) -> list[bool]: ...
    @overload
    def __call__(self, a: Any, rows: Other, /, *p: P.args, **k: P.kwargs) -> Any: ...

def mac_verdicts(f: Callable[Concatenate[Any, Any, P], Any]) -> _MacVerdicts[P]: ...

Rows = TypeVar("Rows", bound=_Numpy | Ragged[_Plain, object])
Raw: TypeAlias = Literal[False]

class _Shared(TypedDict, total=False):
    salt: bytes
    info: bytes
    context: bytes
    label: Buffer
    expand_only: bool
    counter_size: int
    length_size: int
    raw: bool
    backend: str | None
    threads: int | None

# hkdf_batch(..., info=rows) and kbkdf_batch(..., context=rows); then rows of keys, if all else is
# shared. The last overload lists the other parameters, since one that also took the rows, as Any,
# would make a Series[Any] ambiguous.
class _Derived(Protocol):
    @overload
    def __call__(self, *p: Any, out: Out, **k: Any) -> Out: ...
    @overload
    def __call__(self, *p: Any, info: Never, **k: Any) -> Any: ...
    @overload
    def __call__(self, *p: Any, info: Pandas, hex: Hex, **k: Any) -> pandas.Series[str]: ...
    @overload
    def __call__(self, *p: Any, info: Pandas, hex: Raw = ..., **k: Any) -> Series: ...
    @overload
    def __call__(self, *p: Any, info: Rows, hex: Hex, **k: Any) -> NDArray[numpy.str_]: ...
    @overload
    def __call__(self, *p: Any, info: Rows, hex: Raw = ..., **k: Any) -> Matrix: ...
    @overload
    def __call__(self, *p: Any, info: T, **k: Any) -> T: ...
    @overload
    def __call__(self, *p: Any, info: Listed, hex: Hex, **k: Any) -> list[str]: ...
    @overload
    def __call__(self, *p: Any, info: Listed, hex: Raw = ..., **k: Any) -> list[bytes]: ...
    @overload
    def __call__(self, *p: Any, info: Polars, **k: Any) -> polars.Series: ...
    @overload
    def __call__(self, *p: Any, info: Arrow, **k: Any) -> Array: ...
    @overload
    def __call__(self, *p: Any, info: Chunks, **k: Any) -> Chunked: ...
    @overload
    def __call__(self, *p: Any, context: Never, **k: Any) -> Any: ...
    @overload
    def __call__(self, *p: Any, context: Pandas, hex: Hex, **k: Any) -> pandas.Series[str]: ...
    @overload
    def __call__(self, *p: Any, context: Pandas, hex: Raw = ..., **k: Any) -> Series: ...
    @overload
    def __call__(self, *p: Any, context: Rows, hex: Hex, **k: Any) -> NDArray[numpy.str_]: ...
    @overload
    def __call__(self, *p: Any, context: Rows, hex: Raw = ..., **k: Any) -> Matrix: ...
    @overload
    def __call__(self, *p: Any, context: T, **k: Any) -> T: ...
    @overload
    def __call__(self, *p: Any, context: Listed, hex: Hex, **k: Any) -> list[str]: ...
    @overload
    def __call__(self, *p: Any, context: Listed, hex: Raw = ..., **k: Any) -> list[bytes]: ...
    @overload
    def __call__(self, *p: Any, context: Polars, **k: Any) -> polars.Series: ...
    @overload
    def __call__(self, *p: Any, context: Arrow, **k: Any) -> Array: ...
    @overload
    def __call__(self, *p: Any, context: Chunks, **k: Any) -> Chunked: ...
    @overload
    def __call__(
        self, a: str, rows: Never, /, length: int, *, hex: bool = ..., **k: Unpack[_Shared]
    ) -> Any: ...
    @overload
    def __call__(
        self, a: str, rows: Pandas, /, length: int, *, hex: Hex, **k: Unpack[_Shared]
    ) -> pandas.Series[str]: ...
    @overload
    def __call__(
        self, a: str, rows: Pandas, /, length: int, *, hex: Raw = ..., **k: Unpack[_Shared]
    ) -> Series: ...
    @overload
    def __call__(
        self, a: str, rows: Rows, /, length: int, *, hex: Hex, **k: Unpack[_Shared]
    ) -> NDArray[numpy.str_]: ...
    @overload
    def __call__(
        self, a: str, rows: Rows, /, length: int, *, hex: Raw = ..., **k: Unpack[_Shared]
    ) -> Matrix: ...
    @overload
    def __call__(
        self, a: str, rows: T, /, length: int, *, hex: bool = ..., **k: Unpack[_Shared]
    ) -> T: ...
    @overload
    def __call__(
        self, a: str, rows: Listed, /, length: int, *, hex: Hex, **k: Unpack[_Shared]
    ) -> list[str]: ...
    @overload
    def __call__(
        self, a: str, rows: Listed, /, length: int, *, hex: Raw = ..., **k: Unpack[_Shared]
    ) -> list[bytes]: ...
    @overload
    def __call__(
        self, a: str, rows: Polars, /, length: int, *, hex: bool = ..., **k: Unpack[_Shared]
    ) -> polars.Series: ...
    @overload
    def __call__(
        self, a: str, rows: Arrow, /, length: int, *, hex: bool = ..., **k: Unpack[_Shared]
    ) -> Array: ...
    @overload
    def __call__(
        self, a: str, rows: Chunks, /, length: int, *, hex: bool = ..., **k: Unpack[_Shared]
    ) -> Chunked: ...
    @overload
    def __call__(self, *p: Any, info: Other, **k: Any) -> Any: ...
    @overload
    def __call__(self, *p: Any, context: Other, **k: Any) -> Any: ...
    @overload
    def __call__(
        self,
        algorithm: str,
        key: Other,
        length: int,
        *,
        salt: Any = ...,
        expand_only: bool = ...,
        label: Buffer = ...,
        counter_size: int = ...,
        length_size: int = ...,
        raw: bool = ...,
        out: Any = ...,
        hex: bool = ...,
        backend: str | None = ...,
        threads: int | None = ...,
    ) -> Any: ...

def derived(f: Callable[..., Any]) -> _Derived: ...
