"""What users install the package for. It needs only the standard library."""

import hashlib
import importlib.metadata
import pathlib
import sys
import tempfile

import manylane
from manylane import pipo, slh_dsa

package = pathlib.Path(manylane.__file__).parent
assert package.is_relative_to(sys.prefix)
assert manylane.__version__ == importlib.metadata.version("manylane")
assert {"py.typed", "_core.pyi"} <= {path.name for path in package.iterdir()}
assert manylane.selftest()

rows = [bytes([size % 251]) * size for size in range(3000)]
expected = [hashlib.sha3_256(row).hexdigest() for row in rows]
assert manylane.hash_batch("sha3-256", rows, hex=True, threads=2) == expected

with tempfile.TemporaryDirectory() as folder:
    scans, manifest = pathlib.Path(folder, "scans"), pathlib.Path(folder, "scans.manifest")
    scans.mkdir()
    (scans / "1.dcm").write_bytes(b"".join(rows))
    manylane.seal(scans, manifest)
    assert manylane.verify(scans, manifest).ok
    (scans / "1.dcm").write_bytes(b"".join(rows)[:-1] + b"!")
    assert not manylane.verify(scans, manifest).ok

signer = slh_dsa.generate("slh-dsa-shake-128f")
signer.public_key().verify(signer.sign(b"a scan"), b"a scan")

encrypted = pipo.encrypt(bytes(16), b"a reading")
assert pipo.decrypt(bytes(16), encrypted) == b"a reading"
# A failure is a C++ exception twice over: in the library, and in the extension.
try:
    pipo.decrypt(b"another key here", encrypted)
except manylane.AuthenticationError:
    print("done")
