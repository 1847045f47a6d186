"""The exceptions for which Python has no class of its own."""


class Error(Exception):
    """The base of manylane's own exceptions."""


class BackendError(Error, RuntimeError):
    """A back end cannot run here, or it failed."""


class AuthenticationError(Error, ValueError):
    """A tag, signature, padding or closing line is wrong: the key differs, or the data changed."""


class FormatError(Error, ValueError):
    """A manifest, key file, encrypted file or dump of a Merkle tree is malformed."""


class FileChangedError(Error, OSError):
    """A file changed while it was read."""
