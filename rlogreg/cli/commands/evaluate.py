"""rlogreg evaluate."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import numpy as np

from rlogreg.cli import new_rows, terminal
from rlogreg.errors import InputError
from rlogreg.files.models.model_json import finite_or_null
from rlogreg.files.tables import columns
from rlogreg.files.tables.options import TableOptions
from rlogreg.model import labels
from rlogreg.model.analysis.evaluation import Tally, in_words, tally


@terminal.announcing_compilation()
@terminal.showing_warnings()
def run(
    model_path: Path,
    data: Path,
    target: str | None,
    features: list[str],
    drop: list[str],
    as_json: bool,
    reading: TableOptions,
    arithmetic: str | None,
) -> None:
    model, table = new_rows.open_both(model_path, data, reading, arithmetic)
    purpose = "for the labels, which --target can name"
    if target is None and (design := model.recipe.design) is not None:
        used = [columns.find_column(table, name, purpose) for name in design.response_variables]
        variables = table.frame[used].set_axis(list(design.response_variables), axis=1)
        y = design.response(variables, model.rounding.wanted)
    elif (target := target or model.target) is not None:
        used = [columns.find_column(table, target, purpose)]
        y = columns.labels_in(table, used[0])
    else:
        raise InputError("the model does not know its column of labels; name it with --target")
    found = tally(model, new_rows.rows_for(model, table, features, drop, used), y)
    if as_json:
        print(json.dumps(describe(found), allow_nan=False))
    else:
        print_evaluation(found)


def describe(found: Tally) -> dict[str, Any]:
    return {
        "rows": found.rows,
        "accuracy": found.accuracy,
        "log_loss": finite_or_null(found.log_loss),
        "labels": labels.spell(np.array(found.names, object)),
        "confusion": found.confusion.tolist(),
    }


def print_evaluation(found: Tally, opening: str = "") -> None:
    print(f"{opening}{in_words(found)}\n")
    names, counts = labels.spell(np.array(found.names, object)), found.confusion
    terminal.print_table(
        ["Actual \\ predicted", *names[: counts.shape[1]]],
        [[name, *row] for name, row in zip(names, counts, strict=True)],
    )
