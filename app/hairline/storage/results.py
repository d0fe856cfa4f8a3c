"""An inspection as the library, a survey and a draft all keep it. Reading it back runs no model."""

import io
import math
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from weakref import WeakKeyDictionary

import cv2

from hairline.core.arrays import Pixels
from hairline.core.errors import HairlineError
from hairline.detection.confidence import Calibration
from hairline.detection.description import MaskSettings
from hairline.imaging.decoding import opened
from hairline.imaging.encoding import as_jpeg, as_png, decoded
from hairline.imaging.photo import Photo, PhotoInfo
from hairline.imaging.resampling import Pyramid
from hairline.inspection.pipeline import Detection, Inspection
from hairline.inspection.result import Result
from hairline.inspection.serialiser import (
    MALFORMED,
    area_from,
    defect_values,
    packed,
    result_from,
    result_values,
    unpacked,
)
from hairline.presentation.exports.pictures import mask_png
from hairline.storage.database import Store, UnreadableResultError

RESULTS = """CREATE TABLE results (
    id INTEGER PRIMARY KEY AUTOINCREMENT, measures BLOB NOT NULL, preview BLOB NOT NULL, mask BLOB NOT NULL,
    detection BLOB, detected BLOB, probability BLOB)"""

LARGEST_PREVIEW_PX = 1600

# Of 255. No sensitivity looks below this, and the noise down there would treble the stored size.
_IRRELEVANT = 6
_COLUMNS = ("measures", "preview", "mask", "detection", "detected", "probability")
# A correction leaves the detection as it is, so its three columns are encoded once.
_ENCODED: WeakKeyDictionary[Detection, tuple[bytes, bytes, bytes]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class StoredInspection:
    """A row of `results`, and what a cluster's worker sends back."""

    measures: bytes  # the result
    preview: bytes  # a JPEG of the photo, halved until it is small enough
    mask: bytes  # the very file that is exported
    # None where they were lost, and in a survey of format 1, which kept only the mask of the model's answer.
    detection: bytes | None
    detected: bytes | None
    probability: bytes | None

    @classmethod
    def of(cls, inspection: Inspection, preview_px: int) -> "StoredInspection":
        detection = inspection.detection
        with ThreadPoolExecutor(1) as pool:
            encoding = pool.submit(lambda: _ENCODED.get(detection) or _encoded(detection))
            preview = _preview(inspection.photo.pixels, preview_px)
            measures, mask = packed(result_values(inspection)), mask_png(inspection)
        _ENCODED[detection] = encoding.result()
        return cls(measures, preview, mask, *encoding.result())

    @classmethod
    def read(cls, store: Store, result_id: int) -> "StoredInspection":
        if row := store.row(f"SELECT {', '.join(_COLUMNS)} FROM results WHERE id = ?", result_id):
            return cls(*row)
        raise UnreadableResultError("a stored result is lost")

    def write(self, store: Store) -> int:
        """Gives the new row's id."""
        return store.insert("results", {name: getattr(self, name) for name in _COLUMNS})

    @cached_property
    def result(self) -> Result:
        return result_of(self.measures)

    def pyramid(self) -> Pyramid:
        return preview_pyramid(self.preview, self.result.photo)

    def inspection(self, photo: Photo) -> Inspection:
        """On its photo, which takes the name that it was stored under."""
        result = self.result
        with _readable():
            mask = decoded(self.mask)
            detection = self._detection() or Detection(
                mask, None, mask, areas=tuple(each for each in result.areas if not each.is_confirmed)
            )
        return Inspection(
            photo=replace(photo, name=result.photo.name),
            model=result.model,
            method=result.method,
            cards=result.cards,
            scale=result.scale,
            corrections=result.corrections,
            defects=result.defects,
            retired=result.retired,
            detection=detection,
            mask=mask,
        )

    def check(self) -> None:
        """Raises unless all of it can be read, and its pictures have the size of its photo. It decodes none."""
        size = self.result.photo.width_px, self.result.photo.height_px
        with _readable():
            for picture in filter(None, (self.mask, self.detected, self.probability)):
                with opened(io.BytesIO(picture)) as image:
                    if image.size != size:
                        raise ValueError(size)
                    image.verify()
            with opened(io.BytesIO(self.preview)) as image:
                if max(image.size) > LARGEST_PREVIEW_PX:
                    raise ValueError(size)
            unpacked(self.detection or packed(None))

    @property
    def is_readable(self) -> bool:
        try:
            self.check()
        except UnreadableResultError:
            return False
        return True

    def _detection(self) -> Detection | None:
        if not (self.detection and self.detected and self.probability):
            return None
        values = unpacked(self.detection)
        calibration, settings = Calibration.from_values(values["calibration"]), MaskSettings.from_values(values["mask"])
        areas = tuple(map(area_from, values.get("areas", ())))
        probability, mask = decoded(self.probability), decoded(self.detected)
        detection = Detection(probability, values["threshold"], mask, calibration, settings, areas)
        _ENCODED[detection] = self.detection, self.detected, self.probability
        return detection


def preview_pyramid(preview: bytes, photo: PhotoInfo) -> Pyramid:
    """In register with the photo."""
    with _readable():
        pixels = decoded(preview)
    return Pyramid(pixels, round(math.log2(max(photo.width_px, photo.height_px) / max(pixels.shape[:2]))))


def result_of(measures: bytes) -> Result:
    with _readable():
        return result_from(unpacked(measures))


def is_readable(store: Store, result_id: int) -> bool:
    with suppress(UnreadableResultError):
        return StoredInspection.read(store, result_id).is_readable
    return False


def repair(store: Store, result_id: int, read_photo: Callable[[], Photo], preview_px: int) -> bool:
    """Keeps a damaged result whose measures and mask are whole, and says whether they are.

    It gets a new preview, which is the mask if the photo is lost too, and goes without a detection that is damaged.
    """
    try:
        stored = StoredInspection.read(store, result_id)
        with _readable():
            pixels = cv2.cvtColor(decoded(stored.mask), cv2.COLOR_GRAY2RGB)
    except UnreadableResultError:
        return False
    with suppress(HairlineError):
        pixels = read_photo().pixels
    for preview in (stored.preview, _preview(pixels, preview_px)):
        whole = replace(stored, preview=preview)
        for each in (whole, replace(whole, detection=None, detected=None, probability=None)):
            if each.is_readable:
                store.update("results", result_id, **{name: getattr(each, name) for name in _COLUMNS})
                return True
    return False


def _preview(pixels: Pixels, preview_px: int) -> bytes:
    halvings = max(0, math.ceil(math.log2(max(pixels.shape[:2]) / preview_px)))
    return as_jpeg(Pyramid(pixels).level(halvings), 80)


def _encoded(detection: Detection) -> tuple[bytes, bytes, bytes]:
    """Its settings are under the keys that they have in a model's file."""
    values = {
        "threshold": detection.threshold,
        "calibration": asdict(detection.calibration),
        "mask": asdict(detection.settings),
        "areas": list(map(defect_values, detection.areas)),
    }
    probability = cv2.threshold(detection.probability, _IRRELEVANT, 0, cv2.THRESH_TOZERO)[1]
    return packed(values), as_png(detection.mask, is_bilevel=True), as_png(probability)


@contextmanager
def _readable() -> Iterator[None]:
    try:
        yield
    except (*MALFORMED, cv2.error, HairlineError) as error:
        raise UnreadableResultError("a stored result cannot be read") from error
