"""A crack's width and length over time.

Two inspections never measure quite the same, least of all with different models or from different stands. So only
the latest size is taken as measured, and each earlier one is that size less the changes that comparisons found.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from app.comparison.outcome import Amount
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
    linked = _linked(visits)
    if not linked:
        return []
    factors, is_in_mm = _factors(linked)
    numbers = {numbers[0] for numbers in linked[-1].names.values()}
    return sorted(
        (_trend(linked, number, factors, is_in_mm) for number in numbers), key=lambda each: -each.width.sizes[-1]
    )


def widest_mm(visits: Sequence[Visit]) -> float | None:
    """At the latest visit that has a scale, of its own or carried over."""
    linked = _linked(visits)
    factors, is_in_mm = _factors(linked) if linked else ({}, False)
    for visit in reversed(visits):
        if factor := visit.mm_per_px or (is_in_mm and factors.get(visit.id)):
            return max((size.width_mm or size.width_px * factor for size in visit.sizes if size.is_graded), default=0)
    return None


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


def _linked(visits: Sequence[Visit]) -> list[Visit]:
    """The latest group of visits that are aligned with each other, or failing that, the last visit."""
    roots: dict[int | None, int] = {}
    groups = defaultdict(list)
    for visit in visits:
        is_aligned = visit.outcome and visit.outcome.zoom and visit.outcome.obstacle != "other cracks"
        roots[visit.id] = roots.get(visit.past_id, visit.id) if is_aligned else visit.id
        groups[roots[visit.id]].append(visit)
    latest_first = (groups[roots[visit.id]] for visit in reversed(visits))
    return next((group for group in latest_first if len(group) > 1), list(visits[-1:]))


def _factors(linked: Sequence[Visit]) -> tuple[dict[int, float], bool]:
    """What a pixel of each visit amounts to, and whether that is in millimetres."""
    sizes = {linked[0].id: 1.0}
    for visit in linked[1:]:
        assert visit.past_id and visit.outcome and visit.outcome.zoom
        sizes[visit.id] = sizes[visit.past_id] / visit.outcome.zoom
    scaled = next((visit for visit in reversed(linked) if visit.mm_per_px), linked[-1])
    unit = (scaled.mm_per_px or 1) / sizes[scaled.id]
    return {visit_id: size * unit for visit_id, size in sizes.items()}, scaled.mm_per_px is not None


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
