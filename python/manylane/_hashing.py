"""Batches of digests, PBKDF2, and the comparison of secrets."""

import sys

from . import _batches, _core, _results
from ._arrays import is_a, is_plain_numpy
from ._core import Algorithm, Array, Batch, Options
from ._places import Place, host_options, place_of
from ._types import Buffer, Foreign


def algorithms() -> list[str]:
    """Return the names of all algorithms, with their default parameters left out."""
    return _core.algorithm_names()


def compare_digest(a: Buffer | str, b: Buffer | str) -> bool:
    """Return whether a and b are equal, in a time that shows only their lengths.

    As for hmac.compare_digest, both are bytes-like or both are ASCII strings, such as hex digests.
    """
    if not (isinstance(a, str) or isinstance(b, str)):
        return _core.equal(a, b)
    if not (isinstance(a, str) and isinstance(b, str) and a.isascii() and b.isascii()):
        raise TypeError("a and b must both be bytes-like or both be ASCII: encode the strings")
    return _core.equal(a.encode(), b.encode())


@_results.digests
def hash_batch(
    algorithm: str,
    messages: Foreign,
    *,
    offsets: Foreign = None,
    key: Foreign = None,
    prefix: Foreign = None,
    custom: Buffer | None = None,
    length: int | None = None,
    out: Foreign = None,
    hex: bool = False,
    backend: str | None = None,
    threads: int | None = None,
    gpu_budget: int | None = None,
) -> Foreign:
    """Hash many messages side by side, and return the digests in the form of the input.

    messages                                    result
    a list of bytes-like objects                a list of bytes
    an array of 2 or more axes, a row each      (n, size) uint8, of the same library and device
    1-D bytes, with n + 1 offsets               the same
    a pyarrow, pandas or Polars column          a column of the same library, with nulls kept

    A row of an array is its raw bytes in C order. A string in a column is its UTF-8.
    key is one key, or a batch with a key for each message.
    prefix, such as a salt, is hashed before each message. It too is one string, or a batch.
    out is a uint8 array of shape (n, size), which is filled and returned.
    With hex, the results are strings, or ASCII codes in a library that has no strings.
    gpu_budget is the most GPU memory, in bytes, through which host data is streamed.

    Work on a PyTorch or CuPy array is queued on that library's current stream.
    """
    one_key = key is None or type(key) is bytes or _batches.is_one_string(key, "key")
    function = _core.find_algorithm(algorithm, key if one_key else None, custom, length)
    # The commonest forms skip the general path, which takes longer than hashing a few rows.
    if one_key and offsets is None and prefix is None:
        if out is None and type(messages) in (list, tuple):
            options = host_options(backend, threads, gpu_budget)
            return _core.hash_list(function, messages, options, bool(hex))
        if not hex and _is_plain_table(messages) and (out is None or is_plain_numpy(out)):
            return _hash_table(function, messages, out, host_options(backend, threads, gpu_budget))
        if out is None and is_a(messages, "pyarrow", "Array"):
            return _hash_arrow(function, messages, hex, host_options(backend, threads, gpu_budget))
    rows = _batches.with_offsets(messages, offsets)
    with place_of(_batches.example_of(rows), backend, threads, gpu_budget) as place:
        return _hash_rows(function, rows, None if one_key else key, prefix, place, out, hex)


def _hash_rows(
    function: Algorithm,
    rows: Foreign,
    keys: Foreign,
    prefix: Foreign,
    place: Place,
    out: Foreign,
    hex: bool,
) -> Foreign:
    _batches.require_aligned(messages=rows, key=keys, prefix=prefix)
    batch = _batches.read_batch(rows, "messages", place)
    if keys is not None or not (prefix is None or _batches.is_one_string(prefix, "prefix")):
        batch.expand()

    def fill(messages: Batch, digests: Array) -> None:
        count = messages.count
        prefixes = None if prefix is None else _batches.read_each(prefix, "prefix", place, count)
        if keys is not None:
            each_key = _batches.read_each(keys, "key", place, count, secret=True)
            place.run(_core.mac_batch, function, each_key, prefixes, messages, digests)
        elif prefixes is not None:
            place.run(_core.hash_prefixed, function, prefixes, messages, digests)
        else:
            place.run(_core.hash_batch, function, messages, digests)

    return _batches.collect(rows, batch, place, function.digest_size, fill, out=out, hex=hex)


def _is_plain_table(value: Foreign) -> bool:
    """Whether it is a dense NumPy array with rows, of a type whose bytes are its values."""
    return (
        is_plain_numpy(value)
        and value.ndim > 1
        and value.dtype.char in "?bBhHiIlLqQefd"
        and value.flags.c_contiguous
    )


def _hash_table(function: Algorithm, table: Foreign, out: Foreign, options: Options) -> Foreign:
    shape = len(table), function.digest_size
    if out is None:
        out = sys.modules["numpy"].empty(shape, "uint8")
    else:
        Place(None).target(out, "out", *shape)  # refuses one that does not fit
    _core.hash_table(function, table, out, options)
    return out


def _hash_arrow(function: Algorithm, column: Foreign, hex: bool, options: Options) -> Foreign:
    batch = Batch.of_arrow(column, "messages")
    distinct = batch.dictionary or batch
    digests = Array.scratch(distinct.count, function.digest_size)
    _core.hash_batch(function, distinct, digests, options)
    return sys.modules["pyarrow"].array(_core.ArrowColumn(digests, batch, bool(hex)))


def _pbkdf2_parameters(
    name: str, iterations: int, length: int | None
) -> tuple[Algorithm, int, int]:
    function = Algorithm(name)
    size = function.digest_size if length is None else _core.size_argument(length, "length", 1)
    return function, _core.size_argument(iterations, "iterations", 1), size


def pbkdf2(
    algorithm: str,
    password: Buffer,
    salt: Buffer,
    iterations: int,
    length: int | None = None,
    *,
    backend: str | None = None,
    threads: int | None = None,
) -> bytes:
    """Derive a key by PBKDF2, over the HMAC of an LSH or SHA-3 algorithm.

    length is by default the algorithm's digest size.
    """
    function, iterations, size = _pbkdf2_parameters(algorithm, iterations, length)
    return _core.pbkdf2(function, password, salt, iterations, size, _core.Options(backend, threads))


@_results.digests
def pbkdf2_batch(
    algorithm: str,
    passwords: Foreign,
    salts: Foreign,
    iterations: int,
    length: int | None = None,
    *,
    out: Foreign = None,
    hex: bool = False,
    backend: str | None = None,
    threads: int | None = None,
) -> Foreign:
    """Derive a key from each password, one a lane. Batches and results are as for hash_batch.

    salts is a batch with a salt for each password, or one salt for all.
    """
    function, iterations, size = _pbkdf2_parameters(algorithm, iterations, length)
    _batches.require_aligned(passwords=passwords, salts=salts)
    with place_of(_batches.example_of(passwords), backend, threads) as place:
        batch = _batches.read_batch(passwords, "passwords", place, secret=True)
        if not _batches.is_one_string(salts, "salts"):
            batch.expand()

        def fill(rows: Batch, keys: Array) -> None:
            each_salt = _batches.read_each(salts, "salts", place, rows.count)
            place.run(_core.pbkdf2_batch, function, rows, each_salt, iterations, keys)

        return _batches.collect(passwords, batch, place, size, fill, out=out, hex=hex)
