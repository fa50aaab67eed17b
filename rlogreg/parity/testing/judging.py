"""Whether Python does on one case what R did, and how to show a case where it does not."""

from __future__ import annotations

import contextlib
import re
import textwrap
import traceback
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rlogreg.errors import InputError
from rlogreg.parity.comparison import compare
from rlogreg.parity.comparison.leeway import as_names
from rlogreg.parity.session import RError, RSession
from rlogreg.parity.testing.python_json import decode
from rlogreg.parity.testing.r_json import RJson, decode_r
from rlogreg.rlang.conversion import is_na, to_python

Entry = dict[str, Any]
"""A case and R's answer, as JSON data: its "arguments", a "value" or an "error", and "warnings"."""

_BROKEN_R = re.compile(r"could not find function|object '.*' not found|no package called|quit\(\)")
_ABOUT_THE_CODE = (DeprecationWarning, PendingDeprecationWarning, FutureWarning, ResourceWarning)


def ask(session: RSession, function: str, case: Any) -> Entry:
    try:
        outcome = {"value": RJson().encode(session.call_raw(function, *decode(case)))}
    except RError as error:
        if not session.is_alive:  # a crash or a timeout is no answer
            raise RError(f"{error}\n{show_arguments(case)}") from None
        outcome = {"error": str(error)}
    return {"arguments": case, **outcome, "warnings": list(session.warnings)}


@dataclass
class Judge:
    function: Callable[..., Any]
    compare_options: dict[str, Any]
    compare_warnings: bool

    def __post_init__(self) -> None:
        self._agree_whatever_their_fields(None, None)  # a bad option is refused before any case

    def find_fault(self, entry: Entry) -> str | None:
        """How Python differs from R on this case, if it does."""
        arguments = decode(entry["arguments"])
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            try:
                value = self.function(*arguments)
            except Exception as error:
                if "error" in entry:
                    return _unless_both_refuse(entry["error"], error)
                return f"R gave {show(_r_value(entry))}\nPython failed:\n{_where(error)}"
        if "error" in entry:
            return f"Python gave {show(value)}\n{entry['error']}"
        warned = [str(w.message) for w in caught if not issubclass(w.category, _ABOUT_THE_CODE)]
        if fault := self._compare_values(value, _r_value(entry)):
            return fault
        if self.compare_warnings and bool(warned) != bool(entry["warnings"]):
            side, messages = ("Python", warned) if warned else ("R", entry["warnings"])
            return f"Only {side} warned: {messages[0]}\nTo allow that, give compare_warnings=False."
        return None

    def _compare_values(self, python: Any, r: Any) -> str | None:
        try:
            result = compare(python, r, **self.compare_options)
        except InputError as error:
            with contextlib.suppress(InputError):
                if self._agree_whatever_their_fields(python, r):
                    return None
            verdict = f"The values cannot be compared: {error}"
        else:
            if result:
                return None
            verdict = f"The values are {result}"
        return f"Python gave {show(python)}\nR gave {show(r)}\n{verdict}"

    def _agree_whatever_their_fields(self, python: Any, r: Any) -> bool:
        """`compare` refuses a field that neither value has, but some cases may rightly lack one."""
        options = self.compare_options
        by_field = [given for given in options.values() if isinstance(given, Mapping)]
        names = set(as_names(options["keys"])).union(*by_field)
        with_all_fields = pd.DataFrame(columns=list(names), dtype=float)
        return bool(compare([python, with_all_fields], [r, with_all_fields], **options))


def _unless_both_refuse(in_r: str, in_python: Exception) -> str | None:
    """Code that cannot run is no refusal of the case."""
    if not (_BROKEN_R.search(in_r) or isinstance(in_python, NameError | ImportError)):
        return None
    return f"Both fail, but one of them is broken.\n{in_r}\nPython failed:\n{_where(in_python)}"


def _r_value(entry: Entry) -> Any:
    return to_python(decode_r(entry["value"]))


def _where(error: Exception) -> str:
    """The traceback from the user's function down."""
    frames = error.__traceback__ and error.__traceback__.tb_next
    return "".join(traceback.format_exception(type(error), error, frames)).rstrip()


def show_arguments(case: Any) -> str:
    return "\n".join(f"Argument {k}: {show(value)}" for k, value in enumerate(decode(case), 1))


def show(value: Any) -> str:
    """With all the digits of each number, and NA apart from NaN."""
    if isinstance(value, pd.Series | pd.DataFrame):
        table = value.astype(object).map(_show_item).to_string(max_rows=40)
        return "\n" + textwrap.indent(table, "  ")
    with np.printoptions(formatter={"float_kind": _show_item}):
        return _show_item(value).replace("\n", "\n  ")


def _show_item(item: Any) -> str:
    if isinstance(item, float | np.floating):
        return "NA" if is_na(item) else repr(float(item))
    return repr(item)
