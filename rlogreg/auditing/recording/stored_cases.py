"""A case as R's plain data, from which it comes back with the same types and bits."""

from __future__ import annotations

import json
from typing import Any

import numpy as np
import pandas as pd

from rlogreg.auditing.cases.case import Case
from rlogreg.rlang.values import RValue, characters

_PLAIN_FIELDS = (
    "is_one_vs_all",
    "kinds",
    "features",
    "storage",
    "form",
    "is_fitted",
    "direct_calls",
)


def stored(case: Case) -> RValue:
    described: dict[str, Any] = {name: getattr(case, name) for name in _PLAIN_FIELDS}
    y = case.y
    if isinstance(y, pd.Categorical):
        described["y"] = {"levels": y.categories.tolist(), "ordered": bool(y.ordered)}
        y = y.codes
    elif y.dtype != np.float64:
        y, levels = pd.factorize(y)
        described["y"] = {"levels": levels.tolist(), "dtype": case.y.dtype.str}
    numbers = case.X.ravel(order="F"), y, case.probe, [case.Lambda]
    vectors = [RValue("double", np.asarray(each, np.float64), {}) for each in numbers]
    return RValue("list", [characters([json.dumps(described)]), *vectors], {})


def restored(value: RValue) -> Case:
    text, X, y, probe, Lambda = (part.data for part in value.data)
    described = json.loads(text[0])
    if labels := described.pop("y", None):
        codes, levels = y.astype(np.int64), labels["levels"]
        if "ordered" in labels:
            y = pd.Categorical.from_codes(codes, levels, labels["ordered"])
        else:  # a missing label has the code -1
            y = np.array([*levels, None], object)[codes].astype(labels["dtype"])
    fields: dict[str, Any] = {
        name: tuple(v) if isinstance(v, list) else v for name, v in described.items()
    }
    X = np.ascontiguousarray(X.reshape(-1, len(probe) - 1, order="F"))
    return Case(X, y, float(Lambda[0]), probe, **fields)
