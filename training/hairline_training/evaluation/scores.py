"""The scores of a found mask against its label, pooled over a set."""

from dataclasses import dataclass, field

import cv2
import numpy as np
from scipy.spatial import KDTree
from skimage.morphology import skeletonize

from hairline.core.arrays import Floats, Mask

_CSI_SIZE_PX = 256
_CSI_BLOCK_PX = 32
_CSI_BLOCKS = _CSI_SIZE_PX // _CSI_BLOCK_PX
# The hierarchical CNN paper's significant cracks are those wider than 5 px: a disc of 6 px fits inside them.
_DISC = (np.hypot(*np.mgrid[-2.5:3, -2.5:3]) <= 3).astype(np.uint8)


@dataclass(frozen=True, eq=False)
class Tally:
    """Counts that add up over photos."""

    photos: int = 0
    true_positives: int = 0
    false_positives: int = 0
    false_negatives: int = 0
    true_negatives: int = 0
    found_line: int = 0
    found_line_on_label: int = 0
    label_line: int = 0
    label_line_found: int = 0
    significant: int = 0
    significant_found: int = 0
    csi_blocks: Floats = field(default_factory=lambda: np.zeros((_CSI_BLOCKS, _CSI_BLOCKS)))
    empty_csi: float = 0

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(**{name: count + getattr(other, name) for name, count in vars(self).items()})

    @property
    def wrong_line(self) -> int:
        """Pixels of centre line that were missed or made up."""
        return self.found_line - self.found_line_on_label + self.label_line - self.label_line_found

    @property
    def confusion(self) -> list[list[int]]:
        """A row for labelled crack and one for background; in each, found as crack and as background."""
        return [[self.true_positives, self.false_negatives], [self.false_positives, self.true_negatives]]

    def scores(self) -> dict[str, float | None]:
        """A score is None where the set gives it nothing to count."""
        tp, fp, fn, tn = self.true_positives, self.false_positives, self.false_negatives, self.true_negatives
        line_precision = share(self.found_line_on_label, self.found_line)
        line_recall = share(self.label_line_found, self.label_line)
        precision, recall = line_precision or 0, line_recall or 0
        return {
            "line_f1": None if line_recall is None else share(2 * precision * recall, precision + recall) or 0.0,
            "line_precision": line_precision,
            "line_recall": line_recall,
            "pixel_f1": share(2 * tp, 2 * tp + fp + fn) if tp + fn else None,
            "pixel_precision": share(tp, tp + fp),
            "pixel_recall": share(tp, tp + fn),
            "weak_recall": share(tp - self.significant_found, tp + fn - self.significant),
            "significant_recall": share(self.significant_found, self.significant),
            "miou": _mean(share(tp, tp + fp + fn), share(tn, tn + fp + fn)),
            "global_accuracy": share(tp + tn, tp + fp + fn + tn),
            "class_accuracy": _mean(share(tp, tp + fn), share(tn, tn + fp)),
            "tpr": share(tp, tp + fn),
            "tnr": share(tn, tn + fp),
            "ppv": share(tp, tp + fp),
            "npv": share(tn, tn + fn),
            "csi": share(float(self.csi_blocks.mean()), self.photos),
            "empty_mask_csi": share(self.empty_csi, self.photos),
        }


def tally(found: Mask, label: Mask) -> Tally:
    both, found_area, label_area = (int(np.count_nonzero(each)) for each in (found & label, found, label))
    significant = _significant(label)
    return Tally(
        1,
        both,
        found_area - both,
        label_area - both,
        label.size - found_area - label_area + both,
        *line_near(found, label),
        *line_near(label, found),
        significant=int(np.count_nonzero(significant)),
        significant_found=int(np.count_nonzero(significant & found)),
        csi_blocks=_csi_blocks(found, label),
        empty_csi=float(_csi_blocks(np.zeros_like(label), label).mean()),
    )


def _significant(label: Mask) -> Mask:
    """What the disc reaches, and the ragged rim beside that."""
    centres = cv2.erode(label, _DISC, anchor=(2, 2), borderValue=(0,))
    return label & cv2.dilate(cv2.dilate(centres, _DISC, anchor=(3, 3)), np.ones((3, 3), np.uint8))


def tolerance_px(label: Mask) -> float:
    """How far a line may lie from a label and still be on it."""
    return max(4, 0.0025 * np.hypot(*label.shape))


def line_near(mask: Mask, other: Mask) -> tuple[int, int]:
    """The length of a mask's skeleton, and how much of it lies near the other mask."""
    line, reach_px = np.argwhere(skeletonize(mask)), tolerance_px(mask)
    distances, _ = KDTree(np.argwhere(other)).query(line, distance_upper_bound=reach_px + 1)
    return len(line), int((distances <= reach_px).sum())


def _csi_blocks(found: Mask, label: Mask) -> Floats:
    first, second = (
        cv2.resize(each, (_CSI_SIZE_PX, _CSI_SIZE_PX), interpolation=cv2.INTER_NEAREST_EXACT)
        .reshape(_CSI_BLOCKS, _CSI_BLOCK_PX, _CSI_BLOCKS, _CSI_BLOCK_PX)
        .astype(bool)
        for each in (found, label)
    )
    both, either = (first & second).sum(axis=(1, 3)), (first | second).sum(axis=(1, 3))
    return np.where(either, both / np.maximum(either, 1), 1)


def share(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def _mean(*shares: float | None) -> float | None:
    known = [share for share in shares if share is not None]
    return share(sum(known), len(known))
