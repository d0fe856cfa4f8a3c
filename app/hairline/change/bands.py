"""Reads patches along a crack: on its line, and on the surface to either side. Patches are in logarithms."""

from dataclasses import dataclass

import cv2
import numpy as np

from hairline.change.patches import SIZE_PX, pattern_of
from hairline.core.arrays import Floats, Mask, Points
from hairline.imaging.resampling import sample
from hairline.measurement.dips import Dips, find_dips, profile_offsets
from hairline.registration.texture import blurred, clipped, normalised_cross_correlation

ACROSS_PX = 24
OFFSETS = np.arange(-ACROSS_PX, ACROSS_PX + 1)
# Two strips of surface whose normalised cross-correlation is above this show the same pattern.
SAME_PATTERN = 0.25

_ALONG_PX = 13
_SIDE_PX = 14
_MOST_OPENING_PX = 8
# The best of so many shifts correlates a little even on another surface.
_SAME_WHEN_SHIFTED = 0.45


@dataclass(frozen=True, eq=False)
class Band:
    """A crack's line in a patch, with the direction across it at each point."""

    line: Points  # in a patch, 1 px apart
    normals: Points

    def across(self, patch: Floats, offsets: Floats = OFFSETS) -> Floats:
        """A row for each point of the line."""
        return sample(patch, *(self.line[:, [axis]] + self.normals[:, [axis]] * offsets for axis in (0, 1)))

    def drawn(self, offset_px: float, thickness_px: int) -> Mask:
        points = (self.line + self.normals * offset_px).astype(np.int32)
        return cv2.polylines(np.zeros((SIZE_PX, SIZE_PX), np.uint8), [points], False, 1, thickness_px)


def darkness(strip: Floats, half_width: float) -> tuple[Floats, Floats]:
    """How far a line at each offset lies below the surface to its left, and to its right."""
    even = cv2.blur(strip, (1, _ALONG_PX))
    floor, sides = cv2.GaussianBlur(even, (0, 1), max(0.5, half_width / 2.5)), cv2.blur(even, (3, 1))
    columns, away = np.arange(strip.shape[1]), round(1.3 * half_width + 2.5)
    left, right = (sides[:, np.clip(columns + each, 0, columns[-1])] - floor for each in (-away, away))
    return left, right


def step(strip: Floats, beside: Floats) -> Floats:
    """How much brighter the surface is on the left than on the right."""
    left, right = (strip[:, beside & side].mean(axis=1, keepdims=True) for side in (OFFSETS < 0, OFFSETS > 0))
    return cv2.blur(left - right, (1, _ALONG_PX))[:, 0]


def sides(band: Band, own: Floats, other: Floats, half_width: float) -> tuple[Floats, Floats]:
    """On the worse side of the line: how well the two patterns agree, and how much they differ."""
    offsets = int(half_width + 3) + np.arange(_SIDE_PX)
    (left, left_differs), (right, right_differs) = (_side(band, own, other, sign * offsets) for sign in (-1, 1))
    return np.minimum(left, right), np.maximum(left_differs, right_differs)


def _side(band: Band, own: Floats, other: Floats, offsets: Floats) -> tuple[Floats, Floats]:
    def pattern(patch: Floats, shift: Points) -> Floats:
        strip = blurred(Band(band.line + shift, band.normals).across(patch, offsets), 0.8)
        return strip - cv2.blur(strip, (1, 15))

    def compared(shift: Points) -> tuple[Floats, Floats]:
        theirs = pattern(other, shift)
        correlation = normalised_cross_correlation(clipped(ours), clipped(theirs), (_SIDE_PX, 33))[:, _SIDE_PX // 2]
        return correlation, cv2.blur(np.abs(blurred(ours - theirs, 1.2)), (1, 15)).mean(axis=1)

    ours = pattern(own, np.zeros(2))
    in_place = compared(np.zeros(2))
    if in_place[0].mean() > _SAME_WHEN_SHIFTED:
        return in_place
    # A crack that opens takes the surface on one side away from that on the other.
    inner = np.s_[_MOST_OPENING_PX:-_MOST_OPENING_PX, _MOST_OPENING_PX:-_MOST_OPENING_PX]
    wanted = (pattern_of(own) * band.drawn(offsets.mean(), _SIDE_PX))[inner]
    best = cv2.minMaxLoc(cv2.matchTemplate(pattern_of(other), wanted, cv2.TM_CCORR))[3]
    shifted = compared(np.subtract(best, _MOST_OPENING_PX))
    return shifted if shifted[0].mean() > _SAME_WHEN_SHIFTED else in_place


def mean_dips(band: Band, own: Floats, other: Floats, half_width: float, contrast: float) -> tuple[Dips, Floats]:
    """The dips of the band's mean profile, whose first two are of `own` and `other`; and their two areas under haze.

    `other` has been given the factor `contrast`, as a tone curve would. A haze scales the dip's area instead.
    """
    halves = np.full(3, half_width + 1.0)
    strips = [band.across(each, profile_offsets(halves)[0]) for each in (own, other, other / contrast)]
    profiles = [np.exp(each - np.median(each, axis=1, keepdims=True)).mean(axis=0) for each in strips]
    dips = find_dips(100 * np.array(profiles), halves)
    return dips, dips.area_px[::2] * (1, contrast)
