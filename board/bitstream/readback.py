"""Whether the .bit and .bin files hold the FASM's features and nothing else."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Set
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from board.bitstream import database, frames, packing
from board.bitstream.bitfile import SYNC_WORD, check_containers
from board.bitstream.database import Bit, Part
from board.bitstream.fasm import Feature
from board.flow import FlowError, programs


def read_bits(bit_file: bytes, part: Part) -> set[Bit]:
    """bitread leaves out each frame's check bits."""
    with TemporaryDirectory() as name:
        Path(name, "design.bit").write_bytes(bit_file)
        command = ["bitread", "-part_file", str(part.description), "-y", "-z", "-o", "design.bits"]
        programs.run([*command, "design.bit"], Path(name), packing.TIMEOUT_SECONDS)
        lines = Path(name, "design.bits").read_text(encoding="utf-8").split()
    fields = (line.split("_") for line in lines)
    return {(int(frame, 16), 32 * int(word) + int(bit)) for _, frame, word, bit in fields}


@cache
def _by_first_one(tile_type: str, bus: str) -> dict[Bit, list[tuple[str, int]]]:
    index = defaultdict(list)
    for key, encoding in database.encodings(tile_type).items():
        if encoding.bus == bus and encoding.ones:
            index[encoding.ones[0]].append(key)
    return dict(index)


def _bits_by_tile(bits: Set[Bit], part: Part) -> Iterator[tuple[str, str, Bit, set[Bit]]]:
    """Each tile and bus that has bits set, with its origin and the bits counted from there."""
    # The low seven bits of a frame's address count the frames of one column.
    by_column_and_word = defaultdict(list)
    for frame, position in bits:
        by_column_and_word[frame >> 7, position // 32].append((frame, position))
    for tile, description in part.tiles.items():
        for bus, place in description.get("bits", {}).items():
            first_frame, first_position = origin = part.origin(tile, bus)
            inside = {
                (frame - first_frame, position - first_position)
                for word in range(place["offset"], place["offset"] + place["words"])
                for frame, position in by_column_and_word.get((first_frame >> 7, word), ())
            }
            if inside:
                yield tile, bus, origin, inside


def decode(bits: Set[Bit], part: Part) -> dict[Feature, set[Bit]]:
    """Every feature that the bits turn on, with the set bits that it accounts for."""
    found = {}
    for tile, bus, (first_frame, first_position), inside in _bits_by_tile(bits, part):
        tile_type = part.tiles[tile]["type"]
        table, index = database.encodings(tile_type), _by_first_one(tile_type, bus)
        for key in (key for bit in inside for key in index.get(bit, ())):
            encoding = table[key]
            if inside.issuperset(encoding.ones) and inside.isdisjoint(encoding.zeros):
                found[Feature(tile, *key)] = {
                    (first_frame + frame, first_position + position)
                    for frame, position in encoding.ones
                }
    return found


def _takes_bits(feature: Feature, part: Part) -> bool:
    table = database.encodings(part.tiles[feature.tile]["type"])
    encoding = table.get((feature.name, feature.bit))
    return encoding is not None and bool(encoding.ones)


def check_features(bits: Set[Bit], features: Set[Feature], part: Part) -> dict[str, object]:
    decoded = decode(bits, part)
    if lost := [each for each in features if each not in decoded and _takes_bits(each, part)]:
        raise FlowError(f"{len(lost)} features do not read back, such as {min(lost)}")
    explained = {bit for feature in features for bit in decoded.get(feature, ())}
    if stray := bits - explained:
        frame, position = min(stray)
        raise FlowError(
            f"no feature explains {len(stray)} bits, such as bit {position} of frame {frame:#x}"
        )
    # A feature whose bits are all those of one that was asked for is that setting's other name.
    # One that the bits of several make up is an accident, such as a second driver of a wire.
    unasked = decoded.keys() - features
    neighbours = defaultdict(list)
    for feature in decoded.keys() & features:
        neighbours[feature.tile].append(decoded[feature])
    for feature in sorted(unasked):
        if not any(decoded[feature] <= asked for asked in neighbours[feature.tile]):
            raise FlowError(f"the bits also turn on {feature}, which the FASM does not")
    return {"features": len(decoded), "bits": len(bits), "implied_features": len(unasked)}


def _check_frames(read: Set[Bit], written: Set[Bit]) -> None:
    if read != written:
        raise FlowError(f"the .bit differs from the frames in {len(read ^ written)} bits")


def _flip(data: bytes, at: int) -> bytes:
    return data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]


def bugs(
    bit: bytes, bin_: bytes, idcode: int, part: Part, features: Set[Feature]
) -> dict[str, Callable[[], object]]:
    # One tile of routing is enough to plant in, and takes a moment to decode.
    tile = min(f.tile for f in features if f.tile.startswith("INT_") and _takes_bits(f, part))
    few = {feature for feature in features if feature.tile == tile}
    few_bits = frames.assemble(few, part)
    check_features(few_bits, few, part)
    stray = min(frames.assemble(part.required_features(), part))

    def in_both(word: int) -> None:
        at_bit, at_bin = bit.index(word.to_bytes(4)), bin_.index(word.to_bytes(4, "little"))
        check_containers(_flip(bit, at_bit + 3), _flip(bin_, at_bin), idcode)

    def dropped_by_the_packer() -> None:
        with TemporaryDirectory() as name:
            damaged = packing.frames_to_bit(few_bits - {min(few_bits)}, part, Path(name))
        _check_frames(read_bits(damaged, part), few_bits)

    return {
        "a bit lost from the .bit": dropped_by_the_packer,
        "a bit lost from the frames": lambda: check_features(few_bits - {min(few_bits)}, few, part),
        "a stray bit in the frames": lambda: check_features(few_bits | {stray}, few, part),
        "a wrong sync word": lambda: in_both(SYNC_WORD),
        "a wrong IDCODE": lambda: in_both(idcode),
        "a bit flipped in the .bin": lambda: check_containers(
            bit, _flip(bin_, len(bin_) // 2), idcode
        ),
        "a .bin cut short": lambda: check_containers(bit, bin_[: len(bin_) // 8 * 4], idcode),
    }


def check(
    bit: bytes, bin_: bytes, idcode: int, part: Part, features: Set[Feature]
) -> dict[str, object]:
    check_containers(bit, bin_, idcode)
    read = read_bits(bit, part)
    _check_frames(read, frames.assemble(features, part))
    return check_features(read, features, part)
