"""R's scale(), and results that remember their centres and scales."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from rlogreg.arrays import Floats
from rlogreg.errors import InputError, listing
from rlogreg.model.alignment import column_names, is_frame
from rlogreg.model.inputs import as_matrix, as_vector, row_index
from rlogreg.numerics.arithmetic import builds
from rlogreg.rlang.scaling import column_means, scales_about

_ROUNDING = 1e-9  # a scale below this share of its centre may be nothing but rounding


class _Scaled:
    """Whatever is derived from a result may hold other columns or values, so it remembers none."""

    _applied: dict[str, Any] | None = None

    @property
    def center(self) -> Any:
        """What was subtracted from each column."""
        return self._recall("center")

    @property
    def scale(self) -> Any:
        """What each column was then divided by."""
        return self._recall("scale")

    def _recall(self, name: str) -> Any:
        if self._applied is None:
            raise AttributeError(
                f"a slice or a copy has no {name}; take it from what rlogreg.scale returned"
            )
        return self._applied[name].copy()


class ScaledArray(_Scaled, np.ndarray[Any, Any]):
    """An array with `center` and `scale`."""

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if array.ndim == 0 else array  # arithmetic gives plain arrays

    def __reduce_ex__(self, protocol: Any) -> Any:
        return _scaled_array, (np.asarray(self), self._applied)


def _scaled_array(values: Floats, applied: dict[str, Any] | None) -> ScaledArray:
    result = values.view(ScaledArray)
    result._applied = applied
    return result


class ScaledFrame(_Scaled, pd.DataFrame):
    """A data frame with `center` and `scale`. Its slices and copies are plain data frames."""

    _metadata = ["_applied"]  # noqa: RUF012


def scale(
    X: Any, center: Any = True, scale: Any = True, *, arithmetic: str = "reference"
) -> ScaledArray | ScaledFrame:
    """Centre and scale each column as R's scale does, with R's bits.

    Parameters
    ----------
    X : array or data frame of shape (m, n)
        A vector is one column. Missing values are skipped, and stay missing.
    center : bool or n numbers, default=True
        What to subtract. True stands for each column's mean. A Series or a dict is matched to the
        columns of a data frame by name.
    scale : bool or n numbers, default=True
        What to divide by, given in the same way. True stands for sqrt(sum(x**2) / (m - 1)) of each
        column after centring, which is the standard deviation if `center` is True.
    arithmetic : {"reference", "openblas", "arm64"}, default="reference"
        The build of R to match. On "arm64", the sums are taken with more bits.

    Returns
    -------
    array or DataFrame of shape (m, n)
        A DataFrame, with the same names and index, if X is a data frame or a Series. Its attributes
        `center` and `scale` hold the numbers used, to be passed on for new rows. As in R, a slice
        does not have them.
    """
    build = builds.named(arithmetic)
    if isinstance(X, pd.Series):
        X = X.to_frame()
    matrix = as_matrix(X)
    names = X.columns if is_frame(X) else column_names(X)
    columns = None if names is None else pd.Index(names)
    count = matrix.shape[1]
    values = np.array(matrix, order="F")  # the sums run down the columns
    if _is_flag(center):
        centres = column_means(values, build) if center else np.zeros(count)
    else:
        centres = _per_column(center, "center", count, columns)
    if _is_flag(scale):
        scales = scales_about(values, centres, build) if scale else np.ones(count)
    else:
        scales = _per_column(scale, "scale", count, columns)
    with np.errstate(all="ignore"):
        values -= centres
        values /= scales
    _warn_of_lost_columns(matrix, centres, scales, columns, are_measured=_is_flag(scale) and scale)

    if columns is None:
        return _scaled_array(values, {"center": centres, "scale": scales})
    frame = ScaledFrame(values, row_index(X), columns, copy=False)
    frame._applied = {"center": pd.Series(centres, columns), "scale": pd.Series(scales, columns)}
    return frame


def _is_flag(value: Any) -> bool:
    return isinstance(value, bool | np.bool_)


def _per_column(given: Any, name: str, count: int, columns: pd.Index | None) -> Floats:
    if isinstance(given, Mapping):
        if columns is None:
            raise InputError(f"{name} is given by name, but X has no column names")
        given = pd.Series(given)
    if isinstance(given, pd.Series) and columns is not None and not given.index.equals(columns):
        given = _by_name(given, name, columns)
    numbers = as_vector(given, name)
    wanted = f"{name} must be True, False or one number for each column of X"
    if given is None or np.asarray(given).dtype == bool:
        raise InputError(f"{wanted}, not {given!r:.60}")
    if len(numbers) != count:
        raise InputError(f"{wanted}, which has {count:,}, but it holds {len(numbers):,}")
    return numbers.copy()


def _by_name(given: pd.Series, name: str, columns: pd.Index) -> pd.Series:
    if given.index.has_duplicates:
        repeated = given.index[given.index.duplicated()].unique()
        raise InputError(f"{name} has more than one value for {listing(repeated)}")
    if absent := [column for column in columns if column not in given.index]:
        raise InputError(
            f"{name} has no value for {listing(absent)}; its names are {listing(given.index)}"
        )
    return given.reindex(columns)


def _warn_of_lost_columns(
    X: Floats, centres: Floats, scales: Floats, columns: pd.Index | None, *, are_measured: bool
) -> None:
    """R is silent about these, and the fit that follows then fails or misleads."""
    noise = _ROUNDING * np.abs(centres) if are_measured else 0
    is_usual = np.isfinite(centres) & np.isfinite(scales) & (np.abs(scales) > noise)
    lost: dict[str, list[Any]] = {}
    for j in np.flatnonzero(~is_usual):
        if reason := _why_lost(X[:, j], centres[j], scales[j]):
            lost.setdefault(reason, []).append(j + 1 if columns is None else columns[j])
    for reason, names in lost.items():
        which = f"column{'s' * (len(names) > 1)} {listing(names)}"
        warnings.warn(f"scale() cannot standardise {which}: {reason}", RuntimeWarning, stacklevel=3)


def _why_lost(column: Floats, centre: float, scale: float) -> str | None:
    present = column[~np.isnan(column)]
    if len(present) == 0:
        return None
    if not (np.isfinite(centre) and np.isfinite(scale)):
        cause = "a value is infinite, so " if np.isinf(present).any() else ""
        return f"{cause}the centre or the scale is not finite, and the result is NaN, infinite or 0"
    if scale == 0 and (present != centre).any():
        return "the scale is 0, so the result is infinite or NaN, as in R"
    if scale == 0 and len(present) == 1:
        return (
            "one value has no spread, so the result is NaN, as in R. For new rows, pass the "
            "center and scale of the training rows"
        )
    if scale == 0:
        return "all values are the same, so the result is 0 / 0, which is NaN, as in R"
    if (present == present[0]).all():
        return "all values are the same, so the result is only the rounding error of the centre"
    return None
