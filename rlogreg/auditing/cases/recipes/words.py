"""The labels and the column names of generated cases."""

from __future__ import annotations

from typing import Any

_AWKWARD = ("", " ", "NA", "TRUE", "1", "01", "é", "雪", "<script>", 'a"); stop("x', "=1+1", "a,b")
_AWKWARD_TOO = ("x\ny", "\\", "`", "V1", "Final", "-", "%s", "z z")
AWKWARD_LABELS = ("b", "a", *_AWKWARD, "None", "setosa", "Setosa", *_AWKWARD_TOO)
AWKWARD_NAMES = (*_AWKWARD, *_AWKWARD_TOO, "(Intercept)", "X", "y", "m", "a:b", "log(x)", "a", "A")
EVERYDAY_NAMES = (
    *("id", "age", "income", "Sepal.Length", "Sepal.Width", "Petal.Length", "Petal.Width", "sex"),
    *("weight", "height", "bmi", "score", "year", "time", "dose", "count", "ID", "Age", "index"),
    *("customer_id", "is_smoker", "blood pressure", "price", "x", "x1", "x2", "V1", "V2", "X1"),
)
NAME_STEMS = ("x", "V", "X", "feature_")
_EVERYDAY_LABELS = (
    ("yes", "no"),
    ("No", "Yes", "Unknown"),
    ("setosa", "versicolor", "virginica"),
    ("low", "medium", "high", "very high"),
    ("control", "case", "other"),
    tuple("ABCDEFGHIJ"),
)


def everyday_labels(count: int, *, may_be_numbers: bool = False) -> list[tuple[Any, ...]]:
    """Sets of so many labels. The last one of text is there for any count."""
    texts = [labels[:count] for labels in _EVERYDAY_LABELS if len(labels) >= count]
    texts.append(tuple(f"class {k + 1}" for k in range(count)))
    numbers = [tuple(range(count)), tuple(range(1, count + 1)), tuple(map(float, range(count)))]
    return [*texts, *numbers] if may_be_numbers else [*texts]
