"""Each reproducer runs alone, fails while the difference exists, and passes once it is mended."""

import re
import runpy
import shutil
import subprocess
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rlogreg
from rlogreg.auditing import trials
from rlogreg.auditing.cases.generation import build
from rlogreg.auditing.cases.recipes.recipe import Recipe
from rlogreg.auditing.cases.recipes.words import AWKWARD_LABELS, AWKWARD_NAMES
from rlogreg.auditing.judging.criteria import DEFAULT_CRITERIA
from rlogreg.auditing.reports import reproducers
from rlogreg.auditing.reports.reproducers import literals
from rlogreg.auditing.sides.interfaces import Sides
from rlogreg.auditing.sides.port_side import PortSide
from rlogreg.auditing.sides.r.scripts import bundled_script
from rlogreg.auditing.sides.r.side import LiveR
from rlogreg.auditing.sides.team_port.side import TeamPort
from rlogreg.model.optim_call import ORIGINAL
from rlogreg.parity import NA
from rlogreg.parity.locating import find_r

pytestmark = pytest.mark.r
EXAMPLES = Path(__file__).parents[3] / "examples"
PLAIN = replace(build(Recipe(30, 2, labels=("b", "c", "a"))), features=("age", "id"))
SINGLE = replace(PLAIN, y=PLAIN.target(0), is_one_vs_all=False)
WHOLE_NUMBERS = replace(PLAIN, X=PLAIN.X.round() + 0.0, storage="integer")
ORDERED = replace(PLAIN, y=pd.Categorical(PLAIN.y, list("acbz"), ordered=True))
AWKWARD = replace(
    build(Recipe(40, len(AWKWARD_NAMES), labels=AWKWARD_LABELS)), features=AWKWARD_NAMES
)
# Each fault is a line that is put before another, and acts only while FAULTY is true.
FIT, END = "  design <- cbind(1, X)\n  assign", "  list(Predict ="
IN_R = {
    "cost": ("cost", PLAIN, "  slopes <- ", "Lambda <- 2 * Lambda"),
    "gradient": ("gradient", SINGLE, "  penalised <- ", "Lambda <- 0"),
    "a named column": ("theta", PLAIN, FIT, 'X[, colnames(X) %in% "id"] <- 0'),
    "integers": ("theta", WHOLE_NUMBERS, FIT, "if (is.integer(X)) X <- X %/% 2L"),
    "a vector": (
        "theta",
        replace(SINGLE, X=PLAIN.X[:, :1], probe=PLAIN.probe[:2], features=None, form="vector"),
        FIT,
        "if (is.vector(X)) X <- -X",
    ),
    "an ordered factor": (
        "classes",
        ORDERED,
        "  fits <- ",
        "if (is.ordered(y)) classes <- sort(classes)",
    ),
    "an error": ("theta", SINGLE, FIT, "stopifnot(nrow(X) > 50)"),
    "counts": (
        "counts",
        PLAIN,
        FIT,
        "optim <- function(...) stats::optim(..., control = list(maxit = 3))",
    ),
    "value": ("value", SINGLE, FIT, "Lambda <- 3"),
    "J line": ("J line", PLAIN, FIT, "Lambda <- 3"),
    "probabilities": (
        "probabilities",
        AWKWARD,
        "  predictions <- ",
        "probabilities <- probabilities / 2",
    ),
    "Final": ("Final", AWKWARD, END, "predictions$Final <- predictions$Final - 1"),
    "columns": ("names", PLAIN, END, 'names(predictions)[1:3] <- paste0("p_", classes)'),
    "rows": ("names", PLAIN, END, 'rownames(predictions) <- paste0("r", seq_along(y))'),
    "coefficients": ("names", PLAIN, END, 'colnames(coefficients) <- c(colnames(X), "one")'),
    "NA in X": ("refusals", "NA in X, in OneVsAll", "  classes <- ", "X[is.na(X)] <- 0"),
    "recoded y": ("refusals", "y coded as 1 and 2", FIT, "if (isTRUE(max(y) == 2)) y <- y - 1"),
}


def written(folder, quantity, case, script=None, port=None, **options):
    """The two scripts, after the files that were judged have been deleted."""
    python = TeamPort(port, 30) if port else nullcontext(PortSide())
    with python as ours, LiveR(script or bundled_script(), try_out=False, **options) as r:
        sides = Sides(ours, r)
        if isinstance(case, str):
            odd = trials.try_refused_inputs(sides, ORIGINAL, DEFAULT_CRITERIA)
            trial = next(each.trial for each in odd if each.description.startswith(case))
        else:
            trial = trials.try_case(sides, case)
        assert trial.judgement.findings[quantity].verdict == "different"
        scripts = reproducers.write(trial, quantity, r.code, ours.code, False)
    shutil.rmtree(folder)
    folder.mkdir()
    for name, text in scripts.items():
        (folder / name).write_text(text)
    return [folder / name for name in scripts]


def r_says(path):
    command = [find_r(), "--no-echo", "--vanilla", "-f", path]
    done = subprocess.run(command, capture_output=True, text=True, cwd=path.parent)
    return done.stderr if done.returncode else "passed"


def edited(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))
    return path


def assert_fails_until_mended(in_r, quantity):
    assert f"R and Python differ in {quantity}" in r_says(in_r)
    assert r_says(edited(in_r, "if (TRUE)", "if (FALSE)")) == "passed"


