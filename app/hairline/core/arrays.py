"""The arrays that travel between the steps."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# The element types are loose because OpenCV's stubs promise no more.
type Pixels = NDArray[Any]  # height x width x 3, RGB bytes
type Probability = NDArray[Any]  # height x width bytes, 255 is surely crack
type Mask = NDArray[Any]  # height x width bytes, 255 is crack and the rest 0
type Points = NDArray[Any]  # n x 2, (x, y), with a pixel's centre at whole numbers
type Floats = NDArray[Any]
type Indices = NDArray[Any]

Colour = tuple[int, int, int]

# For a normal distribution, the standard deviation is this many median absolute deviations.
MAD_TO_DEVIATION = 1.48


def median(values: Floats) -> float:
    """On a crack's few hundred values `np.median` takes ten times as long, and its first call imports `numpy.ma`."""
    ordered = np.sort(values)
    return float(ordered[(len(values) - 1) // 2] + ordered[len(values) // 2]) / 2


def robust_deviation(values: Floats) -> float:
    """The standard deviation that their median absolute deviation stands for."""
    return MAD_TO_DEVIATION * float(np.median(np.abs(values - np.median(values))))
