"""The same small piece of surface from both photos: in register, equally coarse and equally sharp."""

from collections.abc import Callable

import cv2
import numpy as np

from hairline.core.arrays import Floats, Mask, Points
from hairline.imaging.resampling import Pyramid, halved
from hairline.registration.texture import as_log, blurred, clipped

SIZE_PX = 128
SEARCH_PX = 10

_MATCHES = 0.22
_BLURS_PX = (0.5, 0.75, 1.0, 1.3, 1.7, 2.2, 2.8, 3.6)
_LEVELS = 6


def _cut(grey: Pyramid, centre: Points, axes: Floats, size_px: int) -> Floats:
    """A square in which a step of one pixel is a column of `axes` in the photo."""
    level = int(np.clip(np.ceil(np.log2(np.abs(np.linalg.det(axes))) / 2) - 1, 0, _LEVELS))
    # Cut at twice the size and halved, so that the finer photo is averaged and not just sampled.
    picture, middle, axes = grey.level(level), (centre + 0.5) / 2**level - 0.5, axes / 2 ** (level + 1)
    reach = np.abs(axes).sum(axis=1) * size_px + 2
    last = np.subtract(picture.shape[::-1], 1)
    (left, top), (right, bottom) = np.clip([middle - reach, middle + reach], 0, last).astype(int)
    warp = np.column_stack([axes, middle - (left, top) - axes.sum(axis=1) * (size_px - 0.5)])
    part = picture[top : bottom + 1, left : right + 1].astype(np.float32)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return halved(cv2.warpAffine(part, warp, (2 * size_px,) * 2, flags=flags, borderMode=cv2.BORDER_REPLICATE))


def cut_patches(
    own: Pyramid, other: Pyramid, to_other: Callable[[Points], Points], centre: Points, step_px: float
) -> tuple[Floats, Floats, bool]:
    """Round a point of the own photo, with `step_px` of its pixels to one. Says too if their patterns matched."""
    reach = SIZE_PX / 3
    middle, right, left, below, above = to_other(
        centre + step_px * reach * np.array([(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)])
    )
    axes = np.column_stack([right - left, below - above]) / (2 * reach)
    patch = _cut(own, centre, step_px * np.eye(2), SIZE_PX)
    shift = _best_shift(patch, _cut(other, middle, axes, SIZE_PX + 2 * SEARCH_PX))
    return patch, _cut(other, middle if shift is None else middle + axes @ shift, axes, SIZE_PX), shift is not None


def pattern_of(log_patch: Floats) -> Floats:
    return clipped(blurred(log_patch, 1) - cv2.blur(log_patch, (11, 11)))


def _best_shift(patch: Floats, surround: Floats) -> Points | None:
    wanted, searched = (pattern_of(as_log(each)) for each in (patch, surround))
    scores = cv2.matchTemplate(searched, wanted, cv2.TM_CCORR_NORMED)
    _, best, _, (x, y) = cv2.minMaxLoc(scores)
    if best < _MATCHES or not (0 < x < 2 * SEARCH_PX and 0 < y < 2 * SEARCH_PX):
        return None
    before, after = scores[[y, y - 1], [x - 1, x]], scores[[y, y + 1], [x + 1, x]]
    return np.array([x, y]) - SEARCH_PX + (after - before) / np.maximum(2 * (2 * best - before - after), 1e-6)


def equally_sharp(own: Floats, other: Floats, across: Points, surface: Mask) -> tuple[Floats, Floats, float]:
    """Blurs the sharper until `surface` is as crisp in both, `across` the crack: a shake has a direction."""
    kernel = np.array([[0, -across[1], 0], [-across[0], 0, across[0]], [0, across[1], 0]], np.float32)

    def crispness(slopes: Floats) -> float:
        fine, coarse = (cv2.mean(cv2.sqrt(np.abs(blurred(slopes, each))), surface)[0] + 1e-6 for each in (0.8, 2.5))
        return fine / coarse

    slopes = [cv2.filter2D(as_log(each), -1, kernel) for each in (own, other)]
    values = [crispness(each) for each in slopes]
    sharper = int(values[1] > values[0])
    tried, reached = [0.0], [values[sharper]]
    for blur_px in _BLURS_PX:
        if reached[-1] <= min(values):
            break
        tried.append(blur_px)
        reached.append(crispness(blurred(slopes[sharper], blur_px)))
    blur_px = float(np.sqrt(np.interp(min(values), reached[::-1], np.square(tried[::-1])))) + 1e-3
    return (own, blurred(other, blur_px), blur_px) if sharper else (blurred(own, blur_px), other, blur_px)
