"""Draw the recipes for a seed. This runs in a process of its own, which needs only Hypothesis."""

from __future__ import annotations

import pickle
import sys

from hypothesis import HealthCheck, Phase, given, seed, settings

from rlogreg.auditing.cases.recipes.recipe import Recipe, recipes

_BATCH = 100  # fixed, so that a shorter run is the start of a longer one


def distinct_recipes(count: int, first_seed: int) -> list[Recipe]:
    """Hypothesis sometimes repeats itself, so draw until there are enough."""
    found: dict[str, Recipe] = {}

    def collect(recipe: Recipe) -> None:
        found.setdefault(repr(recipe), recipe)

    options = settings(
        max_examples=_BATCH,
        database=None,
        deadline=None,
        derandomize=False,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    batch = 0
    while len(found) < count:
        seed(f"{first_seed}/{batch}")(options(given(recipes())(collect)))()
        batch += 1
    return list(found.values())[:count]


def _hide_sources() -> None:
    """Hypothesis draws constants from the file of each loaded module that is not installed."""
    for name, module in list(sys.modules.items()):
        if name.partition(".")[0] not in (*sys.stdlib_module_names, "hypothesis"):
            vars(module).pop("__file__", None)


if __name__ == "__main__":
    _hide_sources()
    pickle.dump(distinct_recipes(int(sys.argv[1]), int(sys.argv[2])), sys.stdout.buffer)
