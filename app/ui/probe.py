"""The point of a crack that a tap means."""

from dataclasses import dataclass

import numpy as np

from app.arrays import Points
from app.findings import Finding, Findings


@dataclass(frozen=True, eq=False)
class Probe:
    finding: Finding
    point: Points
    width: float | None  # None where it could not be measured


def probe_at(findings: Findings | None, point: Points, reach_px: float) -> Probe | None:
    """The nearest point of any crack whose edge lies within reach."""
    nearest = None
    for finding in findings.cracks + findings.suspected if findings else ():
        for branch, widths in zip(finding.crack.branches, finding.size.widths, strict=True):
            distances = np.hypot(*(branch.points - point).T)
            index = distances.argmin()
            if (gap_px := distances[index] - branch.widths_px[index] / 2) < reach_px:
                width = float(widths[index]) if branch.measurable[index] else None
                nearest, reach_px = Probe(finding, branch.points[index], width), gap_px
    return nearest
