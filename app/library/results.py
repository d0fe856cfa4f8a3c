"""An inspection as the library keeps it. Reading it back runs no model and measures nothing."""

import zlib
from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from app.arrays import Pixels
from app.encoding import as_jpeg, as_png, decoded
from app.export.record import inspection_json
from app.findings import Findings
from app.inspection import Inspection
from app.library.library import Store
from app.packing import inspection_from, measures_of, packed, unpacked

_THUMBNAIL_PX = 240
# Of 255. No sensitivity looks below this, and the noise down there would treble the stored size.
_IRRELEVANT = 6


def result_columns(findings: Findings) -> dict[str, bytes]:
    inspection = findings.inspection
    detection = inspection.detection
    return {
        "thumbnail": _thumbnail(inspection.photo.pixels),
        "record": zlib.compress(inspection_json(findings)),
        "measures": packed(measures_of(inspection)),
        "mask": as_png(inspection.mask),
        "detected": as_png(detection.mask),
        "probability": as_png(cv2.threshold(detection.probability, _IRRELEVANT, 0, cv2.THRESH_TOZERO)[1]),
    }


def stored_inspection(store: Store, visit_id: int) -> Inspection:
    (row,) = store.rows("SELECT * FROM visits JOIN results ON visit_id = id WHERE id = ?", visit_id)
    mask, detected, probability = (decoded(row[name]) for name in ("mask", "detected", "probability"))
    photo = replace(store.photos.read(row["photo"]), name=row["photo_name"])
    return inspection_from(unpacked(row["measures"]), photo, row["model"], probability, detected, mask)


def stored_record(store: Store, visit_id: int) -> dict[str, Any]:
    return unpacked(store.rows("SELECT record FROM results WHERE visit_id = ?", visit_id)[0][0])


def _thumbnail(pixels: Pixels) -> bytes:
    size = np.maximum(np.multiply(pixels.shape[1::-1], _THUMBNAIL_PX) // max(pixels.shape), 1)
    small = cv2.resize(pixels, size.tolist(), interpolation=cv2.INTER_AREA)
    return as_jpeg(small, 80)
