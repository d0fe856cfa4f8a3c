"""From a mask and its photo to cracks, longest first."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hairline.core.arrays import Indices, Mask, median
from hairline.geometry.components import Box, beside_changes, box_round, components_at, corner_of, holds
from hairline.imaging.photo import Photo
from hairline.measurement.blemishes import on_sound_lips
from hairline.measurement.centre_lines import CentreLine, centre_lines
from hairline.measurement.defects import Branch, Crack, Doubt
from hairline.measurement.stations import SPACING_PX, place_stations
from hairline.measurement.widths import Readings, read_widths

FINEST_WIDTH_PX = 0.5

# The deepest dip that a surface's grain makes by itself is about this many grains deep.
_VISIBLE_GRAINS = 2.5
# A crack is at least this long, and this many times as long as it is wide.
_SHORTEST_PX, _SHORTEST_WIDTHS = 12, 2


def measure_cracks(photo: Photo, mask: Mask) -> tuple[Crack, ...]:
    """One for each connected component of the mask. They have no numbers yet."""
    box = box_round(mask)
    return _longest_first(_measured(photo, np.ascontiguousarray(mask[box]), box))


def remeasure_cracks(photo: Photo, mask: Mask, before: Mask, cracks: Sequence[Crack]) -> tuple[Crack, ...]:
    """As `measure_cracks`, but of the `cracks` of the mask `before`, those that the change did not touch are kept."""
    touched, box = components_at(mask, beside_changes(mask, before))
    kept = [crack for crack in cracks if mask[crack.seed[::-1]] and not holds(touched, box, crack.seed)]
    return _longest_first([*kept, *_measured(photo, touched, box)])


def _longest_first(cracks: Sequence[Crack]) -> tuple[Crack, ...]:
    return tuple(sorted(cracks, key=lambda crack: -crack.length_px))


def _measured(photo: Photo, part: Mask, box: Box) -> list[Crack]:
    lines = [replace(line, points=line.points + corner_of(box)) for line in centre_lines(part)]
    if not lines:
        return []
    stations = place_stations(lines)
    readings = read_widths(photo.grey, stations)
    groups = defaultdict(list)
    for line, rows in zip(lines, np.split(stations.index, stations.starts[1:]), strict=True):
        groups[line.crack].append((line, rows))
    return [_crack(group, readings) for group in groups.values()]


def _crack(group: Sequence[tuple[CentreLine, Indices]], readings: Readings) -> Crack:
    ends = [(line, end, rows[end]) for line, rows in group for end in (0, -1)]
    # Each branch was centred on its own dark line, so the ends that met must meet again.
    meetings = defaultdict(list)
    for line, end, row in ends:
        meetings[tuple(line.points[end])].append(row)
    for meeting in meetings.values():
        readings.points[meeting] = readings.points[meeting].mean(axis=0)

    rows = np.concatenate([rows for _, rows in group])
    usable = np.concatenate([_usable(line, rows, readings) for line, rows in group])
    doubt = _doubt(readings, rows)
    # Here and there, darkness far beyond the mask is a damp patch. All along, the mask is just thin.
    if readings.beyond_mask[rows].mean() < 0.5:
        usable &= ~readings.beyond_mask[rows]
    if not usable.any():
        usable[:] = True
    widths = readings.widths_px[rows]
    parts = np.split(np.arange(len(rows)), np.cumsum([len(rows) for _, rows in group])[:-1])
    own_rows = [(line, part) for (line, _), part in zip(group, parts, strict=True)]
    usable = on_sound_lips(own_rows, widths, readings.depths[rows], usable)
    uncertainties = readings.uncertainties_px[rows]
    if doubt == "faint":
        uncertainties = np.maximum(uncertainties, readings.spans_px[rows] / 2)
    # A branch too short for a reading of its own is taken to be as wide as the rest.
    typical = median(widths[usable])
    branches = []
    for part in parts:
        known = part[usable[part]]
        bridged = np.interp(part, known, widths[known]) if len(known) else np.full(len(part), typical)
        branches.append(Branch(readings.points[rows[part]], bridged, uncertainties[part], usable[part]))
    tips = tuple(
        (float(readings.points[row, 0]), float(readings.points[row, 1]))
        for line, end, row in ends
        if line.free_ends[end]
    )
    x, y = np.rint(group[0][0].points[0]).astype(int).tolist()
    return Crack(branches=tuple(branches), tips=tips, seed=(x, y), doubt=doubt)


def _usable(line: CentreLine, rows: Indices, readings: Readings) -> Indices:
    """A profile near a junction runs along the other branch, and one in a gap shows only grain."""
    usable: Indices = readings.visibility[rows] > _VISIBLE_GRAINS
    clearance = int((median(readings.spans_px[rows]) + 4) / SPACING_PX)
    if not line.free_ends[0]:
        usable[:clearance] = False
    if not line.free_ends[1]:
        usable[-clearance:] = False
    return usable


def _doubt(readings: Readings, rows: Indices) -> Doubt | None:
    if len(rows) * SPACING_PX < max(_SHORTEST_PX, _SHORTEST_WIDTHS * median(readings.widths_px[rows])):
        return "too short"
    if readings.light[rows].mean() > 0.5:
        return "light"
    if median(readings.visibility[rows]) < _VISIBLE_GRAINS:
        return "faint"
    if readings.blurred[rows].mean() > 0.3:
        return "blurred"
    if (readings.widths_px[rows] < FINEST_WIDTH_PX).mean() > 0.75:
        return "too fine"
    return None
