"""Cases from Hypothesis: the same ones on every run, and the smallest that fails."""

from __future__ import annotations

import contextlib
import random
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any
from unittest import mock

import hypothesis
import numpy as np
import pandas as pd
from hypothesis import Phase
from hypothesis import strategies as st
from hypothesis.errors import Flaky, NoSuchExample
from hypothesis.internal.conjecture import providers

import rlogreg
from rlogreg.errors import InputError
from rlogreg.parity.testing.python_json import encode
from rlogreg.parity.testing.r_json import without_addresses


@dataclass
class Drawing:
    """A case is its list of arguments, as JSON data."""

    strategies: tuple[Any, ...]
    examples: int
    seed: int

    def __post_init__(self) -> None:
        for position, strategy in enumerate(self.strategies, 1):
            if not isinstance(strategy, st.SearchStrategy):
                raise InputError(
                    f"the R function's argument {position} needs a strategy, not {strategy!r:.60}; "
                    "for a fixed value, use hypothesis.strategies.just"
                )
        if self.examples < 1:
            raise InputError(f"examples must be at least 1, not {self.examples}")

    def describe(self) -> list[str]:
        return [" ".join(without_addresses(repr(each)).split()) for each in self.strategies]

    @staticmethod
    def describers() -> str:
        """Under other versions, the same strategies may be described in other words."""
        python = "{}.{}".format(*sys.version_info)
        return (
            f"Hypothesis {hypothesis.__version__}, NumPy {np.__version__}, "
            f"pandas {pd.__version__}, Python {python}, rlogreg {rlogreg.__version__}"
        )

    def cases(self) -> list[Any]:
        drawn: list[Any] = []

        def collect(case: Any) -> bool:
            drawn.append(case)
            return False

        self.smallest(collect)
        return drawn

    def smallest(self, fails: Callable[[Any], bool]) -> Any:
        """The smallest case that fails, or None if none does so reliably."""
        settings = hypothesis.settings(
            hypothesis.settings.get_profile("default"),  # not the project's own profile
            max_examples=self.examples,
            phases=[Phase.generate, Phase.shrink],
            database=None,
            deadline=None,
            derandomize=False,
            verbosity=hypothesis.Verbosity.quiet,
        )
        cases = st.tuples(*self.strategies).map(lambda arguments: encode(list(arguments)))
        with _without_local_constants(), contextlib.suppress(NoSuchExample, Flaky):
            return hypothesis.find(cases, fails, settings=settings, random=random.Random(self.seed))
        return None


@contextlib.contextmanager
def _without_local_constants() -> Iterator[None]:
    """Hypothesis also draws the literals in whatever modules are loaded, and has no switch for it.

    The cases would then change with each edit of the port, and with which other tests are run.
    """
    hidden: Any = providers
    if not hasattr(hidden, "_get_local_constants"):
        yield
        return
    hidden.CONSTANTS_CACHE.cache.clear()
    try:
        with mock.patch.object(hidden, "_get_local_constants", hidden.Constants):
            yield
    finally:
        hidden.CONSTANTS_CACHE.cache.clear()
