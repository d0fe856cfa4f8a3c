"""From probability to mask: faint stretches followed, small gaps bridged, specks dropped."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import cv2
import numpy as np

from hairline.core.arrays import Indices, Mask, Points, Probability
from hairline.detection.description import MaskSettings
from hairline.geometry.components import component_labels
from hairline.geometry.skeleton import Skeleton, thin

# A tip is bridged only to what lies within 60 degrees of its heading.
_AHEAD_COSINE = 0.5
_SPECK_PX = 16


class _Gap(NamedTuple):
    length_px: float
    tip: tuple[int, int]
    landing: tuple[int, int]
    components: tuple[int, int]


def find_mask(probability: Probability, threshold: float, settings: MaskSettings, found_from: float = 1.0) -> Mask:
    """Hysteresis thresholding along the skeleton. Lines of mean probability `found_from` are kept though fainter."""
    level = max(1, round(255 * threshold))
    least_mean = min(settings.sure_thresholds * level, 255 * found_from)

    # Cracks cover a hundredth of a photo, so the work is on lists of flat indices, and one large array is reused.
    mask = cv2.threshold(probability, settings.faint_share * level, 1, cv2.THRESH_BINARY)[1]
    area = np.flatnonzero(mask.view(bool))
    skeleton = thin(mask)
    components = component_labels(area, mask.shape[1])
    count = components.max(initial=0) + 1
    peaks = cv2.dilate(probability, np.ones((settings.crest_px,) * 2, np.uint8), dst=mask).take(area)
    is_crest = probability.take(area) >= np.maximum(level, settings.crest_share * peaks)
    line = skeleton.points @ (1, mask.shape[1])
    owners = components[area.searchsorted(line)]
    probabilities = probability.take(line)
    mask.fill(0)

    # Only a component that is sure somewhere may be bridged, or specks would chain into cracks.
    sure_px = np.bincount(owners, probabilities >= level, count)
    is_sure = (sure_px >= settings.sure_px)[owners]
    mask.put(line, is_sure)
    tips = skeleton.points[(skeleton.degrees == 1) & is_sure]
    cracks, bridges = _spanning_bridges(count, _gaps(mask, line, owners, tips, round(settings.gap_px)))
    is_long = np.bincount(cracks, sure_px, count) >= settings.shortest_px
    is_plain = np.bincount(cracks[owners], probabilities - least_mean, count) >= settings.evidence_px * level
    kept = (is_long & is_plain)[cracks]

    # The faint parts give only their line, so that they join a crack without fattening it.
    remains = _without_faint_ends(skeleton, probabilities >= level, bridges, settings.faint_end_px)
    mask.put(line, 0)
    mask.put(line[kept[owners] & remains], 255)
    for bridge in bridges:
        if kept[bridge.components[0]]:
            cv2.line(mask, bridge.tip, bridge.landing, 255)
    cv2.dilate(mask, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3)), dst=mask)

    # A crest that lies apart from the line would become a crack of its own.
    is_drawn = mask.take(area) > 0
    body = is_drawn | (is_crest & kept[components])
    parts = component_labels(area[body], mask.shape[1])
    mask.put(area[body][np.bincount(parts, is_drawn[body])[parts] > 0], 255)
    _clear_specks(mask)
    return mask


def _clear_specks(mask: Mask) -> None:
    """Drops the specks that are left beside a crack, and fills the pinholes in it."""
    for outline in cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        if max(cv2.boundingRect(outline)[2:]) < _SPECK_PX:
            is_hole = cv2.contourArea(outline, oriented=True) > 0
            cv2.fillPoly(mask, [outline], 255 * is_hole)


def _without_faint_ends(skeleton: Skeleton, is_sure: Indices, bridges: list[_Gap], cut_px: int) -> Indices:
    """Which points remain when the faint ends, most of them mere fringe, are cut back."""
    ends = {complex(*point) for bridge in bridges for point in (bridge.tip, bridge.landing)}
    loose = np.flatnonzero(~is_sure & ~np.isin(skeleton.points @ (1, 1j), list(ends)))
    # The last entry stands for a neighbour that is not there.
    remains = np.append(np.ones(len(is_sure), bool), False)
    for _ in range(cut_px):
        remains[loose] &= remains[skeleton.neighbours[loose, :4]].sum(axis=1) > 1
    return remains[:-1]


def _spanning_bridges(count: int, gaps: Iterable[_Gap]) -> tuple[Indices, list[_Gap]]:
    """Kruskal's algorithm: each component's crack, and the gaps that are bridged to make them.

    SciPy's union-find takes longer to import than a small photo takes to inspect; see benchmarks/components.py.
    """
    parents, bridges = np.arange(count), []
    for gap in sorted(gaps):
        first, second = (_root(parents, component) for component in gap.components)
        if first != second:
            parents[first] = second
            bridges.append(gap)
    return np.array([_root(parents, component) for component in range(count)]), bridges


def _gaps(lines: Mask, line: Indices, owners: Indices, tips: Points, gap_px: int) -> Iterator[_Gap]:
    """From each tip to the nearest line of another component that lies ahead of it. `line` holds flat indices."""
    width = lines.shape[1]
    for (x, y), component in zip(tips.tolist(), owners[line.searchsorted(tips @ (1, width))].tolist(), strict=True):
        left, top = max(0, x - gap_px), max(0, y - gap_px)
        rows, columns = np.nonzero(lines[top : y + gap_px + 1, left : x + gap_px + 1].view(bool))
        near = owners[line.searchsorted(rows * width + columns + (top * width + left))]
        own = near == component
        if own.all():
            continue
        offsets = np.column_stack([columns + left - x, rows + top - y])
        heading = -offsets[own].mean(axis=0)
        distances = np.hypot(*offsets.T)
        ahead = ~own & (offsets @ heading >= _AHEAD_COSINE * distances * np.hypot(*heading)) & (distances <= gap_px)
        if ahead.any():
            nearest = np.where(ahead, distances, np.inf).argmin()
            right, down = offsets[nearest].tolist()
            yield _Gap(distances[nearest], (x, y), (x + right, y + down), (component, near[nearest]))


def _root(parents: Indices, component: int) -> int:
    while parents[component] != component:
        parents[component] = parents[parents[component]]
        component = parents[component]
    return component
