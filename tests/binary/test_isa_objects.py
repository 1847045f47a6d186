"""Code built for one instruction set must not be reachable on a processor that lacks it.

The linker keeps one copy of an inline function, from any object, and runs every initialiser.
A debug build is the harder case, since nothing is inlined.
"""

import subprocess

import pytest

ISAS = {"sse2", "ssse3", "xop", "avx2", "avx512", "avx512gfni", "neon", "neonsha3"}
# The same in every object: a pointer for unwinding, and Clang's call to std::terminate.
HARMLESS = {"DW.ref.__gxx_personality_v0", "__clang_call_terminate"}


@pytest.fixture(scope="module")
def isa_objects(built_objects):
    objects = [(path.name.split("_")[0], path) for path in built_objects("src/kernels")]
    objects = [(isa, path) for isa, path in objects if isa in ISAS]
    if not objects:
        pytest.skip("this processor family has portable kernels only")
    return objects


def test_they_share_no_function_with_other_objects(isa_objects):
    strays = []
    for isa, path in isa_objects:
        listing = subprocess.check_output(["nm", "-C", "--defined-only", path], text=True)
        for line in listing.splitlines():
            _, kind, name = line.split(maxsplit=2)
            if kind in "TW" and f"manylane::{isa}::" not in name and name not in HARMLESS:
                strays.append(f"{path.name}: {name}")
    assert not strays, "\n".join(strays[:40])


def test_they_have_no_initialiser(isa_objects):
    for _, path in isa_objects:
        sections = subprocess.check_output(["readelf", "-SW", path], text=True)
        assert ".text" in sections
        assert ".init_array" not in sections, path
        assert ".ctors" not in sections, path
