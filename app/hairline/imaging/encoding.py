"""Pictures of RGB or of grey as the bytes of a file, and back."""

import cv2
import numpy as np

from hairline.core.arrays import Pixels


def as_png(picture: Pixels, *, is_bilevel: bool = False) -> bytes:
    """A mask is written faster with one bit a pixel, but not every program reads that as 0 and 255."""
    # A mask is long runs of one value, which a filter only slows down. For a photo, this filter is the quickest.
    options = [cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_NONE if picture.ndim == 2 else cv2.IMWRITE_PNG_FILTER_UP]
    options += [cv2.IMWRITE_PNG_BILEVEL, 1] * is_bilevel
    return cv2.imencode(".png", _swapped(picture), options)[1].tobytes()


def as_jpeg(picture: Pixels, quality: int) -> bytes:
    return cv2.imencode(".jpg", _swapped(picture), [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def shrunk_jpeg(picture: Pixels, side_px: int) -> bytes:
    size = np.maximum(np.multiply(picture.shape[1::-1], side_px) // max(picture.shape), 1)
    return as_jpeg(cv2.resize(picture, size.tolist(), interpolation=cv2.INTER_AREA), 80)


def decoded(content: bytes) -> Pixels:
    """Only of what those above wrote."""
    if (picture := cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_UNCHANGED)) is None:
        raise ValueError("not a picture")
    return _swapped(picture)


def _swapped(picture: Pixels) -> Pixels:
    return cv2.cvtColor(picture, cv2.COLOR_RGB2BGR) if picture.ndim == 3 else picture
