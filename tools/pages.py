"""Tables that a program keeps current inside a page of the manual."""

import re

from evidence.shape import Malformed


def with_tables(page: str, command: str, tables: dict[str, list[list[str]]]) -> str:
    """Replaces the table that follows each marker. A table's first row has the headings."""
    for title, table in tables.items():
        rows = [
            "| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |\n" for row in table
        ]
        marker = f"<!-- {command}: {title} -->\n"
        if not (old := re.search(rf"(?<={re.escape(marker)})(\|.*\n)*", page)):
            raise Malformed(f"the page lacks the line {marker.strip()}")
        new = "".join([rows[0], "|---" * len(table[0]) + "|\n", *rows[1:]])
        page = page[: old.start()] + new + page[old.end() :]
    return page
