"""rlogreg demo."""

from __future__ import annotations

import numpy as np

from rlogreg.cli import terminal
from rlogreg.cli.commands.fit import print_coefficients, warn_if_poor
from rlogreg.faces.r_functions import j_line
from rlogreg.files.tables.columns import split_table
from rlogreg.files.tables.opening import IRIS, open_table
from rlogreg.files.tables.options import TableOptions
from rlogreg.model.alignment import NamedMatrix
from rlogreg.model.training import train_one_vs_all
from rlogreg.rlang.random_stream.stream import RRandom

_TRAINING_ROWS = 90


@terminal.announcing_compilation()
def run() -> None:
    iris, y = split_table(open_table(IRIS, TableOptions()), "Species")
    X, species_of = iris.to_numpy(), y.classes[y.codes]
    order = RRandom(1).sample(len(X))
    train, test = np.split(order - 1, [_TRAINING_ROWS])
    print(f"iris, shuffled as by R after set.seed(1): rows {', '.join(map(str, order[:10]))}, ...")
    print(f"{len(train)} rows to train on, {len(test)} to test on, Lambda 0\n")

    model = train_one_vs_all(NamedMatrix(X[train], iris.columns), species_of[train], 0, "r")
    print("\n".join(j_line(outcome.cost) for outcome in model.outcomes or ()), end="\n\n")
    print_coefficients(model, digits=17)

    predicted, actual = model.classes[model.predict(X[test]).winners], species_of[test]
    species = sorted(model.classes)
    print()
    terminal.print_table(
        ["Predicted \\ actual", *species],
        [
            [row, *(np.sum((predicted == row) & (actual == column)) for column in species)]
            for row in species
        ],
    )
    right = np.sum(predicted == actual)
    print(f"\n{right} of {len(test)} test rows are right ({right / len(test):.1%}).")
    warn_if_poor(model)
