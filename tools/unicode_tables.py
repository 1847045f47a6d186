"""Prints src/text/unicode_tables.inc, from the Unicode data of the Python that runs it."""

import sys
import textwrap
import unicodedata
from itertools import groupby

CHARACTERS = [chr(code) for code in range(sys.maxunicode + 1)]


def table(declaration: str, rows: list[tuple[int, ...]]) -> str:
    cells = " ".join("{" + ",".join(f"{value:#x}" for value in row) + "}," for row in rows)
    return f"constexpr {declaration}[] = {{\n{textwrap.fill(cells, 100)}\n}};"


def decompositions() -> list[tuple[int, ...]]:
    """One step of each canonical decomposition. Hangul's follow a formula, and are not listed."""
    steps = ((ord(character), unicodedata.decomposition(character)) for character in CHARACTERS)
    return [
        (code, *(int(part, 16) for part in step.split()))
        for code, step in steps
        if step and not step.startswith("<") and not 0xAC00 <= code <= 0xD7A3
    ]


def combining_classes() -> list[tuple[int, ...]]:
    """Where each run of one class starts."""
    return [(ord(next(run)), value) for value, run in groupby(CHARACTERS, unicodedata.combining)]


def case_runs() -> list[tuple[int, ...]]:
    """Runs of capitals, at a stride of 1 or 2, that lie equally far from their small letters."""
    runs: list[list[int]] = []
    for character in CHARACTERS:
        small = character.lower()
        if (
            small == character
            or len(small) != 1
            or unicodedata.decomposition(character)[:1].isdigit()
        ):
            continue
        code = ord(character)
        first, last, stride, first_small = runs[-1] if runs else (0, 0, 0, 0)
        fits = code - last in ((1, 2) if first == last else (stride,))
        if fits and ord(small) - code == first_small - first:
            runs[-1] = [first, code, code - last, first_small]
        else:
            runs.append([code, code, 1, ord(small)])
    return [tuple(run) for run in runs]


if __name__ == "__main__":
    print(f"// Written by tools/unicode_tables.py, from Unicode {unicodedata.unidata_version}.")
    print(table("Decomposition kDecompositions", decompositions()))
    print(table("ClassRun kClassRuns", combining_classes()))
    print(table("CaseRun kCaseRuns", case_runs()))
