"""pandas' indexes as R's names."""

from __future__ import annotations

import datetime
from typing import Any

import numpy as np
import pandas as pd

from rlogreg.rlang.spelling import spell_number


def is_default(index: pd.Index) -> bool:
    """Whether it is 0, 1, ... because nobody gave it labels."""
    is_range = isinstance(index, pd.RangeIndex) and index.start == 0 and index.step == 1
    return (is_range and index.name is None) or not len(index)


def is_positional(index: pd.Index) -> bool:
    """Whether it may be what filtering or sorting left of a default index."""
    return index.name is None and index.dtype.kind in "iu"


def spell_labels(index: pd.Index) -> list[str | None]:
    """As R's as.character() writes them."""
    spelt = [_spell(label) for label in index.tolist()]
    if index.dtype.kind == "f" and len(set(spelt)) < index.nunique(dropna=False):
        return [repr(label) for label in index.tolist()]  # 15 digits do not tell them apart
    return spelt


def _spell(label: Any) -> str | None:
    if isinstance(label, str):
        return label
    if isinstance(label, tuple):  # as interaction() and split() join them
        return ".".join("NA" if part is None else part for part in map(_spell, label))
    if pd.isna(label):
        return None
    if isinstance(label, bool | np.bool_):
        return "TRUE" if label else "FALSE"
    if isinstance(label, datetime.datetime):
        return label.replace(tzinfo=None).isoformat(" ").removesuffix(" 00:00:00")
    return spell_number(label) if isinstance(label, float) else str(label)
