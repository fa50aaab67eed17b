"""`check`: test a Python function against an R function in one call."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from os import PathLike
from pathlib import Path
from typing import Any, get_args

from rlogreg import running_test
from rlogreg.errors import InputError, require_extra
from rlogreg.parity.session import RSession
from rlogreg.parity.testing.judging import Judge
from rlogreg.parity.testing.live import LiveSessions
from rlogreg.parity.testing.recorded_session import Mode, RecordedSession

__tracebackhide__ = True  # pytest then shows a failure at the line of the test


def check(
    python_function: Callable[..., Any],
    r_function: str,
    *strategies: Any,
    rtol: Any = 0.0,
    atol: Any = 0.0,
    nan_equals_na: bool = False,
    keys: Any = None,
    ignore: Any = None,
    compare_warnings: bool = True,
    examples: int = 100,
    seed: int = 0,
    script: str | PathLike[str] | None = None,
    session: RSession | None = None,
    recording: str | PathLike[str] | None = None,
    mode: Mode | None = None,
) -> None:
    """Raise AssertionError unless the two functions agree on generated cases.

    They agree on a case if both fail, or if `compare` accepts their values and both or neither
    warn. At least one case must give a value. A failing case is shrunk, and kept to be tried first.

    Parameters
    ----------
    python_function : callable
        The port. It gets its own copy of the arguments.
    r_function : str
        The R function's name, such as "group_mean" or "stats::sd".
    *strategies : Hypothesis strategies
        One for each argument, in order.
    rtol, atol, nan_equals_na, keys, ignore
        As for `compare`.
    compare_warnings : bool, default=True
        Whether a warning from only one side is a difference. Their words are never compared.
    examples : int, default=100
        The most cases to generate.
    seed : int, default=0
        Chooses the cases.
    script : str or path, optional
        The R file that defines the function. Under pytest, the default is the test's.
    session : RSession, optional
        A session to ask, in place of a script. One that you started is never recorded.
    recording : str or path, optional
        Where the recording and the kept failures are, short of the endings ".check.json" and
        ".check.failures.json". Under pytest the default is beside the test; elsewhere, nowhere.
    mode : {"auto", "record", "replay"}, optional
        "auto" asks R if it is there, and otherwise replays. It is the default, unless pytest is
        given --r-record or --r-replay.
    """
    require_extra("export", "hypothesis")
    from rlogreg.parity.testing.drawing import Drawing
    from rlogreg.parity.testing.trial import Trial

    if not callable(python_function) or not isinstance(r_function, str):
        raise InputError("check takes a Python function, and then the name of an R function")
    if mode not in (None, *get_args(Mode)):
        raise InputError(f'mode must be "auto", "record" or "replay", not {mode!r}')
    options = {"rtol": rtol, "atol": atol, "nan_equals_na": nan_equals_na, "keys": keys}
    options["ignore"] = ignore
    judge = Judge(python_function, options, compare_warnings)
    drawing = Drawing(strategies, examples, seed)
    with _choose_r(script, session, recording, mode) as (r, number):
        Trial(r, number, r_function, drawing, judge).run()


@contextlib.contextmanager
def _choose_r(
    script: str | PathLike[str] | None,
    session: RSession | None,
    recording: str | PathLike[str] | None,
    mode: Mode | None,
) -> Iterator[tuple[RecordedSession, int]]:
    """The running test's R, but for what the arguments say, and which of its checks this is."""
    if script is not None and session is not None:
        raise InputError("give check a script or a session, not both")
    own_sessions = LiveSessions()
    if isinstance(session, RecordedSession):
        usual, session = session, None
    elif running_test.get_r is not None:
        usual = running_test.get_r()
    else:
        usual = RecordedSession(None, None, "auto", own_sessions)
    stem = usual.stem if recording is None else Path(recording).absolute()
    if mode in ("record", "replay") and (stem is None or session is not None):
        raise InputError(f'mode="{mode}" needs a recording, and a script in place of a session')

    path = Path(script) if script is not None else usual.script if session is None else None
    r = RecordedSession(path, stem, mode or usual.mode, usual.sessions)
    r.timeout = usual.timeout
    if session is not None:  # what it has run is unknown, so no recording could be trusted
        r.live, r.mode, r.timeout = session, "auto", session.timeout
    elif r.script == usual.script:  # then they share a live R
        r.changes, r.sourced = usual.changes, usual.sourced
    usual.checks_begun += recording is None
    with contextlib.closing(own_sessions):
        yield r, usual.checks_begun if recording is None else 1
