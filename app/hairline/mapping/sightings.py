"""Every point of every crack of a surface's photos, and what the other photos show at the same place."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from hairline.core.arrays import Floats, Points
from hairline.geometry.homography import jacobian, mapped
from hairline.geometry.polyline import evenly_spaced
from hairline.inspection.corrections import Removal, Stroke
from hairline.mapping.placed import RANKED, Placed, Ranking
from hairline.measurement.defects import Crack

# Two photos' lines are the same one within this many pixels of each, plus the seam's error and the line's width.
_SAME_LINE_PX = 4
# A photo that is worse than another by more than so many halvings of resolution does not speak against it.
_COMPARABLE = 0.8


@dataclass(frozen=True, eq=False)
class Source:
    """A crack as one photo shows it."""

    photo: int
    crack: Crack


class Sightings:
    """Arrays with a row for each point. Places and widths are in the surface's pixels."""

    def __init__(self, photos: Sequence[Placed], ranking: Ranking) -> None:
        self.sources = [
            Source(index, crack)
            for index, photo in enumerate(photos)
            for crack in photo.result.cracks + photo.result.suspected
        ]
        branches = [(index, branch) for index, source in enumerate(self.sources) for branch in source.crack.branches]
        counts = [len(branch.points) for _, branch in branches]
        self.branch = np.repeat(np.arange(len(branches)), counts)
        self.source = np.repeat([index for index, _ in branches], counts)
        self.photo = np.array([source.photo for source in self.sources])[self.source]
        self.is_confirmed = np.array([source.crack.is_confirmed for source in self.sources])[self.source]
        self.measurable = np.concatenate([branch.measurable for _, branch in branches])
        own_points = np.concatenate([branch.points for _, branch in branches])
        headings = np.concatenate([np.gradient(branch.points, axis=0) for _, branch in branches])

        count = len(own_points)
        self.points, self.quality, across = np.empty((count, 2)), np.empty(count), np.empty(count)
        self._rows = np.split(np.arange(count), self.photo.searchsorted(np.arange(1, len(photos))))
        for photo, rows in zip(photos, self._rows, strict=True):
            self.points[rows] = mapped(photo.to_surface, own_points[rows])
            self.quality[rows] = photo.own_quality(own_points[rows])
            across[rows] = _across(jacobian(photo.to_surface, own_points[rows]), headings[rows])
        self.widths_px = across * np.concatenate([branch.widths_px for _, branch in branches])
        self.uncertainties_px = across * np.concatenate([branch.uncertainties_px for _, branch in branches])
        slack_px = np.array([photo.zoom * (_SAME_LINE_PX + photo.seam_px / 2) for photo in photos])
        self.reach_px = slack_px[self.photo] + self.widths_px / 4

        # A column for each of the other photos that are ranked at a point.
        self.rival_quality = np.full((count, RANKED), -np.inf)
        self.twin = np.full((count, RANKED), -1)  # the row of that photo's point on the same line
        self.is_rejected = np.zeros(count, bool)  # by the inspector, in another photo
        self._compare(photos, ranking)

    @property
    def is_comparable(self) -> Floats:
        return self.rival_quality > self.quality[:, None] - _COMPARABLE

    def _compare(self, photos: Sequence[Placed], ranking: Ranking) -> None:
        rivals = ranking.at(self.points)
        rivals[rivals == self.photo[:, None]] = -1
        order = np.argsort(rivals, axis=None, kind="stable")
        _, *places = np.split(order, rivals.ravel()[order].searchsorted(np.arange(len(photos))))
        everywhere = KDTree(self.points)
        for index, (photo, own, place) in enumerate(zip(photos, self._rows, places, strict=True)):
            rows, columns = np.divmod(place, RANKED)
            # The small term decides between copies of one photo.
            self.rival_quality[rows, columns] = photo.quality(self.points[rows]) + 1e-3 * np.sign(
                self.photo[rows] - index
            )
            if len(own) and len(rows):
                farthest_px = self.reach_px[rows].max() + self.reach_px[own].max()
                distances, nearest = KDTree(self.points[own]).query(self.points[rows], distance_upper_bound=farthest_px)
                twins = own[np.minimum(nearest, len(own) - 1)]
                self.twin[rows, columns] = np.where(distances < self.reach_px[rows] + self.reach_px[twins], twins, -1)
            for line, reach_px in _rejected(photo):
                near = np.concatenate(everywhere.query_ball_point(line, reach_px)).astype(int)
                self.is_rejected[near[self.photo[near] != index]] = True
        self.is_rejected &= ~self.is_confirmed


def _across(stretches: Floats, headings: Points) -> Floats:
    """What a pixel across a line amounts to: its area over its length along the line."""
    along = np.linalg.norm(stretches @ headings[..., None], axis=(1, 2))
    areas = np.abs(np.linalg.det(stretches))
    return np.divide(areas * np.linalg.norm(headings, axis=1), along, out=np.sqrt(areas), where=along > 0)


def _rejected(photo: Placed) -> Iterator[tuple[Points, float]]:
    """On the surface, the lines that the inspector removed or erased, and how far each reaches."""
    slack_px = 2 * _SAME_LINE_PX + photo.seam_px
    for correction in photo.result.corrections:
        if isinstance(correction, Removal):
            yield mapped(photo.to_surface, np.concatenate(correction.outlines)[::3, 0]), photo.zoom * slack_px
        elif isinstance(correction, Stroke) and not correction.is_crack:
            line = evenly_spaced(correction.points, max(1, correction.width_px / 4))
            yield mapped(photo.to_surface, line), photo.zoom * (correction.width_px / 2 + photo.seam_px)
