"""The order of a deployment. Nothing changes until every check that can come first has passed."""

from collections.abc import Callable
from fractions import Fraction
from pathlib import Path

from .._errors import DeviceError, Error
from .._isolated import BUILD as ISOLATED
from .._machine import is_zynq
from . import design, fabric_lock, known_answers, loaders, overlays, rooting, uio, zynq
from .design import Design
from .manifest import Manifest
from .zynq import Zynq, megahertz

Say = Callable[[str], None]
# The isolated signer counts cycles for its times. This is as good as a board's crystal.
_TRUE_TIME = Fraction(9999, 10000)


def _explain(error: OSError) -> str:
    hint = "; deploying needs root" if isinstance(error, PermissionError) else ""
    return f"{error.filename or 'a system call failed'}: {error.strerror}{hint}"


def _load(built: Design, loader: str, chip: Zynq, limit_hz: Fraction) -> None:
    overlays.remove_own()
    # Slow enough for the old design and for the new one.
    chip.set_clock(min(limit_hz, chip.clock_hz()))
    loaders.load(loader, built, chip)
    # The loader may have changed the clock, so the design starts afresh once it is known again.
    chip.hold_reset()
    chip.set_clock(limit_hz)
    chip.release_reset()
    chip.require_answering_fabric()


def _offer_devices(manifest: Manifest) -> list[str]:
    """Their names, the better one first."""
    addresses = [window.address for window in manifest.windows]
    devices = uio.provide_registers(addresses)
    for window, own in zip(manifest.windows, devices, strict=True):
        if own and (lender := uio.interrupt_lender(window)) is not None:
            fabric_lock.note_lender(window.address, lender)
    through_uio = [",".join(f"uio:/dev/{own}" for own in devices)] * all(devices)
    return [*through_uio, ",".join(f"mem:{address:#x}" for address in addresses)]


def _replace_design(built: Design, loader: str, chip: Zynq, limit_hz: Fraction, say: Say) -> None:
    manifest = built.manifest
    known_answers.compile_drivers(manifest.cores)
    rooting.require_readable(manifest.cores)
    with fabric_lock.replacing_design():
        try:
            _load(built, loader, chip, limit_hz)
            say(f"loaded through {loader}; FCLK0 runs at {megahertz(chip.clock_hz())}")
            devices = _offer_devices(manifest)
            known_answers.run(manifest.cores, devices[0])
            rooted = rooting.load(manifest.cores, devices[0])
            fabric_lock.note_success(built.manifest_text, devices[0])
        except (Error, OSError) as error:
            cause = _explain(error) if isinstance(error, OSError) else error
            raise DeviceError(f"{cause}; the core is closed until a deployment succeeds") from None
    say("the identity and the known answers are right")
    if rooted:
        say(rooted)
    if overlays.are_available() and len(devices) == 1:
        say("no UIO device appeared: that needs uio_pdrv_genirq.of_id=generic-uio")
    say(f"device: {' or '.join(devices)}")


def _deploy_here(built: Design, wanted_loader: str | None, dry_run: bool, say: Say) -> None:
    limit_hz = Fraction(str(built.manifest.clock_mhz)) * 10**6
    with zynq.mapped(writable=not dry_run) as chip:
        chip.require_part(built.manifest.part)
        clock = megahertz(hertz := chip.best_clock_hz(limit_hz))
        if ISOLATED in built.manifest.cores and hertz < limit_hz * _TRUE_TIME:
            raise DeviceError(
                f"FCLK0 can only run at {clock}, so the signer's times would be wrong"
            )
        loader = loaders.choose(wanted_loader)
        loaders.require_clear_way()
        if dry_run:
            fabric_lock.require_unused()
            say(f"dry run: would load through {loader}, set FCLK0 to {clock} and test the core")
        else:
            _replace_design(built, loader, chip, limit_hz, say)


def deploy(manifest_path: Path, loader: str | None, *, dry_run: bool, say: Say) -> None:
    built = design.read(manifest_path)
    manifest = built.manifest
    cores = known_answers.described(manifest.cores)
    say(f"design: {cores} for {manifest.part} at {manifest.clock_mhz:g} MHz")
    say(f"the hashes and the part match; release claims that hold: {len(manifest.claims)}")
    try:
        if is_zynq():
            _deploy_here(built, loader, dry_run, say)
        elif dry_run:
            say("dry run: this machine is not a Zynq-7000, so only the files were checked")
        else:
            raise DeviceError("this machine is not a Zynq-7000; deploy on the board itself")
    except OSError as error:
        raise DeviceError(_explain(error)) from None
