"""Which colour of a folder's masks is no crack."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from app.arrays import Pixels
from app.errors import HairlineError
from app.given_mask import Colour

_SAMPLED = 15


def background_of(masks: Sequence[Path], read: Callable[[Path], Pixels]) -> Colour:
    """Of a whole folder, because one close-up can be more crack than not."""
    colours = []
    for path in masks[:: len(masks) // _SAMPLED + 1]:
        # A file that cannot be read is named when its turn comes.
        with suppress(HairlineError):
            colours.append(np.median(read(path)[::5, ::5], axis=(0, 1)))
    return tuple(np.median(colours or [np.zeros(3)], axis=0).tolist())
