"""A crack's width and length over time.

Two inspections never measure quite the same, least of all with different models or from different viewpoints. So only
one size is taken as measured, at the latest visit that shows the whole crack. The others follow from the comparisons.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np

from hairline.change.comparison import Amount, Comparison, CrackChange, Verdict
from hairline.core.arrays import Floats
from hairline.grading.findings import Finding
from hairline.grading.schemes import NOT_GRADED
from hairline.library.chain import linked_visits, pixel_sizes, places_last_seen
from hairline.library.entries import Visit, letter

# Visits closer than this give no rate, and cannot show that growth has stopped.
_SHORTEST_DAYS = 28
# A visit shows the whole crack if it lacks no more than this share of the most that any visit shows.
_MOST_MISSING = 0.2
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
    covered: set[int] = set()
    for visit in reversed(linked):
        for number in sorted({numbers[0] for numbers in visit.names.values()} - covered):
            with_joined = {each for numbers in visit.names.values() if numbers[0] == number for each in numbers}
            found.append(_Follower(linked, with_joined, factors).trend(is_in_mm))
        covered.update(*visit.names.values())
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
            widths += [each.mm.max_width for each in visit.findings.cracks if each.mm and each.grade != NOT_GRADED]
    return max(widths, default=0)


def spot_verdict(visits: Sequence[Visit]) -> Verdict | None:
    """Neither a photo that shows nothing nor a second one on the same day is a reason to stop worrying."""
    verdict, grew_at = None, None
    for visit in visits:
        if visit.comparison:
            verdict, taken_at = visit.comparison.verdict, visit.remarks.taken_at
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


class _Sizes(NamedTuple):
    """Of a crack, or of its growth, in the unit that the spot's visits share."""

    width: float = 0.0
    length: float = 0.0


class _Follower:
    """Follows one crack through the visits that are aligned with each other."""

    def __init__(self, visits: Sequence[Visit], numbers: set[int], factors: Mapping[int, float]) -> None:
        """`numbers` are the crack's own and those of any that it has joined; `factors` are each visit's pixel size."""
        self._visits = {visit.id: visit for visit in visits}
        self._first, self._numbers, self._factors = visits[0], numbers, factors
        self._growth = {self._first.id: _Sizes()}  # since the first visit
        self._uncertainty = _Sizes()
        self._charted = [self._first]
        self._is_gone = False
        for visit in visits[1:]:
            self._add(visit)

    def trend(self, is_in_mm: bool) -> Trend:
        measured = {visit_id: parts for visit_id, visit in self._visits.items() if (parts := self._parts(visit))}
        anchor_id, at_first = self._anchor(measured)
        charted = self._charted
        if len(charted) == 1 and charted[0].id not in measured:
            charted = [self._visits[anchor_id]]
        dates = tuple(visit.remarks.taken_at for visit in charted)
        growth = [self._growth[visit.id] for visit in charted]
        return Trend(
            name=letter(min(self._numbers)),
            is_in_mm=is_in_mm,
            counts=not self._is_gone and any(part.grade != NOT_GRADED for part in measured[anchor_id]),
            dates=dates,
            width=_series(dates, [at_first.width + each.width for each in growth], self._uncertainty.width),
            length=_series(dates, [at_first.length + each.length for each in growth], self._uncertainty.length),
        )

    def _add(self, visit: Visit) -> None:
        """Adds the growth that this visit's comparison found."""
        assert visit.past_id and visit.comparison
        factor, before = self._factors[visit.id], self._growth[visit.past_id]
        changes = self._changes(visit.comparison, visit, self._visits[visit.past_id])
        # Cracks come longest first, so this is the part that was compared over the greatest length.
        wider, width_uncertainty = _sized(next((crack.wider for crack in changes if crack.wider), None), factor)
        extensions = [_sized(crack.longer, factor) for crack in changes if crack in visit.comparison.grown]
        longer = before.length + sum(size for size, _ in extensions)
        if since_first := visit.since_first:
            # Where the first visit proves more new length than the steps add up to, a step has missed some.
            changes_in_all = self._changes(since_first, visit, self._first)
            in_all = [_sized(crack.longer, factor) for crack in changes_in_all if crack in since_first.grown]
            if sum(size - uncertainty for size, uncertainty in in_all) > longer:
                longer, extensions = sum(size for size, _ in in_all), in_all
        self._growth[visit.id] = _Sizes(before.width + wider, longer)
        # A visit's own error enters the change before it and leaves with the one after it, so these do not add up.
        self._uncertainty = _Sizes(
            max(self._uncertainty.width, width_uncertainty),
            max([self._uncertainty.length, *(uncertainty for _, uncertainty in extensions)]),
        )
        if changes:
            self._is_gone = all(crack.kind == "no longer seen" for crack in changes)
        if changes and all(crack.kind == "new" for crack in changes):
            self._charted = [visit]
        elif any(crack.longer for crack in changes):
            self._charted.append(visit)

    def _changes(self, comparison: Comparison, visit: Visit, past: Visit) -> list[CrackChange]:
        """Those that are of this crack."""

        def numbers_of(crack: CrackChange) -> list[int]:
            if crack.id:
                return visit.names[crack.id]
            return [number for past_id in crack.past_ids for number in past.names[past_id]]

        return [crack for crack in comparison.cracks if self._numbers.intersection(numbers_of(crack))]

    def _parts(self, visit: Visit) -> list[Finding]:
        return [each for each in visit.findings.cracks if self._numbers.intersection(visit.names[each.crack.id])]

    def _anchor(self, measured: Mapping[int, Sequence[Finding]]) -> tuple[int, _Sizes]:
        """The latest visit that shows the whole crack, and the size at the first visit that follows from it."""
        at_first = {}
        for visit_id, parts in measured.items():
            factor = 1 if parts[0].mm else self._factors[visit_id]
            width = factor * max(part.size.max_width for part in parts)
            length = factor * sum(part.size.length for part in parts)
            at_first[visit_id] = _Sizes(width - self._growth[visit_id].width, length - self._growth[visit_id].length)
        # A close-up, or a mask that has only a part of the crack, is no measure of all of it.
        most = max(sizes.length for sizes in at_first.values())
        return [each for each in at_first.items() if each[1].length >= most - _MOST_MISSING * abs(most)][-1]


def _series(dates: Sequence[datetime], sizes: Sequence[float], uncertainty: float) -> Series:
    sizes = [max(size, 0.0) for size in sizes]
    days = np.array([(date - dates[0]) / timedelta(days=1) for date in dates])
    per_year = float(np.polyfit(days / _DAYS_A_YEAR, sizes, 1)[0]) if days[-1] >= _SHORTEST_DAYS else None
    return Series(tuple(sizes), uncertainty, per_year)


def _sized(amount: Amount | None, factor: float) -> tuple[float, float]:
    """Its size and its uncertainty, by its own scale or else by `factor`."""
    if amount is None:
        return 0.0, 0.0
    factor = amount.mm_per_px or factor
    return amount.px * factor, amount.uncertainty_px * factor
