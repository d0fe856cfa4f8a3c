"""From probability to mask: faint stretches followed, small gaps bridged, specks dropped."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import cv2
import numpy as np

from hairline.core.arrays import Indices, Mask, Points, Probability
from hairline.geometry.components import component_labels
from hairline.geometry.skeleton import Skeleton, thin

# All chosen on the `val` sets. A crack is followed down to this share of the threshold,
_FAINT = 0.45
# and kept if its line is, on average, this many thresholds sure, with this much to spare, in thresholds times pixels.
_SURE, _EVIDENCE = 1.25, 22
# The smaller sizes blur a fine crack, so the mask's edge lies at this share of the peak nearby.
_CREST, _CREST_PX = 0.5, 7
# These lengths are pixels plus a share of the photo's diagonal.
_GAP = (18, 0.004)
_SHORTEST = (16, 0.006)
_SURE_PIECE_PX = 3
_FAINT_END_PX = 20


class _Gap(NamedTuple):
    length_px: float
    tip: tuple[int, int]
    landing: tuple[int, int]
    pieces: tuple[int, int]


def find_mask(probability: Probability, threshold: float, found_from: float = 1.0) -> Mask:
    """A model whose doubtful cracks are only suspected may keep fainter lines, of mean probability `found_from`."""
    level = max(1, round(255 * threshold))
    least_mean = min(_SURE * level, 255 * found_from)
    gap_px, shortest_px = (fixed + share * np.hypot(*probability.shape) for fixed, share in (_GAP, _SHORTEST))
    # Cracks cover a hundredth of a photo, so the work is on lists of pixels, and large arrays are reused.
    mask = cv2.threshold(probability, _FAINT * level, 1, cv2.THRESH_BINARY)[1]
    area, skeleton = np.flatnonzero(mask.view(bool)), thin(mask)
    pieces = component_labels(area, mask.shape[1])
    peaks = cv2.dilate(probability, np.ones((_CREST_PX, _CREST_PX), np.uint8), dst=mask).take(area)
    is_crest = probability.take(area) >= np.maximum(level, _CREST * peaks)
    line = skeleton.points @ (1, mask.shape[1])
    owners, probabilities, count = pieces[area.searchsorted(line)], probability.take(line), pieces.max(initial=0) + 1
    mask.fill(0)

    # Only a piece that is sure somewhere may be bridged, or specks would chain into cracks.
    sure_px = np.bincount(owners, probabilities >= level, count)
    is_sure = (sure_px >= _SURE_PIECE_PX)[owners]
    mask.put(line, is_sure)
    tips = skeleton.points[(skeleton.degrees == 1) & is_sure]
    cracks, bridges = _bridged(count, _gaps(mask, line, owners, tips, round(gap_px)))
    is_long = np.bincount(cracks, sure_px, count) >= shortest_px
    is_plain = np.bincount(cracks[owners], probabilities - least_mean, count) >= _EVIDENCE * level
    kept = (is_long & is_plain)[cracks]

    # The faint parts give only their line, so that they join a crack without fattening it.
    drawn = line[kept[owners] & _without_faint_ends(skeleton, probabilities >= level, bridges)]
    mask.put(line, 0)
    mask.put(drawn, 255)
    for bridge in bridges:
        if kept[bridge.pieces[0]]:
            cv2.line(mask, bridge.tip, bridge.landing, 255)
    cv2.dilate(mask, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3)), dst=mask)
    # A crest that lies apart from the line would become a crack of its own.
    is_drawn = mask.take(area) > 0
    body = is_drawn | (is_crest & kept[pieces])
    parts = component_labels(area[body], mask.shape[1])
    mask.put(area[body][np.bincount(parts, is_drawn[body])[parts] > 0], 255)
    _clear_crumbs(mask)
    return mask


def _clear_crumbs(mask: Mask) -> None:
    """Drops the specks that are left beside a crack, and fills the pinholes in it."""
    for outline in cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        if max(cv2.boundingRect(outline)[2:]) < _SHORTEST[0]:
            is_hole = cv2.contourArea(outline, oriented=True) > 0
            cv2.fillPoly(mask, [outline], 255 * is_hole)


def _without_faint_ends(skeleton: Skeleton, is_sure: Indices, bridges: list[_Gap]) -> Indices:
    """Which points remain when the faint ends, most of them mere fringe, are cut back."""
    ends = {complex(*point) for bridge in bridges for point in (bridge.tip, bridge.landing)}
    loose = np.flatnonzero(~is_sure & ~np.isin(skeleton.points @ (1, 1j), list(ends)))
    # The last entry stands for a neighbour that is not there.
    remains = np.append(np.ones(len(is_sure), bool), False)
    for _ in range(_FAINT_END_PX):
        remains[loose] &= remains[skeleton.neighbours[loose, :4]].sum(axis=1) > 1
    return remains[:-1]


def _bridged(count: int, gaps: Iterable[_Gap]) -> tuple[Indices, list[_Gap]]:
    """Each piece's crack, and the bridges that make them: shortest first, and none that closes a ring."""
    parents, bridges = np.arange(count), []
    for gap in sorted(gaps):
        first, second = (_root(parents, piece) for piece in gap.pieces)
        if first != second:
            parents[first] = second
            bridges.append(gap)
    return np.array([_root(parents, piece) for piece in range(count)]), bridges


def _gaps(lines: Mask, line: Indices, owners: Indices, tips: Points, gap_px: int) -> Iterator[_Gap]:
    """From each tip to the nearest line of another piece that lies ahead of it. `line` holds flat indices."""
    width = lines.shape[1]
    for (x, y), piece in zip(tips.tolist(), owners[line.searchsorted(tips @ (1, width))].tolist(), strict=True):
        left, top = max(0, x - gap_px), max(0, y - gap_px)
        rows, columns = np.nonzero(lines[top : y + gap_px + 1, left : x + gap_px + 1].view(bool))
        near = owners[line.searchsorted(rows * width + columns + (top * width + left))]
        own = near == piece
        if own.all():
            continue
        offsets = np.column_stack([columns + left - x, rows + top - y])
        heading = -offsets[own].mean(axis=0)
        distances = np.hypot(*offsets.T)
        ahead = ~own & (offsets @ heading >= 0.5 * distances * np.hypot(*heading)) & (distances <= gap_px)
        if ahead.any():
            nearest = np.where(ahead, distances, np.inf).argmin()
            right, down = offsets[nearest].tolist()
            yield _Gap(distances[nearest], (x, y), (x + right, y + down), (piece, near[nearest]))


def _root(parents: Indices, piece: int) -> int:
    while parents[piece] != piece:
        parents[piece] = parents[parents[piece]]
        piece = parents[piece]
    return piece
