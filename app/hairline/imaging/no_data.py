"""The parts of a picture that show nothing: transparent ones, as round a mosaic, and those that hold no number."""

import cv2
import numpy as np
from PIL import Image

from hairline.core.arrays import Floats, Mask, Pixels
from hairline.core.errors import HairlineError

# Mapping programs write -9999, or the greatest or the least number there is, where they have no data.
_LEAST_NUMBER, _GREATEST_NUMBER = -9000, 1e30
# A gap is filled with the mean colour of blocks of this size round it.
_BLOCK_PX = 32


def is_number(values: Floats) -> Floats:
    return (values > _LEAST_NUMBER) & (values < _GREATEST_NUMBER)


def fill_no_data(image: Image.Image, pixels: Pixels) -> Mask | None:
    """Fills the gaps in `pixels`, so that neither they nor their edges look like cracks. Gives all but specks."""
    if image.mode in ("F", "I"):
        has_data = is_number(np.asarray(image))
    elif image.has_transparency_data:
        has_data = np.asarray((image if "A" in image.getbands() else image.convert("RGBA")).getchannel("A")) >= 128
    else:
        return None
    if has_data.all():
        return None
    if not has_data.any():
        raise HairlineError("it shows nothing: every pixel is transparent or holds no number")
    gaps: Mask = np.where(has_data, np.uint8(0), np.uint8(255))
    cv2.copyTo(_colours_nearby(pixels, gaps), gaps, pixels)
    gaps = cv2.medianBlur(gaps, 3)
    return gaps if gaps.any() else None


def _colours_nearby(pixels: Pixels, gaps: Mask) -> Pixels:
    size = gaps.shape[::-1]
    blocks = [-(-side // _BLOCK_PX) for side in size]
    seen = cv2.bitwise_not(gaps)
    sums, shares = (
        cv2.blur(cv2.resize(each, blocks, interpolation=cv2.INTER_AREA).astype(np.float32), (3, 3))
        for each in (cv2.copyTo(pixels, seen), seen)
    )
    # Far from any data, the mean of the whole photo takes over.
    faint, overall = 0.05, np.array(cv2.mean(pixels, seen)[:3])
    colours = (sums + faint * overall) / (shares[..., None] / 255 + faint)
    return cv2.resize(np.clip(colours + 0.5, 0, 255).astype(np.uint8), size)
