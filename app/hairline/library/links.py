"""After any change to a spot: compares each visit with the right past one, names new cracks, and sums the spot up.

A visit is compared with the one before it. Its *baseline* is the first visit since the last growth: creep that no
two visits in a row can show adds up against that one.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import lru_cache, partial
from itertools import chain, count

import numpy as np

from hairline.change.comparison import COMPARISON_METHOD, Comparison, comparison_from, comparison_values
from hairline.change.pair import Pair, compare
from hairline.core.arrays import Points
from hairline.core.errors import HairlineError
from hairline.core.text import folded
from hairline.inspection.serialiser import MALFORMED, packed, unpacked
from hairline.library import lists
from hairline.library.account import widest_mm
from hairline.library.entries import Visit
from hairline.library.gauges import read_gauges
from hairline.library.letters import carried_over, name_cracks
from hairline.library.results import stored_inspection, stored_tie_points
from hairline.library.trends import spot_verdict
from hairline.storage.database import Store, UnreadableResultError

# One poor photo must not cut a spot's history in two, so this many earlier visits are tried.
_TRIED_BACK = 3
# Growth is creep if it is less than this many times the smallest that its pair could show.
_PLAIN_GROWTH = 2
# Creep is taken to go on for this many times as long as it should need to show again.
_PATIENCE = 2
_UNALIGNED = Comparison("inconclusive", "unaligned", (), None, None, 0, None, None)


@dataclass(frozen=True)
class _Creep:
    """Growth so slow that it only just showed. Until more of it could show, a calm visit is no sign that it stopped."""

    since_id: int
    shows_again_by: datetime

    @classmethod
    def of(cls, comparison: Comparison, past: Visit, visit: Visit) -> "_Creep | None":
        grown = comparison.grown
        longer = (crack.longer.px / (comparison.smallest_growth_px or 1) for crack in grown if crack.longer)
        amounts = filter(None, (amount for crack in grown for amount in (crack.width_change, crack.sliding)))
        wider = (abs(amount.px) / amount.uncertainty_px for amount in amounts)
        times_the_smallest = max([1, *longer, *wider])
        if times_the_smallest >= _PLAIN_GROWTH:
            return None
        date = visit.remarks.taken_at
        return cls(past.id, date + (date - past.remarks.taken_at) * _PATIENCE / times_the_smallest)


def relink(store: Store, spot_id: int, replaced: Mapping[int, int] | None = None, *, renews: bool = False) -> None:
    """A comparison that was made once is kept, so only what the change calls for is computed.

    `replaced` has, for a new visit, the earlier result of its photo, whose letters it takes too. With `renews`, the
    comparisons that an older method made are made again.
    """
    visits = lists.visits(store, spot_id)
    linker = _Linker(store, spot_id, visits, renews)
    for index, visit in enumerate(visits):
        past_id, first_id = linker.link(visit, visits[max(0, index - _TRIED_BACK) : index])
        store.update("visits", visit.id, past_id=past_id, first_id=first_id)
        later_ids = [each.id for each in visits[index + 1 : index + 1 + _TRIED_BACK]]
        linker.name(visit, list(filter(None, [(replaced or {}).get(visit.id), past_id, *later_ids])))
    read_gauges(store, visits, linker.inspection)
    sum_up(store, spot_id)


def sum_up(store: Store, spot_id: int) -> None:
    """Renews what the library's lists show of a spot, and the words that its search finds it by."""
    spot, visits = lists.spot(store, spot_id), lists.visits(store, spot_id)
    verdict, widest = spot_verdict(visits), widest_mm(visits)
    remarks = [text for visit in visits for text in (visit.photo_name, visit.remarks.notes, *visit.remarks.tags)]
    store.update(
        "spots",
        spot_id,
        visits=len(visits),
        last_taken_at=visits[-1].remarks.taken_at.isoformat() if visits else None,
        verdict=verdict,
        is_active=verdict == "active",
        is_over=bool(replace(spot, widest_mm=widest).grade_over_limit),
        widest_mm=widest,
        suspected=len(visits[-1].result.suspected) if visits else 0,
        words=" ".join(sorted({*folded(" ".join([spot.title, spot.element, spot.face, *remarks])).split()})),
    )


