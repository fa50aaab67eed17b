"""Names for the kinds of array that the package passes around.

In a kernel's signature each name is exact, and every call is checked against its `Layout`.
Elsewhere `Floats` and `Integers` may have any shape.
"""

from typing import Annotated, Any, NamedTuple, TypeAlias

import numpy as np

_Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
_Floats: TypeAlias = np.ndarray[Any, np.dtype[np.float64]]


class Layout(NamedTuple):
    dtype: Any
    dimensions: int = 1
    is_input: bool = False
    """Whether it may be read-only and, as a matrix, have any strides. Else it is in C order."""


Floats: TypeAlias = Annotated[_Floats, Layout(np.float64)]
Matrix: TypeAlias = Annotated[_Floats, Layout(np.float64, 2)]
Tiles: TypeAlias = Annotated[_Floats, Layout(np.float64, 3)]
Integers: TypeAlias = Annotated[np.ndarray[Any, np.dtype[np.int64]], Layout(np.int64)]
Bytes: TypeAlias = Annotated[_Array, Layout(np.uint8)]
Input: TypeAlias = Annotated[_Array, Layout(np.float64, is_input=True)]
InputMatrix: TypeAlias = Annotated[_Array, Layout(np.float64, 2, is_input=True)]
InputBytes: TypeAlias = Annotated[_Array, Layout(np.uint8, is_input=True)]
Record: TypeAlias = _Array
"""A structured array, mostly of length one: named, mutable scalars that kernels can share."""
