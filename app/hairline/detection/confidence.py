"""How sure a model is that a line is a crack, from its probability along that line."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from hairline.core.arrays import Floats, Points, Probability

# A measured line is centred on the photo's darkness, and may lie this far beside the probability's crest.
_AROUND = np.argwhere(np.ones((5, 5))) - 2
_TYPICAL_LENGTH_PX = 200
# Only the inspector is ever certain.
_MOST_CONFIDENCE = 0.99


@dataclass(frozen=True)
class Calibration:
    """Platt scaling: a logistic regression on `evidence`. As it is here, it gives the mean probability itself."""

    weights: tuple[float, ...] = (0.0, 1.0, 0.0)
    counted_from: float = 0.0  # a crack of less confidence is only suspected
    found_from: float = 1.0  # a line of this mean probability is at least suspected, though it is below the threshold

    @classmethod
    def from_values(cls, values: Mapping[str, Any] | None) -> "Calibration":
        return cls(tuple(values["weights"]), values["counted_from"], values.get("found_from", 1.0)) if values else cls()

    def confidence(self, evidence: Floats) -> float:
        return min(_MOST_CONFIDENCE, float(1 / (1 + np.exp(-evidence @ self.weights))))


def evidence_along(probability: Probability, points: Points, length_px: float, threshold: float) -> Floats:
    """1, the log odds of the mean probability, and the log of the length.

    Only what is over the threshold counts, so that a faint tail makes no crack less sure.
    """
    near = np.clip(np.rint(points).astype(int)[:, None] + _AROUND, 0, np.subtract(probability.shape[::-1], 1))
    crest = probability[near[..., 1], near[..., 0]].max(axis=1) / 255
    plain = crest[crest >= min(threshold, crest.max())]
    mean = np.clip(plain.mean(), 0.01, 0.99)
    plain_px = max(1, length_px * len(plain) / len(crest))
    return np.array([1, np.log(mean / (1 - mean)), np.log(plain_px / _TYPICAL_LENGTH_PX)])
