"""Threads that live for one call, so that nothing is shared between calls or across a fork."""

from __future__ import annotations

import functools
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Self, TypeVar

from numba import config

Item = TypeVar("Item")
Result = TypeVar("Result")

_SHARED_WORK = 400_000  # cell visits; below this, waking a thread costs more than it saves
_LONGEST_PART = 40_000_000  # cell visits; Ctrl-C is seen between parts


def thread_count() -> int:
    """NUMBA_NUM_THREADS, which joblib sets in its workers, or else the usable cores."""
    chosen = os.environ.get("NUMBA_NUM_THREADS") or vars(config)["NUMBA_DEFAULT_NUM_THREADS"]
    return max(1, int(chosen))


class Workers:
    """The calling thread, and more of them once there is work for them."""

    def __init__(self, count: int | None = None) -> None:
        self.count = count or thread_count()
        self.cancelled = False
        self._pool: ThreadPoolExecutor | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.cancelled = True
        if self._pool is not None:
            self._pool.shutdown(cancel_futures=True)

    @property
    def pool(self) -> ThreadPoolExecutor:
        if self._pool is None:
            self._pool = ThreadPoolExecutor(self.count, "rlogreg")
        return self._pool

    def map(
        self, task: Callable[[Item], Result], items: Sequence[Item], work: float
    ) -> list[Result]:
        """The results in order. `work` is the total, in visits to a cell of X."""
        if self.count == 1 or len(items) == 1 or work < _SHARED_WORK:
            return [task(item) for item in items]
        results: dict[int, Result] = {}
        waiting = iter(range(len(items)))
        lock = threading.Lock()

        def take_turns() -> None:
            while not self.cancelled:
                with lock:
                    position = next(waiting, None)
                if position is None:
                    return
                results[position] = task(items[position])

        others = [self.pool.submit(take_turns) for _ in range(min(self.count, len(items)) - 1)]
        take_turns()
        for other in others:
            other.result()
        if self.cancelled:
            raise KeyboardInterrupt
        return [results[position] for position in range(len(items))]

    def over_rows(
        self,
        task: Callable[[int, int], Result],
        combine: Callable[[Result, Result], Result],
        rows: int,
        row_work: float,
        block: int,
    ) -> Result:
        """Fold task(start, stop) in row order, over ranges that no thread count has a say in."""
        work = rows * row_work
        if work < _SHARED_WORK:
            return task(0, rows)
        parts = max(2 if work < 16 * _SHARED_WORK else 8, int(work // _LONGEST_PART))
        size = -(-rows // (parts * block)) * block
        starts = range(0, rows, size)
        # A few results at a time, as each may be a whole Hessian.
        wave = 4 * self.count if row_work < _LONGEST_PART / 1000 else self.count
        results = (
            result
            for first in range(0, len(starts), wave)
            for result in self.map(
                lambda start: task(start, min(start + size, rows)),
                starts[first : first + wave],
                work,
            )
        )
        return functools.reduce(combine, results)

    def supervise(self, task: Callable[[], None], copies: int, watch: Callable[[], None]) -> None:
        """Run long tasks on other threads, while this one stays free to see Ctrl-C."""
        running = {self.pool.submit(task) for _ in range(copies)}
        while running:
            done, running = wait(running, timeout=0.1, return_when="FIRST_EXCEPTION")
            for future in done:
                future.result()
            watch()
