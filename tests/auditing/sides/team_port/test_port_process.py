"""Nothing that a port does disturbs the audit, or outlasts it."""

import os
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import pytest
from helpers import python

from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.sides.team_port.side import TeamPort
from rlogreg.errors import InputError

CASE = Case(np.array([[1.0], [2], [4]]), np.array([0.0, 1, 1]), 0.0, np.ones(2), False)
UNRULY = """\
import itertools, os, sys
def TrainLogisticReg(X, y, Lambda):
    if Lambda == 1: return 1 / 0
    if Lambda == 2: sys.exit(3)
    if Lambda == 3: os.abort()
    while Lambda == 4: print("still here")
    if Lambda == 5: sum(itertools.count())
    if Lambda == 6: input()
    if Lambda == 7: X -= 1
    os.write(1, b"noise"), os.write(2, b"noise"), sys.stdin.read()
    return [os.getpid(), m]
def CostFunction(X, y, Theta, Lambda): return 0
"""


def written(folder, text, name="port.py"):
    (folder / name).write_text(text)
    return folder / name


def error_at(port, Lambda):
    return port.observe(replace(CASE, Lambda=Lambda)).error


def is_running(process):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(process)], capture_output=True).stdout
    return state.strip()[:1] not in (b"", b"Z")


def test_errors_exits_and_crashes_are_told_with_their_lines(tmp_path):
    with TeamPort(written(tmp_path, UNRULY), 30) as port:
        assert error_at(port, 1) == (
            "TrainLogisticReg ended with ZeroDivisionError: division by zero (line 3 of port.py)"
        )
        assert error_at(port, 2) == "TrainLogisticReg ended with sys.exit(3) (line 4 of port.py)"
        assert error_at(port, 3) == (
            "TrainLogisticReg ended Python's process on signal 6 (line 5 of port.py)"
        )
        assert "EOFError" in error_at(port, 6)
        assert error_at(port, 7) == "TrainLogisticReg changes its argument X in place"
        process, stale_m = port.observe(CASE).values["theta"][0].astype(int)
        assert stale_m != len(CASE.X)
        assert process != os.getpid()
        assert is_running(process)
    assert not is_running(process)


def test_a_port_is_left_alone_after_two_endless_loops(tmp_path):
    with TeamPort(written(tmp_path, UNRULY), 0.5) as port:
        assert "did not finish within the time limit" in error_at(port, 4)
        assert error_at(port, 0) == ""
        assert error_at(port, 5).endswith("the time limit (line 7 of port.py)")
        assert error_at(port, 0).endswith("after 2 such calls it got no more")
        assert list(port.observe(CASE).values) == ["cost"]


def test_a_loop_ends_with_an_audit_that_is_killed(tmp_path):
    looping = "import os\nopen('a', 'w').write(str(os.getpid()))\nos.rename('a', 'id')\nwhile 1: 0"
    start = f"from {TeamPort.__module__} import TeamPort; TeamPort('port.py', 600)"
    written(tmp_path, looping)
    search = {**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    with subprocess.Popen([sys.executable, "-c", start], cwd=tmp_path, env=search) as audit:
        while audit.poll() is None and not (tmp_path / "id").exists():
            time.sleep(0.05)
        audit.kill()
    process, deadline = int((tmp_path / "id").read_text()), time.monotonic() + 20
    while is_running(process) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not is_running(process)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x = 1\ndef f(:\n", r"SyntaxError: .* \(line 2 of port.py\)"),
        ("\n\nimport absent_module\n", r"No module named 'absent_module' \(line 3 of port.py\)"),
        ("import os\nos._exit(4)\n", "importing it ended Python's process with status 4"),
    ],
)
def test_a_file_that_cannot_be_imported_is_bad_input(tmp_path, text, message):
    with pytest.raises(InputError, match=f"the port port.py cannot be audited: .*{message}"):
        TeamPort(written(tmp_path, text), 30)


def test_helpers_are_listed_and_the_standalone_text_needs_none_of_them(tmp_path):
    team = tmp_path / "team"
    (team / "tools").mkdir(parents=True)
    written(team, "def cost_function(X, y, theta, lam):\n    return m + theta.sum()\n", "costs.py")
    written(team, "", "tools/__init__.py")
    written(team, "SLOPE = 7\n", "tools/late.py")
    written(team, "raise SystemExit\n", "unused.py")
    text = (
        "from __future__ import annotations\n"
        "from costs import cost_function\n"
        "def fit(X, y, lam):\n"
        "    from tools.late import SLOPE\n"
        "    return [X.ndim, SLOPE if X.dtype.kind == 'i' else 0]\n"
        "if __name__ == '__main__':\n"
        "    raise SystemExit(1)\n"
    )
    with TeamPort(written(team, text), 30, {"TrainLogisticReg": "fit"}) as port:
        seen = port.observe(replace(CASE, storage="integer", form="vector"))
        assert set(port.observe(replace(CASE, is_fitted=False)).values) == {"cost"}
    np.testing.assert_equal(seen.values, {"cost": [3 + 2], "theta": [[1, 7]]})
    assert port.code.functions == {"CostFunction": "cost_function", "TrainLogisticReg": "fit"}
    assert [path.name for path in port.code.helpers] == ["costs.py", "__init__.py", "late.py"]
    assert not list(team.rglob("__pycache__"))
    program = f"import numpy\n{port.code.standalone}\nprint(fit(numpy.arange(2), 0, 0))"
    assert python("-c", program, cwd=tmp_path).stdout == "[1, 7]\n"
