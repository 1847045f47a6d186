import array
import hashlib
import hmac
import inspect
import io
import pickle
from copy import copy as shallow_copy
from copy import deepcopy
from importlib import import_module

import manylane
import numpy
import pytest
from hypothesis import given
from hypothesis import strategies as st
from python_support import random_bytes

SHA3 = ["sha3_224", "sha3_256", "sha3_384", "sha3_512"]
LSH = ["lsh-256-224", "lsh-256-256", "lsh-512-224", "lsh-512-256", "lsh-512-384", "lsh-512-512"]
KEY = random_bytes(32, "key")


@pytest.mark.parametrize("name", SHA3)
def test_objects_match_hashlib(name, backend):
    ours = getattr(manylane, name)(b"abc", usedforsecurity=False, backend=backend, threads=1)
    theirs = hashlib.new(ours.name, b"abc")
    assert (ours.digest_size, ours.block_size) == (theirs.digest_size, theirs.block_size)
    for size in (0, 1, 135, 5000):
        ours.update(random_bytes(size))
        theirs.update(random_bytes(size))
        assert ours.digest() == ours.digest() == theirs.digest()
        assert ours.hexdigest() == theirs.hexdigest()


@given(st.lists(st.binary(max_size=400), max_size=6), st.lists(st.integers(0, 400), max_size=6))
def test_any_split_of_input_and_output_matches_hashlib(pieces, reads):
    shake = manylane.shake_128()
    for piece in pieces:
        shake.update(piece)
    expected = hashlib.shake_128(b"".join(pieces)).digest(sum(reads))
    assert shake.digest(sum(reads)) == expected
    assert shake.hexdigest(length=sum(reads)) == expected.hex()
    assert b"".join(shake.read(size) for size in reads) == expected


@pytest.mark.parametrize("name", manylane.algorithms())
def test_every_algorithm_has_a_constructor_and_copies_are_independent(name):
    key = {"key": KEY} if "mac" in name else {}
    constructor = pickle.loads(pickle.dumps(getattr(manylane, name.replace("-", "_"))))
    original = constructor(b"one", **key)
    copy = original.copy()
    copy.update(b"two")
    assert isinstance(copy, manylane.Hash)
    assert original.name in repr(original)
    assert len(original.digest()) == original.digest_size
    assert original.digest() == manylane.new(original.name.upper(), data=b"one", **key).digest()
    assert copy.digest() != original.digest()
    if not name.startswith("tuplehash"):
        assert copy.digest() == manylane.new(name, b"onetwo", **key).digest()


@pytest.mark.parametrize(
    ("name", "module", "ours", "theirs"),
    [
        ("keccak-256", "keccak", {}, {"digest_bits": 256}),
        ("kmac128", "KMAC128", {"key": KEY, "length": 20}, {"key": KEY, "mac_len": 20}),
        ("kmac256", "KMAC256", {"key": KEY, "custom": b"c"}, {"key": KEY, "custom": b"c"}),
        ("cshake128", "cSHAKE128", {"custom": b"c", "length": 99}, {"custom": b"c"}),
        ("kt128", "KangarooTwelve", {"custom": b"c"}, {"custom": b"c"}),
        ("turboshake256-d07", "TurboSHAKE256", {}, {"domain": 7}),
    ],
)
def test_parameters_match_pycryptodome(name, module, ours, theirs):
    pytest.importorskip("Crypto")
    data = random_bytes(20_000)
    digest = manylane.new(name, data, **ours).digest()
    oracle = import_module(f"Crypto.Hash.{module}").new(data=data, **theirs)
    assert digest == (oracle.read(len(digest)) if hasattr(oracle, "read") else oracle.digest())


@pytest.mark.parametrize("name", [*LSH, "kt256", "keccak-li", "parallelhash128", "cshake256"])
def test_vectors(name, vectors):
    for vector in vectors(name, longest=100_000)[::3]:
        letters = {"height": "h", "degree": "d", "block": "b"}
        full_name = name + "".join(f"-{c}{vector[f]}" for f, c in letters.items() if f in vector)
        skip = vector.get("skip", 0)
        parameters = {"custom": vector.get("custom"), "function_name": vector.get("name")}
        hasher = manylane.new(full_name, length=skip + len(vector["out"]), **parameters)
        hasher.update(vector["msg"])
        assert hasher.digest()[skip:] == vector["out"]


@pytest.mark.parametrize("key_size", [0, 20, 300])
@pytest.mark.parametrize("name", ["sha3_256", "lsh_256_256", "lsh_512_512"])
def test_objects_work_in_the_hmac_module(name, key_size):
    key, constructor = random_bytes(key_size), getattr(manylane, name)
    tag = manylane.new(f"hmac-{name}", b"message", key=key).digest()
    assert hmac.new(key, b"message", constructor).digest() == tag
    assert hmac.digest(key, b"message", constructor) == tag


@pytest.mark.skipif(not hasattr(hashlib, "file_digest"), reason="needs Python 3.11")
def test_objects_work_in_file_digest(tmp_path):
    data = random_bytes(700_000)
    (tmp_path / "file").write_bytes(data)
    with (tmp_path / "file").open("rb") as file:
        for source in (file, io.BytesIO(data)):
            digest = hashlib.file_digest(source, manylane.sha3_256).digest()
            assert digest == hashlib.sha3_256(data).digest()


@pytest.mark.parametrize(
    "data",
    [
        bytearray(),
        bytearray(b"abc"),
        memoryview(b"xabc")[1:],
        array.array("i", [1, 2]),
        numpy.arange(12.0).reshape(3, 4),
        numpy.zeros(2, [("Odd", "u1")]),
    ],
)
def test_any_contiguous_buffer_is_hashed_as_its_bytes(data):
    assert manylane.sha3_256(data).digest() == hashlib.sha3_256(bytes(data)).digest()


