"""The manual's first page works as printed, and its links lead somewhere."""

import re
import subprocess

import pytest

from tests.host.installing import CHECKOUT, copy_package

PAGES = [*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/*.md")]


def test_the_first_page_signs_from_the_shell_and_from_a_program(tmp_path, offline_pip):
    page = (CHECKOUT / "docs/using.md").read_text()
    script, program = (re.search(f"```{x}\n(.*?)```", page, re.S)[1] for x in ("sh", "python"))
    (folder := copy_package(tmp_path / "checkout")).joinpath("program.py").write_text(program)
    command = ["bash", "-ec", f"{script}python program.py"]
    said = subprocess.check_output(command, cwd=folder, text=True, timeout=600)
    assert re.search(r"Verified OK\n30[0-9a-f]+ \d+\n$", said)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        assert (target := page.parent / (name or page.name)).exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"
