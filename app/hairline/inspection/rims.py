"""The broken edge of a spall, which looks like a crack and is none."""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from hairline.core.arrays import Floats, Mask, Points
from hairline.geometry.components import corner_of
from hairline.geometry.regions import Outlines, Raster
from hairline.measurement.defects import Area, Crack

# A rim is as broad as so many edge errors to each side. A line is the rim if it runs along it for so many breadths,
_RIM_ERRORS, _ALONG_THE_RIM = 1.5, 2.5
# and half of it lies within this share of the rim's reach. For a line that crosses at any angle, that share is a half.
_HUGGING = 0.4
# In rims: a thinner area may be a wide crack.
_THINNEST_RIMS = 2
_MOSTLY_RIM, _POINTS_TRIED = 0.6, 100


def clear_rims(mask: Mask, areas: Iterable[Area]) -> None:
    """Takes the lines that run along a counted spall's rim out of a mask of cracks. One that crosses it stays whole."""
    for outline, reach_px in rims_of(area for area in areas if not area.is_suspected):
        _clear_rim(mask, outline, reach_px)


def rims_of(areas: Iterable[Area]) -> Iterator[tuple[Points, float]]:
    """Each one's outline, and how far it reaches to each side."""
    for area in areas:
        reach_px = max(3, _RIM_ERRORS * area.edge_error_px)
        if area.kind.has_rim and (area.is_confirmed or _thickness_px(area.outlines) > _THINNEST_RIMS * reach_px):
            yield area.outlines[0], reach_px


def is_on_a_rim(crack: Crack, rims: Iterable[tuple[Points, float]]) -> bool:
    return any(np.mean(_distances_px(crack.points, outline) < reach_px) > _MOSTLY_RIM for outline, reach_px in rims)


def _distances_px(line: Points, outline: Points) -> Floats:
    """Of some of its points."""
    points = line[:: len(line) // _POINTS_TRIED + 1].tolist()
    return np.abs([cv2.pointPolygonTest(outline, point, True) for point in points])


def _clear_rim(mask: Mask, outline: Points, reach_px: float) -> None:
    shortest_px = _ALONG_THE_RIM * 2 * reach_px
    left, top = np.maximum(outline.min(axis=(0, 1)) - reach_px - shortest_px, 0).astype(int).tolist()
    right, bottom = (outline.max(axis=(0, 1)) + reach_px + shortest_px + 1).astype(int).tolist()
    box = np.s_[top:bottom, left:right]
    on_rim = cv2.polylines(np.zeros_like(mask[box]), [outline - corner_of(box)], True, 255, round(2 * reach_px))
    on_rim = cv2.bitwise_and(on_rim, mask[box])
    for piece in cv2.findContours(on_rim, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]:
        aside_px = np.median(_distances_px(piece[:, 0] + corner_of(box), outline))
        if max(cv2.minAreaRect(piece)[1]) < shortest_px or aside_px > _HUGGING * reach_px:
            cv2.fillPoly(on_rim, [piece], 0)
    mask[box] ^= on_rim
    # Where the line strays from the outline, it would leave stubs.
    beside = cv2.dilate(on_rim, np.ones((3, 3), np.uint8))
    for piece in cv2.findContours(mask[box], cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]:
        columns, rows = piece[:, 0].T.astype(int)
        if max(cv2.boundingRect(piece)[2:]) < shortest_px and beside[rows, columns].any():
            cv2.fillPoly(mask, [piece], 0, offset=corner_of(box))


def _thickness_px(outlines: Outlines) -> float:
    """The radius of the largest circle in it."""
    raster = Raster(outlines)
    return float(cv2.distanceTransform(raster.filled([outlines]), cv2.DIST_L2, 3).max()) / raster.zoom
