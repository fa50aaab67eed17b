"""What the written reports say."""

import dataclasses
import hashlib
import json
import re
import shutil

import pytest
from helpers import TOP

import rlogreg
from rlogreg.auditing.cases.generation import build
from rlogreg.auditing.cases.recipes.recipe import PROBE_SCORES, SCALES
from rlogreg.auditing.cases.recipes.schedule import scheduled
from rlogreg.auditing.judging.criteria import Criteria, Waiver
from rlogreg.auditing.judging.tolerances import Tolerances
from rlogreg.auditing.reports import provenance
from rlogreg.auditing.reports.record import OUTCOMES, parts_of
from rlogreg.auditing.sides.interfaces import Unrun
from rlogreg.auditing.sides.observation import QUANTITIES
from rlogreg.model.outcome import Stop

HOSTILE = "<script>alert(1)</script> | *a* [b](c)"


def written(report, folder):
    report.save(folder)
    return (folder / "report.md").read_text()


def table_under(header, markdown):
    lines = markdown[markdown.index(f"| {header} |") :].split("\n\n")[0].splitlines()
    return [line.strip("| ").split(" | ") for line in lines[2:]]


def numbers(text):
    return [int(each.replace(",", "")) for each in re.findall(r"\d[\d,]*", text)]


def test_every_count_adds_up(audit, cases, scaling, tmp_path):
    report = audit(observe=scaling("gradient", [20, 60]), refusals=True)
    for part in parts_of(report.record):
        assert sum(part["counts"].values()) == part["cases"]
        assert sum(part["departures"].values()) == part["counts"].get("departure", 0)
        assert sum(each["cases"] for each in part["causes"]) == part["counts"].get("different", 0)
    markdown = written(report, tmp_path)
    for _, whole, *shares, _ in table_under("Quantity | Cases", markdown):
        assert int(whole) == sum(map(int, shares))
    for _, whole, *shares in table_under("Kind", markdown):
        assert int(whole) == sum(map(int, shares)) == len(cases)
    layers = {row[0]: numbers(row[-1]) for row in table_under("Layer", markdown)}
    assert all(whole == sum(shares) for whole, *shares in layers.values() if shares)
    assert (layers["gradient"][0], layers["gradient"][-1]) == (5, 2)

    whole, *shares = numbers(re.search(r"5 generated cases: [^.]*", markdown)[0])
    assert whole == sum(shares)
    converged, fits, *others = numbers(re.search(r"\d+ of R's \d+ fits.*", markdown)[0])
    *endings, (_, listed) = table_under("Ending", markdown)
    assert fits == converged + sum(others) == int(listed) == sum(int(n) for _, n in endings) >= 9


def test_the_first_page_stands_alone_and_keeps_text_as_text(audit, r_side, scaling, tmp_path):
    (config := tmp_path / "team.toml").write_text("# ours")
    (helper := tmp_path / "helper.R").write_text("1")
    waivers = Waiver("quantity", "cost", HOSTILE), Waiver("error", "x", "/a/b/c.pdf, of 1/2/2027")
    note = "setwd('/home/ann/my work/data') failed."
    report = audit(
        criteria=Criteria(Tolerances(theta=1e-3), ("same objective",), waivers),
        config=config,
        code=r_side.code._replace(notes=(note, note), helpers=(helper,)),
        observe=scaling("cost", [20]),
        unrun=lambda: [Unrun("model.R", 3, 3, "f", f'if (a / b / c) f("/x y/z.R") # {HOSTILE}')],
    )
    markdown = written(report, tmp_path / "out")
    first = markdown.split("\n## Results")[0]
    for words in (
        "Cost layer, 1 case (different, waived)",
        'model.R:3, in f, never ran: if (a / b / c) f("z.R")',
        "setwd('data') failed.",
        "rows 20 to 60",
        "of R's 11 fits of generated cases converged",
        "theta is 0.001 in place of 1e-06",
        "Accepted: identical, equivalent and same objective",
        r"used for 1 case. Reason: &lt;script&gt;alert(1)&lt;/script&gt; \| \*a\* \[b\](c)",
        "never used. Reason: c.pdf, of 1/2/2027",
        "| Signature |",
    ):
        assert first.count(words) == 1, words
    assert "<script" not in (tmp_path / "out/report.html").read_text()
    for path in (config, helper, r_side.script):
        assert f"{path.name} | {hashlib.sha256(path.read_bytes()).hexdigest()}" in markdown


