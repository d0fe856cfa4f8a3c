"""The one way from a photo to its defects, for the app, the command line and the scores alike."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from hairline.core.arrays import Floats, Mask, Probability
from hairline.core.errors import HairlineError
from hairline.detection.confidence import Calibration, evidence_along
from hairline.detection.description import Description, MaskSettings
from hairline.detection.mask import find_mask
from hairline.detection.model import Model
from hairline.detection.probability import Progress, find_probability
from hairline.geometry.components import components_at, holds, outlines_at
from hairline.imaging.given_mask import refuse_speckle
from hairline.imaging.photo import Photo
from hairline.inspection.areas import corrected_areas, find_areas
from hairline.inspection.corrections import (
    AreaMark,
    Correction,
    Note,
    Region,
    Sensitivity,
    confirmed_pixels,
    regions_in_force,
    sensitivity_of,
    with_notes,
)
from hairline.inspection.numbering import numbered
from hairline.inspection.result import Result
from hairline.inspection.rims import clear_rims, is_on_a_rim, rims_of
from hairline.measurement.card import find_cards
from hairline.measurement.cracks import measure_cracks, remeasure_cracks
from hairline.measurement.defects import Area, Crack

_HIGHEST_THRESHOLD = 0.95
_FULL_SENSITIVITY = 1.0
# Resampling darkens the pixels beside a transparent part.
_RIM_OF_NO_DATA = np.ones((7, 7), np.uint8)


@dataclass(frozen=True, eq=False)
class Detection:
    """What corrections start from. Its mask holds the suspected cracks too."""

    probability: Probability
    threshold: float | None  # None where only the mask is left of the model's answer
    mask: Mask
    calibration: Calibration = field(default_factory=Calibration)
    settings: MaskSettings = field(default_factory=MaskSettings)
    areas: tuple[Area, ...] = ()
    _last: dict[float, Mask] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, probability: Probability, description: Description) -> "Detection":
        threshold, calibration = description.threshold, description.calibration
        mask = find_mask(probability, threshold, description.mask, calibration.found_from)
        return cls(probability, threshold, mask, calibration, description.mask)

    def mask_at(self, sensitivity: float) -> Mask:
        """The last one is kept, because every later correction starts from it."""
        if not sensitivity or self.threshold is None:
            return self.mask
        if (mask := self._last.get(sensitivity)) is None:
            factor = self.settings.sensitivity_range ** (-sensitivity if sensitivity > 0 else -sensitivity / 2)
            threshold = min(_HIGHEST_THRESHOLD, self.threshold * factor)
            found_from = self.calibration.found_from * max(1, factor)
            self._last.clear()
            mask = self._last[sensitivity] = find_mask(self.probability, threshold, self.settings, found_from)
        return mask

    def evidence_for(self, crack: Crack) -> Floats:
        return evidence_along(self.probability, crack.points, crack.length_px, self.threshold or 0)


@dataclass(frozen=True, eq=False, kw_only=True)
class Inspection(Result):
    """A result with its pixels at hand, so that it can be drawn, corrected and compared."""

    photo: Photo
    detection: Detection
    mask: Mask  # of the counted cracks

    def with_corrections(self, corrections: Sequence[Correction]) -> "Inspection":
        """Measures anew with these corrections in place of its own. The model does not run."""
        areas = self._areas_with(corrections)
        return self._measured(corrections, self._mask_with(corrections, areas), self.found_mask(), areas)

    def corrected_by(self, correction: Correction) -> "Inspection":
        """With one more correction; or as it is, if that changes nothing."""
        corrections = (*self.corrections, correction)
        areas = self._areas_with(corrections)
        mask, before = self._mask_with(corrections, areas), self.found_mask()
        has_same_mask = not cv2.norm(mask, before, cv2.NORM_INF)
        after = self._measured(corrections, mask, before, areas)
        is_same = (
            has_same_mask
            and (after.sensitivity, after.region.tolist()) == (self.sensitivity, self.region.tolist())
            and not isinstance(correction, AreaMark | Note)
            and [each.is_confirmed for each in after.cracks] == [each.is_confirmed for each in self.cracks]
        )
        return self if is_same else after

    def as_past(self) -> "Inspection":
        """Only what a later photo is compared with, in a seventh of the memory. It cannot be drawn or corrected."""
        nothing = np.zeros((0, 0), np.uint8)
        grey = replace(self.photo, pixels=self.photo.grey, no_data=None)
        return replace(self, photo=grey, detection=Detection(nothing, None, nothing), mask=nothing)

    def found_mask(self) -> Mask:
        """Of the counted and the suspected cracks together."""
        mask = self.mask.copy() if self.suspected else self.mask
        for crack in self.suspected:
            cv2.fillPoly(mask, crack.outlines, 255)
        return mask

    def fainter_cracks(self) -> tuple[Crack, ...]:
        """What the model sees a trace of beyond the counted and the suspected cracks. Most of it is no crack."""
        if self.model is None or self.sensitivity:
            return ()
        mask = self._mask_with([*self.corrections, Sensitivity(_FULL_SENSITIVITY)], self.areas)
        known, box = components_at(mask, [each.seed for each in self.cracks + self.suspected if mask[each.seed[::-1]]])
        mask[box] ^= known
        return measure_cracks(self.photo, cv2.subtract(mask, self.found_mask(), dst=mask))

    def _measured(
        self, corrections: Sequence[Correction], mask: Mask, before: Mask, areas: Sequence[Area]
    ) -> "Inspection":
        """With the cracks of `mask`, from which the suspected ones are then cleared. `before` is its present one."""
        known = self.cracks + self.suspected
        found = remeasure_cracks(self.photo, mask, before, known) if known else measure_cracks(self.photo, mask)
        # Full sensitivity counts every crack that is found.
        counted_from = self.detection.calibration.counted_from * min(1, 1 - sensitivity_of(corrections))
        cracks, suspected = [], []
        # What lies along a rim and was not cleared, as beside a spall that is in doubt, is in doubt too.
        rims = list(rims_of(areas))
        for crack in self._with_confidence(found, confirmed_pixels(corrections, mask), mask):
            if crack.is_confirmed or ((crack.confidence or 0) >= counted_from and not is_on_a_rim(crack, rims)):
                cracks.append(replace(crack, is_suspected=False, outlines=()))
            else:
                outlines = crack.outlines or outlines_at(mask, crack.seed)
                suspected.append(replace(crack, is_suspected=True, outlines=outlines))
                cv2.fillPoly(mask, outlines, 0)
        lines, retired = numbered(cracks + suspected, known, self.retired)
        defects = *with_notes(lines, corrections), *areas
        return replace(self, corrections=tuple(corrections), mask=mask, defects=defects, retired=retired)

    def _areas_with(self, corrections: Sequence[Correction]) -> list[Area]:
        return corrected_areas(self.detection.areas, corrections, replace(self, corrections=tuple(corrections)).region)

    def _with_confidence(
        self, cracks: Sequence[Crack], confirmed: Sequence[tuple[int, int]], mask: Mask
    ) -> Iterator[Crack]:
        """A crack that no correction touched keeps the model's confidence that it had."""
        detection = self.detection
        components, box = components_at(mask, confirmed)
        for crack in cracks:
            confidence = crack.model_confidence or detection.calibration.confidence(detection.evidence_for(crack))
            is_confirmed = self.model is None or holds(components, box, crack.seed)
            yield replace(crack, model_confidence=confidence, is_confirmed=is_confirmed)

    def _mask_with(self, corrections: Sequence[Correction], areas: Sequence[Area]) -> Mask:
        mask = self.detection.mask_at(sensitivity_of(corrections)).copy()
        if self.photo.no_data is not None:
            cv2.subtract(mask, cv2.dilate(self.photo.no_data, _RIM_OF_NO_DATA), dst=mask)
        for card in self.cards:
            cv2.fillConvexPoly(mask, np.rint(card.outline).astype(np.int32), 0)
        # A mask that was given is the inspector's own.
        clear_rims(mask, areas if self.model else ())
        for correction in corrections:
            if not isinstance(correction, Sensitivity | Region | AreaMark | Note):
                correction.apply(mask)
        # A region comes last, or a crack that was traced outside it would count against its area.
        for region in regions_in_force(corrections):
            region.apply(mask)
        return mask


