"""SLH-DSA (FIPS 205): post-quantum signatures, in the six parameter sets that use SHAKE256.

    key = slh_dsa.generate("slh-dsa-shake-128s")
    signature = key.sign(b"message")
    key.public_key().verify(signature, b"message")

Signing and verifying take these, which must be the same for both:

context   up to 255 bytes that say what the signature is for
prehash   the name of a hash, such as "sha3-512", to sign the message's digest in place of itself
hashed    true if the message is that digest already; it may then also be a SHA-2 one, as "sha512"
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NoReturn

from . import _batches, _core, _results
from ._contents import file_contents
from ._core import Array, Batch, Signing
from ._places import Place, host_options, place_of
from ._types import Buffer, Foreign

__all__ = ["PrivateKey", "PublicKey", "generate", "parameter_sets", "sign_batch", "verify_batch"]


def parameter_sets() -> list[str]:
    """Return their names. An "s" set has small signatures, and an "f" set signs fast."""
    return _core.slh_dsa_names()


def _signatures(
    sign: Callable[..., None], size: int, rows: Foreign, hashed: bool, place: Place, out: Foreign
) -> Foreign:
    batch = _batches.read_batch(rows, "messages", place)
    batch.expand()  # equal messages get signatures of their own
    if hashed and batch.null_count:
        raise ValueError("the digests have nulls: fill or drop them first")

    def fill(messages: Batch, signatures: Array) -> None:
        place.run(sign, messages, signatures)

    return _batches.collect(rows, batch, place, size, fill, out=out, hex=False)


def _verdicts(
    verify: Callable[..., None],
    signing: Signing,
    signatures: Foreign,
    messages: Foreign,
    place: Place,
) -> Foreign:
    _batches.require_aligned(signatures=signatures, messages=messages)
    given = _batches.read_binary(signatures, "signatures", place)
    texts = _batches.read_each(messages, "messages", place, given.count)
    verdicts, view = _batches.blank_verdicts(not _batches.gives_arrays(signatures), given, place)
    place.run(verify, signing, given, texts, view)
    return _batches.as_booleans(verdicts)


class PublicKey:
    """Verifies signatures. Keys are equal if their parameter sets and their bytes are."""

    def __init__(self, handle: _core.PublicKey) -> None:
        if not isinstance(handle, _core.PublicKey):
            raise TypeError("make a PublicKey with from_bytes or from_pem")
        self._handle = handle

    @classmethod
    def from_bytes(cls, name: str, raw: Buffer) -> "PublicKey":
        """The key whose bytes, PK.seed and PK.root, are raw."""
        return cls(_core.PublicKey.from_bytes(name, raw))

    @classmethod
    def from_pem(cls, text: str | Buffer) -> "PublicKey":
        """The key in the contents of a PEM file. Anything else raises FormatError."""
        return cls(_core.PublicKey.from_pem(file_contents(text, "a PEM file")))

    @property
    def name(self) -> str:
        """The name of the parameter set."""
        return self._handle.name

    @property
    def signature_size(self) -> int:
        return self._handle.signature_size

    def to_bytes(self) -> bytes:
        return self._handle.to_bytes()

    def to_pem(self) -> str:
        return self._handle.to_pem().decode()

    def verify(
        self,
        signature: Buffer,
        message: Buffer,
        context: Buffer = b"",
        prehash: str | None = None,
        *,
        hashed: bool = False,
        backend: str | None = None,
        threads: int | None = None,
    ) -> None:
        """Raise AuthenticationError unless the signature is valid."""
        signing = Signing(context, prehash, bool(hashed), False)
        self._handle.verify(signing, signature, message, host_options(backend, threads, None))

    @_results.verdicts
    def verify_batch(
        self,
        signatures: Foreign,
        messages: Foreign,
        context: Buffer = b"",
        prehash: str | None = None,
        *,
        hashed: bool = False,
        backend: str | None = None,
        threads: int | None = None,
        gpu_budget: int | None = None,
    ) -> Foreign:
        """Return whether each signature is valid. One that is not raises nothing.

        The batches are as for hash_batch, and messages may also be one string for all.
        Signatures in an array give a boolean array of the same library and device. In a list or a
        column they give a list of bool.
        """
        signing = Signing(context, prehash, bool(hashed), False)
        with place_of(_batches.example_of(signatures), backend, threads, gpu_budget) as place:
            return _verdicts(self._handle.verify_batch, signing, signatures, messages, place)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, PublicKey):
            return NotImplemented
        return (self.name, self.to_bytes()) == (other.name, other.to_bytes())

    def __hash__(self) -> int:
        return hash(self.to_bytes())

    def __reduce__(self) -> tuple[object, ...]:
        return PublicKey.from_bytes, (self.name, self.to_bytes())

    def __repr__(self) -> str:
        return f"<PublicKey {self.name} {self.to_bytes().hex()}>"


class PrivateKey:
    """Signs. Reading one takes as long as generating it. A damaged one raises FormatError."""

    def __init__(self, handle: _core.PrivateKey) -> None:
        if not isinstance(handle, _core.PrivateKey):
            raise TypeError("make a PrivateKey with slh_dsa.generate, from_bytes or from_pem")
        self._handle = handle
        self._public_key = PublicKey(handle.public_key())

    @classmethod
    def from_bytes(
        cls, name: str, raw: Buffer, *, backend: str | None = None, threads: int | None = None
    ) -> "PrivateKey":
        """The key whose bytes, SK.seed, SK.prf, PK.seed and PK.root, are raw."""
        return cls(_core.PrivateKey.from_bytes(name, raw, host_options(backend, threads, None)))

    @classmethod
    def from_pem(
        cls, text: str | Buffer, *, backend: str | None = None, threads: int | None = None
    ) -> "PrivateKey":
        """The key in the contents of a PEM file, which has no password."""
        options = host_options(backend, threads, None)
        return cls(_core.PrivateKey.from_pem(file_contents(text, "a PEM file"), options))

    @property
    def name(self) -> str:
        """The name of the parameter set."""
        return self._public_key.name

    @property
    def signature_size(self) -> int:
        return self._public_key.signature_size

    def public_key(self) -> PublicKey:
        return self._public_key

    def to_bytes(self) -> bytes:
        return self._handle.to_bytes()

    def to_pem(self) -> str:
        return self._handle.to_pem().decode()

    def sign(
        self,
        message: Buffer,
        context: Buffer = b"",
        prehash: str | None = None,
        deterministic: bool = False,
        *,
        hashed: bool = False,
        backend: str | None = None,
        threads: int | None = None,
    ) -> bytes:
        """Sign on all lanes and cores. Unless deterministic, fresh random bytes are mixed in."""
        signing = Signing(context, prehash, bool(hashed), bool(deterministic))
        return self._handle.sign(signing, message, host_options(backend, threads, None))

    @_results.signatures
    def sign_batch(
        self,
        messages: Foreign,
        context: Buffer = b"",
        prehash: str | None = None,
        deterministic: bool = False,
        *,
        hashed: bool = False,
        offsets: Foreign = None,
        out: Foreign = None,
        backend: str | None = None,
        threads: int | None = None,
        gpu_budget: int | None = None,
    ) -> Foreign:
        """Sign each message. Batches and results are as for hash_batch.

        The key goes to a GPU only if the messages lie there, or backend is "cuda" or "hybrid".
        """
        signing = Signing(context, prehash, bool(hashed), bool(deterministic))
        rows = _batches.with_offsets(messages, offsets)
        with place_of(_batches.example_of(rows), backend, threads, gpu_budget) as place:
            sign = partial(self._handle.sign_batch, signing)
            return _signatures(sign, self.signature_size, rows, hashed, place, out)

    def __reduce__(self) -> NoReturn:
        raise TypeError("a private key is not pickled: pass on what to_pem() gives, if you mean to")

    def __repr__(self) -> str:
        return f"<PrivateKey of {self._public_key!r}>"


def generate(
    name: str = "slh-dsa-shake-128s",
    seed: Buffer | None = None,
    *,
    backend: str | None = None,
    threads: int | None = None,
) -> PrivateKey:
    """Make a key from the system's random bytes, or from seed: SK.seed, SK.prf and PK.seed."""
    return PrivateKey(_core.PrivateKey.generate(name, seed, host_options(backend, threads, None)))


