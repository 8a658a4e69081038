"""`k1core log verify`. It uses no device and no compiled code."""

import contextlib
import os
from pathlib import Path

from .._errors import InputError
from .._files import STANDARD_STREAM, reporting
from .._libcrypto import PublicKey
from .compare_folder import compare_folder
from .compare_stream import compare_stream
from .findings import Report, label
from .scratch import scratch
from .seals import Extent, check_seals
from .sources import Stream
from .stored import StoredLog


def verify(
    path: str, public_key: bytes, source: str, frame_size: int | None, report: Report
) -> Extent:
    """The log and its frames are valid if nothing is reported."""
    key = PublicKey(public_key)
    is_folder = source != STANDARD_STREAM and Path(source).is_dir()
    with scratch() as database:
        with reporting("read", path), Path(path).open("rb") as file:
            log, log_file = StoredLog(file, path, database, report), os.fstat(file.fileno())
        size = log.header.frame_size
        if not is_folder and not size:
            raise InputError(f"{path} is the log of a folder, and {source} is not one")
        if frame_size not in (None, size):
            raise InputError(f"{path} is not the log of frames of {frame_size} bytes")
        if log.header.public_key != public_key:
            report("forged", "the log names another key than the one given")
            return Extent()

        extent = check_seals(log, key, report)
        for frame in log.frames(extent.frames):
            report("unsigned", label(frame))
        if log.torn_line:
            report("damaged", f"line {log.torn_line}: it is cut short")
        if not extent.closed:
            report("unclosed", "the log has no closing record, so later frames may be missing")

        if is_folder:
            compare_folder(log, source, log_file, report)
        else:
            with contextlib.closing(Stream(source)) as stream:
                compare_stream(log, stream, report)
        return extent
