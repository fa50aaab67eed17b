"""The settings that a script's call of optim was seen to have."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from rlogreg.auditing.cases import calls
from rlogreg.errors import InputError
from rlogreg.model.optim_call import ORIGINAL, OptimCall, Setting
from rlogreg.numerics.optimisers.call import RELTOL, Method

# The limits that each method heeds, with the defaults that ?optim gives.
_LIMITS: dict[str, dict[str, Setting]] = {
    "Nelder-Mead": {"maxit": 500, "reltol": RELTOL},
    "BFGS": {"maxit": 100, "reltol": RELTOL},
    "CG": {"maxit": 100, "reltol": RELTOL},
    "L-BFGS-B": {"maxit": 100, "factr": 1e7, "pgtol": 0},
    "SANN": {"maxit": 10000, "temp": 10, "tmax": 10},
    "Brent": {"reltol": RELTOL},
}
_WITHOUT_GRADIENT = ("Nelder-Mead", "SANN", "Brent")


@dataclass(frozen=True)
class SeenCall:
    method: str
    start: tuple[float, ...]
    control: dict[str, Setting] = field(default_factory=dict)
    """Only what was given."""
    gradient: bool = True
    is_bounded: bool = False
    varies: bool = False
    """Whether the fits of one case had other settings than these, which are the last one's."""

    def in_words(self, told: OptimCall = ORIGINAL) -> str:
        """A script may compute a vector from a row of the data, so only one that the port was
        told is shown."""

        def shown(setting: Setting, known: Setting | None) -> str:
            is_safe = _is_uniform(setting) or setting == known
            return calls.shown(setting) if is_safe else "c(...)"

        control = {**_LIMITS.get(self.method, {}), **dict(sorted(self.control.items()))}
        words = [f'method = "{self.method}"']
        words += [f"{k} = {shown(v, told.control.get(k))}" for k, v in control.items()]
        words += ["bounds"] if self.is_bounded else []
        if self.method in _WITHOUT_GRADIENT:
            words.append("gradient not used")
        else:
            words.append("gradient given" if self.gradient else "no gradient")
        words.append(f"start at {shown(self.start, told.start) if any(self.start) else 'zeros'}")
        return ", ".join(words) + (" in the last of its fits" if self.varies else "")

    def matches(self, call: OptimCall) -> bool:
        """Whether the two are equal in effect."""
        try:
            return not self._obstacle() and self._effect(self._as_call()) == self._effect(call)
        except InputError:  # the call is for another number of coefficients
            return False

    def as_options(self) -> list[str] | None:
        """The fewest that match it. Without any, `why_no_options` has the reason."""
        return None if self.why_no_options() else calls.as_options(self._shortest())

    def why_no_options(self) -> str:
        """A clause, or empty if there are options."""
        if obstacle := self._obstacle():
            return obstacle
        call = self._shortest()
        for name, setting in {"start": call.start or 0.0, **call.control}.items():
            if not _is_uniform(setting):
                return f"its {name} may be computed from the data, and so is not shown"
        return ""

    def _obstacle(self) -> str:
        if self.is_bounded:
            return "the port's optimiser takes no bounds"
        if self.method not in list(Method):
            return f"the method {self.method} is not ported"
        if self.varies:
            return "its settings change from one fit to the next"
        try:
            self._effect(self._as_call())
        except InputError:
            return "the port refuses such settings"
        return ""

    def _as_call(self) -> OptimCall:
        start = self.start[0] if _is_uniform(self.start) else self.start
        return OptimCall.of(self.method, self.control, start, self.gradient)

    def _shortest(self) -> OptimCall:
        """Without the settings that change nothing."""
        call = self._as_call()

        def unless_it_matters(**change: Any) -> OptimCall:
            shorter = replace(call, **change)
            return shorter if self._effect(shorter) == self._effect(call) else call

        for name in self.control:
            call = unless_it_matters(control={k: v for k, v in call.control.items() if k != name})
        call = unless_it_matters(start=None)
        return unless_it_matters(gradient=True)

    def _effect(self, call: OptimCall) -> list[Any]:
        full = call.in_full(len(self.start), "theta")
        shared = [full.method, full.start.tolist(), full.limits, full.fnscale, *full.parscale]
        if full.method is Method.NELDER_MEAD:
            return [*shared, full.factors]
        return [*shared, None if full.has_gradient else full.ndeps.tolist()]


def _is_uniform(setting: Setting) -> bool:
    return len(np.unique(setting)) == 1
