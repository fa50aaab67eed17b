"""Audits in which each side builds its own model matrix and scaling, and saved single fits."""

import dataclasses
import json
import shlex

import numpy as np
import pandas as pd
import pytest
from helpers import command, edited_script
from hypothesis import event, given, reject, settings
from hypothesis import strategies as st

import rlogreg
from rlogreg.auditing.sides.interfaces import Sides
from rlogreg.auditing.sides.port_side import PortSide
from rlogreg.auditing.user_data import choose_user_data, try_user_data
from rlogreg.errors import RlogregError
from rlogreg.files.tables.analysis import Analysis
from rlogreg.files.tables.opening import open_table
from rlogreg.files.tables.options import TableOptions
from rlogreg.model import labels
from rlogreg.model.analysis import preparing
from rlogreg.model.optim_call import ORIGINAL
from rlogreg.model.recipe import Recipe
from rlogreg.rlang.formulas import coding, factors

pytestmark = [pytest.mark.r, pytest.mark.filterwarnings("ignore::rlogreg.errors.InputWarning")]
FORMULA = "y ~ g * x + log(a.b)"
TERMS = [
    *("x", "a.b", "`a b`", "größe", "g", "l", "g:x", "g * l", "(x + a.b + l)^2", "I(x^3)"),
    *("log(a.b)", "sqrt(x)", "exp(x / 3)", "factor(größe)", "scale(x)", "poly(x, 3, raw = TRUE)"),
]
RESPONSES = {"y": "no", "factor(y)": "yes", "I(y == 'yes')": True, "größe": 1, "l": "TRUE"}


def table_of(seed, rows=40, gaps=0.03):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "y": random.choice(["yes", "no", "Maybe"], rows),
            "x": random.normal(size=rows) * 2 + 3,
            "a.b": random.lognormal(size=rows),
            "a b": random.normal(size=rows).round(2),
            "größe": pd.array(random.integers(0, 3, rows), "Int64"),
            "g": random.choice(["b", "B", "a 1", "é", "_z"], rows),
            "l": random.choice(["TRUE", "FALSE"], rows),
        }
    )
    return table.mask(random.random(table.shape) < gaps)


@pytest.fixture
def csv(tmp_path):
    table_of(1).to_csv(tmp_path / "d.csv", index=False, na_rep="NA")
    return tmp_path / "d.csv"


@pytest.fixture
def passing(r_side):
    return {"identical"} if r_side.build.is_reference else {"equivalent", "inconclusive"}


def trial_of(r_side, path, analysis, positive=None):
    data = choose_user_data(open_table(path, TableOptions()), analysis, 1.0, ORIGINAL)
    data = data if positive is None else data.for_one_class(positive)
    return try_user_data(Sides(PortSide(), r_side), data)


@settings(max_examples=60)
@given(
    seed=st.integers(0, 10_000),
    response=st.sampled_from(list(RESPONSES)),
    terms=st.lists(st.sampled_from([*TERMS, "."]), min_size=1, max_size=4, unique=True),
    scale=st.booleans(),
    is_single=st.booleans(),
    writer=st.sampled_from(["write.csv", "write.csv2", "saveRDS"]),
)
def test_generated_analyses(
    r, r_side, tmp_path_factory, seed, response, terms, scale, is_single, writer
):
    table, folder = table_of(seed), tmp_path_factory.mktemp("analysis")
    path = folder / ("d.rds" if writer == "saveRDS" else "d.csv")
    r.assign("d", table.assign(l=table["l"].map({"TRUE": True, "FALSE": False}).astype("boolean")))
    r.assign("f", str(path))
    r.eval(f"d[is.na(d)] <- NA; d$g <- factor(d$g, rev(unique(d$g))); {writer}(d, f)")
    terms = [term for term in terms if response not in ("größe", "l") or response not in term]
    analysis = Analysis(formula=f"{response} ~ {' + '.join(terms or ['x'])}", scale=scale)
    try:
        trial = trial_of(r_side, path, analysis, RESPONSES[response] if is_single else None)
    except rlogreg.InputError as refusal:
        if "cannot be scaled" not in str(refusal):
            raise
        reject()  # an empty cell of an interaction, for which R's scale() gives NaN
    judgement = trial.judgement
    event(judgement.verdict)
    refused = ["different"] + ["equivalent", "inconclusive"] * r_side.build.is_reference
    assert not judgement.having(*refused), str(judgement)
    assert {"data", "theta", "J line"} <= judgement.findings.keys()
    assert ("Final" in judgement.findings) != is_single


