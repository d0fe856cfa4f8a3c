"""What the values of a folder's masks mean."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from hairline.core.arrays import Pixels
from hairline.core.errors import HairlineError
from hairline.imaging.given_mask import Colour, MaskCode

_SAMPLED = 15


def code_of(masks: Sequence[Path], read: Callable[[Path], Pixels], crack_values: Sequence[Colour]) -> MaskCode:
    sampled = []
    for path in masks[:: len(masks) // _SAMPLED + 1]:
        # A file that cannot be read is named when its turn comes.
        with suppress(HairlineError):
            sampled.append(read(path))
    return MaskCode.of(sampled, crack_values)
