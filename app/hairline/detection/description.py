"""What a model file says of itself in its ONNX metadata."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Any

from hairline.core.errors import HairlineError
from hairline.detection.confidence import Calibration

_KEY = "hairline"
_FORMAT = 1

NON_COMMERCIAL_NOTICE = "Some of its training data allows non-commercial use only."


@dataclass(frozen=True)
class Description:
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
    calibration: Calibration = field(default_factory=Calibration)  # a file of version 0.1 has none

    def to_metadata(self) -> dict[str, str]:
        return {_KEY: json.dumps({"format": _FORMAT, **asdict(self)})}

    @classmethod
    def from_values(cls, values: Mapping[str, Any]) -> "Description":
        known = {each.name: values[each.name] for each in fields(cls) if each.name != "calibration"}
        return cls(**known, calibration=Calibration.from_values(values.get("calibration")))

    @classmethod
    def from_metadata(cls, metadata: Mapping[str, str]) -> "Description":
        try:
            values = json.loads(metadata[_KEY])
            if values["format"] > _FORMAT:
                raise HairlineError("made by a newer Hairline; update Hairline to use it")
            return cls.from_values(values)
        except (KeyError, TypeError, ValueError) as error:
            raise HairlineError("not a model made by hairline-train") from error
