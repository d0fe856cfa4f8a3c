"""Regions of a picture as outlines, and the small rasters on which they are joined and cut."""

from collections.abc import Iterable, Iterator, Sequence

import cv2
import numpy as np

from hairline.core.arrays import Floats, Mask, Points
from hairline.geometry.homography import mapped, similarity

# As OpenCV's contours. The first runs round a region, and any others round its holes.
Outlines = tuple[Points, ...]

_RASTER_PX = 1200
_SUBPIXEL_BITS = 4
# In a raster's pixels: how far an outline may cut a corner, and the least that counts as a region or a hole.
_SMOOTHING_PX, _SPECK_PX2 = 0.6, 12


def as_outline(points: Points) -> Points:
    return np.rint(points).astype(np.int32).reshape(-1, 1, 2)


def moved(outlines: Outlines, homography: Floats) -> Outlines:
    return tuple(as_outline(mapped(homography, each[:, 0].astype(float))) for each in outlines)


def encloses(outlines: Outlines, point: Points) -> bool:
    outer, *holes = (cv2.pointPolygonTest(each, (float(point[0]), float(point[1])), False) >= 0 for each in outlines)
    return outer and not any(holes)


def regions_of(mask: Mask, to_picture: Floats) -> list[Outlines]:
    """Its connected components, the largest first."""
    contours, hierarchy = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    regions: dict[int, list[Points]] = {}
    for index in sorted(range(len(contours)), key=lambda each: -cv2.contourArea(contours[each])):
        parent, outline = hierarchy[0, index, 3], cv2.approxPolyDP(contours[index], _SMOOTHING_PX, True)
        if cv2.contourArea(outline) >= _SPECK_PX2 and (parent < 0 or parent in regions):
            regions.setdefault(index if parent < 0 else parent, []).append(outline)
    return [moved(tuple(each), to_picture) for each in regions.values()]


class Raster:
    """Just large enough for these outlines, and coarser than their picture where they are large."""

    def __init__(self, outlines: Iterable[Points], rim_px: float = 2) -> None:
        points = np.concatenate([each.reshape(-1, 2) for each in outlines])
        low, extent = points.min(axis=0) - np.ceil(rim_px), np.ptp(points, axis=0) + 2 * np.ceil(rim_px)
        self.zoom = min(1.0, _RASTER_PX / float(extent.max()))
        self._shape = tuple((extent[::-1] * self.zoom).astype(int) + 2)
        self._to_raster = similarity(-low * self.zoom, self.zoom)

    def filled(self, regions: Iterable[Outlines]) -> Mask:
        mask = np.zeros(self._shape, np.uint8)
        for outlines in filter(None, regions):
            cv2.fillPoly(mask, self._fixed(outlines), 255, shift=_SUBPIXEL_BITS)
        return mask

    def stroked(self, lines: Iterable[Points], width_px: float) -> Mask:
        mask, thickness = np.zeros(self._shape, np.uint8), max(1, round(width_px * self.zoom))
        fixed = self._fixed([np.vstack([line, line[-1:]]) for line in lines])
        return cv2.polylines(mask, fixed, False, 255, thickness, shift=_SUBPIXEL_BITS)

    def regions(self, mask: Mask) -> list[Outlines]:
        return regions_of(mask, np.linalg.inv(self._to_raster))

    def _fixed(self, outlines: Sequence[Points]) -> list[Points]:
        return [
            as_outline(mapped(self._to_raster, each.reshape(-1, 2).astype(float)) * 2**_SUBPIXEL_BITS)
            for each in outlines
        ]


def covered_share(region: Outlines, others: Iterable[Outlines]) -> float:
    raster = Raster(region)
    own = raster.filled([region])
    return np.count_nonzero(own & raster.filled(others)) / max(1, cv2.countNonZero(own))


def overlaps(first: Sequence[Outlines], second: Sequence[Outlines]) -> Iterator[tuple[int, int]]:
    """The places in the two lists of the regions that share a pixel."""
    boxes = np.array([(each[0].min(axis=(0, 1)), each[0].max(axis=(0, 1))) for each in second]).reshape(-1, 2, 2)
    for index, region in enumerate(first):
        meets = ((boxes[:, 0] <= region[0].max(axis=(0, 1))) & (boxes[:, 1] >= region[0].min(axis=(0, 1)))).all(axis=1)
        for other in np.flatnonzero(meets).tolist():
            if second[other] is region or covered_share(region, [second[other]]):
                yield index, other
