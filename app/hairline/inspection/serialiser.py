"""A result as stored bytes, and back. Reading it measures nothing.

Every key and tag is spelt out here, so that renaming a class or a field changes nothing that is stored. A change to
one needs a new format of each store, and a migration.
"""

import json
import zlib
from base64 import b64decode, b64encode
from datetime import datetime
from typing import Any

import numpy as np

from hairline.core.arrays import Floats
from hairline.imaging.exif import Camera, Origin
from hairline.imaging.photo import PhotoInfo
from hairline.inspection.corrections import Acceptance, AreaMark, Correction, Note, Region, Removal, Sensitivity, Stroke
from hairline.inspection.result import Result
from hairline.measurement.card import Card
from hairline.measurement.defects import Area, Branch, Crack, Defect, kind_called
from hairline.measurement.scale import Scale

Values = dict[str, Any]

# Of one stored value once it is inflated. 6,000,000 px of crack would reach it.
MOST_BYTES = 128 * 1024**2
# What decoding raises where the bytes are not what was written.
MALFORMED = (zlib.error, LookupError, ValueError, TypeError, AttributeError, RecursionError)


def packed(values: object) -> bytes:
    """Compressed JSON, with each array as its bytes: writing them as decimals takes ten times as long."""
    return zlib.compress(json.dumps(values, default=_array_values).encode(), 1)


def unpacked(content: bytes) -> Any:
    inflater = zlib.decompressobj()
    text = inflater.decompress(content, MOST_BYTES)
    if not inflater.eof:
        raise zlib.error("cut short, or too large")
    return json.loads(text, object_hook=_array_or_values)


def can_be_unpacked(content: bytes | None) -> bool:
    """An empty column is no damage."""
    try:
        unpacked(content or packed(None))
    except MALFORMED:
        return False
    return True


def result_values(result: Result) -> Values:
    return {
        "method": result.method,
        "photo": _photo_values(result.photo),
        "model": result.model,
        "scale": scale_values(result.scale),
        "cards": [
            {"scale": scale_values(card.scale), "outline": card.outline, "area_px2": card.area_px}
            for card in result.cards
        ],
        "corrections": list(map(correction_values, result.corrections)),
        "defects": list(map(defect_values, result.defects)),
        "retired": [{"id": number, "cells": np.array(sorted(cells))} for number, cells in result.retired.items()],
    }


def result_from(values: Values) -> Result:
    return Result(
        method=values["method"],
        photo=_photo_from(values["photo"]),
        model=values["model"],
        scale=values["scale"] and scale_from(values["scale"]),
        cards=tuple(Card(scale_from(each["scale"]), each["outline"], each["area_px2"]) for each in values["cards"]),
        corrections=tuple(map(correction_from, values["corrections"])),
        defects=tuple(map(defect_from, values["defects"])),
        retired={each["id"]: frozenset(map(tuple, each["cells"].tolist())) for each in values["retired"]},
    )


def scale_values(scale: Scale | None) -> Values | None:
    if scale is None:
        return None
    return {
        "source": scale.source,
        "to_surface": scale.to_surface,
        "uncertainty": scale.uncertainty,
        "origin": scale.origin,
        "uncertainty_per_px": scale.uncertainty_per_px,
    }


def scale_from(values: Values) -> Scale:
    return Scale(
        source=values["source"],
        to_surface=values["to_surface"],
        uncertainty=values["uncertainty"],
        origin=tuple(values["origin"]),
        uncertainty_per_px=values["uncertainty_per_px"],
    )


def correction_values(correction: Correction) -> Values:
    match correction:
        case Removal():
            return {"action": "reject", "outlines": correction.outlines}
        case Acceptance():
            return {"action": "accept", "outlines": correction.outlines}
        case Stroke():
            action = "draw" if correction.is_crack else "erase"
            return {"action": action, "points": correction.points, "width_px": correction.width_px}
        case Region():
            return {"action": "keep" if correction.replaces_earlier else "narrow", "corners": correction.corners}
        case Sensitivity():
            return {"action": "sensitivity", "level": correction.level}
        case Note():
            return {"action": "note", "points": correction.points, "text": correction.text}
        case AreaMark():
            before = correction.before and defect_values(correction.before)
            others = list(map(correction_values, correction.others))
            area, made_at = defect_values(correction.area), correction.made_at
            return {"action": "area", "area": area, "before": before, "others": others, "made_at": made_at}


