"""The log's records: their JSON, and the bytes that are hashed and signed."""

import codecs
import hashlib
import json
import re
import struct
from dataclasses import dataclass, replace
from datetime import datetime, timedelta, timezone
from typing import Any, NamedTuple

from .. import _abi
from .._abi import NUMBER_BYTES, PUBLIC_KEY_BYTES, SIGNATURE_BYTES
from .._errors import InputError
from .._libcrypto.curves import PublicKey, domain
from .._signature import Signature

Json = dict[str, Any]

VERSION = _abi.LOG_FORMAT
HASH_BYTES, ID_BYTES = _abi.HASH_BYTES, _abi.LOG_ID_BYTES
MAX_BATCH_FRAMES, MAX_NUMBER = _abi.TREE_MAX_LEAVES, _abi.LOG_MAX_NUMBER
MAX_NAME_BYTES, MAX_FRAME_BYTES = _abi.LOG_MAX_NAME_BYTES, _abi.LOG_MAX_FRAME_BYTES
FILES, FIXED, PACKETS = "files", "fixed", "packets"
# The bytes of these streams show where each frame ends.
DELIMITED = ("mjpeg", "lines", "prefixed")
VARYING = (*DELIMITED, PACKETS)
FRAMINGS = (FILES, FIXED, *VARYING)

EPOCH = datetime.fromtimestamp(0, timezone.utc)
EMPTY_ROOT = hashlib.sha256().digest()


_GAP = re.compile(r"gap frames=(\d{1,20}) bytes=(\d{1,20}) full=(\d{1,20})", re.ASCII)
_TAG_1, _TAG_2 = b"k1core log 1", b"k1core log 2"
_SEAL_1_BYTES = len(_TAG_1) + ID_BYTES + 4 * 8 + 2 * HASH_BYTES


def hash_of(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()


def is_seal_of_format_1(content: bytes) -> bool:
    """Whether a file with this whole content is what such a seal signs."""
    return content.startswith(_TAG_1) and len(content) == _SEAL_1_BYTES


class MalformedError(InputError):
    """A record is not what the format defines. The message never quotes it."""


@dataclass(frozen=True, slots=True)
class Header:
    version: int
    id: bytes
    framing: str
    frame_size: int
    """0 unless the framing is FIXED."""
    public_key: bytes
    rotating: bool = False
    segment: int = 0
    first: int = 0
    """How many frames the earlier segments have."""

    def following(self, first: int) -> "Header":
        """That of the next segment."""
        return replace(self, rotating=True, segment=self.segment + 1, first=first)

    def to_json(self) -> Json:
        return {
            "k1core_log": self.version,
            "id": self.id.hex(),
            **({"framing": self.framing} if self.version > 1 else {}),
            "frame_size": self.frame_size,
            **({"segment": self.segment, "first": self.first} if self.rotating else {}),
            "public_key": self.public_key.hex(),
        }


class Frame(NamedTuple):
    number: int
    name: str
    time_us: int
    sha256: bytes
    size: int = 0
    """0 unless the framing is one of VARYING."""

    @property
    def time(self) -> str:
        return (EPOCH + timedelta(microseconds=self.time_us)).isoformat()

    def leaf(self, header: Header) -> bytes:
        head = struct.pack(">BQq", 0, self.number, self.time_us)
        size = struct.pack(">Q", self.size) if header.version > 1 else b""
        return hashlib.sha256(head + size + self.sha256 + self.name.encode()).digest()

    def line(self) -> bytes:
        """Spelt out, since encoding an object for each frame takes a tenth of a signer's time."""
        size = f'"size":{self.size},' if self.size else ""
        return (
            f'{{"frame":{self.number},"name":{_ENCODER.encode(self.name)},'
            f'"time_us":{self.time_us},{size}"sha256":"{self.sha256.hex()}"}}\n'
        ).encode()

    def to_json(self) -> Json:
        fields: Json = json.loads(self.line())
        return fields


class Gap(NamedTuple):
    """In a log of PACKETS, what the signer could not sign. Its record's content is its name."""

    frames: int
    size: int
    """The bytes of those frames."""
    full: int
    """How often the signer's mailbox was full."""

    @classmethod
    def of(cls, frame: Frame, header: Header) -> "Gap | None":
        found = header.framing == PACKETS and _GAP.fullmatch(frame.name)
        return cls(*map(int, found.groups())) if found else None

    def record(self, number: int, time_us: int) -> Frame:
        name = f"gap frames={self.frames} bytes={self.size} full={self.full}"
        return Frame(number, name, time_us, hash_of(name.encode()), len(name))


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

    def digest(self, header: Header) -> bytes:
        """From format 2 on it is an inverted hash, which no file's SHA-256 can be made to equal."""
        numbers = struct.pack(">4Q", header.frame_size, self.number, self.first, self.count)
        rest = numbers + self.root + self.previous
        if header.version == 1:
            return hashlib.sha256(_TAG_1 + header.id + rest).digest()
        place = FRAMINGS.index(header.framing), header.rotating, header.segment, header.first
        hashed = hashlib.sha256(_TAG_2 + header.id + struct.pack(">4Q", *place) + rest)
        return bytes(byte ^ 0xFF for byte in hashed.digest())

    def is_signed_by(self, key: PublicKey, header: Header) -> bool:
        """A high s is refused, so that a log has one valid form."""
        r, s = divmod(int.from_bytes(self.signature, "big"), 1 << 8 * NUMBER_BYTES)
        is_low = s <= domain(key.curve).order // 2
        return is_low and key.verifies(self.digest(header), Signature(r, s).to_der())

    def to_json(self) -> Json:
        chain = {"previous": self.previous.hex(), "signature": self.signature.hex()}
        if not self.count:
            return {"close": self.number, "frames": self.first, **chain}
        extent = {"first": self.first, "count": self.count, "root": self.root.hex()}
        return {"batch": self.number, **extent, **chain}


_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))


