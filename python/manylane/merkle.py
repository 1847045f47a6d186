"""Merkle trees and their proofs.

Tree and Frontier follow RFC 9162, over any hash of fixed length. StandardTree and SimpleTree are
those of OpenZeppelin's library. An index counts leaves from 0, in the order in which they were
given. A proof is a list of bytes, and a hash to be verified may also be a hex string.
"""

import array
import json
import operator
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, NoReturn, TypeAlias, TypeVar

from . import _batches, _core, _solidity
from ._arrays import copy_of_bytes
from ._contents import file_contents
from ._core import MERKLE_ROOT_ONLY, MERKLE_SIMPLE, MERKLE_UNSORTED, MerkleTree, Options
from ._places import place_of
from ._solidity import Column
from ._tree_lock import TreeLock
from ._types import Buffer, Foreign

__all__ = [
    "Frontier",
    "Multiproof",
    "SimpleTree",
    "StandardTree",
    "Tree",
    "verify",
    "verify_consistency",
]

_Hash: TypeAlias = "Buffer | str"
_Loaded = TypeVar("_Loaded", bound="_OpenZeppelinTree")

_KECCAK_SIZE = 32


def _split(hashes: bytes, size: int) -> list[bytes]:
    return [hashes[at : at + size] for at in range(0, len(hashes), size)]


def _read_hash(value: _Hash, name: str) -> bytes:
    try:
        if isinstance(value, str):
            return bytes.fromhex(value.lower().removeprefix("0x"))
        return copy_of_bytes(value)
    except TypeError:
        raise TypeError(f"{name} must be bytes or hex, not {type(value).__name__}") from None
    except ValueError:
        raise ValueError(f"{name} is no hash in hex: {value!a:.100}") from None


def _join(proof: Iterable[_Hash], size: int, name: str = "proof") -> bytes | None:
    """None if a hash has another size, or is not hex."""
    if isinstance(proof, str | bytes | bytearray) or not isinstance(proof, Iterable):
        raise TypeError(f"{name} must be a list of hashes, not {type(proof).__name__}")
    item_name = f"an item of {name}"
    try:
        hashes = [_read_hash(item, item_name) for item in proof]
    except ValueError:
        return None
    return b"".join(hashes) if all(len(item) == size for item in hashes) else None


def _integer(value: int, name: str, advice: str = "") -> int:
    if type(value) is int:
        return value
    if isinstance(value, bool) or "bool" in str(getattr(value, "dtype", "")):
        raise TypeError(f"{name} must be an integer, not a bool: for a mask, use numpy.flatnonzero")
    try:
        return operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {type(value).__name__}{advice}") from None


def _are_uint64(**numbers: int) -> bool:
    return all(0 <= _integer(number, name) < 1 << 64 for name, number in numbers.items())


class _Rooted:
    def __init__(self, tree: MerkleTree, options: Options) -> None:
        self._tree = tree
        self._options = options
        self._lock = TreeLock()

    @property
    def root(self) -> bytes:
        with self._lock:
            return self._tree.root

    @property
    def size(self) -> int:
        """The number of leaves, which len() gives too."""
        with self._lock:
            return self._tree.size

    def __len__(self) -> int:
        return self.size

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self.size} leaves, root {self.root.hex()}>"


class _Provable(_Rooted):
    _INDEX_ADVICE = ""

    def _checked(self, index: int) -> int:
        index = _integer(index, "an index", self._INDEX_ADVICE)
        if not 0 <= index < self._tree.size:
            raise IndexError(f"a tree of {self._tree.size} leaves has no index {index}")
        return index

    def leaf(self, index: int) -> bytes:
        """The hash that stands for an entry or row in the tree."""
        with self._lock:
            return self._tree.leaf(self._checked(index))

    def proof(self, index: int) -> list[bytes]:
        """The siblings on the way from a leaf to the root."""
        with self._lock:
            return _split(self._tree.proof(self._checked(index)), len(self._tree.root))

    def proofs(self) -> list[list[bytes]]:
        """The proof of every leaf."""
        with self._lock:
            return self._tree.proofs(self._options)


