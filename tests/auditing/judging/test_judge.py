"""Rules that hold whichever way a script or a saved result goes wrong."""

import numpy as np
import pandas as pd
import pytest
from helpers import edited_script

import rlogreg
from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.judging.criteria import DEFAULT_CRITERIA
from rlogreg.auditing.judging.judge import judge
from rlogreg.auditing.judging.tolerances import Tolerances
from rlogreg.auditing.sides.observation import Observation
from rlogreg.auditing.sides.port_side import PortSide

pytestmark = pytest.mark.r
IRIS = {"target": "Species", "Lambda": 1}
RESULT = "  list(Predict"


def first_in(function, line):
    head = f"{function} <- function(X, y, Lambda) {{"
    return head, f"{head}\n  {line}"


def findings(report):
    return report["data_sets"][0]["quantities"]


@pytest.fixture
def debts(tmp_path, random):
    """The slope of the debt is near 1e-7, and decides most labels."""
    age, debt = random.normal(size=300).round(2), random.integers(0, 40_000_000, 300)
    is_late = age + debt / 1e7 - 2 + random.logistic(size=300) > 0
    pd.DataFrame({"age": age, "debt": debt, "late": is_late}).to_csv(
        tmp_path / "debts.csv", index=False
    )
    return tmp_path / "debts.csv"


def test_a_coefficient_is_judged_by_its_effect_and_by_its_size():
    design, theta = np.array([[1, 1e8, 1e-9, 0]]), np.array([[2.0, 1e-8, 5.0, 0.0]])
    assert np.allclose(Tolerances().for_theta(design, theta), [[1e-6, 1e-14, 5e-6, 5e-6]], atol=0)


def test_a_slope_rounded_to_nothing_is_different(tmp_path, debts):
    script = edited_script(
        tmp_path, (RESULT, f"  coefficients <- round(coefficients, 6)\n{RESULT}")
    )
    found = findings(rlogreg.audit(debts, target="late", Lambda=1, r_script=script))
    assert found["theta"]["verdict"] == "different"
    assert found["probabilities"]["verdict"] == "different"


@pytest.mark.parametrize(
    ("change", "quantity"),
    [
        ("fit$Theta <- round(fit$Theta, 6)", "theta"),
        ("fit$Predict[7, 1] <- fit$Predict[7, 1] * (1 + 1e-8)", "probabilities"),
        ("fit$Predict$Final[7] <- 3 - fit$Predict$Final[7]", "Final"),
        ("names(fit$Predict)[1:2] <- names(fit$Predict)[2:1]", "names"),
        ("colnames(fit$Theta) <- c('(Intercept)', 'debt', 'age')", "names"),
    ],
)
def test_a_saved_result_is_checked_against_itself(r, tmp_path, debts, change, quantity):
    r.assign("paths", np.array([str(debts), str(saved := tmp_path / "fit.rds")], object))
    r.eval("d <- read.csv(paths[1]); fit <- OneVsAllFunction(as.matrix(d[1:2]), d$late, 1)")
    r.eval(f"{change}; saveRDS(fit, paths[2])")
    report = rlogreg.audit(debts, target="late", Lambda=1, against=saved)
    assert report.quantities[quantity] == report.verdict == "different"


def test_two_sides_that_are_wrong_alike_do_not_pass(iris):
    python, case = PortSide(), Case.of_data(*iris, 1)
    values = python.observe(case).values
    wrong = Observation({**values, "Final": values["Final"][::-1]}, is_saved=True)
    assert judge(python, case, wrong, wrong, DEFAULT_CRITERIA).judgement.having("different") == [
        "Final"
    ]


@pytest.mark.parametrize(
    "edit",
    [
        ("unique(y)", "rev(unique(y))"),
        (
            RESULT,
            "  coefficients <- coefficients[3:1, ]\n  predictions <- predictions[c(3:1, 4)]\n"
            f"  predictions$Final <- 4L - predictions$Final\n{RESULT}",
        ),
    ],
)
def test_classes_in_another_order_are_called_that_and_no_more(r_side, tmp_path, iris_csv, edit):
    report = rlogreg.audit(iris_csv, **IRIS, r_script=edited_script(tmp_path, edit))
    assert [name for name, v in report.quantities.items() if v == "different"] == ["classes"]
    assert "classes in another order" in report["summary"]


