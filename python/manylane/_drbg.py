"""The deterministic random bit generators of NIST SP 800-90A."""

from typing import NoReturn

from . import _core
from ._places import host_options
from ._types import Buffer


class _Drbg:
    def __init__(
        self,
        algorithm: str,
        entropy: Buffer | None = None,
        nonce: Buffer | None = None,
        personal: Buffer = b"",
        *,
        backend: str | None = None,
        threads: int | None = None,
    ) -> None:
        """Seed a generator over an LSH or SHA-3 algorithm, by default from the system.

        entropy has at least 32 bytes, or 24 for a 224-bit hash. It needs a nonce that is random or
        never repeats, unless it is half as long again.

        Threads may share a generator. In a forked child it reseeds itself from the system, even if
        entropy was given. It cannot be copied or pickled.
        """
        options = host_options(backend, threads, None)
        is_hmac = isinstance(self, HmacDrbg)
        self._handle = _core.Drbg(is_hmac, algorithm, entropy, nonce, personal, options)

    def generate(self, length: int, extra: Buffer = b"") -> bytes:
        """Return `length` bytes. extra is the standard's additional input.

        More than 65,536 bytes are cut into requests of that size and one for the rest, each with
        the same extra.
        """
        return self._handle.generate(length, extra)

    def reseed(self, entropy: Buffer | None = None, extra: Buffer = b"") -> None:
        """Mix in fresh entropy, by default the system's."""
        self._handle.reseed(entropy, extra)

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            f"a copy of this {type(self).__name__} would repeat its bytes, so it cannot be copied "
            "or pickled: make a new one where it is needed"
        )


class HashDrbg(_Drbg):
    """Hash_DRBG. The blocks of a request fill the lanes, so it is the faster for long ones."""


class HmacDrbg(_Drbg):
    """HMAC_DRBG."""
