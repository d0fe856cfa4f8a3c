"""Connected components of a mask, found without many passes over all of it."""

from collections.abc import Iterable

import cv2
import numpy as np

from hairline.core.arrays import Indices, Mask, Points

Box = tuple[slice, slice]

_RIM_PX = 4
_STRIP_PX = 64
_FIRST_REACH_PX = 200


def box_round(mask: Mask) -> Box:
    x, y, width, height = cv2.boundingRect(mask)
    return _with_rim(np.array([(x, y), (x + width, y + height)]))


def corner_of(box: Box) -> tuple[int, int]:
    return box[1].start, box[0].start


def components_at(mask: Mask, seeds: Iterable[tuple[int, int]]) -> tuple[Mask, Box]:
    """The connected components that hold these pixels, cut out, and where they lie."""
    if not (seeds := list(seeds)):
        return np.zeros_like(mask[box := _with_rim(np.zeros((1, 2), int))]), box
    filled, corners = np.zeros(np.add(mask.shape, 2), np.uint8), []
    for x, y in seeds:
        if not filled[y + 1, x + 1]:
            *_, (left, top, width, height) = cv2.floodFill(
                mask, filled, (x, y), 0, flags=8 | cv2.FLOODFILL_MASK_ONLY | 255 << 8
            )
            corners += [(left, top), (left + width, top + height)]
    box = _with_rim(np.array(corners))
    return filled[1:-1, 1:-1][box].copy(), box


def outlines_at(mask: Mask, seed: tuple[int, int]) -> tuple[Points, ...]:
    """Of the connected component that holds this pixel, and of its holes. `cv2.fillPoly` gives its very pixels back."""
    # In a window that grows until it holds all of it, since a fill sets aside as much memory as it is given.
    reach_px, size = _FIRST_REACH_PX, np.array(mask.shape[::-1])
    while True:
        low, high = np.maximum(np.subtract(seed, reach_px), 0), np.minimum(np.add(seed, reach_px), size)
        own, box = components_at(mask[low[1] : high[1], low[0] : high[0]], [tuple((seed - low).tolist())])
        x, y, *extent = cv2.boundingRect(own)
        first = low + corner_of(box) + (x, y)
        if not (((first == low) & (low > 0)) | ((first + extent == high) & (high < size))).any():
            offset = tuple((low + corner_of(box)).tolist())
            return tuple(cv2.findContours(own, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE, offset=offset)[0])
        reach_px *= 3


def holds(part: Mask, box: Box, point: tuple[int, int]) -> bool:
    """Whether a pixel of the photo lies on what `components_at` cut out."""
    row, column = point[1] - box[0].start, point[0] - box[1].start
    return 0 <= row < part.shape[0] and 0 <= column < part.shape[1] and bool(part[row, column])


def component_labels(area: Indices, width: int) -> Indices:
    """For a mask's pixels, given by their rising flat indices, a number that is the same within a connected component.

    It joins runs of pixels, where OpenCV would fill four bytes for each pixel of the photo: see
    benchmarks/components.py.
    """
    # A spare column keeps the end of one row from the start of the next.
    spread, stride = area + area // width, width + 1
    is_first = np.diff(spread, prepend=-2) > 1
    first, last = spread[is_first], spread[np.roll(is_first, -1)]
    low = last.searchsorted(first + stride - 1)
    below = first.searchsorted(last + stride + 1, "right") - low
    roots = np.arange(len(first))
    pairs = np.stack([roots.repeat(below), np.arange(below.sum()) + (low + below - below.cumsum()).repeat(below)])
    while pairs.size:
        np.minimum.at(roots, pairs.max(axis=0), pairs.min(axis=0))
        while not np.array_equal(roots, further := roots[roots]):
            roots = further
        pairs = roots[pairs]
        pairs = pairs[:, pairs[0] != pairs[1]]
    return (roots == np.arange(len(roots))).cumsum()[roots][is_first.cumsum() - 1] - 1


def beside_changes(mask: Mask, before: Mask) -> list[tuple[int, int]]:
    """At least one pixel of each component of `mask` that is not a component of `before`."""
    strips = [slice(top, top + _STRIP_PX) for top in range(0, len(mask), _STRIP_PX)]
    seeds = []
    for strip in strips:
        if cv2.norm(mask[strip], before[strip], cv2.NORM_INF):
            rows = slice(max(0, strip.start - 1), strip.stop + 1)
            near = cv2.dilate(cv2.bitwise_xor(mask[rows], before[rows]), np.ones((3, 3), np.uint8)) & mask[rows]
            outlines = cv2.findContours(near, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE, offset=(0, rows.start))[0]
            seeds += [tuple(outline[0, 0].tolist()) for outline in outlines]
    return seeds


def _with_rim(corners: Points) -> Box:
    """It starts at even numbers, because halves are rounded to those."""
    left, top = np.maximum(corners.min(axis=0) // 2 * 2 - _RIM_PX, 0).tolist()
    right, bottom = (corners.max(axis=0) + _RIM_PX).tolist()
    return np.s_[top:bottom, left:right]
