"""save(), resume() and pickle, and their format as docs/formats.md defines it."""

import copy
import hashlib
import hmac
import pickle
from pathlib import Path

import manylane
import pytest
from python_support import random_bytes, run_script

FIXTURE = Path(__file__).parents[1] / "fixtures" / "saved-hash-v1.txt"
MESSAGE = bytes(j % 251 for j in range(20_000))
UNKEYED = [name for name in manylane.algorithms() if "mac" not in name]

# The fixture has a line for each: the name, the parameters, the size hashed and the size read.
STORED = [
    ("lsh-256-256", {}, 300, None),
    ("lsh-512-384", {}, 300, None),
    ("sha3-256", {}, 300, None),
    ("cshake128", {"custom": b"custom", "function_name": b"N", "length": 20}, 200, None),
    ("shake256", {}, 3, 150),
    ("tuplehash128", {"custom": b"custom"}, 200, None),
    ("kt128", {}, 100, None),
    ("kt256", {"custom": b"custom"}, 16_400, None),
    ("kt128", {}, 9000, 5),
    ("parallelhash128-b100", {"length": 40}, 750, None),
    ("keccak-li-h1-d3-b40", {}, 400, None),
]


def number(value):
    return value.to_bytes(8, "little")


def string(value):
    return number(len(value)) + value


def forged(name, size, body, *, length=32, custom=b"", function_name=b"", phase=0, version=1):
    head = string(b"manylane saved hash") + number(version) + string(name.encode()) + number(length)
    text = head + string(custom) + string(function_name) + number(size) + number(phase) + body
    return text + hashlib.sha3_256(text).digest()