def line_of(record: Header | Seal) -> bytes:
    return _ENCODER.encode(record.to_json()).encode() + b"\n"


def _unique(pairs: list[tuple[str, Any]]) -> Json:
    """Readers differ on which of two equal keys counts."""
    fields = dict(pairs)
    if len(fields) != len(pairs):
        raise MalformedError("it has a key twice")
    return fields


_DECODER = json.JSONDecoder(object_pairs_hook=_unique)


def parse_json(text: bytes) -> object:
    try:
        return _DECODER.decode(text.removeprefix(codecs.BOM_UTF8).decode())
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


def version_of(value: object, key: str) -> int:
    """Of a header or a proof. If it has none, its keys will be found wrong."""
    version = _number(value, key) if isinstance(value, dict) and key in value else VERSION
    if not 1 <= version <= VERSION:
        raise MalformedError(f"it has format version {version}; this k1core reads 1 to {VERSION}")
    return version


def parse_header(value: object) -> Header:
    version = version_of(value, "k1core_log")
    rotating = version > 1 and isinstance(value, dict) and "segment" in value
    keys = ["k1core_log", "id", "frame_size", "public_key", *["framing"] * (version > 1)]
    fields = with_keys(value, *keys, *["segment", "first"] * rotating)
    frame_size = _number(fields, "frame_size")
    framing = fields.get("framing", FIXED if frame_size else FILES)
    if framing not in FRAMINGS or (framing == FIXED) != bool(frame_size):
        raise MalformedError("its framing is unknown, or does not suit its frame_size")
    return Header(
        version,
        parse_hex(fields["id"], "id", ID_BYTES),
        framing,
        frame_size,
        parse_hex(fields["public_key"], "public_key", PUBLIC_KEY_BYTES),
        rotating,
        *(_number(fields, key) for key in ("segment", "first") if rotating),
    )


def parse_frame(value: object, header: Header) -> Frame:
    varies = header.framing in VARYING
    fields = with_keys(value, "frame", "name", "time_us", *["size"] * varies, "sha256")
    if not is_name(fields["name"]):
        raise MalformedError(f"its name is not text of 1 to {MAX_NAME_BYTES} bytes")
    return Frame(
        _number(fields, "frame"),
        fields["name"],
        _number(fields, "time_us", -MAX_NUMBER if header.version > 1 else 0),
        parse_hex(fields["sha256"], "sha256"),
        _number(fields, "size", 1, MAX_FRAME_BYTES) if varies else 0,
    )


def _chain(fields: Json) -> tuple[bytes, bytes]:
    previous = parse_hex(fields["previous"], "previous")
    return previous, parse_hex(fields["signature"], "signature", SIGNATURE_BYTES)


def parse_batch(value: object) -> Seal:
    fields = with_keys(value, "batch", "first", "count", "root", "previous", "signature")
    extent = _number(fields, "first"), _number(fields, "count", 1, MAX_BATCH_FRAMES)
    root = parse_hex(fields["root"], "root")
    return Seal(_number(fields, "batch"), *extent, root, *_chain(fields))


def parse_record(value: object, header: Header) -> Frame | Seal:
    """Any line but the first."""
    if not isinstance(value, dict) or not value.keys() & {"frame", "batch", "close"}:
        raise MalformedError("it is not a frame, a batch or a closing record")
    if "frame" in value:
        return parse_frame(value, header)
    if "batch" in value:
        return parse_batch(value)
    fields = with_keys(value, "close", "frames", "previous", "signature")
    return Seal(_number(fields, "close"), _number(fields, "frames"), 0, EMPTY_ROOT, *_chain(fields))
