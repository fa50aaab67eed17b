"""A TOML file with an audit's options and a team's criteria."""

from __future__ import annotations

import difflib
import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from rlogreg.auditing.judging.criteria import DEFAULT_CRITERIA, Criteria, Waiver
from rlogreg.auditing.judging.tolerances import Tolerances
from rlogreg.auditing.judging.verdicts import DIFFERENT, PASSING, VERDICTS
from rlogreg.auditing.sides.observation import QUANTITIES
from rlogreg.errors import InputError, listing
from rlogreg.numerics.arithmetic import builds

_NUMBER = int, float
_FILES = ("data", "r-script", "port", "against", "record", "recorded", "baseline", "out")
_OPTIONS: dict[str, tuple[type, ...]] = {  # named as on the command line
    **dict.fromkeys(
        (*_FILES, "target", "formula", "method", "decimal", "encoding", "object"), (str,)
    ),
    "arithmetic": (str,),
    **dict.fromkeys(("scale", "gradient", "header", "public-data"), (bool,)),
    **dict.fromkeys(("lambda", "timeout"), _NUMBER),
    **dict.fromkeys(("examples", "seed"), (int,)),
    **dict.fromkeys(("features", "drop"), (list,)),
    **dict.fromkeys(("control", "r-function"), (dict,)),
    "positive": (str, bool, *_NUMBER),
    "start": (*_NUMBER, list),
}
_CRITERIA: dict[str, tuple[type, ...]] = {
    "accept": (list,),
    "tolerances": (dict,),
    "waivers": (list,),
}
_KEYWORDS = {"lambda": "Lambda", "object": "name"}
_TYPE_NAMES = {
    str: "text in quotes",
    bool: "true or false",
    int: "a whole number",
    float: "a fraction",
    list: "a list",
    dict: "a table",
}
_SUBJECTS = ("quantity", "error", "lines")
_LEAST_QUOTED = 8
_LINES = re.compile(r".+:[0-9]+(-[0-9]+)?")


class Config(NamedTuple):
    options: dict[str, Any]
    """As keywords of `audit`."""
    criteria: Criteria


def read_config(path: Path | None) -> Config:
    if path is None:
        return Config({}, DEFAULT_CRITERIA)
    if not path.is_file():
        raise InputError(f"there is no config file {path}")
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        _check_table(table, {**_OPTIONS, **_CRITERIA})
        criteria = Criteria(
            _tolerances(table.pop("tolerances", {})),
            _accepted(table.pop("accept", PASSING)),
            tuple(_waiver(n, each) for n, each in enumerate(table.pop("waivers", ()), 1)),
        )
        if "arithmetic" in table:
            table["arithmetic"] = _seen_from(path.parent, table["arithmetic"])
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None
    options = {
        _KEYWORDS.get(key, key.replace("-", "_")): path.parent / value if key in _FILES else value
        for key, value in table.items()
    }
    return Config(options, criteria)


def _seen_from(folder: Path, text: str) -> str:
    """An arithmetic's library is found as the other files are."""
    arithmetic = builds.named(text)
    if (blas := arithmetic.blas) is None or blas.library is None:
        return text
    return str(arithmetic._replace(blas=blas._replace(library=str(folder / blas.library))))


def _check_table(
    table: dict[str, Any], types: dict[str, tuple[type, ...]], where: str = ""
) -> None:
    for key, value in table.items():
        _check_choice(key, types, f"setting{where}")
        if type(value) not in types[key]:
            wanted = " or ".join(_TYPE_NAMES[each] for each in types[key])
            raise InputError(f"{key}{where} must be {wanted}, not {value!r:.60}")
        if key in ("features", "drop") and not all(isinstance(name, str) for name in value):
            raise InputError(f"{key} must list the names of columns, each in quotes")


def _check_choice(word: Any, choices: Iterable[str], what: str) -> None:
    if word not in (choices := list(choices)):
        near = difflib.get_close_matches(str(word), choices, 1)
        advice = f"did you mean {near[0]!r}?" if near else f"choose from {listing(choices, 30)}"
        raise InputError(f"{word!r:.60} is no {what}; {advice}")


def _tolerances(table: dict[str, Any]) -> Tolerances:
    _check_table(table, dict.fromkeys(Tolerances._fields, _NUMBER), " in [tolerances]")
    for name, value in table.items():
        if not 0 <= value < 1:
            raise InputError(f"the tolerance {name} must be from 0 to below 1, not {value}")
    return Tolerances(**{name: float(value) for name, value in table.items()})


def _accepted(verdicts: Iterable[Any]) -> tuple[str, ...]:
    for verdict in verdicts:
        _check_choice(verdict, VERDICTS, "verdict")
    if not verdicts:
        raise InputError("accept must list at least one verdict")
    if DIFFERENT in verdicts:
        raise InputError(
            "an audit that accepts 'different' cannot fail; waive the one difference that you know"
        )
    return tuple(verdict for verdict in VERDICTS if verdict in verdicts)


def _waiver(number: int, table: Any) -> Waiver:
    if not isinstance(table, dict):
        raise InputError("each waiver must be a table that begins with [[waivers]]")
    _check_table(table, dict.fromkeys((*_SUBJECTS, "reason"), (str,)), f" in waiver {number}")
    if not table.get("reason", "").strip():
        raise InputError(f"waiver {number} has no reason")
    kinds: list[Any] = [kind for kind in _SUBJECTS if table.get(kind, "").strip()]
    if len(kinds) != 1:
        raise InputError(f"waiver {number} must have exactly one of {listing(_SUBJECTS)}")
    waiver = Waiver(kinds[0], table[kinds[0]], table["reason"])
    if waiver.kind == "quantity":
        _check_choice(waiver.subject, QUANTITIES, "quantity")
    if waiver.kind == "error" and len(waiver.subject.strip()) < _LEAST_QUOTED:
        raise InputError(
            f"waiver {number} could match any error; quote {_LEAST_QUOTED} characters or more"
        )
    if waiver.kind == "lines" and not _LINES.fullmatch(waiver.subject):
        raise InputError(f'the lines of waiver {number} must be written as in "model.R:12-14"')
    return waiver
