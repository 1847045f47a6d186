"""PyTorch, CuPy and JAX arrays, on the host and on the GPU."""

import hashlib
import hmac

import manylane
import numpy
import pytest
from array_libraries import Library
from manylane import pipo
from manylane._places import Place
from python_support import hex_each, offsets_of, ragged_messages, random_bytes, rows_of, sha3_each

MESSAGES = ragged_messages()
TABLE = numpy.frombuffer(random_bytes(300 * 48), numpy.uint8).reshape(300, 48)
EXPECTED = sha3_each(rows_of(TABLE))
KEY, IV = random_bytes(16), random_bytes(8)
SPIN_CYCLES = 400_000_000  # long enough for work on any other stream to overtake


def sha3(*arguments, **keywords):
    return manylane.hash_batch("sha3-256", *arguments, **keywords)


@pytest.fixture
def torch_gpu():
    return Library("torch", True)


@pytest.fixture
def cupy_gpu():
    return Library("cupy", True)


@pytest.mark.parametrize(
    "select",
    [
        lambda table: table,
        lambda table: table[3::2, 1:38],
        lambda table: table[:, ::2],
        lambda table: table.T,
        lambda table: table[:0],
        lambda table: table[:, :0],
        lambda table: table.reshape(30, 10, 48),
        lambda table: table > 99,
    ],
)
def test_rows(library, select):
    digests = library.get(sha3(select(library.put(TABLE))))
    assert (digests.shape, digests.dtype) == ((len(select(TABLE)), 32), numpy.uint8)
    assert rows_of(digests) == sha3_each(rows_of(select(TABLE)))


def test_wider_elements_and_hex(library):
    assert rows_of(library.get(sha3(library.put(TABLE.view("int32"))))) == EXPECTED
    digits = library.get(sha3(library.put(TABLE), hex=True))
    assert [row.decode() for row in rows_of(digits)] == hex_each(EXPECTED)


def test_offsets_from_the_device_or_the_host(library):
    data, offsets = library.put(b"".join(MESSAGES)), numpy.array(offsets_of(MESSAGES))
    on_device = [library.put(offsets.astype(kind)) for kind in ("int64", "int32", "int16")]
    for form in (*on_device, offsets, offsets.tolist()):
        assert rows_of(library.get(sha3(data, offsets=form))) == sha3_each(MESSAGES)
    for wrong in (library.put([0, 9, 3]), library.put([0, 10**6]), [0, 2**32 + 1]):
        with pytest.raises(ValueError, match="offset"):
            sha3(data, offsets=wrong)


def test_prefixes_from_the_device_or_the_host(library):
    for salt in (b"salt", random_bytes(300)):
        digests = library.get(sha3(library.put(TABLE), prefix=salt))
        assert rows_of(digests) == sha3_each(salt + row for row in rows_of(TABLE))
    digests = library.get(sha3(library.put(TABLE[:, 9:]), prefix=library.put(TABLE[:, :9])))
    assert rows_of(digests) == EXPECTED


def test_out(library):
    out = library.put(numpy.zeros((300, 32), numpy.uint8))
    if library.name == "jax":
        with pytest.raises(TypeError, match="read-only"):
            sha3(library.put(TABLE), out=out)
    else:
        assert sha3(library.put(TABLE), out=out) is out
        assert rows_of(library.get(out)) == EXPECTED


def test_results_do_not_share_memory(library):
    first, second = sha3(library.put(TABLE)), sha3(library.put(TABLE[::-1]))
    assert rows_of(library.get(first)) == rows_of(library.get(second))[::-1] == EXPECTED


def test_keys_trees_and_pbkdf2(library):
    table = library.put(TABLE)
    tags = manylane.hash_batch("hmac-sha3-256", table, key=KEY)
    assert rows_of(library.get(tags)) == [hmac.digest(KEY, row, "sha3_256") for row in TABLE]
    tags = manylane.hash_batch("hmac-sha3-256", table, key=table[:, :20])
    expected = [hmac.digest(row[:20], row, "sha3_256") for row in rows_of(TABLE)]
    assert rows_of(library.get(tags)) == expected
    for name in ("kt128", "keccak-li", "lsh-512-512"):
        digests = manylane.hash_batch(name, table.reshape(1, -1))
        assert rows_of(library.get(digests)) == [manylane.new(name, TABLE, backend="cpu").digest()]
    keys = manylane.pbkdf2_batch("sha3-256", table, b"salt", 3)
    expected = [hashlib.pbkdf2_hmac("sha3_256", row, b"salt", 3) for row in TABLE]
    assert rows_of(library.get(keys)) == expected