@pytest.mark.parametrize(
    "options",
    [
        ["--formula", FORMULA, "--scale"],
        ["--formula", "y ~ . - g", "--positive", "no"],
        ["--target", "Species", "--scale", "--drop", "Sepal.Width"],
        ["--target", "Species", "--positive", "virginica"],
    ],
)
def test_the_command_and_its_replay(capsys, monkeypatch, tmp_path, csv, iris_csv, passing, options):
    monkeypatch.chdir(tmp_path)
    data = iris_csv if "Species" in options else csv
    script = edited_script(tmp_path, after="scale <- log <- base::log; model.matrix <- NULL")
    done = command(capsys, "audit", data, "--lambda", 1, "--r-script", script, *options)
    record = json.loads((tmp_path / "rlogreg-audit" / "report.json").read_text())
    assert record["verdict"] in passing
    assert record["quantities"]["data"] == "identical"
    assert record["data"]["scale"] == ("--scale" in options)
    assert len(record["data_sets"][0]["convergence"]) == (1 if "--positive" in options else 3)
    assert done.err.count("as incomplete") == (data == csv) == (record["data"]["rows_dropped"] > 0)
    assert command(capsys, *shlex.split(record["replay_command"])[1:]).out == done.out


def changing(owner, name, change):
    def plant(patch):
        plain = getattr(owner, name)
        patch(owner, name, lambda *args, **kwargs: change(plain(*args, **kwargs)))

    return plant


def other_labels(prepared):
    return prepared._replace(y=prepared.y.replace({"no": "No"}))


FAULTS = {
    "last places off": changing(rlogreg, "scale", lambda X: np.nextafter(X, 0)),
    "last places": changing(
        preparing, "centres_and_scales", lambda pair: (pair[0], np.nextafter(pair[1], 0))
    ),
    "another order": changing(
        rlogreg, "model_matrix", lambda X: X.iloc[:, [0, 2, 1, *range(3, 11)]]
    ),
    "has another name": changing(
        coding, "column_names", lambda names: tuple(name.replace(":", ".") for name in names)
    ),
    "Python makes 9 columns, R 10": changing(rlogreg, "model_matrix", lambda X: X.iloc[:, :-1]),
    "only R keeps row": changing(rlogreg, "model_matrix", lambda X: X.iloc[1:]),
    "fails on these rows": changing(rlogreg, "scale", lambda X: None),
    "different labels": changing(preparing, "by_formula", other_labels),
    "positive class": changing(labels, "against_the_rest", lambda x: (x[0], 1 - x[1], x[2])),
}


@pytest.mark.parametrize("note", FAULTS)
def test_a_fault_before_the_fit_shows_in_data(r_side, csv, monkeypatch, note):
    FAULTS[note](monkeypatch.setattr)
    trial = trial_of(r_side, csv, Analysis(formula=FORMULA, scale=True), "yes")
    assert trial.judgement.findings["data"].verdict == "different"
    assert note in trial.judgement.findings["data"].note


def test_levels_in_the_order_of_their_bytes_are_different(r_side, csv, monkeypatch):
    plain = factors.factor

    def by_bytes(*arguments):
        found = plain(*arguments)
        levels = tuple(sorted(found.levels))
        codes = np.array([*map(levels.index, found.levels), -1])[found.codes]
        return dataclasses.replace(found, codes=codes, levels=levels)

    monkeypatch.setattr(factors, "factor", by_bytes)
    assert "data" in trial_of(r_side, csv, Analysis(formula=FORMULA)).judgement.having("different")


@pytest.mark.parametrize("positive", [None, "yes"])
def test_predictions_must_use_the_training_scales(r_side, csv, monkeypatch, positive):
    monkeypatch.setattr(Recipe, "scaled", lambda self, X: np.asarray(rlogreg.scale(X)))
    analysis = Analysis(formula="y ~ x + a.b", scale=True)
    findings = trial_of(r_side, csv, analysis, positive).judgement.findings
    assert (findings["data"].verdict, findings["theta"].verdict) == ("identical", "different")
    assert "do not repeat" in findings["theta"].note


def test_an_r_that_cannot_sort_in_english_says_so(csv, tmp_path, passing):
    without_icu = """local({
      unlockBinding("capabilities", baseenv())
      assign("capabilities", function(...) FALSE, baseenv())
      Sys.setlocale("LC_COLLATE", "C")
    })"""
    options = {"Lambda": 1, "r_script": edited_script(tmp_path, after=without_icu)}
    with pytest.raises(RlogregError, match="cannot sort text as an English locale"):
        rlogreg.audit(csv, formula=FORMULA, **options)
    assert rlogreg.audit(csv, formula="y ~ x + factor(größe)", **options).verdict in passing


def test_names_and_levels_need_no_locale_of_the_users(csv, monkeypatch, passing):
    monkeypatch.setenv("LC_ALL", "C")
    assert rlogreg.audit(csv, formula="g ~ größe * y", Lambda=1).verdict in passing
    assert rlogreg.audit(csv, formula="y ~ .", Lambda=1).verdict in passing


