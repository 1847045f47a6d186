"""The PIPO block cipher: its modes, batches of packets, and file encryption.

PIPO is for systems that require it, and is no replacement for AES. A key has 16 or 32 bytes, and
must be random or come from a KDF. Keys and blocks are byte strings, in the reverse of the order in
which the designers print them. One key should process at most DATA_LIMIT bytes in all, except in
encrypt() and encrypt_file(), which derive fresh keys as they go.
"""

from typing import Literal, overload

from . import _core
from ._core import BLOCK_SIZE, DATA_LIMIT
from ._files import OnProgress, reporter
from ._pipo_modes import Cipher, Cmac, Eax
from ._pipo_packets import cmac_batch, decrypt_batch, encrypt_batch, verify_cmac_batch
from ._types import Buffer, Path

__all__ = [
    "BLOCK_SIZE",
    "DATA_LIMIT",
    "Cipher",
    "Cmac",
    "Eax",
    "cmac",
    "cmac_batch",
    "decrypt",
    "decrypt_batch",
    "decrypt_file",
    "encrypt",
    "encrypt_batch",
    "encrypt_file",
    "new",
    "verify_cmac_batch",
]


@overload
def new(
    key: Buffer,
    mode: Literal["eax"],
    *,
    nonce: Buffer,
    mac_len: int | None = None,
    backend: str | None = None,
    threads: int | None = None,
) -> Eax: ...
@overload
def new(
    key: Buffer,
    mode: str,
    *,
    iv: Buffer | None = None,
    padding: str | None = None,
    backend: str | None = None,
    threads: int | None = None,
) -> Cipher: ...
def new(
    key: Buffer,
    mode: str,
    *,
    iv: Buffer | None = None,
    nonce: Buffer | None = None,
    padding: str | None = None,
    mac_len: int | None = None,
    backend: str | None = None,
    threads: int | None = None,
) -> Cipher | Eax:
    """Return a cipher object like PyCryptodome's, for the mode "ecb", "ctr", "cbc" or "eax".

    iv has 8 bytes: for "ctr" it is the first counter, a big-endian number, and for "cbc" it must
    be unpredictable. With padding="pkcs7", "cbc" takes a whole message in one call, and
    encrypts only one.
    "eax" takes a nonce of any size, which must never repeat under one key, and a mac_len of 1 to
    8 bytes (8 by default). It alone detects changes to the ciphertext.
    """
    if not isinstance(mode, str):
        raise TypeError(f'mode must be a str such as "ctr", not {type(mode).__name__}')
    if mode.lower() != "eax":
        if nonce is not None or mac_len is not None:
            raise ValueError(f'nonce= and mac_len= are for "eax", not for {mode!r}')
        return Cipher(key, mode.lower(), iv=iv, padding=padding, backend=backend, threads=threads)
    if nonce is None or iv is not None or padding is not None:
        raise ValueError('"eax" needs nonce=, and takes neither iv= nor padding=')
    tag_size = _core.TAG_SIZE if mac_len is None else mac_len
    return Eax(key, nonce, mac_len=tag_size, backend=backend, threads=threads)


def cmac(
    key: Buffer,
    data: Buffer,
    *,
    mac_len: int = _core.TAG_SIZE,
    backend: str | None = None,
    threads: int | None = None,
) -> bytes:
    """Return the CMAC of a message. Check one with manylane.compare_digest."""
    return Cmac(key, data, mac_len=mac_len, backend=backend, threads=threads).digest()


def encrypt(
    key: Buffer, data: Buffer, *, backend: str | None = None, threads: int | None = None
) -> bytes:
    """Return data of any size in the authenticated format that `manylane encrypt` writes."""
    return _core.encrypt(key, data, _core.Options(backend, threads))


def decrypt(
    key: Buffer, data: Buffer, *, backend: str | None = None, threads: int | None = None
) -> bytes:
    """Undo encrypt(). A wrong key or any change to the data raises AuthenticationError.

    Data that is not in the format at all raises FormatError.
    """
    return _core.decrypt(key, data, _core.Options(backend, threads))


def encrypt_file(
    key: Buffer,
    source: Path | int,
    target: Path | int,
    *,
    force: bool = False,
    progress: OnProgress = None,
    backend: str | None = None,
    threads: int | None = None,
) -> None:
    """Encrypt a file as `manylane encrypt` does, in bounded memory. An int is a file descriptor.

    A target path appears only once it is complete. It replaces an existing file only if that is
    empty or is the source, and otherwise raises FileExistsError. force=True replaces any file but
    one that holds the key.
    """
    options = _core.Options(backend, threads, flags=_core.FORCE if force else 0)
    _core.encrypt_file(key, source, target, options, reporter(progress))


def decrypt_file(
    key: Buffer,
    source: Path | int,
    target: Path | int,
    *,
    force: bool = False,
    progress: OnProgress = None,
    backend: str | None = None,
    threads: int | None = None,
) -> None:
    """Undo encrypt_file(), with its rules for the target and the exceptions of decrypt().

    A new file has mode 0600.
    After a failure a target path is as it was, and a descriptor has had only authentic bytes.
    """
    options = _core.Options(backend, threads, flags=_core.FORCE if force else 0)
    _core.decrypt_file(key, source, target, options, reporter(progress))