class _Appendable(_Rooted):
    _FLAGS = 0

    def __init__(
        self,
        algorithm: str,
        entries: Foreign = (),
        *,
        offsets: Foreign = None,
        backend: str | None = None,
        threads: int | None = None,
    ) -> None:
        tree = MerkleTree.empty(_core.find_algorithm(algorithm, None, None, None), self._FLAGS)
        super().__init__(tree, Options(backend, threads))
        self._backend, self._threads = backend, threads
        self.extend(entries, offsets=offsets)

    def __copy__(self) -> NoReturn:
        raise TypeError("a copy of a Merkle tree would share its nodes: make a new one")

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"a {type(self).__name__} is not pickled: keep its entries, or its root")

    def extend(
        self,
        entries: Foreign,
        *,
        offsets: Foreign = None,
        backend: str | None = None,
        threads: int | None = None,
    ) -> None:
        """Append entries, in any form that hash_batch takes. A failure appends none.

        backend and threads are by default those that the tree was made with.
        """
        rows = _batches.with_offsets(entries, offsets)
        backend = self._backend if backend is None else backend
        threads = self._threads if threads is None else threads
        with place_of(_batches.example_of(rows), backend, threads) as place:
            batch = _batches.read_without_nulls(rows, "entries", place)
            with self._lock.changing():
                place.run(self._tree.append, batch)


class Frontier(_Appendable):
    """The root of a Tree, in bounded memory: it keeps one node for each set bit of its size."""

    _FLAGS = MERKLE_ROOT_ONLY


class Tree(_Appendable, _Provable):
    """The tree of RFC 9162. Its nodes stay where the first entries lay: on the host, or a GPU."""

    def consistency_proof(self, old_size: int) -> list[bytes]:
        """Prove that the tree of the first old_size entries is a prefix of this one."""
        old_size = _core.size_argument(old_size, "old_size", 1)
        with self._lock:
            return _split(self._tree.consistency_proof(old_size), len(self._tree.root))


def verify(
    algorithm: str,
    root: _Hash,
    size: int,
    index: int,
    entry: Buffer | str,
    proof: Iterable[_Hash],
    *,
    backend: str | None = None,
    threads: int | None = None,
) -> bool:
    """Return whether the entry is at that index of a Tree. A str stands for its UTF-8.

    No proof vouches for the size: take it from the same trusted source as the root.
    """
    function = _core.find_algorithm(algorithm, None, None, None)
    root, hashes = _read_hash(root, "root"), _join(proof, function.digest_size)
    if not _are_uint64(size=size, index=index) or hashes is None:
        return False
    data = entry.encode() if isinstance(entry, str) else entry
    return _core.merkle_verify(function, root, size, index, data, hashes, Options(backend, threads))


def verify_consistency(
    algorithm: str,
    old_root: _Hash,
    old_size: int,
    root: _Hash,
    size: int,
    proof: Iterable[_Hash],
    *,
    backend: str | None = None,
    threads: int | None = None,
) -> bool:
    """Return whether the old Tree, of at least one entry, is a prefix of the new one."""
    function = _core.find_algorithm(algorithm, None, None, None)
    heads = _read_hash(old_root, "old_root"), old_size, _read_hash(root, "root"), size
    hashes = _join(proof, function.digest_size)
    if not _are_uint64(old_size=old_size, size=size) or hashes is None:
        return False
    return _core.merkle_verify_consistency(function, *heads, hashes, Options(backend, threads))


class Multiproof(NamedTuple):
    """What MerkleProof.multiProofVerify takes. The leaves are those of `indices`, in that order."""

    indices: list[int]
    leaves: list[bytes]
    proof: list[bytes]
    flags: list[bool]


def _verify_leaf(root: _Hash, leaf: bytes, proof: Iterable[_Hash], options: Options) -> bool:
    root, hashes = _read_hash(root, "root"), _join(proof, _KECCAK_SIZE)
    return hashes is not None and _core.merkle_verify_leaf(root, leaf, hashes, options)


def _verify_multiproof(
    root: _Hash, leaves: bytes, proof: Iterable[_Hash], flags: Iterable[bool], options: Options
) -> bool:
    root, hashes = _read_hash(root, "root"), _join(proof, _KECCAK_SIZE)
    flag_bytes = bytes(int(flag) if flag in (False, True) else 2 for flag in flags)
    return hashes is not None and _core.merkle_verify_multiproof(
        root, leaves, hashes, flag_bytes, options
    )


