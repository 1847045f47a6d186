"""HKDF, KBKDF and the generators, against models over hashlib and against OpenSSL."""

import copy
import hmac
import pickle
import subprocess
from concurrent.futures import ThreadPoolExecutor

import manylane
import numpy
import pandas
import pyarrow
import pytest
from hypothesis import given
from hypothesis import strategies as st
from manylane import HashDrbg, HmacDrbg, Ragged
from python_support import offsets_of, ragged_messages, random_bytes, rows_of, run_script

NAME = "sha3-256"
KEY = bytes(range(32))
INFOS = ragged_messages(40, 200)
KEYS = [random_bytes(32, i) for i in range(40)]
GENERATORS = pytest.mark.parametrize("generator", [HashDrbg, HmacDrbg])


def mac(key, message):
    return hmac.digest(key, message, "sha3_256")


def hkdf_model(key, length, info=b"", salt=b"", expand_only=False):
    uniform, block, output = key if expand_only else mac(salt, key), b"", b""
    while len(output) < length:
        block = mac(uniform, block + info + bytes([len(output) // 32 + 1]))
        output += block
    return output[:length]


def kbkdf_model(key, length, context=b"", label=b"", counter_size=4, length_size=4):
    fixed = label + b"\0" + context + (8 * length).to_bytes(length_size, "big")
    counters = (i.to_bytes(counter_size, "big") for i in range(1, length // 32 + 2))
    return b"".join(mac(key, counter + fixed) for counter in counters)[:length]


@pytest.fixture(params=["hkdf", "kbkdf"])
def kdf(request):
    """The batch call and its model, which both take (key, length, info)."""
    call = getattr(manylane, f"{request.param}_batch")
    info, model = ("info", hkdf_model) if request.param == "hkdf" else ("context", kbkdf_model)
    return lambda key, length, rows, **more: call(NAME, key, length, **{info: rows}, **more), model


strings = st.binary(max_size=300)
secrets = st.binary(min_size=1, max_size=300)


@given(secrets, st.integers(1, 200), strings, strings)
def test_hkdf_matches_its_model(key, length, info, salt):
    derived = manylane.hkdf(NAME, key, length, salt=salt, info=info)
    assert derived == hkdf_model(key, length, info, salt)
    assert manylane.hkdf(NAME, mac(salt, key), length, info=info, expand_only=True) == derived


@given(secrets, st.integers(1, 700), strings, strings, st.integers(1, 4), st.integers(2, 8))
def test_kbkdf_matches_its_model(key, length, context, label, counter_size, length_size):
    sizes = {"counter_size": counter_size, "length_size": length_size}
    derived = manylane.kbkdf(NAME, key, length, label=label, context=context, **sizes)
    assert derived == kbkdf_model(key, length, context, label, **sizes)
    fixed = label + b"\0" + context + (8 * length).to_bytes(length_size, "big")
    assert manylane.kbkdf(NAME, key, length, context=fixed, raw=True, **sizes) == derived


def test_known_answers(backend):
    choice = {"backend": backend, "threads": 1}
    results = [
        manylane.hkdf(NAME, KEY, 16, info=b"abc", **choice),
        manylane.kbkdf(NAME, KEY, 16, label=b"abc", **choice),
        HashDrbg(NAME, KEY, KEY[:16], **choice).generate(16),
        HmacDrbg(NAME, KEY, KEY[:16], **choice).generate(16),
    ]
    assert [result.hex() for result in results] == [
        "8949baec8ff9b8bc44f2ab1cee4aee8e",
        "ebbae0a329340576fa407aeddddea36d",
        "1411f8dc3c769119b1c7976a6e7e7799",
        "c23a72a833d0344f19dfa0ad199b6655",
    ]


@pytest.mark.parametrize("name", ["sha3-224", "sha3-512"])
def test_openssl_derives_the_same_keys(name, openssl35):
    salt, info = random_bytes(150), random_bytes(90)

    def openssl(kdf, *more):
        command = [openssl35, "kdf", "-binary", "-keylen", "333"]
        for option in [f"hexkey:{KEY.hex()}", f"hexsalt:{salt.hex()}", f"hexinfo:{info.hex()}"]:
            command += ["-kdfopt", option]
        return subprocess.check_output([*command, "-digest", name, *more, kdf])

    assert manylane.hkdf(name, KEY, 333, salt=salt, info=info) == openssl("HKDF")
    derived = manylane.kbkdf(name, KEY, 333, label=salt, context=info)
    assert derived == openssl("KBKDF", "-mac", "HMAC")


def test_one_master_key_with_every_form_of_batch(kdf, backend):
    derive, model = kdf
    expected = [model(KEY, 40, info) for info in INFOS]
    assert derive(KEY, 40, INFOS, backend=backend) == expected
    assert derive(KEY, 40, tuple(INFOS), hex=True) == [key.hex() for key in expected]
    assert rows_of(derive(KEY, 40, Ragged(b"".join(INFOS), offsets_of(INFOS)))) == expected
    assert derive(KEY, 40, pyarrow.chunked_array([INFOS[:7], INFOS[7:]])).to_pylist() == expected
    assert derive(KEY, 40, []) == []

    numbers = numpy.arange(9, dtype=">u8").reshape(-1, 1)
    out = numpy.zeros((9, 16), "uint8")
    assert derive(numpy.frombuffer(KEY, "uint8"), 16, numbers, out=out) is out
    assert rows_of(out) == [model(KEY, 16, i.to_bytes(8, "big")) for i in range(9)]

    names = ["pump", None, "계량기", "pump"]
    expected = [name and model(KEY, 16, name.encode()) for name in names]
    assert derive(KEY, 16, pyarrow.array(names).dictionary_encode()).to_pylist() == expected
    assert derive(KEY, 16, pandas.Series(names, dtype=object)).tolist() == expected


def test_a_key_for_each_row(kdf, backend):
    derive, model = kdf
    expected = [model(key, 33, info) for key, info in zip(KEYS, INFOS, strict=True)]
    assert derive(KEYS, 33, INFOS, backend=backend) == expected
    table = numpy.frombuffer(b"".join(KEYS), "uint8").reshape(-1, 32)
    assert rows_of(derive(table, 33, b"one")) == [model(key, 33, b"one") for key in KEYS]
    twins = pyarrow.array(["a", "a"]).dictionary_encode()
    assert derive(KEYS[:2], 8, twins).to_pylist() == [model(key, 8, b"a") for key in KEYS[:2]]


def test_batches_take_the_other_parameters():
    derived = manylane.hkdf_batch(NAME, KEY, 8, salt=INFOS, info=b"i")
    assert derived == [hkdf_model(KEY, 8, b"i", salt) for salt in INFOS]
    derived = manylane.hkdf_batch(NAME, KEY, 8, info=INFOS, expand_only=True)
    assert derived == [hkdf_model(KEY, 8, info, expand_only=True) for info in INFOS]
    more = {"label": bytearray(b"label"), "counter_size": 1, "length_size": 2}
    derived = manylane.kbkdf_batch(NAME, KEY, 8, context=INFOS, **more)
    assert derived == [kbkdf_model(KEY, 8, info, **more) for info in INFOS]


@pytest.mark.parametrize("key_each", [False, True])
def test_cupy_arrays(kdf, usable_backends, key_each):
    if "cuda" not in usable_backends:
        pytest.skip("back end cuda cannot run here")
    cupy = pytest.importorskip("cupy")
    derive, model = kdf
    table = cupy.asarray(numpy.frombuffer(b"".join(KEYS), "uint8").reshape(-1, 32))
    derived = derive(table if key_each else KEY, 70, table[:, :9])
    assert rows_of(derived.get()) == [model(k if key_each else KEY, 70, k[:9]) for k in KEYS]


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: manylane.hkdf(NAME, KEY, 8161), ValueError, "at most 8160 bytes"),
        (lambda: manylane.hkdf_batch(NAME, KEYS, 2**60), ValueError, "at most 8160 bytes"),
        (lambda: manylane.kbkdf(NAME, KEY, 2**61 + 1), ValueError, "counter_size of 4"),
        (lambda: manylane.kbkdf(NAME, KEY, 32, length_size=1), ValueError, "at most 31 bytes"),
        (lambda: manylane.kbkdf(NAME, KEY, 8, counter_size=0), ValueError, "counter_size must"),
        (lambda: manylane.kbkdf(NAME, KEY, 8, length_size=0), ValueError, "length_size must"),
        (lambda: manylane.hkdf(NAME, KEY, 0), ValueError, "length must be at least 1"),
        (lambda: manylane.hkdf("shake128", KEY, 8), ValueError, "an LSH or SHA-3 hash"),
        (lambda: manylane.hkdf(NAME, KEY.hex(), 8), TypeError, "key"),
        (lambda: manylane.kbkdf(NAME, KEY, 8, context="text"), TypeError, "context"),
        (lambda: manylane.hkdf(NAME, KEY[:31], 8, expand_only=True), ValueError, "needs 32"),
        (lambda: manylane.hkdf(NAME, KEY, 8, salt=b"s", expand_only=True), ValueError, "salt"),
        (lambda: manylane.hkdf_batch(NAME, KEY, 8, info=b"i"), TypeError, "must be a batch"),
        (lambda: manylane.hkdf_batch(NAME, KEYS[:1], 8, info=INFOS), ValueError, "key has 1 rows"),
        (lambda: manylane.hkdf_batch(NAME, KEY, 8, info=numpy.arange(4)), TypeError, "1-D array"),
        (lambda: manylane.kbkdf_batch(NAME, KEYS, 8, label=INFOS), TypeError, "one label"),
        (lambda: HashDrbg(NAME, b""), ValueError, "entropy has 0 bytes"),
        (lambda: HmacDrbg(NAME, KEY), ValueError, "needs a nonce"),
        (lambda: HmacDrbg(NAME).reseed(KEY[:31]), ValueError, "at least 32"),
        (lambda: HashDrbg(NAME).generate(-1), ValueError, "length must be at least 0"),
    ],
)
def test_mistakes_are_named(call, error, words):
    with pytest.raises(error, match=words):
        call()


@GENERATORS
@pytest.mark.parametrize("name", ["lsh-512-256", "sha3-384"])
def test_generator_vectors(generator, name, vectors):
    kind = "hash" if generator is HashDrbg else "hmac"
    for vector in vectors(f"{kind}-drbg-{name}"):
        drbg = generator(name, vector["entropy"], vector["nonce"], vector["personal"])
        for step, *inputs in zip(
            vector["steps"], vector["entropies"], vector["extras"], strict=True
        ):
            entropy, extra = map(bytes.fromhex, inputs)
            if step == "reseed":
                drbg.reseed(entropy, extra)
            else:
                last = drbg.generate(len(vector["out"]), extra)
        assert last == vector["out"]


@GENERATORS
def test_every_input_of_a_generator_counts(generator):
    def draw(*seed, reseed=None, extra=b""):
        drbg = generator(NAME, *seed)
        if reseed is not None:
            drbg.reseed(*reseed)
        return drbg.generate(16, extra)

    seed = KEY, b"nonce"
    assert draw(*seed) == draw(*seed, b"")
    results = [draw(), draw(), draw(*seed), draw(KEY, b"other"), draw(*seed, b"personal")]
    results += [draw(*seed, reseed=inputs) for inputs in [(), (), (KEY,), (KEY, b"extra")]]
    assert len({*results, draw(*seed, extra=b"extra")}) == 10


@GENERATORS
@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, pickle.dumps])
def test_a_generator_cannot_be_copied(generator, duplicate):
    with pytest.raises(TypeError, match="would repeat its bytes"):
        duplicate(generator(NAME))


