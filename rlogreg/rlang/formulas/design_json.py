"""The fields of a design as JSON. Doubles are in hexadecimal, which every reader keeps exactly."""

from __future__ import annotations

import math
from typing import Any

from rlogreg.errors import InputError, listing
from rlogreg.rlang.formulas.vectors import KINDS

_TYPES = {
    "formula": str,
    "columns": list,
    "dot": list,
    "kinds": list,
    "response_variables": list,
    "levels": dict,
    "scalings": dict,
}


def write(fields: dict[str, Any]) -> dict[str, Any]:
    return {
        "formula": fields["formula"],
        "columns": list(fields["columns"]),
        "dot": list(fields["dot"]),
        "kinds": [list(pair) for pair in fields["kinds"]],
        "response_variables": list(fields["response_variables"]),
        "levels": {name: list(levels) for name, levels in fields["levels"]},
        "scalings": {name: [a.hex(), b.hex()] for name, a, b in fields["scalings"]},
    }


def read(stored: Any) -> dict[str, Any]:
    """Checks the form of each field. Whether they agree is for the design to check."""
    if not isinstance(stored, dict) or stored.keys() != _TYPES.keys():
        raise InputError(f"it must have just the entries {listing(_TYPES)}")
    for key, kind in _TYPES.items():
        if not isinstance(stored[key], kind):
            raise InputError(f"{key!r} must be a {kind.__name__}")
    return {
        "formula": stored["formula"],
        "columns": _texts(stored["columns"], "'columns'"),
        "dot": _distinct(stored["dot"], "'dot'"),
        "kinds": tuple(map(_kind, stored["kinds"])),
        "response_variables": _distinct(stored["response_variables"], "'response_variables'"),
        "levels": tuple(sorted(_levels(*entry) for entry in stored["levels"].items())),
        "scalings": tuple(sorted(_scaling(*entry) for entry in stored["scalings"].items())),
    }


def _texts(items: Any, what: str) -> tuple[str, ...]:
    if not (isinstance(items, list) and all(isinstance(item, str) for item in items)):
        raise InputError(f"{what} must be a list of texts")
    return tuple(items)


def _distinct(items: Any, what: str) -> tuple[str, ...]:
    texts = _texts(items, what)
    if len(set(texts)) < len(texts):
        raise InputError(f"{what} must hold nothing twice")
    return texts


def _kind(pair: Any) -> tuple[str, ...]:
    texts = _texts(pair, "each of 'kinds'")
    if len(texts) != 2 or texts[1] not in KINDS:
        raise InputError(f"each of 'kinds' must be a name and one of {listing(KINDS)}")
    return texts


def _levels(name: str, items: Any) -> tuple[str, tuple[str, ...]]:
    levels = _distinct(items, f"the levels of {name!r}")
    if len(levels) < 2:
        raise InputError(f"{name!r} must have two levels or more")
    return name, levels


def _scaling(name: str, pair: Any) -> tuple[str, float, float]:
    try:
        centre, scale = map(float.fromhex, _texts(pair, ""))
    except (ValueError, OverflowError):
        centre = scale = math.nan
    is_as_written = pair == [centre.hex(), scale.hex()]
    if not (is_as_written and math.isfinite(centre) and math.isfinite(scale) and scale):
        raise InputError(f"{name!r} must have a finite centre and scale, in hexadecimal")
    return name, centre, scale
