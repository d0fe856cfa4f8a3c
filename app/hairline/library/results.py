"""An inspection as the library keeps it. Reading it back runs no model and measures nothing."""

import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any

from hairline.grading.findings import Findings
from hairline.imaging.encoding import as_png, decoded, shrunk_jpeg
from hairline.imaging.photo import Photo
from hairline.inspection.pipeline import Inspection
from hairline.inspection.serialiser import detection_images, inspection_from, measures_of, packed, unpacked
from hairline.library.library import Store
from hairline.presentation.exports.records import inspection_json

THUMBNAIL_PX = 240


def result_columns(findings: Findings) -> dict[str, bytes]:
    inspection = findings.inspection
    return {
        "thumbnail": shrunk_jpeg(inspection.photo.pixels, THUMBNAIL_PX),
        "record": zlib.compress(inspection_json(findings)),
        "measures": packed(measures_of(inspection)),
        "mask": as_png(inspection.mask),
        **detection_images(inspection.detection),
    }


def stored_inspection(store: Store, visit_id: int) -> Inspection:
    (row,) = store.rows("SELECT * FROM visits JOIN results ON visit_id = id WHERE id = ?", visit_id)
    mask, detected, probability = (decoded(row[name]) for name in ("mask", "detected", "probability"))
    photo = replace(store.photos.read(row["photo"]), name=row["photo_name"])
    return inspection_from(unpacked(row["measures"]), photo, row["model"], probability, detected, mask)


def stored_photo(store: Store, visit_id: int) -> Photo:
    return store.photos.read(store.live("visits", visit_id)["photo"])


def original_of(store: Store, visit_id: int) -> Path:
    return store.photos.path(store.live("visits", visit_id)["photo"])


def stored_record(store: Store, visit_id: int) -> dict[str, Any]:
    return unpacked(store.rows("SELECT record FROM results WHERE visit_id = ?", visit_id)[0][0])
