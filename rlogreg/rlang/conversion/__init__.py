"""R objects to Python values and back, with NA kept apart from NaN.

| R                       | Python                                                       |
| NULL                    | None                                                         |
| vector of length 1      | float, int, bool, complex or str                             |
| vector; matrix, array   | NumPy array, masked where an integer or a logical is NA      |
| named vector; factor    | Series; Categorical                                          |
| Date, POSIXct, difftime | date, Timestamp, Timedelta, or pandas' arrays of times       |
| raw                     | bytes                                                        |
| data frame              | DataFrame, as is a matrix with dimnames                      |
| named list; list        | dict; list                                                   |
| NA                      | `NA`, the NaN with R's payload; None in an array of strings  |
| anything else           | Handle                                                       |

What these forms cannot hold is kept beside them: see `origins`.
"""

from rlogreg.rlang.conversion.annotating import attributes, with_attributes
from rlogreg.rlang.conversion.columns import (
    as_texts,
    assemble,
    categorical,
    is_frame,
    row_index,
    suits_its_class,
    to_column,
)
from rlogreg.rlang.conversion.decoding import to_python
from rlogreg.rlang.conversion.encoding import from_python
from rlogreg.rlang.conversion.handles import Handle
from rlogreg.rlang.conversion.missing import NA, is_na, split_missing

__all__ = [
    "NA",
    "Handle",
    "as_texts",
    "assemble",
    "attributes",
    "categorical",
    "from_python",
    "is_frame",
    "is_na",
    "row_index",
    "split_missing",
    "suits_its_class",
    "to_column",
    "to_python",
    "with_attributes",
]