def forget_names(store: Store, visit_id: int) -> None:
    """The next relink names its cracks anew."""
    store.update("visits", visit_id, names=None, traces=None)


def forget_comparisons(store: Store, past_photo: str, current_photo: str) -> set[int]:
    """For two photos whose tie points have changed. Gives the spots that must be relinked.

    If they were not aligned before, the visits from the current one on could not know the past's cracks by name.
    """
    pairs = store.rows(
        """SELECT current.id, current.spot_id, current.taken_at, past.id AS past_id, comparison FROM visits AS current
        JOIN comparisons ON current_id = current.id JOIN visits AS past ON comparisons.past_id = past.id
        WHERE current.photo = ? AND past.photo = ?""",
        current_photo,
        past_photo,
    )
    store.rows("DELETE FROM readings WHERE reading = 'null'")
    for row in pairs:
        store.rows("DELETE FROM comparisons WHERE current_id = ? AND past_id = ?", row["id"], row["past_id"])
        if comparison_from(json.loads(row["comparison"])).zoom is None:
            ids = [visit.id for visit in lists.visits(store, row["spot_id"])]
            for visit_id in ids[ids.index(row["id"]) :] if row["id"] in ids else ():
                forget_names(store, visit_id)
    return {row["spot_id"] for row in pairs if lists.spot_if_there(store, row["spot_id"])}


