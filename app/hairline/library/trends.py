"""A crack's width and length over time.

Two inspections never measure quite the same, least of all with different models or from different viewpoints. So only
one size is taken as measured, at the latest visit that shows the whole crack. The others follow from the comparisons.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from hairline.change.comparison import Amount, CrackChange, Outcome
from hairline.change.pair import Verdict
from hairline.core.arrays import Floats
from hairline.library.chain import linked_visits, pixel_sizes, places_last_seen
from hairline.library.entries import CrackSize, Visit, letter

_SHORTEST_DAYS = 28
_WHOLE = 0.2
_DAYS_A_YEAR = 365.25


@dataclass(frozen=True)
class Series:
    sizes: tuple[float, ...]
    uncertainty: float  # of the change from first to last
    per_year: float | None  # None over less than four weeks

    @property
    def has_changed(self) -> bool:
        return abs(self.sizes[-1] - self.sizes[0]) > self.uncertainty

    @property
    def axis_top(self) -> float:
        """A chart's axis starts at zero, so that a wobble does not look like growth."""
        return max(1.15 * (max(self.sizes) + self.uncertainty / 2), 1e-6)


@dataclass(frozen=True)
class Trend:
    name: str
    is_in_mm: bool  # else in the pixels of the latest photo
    counts: bool  # it is still seen, and its width could be graded
    dates: tuple[datetime, ...]
    width: Series
    length: Series


def trends(visits: Sequence[Visit]) -> list[Trend]:
    """Of every crack of the latest visits that are aligned with each other, the widest first."""
    linked, found = linked_visits(visits), []
    factors, is_in_mm = pixel_sizes(linked) if linked else ({}, False)
    told: set[int] = set()
    for visit in reversed(linked):
        for number in sorted({numbers[0] for numbers in visit.names.values()} - told):
            numbers = {each for own in visit.names.values() if own[0] == number for each in own}
            found.append(_trend(linked, numbers, factors, is_in_mm))
        told.update(*visit.names.values())
    return sorted(found, key=lambda each: -each.width.sizes[-1])


def followed(visits: Sequence[Visit]) -> list[Trend]:
    """Those that are worth a chart: the ones that have changed first, and then the widest."""
    seen_again = (each for each in trends(visits) if len(each.dates) > 1)
    return sorted(seen_again, key=lambda each: not (each.width.has_changed or each.length.has_changed))


def time_shares(dates: Sequence[datetime]) -> Floats:
    """Where each lies between the first and the last."""
    seconds = np.array([(date - dates[0]).total_seconds() for date in dates])
    return seconds / seconds[-1] if seconds[-1] else np.linspace(0, 1, len(dates))


def widest_mm(visits: Sequence[Visit]) -> float | None:
    """With the cracks that the last photo did not reach. None where no visit has a scale."""
    scaled = next((visit for visit in reversed(visits) if visit.mm_per_px), None)
    if scaled is None:
        return None
    linked = linked_visits(visits)
    widths = [trend.width.sizes[-1] for trend in trends(visits) if trend.is_in_mm and trend.counts]
    # A photo of another place is no later visit to this one, and must not hide its cracks.
    for visit in (scaled, *(group[-1] for group in places_last_seen(visits))):
        if visit not in linked:
            widths += [size.width_mm or 0 for size in visit.sizes if size.is_graded]
    return max(widths, default=0)


def spot_verdict(visits: Sequence[Visit]) -> Verdict | None:
    """Neither a photo that shows nothing nor a second one on the same day is a reason to stop worrying."""
    verdict, grew_at = None, None
    for visit in visits:
        if visit.outcome:
            verdict, taken_at = visit.outcome.verdict, visit.remarks.taken_at
            if verdict == "active":
                grew_at = taken_at
            elif verdict == "dormant" and grew_at and (taken_at - grew_at).days >= _SHORTEST_DAYS:
                grew_at = None
    return "active" if grew_at else verdict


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


