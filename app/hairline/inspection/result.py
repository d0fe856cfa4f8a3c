"""All that was found in one photo, without any pixels: what is stored, graded, exported and reported."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from hairline.core.arrays import Points
from hairline.imaging.photo import PhotoInfo
from hairline.inspection.corrections import Correction, Note, Sensitivity, regions_in_force, sensitivity_of
from hairline.inspection.numbering import Course
from hairline.measurement.card import Card
from hairline.measurement.defects import Area, Crack, Defect
from hairline.measurement.scale import Scale, scale_from_rangefinder

# Of finding and measuring cracks. Raise it when the same photo and model would give other figures.
METHOD = 2


@dataclass(frozen=True, eq=False, kw_only=True)
class Result:
    photo: PhotoInfo
    model: str | None  # None where the mask was given
    method: int = METHOD
    cards: tuple[Card, ...] = ()
    scale: Scale | None = None
    corrections: tuple[Correction, ...] = ()
    defects: tuple[Defect, ...] = ()
    retired: Mapping[int, Course] = field(default_factory=dict)  # by number, the cracks that corrections took away

    @cached_property
    def cracks(self) -> tuple[Crack, ...]:
        """The counted ones, longest first."""
        return tuple(each for each in self.defects if isinstance(each, Crack) and not each.is_suspected)

    @cached_property
    def suspected(self) -> tuple[Crack, ...]:
        """The cracks that the model is in doubt of, longest first."""
        return tuple(each for each in self.defects if isinstance(each, Crack) and each.is_suspected)

    @property
    def areas(self) -> tuple[Area, ...]:
        """Counted and suspected ones."""
        return tuple(each for each in self.defects if isinstance(each, Area))

    @property
    def own_scale(self) -> Scale | None:
        """The scale that the photo itself gives."""
        return self.cards[0].scale if self.cards else scale_from_rangefinder(self.photo)

    @property
    def sensitivity(self) -> float:
        return sensitivity_of(self.corrections)

    @property
    def correction_count(self) -> int:
        """The sensitivity counts once, and not at all when it is back where it began. A note is none."""
        return sum(not isinstance(each, Sensitivity | Note) for each in self.corrections) + bool(self.sensitivity)

    @property
    def region(self) -> Points:
        """The four corners of what was inspected: the photo, or the part of it that the inspector kept."""
        boxes = [np.array([(-0.5, -0.5), (self.photo.width_px - 0.5, self.photo.height_px - 0.5)])]
        boxes += [np.sort(each.corners, axis=0) for each in regions_in_force(self.corrections)]
        left, top = low = np.max(boxes, axis=0)[0]
        right, bottom = np.maximum(low, np.min(boxes, axis=0)[1])
        return np.array([(left, top), (right, top), (right, bottom), (left, bottom)])

    def with_scale(self, scale: Scale | None) -> Self:
        return replace(self, scale=scale)
