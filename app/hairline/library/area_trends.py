"""The size of each area of a spot's last visit, at the visits before it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from hairline.library.chain import linked_visits, pixel_sizes
from hairline.library.entries import Visit, past_of
from hairline.library.series import Series
from hairline.measurement.defects import Area


@dataclass(frozen=True, eq=False)
class AreaTrend:
    area: Area  # as the last visit has it
    dates: Sequence[datetime]
    size: Series
    is_in_mm: bool


def area_trends(visits: Sequence[Visit]) -> list[AreaTrend]:
    """Of those that an earlier visit has too. The last size is measured, and the others follow from the comparisons."""
    if not (linked := linked_visits(visits)):
        return []
    (pixels, is_in_mm), last, trends = pixel_sizes(linked), linked[-1], []
    for finding in (each for each in last.findings.areas if not each.area.is_suspected):
        sizes = [finding.mm.area if finding.mm else finding.px.area * pixels[last.id] ** 2]
        dates, uncertainties, visit, numbers = [last.remarks.taken_at], [], last, {finding.area.id}
        while (past := past_of(visit, linked)) and visit.comparison:
            changes = [each for each in visit.comparison.areas if each.id in numbers]
            if not (growths := [each.growth for each in changes if each.growth]):
                break
            factor = growths[0].mm_per_px or pixels[visit.id] ** 2
            sizes.append(max(0, sizes[-1] - factor * sum(each.px for each in growths)))
            uncertainties.append(factor * float(np.linalg.norm([each.uncertainty_px for each in growths])))
            dates.append(past.remarks.taken_at)
            visit, numbers = past, {number for each in changes for number in each.past_ids}
        if uncertainties:
            # Each outline between the first and the last counts once for and once against.
            trends.append(
                AreaTrend(finding.area, dates[::-1], Series.of(dates[::-1], sizes[::-1], max(uncertainties)), is_in_mm)
            )
    return trends
