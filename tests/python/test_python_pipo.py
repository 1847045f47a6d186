import copy
import subprocess

import manylane
import numpy
import pandas
import pyarrow
import pytest
from hypothesis import given
from hypothesis import strategies as st
from manylane import AuthenticationError, Ragged, pipo
from python_support import offsets_of, ragged_messages, random_bytes, rows_of

KEY, IV = random_bytes(16, "key"), random_bytes(8, "iv")
DATA = random_bytes(400)
PACKETS = ragged_messages(40, 90)
KEYS = [random_bytes(16 if i % 3 else 32, i) for i in range(40)]
NONCES = [random_bytes(i % 14, i) for i in range(40)]  # three are empty, under distinct keys


def eax(key=KEY, nonce=IV, **keywords):
    return pipo.new(key, "eax", nonce=nonce, **keywords)


def ctr():
    return pipo.new(KEY, "ctr", iv=IV)


def padded():
    return pipo.new(KEY, "cbc", iv=IV, padding="pkcs7")


def sealed_alone(key, nonce, packet, aad=b""):
    return b"".join(eax(key, nonce).update(aad).encrypt_and_digest(packet))


@pytest.mark.parametrize("bits", [128, 256])
@pytest.mark.parametrize("mode", ["ecb", "ctr", "cbc"])
def test_mode_vectors(mode, bits, vectors, backend):
    for vector in vectors(f"pipo-{bits}-{mode}")[::3]:
        padding = "pkcs7" if mode == "cbc" else None
        keywords = {"iv": vector.get("iv"), "padding": padding, "backend": backend}
        decrypt = pipo.new(vector["key"], mode, **keywords).decrypt
        if "reject" in vector:
            with pytest.raises(ValueError, match=r"padding|block|empty"):
                decrypt(vector["out"])
            continue
        assert pipo.new(vector["key"], mode, **keywords).encrypt(vector["msg"]) == vector["out"]
        assert decrypt(vector["out"]) == vector["msg"]


@pytest.mark.parametrize("bits", [128, 256])
def test_cmac_and_eax_vectors(bits, vectors):
    for vector in vectors(f"pipo-{bits}-cmac"):
        assert pipo.cmac(vector["key"], vector["msg"]) == vector["out"]
    for vector in vectors(f"pipo-{bits}-eax"):
        key, nonce, aad, out, tag = (
            vector[field] for field in ("key", "nonce", "aad", "out", "tag")
        )
        opener = eax(key, nonce, mac_len=len(tag)).update(aad)
        if "reject" in vector:
            with pytest.raises(AuthenticationError):
                opener.decrypt_and_verify(out, tag)
        else:
            assert opener.decrypt_and_verify(out, tag) == vector["msg"]
            sealer = eax(key, nonce, mac_len=len(tag)).update(aad)
            assert sealer.encrypt_and_digest(vector["msg"]) == (out, tag)
        opened = pipo.decrypt_batch([key], [nonce], [out + tag], aad=[aad], mac_len=len(tag))
        assert opened == [vector.get("msg")]


def test_ctr_and_cbc_are_the_standard_modes_over_ecb():
    block = pipo.new(KEY, "ECB").encrypt

    def xor(a, b):
        return bytes(x ^ y for x, y in zip(a, b, strict=True))

    counters = b"".join((i % 2**64).to_bytes(8, "big") for i in range(2**64 - 3, 2**64 + 47))
    assert pipo.new(KEY, "ctr", iv=counters[:8]).encrypt(DATA) == xor(DATA, block(counters))
    chained = pipo.new(KEY, "cbc", iv=IV).encrypt(DATA)
    assert chained == block(xor(DATA, IV + chained[:-8]))
    assert padded().encrypt(DATA[:13]) == pipo.new(KEY, "cbc", iv=IV).encrypt(DATA[:13] + b"\3" * 3)


@given(st.integers(0, 400), st.sampled_from(["ctr", "cbc", "eax"]))
def test_a_message_may_come_in_pieces(cut, mode):
    def make():
        return eax() if mode == "eax" else pipo.new(KEY, mode, iv=IV)

    cut -= cut % 8 if mode == "cbc" else 0
    whole, sender, receiver = make().encrypt(DATA), make(), make()
    assert sender.encrypt(DATA[:cut]) + sender.encrypt(DATA[cut:]) == whole
    assert receiver.decrypt(whole[:cut]) + receiver.decrypt(whole[cut:]) == DATA
    if mode == "eax":
        assert sender.digest() == sender.digest() == sealed_alone(KEY, IV, DATA)[-8:]
        receiver.hexverify(sender.hexdigest())


