"""The surface's own pattern, with the light taken out of it."""

import cv2
import numpy as np

from hairline.core.arrays import Floats, Pixels, median

# Keeps the noise of a black pixel from counting as contrast.
_BLACK = 3.0


def as_log(grey: Pixels | Floats) -> Floats:
    """In logarithms, a change of light is an offset, and a camera's contrast is a factor."""
    return cv2.log(grey.astype(np.float32) + np.float32(_BLACK))


def blurred(picture: Floats, sigma_px: float) -> Floats:
    return cv2.GaussianBlur(picture, (0, 0), sigma_px)


def clipped(pattern: Floats) -> Floats:
    """Without the few strong marks, such as a shadow's edge or a new crack, that would outvote the grain."""
    most = 2 * median(np.abs(pattern[::3, ::3]).ravel()) + 1e-4
    return np.clip(pattern, -most, most)


def normalised_cross_correlation(first: Floats, second: Floats, window: tuple[int, int]) -> Floats:
    """The correlation of two patterns round each pixel, from -1 to 1."""
    both, own, other = (cv2.blur(each, window) for each in (first * second, first * first, second * second))
    return both / np.sqrt(np.maximum(own * other, 1e-16))
