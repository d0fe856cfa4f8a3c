"""Pyramids, in which every size stays in register with the photo, and sampling between pixels."""

import cv2
import numpy as np

from hairline.core.arrays import Floats, Mask, Pixels

# cv2.remap takes no picture and no map with a side of 32,767 or more.
_LONGEST_PX = 32_000


def halved(picture: Pixels) -> Pixels:
    """The mean of each 2 x 2 pixels. An odd last row or column counts twice."""
    below, right = picture.shape[0] % 2, picture.shape[1] % 2
    if below or right:
        picture = cv2.copyMakeBorder(picture, 0, below, 0, right, cv2.BORDER_REPLICATE)
    return cv2.resize(picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


class Pyramid:
    """A picture at full size, half size and so on, each made when it is first asked for."""

    def __init__(self, picture: Pixels, halvings: int = 0) -> None:
        """A picture that was halved already serves only from that size down."""
        self._levels = {halvings: picture}
        self.most_zoom = 0.5**halvings  # the largest at which it can be drawn

    def level(self, halvings: int) -> Pixels:
        if halvings not in self._levels:
            self._levels[halvings] = halved(self.level(halvings - 1))
        return self._levels[halvings]


def shrunk_mask(mask: Mask, halvings: int) -> Mask:
    """As large as that level of a pyramid, and white where any of a pixel's own are. It reads the mask once."""
    step = 2**halvings
    for _ in range(2 * bool(halvings)):
        rows = mask[::step].copy()
        for others in (mask[first::step] for first in range(1, min(step, len(mask)))):
            rows[: len(others)] |= others
        mask = cv2.transpose(rows)
    return mask


def sample(picture: Pixels, x: Floats, y: Floats) -> Pixels:
    """The values at rows of points. Past the picture's edge, the edge's own."""
    x, y = np.clip(x, 0, picture.shape[1] - 1), np.clip(y, 0, picture.shape[0] - 1)
    left, top = int(x.min()), int(y.min())
    part = picture[top : int(y.max()) + 2, left : int(x.max()) + 2]
    if max(len(x), *part.shape) > _LONGEST_PX:
        half = len(x) // 2
        return np.concatenate([sample(picture, x[:half], y[:half]), sample(picture, x[half:], y[half:])])
    x, y = (x - left).astype(np.float32), (y - top).astype(np.float32)
    return cv2.remap(part, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
