"""The log's records: their JSON, and the bytes that are hashed and signed."""

import hashlib
import json
import struct
from dataclasses import dataclass
from typing import Any

from .._driver import NUMBER_BYTES, PUBLIC_KEY_BYTES, SIGNATURE_BYTES
from .._errors import InputError
from .._keyder import ORDER
from .._libcrypto import PublicKey
from .._signature import Signature

Json = dict[str, Any]

VERSION = 1
# As in host/log/k1core_log.h.
HASH_BYTES = 32
ID_BYTES = 16
MAX_BATCH_FRAMES = 65_536
MAX_NAME_BYTES = 4096
MAX_NUMBER = 2**53 - 1

EMPTY_ROOT = hashlib.sha256().digest()


class MalformedError(InputError):
    """A record is not what the format defines. The message never quotes it."""


@dataclass(frozen=True, slots=True)
class Header:
    id: bytes
    frame_size: int
    """0 if the frames are files."""
    public_key: bytes

    def to_json(self) -> Json:
        return {
            "k1core_log": VERSION,
            "id": self.id.hex(),
            "frame_size": self.frame_size,
            "public_key": self.public_key.hex(),
        }


@dataclass(frozen=True, slots=True)
class Frame:
    number: int
    name: str
    time_us: int
    sha256: bytes

    @property
    def leaf(self) -> bytes:
        head = struct.pack(">BQQ", 0, self.number, self.time_us)
        return hashlib.sha256(head + self.sha256 + self.name.encode()).digest()

    def to_json(self) -> Json:
        return {
            "frame": self.number,
            "name": self.name,
            "time_us": self.time_us,
            "sha256": self.sha256.hex(),
        }


@dataclass(frozen=True, slots=True)
class Seal:
    """A batch's record, or with a `count` of 0 the closing record."""

    number: int
    first: int
    count: int
    root: bytes
    previous: bytes
    signature: bytes

    @property
    def end(self) -> int:
        """How many frames the log has up to here."""
        return self.first + self.count

    def _message(self, header: Header) -> bytes:
        numbers = struct.pack(">4Q", header.frame_size, self.number, self.first, self.count)
        return b"k1core log 1" + header.id + numbers + self.root + self.previous

    def digest(self, header: Header) -> bytes:
        return hashlib.sha256(self._message(header)).digest()

    def is_signed_by(self, key: PublicKey, header: Header) -> bool:
        """A high s is refused, so that a log has one valid form."""
        r, s = divmod(int.from_bytes(self.signature, "big"), 1 << 8 * NUMBER_BYTES)
        return s <= ORDER // 2 and key.verifies(self.digest(header), Signature(r, s).to_der())

    def to_json(self) -> Json:
        chain = {"previous": self.previous.hex(), "signature": self.signature.hex()}
        if not self.count:
            return {"close": self.number, "frames": self.first, **chain}
        extent = {"first": self.first, "count": self.count, "root": self.root.hex()}
        return {"batch": self.number, **extent, **chain}


def line_of(record: Header | Frame | Seal) -> bytes:
    return json.dumps(record.to_json(), ensure_ascii=False, separators=(",", ":")).encode() + b"\n"


def _unique(pairs: list[tuple[str, Any]]) -> Json:
    """Readers differ on which of two equal keys counts."""
    fields = dict(pairs)
    if len(fields) != len(pairs):
        raise MalformedError("it has a key twice")
    return fields


_DECODER = json.JSONDecoder(object_pairs_hook=_unique)


def parse_json(text: bytes) -> object:
    try:
        return _DECODER.decode(text.decode("utf-8-sig"))
    except MalformedError:
        raise
    except UnicodeDecodeError:
        raise MalformedError("it is not UTF-8") from None
    except json.JSONDecodeError as error:
        reason = f"{error.msg} (character {error.pos + 1})"
        raise MalformedError(f"it is not one whole JSON object: {reason}") from None
    except (ValueError, RecursionError):
        raise MalformedError("it has an enormous number, or nests too deep") from None


def with_keys(value: object, *keys: str) -> Json:
    """Any other key would seem to be signed, and not be."""
    if not isinstance(value, dict) or value.keys() != set(keys):
        raise MalformedError(f"its keys are not {', '.join(keys)}")
    return value


def _number(fields: Json, key: str, least: int = 0, most: int = MAX_NUMBER) -> int:
    """Some tools write 5 as 5.0."""
    value = fields[key]
    if type(value) not in (int, float) or not least <= value <= most or value % 1:
        raise MalformedError(f"its {key} is not an integer from {least} to {most}")
    return int(value)


def parse_hex(value: object, what: str, length: int = HASH_BYTES) -> bytes:
    try:
        if isinstance(value, str) and len(parsed := bytes.fromhex(value)) == length:
            return parsed
    except ValueError:
        pass
    raise MalformedError(f"its {what} is not {2 * length} hex digits")


def is_name(name: object) -> bool:
    try:
        return isinstance(name, str) and 0 < len(name.encode()) <= MAX_NAME_BYTES
    except UnicodeEncodeError:
        return False


def require_version(fields: Json, key: str) -> None:
    if (version := _number(fields, key)) != VERSION:
        raise MalformedError(f"it has format version {version}, and this k1core reads {VERSION}")


def parse_header(value: object) -> Header:
    if isinstance(value, dict) and "k1core_log" in value:
        require_version(value, "k1core_log")
    fields = with_keys(value, "k1core_log", "id", "frame_size", "public_key")
    return Header(
        parse_hex(fields["id"], "id", ID_BYTES),
        _number(fields, "frame_size"),
        parse_hex(fields["public_key"], "public_key", PUBLIC_KEY_BYTES),
    )


def parse_frame(value: object) -> Frame:
    fields = with_keys(value, "frame", "name", "time_us", "sha256")
    if not is_name(fields["name"]):
        raise MalformedError(f"its name is not text of 1 to {MAX_NAME_BYTES} bytes")
    sha256 = parse_hex(fields["sha256"], "sha256")
    return Frame(_number(fields, "frame"), fields["name"], _number(fields, "time_us"), sha256)


def _chain(fields: Json) -> tuple[bytes, bytes]:
    previous = parse_hex(fields["previous"], "previous")
    return previous, parse_hex(fields["signature"], "signature", SIGNATURE_BYTES)


def parse_batch(value: object) -> Seal:
    fields = with_keys(value, "batch", "first", "count", "root", "previous", "signature")
    extent = _number(fields, "first"), _number(fields, "count", 1, MAX_BATCH_FRAMES)
    root = parse_hex(fields["root"], "root")
    return Seal(_number(fields, "batch"), *extent, root, *_chain(fields))


def parse_record(value: object) -> Frame | Seal:
    """Any line but the first."""
    if not isinstance(value, dict) or not value.keys() & {"frame", "batch", "close"}:
        raise MalformedError("it is not a frame, a batch or a closing record")
    if "frame" in value:
        return parse_frame(value)
    if "batch" in value:
        return parse_batch(value)
    fields = with_keys(value, "close", "frames", "previous", "signature")
    return Seal(_number(fields, "close"), _number(fields, "frames"), 0, EMPTY_ROOT, *_chain(fields))
