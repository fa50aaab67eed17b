"""The table of summary(glm), with odds ratios."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.errors import InputError, listing, option
from rlogreg.model import labels
from rlogreg.model.fitted import Model
from rlogreg.model.outcome import WITHOUT_MINIMUM, Stop

if TYPE_CHECKING:
    import pandas as pd

_LEVEL = 0.95
COLUMNS = ["Estimate", "Std. Error", "z value", "Pr(>|z|)", "Odds ratio", "2.5 %", "97.5 %"]


def table(model: Model, minimum_exists: Sequence[bool] | None) -> tuple[pd.DataFrame, list[str]]:
    """The table, and what its reader must be warned of."""
    import pandas as pd

    values, notes = numbers(model, minimum_exists)
    index = pd.Index(model.coefficient_names, object)
    if len(model.theta) > 1:
        classes = pd.Index(model.classes, object).repeat(len(index))
        index = pd.MultiIndex.from_arrays([classes, np.tile(index, len(model.theta))])
    return pd.DataFrame(values, index, COLUMNS), notes


def numbers(model: Model, minimum_exists: Sequence[bool] | None) -> tuple[Floats, list[str]]:
    """The same without names: a row for each coefficient of each fit."""
    if model.Lambda:
        raise InputError(
            f"standard errors need {option('Lambda', 0)}, but Lambda is {model.Lambda:g}. A "
            "penalty pulls the estimates towards 0, so the usual errors and p-values would be wrong"
        )
    if model.standard_errors is None or model.outcomes is None:
        raise InputError("this model was saved without its standard errors; fit it again")
    names = np.array(labels.spell(model.fitted_classes), object)
    stops = [outcome.stop for outcome in model.outcomes]
    has_minimum = np.array([stop not in WITHOUT_MINIMUM for stop in stops])
    has_minimum &= True if minimum_exists is None else np.array(minimum_exists)
    no_minimum = (
        f"for {listing(names[~has_minimum])} no minimum exists, because some or all rows can be "
        "separated from the others. The estimates are arbitrary, and have no standard errors"
    )
    if not has_minimum.any():
        raise InputError(no_minimum)

    errors = np.where(has_minimum[:, np.newaxis], model.standard_errors, np.nan)
    notes = [] if has_minimum.all() else [no_minimum]
    is_open = np.isnan(errors[has_minimum]).any(axis=0)
    if is_open.any():
        notes.append(
            f"the rows do not determine {listing(np.array(model.coefficient_names)[is_open])}, "
            "which are collinear or empty, so these have no standard errors"
        )
    if (is_short := has_minimum & np.array([stop is not Stop.CONVERGED for stop in stops])).any():
        remedy = f"; for glm's table use {option('solver', 'converged')}"
        notes.append(
            f"the fit of {listing(names[is_short])} did not converge, and the table is that of "
            f"where it stopped{'' if model.fitted_by.seeks_optimum else remedy}"
        )
    return _columns(model.theta.ravel(), errors.ravel()), notes


def _columns(estimates: Floats, errors: Floats) -> Floats:
    from statistics import NormalDist

    with np.errstate(all="ignore"):
        z = estimates / errors
        p = [math.erfc(abs(value) / math.sqrt(2)) for value in z]
        reach = NormalDist().inv_cdf((1 + _LEVEL) / 2) * errors
        odds = np.exp([estimates, estimates - reach, estimates + reach])
    return np.column_stack([estimates, errors, z, p, *odds])
