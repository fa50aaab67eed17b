"""Predictions as CSV that R, Python and spreadsheets all read back unchanged."""

from __future__ import annotations

from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rlogreg.arrays import Floats, Integers
from rlogreg.files.tables.text_table import read_numbers
from rlogreg.model import labels
from rlogreg.model.fitted import Model
from rlogreg.numerics.prediction import Prediction

LABEL_COLUMN = "label"
_FORMULA = r"^([\t\r]|[\s\pZ\v\x1c-\x1f\x85]*[=+\-@\x{ff1d}\x{ff0b}\x{ff0d}\x{ff20}])"
_PLAIN_NUMBER = r"^[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?$"
_ROWS_AT_ONCE = 65_536


def write_predictions(
    model: Model,
    prediction: Prediction,
    kept: dict[str, pa.Array],
    row_numbers: Integers,
    stream: BinaryIO,
) -> None:
    """The `kept` columns come first. A gap in the `row_numbers` gets rows of empty cells."""
    names = _as_text(pa.array(labels.spell(model.classes)))
    headers = [LABEL_COLUMN, *labels.beside(names.to_pylist()[: len(model.theta)], LABEL_COLUMN)]
    kept_names = _as_text(pa.array(list(kept), pa.string())).to_pylist()
    for j, name in enumerate(kept_names):
        others = [*headers, *kept_names[:j], *kept_names[j + 1 :]]
        kept_names[j] = labels.beside([*others, name], name)[-1] if name in others else name
    headers = kept_names + headers
    stream.write(",".join(_quoted(pa.array(headers)).to_pylist()).encode() + b"\n")

    empty_row, gaps = "," * (len(headers) - 1) + "\n", np.diff(row_numbers, prepend=0) - 1
    for start in range(0, len(prediction.winners), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        columns = [_quoted(_as_text(cells[rows])) for cells in kept.values()]
        winners = prediction.winners[rows]
        columns.append(_quoted(names).take(pa.array(winners, mask=winners < 0)).fill_null("NA"))
        columns += [_exact_digits(values[rows]) for values in prediction.values]
        lines = pc.binary_join_element_wise(*columns, ",").to_pylist()
        for row in np.flatnonzero(gaps[rows]):
            lines[row] = empty_row * gaps[start + row] + lines[row]
        stream.write("\n".join(lines).encode() + b"\n")


def _as_text(cells: pa.Array) -> pa.Array:
    """A leading apostrophe keeps a spreadsheet from running a cell as a formula."""
    is_number = pc.match_substring_regex(cells, _PLAIN_NUMBER)
    is_formula = pc.and_not(pc.match_substring_regex(cells, _FORMULA), is_number)
    return pc.if_else(is_formula, pc.binary_join_element_wise("'", cells, ""), cells)


def _quoted(cells: pa.Array) -> pa.Array:
    needs_quotes = pc.match_substring_regex(cells, r'^$|[\s",;|]')
    doubled = pc.binary_join_element_wise('"', pc.replace_substring(cells, '"', '""'), '"', "")
    return pc.if_else(needs_quotes, doubled, cells)


def _exact_digits(values: Floats) -> pa.Array:
    """The shortest digits, or 17 where R's reader would take those for a neighbouring double."""
    cells = pa.array(values, from_pandas=True).cast(pa.string()).fill_null("NA")
    read_back = np.empty(len(values))
    read_numbers(cells, ".", read_back)
    misread = (read_back != values) & ~np.isnan(values)
    longer = pa.array([f"{value:.17g}" for value in values[misread]], pa.string())
    return pc.replace_with_mask(cells, pa.array(misread), longer) if np.any(misread) else cells
