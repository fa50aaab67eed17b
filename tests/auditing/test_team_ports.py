"""A team's port gets its right verdict, and a fault is found in the layer that has it."""

import re
from dataclasses import replace

import numpy as np
import pytest
from helpers import TOP, command, edited_script

import rlogreg
from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.cases.seeded import generate
from rlogreg.auditing.judging.verdicts import (
    DIFFERENT,
    IDENTICAL,
    LAYERS,
    PASSING,
    SAME_OBJECTIVE,
)
from rlogreg.auditing.sides.interfaces import Sides
from rlogreg.auditing.sides.team_port.side import TeamPort
from rlogreg.auditing.trials import try_case

PLAIN, SCIPY = (TOP / "examples" / f"{name}_port.py" for name in ("plain", "scipy"))
DESIGN = "design = with_intercept(X)"
LIBLINEAR = """from sklearn.linear_model import LogisticRegression
    model = LogisticRegression(C=1 / lam, solver="liblinear").fit(X, y)
    return np.r_[model.intercept_, model.coef_[0]]"""
FAULTS = {  # the layer, and an edit of the SciPy port
    "standardises": ("data", DESIGN, "design = with_intercept((X - X.mean(0)) / X.std(0))"),
    "drops a row": ("data", DESIGN, "design, y = with_intercept(X)[1:], y[1:]"),
    "has no intercept": ("data", DESIGN, "design = X"),
    "forgets the half": ("cost", "(2 * len(y))", "len(y)"),
    "sums the losses": ("cost", "losses.mean()", "losses.sum()"),
    "clips the cost": ("cost", "X @ theta\n", "np.clip(X @ theta, -8, 8)\n"),
    "pulls the intercept": ("gradient", "np.r_[0, theta[1:]]", "theta"),
    "clears its argument": ("gradient", "np.r_[0, theta[1:]]", "theta; theta[0] = 0"),
    "doubles Lambda in the fit": ("optimiser", "(design, y, lam)", "(design, y, 2 * lam)"),
    "stops early": ("optimiser", "tol=1e-8", "options={'maxiter': 5}"),
    "uses liblinear": ("optimiser", DESIGN, LIBLINEAR),
    "counts from 0": ("result", "argmax(axis=1) + 1", "argmax(axis=1)"),
    "sorts the classes": ("result", "pd.unique(y)", "np.unique(y)[::-1]"),
    "gives scores": ("result", "expit(with_intercept(X) @ theta.T)", "with_intercept(X) @ theta.T"),
}


class Remembering:
    """R, asked only once about each data set."""

    def __init__(self, r_side):
        self.code, self._r, self._seen = r_side.code, r_side, {}
        self.can_observe = r_side.can_observe

    def observe(self, case):
        if id(case.X) not in self._seen:
            self._seen[id(case.X)] = case, self._r.observe(case)
        return self._seen[id(case.X)][1]


@pytest.fixture(scope="module")
def judged(r_side):
    r = Remembering(r_side)

    def judged(path, cases):
        with TeamPort(path, 30) as port:
            return [try_case(Sides(port, r), case).judgement for case in cases]

    return judged


@pytest.fixture(scope="module")
def tables(public_data):
    return [Case.of_data(*public_data(name), 1.0) for name in ("iris", "Glass")]


@pytest.fixture(scope="module")
def generated():
    return [case for case in generate(60, 3) if case.X.size * case.fit_count < 20_000]


def edited(folder, old, new):
    source = SCIPY.read_text()
    assert source.count(old) == 1
    (folder / "port.py").write_text(source.replace(old, new))
    return folder / "port.py"


def first_layer(judgement):
    wrong = set(judgement.having(DIFFERENT))
    return next((layer for layer, names in LAYERS.items() if wrong & set(names)), None)


def test_the_plain_port_is_identical(judged, tables, generated, r_side):
    expected = [IDENTICAL] if r_side.build.is_reference else [*PASSING, SAME_OBJECTIVE]
    for judgement in judged(PLAIN, [tables[0], *generated[:12]]):
        verdict = judgement.overall(is_generated=True)
        assert verdict in expected, str(judgement)


def test_the_scipy_port_has_the_same_objective(judged, tables, generated):
    iris, glass, *others = judged(SCIPY, [*tables, *generated])
    assert iris.verdict == glass.verdict == SAME_OBJECTIVE
    ours, theirs = zip(*glass.above_minimum, strict=True)
    assert max(ours) < 1e-9 < 1e-4 < max(theirs)
    for judgement in others:
        assert judgement.overall(is_generated=True) in (*PASSING, SAME_OBJECTIVE), str(judgement)
    assert sum(each.verdict == SAME_OBJECTIVE for each in others) > len(others) / 3


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_different_in_its_own_layer(judged, tables, tmp_path, fault):
    layer, old, new = FAULTS[fault]
    assert list(map(first_layer, judged(edited(tmp_path, old, new), tables))) == [layer, layer]


