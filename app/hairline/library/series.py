"""A size, or a movement, at each of some visits."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np

from hairline.core.arrays import Floats
from hairline.library.entries import Visit

# Visits closer than this give no rate, and cannot show that growth has stopped.
SHORTEST_DAYS = 28
_DAYS_A_YEAR = 365.25


@dataclass(frozen=True)
class Series:
    sizes: tuple[float, ...]
    uncertainty: float  # of the change from first to last
    per_year: float | None  # None over less than four weeks

    @classmethod
    def of(cls, dates: Sequence[datetime], sizes: Sequence[float], uncertainty: float) -> "Series":
        days = np.array([(date - dates[0]) / timedelta(days=1) for date in dates])
        per_year = float(np.polyfit(days / _DAYS_A_YEAR, sizes, 1)[0]) if days[-1] >= SHORTEST_DAYS else None
        return cls(tuple(sizes), uncertainty, per_year)

    @property
    def has_changed(self) -> bool:
        return abs(self.sizes[-1] - self.sizes[0]) > self.uncertainty


@dataclass(frozen=True)
class Movements:
    """How far two faces have opened and slid since the first of these visits."""

    visits: tuple[Visit, ...]
    opening: Series
    sliding: Series

    @classmethod
    def of(cls, visits: Sequence[Visit], rows: Floats, uncertainty: float) -> "Movements":
        """`rows` has the opening and the sliding at each visit."""
        dates = [visit.remarks.taken_at for visit in visits]
        return cls(tuple(visits), *(Series.of(dates, column, uncertainty) for column in rows.T.tolist()))