def keccak_p(state, rounds):
    """FIPS 202, sections 3.2 and 3.3."""
    a = [int.from_bytes(state[i : i + 8], "little") for i in range(0, 200, 8)]
    turn = lambda word, by: (word << by % 64 | word >> -by % 64) % 2**64  # noqa: E731
    register = 1
    for index in range(24):
        constant = 0
        for j in range(7):
            constant |= (register & 1) << 2**j - 1
            register = (register << 1 ^ (register >> 7) * 0x71) % 256
        if index < 24 - rounds:
            continue
        c = [a[x] ^ a[x + 5] ^ a[x + 10] ^ a[x + 15] ^ a[x + 20] for x in range(5)]
        a = [a[i] ^ c[(i - 1) % 5] ^ turn(c[(i + 1) % 5], 1) for i in range(25)]
        b, x, y = a[:], 1, 0
        for t in range(24):
            word = turn(a[x + 5 * y], (t + 1) * (t + 2) // 2)
            x, y = y, (2 * x + 3 * y) % 5
            b[x + 5 * y] = word
        a = [
            b[y + x] ^ ~b[y + (x + 1) % 5] & b[y + (x + 2) % 5]
            for y in range(0, 25, 5)
            for x in range(5)
        ]
        a[0] ^= constant
    return b"".join(map(number, a))


def xor(state, block):
    return bytes(a ^ b for a, b in zip(state, block.ljust(200, b"\0"), strict=True))


def absorbed(data, rate, rounds=24):
    state = bytes(200)
    while len(data) >= rate:
        state, data = keccak_p(xor(state, data[:rate]), rounds), data[rate:]
    return state, data


def node(data, rate, rounds=24):
    state, tail = absorbed(data, rate, rounds)
    return state + string(tail)


def test_the_bytes_are_those_of_the_definition():
    assert manylane.sha3_256(MESSAGE[:300]).save() == forged(
        "sha3-256", 300, node(MESSAGE[:300], 136)
    )

    value = manylane.new("turboshake128-d0b", MESSAGE[8192:16384]).digest()
    final = node(MESSAGE[:8192] + number(3) + value, 168, 12)
    assert manylane.kt128(MESSAGE).save() == forged("kt128", 20_000, final + MESSAGE[16384:])

    header = b"\1\xa8\1\x60ParallelHash\1\0".ljust(168, b"\0") + b"\1\x64"
    values = b"".join(hashlib.shake_128(MESSAGE[i : i + 100]).digest(32) for i in (0, 100))
    name = "parallelhash128-b100"
    body = node(header + values, 168) + MESSAGE[200:250]
    assert manylane.new(name, MESSAGE[:250]).save() == forged(name, 250, body)

    blocks = [MESSAGE[:400][i : i + 40] for i in range(0, 400, 40)]
    leaves = b"".join(xor(*absorbed(b"".join(blocks[i::3]), 128)) for i in range(3))
    name = "keccak-li-h1-d3-b40"
    assert manylane.new(name, MESSAGE[:400]).save() == forged(name, 400, leaves)

    shake = manylane.shake128(b"abc")
    shake.read(168)
    state, _ = absorbed(b"abc\x1f".ljust(167, b"\0") + b"\x80", 168)
    assert shake.save() == forged("shake128", 3, state + number(168), phase=1)


def begun(name, parameters, size, read):
    hasher = manylane.new(name, MESSAGE[:size], **parameters)
    if read is not None:
        hasher.read(read)
    return hasher


def test_version_1_is_still_read_and_written():
    *lines, pickled = (bytes.fromhex(line) for line in FIXTURE.read_text().splitlines())
    for case, saved in zip(STORED, lines, strict=True):
        original, resumed = begun(*case), manylane.resume(saved)
        assert original.save() == saved
        if case[3] is not None:
            assert resumed.read(300) == original.read(300)
            continue
        original.update(MESSAGE)
        resumed.update(MESSAGE)
        assert resumed.digest() == original.digest()
    assert pickle.loads(pickled).digest() == hashlib.sha3_256(b"abc").digest()


@pytest.mark.parametrize("name", UNKEYED)
def test_pickle_keeps_everything(name):
    original = manylane.new(name, MESSAGE)
    resumed = pickle.loads(pickle.dumps(original))
    assert (resumed.name, resumed.digest_size) == (original.name, original.digest_size)
    assert resumed.message_size == len(MESSAGE)
    original.update(b"more")
    resumed.update(b"more")
    assert resumed.digest() == original.digest()


def test_another_process_and_back_end_go_on(tmp_path, usable_backends):
    data = random_bytes(1_300_001)
    saved = {manylane.kt128(data, backend=backend).save() for backend in usable_backends}
    assert len(saved) == 1
    (tmp_path / "saved").write_bytes(saved.pop())
    run_script(f"""
        import manylane, pathlib
        saved = pathlib.Path({str(tmp_path / "saved")!r}).read_bytes()
        hasher = manylane.resume(saved, backend="portable", threads=1)
        hasher.update(b"end")
        assert hasher.hexdigest() == {manylane.kt128(data + b"end").hexdigest()!r}
    """)


@pytest.mark.parametrize("name", ["kmac128", "hmac-lsh-256-256"])
def test_keyed_objects_can_be_copied_but_not_saved(name):
    mac = manylane.new(name, b"abc", key=b"")
    for save in (manylane.Hash.save, pickle.dumps):
        with pytest.raises(TypeError, match="as good as its key"):
            save(mac)
    assert copy.copy(mac).digest() == copy.deepcopy([mac])[0].digest() == mac.digest()


def test_any_damage_is_refused():
    saved = manylane.kt128(MESSAGE[:8200], custom=b"c").save()
    damaged = [saved + b"\n", saved * 2, saved.hex().encode()]
    for i in range(len(saved)):
        damaged += [saved[:i], saved[:i] + bytes([saved[i] ^ 1 << i % 8]) + saved[i + 1 :]]
    for text in damaged:
        with pytest.raises(manylane.FormatError, match="saved hash"):
            manylane.resume(text)


EMPTY = bytes(200) + string(b"")


@pytest.mark.parametrize(
    ("saved", "words"),
    [
        (forged("sha3-256", 0, EMPTY, version=2), "version 2"),
        (forged("sha4", 0, EMPTY), "unknown algorithm"),
        (forged("SHA3-256", 0, EMPTY), "not spelled out"),
        (forged("turboshake128", 0, EMPTY), "not spelled out"),
        (forged("sha3-256", 0, EMPTY, length=0), "not spelled out"),
        (forged("sha3-256", 0, EMPTY, length=31), "takes no length"),
        (forged("shake128", 0, EMPTY, length=2**63), "limit"),
        (forged("sha3-256", 0, EMPTY, custom=b"c"), "takes no custom"),
        (forged("kt128", 0, EMPTY, function_name=b"n"), "takes no function name"),
        (forged("kmac128", 0, EMPTY), "needs a key"),
        (forged("sha3-256", 1, EMPTY), "last block"),
        (forged("sha3-256", 136, bytes(200) + string(bytes(136))), "last block"),
        (forged("tuplehash128", 0, bytes(200) + string(bytes(168))), "last block"),
        (forged("sha3-256", 0, bytes(200) + number(2**64 - 1)), "not a whole"),
        (forged("sha3-256", 0, b"\1" + EMPTY[1:]), "state has changed"),
        (forged("sha3-256", 0, EMPTY + b"\0"), "bytes follow"),
        (forged("sha3-256", 136 << 56, EMPTY), r"2\^57"),
        (forged("sha3-256", 0, EMPTY, phase=1), "phase"),
        (forged("shake128", 0, EMPTY, phase=2), "phase"),
        (forged("shake128", 0, bytes(200) + number(169), phase=1), "position"),
        (forged("kt128", 8192, EMPTY), "last block"),
        (forged("kt128", 5, EMPTY + b"four"), "not a whole"),
        (forged("keccak-li-h20-d2-b8", 2**40, bytes(200)), "not a whole"),
        (forged("keccak-li-h1-d2-b8", 1, b"ab".ljust(200, b"\0")), "more than its share"),
        (
            forged("parallelhash128-b9", 0, manylane.new("parallelhash128-b8").save()[-242:-32]),
            "another block size",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_right_checksum_does_not_excuse_a_contradiction(saved, words):
    with pytest.raises(manylane.FormatError, match=words):
        manylane.resume(saved)


def test_wrong_arguments():
    with pytest.raises(ValueError, match="256 MiB"):
        manylane.resume(bytes(2**28 + 1))
    with pytest.raises(TypeError, match="saved"):
        manylane.resume("text")
    with pytest.raises(ValueError, match="avx3"):
        manylane.resume(manylane.sha3_256().save(), backend="avx3")


@pytest.mark.parametrize("make", [manylane.sha3_256, lambda: manylane.new("lsh-512-512")])
def test_pythons_hmac_keeps_its_key(make):
    mac = hmac.new(b"key", b"message", make)
    for secret in mac, mac.copy(), copy.deepcopy(mac):
        with pytest.raises(TypeError, match="gives its key away"):
            pickle.dumps(secret)
    plain = make()
    plain.update(bytes(plain.block_size))
    assert pickle.loads(pickle.dumps(plain)).digest() == plain.digest()