@_results.digests
def sign_batch(
    keys: Sequence[PrivateKey],
    messages: Foreign,
    context: Buffer = b"",
    prehash: str | None = None,
    deterministic: bool = False,
    *,
    hashed: bool = False,
    out: Foreign = None,
    backend: str | None = None,
    threads: int | None = None,
    gpu_budget: int | None = None,
) -> Foreign:
    """As PrivateKey.sign_batch, with a key for each message. All are of one parameter set."""
    if not isinstance(keys, Sequence) or not all(isinstance(key, PrivateKey) for key in keys):
        raise TypeError("keys must be a list of PrivateKey")
    signing = Signing(context, prehash, bool(hashed), bool(deterministic))
    sign = partial(_core.PrivateKey.sign_with_keys, tuple(key._handle for key in keys), signing)
    size = keys[0].signature_size if keys else 0
    with place_of(_batches.example_of(messages), backend, threads, gpu_budget) as place:
        return _signatures(sign, size, messages, hashed, place, out)


@_results.keyed_verdicts
def verify_batch(
    name: str,
    public_keys: Foreign,
    signatures: Foreign,
    messages: Foreign,
    context: Buffer = b"",
    prehash: str | None = None,
    *,
    hashed: bool = False,
    backend: str | None = None,
    threads: int | None = None,
    gpu_budget: int | None = None,
) -> Foreign:
    """As PublicKey.verify_batch, with a key for each signature.

    public_keys is a batch of the keys' bytes, or a list of PublicKey. Bytes of the wrong length
    give False.
    """
    if isinstance(public_keys, list | tuple):
        public_keys = [_raw_key(name, key) for key in public_keys]
    signing = Signing(context, prehash, bool(hashed), False)
    with place_of(_batches.example_of(signatures), backend, threads, gpu_budget) as place:
        _batches.require_aligned(public_keys=public_keys, signatures=signatures, messages=messages)
        keys = _batches.read_binary(public_keys, "public_keys", place)
        verify = partial(_core.PublicKey.verify_with_keys, name, keys)
        return _verdicts(verify, signing, signatures, messages, place)


def _raw_key(name: str, key: PublicKey | Buffer) -> Buffer:
    if not isinstance(key, PublicKey):
        return key
    if key.name != name.lower().replace("_", "-"):
        raise ValueError(f"public_keys has a key of {key.name}, but the batch names another set")
    return key.to_bytes()