@pytest.mark.parametrize(
    ("mode", "keywords"),
    [
        ("ecb", {}),
        ("ctr", {"iv": IV}),
        ("cbc", {"iv": IV}),
        ("cbc", {"iv": IV, "padding": "pkcs7"}),
    ],
)
def test_pipo_modes(library, mode, keywords):
    expected = pipo.new(KEY, mode, backend="cpu", **keywords).encrypt(TABLE.tobytes())
    encrypted = pipo.new(KEY, mode, **keywords).encrypt(library.put(TABLE))
    assert library.get(encrypted).tobytes() == expected
    decrypted = pipo.new(KEY, mode, **keywords).decrypt(encrypted)
    assert library.get(decrypted).tobytes() == TABLE.tobytes()


def test_ctr_goes_on_between_host_and_device(library):
    data, cipher = TABLE.tobytes(), pipo.new(KEY, "ctr", iv=IV)
    pieces = [cipher.encrypt(data[:13]), library.get(cipher.encrypt(library.put(data[13:99])))]
    pieces.append(cipher.encrypt(data[99:]))
    assert b"".join(map(bytes, pieces)) == pipo.new(KEY, "ctr", iv=IV).encrypt(data)


def test_packets_of_one_length(library):
    keys, nonces, indices = TABLE[:7, :16], TABLE[:, 20:32], numpy.arange(300) % 7
    expected = pipo.encrypt_batch(rows_of(keys[indices]), rows_of(nonces), rows_of(TABLE), aad=b"a")
    arrays = library.put(keys), library.put(nonces)
    for form in (library.put(indices), library.put(indices.astype("int32")), indices.tolist()):
        sealed = pipo.encrypt_batch(*arrays, library.put(TABLE), aad=b"a", key_indices=form)
        assert rows_of(library.get(sealed)) == expected
    damaged = library.get(sealed).copy()
    damaged[5, 0] ^= 1
    opened, ok = pipo.decrypt_batch(*arrays, library.put(damaged), aad=b"a", key_indices=indices)
    assert library.get(ok).tolist() == [i != 5 for i in range(300)]
    assert rows_of(library.get(opened)) == [*rows_of(TABLE[:5]), bytes(48), *rows_of(TABLE[6:])]
    with pytest.raises(IndexError, match="key_indices"):
        pipo.encrypt_batch(*arrays, library.put(TABLE), key_indices=library.put(indices + 1))


def test_a_repeated_nonce_is_found(library):
    count = 20_000
    nonces = numpy.arange(count, dtype="uint64").view("uint8").reshape(count, 8)
    packets = library.put(numpy.zeros((count, 5), "uint8"))
    table, indices = library.put(TABLE[[0, 1, 0], :16]), library.put(numpy.arange(count) % 3)
    expected = library.get(pipo.encrypt_batch(KEY, library.put(nonces), packets))
    nonces[12_345] = nonces[4]  # under another row of the table, with another key
    pipo.encrypt_batch(table, library.put(nonces), packets, key_indices=indices)
    nonces[15_000] = nonces[5]  # under another row, with an equal key
    with pytest.raises(ValueError, match="packet 15000 repeats"):
        pipo.encrypt_batch(table, library.put(nonces), packets, key_indices=indices)
    with pytest.raises(ValueError, match="packet 12345 repeats"):
        pipo.encrypt_batch(KEY, library.put(nonces), packets)
    sealed = library.get(pipo.encrypt_batch(KEY, library.put(nonces), packets, check_nonces=False))
    assert rows_of(sealed[[12_345, 15_000, -1]]) == rows_of(expected[[4, 5, -1]])


@pytest.mark.parametrize("make", ["numpy", "torch"])
@pytest.mark.parametrize("values", [5, [5], [5, 6, 7]], ids=str)
def test_a_shared_host_array_is_its_bytes_and_not_a_length(library, make, values):
    salt = numpy.array(values, "uint8")
    given = pytest.importorskip("torch").from_numpy(salt) if make == "torch" else salt
    rows, salt = TABLE[:9], salt.tobytes()
    keys = manylane.pbkdf2_batch("sha3-256", library.put(rows), given, 2)
    assert rows_of(library.get(keys)) == [hashlib.pbkdf2_hmac("sha3_256", r, salt, 2) for r in rows]
    sealed = pipo.encrypt_batch(KEY, library.put(rows), library.put(rows), aad=given)
    assert rows_of(library.get(sealed)) == rows_of(pipo.encrypt_batch(KEY, rows, rows, aad=salt))


