"""The gauges that are drawn at a spot, and their readings at each of its visits."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from hairline.change.comparison import amount_values
from hairline.change.gauges import readings
from hairline.core.errors import HairlineError
from hairline.inspection.pipeline import Inspection
from hairline.library.chain import aligned_groups, pixel_sizes
from hairline.library.entries import Gauge, Visit
from hairline.library.results import stored_tie_points
from hairline.library.series import Movements
from hairline.storage.database import Store


@dataclass(frozen=True)
class GaugeHistory:
    gauge: Gauge
    drawn_on: Visit
    is_in_mm: bool  # else in the pixels of the photo that it is drawn on
    movements: Movements


def read_gauges(store: Store, visits: Sequence[Visit], inspection_of: Callable[[int], Inspection]) -> None:
    """Takes the readings that are still missing."""
    for drawn_on, visit in ((one, other) for one in visits for other in visits if one is not other):
        if unread := [gauge for gauge in drawn_on.remarks.gauges if (drawn_on.id, gauge) not in visit.readings]:
            try:
                other, own = inspection_of(visit.id), inspection_of(drawn_on.id)
            except HairlineError:
                continue  # a lost photo must not stand in the way of the others
            reverse = stored_tie_points(store, drawn_on.id, visit.id)
            tie_points = stored_tie_points(store, visit.id, drawn_on.id) or (reverse and reverse[::-1])
            found = readings(other, own, [np.array(gauge.ends) for gauge in unread], tie_points)
            for gauge, reading in zip(unread, found, strict=True):
                texts = json.dumps(gauge.values), json.dumps(reading and list(map(amount_values, reading)))
                store.rows("REPLACE INTO readings VALUES (?, ?, ?, ?)", visit.id, drawn_on.id, *texts)


def gauge_histories(visits: Sequence[Visit]) -> list[GaugeHistory]:
    """Each starts from zero, at the first visit that it could be read at."""
    histories = []
    for group in aligned_groups(visits):
        sizes, is_in_mm = pixel_sizes(group)
        for drawn_on in group:
            factor = sizes[drawn_on.id] if is_in_mm else 1
            for gauge in drawn_on.remarks.gauges:
                histories.append(GaugeHistory(gauge, drawn_on, is_in_mm, _movements(visits, drawn_on, gauge, factor)))
    return sorted(histories, key=lambda history: history.gauge.number)


def _movements(visits: Sequence[Visit], drawn_on: Visit, gauge: Gauge, factor: float) -> Movements:
    read, positions, uncertainty = [], [], 0.0
    for visit in visits:
        if reading := visit.readings.get((drawn_on.id, gauge)):
            positions.append([-amount.px * (amount.mm_per_px or factor) for amount in reading])
            uncertainty = max(uncertainty, reading[0].uncertainty_px * (reading[0].mm_per_px or factor))
        elif visit is drawn_on:
            positions.append([0, 0])
        else:
            continue
        read.append(visit)
    return Movements.of(read, np.subtract(positions, positions[0]), uncertainty)
