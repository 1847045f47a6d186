import doctest
import hashlib
import pickle
import re
import subprocess
from pathlib import Path

import manylane
import numpy as np
import pandas
import pyarrow
import pytest
from hypothesis import given
from hypothesis import strategies as st
from manylane import slh_dsa
from python_support import offsets_of, polars_series, ragged_messages, random_bytes, rows_of

FAST = "slh-dsa-shake-128f"
KEY = slh_dsa.generate(FAST, bytes(range(48)))
PUBLIC = KEY.public_key()
MESSAGES = ragged_messages(5)
SIGNATURES = [KEY.sign(message, deterministic=True) for message in MESSAGES]


def flipped(data, bit):
    changed = bytearray(data)
    changed[bit // 8] ^= 1 << bit % 8
    return bytes(changed)


def digest_of(name, message):
    if name.startswith("shake"):
        return hashlib.new(f"shake_{name[5:]}", message).digest(int(name[5:]) // 4)
    return hashlib.new(name.replace("-", "_"), message).digest()


@pytest.mark.parametrize("name", slh_dsa.parameter_sets())
def test_the_vectors_with_a_digest_from_the_caller(vectors, name):
    rows = [row for row in vectors(name) if row["op"] == "sign" and "prehash" in row]
    assert rows
    for row in rows:
        key = slh_dsa.PrivateKey.from_bytes(name, row["key"])
        digest = digest_of(row["prehash"], row["msg"])
        framing = row["context"], row["prehash"]
        signature = row["out"]
        if "rand" not in row:
            signature = key.sign(digest, *framing, deterministic=True, hashed=True)
            assert (hashlib.sha3_256(signature).digest() if "digest" in row else signature) == row[
                "out"
            ]
        elif "digest" in row:
            continue  # only the library's own tests can choose the random bytes
        key.public_key().verify(signature, digest, *framing, hashed=True)


@pytest.mark.parametrize("name", slh_dsa.parameter_sets())
def test_openssl_in_both_directions(openssl35, name, tmp_path):
    def openssl(*words):
        return subprocess.check_output([openssl35, *words], cwd=tmp_path)

    message = random_bytes(200)
    (tmp_path / "message").write_bytes(message)
    options = ["-rawin", "-in", "message", "-pkeyopt", "context-string:a test"]

    theirs = openssl("genpkey", "-algorithm", name)
    (tmp_path / "theirs").write_bytes(theirs)
    key = slh_dsa.PrivateKey.from_pem(theirs)
    assert (key.name, key.to_pem()) == (name, theirs.decode())
    public = slh_dsa.PublicKey.from_pem(openssl("pkey", "-in", "theirs", "-pubout", "-text_pub"))
    assert public == key.public_key()

    ours = slh_dsa.generate(name)
    (tmp_path / "ours").write_text(ours.to_pem())
    (tmp_path / "ours.pub").write_text(ours.public_key().to_pem())
    assert openssl("pkey", "-in", "ours", "-pubout").decode() == ours.public_key().to_pem()
    (tmp_path / "signature").write_bytes(ours.sign(message, b"a test"))
    openssl("pkeyutl", "-verify", "-pubin", "-inkey", "ours.pub", "-sigfile", "signature", *options)

    signature = openssl("pkeyutl", "-sign", "-inkey", "theirs", *options)
    public.verify(signature, message, b"a test")


@pytest.mark.parametrize(
    ("algorithm", "words"), [("SLH-DSA-SHA2-128f", "SHA-2"), ("ML-DSA-44", "not an SLH-DSA key")]
)
def test_openssls_other_keys_are_refused(openssl35, algorithm, words):
    pem = subprocess.check_output([openssl35, "genpkey", "-algorithm", algorithm])
    with pytest.raises(manylane.FormatError, match=words):
        slh_dsa.PrivateKey.from_pem(pem)


@given(
    st.binary(max_size=300), st.binary(max_size=255), st.sampled_from([None, "sha3-256"]), st.data()
)
def test_a_signature_verifies_until_any_bit_flips(message, context, prehash, data):
    sound = [PUBLIC.to_bytes(), KEY.sign(message, context, prehash, True), message, context]
    which = data.draw(st.sampled_from([i for i, part in enumerate(sound) if part]))
    changed = sound.copy()
    changed[which] = flipped(sound[which], data.draw(st.integers(0, 8 * len(sound[which]) - 1)))
    PUBLIC.verify(*sound[1:], prehash)
    with pytest.raises(manylane.AuthenticationError, match="not valid"):
        slh_dsa.PublicKey.from_bytes(FAST, changed[0]).verify(*changed[1:], prehash)


def test_a_signature_does_not_depend_on_how_it_is_computed(backend):
    key = slh_dsa.PrivateKey.from_bytes(FAST, KEY.to_bytes(), backend=backend)
    assert key.sign_batch(MESSAGES, deterministic=True, backend=backend, threads=3) == SIGNATURES
    assert PUBLIC.verify_batch(SIGNATURES, MESSAGES, backend=backend) == [True] * 5


def test_signing_is_hedged_by_default():
    signatures = [KEY.sign(b"abc"), KEY.sign(b"abc"), *KEY.sign_batch([b"abc"] * 2)]
    assert len(set(signatures)) == 4
    assert PUBLIC.verify_batch(signatures, b"abc") == [True] * 4


def test_arrays_give_arrays():
    data, offsets = np.frombuffer(b"".join(MESSAGES), np.uint8), offsets_of(MESSAGES)
    signatures = KEY.sign_batch(data, offsets=offsets, deterministic=True)
    assert rows_of(signatures) == SIGNATURES
    signatures[3, 100] ^= 1
    verdicts = PUBLIC.verify_batch(signatures, manylane.Ragged(data, offsets))
    assert (verdicts.dtype, verdicts.tolist()) == (bool, [True, True, True, False, True])


def test_columns_keep_their_nulls():
    pyarrow = pytest.importorskip("pyarrow")
    column = pyarrow.array(["a", None, "a", "b"]).dictionary_encode()
    signatures = KEY.sign_batch(column)
    assert signatures.is_null().to_pylist() == [False, True, False, False]
    assert signatures[0] != signatures[2]
    assert PUBLIC.verify_batch(signatures.drop_null(), column.drop_null()) == [True] * 3
    with pytest.raises(ValueError, match="nulls"):
        PUBLIC.verify_batch(signatures, column)


def test_a_key_for_each_signature():
    other = slh_dsa.generate(FAST)
    signatures = [SIGNATURES[0], other.sign(MESSAGES[1]), SIGNATURES[2], SIGNATURES[3], b""]
    keys = [PUBLIC, other.public_key().to_bytes(), other.public_key(), b"short", PUBLIC]
    assert slh_dsa.verify_batch(FAST, keys, signatures, MESSAGES) == [
        True,
        True,
        False,
        False,
        False,
    ]
    table = np.frombuffer(PUBLIC.to_bytes() * 5, np.uint8).reshape(5, 32)
    assert slh_dsa.verify_batch(FAST, table, SIGNATURES, MESSAGES) == [True] * 5
    with pytest.raises(ValueError, match="4 public keys for 5"):
        slh_dsa.verify_batch(FAST, table[:4], SIGNATURES, MESSAGES)
    with pytest.raises(ValueError, match="has a key of slh-dsa-shake-128f"):
        slh_dsa.verify_batch("slh-dsa-shake-128s", keys, signatures, MESSAGES)


def test_a_key_for_each_message():
    keys = [KEY, slh_dsa.generate(FAST), KEY]
    expected = [key.sign(b"abc", deterministic=True) for key in keys]
    assert slh_dsa.sign_batch(keys, [b"abc"] * 3, deterministic=True) == expected
    assert slh_dsa.sign_batch([], []) == []
    with pytest.raises(ValueError, match="1 keys for 3 messages"):
        slh_dsa.sign_batch([KEY], [b"abc"] * 3)
    with pytest.raises(ValueError, match="key 1 is of slh-dsa-shake-192f"):
        slh_dsa.sign_batch([KEY, slh_dsa.generate("slh-dsa-shake-192f")], [b"a", b"b"])
    with pytest.raises(TypeError, match="list of PrivateKey"):
        slh_dsa.sign_batch([PUBLIC], [b"abc"])


def test_keys_travel_as_bytes_and_as_pem():
    assert slh_dsa.PrivateKey.from_pem("\ufeff" + KEY.to_pem()).to_bytes() == KEY.to_bytes()
    assert slh_dsa.PublicKey.from_pem(PUBLIC.to_pem().encode("utf-16")) == PUBLIC
    assert {pickle.loads(pickle.dumps(PUBLIC))} == {PUBLIC}
    assert slh_dsa.PublicKey.from_bytes("slh-dsa-shake-128s", PUBLIC.to_bytes()) != PUBLIC
    assert KEY.to_bytes()[:4].hex() not in repr(KEY)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: slh_dsa.generate("sphincs"), ValueError, FAST[:-1]),
        (lambda: slh_dsa.generate(FAST, b""), ValueError, "48 bytes, not 0"),
        (lambda: slh_dsa.PrivateKey(KEY.to_bytes()), TypeError, "from_bytes"),
        (lambda: slh_dsa.PublicKey.from_pem("key.pem"), manylane.FormatError, "not a PEM file"),
        (
            lambda: slh_dsa.PrivateKey.from_bytes(FAST, flipped(KEY.to_bytes(), 9)),
            manylane.FormatError,
            "damaged",
        ),
        (lambda: pickle.dumps(KEY), TypeError, "not pickled"),
        (lambda: slh_dsa.PrivateKey.from_pem("k.pem"), manylane.FormatError, "not its name"),
        (lambda: slh_dsa.PublicKey.from_pem(Path("k.pem")), TypeError, "not its name"),
        (lambda: slh_dsa.PrivateKey.from_bytes(FAST, KEY.to_bytes().hex()), TypeError, "fromhex"),
        (lambda: PUBLIC.verify(SIGNATURES[0].hex(), b""), TypeError, "fromhex"),
        (lambda: PUBLIC.verify_batch([SIGNATURES[0].hex()], b""), TypeError, "fromhex"),
        (lambda: PUBLIC.verify_batch(SIGNATURES[0], b""), ValueError, "in a list.*Ragged"),
        (lambda: KEY.sign("text"), TypeError, "message"),
        (lambda: KEY.sign(b"", "text"), TypeError, "context"),
        (lambda: KEY.sign(b"", bytes(256)), ValueError, "255"),
        (lambda: KEY.sign(b"", prehash="sha256"), ValueError, "hashed"),
        (lambda: KEY.sign_batch(b"abc"), ValueError, "no rows"),
        (lambda: PUBLIC.verify(b"", SIGNATURES[0]), manylane.AuthenticationError, "17088 bytes"),
        (
            lambda: PUBLIC.verify(SIGNATURES[0], b"", bytes(256)),
            manylane.AuthenticationError,
            "255",
        ),
        (lambda: PUBLIC.verify_batch(SIGNATURES, MESSAGES[1:]), ValueError, "4 rows"),
    ],
)
def test_a_refusal_names_its_cause(call, error, words):
    with pytest.raises(error, match=words):
        call()