def test_an_empty_key_is_a_key():
    for key in (b"", bytearray()):
        assert manylane.hmac_sha3_256(key=key).digest() == hmac.digest(b"", b"", "sha3_256")


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: manylane.new("sha2"), ValueError, "sha2"),
        (lambda: manylane.new("sha3-256\0x"), ValueError, "NUL"),
        (lambda: manylane.new(b"sha3-256"), TypeError, "must be a str"),
        (lambda: manylane.new(), TypeError, "name"),
        (lambda: manylane.new("kt128", name="kt256"), TypeError, "repeated"),
        (lambda: manylane.new("kt128", b"", b"key"), TypeError, "positional"),
        (lambda: manylane.sha3_256(size=1), TypeError, "size"),
        (lambda: manylane.sha3_256("text"), TypeError, "encode"),
        (lambda: manylane.sha3_256(None), TypeError, "NoneType"),
        (lambda: manylane.sha3_256(memoryview(b"abcd")[::2]), BufferError, "contiguous"),
        (lambda: manylane.sha3_256(numpy.array([b"a"], object)), TypeError, "Python objects"),
        (lambda: manylane.sha3_256(numpy.zeros(1, [("a", object)])), TypeError, "Python objects"),
        (lambda: manylane.sha3_256(key=b"k"), ValueError, "key"),
        (lambda: manylane.sha3_256(custom=b"c"), ValueError, "custom"),
        (lambda: manylane.sha3_256(length=16), ValueError, "32|length"),
        (lambda: manylane.sha3_256().digest(16), ValueError, "32"),
        (lambda: manylane.sha3_256().read(16), ValueError, "sha3-256"),
        (lambda: manylane.kmac128(b"data"), ValueError, "key"),
        (lambda: manylane.shake128(length=0), ValueError, "at least 1"),
        (lambda: manylane.shake128(length=1 << 40), ValueError, "length"),
        (lambda: manylane.shake128().digest(-1), ValueError, "at least 0"),
        (lambda: manylane.shake128().digest(1.0), TypeError, "must be an int"),
        (lambda: manylane.shake128().digest(1 << 63), OverflowError, "too large"),
        (lambda: manylane.shake128().hexdigest(1 << 62), MemoryError, None),
        (lambda: manylane.shake128().read(-1), ValueError, "at least 0"),
        (lambda: manylane.shake128().read(), TypeError, "length"),
        (lambda: manylane.sha3_256(backend="avx3"), ValueError, "avx3"),
        (lambda: manylane.sha3_256(threads=-1), ValueError, "threads"),
        (lambda: manylane.Hash(), TypeError, "cannot create"),
    ],
)
def test_refusals(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_reading_ends_the_message():
    shake = manylane.shake256(b"abc")
    first = shake.read(5)
    copy = shake.copy()
    with pytest.raises(ValueError, match=r"squeez|read|output"):
        shake.update(b"more")
    assert first + copy.read(5) == hashlib.shake_256(b"abc").digest(10)


def test_more_names_than_are_remembered():
    kept = manylane.new("parallelhash128-b8", b"abc")
    digests = {manylane.new(f"parallelhash128-b{b}", b"abc").digest() for b in range(8, 400)}
    assert len(digests) == 392
    assert kept.digest() in digests


def test_a_back_end_that_cannot_run_is_refused():
    absent = "neon" if "sse2" in manylane.backends() else "sse2"
    with pytest.raises(manylane.BackendError, match=absent):
        manylane.sha3_256(b"abc", backend=absent)
    with pytest.raises(manylane.BackendError, match=absent):
        manylane.selftest(backend=absent)


def test_selftest_covers_every_back_end():
    assert manylane.selftest() == manylane.backends()
    assert manylane.backends()[0] == "portable"


def test_gpus_are_listed_or_the_reason_is_given():
    if "cuda" in manylane.backends():
        assert manylane.gpus()[0].compute_capability >= (7, 5)
    else:
        with pytest.raises(manylane.BackendError, match="cuda"):
            manylane.gpus()
    manylane.gpu_trim()


@pytest.mark.parametrize("duplicate", [shallow_copy, deepcopy])
def test_the_copy_module_makes_independent_copies(duplicate):
    original = manylane.sha3_256(b"a")
    other = duplicate(original)
    other.update(b"b")
    assert original.digest() == hashlib.sha3_256(b"a").digest()
    assert other.digest() == hashlib.sha3_256(b"ab").digest()


def test_compare_digest():
    assert manylane.compare_digest("ab", "ab")
    assert not manylane.compare_digest("ab", "ac")
    with pytest.raises(TypeError, match="ASCII"):
        manylane.compare_digest("é", "é")
    assert manylane.compare_digest(b"abc", bytearray(b"abc"))
    assert manylane.compare_digest(b"", b"")
    assert not manylane.compare_digest(b"abc", b"abd")
    assert not manylane.compare_digest(b"abc", b"ab")
    with pytest.raises(TypeError, match="encode"):
        manylane.compare_digest("abc", b"abc")


def test_every_public_name_has_a_docstring():
    names = [getattr(manylane, name) for name in manylane.__all__]
    names += [getattr(manylane.pipo, name) for name in manylane.pipo.__all__ if not name.isupper()]
    assert manylane.hash_batch in names
    assert [name for name in names if not inspect.getdoc(name)] == []
    assert "usedforsecurity" in inspect.signature(manylane.new).parameters