def test_a_file_is_hashed_as_it_was_loaded(audit, r_side, tmp_path):
    (helper := tmp_path / "helper.R").write_text("1")

    def observe(case):
        helper.write_text("2")
        return r_side.observe(case)

    report = audit(code=r_side.code._replace(helpers=(helper,)), observe=observe)
    assert report["script"]["helpers"][0]["sha256"] == hashlib.sha256(b"1").hexdigest()


def test_every_verdict_quantity_and_ending_is_defined(audit, tmp_path):
    glossary = written(audit(), tmp_path).split("\n## Terms\n")[1]
    defined = set(re.findall(r"(?m)^\| (.*?) \|", glossary))
    assert defined >= {*OUTCOMES, *QUANTITIES, *Stop, "probe", "R's call"}
    meanings = dict(table_under("Kind of generated case", glossary))
    for recipe in scheduled(40).values():
        assert {kind.split(": ")[0] for kind in build(recipe).kinds} <= set(meanings)
    for name, score in PROBE_SCORES.items():
        assert (f"{name} ({score:g}" if score else name) in meanings["probe"]
    assert all(name in meanings["scale"] for name in SCALES)


def test_the_featured_case_is_telling_and_no_plot_is_blank(audit, cases, r_side, tmp_path):
    report = audit()
    assert report["generated"]["example"]["name"] == "case 3"
    report.save(tmp_path)
    assert (tmp_path / "plot-paths-1.svg").exists()
    audit(cases[:1]).save(tmp_path)  # its start is its minimum
    assert [path.name for path in tmp_path.glob("*.svg")] == ["plot-errors.svg"]


def test_a_folder_of_format_1_is_replaced_unless_it_is_signed(audit, tmp_path):
    record = {"verdict": "identical", "format_version": 1, "replay_command": "rlogreg audit"}
    (tmp_path / "report.json").write_text(json.dumps(record, indent=1))
    (tmp_path / "report.html").write_text("<!doctype html>\n<title>rlogreg audit: identical")
    old = "# rlogreg equivalence audit\n\n## Results\n\n| Reviewed by | Date | Signature |\n"
    (tmp_path / "report.md").write_text(old + "| --- | --- | --- |\n| Ann |  |  |\n")
    report = audit()
    with pytest.raises(rlogreg.InputError, match=r"report\.md"):
        report.save(tmp_path)
    (tmp_path / "report.md").write_text(old + "| --- | --- | --- |\n|  |  |  |\n")
    report.save(tmp_path)
    assert json.loads((tmp_path / "report.json").read_text()) == report.record
    assert report["format_version"] == 2


def test_the_source_has_one_digest_in_a_checkout_and_when_installed(tmp_path):
    installed = shutil.copytree(
        TOP / "rlogreg", tmp_path / "rlogreg", ignore=shutil.ignore_patterns("__pycache__")
    )
    shutil.copytree(TOP / "reference_r", installed / "reference_r")
    digests = [provenance.own_digest(installed)]
    assert digests == [provenance.own_digest()]
    for pattern in ("errors.py", "auditing/**/*.R", "reference_r/*.R"):
        path = next(installed.glob(pattern))
        path.write_bytes(path.read_bytes() + b"\n")
        digests.append(provenance.own_digest(installed))
    assert len(set(digests)) == 4


def test_a_waiver_of_an_error_shows_each_message_that_it_matched(audit, cases, r_side, tmp_path):
    def observe(case, fits=None):
        error = f"cannot go on with {len(case.X)} rows of /home/ann/x.csv"
        return dataclasses.replace(r_side.observe(case, fits), values={}, paths=(), error=error)

    waivers = Waiver("error", "cannot go on", "a guard"), Waiver("error", "never said", "another")
    report = audit([*cases[1:4], cases[3]], criteria=Criteria(waivers=waivers), observe=observe)
    message = "cannot go on with {} rows of x.csv".format
    used, unused = report["criteria"]["waivers"]
    assert (used["used"], unused["matched"]) == (4, {})
    assert used["matched"] == {message(20): 2, message(30): 1, message(60): 1}
    first, rest = written(report, tmp_path).split("\n## Results")
    assert f'where R said "{message(20)}", "{message(30)}" and 1 other message.' in first
    assert ["cannot go on", message(60), "1"] in table_under("Waived error", rest)
