"""Gives a visit's cracks the names that they have at its spot.

Each visit keeps traces: rows of x and y in its photo, and the number of the crack that was ever seen there. So a
crack keeps its name through a visit at which it was missed, hidden, found in pieces or joined to another.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from hairline.core.arrays import Points
from hairline.geometry.polyline import Lines
from hairline.measurement.defects import Crack
from hairline.registration.alignment import Alignment

_REACH_PX = 8
_FARTHEST_PX = 100_000


def carried_over(traces: Points, alignment: Alignment) -> Points:
    moved = np.column_stack([alignment.to_current(traces[:, :2]), traces[:, 2]])
    return moved[np.abs(moved[:, :2]).max(axis=1, initial=0) < _FARTHEST_PX]


def name_cracks(
    cracks: Sequence[Crack], known: Points, zoom: float, unused: Iterator[int]
) -> tuple[dict[int, list[int]], Points]:
    """Each crack's numbers, the oldest first, and the visit's own traces. `known` are traces in its frame."""
    old = Lines({int(number): [known[known[:, 2] == number, :2]] for number in np.unique(known[:, 2])})
    reach_px, names, traces = _REACH_PX * max(1, zoom), {}, []
    for crack in cracks:
        points = np.concatenate([branch.points for branch in crack.branches])
        wide_px = reach_px + max(float(np.median(branch.widths_px)) for branch in crack.branches) / 2
        numbers = names[crack.id] = sorted(old.beside(points, wide_px)) or [next(unused)]
        nearest = old.nearest(points, wide_px)
        traces.append(np.column_stack([points, np.where(np.isin(nearest, numbers), nearest, numbers[0])]))
    new = Lines({1: [each[:, :2] for each in traces]})
    unseen = known[new.nearest(known[:, :2], reach_px) == 0] if len(known) else known
    return names, np.concatenate([unseen, *traces], dtype=np.float32)
