"""An R that misbehaves, and the choice between rpy2 and Rscript."""

import os
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from rlogreg.errors import InputError
from rlogreg.parity import RError, RSession, RUnavailableError
from rlogreg.parity.hosting import host, routes
from rlogreg.parity.locating import find_r, find_rscript

pytestmark = pytest.mark.r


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


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("repeat {}", "timed out after 1 s"),
        ("base::quit('no', 3)", r"quit\(\)|stopped"),
        ("tools::pskill(Sys.getpid(), tools::SIGKILL)", "crashed"),
        ("tools::pskill(Sys.getpid(), 11L); Sys.sleep(1)", "crashed"),
    ],
)
def test_an_r_that_ends_badly_leaves_nothing_behind(on_route, code, message):
    session = RSession()
    pids = session.eval(
        'c(Sys.getpid(), as.integer(system("sleep 600 >/dev/null & echo $!", TRUE)))'
    )
    folder = session.eval("tempdir()")
    session.timeout = 1 if "timed out" in message else 30
    with pytest.raises(RError, match=message):
        session.eval(code)
    for pid in pids:
        assert_ends(pid)
    assert not os.path.exists(folder)
    with pytest.raises(RError, match="has ended"):
        session.eval("1")


def test_r_ends_when_its_parent_is_killed(on_route):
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
def test_an_error_leaves_the_session_usable(live, code, message):
    with pytest.raises(RError, match=message):
        live.eval(code)
    assert live.eval("cat('hello\\n'); warning('careful'); 2") == 2
    assert (live.output, live.warnings) == (["hello"], ["careful"])


def test_names_are_data_not_code(live):
    with pytest.raises(RError, match=r"no function called stop\('x'\)"):
        live.call("stop('x')")
    assert live["stats::median"]([1, 5, 9]) == 5


def test_many_calls_from_threads(live, on_route):
    def in_own_session(x):
        with RSession() as session:
            return session.call("sqrt", x)

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(in_own_session, [4, 9])) == [2, 3]
        assert list(pool.map(live["abs"], range(0, -500, -1))) == list(range(500))
    assert len(live.eval("as.list(1:60000 / 2)")) == 60000


@pytest.mark.parametrize(
    "code",
    [
        "system('echo out; echo err >&2; cat'); message('note')",
        "stopifnot(!length(readLines('stdin')), !nzchar(readline()))",
        "stopifnot(!nzchar(readLines(stdin())))",
        "system('head -c 300000 /dev/zero')",
        "sink(tempfile())",
        "sink(); print(1)",
        "closeAllConnections(); kept <- file(tempfile(), 'w'); other <- file(tempfile(), 'w')",
        "parallel::mclapply(1:2, print, mc.cores = 2)",
        "stopifnot(!any(grepl('--file', commandArgs())), Sys.getenv('RLOGREG_KEY') == '')",
    ],
)
def test_input_and_output_leave_the_channel_alone(live, code):
    assert live.eval(f"{code}; 1") == 1
    assert live.eval(r"cat('a\n\n\u00e9'); 2") == 2
    assert live.output == ["a", "", "é"]


def test_closing_from_another_thread_ends_the_request(on_route):
    with ThreadPoolExecutor(1) as pool, RSession() as session:
        request = pool.submit(session.eval, "repeat {}")
        time.sleep(0.2)
    with pytest.raises(RError):
        request.result()


def test_r_ends_when_its_guard_is_killed(on_route):
    with RSession() as session:
        pid = session.eval("Sys.getpid()")
        session._host._guard.kill()
        assert_ends(pid)
        with pytest.raises(RError, match=r"stopped|quit"):
            session.eval("1")


def test_a_failing_rpy2_is_tried_once(monkeypatch, tmp_path):
    tries = tmp_path / "tries"
    (tmp_path / "rpy2.py").write_text(f"open({str(tries)!r}, 'a').write('x'); raise ImportError")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delenv(routes.VARIABLE, raising=False)
    monkeypatch.setattr(routes, "_failures", {})
    for _ in range(2):
        with RSession() as session:
            assert (session.route, session.call("sqrt", 4)) == ("Rscript", 2)
    assert tries.read_text() == "x"


def test_a_misspelt_route_is_refused(monkeypatch):
    monkeypatch.setenv(routes.VARIABLE, "script")
    with pytest.raises(InputError, match="set it to Rscript"):
        RSession()


def test_a_caller_without_the_key_is_not_taken_for_r(monkeypatch):
    def listen_and_call(address):
        listener = create_server(address)
        stranger.connect(listener.getsockname())
        stranger.sendall(b"0" * 32)
        return listener

    create_server = socket.create_server
    monkeypatch.setenv(routes.VARIABLE, "Rscript")
    monkeypatch.setattr(socket, "create_server", listen_and_call)
    with socket.socket() as stranger, RSession() as session:
        assert session.call("sqrt", 4) == 2
        assert stranger.recv(1) == b""


def test_r_exe_is_found_and_one_that_does_not_start_is_told_of(monkeypatch, tmp_path):
    folder = tmp_path / "bin" / "x64"
    folder.mkdir(parents=True)
    for name in ("R.exe", "Rscript.exe"):
        (folder / name).write_text("#!/bin/sh\necho no libR; exit 1")
        (folder / name).chmod(0o755)
    monkeypatch.setenv("R_HOME", str(tmp_path))
    assert (find_r(), find_rscript(find_r())) == (folder / "R.exe", folder / "Rscript.exe")
    with pytest.raises(RUnavailableError, match=r"does not start: it stopped \(no libR\)"):
        RSession()


WITHOUT_UNIX = """
import os, select, signal, socket, subprocess, sys
def refuse_descriptors(*args, pass_fds=(), preexec_fn=None, _start=subprocess.Popen.__init__, **kw):
    assert not pass_fds and not preexec_fn
    _start(*args, **kw)
subprocess.Popen.__init__ = refuse_descriptors
del os.killpg, os.fork, select.poll, signal.SIGHUP, socket.AF_UNIX
sys.modules["resource"] = None
sys.platform = "win32"
"""


def test_rscript_and_doctor_need_nothing_of_unix(tmp_path):
    """An imitation of Windows, in the session's process and in the guard's."""
    guard = tmp_path / "guard.py"
    guard.write_text(WITHOUT_UNIX + f"exec(open({str(host._GUARD)!r}).read())")
    code = f"""
from rlogreg.cli.commands import doctor
from rlogreg.parity import RSession, hosting
hosting.host._GUARD = {str(guard)!r}
{WITHOUT_UNIX}
doctor._describe_r()
r = RSession(); print(r.eval("Sys.getpid()"), flush=True); r.timeout = 0.2; r.eval("repeat {{}}")"""
    environment = {**os.environ, routes.VARIABLE: ""}
    done = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, env=environment
    )
    assert "Rscript, because rpy2 is not used on Windows" in done.stdout
    assert "timed out after 0.2 s" in done.stderr
    assert_ends(int(done.stdout.split()[-1]))
