"""Run R's optimiser for one or many targets on the same X, on all the cores that pay."""

from __future__ import annotations

import threading
from collections.abc import Callable

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.numerics.native.simd import LANES
from rlogreg.numerics.native.threads import Workers
from rlogreg.numerics.native.tiles import ColumnSizes, aligned
from rlogreg.numerics.optimisers import bfgs
from rlogreg.numerics.optimisers.result import Result
from rlogreg.numerics.r_fit import objective
from rlogreg.numerics.r_fit.workspace import Workspace, new_workspace

# The work of one iteration for all targets, in visits to a cell of X:
_THREADED_WORK = 8_000  # from here threads pay
_LONG_WORK = 5_000_000  # from here a fit may take long enough for Ctrl-C to matter
_HELPED_CELLS = 150_000  # from here a single fit's passes are worth sharing
_THREADS_PER_FIT = 4  # the gradient is summed in row order, so more would only queue


def fit_as_r(
    tiles: Floats,
    sizes: ColumnSizes,
    target: Callable[[int], Floats],
    count: int,
    Lambda: float,
    workers: Workers,
    progress: Callable[[float], None],
) -> list[Result]:
    """Fit target(0) to target(count - 1), each from zeros, on the tiles of [1 X]."""
    columns = tiles.shape[1]
    waiting = list(reversed(range(count)))
    running: dict[int, tuple[Workspace, bfgs.Space]] = {}
    fits: dict[int, Result] = {}
    lock = threading.Lock()

    def start_next() -> int | None:
        with lock:
            if workers.cancelled or not waiting:
                return None
            k = waiting.pop()
            fit = new_workspace(tiles, sizes, target(k), Lambda)
            running[k] = fit, bfgs.new_space(np.zeros(columns))
            return k

    def lead(k: int) -> None:
        fit, space = running[k]
        try:
            fits[k] = Result.of(space.x, objective.work(fit, space, True))
        finally:
            with lock:
                del running[k]

    def lead_then_help() -> None:
        while (k := start_next()) is not None:
            lead(k)
        while tiles.size >= _HELPED_CELLS:
            with lock:
                if workers.cancelled or not running:
                    return
                k = next(iter(running))
                running[k] = fit, space = running.pop(k)  # the next helper takes another
            own = fit._replace(scratch=aligned(*fit.scratch.shape))
            objective.work(own, space, False)

    def watch() -> None:
        with lock:
            rounds = sum(int(fit.state["gradients"][0]) for fit, _ in running.values())
        progress((len(fits) + rounds / bfgs.MAXIT) / count)

    def cancel() -> None:
        with lock:
            for fit, _ in running.values():
                fit.state["cancelled"] = 1

    work = (tiles.size + 16 * len(tiles) * LANES + 4 * columns**2) * count
    useful = count * _THREADS_PER_FIT if tiles.size >= _HELPED_CELLS else count
    copies = 1 if work < _THREADED_WORK else min(workers.count, useful)
    if not objective.work.is_prepared:
        _compile_here()
    workers.together(lead_then_help, copies, cancel, watch if work > _LONG_WORK else None)
    return [fits[k] for k in range(count)]


def _compile_here() -> None:
    """Compile on the calling thread, where Ctrl-C can stop it."""
    one = np.zeros(1)
    fit = new_workspace(np.zeros((1, 1, 1)), ColumnSizes(one, one), one, 0.0)
    objective.work.prepare(fit, bfgs.new_space(one), True)
