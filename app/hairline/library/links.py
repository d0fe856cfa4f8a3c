"""After any change to a spot: compares each visit with the right past one, names new cracks, sums the spot up."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from itertools import chain, count

import numpy as np

from hairline.change.comparison import Outcome, outcome_of
from hairline.change.pair import Comparison, compare
from hairline.core.arrays import Points
from hairline.core.errors import HairlineError
from hairline.core.text import folded
from hairline.inspection.serialiser import packed, unpacked
from hairline.library import lists
from hairline.library.entries import Visit
from hairline.library.letters import carried_over, name_cracks
from hairline.library.library import Store
from hairline.library.results import stored_inspection
from hairline.library.trends import spot_verdict, widest_mm

# One poor photo must not cut a spot's history in two.
_TRIED_BACK = 3
# Growth is creep if it is less than this many times the smallest that its pair could show.
_PLAIN_GROWTH = 2
# Creep is taken to go on for this many times as long as it should need to show again.
_PATIENCE = 2


@dataclass(frozen=True)
class _Creep:
    """Growth so slow that it only just showed. Until more of it could show, a calm visit is no sign that it stopped."""

    since_id: int
    shows_again_by: datetime

    @classmethod
    def of(cls, outcome: Outcome, past_id: int, past_date: datetime, date: datetime) -> "_Creep | None":
        longer = (each.longer.px / (outcome.smallest_growth_px or 1) for each in outcome.grown if each.longer)
        wider = (each.wider.px / each.wider.uncertainty_px for each in outcome.grown if each.wider)
        times_the_smallest = max([1, *longer, *wider])
        if times_the_smallest >= _PLAIN_GROWTH:
            return None
        return cls(past_id, date + (date - past_date) * _PATIENCE / times_the_smallest)


def stored_tie_points(store: Store, past_id: int, current_id: int) -> tuple[Points, Points] | None:
    """They belong to the two photos, and so outlast a new result for either."""
    row = store.row(
        """SELECT points FROM taps, visits AS past, visits AS current
        WHERE past.id = ? AND current.id = ? AND past_photo = past.photo AND current_photo = current.photo""",
        past_id,
        current_id,
    )
    if row is None:
        return None
    past, current = np.array(json.loads(row["points"]))
    return past, current


def use_tie_points(store: Store, past_photo: str, current_photo: str, points: str, changed_at: float) -> None:
    """The visits from the current one on could not know the past's cracks by name, and after a relink they do."""
    store.rows("INSERT OR REPLACE INTO taps VALUES (?, ?, ?, ?)", current_photo, past_photo, points, changed_at)
    pairs = store.rows(
        """SELECT current.*, past.id AS other_id, json_extract(outcome, '$.zoom') AS zoom FROM visits AS current
        JOIN comparisons ON current_id = current.id JOIN visits AS past ON comparisons.past_id = past.id
        WHERE current.photo = ? AND past.photo = ?""",
        current_photo,
        past_photo,
    )
    for row in pairs:
        store.rows("DELETE FROM comparisons WHERE current_id = ? AND past_id = ?", row["id"], row["other_id"])
        later = "SELECT id FROM visits WHERE deleted_at IS NULL AND spot_id = ? AND (taken_at, id) >= (?, ?)"
        for (visit_id,) in () if row["zoom"] else store.rows(later, row["spot_id"], row["taken_at"], row["id"]):
            forget_names(store, visit_id)


def relink(store: Store, spot_id: int, replaced: Mapping[int, int] | None = None) -> None:
    """A comparison that was made once is kept, so only what the change calls for is computed.

    A visit that has `replaced` an earlier result of its photo takes its cracks' names from that too.
    """
    linker, visits = _Linker(store, spot_id), lists.visits(store, spot_id)
    ids = [visit.id for visit in visits]
    conclusive: list[int] = []
    baselines: dict[int, int] = {}  # for each visit, the first one of its calm stretch
    firsts: dict[int, int] = {}
    creeps: dict[int, _Creep] = {}  # by the visit that showed it
    dates = {visit.id: visit.remarks.taken_at for visit in visits}
    for index, visit in enumerate(visits):
        past_id = linker.past_of(visit.id, [*ids[max(0, index - _TRIED_BACK) : index][::-1], *conclusive[-1:]])
        outcome = linker.outcome(past_id, visit.id) if past_id else None
        baselines[visit.id] = firsts[visit.id] = visit.id
        if past_id and outcome and outcome.is_one_place:
            # Growth that one visit's mask missed is in the next one's pixels already, so the first is asked too.
            firsts[visit.id] = firsts[past_id]
            linker.outcome(firsts[past_id], visit.id)
            # Creep that no two visits in a row can show adds up against the first visit of a calm stretch.
            baseline = past_id if outcome.verdict == "active" else baselines[past_id]
            if (since_baseline := linker.outcome(baseline, visit.id)).verdict == "active":
                past_id = baseline
                if creep := _Creep.of(since_baseline, baseline, dates[baseline], dates[visit.id]):
                    creeps[visit.id] = creep
            else:
                baselines[visit.id], creep = baseline, creeps.get(baseline)
                is_too_soon = creep and dates[visit.id] < creep.shows_again_by
                if creep and is_too_soon and linker.outcome(creep.since_id, visit.id).verdict == "active":
                    past_id = creep.since_id
        if outcome is None or outcome.verdict != "inconclusive":
            conclusive.append(visit.id)
        store.update("visits", visit.id, past_id=past_id, first_id=firsts[visit.id])
        neighbours = [(replaced or {}).get(visit.id), past_id, *ids[index + 1 : index + 1 + _TRIED_BACK]]
        linker.name(visit, [each for each in neighbours if each])
    sum_up(store, spot_id)


