"""R's model.matrix."""

from __future__ import annotations

from typing import Any

import pandas as pd

from rlogreg.model.analysis.preparing import warn_of_dropped
from rlogreg.numerics.arithmetic import builds
from rlogreg.rlang.formulas.design import Design
from rlogreg.rlang.formulas.vectors import as_frame


def model_matrix(formula: str, data: Any, *, arithmetic: str = "reference") -> pd.DataFrame:
    """Build the columns of R's `model.matrix(formula, data)`, with its names, order and bits.

    Incomplete rows are dropped, as by `na.omit`, and a warning says how many.

    Parameters
    ----------
    formula : str
        An R formula, such as "~ age + race * smoke". It is read as data and never run. A response
        gets no column, but rows that lack it are dropped.
    data : DataFrame, Table or dict
        A pandas or polars frame, a pyarrow table or a dict of columns. A Categorical keeps its
        levels, and text is sorted as R sorts it in an English locale.
    arithmetic : {"reference", "openblas", "arm64"}, default="reference"
        The build of R to match, in `scale()` and where numbers are read or spelled.

    Returns
    -------
    DataFrame
        Doubles, with "(Intercept)" first unless the formula removes it, and with the index that
        the complete rows have in `data`.
    """
    frame = as_frame(data)
    design, X, _, kept = Design.learn(formula, frame, builds.named(arithmetic), with_ones=True)
    warn_of_dropped(kept)
    names = ["(Intercept)"] * design.has_intercept + list(design.columns)
    return pd.DataFrame(X, frame.index if kept.all() else frame.index[kept], names, copy=False)