class _Linker:
    """Takes a spot's visits in their order."""

    def __init__(self, store: Store, spot_id: int, visits: Sequence[Visit], renews: bool) -> None:
        self._store, self._spot_id, self._renews = store, spot_id, renews
        self._visits = {visit.id: visit for visit in visits}
        self._last_conclusive: list[int] = []  # none, or one
        self._baselines: dict[int, int] = {}
        self._firsts: dict[int, int] = {}  # the first of the visits that each is aligned with
        self._creeps: dict[int, _Creep] = {}  # by the visit that showed it
        self._unfound: dict[int, set[int]] = {}  # by visit, those of its cracks that no later one has counted
        self.inspection = lru_cache(maxsize=3)(partial(stored_inspection, store))
        self._pair = lru_cache(maxsize=3)(self._compare)

    def link(self, visit: Visit, recent: Sequence[Visit]) -> tuple[int | None, int]:
        """The visit that this one's verdict is against, and the first of those that it is aligned with."""
        past_id = self._best_past(visit.id, [*(each.id for each in reversed(recent)), *self._last_conclusive])
        comparison = self._comparison(past_id, visit.id) if past_id else None
        self._baselines[visit.id] = self._firsts[visit.id] = visit.id
        if comparison is None or comparison.verdict != "inconclusive":
            self._last_conclusive = [visit.id]
        if past_id and comparison and comparison.is_one_place:
            # Growth that one visit's mask missed is in the next one's pixels already, so the first is asked too.
            self._firsts[visit.id] = self._firsts[past_id]
            self._comparison(self._firsts[past_id], visit.id)
            baseline_id = past_id if comparison.verdict == "active" else self._baselines[past_id]
            past_id = self._with_known_cracks(visit, self._grown_since(visit, baseline_id) or past_id)
        return past_id, self._firsts[visit.id]

    def name(self, visit: Visit, neighbour_ids: Sequence[int]) -> None:
        """Gives a visit's cracks the letters that its neighbours know them by, unless they have some."""
        if visit.names or self._traces(visit.id) is not None:
            return
        known, zoom = np.empty((0, 3)), 1.0
        for other_id in neighbour_ids:
            traces = self._traces(other_id)
            pair = None if traces is None else self._pair(other_id, visit.id)
            if traces is not None and pair and pair.alignment:
                known = np.concatenate([known, carried_over(traces, pair.alignment)])
                zoom = max(zoom, pair.alignment.zoom)
        # Deleted visits count too, because they may come back.
        query = "SELECT max(atom) FROM visits, json_tree(names) WHERE spot_id = ? AND names IS NOT NULL"
        highest = self._store.rows(query, self._spot_id)[0][0] or 0
        names, traces = name_cracks(visit.result.cracks, known, zoom, count(highest + 1))
        self._store.update("visits", visit.id, names=json.dumps(names), traces=packed(traces))

    def _best_past(self, visit_id: int, candidate_ids: Sequence[int]) -> int | None:
        """The first that gives a verdict; else the first that is of the same place; else the first."""
        conclusive = (each for each in candidate_ids if self._comparison(each, visit_id).verdict != "inconclusive")
        aligned = (each for each in candidate_ids if self._comparison(each, visit_id).is_one_place)
        return next(chain(conclusive, aligned, candidate_ids), None)

    def _grown_since(self, visit: Visit, baseline_id: int) -> int | None:
        """The baseline if there is growth since it; else the start of creep that is too recent to have stopped."""
        since_baseline = self._comparison(baseline_id, visit.id)
        if since_baseline.verdict == "active":
            if creep := _Creep.of(since_baseline, self._visits[baseline_id], visit):
                self._creeps[visit.id] = creep
            return baseline_id
        self._baselines[visit.id] = baseline_id
        creep = self._creeps.get(baseline_id)
        if creep and visit.remarks.taken_at < creep.shows_again_by:
            return creep.since_id if self._comparison(creep.since_id, visit.id).verdict == "active" else None
        return None

    def _with_known_cracks(self, visit: Visit, past_id: int) -> int:
        """Follows the cracks that later visits did not count. Gives the visit against which they tell more."""
        chosen_id, latest = past_id, self._comparison(past_id, visit.id)
        self._unfound.setdefault(past_id, {crack.id for crack in self._visits[past_id].result.cracks})
        for earlier_id, crack_ids in list(self._unfound.items())[-_TRIED_BACK:]:
            comparison = self._comparison(earlier_id, visit.id)
            changes = [crack for crack in comparison.cracks if crack_ids.intersection(crack.past_ids)]
            has_grown = latest.verdict != "active" and any(crack in comparison.grown for crack in changes)
            is_unsettled = latest.verdict == "dormant" and (comparison.obstacle == "missed" or not latest.cracks)
            if has_grown or (changes and is_unsettled):
                chosen_id, latest = earlier_id, comparison
            settled = (crack for crack in changes if crack.id or crack.kind == "no longer seen")
            crack_ids.difference_update(*(crack.past_ids for crack in settled))
        self._unfound = {visit_id: crack_ids for visit_id, crack_ids in self._unfound.items() if crack_ids}
        return chosen_id

    def _comparison(self, past_id: int, current_id: int) -> Comparison:
        query = "SELECT comparison FROM comparisons WHERE past_id = ? AND current_id = ?"
        row = self._store.row(query, past_id, current_id)
        kept = comparison_from(json.loads(row[0])) if row else None
        if kept and not (self._renews and kept.method < COMPARISON_METHOD):
            return kept
        if (pair := self._pair(past_id, current_id)) is None:
            return kept or _UNALIGNED
        text = json.dumps(comparison_values(pair.comparison))
        self._store.rows("REPLACE INTO comparisons VALUES (?, ?, ?)", current_id, past_id, text)
        return pair.comparison

    def _traces(self, visit_id: int) -> Points | None:
        stored = self._store.rows("SELECT traces FROM visits WHERE id = ?", visit_id)[0][0]
        try:
            return None if stored is None else unpacked(stored)
        except MALFORMED as error:
            raise UnreadableResultError("the letters of a visit's cracks cannot be read") from error

    def _compare(self, past_id: int, current_id: int) -> Pair | None:
        """None where a stored photo has been lost, which must not stand in the way of new ones."""
        try:
            past, current = self.inspection(past_id), self.inspection(current_id)
        except HairlineError:
            return None
        return compare(past, current, stored_tie_points(self._store, past_id, current_id))
