"""A failing case as an R script and a Python script, each of which shows the failure alone."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Any

import numpy as np

from rlogreg.auditing.judging.trial import Trial
from rlogreg.model.optim_call import OptimCall

_R = """\
# R and rlogreg differ in {quantity} on this input. Run with Rscript; it fails while they do.

# ---- The script that was judged ----
{script}
# ---- The input, with exact numbers ----
X <- matrix({X}, nrow = {rows}, byrow = TRUE)
y <- {y}
Lambda <- {Lambda}
Theta <- {probe}
from_python <- {expected}

runs <- list()
{optim}
target <- {target}
m <- nrow(X)
cost <- CostFunction(cbind(1, X), target, Theta, Lambda)
gradient <- GradFunction(cbind(1, X), target, Theta, Lambda)
m <- 2 * nrow(X) + 3  # left behind by some other fit
printed <- capture.output(fit <- {fit}(X, y, Lambda))

from_r <- {result}
if (is.numeric(from_r)) from_r <- replace(as.double(from_r), is.na(from_r), NaN)
print(list(R = from_r, Python = from_python), digits = 17)
if (!identical(from_r, from_python)) stop("R and Python differ in {quantity}")
"""
_OWN_CALL = "optim <- function(...) runs[[length(runs) + 1]] <<- stats::optim(...)"
_IMPOSED_CALL = """\
# The settings that the audit put into the script's call.
optim <- function(par, fn, gr, ..., method) runs[[length(runs) + 1]] <<- stats::optim(
  rep_len({start}, length(par)), fn, {gr}, ..., method = {method}, control = list({control})
)"""
_PYTHON = '''\
"""R and rlogreg differ in {quantity} on this input. This script fails while they do."""

import numpy as np
from numpy import inf, nan  # noqa: F401

from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.sides.port_side import PortSide
from rlogreg.model.optim_call import OptimCall
from rlogreg.parity import assert_parity

X = np.array({X})
y = np.array({y}, dtype={dtype})
Lambda = {Lambda}
Theta = np.array({probe})
call = {call!r}
from_r = {expected}

# Calls CostFunction and GradFunction at Theta, then fits as {fit} does.
seen = PortSide().observe(Case(X, y, Lambda, Theta, is_one_vs_all={is_one_vs_all}, call=call))
print(seen.error or seen.values)
assert_parity(np.ravel(seen.values.get({quantity!r}, [])).tolist(), from_r)
'''
_R_RESULTS = {  # each flattened row by row
    "cost": "cost",
    "gradient": "gradient",
    "classes": "rownames(fit$Theta)",
    "theta": "if (is.list(fit)) t(fit$Theta) else fit",
    "value": 'unlist(lapply(runs, `[[`, "value"))',
    "counts": 'unlist(lapply(runs, `[[`, "counts"))',
    "code": 'unlist(lapply(runs, `[[`, "convergence"))',
    "probabilities": 't(fit$Predict[names(fit$Predict) != "Final"])',
    "Final": "fit$Predict$Final",
    "J line": "printed[startsWith(printed, '[1] \"J ')]",
}


def write(trial: Trial, quantity: str, script: Path, is_imposed: bool) -> dict[str, str]:
    """The two scripts, by file name."""
    case = trial.case
    y = np.asarray(case.y)
    ours, theirs = (
        np.asarray(side.values.get(quantity, []), object).ravel().tolist()
        for side in (trial.ours, trial.theirs)
    )
    shared = {
        "quantity": quantity,
        "fit": "OneVsAllFunction" if case.is_one_vs_all else "TrainLogisticReg",
    }
    r_labels = _r_vector(y.tolist())
    in_r = _R.format(
        script=script.read_text(encoding="utf-8-sig", errors="surrogateescape"),
        X=_r_vector(case.X.ravel().tolist()),
        rows=len(case.X),
        y=f"factor({r_labels}, {_r_vector(list(case.y.categories))})"
        if hasattr(case.y, "categories")
        else r_labels,
        Lambda=_r_literal(case.Lambda),
        probe=_r_vector(case.probe.tolist()),
        expected=_r_vector(ours),
        target="as.double(y == y[1])" if case.is_one_vs_all else "y",
        optim=_imposed(case.call) if is_imposed else _OWN_CALL,
        result=_R_RESULTS[quantity],
        **shared,
    )
    in_python = _PYTHON.format(
        X=case.X.tolist(),
        y=ascii(y.tolist()),
        dtype="object" if y.dtype == object else None,
        Lambda=case.Lambda,
        probe=case.probe.tolist(),
        call=case.call,
        expected=ascii(theirs),
        is_one_vs_all=case.is_one_vs_all,
        **shared,
    )
    stem = f"failure-{quantity.replace(' ', '-')}"
    return {f"{stem}.R": in_r, f"{stem}.py": in_python}


def _imposed(call: OptimCall) -> str:
    def numbers(setting: Any) -> str:
        return _r_vector(np.ravel(setting).tolist())

    return _IMPOSED_CALL.format(
        start=numbers(0.0 if call.start is None else call.start),
        gr="gr" if call.gradient else "NULL",
        method=_r_literal(call.method),
        control=", ".join(f"{name} = {numbers(value)}" for name, value in call.control.items()),
    )


def _r_vector(items: list[Any]) -> str:
    lines = (
        ", ".join(map(_r_literal, items[start : start + 4])) for start in range(0, len(items), 4)
    )
    return "c(" + ",\n  ".join(lines) + ")"


def _r_literal(item: Any) -> str:
    if isinstance(item, str):  # all but letters and digits is escaped, so text stays text
        return (
            '"'
            + "".join(
                c if c.isascii() and (c.isalnum() or c in " .-") else f"\\U{{{ord(c):x}}}"
                for c in item
            )
            + '"'
        )
    if isinstance(item, bool):
        return str(item).upper()
    if isinstance(item, int):
        return f"{item}L"
    if not math.isfinite(item):
        return "NaN" if math.isnan(item) else "Inf" if item > 0 else "-Inf"
    if 0 < abs(item) < 1e-290:  # R's reader underflows on the way to these
        return f"{(item * 2.0**200).hex()} / 2^200"
    return f"{item:.0f}" if item.is_integer() and abs(item) < 1e15 else str(item.hex())