def correction_from(values: Values) -> Correction:
    match action := values["action"]:
        case "reject":
            return Removal(tuple(values["outlines"]))
        case "accept":
            return Acceptance(tuple(values["outlines"]))
        case "draw" | "erase":
            return Stroke(values["points"], values["width_px"], is_crack=action == "draw")
        case "keep" | "narrow":
            return Region(values["corners"], replaces_earlier=action == "keep")
        case "sensitivity":
            return Sensitivity(values["level"])
        case "note":
            return Note(values["points"], values["text"])
        case "area":
            return _mark_from(values)
    raise ValueError(action)


def _mark_from(values: Values) -> AreaMark:
    before = values["before"] and area_from(values["before"])
    others = tuple(map(_mark_from, values.get("others", ())))
    return AreaMark(area_from(values["area"]), before, others, values.get("made_at", 0))


def _photo_values(photo: PhotoInfo) -> Values:
    return {
        "name": photo.name,
        "width_px": photo.width_px,
        "height_px": photo.height_px,
        "unseen_share": photo.unseen_share,
        "focal_length_px": photo.camera.focal_length_px,
        "focal_length_fault": photo.camera.focal_length_fault,
        "range_m": photo.camera.range_m,
        "taken_at": photo.origin.taken_at and photo.origin.taken_at.isoformat(),
        "place": photo.origin.place,
    }


def _photo_from(values: Values) -> PhotoInfo:
    taken_at = values["taken_at"] and datetime.fromisoformat(values["taken_at"])
    return PhotoInfo(
        values["name"],
        width_px=values["width_px"],
        height_px=values["height_px"],
        unseen_share=values["unseen_share"],
        camera=Camera(values["focal_length_px"], values["focal_length_fault"], values["range_m"]),
        origin=Origin(taken_at, values["place"] and tuple(values["place"])),
    )


def defect_values(defect: Defect) -> Values:
    values = {
        "kind": defect.kind.key,
        "id": defect.id,
        "confidence": defect.model_confidence,
        "confirmed": defect.is_confirmed,
        "suspected": defect.is_suspected,
        "outlines": defect.outlines,
        "note": defect.note,
    }
    if isinstance(defect, Area):
        return values | {"edge_error_px": defect.edge_error_px, "depth_mm": defect.depth_mm}
    assert isinstance(defect, Crack)
    branches = [
        {
            "points": branch.points,
            "widths_px": branch.widths_px,
            "uncertainties_px": branch.uncertainties_px,
            "measurable": branch.measurable,
        }
        for branch in defect.branches
    ]
    return values | {"branches": branches, "tips": defect.tips, "seed": defect.seed, "doubt": defect.doubt}


def area_from(values: Values) -> Area:
    return Area(edge_error_px=values["edge_error_px"], depth_mm=values["depth_mm"], **_common(values))


def _common(values: Values) -> Values:
    return {
        "kind": kind_called(values["kind"]),
        "id": values["id"],
        "model_confidence": values["confidence"],
        "is_confirmed": values["confirmed"],
        "is_suspected": values["suspected"],
        "outlines": tuple(values["outlines"]),
        "note": values.get("note", ""),
    }


def defect_from(values: Values) -> Defect:
    if "branches" not in values:
        return area_from(values)
    branches = tuple(
        Branch(each["points"], each["widths_px"], each["uncertainties_px"], each["measurable"])
        for each in values["branches"]
    )
    tips = tuple(map(tuple, values["tips"]))
    return Crack(branches=branches, tips=tips, seed=tuple(values["seed"]), doubt=values["doubt"], **_common(values))


def _array_values(array: Floats) -> Values:
    return {"array": b64encode(array.tobytes()).decode(), "type": array.dtype.str, "shape": array.shape}


def _array_or_values(values: Values) -> Any:
    if "array" not in values:
        return values
    return np.frombuffer(bytearray(b64decode(values["array"])), values["type"]).reshape(values["shape"])
