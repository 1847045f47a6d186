"""What OpenSSL builds on the provider's LSH, in the system's version and in a later one."""

import re
import shutil
import subprocess
from pathlib import Path

import manylane
import pytest
from Crypto.Cipher import PKCS1_OAEP
from Crypto.Hash import HMAC, SHA256
from Crypto.Protocol.KDF import HKDF
from Crypto.PublicKey import ECC, RSA
from openssl_support import LSH, configuration, provider_in

MESSAGE = b"abc"


class OpenSsl:
    def __init__(self, command, module, folder):
        self.command, self.module, self.folder = Path(command).resolve(), module, folder
        self.environment = configuration(module, folder / "openssl.cnf")
        self.version = tuple(map(int, re.search(rb"(\d+)\.(\d+)", self("version")).groups()))

    def __call__(self, *arguments, message=b"", program=None, environment=None):
        line = [program or self.command, *map(str, arguments)]
        result = subprocess.run(
            line, input=message, capture_output=True, env=environment or self.environment
        )
        assert result.returncode >= 0, "it crashed"
        if result.returncode != 0:
            raise RuntimeError(result.stdout.decode() + result.stderr.decode())
        return result.stdout

    def kdf(self, name, size, *options):
        flags = [flag for option in options for flag in ("-kdfopt", option)]
        return self("kdf", "-binary", "-keylen", size, *flags, name)

    def file(self, name, contents):
        (self.folder / name).write_bytes(contents)
        return self.folder / name


@pytest.fixture(scope="module", params=["system", "later"])
def openssl(request, build_folder, tmp_path_factory):
    module = provider_in(build_folder)
    is_later = request.param == "later"
    command = request.getfixturevalue("openssl35") if is_later else shutil.which("openssl")
    return OpenSsl(command, module, tmp_path_factory.mktemp("openssl"))


@pytest.fixture(scope="module")
def derive(openssl):
    """Runs evp_derivations.c, built with that OpenSSL's library."""
    prefix, program = openssl.command.parents[1], openssl.folder / "derivations"
    flags = [f"-I{prefix}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-lcrypto"]
    source = Path(__file__).with_name("evp_derivations.c")
    subprocess.run(["cc", source, *flags, "-o", program], check=True)
    return lambda *arguments: bytes.fromhex(openssl(*arguments, program=program).decode())


@pytest.fixture(scope="module")
def rsa_key():
    return RSA.generate(2048)


class Hash:
    """A hash in the form that PyCryptodome takes."""

    def __init__(self, name, data=b""):
        self.name, self._hash = name, manylane.new(name, data)
        self.digest_size, self.block_size = self._hash.digest_size, self._hash.block_size
        self.update, self.digest, self.copy = self._hash.update, self._hash.digest, self._hash.copy

    def new(self, data=b""):
        return Hash(self.name, data)


@pytest.mark.parametrize("name", LSH)
def test_ecdsa_signs_and_verifies_the_digest(name, openssl):
    key = openssl.file("ec.pem", ECC.generate(curve="P-521").export_key(format="PEM").encode())
    digest = openssl.file("digest", manylane.new(name, MESSAGE).digest())
    # Given a digest, pkeyutl hashes nothing, and so owes nothing to the provider.
    on_digest = ["pkeyutl", "-inkey", key, "-in", digest]
    signed = openssl("dgst", f"-{name}", "-sign", key, message=MESSAGE)
    assert b"Success" in openssl(*on_digest, "-verify", "-sigfile", openssl.file("ours", signed))

    theirs = openssl.file("theirs", openssl(*on_digest, "-sign"))
    verify = ["dgst", f"-{name}", "-prverify", key, "-signature", theirs]
    assert b"Verified OK" in openssl(*verify, message=MESSAGE)
    with pytest.raises(RuntimeError, match="Verification failure"):
        openssl(*verify, message=b"abd")


@pytest.mark.parametrize("name", LSH)
def test_oaep_is_exchanged_with_pycryptodome(name, openssl, rsa_key):
    flags = ["pkeyutl", "-inkey", openssl.file("rsa.pem", rsa_key.export_key())]
    for option in ("rsa_padding_mode:oaep", f"rsa_oaep_md:{name}", f"rsa_mgf1_md:{name}"):
        flags += ["-pkeyopt", option]
    theirs = PKCS1_OAEP.new(rsa_key, Hash(name))
    assert theirs.decrypt(openssl(*flags, "-encrypt", message=MESSAGE)) == MESSAGE
    assert openssl(*flags, "-decrypt", message=theirs.encrypt(MESSAGE)) == MESSAGE


@pytest.mark.parametrize("padding", ["pkcs1", "pss"])
def test_rsa_signing_is_refused(padding, openssl, rsa_key):
    key = openssl.file("rsa.pem", rsa_key.export_key())
    with pytest.raises(RuntimeError, match="digest not allowed"):
        openssl("dgst", "-lsh-256-256", "-sign", key, "-sigopt", f"rsa_padding_mode:{padding}")