@GENERATORS
def test_threads_share_one_sequence(generator):
    shared, alone = generator(NAME, KEY, b"n"), generator(NAME, KEY, b"n")
    with ThreadPoolExecutor(4) as pool:
        drawn = set(pool.map(shared.generate, [3000] * 200))
    assert drawn == {alone.generate(3000) for _ in range(200)}


@GENERATORS
def test_forked_children_get_bytes_of_their_own_while_a_thread_draws(generator):
    script = """
        import os, signal, sys, threading, warnings, manylane
        warnings.simplefilter("ignore")
        busy, idle = (getattr(manylane, sys.argv[1])("sha3-256", bytes(48)) for _ in range(2))
        def draw():
            while True:
                busy.generate(1 << 20)
        threading.Thread(target=draw, daemon=True).start()
        for _ in range(5):
            if os.fork() == 0:
                signal.alarm(30)
                print(busy.generate(16).hex(), idle.generate(16).hex(), flush=True)
                os._exit(0)
            assert os.wait()[1] == 0
        print(idle.generate(16).hex())
    """
    drawn = run_script(script, generator.__name__).split()
    assert len(set(drawn)) == 11
    assert drawn[-1] == generator(NAME, bytes(48)).generate(16).hex()


@pytest.mark.parametrize("derive", [manylane.hkdf_batch, manylane.kbkdf_batch])
def test_keys_that_are_empty_or_text_are_refused(derive):
    with pytest.raises(ValueError, match="key 1 has 0 bytes"):
        derive("sha3-256", [b"k", b""], 16)
    with pytest.raises(TypeError, match="key holds text"):
        derive("sha3-256", pyarrow.array(["00ff"]), 16)
