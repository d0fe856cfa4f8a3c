"""Turns the values that format 1 stored into those of format 2. It uses no class, so that it holds as they change."""

import io
from collections.abc import Sequence
from typing import Any

from hairline.imaging.decoding import opened
from hairline.inspection.serialiser import Values, packed

_ACTIONS = {"Removal": "reject", "Region": "narrow", "Sensitivity": "sensitivity"}
# Format 1 stored the very words that it showed.
_DOUBTS = {
    "Lighter than its surround, so this is the width of the light line.": "light",
    "Too faint against the surface to measure. Step closer.": "faint",
    "Blurred or filled, so its edges are unclear. Hold still and focus on it.": "blurred",
    "Too short to have a width. It may be a pore, or a speck of the mask.": "too short",
    "Finer than this photo can measure. Step closer.": "too fine",
}
_UNKNOWN_PHOTO = {
    "unseen_share": 0.0,
    "focal_length_px": None,
    "focal_length_fault": "its tags were not stored",
    "range_m": None,
    "taken_at": None,
    "place": None,
}


def measures_from_1(measures: Values, model: str | None, **photo: Any) -> bytes:
    """`photo` has its name and size, and whatever else is known of it."""
    defect: Values = {"kind": "crack", "confidence": None, "confirmed": False, "suspected": False, "outlines": []}
    return packed(
        {
            "method": 1,
            "photo": _UNKNOWN_PHOTO | photo,
            "model": model,
            "scale": measures["scale"],
            "cards": [
                {"scale": card["scale"], "outline": card["outline"], "area_px2": card["area_px"]}
                for card in measures["cards"]
            ],
            "corrections": corrections_from_1(measures["corrections"]),
            "defects": [defect | crack | {"doubt": _DOUBTS.get(crack["doubt"])} for crack in measures["cracks"]],
            "retired": [],
        }
    )


def detection_from_1(measures: Values) -> bytes:
    return packed({"threshold": measures["threshold"], "calibration": None, "mask": {}})


def corrections_from_1(corrections: Sequence[Values]) -> list[Values]:
    return [
        {"action": _ACTIONS.get(each["kind"]) or ("draw" if each["is_crack"] else "erase")}
        | {key: value for key, value in each.items() if key not in ("kind", "is_crack")}
        for each in corrections
    ]


def size_of_picture(content: bytes) -> dict[str, int]:
    with opened(io.BytesIO(content)) as image:
        return {"width_px": image.width, "height_px": image.height}
