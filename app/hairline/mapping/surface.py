"""One flat face of a structure, from all the photos of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hairline.core.arrays import Points
from hairline.geometry.homography import mapped
from hairline.geometry.polyline import Lines
from hairline.imaging.exif import Origin
from hairline.imaging.photo import PhotoInfo
from hairline.inspection.result import Result
from hairline.mapping.areas import joined_areas, largest_views
from hairline.mapping.joining import Joined, joined_cracks
from hairline.mapping.placed import Placed, Ranking
from hairline.measurement.defects import OFF_SURFACE
from hairline.measurement.scale import Scale


@dataclass(frozen=True, eq=False)
class Surface:
    photos: tuple[Placed, ...]
    ranking: Ranking
    result: Result  # as of one large photo that faces it, with pixels of the photos' usual size
    joined: Mapping[int, Joined]  # by a crack's number

    def best_photo(self, point: Points) -> int | None:
        """None where no photo shows this point."""
        ranked = [index for index in self.ranking.at(point[None])[0].tolist() if index >= 0]
        qualities = [self.photos[index].quality(point) for index in ranked]
        return ranked[int(np.argmax(qualities))] if np.isfinite(qualities).any() else None

    def scale_for(self, index: int) -> Scale | None:
        """The surface's, for one of its photos."""
        if (scale := self.result.scale) is None:
            return None
        photo = self.photos[index]
        middle = photo.result.photo.corners.mean(axis=0)
        uncertainty = float(scale.uncertainty_at(mapped(photo.to_surface, middle[None]))[0])
        origin, per_px = (float(middle[0]), float(middle[1])), scale.uncertainty_per_px * photo.zoom
        return Scale("surface", scale.to_surface @ photo.to_surface, uncertainty, origin, per_px)

    def numbers_for(self, index: int) -> dict[int, str]:
        """By the number of each crack in one of its photos, that on the surface; `OFF_SURFACE` where it has none."""
        result = self.photos[index].result
        return {each.id: self._numbers.get((index, each.id), OFF_SURFACE) for each in result.cracks + result.suspected}

    def areas_to_check(self) -> list[tuple[int, int]]:
        """For each suspected area, a photo that shows it and its number there."""
        return largest_views([area for area in self.result.areas if area.is_suspected], self.photos)

    @cached_property
    def lines(self) -> Lines:
        return Lines({crack.id: [branch.points for branch in crack.branches] for crack in self.result.cracks})

    @cached_property
    def _numbers(self) -> dict[tuple[int, int], str]:
        return {
            (each.photo, each.crack.id): str(number)
            for number, joined in self.joined.items()
            for each in joined.sources
        }

    def measured_in(self, number: int, point: Points) -> tuple[int, int, Points]:
        """For a point of a crack: the photo that it was measured in, the crack's number there, and the point there."""
        joined = self.joined[number]
        source = joined.measured_by[int(np.linalg.norm(joined.crack.points - point, axis=1).argmin())]
        return source.photo, source.crack.id, mapped(self.photos[source.photo].to_photo, point)


def surface_of(name: str, photos: Sequence[Placed], size_px: tuple[int, int], scale: Scale | None) -> Surface:
    ranking, results = Ranking(photos, size_px), [photo.result for photo in photos]
    joined = joined_cracks(photos, ranking)
    dates = [result.photo.origin.taken_at for result in results if result.photo.origin.taken_at]
    with_data = 1 - float(np.mean([result.photo.unseen_share for result in results]))
    canvas = PhotoInfo(
        name,
        width_px=size_px[0],
        height_px=size_px[1],
        origin=Origin(min(dates, default=None), None),
        unseen_share=1 - min(1, ranking.seen_px2 / (size_px[0] * size_px[1])) * with_data,
    )
    defects = *(each.crack for each in joined), *joined_areas(photos)
    result = Result(photo=canvas, model=results[0].model, scale=scale, defects=defects)
    return Surface(tuple(photos), ranking, result, {each.crack.id: each for each in joined})
