"""An R that misbehaves, and the choice between rpy2 and Rscript."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from rlogreg.parity import RError, RSession


def is_running(pid):
    state = subprocess.run(
        ["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True
    ).stdout
    return state.strip()[:1] not in ("", "Z")


def assert_ends(pid):
    deadline = time.monotonic() + 20
    while is_running(pid):
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.r
@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("repeat {}", "timed out after 2 s"),
        ("base::quit('no', 3)", r"quit\(\)|stopped"),
        ("tools::pskill(Sys.getpid(), tools::SIGKILL)", "crashed"),
        ("tools::pskill(Sys.getpid(), 11L); Sys.sleep(1)", "crashed"),
    ],
)
def test_an_r_that_ends_badly_leaves_nothing_behind(code, message):
    session = RSession(timeout=2)
    pids = session.eval(
        'c(Sys.getpid(), as.integer(system("sleep 600 >/dev/null & echo $!", TRUE)))'
    )
    folder = session.eval("tempdir()")
    with pytest.raises(RError, match=message):
        session.eval(code)
    for pid in pids:
        assert_ends(pid)
    assert not os.path.exists(folder)
    with pytest.raises(RError, match="has ended"):
        session.eval("1")


@pytest.mark.r
def test_r_ends_when_its_parent_is_killed():
    code = """from rlogreg.parity import RSession
r = RSession(); print(r.eval("Sys.getpid()"), flush=True); r.eval("repeat {}")"""
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as parent:
        pid = int(parent.stdout.readline())
        time.sleep(0.2)
        parent.kill()
    assert_ends(pid)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("stop('boom')", "boom"),
        ("1 +* 2", "unexpected"),
        ("quit()", r"called quit\(\)"),
        ("f <- function() f(); f()", "nested|stack"),
    ],
)
def test_an_error_leaves_the_session_usable(r, code, message):
    with pytest.raises(RError, match=message):
        r.eval(code)
    assert r.eval("cat('hello\\n'); warning('careful'); 2") == 2
    assert (r.output, r.warnings) == (["hello"], ["careful"])


def test_names_are_data_not_code(r):
    with pytest.raises(RError, match=r"no function called stop\('x'\)"):
        r.call("stop('x')")
    assert r["stats::median"]([1, 5, 9]) == 5


def test_many_calls_from_threads(r):
    def in_own_session(x):
        with RSession() as session:
            return session.call("sqrt", x)

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(in_own_session, [4, 9])) == [2, 3]
        assert list(pool.map(r["abs"], range(0, -500, -1))) == list(range(500))
    assert len(r.eval("as.list(1:60000 / 2)")) == 60000
