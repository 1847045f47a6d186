"""Sharing CUDA with the rest of a program."""

import hashlib
import mmap

import manylane
import numpy
import pytest
from manylane import pipo
from python_support import MIB, random_bytes, rows_of, run_script, sha3_each


@pytest.fixture(autouse=True)
def gpu(usable_backends):
    if "cuda" not in usable_backends:
        pytest.skip("back end cuda cannot run here")


def test_a_child_can_use_cuda_after_host_work_under_auto():
    pytest.importorskip("cupy")
    run_script("""
        import os, signal, warnings, manylane, numpy
        warnings.simplefilter("ignore")
        rows = numpy.zeros((32768, 4096), "uint8")
        manylane.pbkdf2_batch("sha3-256", rows[:, :16], b"salt", 1000, backend="auto")
        expected = manylane.hash_batch("sha3-256", rows, backend="auto")
        if os.fork() == 0:
            signal.alarm(100)
            import cupy
            digests = manylane.hash_batch("sha3-256", cupy.asarray(rows[:9])).get()
            os._exit(0 if (digests == expected[:9]).all() else 1)
        assert os.wait()[1] == 0
    """)


def test_calls_work_after_the_callers_context_is_destroyed():
    run_script("""
        import ctypes, hashlib, manylane
        driver, context = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p()
        rows = [bytes([i % 256]) * i for i in range(2000)]
        expected = [hashlib.sha3_256(row).digest() for row in rows]
        assert driver.cuInit(0) == driver.cuCtxCreate_v2(ctypes.byref(context), 0, 0) == 0
        assert manylane.hash_batch("sha3-256", rows, backend="cuda") == expected
        assert driver.cuCtxDestroy_v2(context) == 0
        assert manylane.hash_batch("sha3-256", rows, backend="cuda") == expected
        manylane.gpu_trim()
    """)


def test_host_memory_that_was_registered_in_pieces():
    runtime = pytest.importorskip("cupy").cuda.runtime
    memory, piece = mmap.mmap(-1, 8 * MIB), 256 << 10
    memory.write(random_bytes(8 * MIB))
    table = numpy.frombuffer(memory, "uint8").reshape(-1, 4096)
    starts = range(table.ctypes.data, table.ctypes.data + table.size, piece)
    for start in starts:
        runtime.hostRegister(start, piece, 0)
    try:
        digests = manylane.hash_batch("sha3-256", table, backend="cuda")
    finally:
        for start in starts:
            runtime.hostUnregister(start)
    assert rows_of(digests) == sha3_each(rows_of(table))


def test_keys_for_host_data_reach_the_gpu_only_when_it_is_named():
    torch = pytest.importorskip("torch")
    rows = torch.zeros((16384, 4096), dtype=torch.uint8).pin_memory().numpy()
    key = hashlib.shake_128().digest(16)
    nonces = numpy.arange(len(rows), dtype="uint64").view("uint8").reshape(-1, 8)

    def kernels(backend):
        choice = {"backend": backend, "threads": 1}
        with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
            manylane.hash_batch("hmac-sha3-256", rows, key=key, **choice)
            manylane.pbkdf2_batch("sha3-256", rows[:, :16], b"salt", 20, **choice)
            pipo.new(key, "ctr", iv=bytes(8), **choice).encrypt(rows)
            pipo.encrypt_batch(key, nonces, rows[:, :512], **choice)
        return [event.name for event in profile.events() if "manylane" in event.name]

    if not kernels("cuda"):
        pytest.skip("PyTorch's profiler sees no kernels here")
    assert kernels("auto") == []
