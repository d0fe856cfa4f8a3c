"""What a model file says of itself in its ONNX metadata."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Any

from hairline.core.errors import HairlineError
from hairline.detection.confidence import Calibration

_KEY = "hairline"
_FORMAT = 1
# Of a model in int8: the same graph in floating point, in Base64.
FLOAT_GRAPH_KEY = "hairline-float"

NON_COMMERCIAL_NOTICE = "Some of its training data allows non-commercial use only."


@dataclass(frozen=True)
class MaskSettings:
    """How a model's probability becomes a mask. The defaults were chosen for the compact U-Net, on the `val` sets."""

    faint_share: float = 0.45  # a crack is followed down to this share of the threshold
    sure_thresholds: float = 1.25  # it is kept if its line's mean probability is this many thresholds
    evidence_px: float = 22  # with this much to spare, in thresholds times pixels
    crest_share: float = 0.5  # the mask's edge lies at this share of the peak nearby, as smaller sizes blur a crack
    crest_px: int = 7  # the side of the square in which that peak is looked for
    gap_px: float = 21  # the longest gap that is bridged
    shortest_px: float = 20  # the shortest crack that is kept
    sure_px: int = 3  # a component needs this much line over the threshold to be bridged to another
    faint_end_px: int = 20  # a crack's faint ends are cut back by this much
    sensitivity_range: float = 3.0  # full sensitivity divides the threshold by this; none multiplies it by its root

    @classmethod
    def from_values(cls, values: Mapping[str, Any]) -> "MaskSettings":
        return cls(**{each.name: values[each.name] for each in fields(cls) if each.name in values})


@dataclass(frozen=True)
class Description:
    """docs/training.md has the format. A file of version 0.1 lacks the keys that have defaults here."""

    summary: str
    tile_px: int  # the most that the model is given at once, margins included
    margin_px: int  # the rim of a tile that serves only as context
    size_multiple_px: int
    scale_weights: list[float]  # of the photo at full size, half, a quarter and so on
    threshold: float
    recipe: str
    steps: int
    data: list[str]
    non_commercial: bool
    commit: str
    calibration: Calibration = field(default_factory=Calibration)
    mask: MaskSettings = field(default_factory=MaskSettings)
    smallest_px: int = 320  # a smaller picture is enlarged first, since a quarter of it would show nothing
    noise_level: int = 1  # of 255; the full size is read only where the smaller sizes give more

    def to_metadata(self) -> dict[str, str]:
        return {_KEY: json.dumps({"format": _FORMAT, **asdict(self)})}

    @classmethod
    def from_values(cls, values: Mapping[str, Any]) -> "Description":
        known = {each.name: values[each.name] for each in fields(cls) if each.name in values}
        known["calibration"] = Calibration.from_values(values.get("calibration"))
        known["mask"] = MaskSettings.from_values(values.get("mask", {}))
        return cls(**known)

    @classmethod
    def from_metadata(cls, metadata: Mapping[str, str]) -> "Description":
        try:
            values = json.loads(metadata[_KEY])
            if values["format"] > _FORMAT:
                raise HairlineError("made by a newer Hairline; update Hairline to use it")
            return cls.from_values(values)
        except (KeyError, TypeError, ValueError) as error:
            raise HairlineError("not a model made by hairline-train") from error
