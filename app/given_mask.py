"""Masks as people have them: 0/1 or 0/255, a palette or a colour, PNG or JPEG, or drawn on a clear layer."""

from pathlib import Path

import cv2
import numpy as np
from PIL import ImageOps

from app.arrays import Mask, Pixels
from app.errors import HairlineError
from app.photo import opened, read_photo

Colour = tuple[float, ...]

# A JPEG of an empty mask is not quite even.
_LEAST_CONTRAST = 32


def read_mask(path: Path) -> Mask:
    with opened(path) as image:
        if image.has_transparency_data:
            opacity = np.asarray(ImageOps.exif_transpose(image).convert("RGBA").getchannel("A"))
            mask = cv2.threshold(opacity, int(opacity.max()) // 2, 255, cv2.THRESH_BINARY)[1]
            if mask.mean() < 127:
                return mask
    mask = as_label(read_photo(path).pixels, (0, 0, 0))
    if mask.mean() > 127:
        raise HairlineError("mostly white or coloured, but all that is no crack must be black; invert it")
    return mask


def as_label(mask: Pixels, background: Colour) -> Mask:
    """Crack is whatever differs from the background by more than half as much as anything does."""
    red, green, blue = cv2.split(cv2.absdiff(mask, np.array(background, float)))
    difference = np.maximum(np.maximum(red, green), blue)
    most = int(difference.max())
    return cv2.threshold(difference, 0 if most == 1 else max(most, _LEAST_CONTRAST) // 2, 255, cv2.THRESH_BINARY)[1]
