"""Names for the kinds of array that the package passes around."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]
Record: TypeAlias = NDArray[Any]
"""A structured array of length one: named, mutable scalars that kernels can share."""
Input: TypeAlias = NDArray[Any]
"""A caller's array, perhaps read-only. A vector is contiguous; a matrix has any strides."""
