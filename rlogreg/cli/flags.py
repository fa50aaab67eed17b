"""From the library's keywords to the command line's flags, and back."""

import shlex
from typing import Any

from rlogreg.errors import InputError

_LOGICALS = {"TRUE": 1.0, "T": 1.0, "FALSE": 0.0, "F": 0.0}


def as_flag(name: str, value: object) -> str:
    """solver="converged" is --solver converged, and header=False is --no-header."""
    flag = "object" if name == "name" else name.lower().replace("_", "-")
    if value is None or isinstance(value, bool):
        return f"--no-{flag}" if value is False else f"--{flag}"
    word = str(value)
    return f"--{flag} {shlex.quote(word) if word.strip('.,') else repr(word)}"


def optim_keywords(
    method: str, control: list[str] | None, start: str | None, no_gradient: bool
) -> dict[str, Any]:
    settings: dict[str, list[float]] = {}
    for item in control or ():
        key, is_pair, text = (part.strip() for part in item.partition("="))
        if not is_pair:
            raise InputError(f"--control takes KEY=VALUE, such as maxit=400, not {item!r}")
        if key in settings:
            raise InputError(f"--control sets {key} twice; give it only once")
        settings[key] = _numbers(text, f"--control {key}")
    return {
        "method": method,
        "control": settings or None,
        "start": None if start is None else _numbers(start, "--start"),
        "gradient": not no_gradient,
    }


def function_names(pairs: list[str] | None) -> dict[str, str]:
    names: dict[str, str] = {}
    for pair in pairs or ():
        usual, _, own = (part.strip() for part in pair.partition("="))
        if names.setdefault(usual, own) != own:
            raise InputError(f"--r-function names {usual} twice; give it only once")
    return names


def _numbers(text: str, whose: str) -> list[float]:
    try:
        return [_LOGICALS[word] if word in _LOGICALS else float(word) for word in text.split(",")]
    except ValueError:
        raise InputError(f"{whose} takes a number, or several with commas, not {text!r}") from None
