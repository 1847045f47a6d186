"""The provider, through the real `openssl` command and a program on EVP."""

import hashlib
import hmac
import subprocess
from pathlib import Path

import manylane
import pytest
from openssl_support import LSH, configuration, provider_in
from python_support import run_script

HERE = Path(__file__).parent


@pytest.fixture(scope="module")
def module(build_folder):
    return provider_in(build_folder)


@pytest.fixture(scope="module")
def configured(module, tmp_path_factory):
    return configuration(module, tmp_path_factory.mktemp("openssl") / "openssl.cnf")


@pytest.fixture(scope="module")
def openssl(module):
    providers = ["-provider-path", module.parent, "-provider", "manylane", "-provider", "default"]

    def run(command, *arguments, message=b""):
        line = ["openssl", command, *providers, *arguments]
        result = subprocess.run(line, input=message, capture_output=True)
        if result.returncode != 0:
            raise RuntimeError(result.stderr.decode())
        return result.stdout

    return run


def pbkdf2(openssl, length, **options):
    flags = [flag for name, value in options.items() for flag in ("-kdfopt", f"{name}:{value}")]
    return openssl("kdf", "-binary", "-keylen", str(length), *flags, "PBKDF2")


@pytest.mark.parametrize("name", LSH)
def test_the_command_passes_the_vectors(name, openssl, vectors):
    for vector in vectors(name)[::40]:
        assert openssl("dgst", f"-{name}", "-binary", message=vector["msg"]) == vector["out"]
    for vector in vectors(f"hmac-{name}")[::3]:
        flags = ["-binary", "-digest", name, "-macopt", f"hexkey:{vector['key'].hex()}", "HMAC"]
        assert openssl("mac", *flags, message=vector["msg"]) == vector["out"]
    for vector in vectors(f"pbkdf2-hmac-{name}"):
        options = {"hexpass": vector["key"].hex(), "hexsalt": vector["salt"].hex(), "digest": name}
        key = pbkdf2(openssl, len(vector["out"]), iter=vector["iterations"], **options)
        assert key == vector["out"]


@pytest.mark.parametrize("name", LSH)
def test_dgst_with_a_configuration_file(name, configured):
    for flags, expected in (
        ([], manylane.new(name, b"abc")),
        (["-hmac", "key"], manylane.new(f"hmac-{name}", b"abc", key=b"key")),
    ):
        line = ["openssl", "dgst", f"-{name}", "-binary", *flags]
        assert subprocess.check_output(line, input=b"abc", env=configured) == expected.digest()


def test_dgst_hmac_with_a_property_query(openssl):
    flags = ["-propquery", "?provider=manylane", "-lsh-512-512", "-binary", "-hmac", "key"]
    expected = hmac.new(b"key", b"abc", digestmod=manylane.lsh_512_512).digest()
    assert openssl("dgst", *flags, message=b"abc") == expected


def test_hashlib_gains_lsh(configured):
    script = """
        import hashlib
        print(hashlib.new("lsh-512-512", b"abc").hexdigest())
        print(hashlib.pbkdf2_hmac("lsh-512-512", b"password", b"salt", 5).hex())
    """
    assert run_script(script, environment=configured).split() == [
        manylane.lsh_512_512(b"abc").hexdigest(),
        manylane.pbkdf2("lsh-512-512", b"password", b"salt", 5).hex(),
    ]


def test_pbkdf2_refuses_what_openssl_would(openssl):
    with pytest.raises(RuntimeError, match="password and a salt"):
        pbkdf2(openssl, 16, digest="LSH-512-512", salt="s")
    with pytest.raises(RuntimeError, match="SP 800-132"):
        pbkdf2(openssl, 16, digest="LSH-512-512", hexpass="00", salt="s", pkcs5=0)
    with pytest.raises(RuntimeError, match="abacus"):
        pbkdf2(openssl, 16, digest="abacus", hexpass="00", salt="s")


def test_a_program_on_evp(configured, tmp_path):
    program = tmp_path / "program"
    subprocess.run(["cc", HERE / "evp_program.c", "-lcrypto", "-o", program], check=True)

    def printed(name):
        output = subprocess.check_output([program, name], env=configured, text=True)
        return list(map(bytes.fromhex, output.split()))

    for name in LSH:
        digest = manylane.new(name, b"abc").digest()
        tag = manylane.new(f"hmac-{name}", b"abc", key=b"key").digest()
        key = manylane.pbkdf2(name, b"password", b"salt", 5, 40)
        assert printed(name) == [digest, digest, tag, tag, key]
    digest, tag = hashlib.sha256(b"abc").digest(), hmac.digest(b"key", b"abc", "sha256")
    key = hashlib.pbkdf2_hmac("sha256", b"password", b"salt", 5, 40)
    assert printed("SHA256") == [digest, digest, tag, tag, key]


def test_tls_still_works_when_its_hmac_passes_through_the_provider(configured, tmp_path):
    pem = tmp_path / "server.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    subprocess.run([*request.split(), "-keyout", pem, "-out", pem], check=True, capture_output=True)
    script = """
        import contextlib, ssl, sys
        server, client = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), ssl.create_default_context()
        server.load_cert_chain(sys.argv[1])
        client.load_verify_locations(sys.argv[1])
        client.maximum_version = ssl.TLSVersion.TLSv1_2
        client.set_ciphers("ECDHE-ECDSA-AES128-SHA256")
        up, down = ssl.MemoryBIO(), ssl.MemoryBIO()
        ends = client.wrap_bio(down, up, server_hostname="test"), server.wrap_bio(up, down, True)
        for end in ends * 4:
            with contextlib.suppress(ssl.SSLWantReadError):
                end.do_handshake()
        ends[0].write(b"hello")
        print(ends[1].read().decode(), "manylane.so" in open("/proc/self/maps").read())
    """
    assert run_script(script, pem, environment=configured).split() == ["hello", "True"]
