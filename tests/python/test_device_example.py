"""examples/device_eax.c, built as firmware would build it, against the library."""

import ctypes
import itertools
import os
import subprocess
from pathlib import Path

import pytest
from manylane import pipo
from python_support import random_bytes

SOURCE = Path(__file__).parents[2] / "examples/device_eax.c"
FILL = b"\xa5"


class Eax(ctypes.Structure):
    _fields_ = (
        ("key", ctypes.c_char_p),
        ("key_size", ctypes.c_size_t),
        ("nonce", ctypes.c_char_p),
        ("nonce_size", ctypes.c_size_t),
        ("associated", ctypes.c_char_p),
        ("associated_size", ctypes.c_size_t),
        ("tag_size", ctypes.c_size_t),
    )


@pytest.fixture(scope="module")
def device(tmp_path_factory):
    """It links with no library at all, so it cannot use a heap."""
    library = tmp_path_factory.mktemp("device") / "device.so"
    flags = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-Werror"]
    flags += ["-Os", "-ffreestanding", "-fno-stack-protector", "-nostdlib", "-Wl,--no-undefined"]
    compiler = os.environ.get("CC", "cc")
    subprocess.run([compiler, *flags, "-fPIC", "-shared", SOURCE, "-o", library], check=True)
    functions = ctypes.CDLL(str(library))

    def call(name, key, nonce, aad, tag_size, data, in_place=False):
        """Return the status, and the output with some room after it."""
        eax = Eax(key, len(key), nonce, len(nonce), aad, len(aad), tag_size)
        before = (data if in_place else FILL * len(data)) + FILL * 9
        output = ctypes.create_string_buffer(before, len(before))
        arguments = ctypes.byref(eax), output if in_place else data, ctypes.c_size_t(len(data))
        return functions[f"pipo_eax_{name}"](*arguments, output), output.raw

    return call


@pytest.mark.parametrize("key_size", [16, 32])
def test_it_exchanges_packets_with_the_library(device, key_size):
    shapes = itertools.product([0, 1, 7, 8, 9, 16, 17, 2100], [0, 5, 8, 12], [0, 3, 8, 20])
    for seed, (size, nonce_size, aad_size) in enumerate(shapes):
        key, text = random_bytes(key_size, seed), random_bytes(size, -seed)
        nonce, aad = random_bytes(nonce_size, seed), random_bytes(aad_size, f"aad {seed}")
        tag_size = 1 + seed % 8
        [sealed] = pipo.encrypt_batch(key, [nonce], [text], aad=[aad], mac_len=tag_size)
        for in_place in (False, True):
            result = device("seal", key, nonce, aad, tag_size, text, in_place)
            assert result == (0, sealed.ljust(size + 9, FILL))
            after = sealed[size:] if in_place else FILL * tag_size
            result = device("open", key, nonce, aad, tag_size, sealed, in_place)
            assert result == (0, text + after + FILL * 9)


def test_any_changed_bit_is_refused_and_releases_nothing(device):
    key, nonce, aad = random_bytes(16), b"nonce", b"header"
    [sealed] = pipo.encrypt_batch(key, [nonce], [b"21.5 degrees"], aad=[aad])
    whole = key + nonce + aad + sealed
    for bit in range(8 * len(whole)):
        bad = (int.from_bytes(whole, "big") ^ 1 << bit).to_bytes(len(whole), "big")
        arguments = bad[:16], bad[16:21], bad[21:27], 8, bad[27:]
        assert device("open", *arguments) == (-1, FILL * (len(sealed) + 9))
        assert device("open", *arguments, in_place=True) == (-1, bad[27:] + FILL * 9)


@pytest.mark.parametrize(("key_size", "tag_size"), [(0, 8), (24, 8), (16, 0), (32, 9)])
@pytest.mark.parametrize("name", ["seal", "open"])
def test_wrong_sizes_are_refused(device, name, key_size, tag_size):
    assert device(name, bytes(key_size), b"n", b"", tag_size, bytes(20)) == (-1, FILL * 29)


def test_a_packet_shorter_than_a_tag_is_refused(device):
    assert device("open", bytes(16), b"n", b"", 8, bytes(7)) == (-1, FILL * 16)