class _OpenZeppelinTree(_Provable):
    _FLAGS = 0
    _INDEX_ADVICE = ": index(row) gives that of a row"
    _table: Sequence[Column] = ()  # for dump(), unless the tree has the values itself

    def __init__(self, table: list[Column], sort: bool, options: Options) -> None:
        flags = self._FLAGS | (0 if sort else MERKLE_UNSORTED)
        super().__init__(MerkleTree.from_table(table, flags, options), options)

    def __copy__(self: _Loaded) -> _Loaded:
        return self  # it never changes

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"a {type(self).__name__} is not pickled: use dump() and load()")

    @classmethod
    def load(
        cls: type[_Loaded],
        dump: str | Buffer | Mapping[str, Any],
        *,
        backend: str | None = None,
        threads: int | None = None,
    ) -> _Loaded:
        """Read a dump, as text or as parsed JSON. FormatError unless every node is right."""
        text = json.dumps(dict(dump)) if isinstance(dump, Mapping) else dump
        data = file_contents(text, "a dump")
        options, tree = Options(backend, threads), cls.__new__(cls)
        _Rooted.__init__(tree, MerkleTree.load(data, cls._FLAGS, options), options)
        return tree

    def dump(self) -> str:
        """The JSON that OpenZeppelin's library saves and loads."""
        return self._tree.dump(list(self._table), self._options)

    def multiproof(self, indices: Iterable[int]) -> Multiproof:
        """One proof for several distinct leaves."""
        order = array.array("Q", map(self._checked, indices))
        hashes, flags = self._tree.multiproof(_core.Array.of_buffer(order, "indices"))
        leaves = [self._tree.leaf(index) for index in order]
        return Multiproof(list(order), leaves, _split(hashes, _KECCAK_SIZE), [*map(bool, flags)])

    def _index(self, leaf: bytes) -> int:
        index = self._tree.find(leaf)
        if index == self.size:
            raise ValueError("it is not in the tree")
        return index


def _standard_leaves(rows: Foreign, types: Sequence[str], options: Options) -> bytes:
    return _core.merkle_leaves(_solidity.read_table(rows, types), 0, options)


class StandardTree(_OpenZeppelinTree):
    """OpenZeppelin's StandardMerkleTree, with a leaf for each row.

    rows is a list of rows; a pandas, Polars or pyarrow table; or a dict of columns. types has the
    Solidity type of each column, in order. A value that does not suit its type, a float, or an
    address whose mixed case is not its checksum raises ValueError with the number of the row.
    """

    def __init__(
        self,
        rows: Foreign,
        types: Sequence[str],
        *,
        sort: bool = True,
        backend: str | None = None,
        threads: int | None = None,
    ) -> None:
        self._table = table = _solidity.read_table(rows, types)
        super().__init__(table, sort, Options(backend, threads))

    @property
    def types(self) -> list[str]:
        return self._tree.types

    def index(self, row: Iterable[object]) -> int:
        """Search for the first row that has these values."""
        return self._index(_standard_leaves([row], self.types, self._options))

    @staticmethod
    def verify(
        root: _Hash,
        types: Sequence[str],
        row: Iterable[object],
        proof: Iterable[_Hash],
        *,
        backend: str | None = None,
        threads: int | None = None,
    ) -> bool:
        """Return whether the row is in the tree that has this root."""
        options = Options(backend, threads)
        return _verify_leaf(root, _standard_leaves([row], types, options), proof, options)

    @staticmethod
    def verify_multiproof(
        root: _Hash,
        types: Sequence[str],
        rows: Foreign,
        proof: Iterable[_Hash],
        flags: Iterable[bool],
        *,
        backend: str | None = None,
        threads: int | None = None,
    ) -> bool:
        """The same for at least one row. They come in the order of the multiproof's indices."""
        options = Options(backend, threads)
        leaves = _standard_leaves(rows, types, options)
        return _verify_multiproof(root, leaves, proof, flags, options)


class SimpleTree(_OpenZeppelinTree):
    """OpenZeppelin's SimpleMerkleTree. Its leaves are given: 32 bytes each, raw or in hex.

    They must not be plain Keccak-256 hashes of 64 bytes, or an inner node would pass as a leaf.
    """

    _FLAGS = MERKLE_SIMPLE
    _INDEX_ADVICE = ": index(leaf) gives that of a leaf"

    def __init__(
        self,
        leaves: Foreign,
        *,
        sort: bool = True,
        backend: str | None = None,
        threads: int | None = None,
    ) -> None:
        table = [_solidity.read_column(leaves, "bytes32", 0)]
        super().__init__(table, sort, Options(backend, threads))

    def index(self, leaf: _Hash) -> int:
        """Search for the first index that has this leaf."""
        return self._index(_read_hash(leaf, "leaf"))

    @staticmethod
    def verify(
        root: _Hash,
        leaf: _Hash,
        proof: Iterable[_Hash],
        *,
        backend: str | None = None,
        threads: int | None = None,
    ) -> bool:
        """Return whether the leaf is in the tree that has this root."""
        return _verify_leaf(root, _read_hash(leaf, "leaf"), proof, Options(backend, threads))

    @staticmethod
    def verify_multiproof(
        root: _Hash,
        leaves: Iterable[_Hash],
        proof: Iterable[_Hash],
        flags: Iterable[bool],
        *,
        backend: str | None = None,
        threads: int | None = None,
    ) -> bool:
        """The same for at least one leaf. They come in the order of the multiproof's."""
        joined = _join(leaves, _KECCAK_SIZE, "leaves")
        options = Options(backend, threads)
        return joined is not None and _verify_multiproof(root, joined, proof, flags, options)
