"""The forms in which ports take their arguments and give their results."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import OptimizeResult

import rlogreg
from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.sides.observation import ResultNames
from rlogreg.auditing.sides.team_port import functions, results
from rlogreg.auditing.sides.team_port.failures import Failure

CLASSES = ["b", "a"]
THETA = np.array([[1.0, 2, 3], [4, 5, 6]])
CHANCES = np.array([[0.9, 0.1], [0.2, 0.8], [0.7, 0.3], [0.4, 0.6]])
FINAL = [1, 2, 1, 2]
NAMED = pd.DataFrame(THETA, index=CLASSES)
TABLE = pd.DataFrame(CHANCES, columns=CLASSES).assign(Final=FINAL)


def read(result, y=("b", "a", "b", "a"), first=None):
    fit = results.WholeFit(Case.of_data(np.eye(4, 2), np.array(y), 1.0))
    fit.read(result, first)
    return fit


@pytest.mark.parametrize(
    "result",
    [
        {"Predict": TABLE, "Theta": NAMED},
        SimpleNamespace(predict=TABLE, theta=NAMED),
        (TABLE, NAMED),
        [NAMED, TABLE],
        {"Predict": TABLE, "Theta": THETA},
        {"Predict": TABLE.to_dict("list"), "Theta": dict(zip(CLASSES, THETA, strict=True))},
        {"Predict": TABLE[["Final", "b", "a"]], "Theta": list(THETA[:, :, None])},
        {"Predict": TABLE.set_axis([1, 2, 3, 4]), "Theta": THETA.tolist()},
        {"probabilities": CHANCES, "final": FINAL, "theta": THETA, "classes": CLASSES},
    ],
)
def test_usual_results_are_read_alike(result):
    fit = read(result)
    assert fit.values.pop("classes") == CLASSES
    np.testing.assert_equal(fit.values, {"theta": THETA, "probabilities": CHANCES, "Final": FINAL})
    assert fit.names in (ResultNames(), ResultNames(columns=("b", "a")))


def test_rlogregs_own_result_is_read_with_its_class_named_final():
    y = np.array(["Final", "a", "Final", "a"], object)
    result = rlogreg.OneVsAllFunction(np.eye(4, 2), y, 1)
    fit = read(result, y)
    assert fit.names.columns == ("Final.1", "a")
    np.testing.assert_equal(fit.values["Final"], result["Predict"]["Final"].to_numpy())


def test_bare_arrays_get_no_names_and_nothing_is_invented():
    fit = read((TABLE.to_numpy(), THETA))
    assert set(fit.values) == {"theta", "probabilities", "Final"}
    assert (fit.names, fit.notes) == (ResultNames(), [results.NO_CLASS_NAMES])
    assert set(read(THETA).values) == {"theta"}


@pytest.mark.parametrize(
    "y", [[1, 0] * 2, [True, False] * 2, ["Final", "a"] * 2, ["1", "Final"] * 2]
)
def test_numbered_columns_are_not_taken_for_classes(y):
    for table in (TABLE.to_numpy(), pd.DataFrame(CHANCES).assign(Final=FINAL)):
        expected = {"theta": THETA, "probabilities": CHANCES, "Final": FINAL}
        np.testing.assert_equal(read((table, THETA), y).values, expected)


def test_extra_columns_are_a_note_but_other_names_are_kept_for_judging():
    fit = read({"Predict": TABLE.assign(label=list("baba")), "Theta": NAMED})
    assert fit.notes == ["The port's Predict has further columns: 'label'."]
    table = TABLE.rename(columns={"b": "p_b", "a": "p_a"}).set_axis(list("wxyz"))
    assert read((table, NAMED)).names[1:3] == (("p_b", "p_a"), tuple("wxyz"))


@pytest.mark.parametrize(
    ("y", "names", "spelt"),
    [
        ([True, False] * 2, [True, False], ["TRUE", "FALSE"]),
        ([1e5, 2.0] * 2, ["100000.0", "2.0"], ["1e+05", "2"]),
        ([1, 0] * 2, [1, 0], ["1", "0"]),
        ([1, 0] * 2, [0, 1], ["0", "1"]),
    ],
)
def test_classes_are_spelt_as_r_spells_them(y, names, spelt):
    assert read(pd.DataFrame(THETA, index=pd.Index(names, object)), y).values["classes"] == spelt


def test_a_square_theta_lies_as_the_single_fit_shows():
    square = np.arange(9.0).reshape(3, 3)
    for given in (square, square.T):
        fit = read(given, list("abca"), square[0])
        np.testing.assert_equal(fit.values["theta"], square)
        assert fit.names.is_by_column == (given is not square)


@pytest.mark.parametrize(
    "result",
    [
        [1, 2, 3],
        (1.0, 2.0, 3.0),
        THETA[0][:, None],
        pd.Series(THETA[0]),
        OptimizeResult(x=THETA[0], fun=0.5),
        {"par": THETA[0], "value": 0.5},
        (THETA[0], 0.5),
    ],
)
def test_a_single_fit_is_read_from_what_holds_it(result):
    np.testing.assert_equal(results.single_fit(result)[0], THETA[0])


@pytest.mark.parametrize("result", [None, "done", {"weights": THETA}, [[1.0], [1, 2], [3]]])
def test_what_is_no_result_is_refused(result):
    with pytest.raises(Failure, match="Theta"):
        read(result)


@pytest.mark.parametrize(
    "cost",
    [
        lambda theta, x, Y, lambda_: (x, Y, theta, lambda_),
        lambda lam, y, X, w: (X, y, w, lam),
        lambda a, b, c, d, /, verbose=False: (a, b, c, d),
        lambda X, y, theta, eps=1e-9, *, reg=0: (X, y, theta, reg),
        lambda m, X, y, Theta, Lambda: (X, y, Theta, Lambda) if m == 5 else None,
        lambda theta, *args: (*args[:2], theta, args[2]),
    ],
)
def test_arguments_are_matched_by_name_and_then_by_order(cost):
    found = functions.find({"cost_function": cost}, {})["CostFunction"]
    assert found(X=1, y=2, Theta=3, Lambda=4, m=5) == (1, 2, 3, 4)


def test_functions_are_found_by_their_usual_names_before_others():
    namespace = {name: lambda X, y, Lambda: 0 for name in ("fit", "ova", "one_vs_all_function")}
    found = functions.find(namespace, {"TrainLogisticReg": "fit", "OneVsAllFunction": "ova"})
    assert [each.name for each in found.values()] == ["fit", "one_vs_all_function"]


@pytest.mark.parametrize(
    ("namespace", "message"),
    [
        ({"cost": len}, "none of the functions"),
        ({"cost_function": len, "costFunction": abs}, "could each be CostFunction"),
        ({"TrainLogisticReg": lambda X, y, lam, steps: 0}, "needs a value for 'steps'"),
    ],
)
def test_what_cannot_be_matched_is_refused(namespace, message):
    with pytest.raises(Failure, match=message):
        functions.find(namespace, {})
