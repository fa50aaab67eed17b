"""`check` with an explicit session or script, as it is used outside pytest."""

import json
import shutil
import sys
import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import strategies as st

from rlogreg import running_test
from rlogreg.errors import InputError, InputWarning
from rlogreg.parity import RecordingError, RUnavailableError, check, strategies
from rlogreg.parity.testing.drawing import Drawing

pytestmark = pytest.mark.r
WHOLE = st.integers(-1000, 1000)
VECTORS = strategies.vectors(WHOLE)


@pytest.fixture(autouse=True)
def outside_pytest(monkeypatch):
    monkeypatch.setattr(running_test, "get_r", None)


@pytest.fixture
def against(r):
    def run(function, code, *given, **options):
        r.eval(f"checked <- {code}; NULL")
        check(function, "checked", *(given or [WHOLE]), session=r, examples=30, **options)

    return run


def positive(x):
    if x < 0:
        raise ValueError("negative")
    return x


def warning(x):
    warnings.warn("in other words", stacklevel=1)
    return x


def test_both_failing_or_both_warning_is_agreement(against):
    against(positive, "function(x) { stopifnot(x >= 0); x }")
    against(warning, "function(x) { warning('careful'); x }")
    against(warning, "identity", compare_warnings=False)


@pytest.mark.parametrize(
    ("function", "code", "message"),
    [
        (lambda x: min(x, 17), "identity", r"Argument 1: 18\nPython gave 17\nR gave 18"),
        (positive, "identity", r"(?s)Argument 1: -1\n.*in positive.*ValueError: negative"),
        (abs, "function(x) stop('never')", r"Python gave 0\nR failed .*never"),
        (warning, "identity", "Only Python warned: in other words"),
        (int, "function(x) { warning('careful'); x }", "Only R warned: careful"),
        (lambda x: 1 / 0, "function(x) stop('never')", "Nothing was compared"),
        (lambda x: object(), "identity", "Argument 1: 0\nPython gave <object"),
    ],
)
def test_a_difference_is_shrunk_and_shown(against, function, code, message):
    with pytest.raises(AssertionError, match=message):
        against(function, code)


def test_a_fault_that_does_not_recur_still_fails(against):
    errors = iter([1])
    with pytest.raises(AssertionError, match="and then agreed"):
        against(lambda x: x + next(errors, 0), "identity")


@pytest.mark.parametrize("name", ["absent", "stats::absent", "absent::sd", "pi"])
def test_rs_function_must_exist(r, name):
    with pytest.raises(AssertionError, match=f"no function called {name}"):
        check(lambda x: 1 / 0, name, WHOLE, session=r)


def test_python_gets_its_own_copy(r):
    shared = np.array([3.0, 1.0])

    def first_and_spoil(x):
        first, x[:] = x[0], 0
        return first

    check(first_and_spoil, "base::max", st.just(shared), session=r)
    assert shared.tolist() == [3, 1]


def test_options_reach_compare_though_some_cases_lack_the_fields(against):
    def port(x):
        return pd.DataFrame({"k": [2, 1], "v": [np.nan, x + 1e-9]}) if x else None

    code = "function(x) if (x) data.frame(k = 1:2, v = c(x + 0, NA))"
    options = {"atol": {"v": 1e-8}, "nan_equals_na": True, "keys": "k"}
    against(port, code, **options)
    for left_out in options:
        with pytest.raises(AssertionError, match="different"):
            against(port, code, **{k: v for k, v in options.items() if k != left_out})


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((abs, "abs", 3), {}, "argument 1 needs a strategy"),
        (("abs", abs, WHOLE), {}, "a Python function, and then"),
        ((abs, "abs", WHOLE), {"rtol": -1}, "rtol must be"),
        ((abs, "abs", WHOLE), {"examples": 0}, "at least 1"),
        ((abs, "abs", WHOLE), {"mode": "record"}, "needs a recording"),
        ((abs, "abs", WHOLE), {"script": "absent.R"}, "there is no R script"),
    ],
)
def test_bad_arguments(arguments, options, message):
    with pytest.raises(InputError, match=message):
        check(*arguments, **options)


