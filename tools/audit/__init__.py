"""The audit report: what the checks' records say, for a reader who has not seen the project.

`check`, `signatures` and the modules that they import need only Python's standard library, so
that a report's recipient installs nothing.
"""

FORMAT = 1
REPORT, PAGE, BOM, MANIFEST = "report.json", "report.html", "bom.cdx.json", "manifest.json"
