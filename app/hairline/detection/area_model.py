"""The model that finds areas. It reads a photo once, small, and its file names the kinds that it knows."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import cv2
import numpy as np

from hairline.core.arrays import Mask, Pixels, Probability
from hairline.core.errors import HairlineError
from hairline.detection.session import CPU, NoModelError, Session, start
from hairline.geometry.regions import Outlines, regions_of
from hairline.imaging.resampling import Pyramid

AREA_KEY = "hairline-areas"
NEVER = 2.0  # as the confidence from which a kind is counted

_FORMAT = 1
# A panorama is read at no more than so many times `read_px`.
_LONGEST = 4
# Only the inspector is ever certain.
_MOST_CONFIDENCE = 0.99


@dataclass(frozen=True)
class KindSettings:
    name: str
    threshold: float = 0.5  # of the probability
    found_from: float = 0  # the confidence below which an area is dropped
    counted_from: float = NEVER  # the confidence below which an area is only suspected


@dataclass(frozen=True)
class AreaDescription:
    """docs/training.md has the format."""

    summary: str
    kinds: list[KindSettings]  # one for each channel of the answer
    read_px: int  # a photo is read with as many pixels as a square of this side
    size_multiple_px: int
    recipe: str
    steps: int
    data: list[str]
    non_commercial: bool
    commit: str
    # In the pixels that are read: the least area, and how far an outline may lie too far out or in.
    smallest_px2: int = 200
    edge_error_px: float = 5

    def to_metadata(self) -> dict[str, str]:
        return {AREA_KEY: json.dumps({"format": _FORMAT, **asdict(self)})}

    @classmethod
    def from_values(cls, values: Mapping[str, Any]) -> "AreaDescription":
        return cls(**{**values, "kinds": [KindSettings(**each) for each in values["kinds"]]})


class FoundArea(NamedTuple):
    kind: KindSettings
    outlines: Outlines
    confidence: float  # its mean probability
    edge_error_px: float


@dataclass(frozen=True)
class AreaModel:
    """It is small, and runs on the CPU. It starts at its first use, which can be while the cracks are looked for."""

    name: str
    file: bytes = field(repr=False)

    @cached_property
    def description(self) -> AreaDescription:
        try:
            values = json.loads(self._session.get_modelmeta().custom_metadata_map[AREA_KEY])
            if values.pop("format") > _FORMAT:
                raise NoModelError("made by a newer Hairline; update Hairline to use it")
            return AreaDescription.from_values(values)
        except HairlineError:
            raise
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise NoModelError("not a model of areas made by hairline-train") from error

    def predict(self, pixels: Pixels) -> list[Probability]:
        """For each kind, at the size at which the photo is read."""
        read_px, grid = self.description.read_px, self.description.size_multiple_px
        extent = np.array(pixels.shape[1::-1])
        zoom = min(read_px / np.sqrt(extent.prod()), _LONGEST * read_px / extent.max())
        size = (np.maximum(np.rint(extent * zoom / grid), 1).astype(int) * grid).tolist()
        halved = Pyramid(pixels).level(max(0, int(-np.log2(zoom))))
        small = cv2.resize(halved, size, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_LINEAR)
        return [cv2.resize(each, size) for each in self._session.run(None, {"photo": small[None]})[0][0]]

    @cached_property
    def _session(self) -> Session:
        return start(self.file, CPU)


def areas_in(
    probabilities: list[Probability],
    description: AreaDescription,
    size_px: tuple[int, int],
    no_data: Mask | None = None,
) -> Iterator[FoundArea]:
    """In the pixels of a photo of this size."""
    x, y = np.divide(size_px, probabilities[0].shape[::-1])
    # An outline runs through the middles of its last pixels, and should still reach the photo's edge.
    across, down = (np.subtract(size_px, 1) / np.subtract(probabilities[0].shape[::-1], 1)).tolist()
    unseen = (
        0 if no_data is None else cv2.resize(no_data, probabilities[0].shape[::-1], interpolation=cv2.INTER_NEAREST)
    )
    for kind, probability in zip(description.kinds, probabilities, strict=True):
        mask = ((probability > 255 * kind.threshold) & (unseen == 0)).astype(np.uint8)
        count, labels, statistics, _ = cv2.connectedComponentsWithStats(mask)
        for label in range(1, count):
            if statistics[label, cv2.CC_STAT_AREA] >= description.smallest_px2:
                own = np.equal(labels, label).view(np.uint8)
                confidence = min(_MOST_CONFIDENCE, cv2.mean(probability, own)[0] / 255)
                for outlines in regions_of(own, np.diag([across, down, 1])) if confidence >= kind.found_from else ():
                    yield FoundArea(kind, outlines, confidence, description.edge_error_px * float(np.sqrt(x * y)))
