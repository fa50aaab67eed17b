"""R's optim for Python functions."""

from __future__ import annotations

import inspect
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.errors import InputError, OptimError
from rlogreg.model import inputs, limits
from rlogreg.model.optim_call import OptimCall
from rlogreg.numerics.arithmetic import builds
from rlogreg.numerics.optimisers.call import Method
from rlogreg.numerics.optimisers.result import Status
from rlogreg.numerics.optimisers.scaled_objective import ScaledObjective

is_saturation_expected = ContextVar("is_saturation_expected", default=False)


class _NotGiven(str):
    pass


_DEFAULT_METHOD = _NotGiven(Method.NELDER_MEAD.value)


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
    gradient: int | None


@dataclass(frozen=True, eq=False)
class OptimResult:
    """What `optim` found, under R's names. As in R, result["par"] works too.

    Attributes
    ----------
    par : array or Series
        The point at which the optimiser stopped, with the shape or the names of the start.
    value : float
        The value of `fn` there. As in R, it can be that of an earlier trial if the last line
        search could not move.
    counts : (function, gradient)
        How many values and gradients the optimiser asked for. Nelder-Mead's count of gradients is
        None, for R's NA.
    convergence : int
        1 if `maxit` was reached, 10 if Nelder-Mead's simplex degenerated, else 0.
    hessian : array or DataFrame of shape (n, n), or None
        The Hessian at `par`, if it was asked for.
    message : None
        As in R, where only other methods give one.
    """

    par: Any
    value: float
    counts: Counts
    convergence: int
    hessian: Any
    message: None = None

    def __getitem__(self, name: str) -> Any:
        return vars(self)[name]


def optim(
    par: Any,
    fn: Callable[..., Any],
    gr: Callable[..., Any] | None = None,
    *,
    method: str = _DEFAULT_METHOD,
    lower: Any = None,
    upper: Any = None,
    control: Mapping[str, Any] | None = None,
    hessian: bool = False,
    arithmetic: str = "reference",
    **kwargs: Any,
) -> OptimResult:
    """Minimise a function along the very path that R's optim takes.

    Parameters
    ----------
    par : array, Series or mapping
        The starting point. `fn` and `gr` get their points in its shape, or as a Series with its
        names.
    fn : callable
        Takes a point and returns a number.
    gr : callable, optional
        Takes a point and returns the gradient of `fn`. Without it, BFGS and the Hessian use
        central differences.
    method : {"Nelder-Mead", "BFGS"}, default="Nelder-Mead"
        R's other methods are refused.
    lower, upper : optional
        Finite bounds are refused, because they need a method that is not ported.
    control : mapping, optional
        Any of R's settings maxit, reltol, abstol, fnscale, parscale, ndeps, alpha, beta, gamma,
        trace and REPORT, which have R's defaults.
    hessian : bool, default=False
        Also estimate the Hessian at the result, by differences of the gradient.
    arithmetic : {"reference", "openblas", "arm64"}, default="reference"
        The build of R whose path to take. `fn` and `gr` are told it too if they have such a
        keyword, as CostFunction and GradFunction do.
    **kwargs
        Passed on to `fn` and `gr`. As in R, the point goes to their first argument that no
        keyword names.

    Returns
    -------
    OptimResult
        R's `par`, `value`, `counts`, `convergence`, `message` and `hessian`.
    """
    for name, bound in (("lower", lower), ("upper", upper)):
        if bound is not None and not np.isinf(inputs.as_vector(bound, name)).all():
            raise InputError(f'{name} is not ported: it needs R\'s method "L-BFGS-B"')
    build = builds.named(arithmetic)
    form = _Form(par)
    given = OptimCall.of(method, control, form.start, gr is not None)
    call, n = given.in_full(len(form.start), "par"), len(form.start)
    limits.check_memory(8 * n**2, "optim, which keeps a square matrix in par's length,")
    cost = _bound(fn, kwargs, arithmetic, "fn")
    gradient = None if gr is None else _bound(gr, kwargs, arithmetic, "gr")
    if method is _DEFAULT_METHOD and gr is not None:
        warnings.warn(
            "as in R, the default method is Nelder-Mead, which does not follow gr. For R's BFGS "
            'pass method="BFGS"; to silence this warning pass method="Nelder-Mead"',
            stacklevel=2,
        )
    if call.method is Method.NELDER_MEAD and n == 1 and given.control.get("warn.1d.NelderMead", 1):
        warnings.warn(
            'Nelder-Mead is unreliable for one parameter; try method="BFGS"', stacklevel=2
        )

    dressed = form.dressed
    objective = ScaledObjective(
        call,
        lambda x: _as_value(cost(dressed(x))),
        None if gradient is None else lambda x: form.as_gradient(gradient(dressed(x))),
    )
    with saturation_expected():
        found = objective.minimise(build)
        if found.status is Status.START_NOT_FINITE:
            raise OptimError(f"{found.status.failure}: it gave {found.value}")
        if found.status.failure:
            raise OptimError(found.status.failure)
        curvature = form.named_square(objective.hessian(found.par)) if hessian else None
    counts = Counts(found.cost_calls, found.gradient_calls)
    return OptimResult(dressed(found.par), found.value, counts, found.status.code, curvature)


class _Form:
    """The names or the shape of `par`. Its values run column by column, as in R."""

    def __init__(self, par: Any) -> None:
        self._names: Any = None
        if isinstance(par, Mapping) or (hasattr(par, "iloc") and par.ndim == 1):
            import pandas as pd

            par = pd.Series(par)
            self._names = par.index
        values = inputs.as_doubles(par, "par")
        self._shape = values.shape if values.ndim > 1 else None
        self.start = values.ravel(order="F")
        inputs.check_finite(self.start, "par")

    def dressed(self, x: Floats) -> Any:
        if self._names is not None:
            import pandas as pd

            return pd.Series(x, self._names, copy=False)
        return x if self._shape is None else x.reshape(self._shape, order="F")

    def named_square(self, matrix: Floats) -> Any:
        if self._names is None:
            return matrix
        import pandas as pd

        return pd.DataFrame(matrix, self._names, self._names)

    def as_gradient(self, value: Any) -> Floats:
        gradient = inputs.as_doubles(value, "the value of gr").ravel(order="F")
        if len(gradient) != len(self.start):
            raise InputError(f"gr returned {len(gradient)} values, but par has {len(self.start)}")
        return gradient


def _bound(
    function: Callable[..., Any], kwargs: dict[str, Any], arithmetic: str, role: str
) -> Callable[[Floats], Any]:
    if not callable(function):
        raise InputError(f"{role} must be a function, not {function!r:.60}")
    is_usual = arithmetic == builds.REFERENCE.name
    if is_usual and not kwargs:
        return function
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except ValueError:  # a builtin
        parameters = []
    if not is_usual and any(map(_leaves_arithmetic_open, parameters)):
        kwargs = {**kwargs, "arithmetic": arithmetic}
    if not parameters or parameters[0].name not in kwargs:
        return lambda x: function(x, **kwargs)
    for parameter in parameters:
        is_single = parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
        if is_single and parameter.name not in kwargs:
            name = parameter.name
            return lambda x: function(**kwargs, **{name: x})
    raise InputError(f"every argument of {role} is named, so none is left for the parameters")


def _leaves_arithmetic_open(parameter: inspect.Parameter) -> bool:
    defaults = builds.REFERENCE.name, parameter.empty
    return parameter.name == "arithmetic" and parameter.default in defaults


def _as_value(value: Any) -> float:
    return float(value) if isinstance(value, float) else inputs.as_number(value, "the value of fn")
