"""Timers, the memory gauge, and the row that every benchmark reports."""

import contextlib
import functools
import io
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from benchmarks.baseline import Baseline, seconds_per_call
from rlogreg.auditing.cases.public_data import PUBLIC_DATA
from rlogreg.auditing.sides.r.scripts import choose_script
from rlogreg.auditing.sides.r.side import LiveR
from rlogreg.parity import RSession, compare

BUDGET = 2.0  # seconds of repeats for each side
MOST_ROUNDS = 15
SHORTEST_ROUND = 0.02


baseline: Baseline | None = None
"""The commit to time beside this one, if any."""


@dataclass
class Timing:
    seconds: float
    peak_bytes: int | None = None
    baseline_seconds: float | None = None


@dataclass
class Row:
    interface: str
    input: str
    ours: Timing
    peer: str = ""
    peer_seconds: float | None = None
    agreement: str = ""

    @property
    def ratio(self) -> float | None:
        return self.peer_seconds and self.peer_seconds / self.ours.seconds


def _best_rounds(*sides: Callable[[int], float]) -> list[float]:
    """Each side's best seconds per call. They take turns, so that all meet the same noise."""
    time.sleep(0.15)  # lets the last BLAS call's threads stop spinning
    rounds: list[list[float]] = []
    calls, deadline = 1, time.perf_counter() + BUDGET * len(sides)
    while len(rounds) < 2 or (len(rounds) < MOST_ROUNDS and time.perf_counter() < deadline):
        rounds.append([side(calls) for side in sides])
        calls = int(SHORTEST_ROUND / min(rounds[-1])) + 1
    return np.min(rounds, axis=0).tolist()


def _quietly(work: Callable[[], Any]) -> Any:
    with contextlib.redirect_stdout(io.StringIO()):
        return work()


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    """A peer's best seconds per call, and its result."""
    result = _quietly(work)
    [seconds] = _best_rounds(functools.partial(seconds_per_call, work))
    return seconds, result


def measured(work: Callable[[], Any]) -> tuple[Timing, Any]:
    """Our time, the peak of the memory that one call allocates, and the result."""
    result = _quietly(work)
    sides = [functools.partial(seconds_per_call, work)]
    if baseline is not None and baseline.takes(work):
        sides.append(baseline.seconds_per_call)
    seconds, *earlier = _best_rounds(*sides)
    tracemalloc.start()
    _quietly(work)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return Timing(seconds, peak, *earlier), result


@functools.cache
def r() -> RSession:
    return new_r()


def new_r() -> RSession:
    """The script with no harness around it, and a timer that works as `timed` does."""
    session = RSession(choose_script(), timeout=3600)
    session.eval(f"""timed <- function(work) {{
        now <- function() as.numeric(Sys.time())
        rounds <- c(); calls <- 1; deadline <- now() + {BUDGET}
        while (length(rounds) == 0 || (length(rounds) < {MOST_ROUNDS} && now() < deadline)) {{
          start <- now()
          for (i in seq_len(calls)) result <- work()
          rounds <- c(rounds, (now() - start) / calls)
          calls <- floor({SHORTEST_ROUND} / rounds[length(rounds)]) + 1
        }}
        list(min(rounds), result)
    }}""")
    return session


def timed_in_r(code: str, session: RSession | None = None, **variables: Any) -> tuple[float, Any]:
    """Timed inside R, so without the cost of moving data there."""
    session = session or r()
    for name, value in variables.items():
        session.assign(name, value)
    seconds, result = session.eval(f"timed(function() {{ {code} }})")
    return seconds, result


def beside_r(
    interface: str, name: str, work: Callable[[], Any], code: str, **variables: Any
) -> Row:
    peer_seconds, theirs = timed_in_r(code, **variables)
    timing, ours = measured(work)
    return Row(interface, name, timing, "R", peer_seconds, agreement(ours, theirs))


def agreement(ours: Any, theirs: Any) -> str:
    result = compare(ours, theirs, rtol=1e-6, atol=1e-6)
    if not result:
        raise SystemExit(f"The two sides disagree: {result}")
    return "within 1e-6" if result.worst else "same bits"


@functools.cache
def _public() -> dict[str, Any]:
    with LiveR() as side:
        return {name: side.public_data(name) for name in PUBLIC_DATA}


def data(name: str) -> tuple[Any, Any]:
    """A public data set, or "ROWS x FEATURES" or "ROWS x FEATURES x CLASSES" of normal noise."""
    if name in PUBLIC_DATA:
        X, y = _public()[name]
        return np.ascontiguousarray(X), np.asarray(y)
    rows, columns, *classes = (int(part.replace(",", "")) for part in name.split(" x "))
    random = np.random.default_rng(rows + columns)
    X = random.normal(size=(rows, columns))
    scores = X @ random.normal(size=(columns, *(classes or [2]))) * np.sqrt(2 / columns)
    y = (scores + random.gumbel(size=scores.shape)).argmax(axis=1)
    return X, y if classes else y.astype(float)
