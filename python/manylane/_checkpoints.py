"""One digest of a tensor, or of a checkpoint that holds many."""

import struct
import sys
from collections.abc import Iterator, Mapping
from numbers import Integral
from typing import Literal, overload

from . import _arrays, _core
from ._arrays import is_a, is_array, is_numpy
from ._places import host_options, place_of
from ._types import Buffer, Foreign

_MOST_LEVELS = 64


@overload
def hash_arrays(
    algorithm: str,
    arrays: object,
    *,
    key: Buffer | None = None,
    custom: Buffer | None = None,
    length: int | None = None,
    hex: Literal[False] = False,
    backend: str | None = None,
    threads: int | None = None,
) -> bytes: ...
@overload
def hash_arrays(
    algorithm: str,
    arrays: object,
    *,
    key: Buffer | None = None,
    custom: Buffer | None = None,
    length: int | None = None,
    hex: Literal[True],
    backend: str | None = None,
    threads: int | None = None,
) -> str: ...
def hash_arrays(
    algorithm: str,
    arrays: object,
    *,
    key: Buffer | None = None,
    custom: Buffer | None = None,
    length: int | None = None,
    hex: bool = False,
    backend: str | None = None,
    threads: int | None = None,
) -> bytes | str:
    """Return one digest of the names, types, shapes and contents of arrays.

    arrays is a NumPy, PyTorch, CuPy or JAX array, or mappings, lists and tuples of them, such as a
    state_dict. These may also hold numbers, strings, bytes and None. The library, device, strides,
    byte order and order of keys make no difference. Each array is hashed where it lies.
    """
    function = _core.find_algorithm(algorithm, key, custom, length)
    entries = []
    for name, leaf in _leaves(arrays, "", 0):
        label = _label(name)
        kind, shape, data = _describe(leaf, label)
        with place_of(data, backend, threads) as place:
            view = place.view(data, label)
        entries.append((_utf8(name), kind, shape, view, place.options))
    digest = _core.hash_arrays(function, entries, host_options(backend, threads, None))
    return digest.hex() if hex else digest


def _label(name: str) -> str:
    return f"array {name!r}"


def _utf8(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _leaves(value: object, name: str, level: int) -> Iterator[tuple[str, object]]:
    """All but the containers that hold something, each under its JSON Pointer."""
    if not isinstance(value, Mapping | list | tuple) or len(value) == 0:
        yield name, value
        return
    if level == _MOST_LEVELS:
        raise ValueError(f"arrays has more than {_MOST_LEVELS} levels, or contains itself")
    for key, item in value.items() if isinstance(value, Mapping) else enumerate(value):
        if not isinstance(key, str | Integral):
            raise TypeError(
                f"{_label(name)} has a key of type {type(key).__name__}: keys must be str or int"
            )
        text = key if isinstance(key, str) else str(int(key))
        yield from _leaves(item, name + "/" + text.replace("~", "~0").replace("/", "~1"), level + 1)


def _describe(value: Foreign, label: str) -> tuple[str, tuple[int, ...], Foreign]:
    """A leaf's type and shape, and something that has its elements in little-endian order."""
    if isinstance(value, str):
        return _string("text", _utf8(value))
    if isinstance(value, bytes | bytearray):
        return _string("uint8", value)
    if isinstance(value, bool):
        return "bool", (), bytes([value])
    if isinstance(value, float):
        return "float64", (), struct.pack("<d", value)
    if isinstance(value, int):
        return _string("json", b"%d" % value)
    if value is None or isinstance(value, Mapping | list | tuple):
        return _string("json", b"null" if value is None else b"{}")
    if is_a(value, "numpy", "generic"):
        value = sys.modules["numpy"].asarray(value)
    if not (is_array(value) and hasattr(value, "dtype")):
        raise TypeError(
            f"{label} is a {type(value).__name__}: pass arrays of NumPy, PyTorch, CuPy or JAX, "
            "numbers or strings, such as a model's state_dict()"
        )
    kind = getattr(value.dtype, "name", None) or str(value.dtype).removeprefix("torch.")
    if _core.array_type_size(kind) == 0:
        raise TypeError(
            f"{label} has elements of type {kind}: convert them, or view them as integers"
        )
    if is_a(value, "torch", "Tensor"):
        _arrays.require_storage(value, label)
        value = value.detach()
    elif is_numpy(value) and not value.dtype.isnative:
        value = value.byteswap()
    if kind.startswith(("bool", "float8")):  # not every library can export these as they are
        value = _as_uint8(value)
    return kind, tuple(value.shape), value


def _string(kind: str, data: bytes | bytearray) -> tuple[str, tuple[int, ...], Foreign]:
    return kind, (len(data),), data


def _as_uint8(value: Foreign) -> Foreign:
    if is_a(value, "torch", "Tensor"):
        return value.view(sys.modules["torch"].uint8)
    return value.view("uint8")
