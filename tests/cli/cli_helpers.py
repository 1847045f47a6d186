"""Files for the command to read."""

import hashlib
import os
import random
import resource
import shutil
import time
from collections import Counter

import pytest

MIB = 1 << 20
ON_WINDOWS = os.path.exists(os.path.join(os.environ.get("MANYLANE_BUILD", ""), "manylane.exe"))
# A start under Wine is slow, so a test that tries thousands of cases takes every STRIDEth.
STRIDE = 23 if ON_WINDOWS else 1

# Text as it comes back from Windows, a Mac or mail.
RESAVINGS = {
    "crlf": lambda text: text.replace(b"\n", b"\r\n"),
    "cr": lambda text: text.replace(b"\n", b"\r"),
    "bom": lambda text: b"\xef\xbb\xbf" + text,
    "no final newline": lambda text: text[:-1],
    "utf-16le": lambda text: ("\ufeff" + text.decode().replace("\n", "\r\n")).encode("utf-16le"),
    "utf-16be": lambda text: ("\ufeff" + text.decode()).encode("utf-16be"),
}

ODD_NAMES = [
    b"new\nline",
    b"carriage\r",
    b"back\\slash",
    b"p) = q",
    b" blanks ",
    b"*star",
    b"#hash",
    b"\xc7\xd1\xb1\xdb",
    b"\x1b[2J\x07\xc2\x9b\xe2\x80\xae",
    '\U0001f600 "한글"'.encode(),
]
if ON_WINDOWS:  # which forbids most of those
    ODD_NAMES = [b" blank", b"p) = q", b"#hash", b";semicolon", b"%PATH%", b"a&b^c", b"it's"]
    ODD_NAMES += [b"~$lock", b"\xc2\x9b\xe2\x80\xae", "\U0001f600 한글".encode()]


def noise(size, seed=0):
    return random.Random(f"{size} {seed}").randbytes(size)


def write(path, data=b""):
    os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
    with open(path, "wb") as file:
        file.write(data)
    return data


def read(path):
    with open(path, "rb") as file:
        return file.read()


def flip(path, offset):
    with open(path, "r+b") as file:
        byte = os.pread(file.fileno(), 1, offset)
        os.pwrite(file.fileno(), bytes([byte[0] ^ 1]), offset)


def rot(path, offset=0):
    """Damage that leaves the file's time as it was."""
    before = os.stat(path)
    flip(path, offset)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def edit(path, data):
    """With a later time, however coarse the clock is."""
    later = max(time.time_ns(), os.stat(path).st_mtime_ns) + 10**9
    write(path, data)
    os.utime(path, ns=(later, later))
    return data


def modified(path):
    """Windows keeps no finer time than 100 ns."""
    return os.stat(path).st_mtime_ns // (100 if ON_WINDOWS else 1)


def is_private(path):
    """Wine turns an access control list into a mode, and gives the group what the user has."""
    mode = os.stat(path).st_mode & 0o777
    return mode & 0o607 == 0o600 if ON_WINDOWS else mode == 0o600


def bytes_read(folder):
    """By path, since the last call, in runs with the fault "log-reads"."""
    counts, prefix = Counter(), os.path.realpath(folder) + "/"
    for line in read("reads").decode().splitlines():
        count, path = line.split(" ", 1)
        if path.startswith(prefix):
            counts[path.removeprefix(prefix)] += int(count)
    os.remove("reads")
    return counts


def sha3(data):
    return hashlib.sha3_256(data).hexdigest()


def limit(kind, value):
    """A preexec_fn."""
    return lambda: resource.setrlimit(kind, (value, value))


def leave_descriptors(count):
    """A preexec_fn, for close_fds=False. The limit is high, but most of it is taken."""

    def use_up():
        limit(resource.RLIMIT_NOFILE, 64)()
        for number in range(3 + count, 64):
            os.dup2(0, number)

    return use_up


def tool(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


def pycryptodome(module):
    return pytest.importorskip(f"Crypto.Hash.{module}", reason="PyCryptodome is not installed")
