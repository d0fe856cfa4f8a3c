"""An inspection as the library keeps it. Reading it back runs no model and measures nothing."""

import json
import zlib
from dataclasses import asdict, replace
from typing import Any

import cv2
import numpy as np

from app.arrays import Mask, Pixels
from app.corrections import Correction, Region, Removal, Sensitivity, Stroke
from app.export.record import inspection_json
from app.findings import Findings
from app.inspection import Detection, Inspection
from app.library.library import Store
from app.measurement.card import Card
from app.measurement.crack import Branch, Crack
from app.measurement.scale import Scale

_THUMBNAIL_PX = 240
# Of 255. No sensitivity looks below this, and the noise down there would treble the stored size.
_IRRELEVANT = 6


def result_columns(findings: Findings) -> dict[str, bytes]:
    inspection = findings.inspection
    detection = inspection.detection
    measures = {
        "threshold": detection.threshold,
        "scale": inspection.scale and asdict(inspection.scale),
        "cards": [asdict(card) for card in inspection.cards],
        "corrections": [{"kind": type(each).__name__, **asdict(each)} for each in inspection.corrections],
        "cracks": [asdict(crack) for crack in inspection.cracks],
    }
    return {
        "thumbnail": _thumbnail(inspection.photo.pixels),
        "record": zlib.compress(inspection_json(findings)),
        "measures": zlib.compress(json.dumps(measures, default=lambda array: array.tolist()).encode(), 1),
        "mask": _png(inspection.mask),
        "detected": _png(detection.mask),
        "probability": _png(cv2.threshold(detection.probability, _IRRELEVANT, 0, cv2.THRESH_TOZERO)[1]),
    }


def stored_inspection(store: Store, visit_id: int) -> Inspection:
    (row,) = store.rows("SELECT * FROM visits JOIN results ON visit_id = id WHERE id = ?", visit_id)
    measures = json.loads(zlib.decompress(row["measures"]))
    mask, detected, probability = (
        np.asarray(cv2.imdecode(np.frombuffer(row[name], np.uint8), cv2.IMREAD_GRAYSCALE))
        for name in ("mask", "detected", "probability")
    )
    return Inspection(
        photo=replace(store.photos.read(row["photo"]), name=row["photo_name"]),
        detection=Detection(row["model"], probability, measures["threshold"], detected),
        cards=tuple(
            Card(_scale(each["scale"]), np.array(each["outline"]), each["area_px"]) for each in measures["cards"]
        ),
        corrections=tuple(map(_correction, measures["corrections"])),
        mask=mask,
        cracks=tuple(map(_crack, measures["cracks"])),
        scale=measures["scale"] and _scale(measures["scale"]),
    )


def stored_record(store: Store, visit_id: int) -> dict[str, Any]:
    return json.loads(zlib.decompress(store.rows("SELECT record FROM results WHERE visit_id = ?", visit_id)[0][0]))


def _png(picture: Mask) -> bytes:
    return cv2.imencode(".png", picture, [cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_NONE])[1].tobytes()


def _thumbnail(pixels: Pixels) -> bytes:
    size = np.maximum(np.multiply(pixels.shape[1::-1], _THUMBNAIL_PX) // max(pixels.shape), 1)
    small = cv2.resize(pixels, size.tolist(), interpolation=cv2.INTER_AREA)
    return cv2.imencode(".jpg", cv2.cvtColor(small, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes()


def _scale(values: dict[str, Any]) -> Scale:
    return replace(Scale(**values), to_surface=np.array(values["to_surface"]), origin=tuple(values["origin"]))


def _correction(values: dict[str, Any]) -> Correction:
    match values["kind"]:
        case "Removal":
            return Removal(tuple(np.array(outline, np.int32) for outline in values["outlines"]))
        case "Stroke":
            return Stroke(np.array(values["points"]), values["width_px"], values["is_crack"])
        case "Region":
            return Region(np.array(values["corners"]))
        case _:
            return Sensitivity(values["level"])


def _crack(values: dict[str, Any]) -> Crack:
    branches = tuple(Branch(**{name: np.array(array) for name, array in each.items()}) for each in values["branches"])
    return Crack(values["id"], branches, tuple(map(tuple, values["tips"])), tuple(values["seed"]), values["doubt"])
