"""Say whether a report still matches its sources and bitstream; with --sign, sign it if it does.

The paths come from make, in AUDIT_REPORT, AUDIT_SOURCES, AUDIT_MANIFEST, AUDIT_PUB and AUDIT_KEY.
Exit status: 0 they match, 1 they do not, 2 an input is unusable.
"""

import argparse
import os
import sys
from pathlib import Path

from evidence.shape import Malformed
from evidence.text import one_line
from tools.audit import REPORT, signatures
from tools.audit.delivery import Delivery


def _given(name: str) -> Path | None:
    text = os.environ.get(f"AUDIT_{name}")
    return Path(os.path.expanduser(text)) if text else None  # noqa: PTH111 (it never raises)


def _describe(delivery: Delivery) -> None:
    report = delivery.report
    bitstream = f"the bitstream for {one_line(report['board'])}" if delivery.manifest else ""
    print(f"MATCH: the report, its page, {len(report['sources'])} source files", end="")
    print(f" and {bitstream}." if bitstream else ". The report covers no bitstream.")
    print(
        f"Of the {len(report['products'])} build products that the checks read, "
        f"{len(delivery.products())} are here, and were compared."
    )
    print(f"The report's own verdict is {report['verdict'].upper()}, on the {report['list']} list.")


def check(*, sign: bool) -> bool:
    report, public_key = _given("REPORT") or Path("build/audit", REPORT), _given("PUB")
    delivery = Delivery(report, _given("SOURCES") or Path(), _given("MANIFEST"))
    folder = delivery.path.parent
    faults = delivery.faults()
    if public_key and not sign:
        faults += signatures.faults(delivery.signed, folder, public_key)
    for kind, path in faults:
        print(f"{kind}: {one_line(str(path))}")
    if faults:
        print("NO MATCH" + (", so nothing was signed." if sign else "."))
        return False
    _describe(delivery)
    if sign:
        for path in signatures.sign(delivery.signed, folder, _given("KEY") or Path()):
            print("Wrote", one_line(str(path)))
    elif public_key:
        print(f"The signatures of {', '.join(delivery.signed)} are good.")
    else:
        print("No signature was checked: give the releaser's public key as PUB.")
    return True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sign", action="store_true")
    try:
        sys.exit(not check(sign=parser.parse_args().sign))
    except (Malformed, OSError) as error:
        print(f"Error: {one_line(str(error)):.400}", file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    main()
