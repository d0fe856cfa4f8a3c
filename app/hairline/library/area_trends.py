"""The size of each area of a spot's last visit, at the visits before it."""

from collections import defaultdict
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

    @property
    def has_grown(self) -> bool:
        """Since any earlier visit."""
        return self.size.sizes[-1] - min(self.size.sizes) > self.size.uncertainty


def area_trends(visits: Sequence[Visit]) -> list[AreaTrend]:
    """Of those that an earlier visit has too. The last size is measured, and the others follow from the comparisons."""
    if not (linked := linked_visits(visits)):
        return []
    (pixels, is_in_mm), last, trends = pixel_sizes(linked), linked[-1], []
    # Areas that were compared together have one trend.
    past_ids = {each.id: each.past_ids for each in last.comparison.areas} if last.comparison else {}
    groups = defaultdict(list)
    for each in (each for each in last.findings.areas if past_ids.get(each.area.id)):
        groups[past_ids[each.area.id]].append(each)
    for group in groups.values():
        sizes = [sum(each.mm.area if each.mm else each.px.area * pixels[last.id] ** 2 for each in group)]
        dates, uncertainties, visit, numbers = [last.remarks.taken_at], [], last, {each.area.id for each in group}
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
                AreaTrend(group[0].area, dates[::-1], Series.of(dates[::-1], sizes[::-1], max(uncertainties)), is_in_mm)
            )
    return trends
