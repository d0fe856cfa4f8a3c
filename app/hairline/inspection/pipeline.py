"""The one way from a photo to its cracks, for the app, the command line and the scores alike."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from hairline.core.arrays import Floats, Mask, Points, Probability
from hairline.core.errors import HairlineError
from hairline.detection.confidence import Calibration, evidence_along
from hairline.detection.description import Description
from hairline.detection.mask import find_mask
from hairline.detection.model import Model
from hairline.detection.probability import Progress, find_probability
from hairline.geometry.components import components_at, holds, outlines_at
from hairline.imaging.photo import Photo
from hairline.inspection.corrections import Correction, Region, Sensitivity, confirmed_pixels, regions_in_force
from hairline.measurement.card import Card, find_cards
from hairline.measurement.cracks import measure_cracks, numbered, remeasure_cracks
from hairline.measurement.defects import Crack
from hairline.measurement.scale import Scale, scale_from_rangefinder

# Full sensitivity divides the model's threshold by this; none multiplies it by its root.
_SENSITIVITY_RANGE = 3.0
_FULL_SENSITIVITY = 1.0
# Resampling darkens the pixels beside a transparent part.
_RIM_OF_NO_DATA = np.ones((7, 7), np.uint8)


@dataclass(frozen=True, eq=False)
class Detection:
    """What corrections start from. Its mask holds the suspected cracks too."""

    model: str | None  # None where the mask was given
    probability: Probability
    threshold: float | None  # None where only the mask is left of the model's answer
    mask: Mask
    calibration: Calibration = field(default_factory=Calibration)
    _last: dict[float, Mask] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, name: str, probability: Probability, description: Description) -> "Detection":
        threshold, calibration = description.threshold, description.calibration
        return cls(name, probability, threshold, find_mask(probability, threshold, calibration.found_from), calibration)

    def mask_at(self, sensitivity: float) -> Mask:
        """The last one is kept, because every later correction starts from it."""
        if not sensitivity or self.threshold is None:
            return self.mask
        if (mask := self._last.get(sensitivity)) is None:
            factor = _SENSITIVITY_RANGE ** (-sensitivity if sensitivity > 0 else -sensitivity / 2)
            self._last.clear()
            threshold, found_from = min(0.95, self.threshold * factor), self.calibration.found_from * max(1, factor)
            mask = self._last[sensitivity] = find_mask(self.probability, threshold, found_from)
        return mask

    def evidence_for(self, crack: Crack) -> Floats:
        return evidence_along(self.probability, crack.points, crack.length_px, self.threshold or 0)


@dataclass(frozen=True, eq=False)
class Inspection:
    photo: Photo
    detection: Detection
    cards: tuple[Card, ...]
    corrections: tuple[Correction, ...]
    mask: Mask  # of the counted cracks
    cracks: tuple[Crack, ...]
    scale: Scale | None
    suspected: tuple[Crack, ...] = ()  # in doubt, and so in no total, grade or mask; numbered on from `cracks`

    @property
    def own_scale(self) -> Scale | None:
        """The scale that the photo itself gives."""
        return self.cards[0].scale if self.cards else scale_from_rangefinder(self.photo)

    @property
    def sensitivity(self) -> float:
        return _sensitivity(self.corrections)

    @property
    def correction_count(self) -> int:
        """The sensitivity counts once, and not at all when it is back where it began."""
        return sum(not isinstance(each, Sensitivity) for each in self.corrections) + bool(self.sensitivity)

    @property
    def region(self) -> Points:
        """The four corners of what was inspected: the photo, or the part of it that the inspector kept."""
        boxes = [np.array([(-0.5, -0.5), (self.photo.width_px - 0.5, self.photo.height_px - 0.5)])]
        boxes += [np.sort(each.corners, axis=0) for each in regions_in_force(self.corrections)]
        low = np.max(boxes, axis=0)[0]
        (left, top), (right, bottom) = low, np.maximum(low, np.min(boxes, axis=0)[1])
        return np.array([(left, top), (right, top), (right, bottom), (left, bottom)])

    def with_scale(self, scale: Scale | None) -> "Inspection":
        return replace(self, scale=scale)

    def with_corrections(self, corrections: Sequence[Correction]) -> "Inspection":
        """Measures anew with these corrections in place of its own. The model does not run."""
        photo, mask, known = self.photo, self._mask_with(corrections), self.cracks + self.suspected
        found = remeasure_cracks(photo, mask, self.found_mask(), known) if known else measure_cracks(photo, mask)
        # Full sensitivity counts every crack that is found.
        counted_from = self.detection.calibration.counted_from * min(1, 1 - _sensitivity(corrections))
        cracks, suspected = [], []
        for crack in self._with_confidence(found, confirmed_pixels(corrections, mask), mask):
            if (crack.confidence or 0) >= counted_from:
                cracks.append(replace(crack, outlines=()))
            else:
                suspected.append(replace(crack, outlines=crack.outlines or outlines_at(mask, crack.seed)))
                cv2.fillPoly(mask, suspected[-1].outlines, 0)
        return replace(
            self,
            corrections=tuple(corrections),
            mask=mask,
            cracks=numbered(cracks),
            suspected=numbered(suspected, first=len(cracks) + 1),
        )

    def corrected_by(self, correction: Correction) -> "Inspection":
        """With one more correction; or as it is, if that changes nothing."""
        after = self.with_corrections((*self.corrections, correction))
        is_same = (
            (after.sensitivity, after.region.tolist()) == (self.sensitivity, self.region.tolist())
            and [each.is_confirmed for each in after.cracks] == [each.is_confirmed for each in self.cracks]
            and not cv2.norm(after.found_mask(), self.found_mask(), cv2.NORM_INF)
        )
        return self if is_same else after

    def found_mask(self) -> Mask:
        """Of the counted and the suspected cracks together."""
        mask = self.mask.copy() if self.suspected else self.mask
        for crack in self.suspected:
            cv2.fillPoly(mask, crack.outlines, 255)
        return mask

    def fainter_cracks(self) -> tuple[Crack, ...]:
        """What the model sees a trace of beyond the counted and the suspected cracks. Most of it is no crack."""
        if self.detection.model is None or self.sensitivity:
            return ()
        mask = self._mask_with([*self.corrections, Sensitivity(_FULL_SENSITIVITY)])
        known, box = components_at(mask, [each.seed for each in self.cracks + self.suspected if mask[each.seed[::-1]]])
        mask[box] ^= known
        return measure_cracks(self.photo, cv2.subtract(mask, self.found_mask(), dst=mask))

    def _with_confidence(
        self, cracks: Sequence[Crack], confirmed: Sequence[tuple[int, int]], mask: Mask
    ) -> Iterator[Crack]:
        """A crack that no correction touched keeps the model's confidence that it had."""
        detection = self.detection
        pieces, box = components_at(mask, confirmed)
        for crack in cracks:
            confidence = crack.model_confidence or detection.calibration.confidence(detection.evidence_for(crack))
            is_confirmed = detection.model is None or holds(pieces, box, crack.seed)
            yield replace(crack, model_confidence=confidence, is_confirmed=is_confirmed)

    def _mask_with(self, corrections: Sequence[Correction]) -> Mask:
        mask = self.detection.mask_at(_sensitivity(corrections)).copy()
        if self.photo.no_data is not None:
            cv2.subtract(mask, cv2.dilate(self.photo.no_data, _RIM_OF_NO_DATA), dst=mask)
        for card in self.cards:
            cv2.fillConvexPoly(mask, np.rint(card.outline).astype(np.int32), 0)
        for correction in corrections:
            if not isinstance(correction, Sensitivity | Region):
                correction.apply(mask)
        # A region comes last, or a crack that was traced outside it would count against its area.
        for region in regions_in_force(corrections):
            region.apply(mask)
        return mask


def inspect(
    photo: Photo, source: Model | Mask, progress: Progress = lambda _: None, corrections: Sequence[Correction] = ()
) -> Inspection:
    """Finds the cracks with a model, or takes them from a mask, and measures them."""
    if isinstance(source, Model):
        detection = Detection.of(source.name, find_probability(source, photo.pixels, progress), source.description)
    elif source.shape == photo.pixels.shape[:2]:
        detection = Detection(None, source, 0.5, source)
    else:
        raise HairlineError(
            f"the mask is {source.shape[1]} x {source.shape[0]} px, "
            f"but the upright photo is {photo.width_px} x {photo.height_px} px"
        )
    return inspect_detected(photo, detection, corrections)


def inspect_detected(photo: Photo, detection: Detection, corrections: Sequence[Correction] = ()) -> Inspection:
    """The steps of `inspect` that follow the model."""
    bare = Inspection(photo, detection, find_cards(photo), (), detection.mask, (), None)
    return bare.with_scale(bare.own_scale).with_corrections(corrections)


def _sensitivity(corrections: Sequence[Correction]) -> float:
    return next((each.level for each in reversed(corrections) if isinstance(each, Sensitivity)), 0.0)
