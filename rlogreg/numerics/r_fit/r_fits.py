"""Run R's optimiser for one or many targets on the same X, on all the cores that pay."""

from __future__ import annotations

import threading
from collections.abc import Callable

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.numerics.native import relay
from rlogreg.numerics.native.simd import LANES
from rlogreg.numerics.native.threads import Workers
from rlogreg.numerics.native.tiles import aligned
from rlogreg.numerics.optimisers import bfgs
from rlogreg.numerics.optimisers.result import Result
from rlogreg.numerics.r_fit import r_objective
from rlogreg.numerics.r_fit.r_objective import Objective

# The work of one iteration for all targets, in visits to a cell of X:
_THREADED_WORK = 8_000  # from here threads pay
_LONG_WORK = 5_000_000  # from here a fit may take long enough for Ctrl-C to matter
_HELPED_CELLS = 150_000  # from here a single fit's passes are worth sharing
_THREADS_PER_FIT = 4  # the gradient is summed in row order, so more would only queue


def fit_as_r(
    tiles: Floats,
    sizes: Floats,
    target: Callable[[int], Floats],
    count: int,
    Lambda: float,
    workers: Workers,
    progress: Callable[[float], None],
) -> list[Result]:
    """Fit target(0) to target(count - 1), each from zeros, on the tiles of [1 X]."""
    columns = tiles.shape[1]
    waiting = list(reversed(range(count)))
    running: dict[int, tuple[Objective, bfgs.Space]] = {}
    fits: dict[int, Result] = {}
    lock = threading.Lock()

    def start_next() -> int | None:
        with lock:
            if not waiting:
                return None
            k = waiting.pop()
            objective = r_objective.new_objective(tiles, sizes, target(k), Lambda)
            running[k] = objective, bfgs.new_space(np.zeros(columns))
            return k

    def lead(k: int) -> None:
        objective, space = running[k]
        try:
            fits[k] = Result.of(space.x, r_objective.work(objective, space, True))
        finally:
            with lock:
                del running[k]
            objective.relay[relay.CLOSED] = 1

    def lead_then_help() -> None:
        while (k := start_next()) is not None:
            lead(k)
        while tiles.size >= _HELPED_CELLS:
            with lock:
                if not running:
                    return
                k = next(iter(running))
                running[k] = objective, space = running.pop(k)  # the next helper takes another
            own = objective._replace(scratch=aligned(*objective.scratch.shape))
            r_objective.work(own, space, False)

    def watch() -> None:
        with lock:
            rounds = sum(int(objective.state["gradients"][0]) for objective, _ in running.values())
        progress((len(fits) + rounds / bfgs.MAXIT) / count)

    def cancel() -> None:
        with lock:
            waiting.clear()
            for objective, _ in running.values():
                objective.state["cancelled"] = 1

    work = (tiles.size + 16 * len(tiles) * LANES + 4 * columns**2) * count
    useful = count * _THREADS_PER_FIT if tiles.size >= _HELPED_CELLS else count
    copies = 1 if work < _THREADED_WORK else min(workers.count, useful)
    if not r_objective.work.is_prepared:
        _compile_here()
    workers.together(lead_then_help, copies, cancel, watch if work > _LONG_WORK else None)
    return [fits[k] for k in range(count)]


def _compile_here() -> None:
    """Compile on the calling thread, where Ctrl-C can stop it."""
    one = np.zeros(1)
    objective = r_objective.new_objective(np.zeros((1, 1, 1)), np.zeros((2, 1)), one, 0.0)
    r_objective.work.prepare(objective, bfgs.new_space(one), True)
