"""PIPO on one message at a time, with PyCryptodome's methods."""

import operator
import threading
from collections.abc import Callable
from typing import NoReturn

from . import _core
from ._arrays import copy_of_bytes, device_of, is_array
from ._core import BLOCK_SIZE, HOST, TAG_SIZE, Array
from ._errors import AuthenticationError
from ._places import Place, place_of
from ._types import Buffer, Foreign

_MODES = {"ecb": _core.ECB, "ctr": _core.CTR, "cbc": _core.CBC}


def checked_tag_size(mac_len: int) -> int:
    size = _core.size_argument(mac_len, "mac_len", 1)
    if size > TAG_SIZE:
        raise ValueError(f"mac_len must be at most {TAG_SIZE}, not {size}")
    return size


def _destination(place: Place, data: Foreign, size: int, output: Foreign) -> tuple[Foreign, Array]:
    """What a method returns for `data`, and the view through which to write `size` bytes."""
    if output is not None:
        return None, place.target(output, "output", size)
    if is_array(data):
        return place.blank(size)
    result = _core.blank_bytes(size)
    return result, Array.of_buffer(result, "the result")


def _refuse_copy() -> NoReturn:
    raise TypeError("a copy of this cipher would use its IV or nonce again: make a new one")


class Cipher:
    """ECB, CTR or CBC. None of them detects changes. Make one with new().

    Bytes-like data gives bytes. An array gives a flat uint8 array of the same library and device.
    With output=, which may be the data itself, the result is written there and None is returned.
    """

    block_size = BLOCK_SIZE

    def __init__(
        self,
        key: Buffer,
        mode: str,
        *,
        iv: Buffer | None = None,
        padding: str | None = None,
        backend: str | None = None,
        threads: int | None = None,
    ) -> None:
        if mode not in _MODES:
            # Anything else may be the key, given in the wrong place.
            shown = f" {mode!r}" if isinstance(mode, str) and len(mode) < 16 else ""
            raise ValueError(f'unknown mode{shown}: use "ecb", "ctr", "cbc" or "eax"')
        if padding is not None and (mode, padding) != ("cbc", "pkcs7"):
            raise ValueError('the only padding is "pkcs7", and only "cbc" takes it')
        if (iv is None) != (mode == "ecb"):
            raise ValueError('"ctr" and "cbc" need an iv= of 8 bytes, and "ecb" takes none')
        self._mode = mode
        self._padded = padding is not None
        self._cipher = _core.Cipher(_core.CBC_PKCS7 if self._padded else _MODES[mode], key, iv)
        self.iv = None if iv is None else copy_of_bytes(iv)
        self._backend, self._threads = backend, threads
        self._lock = threading.Lock()
        self._position = 0
        self._iv_is_used = False  # CBC with padding
        # What the open stream is for: encrypting or not, and on which device and CUDA stream.
        self._purpose: tuple[bool, int, int] | None = None
        # Opening one now refuses a wrong key, IV or back end at once.
        self._stream = _core.CipherStream(self._cipher, True, _core.Options(backend, threads))

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Cipher object holds its key, so it is not pickled")

    def __copy__(self) -> "Cipher":
        """An ECB object has no state that shows, so it serves as its own copy."""
        return self if self._mode == "ecb" else _refuse_copy()

    def __deepcopy__(self, memo: object) -> "Cipher":
        return self.__copy__()

    def encrypt(self, data: Foreign, output: Foreign = None) -> Foreign:
        """Encrypt the next piece of the message. ECB and CBC without padding take whole blocks.

        With padding, a call takes a whole message. A second would reuse the IV: ValueError.
        """
        return self._transform(True, data, output)

    def decrypt(self, data: Foreign, output: Foreign = None) -> Foreign:
        """Decrypt the next piece of the message. Wrong padding raises AuthenticationError."""
        return self._transform(False, data, output)

    def seek(self, offset: int) -> None:
        """For CTR: go on from `offset` bytes into the message, to encrypt or to decrypt."""
        if self._mode != "ctr":
            raise TypeError(f'only "ctr" can seek, not {self._mode!r}')
        offset = operator.index(offset)
        if not 0 <= offset < 1 << 64:
            raise ValueError(f"offset must be from 0 to 2**64 - 1, not {offset}")
        with self._lock:
            self._stream.seek(offset)
            self._position, self._purpose = offset, None

    def _transform(self, encrypt: bool, data: Foreign, output: Foreign) -> Foreign:
        with place_of(data, self._backend, self._threads) as place, self._lock:
            source = place.view(data, "data")
            if self._padded:
                return self._whole_message(encrypt, place, data, source, output)
            if self._mode != "ctr" and source.size % BLOCK_SIZE:
                raise ValueError(
                    f"{self._mode} takes whole blocks of {BLOCK_SIZE} bytes, not {source.size} "
                    'bytes: pad the data, or use "ctr", or "cbc" with padding="pkcs7"'
                )
            result, target = _destination(place, data, source.size, output)
            self._open_stream(encrypt, place)
            self._stream.update(source, target)
            self._position += source.size
            place.settle()
            return result

    def _whole_message(
        self, encrypt: bool, place: Place, data: Foreign, source: Array, output: Foreign
    ) -> Foreign:
        if output is not None:
            raise ValueError("padding changes the length, so output= cannot be used with it")
        if encrypt and self._iv_is_used:
            raise ValueError(
                "this cipher's IV was already used: with padding, each call is a whole message, "
                "and each message needs a new cipher with a new iv="
            )
        size = (source.size // BLOCK_SIZE + 1) * BLOCK_SIZE if encrypt else source.size
        result, target = _destination(place, data, size, None)
        written = place.run(self._cipher.whole_message, encrypt, source, target)
        self._iv_is_used = True
        return result[:written]

    def _open_stream(self, encrypt: bool, place: Place) -> None:
        purpose = (encrypt, place.device, place.stream)
        if purpose == self._purpose:
            return
        if self._purpose is not None:
            if self._mode != "ecb" and encrypt != self._purpose[0]:
                raise TypeError("one cipher object cannot both encrypt and decrypt: make another")
            if self._mode == "cbc":
                raise ValueError("all pieces of a CBC message must use one device and stream")
        stream = _core.CipherStream(self._cipher, encrypt, place.options)
        if self._mode == "ctr":
            stream.seek(self._position)
        self._stream, self._purpose = stream, purpose


class _Authenticator:
    """What CMAC and EAX share."""

    block_size = BLOCK_SIZE

    def __init__(self, mac_len: int) -> None:
        self.digest_size = checked_tag_size(mac_len)
        self._lock = threading.Lock()

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"a {type(self).__name__} object holds its key, so it is not pickled")

    def digest(self) -> bytes:
        raise NotImplementedError

    def verify(self, tag: Buffer) -> None:
        raise NotImplementedError

    def hexdigest(self) -> str:
        """Return digest() as lower-case hex digits."""
        return self.digest().hex()

    def hexverify(self, tag: str) -> None:
        """As verify(), for a tag in hex digits."""
        self.verify(bytes.fromhex(tag))

    def _check_tag_size(self, tag: Buffer) -> None:
        # The receiver fixes the size. Otherwise a forger would send one byte.
        size = Array.of_buffer(tag, "tag").size
        if size != self.digest_size:
            raise AuthenticationError(
                f"the tag has {size} bytes, but mac_len is {self.digest_size}"
            )