def sum_up(store: Store, spot_id: int) -> None:
    spot, visits = lists.spot(store, spot_id), lists.visits(store, spot_id)
    verdict = spot_verdict(visits)
    remarks = [text for visit in visits for text in (visit.photo_name, visit.remarks.notes, *visit.remarks.tags)]
    store.update(
        "spots",
        spot_id,
        visits=len(visits),
        last_taken_at=visits[-1].remarks.taken_at.isoformat() if visits else None,
        verdict=verdict,
        is_active=verdict == "active",
        widest_mm=widest_mm(visits),
        words=" ".join(sorted({*folded(" ".join([spot.title, spot.element, spot.face, *remarks])).split()})),
    )


class _Linker:
    def __init__(self, store: Store, spot_id: int) -> None:
        self._store, self._spot_id = store, spot_id
        self._inspection = lru_cache(maxsize=3)(lambda visit_id: stored_inspection(store, visit_id))
        self._comparison = lru_cache(maxsize=3)(self._compare)

    def past_of(self, visit_id: int, earlier: Sequence[int]) -> int | None:
        """The first that gives a verdict; else the first that is of the same place; else the first."""
        conclusive = (each for each in earlier if self.outcome(each, visit_id).verdict != "inconclusive")
        aligned = (each for each in earlier if self.outcome(each, visit_id).is_one_place)
        return next(chain(conclusive, aligned, earlier), None)

    def outcome(self, past_id: int, current_id: int) -> Outcome:
        query = "SELECT outcome FROM comparisons WHERE past_id = ? AND current_id = ?"
        if row := self._store.row(query, past_id, current_id):
            return Outcome.from_json(row[0])
        comparison = self._comparison(past_id, current_id)
        if comparison is None:
            return Outcome("inconclusive", "unaligned", (), None, None, 0, None, None)
        outcome = outcome_of(comparison)
        self._store.insert("comparisons", {"past_id": past_id, "current_id": current_id, "outcome": outcome.to_json()})
        return outcome

    def name(self, visit: Visit, neighbours: Sequence[int]) -> None:
        if visit.names or self._traces(visit.id) is not None:
            return
        known, zoom = np.empty((0, 3)), 1.0
        for other_id in neighbours:
            traces = self._traces(other_id)
            comparison = None if traces is None else self._comparison(other_id, visit.id)
            if traces is not None and comparison and comparison.alignment:
                moved = carried_over(traces, comparison.alignment)
                known, zoom = np.concatenate([known, moved]), max(zoom, comparison.alignment.zoom)
        # Deleted visits count too, because they may come back.
        (row,) = self._store.rows(
            "SELECT max(atom) FROM visits, json_tree(names) WHERE spot_id = ? AND names IS NOT NULL", self._spot_id
        )
        names, traces = name_cracks(self._inspection(visit.id).cracks, known, zoom, count((row[0] or 0) + 1))
        self._store.update("visits", visit.id, names=json.dumps(names))
        self._store.rows("UPDATE results SET traces = ? WHERE visit_id = ?", packed(traces), visit.id)

    def _traces(self, visit_id: int) -> Points | None:
        stored = self._store.rows("SELECT traces FROM results WHERE visit_id = ?", visit_id)[0][0]
        return None if stored is None else unpacked(stored)

    def _compare(self, past_id: int, current_id: int) -> Comparison | None:
        """None where a stored photo has been lost, which must not stand in the way of new ones."""
        try:
            past, current = self._inspection(past_id), self._inspection(current_id)
        except HairlineError:
            return None
        return compare(past, current, stored_tie_points(self._store, past_id, current_id))


def forget_names(store: Store, visit_id: int) -> None:
    """The next relink names its cracks anew."""
    store.update("visits", visit_id, names=None)
    store.rows("UPDATE results SET traces = NULL WHERE visit_id = ?", visit_id)
