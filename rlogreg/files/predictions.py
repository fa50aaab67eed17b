"""Predictions as CSV that R, Python and spreadsheets all read back unchanged."""

from __future__ import annotations

import re
from typing import BinaryIO

import numpy as np

from rlogreg.arrays import Floats, Integers
from rlogreg.model import labels
from rlogreg.model.fitted import Model
from rlogreg.numerics.prediction import Prediction
from rlogreg.rlang.shortest_digits import spell_probabilities
from rlogreg.rlang.texts import Texts

LABEL_COLUMN = "label"
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
_PLAIN_NUMBER = r"(?a)[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?"
_NEEDS_QUOTES = re.compile(r'\A\Z|[ \t\n\f\r",;|]')
_UNUSUAL = re.sub(rb"[\w.]", b"", bytes(range(256)))
_CELLS_AT_ONCE = 1 << 16


def write_predictions(
    model: Model,
    prediction: Prediction,
    kept: dict[str, Texts],
    row_numbers: Integers,
    stream: BinaryIO,
) -> None:
    """The `kept` columns come first. A gap in the `row_numbers` gets rows of empty cells."""
    names = list(map(_as_text, labels.spell(model.classes)))
    headers = [LABEL_COLUMN, *labels.beside(names[: len(model.theta)], LABEL_COLUMN)]
    kept_names = list(map(_as_text, kept))
    for j, name in enumerate(kept_names):
        others = [*headers, *kept_names[:j], *kept_names[j + 1 :]]
        kept_names[j] = labels.beside([*others, name], name)[-1] if name in others else name
    headers = kept_names + headers
    stream.write(",".join(map(_quoted, headers)).encode() + b"\n")

    winners, gaps = prediction.winners, np.diff(row_numbers, prepend=0) - 1
    words = Texts.of(["NA", *map(_quoted, names)])
    step = 1 + _CELLS_AT_ONCE // len(headers)
    for start in range(0, len(winners), step):
        rows = np.arange(start, min(start + step, len(winners)))
        columns = [_safe(cells.take(rows)) for cells in kept.values()]
        columns.append(words.take(winners[rows] + 1))
        columns.append(_exact_digits(prediction.values[:, start : start + step].ravel()))
        stream.write(_lines(columns, len(headers), gaps[rows]))


def _lines(columns: list[Texts], width: int, gaps: Integers) -> bytes | bytearray:
    """From the cells of one column after another. Each row follows so many empty ones."""
    comma, line_end, empty_row = range(3)
    pieces = Texts.joined([Texts.of([",", "\n", "," * (width - 1) + "\n"]), *columns])
    order = np.full((len(gaps), 2 * width), comma)
    order[:, ::2] = np.arange(empty_row + 1, len(pieces)).reshape(width, -1).T
    order[:, -1] = line_end
    above = np.repeat(np.arange(0, order.size, 2 * width), gaps)
    return pieces.take(np.insert(order, above, empty_row) if len(above) else order.ravel()).content


def _as_text(cell: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running a cell as a formula."""
    return f"'{cell}" if _FORMULA.match(cell) and not re.fullmatch(_PLAIN_NUMBER, cell) else cell


def _quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"' if _NEEDS_QUOTES.search(cell) else cell


def _safe(cells: Texts) -> Texts:
    """Only the distinct cells that are empty or hold more than letters and digits need a look."""
    distinct, codes = cells.distinct()
    odd = np.flatnonzero((distinct.count_of(_UNUSUAL) > 0) | (np.diff(distinct.offsets) == 0))
    return distinct.replaced(odd, map(_quoted, map(_as_text, distinct.take(odd)))).take(codes)


def _exact_digits(values: Floats) -> Texts:
    """The shortest digits, or 17 where R's reader would take those for a neighbouring double."""
    cells, read_back = spell_probabilities(values), np.empty(len(values))
    cells.read_numbers(".", read_back)
    misread = np.flatnonzero((read_back != values) & ~np.isnan(values))
    return cells.replaced(misread, [f"{value:.17g}" for value in values[misread].tolist()])
