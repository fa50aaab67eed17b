"""A kit for proving that Python code equals R code. `strategies` is a submodule."""

from rlogreg.parity.comparison import Comparison, assert_parity, compare
from rlogreg.parity.locating import RUnavailableError
from rlogreg.parity.session import RError, RSession
from rlogreg.parity.testing.checking import check
from rlogreg.parity.testing.recordings import RecordingError
from rlogreg.rlang.conversion import NA, Handle, attributes, is_na, with_attributes

__all__ = [
    "NA",
    "Comparison",
    "Handle",
    "RError",
    "RSession",
    "RUnavailableError",
    "RecordingError",
    "assert_parity",
    "attributes",
    "check",
    "compare",
    "is_na",
    "with_attributes",
]
