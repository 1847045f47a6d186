"""A file of each version of the encrypted format must open for ever."""

import subprocess
from pathlib import Path

FIXTURES = Path(__file__).parent.parent / "fixtures"


def test_version_1_opens(command, backend, tmp_path):
    key = tmp_path / "key"
    key.write_text(bytes(range(32)).hex())
    arguments = ["decrypt", "--backend", backend, "--key-file", key, FIXTURES / "encrypted-v1.bin"]
    result = subprocess.run([command, *arguments], capture_output=True, check=True)
    assert result.stdout == bytes(i % 251 for i in range(65549))
