"""Importing, threads, fork and signals."""

import hashlib
import mmap
import os
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import manylane
import pytest
from python_support import random_bytes, run_script

SLOW = {"backend": "portable", "threads": 1}


def test_import_loads_no_other_package_and_no_driver():
    run_script("""
        import sys
        before = set(sys.modules)
        import manylane
        manylane.sha3_256(b"abc").digest()
        assert not {"typing", "manylane._hashing"} & (set(sys.modules) - before)
        manylane.hash_batch("lsh-256-256", [b"abc"] * 1000)
        manylane.pipo, manylane.spark, manylane.seal
        loaded = {name.split(".")[0] for name in set(sys.modules) - before}
        assert loaded - sys.stdlib_module_names == {"manylane"}, loaded
        assert "libcuda.so" not in open("/proc/self/maps").read()
    """)


def test_buffers_work_without_numpy():
    run_script("""
        import hashlib, sys
        sys.modules["numpy"] = None
        import manylane
        digests = manylane.hash_batch("sha3-256", b"abcd", offsets=[0, 1, 4])
        assert digests.shape == (2, 32)
        assert bytes(digests)[32:] == hashlib.sha3_256(b"bcd").digest()
        assert not manylane.hash_batch("sha3-256", b"", offsets=[0])
        assert not manylane.hash_batch("sha3-256", b"", offsets=[0], hex=True)
    """)


def test_the_environment_sets_the_default_back_end():
    script = """
        import manylane
        manylane.sha3_256(backend="portable")
        try:
            manylane.sha3_256()
        except ValueError as error:
            print(error)
    """
    assert "abacus" in run_script(script, environment=os.environ | {"MANYLANE_BACKEND": "abacus"})


def test_threads_share_one_object():
    pieces = [b"x" * size for size in (1, 70_000, 3, 5000)] * 10
    shared = manylane.sha3_256()

    def work(_):
        for piece in pieces:
            shared.update(piece)
            shared.copy().digest()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert shared.digest() == hashlib.sha3_256(b"".join(pieces) * 4).digest()


def test_threads_read_disjoint_output():
    shake = manylane.shake128()
    with ThreadPoolExecutor(4) as pool:
        pieces = list(pool.map(shake.read, [4096] * 100))
    stream = hashlib.shake_128().digest(4096 * 100)
    assert sorted(pieces) == sorted(stream[i : i + 4096] for i in range(0, len(stream), 4096))


@pytest.fixture
def no_forced_switches():
    """Another thread then runs only when this one gives the GIL up."""
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    yield
    sys.setswitchinterval(interval)


@pytest.mark.usefixtures("no_forced_switches")
@pytest.mark.parametrize(
    "digest_of",
    [
        lambda items: manylane.sha3_256(items[0], **SLOW).digest(),
        lambda items: manylane.hash_batch("sha3-256", items, **SLOW)[0],
    ],
)
def test_the_gil_is_released_and_the_input_is_held(digest_of):
    data = bytearray(random_bytes(1 << 20) * 8)
    expected, items, outcomes = hashlib.sha3_256(data).digest(), [data], []
    digest_of(items)
    hashing, finished = threading.Event(), threading.Event()

    def meddle():
        hashing.wait()
        while not finished.wait(0.001) and not outcomes:
            try:
                data.append(data.pop())
            except BufferError:
                items.clear()
                outcomes.append("locked")

    thread = threading.Thread(target=meddle)
    thread.start()
    hashing.set()
    for _ in range(50):
        if not outcomes:
            assert digest_of(items) == expected
    finished.set()
    thread.join()
    assert outcomes == ["locked"]


def test_a_daemon_thread_may_be_hashing_at_exit():
    run_script("""
        import threading, manylane
        started = threading.Barrier(4)
        def work():
            manylane.sha3_256(bytes(5000))
            started.wait()
            while True:
                manylane.sha3_256(bytes(5000))
        for _ in range(3):
            threading.Thread(target=work, daemon=True).start()
        started.wait()
    """)


def test_a_forked_child_hashes_on_all_cores():
    run_script("""
        import os, signal, warnings, manylane
        warnings.simplefilter("ignore", DeprecationWarning)
        rows = [bytes([i % 256]) * 4096 for i in range(4000)]
        expected = manylane.hash_batch("sha3-256", rows, threads=4)
        has_gpu = "cuda" in manylane.backends()
        if os.fork() == 0:
            signal.alarm(60)
            right = manylane.hash_batch("sha3-256", rows, threads=4) == expected
            try:
                manylane.hash_batch("sha3-256", rows, backend="cuda")
            except manylane.BackendError as error:
                os._exit(0 if right and ("fork" in str(error) or not has_gpu) else 1)
            os._exit(2)
        assert os.wait()[1] == 0
        assert manylane.hash_batch("sha3-256", rows, threads=4) == expected
    """)


@pytest.mark.parametrize(
    "endless",
    [
        "manylane.hash_batch('sha3-256', [bytes(1 << 22)] * 1_000_000)",
        "manylane.hash_batch('lsh-256-256', [zeros])",
        "manylane.sha3_512(zeros)",
        "manylane.kt256(zeros)",
        "manylane.pbkdf2('sha3-256', b'p', b's', 1 << 40)",
        "manylane.pbkdf2_batch('lsh-256-256', [b'p'] * 9, b's', 1 << 40)",
        "manylane.hash_file('/dev/zero', 'kt128')",
        "manylane.pipo.cmac(bytes(16), zeros)",
        "manylane.pipo.encrypt_batch(bytes(16), [b'n'], [b''], aad=[zeros])",
        "manylane.pipo.encrypt_file(bytes(32), '/dev/zero', os.open(os.devnull, os.O_WRONLY))",
    ],
)
def test_ctrl_c_stops_a_long_call(endless):
    printed = run_script(f"""
        import mmap, os, signal, threading, manylane, manylane.pipo
        signal.signal(signal.SIGINT, signal.default_int_handler)
        signal.alarm(30)
        zeros = mmap.mmap(-1, 1 << 40, mmap.MAP_PRIVATE, mmap.PROT_READ)
        manylane.hash_batch, manylane.hash_file
        try:
            threading.Timer(0.15, os.kill, (os.getpid(), signal.SIGINT)).start()
            {endless}
        except KeyboardInterrupt:
            print(manylane.sha3_256().hexdigest())
    """)
    assert printed.strip() == hashlib.sha3_256().hexdigest()


def test_an_interrupted_object_gives_no_digest_and_does_not_deadlock():
    hasher = manylane.sha3_256(backend="cpu")
    previous = signal.signal(signal.SIGVTALRM, lambda *_: hasher.digest())
    try:
        zeros = mmap.mmap(-1, 1 << 34, mmap.MAP_PRIVATE, mmap.PROT_READ)
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.05)
        with pytest.raises(RuntimeError, match="signal handler"):
            hasher.update(zeros)
    finally:
        signal.signal(signal.SIGVTALRM, previous)
    with pytest.raises(ValueError, match="fail"):
        hasher.digest()
