"""The Pix2Pix paper's pair images: a photo on the left, and its mask, black on white, on the right."""

import cv2
import numpy as np

from hairline.core.arrays import Mask, Pixels
from hairline.core.errors import HairlineError

PAIR_PX = 256


def squeezed(pixels: Pixels, label: Mask, size_px: int) -> tuple[Pixels, Mask]:
    pixels, label = (cv2.resize(each, (size_px, size_px), interpolation=cv2.INTER_AREA) for each in (pixels, label))
    # Under half, so that a thin crack stays in one piece.
    return pixels, cv2.threshold(label, 100, 255, cv2.THRESH_BINARY)[1]


def as_pair(pixels: Pixels, label: Mask) -> Pixels:
    pixels, label = squeezed(pixels, label, PAIR_PX)
    return np.hstack([pixels, cv2.cvtColor(255 - label, cv2.COLOR_GRAY2RGB)])


def halves(pair: Pixels) -> tuple[Pixels, Pixels]:
    if pair.shape[1] % 2:
        raise HairlineError(f"{pair.shape[1]} px wide, so not a photo and its mask side by side")
    photo, mask = map(np.ascontiguousarray, np.hsplit(pair, 2))
    return photo, mask