def test_seek_in_place_and_arrays():
    cipher, buffer = ctr(), bytearray(DATA)
    assert cipher.encrypt(buffer, output=buffer) is None
    assert buffer == ctr().encrypt(DATA)
    cipher.seek(13)
    assert cipher.decrypt(buffer[13:]) == DATA[13:]
    encrypted = ctr().encrypt(numpy.frombuffer(DATA, "uint32").reshape(10, 10))
    assert (encrypted.dtype, encrypted.shape, encrypted.tobytes()) == ("uint8", (400,), buffer)


def test_a_padded_cipher_encrypts_one_message():
    sender, receiver = padded(), padded()
    ciphertext = sender.encrypt(DATA)
    assert receiver.decrypt(ciphertext) == sender.decrypt(ciphertext) == DATA
    for cipher in (sender, receiver):
        with pytest.raises(ValueError, match="IV was already used"):
            cipher.encrypt(DATA)


def test_eax_ends_with_its_tag():
    cipher = eax()
    cipher.encrypt_and_digest(DATA)
    with pytest.raises(ValueError, match="ended"):
        cipher.encrypt_and_digest(DATA)


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_a_copy_is_independent_or_refused(duplicate):
    original = pipo.Cmac(KEY, b"a", mac_len=5)
    other = duplicate(original)
    other.update(b"b")
    assert original.digest() == pipo.cmac(KEY, b"a", mac_len=5)
    assert other.digest() == pipo.cmac(KEY, b"ab", mac_len=5)
    assert duplicate(pipo.new(KEY, "ecb")).encrypt(DATA) == pipo.new(KEY, "ecb").encrypt(DATA)
    for cipher in (ctr(), padded(), eax(), pipo.new(KEY, "cbc", iv=IV)):
        with pytest.raises(TypeError, match="IV or nonce again"):
            duplicate(cipher)


def test_an_array_of_one_integer_is_its_bytes_and_not_a_length():
    five = numpy.array(5, "uint64")
    assert pipo.new(KEY, "ctr", iv=five).iv == eax(nonce=five).nonce == five.tobytes()


@pytest.mark.parametrize(
    "keys",
    [
        {"keys": KEY},
        {"keys": [KEY, KEYS[1], bytearray(KEY)]},
        {"keys": [KEYS[1], KEY], "key_indices": [1, 0, 1]},
        {"keys": [KEY, KEYS[1], KEY], "key_indices": [2, 1, 0]},
    ],
)
def test_a_nonce_that_repeats_under_one_key_is_refused(keys, backend):
    batch = {"nonces": [b"n", b"m", b"n"], "backend": backend, **keys}
    with pytest.raises(ValueError, match="packet 2 repeats"):
        pipo.encrypt_batch(packets=PACKETS[:3], **batch)
    sealed = pipo.encrypt_batch(packets=PACKETS[:3], check_nonces=False, **batch)
    assert sealed[2] == sealed_alone(KEY, b"n", PACKETS[2])
    assert pipo.decrypt_batch(packets=sealed, **batch) == PACKETS[:3]


def test_a_nonce_may_repeat_under_other_keys():
    sealed = pipo.encrypt_batch(KEYS, [IV] * 40, PACKETS)
    assert sealed == list(map(sealed_alone, KEYS, [IV] * 40, PACKETS))


def test_a_wrong_key_leaves_a_packet_in_place():
    packet = numpy.array([bytearray(sealed_alone(KEY, IV, DATA))], "uint8")
    _, ok = pipo.decrypt_batch(KEY[::-1], [IV], packet, out=packet[:, :-8])
    assert (ok.tolist(), packet.tobytes()) == ([False], sealed_alone(KEY, IV, DATA))


def test_the_copy_of_keys_with_gaps_is_wiped(monkeypatch):
    copies, compact = [], manylane._arrays.compact
    monkeypatch.setattr(
        manylane._arrays, "compact", lambda *given: copies.append(compact(*given)) or copies[-1]
    )
    keys = numpy.frombuffer(DATA[:64], "uint8").reshape(2, 32)[:, ::2]
    nonces, texts = NONCES[:2], PACKETS[:2]
    assert pipo.encrypt_batch(keys, nonces, texts) == list(
        map(sealed_alone, rows_of(keys), nonces, texts)
    )
    pipo.encrypt_batch(keys, nonces, texts, key_indices=[1, 0])
    pipo.encrypt_batch(keys[0], nonces, texts)
    manylane.hash_batch("kmac128", texts, key=keys)
    manylane.pbkdf2_batch("sha3-256", keys, b"salt", 1)
    assert [bool(made.any()) for made in copies] == [False] * 5


