"""LSH, SHA-3/Keccak and PIPO on every SIMD lane, core and NVIDIA GPU.

new() and the constructors such as sha3_256() give hashlib-style objects. hash_batch() hashes the
rows of a list, array or column, and hash_file() a file. seal(), update(), verify() and repair()
keep an archive.
hash_rows() hashes the rows of a table, as manylane.polars, .duckdb and .spark do inside a query.
hkdf() and kbkdf() derive keys, and HashDrbg and HmacDrbg give random bytes.
manylane.pipo has the cipher.
manylane.merkle has Merkle trees, and manylane.slh_dsa signatures.

Lengths are in bytes. A call that computes takes backend= (a name from backends(), "cuda:N", "cpu",
"hybrid" or "auto") and threads= (by default, one a core). Neither changes a result.
"""

from . import _core
from ._core import Hash as Hash
from ._core import new as new
from ._core import resume as resume
from ._errors import AuthenticationError as AuthenticationError
from ._errors import BackendError as BackendError
from ._errors import Error as Error
from ._errors import FileChangedError as FileChangedError
from ._errors import FormatError as FormatError

__version__ = _core.VERSION

# The other modules load on first use, which keeps the import short.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from . import duckdb as duckdb
    from . import merkle as merkle
    from . import pipo as pipo
    from . import polars as polars
    from . import slh_dsa as slh_dsa
    from . import spark as spark
    from ._archives import diff as diff
    from ._archives import extract as extract
    from ._archives import generate_signing_key as generate_signing_key
    from ._archives import repair as repair
    from ._archives import seal as seal
    from ._archives import sign as sign
    from ._archives import update as update
    from ._archives import verify as verify
    from ._batches import Ragged as Ragged
    from ._checkpoints import hash_arrays as hash_arrays
    from ._constructors import *  # noqa: F403
    from ._drbg import HashDrbg as HashDrbg
    from ._drbg import HmacDrbg as HmacDrbg
    from ._files import Progress as Progress
    from ._files import generate_key_file as generate_key_file
    from ._files import hash_file as hash_file
    from ._files import hash_files as hash_files
    from ._files import read_key_file as read_key_file
    from ._hashing import algorithms as algorithms
    from ._hashing import compare_digest as compare_digest
    from ._hashing import hash_batch as hash_batch
    from ._hashing import pbkdf2 as pbkdf2
    from ._hashing import pbkdf2_batch as pbkdf2_batch
    from ._kdf import hkdf as hkdf
    from ._kdf import hkdf_batch as hkdf_batch
    from ._kdf import kbkdf as kbkdf
    from ._kdf import kbkdf_batch as kbkdf_batch
    from ._machine import Gpu as Gpu
    from ._machine import backends as backends
    from ._machine import gpu_trim as gpu_trim
    from ._machine import gpus as gpus
    from ._machine import selftest as selftest
    from ._report import Changed as Changed
    from ._report import Moved as Moved
    from ._report import Report as Report
    from ._rows import hash_rows as hash_rows

_LAZY = {
    name: module
    for module, names in {
        "_archives": "diff extract generate_signing_key repair seal sign update verify",
        "_batches": "Ragged",
        "_checkpoints": "hash_arrays",
        "_drbg": "HashDrbg HmacDrbg",
        "_files": "Progress generate_key_file hash_file hash_files read_key_file",
        "_hashing": "algorithms compare_digest hash_batch pbkdf2 pbkdf2_batch",
        "_kdf": "hkdf hkdf_batch kbkdf kbkdf_batch",
        "_machine": "Gpu backends gpu_trim gpus selftest",
        "_report": "Changed Moved Report",
        "_rows": "hash_rows",
        "duckdb": "duckdb",
        "merkle": "merkle",
        "pipo": "pipo",
        "polars": "polars",
        "slh_dsa": "slh_dsa",
        "spark": "spark",
    }.items()
    for name in names.split()
}
_LAZY.update(
    (name.replace("-", "_"), "_constructors")
    for name in [*_core.algorithm_names(), "shake-128", "shake-256"]
)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module 'manylane' has no attribute {name!r}")
        from importlib import import_module

        module = import_module(f".{_LAZY[name]}", __name__)
        value = globals()[name] = module if name == _LAZY[name] else getattr(module, name)
        return value

    def __dir__() -> list[str]:
        return sorted({*globals(), *_LAZY} - {"TYPE_CHECKING"})

    __all__ = [name for name in __dir__() if not name.startswith("_")]