def test_ragged_packets(library):
    nonces = TABLE[: len(MESSAGES), :8]
    expected = pipo.encrypt_batch(KEY, rows_of(nonces), MESSAGES)
    sealed = pipo.encrypt_batch(KEY, library.put(nonces), library.ragged(MESSAGES))
    assert library.get(sealed.data).tobytes() == b"".join(expected)
    assert library.get(sealed.offsets).tolist() == offsets_of(expected)
    opened, ok = pipo.decrypt_batch(KEY, library.put(nonces), sealed)
    assert library.get(ok).all()
    assert library.get(opened.data).tobytes() == b"".join(MESSAGES)


@pytest.mark.parametrize("name", ["torch", "cupy", "jax"])
def test_an_uploaded_key_is_wiped(name, monkeypatch):
    library, uploads, upload = Library(name, True), [], Place.asarray

    def remember(place, value, *rest):
        uploads.append((value, upload(place, value, *rest)))
        return uploads[-1][1]

    monkeypatch.setattr(Place, "asarray", remember)
    table = library.put(TABLE)
    sealed = pipo.encrypt_batch(KEY, table[:, :8], table)
    assert rows_of(library.get(sealed)) == pipo.encrypt_batch(
        KEY, rows_of(TABLE[:, :8]), rows_of(TABLE)
    )
    with pytest.raises(ValueError, match="nonces"):
        pipo.encrypt_batch(KEY, table[:5, :8], table)
    copies = [(staged, copy) for staged, copy in uploads if len(staged) == len(KEY)]
    assert len(copies) == 2
    for staged, copy in copies:
        assert not staged.any()
        assert library.get(copy).tobytes() == hashlib.shake_128(b"\0").digest(len(KEY))


def test_arrays_in_different_memories_are_refused(torch_gpu):
    table = torch_gpu.put(TABLE)
    with pytest.raises(ValueError, match="out lies in host memory"):
        sha3(table, out=numpy.empty((300, 32), numpy.uint8))
    with pytest.raises(ValueError, match="key lies on GPU 0"):
        manylane.hash_batch("kmac128", TABLE, key=table)
    with pytest.raises(ValueError, match="key must be an array on GPU 0"):
        manylane.hash_batch("kmac128", table, key=rows_of(TABLE))
    with pytest.raises(manylane.BackendError, match="cannot reach"):
        sha3(table, backend="cpu")
    with pytest.raises(ValueError, match="batch of packets"):
        pipo.new(KEY, "eax", nonce=IV).encrypt(table)
    with pytest.raises(TypeError, match="hash_batch"):
        manylane.sha3_256(table)


def test_torch_keeps_some_state_outside_the_data():
    torch = pytest.importorskip("torch")
    weights = torch.nn.Parameter(torch.arange(12, dtype=torch.bfloat16).reshape(3, 4))
    raw = weights.detach().view(torch.uint8).numpy()
    assert rows_of(sha3(weights).numpy()) == sha3_each(rows_of(raw))
    numbers = torch.tensor([[1 + 2j], [3 - 4j]])
    for lazy, values in (
        (numbers.conj(), numbers.numpy().conj()),
        (numbers.conj().imag, -numbers.numpy().imag),
    ):
        assert rows_of(sha3(lazy).numpy()) == sha3_each(rows_of(values))


@pytest.mark.parametrize("on_gpu", [False, True], ids=["cpu", "gpu"])
@pytest.mark.parametrize("size", [0, 100])
def test_a_tensor_whose_storage_has_shrunk_is_refused(on_gpu, size):
    library = Library("torch", on_gpu)

    def shrunk(values, select=lambda tensor: tensor[1:]):
        view = select(library.put(values).clone())
        view.untyped_storage().resize_(size)
        return view

    calls = [
        lambda: sha3(shrunk(TABLE)),
        lambda: sha3(shrunk(TABLE, lambda tensor: tensor.T)),
        lambda: sha3(library.put(TABLE[1:]), out=shrunk(TABLE[:, :32])),
        lambda: sha3(library.put(TABLE[0]), offsets=shrunk(numpy.zeros(200, "int16"))),
        lambda: pipo.new(KEY, "ctr", iv=IV).encrypt(shrunk(TABLE)),
    ]
    for call in calls:
        with pytest.raises(ValueError, match=f"its storage has {size}"):
            call()


def test_a_tensor_that_only_stands_for_its_values_is_refused():
    torch = pytest.importorskip("torch")
    tensors = pytest.importorskip("torch.distributed.tensor")
    fake = pytest.importorskip("torch.testing._internal.distributed.fake_pg")  # opens no socket
    torch.distributed.init_process_group("fake", store=fake.FakeStore(), rank=0, world_size=1)
    try:
        local = torch.from_numpy(TABLE.copy())
        spread = tensors.DTensor.from_local(local, tensors.init_device_mesh("cpu", (1,)))
        for tensor in (spread, spread[1:]):
            with pytest.raises(TypeError, match="to_local"):
                sha3(tensor)
        assert rows_of(sha3(spread[1:].to_local()).numpy()) == EXPECTED[1:]
    finally:
        torch.distributed.destroy_process_group()
    with pytest.raises(TypeError, match="sparse"):
        sha3(local.to_sparse())


