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

from rlogreg.auditing.sides.r_side import PUBLIC_DATA, RSide, choose_script
from rlogreg.parity import RSession, compare

BUDGET = 2.0  # seconds of repeats for each side
MOST_ROUNDS = 15
SHORTEST_ROUND = 0.02


@dataclass
class Row:
    interface: str
    input: str
    seconds: float
    peer: str = ""
    peer_seconds: float | None = None
    peak_bytes: int | None = None
    agreement: str = ""

    @property
    def ratio(self) -> float | None:
        return self.peer_seconds and self.peer_seconds / self.seconds


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    """The best round's seconds per call, and the result."""
    time.sleep(0.15)  # lets the last BLAS call's threads stop spinning
    with contextlib.redirect_stdout(io.StringIO()):
        start = time.perf_counter()
        result = work()
        rounds, calls = [time.perf_counter() - start], 1
        deadline = time.perf_counter() + BUDGET
        while len(rounds) < 2 or (len(rounds) < MOST_ROUNDS and time.perf_counter() < deadline):
            start = time.perf_counter()
            for _ in range(calls):
                work()
            rounds.append((time.perf_counter() - start) / calls)
            calls = int(SHORTEST_ROUND / rounds[-1]) + 1
    return min(rounds), result


def measured(work: Callable[[], Any]) -> tuple[float, int, Any]:
    """As `timed`, with the peak of the memory that one call allocates."""
    seconds, result = timed(work)
    tracemalloc.start()
    with contextlib.redirect_stdout(io.StringIO()):
        work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak, result


@functools.cache
def r() -> RSession:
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


def timed_in_r(code: str, **variables: Any) -> tuple[float, Any]:
    """Timed inside R, so without the cost of moving data there."""
    for name, value in variables.items():
        r().assign(name, value)
    seconds, result = r().eval(f"timed(function() {{ {code} }})")
    return seconds, result


def beside_r(
    interface: str, name: str, work: Callable[[], Any], code: str, **variables: Any
) -> Row:
    peer_seconds, theirs = timed_in_r(code, **variables)
    seconds, peak, ours = measured(work)
    return Row(interface, name, seconds, "R", peer_seconds, peak, agreement(ours, theirs))


def agreement(ours: Any, theirs: Any) -> str:
    result = compare(ours, theirs, rtol=1e-6, atol=1e-6)
    if not result:
        raise SystemExit(f"The two sides disagree: {result}")
    return "same bits" if result.is_identical else "within 1e-6"


@functools.cache
def _public() -> dict[str, Any]:
    with RSide() as side:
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
