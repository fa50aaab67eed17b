"""The manual's examples run as written from the checkout's root, and print what it shows.

An example is a `python`, `sh` or `r` block. The `text` block after it is all of its standard
output, and a `stderr` block is a part of its standard error. In both, `...` stands for anything,
and any run of white space for any other. A page's examples run in order, in one folder,
except that the Python ones share a process and so run together, at the turn of the first.
"""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import TOP, python
from manual import examples_in

PAGES = [TOP / "README.md", *sorted(TOP.glob("docs/*.md"))]
RUNNERS = {"sh": ["sh", "-ec"], "r": ["Rscript", "-e"]}
END = "<end of example>\n"
END_IN_PYTHON = f"\nimport sys; sys.stdout.write({END!r}); sys.stderr.write({END!r})\n"


def is_shown(shown, printed):
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    return doctest.OutputChecker().check_output(shown, printed, flags)


@pytest.fixture
def root(tmp_path, monkeypatch):
    """Stands in for the checkout's root, so that what the examples write stays out of it."""
    for name in ("examples", "reference_r", "rlogreg"):
        (tmp_path / name).symlink_to(TOP / name)
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("RLOGREG_R_SCRIPT", raising=False)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)


def outputs(examples):
    """Each example with its standard output and error."""
    in_python = [example for example in examples if example.language == "python"]
    for example in examples:
        if example.language != "python":
            command = [*RUNNERS[example.language], example.code]
            done = subprocess.run(command, capture_output=True, text=True)
            assert done.returncode == 0, done
            yield example, done.stdout, done.stderr
        elif example is in_python[0]:
            done = python("-c", "".join(each.code + END_IN_PYTHON for each in in_python))
            assert done.returncode == 0, done.stderr
            yield from zip(in_python, done.stdout.split(END), done.stderr.split(END), strict=False)


@pytest.mark.usefixtures("root")
@pytest.mark.parametrize("page", list(filter(examples_in, PAGES)), ids=lambda page: page.name)
def test_examples_print_what_is_shown(page, r_side):
    examples = examples_in(page)
    results = list(outputs(examples))
    assert len(results) == len(examples)
    for example, out, err in results:
        if r_side.build.is_reference or not example.shows_rs_rounding:
            assert is_shown(example.text, out), f"{example.code}\nprints\n{out}"
            assert is_shown(f"...{example.stderr.strip()}...", err), f"{example.code}\nwarns\n{err}"


@pytest.mark.usefixtures("root")
def test_the_root_serves_without_an_editable_install():
    """After `pip install .`, Python started in the root imports the checkout's own package."""
    without_hooks = f"import sys; sys.path += {sys.path!r}\n"  # with -S, no .pth file is run
    code = "from rlogreg.auditing.sides.r.scripts import bundled_script; print(bundled_script())"
    done = python("-S", "-c", without_hooks + code)
    assert Path(done.stdout.strip()).resolve() == TOP.resolve() / "reference_r/logistic.R", (
        done.stderr
    )


def test_the_comparison_of_output_can_fail():
    assert is_shown("a   1.2...\n...\nz\n", "a 1.25\nb\nc\nz\n")
    assert not is_shown("a 1.2\n", "a 1.25\n")
    assert not is_shown("a\n", "a\nb\n")
    assert not is_shown("", "a\n")


def test_both_halves_of_the_migration_show_the_same_numbers():
    halves = [example.text.splitlines() for example in examples_in(TOP / "docs/migration.md")[:2]]
    in_r, in_python = ([line.split() for line in lines[:3] + lines[-3:]] for lines in halves)
    assert len(in_r) == 6
    assert in_r == in_python


def test_the_manual_runs_every_script_in_examples():
    code = "".join(example.code for page in PAGES for example in examples_in(page))
    assert [path.name for path in TOP.glob("examples/*.py") if path.stem not in code] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_named_files_exist(page):
    folders = "benchmarks|docs|examples|parity_reports|reference_r|rlogreg|tests"
    named = re.findall(rf"`((?:{folders})/[\w./]*)`", page.read_text())
    assert [name for name in named if not (TOP / name).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    broken, prose = [], re.sub(r"`[^`\n]+`", "", page.read_text())
    for name, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        headings = re.findall(r"(?m)^#+ (.*)", target.read_text(errors="replace"))
        if anchor not in [
            "",
            *(re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings),
        ]:
            broken.append(f"{name}#{anchor}")
    assert broken == []
