"""libsecp256k1 as the reference, on integers and 65-byte public keys."""

import ctypes
from ctypes import byref, c_int, c_size_t, c_void_p, create_string_buffer
from ctypes.util import find_library

P = 2**256 - 2**32 - 977
N = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFEBAAEDCE6AF48A03BBFD25E8CD0364141

_CONTEXT_NONE, _UNCOMPRESSED = 1, 2
_library = ctypes.CDLL(find_library("secp256k1") or "libsecp256k1.so")
_library.secp256k1_context_create.restype = c_void_p
_context = c_void_p(_library.secp256k1_context_create(_CONTEXT_NONE))


def _call(name, *arguments):
    return getattr(_library, f"secp256k1_{name}")(_context, *arguments)


def to_bytes(number):
    return number.to_bytes(32)


def point(x, y):
    return b"\x04" + to_bytes(x) + to_bytes(y)


def x_of(public):
    return int.from_bytes(public[1:33])


def y_of(public):
    return int.from_bytes(public[33:])


def compress(public):
    return bytes([2 + y_of(public) % 2]) + public[1:33]


def _parse(public):
    parsed = create_string_buffer(64)
    return parsed if _call("ec_pubkey_parse", parsed, public, c_size_t(len(public))) else None


def _serialize(parsed):
    public = create_string_buffer(65)
    assert _call("ec_pubkey_serialize", public, byref(c_size_t(65)), parsed, _UNCOMPRESSED)
    return public.raw


def lift(x, odd=False):
    """The point with this x, or None."""
    parsed = _parse(bytes([2 + odd]) + to_bytes(x))
    return parsed and _serialize(parsed)


def public_key(d):
    parsed = create_string_buffer(64)
    assert _call("ec_pubkey_create", parsed, to_bytes(d))
    return _serialize(parsed)


def sign(d, z, entropy=None):
    """r, s and the recovery id."""
    signature, pair, recovery_id = create_string_buffer(65), create_string_buffer(64), c_int()
    assert _call("ecdsa_sign_recoverable", signature, to_bytes(z), to_bytes(d), None, entropy)
    assert _call(
        "ecdsa_recoverable_signature_serialize_compact", pair, byref(recovery_id), signature
    )
    return int.from_bytes(pair.raw[:32]), int.from_bytes(pair.raw[32:]), recovery_id.value


def nonce(d, z, entropy=None, earlier=0):
    """RFC 6979's candidate after so many others. Below both curves' n, z is read alike on each."""
    address = c_void_p.in_dll(_library, "secp256k1_nonce_function_rfc6979").value
    derive = ctypes.CFUNCTYPE(c_int, *[ctypes.c_char_p] * 5, ctypes.c_uint)(address)
    candidate = create_string_buffer(32)
    assert derive(candidate, to_bytes(z), to_bytes(d), None, entropy, earlier)
    return int.from_bytes(candidate.raw)


def verify(public, z, r, s, strict=False):
    signature = create_string_buffer(64)
    if not _call("ecdsa_signature_parse_compact", signature, to_bytes(r) + to_bytes(s)):
        return False
    if not strict:
        _call("ecdsa_signature_normalize", signature, signature)
    return bool(_call("ecdsa_verify", signature, to_bytes(z), _parse(public)))


def recover(z, r, s, recovery_id):
    """The public key under which the signature is valid, or None."""
    signature, parsed = create_string_buffer(65), create_string_buffer(64)
    pair = to_bytes(r) + to_bytes(s)
    assert _call("ecdsa_recoverable_signature_parse_compact", signature, pair, recovery_id)
    return _serialize(parsed) if _call("ecdsa_recover", parsed, signature, to_bytes(z)) else None


@ctypes.CFUNCTYPE(c_int, c_void_p, c_void_p, c_void_p, c_void_p)
def _keep_x(output, x, _y, _data):
    ctypes.memmove(output, x, 32)
    return 1


def exchange(d, peer):
    shared = create_string_buffer(32)
    assert _call("ecdh", shared, _parse(peer), to_bytes(d), _keep_x, None)
    return shared.raw


def _keypair(d):
    pair = create_string_buffer(96)
    assert _call("keypair_create", pair, to_bytes(d))
    return pair


def sign_schnorr(d, message, aux):
    signature = create_string_buffer(64)
    assert _call("schnorrsig_sign32", signature, message, _keypair(d), aux)
    return signature.raw


def verify_schnorr(x_only, message, signature):
    parsed = create_string_buffer(64)
    return bool(
        _call("xonly_pubkey_parse", parsed, x_only)
        and _call("schnorrsig_verify", signature, message, c_size_t(len(message)), parsed)
    )


def tweaked(d, tweak, x_only=False):
    """The private key, or None if there is none."""
    secret, pair = create_string_buffer(to_bytes(d), 32), _keypair(d)
    if x_only:
        made = _call("keypair_xonly_tweak_add", pair, to_bytes(tweak))
        made = made and _call("keypair_sec", secret, pair)
    else:
        made = _call("ec_seckey_tweak_add", secret, to_bytes(tweak))
    return int.from_bytes(secret.raw) if made else None


G = public_key(1)
