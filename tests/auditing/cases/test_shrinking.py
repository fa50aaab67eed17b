from dataclasses import replace

import numpy as np
import pytest

from rlogreg.auditing.cases.generation import build
from rlogreg.auditing.cases.recipes.recipe import Recipe
from rlogreg.auditing.cases.shrinking import shrink

DRESSED = replace(
    build(Recipe(90, 4, storage="integer", labels=("z", "y", "x"), levels="ordered", Lambda=3.5)),
    features=("age", "dose", "id", "income"),
    form="data frame",
)
TRAITS = {
    "names": lambda case: "id" in (case.features or ()),
    "storage": lambda case: case.storage == "integer",
    "form": lambda case: case.form == "data frame",
    "ordered": lambda case: getattr(case.y, "ordered", False),
    "Lambda": lambda case: case.Lambda > 1,
}


@pytest.mark.parametrize("needed", TRAITS)
def test_only_what_the_failure_needs_is_kept(needed):
    small = shrink(DRESSED, TRAITS[needed])
    assert [name for name, has in TRAITS.items() if has(small)] == [needed]
    assert small.X.shape == (1, 1)
    assert small.features == (("id",) if needed == "names" else None)


def test_a_row_far_down_is_found():
    X = np.zeros((5000, 4))
    X[4321, 2] = 7
    small = shrink(replace(build(Recipe(5000, 4)), X=X), lambda case: case.X.any())
    assert small.X.tolist() == [[7]]


def test_a_failure_that_needs_many_rows_takes_little_work():
    large = build(Recipe(50_000, 3, features="few values", labels=("a", "b", "c")))
    fitted_rows = []

    def still_fails(case):
        fitted_rows.append(len(case.X) * case.fit_count)
        return len(case.X) > 10_000

    assert shrink(large, still_fails).X.shape == (10_001, 1)
    assert sum(fitted_rows) < 8 * len(large.X) * large.fit_count
