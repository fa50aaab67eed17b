"""Properties that need no R."""

import multiprocessing
import pickle
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pytest
from helpers import assert_same_bits, logistic_data
from hypothesis import given
from hypothesis import strategies as st

from rlogreg import CostFunction, GradFunction, OneVsAllFunction, TrainLogisticReg


def everything(X, y, solver="r"):
    theta = np.cos(np.arange(np.shape(X)[1])) / 50
    fit = OneVsAllFunction(X, y, 1, solver=solver, verbose=False)
    direct = [CostFunction(X, y, theta, 1), *GradFunction(X, y, theta, 1)]
    one = TrainLogisticReg(X, y, 1, solver=solver, verbose=False)
    return np.concatenate(
        [direct, one, fit.Theta.to_numpy().ravel(), fit.Predict.to_numpy().ravel()]
    )


@given(st.integers(0, 2**32), st.integers(1, 60), st.integers(1, 12), st.floats(0, 100))
def test_the_gradient_is_the_slope_of_the_cost(seed, rows, columns, Lambda):
    random = np.random.default_rng(seed)
    X, y, theta = (
        random.normal(size=(rows, columns)),
        random.random(rows),
        random.normal(size=columns) / 2,
    )
    slopes = [
        (CostFunction(X, y, theta + step, Lambda) - CostFunction(X, y, theta - step, Lambda)) / 2e-5
        for step in 1e-5 * np.eye(columns)
    ]
    assert GradFunction(X, y, theta, Lambda) == pytest.approx(slopes, abs=1e-6)


def test_earlier_calls_leave_no_trace(random):
    first, other = logistic_data(random, 50, 3), logistic_data(random, 333, 9)
    before = everything(*first)
    everything(*other)
    assert_same_bits(everything(*first), before)


def read_only(X):
    X = X.copy()
    X.flags.writeable = False
    return X


def unaligned(X):
    return np.frombuffer(b"\0" + X.tobytes(), offset=1).reshape(X.shape)


LAYOUTS = {
    "list": np.ndarray.tolist,
    "Fortran": np.asfortranarray,
    "strided": lambda X: (
        np.repeat(np.repeat(X, 2, 0), 3, -1)[::2, ::3] if X.ndim == 2 else np.repeat(X, 2)[::2]
    ),
    "reversed": lambda X: X[::-1].copy()[::-1],
    "read-only": read_only,
    "unaligned": unaligned,
    "pandas": pd.DataFrame,
    "nullable": lambda X: pd.DataFrame(X).astype("Int64"),
    "arrow": lambda X: pd.DataFrame(X).astype("int64[pyarrow]"),
    "polars": lambda X: pl.DataFrame(X) if X.ndim == 2 else pl.Series(X),
    **{
        kind: lambda X, kind=kind: X.astype(kind)
        for kind in ("u1", "i8", "f2", "f4", ">f8", "g", "O")
    },
}


@pytest.mark.parametrize("solver", ["r", "converged"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout_and_type_do_not_matter(random, layout, solver):
    X, y = (
        random.integers(9, size=(77, 11)).astype(float),
        random.integers(2, size=77).astype(float),
    )
    arguments = LAYOUTS[layout](X), LAYOUTS[layout](y)
    assert_same_bits(everything(*arguments, solver), everything(X, y, solver))
    assert np.array_equal(np.asarray(arguments[0], float), X)
    assert np.array_equal(np.asarray(arguments[1], float).ravel(), y)


@pytest.mark.parametrize("solver", ["r", "converged"])
def test_the_thread_count_does_not_matter(random, monkeypatch, solver):
    X, y = logistic_data(random, 70_001, 11)
    results = []
    for threads in (1, 2, 7):
        monkeypatch.setenv("NUMBA_NUM_THREADS", str(threads))
        results.append(everything(X * np.arange(1, 12) ** 2, y, solver))
    monkeypatch.undo()
    assert_same_bits(results[1], results[0])
    assert_same_bits(results[2], results[0])


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_threads_and_forked_workers_agree(random):
    jobs = [logistic_data(random, rows, 6) for rows in (40, 35_000, 300, 31_000)]
    expected = [everything(*job) for job in jobs]
    with ThreadPoolExecutor(4) as pool:
        assert_same_bits(list(pool.map(lambda job: everything(*job), jobs)), expected)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert_same_bits(pool.starmap_async(everything, jobs).get(120), expected)


def test_a_fit_keeps_its_own_copy_and_pickles(iris):
    X, y = iris[0].to_numpy().copy(), iris[1]
    expected = OneVsAllFunction(X, y, 1).summary()
    fit = OneVsAllFunction(X, y, 1)
    X[:] = 0
    assert pickle.loads(pickle.dumps(fit)).summary().equals(expected)


@pytest.mark.parametrize("solver", ["r", "converged"])
def test_ctrl_c_stops_a_fit(solver):
    """Left alone, the fit would take many minutes."""
    code = f"""
import numpy as np, rlogreg, threading
X = np.random.default_rng(0).lognormal(size=(100_000, 150)) * np.arange(150)
y = np.arange(len(X)) % 900
rlogreg.OneVsAllFunction(X[:900, :9], y[:900] % 2, 1, solver={solver!r}, verbose=False)
threading.Timer(1, print, ["go"], dict(flush=True)).start()
try:
    rlogreg.OneVsAllFunction(X, y, 1, solver={solver!r})
except KeyboardInterrupt:
    print("stopped")
"""
    with subprocess.Popen(
        [sys.executable, "-c", code],
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        try:
            assert process.stdout.readline() == "go\n"
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=30)[0] == "stopped\n"
        finally:
            process.kill()
