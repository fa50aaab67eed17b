"""A whole analysis in one call: model.matrix, scale and the fit."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from rlogreg.errors import InputError
from rlogreg.faces.r_functions import announce
from rlogreg.faces.result import OneVsAllFit
from rlogreg.model import alignment
from rlogreg.model.analysis import preparing
from rlogreg.model.optim_call import OptimCall
from rlogreg.numerics.arithmetic import builds


def fit(
    formula: str,
    data: Any,
    Lambda: float = 1,
    *,
    scale: bool = False,
    positive: Any = None,
    solver: str = "r",
    verbose: bool = False,
    method: str = "BFGS",
    control: Mapping[str, Any] | None = None,
    start: Any = None,
    gradient: bool = True,
    arithmetic: str = "reference",
) -> OneVsAllFit:
    """Fit the columns of an R formula, as OneVsAllFunction fits model.matrix(formula)[, -1].

    Parameters
    ----------
    formula : str
        Such as "low ~ age + factor(race) * smoke". It is read as data and never run.
    data : DataFrame, Table or dict
        Incomplete rows are dropped, as by na.omit, and a warning says how many.
    Lambda : float, default=1
        The penalty, 0 or more. The intercept is not penalised.
    scale : bool, default=False
        Apply R's scale() to every column of the model matrix. Theta is then in those units.
    positive : label, optional
        Fit only this class against the rest, as TrainLogisticReg does. It is predicted where its
        probability is 0.5 or more.
    solver : {"r", "converged"}, default="r"
        "r" gives R's bits, and warns if they are short of the optimum. "converged" gives the
        optimum.
    verbose : bool, default=False
        Print each fit's final cost as R does.
    method : {"BFGS", "Nelder-Mead"}, default="BFGS"
        The method in your script's call of optim. If that call names none, it is Nelder-Mead.
    control : mapping, optional
        The `control` of that call, such as {"maxit": 400}.
    start : float or array of shape (1 + features,), optional
        Its `par`: one value for all coefficients, or one for each. The default is zeros.
    gradient : bool, default=True
        False if that call passes no gradient, so that BFGS uses central differences.
    arithmetic : {"reference", "openblas", "arm64"}, default="reference"
        The build of R whose bits to give. `rlogreg doctor` names that of yours.

    Returns
    -------
    OneVsAllFit
        It keeps the formula, the levels, the centres and the scales, and so predicts raw rows.
    """
    if not isinstance(scale, bool | np.bool_):
        raise InputError(f"scale must be True or False, not {scale!r:.60}")
    call, build = OptimCall.of(method, control, start, gradient), builds.named(arithmetic)
    prepared = preparing.by_formula(formula, data, build)
    alignment.check_start_order(prepared.X, start)
    prepared = prepared.scaled(build) if scale else prepared
    model = prepared.train(Lambda, solver, call, positive, arithmetic=build)
    announce(model.outcomes or (), model.classes, call, build, verbose)
    return OneVsAllFit(model)