@pytest.mark.parametrize("fault", IN_R)
def test_a_fault_in_r(tmp_path, r_side, fault):
    quantity, case, place, line = IN_R[fault]
    script = Path(shutil.copy(bundled_script(), tmp_path))
    edited(script, place, f"  if (TRUE) {line}\n{place}")
    in_r, in_python = written(tmp_path, quantity, case, script)
    with pytest.raises((AssertionError, rlogreg.InputError), match=r"are different|X has|0 and 1"):
        runpy.run_path(in_python)
    used = set(re.findall(r"rlogreg\.(\w+)", in_python.read_text()))
    assert used <= {"parity", *rlogreg.__all__}
    if r_side.build.is_reference or quantity != "J line":
        assert_fails_until_mended(in_r, quantity)


@pytest.mark.parametrize("quantity", ["cost", "theta"])
def test_a_notebook_with_a_sourced_file_and_its_own_names(tmp_path, quantity):
    helpers = tmp_path / "helpers.R"
    helpers.write_text(bundled_script().read_text().replace("CostFunction", "cost_fn"))
    edited(
        helpers,
        "function(X, y, Theta, Lambda) {",
        "function(theta, m, lambda, y, X) { Theta <- theta; Lambda <- lambda * if (TRUE) 2 else 1",
    )
    edited(helpers, "cost_fn, Grad", "function(p, X, y, Lambda) cost_fn(p, m, Lambda, y, X), Grad")
    notebook = tmp_path / "model.Rmd"
    notebook.write_text('Some prose.\n\n```{r}\nsetwd("/nowhere")\nsource("helpers.R")\n```\n')
    in_r, _ = written(tmp_path, quantity, PLAIN, notebook, renamed={"CostFunction": "cost_fn"})
    assert_fails_until_mended(in_r, quantity)


def wrapped(name, body):
    return f"""
right = {name}
def {name}(*given):
    found = right(*given)
    if FAULTY:
        {body}
    return found
"""


IN_A_PORT = {
    "cost": ("plain", "cost", PLAIN, wrapped("CostFunction", "found += 1e-6")),
    "gradient": ("plain", "gradient", SINGLE, wrapped("GradFunction", "found = found * 1.001")),
    "an error": ("plain", "theta", SINGLE, wrapped("TrainLogisticReg", "raise KeyError(1)")),
    "a change of X": ("plain", "theta", SINGLE, wrapped("TrainLogisticReg", "given[0][:] = 0")),
    "classes": (
        "plain",
        "classes",
        PLAIN,
        wrapped("OneVsAllFunction", "found['Theta'] = found['Theta'].sort_index()"),
    ),
    "Final": (
        "plain",
        "Final",
        AWKWARD,
        wrapped("OneVsAllFunction", "found['Predict']['Final'] -= 1"),
    ),
    "rows": ("plain", "names", PLAIN, wrapped("OneVsAllFunction", "found['Predict'].index += 5")),
    "a short fit": ("scipy", "theta", PLAIN, wrapped("train_logistic_reg", "found = found * 0.9")),
    "NA in X": (
        "plain",
        "refusals",
        "NA in X, in Train",
        "right = TrainLogisticReg\ndef TrainLogisticReg(lam, y, X):\n"
        "    return right(np.nan_to_num(X) if FAULTY else X, y, lam)",
    ),
}


@pytest.mark.parametrize("fault", IN_A_PORT)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_fault_in_a_teams_port(tmp_path, fault):
    example, quantity, case, addition = IN_A_PORT[fault]
    port = tmp_path / "port.py"
    port.write_text(f"{(EXAMPLES / f'{example}_port.py').read_text()}\nFAULTY = True\n{addition}")
    in_r, in_python = written(tmp_path, quantity, case, port=port)
    assert f"R and Python differ in {quantity}" in r_says(in_r)
    with pytest.raises((AssertionError, KeyError, ValueError), match=r"different|^1$|in place"):
        runpy.run_path(in_python)
    runpy.run_path(edited(in_python, "FAULTY = True", "FAULTY = False"))


@pytest.mark.parametrize("case", [AWKWARD, ORDERED, WHOLE_NUMBERS])
def test_a_fault_in_rlogreg(tmp_path, monkeypatch, case):
    def refusing(**given):
        raise rlogreg.InputError("not today")

    with monkeypatch.context() as patch:
        patch.setattr(rlogreg, "OneVsAllFunction", refusing)
        in_r, in_python = written(tmp_path, "theta", case)
        with pytest.raises(rlogreg.InputError, match="not today"):
            runpy.run_path(in_python)
    assert "R and Python differ in theta" in r_says(in_r)
    runpy.run_path(in_python)


def test_literals_keep_every_bit(r, random):
    odd = [0.0, -0.0, NA, np.nan, np.inf, -np.inf, 5e-324, 1e-300, 1e15, 1.5e300, 1 / 3]
    rounded = [round(x, n) for x in random.normal(size=40).tolist() for n in range(18)]
    numbers = np.array([*odd, *rounded, *np.exp(random.normal(size=200) * 100)])
    assert r.eval(literals.in_r(numbers)).tobytes()[:16] == numbers.tobytes()[:16]
    assert rlogreg.parity.compare(r.eval(literals.in_r(numbers)), numbers).verdict == "identical"
    assert np.array(eval(literals.in_python(numbers))).tobytes() == numbers.tobytes()
    assert list(r.eval(literals.in_r(AWKWARD_LABELS))) == list(AWKWARD_LABELS)
