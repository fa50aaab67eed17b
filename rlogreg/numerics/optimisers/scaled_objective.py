"""Python functions as an objective for either method, whose compiled loop calls back."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.numerics.arithmetic.builds import REFERENCE, Arithmetic
from rlogreg.numerics.native.compiling import Kernel, inlined
from rlogreg.numerics.native.instructions.intrinsics import Callback, call_python, python_has_raised
from rlogreg.numerics.optimisers import bfgs, nelder_mead
from rlogreg.numerics.optimisers.call import Call, Limits, Method
from rlogreg.numerics.optimisers.result import Ending, Result
from rlogreg.numerics.optimisers.scaling import Scaling, new_space, scaled_loops
from rlogreg.numerics.optimisers.tracing import Tracer


class _Functions(NamedTuple):
    """The callbacks take no arguments: they read the Scaling's point, and these arrays."""

    cost: Callback
    find_gradient: Callback
    gradient: Floats
    is_traced: bool
    trace: Callback
    round: Floats  # the calls, the action, the high value and the low one


@inlined
def _cost(functions: _Functions, point: Floats) -> float:
    return call_python(functions.cost)


@inlined
def _gradient(functions: _Functions, point: Floats, out: Floats) -> None:
    call_python(functions.find_gradient)
    bfgs.copy(functions.gradient, out)


@inlined
def _proceed(functions: _Functions, calls: int, action: int, high: float, low: float) -> bool:
    if functions.is_traced:
        told = functions.round
        told[0], told[1], told[2], told[3] = calls, action, high, low
        call_python(functions.trace)
    return not python_has_raised()


_by_bfgs, _by_nelder_mead, _scaled_gradient = scaled_loops(_cost, _gradient, _proceed)


@Kernel
def _run_bfgs(functions: _Functions, scaling: Scaling, space: bfgs.Space, limits: Limits) -> Ending:
    return _by_bfgs((functions, scaling), space, limits)


@Kernel
def _run_nelder_mead(
    functions: _Functions, scaling: Scaling, space: nelder_mead.Space, limits: Limits
) -> Ending:
    return _by_nelder_mead((functions, scaling), space, limits)


@Kernel
def _take_gradient(functions: _Functions, scaling: Scaling, x: Floats, out: Floats) -> None:
    _scaled_gradient((functions, scaling), x, out)


class ScaledObjective:
    def __init__(
        self, call: Call, fn: Callable[[Floats], float], gr: Callable[[Floats], Floats] | None
    ) -> None:
        """Each call of `fn` or `gr` gets an array of its own."""
        self._call, self._scaling = call, Scaling.of(call)
        self._tracer = tracer = Tracer(call)
        new_point, gradient, told = self._scaling.point.copy, np.zeros(len(call.start)), np.zeros(4)

        def find_gradient() -> float:
            assert gr is not None
            gradient[:] = gr(new_point())
            return 0.0

        def trace() -> float:
            calls, action, high, low = told.tolist()
            tracer.round(int(calls), int(action), high, low)
            return 0.0

        is_traced = call.report_every > 0
        self._functions = _Functions(
            lambda: fn(new_point()), find_gradient, gradient, is_traced, trace, told
        )

    def minimise(self, arithmetic: Arithmetic = REFERENCE) -> Result:
        kernel = _run_bfgs if self._call.method is Method.BFGS else _run_nelder_mead
        space = new_space(self._call, arithmetic.is_fused)
        ending = kernel(self._functions, self._scaling, space, self._call.limits)
        self._scaling.check_differences()
        found = Result.of(self._call, space.x, ending)
        if not found.status.failure:
            self._tracer.end(ending)
        return found

    def hessian(self, par: Floats) -> Floats:
        call, n = self._call, len(par)
        x, rows = par / call.parscale, np.empty((n, n))
        for i, shift in enumerate(call.ndeps / call.parscale):
            x[i] += shift
            above = self._gradient(x)
            x[i] -= 2 * shift
            below = self._gradient(x)
            x[i] += shift  # R keeps the drift of these roundings
            rows[i] = (
                call.fnscale * (above - below) / (2 * shift * call.parscale[i] * call.parscale)
            )
        return 0.5 * (rows + rows.T)

    def _gradient(self, x: Floats) -> Floats:
        out = np.empty(len(x))
        _take_gradient(self._functions, self._scaling, x, out)
        self._scaling.check_differences()
        return out
