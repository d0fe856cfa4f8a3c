"""The evenly spaced points at which cracks are measured, of all branches in one array."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from hairline.core.arrays import Floats, Indices, Points
from hairline.geometry.polyline import evenly_spaced, normals_to
from hairline.measurement.centre_lines import CentreLine

SPACING_PX = 2.0


@dataclass(frozen=True, eq=False)
class Stations:
    points: Points
    mask_radii_px: Floats
    first: Indices  # for each station, where its branch starts
    last: Indices  # and where it ends

    def average(self, values: Floats, reach_px: Floats | float) -> Floats:
        """The running mean along each branch, over `reach_px` to either side."""
        count = self._count(reach_px)
        return self._mean(values, self.index - count, self.index + count)

    def smooth(self, points: Points, reach_px: Floats | float) -> Points:
        """Takes the pixel grid's steps out of a line without cutting its bends. Ends stay put."""
        count = np.minimum(self._count(reach_px), np.minimum(self.index - self.first, self.last - self.index))

        def blur(values: Points) -> Points:
            for _ in range(2):
                values = self._mean(values, self.index - count, self.index + count)
            return values

        blurred = blur(points)
        return blurred + blur(points - blurred)

    def normals(self, points: Points, reach_px: Floats | float) -> Points:
        ahead = np.minimum(self.index + self._count(reach_px), self.last)
        behind = np.maximum(self.index - self._count(reach_px), self.first)
        return normals_to(points[ahead] - points[behind])

    def batches(self, size: int) -> Iterator["Stations"]:
        """Of whole branches, and of about `size` stations where those are short enough."""
        for low, high in pairwise(sorted({*self.first[::size].tolist(), len(self.first)})):
            rows = slice(low, high)
            yield Stations(self.points[rows], self.mask_radii_px[rows], self.first[rows] - low, self.last[rows] - low)

    @cached_property
    def index(self) -> Indices:
        return np.arange(len(self.first))

    @property
    def starts(self) -> Indices:
        """Of the branches."""
        return np.flatnonzero(self.first == self.index)

    def _count(self, reach_px: Floats | float) -> Indices:
        return np.maximum(1, np.rint(np.divide(reach_px, SPACING_PX))).astype(int)

    def _mean(self, values: Floats, low: Indices, high: Indices) -> Floats:
        low, high = np.maximum(low, self.first), np.minimum(high, self.last) + 1
        # Bytes add up exactly, and several times faster, in whole numbers.
        sums = np.zeros((len(values) + 1, *values.shape[1:]), np.int32 if values.dtype == np.uint8 else float)
        np.cumsum(values, axis=0, dtype=sums.dtype, out=sums[1:])
        return np.divide(
            (sums.take(high, axis=0) - sums.take(low, axis=0)).T, high - low, dtype=np.result_type(values, np.float32)
        ).T


def place_stations(lines: Sequence[CentreLine]) -> Stations:
    spaced = [evenly_spaced(line.points, SPACING_PX, line.mask_radii_px) for line in lines]
    counts, rows = np.array([len(each) for each in spaced]), np.concatenate(spaced)
    ends = counts.cumsum()
    return Stations(rows[:, :2], rows[:, 2], np.repeat(ends - counts, counts), np.repeat(ends - 1, counts))
