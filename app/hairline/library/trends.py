"""A crack's width and length over time.

Two inspections never measure quite the same, least of all with different models or from different viewpoints. So only
one size is taken as measured, at the latest visit that shows the whole crack. The others follow from the comparisons.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

import numpy as np

from hairline.change.comparison import Amount, Comparison, CrackChange, Verdict
from hairline.grading.findings import Finding
from hairline.grading.schemes import NOT_GRADED
from hairline.library.chain import linked_visits, pixel_sizes
from hairline.library.entries import Visit, letter
from hairline.library.series import SHORTEST_DAYS, Movements, Series

# A visit shows the whole crack if it lacks no more than this share of the most that any visit shows.
_MOST_MISSING = 0.2


@dataclass(frozen=True)
class Trend:
    name: str
    is_in_mm: bool  # else in the pixels of the latest photo
    counts: bool  # it is still seen, and its width could be graded
    dates: tuple[datetime, ...]
    width: Series
    length: Series
    movements: Movements | None  # None if its faces were never followed
    measured_at: Visit  # the latest that shows all of it
    parts: tuple[Finding, ...]  # as that visit found it

    @property
    def has_changed(self) -> bool:
        has_slid = self.movements is not None and self.movements.sliding.has_changed
        return self.width.has_changed or self.length.has_changed or has_slid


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
    return sorted(seen_again, key=lambda each: not each.has_changed)


def spot_verdict(visits: Sequence[Visit]) -> Verdict | None:
    """Neither a photo that shows nothing nor a second one on the same day is a reason to stop worrying."""
    verdict, grew_at = None, None
    for visit in visits:
        if visit.comparison:
            verdict, taken_at = visit.comparison.verdict, visit.remarks.taken_at
            if verdict == "active":
                grew_at = taken_at
            elif verdict == "dormant" and grew_at and (taken_at - grew_at).days >= SHORTEST_DAYS:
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
    sliding: float = 0.0


class _Follower:
    """Follows one crack through the visits that are aligned with each other."""

    def __init__(self, visits: Sequence[Visit], numbers: set[int], factors: Mapping[int, float]) -> None:
        """`numbers` are the crack's own and those of any that it has joined; `factors` are each visit's pixel size."""
        self._visits = {visit.id: visit for visit in visits}
        self._first, self._numbers, self._factors = visits[0], numbers, factors
        self._growth = {self._first.id: _Sizes()}  # since the first visit
        self._uncertainty = _Sizes()
        self._charted = [self._first]
        self._followed = [self._first]  # those at which its faces were followed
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
            width=Series.of(dates, [max(0, at_first.width + each.width) for each in growth], self._uncertainty.width),
            length=Series.of(
                dates, [max(0, at_first.length + each.length) for each in growth], self._uncertainty.length
            ),
            movements=self._movements(),
            measured_at=self._visits[anchor_id],
            parts=tuple(measured[anchor_id]),
        )

    def _movements(self) -> Movements | None:
        if len(self._followed) < 2:
            return None
        rows = np.array([(self._growth[visit.id].width, self._growth[visit.id].sliding) for visit in self._followed])
        return Movements.of(self._followed, rows - rows[0], self._uncertainty.sliding)

    def _add(self, visit: Visit) -> None:
        """Adds the growth that this visit's comparison found."""
        assert visit.past_id and visit.comparison
        comparison, factor, before = visit.comparison, self._factors[visit.id], self._growth[visit.past_id]
        changes = self._changes(comparison, visit, self._visits[visit.past_id])
        # A part that has grown, or else the longest, since cracks come longest first.
        parts = sorted(changes, key=lambda crack: crack not in comparison.grown)
        part = next((crack for crack in parts if crack.width_change), None)
        wider, width_uncertainty = _sized(part.width_change if part else None, factor)
        slid, sliding_uncertainty = _sized(part.sliding if part else None, factor)
        extensions = [_sized(crack.longer, factor) for crack in changes if crack in comparison.grown]
        longer = before.length + sum(size for size, _ in extensions)
        if since_first := visit.since_first:
            # Where the first visit proves more new length than the steps add up to, a step has missed some.
            changes_in_all = self._changes(since_first, visit, self._first)
            in_all = [_sized(crack.longer, factor) for crack in changes_in_all if crack in since_first.grown]
            if sum(size - uncertainty for size, uncertainty in in_all) > longer:
                longer, extensions = sum(size for size, _ in in_all), in_all
        # Length that one visit has proven is not lost because a later one is compared with an earlier visit.
        longer = max(longer, self._growth[self._charted[-1].id].length)
        self._growth[visit.id] = _Sizes(before.width + wider, longer, before.sliding + slid)
        # A visit's own error enters the change before it and leaves with the one after it, so these do not add up.
        self._uncertainty = _Sizes(
            max(self._uncertainty.width, width_uncertainty),
            max([self._uncertainty.length, *(uncertainty for _, uncertainty in extensions)]),
            max(self._uncertainty.sliding, sliding_uncertainty),
        )
        if changes:
            self._is_gone = all(crack.kind == "no longer seen" for crack in changes)
        if changes and all(crack.kind == "new" for crack in changes):
            self._charted, self._followed = [visit], [visit]
            return
        if part and part.sliding:
            self._followed.append(visit)
        if any(crack.longer for crack in changes):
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


def _sized(amount: Amount | None, factor: float) -> tuple[float, float]:
    """Its size and its uncertainty, by its own scale or else by `factor`."""
    if amount is None:
        return 0.0, 0.0
    factor = amount.mm_per_px or factor
    return amount.px * factor, amount.uncertainty_px * factor
