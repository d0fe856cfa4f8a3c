"""Which part of a photo a picture shows."""

import math
from dataclasses import dataclass, replace
from typing import Protocol

import cv2
import numpy as np

from hairline.core.arrays import Indices, Mask, Pixels, Points
from hairline.imaging.resampling import Pyramid, shrunk_mask

BACKDROP = (36, 36, 36)
_MOST_ZOOM = 24.0


@dataclass(frozen=True)
class View:
    size: tuple[int, int]  # of the picture
    centre: tuple[float, float]  # the photo's point in its middle
    zoom: float  # picture pixels to one of the photo
    density: float = 1.0  # picture pixels to a point of type, for lines and labels

    @classmethod
    def whole(cls, width_px: int, height_px: int) -> "View":
        """The photo, pixel for pixel, with labels that can be read when it is shown whole."""
        density = max(0.7, math.hypot(width_px, height_px) / 1400)
        return cls((width_px, height_px), ((width_px - 1) / 2, (height_px - 1) / 2), 1.0, density)

    def to_picture(self, points: Points) -> Points:
        return (points - self.centre) * self.zoom + np.subtract(self.size, 1) / 2

    def to_photo(self, points: Points) -> Points:
        return (points - np.subtract(self.size, 1) / 2) / self.zoom + self.centre

    def showing(self, low: Points, high: Points) -> "View":
        """Just large enough for this rectangle of the photo."""
        x, y = (low + high) / 2
        return replace(self, centre=(x, y), zoom=float((self.size / (high - low + 1)).min()))

    def moved(self, anchor: Points, shift: Points, factor: float) -> "View":
        """Zoomed about `anchor`, and that point then shifted; both in the picture's pixels."""
        zoomed = replace(self, zoom=min(self.zoom * factor, max(self.zoom, _MOST_ZOOM * self.density)))
        x, y = self.centre + self.to_photo(anchor) - zoomed.to_photo(anchor + shift)
        return replace(zoomed, centre=(x, y))

    def kept_on(self, width_px: int, height_px: int) -> "View":
        """No smaller than the whole photo, and not slid off it."""
        extent = np.array([width_px, height_px])
        zoom = max(self.zoom, float((self.size / extent).min()))
        slack = np.maximum(extent - np.divide(self.size, zoom), 0) / 2
        x, y = np.clip(self.centre, (extent - 1) / 2 - slack, (extent - 1) / 2 + slack)
        return replace(self, centre=(x, y), zoom=zoom)

    @property
    def halvings(self) -> int:
        """How often the photo can be halved and still have a pixel for each of the picture's."""
        return max(0, math.floor(-math.log2(self.zoom)))

    def on(self, backdrop: "Backdrop") -> Pixels:
        return self.of(backdrop.level(self.halvings)) if isinstance(backdrop, Pyramid) else backdrop.draw(self)

    def on_mask(self, mask: Mask) -> Mask:
        """A mask changes with each correction, so only what is in view is shrunk."""
        step = 2**self.halvings
        (x, y), (right, bottom) = self._corners(-(-np.array(mask.shape) // step))
        part = mask[y * step : (bottom + 1) * step, x * step : (right + 1) * step]
        return self._placed(shrunk_mask(part, self.halvings), (x, y), BACKDROP)

    def of(self, halved: Pixels, backdrop: tuple[int, ...] = BACKDROP) -> Pixels:
        """This view of a picture that was halved `halvings` times."""
        (x, y), (right, bottom) = self._corners(np.array(halved.shape[:2]))
        return self._placed(halved[y : bottom + 1, x : right + 1], (x, y), backdrop)

    def _corners(self, halved_shape: Indices) -> Indices:
        """Of the part in view. OpenCV warps no picture as long as a panorama."""
        corners = self.to_photo(np.array([(0, 0), self.size])) / 2**self.halvings + [[-2], [2]]
        return np.clip(corners, 0, halved_shape[::-1] - 1).astype(int)

    def _placed(self, part: Pixels, corner: tuple[int, int], backdrop: tuple[int, ...]) -> Pixels:
        step = 2**self.halvings
        left, top = self.to_picture(np.array(corner) * step + (step - 1) / 2)
        placing = np.array([[self.zoom * step, 0, left], [0, self.zoom * step, top]])
        # Close up, the inspector should see the very pixels that were measured.
        method = cv2.INTER_NEAREST if self.zoom > 5 * self.density else cv2.INTER_LINEAR
        return cv2.warpAffine(part, placing, self.size, flags=method, borderValue=backdrop)


class Drawable(Protocol):
    """A picture that is too large to hold, and so draws each view of itself."""

    @property
    def most_zoom(self) -> float: ...

    def draw(self, view: View) -> Pixels: ...


type Backdrop = Pyramid | Drawable
