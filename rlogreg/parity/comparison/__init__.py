"""Compare a Python value with an R value: type, shape, names, attributes, then each element."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from rlogreg.parity.comparison.describing import describe, named_lists
from rlogreg.parity.comparison.leeway import Leeway, as_names
from rlogreg.parity.comparison.result import Comparison
from rlogreg.parity.comparison.walk import Walk
from rlogreg.rlang.conversion import is_frame

__all__ = ["Comparison", "assert_parity", "compare"]


def compare(
    python: Any,
    r: Any,
    *,
    rtol: float | Mapping[str, float] = 0.0,
    atol: Any = 0.0,
    nan_equals_na: bool = False,
    keys: str | Sequence[str] | None = None,
    ignore: str | Sequence[str] | None = None,
) -> Comparison:
    """Compare a Python value with an R value: type, shape, names, attributes, then each element.

    NA differs from NaN. An integer against a double, a factor against its labels, and names that
    only one side has are at best equivalent. Any other attribute must match, or be ignored.

    Parameters
    ----------
    python, r : object
        The two values: scalars, arrays, Series or DataFrames, or lists and dictionaries of
        them.
    rtol : float or dict, default=0.0
        The relative tolerance. Numbers must satisfy abs(python - r) <= atol + rtol * abs(r).
        A dictionary gives one for each list element or column that it names; the rest get 0.
    atol : float, array or dict, default=0.0
        The absolute tolerance, for all elements, for each element, or by name as for `rtol`.
    nan_equals_na : bool, default=False
        Whether NaN may stand for NA, and NA for NaN.
    keys : str or list of str, optional
        Columns by which the rows of two data frames are matched, in whatever order they stand.
    ignore : str or list of str, optional
        Attributes that do not matter, such as "names", "levels" or "tsp".

    Returns
    -------
    Comparison
        The verdict, and where the values differ.
    """
    result = Comparison()
    leeway = Leeway(rtol, atol, nan_equals_na, as_names(keys), as_names(ignore))
    ours, theirs = describe(python), describe(r)
    if leeway.names_fields:
        lists = [*named_lists(ours), *named_lists(theirs)]
        leeway.require_use(
            {name for part in lists for name in part.attribute("names")},
            [part.attribute("names") for part in lists if is_frame(part)],
        )
    Walk(result, leeway).values(ours, theirs, "value")
    result.is_identical &= not (result.differences or result.notes)
    return result


def assert_parity(
    python: Any,
    r: Any,
    *,
    rtol: float | Mapping[str, float] = 0.0,
    atol: Any = 0.0,
    nan_equals_na: bool = False,
    keys: str | Sequence[str] | None = None,
    ignore: str | Sequence[str] | None = None,
) -> None:
    """Raise AssertionError unless `compare` finds the two identical or equivalent.

    Parameters
    ----------
    python, r : object
        The two values: scalars, arrays, Series or DataFrames, or lists and dictionaries of
        them.
    rtol : float or dict, default=0.0
        The relative tolerance. Numbers must satisfy abs(python - r) <= atol + rtol * abs(r).
        A dictionary gives one for each list element or column that it names; the rest get 0.
    atol : float, array or dict, default=0.0
        The absolute tolerance, for all elements, for each element, or by name as for `rtol`.
    nan_equals_na : bool, default=False
        Whether NaN may stand for NA, and NA for NaN.
    keys : str or list of str, optional
        Columns by which the rows of two data frames are matched, in whatever order they stand.
    ignore : str or list of str, optional
        Attributes that do not matter, such as "names", "levels" or "tsp".
    """
    __tracebackhide__ = True
    result = compare(
        python, r, rtol=rtol, atol=atol, nan_equals_na=nan_equals_na, keys=keys, ignore=ignore
    )
    if not result:
        raise AssertionError(f"Python and R are {result}")