class Cmac(_Authenticator):
    """The CMAC of a message that arrives in pieces."""

    def __init__(
        self,
        key: Buffer,
        data: Buffer = b"",
        *,
        mac_len: int = TAG_SIZE,
        backend: str | None = None,
        threads: int | None = None,
    ) -> None:
        super().__init__(mac_len)
        self._state = _core.Cmac(key, _core.Options(backend, threads))
        self.update(data)

    def copy(self) -> "Cmac":
        """Return an independent copy."""
        duplicate = type(self).__new__(type(self))
        with self._lock:
            vars(duplicate).update(
                vars(self), _state=_core.Cmac(self._state), _lock=threading.Lock()
            )
        return duplicate

    __copy__ = copy

    def __deepcopy__(self, memo: object) -> "Cmac":
        return self.copy()

    def update(self, data: Buffer) -> None:
        """Add data to the message."""
        with self._lock:
            self._state.update(data)

    def digest(self) -> bytes:
        """Return the tag of the message so far."""
        with self._lock:
            return self._state.finish(self.digest_size)

    def verify(self, tag: Buffer) -> None:
        """Raise AuthenticationError unless this is the tag of the message so far."""
        self._check_tag_size(tag)
        if not _core.equal(self.digest(), tag):
            raise AuthenticationError("the tag is wrong: the key differs, or the data was changed")


class Eax(_Authenticator):
    """Authenticated encryption of one message in host memory. Make one with new().

    Data and output= are as for Cipher.
    """

    def __init__(
        self,
        key: Buffer,
        nonce: Buffer,
        *,
        mac_len: int = TAG_SIZE,
        backend: str | None = None,
        threads: int | None = None,
    ) -> None:
        super().__init__(mac_len)
        self._state = _core.Eax(key, nonce, _core.Options(backend, threads))
        self.nonce = copy_of_bytes(nonce)
        self._tag: bytes | None = None

    def __copy__(self) -> NoReturn:
        _refuse_copy()

    def __deepcopy__(self, memo: object) -> NoReturn:
        _refuse_copy()

    def update(self, data: Buffer) -> "Eax":
        """Add data that is authenticated but not encrypted. Return this object."""
        with self._lock:
            self._state.associate(data)
        return self

    def encrypt(self, data: Foreign, output: Foreign = None) -> Foreign:
        """Encrypt the next piece of the message."""
        return self._transform(self._state.encrypt, data, output)

    def decrypt(self, data: Foreign, output: Foreign = None) -> Foreign:
        """Decrypt the next piece of the message. Nothing may act on it until verify() passes."""
        return self._transform(self._state.decrypt_unverified, data, output)

    def digest(self) -> bytes:
        """End the message that is being encrypted, and return its tag."""
        with self._lock:
            if self._tag is None:
                self._tag = self._state.finish(self.digest_size)
            return self._tag

    def verify(self, tag: Buffer) -> None:
        """End the message that is being decrypted. A wrong tag raises AuthenticationError."""
        self.decrypt_and_verify(b"", tag)

    def encrypt_and_digest(self, data: Foreign, output: Foreign = None) -> tuple[Foreign, bytes]:
        """Return the ciphertext and the tag."""
        return self.encrypt(data, output), self.digest()

    def decrypt_and_verify(self, data: Foreign, tag: Buffer, output: Foreign = None) -> Foreign:
        """Return the plaintext. A wrong tag raises AuthenticationError, and releases none."""
        self._check_tag_size(tag)
        return self._transform(
            lambda source, target: self._state.verify(source, target, tag), data, output
        )

    def _transform(self, call: Callable[..., None], data: Foreign, output: Foreign) -> Foreign:
        if device_of(data) != HOST:
            raise ValueError("one EAX message is serial work: on a GPU, use a batch of packets")
        with place_of(data, None, None) as place, self._lock:
            source = place.view(data, "data")
            result, target = _destination(place, data, source.size, output)
            call(source, target)
            return result
