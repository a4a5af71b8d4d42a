"""BIP-340 keys on the system's libsecp256k1, and their NIP-19 and NIP-49 spellings."""

import ctypes
import ctypes.util
import functools
import hashlib
import os
import unicodedata

_secp = ctypes.CDLL(ctypes.util.find_library("secp256k1"))
_secp.secp256k1_context_create.restype = ctypes.c_void_p
_SIGN_AND_VERIFY = 0x301
_context = ctypes.c_void_p(_secp.secp256k1_context_create(_SIGN_AND_VERIFY))

_BECH32_LETTERS = "qpzry9x8gf2tvdw0s3jn54khce6mua7l"
_BECH32_GENERATOR = (0x3B6A57B2, 0x26508E6D, 0x1EA119FA, 0x3D4233DD, 0x2A1462B3)


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


def bech32(prefix, data):
    groups = -(-len(data) * 8 // 5)
    number = int.from_bytes(data, "big") << (groups * 5 - len(data) * 8)
    values = [number >> 5 * place & 31 for place in reversed(range(groups))]
    expanded = [ord(c) >> 5 for c in prefix] + [0] + [ord(c) & 31 for c in prefix]
    check = 1
    for value in expanded + values + [0] * 6:
        top, check = check >> 25, (check & 0x1FFFFFF) << 5 ^ value
        for bit, generator in enumerate(_BECH32_GENERATOR):
            check ^= generator * (top >> bit & 1)
    values += [(check ^ 1) >> 5 * place & 31 for place in reversed(range(6))]
    return prefix + "1" + "".join(_BECH32_LETTERS[value] for value in values)


@functools.cache
def _sodium():
    return ctypes.CDLL(ctypes.util.find_library("sodium"))


def verify(key, digest, signature):
    """Whether `signature` is `key`'s over `digest`; all three are hex."""
    point = ctypes.create_string_buffer(64)
    if (len(key), len(digest), len(signature)) != (64, 64, 128):
        return False
    if not _secp.secp256k1_xonly_pubkey_parse(_context, point, bytes.fromhex(key)):
        return False
    return 1 == _secp.secp256k1_schnorrsig_verify(
        _context, bytes.fromhex(signature), bytes.fromhex(digest), ctypes.c_size_t(32), point
    )


class Key:
    """A key pair. `key.hex` and `str(key)` are the public key; `key.secret` is hex too."""

    def __init__(self, secret=None):
        self.secret = secret or os.urandom(32).hex()
        self._pair = ctypes.create_string_buffer(96)
        point, public = ctypes.create_string_buffer(64), ctypes.create_string_buffer(32)
        assert _secp.secp256k1_keypair_create(_context, self._pair, bytes.fromhex(self.secret))
        _secp.secp256k1_keypair_xonly_pub(_context, point, None, self._pair)
        _secp.secp256k1_xonly_pubkey_serialize(_context, public, point)
        self.hex = public.raw.hex()

    def __str__(self):
        return self.hex

    def __repr__(self):
        return f"Key({self.hex[:8]})"

    def sign_digest(self, digest):
        signature = ctypes.create_string_buffer(64)
        message = bytes.fromhex(digest)
        _secp.secp256k1_schnorrsig_sign32(_context, signature, message, self._pair, None)
        return signature.raw.hex()

    def sign(self, text):
        return self.sign_digest(sha256(text))

    @property
    def npub(self):
        return bech32("npub", bytes.fromhex(self.hex))

    @property
    def nsec(self):
        return bech32("nsec", bytes.fromhex(self.secret))

    def ncryptsec(self, passphrase, log_n=4):
        """The NIP-49 form. The low default cost makes unlocking it nearly free."""
        salt, nonce, handling = os.urandom(16), os.urandom(24), b"\x02"
        password = unicodedata.normalize("NFKC", passphrase).encode()
        key = hashlib.scrypt(password, salt=salt, n=1 << log_n, r=8, p=1, dklen=32, maxmem=1 << 30)
        sealed, size = ctypes.create_string_buffer(48), ctypes.c_ulonglong
        _sodium().crypto_aead_xchacha20poly1305_ietf_encrypt(
            sealed, None, bytes.fromhex(self.secret), size(32), handling, size(1), None, nonce, key
        )
        return bech32("ncryptsec", bytes([2, log_n]) + salt + nonce + handling + sealed.raw)
