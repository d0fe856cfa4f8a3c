"""Length of crack by band of width, from the width at each point."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hairline.grading.findings import Findings


@dataclass(frozen=True)
class Band:
    """Over `from_mm`, up to and with `to_mm`."""

    from_mm: float
    to_mm: float | None
    length_mm: float


def bands_of(findings: Findings, limits_mm: Sequence[float]) -> list[Band]:
    """Of the counted cracks. There are none without a scale."""
    if findings.result.scale is None:
        return []
    lengths_mm = np.zeros(len(limits_mm) + 1)
    for finding in findings.cracks:
        # As with a crack's greatest width, a pore is no wider stretch.
        widths_mm = np.minimum(np.concatenate(finding.size.widths), finding.size.max_width)
        lengths_mm += np.bincount(
            np.searchsorted(limits_mm, widths_mm), np.concatenate(finding.size.steps), len(lengths_mm)
        )
    return list(map(Band, [0, *limits_mm], [*limits_mm, None], lengths_mm.tolist()))
