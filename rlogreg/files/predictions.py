"""Predictions as CSV that R, Python and spreadsheets all read back unchanged."""

from __future__ import annotations

import re
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rlogreg.arrays import Floats
from rlogreg.files.tables.text_table import read_numbers
from rlogreg.model import labels
from rlogreg.model.fitted import Model
from rlogreg.numerics.prediction import Prediction

LABEL_COLUMN = "label"
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
_PLAIN_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
_ROWS_AT_ONCE = 65_536


def write_predictions(model: Model, prediction: Prediction, stream: BinaryIO) -> None:
    names = [as_text_cell(name) for name in labels.spell(model.classes)]
    headers = [LABEL_COLUMN, *labels.beside(names, LABEL_COLUMN)]
    for start in range(0, len(prediction.winners), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        columns = [pa.array(names).take(prediction.winners[rows])]
        columns += [_exact_digits(values[rows]) for values in prediction.values]
        quoted = [_quoted(columns[0]), *columns[1:]]
        if start == 0:
            stream.write(",".join(_quoted(pa.array(headers)).to_pylist()).encode() + b"\n")
        lines = pc.binary_join_element_wise(*quoted, ",")
        stream.write("\n".join(lines.to_pylist()).encode() + b"\n")


def as_text_cell(label: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the label as a formula."""
    return f"'{label}" if _FORMULA.match(label) and not _PLAIN_NUMBER.fullmatch(label) else label


def _quoted(cells: pa.Array) -> pa.Array:
    needs_quotes = pc.match_substring_regex(cells, r'^$|[\s",;|]')
    doubled = pc.binary_join_element_wise('"', pc.replace_substring(cells, '"', '""'), '"', "")
    return pc.if_else(needs_quotes, doubled, cells)


def _exact_digits(values: Floats) -> pa.Array:
    """The shortest digits, or 17 where R's reader would take those for a neighbouring double."""
    cells = pa.array(values).cast(pa.string())
    read_back = np.empty(len(values))
    read_numbers(cells, ".", read_back)
    misread = read_back != values
    longer = pa.array([f"{value:.17g}" for value in values[misread]], pa.string())
    return pc.replace_with_mask(cells, pa.array(misread), longer) if np.any(misread) else cells