def test_a_certificate_is_refused(openssl):
    key = openssl.file("ec.pem", ECC.generate(curve="P-256").export_key(format="PEM").encode())
    request = ["req", "-x509", "-key", key, "-subj", "/CN=test"]
    assert b"CERTIFICATE" in openssl(*request, "-sha256")
    with pytest.raises(RuntimeError):
        openssl(*request, "-lsh-256-256")


@pytest.mark.parametrize("name", LSH)
def test_hkdf_passes_the_vectors(name, openssl, derive, vectors):
    for vector in vectors(f"hkdf-{name}"):
        key, salt, info = (vector[field].hex() for field in ("key", "salt", "info"))
        options = [f"digest:{name}", f"hexkey:{key}", f"hexsalt:{salt}", f"hexinfo:{info}"]
        assert openssl.kdf("HKDF", len(vector["out"]), *options) == vector["out"]
        assert derive("hkdf", name, len(vector["out"]), key, salt, info) == vector["out"]


@pytest.mark.parametrize("name", ["lsh-256-224", "lsh-512-512", "sha256"])
def test_hkdf_in_steps_and_at_its_limits(name, openssl, derive):
    function = SHA256 if name == "sha256" else Hash(name)
    size = function.digest_size
    expected = HKDF(b"key", 255 * size, b"salt", function, context=b"info")
    extracted = HMAC.new(b"salt", b"key", function).digest()
    given = [f"digest:{name}", "key:key", "salt:salt", "info:info"]
    assert openssl.kdf("HKDF", 255 * size, *given) == expected
    assert openssl.kdf("HKDF", size, *given, "mode:EXTRACT_ONLY") == extracted
    expand = [f"digest:{name}", f"hexkey:{extracted.hex()}", "info:info", "mode:EXPAND_ONLY"]
    assert openssl.kdf("HKDF", 70, *expand) == expected[:70]
    inputs = [text.hex() for text in (b"key", b"salt", b"info")]
    assert derive("hkdf", name, 70, *inputs) == expected[:70]
    for length, options in (
        (255 * size + 1, given),
        (size + 1, [*given, "mode:EXTRACT_ONLY"]),
        (size, [*given, "mode:sideways"]),
        (size, [f"digest:{name}"]),
    ):
        with pytest.raises(RuntimeError):
            openssl.kdf("HKDF", length, *options)


@pytest.mark.parametrize("name", LSH)
def test_kbkdf_passes_the_vectors(name, openssl, vectors):
    # OpenSSL 3.0 has only counters of 4 bytes. Its length field has 4 too, so we add our own.
    sizes = {4} if openssl.version < (3, 1) else {1, 2, 3, 4}
    usable = [vector for vector in vectors(f"kbkdf-hmac-{name}") if vector["counter_size"] in sizes]
    assert usable
    for vector in usable:
        size = len(vector["out"])
        context = vector["context"] + (8 * size).to_bytes(vector["length_size"], "big")
        options = ["mac:HMAC", f"digest:{name}", f"hexkey:{vector['key'].hex()}", "use-l:0"]
        options += [f"hexsalt:{vector['label'].hex()}", f"hexinfo:{context.hex()}"]
        options += [f"r:{8 * vector['counter_size']}"] if vector["counter_size"] != 4 else []
        assert openssl.kdf("KBKDF", size, *options) == vector["out"]


@pytest.mark.parametrize("name", LSH)
@pytest.mark.parametrize("kind", ["hash-drbg", "hmac-drbg"])
def test_the_drbgs_pass_the_vectors(kind, name, derive, vectors):
    for vector in vectors(f"{kind}-{name}"):
        inputs = [vector[field].hex() for field in ("entropy", "nonce", "personal")]
        for step in zip(vector["steps"], vector["entropies"], vector["extras"], strict=True):
            inputs += step
        assert derive(kind.upper(), name, len(vector["out"]), *inputs) == vector["out"]


@pytest.mark.parametrize("kind", ["HASH-DRBG", "HMAC-DRBG"])
def test_a_drbg_can_be_the_source_of_all_random_bytes(kind, openssl):
    def random_bytes(digest):
        def change(text):
            text = text.replace("[setup]", "[setup]\nrandom = generator")
            return f"{text}\n[generator]\nrandom = {kind}\ndigest = {digest}\n"

        environment = configuration(openssl.module, openssl.folder / "random.cnf", change)
        return openssl("rand", 32, environment=environment)

    assert len({random_bytes(digest) for digest in 2 * ["LSH-256-256", "LSH-512-512"]}) == 4
    with pytest.raises(RuntimeError):
        random_bytes("abacus")
