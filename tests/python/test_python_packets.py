"""Batches of CTR and CMAC, and the mode vectors of the manual."""

import re
from pathlib import Path

import numpy
import pyarrow
import pytest
from manylane import Ragged, pipo
from python_support import offsets_of, ragged_messages, random_bytes, rows_of

PACKETS = ragged_messages(40, 90)
KEYS = [random_bytes(16 if i % 3 else 32, i) for i in range(40)]
IVS = [random_bytes(8, i) for i in range(40)]
TABLE = numpy.frombuffer(random_bytes(40 * 44), "uint8").reshape(40, 44)


def ctr_each(keys, ivs, packets):
    rows = zip(keys, ivs, packets, strict=True)
    return [pipo.new(key, "ctr", iv=iv).encrypt(packet) for key, iv, packet in rows]


def cmac_each(keys, messages, mac_len=8):
    return [pipo.cmac(key, text, mac_len=mac_len) for key, text in zip(keys, messages, strict=True)]


def test_ctr_of_lists_and_ragged_arrays(backend):
    expected = ctr_each(KEYS, IVS, PACKETS)
    assert pipo.encrypt_batch(KEYS, IVS, PACKETS, mode="ctr", backend=backend) == expected
    assert pipo.decrypt_batch(KEYS, IVS, expected, mode="CTR", backend=backend) == PACKETS
    ragged = Ragged(b"".join(PACKETS), offsets_of(PACKETS))
    data, offsets = pipo.encrypt_batch(KEYS, IVS, ragged, mode="ctr")
    assert (data.tobytes(), list(offsets)) == (b"".join(expected), ragged.offsets)
    assert pipo.encrypt_batch([], [], [], mode="ctr") == []


def test_ctr_in_place_with_a_table_of_keys():
    indices = [i % 7 for i in range(40)]
    text = TABLE.copy()
    call = {"mode": "ctr", "key_indices": indices, "out": text}
    pipo.encrypt_batch(KEYS[:7], IVS, text, **call)
    assert rows_of(text) == ctr_each([KEYS[i] for i in indices], IVS, rows_of(TABLE))
    _, ok = pipo.decrypt_batch(KEYS[:6], IVS, text, **call)
    assert ok.tolist() == [index != 6 for index in indices] == (text == TABLE).all(1).tolist()
    with pytest.raises(IndexError):
        pipo.encrypt_batch(KEYS[:6], IVS, text, **call)


def test_numbering_the_packets_repeats_their_counters():
    numbers = [i.to_bytes(8, "big") for i in range(40)]
    with pytest.raises(ValueError, match="packet 1 repeats the key and a counter"):
        pipo.encrypt_batch(KEYS[0], numbers, TABLE, mode="ctr")
    unchecked = pipo.encrypt_batch(KEYS[0], numbers, TABLE, mode="ctr", check_nonces=False)
    assert rows_of(unchecked) == ctr_each([KEYS[0]] * 40, numbers, rows_of(TABLE))
    for keys, packets in [(KEYS, TABLE), (KEYS[0], TABLE[:, :8])]:
        assert pipo.encrypt_batch(keys, numbers, packets, mode="ctr").shape == packets.shape


@pytest.mark.parametrize("mac_len", [1, 4, 8])
def test_cmac_of_lists(backend, mac_len):
    choice = {"mac_len": mac_len, "backend": backend}
    tags = pipo.cmac_batch(KEYS, PACKETS, **choice)
    assert tags == cmac_each(KEYS, PACKETS, mac_len)
    tags[:3] = b"", tags[1] + b"\0", bytes([tags[2][0] ^ 1]) + tags[2][1:]
    assert pipo.verify_cmac_batch(KEYS, PACKETS, tags, **choice) == [False] * 3 + [True] * 37


def test_cmac_of_arrays_and_columns():
    keys = numpy.frombuffer(random_bytes(40 * 16), "uint8").reshape(40, 16)
    tags = pipo.cmac_batch(keys, TABLE)
    assert rows_of(tags) == cmac_each(rows_of(keys), rows_of(TABLE))
    received = numpy.hstack([TABLE, tags])
    received[5, 3] ^= 1
    ok = pipo.verify_cmac_batch(
        keys[:39], received[:, :-8], received[:, -8:], key_indices=range(40)
    )
    assert (ok.dtype, numpy.flatnonzero(~ok).tolist()) == (bool, [5, 39])
    with pytest.raises(IndexError):
        pipo.cmac_batch(keys[:39], TABLE, key_indices=range(40))

    column = pyarrow.array(["a", None, "a"]).dictionary_encode()
    first, _, last = cmac_each(KEYS[:3], [b"a"] * 3)
    assert pipo.cmac_batch(KEYS[:3], column, hex=True).to_pylist() == [
        first.hex(),
        None,
        last.hex(),
    ]
    assert pipo.cmac_batch(KEYS[0], []) == pipo.verify_cmac_batch(KEYS[0], [], []) == []


