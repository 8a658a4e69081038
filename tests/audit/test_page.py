"""The page, the bill of materials and the JUnit files, as their readers see them."""

import json
from html.parser import HTMLParser
from pathlib import Path

from cyclonedx.schema import SchemaVersion
from cyclonedx.validation.json import JsonStrictValidator
from junitparser import JUnitXml

from evidence import CI_GOALS, catalogue, junit
from evidence.inputs import sha256

HOSTILE = "<script>a('\"&amp;</pre></svg><img src=x>{{1}}]]>\x1b\0\u202e\udcff"
SHOWN = "<script>a('\"&amp;</pre></svg><img src=x>{{1}}]]>\\x1b\\x00\\u202e\\udcff"
ELEMENTS = {
    *("html", "head", "meta", "title", "style", "body", "header", "section", "article", "nav"),
    *("h1", "h2", "h3", "p", "div", "span", "b", "a", "br", "code", "pre", "time", "ul", "li"),
    *("dl", "dt", "dd", "table", "thead", "tr", "th", "td", "figure", "figcaption"),
    *("svg", "defs", "marker", "g", "path", "rect", "text", "clippath"),
}


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data

    def values(self, name):
        return [value for key, value in self.attributes if key == name]


def mutant(target, outcome, kind="", text="words"):
    words = dict.fromkeys(["id", "file", "change", "by", "reason"], text)
    return words | {"target": target, "line": None, "outcome": outcome, "kind": kind}


def test_the_page_is_whole_and_has_each_claim_in_full(checkout):
    theorem = "adder\n     : forall a b : Z, 0 <= a < p /\\ b > 0"
    facts = {
        name: f"its {name}" for name in ("statement", "method", "bounds", "abstractions", "rerun")
    }
    evidence = {
        "theorem": theorem,
        "assumptions": "no axiom",
        "assertions": {"job": ["a__1", "a__2"]},
    }
    checkout.record("coq.field.adder", **facts, evidence=evidence)
    fates = [("caught", "proof"), ("caught", "proof"), ("caught", "test"), ("harmless", "")]
    mutants = [mutant("c", *fate) for fate in fates] + [mutant("bus", "survived", text="it lived")]
    checkout.record("sanity.mutation", status="failed", evidence={"seed": 1, "mutants": mutants})
    checkout.build_bitstream()
    report = checkout.audit("--release")
    page = Page(checkout.page)

    assert report["verdict"] == "pass"
    counts = {"planted": 4, "proof": 2, "test": 1, "harmless": 1, "survived": 0, "unknown": 0}
    assert report["mutation"][0]["targets"]["c"] == counts
    assert report["mutation"][0]["total"] == counts | {"planted": 5, "survived": 1}
    for text in [
        *(*facts.values(), theorem, "no axiom", "a__1, a__2", "coq 1.2", "1.5 s", "it lived"),
        *(sha256(checkout.C), sha256(checkout.BOARD / "k1core.bit")),
        *("12,345 cycles", "55 of 220", "8.0 of 10 ns", "electromagnetic", "fiat-crypto"),
        Path("proofs/Spec/Contracts.v").read_text(),
    ]:
        assert text in page.text
    assert page.tags <= ELEMENTS
    ids = page.values("id")
    assert len(ids) == len(set(ids))
    assert set(page.values("href")) <= {f"#{name}" for name in ids}
    assert "http:" not in checkout.page
    assert "@import" not in checkout.page
    assert checkout.page.count("url(") == checkout.page.count("url(#")

    text = Path("build/audit/bom.cdx.json").read_text()
    assert JsonStrictValidator(SchemaVersion.V1_6).validate_str(text) is None
    parts = {part["name"]: part for part in json.loads(text)["components"]}
    assert parts["k1core.bit"]["hashes"][0]["content"] == sha256(checkout.BOARD / "k1core.bit")
    assert parts["fiat-crypto"]["hashes"][0]["content"] in checkout.GENERATOR.read_text()
    assert (parts["yosys"]["version"], parts["yosys"]["scope"]) == ("3.4", "excluded")


def test_logs_and_file_names_appear_as_text(checkout):
    name = "proofs/Spec/<img src=x onerror=a()>\"'\x1b.v"
    checkout.write(name, "<script>quoted</script>")
    nested = {f"key {HOSTILE}": [{"cell": f"cell {HOSTILE}"}], "list": [f"item {HOSTILE}", 1]}
    evidence = {"error": f"log {HOSTILE} in {Path.cwd()}/formal/x.py", "nested": nested}
    fields = {key: f"{key} {HOSTILE}" for key in ("statement", "method", "bounds", "rerun")}
    checkout.record("coq.recheck", reads=[name], status="failed", evidence=evidence, **fields)
    checkout.record("<b onclick='a()'>", status="failed", tools={"<i>tool": "<u>"})
    checkout.record("sim.cycles", evidence={"cycles": {"$\\x$ <script>\x1b漢": 1, "$a$": 2}})
    mutants = [mutant(f"target {HOSTILE}", "survived", text=f"mutant {HOSTILE}")]
    checkout.record("sanity.mutation.sample", evidence={"mutants": mutants})
    checkout.note("coq-bugs", outcome="did not finish", passed=False)
    checkout.write("build/logs/coq-bugs.log", "<script>step</script>\a")
    checkout.audit()

    page = Page(checkout.page)
    assert page.tags <= ELEMENTS
    assert not [key for key, _ in page.attributes if key.startswith("on") or key == "src"]
    assert all(c.isprintable() or c in "\n\t" for c in checkout.page)
    for place in (*fields, "log", "key", "cell", "item", "target", "mutant"):
        assert f"{place} {SHOWN}" in page.text
    for text in (
        "<b onclick='a()'>",
        "<i>tool <u>",
        "<script>quoted",
        "<script>step</script>\\x07",
    ):
        assert text in page.text
    assert name.replace("\x1b", "\\x1b") in page.text
    assert ">$a$</text>" in checkout.page
    assert ">$\\x$ &lt;script&gt;\\x1b漢</text>" in checkout.page

    junit.FOLDER.mkdir()
    junit.write(["prove"])
    [suite] = JUnitXml.fromfile("build/junit/prove.xml")
    [failure] = next(case for case in suite if case.name == "coq.recheck").result
    assert f"log {SHOWN} in formal/x.py" in failure.text
    for path in [*Path("build/audit").iterdir(), *junit.FOLDER.iterdir()]:
        assert str(Path.cwd()) not in path.read_text()


def test_every_required_proof_is_in_a_junit_file(checkout):
    junit.write(["prove", "equiv"])
    suites = [suite for path in junit.FOLDER.glob("*.xml") for suite in JUnitXml.fromfile(path)]
    names = ["hls.testbench", "sanity.hls.testbench", "sim.cycles"]
    names += [case.name for suite in suites for case in suite]
    assert sorted(names) == list(catalogue.claim_folders(catalogue.of_goals(CI_GOALS)))
