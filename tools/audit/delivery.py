"""A report as someone received it, against the sources and the bitstream that came with it."""

import re
from collections.abc import Iterator
from pathlib import Path

from evidence import Json, shape
from evidence.inputs import sha256
from evidence.shape import Malformed
from tools.audit import BOM, FORMAT, MANIFEST, PAGE, REPORT, tree

Fault = tuple[str, Path]
HASHES = {str: str}
SHAPE = {
    "verdict": {"pass", "fail"},
    "list": {"ci", "release"},
    "board": str,
    "sources": HASHES,
    "products": HASHES,
    "files": {PAGE: str, BOM: str},
    "bitstream": (dict, shape.NULL),
}


def _read(path: Path) -> Json:
    report = shape.read_json(path)
    if report.get("format") != FORMAT:
        raise Malformed(f"{path} is not an audit report of format {FORMAT}")
    shape.require(report, SHAPE, str(path))
    tables = [report["sources"], report["products"], report["files"]]
    if report["bitstream"] is not None:
        for files in (HASHES, {MANIFEST: str}):
            shape.require(report["bitstream"], {"files": files}, f"{path}: bitstream")
        tables.append(report["bitstream"]["files"])
    for name in [report["board"], *(name for table in tables for name in table)]:
        if not tree.is_plain(name):
            raise Malformed(f"{path} names {name!r:.80}, which is not a plain relative path")
    for name, digest in (pair for table in tables for pair in table.items()):
        if not isinstance(digest, str) or not re.fullmatch("[0-9a-f]{64}", digest):
            raise Malformed(f"{path} gives no SHA-256 for {name!r:.80}")
    return report


def _compare(path: Path, expected: str | None, found: str | None) -> Iterator[Fault]:
    if found != expected:
        yield "missing" if not found else "differs" if expected else "added", path


class Delivery:
    """`report` and `manifest` may each be the file or its folder."""

    def __init__(self, report: Path, sources: Path, manifest: Path | None) -> None:
        if report.is_dir() or report.name == PAGE:
            report = (report if report.is_dir() else report.parent) / REPORT
        self.path, self.report, self.sources = report, _read(report), sources
        if not sources.is_dir():
            raise Malformed(f"{sources} is not a folder of sources")
        if self.report["bitstream"]:
            manifest = manifest or sources / "build/board" / self.report["board"] / MANIFEST
        elif manifest:
            raise Malformed(f"{report} covers no bitstream, so it cannot vouch for {manifest}")
        self.manifest = manifest / MANIFEST if manifest and manifest.is_dir() else manifest
        self.signed = {REPORT: report, PAGE: report.with_name(PAGE)}
        if self.manifest:
            self.signed[MANIFEST] = self.manifest

    def products(self) -> dict[Path, str]:
        """A recipient has none unless they have built them, so only those present count."""
        named = {self.sources / name: digest for name, digest in self.report["products"].items()}
        return {path: digest for path, digest in named.items() if path.exists()}

    def _beside(self) -> dict[Path, str]:
        """The page, the bill of materials, and the bitstream's files."""
        files = {self.path.parent / name: digest for name, digest in self.report["files"].items()}
        if self.manifest:
            for name, digest in self.report["bitstream"]["files"].items():
                files[self.manifest if name == MANIFEST else self.manifest.parent / name] = digest
        return files

    def _source_faults(self) -> Iterator[Fault]:
        expected, found = self.report["sources"], tree.sources(self.sources)
        # What came with the report may have been unpacked among the sources.
        parts = [*self._beside(), self.path]
        parts += [self.path.with_name(f"{name}.sig") for name in self.signed]
        parts += self.manifest.parent.glob("claims/*.json") if self.manifest else []
        delivered = {path.resolve() for path in parts}
        for name in sorted(expected.keys() | found.keys()):
            if name in expected or (self.sources / name).resolve() not in delivered:
                yield from _compare(self.sources / name, expected.get(name), found.get(name))

    def faults(self) -> list[Fault]:
        found = list(self._source_faults())
        for path, digest in (self._beside() | self.products()).items():
            found += _compare(path, digest, sha256(path))
        # The report has the page's hash, and the page the digest of the rest of the report.
        page = self.signed[PAGE]
        digest = tree.digest({key: value for key, value in self.report.items() if key != "files"})
        is_intact = sha256(page) == self.report["files"][PAGE]
        if is_intact and digest.encode() not in shape.read_bytes(page):
            found.append(("differs", self.path))
        return found
