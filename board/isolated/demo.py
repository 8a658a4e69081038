"""Run the isolated signer in simulation, on a camera's frames, and drain it into FOLDER."""

import random
import secrets
import shutil
from dataclasses import dataclass
from pathlib import Path

import click
from k1core import _keyfiles
from k1core._abi import ISOLATED_CLOCK_MHZ, NUMBER_BYTES
from k1core._curves import SECP256K1
from k1core._isolated import Batching
from k1core._log import draining, showing
from k1core._secrets import wiping

from board import sim
from board.cores import ISOLATED
from board.design import BoardDesign
from board.isolated.simulation import Simulation

FRAME_BYTES = 640 * 480 * 2
FRAMES = 3
# Just longer than a frame takes, so that the log closes soon after the last.
_BATCH_SECONDS = 0.026
_CYCLES_A_DRAIN = 500_000


@dataclass(frozen=True)
class Files:
    public_key: Path
    log: Path
    recording: Path


def run(simulation: Simulation, frames: int, folder: Path) -> Files:
    """The source sends as fast as the stream takes its bytes."""
    made = Files(folder / "public.pem", folder / "log.jsonl", folder / "frames.raw")
    with wiping(bytearray(secrets.token_bytes(NUMBER_BYTES))) as secret:
        point = simulation.mailbox.provision(secret, Batching(seconds=_BATCH_SECONDS))
    pem = _keyfiles.encoded_public_key(point, SECP256K1, "pem", compressed=False)
    made.public_key.write_bytes(pem)
    pictures = [random.Random(number).randbytes(FRAME_BYTES) for number in range(frames)]
    made.recording.write_bytes(b"".join(pictures))
    for picture in pictures:
        simulation.send(picture)
    # The frames at 30 a second, and then the silence after which the log is closed.
    end = simulation.cycle + (frames / 30 + _BATCH_SECONDS) * ISOLATED_CLOCK_MHZ * 1e6
    while simulation.cycle < end:
        simulation.wait(_CYCLES_A_DRAIN)
        draining.drain(simulation.mailbox, str(made.log))
    return made


def frames_a_second(log: Path) -> float:
    """By the signer's own times, which count cycles."""
    times = [frame.time_us for frame in showing.listed(str(log), None, None)]
    return (len(times) - 1) * 1e6 / (times[-1] - times[0])


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(path_type=Path))
def main(folder: Path) -> None:
    design, work = BoardDesign.of(ISOLATED), folder.with_name("simulator")
    library = sim.load(sim.build(design, design.export(work / "sources"), work))
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    made = run(Simulation(library, library.k1board_sim_open()), FRAMES, folder)
    print(f"{FRAMES} frames of {FRAME_BYTES:,} bytes are signed in {made.log}.")
    rate = frames_a_second(made.log)
    print(f"They took {rate:.1f} a second, in simulated cycles at {ISOLATED_CLOCK_MHZ} MHz.")


if __name__ == "__main__":
    main()
