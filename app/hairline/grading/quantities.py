"""Length of crack by band of width, from the width at each point; and area by kind."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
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


@dataclass(frozen=True)
class AreaTotal:
    """The counted areas of one kind."""

    kind: str  # its key
    count: int
    area: float  # in square millimetres if there is a scale, else in pixels


def area_totals(findings: Findings) -> tuple[AreaTotal, ...]:
    return summed(
        AreaTotal(each.area.kind.key, 1, each.size.area) for each in findings.areas if not each.area.is_suspected
    )


def summed(totals: Iterable[AreaTotal]) -> tuple[AreaTotal, ...]:
    """One for each kind, the largest first."""
    by_kind = defaultdict(list)
    for total in totals:
        by_kind[total.kind].append(total)
    sums = (
        AreaTotal(kind, sum(each.count for each in own), sum(each.area for each in own))
        for kind, own in by_kind.items()
    )
    return tuple(sorted(sums, key=lambda each: -each.area))
