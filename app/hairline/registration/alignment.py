"""Which point of the past photo is which of the current one."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from hairline.core.arrays import Floats, Pixels, Points
from hairline.geometry.homography import jacobian, mapped
from hairline.imaging.resampling import sample
from hairline.registration.features import evened, resized
from hairline.registration.texture import as_log, blurred, normalised_cross_correlation

_FLOW_PX = 1200
_CELL_PX = 4
# The normalised cross-correlation from which the two photos show the same pattern.
_AGREES = 0.45
# A pattern weaker than this share of the light is no more than a camera's noise.
_PLAIN = 0.006


@dataclass(frozen=True, eq=False)
class Alignment:
    """A homography, with the residual optical flow that it leaves."""

    homography: Floats  # past to current
    support: Points  # the outline, in the current photo, of the points that it was fitted on
    residual_flow_px: Floats  # on a coarse grid, what lens and relief add to a current point before the homography
    to_grid: Floats
    zoom: float  # current pixels to one of the past
    shared_pattern: float  # where the photos overlap, the share of the surface's pattern that both show; 1 if none
    contrast: float  # the current photo's, over the past one's
    brightness: float  # the logarithm of the same ratio of light

    @cached_property
    def _inverse(self) -> Floats:
        return np.linalg.inv(self.homography)

    def to_past(self, points: Points) -> Points:
        return mapped(self._inverse, points + self._flow_at(points))

    def to_current(self, points: Points) -> Points:
        flat = mapped(self.homography, points)
        return flat - self._flow_at(flat - self._flow_at(flat))

    def _flow_at(self, points: Points) -> Points:
        x, y = mapped(self.to_grid, points).T
        return sample(self.residual_flow_px, x[:, None], y[:, None])[:, 0] if len(points) else points


def align(past: Pixels, current: Pixels, homography: Floats, support: Points) -> Alignment:
    """Follows the surface's pattern from where the homography leaves off. The photos are grey."""
    middle = mapped(np.linalg.inv(homography), support.mean(axis=0, keepdims=True))[0]
    zoom = float(np.sqrt(abs(np.linalg.det(jacobian(homography, middle)))))
    shrink = max(min(1, 1 / zoom, _FLOW_PX / max(current.shape)), 32 / min(current.shape))
    new, to_small = resized(current, shrink)
    old, past_to_small = resized(past, min(1, shrink * zoom))
    warp, size = to_small @ homography @ np.linalg.inv(past_to_small), new.shape[::-1]
    shared = cv2.erode(cv2.warpPerspective(np.ones_like(old), warp, size), np.ones((5, 5), np.uint8)) > 0
    old = np.where(shared, cv2.warpPerspective(old, warp, size), new)

    flow = _flow(evened(new), evened(old), shared)
    old = _moved(old, cv2.resize(flow, size))
    own, other = (blurred(each, 1.2) - blurred(each, 4) for each in (as_log(new), as_log(old)))
    strengths = [cv2.blur(np.abs(each), (15, 15)) for each in (own, other)]
    agrees = shared & (
        normalised_cross_correlation(own / (strengths[0] + 1e-3), other / (strengths[1] + 1e-3), (41, 41)) > _AGREES
    )
    patterned = agrees | (shared & (np.maximum(*strengths) > _PLAIN))
    return Alignment(
        homography=homography,
        support=cv2.convexHull(support.astype(np.float32))[:, 0],
        residual_flow_px=flow / np.float32(to_small[0, 0]),
        to_grid=resized(new, 1 / _CELL_PX)[1] @ to_small,
        zoom=zoom,
        shared_pattern=agrees.sum() / patterned.sum() if patterned.mean() > 0.02 else 1.0,
        contrast=_contrast(new, old, agrees),
        brightness=float(np.median((as_log(new) - as_log(old))[shared][::7])) if shared.any() else 0.0,
    )


def _flow(new: Pixels, old: Pixels, shared: Floats) -> Floats:
    """A smooth field, taken only from where the patterns then agree: a card or a shadow's edge must not drag it."""
    finder = cv2.DISOpticalFlow.create(cv2.DISOpticalFlow_PRESET_FAST)
    finder.setFinestScale(1)
    finder.setPatchSize(12)
    finder.setPatchStride(6)
    finder.setVariationalRefinementIterations(0)
    raw = finder.calc(new, old, np.zeros((*new.shape, 2), np.float32))
    own, other = (blurred(each, 1) - blurred(each, 3) for each in np.array([new, _moved(old, raw)], np.float32))
    trust = resized(
        np.clip(normalised_cross_correlation(own, other, (25, 25)) - 0.4, 0, 1) ** 2 * shared, 1 / _CELL_PX
    )[0][..., None]
    raw = resized(raw, 1 / _CELL_PX)[0]
    flow = np.zeros(raw.shape, np.float32)
    for reach in (20, 8, 3):
        # Each round overrules the last, broader one only as far as it has evidence.
        flow += blurred((raw - flow) * trust, reach) / (blurred(trust, reach)[..., None] + 0.003)
    return flow


def _moved(picture: Pixels, flow: Floats) -> Pixels:
    method = cv2.INTER_LINEAR | cv2.WARP_RELATIVE_MAP
    return cv2.remap(picture, flow, None, method, borderMode=cv2.BORDER_REPLICATE)


def _contrast(new: Pixels, old: Pixels, agrees: Floats) -> float:
    """From blotches too large for blur or noise to matter."""
    if agrees.sum() < 2000:
        return 1.0
    own, other = (
        cv2.blur(np.abs(blurred(each, 6) - cv2.blur(each, (41, 41))), (25, 25))[agrees][::7] + 1e-4
        for each in (as_log(new), as_log(old))
    )
    return float(np.clip(np.median(own / other), 0.5, 2))
