"""Array types. Shapes are written B (rows), S (seeds), T (rounds) and d (features)."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]
Keys = NDArray[np.uint64]


def for_kernels(values: ArrayLike) -> Floats:
    """The values in the one layout that kernels are compiled for; a copy only if need be."""
    return np.require(values, np.float64, ["C", "W"])
