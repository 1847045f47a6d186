"""The built provider, and the configuration file that loads it."""

import os
import re
import shutil
from pathlib import Path

import manylane
import pytest

LSH = [name for name in manylane.algorithms() if name.startswith("lsh")]


def provider_in(build_folder):
    path = build_folder / "ossl-modules/manylane.so"
    if not path.is_file() or shutil.which("openssl") is None:
        pytest.skip("the provider is not built, or there is no openssl command")
    return path


def configuration(module, path, change=lambda text: text):
    """An environment with the configuration file that the manual gives."""
    manual = (Path(__file__).parents[2] / "docs/install.md").read_text()
    text = re.search(r"```ini\n(openssl_conf.*?)```", manual, re.DOTALL)[1]
    path.write_text(change(re.sub(r"module = .*", f"module = {module}", text)))
    return os.environ | {"OPENSSL_CONF": str(path)}
