"""What a type checker makes of the package, as it is installed."""

import runpy
import subprocess
import sys
from importlib.metadata import distributions
from pathlib import Path

import manylane
import pytest

PROGRAM = Path(__file__).with_name("typed_program.py")


def check(folder, *arguments):
    pytest.importorskip("mypy")
    command = [sys.executable, "-m", "mypy", "--strict", "--config-file=", *map(str, arguments)]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_results_have_the_types_of_their_libraries(tmp_path):
    needed = {"pandas-stubs", "pyarrow-stubs", "polars"}
    if missing := needed - {package.name.replace("_", "-") for package in distributions()}:
        pytest.skip(f"needs {missing}")
    runpy.run_path(PROGRAM)
    check(tmp_path, PROGRAM)


def test_lists_have_types_without_any_other_library(tmp_path):
    (tmp_path / "manylane").symlink_to(Path(manylane.__file__).parent)
    (tmp_path / "program.py").write_text(
        "import manylane\n"
        "def first(rows: list[bytes]) -> bytes:\n"  # returning Any would be an error
        "    return manylane.hash_batch('sha3-256', rows)[0]\n"
    )
    check(tmp_path, "--no-site-packages", "--follow-imports=silent", "program.py")