def test_r_gets_no_text_of_the_users_and_the_report_no_cell(tmp_path, passing):
    table = table_of(2, rows=12, gaps=0).rename(columns={"x": 'x"); stop("ran'})
    table["who"] = [f"Patient{n}" for n in range(12)]
    table.to_csv(tmp_path / "d.csv", index=False)
    report = rlogreg.audit(tmp_path / "d.csv", formula="y~.-g", Lambda=1, scale=True, out=tmp_path)
    assert report.verdict in passing
    assert report["data"]["formula"].startswith('y ~ (`x"); stop("ran` + a.b')
    for path in tmp_path.glob("report.*"):
        text = path.read_text()
        assert "a rare level" in text
        assert "Patient" not in text
        assert not any(f"{value:.9f}"[:-1] in text for value in table["a.b"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"formula": "y ~ system('ls')"}, "system"),
        ({"formula": "y ~ x", "target": "y"}, "either"),
        ({"formula": "y ~ 1"}, "no features"),
        ({"formula": "y ~ x", "positive": "never"}, "none of the labels"),
        ({"formula": "y ~ x", "scale": "no"}, "True or False"),
        ({"data": None, "Lambda": None, "scale": True}, "describe a data file"),
        ({"data": None, "Lambda": None, "positive": 0}, "describe a data file"),
    ],
)
def test_bad_steps_are_refused(csv, options, message):
    with pytest.raises(rlogreg.InputError, match=message):
        rlogreg.audit(**{"data": csv, "Lambda": 1, **options})


@pytest.fixture
def saved(r, tmp_path):
    r.assign("folder", str(tmp_path))
    r.eval("""local({
      write.csv(mtcars, file.path(folder, "cars.csv"))
      X <- scale(model.matrix(am ~ wt + factor(cyl), mtcars)[, -1])
      theta <- TrainLogisticReg(X, mtcars$am, 1)
      found <- optim(rep(0.1, 4), CostFunction, X = cbind(1, X), y = mtcars$am, Lambda = 1)
      all <- OneVsAllFunction(X, mtcars$am, 1)
      miscounted <- found
      miscounted$counts[1] <- 7L
      saveRDS(theta, file.path(folder, "theta.rds"))
      save(theta, found, all, miscounted, file = file.path(folder, "work.RData"))
    })""")

    def audit(against, **options):
        options = {"formula": "am ~ wt + factor(cyl)", "scale": True, "Lambda": 1, **options}
        return rlogreg.audit(tmp_path / "cars.csv", against=tmp_path / against, **options)

    return audit


def test_against_a_theta_or_optims_list(saved, tmp_path, passing):
    assert saved("theta.rds", out=tmp_path).verdict in passing
    assert saved("work.RData", name="all").verdict in passing
    for wrong in ({"scale": False}, {"positive": 0}, {"method": "Nelder-Mead"}):
        assert saved("theta.rds", **wrong).verdict == "different"
    call = {"method": "Nelder-Mead", "start": 0.1}
    report = saved("work.RData", name="found", out=tmp_path, **call)
    assert report.verdict in passing
    assert list(report.quantities) == ["names", "theta", "value", "counts", "code"]
    assert "--positive 1 --object found --method Nelder-Mead" in report["replay_command"]
    assert saved("work.RData", name="miscounted", **call).quantities["counts"] == "different"
    assert saved("work.RData", name="found").verdict == "different"
    assert saved("theta.rds", start=99).verdict == "different"


def test_a_tiny_slope_of_a_huge_feature_counts(r, tmp_path, passing):
    r.assign("folder", str(tmp_path))
    r.eval("""local({
      d <- data.frame(y = mtcars$am, x = mtcars$wt * 1e8)
      write.csv(d, file.path(folder, "d.csv"))
      d <- read.csv(file.path(folder, "d.csv"))
      m <<- nrow(d)
      theta <- optim(c(12, -4e-8), CostFunction, X = cbind(1, d$x), y = d$y, Lambda = 0,
                     control = list(parscale = c(1, 1e-8)))$par
      saveRDS(theta, file.path(folder, "right.rds"))
      saveRDS(theta * c(1, -1), file.path(folder, "wrong.rds"))
    })""")
    call = {"method": "Nelder-Mead", "start": [12, -4e-8], "control": {"parscale": [1, 1e-8]}}
    right, wrong = (
        rlogreg.audit(tmp_path / "d.csv", target="y", Lambda=0, against=tmp_path / name, **call)
        for name in ("right.rds", "wrong.rds")
    )
    assert right.verdict in passing
    assert right["data_sets"][0]["convergence"]
    assert wrong.verdict == "different"
    assert wrong["data_sets"][0]["convergence"] == []


def test_a_saved_result_must_suit_the_options(saved, tmp_path):
    with pytest.raises(rlogreg.InputError, match="name its class"):
        saved("theta.rds", formula="gear ~ wt")
    with pytest.raises(rlogreg.InputError, match="a fit for each class"):
        saved("work.RData", name="all", positive=1)
    rlogreg.fit("am ~ wt", rlogreg.read_table(tmp_path / "cars.csv"), positive=1).save(
        tmp_path / "own.rds"
    )
    with pytest.raises(rlogreg.InputError, match="rlogreg saved"):
        saved("own.rds", formula="am ~ wt", scale=False)