def test_the_key_is_copied():
    key = bytearray(KEY)
    cipher = pipo.new(key, "ctr", iv=IV)
    key[:] = b""
    assert cipher.encrypt(DATA) == ctr().encrypt(DATA)


def test_streaming_cmac():
    mac = pipo.Cmac(KEY, DATA[:11], mac_len=4)
    mac.update(DATA[11:])
    mac.verify(pipo.cmac(KEY, DATA)[:4])
    for wrong in (pipo.cmac(KEY, DATA), pipo.cmac(KEY, b"", mac_len=4), b""):
        with pytest.raises(AuthenticationError):
            mac.verify(wrong)


def test_a_wrong_or_short_tag_releases_nothing():
    ciphertext, tag = eax().encrypt_and_digest(DATA)
    for wrong in (tag[::-1], tag[:1], b""):
        output = bytearray(len(DATA))
        with pytest.raises(AuthenticationError):
            eax().decrypt_and_verify(ciphertext, wrong, output=output)
        assert output == bytes(len(DATA))


def test_lists_of_packets(backend):
    aad = PACKETS[::-1]
    sealed = pipo.encrypt_batch(KEYS, NONCES, PACKETS, aad=aad, backend=backend)
    assert sealed == list(map(sealed_alone, KEYS, NONCES, PACKETS, aad))
    sealed[3], sealed[4], sealed[9] = sealed[3][::-1], b"short", b""
    opened = pipo.decrypt_batch(KEYS, NONCES, sealed, aad=aad, backend=backend)
    assert opened == [None if i in (3, 4, 9) else packet for i, packet in enumerate(PACKETS)]
    assert pipo.encrypt_batch([], [], []) == pipo.decrypt_batch([], [], []) == []


def test_a_table_of_keys():
    indices = [i * 7 % 5 for i in range(40)]
    expected = pipo.encrypt_batch([KEYS[i] for i in indices], NONCES, PACKETS)
    arrays = [numpy.array(indices, kind) for kind in ("u1", "i4", "u4", "i8", "u8")]
    columns = [
        *map(pyarrow.array, arrays),
        pyarrow.chunked_array([indices]),
        pandas.Series(indices),
    ]
    for form in (indices, *arrays, *columns):
        assert pipo.encrypt_batch(KEYS[:5], NONCES, PACKETS, key_indices=form) == expected
    wrong = [2**32 + indices[0], -1, 5, *indices[3:]]
    for form in (wrong, numpy.array(wrong)):
        opened = pipo.decrypt_batch(KEYS[:5], NONCES, expected, key_indices=form)
        assert opened == [None, None, None, *PACKETS[3:]]
        with pytest.raises(IndexError, match="key_indices"):
            pipo.encrypt_batch(KEYS[:5], NONCES, PACKETS, key_indices=form)


def test_arrays_and_columns_of_packets():
    table = numpy.frombuffer(DATA, "uint8").reshape(40, 10)
    out = numpy.empty((40, 14), "uint8")
    assert pipo.encrypt_batch(KEYS, NONCES, table, mac_len=4, out=out) is out
    assert rows_of(out) == [
        packet[:14] for packet in map(sealed_alone, KEYS, NONCES, rows_of(table))
    ]
    opened, ok = pipo.decrypt_batch(KEYS, NONCES, out, mac_len=4)
    assert (rows_of(opened), ok.tolist()) == (rows_of(table), [True] * 40)
    sealed = pipo.encrypt_batch(pyarrow.array(KEYS), NONCES, pyarrow.array(PACKETS))
    assert sealed == list(map(sealed_alone, KEYS, NONCES, PACKETS))


def test_ragged_packets_with_a_short_one():
    sealed = pipo.encrypt_batch(KEYS, NONCES, PACKETS)
    sealed[1] = b"abc"
    packets = Ragged(b"xx" + b"".join(sealed), numpy.array(offsets_of(sealed, 2), "uint32"))
    opened, ok = pipo.decrypt_batch(KEYS, NONCES, packets)
    expected = [PACKETS[0], b"", *PACKETS[2:]]
    assert opened.data.tobytes() == b"".join(expected)
    assert opened.offsets.tolist() == offsets_of(expected)
    assert ok.tolist() == [i != 1 for i in range(40)]