def _own(outcome: Outcome, visit: Visit, past: Visit, numbers: set[int]) -> list[CrackChange]:
    def names(crack: CrackChange) -> list[int]:
        return visit.names[crack.id] if crack.id else [each for one in crack.past_ids for each in past.names[one]]

    return [crack for crack in outcome.cracks if numbers.intersection(names(crack))]


def _trend(linked: Sequence[Visit], numbers: set[int], factors: dict[int, float], is_in_mm: bool) -> Trend:
    by_id, grown = {visit.id: visit for visit in linked}, {linked[0].id: np.zeros(2)}
    uncertainties, shown, is_gone = np.zeros(2), [linked[0]], False
    for visit in linked[1:]:
        assert visit.past_id and visit.outcome
        own, factor = _own(visit.outcome, visit, by_id[visit.past_id], numbers), factors[visit.id]
        lengths = [_sized(crack.longer, factor) for crack in own if crack in visit.outcome.grown]
        # Cracks come longest first, so this is the piece that was compared over the greatest length.
        width = next((_sized(crack.wider, factor) for crack in own if crack.wider), (0.0, 0.0))
        grown[visit.id] = grown[visit.past_id] + (width[0], sum(size for size, _ in lengths))
        if first := visit.since_first:
            in_all = [
                _sized(each.longer, factor) for each in _own(first, visit, linked[0], numbers) if each in first.grown
            ]
            if sum(size - uncertainty for size, uncertainty in in_all) > grown[visit.id][1]:
                grown[visit.id][1], lengths = sum(size for size, _ in in_all), in_all
        # A visit's own error enters the change before it and leaves with the one after it, so these do not add up.
        uncertainties = np.maximum(uncertainties, (width[1], max((each for _, each in lengths), default=0)))
        is_gone = all(crack.kind == "no longer seen" for crack in own) if own else is_gone
        if own and all(crack.kind == "new" for crack in own):
            shown = [visit]
        elif any(crack.longer for crack in own):
            shown.append(visit)

    measured = [
        (visit, pieces)
        for visit in linked
        if (pieces := [each for each in visit.sizes if numbers.intersection(visit.names[each.id])])
    ]
    starts = [_size(pieces, factors[visit.id]) - grown[visit.id] for visit, pieces in measured]
    # A close-up, or a mask that has only a part of the crack, is no measure of all of it.
    most = max(start[1] for start in starts)
    anchor = max(index for index, start in enumerate(starts) if start[1] >= most - _WHOLE * abs(most))
    shown = shown if len(shown) > 1 or shown[0] in (visit for visit, _ in measured) else [measured[anchor][0]]
    sizes = np.maximum([starts[anchor] + grown[visit.id] for visit in shown], 0)
    dates = tuple(visit.remarks.taken_at for visit in shown)
    years = np.array([(date - dates[0]).total_seconds() for date in dates]) / 86_400 / _DAYS_A_YEAR
    rates = np.polyfit(years, sizes, 1)[0].tolist() if years[-1] * _DAYS_A_YEAR >= _SHORTEST_DAYS else [None, None]
    width_series, length_series = (
        Series(tuple(sizes[:, index].tolist()), float(uncertainties[index]), rates[index]) for index in range(2)
    )
    counts = not is_gone and any(piece.is_graded for piece in measured[anchor][1])
    return Trend(letter(min(numbers)), is_in_mm, counts, dates, width_series, length_series)


def _size(pieces: Sequence[CrackSize], factor: float) -> Floats:
    """Width and length."""
    widths, lengths = zip(
        *((each.width_mm or each.width_px * factor, each.length_mm or each.length_px * factor) for each in pieces),
        strict=True,
    )
    return np.array([max(widths), sum(lengths)])


def _sized(amount: Amount | None, factor: float) -> tuple[float, float]:
    factor = (amount and amount.mm_per_px) or factor
    return (amount.px * factor, amount.uncertainty_px * factor) if amount else (0.0, 0.0)