def test_misnamed_classes_are_not_blamed_on_the_fit(tmp_path, iris_csv):
    edit = "rownames(coefficients) <- classes", "rownames(coefficients) <- rev(classes)"
    found = rlogreg.audit(iris_csv, **IRIS, r_script=edited_script(tmp_path, edit)).quantities
    assert found["classes"] == found["names"] == "different"
    assert found["theta"] != "different"


@pytest.mark.parametrize(
    ("line", "passes"),
    [
        ("colnames(coefficients) <- c('(Intercept)', colnames(X))", True),
        ("colnames(coefficients) <- paste0('theta', 0:4)", True),
        ("colnames(coefficients) <- c(colnames(X), '(Intercept)')", False),
        ("names(predictions)[1:3] <- toupper(classes)", False),
        ("rownames(predictions) <- 150:1", False),
    ],
)
def test_names_that_mislead_are_different(tmp_path, iris_csv, line, passes):
    script = edited_script(tmp_path, (RESULT, f"  {line}\n{RESULT}"))
    report = rlogreg.audit(iris_csv, **IRIS, r_script=script)
    assert report.passed == (report.quantities["names"] == "identical") == passes


@pytest.mark.parametrize(
    ("function", "line"),
    [
        ("OneVsAllFunction", "X[is.na(X)] <- 0"),
        ("OneVsAllFunction", "X[is.infinite(X)] <- 1e3"),
        ("OneVsAllFunction", "y[is.na(y)] <- y[1]"),
        ("TrainLogisticReg", "Lambda <- abs(Lambda)"),
        ("TrainLogisticReg", "y <- pmax(y, 0)"),
        ("TrainLogisticReg", "y <- y - max(0, max(y) - 1)"),
    ],
)
def test_an_answer_of_the_scripts_own_to_a_refused_input_is_different(tmp_path, function, line):
    report = rlogreg.audit(r_script=edited_script(tmp_path, first_in(function, line)), examples=2)
    assert report.quantities["refusals"] == report.verdict == "different"


def test_a_script_may_refuse_more_than_the_original(tmp_path):
    guard = "stopifnot(Lambda >= 0, length(y) == NROW(X), y >= 0, y <= 1)"
    script = edited_script(tmp_path, first_in("TrainLogisticReg", guard))
    assert rlogreg.audit(r_script=script, examples=5).passed


def test_a_script_that_alters_x_differs_in_the_data_layer(tmp_path, iris_csv):
    script = edited_script(tmp_path, first_in("OneVsAllFunction", "X[, 2] <- log(X[, 2])"))
    report = rlogreg.audit(iris_csv, **IRIS, r_script=script)
    assert "data layer: the script's fit alters the data" in report["summary"]


def test_m_may_count_the_labels(tmp_path):
    script = edited_script(tmp_path, ('"m", nrow(design)', '"m", length(y)'))
    assert rlogreg.audit(r_script=script, examples=5).passed


def test_a_fault_in_the_cost_is_not_blamed_on_refusals(tmp_path):
    script = edited_script(tmp_path, ("Lambda / (2 * m)", "Lambda / m"))
    assert rlogreg.audit(r_script=script, examples=5).quantities["refusals"] == "identical"


@pytest.mark.parametrize(
    ("removed", "compared"),
    [
        ("OneVsAllFunction", {"cost", "gradient", "theta"}),
        ("OneVsAllFunction, TrainLogisticReg", {"cost", "gradient"}),
        ("OneVsAllFunction, TrainLogisticReg, CostFunction", {"gradient"}),
    ],
)
def test_the_functions_that_are_there_are_audited(tmp_path, iris_csv, removed, compared):
    script = edited_script(tmp_path, after=f"rm({removed})")
    report = rlogreg.audit(iris_csv, **IRIS, r_script=script, examples=10)
    assert report.passed
    assert set(report.quantities) & {"cost", "gradient", "theta", "Final"} == compared
    assert "OneVsAllFunction" in report["summary"]
