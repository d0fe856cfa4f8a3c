"""A photo in its place on a surface, and which photos show each part of that surface best."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hairline.core.arrays import Floats, Indices, Points
from hairline.geometry.homography import jacobian, mapped, normalised_at
from hairline.inspection.result import Result

# A photo's quality falls by so many halvings of its resolution from its middle to its rim, where a lens is worst and
# the model lacks context; and by so many if its cracks are blurred.
_RIM_PENALTY, _BLUR_PENALTY = 1.0, 1.0
_CELLS_A_PHOTO, _MOST_CELLS = 24, 1e6
RANKED = 4


@dataclass(frozen=True, eq=False)
class Placed:
    result: Result
    to_surface: Floats  # the homography from its pixels to the surface's
    seam_px: float = 0.0  # in its own pixels, how far it may lie off its neighbours

    @cached_property
    def to_photo(self) -> Floats:
        return normalised_at(np.linalg.inv(self.to_surface), self.outline.mean(axis=0))

    @cached_property
    def outline(self) -> Points:
        """On the surface, of what was inspected."""
        return mapped(self.to_surface, self._region)

    @cached_property
    def zoom(self) -> float:
        """The surface's pixels to one of its own, in its middle."""
        return float(np.sqrt(abs(np.linalg.det(jacobian(self.to_surface, self._region.mean(axis=0))))))

    def quality(self, points: Points, slack_px: float = 0) -> Floats:
        """How well it shows these points of the surface, in doublings of resolution. Outside it, minus infinity."""
        own = mapped(self.to_photo, points)
        is_shown = self._inward_px(own) >= -slack_px / self.zoom
        return np.where(is_shown, self.own_quality(np.clip(own, *self._region[[0, 2]])), -np.inf)

    def own_quality(self, points: Points) -> Floats:
        """The same for its own points, wherever they lie."""
        pixel_area = np.abs(np.linalg.det(jacobian(self.to_surface, points)))
        rim = 1 - np.sqrt(np.clip(2 * self._inward_px(points) / max(np.ptp(self._region, axis=0).min(), 1), 0, 1))
        return -np.log2(pixel_area) / 2 - _RIM_PENALTY * rim - _BLUR_PENALTY * self._blurred_share

    def _inward_px(self, points: Points) -> Floats:
        """From the rim of what was inspected."""
        low, _, high, _ = self._region
        return np.minimum(points - low, high - points).min(axis=-1)

    @cached_property
    def _region(self) -> Points:
        return self.result.region

    @cached_property
    def _blurred_share(self) -> float:
        cracks = self.result.cracks
        blurred_px = sum(crack.length_px for crack in cracks if crack.doubt == "blurred")
        return blurred_px / max(1, sum(crack.length_px for crack in cracks))


class Ranking:
    """For each cell of a coarse grid, the few photos that show it best. So no step compares all photos with all."""

    def __init__(self, photos: Sequence[Placed], size_px: tuple[int, int]) -> None:
        usual_px = np.median([np.ptp(photo.outline, axis=0).min() for photo in photos])
        self._cell_px = max(usual_px / _CELLS_A_PHOTO, np.sqrt(size_px[0] * size_px[1] / _MOST_CELLS), 1)
        shape = (*np.ceil(np.divide(size_px[::-1], self._cell_px)).astype(int), RANKED)
        self._photos, qualities = np.full(shape, -1), np.full(shape, -np.inf)
        is_seen = np.zeros(shape[:2], bool)
        for index, photo in enumerate(photos):
            box = self._box(photo.outline)
            rows, columns = np.mgrid[box]
            middles = (np.dstack([columns, rows]) + 0.5) * self._cell_px
            is_seen[box] |= np.isfinite(photo.quality(middles))
            own = photo.quality(middles, 0.7 * self._cell_px)[..., None]
            both = np.dstack([qualities[box], own])
            order = np.argsort(-both, axis=2, kind="stable")[..., :RANKED]
            qualities[box] = np.take_along_axis(both, order, 2)
            self._photos[box] = np.take_along_axis(np.dstack([self._photos[box], np.full(own.shape, index)]), order, 2)
        self.seen_px2 = float(is_seen.sum() * self._cell_px**2)

    def at(self, points: Points) -> Indices:
        """For each point, `RANKED` photos with the best first, and -1 where there are fewer."""
        columns, rows = self._cells(points).T
        return self._photos[rows, columns]

    def overlaps(self) -> tuple[Indices, Points]:
        """The best two photos of each cell that has two, and those cells' middles."""
        rows, columns = np.nonzero(self._photos[..., 1] >= 0)
        return self._photos[rows, columns, :2], (np.column_stack([columns, rows]) + 0.5) * self._cell_px

    def within(self, outline: Points) -> list[int]:
        """The photos that are needed to draw this part."""
        return [index for index in np.unique(self._photos[self._box(outline)][..., :3]).tolist() if index >= 0]

    def _cells(self, points: Points) -> Indices:
        return np.clip(points // self._cell_px, 0, np.subtract(self._photos.shape[1::-1], 1)).astype(int)

    def _box(self, outline: Points) -> tuple[slice, slice]:
        cells = self._cells(outline)
        (left, top), (right, bottom) = cells.min(axis=0), cells.max(axis=0) + 1
        return np.s_[top:bottom, left:right]