def inspect(
    photo: Photo, source: Model | Mask, progress: Progress = lambda _: None, corrections: Sequence[Correction] = ()
) -> Inspection:
    """Finds the defects with a model, or takes them from a mask, and measures them."""
    if isinstance(source, Model):
        with ThreadPoolExecutor(1) as pool:
            areas = pool.submit(find_areas, source.areas, photo) if source.areas else None
            detection = Detection.of(find_probability(source, photo.pixels, progress), source.description)
        detection = replace(detection, areas=areas.result() if areas else ())
        inspection = inspect_detected(photo, detection, source.name)
    elif source.shape == photo.pixels.shape[:2]:
        refuse_speckle(source)
        inspection = inspect_detected(photo, Detection(source, 0.5, source), None)
    else:
        raise HairlineError(
            f"the mask is {source.shape[1]} x {source.shape[0]} px, "
            f"but the upright photo is {photo.width_px} x {photo.height_px} px"
        )
    return inspection.with_corrections(corrections) if corrections else inspection


def inspect_detected(photo: Photo, detection: Detection, model: str | None) -> Inspection:
    """The steps of `inspect` that follow the model."""
    bare = Inspection(photo=photo, model=model, cards=find_cards(photo), detection=detection, mask=detection.mask)
    return bare.with_scale(bare.own_scale).with_corrections(())
