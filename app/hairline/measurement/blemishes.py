"""Finds where a crack reads wider than its opening: at a pore, a chipped lip, a stain or a pen's mark.

A crack's faces are rigid, so its opening changes slowly along it. An engineer lays the gauge where both lips are sound.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from hairline.core.arrays import Floats, Indices, median
from hairline.measurement.centre_lines import CentreLine
from hairline.measurement.stations import SPACING_PX

# All chosen on the `train` and `val` photos of CrackSight, and on rendered pores and chips.
# A wider stretch is the opening's own if it is this long, and this many times as long as it is wide.
_SHORTEST_STRETCH_PX, _SLENDERNESS = 36, 7
# A shallow chip or a stain is paler than an opening, and can be longer than a pore: slenderness by depth.
_PALE_DEPTHS, _PALE_SLENDERNESS = (0.55, 0.7), (20, _SLENDERNESS)
# A dead end that is stouter than this, and wider than the crack that it leaves, is a mark across that crack.
_STUB_SLENDERNESS, _CROSSING_WIDTHS = 10, 4
# Else it is a bulge where it exceeds the opening round it by this factor and this many pixels.
_BULGE_FACTOR, _BULGE_PX = 1.3, 0.4
# A bulge's shoulders reach this many of its widths, and this many pixels, beyond it.
_SHOULDER_WIDTHS, _SHOULDER_PX = 0.5, 3
# The opening round a station is the median of this many others.
_SAMPLES = np.linspace(-1, 1, 21)

Branches = Sequence[tuple[CentreLine, Indices]]  # each with the rows of its stations
End = tuple[int, int]  # a branch's number, and 0 for its first point or -1 for its last


def on_sound_lips(branches: Branches, widths_px: Floats, depths: Floats, is_usable: Floats) -> Floats:
    """Which of one crack's usable stations show its opening. The arrays have a value for each of its stations."""
    is_sound = is_usable.copy()
    marks = _cross_marks(branches, widths_px) if len(branches) > 1 else set()
    for number in marks:
        is_sound[branches[number][1]] = False
    routes = _routes([branch for number, branch in enumerate(branches) if number not in marks], widths_px)
    if routes := [rows for rows in (route[is_sound[route]] for route in routes) if len(rows)]:
        is_sound[_bulges(routes, widths_px, depths)] = False
    return is_sound if is_sound.any() else is_usable


def _cross_marks(branches: Branches, widths_px: Floats) -> set[int]:
    """The numbers of the branches that are a pen's tick or a scratch. A real branch is no wider than its trunk."""
    widths = np.array([median(widths_px[rows]) for _, rows in branches])
    is_slender = np.array([len(rows) for _, rows in branches]) * SPACING_PX >= _STUB_SLENDERNESS * widths
    # In order from the left, so that a mesh of many branches is not searched whole for each.
    ends = np.array([line.points[[0, -1]] for line, _ in branches])[is_slender].reshape(-1, 2)
    order = ends[:, 0].argsort()
    ends, lefts, trunk_widths = ends[order], ends[order, 0], widths[is_slender].repeat(2)[order]
    marks = set()
    for number, (line, _) in enumerate(branches):
        if not is_slender[number] and sum(line.free_ends) == 1:
            # Where two lines cross, the skeleton has two junctions, a few widths apart.
            root, reach_px = line.points[-line.free_ends.index(False)], _CROSSING_WIDTHS * widths[number]
            near = slice(*lefts.searchsorted([root[0] - reach_px, root[0] + reach_px]))
            trunks = trunk_widths[near][np.linalg.norm(ends[near] - root, axis=1) < reach_px]
            if len(trunks) and widths[number] > _BULGE_FACTOR * trunks.max() + _BULGE_PX:
                marks.add(number)
    return marks


def _bulges(routes: Sequence[Indices], widths_px: Floats, depths: Floats) -> Indices:
    """The rows of the stations that lie on a bulge or its shoulders."""
    rows, counts = np.concatenate(routes), np.array([len(route) for route in routes])
    widths, index = widths_px[rows], np.arange(len(rows))
    first, count = (counts.cumsum() - counts).repeat(counts), counts.repeat(counts)

    slenderness = np.interp(depths[rows], _PALE_DEPTHS, _PALE_SLENDERNESS)
    # A median over twice a length passes a stretch that is longer than it, and drops a shorter one.
    reach = np.maximum(_SHORTEST_STRETCH_PX, slenderness * widths) / SPACING_PX
    around = np.rint((index - first)[:, None] + reach[:, None] * _SAMPLES).astype(int) % (2 * count[:, None])
    mirrored = np.minimum(around, 2 * count[:, None] - 1 - around)
    opening = np.sort(widths[first[:, None] + mirrored], axis=1)[:, len(_SAMPLES) // 2]
    # A side branch that is too short to judge by itself is held against the rest of the crack.
    is_short = (count < reach) & (count < counts.max())
    opening[is_short] = np.minimum(opening[is_short], median(widths))

    peaks = np.flatnonzero(widths > _BULGE_FACTOR * opening + _BULGE_PX)
    shoulders = np.rint((_SHOULDER_WIDTHS * widths[peaks] + _SHOULDER_PX) / SPACING_PX).astype(int)
    starts = np.maximum(peaks - shoulders, first[peaks])
    stops = np.minimum(peaks + shoulders + 1, first[peaks] + count[peaks])
    covering = (np.bincount(starts, minlength=len(rows) + 1) - np.bincount(stops, minlength=len(rows) + 1)).cumsum()
    return rows[covering[:-1] > 0]


def _routes(branches: Branches, widths_px: Floats) -> list[Indices]:
    """The stations in runs that go on through each junction along its two widest branches."""
    onward = {}
    for ends in _junctions(branches):
        one, other = sorted(ends, key=lambda end: median(widths_px[branches[end[0]][1]]))[-2:]
        onward[one], onward[other] = other, one

    # Open routes are walked from an end, and what then remains are rings.
    entries = [(number, end) for number in range(len(branches)) for end in (0, -1)]
    routes, walked = [], set()
    for start in sorted(entries, key=onward.__contains__):
        parts = []
        entry: End | None = start
        while entry and entry[0] not in walked:
            number, end = entry
            walked.add(number)
            parts.append(branches[number][1][:: 1 if end == 0 else -1])
            entry = onward.get((number, -1 - end))
        if parts:
            routes.append(np.concatenate(parts))
    return routes


def _junctions(branches: Branches) -> list[list[End]]:
    ends_at = defaultdict(list)
    for number, (line, _) in enumerate(branches):
        for end in (0, -1):
            ends_at[tuple(line.points[end])].append((number, end))
    return [ends for ends in ends_at.values() if len(ends) > 1]
