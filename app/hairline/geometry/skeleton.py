"""Thins a mask to lines one pixel wide, in time that grows with the mask's area alone."""

from dataclasses import dataclass

import cv2
import numpy as np

from hairline.core.arrays import Indices, Mask, Points

# Clockwise from north, as (x, y). Bit i of a pixel's code is its neighbour i.
_RING = np.array([(0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1)])


def _removable() -> Indices:
    """Guo and Hall's two alternating rules (1989), for each of the 256 neighbourhoods."""
    n, ne, e, se, s, sw, w, nw = (np.arange(256) >> np.arange(8)[:, None] & 1).astype(bool)
    runs = np.sum([~n & (ne | e), ~e & (se | s), ~s & (sw | w), ~w & (nw | n)], axis=0)
    pairs = np.minimum(
        np.sum([nw | n, ne | e, se | s, sw | w], axis=0), np.sum([n | ne, e | se, s | sw, w | nw], axis=0)
    )
    simple = (runs == 1) & (pairs >= 2) & (pairs <= 3)
    return np.stack([simple & ~((s | sw | ~nw) & w), simple & ~((n | ne | ~se) & e)])


_REMOVABLE = _removable()


@dataclass(frozen=True, eq=False)
class Skeleton:
    points: Points
    neighbours: Indices  # for each point, the indices of up to 8 others: largest first, then -1

    @property
    def degrees(self) -> Indices:
        return (self.neighbours >= 0).sum(axis=1)


def thin(mask: Mask) -> Skeleton:
    padded = cv2.copyMakeBorder(mask, 1, 1, 1, 1, cv2.BORDER_CONSTANT, value=0)
    cells = np.not_equal(padded, 0, out=padded.view(bool)).ravel()
    stride = padded.shape[1]
    ring = (_RING @ (1, stride)).astype(np.int32)
    area = np.flatnonzero(cells).astype(np.int32)

    # Only a pixel next to one removed in the last two passes can have become removable.
    rim = area[~(cells[area - 1] & cells[area + 1] & cells[area - stride] & cells[area + stride])]
    suspects, earlier, rule = rim, rim, 0
    while len(suspects):
        codes = np.zeros(len(suspects), np.uint8)
        for bit, offset in enumerate(ring):
            codes |= cells.take(suspects + offset).view(np.uint8) << bit
        removed = suspects.compress(_REMOVABLE[rule].take(codes))
        cells[removed] = False
        # Each is hidden once it is listed, which is quicker than sorting out the repeats.
        found = []
        for near in removed + ring[:, None]:
            found.append(near.compress(cells.take(near)))
            cells[found[-1]] = False
        touched = np.concatenate(found)
        suspects = np.concatenate([touched, earlier.compress(cells.take(earlier))])
        cells[touched] = True
        earlier, rule = touched, 1 - rule

    line = area[cells[area]]
    around = line[:, None] + ring
    joined = cells[around]
    # A diagonal step that cuts the corner of two straight ones would make a false junction.
    joined[:, 1::2] &= ~(joined[:, 0::2] | np.roll(joined[:, 0::2], -1, axis=1))
    neighbours = np.full(around.shape, -1)
    neighbours[joined] = np.searchsorted(line, around[joined])
    points = np.column_stack([line % stride, line // stride]) - 1
    return Skeleton(points, -np.sort(-neighbours, axis=1))
