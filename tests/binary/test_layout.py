"""The shape of the source tree: what may include what, and how much a folder may hold."""

import os
import re
from collections import defaultdict
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
# A folder of src/ includes only itself and those before it.
ORDER = [
    "support", "os", "text", "primitives", "kernels", "runtime", "hash",
    "sign", "cipher", "scan", "checksums", "archive", "api",
]  # fmt: skip
FRONT_ENDS = ["cli", "python", "java", "openssl"]
SYSTEM_LAYERS = ("src/os/", "cli/os/", "python/src/os/")
MOST_MODULES = 25
# Headers that are not the operating system's. What is not listed here counts as the system's.
PORTABLE = re.compile(
    r"\w+|std(def|int)\.h"  # the languages
    r"|getopt\.h"  # which MinGW has too
    r"|\w*intrin\.h|arm_neon\.h|cpuid\.h"  # the compilers
    r"|cuda\w*\.h|jni\.h|Python\.h|(manylane|nanobind|openssl|simde)/.*"  # libraries
)


def sources(root):
    return [
        path.relative_to(root)
        for folder in ["include", "src", *FRONT_ENDS]
        for path in sorted((root / folder).rglob("*"))
        if path.suffix in {".c", ".h", ".cpp", ".hpp", ".cu", ".cuh"}
    ]


def includes(root):
    """Each file, a name that it includes, and the project's file of that name if there is one."""
    for path in sources(root):
        text = (root / path).read_text("utf-8")
        for name in re.findall(r'^\s*#\s*include\s*["<](.*?)[">]', text, re.MULTILINE):
            places = [path.parent, path.parts[0], "src", "include", "."]
            candidates = (Path(os.path.normpath(Path(place, name))) for place in places)
            yield path, name, next((c for c in candidates if (root / c).is_file()), None)


def unknown_folders(root):
    return sorted({p.parts[1] for p in sources(root) if p.parts[0] == "src"} - set(ORDER))


def includes_out_of_order(root):
    def allowed(path, header):
        if header.parts[0] != path.parts[0]:
            return header.parts[0] == "include"
        user, used = path.parts[1], header.parts[1]
        return path.parts[0] != "src" or user not in ORDER or used in ORDER[: ORDER.index(user) + 1]

    return [
        f"{p}: {name}" for p, name, header in includes(root) if header and not allowed(p, header)
    ]


def stray_system_headers(root):
    return [
        f"{path}: {name}"
        for path, name, header in includes(root)
        if not (header or PORTABLE.fullmatch(name) or path.as_posix().startswith(SYSTEM_LAYERS))
    ]


def crowded_folders(root):
    """A module is a header with its source file, or either alone."""
    modules = defaultdict(set)
    for path in sources(root):
        modules[path.parent].add(path.stem)
    return [f"{folder}: {len(own)}" for folder, own in modules.items() if len(own) > MOST_MODULES]


RULES = [unknown_folders, includes_out_of_order, stray_system_headers, crowded_folders]


@pytest.mark.parametrize("rule", RULES)
def test_the_tree_keeps_the_rule(rule):
    assert sources(ROOT)
    faults = rule(ROOT)
    assert not faults, "\n".join(faults)


SOUND_TREE = {
    "include/manylane/core.h": "<stddef.h>",
    "src/os/file.hpp": "<unistd.h>",
    "src/hash/tree/node.hpp": '"os/file.hpp"',
    "src/api/core.hpp": '"hash/tree/node.hpp"',
    "cli/os/terminal.hpp": "<sys/ioctl.h>",
    "cli/main.cpp": '"os/terminal.hpp"',
    "cli/sum.cpp": "<manylane/core.h>",
}


@pytest.mark.parametrize(
    ("added", "broken"),
    [
        ({}, None),
        ({"src/misc/a.cpp": "<vector>"}, unknown_folders),
        ({"src/hash/a.cpp": '"api/core.hpp"'}, includes_out_of_order),
        ({"src/hash/a.cpp": '"../api/core.hpp"'}, includes_out_of_order),
        ({"cli/a.cpp": '"os/file.hpp"'}, includes_out_of_order),
        ({"python/src/a.cpp": "<api/core.hpp>"}, includes_out_of_order),
        ({"src/hash/a.cpp": "<unistd.h>"}, stray_system_headers),
        ({"cli/a.cpp": '"sys/stat.h"'}, stray_system_headers),
        ({f"src/text/{i}.cpp": "<vector>" for i in range(MOST_MODULES + 1)}, crowded_folders),
    ],
)
def test_a_rule_objects_to_its_own_fault_alone(added, broken, tmp_path):
    for name, header in (SOUND_TREE | added).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"#include {header}\n")
    assert [rule for rule in RULES if rule(tmp_path)] == ([broken] if broken else [])