def test_generated_cases_find_a_fault_of_the_fit_alone(judged, generated, tmp_path):
    port = edited(tmp_path, *FAULTS["doubles Lambda in the fit"][1:])
    assert set(map(first_layer, judged(port, generated))) == {None, "optimiser"}


def test_a_wrong_single_fit_does_not_hide_behind_a_right_whole_one(judged, tables, tmp_path):
    more = "\nright = train_logistic_reg\nTrainLogisticReg = lambda X, y, lam: right(X, y, 0)\n"
    port = edited(tmp_path, "def one_vs_all_function", f"{more}def one_vs_all_function")
    assert first_layer(judged(port, tables[:1])[0]) == "optimiser"


def test_fits_from_random_starts_need_no_cost_or_gradient_by_name(judged, tables, tmp_path):
    port = edited(tmp_path, "np.zeros(design.shape[1])", "np.random.rand(design.shape[1])")
    port.write_text(port.read_text().replace("cost_function", "j").replace("grad_function", "g"))
    assert judged(port, tables[:1])[0].verdict == SAME_OBJECTIVE


def test_a_port_gets_a_missing_label_as_it_is(tables):
    case = replace(tables[0], y=np.array([*"ab" * 74, "a", None], object))
    with TeamPort(PLAIN, 30) as port:
        assert port.observe(case).values["classes"][:-1] == ["a", "b"]


@pytest.mark.r
def test_the_command_takes_a_port(capsys, iris_csv, tmp_path):
    data = iris_csv, "--target", "Species", "--lambda", 1
    done = command(capsys, "audit", *data, "--port", SCIPY, "--out", tmp_path / "out")
    assert done.status == 1
    assert done.out.lower().startswith("same objective")


def on_iris(iris_csv, port, **options):
    return rlogreg.audit(iris_csv, target="Species", Lambda=1, port=port, **options)


def test_a_message_that_quotes_the_table_is_left_out(tmp_path, iris_csv, r_side):
    report = on_iris(iris_csv, edited(tmp_path, DESIGN, "raise RuntimeError(f'row {X[0]}')"))
    assert re.search(r"RuntimeError \(line \d+ of port.py\)", str(report.record))
    assert "5.1 3.5" not in str(report.record)


def test_a_fit_under_another_name_is_not_overlooked(tmp_path, iris_csv, r_side):
    (tmp_path / "port.py").write_text(PLAIN.read_text().replace("OneVsAllFunction", "one_vs_rest"))
    assert on_iris(iris_csv, tmp_path / "port.py").verdict == "inconclusive"
    script = edited_script(tmp_path, ("OneVsAllFunction", "fit_all"))
    assert on_iris(iris_csv, None, r_script=script).verdict == "inconclusive"


def test_bounds_make_another_problem(tmp_path, iris_csv, r_side):
    script = edited_script(tmp_path, ('"BFGS"', '"L-BFGS-B", lower = c(-Inf, rep(0, 4))'))
    assert on_iris(iris_csv, SCIPY, r_script=script).verdict == "inconclusive"


def test_sorted_bare_arrays_are_classes_in_another_order(judged, tmp_path, iris):
    whole = "def OneVsAllFunction(X, y, lam):\n"
    whole += "    fits = [train_logistic_reg(X, 1.0 * (y == k), lam) for k in np.unique(y)]\n"
    (tmp_path / "port.py").write_text(f"{SCIPY.read_text()}\n{whole}    return np.array(fits)")
    case = Case.of_data(iris[0][::-1], iris[1].to_numpy(object)[::-1], 1.0)
    found = judged(tmp_path / "port.py", [case])[0].findings
    assert (found["classes"].cause, found["theta"].verdict) == (
        "classes in another order",
        SAME_OBJECTIVE,
    )


def test_a_fit_that_idles_is_not_excused_as_too_hard(judged, tmp_path):
    X = np.linspace(-1, 1, 20)[:, np.newaxis]
    separable = replace(Case.of_data(X, X[:, 0] > 0, 0.0), kinds=("classes: separable",))
    idle = edited(tmp_path, DESIGN, "return np.zeros(X.shape[1] + 1)")
    assert judged(idle, [separable])[0].verdict == DIFFERENT
