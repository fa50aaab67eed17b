import json
import re

import pytest
from helpers import TOP, command, edited_script

import rlogreg
from rlogreg.auditing.asking.config import read_config
from rlogreg.errors import InputError

ON_IRIS = 'data = "iris.csv"\ntarget = "Species"\nlambda = 1\nr-script = "edited.R"\n'
ROUNDED = ("  found$par", "  round(found$par, 6)")


def config(folder, text):
    (folder / "audit.toml").write_text(text, encoding="utf-8")
    return folder / "audit.toml"


def record(folder):
    return json.loads((folder / "report.json").read_text())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed = = 1", "line 1"),
        ("r_script = 'a.R'", "did you mean 'r-script'"),
        ("seed = '1'", "seed must be a whole number"),
        ("examples = true", "examples must be a whole number"),
        ("drop = [1]", "names of columns"),
        ("accept = ['different']", "cannot fail"),
        ("accept = ['same_objective']", "did you mean 'same objective'"),
        ("accept = []", "at least one"),
        ("[tolerances]\nthetas = 1e-3", "did you mean 'theta'"),
        ("[tolerances]\ntheta = nan", "from 0 to below 1"),
        ("[tolerances]\ntheta = 1e-3\nseed = 1", r"no setting in \[tolerances\]"),
        ("waivers = ['names']", r"\[\[waivers\]\]"),
        ("[[waivers]]\nquantity = 'names'\nreason = ' '", "waiver 1 has no reason"),
        ("[[waivers]]\nerror = ''\nreason = 'x'", "exactly one"),
        ("[[waivers]]\nerror = 'e'\nreason = 'x'", "could match any error"),
        ("[[waivers]]\nquantity = 'label'\nreason = 'x'", "no quantity"),
        ("[[waivers]]\nlines = '12'\nreason = 'x'", "model.R:12-14"),
    ],
)
def test_a_mistake_is_named_with_its_file(tmp_path, text, message):
    with pytest.raises(InputError, match=rf"audit\.toml: .*{message}"):
        read_config(config(tmp_path, text))


def test_the_manuals_example_is_read(tmp_path):
    text = re.search(r"(?s)```toml\n(.*?)```", (TOP / "docs/audit.md").read_text())[1]
    options, criteria = read_config(config(tmp_path, text))
    assert options["r_function"]["CostFunction"] == "cost_fn"
    assert (criteria.tolerances.minimum, len(criteria.waivers)) == (1e-5, 2)


def test_a_file_from_windows_is_read(tmp_path):
    (tmp_path / "a.toml").write_bytes(b"\xef\xbb\xbfseed = 3\r\nport = 'p.py'\r\n")
    assert read_config(tmp_path / "a.toml").options == {"seed": 3, "port": tmp_path / "p.py"}


@pytest.mark.r
@pytest.mark.usefixtures("iris_csv")
def test_what_is_given_wins_even_if_it_is_the_default(capsys, tmp_path):
    edited_script(tmp_path)
    path = config(tmp_path, ON_IRIS + "out = 'evidence'\nmethod = 'Nelder-Mead'")
    assert command(capsys, "audit", "--config", path).status == 1
    assert command(capsys, "audit", "--config", path, "--method", "BFGS").status == 0
    assert record(tmp_path / "evidence")["data"]["name"] == "iris.csv"
    assert rlogreg.audit(config=path, method="BFGS", out=None)
    assert not rlogreg.audit(config=path, out=None)


@pytest.mark.r
@pytest.mark.usefixtures("iris_csv")
def test_a_teams_tolerances_and_verdicts_apply(tmp_path):
    edited_script(tmp_path, ROUNDED)
    assert rlogreg.audit(config=config(tmp_path, ON_IRIS)).verdict == "different"
    wider = "[tolerances]\ntheta = 1e-4\nfitted = 1e-4"
    report = rlogreg.audit(config=config(tmp_path, ON_IRIS + wider))
    assert (report.verdict, report.passed) == ("equivalent", True)
    report = rlogreg.audit(config=config(tmp_path, f"{ON_IRIS}accept = ['identical']\n{wider}"))
    assert (report.verdict, report.passed) == ("equivalent", False)


@pytest.mark.r
@pytest.mark.usefixtures("iris_csv")
def test_a_waiver_covers_only_its_subject_and_changes_no_verdict(capsys, tmp_path):
    waiver = "[[waivers]]\nquantity = 'classes'\nreason = 'We read <b>Theta</b> by name.'"
    arguments = "audit", "--config", config(tmp_path, ON_IRIS + waiver), "--out", tmp_path
    reordered = "unique(y)", "rev(unique(y))"
    edited_script(tmp_path, reordered)
    assert command(capsys, *arguments).status == 0
    assert record(tmp_path)["verdict"] == "different"
    assert "We read &lt;b&gt;Theta&lt;/b&gt; by name." in (tmp_path / "report.html").read_text()
    edited_script(tmp_path, reordered, ROUNDED)
    assert command(capsys, *arguments).status == 1


@pytest.mark.r
def test_a_guard_and_a_branch_can_be_waived(tmp_path):
    guard = "  stopifnot(nrow(X) >= 10)\n  if (nrow(X) > 1e6) X <- X[1:1e6, ]\n  classes <-"
    script = edited_script(tmp_path, ("  classes <-", guard))
    line = script.read_text().split("if (nrow(X) > 1e6)")[0].count("\n") + 1
    options = "r-script = 'edited.R'\nexamples = 20\n"
    of_guard = "[[waivers]]\nerror = 'nrow(X) >= 10'\nreason = 'Ours are larger.'\n"
    of_branch = f"[[waivers]]\nlines = 'edited.R:{line}'\nreason = 'Ours are smaller.'\n"
    assert not rlogreg.audit(config=config(tmp_path, options + of_guard))
    assert not rlogreg.audit(config=config(tmp_path, options + of_branch))
    assert rlogreg.audit(config=config(tmp_path, options + of_guard + of_branch))
