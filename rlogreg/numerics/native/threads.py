"""Threads that live for one call, so that nothing is shared between calls or across a fork.

ThreadPoolExecutor does not serve. Starting one for each pass costs up to a quarter of the pass,
and one that is kept hangs for good if Ctrl-C arrives while the caller holds one of its locks.
"""

from __future__ import annotations

import _thread
import functools
import queue
import threading
from collections.abc import Callable, Sequence
from typing import TypeVar

from rlogreg.numerics.native.processor import thread_count

Item = TypeVar("Item")
Result = TypeVar("Result")

SHARED_WORK = 1_500_000  # cell visits; below this, waking a thread costs more than it saves
_LONGEST_PART = 40_000_000  # cell visits; Ctrl-C is seen between parts


class _Thread:
    """A thread that can be waited for again after Ctrl-C has struck anywhere in the first wait.

    threading.Event can be left locked by that. threading.Thread would also wait for the start,
    which takes as long as a small fit.
    """

    def __init__(self, task: Callable[[], None]) -> None:
        self._has_ended = False
        self._bell = threading.Lock()
        self._bell.acquire()
        _thread.start_new_thread(self._run, (task,))

    def _run(self, task: Callable[[], None]) -> None:
        try:
            task()
        finally:
            self._has_ended = True
            self._bell.release()

    def wait(self, watch: Callable[[], None] | None) -> None:
        while not (self._has_ended or self._bell.acquire(timeout=0.1)):
            if watch is not None:
                watch()


class Workers:
    """The calling thread, and more of them whenever there is work for them."""

    def __init__(self, count: int | None = None) -> None:
        self._count = count
        self.cancelled = False

    @property
    def count(self) -> int:
        self._count = self._count or thread_count()
        return self._count

    def together(
        self,
        task: Callable[[], None],
        copies: int,
        cancel: Callable[[], None] = lambda: None,
        watch: Callable[[], None] | None = None,
    ) -> None:
        """Run copies of a task side by side. If one fails, or on Ctrl-C, `cancel` the others.

        With `watch`, this thread only calls that now and then, and so stays free to see Ctrl-C.
        """
        failures: list[BaseException] = []

        def run() -> None:
            try:
                task()
            except BaseException as failure:
                failures.append(failure)
                self.cancelled = True
                cancel()

        started = []
        try:
            for _ in range(copies - (watch is None)):
                started.append(_Thread(run))
            if watch is None:
                task()
            for thread in started:
                thread.wait(watch)
        except BaseException:
            self.cancelled = True  # first, because a second Ctrl-C can strike at any call
            cancel()
            for thread in started:
                thread.wait(None)
            raise
        if failures:
            raise failures[0]

    def map(
        self, task: Callable[[Item], Result], items: Sequence[Item], work: float
    ) -> list[Result]:
        """The results in order. `work` is the total, in visits to a cell of X."""
        if work < SHARED_WORK or len(items) == 1 or self.count == 1:
            return [task(item) for item in items]
        results: dict[int, Result] = {}
        waiting = queue.SimpleQueue[int]()
        for position in range(len(items)):
            waiting.put(position)

        def take_turns() -> None:
            while not self.cancelled:
                try:
                    position = waiting.get_nowait()
                except queue.Empty:
                    return
                results[position] = task(items[position])

        self.together(take_turns, min(self.count, len(items)))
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
        if work < SHARED_WORK:
            return task(0, rows)
        parts = max(2 if work < 8 * SHARED_WORK else 8, int(work // _LONGEST_PART))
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
