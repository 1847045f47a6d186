"""Arguments that would give a plausible but wrong result are refused, in every call."""

import hashlib
import pickle

import manylane
import numpy
import pandas
import pytest
from manylane import merkle, pipo, slh_dsa

KEY = bytes(range(16))
ROWS = pandas.Series([bytes([i]) * 16 for i in range(3)])
SIGNER = slh_dsa.generate("slh-dsa-shake-128f")

PAIRINGS = {
    "prefix": lambda other: manylane.hash_batch("sha3-256", ROWS, prefix=other),
    "key": lambda other: manylane.hash_batch("kmac128", ROWS, key=other),
    "salts": lambda other: manylane.pbkdf2_batch("sha3-256", ROWS, other, 1),
    "info": lambda other: manylane.hkdf_batch("sha3-256", ROWS, 16, info=other),
    "context": lambda other: manylane.kbkdf_batch("sha3-256", ROWS, 16, context=other),
    "nonces": lambda other: pipo.encrypt_batch(KEY, other, ROWS),
    "aad": lambda other: pipo.decrypt_batch(KEY, list(ROWS), ROWS, aad=other),
    "keys": lambda other: pipo.cmac_batch(other, ROWS),
    "tags": lambda other: pipo.verify_cmac_batch(KEY, ROWS, other),
    "signatures": lambda other: SIGNER.public_key().verify_batch(other, ROWS),
    "public_keys": lambda other: slh_dsa.verify_batch(SIGNER.name, other, ROWS, list(ROWS)),
    "column 1": lambda other: [merkle.StandardTree({0: ROWS, 1: other}, ["bytes16"] * 2).root],
}


@pytest.mark.parametrize("name", PAIRINGS)
def test_series_are_paired_only_if_their_indexes_agree(name):
    call = PAIRINGS[name]
    with pytest.raises(ValueError, match=f"{name} .*have different indexes"):
        call(ROWS[::-1])
    assert list(call(ROWS.copy())) == list(call(list(ROWS)))
    assert list(call(ROWS[::-1].array)) == list(call(list(ROWS)[::-1]))


def test_a_table_of_keys_has_an_index_of_its_own():
    senders = pandas.Series([2, 0, 2])
    tags = pipo.cmac_batch(ROWS[::-1], ROWS, key_indices=senders)
    assert list(tags) == pipo.cmac_batch([ROWS[0], ROWS[2], ROWS[0]], list(ROWS))
    with pytest.raises(ValueError, match="key_indices have different indexes"):
        pipo.cmac_batch(ROWS, ROWS, key_indices=senders[::-1])


@pytest.mark.parametrize("number", [numpy.float64("nan"), numpy.uint64(7), numpy.bool_(1)], ids=str)
def test_a_numpy_scalar_is_no_byte_string(number):
    for call in (
        lambda: manylane.kmac256(b"", key=number),
        lambda: manylane.hkdf("sha3-256", number, 16),
        lambda: manylane.kbkdf("sha3-256", KEY, 16, context=number),
        lambda: manylane.kbkdf_batch("sha3-256", number, 16, context=ROWS),
        lambda: manylane.hash_rows("kmac256", ROWS.to_frame(), key=number),
        lambda: manylane.hash_batch("sha3-256", [b"a", number]),
        lambda: manylane.hash_batch("sha3-256", ROWS, prefix=number),
        lambda: pipo.new(KEY, "eax", nonce=number),
    ):
        with pytest.raises(TypeError, match="must be bytes-like, not"):
            call()
    assert manylane.sha3_256(number).digest() == hashlib.sha3_256(number).digest()


def test_nonces_in_hex_do_not_pass_for_forgeries():
    sealed = pipo.encrypt_batch(KEY, ROWS, ROWS)
    with pytest.raises(TypeError, match="nonces holds text"):
        pipo.decrypt_batch(KEY, ROWS.map(bytes.hex), sealed)


def test_pipo_objects_say_why_they_are_not_pickled():
    for keyed in pipo.Cmac(KEY), pipo.new(KEY, "ecb"), pipo.new(KEY, "eax", nonce=KEY):
        with pytest.raises(TypeError, match="holds its key"):
            pickle.dumps(keyed)
