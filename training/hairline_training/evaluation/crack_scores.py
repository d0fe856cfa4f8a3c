"""Scores of whole cracks, which are what the inspector reads: is each one a crack, and is the widest?"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from hairline.core.arrays import Mask
from hairline.grading.findings import findings_of
from hairline.grading.schemes import UNSCALED
from hairline.inspection.pipeline import Inspection
from hairline.measurement.defects import Crack
from hairline_training.evaluation.scores import line_near, share, tolerance_px


class Truth:
    """What one photo's label says of the cracks that were found in it."""

    def __init__(self, label: Mask, unknown: Mask) -> None:
        self.label, self.unknown = label, unknown
        self._labelled = KDTree(np.argwhere(label)[:, ::-1])

    def is_crack(self, crack: Crack) -> bool | None:
        """Whether most of its line lies on a label. None if most of it lies where nobody looked."""
        points = np.clip(np.rint(crack.points).astype(int), 0, np.subtract(self.label.shape[::-1], 1))
        reach_px = tolerance_px(self.label)
        is_labelled = self._labelled.query(points, distance_upper_bound=reach_px + 1)[0] <= reach_px
        is_known = is_labelled | (self.unknown[points[:, 1], points[:, 0]] == 0)
        return bool(is_labelled[is_known].mean() > 0.5) if is_known.mean() > 0.5 else None


@dataclass(frozen=True)
class CrackTally:
    """Counts that add up over photos."""

    photos: int = 0
    counted: int = 0
    counted_off_label: int = 0
    suspected: int = 0
    cracked_photos: int = 0
    widest_on_label: int = 0
    sound_photos: int = 0
    false_alarms: int = 0
    label_line: int = 0
    label_line_shown: int = 0  # by a counted or a suspected crack

    @classmethod
    def of(cls, inspection: Inspection, truth: Truth) -> "CrackTally":
        verdicts = [truth.is_crack(crack) for crack in inspection.cracks]
        widest, is_cracked = findings_of(inspection, UNSCALED).widest, bool(truth.label.any())
        label_line, shown = line_near(truth.label, inspection.found_mask())
        return cls(
            photos=1,
            counted=len(verdicts) - verdicts.count(None),
            counted_off_label=verdicts.count(False),
            suspected=len(inspection.suspected),
            cracked_photos=is_cracked,
            widest_on_label=bool(widest and truth.is_crack(widest.crack)),
            sound_photos=not is_cracked,
            false_alarms=not is_cracked and False in verdicts,
            label_line=label_line,
            label_line_shown=shown,
        )

    def __add__(self, other: "CrackTally") -> "CrackTally":
        return CrackTally(**{name: count + getattr(other, name) for name, count in vars(self).items()})

    def scores(self) -> dict[str, float | None]:
        return {
            "false_alarms": share(self.false_alarms, self.sound_photos),
            "widest_on_label": share(self.widest_on_label, self.cracked_photos),
            "counted_cracks": self.counted,
            "counted_off_label": share(self.counted_off_label, self.counted),
            "suspected_per_photo": share(self.suspected, self.photos),
            "line_recall_with_suspected": share(self.label_line_shown, self.label_line),
        }
