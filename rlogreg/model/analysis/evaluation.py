"""How well a model predicts labelled rows."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from rlogreg.arrays import Floats, Integers
from rlogreg.errors import InputError, listing, option, warn_of_input
from rlogreg.model import alignment, inputs, labels
from rlogreg.model.analysis.preparing import warn_of_dropped
from rlogreg.model.fitted import Model

if TYPE_CHECKING:
    import pandas as pd


class Tally(NamedTuple):
    """An `Evaluation` that needs no pandas. `names` label the confusion table's rows."""

    accuracy: float
    log_loss: float
    names: list[Any]
    confusion: Integers
    rows: int


def in_words(found: Tally | Evaluation) -> str:
    return (
        f"Accuracy {found.accuracy:.4f} ({round(found.accuracy * found.rows):,} of {found.rows:,} "
        f"rows), log loss {found.log_loss:.4f}"
    )


@dataclass(frozen=True, eq=False)
class Evaluation:
    """What `evaluate` found. evaluation["accuracy"] works too.

    Attributes
    ----------
    accuracy : float
        The share of the rows whose label is predicted.
    log_loss : float
        The mean of -log(p), where p is the probability of a row's own label. With a fit per
        class, a row's probabilities are first scaled to sum to 1.
    confusion : DataFrame
        Counts, with a row for each actual label and a column for each predicted one.
    rows : int
        How many rows were complete, and so were counted.
    """

    accuracy: float
    log_loss: float
    confusion: pd.DataFrame
    rows: int

    def __getitem__(self, name: str) -> Any:
        return vars(self)[name]

    @property
    def sentence(self) -> str:
        """The accuracy and the log loss in words."""
        return in_words(self)

    def __repr__(self) -> str:
        return f"{self.sentence}\n{self.confusion!r}"


def labels_in(model: Model, data: Any, target: Any) -> Any:
    """The labels that `target` is or names, or else those that the model was fitted to."""
    if target is not None and not isinstance(target, str):
        return target
    if target is None and model.recipe.design is not None:
        return model.recipe.design.response(data, model.rounding.wanted)
    name, columns = target or model.target, alignment.column_names(data) or ()
    if name not in columns:
        lack = "the model does not know their column" if name is None else f"no column is {name!r}"
        raise InputError(f"the labels are needed, but {lack}; give them with {option('target')}")
    return alignment.with_columns(data, (name,)) if len(columns) > 1 else data


def without_labels(model: Model, data: Any, target: Any) -> Any:
    """A model without names takes every column, so the labels' own must go."""
    names = alignment.column_names(data)
    if model.features is not None or names is None or not isinstance(target, str):
        return data
    return alignment.with_columns(data, tuple(name for name in names if name != target))


def evaluate(model: Model, data: Any, y: Any) -> Evaluation:
    import pandas as pd

    accuracy, log_loss, names, counts, rows = tally(model, data, y)
    confusion = pd.DataFrame(
        counts,
        pd.Index(names, object, name="actual", tupleize_cols=False),
        pd.Index(names[: counts.shape[1]], object, name="predicted", tupleize_cols=False),
    )
    return Evaluation(accuracy, log_loss, confusion, rows)


def tally(model: Model, data: Any, y: Any) -> Tally:
    classes, codes = labels.encode(y, allow_missing=True)
    # R ranks probabilities, which may tie where scores do not, so each needs its own pass.
    predicted, scores = model.predict(data).winners, model.predict(data, want_scores=True).values
    inputs.check_rows(len(predicted), len(codes))
    alignment.check_row_order(data, y)
    kept = (predicted >= 0) & (codes >= 0)
    if not kept.any():
        raise InputError("no row is complete, so there is nothing to evaluate")
    warn_of_dropped(kept)
    names, actual = _matched(model, classes, codes[kept])
    predicted, count = predicted[kept], len(model.classes)
    counts = np.bincount(actual * count + predicted, minlength=len(names) * count)
    log_loss = (
        _log_loss(scores[:, kept], actual, model.is_binary) if len(names) == count else np.inf
    )
    accuracy = float(np.mean(actual == predicted))
    return Tally(accuracy, log_loss, names, counts.reshape(-1, count), len(actual))


def _matched(model: Model, classes: Any, codes: Integers) -> tuple[list[Any], Integers]:
    """The model's classes and then any that are new to it, and each row's place among them."""
    places, names = labels.positions(model.classes, classes), labels.as_python(model.classes)
    if model.rest:
        places[labels.positions(np.array(model.rest, object), classes) >= 0] = 1
    if model.is_binary and (places < 0).all() and set(labels.as_python(classes)) <= {0, 1}:
        places = (classes == 0).astype(np.int64)  # they say whether the class is the positive one
    is_present = np.bincount(codes, minlength=len(classes)) > 0
    if (is_new := (places < 0) & is_present).any():
        new = listing(labels.spell(classes[is_new]))
        known = listing([*labels.spell(model.classes), *model.rest])
        if np.array_equal(is_new, is_present):
            raise InputError(f"the labels are {new}, but the model's classes are {known}")
        warn_of_input(
            f"the model has no class for {new}, only {known}. Such rows count as wrong, and make "
            "the log loss infinite"
        )
        places[is_new] = len(names) + np.arange(is_new.sum())
        names += labels.as_python(classes[is_new])
    return names, places[codes]


def _log_loss(scores: Floats, actual: Integers, is_binary: bool) -> float:
    """From the scores, so that a probability that rounds to 0 or 1 does no harm. They are
    overwritten, because fresh memory for each step would take longer than the arithmetic."""
    logs = np.vstack([scores, -scores]) if is_binary else scores
    np.logaddexp(0.0, np.negative(logs, logs), logs)
    np.subtract(logs.min(axis=0), logs, logs)
    own = np.take_along_axis(logs, actual[np.newaxis], axis=0)[0]
    return float(np.mean(np.log(np.exp(logs, logs).sum(axis=0)) - own))
