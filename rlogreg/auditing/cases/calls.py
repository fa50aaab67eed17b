"""A script's call of optim, in the forms that an audit needs."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.faces.optim import OptimResult, optim
from rlogreg.model.optim_call import ORIGINAL, OptimCall, Setting
from rlogreg.numerics.arithmetic.builds import REFERENCE, Arithmetic
from rlogreg.numerics.optimisers.call import RELTOL, Method

KEYWORDS = tuple(vars(ORIGINAL))
_SHOWN_VALUES = 10


def as_keywords(call: OptimCall) -> dict[str, Any]:
    """For the public fits: only what is not their default."""
    return {name: value for name, value in vars(call).items() if value != getattr(ORIGINAL, name)}


def from_keywords(keywords: Mapping[str, Any]) -> OptimCall:
    """From those of `audit`, among any others."""
    return OptimCall.of(**{name: keywords[name] for name in KEYWORDS})


def as_options(call: OptimCall) -> list[str]:
    """For the command line, with every digit."""

    def exact(setting: Setting) -> str:
        return ",".join(repr(value).removesuffix(".0") for value in np.ravel(setting).tolist())

    words = [] if call.method == ORIGINAL.method else ["--method", call.method]
    for name, setting in call.control.items():
        words += ["--control", f"{name}={exact(setting)}"]
    words += [] if call.start is None else ["--start", exact(call.start)]
    return words if call.gradient else [*words, "--no-gradient"]


def in_words(call: OptimCall) -> str:
    """In the words that a SeenCall has for the same settings."""
    control = {"maxit": call.maxit, "reltol": RELTOL, **dict(sorted(call.control.items()))}
    words = [f'method = "{call.method}"', *(f"{k} = {shown(v)}" for k, v in control.items())]
    if call.method == Method.NELDER_MEAD:
        words.append("gradient not used")
    else:
        words.append("gradient given" if call.gradient else "no gradient")
    start = shown(call.start) if call.start is not None and np.any(call.start) else "zeros"
    return ", ".join([*words, f"start at {start}"])


def shown(setting: Setting) -> str:
    values = [f"{value:.15g}".replace("inf", "Inf") for value in np.ravel(setting)]
    if len(set(values)) == 1:
        return values[0]
    return f"c({', '.join(values[:_SHOWN_VALUES])}{', ...' * (len(values) > _SHOWN_VALUES)})"


def per_coefficient(call: OptimCall) -> list[str]:
    """The settings that suit only one number of features."""
    settings = {"start": call.start, **call.control}
    return [name for name, setting in settings.items() if isinstance(setting, tuple)]


def minimise(
    call: OptimCall,
    n: int,
    cost: Callable[[Floats], Any],
    gradient: Callable[[Floats], Floats],
    arithmetic: Arithmetic = REFERENCE,
) -> OptimResult:
    """Make the call with the port's optim, for n coefficients and without printing."""
    return optim(
        call.in_full(n, "theta").start,
        cost,
        gradient if call.gradient else None,
        method=call.method,
        control={**call.control, "trace": 0},
        arithmetic=str(arithmetic),
    )


def counts_of(found: OptimResult) -> tuple[float, float]:
    """With NaN for R's NA."""
    costs, gradients = found.counts
    return costs, np.nan if gradients is None else gradients
