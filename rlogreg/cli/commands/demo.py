"""rlogreg demo."""

from __future__ import annotations

import numpy as np

from rlogreg.cli import terminal
from rlogreg.cli.commands.fit import print_coefficients, warn_if_poor
from rlogreg.faces.r_functions import j_line
from rlogreg.files.tables.opening import load_iris
from rlogreg.model.training import train_one_vs_all
from rlogreg.rlang.random_stream.stream import RRandom

_TRAINING_ROWS = 90


@terminal.announcing_compilation()
def run() -> None:
    iris = load_iris()
    order = RRandom(1).sample(len(iris))
    shuffled = iris.iloc[order - 1]
    train, test = shuffled[:_TRAINING_ROWS], shuffled[_TRAINING_ROWS:]
    print(f"iris, shuffled as by R after set.seed(1): rows {', '.join(map(str, order[:10]))}, ...")
    print(f"{len(train)} rows to train on, {len(test)} to test on, Lambda 0\n")

    model = train_one_vs_all(train.drop(columns="Species"), train["Species"], 0, "r")
    print("\n".join(j_line(outcome.cost) for outcome in model.outcomes or ()), end="\n\n")
    print_coefficients(model, digits=17)

    predicted, actual = model.classes[model.predict(test).winners], test["Species"].to_numpy()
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
