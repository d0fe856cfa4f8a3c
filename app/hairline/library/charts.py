"""What a spot's charts show, on screen and in a report alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from hairline.core.arrays import Floats
from hairline.library.area_trends import AreaTrend
from hairline.library.series import Movements, Series
from hairline.library.trends import Trend
from hairline.library.wording import movement_words, trend_words
from hairline.presentation.wording import Unit, Units, defect_name

_HEADROOM = 1.15


@dataclass(frozen=True, eq=False)
class Chart:
    title: str
    across: Floats  # where each point lies, from 0 at the left to 1
    ends: tuple[str, str]  # the words at the left and at the right of the axis
    sizes: Sequence[float]
    uncertainty: float  # the length of each point's bar: two that do not overlap differ beyond it
    written: Callable[[float], str]
    limits: Sequence[float] = ()
    is_over_time: bool = True  # and so its points are joined

    @property
    def grid(self) -> list[tuple[float, str]]:
        """The sizes that get a line, with their words. Zero is one of them, and none lie close together."""
        sizes = [0.0]
        for size in (max(self.sizes), min(self.sizes), max(self.sizes) / 2):
            if min(abs(self.height(size) - self.height(each)) for each in sizes) > 0.2:
                sizes.append(size)
        return [(size, self.written(size) if size else "0") for size in sizes]

    @property
    def limit(self) -> float | None:
        """The highest that is in view."""
        return max((limit for limit in self.limits if self.height(limit) < 1), default=None)

    def height(self, size: float) -> float:
        """From 0 at the foot to 1. The axis holds zero, so that a wobble does not look like growth."""
        lowest = _HEADROOM * min(0, min(self.sizes) - self.uncertainty / 2)
        highest = _HEADROOM * max(1e-6, max(self.sizes) + self.uncertainty / 2)
        return (size - lowest) / (highest - lowest)


def trend_charts(trend: Trend, unit: Unit, limits_mm: Sequence[float]) -> list[Chart]:
    units, limits = (Units(unit), limits_mm) if trend.is_in_mm else (Units("px"), ())
    width, length = trend_words(trend, unit)
    sizes = [
        _over_time(width, trend.dates, trend.width, units.width, limits),
        _over_time(length, trend.dates, trend.length, units.length),
    ]
    return sizes + (movement_charts(trend.movements, units) if trend.movements else [])


def area_chart(trend: AreaTrend, unit: Unit) -> Chart:
    units, size = Units(unit if trend.is_in_mm else "px"), trend.size
    change = size.sizes[-1] - size.sizes[0]
    growth = f"{'+' * (change > 0)}{units.area(change, size.uncertainty)}"
    since = growth if size.has_changed else f"steady within {units.area(size.uncertainty)}"
    return _over_time(
        f"{defect_name(trend.area)}: {units.area(size.sizes[-1])}, {since}", trend.dates, size, units.area
    )


def movement_charts(movements: Movements, units: Units) -> list[Chart]:
    """Over time, and against the temperature where visits have different ones."""
    dates = [visit.remarks.taken_at for visit in movements.visits]
    both = {"Opening": movements.opening, "Sliding": movements.sliding}
    titles = movement_words(movements, units)
    charts = [
        _over_time(title, dates, series, units.change) for title, series in zip(titles, both.values(), strict=True)
    ]
    known = {
        row: visit.remarks.temperature_c
        for row, visit in enumerate(movements.visits)
        if visit.remarks.temperature_c is not None
    }
    if len(set(known.values())) > 1:
        degrees = np.array(list(known.values()))
        across, ends = (degrees - degrees.min()) / np.ptp(degrees), (f"{degrees.min():g} °C", f"{degrees.max():g} °C")
        for name, series in both.items():
            sizes = [series.sizes[row] for row in known]
            title = f"{name} against temperature"
            charts.append(Chart(title, across, ends, sizes, series.uncertainty, units.change, is_over_time=False))
    return charts


def _over_time(
    title: str, dates: Sequence[datetime], series: Series, written: Callable[[float], str], limits: Sequence[float] = ()
) -> Chart:
    seconds = np.array([(date - dates[0]).total_seconds() for date in dates])
    across = seconds / seconds[-1] if seconds[-1] else np.linspace(0, 1, len(dates))
    ends = str(dates[0].date()), str(dates[-1].date())
    return Chart(title, across, ends, series.sizes, series.uncertainty, written, limits)