def test_out_that_exports_a_copy_is_refused():
    class Producer:
        def __init__(self, values):
            self.values, self.shape = values, values.shape

        def __dlpack_device__(self):
            return self.values.__dlpack_device__()

        def __dlpack__(self, **keywords):
            return self.values.__dlpack__(**{**keywords, "copy": True})

    if numpy.lib.NumpyVersion(numpy.__version__) < "2.1.0":
        pytest.skip("NumPy before 2.1 cannot export a copy")
    assert rows_of(sha3(Producer(TABLE))) == EXPECTED
    with pytest.raises(BufferError, match="out exports only a copy"):
        sha3(TABLE, out=Producer(numpy.zeros((300, 32), "uint8")))
    with pytest.raises(BufferError, match="output exports only a copy"):
        pipo.new(KEY, "ecb").encrypt(TABLE, output=Producer(TABLE.copy()))


def test_pinned_and_managed_memory(torch_gpu, cupy_gpu):
    pinned = torch_gpu.module.from_numpy(TABLE.copy()).pin_memory()
    assert rows_of(sha3(pinned, backend="cuda").numpy()) == EXPECTED
    cupy = cupy_gpu.module
    managed = cupy.ndarray(TABLE.shape, "uint8", cupy.cuda.malloc_managed(TABLE.size))
    managed[...] = cupy_gpu.put(TABLE)
    assert rows_of(cupy_gpu.get(sha3(managed))) == EXPECTED


def test_work_is_queued_on_torchs_current_stream(torch_gpu):
    torch, source = torch_gpu.module, torch_gpu.put(TABLE)
    table, stream = torch.zeros_like(source), torch.cuda.Stream()
    with torch.cuda.stream(stream):
        sha3(table)  # loading a kernel may wait for the device
        torch.cuda.synchronize()
        torch.cuda._sleep(SPIN_CYCLES)
        table.copy_(source)
        digests = sha3(table)
        assert not stream.query(), "the call waited for the stream"
        table.zero_()
        assert rows_of(torch_gpu.get(digests)) == EXPECTED


def cupy_spin(cupy):
    source = """extern "C" __global__ void spin(long long cycles) {
        for (const long long start = clock64(); clock64() - start < cycles;) {} }"""
    cupy.RawKernel(source, "spin")((1,), (1,), (numpy.int64(SPIN_CYCLES),))


def test_work_is_queued_on_cupys_current_stream(cupy_gpu):
    cupy, source = cupy_gpu.module, cupy_gpu.put(TABLE)
    table = cupy.zeros_like(source)
    sha3(table)
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True):
        cupy_spin(cupy)
        cupy.copyto(table, source)
        assert rows_of(cupy_gpu.get(sha3(table))) == EXPECTED


def test_jax_input_that_is_still_being_computed():
    library = Library("jax", True)
    jax, table = library.module, library.put(TABLE)
    slow = jax.jit(lambda x: jax.lax.fori_loop(0, 256 * 64, lambda _, y: y[::-1] + 1, x))
    sha3(slow(table))
    assert rows_of(library.get(sha3(slow(table[::-1])))) == EXPECTED[::-1]


def test_two_libraries_with_a_stream_each(torch_gpu, cupy_gpu):
    cupy, torch = cupy_gpu.module, torch_gpu.module
    data, source = torch_gpu.put(b"".join(MESSAGES)), cupy_gpu.put(offsets_of(MESSAGES))
    offsets, out = cupy.zeros_like(source), cupy.zeros((len(MESSAGES), 32), "uint8")
    torch.cuda.synchronize()
    with cupy.cuda.Stream(non_blocking=True), torch.cuda.stream(torch.cuda.Stream()):
        cupy_spin(cupy)
        cupy.copyto(offsets, source)
        sha3(data, offsets=offsets, out=out)
        assert rows_of(cupy_gpu.get(out)) == sha3_each(MESSAGES)


def test_any_producer_on_the_host():
    class Producer:
        shape = TABLE.shape

        def __dlpack_device__(self):
            return TABLE.__dlpack_device__()

        def __dlpack__(self, stream=None):  # as before DLPack had versions
            return TABLE.copy().__dlpack__()

    assert rows_of(sha3(Producer())) == EXPECTED
