"""How a photo's pixels lie on the surface, in millimetres."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from hairline.core.arrays import Floats, Points
from hairline.core.errors import HairlineError
from hairline.core.typed import MM_PER_PX
from hairline.geometry.homography import jacobian, mapped, normalised_at, weights
from hairline.imaging.photo import PhotoInfo

ScaleSource = Literal["card", "points", "distance", "rangefinder", "typed", "visit", "surface", "georeference"]

# A finger with a magnifier lands about this near to the point it means.
TAP_PX = 1.5
SHORTEST_TAPPED_PX = 20
# A scale from one length or distance cannot know the photo's tilt; 10 degrees make about this much.
_UNKNOWN_TILT = 0.02
# Tilt, a focal length rounded to whole millimetres, and a lens whose focus changes it.
_BY_DISTANCE = 0.1
# A tilted surface is followed out to five times the card's distance.
_FARTHEST = 0.2


@dataclass(frozen=True, eq=False)
class Scale:
    source: ScaleSource
    to_surface: Floats  # the homography from pixels to millimetres
    uncertainty: float  # as a share of any length
    origin: tuple[float, float] = (0.0, 0.0)  # the pixel at which `mm_per_px` holds
    uncertainty_per_px: float = 0.0  # added with distance from the origin

    @property
    def mm_per_px(self) -> float:
        return math.sqrt(self.mm2_per_px2(np.array([self.origin]))[0])

    def reaches(self, points: Points) -> Floats:
        """Whether these pixels show the surface, and not what lies at or past its horizon."""
        return self._nearness(points) > _FARTHEST

    def place(self, points: Points) -> Points:
        return mapped(self._homography, points, least_weight=_FARTHEST)

    def mm2_per_px2(self, points: Points) -> Floats:
        return self._mm2_at_origin / np.maximum(self._nearness(points), _FARTHEST) ** 3

    @cached_property
    def _homography(self) -> Floats:
        return normalised_at(self.to_surface, self.origin)

    @cached_property
    def _mm2_at_origin(self) -> float:
        return abs(float(np.linalg.det(self._homography)))

    def _nearness(self, points: Points) -> Floats:
        """The origin's distance from the camera, over each point's."""
        return weights(self._homography, points)

    def carried(self, homography: Floats) -> "Scale":
        """For the picture that the homography leads to."""
        origin = np.array(self.origin)
        x, y = mapped(normalised_at(homography, origin), origin)
        zoom = math.sqrt(abs(np.linalg.det(jacobian(normalised_at(homography, origin), origin))))
        to_surface = self.to_surface @ np.linalg.inv(homography)
        return replace(self, to_surface=to_surface, origin=(x, y), uncertainty_per_px=self.uncertainty_per_px / zoom)

    def uncertainty_at(self, points: Points) -> Floats:
        away_px = np.hypot(*(points - self.origin).T) / np.maximum(self._nearness(points), _FARTHEST)
        return np.where(self.reaches(points), self.uncertainty + self.uncertainty_per_px * away_px, 1.0)


@dataclass(frozen=True)
class GivenScale:
    """What can be said of many photos at once: the size of a pixel, a distance, or neither."""

    mm_per_px: float | None = None
    distance_m: float | None = None

    def of(self, photo: PhotoInfo) -> Scale | None:
        if self.distance_m:
            return scale_from_distance(photo, self.distance_m)
        return typed_scale(self.mm_per_px) if self.mm_per_px else None


def typed_scale(mm_per_px: float) -> Scale:
    return Scale("typed", _even(mm_per_px), 0.0)


def scale_from_points(first: tuple[float, float], second: tuple[float, float], length_mm: float) -> Scale:
    length_px = math.dist(first, second)
    if length_px < SHORTEST_TAPPED_PX:
        raise HairlineError(f"The two points must be at least {SHORTEST_TAPPED_PX} px apart")
    middle = (first[0] + second[0]) / 2, (first[1] + second[1]) / 2
    return Scale("points", _even(length_mm / length_px), math.hypot(_UNKNOWN_TILT, TAP_PX * 2 / length_px), middle)


def scale_from_distance(photo: PhotoInfo, distance_m: float) -> Scale:
    if photo.camera.focal_length_px is None:
        raise HairlineError(
            f"A distance gives no scale here: {photo.camera.focal_length_fault}. "
            "Give the size of a pixel, mark two points in the app, or photograph the scale card"
        )
    return Scale("distance", _even(1000 * distance_m / photo.camera.focal_length_px), _BY_DISTANCE)


def scale_from_rangefinder(photo: PhotoInfo) -> Scale | None:
    camera = photo.camera
    if camera.range_m is None or camera.focal_length_px is None:
        return None
    mm_per_px = 1000 * camera.range_m / camera.focal_length_px
    return Scale("rangefinder", _even(mm_per_px), _BY_DISTANCE) if MM_PER_PX.allows(mm_per_px) else None


def _even(mm_per_px: float) -> Floats:
    return np.diag([MM_PER_PX.check(mm_per_px), mm_per_px, 1.0])
