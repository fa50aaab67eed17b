"""Read and set the R attributes of a Python value."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from rlogreg.errors import InputError
from rlogreg.rlang.conversion.decoding import to_python
from rlogreg.rlang.conversion.encoding import from_python
from rlogreg.rlang.values import VECTORS


def attributes(value: Any) -> dict[str, Any]:
    """The attributes that a value has in R.

    Parameters
    ----------
    value : object
        A value from R, or one that could be sent to R.

    Returns
    -------
    dict
        Each attribute by its name, such as "tsp" or "scaled:center", converted to Python.
    """
    return {name: to_python(part) for name, part in from_python(value).attributes.items()}


def with_attributes(value: Any, attributes: Mapping[str, Any]) -> Any:
    """A value with more R attributes, as R's structure() makes one.

    Parameters
    ----------
    value : object
        A scalar, an array, a Series, a DataFrame, a list or a dictionary. It is left as it is.
    attributes : dict
        The attributes to set, by name. None removes one.

    Returns
    -------
    object
        What R would return for a value with these attributes.
    """
    found = from_python(value)
    if found.kind not in VECTORS:
        raise InputError(f"cannot set attributes on {value!r:.60}")
    given = found.attributes | {name: from_python(part) for name, part in attributes.items()}
    kept = {name: part for name, part in given.items() if part.kind != "NULL"}
    names = kept.get("names")
    if names is not None and (names.kind != "character" or len(names.data) != len(found.data)):
        raise InputError(f"names must be {len(found.data)} strings, one for each element")
    data = list(found.data) if found.kind in ("list", "character") else found.data.copy()
    return to_python(found._replace(data=data, attributes=kept))