@pytest.mark.parametrize("size", [0, 1, 65536, 200_000])
def test_the_file_format(size, tmp_path, command):
    data, path, key_file = random_bytes(size), tmp_path / "file", tmp_path / "key"
    key_file.write_text(KEY.hex())
    decrypt = [command, "decrypt", "--key-file", key_file]
    assert subprocess.check_output(decrypt, input=pipo.encrypt(KEY, data)) == data
    path.write_bytes(data)
    pipo.encrypt_file(KEY, path, path)
    encrypted = path.read_bytes()
    assert pipo.decrypt(KEY, encrypted) == data
    for wrong_key, wrong_data in ((KEY[::-1], encrypted), (KEY, encrypted + b"x")):
        with pytest.raises(AuthenticationError):
            pipo.decrypt(wrong_key, wrong_data)
    with pytest.raises(AuthenticationError):
        pipo.decrypt_file(KEY[::-1], path, path)
    with path.open("rb") as source:
        pipo.decrypt_file(KEY, source.fileno(), tmp_path / "plain")
    assert (tmp_path / "plain").read_bytes() == data


def both_ways(cipher):
    cipher.decrypt(cipher.encrypt(bytes(8)))


ROWS = numpy.zeros((1, 4), "uint8")


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: pipo.new(bytes(24), "ecb"), ValueError, "key"),
        (lambda: pipo.new("k" * 16, "ecb"), TypeError, "key"),
        (lambda: pipo.new(KEY, "gcm"), ValueError, "gcm"),
        (lambda: pipo.new(KEY, 2), TypeError, "mode"),
        (lambda: pipo.new(KEY, "ctr"), ValueError, "iv="),
        (lambda: pipo.new(KEY, "ecb", iv=IV), ValueError, "takes none"),
        (lambda: pipo.new(KEY, "cbc", iv=bytes(16)), ValueError, "IV"),
        (lambda: pipo.new(KEY, "ctr", nonce=IV), ValueError, "nonce="),
        (lambda: pipo.new(KEY, "eax", iv=IV), ValueError, "nonce="),
        (lambda: pipo.new(KEY, "ctr", iv=IV, padding="pkcs7"), ValueError, "padding"),
        (lambda: pipo.new(KEY, "ecb").encrypt(bytes(9)), ValueError, "whole blocks"),
        (lambda: pipo.new(KEY, "cbc", iv=IV).decrypt(bytes(7)), ValueError, "whole blocks"),
        (lambda: pipo.new(KEY, "ecb").seek(0), TypeError, "ctr"),
        (lambda: ctr().seek(-1), ValueError, "offset"),
        (lambda: ctr().encrypt("text"), TypeError, "encode"),
        (lambda: ctr().encrypt(DATA, output=bytearray(399)), ValueError, "output"),
        (lambda: both_ways(ctr()), TypeError, "make another"),
        (lambda: both_ways(eax()), ValueError, "crypt"),
        (lambda: padded().decrypt(bytes(8)), AuthenticationError, "padding"),
        (lambda: padded().encrypt(DATA, output=bytearray(408)), ValueError, "output="),
        (lambda: eax(mac_len=9), ValueError, "mac_len"),
        (lambda: pipo.cmac(KEY, b"", mac_len=0), ValueError, "mac_len"),
        (lambda: pipo.cmac(b"", b""), ValueError, "key"),
        (lambda: pipo.encrypt_batch([b"short"], [IV], [b""]), ValueError, "key"),
        (lambda: pipo.encrypt_batch(KEYS, [IV], [b""]), ValueError, "keys has 40 rows"),
        (lambda: pipo.encrypt_batch(KEY, [], [b""]), ValueError, "nonces has 0 rows"),
        (lambda: pipo.encrypt_batch(KEY, IV, [b"", b""]), TypeError, "its own"),
        (lambda: pipo.encrypt_batch(KEY, numpy.arange(2), [b"", b""]), TypeError, "its own"),
        (lambda: pipo.encrypt_batch(KEYS, [IV], [b""], key_indices=[0, 1]), ValueError, "each"),
        (
            lambda: pipo.encrypt_batch(
                [KEY], [IV], [b""], key_indices=pyarrow.array([None], "int64")
            ),
            TypeError,
            "nulls",
        ),
        (lambda: pipo.encrypt_batch(KEY, [IV], [b""], out=bytearray(8)), ValueError, "out="),
        (lambda: pipo.encrypt_batch(KEY, [IV], pyarrow.nulls(1)), ValueError, "nulls"),
        (lambda: pipo.encrypt_batch(KEY, [IV], Ragged(b"", [0, 1 << 50])), ValueError, "offset"),
        (lambda: pipo.decrypt_batch(KEY, [IV], ROWS), ValueError, "too short"),
        (lambda: pipo.decrypt(KEY, DATA), manylane.FormatError, "encrypted"),
    ],
)
def test_refusals(call, error, words):
    with pytest.raises(error, match=words):
        call()
