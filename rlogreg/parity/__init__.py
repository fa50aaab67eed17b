"""A kit for proving that Python code equals R code. `strategies` is a submodule."""

from rlogreg.parity.comparison import Comparison, assert_parity, compare
from rlogreg.parity.locating import RUnavailableError
from rlogreg.parity.session import RError, RSession
from rlogreg.rlang.conversion import NA, is_na

__all__ = [
    "NA",
    "Comparison",
    "RError",
    "RSession",
    "RUnavailableError",
    "assert_parity",
    "compare",
    "is_na",
]
