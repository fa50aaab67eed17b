"""Run R's optimiser for one or many targets on the same X, on all the cores that pay."""

from __future__ import annotations

import threading
from collections.abc import Callable

from rlogreg.arrays import Floats
from rlogreg.numerics.arithmetic.products import Multiplier
from rlogreg.numerics.native.compiling import Kernel
from rlogreg.numerics.native.instructions.simd import LANES
from rlogreg.numerics.native.threads import Workers
from rlogreg.numerics.native.tiles import ColumnSizes, aligned
from rlogreg.numerics.optimisers.call import Call, Method
from rlogreg.numerics.optimisers.result import Result
from rlogreg.numerics.optimisers.scaling import Scaling, new_space
from rlogreg.numerics.r_fit import exact_objective, objective, passes
from rlogreg.numerics.r_fit.workspace import Workspace, new_workspace

# The work of one iteration for all targets, in visits to a cell of X:
THREADED_WORK = 8_000  # from here threads pay
LONG_WORK = 500_000_000  # for all iterations: from here Ctrl-C and progress matter
HELPED_CELLS = 150_000  # from here a single fit's passes are worth sharing
HELPED_ROWS = 500  # or from here, if they take exact costs, whose work is mostly per row
_THREADS_PER_FIT = 4  # the gradient is summed in row order, so more would only queue


def iteration_work(padded_rows: int, columns: int, count: int) -> int:
    return (padded_rows * (columns + 16) + 4 * columns**2) * count


def fit_as_r(
    tiles: Floats,
    sizes: ColumnSizes,
    target: Callable[[int], Floats],
    count: int,
    Lambda: float,
    call: Call,
    workers: Workers,
    progress: Callable[[float], None],
    multiplier: Multiplier,
    then: Callable[[int, Result], None],
) -> list[Result]:
    """Fit target(0) to target(count - 1), each by this call of optim, on the tiles of [1 X].

    Each thread calls then(k, result) as soon as its fit has ended.
    """
    columns = tiles.shape[1]
    waiting = list(reversed(range(count)))
    running: dict[int, Workspace] = {}
    fits: dict[int, Result] = {}
    kernel, scalings = _kernel_for(call), {}
    is_exact = kernel is not objective.run_bfgs
    lock = threading.Lock()

    def start_next() -> int | None:
        with lock:
            if workers.cancelled or not waiting:
                return None
            k = waiting.pop()
            running[k] = new_workspace(tiles, sizes, target(k), Lambda, multiplier, blocks)
            return k

    def lead(k: int) -> None:
        with lock:
            fit = running[k]
        try:
            space = new_space(call, fit.products.is_fused)
            if is_exact:
                scalings[k] = Scaling.of(call)
                ending = kernel(fit, scalings[k], space, call.limits)
            else:
                ending = kernel(fit, space, call.limits)
            fits[k] = Result.of(call, space.x, ending)
        finally:
            with lock:
                del running[k]

    def lead_then_help() -> None:
        while (k := start_next()) is not None:
            lead(k)
            then(k, fits[k])
        while is_shared:
            with lock:
                if workers.cancelled or not running:
                    return
                k = next(iter(running))
                running[k] = fit = running.pop(k)  # the next helper takes another
            passes.help_while_open(fit._replace(scratch=aligned(*fit.scratch.shape)))

    def watch() -> None:
        with lock:
            rounds = sum(int(fit.state["rounds"][0]) for fit in running.values())
        progress((len(fits) + rounds / max(call.maxit, rounds, 1)) / count)

    def cancel() -> None:
        with lock:
            for fit in running.values():
                fit.state["cancelled"] = 1

    work = iteration_work(len(tiles) * LANES, columns, count)
    is_large = tiles.size >= HELPED_CELLS or (is_exact and len(tiles) * LANES >= HELPED_ROWS)
    useful = count * _THREADS_PER_FIT if is_large else count
    copies = 1 if work < THREADED_WORK else min(workers.count, useful)
    if not multiplier.arithmetic.is_for_any_threads:
        copies = 1
    is_shared = copies > 1 and is_large
    blocks = copies if is_exact and is_shared and count < copies else 1
    passes_in_all = call.maxit * (1 if call.has_gradient else 2 * columns)
    kernel.prepare()  # on the calling thread, where Ctrl-C can stop a compilation
    if is_shared:
        passes.help_while_open.prepare()
    workers.together(
        lead_then_help, copies, cancel, watch if work * passes_in_all > LONG_WORK else None
    )
    for k in sorted(scalings):
        scalings[k].check_differences()
    return [fits[k] for k in range(count)]


def _kernel_for(call: Call) -> Kernel:
    if call.method is Method.NELDER_MEAD:
        return exact_objective.run_nelder_mead
    # The comparisons of intervals are made for tolerances that are not negative.
    is_plain = call.has_gradient and call.fnscale == 1 and call.reltol >= 0
    if is_plain and call.parscale.tolist().count(1.0) == len(call.start):
        return objective.run_bfgs
    return exact_objective.run_bfgs
