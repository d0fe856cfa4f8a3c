"""A crack's width and length over time.

Two inspections never measure quite the same, least of all with different models or from different stands. So only
the latest size is taken as measured, and each earlier one is that size less the changes that comparisons found.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from app.comparison.outcome import Amount
from app.library.chain import linked_visits, pixel_sizes
from app.library.entries import Visit, letter

_SHORTEST_DAYS = 28
_DAYS_A_YEAR = 365.25


@dataclass(frozen=True)
class Series:
    sizes: tuple[float, ...]
    uncertainty: float  # of the change from first to last
    per_year: float | None  # None over less than four weeks

    @property
    def has_changed(self) -> bool:
        return abs(self.sizes[-1] - self.sizes[0]) > self.uncertainty


@dataclass(frozen=True)
class Trend:
    name: str
    is_in_mm: bool  # else in the pixels of the latest photo
    dates: tuple[datetime, ...]
    width: Series
    length: Series


def trends(visits: Sequence[Visit]) -> list[Trend]:
    """Of the cracks at the latest visit that could be aligned with another, the widest first."""
    linked = linked_visits(visits)
    if not linked:
        return []
    factors, is_in_mm = pixel_sizes(linked)
    numbers = {numbers[0] for numbers in linked[-1].names.values()}
    return sorted(
        (_trend(linked, number, factors, is_in_mm) for number in numbers), key=lambda each: -each.width.sizes[-1]
    )


def events(visit: Visit, past: Visit | None) -> list[str]:
    """Joins and splits that the past visit did not have."""
    before = list(past.names.values()) if past else []
    sentences = [
        f"Crack {letter(numbers[0])} now runs into {' and '.join(map(letter, numbers[1:]))}."
        for numbers in visit.names.values()
        if len(numbers) > 1 and not any(set(numbers) <= set(each) for each in before)
    ]
    firsts = [numbers[0] for numbers in visit.names.values()]
    pieces = sorted((number, firsts.count(number)) for number in set(firsts))
    return sentences + [f"Crack {letter(number)} was found in {count} pieces." for number, count in pieces if count > 1]


def _trend(linked: Sequence[Visit], number: int, factors: dict[int, float], is_in_mm: bool) -> Trend:
    last = linked[-1]
    pieces = [size for size in last.sizes if last.names[size.id][0] == number]
    numbers = {each for size in pieces for each in last.names[size.id]}
    grown = {linked[0].id: np.zeros(2)}
    uncertainties, first = np.zeros(2), 0
    for index, visit in enumerate(linked[1:], start=1):
        assert visit.past_id and visit.outcome
        own = [crack for crack in visit.outcome.cracks if crack.id and numbers & set(visit.names[crack.id])]
        lengths = [_sized(crack.longer, factors[visit.id]) for crack in own if crack in visit.outcome.grown]
        # Cracks come longest first, so this is the piece that was compared over the greatest length.
        width = next((_sized(crack.wider, factors[visit.id]) for crack in own if crack.wider), (0.0, 0.0))
        grown[visit.id] = grown[visit.past_id] + (width[0], sum(size for size, _ in lengths))
        # A visit's own error enters the change before it and leaves with the one after it, so these do not add up.
        uncertainties = np.maximum(uncertainties, (width[1], max((each for _, each in lengths), default=0)))
        first = index if own and all(crack.kind == "new" for crack in own) and not first else first

    shown = linked[first:]
    latest = (
        max(size.width_mm or size.width_px * factors[last.id] for size in pieces),
        sum(size.length_mm or size.length_px * factors[last.id] for size in pieces),
    )
    sizes = np.maximum([grown[visit.id] - grown[last.id] + latest for visit in shown], 0)
    dates = tuple(visit.remarks.taken_at for visit in shown)
    years = np.array([(date - dates[0]).total_seconds() for date in dates]) / 86_400 / _DAYS_A_YEAR
    rates = np.polyfit(years, sizes, 1)[0].tolist() if years[-1] * _DAYS_A_YEAR >= _SHORTEST_DAYS else [None, None]
    width_series, length_series = (
        Series(tuple(sizes[:, index].tolist()), float(uncertainties[index]), rates[index]) for index in range(2)
    )
    return Trend(letter(number), is_in_mm, dates, width_series, length_series)


def _sized(amount: Amount | None, factor: float) -> tuple[float, float]:
    factor = (amount and amount.mm_per_px) or factor
    return (amount.px * factor, amount.uncertainty_px * factor) if amount else (0.0, 0.0)
