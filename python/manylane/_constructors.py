"""A constructor for each algorithm, as hashlib has."""

import functools

from ._core import new

TYPE_CHECKING = False  # importing typing would take longer than all the rest
if TYPE_CHECKING:
    from ._types import Constructor


def _constructor(name: str) -> "Constructor":
    constructor = functools.partial(new, name)
    constructor.__doc__ = f"Return a {name} hash object. Takes the arguments of new() after name."
    return constructor


lsh_256_224 = _constructor("lsh-256-224")
lsh_256_256 = _constructor("lsh-256-256")
lsh_512_224 = _constructor("lsh-512-224")
lsh_512_256 = _constructor("lsh-512-256")
lsh_512_384 = _constructor("lsh-512-384")
lsh_512_512 = _constructor("lsh-512-512")
sha3_224 = _constructor("sha3-224")
sha3_256 = _constructor("sha3-256")
sha3_384 = _constructor("sha3-384")
sha3_512 = _constructor("sha3-512")
keccak_224 = _constructor("keccak-224")
keccak_256 = _constructor("keccak-256")
keccak_384 = _constructor("keccak-384")
keccak_512 = _constructor("keccak-512")
keccak_r1024_c576 = _constructor("keccak-r1024-c576")
keccak_li = _constructor("keccak-li")
shake128 = _constructor("shake128")
shake256 = _constructor("shake256")
cshake128 = _constructor("cshake128")
cshake256 = _constructor("cshake256")
kmac128 = _constructor("kmac128")
kmac256 = _constructor("kmac256")
kmacxof128 = _constructor("kmacxof128")
kmacxof256 = _constructor("kmacxof256")
tuplehash128 = _constructor("tuplehash128")
tuplehash256 = _constructor("tuplehash256")
tuplehashxof128 = _constructor("tuplehashxof128")
tuplehashxof256 = _constructor("tuplehashxof256")
turboshake128 = _constructor("turboshake128")
turboshake256 = _constructor("turboshake256")
kt128 = _constructor("kt128")
kt256 = _constructor("kt256")
parallelhash128 = _constructor("parallelhash128")
parallelhash256 = _constructor("parallelhash256")
parallelhashxof128 = _constructor("parallelhashxof128")
parallelhashxof256 = _constructor("parallelhashxof256")
hmac_lsh_256_224 = _constructor("hmac-lsh-256-224")
hmac_lsh_256_256 = _constructor("hmac-lsh-256-256")
hmac_lsh_512_224 = _constructor("hmac-lsh-512-224")
hmac_lsh_512_256 = _constructor("hmac-lsh-512-256")
hmac_lsh_512_384 = _constructor("hmac-lsh-512-384")
hmac_lsh_512_512 = _constructor("hmac-lsh-512-512")
hmac_sha3_224 = _constructor("hmac-sha3-224")
hmac_sha3_256 = _constructor("hmac-sha3-256")
hmac_sha3_384 = _constructor("hmac-sha3-384")
hmac_sha3_512 = _constructor("hmac-sha3-512")
shake_128 = shake128  # as hashlib spells them
shake_256 = shake256
