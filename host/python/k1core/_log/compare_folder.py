"""Holds a folder's files against a log's records, by name."""

import os

from .findings import Report, label, shown
from .progress import Progress
from .records import Frame
from .sources import hash_file, walk
from .stored import FRAME_COLUMNS, StoredLog

# A name on the disk need not be UTF-8, so it is kept as bytes.
_TABLES = """
CREATE TABLE added (name BLOB PRIMARY KEY, sha256) WITHOUT ROWID;
CREATE INDEX added_by_content ON added (sha256);
CREATE TABLE present (number INTEGER PRIMARY KEY, sha256);
"""
_DISPLACED = """
CREATE TABLE displaced AS
  SELECT frames.*, present.number IS NULL AS absent, present.sha256 AS found
  FROM frames LEFT JOIN present USING (number) WHERE present.sha256 IS NOT frames.sha256;
CREATE INDEX displaced_by_content ON displaced (sha256);
"""


def _read_folder(log: StoredLog, folder: str, log_file: os.stat_result) -> None:
    """Only names that the folder lists are opened, so a log cannot point outside it."""
    log.database.executescript(_TABLES)
    (total,) = log.database.execute("SELECT count(*) FROM frames").fetchone()
    with Progress("files read", total) as progress:
        for name, is_file in walk(folder, without=log_file):
            sha256 = hash_file(folder, name, lambda: None)[0] if is_file else None
            numbers = [(frame.number, sha256) for frame in log.named(name)]
            log.database.executemany("INSERT OR REPLACE INTO present VALUES (?, ?)", numbers)
            if not numbers:
                log.database.execute("INSERT INTO added VALUES (?, ?)", (os.fsencode(name), sha256))
            progress.advance()


def compare_folder(log: StoredLog, folder: str, log_file: os.stat_result, report: Report) -> None:
    _read_folder(log, folder, log_file)
    ask = log.database.execute
    log.database.executescript(_DISPLACED)
    for *fields, absent, found in ask(
        f"SELECT {FRAME_COLUMNS}, absent, found FROM displaced ORDER BY number"
    ):
        frame = Frame(*fields)
        owner = ask(f"SELECT {FRAME_COLUMNS} FROM displaced WHERE sha256 = ?", (found,)).fetchone()
        if absent:
            copy = ask("SELECT name FROM added WHERE sha256 = ?", (frame.sha256,)).fetchone()
            hint = f"; {shown(os.fsdecode(copy[0]))} has its content" if copy else ""
            report("missing", label(frame) + hint)
        elif owner:
            report("reordered", f"{label(frame)} has the content of {label(Frame(*owner))}")
        else:
            report("changed", label(frame))
    for (name,) in ask("SELECT name FROM added ORDER BY name"):
        report("added", shown(os.fsdecode(name)))