def test_the_cases_do_not_depend_on_the_modules_loaded(tmp_path, monkeypatch):
    drawing = Drawing((st.integers(), st.floats(), st.text()), 100, 0)
    before = drawing.cases()
    (tmp_path / "with_literals.py").write_text(f"x = {[*range(1000, 1500), 1.2345, 'word']}")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(sys.modules, "with_literals", __import__("with_literals"))
    assert drawing.cases() == before
    assert Drawing(drawing.strategies, 100, 1).cases() != before


def check_total(folder, function=np.sum, name="total", strategy=VECTORS, **options):
    places = {"script": folder / "main.R", "recording": folder / "total"}
    check(function, name, strategy, **{"examples": 30, **places, **options})


def wrong_if_long(x):
    return x.sum() + (len(x) > 2)


@pytest.fixture(scope="module")
def recorded_once(tmp_path_factory):
    """Recorded with a faulty port, which must not matter."""
    folder = tmp_path_factory.mktemp("recorded")
    (folder / "main.R").write_text('for (name in "part") source(paste0(name, ".R"))\n')
    (folder / "part.R").write_text("total <- function(x) sum(x)\n")
    with pytest.raises(AssertionError, match=r"array\(\[0, 0, 0\]\)"):
        check_total(folder, wrong_if_long, mode="record")
    return folder


@pytest.fixture
def recorded(recorded_once, tmp_path):
    return shutil.copytree(recorded_once, tmp_path / "moved")


@pytest.fixture
def replaying(recorded, without_r):
    (recorded / "total.check.failures.json").unlink()
    return recorded


def test_a_kept_failure_is_tried_first_and_replay_gives_what_live_gave(recorded):
    live, replayed = [], []
    check_total(recorded, lambda x: live.append(x) or x.sum())
    check_total(recorded, lambda x: replayed.append(x) or x.sum(), mode="replay")
    assert live[0].tolist() == replayed[0].tolist() == [0, 0, 0]
    assert len(live) > 20
    assert sorted(map(repr, live)) == sorted(map(repr, replayed))


def test_a_kept_failure_fails_without_r_or_a_recording(recorded, without_r):
    (recorded / "total.check.json").unlink()
    with pytest.raises(AssertionError, match=r"array\(\[0, 0, 0\]\)"):
        check_total(recorded, wrong_if_long)
    with pytest.raises(RecordingError, match=r"needs R or a recording.*--r-record"):
        check_total(recorded)


def test_another_version_draws_nothing_and_shows_the_smallest_failure(replaying, monkeypatch):
    monkeypatch.delattr(Drawing, "smallest")
    monkeypatch.setattr(Drawing, "describers", staticmethod(lambda: "Hypothesis 99"))
    seen = []
    check_total(replaying, lambda x: seen.append(x) or x.sum())
    smallest = min((x for x in seen if len(x) > 2), key=lambda x: len(str(x.tolist())))
    with pytest.raises(AssertionError, match="smallest that fails") as failure:
        check_total(replaying, wrong_if_long)
    assert repr(smallest) in str(failure.value)


def test_recording_needs_r(replaying):
    with pytest.raises(RUnavailableError):
        check_total(replaying, mode="record")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"name": "sum"}, "R function changed from 'total' to 'sum'"),
        ({"strategy": strategies.vectors(WHOLE, max_size=21)}, "a strategy changed"),
        ({"examples": 31}, "number of examples changed"),
        ({"seed": 1}, "seed changed"),
        ({"script": None}, "script changed"),
    ],
)
def test_a_changed_check_is_refused(replaying, options, message):
    with pytest.raises(RecordingError, match=message):
        check_total(replaying, **options)