def test_cupy_arrays(usable_backends):
    if "cuda" not in usable_backends:
        pytest.skip("back end cuda cannot run here")
    table = pytest.importorskip("cupy").asarray(TABLE)
    keys, ivs = table[:, :16], table[:, 16:24]
    host_keys, host_ivs = rows_of(keys.get()), rows_of(ivs.get())
    encrypted = pipo.encrypt_batch(keys, ivs, table, mode="ctr")
    assert rows_of(encrypted.get()) == ctr_each(host_keys, host_ivs, rows_of(TABLE))
    tags = pipo.cmac_batch(keys, table)
    assert rows_of(tags.get()) == cmac_each(host_keys, rows_of(TABLE))
    tags[7, 0] ^= 1
    assert numpy.flatnonzero(~pipo.verify_cmac_batch(keys, table, tags).get()).tolist() == [7]


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: pipo.encrypt_batch(KEYS, IVS, PACKETS, mode="cbc"), ValueError, '"eax" or "ctr"'),
        (lambda: pipo.decrypt_batch(KEYS, IVS, PACKETS, mode="ctr", aad=b"a"), ValueError, "aad="),
        (
            lambda: pipo.encrypt_batch(KEYS, IVS, TABLE, mode="ctr", mac_len=8),
            ValueError,
            "mac_len",
        ),
        (lambda: pipo.encrypt_batch(KEYS, KEYS, PACKETS, mode="ctr"), ValueError, "counter has 8"),
        (lambda: pipo.encrypt_batch(KEYS, IVS[0], PACKETS, mode="ctr"), TypeError, "its own"),
        (lambda: pipo.cmac_batch(IVS, PACKETS), ValueError, "key 0 has 8 bytes"),
        (lambda: pipo.verify_cmac_batch(KEYS, PACKETS, IVS[1:]), ValueError, "39 for 40"),
        (lambda: pipo.verify_cmac_batch(KEYS[0], [b""], pyarrow.array(["00"])), TypeError, "hex"),
    ],
)
def test_mistakes_are_named(call, error, words):
    with pytest.raises(error, match=words):
        call()


@pytest.mark.parametrize(
    "make",
    [
        pyarrow.array,
        lambda values: pyarrow.chunked_array([values]).dictionary_encode(),
        lambda values: numpy.array(values, object),
        lambda values: pytest.importorskip("pandas").Series(values),
        lambda values: pytest.importorskip("pandas").Categorical(values),
        lambda values: pytest.importorskip("polars").Series(values),
    ],
)
def test_a_column_of_hex_is_no_key_and_no_ciphertext(make):
    """The 32 digits of a short key would pass for a long one."""
    key = bytes(range(16))
    binary, digits = make([key]), make([key.hex()])
    assert pipo.cmac_batch(binary, [b"a"]) == [pipo.cmac(key, b"a")]
    for indices in None, [0]:
        with pytest.raises(TypeError, match="keys holds text"):
            pipo.cmac_batch(digits, [b"a"], key_indices=indices)
        with pytest.raises(TypeError, match="keys holds text"):
            pipo.encrypt_batch(digits, IVS[:1], [b"a"], key_indices=indices)
    with pytest.raises(TypeError, match="packets holds text"):
        pipo.decrypt_batch(key, IVS[:1], digits, mode="ctr")


def test_the_mode_vectors_of_the_manual():
    page = (Path(__file__).parents[2] / "docs/pipo.md").read_text("utf-8")
    section = page.split("## Test vectors")[1].split("\n## ")[0]
    inputs = dict(re.findall(r"^\| ([\w ]+) \| `(\w+)` \|$", section, re.MULTILINE))
    key, iv, aad, message = map(bytes.fromhex, inputs.values())
    modes = {
        "ECB": lambda key, text: pipo.new(key, "ecb").encrypt(text),
        "CTR": lambda key, text: pipo.new(key, "ctr", iv=iv).encrypt(text),
        "CBC": lambda key, text: pipo.new(key, "cbc", iv=iv, padding="pkcs7").encrypt(text),
        "CMAC": pipo.cmac,
        "EAX": lambda key, text: pipo.encrypt_batch(key, [iv], [text], aad=aad)[0],
    }
    rows = re.findall(r"^\| (\w+) \| (\d+) \| `([\w ]+)` \| `([\w ]+)` \|$", section, re.MULTILINE)
    assert {row[0] for row in rows} == set(modes)
    assert section.count("`") == 2 * (len(inputs) + 2 * len(rows))
    for mode, size, *listed in rows:
        results = [modes[mode](key[:key_size], message[: int(size)]) for key_size in (16, 32)]
        assert results == [bytes.fromhex(result) for result in listed], (mode, size)
