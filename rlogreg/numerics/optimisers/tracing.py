"""The lines that R's optim prints when control has trace above 0."""

from __future__ import annotations

from rlogreg.numerics.optimisers import nelder_mead
from rlogreg.numerics.optimisers.call import Call, Method
from rlogreg.numerics.optimisers.result import Ending, Status

_ACTIONS = {
    nelder_mead.BUILT: "BUILD",
    nelder_mead.REFLECTED: "REFLECTION",
    nelder_mead.EXTENDED: "EXTENSION",
    nelder_mead.REDUCED_HIGH: "HI-REDUCTION",
    nelder_mead.REDUCED_LOW: "LO-REDUCTION",
    nelder_mead.SHRUNK: "SHRINK",
}


class Tracer:
    def __init__(self, call: Call) -> None:
        self._call, self._has_started = call, False

    def round(self, calls: int, action: int, high: float, low: float) -> None:
        if self._call.method is Method.BFGS:
            self._bfgs_round(calls, low)
        else:
            self._simplex_round(calls, action, high, low)

    def _bfgs_round(self, iteration: int, value: float) -> None:
        if not self._has_started:
            print(f"initial  value {value:f} ")
        self._has_started = True
        if iteration > 1 and iteration % self._call.report_every == 0:
            print(f"iter{iteration:4d} value {value:f}")

    def _simplex_round(self, calls: int, action: int, high: float, low: float) -> None:
        if self._has_started:
            print(f"{_ACTIONS[action]:16}{calls:4d} {high:f} {low:f}")
            return
        self._has_started, first, step, reltol = True, high, low, self._call.reltol
        print("  Nelder-Mead direct search function minimizer")
        print(f"function value for initial parameters = {first:f}")
        print(f"  Scaled convergence tolerance is {reltol * (abs(first) + reltol):g}")
        print(f"Stepsize computed as {step:f}")

    def end(self, ending: Ending) -> None:
        value, calls, gradients, status = ending
        if not self._has_started:
            return
        if self._call.method is Method.BFGS:
            print(f"final  value {value:f} ")
            print(f"stopped after {gradients} iterations" if Status(status).code else "converged")
            return
        if status == Status.DEGENERATE:
            print("Polytope size measure not decreased in shrink")
        print(f"Exiting from Nelder Mead minimizer\n    {calls} function evaluations used")