@pytest.mark.parametrize(
    ("file", "edit", "message"),
    [
        ("main.R", lambda text: text + "x <- 1", "main.R has changed"),
        ("part.R", lambda text: text.replace("sum", "max"), "part.R has changed"),
        ("total.check.json", lambda text: text.replace("[0]", "[1]", 1), "damaged"),
        ("total.check.json", lambda text: text[:-50], "damaged"),
        ("total.check.json", lambda text: "[]", "damaged"),
        ("total.check.json", lambda text: text.replace('n": 1,', 'n": 2,', 1), "version 2"),
    ],
)
def test_a_changed_file_is_refused(replaying, file, edit, message):
    (replaying / file).write_text(edit((replaying / file).read_text()))
    with pytest.raises(RecordingError, match=message):
        check_total(replaying)


def test_line_endings_and_layout_are_no_change(replaying):
    file = replaying / "total.check.json"
    file.write_text(json.dumps(json.loads(file.read_text()), indent=4, sort_keys=True))
    for path in replaying.iterdir():
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    check_total(replaying)


def test_another_hypothesis_may_word_a_strategy_otherwise(replaying, monkeypatch):
    monkeypatch.setattr("hypothesis.__version__", "99")
    check_total(replaying)
    monkeypatch.setattr(Drawing, "describe", lambda _: ["other words"])
    with pytest.warns(InputWarning, match="record again"):
        check_total(replaying)


def test_an_argument_keeps_its_attributes_and_one_can_be_ignored(r):
    series = st.just(r.eval("ts(c(1, 2, 4), start = 2001)"))
    check(lambda x: 2001.0, "min", series.map(lambda x: r.call("time", x)), session=r)
    r.eval("start_of <- function(x) tsp(x)[1]")
    check(lambda x: 2001.0, "start_of", series, session=r)
    with pytest.raises(AssertionError, match="tsp"):
        check(np.copy, "identity", series, session=r)
    check(np.copy, "identity", series, session=r, ignore=["tsp", "class"])


def test_an_integer_that_r_would_round_does_not_pass(r):
    r.eval("next_up <- function(x) x + 1")
    with pytest.raises(AssertionError, match="exactly 9007199254740993"):
        check(lambda x: x + 1, "next_up", st.just(2**53), session=r)


@pytest.mark.parametrize(
    ("in_r", "error"),
    [("helper(x)", ValueError), ("library(nowhere)", ValueError), ("stop()", NameError)],
)
def test_broken_code_is_no_agreement(r, in_r, error):
    def port(x):
        if x:
            raise error
        return x

    r.eval(f"rare <- function(x) if (x == 0) x else {in_r}")
    with pytest.raises(AssertionError, match="one of them is broken"):
        check(port, "rare", WHOLE, session=r)


@pytest.mark.parametrize(
    ("loading", "changed"),
    [("eval(parse('R/a.R'))", "a.R"), ("for (f in dir('R', full.names = TRUE)) source(f)", "b.R")],
)
def test_code_that_is_loaded_otherwise_is_watched_too(tmp_path, loading, changed):
    (tmp_path / "R").mkdir()
    (tmp_path / "R/a.R").write_text("same <- function(x) x")
    (tmp_path / "main.R").write_text(loading)
    where = {"script": tmp_path / "main.R", "recording": tmp_path / "kept", "examples": 3}
    for mode in ("record", "replay"):
        check(int, "same", WHOLE, **where, mode=mode)
    (tmp_path / "R" / changed).write_text("same <- function(x) -x")
    with pytest.raises(RecordingError, match="has changed"):
        check(int, "same", WHOLE, **where, mode="replay")


def test_other_cases_behind_the_same_repr_are_seen(tmp_path):
    where = {"recording": tmp_path / "kept"}
    check(np.max, "max", st.just(np.array([2.0])), **where, mode="record")
    with pytest.raises(RecordingError, match="other cases"):
        check(np.max, "max", st.just(np.array([2 + 1e-10])), **where, mode="replay")