@pytest.mark.parametrize("column", [pandas.Series, polars_series, pyarrow.array])
def test_a_column_of_hex_is_refused(column):
    assert PUBLIC.verify_batch(column(SIGNATURES), MESSAGES) == [True] * len(MESSAGES)
    with pytest.raises(TypeError, match=r"^signatures.*fromhex"):
        PUBLIC.verify_batch(column([SIGNATURES[0].hex()]), b"")
    with pytest.raises(TypeError, match=r"^public_keys.*fromhex"):
        slh_dsa.verify_batch(FAST, column([PUBLIC.to_bytes().hex()]), SIGNATURES[:1], b"")


def test_signatures_laid_end_to_end():
    signatures = manylane.Ragged(b"".join(SIGNATURES), offsets=offsets_of(SIGNATURES))
    assert list(PUBLIC.verify_batch(signatures, MESSAGES)) == [True] * len(MESSAGES)


@pytest.mark.parametrize(
    "call",
    [
        lambda key: slh_dsa.PrivateKey.from_bytes(key, FAST.encode()),
        lambda key: slh_dsa.verify_batch(key, [PUBLIC], SIGNATURES[:1], b""),
        lambda key: KEY.sign(b"", prehash=key),
        lambda key: KEY.sign(b"", backend=key),
        lambda key: manylane.new(key),
        lambda key: manylane.pipo.new(bytes(16), key),
    ],
)
def test_a_key_in_place_of_a_name_is_not_repeated(call):
    for key in (KEY.to_bytes().hex(), KEY.to_bytes()[:16].hex()):
        with pytest.raises((ValueError, manylane.BackendError)) as refusal:
            call(key)
        assert key[:8] not in str(refusal.value)


def test_the_manual(tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/slh-dsa.md").read_text()
    assert all(f"`{name}`" in page for name in slh_dsa.__all__)
    examples = "".join(re.findall(r"```pycon\n(.*?)```", page, re.DOTALL))
    monkeypatch.chdir(tmp_path)
    test = doctest.DocTestParser().get_doctest(examples, {}, "slh-dsa.md", None, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test)
    assert attempted > 0 == failed


def test_gpu_arrays_give_gpu_arrays(usable_backends):
    if "cuda" not in usable_backends:
        pytest.skip("back end cuda cannot run here")
    cupy = pytest.importorskip("cupy")
    rows = np.frombuffer(random_bytes(5 * 33), np.uint8).reshape(5, 33)
    messages = cupy.asarray(rows)
    signatures = KEY.sign_batch(messages, deterministic=True)
    assert rows_of(signatures.get()) == KEY.sign_batch(rows_of(rows), deterministic=True)
    signatures[3, 100] ^= 1
    assert PUBLIC.verify_batch(signatures, messages).get().tolist() == [1, 1, 1, 0, 1]
