"""The results that `make bench` last saved, and their status today. Nothing is run."""

from evidence import Json
from evidence.status import Reader, anonymous
from tools.bench import results, tables


def describe(reader: Reader) -> Json:
    status, reason, found = results.read(reader)
    shown = tables.figure(found) if found else {"unit": "", "rows": []}
    return shown | {
        "status": status,
        "reason": anonymous(reason),
        "tables": tables.tables(found) if found else {},
    }
