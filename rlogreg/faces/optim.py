"""R's optim(method = "BFGS") for Python functions."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.errors import InputError, listing
from rlogreg.model import inputs, limits
from rlogreg.numerics.optimisers import bfgs
from rlogreg.numerics.optimisers.scaled_objective import NotFinite, ScaledObjective

is_saturation_expected = ContextVar("is_saturation_expected", default=False)

_DEFAULTS = {
    "maxit": bfgs.MAXIT,
    "reltol": bfgs.RELTOL,
    "abstol": -math.inf,
    "fnscale": 1.0,
    "parscale": 1.0,
    "ndeps": 1e-3,
    "trace": 0,
    "REPORT": 10,
}


@contextmanager
def saturation_expected() -> Iterator[None]:
    """A cost that is not finite is routine in a line search, and deserves no warning there."""
    token = is_saturation_expected.set(True)
    try:
        yield
    finally:
        is_saturation_expected.reset(token)


class Counts(NamedTuple):
    function: int
    gradient: int


@dataclass(frozen=True, eq=False)
class OptimResult:
    """What `optim` found, under R's names. As in R, result["par"] works too.

    Attributes
    ----------
    par : array of shape (n,)
        The point at which the optimiser stopped.
    value : float
        The value of `fn` there. As in R, it can be that of an earlier trial if the last line
        search could not move.
    counts : (function, gradient)
        How many values and gradients the optimiser asked for.
    convergence : int
        1 if `maxit` was reached, else 0.
    hessian : array of shape (n, n), or None
        The Hessian at `par`, if it was asked for.
    """

    par: Floats
    value: float
    counts: Counts
    convergence: int
    hessian: Floats | None

    def __getitem__(self, name: str) -> Any:
        return vars(self)[name]


def optim(
    par: Any,
    fn: Callable[..., Any],
    gr: Callable[..., Any] | None = None,
    *,
    method: str = "BFGS",
    control: Mapping[str, Any] | None = None,
    hessian: bool = False,
    **kwargs: Any,
) -> OptimResult:
    """Minimise a function along the very path that R's optim takes.

    Parameters
    ----------
    par : array of shape (n,)
        The starting point.
    fn : callable
        Takes a point and returns a number.
    gr : callable, optional
        Takes a point and returns the gradient of `fn`. Without it, the gradient is estimated by
        central differences.
    method : str, default="BFGS"
        Only "BFGS" is ported.
    control : mapping, optional
        Any of R's settings maxit, reltol, abstol, fnscale, parscale, ndeps, trace and REPORT,
        which have R's defaults.
    hessian : bool, default=False
        Also estimate the Hessian at the result, by differences of the gradient.
    **kwargs
        Passed on to `fn` and `gr`. As in R, the point goes to their first argument that no
        keyword names.

    Returns
    -------
    OptimResult
        R's `par`, `value`, `counts`, `convergence` and `hessian`.
    """
    if method != "BFGS":
        raise InputError(f'method {method!r} is not ported; only "BFGS" is')
    start = inputs.as_vector(par, "par")
    inputs.check_finite(start, "par")
    limits.check_memory(8 * len(start) ** 2, "BFGS, which keeps a square matrix in par's length,")
    settings = _settings(control or {}, len(start))
    cost, gradient = _bound(fn, kwargs, "fn"), None if gr is None else _bound(gr, kwargs, "gr")
    objective = ScaledObjective(
        lambda x: _as_value(cost(x)),
        None if gradient is None else lambda x: _as_gradient(gradient(x), len(x)),
        settings["fnscale"],
        settings["parscale"],
        settings["ndeps"],
        _tracer(int(settings["REPORT"])) if settings["trace"] > 0 else None,
    )
    limits_of_search = int(settings["maxit"]), settings["reltol"], settings["abstol"]
    try:
        with saturation_expected():
            found = objective.minimise(start, *limits_of_search)
            curvature = objective.hessian(found.par) if hessian else None
    except NotFinite as error:
        raise InputError(str(error)) from None
    counts, code = Counts(found.cost_calls, found.gradient_calls), found.status.code
    if settings["trace"] > 0 and counts.gradient:
        print(f"final  value {found.value:f} ")
        print(f"stopped after {counts.gradient} iterations" if code else "converged")
    return OptimResult(found.par, found.value * settings["fnscale"], counts, code, curvature)


def _settings(control: Mapping[str, Any], n: int) -> dict[str, Any]:
    if unknown := [name for name in control if name not in _DEFAULTS]:
        raise InputError(f"unknown control {listing(unknown)}; BFGS takes {listing(_DEFAULTS)}")
    settings: dict[str, Any] = {}
    for name, value in {**_DEFAULTS, **control}.items():
        if name not in ("parscale", "ndeps"):
            settings[name] = inputs.as_number(value, name)
        elif name not in control:
            settings[name] = np.full(n, value)
        else:
            settings[name] = inputs.as_vector(value, name)
            if len(settings[name]) != n:
                raise InputError(f"{name} has {len(settings[name])} values, but par has {n}")
    for name in control.keys() - {"abstol"}:
        may_be_zero = name in ("maxit", "reltol", "trace")
        if not np.all(np.isfinite(settings[name]) & (may_be_zero | (settings[name] != 0))):
            needs = "finite" if may_be_zero else "finite and not 0"
            raise InputError(f"{name} must be {needs}, not {control[name]!r}")
    if settings["REPORT"] < 1:
        raise InputError(f"REPORT must be 1 or more, not {control['REPORT']!r}")
    return settings


def _bound(
    function: Callable[..., Any], kwargs: dict[str, Any], role: str
) -> Callable[[Floats], Any]:
    if not callable(function):
        raise InputError(f"{role} must be a function, not {function!r:.60}")
    if not kwargs:
        return function
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except ValueError:  # a builtin
        parameters = []
    if not parameters or parameters[0].name not in kwargs:
        return lambda x: function(x, **kwargs)
    for parameter in parameters:
        is_single = parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
        if is_single and parameter.name not in kwargs:
            name = parameter.name
            return lambda x: function(**kwargs, **{name: x})
    raise InputError(f"every argument of {role} is named, so none is left for the parameters")


def _as_value(value: Any) -> float:
    return float(value) if isinstance(value, float) else inputs.as_number(value, "the value of fn")


def _as_gradient(value: Any, n: int) -> Floats:
    gradient = inputs.as_vector(value, "the value of gr")
    if len(gradient) != n:
        raise InputError(f"gr returned {len(gradient)} values, but par has {n}")
    return gradient


def _tracer(every: int) -> Callable[[int, float], None]:
    is_first = True

    def trace(iteration: int, value: float) -> None:
        nonlocal is_first
        if is_first:
            print(f"initial  value {value:f} ")
        is_first = False
        if iteration > 1 and iteration % every == 0:
            print(f"iter{iteration:4d} value {value:f}")

    return trace
