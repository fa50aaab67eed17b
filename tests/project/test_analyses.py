"""Each analysis in docs/analyses.md gives live R's theta, in no more lines than its R."""

import contextlib
import re
import shlex
import subprocess

import numpy as np
import pandas as pd
import pytest
from helpers import TOP, assert_as_r_gives, command
from manual import examples_in

import rlogreg
from rlogreg.auditing.sides.r.scripts import choose_script

WRITING_THE_FILES, *EXAMPLES = examples_in(TOP / "docs/analyses.md")
FILES = ["birthwt.csv", "pima.csv", "titanic.csv", "vehicle.csv", "synth.txt", "mtcars.csv"]
SHOW_RESULTS = """
for (name in intersect(c("theta", "accuracy", "Lambda"), ls())) {
  writeLines(paste("result", name, paste(sprintf("%a", get(name)), collapse = " ")))
}
"""


def code(language, file):
    """The one example in this language that reads this file."""
    (found,) = (each.code for each in EXAMPLES if each.language == language and file in each.code)
    return found


def run_in_r(folder, script):
    """The results that a script leaves in a new R, which reads the four functions under test."""
    script = script.replace("reference_r/logistic.R", str(choose_script().resolve()))
    done = subprocess.run(
        ["Rscript", "-e", script + SHOW_RESULTS], cwd=folder, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    results = re.findall(r"(?m)^result (\w+) (.*)", done.stdout)
    return {name: np.array(list(map(float.fromhex, bits.split()))) for name, bits in results}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("analyses")
    run_in_r(folder, WRITING_THE_FILES.code)
    return folder


@pytest.mark.parametrize("file", FILES)
def test_the_python_gives_rs_results(file, folder, r_side):
    ours = {}
    with contextlib.chdir(folder):
        exec(code("python", file), ours)
    theirs = run_in_r(folder, code("r", file))

    assert_as_r_gives(r_side, ours["fit"].Theta.to_numpy().ravel("F"), theirs["theta"])
    assert {"accuracy", "Lambda"} & set(ours) == set(theirs) - {"theta"}
    if r_side.build.is_reference:
        for name in set(theirs) - {"theta"}:
            # R's mean adds in long double, so a mean over folds may differ in its last bit.
            np.testing.assert_allclose(ours[name], theirs[name], rtol=1e-15, err_msg=name)


@pytest.mark.parametrize("file", [file for file in FILES if "set.seed" not in code("r", file)])
def test_one_command_gives_rs_theta(file, folder, r_side, capsys):
    program, *arguments = shlex.split(code("sh", file).replace("\\\n", ""))
    assert (program, arguments[0], arguments[-2]) == ("rlogreg", "fit", "--out")
    with contextlib.chdir(folder):
        done = command(capsys, *arguments)
    assert done.status == 0, done.err
    ours = rlogreg.load(folder / arguments[-1]).Theta.to_numpy().ravel()
    assert_as_r_gives(r_side, ours, run_in_r(folder, code("r", file))["theta"])


@pytest.mark.parametrize("file", FILES)
def test_the_python_is_no_longer_than_the_r(file):
    in_python, in_r = code("python", file).splitlines(), code("r", file).splitlines()
    assert len(in_python) <= len(in_r)
    assert [line for line in in_python if ";" in line or len(line) > 100] == []


def test_a_loop_of_powers_migrates_as_a_formula(folder, r_side):
    script = """source("reference_r/logistic.R")
    d <- read.csv("synth.txt", header = FALSE)
    X <- NULL
    for (i in 1:6) for (j in 0:i) X <- cbind(X, d$V1^(i - j) * d$V2^j)
    theta <- TrainLogisticReg(X, d$V3, 1)"""
    terms = [f"I(V1^{i - j} * V2^{j})" for i in range(1, 7) for j in range(i + 1)]
    points = rlogreg.read_table(folder / "synth.txt", header=False)
    fit = rlogreg.fit("V3 ~ " + " + ".join(terms), points, Lambda=1, positive=1)
    assert_as_r_gives(r_side, fit.Theta.to_numpy().ravel(), run_in_r(folder, script)["theta"])


@pytest.mark.parametrize(
    ("in_r", "in_python"),
    [
        (
            "sample(c(TRUE, FALSE), n, replace = TRUE, prob = c(0.7, 0.3))",
            lambda stream, n: stream.sample([True, False], n, replace=True, prob=[0.7, 0.3]),
        ),
        (
            "cut(sample(n), 5, labels = FALSE) != 2",
            lambda stream, n: pd.cut(stream.sample(n), 5, labels=False) + 1 != 2,
        ),
        ("runif(n) < 0.7", lambda stream, n: stream.runif(n) < 0.7),
    ],
    ids=["sample", "cut", "runif"],
)
def test_other_splits_give_rs_theta(in_r, in_python, folder, r_side):
    script = f"""source("reference_r/logistic.R")
    d <- na.omit(read.csv("pima.csv", stringsAsFactors = TRUE))
    n <- nrow(d)
    set.seed(1)
    kept <- {in_r}
    theta <- TrainLogisticReg(scale(d[kept, 1:8]), as.numeric(d$diabetes[kept]) - 1, 1)"""
    pima = rlogreg.read_table(folder / "pima.csv").dropna()
    train = pima[in_python(rlogreg.RRandom(1), len(pima))]
    fit = rlogreg.fit("diabetes ~ .", train, Lambda=1, scale=True, positive="pos")
    assert_as_r_gives(r_side, fit.Theta.to_numpy().ravel(), run_in_r(folder, script)["theta"])


def test_the_manuals_own_standardising_has_rs_bits(folder, r_side):
    (recipe,) = (
        each.code
        for each in examples_in(TOP / "docs/migration.md")
        if "def standardise" in each.code
    )
    vehicles = rlogreg.read_table(folder / "vehicle.csv").iloc[:, :18]
    names = {"np": np, "X": vehicles, "rlogreg": rlogreg}
    exec(recipe, names)
    script = 'theta <- sapply(read.csv("vehicle.csv")[1:18], function(x) (x - mean(x)) / sd(x))'
    ours = vehicles.apply(names["standardise"]).to_numpy().ravel("F")
    assert_as_r_gives(r_side, ours, run_in_r(folder, script)["theta"])
