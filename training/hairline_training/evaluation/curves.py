"""Precision against recall, from the bare probability at each of its 255 thresholds."""

from dataclasses import dataclass, field

import numpy as np

from hairline.core.arrays import Floats, Indices, Mask, Probability
from hairline_training.evaluation.scores import Tally

_LEVELS = 256


@dataclass(frozen=True, eq=False)
class Curve:
    """How many pixels of crack, and of background, have each probability."""

    crack: Indices = field(default_factory=lambda: np.zeros(_LEVELS, int))
    background: Indices = field(default_factory=lambda: np.zeros(_LEVELS, int))

    @classmethod
    def of(cls, probability: Probability, label: Mask) -> "Curve":
        crack = np.bincount(probability[label > 0], minlength=_LEVELS)
        return cls(crack, np.bincount(probability.ravel(), minlength=_LEVELS) - crack)

    def __add__(self, other: "Curve") -> "Curve":
        return Curve(self.crack + other.crack, self.background + other.background)

    def points(self) -> tuple[Floats, Floats, Floats]:
        """Threshold, precision and recall, wherever something is found and there is something to find."""
        right, wrong = self._at_or_above()
        levels = np.flatnonzero((right + wrong > 0) & (right[0] > 0))[1:]
        return levels / (_LEVELS - 1), right[levels] / (right + wrong)[levels], right[levels] / right[0]

    def best(self) -> dict[str, float | None]:
        """At the threshold that suits these very photos best, which is how the hierarchical CNN paper reports."""
        right, wrong = self._at_or_above()
        level = 1 + int(np.argmax(right[1:] / np.maximum(1, right + wrong + right[0])[1:]))
        counts = right[level], wrong[level], right[0] - right[level], wrong[0] - wrong[level]
        scores = Tally(0, *map(int, counts)).scores()  # type: ignore[arg-type]
        best = {
            "best_threshold": level / (_LEVELS - 1),
            "best_pixel_f1": scores["pixel_f1"],
            "best_miou": scores["miou"],
        }
        return best if right[0] else dict.fromkeys(best)

    def _at_or_above(self) -> tuple[Indices, Indices]:
        return np.cumsum(self.crack[::-1])[::-1], np.cumsum(self.background[::-1])[::-1]
