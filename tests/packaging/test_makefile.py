"""What `make` asks of CMake, with stand-ins for NVIDIA's tools."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.mark.parametrize(
    ("present", "architectures"),
    [("", "75"), ("9.0 9.0", "90"), ("9.0 8.6", "86;90"), ("7.0", "75"), ("15.0", "75")],
    ids=["none", "two alike", "two kinds", "too old", "newer than nvcc"],
)
def test_cuda_is_compiled_for_the_gpus_that_are_present(present, architectures, tmp_path):
    if not shutil.which("make"):
        pytest.skip("make is not installed")
    for tool, words in {"nvidia-smi": present, "nvcc": "sm_70 sm_75 sm_86 sm_90"}.items():
        (tmp_path / tool).write_text(f"#!/bin/sh\nprintf '%s\\n' {words}\n")
        (tmp_path / tool).chmod(0o700)
    environment = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    commands = subprocess.check_output(["make", "-n"], cwd=ROOT, env=environment, text=True)
    assert f'-DCMAKE_CUDA_ARCHITECTURES="{architectures}"' in commands
