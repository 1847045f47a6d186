"""HKDF and counter KBKDF, over the HMAC of an LSH or SHA-3 algorithm."""

from . import _batches, _results
from ._core import Array, Batch, Kdf
from ._places import host_options, place_of
from ._types import Buffer, Foreign


def _hkdf(algorithm: str, length: int, salt: Foreign, expand_only: bool) -> Kdf:
    if expand_only and not (isinstance(salt, bytes) and not salt):
        raise ValueError("expand_only skips the step that uses the salt: leave out one of them")
    return Kdf.hkdf(algorithm, length, bool(expand_only))


def _derive_batch(
    kdf: Kdf,
    inputs: dict[str, Foreign],
    out: Foreign,
    hex: bool,
    backend: str | None,
    threads: int | None,
) -> Foreign:
    """`inputs` has the info or context, the key and the salt. The first batch sets the form."""
    batches = [name for name, value in inputs.items() if not _batches.is_one_string(value, name)]
    if not batches:
        name = next(iter(inputs))
        raise TypeError(f"{name} or key must be a batch: a list, a 2-D array or a column")
    _batches.require_aligned(**inputs)
    main, *others = batches
    rows = inputs[main]
    with place_of(_batches.example_of(rows), backend, threads) as place:
        batch = _batches.read_batch(rows, main, place, secret=main == "key")
        if others:
            batch.expand()

        def fill(strings: Batch, results: Array) -> None:
            info, key, salt = (
                strings
                if name == main
                else _batches.read_each(value, name, place, strings.count, secret=name == "key")
                for name, value in inputs.items()
            )
            _batches.refuse_text(inputs["key"], key, "key")
            place.run(kdf.derive, key, salt, info, results)

        return _batches.collect(rows, batch, place, kdf.length, fill, out=out, hex=hex)


def hkdf(
    algorithm: str,
    key: Buffer,
    length: int,
    *,
    salt: Buffer = b"",
    info: Buffer = b"",
    expand_only: bool = False,
    backend: str | None = None,
    threads: int | None = None,
) -> bytes:
    """Derive `length` bytes, at most 255 digests, by HKDF (RFC 5869). It is not for passwords.

    With expand_only, the key must be uniformly random and as long as a digest.
    """
    kdf = _hkdf(algorithm, length, salt, expand_only)
    return kdf.derive_one(key, salt, info, host_options(backend, threads, None))


@_results.derived
def hkdf_batch(
    algorithm: str,
    key: Foreign,
    length: int,
    *,
    salt: Foreign = b"",
    info: Foreign = b"",
    expand_only: bool = False,
    out: Foreign = None,
    hex: bool = False,
    backend: str | None = None,
    threads: int | None = None,
) -> Foreign:
    """As hkdf, for many rows. key, salt and info are each a batch, or one string for all.

    Batches, out and hex are as for hash_batch. The results take the form of info if that is a
    batch, or else of key, or else of salt.
    """
    kdf = _hkdf(algorithm, length, salt, expand_only)
    return _derive_batch(kdf, {"info": info, "key": key, "salt": salt}, out, hex, backend, threads)


def kbkdf(
    algorithm: str,
    key: Buffer,
    length: int,
    *,
    label: Buffer = b"",
    context: Buffer = b"",
    counter_size: int = 4,
    length_size: int = 4,
    raw: bool = False,
    backend: str | None = None,
    threads: int | None = None,
) -> bytes:
    """Derive `length` bytes from a random key by KBKDF in counter mode (NIST SP 800-108).

    Block i is the HMAC of: i in counter_size bytes (1 to 4), the label, a zero byte, the context,
    and the length in bits in length_size bytes (1 to 8). The defaults are OpenSSL's.
    With raw, it is the HMAC of just the label, i and the context.
    """
    kdf = Kdf.kbkdf(algorithm, length, label, counter_size, length_size, bool(raw))
    return kdf.derive_one(key, b"", context, host_options(backend, threads, None))


@_results.derived
def kbkdf_batch(
    algorithm: str,
    key: Foreign,
    length: int,
    *,
    label: Buffer = b"",
    context: Foreign = b"",
    counter_size: int = 4,
    length_size: int = 4,
    raw: bool = False,
    out: Foreign = None,
    hex: bool = False,
    backend: str | None = None,
    threads: int | None = None,
) -> Foreign:
    """As kbkdf, for many rows. key and context are each a batch, or one string for all.

    Batches, out and hex are as for hash_batch. The results take the form of context if that is a
    batch, or else of key. All rows share the label.
    """
    if not _batches.is_one_string(label, "label"):
        raise TypeError("all rows share one label: put what differs between them in context")
    kdf = Kdf.kbkdf(algorithm, length, label, counter_size, length_size, bool(raw))
    inputs = {"context": context, "key": key, "salt": b""}
    return _derive_batch(kdf, inputs, out, hex, backend, threads)
