"""hash_batch's prefix, and TupleHash wherever an algorithm is named."""

import hashlib
import hmac

import manylane
import numpy
import pyarrow
import pytest
from Crypto.Hash import TupleHash128, TupleHash256
from hypothesis import given, strategies
from python_support import random_bytes, rows_of, sha3_each
from rows_support import every_type

ROWS = [b"", b"a", random_bytes(200), b"a"]
SALTS = [b"one", b"", random_bytes(300), b"four"]


@pytest.mark.parametrize("name", manylane.algorithms())
def test_a_prefix_is_hashed_before_each_message(name):
    for key in [b"key", SALTS] if "mac" in name else [None]:
        for prefix, each in [(b"salt", [b"salt"] * 4), (b"", [b""] * 4), (SALTS, SALTS)]:
            joined = [salt + row for salt, row in zip(each, ROWS, strict=True)]
            expected = manylane.hash_batch(name, joined, key=key)
            assert manylane.hash_batch(name, ROWS, prefix=prefix, key=key) == expected


def test_prefixes_with_arrays_and_columns():
    table = numpy.arange(40, dtype="uint8").reshape(4, 10)
    digests = manylane.hash_batch("sha3-256", table, prefix=table[::-1, :3])
    assert rows_of(digests) == sha3_each(rows_of(numpy.hstack([table[::-1, :3], table])))

    column = pyarrow.array(["x", None, "y", "x"])
    for form in (
        column,
        column.dictionary_encode(),
        pyarrow.chunked_array([column[:1], column[1:]]),
    ):
        for prefix, joined in [(b"s", b"sx sy sx"), (pyarrow.array(list("1234")), b"1x 3y 4x")]:
            digests = manylane.hash_batch("sha3-256", form, prefix=prefix).to_pylist()
            assert digests.pop(1) is None
            assert digests == sha3_each(joined.split())


def test_pseudonyms_on_every_back_end(backend):
    options = {"key": b"secret", "prefix": b"salt"}
    expected = manylane.hash_rows("kmac256", every_type(), backend="portable", **options)
    tags = manylane.hash_rows("kmac256", every_type(3000), backend=backend, **options)
    assert tags.to_pylist() == expected.to_pylist()[:4] * 3000


@pytest.mark.parametrize(
    ("prefix", "error", "words"),
    [
        ("salt", TypeError, "prefix"),
        (16, TypeError, "prefix"),
        ([b"one"], ValueError, "prefix has 1 rows"),
        (pyarrow.array([b"a", None, b"c", b"d"]), ValueError, "prefix has nulls"),
    ],
)
def test_wrong_prefixes(prefix, error, words):
    with pytest.raises(error, match=words):
        manylane.hash_batch("sha3-256", ROWS, prefix=prefix)


@given(strategies.lists(strategies.binary(max_size=400)), strategies.binary(max_size=9))
def test_tuplehash_agrees_with_pycryptodome(elements, custom):
    for name, module in [("tuplehash128", TupleHash128), ("tuplehash256", TupleHash256)]:
        ours = manylane.new(name, custom=custom, length=24)
        theirs = module.new(digest_bytes=24, custom=custom)
        for element in elements:
            ours.update(element)
            theirs.update(element)
        assert ours.digest() == theirs.digest()


@pytest.mark.parametrize("size", [0, 3 << 20])
def test_an_empty_or_large_string_is_one_element(size):
    data = random_bytes(size)
    expected = TupleHash256.new().update(data).digest()
    assert manylane.tuplehash256(data).digest() == expected != manylane.tuplehash256().digest()
    assert manylane.hash_batch("tuplehash256", [data, b"x"])[0] == expected


def test_tuplehash_is_refused_where_the_input_would_be_cut(tmp_path):
    name, path = "tuplehash128", tmp_path / "file"
    path.write_bytes(b"data")
    (tmp_path / "empty").mkdir()
    calls = [
        lambda: manylane.hash_file(path, name),
        lambda: manylane.hash_files([path], name),
        lambda: manylane.seal(tmp_path / "empty", tmp_path / "manifest", name),
        lambda: manylane.merkle.Tree(name, [b"entry"]),
        lambda: manylane.pbkdf2(name, b"password", b"salt", 1),
        lambda: hmac.new(b"key", b"message", manylane.tuplehash128),
        lambda: hashlib.file_digest(file, manylane.tuplehash128),
    ]
    with path.open("rb") as file:
        for call in calls if hasattr(hashlib, "file_digest") else calls[:-1]:
            with pytest.raises(ValueError, match=name):
                call()
    assert not (tmp_path / "manifest").exists()


def test_no_manifest_can_name_tuplehash(tmp_path):
    (tmp_path / "folder").mkdir()
    text = b"# manylane manifest v1\n# algorithm TUPLEHASH128\n"
    closing = f"# manylane end SHA3-256 {hashlib.sha3_256(text).hexdigest()}\n"
    (tmp_path / "manifest").write_bytes(text + closing.encode())
    with pytest.raises(manylane.FormatError, match="cannot use the algorithm TUPLEHASH128"):
        manylane.verify(tmp_path / "folder", tmp_path / "manifest")
