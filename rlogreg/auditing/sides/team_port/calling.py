"""Call a loaded port's functions on a case. This runs in the port's process."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from rlogreg.arrays import Floats
from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.sides import optim_failures, tracing
from rlogreg.auditing.sides.observation import Observation, Path
from rlogreg.auditing.sides.team_port import failures, results
from rlogreg.auditing.sides.team_port.failures import Failure
from rlogreg.auditing.sides.team_port.functions import COST, GRADIENT, ONE_VS_ALL, TRAIN
from rlogreg.auditing.sides.team_port.loading import LoadedPort
from rlogreg.auditing.sides.team_port.watching import watching_data
from rlogreg.numerics.arithmetic.builds import Arithmetic

Read = TypeVar("Read")


class _ChangedInPlace(Failure):
    """No R function can change what its caller holds."""


class Caller:
    def __init__(self, port: LoadedPort) -> None:
        self.port = port

    def cost(self, case: Case, y: Floats, theta: Floats) -> float:
        return self._call_directly(COST, results.number, case, y, theta)

    def gradient(self, case: Case, y: Floats, theta: Floats) -> Floats:
        return self._call_directly(
            GRADIENT, lambda result: results.gradient(result, len(theta)), case, y, theta
        )

    def trace(self, case: Case, k: int, arithmetic: Arithmetic) -> Path:
        return tracing.trace(case, k, self.cost, self.gradient, arithmetic)

    def fit(self, case: Case) -> Observation:
        """With no values if the port lacks the function for it."""
        functions = self.port.functions
        if (ONE_VS_ALL if case.is_one_vs_all else TRAIN) not in functions:
            return Observation({})
        watched = [functions[name] for name in (COST, GRADIENT) if name in functions]
        with watching_data(case, watched) as alterations:
            try:
                seen = self._whole(case) if case.is_one_vs_all else self._single(case)
            except Failure as failure:
                if isinstance(failure, _ChangedInPlace):
                    alterations.append(str(failure))
                cause = failure.__cause__
                reason = optim_failures.of_port(cause) if isinstance(cause, Exception) else ""
                seen = Observation({}, str(failure), optim_failure=reason)
        return replace(seen, altered_data="; ".join(alterations))

    def _single(self, case: Case) -> Observation:
        theta, names = self._call_fit(TRAIN, results.single_fit, case, case.target(0))
        return Observation({"theta": theta[np.newaxis]}, names=names)

    def _whole(self, case: Case) -> Observation:
        result = self._call_fit(ONE_VS_ALL, lambda result: result, case, np.asarray(case.y))
        # R's OneVsAllFunction calls its TrainLogisticReg, but a port's need not.
        alone = self._single(case).values["theta"][0] if TRAIN in self.port.functions else None
        fit = results.WholeFit(case)
        self._read(ONE_VS_ALL, lambda result: fit.read(result, alone), result)
        rows, classes = fit.values["theta"], fit.values.get("classes", [])
        if fit.expected[0] in classes[: len(rows)]:
            rows = rows[[classes.index(fit.expected[0])]]
        if alone is not None and any(np.array_equal(alone, row, equal_nan=True) for row in rows):
            alone = None
        return Observation(fit.values, names=fit.names, notes=tuple(fit.notes), single_theta=alone)

    def _call_directly(
        self, name: str, read: Callable[[Any], Read], case: Case, y: Floats, theta: Floats
    ) -> Read:
        self.port.set_m(len(case.X))
        return self._read(name, read, self._call(name, case, X=case.design, y=y, Theta=theta))

    def _call_fit(self, name: str, read: Callable[[Any], Read], case: Case, y: Any) -> Read:
        self.port.set_m(2 * len(case.X) + 3)  # a fit must not rely on what another left behind
        return self._read(name, read, self._call(name, case, X=_features(case), y=y))

    def _call(self, name: str, case: Case, **arrays: Any) -> Any:
        if name not in self.port.functions:
            raise Failure(f"it has no {name}")
        function = self.port.functions[name]
        copies = {role: array.copy() for role, array in arrays.items()}
        try:
            result = function(**copies, Lambda=case.Lambda, m=len(case.X))
        except BaseException as error:
            reason = failures.of_exception(error, self.port.path.parent)
            raise Failure(f"{function.name} ended with {reason}") from error
        for role, array in arrays.items():
            if not _is_unchanged(copies[role], array):
                own = function.arguments.get(role, role)
                raise _ChangedInPlace(f"{function.name} changes its argument {own} in place")
        return result

    def _read(self, name: str, read: Callable[[Any], Read], result: Any) -> Read:
        try:
            return read(result)
        except Exception as error:  # a result can be any object at all
            reason = str(error)
            if not isinstance(error, Failure):
                reason = failures.of_exception(error, self.port.path.parent)
                reason = f"reading its result ended with {reason}"
            raise Failure(f"{self.port.functions[name].name}: {reason}") from None


def _features(case: Case) -> Any:
    if case.form == "data frame":
        return case.framed_X
    return case.typed_X[:, 0] if case.form == "vector" else case.typed_X


def _is_unchanged(copy: Any, original: Any) -> bool:
    if isinstance(original, pd.DataFrame):
        return bool(original.equals(copy))
    # A mere change of shape leaves the caller's numbers as they were, but not the caller's array.
    return bool(copy.shape == original.shape and copy.tobytes() == original.tobytes())
