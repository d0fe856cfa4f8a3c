"""Length of crack by band of width, from the width at each point; and area by kind."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from hairline.core.arrays import Floats, Indices, Points
from hairline.grading.findings import UNMEASURED, Finding, Findings
from hairline.measurement.cracks import FINEST_WIDTH_PX

# For what cannot be placed in a band. As indices, they follow the bands.
TOO_FINE, IN_DOUBT = -2, -1


def band_at_each_point(finding: Finding, bounds: Sequence[float]) -> Indices:
    """Through all branches. A band runs from over one bound, up to and with the next.

    A poor reading is still placed where its whole uncertainty lies in one band.
    """
    widths, uncertainties, doubt = finding.size.steady_widths, finding.size.uncertainties, finding.crack.doubt
    if doubt in UNMEASURED:
        return np.full(len(widths), IN_DOUBT)
    if finding.is_unresolved:
        uncertainties = np.maximum(uncertainties, finding.size.uncertainty)
    low, bands, high = np.searchsorted(bounds, [widths - uncertainties, widths, widths + uncertainties])
    is_open = low != high
    bands[is_open & ((uncertainties >= widths) | (doubt is not None))] = IN_DOUBT
    bands[is_open & ((finding.px.steady_widths < FINEST_WIDTH_PX) | (doubt == "too fine"))] = TOO_FINE
    return bands


def stretches_of(finding: Finding, bounds: Sequence[float]) -> Iterator[tuple[int, Points]]:
    """Each unbroken line of one band, with that band. Two meet half way between their points."""
    branches = finding.crack.branches
    ends = np.cumsum([len(branch.points) for branch in branches])[:-1]
    for branch, bands in zip(branches, np.split(band_at_each_point(finding, bounds), ends), strict=True):
        points = branch.points
        joints = np.concatenate([points[:1], (points[1:] + points[:-1]) / 2, points[-1:]])
        for start, end in pairwise([0, *(np.flatnonzero(np.diff(bands)) + 1).tolist(), len(points)]):
            yield int(bands[start]), np.concatenate([joints[[start]], points[start:end], joints[[end]]])


def band_lengths(cracks: Iterable[Finding], bounds: Sequence[float]) -> Floats:
    """In each band, then `TOO_FINE` and `IN_DOUBT`. Together they are the cracks' whole length."""
    lengths = np.zeros(len(bounds) + 3)
    for finding in cracks:
        bands = band_at_each_point(finding, bounds) % len(lengths)
        lengths += np.bincount(bands, np.concatenate(finding.size.steps), len(lengths))
    return lengths


def ranges_of(bounds: Sequence[float]) -> list[tuple[float, float | None]]:
    """From and to, for each band. The last has no end."""
    return list(zip([0, *bounds], [*bounds, None], strict=True))


@dataclass(frozen=True)
class AreaTotal:
    """The counted areas of one kind."""

    kind: str  # its key
    count: int
    area: float  # in square millimetres if there is a scale, else in pixels
    too_far: int = 0  # how many of them have no size, and are not in `area`


def area_totals(findings: Findings) -> tuple[AreaTotal, ...]:
    return summed(
        AreaTotal(each.area.kind.key, 1, each.size.area * (not each.is_too_far), int(each.is_too_far))
        for each in findings.areas
        if not each.area.is_suspected
    )


def summed(totals: Iterable[AreaTotal]) -> tuple[AreaTotal, ...]:
    """One for each kind, the largest first."""
    by_kind = defaultdict(list)
    for total in totals:
        by_kind[total.kind].append(total)
    sums = (
        AreaTotal(
            kind, sum(each.count for each in own), sum(each.area for each in own), sum(each.too_far for each in own)
        )
        for kind, own in by_kind.items()
    )
    return tuple(sorted(sums, key=lambda each: -each.area))
