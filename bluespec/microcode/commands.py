"""Each command's program: the routines that it runs. registers.toml names it as its entry."""

from bluespec.microcode import bip340, ecdsa, split_windows
from bluespec.microcode.block import Program, Routine
from bluespec.microcode.comb import multiply_generator
from bluespec.regmap import offered
from extracted.curves import Curve


def _once(*routines: Routine) -> Program:
    return [(routine, 1) for routine in routines]


def programs(curve: Curve) -> dict[str, Program]:
    """By the commands' names. `wipe` follows each."""
    windows = ecdsa.windows_of(curve)
    public_point = _once(ecdsa.start_public_key, multiply_generator)
    signature = _once(multiply_generator, ecdsa.finish_signature)
    verify = [
        *_once(ecdsa.invert_s, ecdsa.tabulate_point, ecdsa.start_verification),
        *windows.REST_WITH_COMB,
        *_once(ecdsa.finish_verification),
    ]
    entries = {
        "load_key": _once(ecdsa.check_key),
        "public_key": public_point + _once(ecdsa.finish_public_key),
        "sign": _once(ecdsa.derive_nonce) + signature,
        "sign_with_entropy": _once(ecdsa.derive_nonce_with_entropy) + signature,
        "sign_again": _once(ecdsa.derive_second_nonce) + signature,
        "sign_again_with_entropy": _once(ecdsa.derive_second_nonce_with_entropy) + signature,
        "verify": verify,
        "verify_low_s": verify + _once(ecdsa.check_low_s),
        "exchange": [
            *_once(ecdsa.tabulate_point, ecdsa.start_exchange),
            *windows.REST,
            *_once(ecdsa.finish_exchange),
        ],
        "sign_schnorr": public_point
        + _once(bip340.derive_schnorr_nonce, multiply_generator, bip340.finish_schnorr),
        "verify_schnorr": [
            *_once(bip340.lift_key, bip340.start_challenge),
            *split_windows.REST,
            *_once(bip340.finish_schnorr_verification),
        ],
        "tweak": _once(bip340.tweak_key),
        "tweak_x_only": public_point + _once(bip340.tweak_even_key),
    }
    return {command.name: entries[command.entry] for command in offered(curve) if command.entry}
