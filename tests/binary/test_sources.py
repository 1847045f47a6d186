"""Rules for the source that no compiler enforces."""

import re
from pathlib import Path

ROOT = Path(__file__).parent.parent.parent


def matches(folder, pattern):
    """Pairs of a file and the pattern's group, for each match in C++ or CUDA source."""
    files = [
        p for p in (ROOT / folder).rglob("*") if p.suffix in {".c", ".cpp", ".hpp", ".cu", ".cuh"}
    ]
    assert files, folder
    return [(p, found) for p in files for found in re.findall(pattern, p.read_text("utf-8"))]


def test_the_compiler_allocates_every_register():
    """Assembly that named a register would need a check that it keeps the calling convention."""
    assert not [p for p in (ROOT / "src").rglob("*") if p.suffix.lower() in {".s", ".asm"}]
    statements = matches("src", r"\b_*asm_*\b[\w\s]*\(([^:;]*)")
    host = {text.strip() for path, text in statements if "cuda" not in path.parts}
    assert host == {'""', '"xgetbv"', '"vpternlogq %3, %2, %1, %0"'}


def test_no_vzeroupper_is_placed_by_hand():
    """GCC has miscompiled code around one (its bug 82735)."""
    assert not matches("src", r"_mm256_zero(?:upper|all)")
