"""A script's call of optim: as users give it and models record it, and its checks."""

from __future__ import annotations

import functools
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.errors import InputError, listing, option
from rlogreg.model import inputs
from rlogreg.numerics.optimisers.call import RELTOL, Call, Method

_DEFAULTS: dict[str, Any] = {
    "maxit": None,  # the method's
    "reltol": RELTOL,
    "abstol": -math.inf,
    "fnscale": 1.0,
    "parscale": 1.0,
    "ndeps": 1e-3,
    "alpha": 1.0,
    "beta": 0.5,
    "gamma": 2.0,
    "trace": 0,
    "REPORT": 10,
    "warn.1d.NelderMead": True,
}
_PER_PARAMETER = ("parscale", "ndeps")
_NOT_ZERO = ("fnscale", *_PER_PARAMETER)
_OF_OTHER_METHODS = ("type", "lmm", "factr", "pgtol", "temp", "tmax")  # R ignores them too
_OTHER_METHODS = ("CG", "L-BFGS-B", "SANN", "Brent")

Setting = float | tuple[float, ...]


@dataclass(frozen=True)
class OptimCall:
    """The defaults are those of the original script. Pickles name this class."""

    method: str = Method.BFGS.value
    control: dict[str, Setting] = field(default_factory=dict)
    """Only what was given."""
    start: Setting | None = None
    """One value for all parameters, or one for each. None is zeros."""
    gradient: bool = True

    @classmethod
    def of(cls, method: Any, control: Any, start: Any, gradient: Any) -> OptimCall:
        """Checked as far as can be without the number of parameters."""
        if (
            isinstance(method, str)
            and method == ORIGINAL.method
            and control is None
            and start is None
            and gradient is True
        ):
            return ORIGINAL
        if not isinstance(gradient, bool | np.bool_):
            raise InputError(f"gradient must be True or False, not {gradient!r:.60}")
        if start is not None:
            values = inputs.as_vector(start, "start")
            inputs.check_finite(values, "start")
            start = values.item() if len(values) == 1 else tuple(values.tolist())
        return cls(_method_named(method).value, _checked(control), start, bool(gradient))

    @property
    def maxit(self) -> int:
        given = self.control.get("maxit")
        return int(given) if isinstance(given, float) else Method(self.method).maxit

    def in_full(self, n: int, whose: str) -> Call:
        """For n parameters. `whose` names them in a message."""
        return _original_in_full(n) if self is ORIGINAL else self._in_full(n, whose)

    def _in_full(self, n: int, whose: str) -> Call:
        control = {**_DEFAULTS, **self.control}

        def each(name: str, setting: Setting) -> Floats:
            if isinstance(setting, tuple) and len(setting) != n:
                raise InputError(f"{name} has {len(setting)} values, but {whose} has {n}")
            return np.full(n, setting)

        return Call(
            method=Method(self.method),
            start=each("start", 0.0 if self.start is None else self.start),
            has_gradient=self.gradient,
            maxit=self.maxit,
            parscale=each("parscale", control["parscale"]),
            ndeps=each("ndeps", control["ndeps"]),
            report_every=int(control["REPORT"]) if control["trace"] >= 1 else 0,
            reltol=control["reltol"],
            abstol=control["abstol"],
            fnscale=control["fnscale"],
            alpha=control["alpha"],
            beta=control["beta"],
            gamma=control["gamma"],
        )


ORIGINAL = OptimCall()


@functools.lru_cache
def _original_in_full(n: int) -> Call:
    """Filling it in takes a tenth as long as a small fit."""
    return ORIGINAL._in_full(n, "")


def _method_named(name: Any) -> Method:
    """As in R, the start of a name will do."""
    known = [*Method, *_OTHER_METHODS]
    found = [each for each in known if isinstance(name, str) and name and each.startswith(name)]
    if len(found) == 1 and isinstance(found[0], Method):
        return found[0]
    what = "is not ported" if len(found) == 1 else "is none of R's"
    raise InputError(
        f"method {name!r:.60} {what}; use {option('method', 'Nelder-Mead')} or "
        f"{option('method', 'BFGS')}"
    )


def _checked(control: Any) -> dict[str, Setting]:
    if control is None:
        return {}
    if not isinstance(control, Mapping):
        raise InputError(f'control must be like {{"maxit": 400}}, not {control!r:.60}')
    if unknown := [name for name in control if name not in (*_DEFAULTS, *_OF_OTHER_METHODS)]:
        raise InputError(
            f"unknown control {listing(unknown)}; optim takes {listing(_DEFAULTS, 20)}"
        )
    settings: dict[str, Setting] = {}
    for name, given in control.items():
        if name in _PER_PARAMETER:
            setting: Setting = tuple(inputs.as_vector(given, name).tolist())
        else:
            setting = inputs.as_number(given, name)
        values, may_be_zero = np.array(setting), name not in _NOT_ZERO
        is_number = ~np.isnan(values) if name == "abstol" else np.isfinite(values)
        if not np.all(is_number & (may_be_zero | (values != 0))):
            needs = "finite" if may_be_zero else "finite and not 0"
            raise InputError(f"{name} must be {needs}, not {given!r:.60}")
        if name == "REPORT" and values < 1:
            raise InputError(f"REPORT must be 1 or more, not {given!r}")
        if name == "maxit" and abs(values) >= 2**31:
            raise InputError(f"maxit must fit R's integers, up to 2147483647, not {given!r}")
        settings[name] = setting
    return settings
