"""Find a port's functions and their arguments, by the names that the original gives them."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Mapping
from inspect import Parameter
from typing import Any

from rlogreg.auditing.sides.observation import FUNCTIONS
from rlogreg.auditing.sides.team_port.failures import Unloadable
from rlogreg.errors import listing

COST, GRADIENT, TRAIN, ONE_VS_ALL = FUNCTIONS
_ROLES = {
    COST: ("X", "y", "Theta", "Lambda"),
    GRADIENT: ("X", "y", "Theta", "Lambda"),
    TRAIN: ("X", "y", "Lambda"),
    ONE_VS_ALL: ("X", "y", "Lambda"),
}
# Python keeps the word lambda for itself.
_FOR_LAMBDA = ("lam", "lamb", "lambd", "lamda", "lmbda", "lmbd", "lmda", "lmb", "lbd", "λ")
_FOR_LAMBDA_TOO = ("reg", "l2", "regularization", "regularisation", "regparam")
_LIKE_A_FIT = re.compile(r"train|fit|vs_?(all|rest)|^ov[ar]", re.IGNORECASE)


def plain(name: str) -> str:
    return name.replace("_", "").casefold()


class Function:
    """One of the four, which is called with the original's names for its arguments."""

    def __init__(self, usual_name: str, name: str, code: Callable[..., Any]) -> None:
        self.name, self.code = name, code
        self._roles = _ROLES[usual_name]
        try:
            self._parameters = list(inspect.signature(code).parameters.values())
        except ValueError:  # compiled code need not tell
            self._parameters = [Parameter("arguments", Parameter.VAR_POSITIONAL)]
        self.arguments = self._matched()
        """Its own name for each of the original's."""

    def __call__(self, **given: Any) -> Any:
        own = {name: given[role] for role, name in self.arguments.items()}
        left = {role: given[role] for role in self._roles if role not in self.arguments}
        kinds = {parameter.kind for parameter in self._parameters}
        takes_more = Parameter.VAR_POSITIONAL in kinds
        in_order = [
            own.pop(each.name, each.default)
            for each in self._parameters
            if each.kind is each.POSITIONAL_ONLY
            or (takes_more and each.kind is each.POSITIONAL_OR_KEYWORD)
        ]
        if takes_more:
            return self.code(*in_order, *left.values(), **own)
        return self.code(*in_order, **own, **(left if Parameter.VAR_KEYWORD in kinds else {}))

    def _matched(self) -> dict[str, str]:
        free = [p for p in self._parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
        found: dict[str, str] = {}
        for fits in (str.__eq__, _is_spelling_of, _is_word_for):
            for role in (*self._roles, "m"):
                match = next((each for each in free if fits(each.name, role)), None)
                if match and role not in found:
                    found[role] = match.name
                    free.remove(match)
        free.sort(key=lambda each: each.default is not each.empty)
        for role in self._roles:
            if role not in found and free:
                found[role] = free.pop(0).name
        if needed := [each.name for each in free if each.default is each.empty]:
            raise Unloadable(
                f"{self.name} needs a value for {listing(needed)}, but the audit has only "
                f"{', '.join(self._roles)} and m; give it a default"
            )
        return found


def _is_spelling_of(name: str, role: str) -> bool:
    return plain(name) == plain(role)


def _is_word_for(name: str, role: str) -> bool:
    word = plain(name)
    if role == "Lambda":
        return "lambda" in word or word in _FOR_LAMBDA or word in _FOR_LAMBDA_TOO
    return role == "Theta" and "theta" in word


def find(namespace: Mapping[str, Any], renamed: Mapping[str, str]) -> dict[str, Function]:
    """By their usual names, those that are there."""
    callables = [name for name, value in namespace.items() if callable(value)]
    found = {}
    for usual in FUNCTIONS:
        names = _spellings(usual, callables) or _spellings(renamed.get(usual, usual), callables)
        if len({id(namespace[name]) for name in names}) > 1:
            raise Unloadable(f"{listing(names)} could each be {usual}; give one that very name")
        if names:
            found[usual] = Function(usual, names[0], namespace[names[0]])
    if not found:
        raise Unloadable(
            f"it has none of the functions {', '.join(FUNCTIONS)}; give yours these names too, "
            "as in CostFunction = my_cost"
        )
    return found


def doubts(source: str, found: Mapping[str, Function]) -> tuple[str, ...]:
    """A pass must not rest on overlooking the fit."""
    if TRAIN in found and ONE_VS_ALL in found:
        return ()
    claimed = {each.name for each in found.values()}
    unused = [
        name
        for name in re.findall(r"(?m)^def (\w+)", source)
        if _LIKE_A_FIT.search(name) and name not in claimed and source.count(f"{name}(") == 1
    ]
    return tuple(
        f"The port's {name} may be a fit that the audit did not find. If so, use its usual name."
        for name in unused
    )


def _spellings(wanted: str, names: list[str]) -> list[str]:
    if wanted in names:
        return [wanted]
    alike = [name for name in names if plain(name) == plain(wanted)]
    # A private _cost_function often stands behind a public cost_function.
    return [name for name in alike if not name.startswith("_")] or alike
