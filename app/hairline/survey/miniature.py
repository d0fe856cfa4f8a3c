"""An inspection without its large arrays: enough to grade it anew, tabulate it and draw it on a page."""

import math
from dataclasses import asdict, dataclass, replace
from datetime import datetime

import cv2
import numpy as np

from hairline.core.arrays import Mask
from hairline.detection.confidence import Calibration
from hairline.imaging.encoding import as_jpeg, decoded
from hairline.imaging.exif import Camera, Origin
from hairline.imaging.photo import Photo
from hairline.imaging.resampling import Pyramid
from hairline.inspection.pipeline import Detection, Inspection
from hairline.inspection.serialiser import inspection_from, measures_of, packed, unpacked

# The preview is the photo halved until a side is no longer than this.
_PREVIEW_PX = 1600
_NOTHING = np.empty((0, 0), np.uint8)


@dataclass(frozen=True, eq=False)
class Miniature:
    inspection: Inspection  # its photo has a size and no pixels, and its masks are empty
    preview: bytes

    @classmethod
    def of(cls, inspection: Inspection) -> "Miniature":
        photo = inspection.photo
        detection = replace(inspection.detection, probability=_NOTHING, mask=_NOTHING)
        bare = replace(
            inspection,
            photo=replace(photo, pixels=photo.pixels[..., :0].copy(), no_data=None),
            detection=detection,
            mask=_NOTHING,
        )
        return cls(bare, as_jpeg(Pyramid(photo.pixels).level(_halvings(photo)), 80))

    @property
    def most_zoom(self) -> float:
        """The largest that the preview can be drawn."""
        return 0.5 ** _halvings(self.inspection.photo)

    def pyramid(self) -> Pyramid:
        return Pyramid(decoded(self.preview), halvings=_halvings(self.inspection.photo))

    def restored(self, photo: Photo, mask: Mask) -> Inspection:
        """The same cracks on their photo and mask, ready to be corrected. No model runs, so there is no sensitivity."""
        inspection = replace(self.inspection, photo=photo, mask=mask)
        # Each crack's confidence stands in for the probability, so that a part of it is as sure as the whole was.
        probability = mask.copy()
        for crack in inspection.suspected:
            cv2.fillPoly(probability, crack.outlines, int(255 * (crack.confidence or 0)))
        calibration = Calibration(counted_from=inspection.detection.calibration.counted_from)
        detection = Detection(inspection.detection.model, probability, None, inspection.found_mask(), calibration)
        return replace(inspection, detection=detection)

    @property
    def is_frozen(self) -> bool:
        """Its cracks are from an earlier model or a given mask, and the present model would not find them again."""
        return self.inspection.detection.threshold is None

    def frozen(self) -> "Miniature":
        detection = replace(self.inspection.detection, threshold=None)
        return replace(self, inspection=replace(self.inspection, detection=detection))

    def measures(self) -> bytes:
        photo = self.inspection.photo
        taken_at = photo.origin.taken_at and photo.origin.taken_at.isoformat()
        about = [photo.name, photo.height_px, photo.width_px, asdict(photo.camera), taken_at, photo.origin.place]
        about.append(photo.unseen_share)
        return packed([about, self.inspection.detection.model, measures_of(self.inspection)])

    @classmethod
    def from_stored(cls, stored: bytes, preview: bytes) -> "Miniature":
        (name, height_px, width_px, camera, taken_at, place, *unseen), model, measures = unpacked(stored)
        origin = Origin(taken_at and datetime.fromisoformat(taken_at), place and tuple(place))
        photo = Photo(name, np.empty((height_px, width_px, 0), np.uint8), Camera(**camera), origin, None, *unseen)
        return cls(inspection_from(measures, photo, model, _NOTHING, _NOTHING, _NOTHING), preview)


def _halvings(photo: Photo) -> int:
    return max(0, math.ceil(math.log2(max(photo.width_px, photo.height_px) / _PREVIEW_PX)))
