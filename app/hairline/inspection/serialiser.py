"""An inspection's measures, scale and corrections as stored bytes. Reading them back measures nothing."""

import json
import zlib
from base64 import b64decode, b64encode
from collections.abc import Sequence
from dataclasses import asdict, fields, replace
from typing import Any

import cv2
import numpy as np

from hairline.core.arrays import Floats, Mask, Points, Probability
from hairline.detection.confidence import Calibration
from hairline.imaging.encoding import as_png
from hairline.imaging.photo import Photo
from hairline.inspection.corrections import Acceptance, Correction, Region, Removal, Sensitivity, Stroke
from hairline.inspection.pipeline import Detection, Inspection
from hairline.measurement.card import Card
from hairline.measurement.defects import Branch, Crack, Doubt
from hairline.measurement.scale import Scale

# Of 255. No sensitivity looks below this, and the noise down there would treble the stored size.
_IRRELEVANT = 6
_BRANCH = tuple(each.name for each in fields(Branch))
# It stored the very words that it showed.
_DOUBTS_OF_VERSION_0_1: dict[str, Doubt] = {
    "Lighter than its surround, so this is the width of the light line.": "light",
    "Too faint against the surface to measure. Step closer.": "faint",
    "Blurred or filled, so its edges are unclear. Hold still and focus on it.": "blurred",
    "Too short to have a width. It may be a pore, or a speck of the mask.": "too short",
    "Finer than this photo can measure. Step closer.": "too fine",
}


def packed(values: object) -> bytes:
    """Compressed JSON, with each array as its bytes: writing them as decimals takes ten times as long."""
    return zlib.compress(json.dumps(values, default=_array_values).encode(), 1)


def unpacked(content: bytes) -> Any:
    return json.loads(zlib.decompress(content), object_hook=_array_or_values)


def measures_of(inspection: Inspection) -> dict[str, Any]:
    return {
        "threshold": inspection.detection.threshold,
        "scale": inspection.scale and asdict(inspection.scale),
        "cards": [asdict(card) for card in inspection.cards],
        "corrections": correction_values(inspection.corrections),
        "cracks": list(map(_crack_values, inspection.cracks)),
        "suspected": list(map(_crack_values, inspection.suspected)),
        "calibration": asdict(inspection.detection.calibration),
    }


def detection_images(detection: Detection) -> dict[str, bytes]:
    probability = cv2.threshold(detection.probability, _IRRELEVANT, 0, cv2.THRESH_TOZERO)[1]
    return {"detected": as_png(detection.mask), "probability": as_png(probability)}


def inspection_from(
    measures: dict[str, Any], photo: Photo, model: str | None, probability: Probability, detected: Mask, mask: Mask
) -> Inspection:
    """Measures of version 0.1 hold no calibration, no confidence and no suspected cracks."""
    calibration = Calibration.from_values(measures.get("calibration"))
    return Inspection(
        photo=photo,
        detection=Detection(model, probability, measures["threshold"], detected, calibration),
        cards=tuple(
            Card(scale_from(each["scale"]), np.array(each["outline"]), each["area_px"]) for each in measures["cards"]
        ),
        corrections=tuple(map(correction_from, measures["corrections"])),
        mask=mask,
        cracks=tuple(map(_crack, measures["cracks"])),
        scale=measures["scale"] and scale_from(measures["scale"]),
        suspected=tuple(map(_crack, measures.get("suspected", ()))),
    )


def scale_from(values: dict[str, Any]) -> Scale:
    return replace(Scale(**values), to_surface=np.array(values["to_surface"]), origin=tuple(values["origin"]))


def correction_values(corrections: Sequence[Correction]) -> list[dict[str, Any]]:
    return [{"kind": type(each).__name__, **asdict(each)} for each in corrections]


def correction_from(values: dict[str, Any]) -> Correction:
    match values["kind"]:
        case "Removal":
            return Removal(_outlines(values["outlines"]))
        case "Acceptance":
            return Acceptance(_outlines(values["outlines"]))
        case "Stroke":
            return Stroke(np.array(values["points"]), values["width_px"], values["is_crack"])
        case "Region":
            return Region(np.array(values["corners"]), values.get("replaces_earlier", False))
        case _:
            return Sensitivity(values["level"])


def _array_values(array: Floats) -> dict[str, Any]:
    return {"array": b64encode(array.tobytes()).decode(), "type": array.dtype.str, "shape": array.shape}


def _array_or_values(values: dict[str, Any]) -> Any:
    if "array" not in values:
        return values
    return np.frombuffer(b64decode(values["array"]), values["type"]).reshape(values["shape"])


def _crack_values(crack: Crack) -> dict[str, Any]:
    return vars(crack) | {"branches": [{name: getattr(each, name) for name in _BRANCH} for each in crack.branches]}


def _crack(values: dict[str, Any]) -> Crack:
    return Crack(
        id=values["id"],
        branches=tuple(Branch(**{name: np.array(each[name]) for name in _BRANCH}) for each in values["branches"]),
        tips=tuple(map(tuple, values["tips"])),
        seed=tuple(values["seed"]),
        doubt=_DOUBTS_OF_VERSION_0_1.get(values["doubt"], values["doubt"]),
        model_confidence=values.get("model_confidence"),
        is_confirmed=values.get("is_confirmed", False),
        outlines=_outlines(values.get("outlines", ())),
    )


def _outlines(values: Sequence[Points]) -> tuple[Points, ...]:
    return tuple(np.array(outline, np.int32) for outline in values)
