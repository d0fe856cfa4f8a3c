"""Masks as people have them: 0/1 or 0/255, black on white, a palette or a colour, PNG or JPEG."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np

from app.arrays import Mask, Pixels
from app.errors import HairlineError

Colour = tuple[float, ...]

_SAMPLED = 15
# A JPEG of an empty mask is not quite even.
_LEAST_CONTRAST = 32


def background_of(masks: Sequence[Path], read: Callable[[Path], Pixels]) -> Colour:
    """Of a whole folder, because one close-up can be more crack than not."""
    colours = []
    for path in masks[:: len(masks) // _SAMPLED + 1]:
        # A file that cannot be read is named when its turn comes.
        with suppress(HairlineError):
            colours.append(np.median(read(path)[::5, ::5], axis=(0, 1)))
    return tuple(np.median(colours or [np.zeros(3)], axis=0).tolist())


def as_label(mask: Pixels, background: Colour) -> Mask:
    """Crack is whatever differs from the background by more than half as much as anything does."""
    red, green, blue = cv2.split(cv2.absdiff(mask, np.array(background)))
    difference = np.maximum(np.maximum(red, green), blue)
    most = int(difference.max())
    return cv2.threshold(difference, 0 if most == 1 else max(most, _LEAST_CONTRAST) // 2, 255, cv2.THRESH_BINARY)[1]
