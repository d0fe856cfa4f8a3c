"""The part of a merge that brings in visits, with their tie points, comparisons and letters."""

import json
import sqlite3
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from typing import Any

import numpy as np

from hairline.inspection.serialiser import can_be_unpacked
from hairline.library.edits import Loss, Row, filled_fields, following, histories_of, keys_of, merged_columns
from hairline.library.entries import Remarks
from hairline.library.links import forget_comparisons, forget_names, relink
from hairline.library.results import stored_tie_points
from hairline.storage.database import Store
from hairline.storage.results import StoredInspection, is_readable

_LIVE = """SELECT visits.* FROM visits CROSS JOIN spots ON spot_id = spots.id
    WHERE visits.deleted_at IS NULL AND spots.deleted_at IS NULL"""
_SHA256_LETTERS = 64


@dataclass
class Merged:
    added: int = 0
    updated: int = 0
    known: int = 0
    surfaces: int = 0  # added
    conflicts: list[str] = field(default_factory=list)  # the titles of what went to the bin for losing one
    lost_photos: list[str] = field(default_factory=list)  # that neither side has


class VisitMerger:
    def __init__(self, source: Store, target: Store, bring_photo: Callable[[str], bool], losses: list[Loss]) -> None:
        self._source, self._target, self._bring_photo, self._losses = source, target, bring_photo, losses
        self._merged, self._began_at = Merged(), time.time()
        self._touched: set[int] = set()  # spots
        self._replaced: dict[int, int] = {}  # by a visit, the one whose result it has displaced
        self._holders = {key: row["id"] for row in target.database.execute(_LIVE) for key in keys_of(row)}

    def merge(self, spot_ids: Mapping[int, int], *, is_whole_library: bool) -> Merged:
        """`spot_ids` has the target's spot for each of the source's."""
        rows: list[dict[str, Any]] = [
            dict(row) | {"spot_id": own_id}
            for spot_id, own_id in spot_ids.items()
            for row in self._source.rows(f"{_LIVE} AND spot_id = ? ORDER BY visits.id", spot_id)
        ]
        self._touched |= set(spot_ids.values())
        # Those that the target knows by key come first, so that each is at its last spot before twins are looked for.
        rows.sort(key=lambda row: not self._known(row))
        was_known = sum(bool(self._known(row)) for row in rows)
        for row in rows[:was_known]:
            self._merge(row, self._known(row))
        for spot_id in list(self._touched):
            self._unite_twins(spot_id)
        for row in rows[was_known:]:
            self._merge(row, self._twins(row))

        # By the target's visit, the source's row, where both have the very same result at the same spot.
        alike = {}
        for row in rows:
            own = self._target.live("visits", self._known(row)[0])
            if (own["result"], own["spot_id"]) == (row["result"], row["spot_id"]):
                alike[own["id"]] = row
                self._mend_result(own, row)
        self._merge_tie_points(None if is_whole_library else {row["photo"] for row in rows})
        self._copy_comparisons(alike)
        for spot_id in self._touched:
            self._take_letters(spot_id, alike)
            relink(self._target, spot_id, self._replaced)
        return self._merged

    def _known(self, row: Row) -> list[int]:
        return list(dict.fromkeys(self._holders[key] for key in keys_of(row) if key in self._holders))

    def _twins(self, row: Row) -> list[int]:
        """The visits that have the same photo at the same spot."""
        query = f"{_LIVE} AND spot_id = ? AND substr(photo, 1, {_SHA256_LETTERS}) = ? ORDER BY visits.id"
        return [twin["id"] for twin in self._target.rows(query, row["spot_id"], row["photo"][:_SHA256_LETTERS])]

    def _merge(self, row: Mapping[str, Any], own_ids: Sequence[int]) -> None:
        # Even for a visit that is known: a backup puts back a photo that was lost.
        if not self._bring_photo(row["photo"]):
            self._merged.lost_photos.append(row["photo_name"])
        if not own_ids:
            self._merged.added += 1
            self._holders |= dict.fromkeys(keys_of(row), self._insert(row))
            return
        before = self._target.live("visits", own_ids[0])
        after = self._target.live("visits", self._unite(self._unite_all(own_ids), row, partial(self._insert, row)))
        is_updated = filled_fields("visits", before) != filled_fields("visits", after)
        self._merged.updated += is_updated
        self._merged.known += not is_updated

    def _unite_twins(self, spot_id: int) -> None:
        """Each side may have moved a visit of one photo to the same spot."""
        twins = defaultdict(list)
        for row in self._target.rows(f"{_LIVE} AND spot_id = ?", spot_id):
            twins[row["photo"][:_SHA256_LETTERS]].append(row["id"])
        for ids in twins.values():
            self._unite_all(ids)

    def _unite_all(self, own_ids: Sequence[int]) -> int:
        visit_id, *other_ids = own_ids
        for other in (self._target.live("visits", each) for each in other_ids):
            self._target.update("visits", other["id"], deleted_at=time.time())
            self._touched |= {other["spot_id"]}
            visit_id = self._unite(visit_id, other, partial(int, other["id"]))
        return visit_id

    def _unite(self, own_id: int, other: Row, other_id: Callable[[], int]) -> int:
        """Makes one visit of two, and gives its id. `other_id` puts the other into the target, if it is needed there.

        A result has a row of its own, so the one that is displaced goes to the bin as a visit.
        """
        store, own = self._target, self._target.live("visits", own_id)
        columns, losses = merged_columns("visits", own, other)
        remarks = {name: own[name] for name in ("spot_id", *Remarks(datetime.min).columns())}
        columns = remarks | columns | {"keys": json.dumps(sorted({*keys_of(own), *keys_of(other)}))}
        kept = other if "result" in columns else own
        if own["result"] != other["result"] and columns["is_checked"] and not kept["is_checked"]:
            losses.append(_void_check(columns))
        visit_id, binned_id = own_id, None
        if columns.pop("result", None):
            visit_id, binned_id = other_id(), own_id
            self._replaced[visit_id] = own_id
        elif own["result"] == other["result"]:
            columns["saved_at"] = max(own["saved_at"], other["saved_at"])
        elif any(loss.field == "result" for loss in losses):
            if self._is_in_bin(other):
                losses = [loss for loss in losses if loss.field != "result"]
            else:
                binned_id = other_id()
        store.update("visits", visit_id, deleted_at=None, **columns)
        if binned_id:
            store.update("visits", binned_id, deleted_at=time.time(), **columns)
        if columns["spot_id"] != own["spot_id"] or visit_id != own_id:
            store.update("visits", visit_id, past_id=None, first_id=None)
            forget_names(store, visit_id)
        self._touched |= {own["spot_id"], columns["spot_id"]}
        self._holders |= dict.fromkeys(json.loads(columns["keys"]), visit_id)
        self._losses += losses
        return visit_id

    def _is_in_bin(self, row: Row) -> bool:
        """Whether an earlier import has put this result there."""
        query = "SELECT 1 FROM visits WHERE photo = ? AND result = ? AND deleted_at < ?"
        return bool(self._target.row(query, row["photo"], row["result"], self._began_at))

    def _insert(self, row: Mapping[str, Any]) -> int:
        """The columns are the target's own, whatever the file that the row came from may claim."""
        stored = StoredInspection.read(self._source, row["result_id"])
        stored.check()
        names = self._target.rows("SELECT name FROM pragma_table_info('visits') WHERE name != 'id'")
        unlinked = dict.fromkeys(("past_id", "first_id", "names", "traces"))
        columns = {name: row[name] for (name,) in names} | unlinked | {"result_id": stored.write(self._target)}
        return self._target.insert("visits", columns)

    def _mend_result(self, own: sqlite3.Row, row: Row) -> None:
        query = "SELECT 1 FROM results WHERE id = ? AND detection NOT NULL"
        has_less = self._source.row(query, row["result_id"]) and not self._target.row(query, own["result_id"])
        if has_less or not is_readable(self._target, own["result_id"]):
            result_id = StoredInspection.read(self._source, row["result_id"]).write(self._target)
            self._target.update("visits", own["id"], result_id=result_id)

    def _merge_tie_points(self, photos: Collection[str] | None) -> None:
        """Of these photos, or all: a visit that the source has deleted may come back to it."""
        store = self._target
        for row in self._source.rows("SELECT * FROM tie_points"):
            pair = row["past_photo"], row["current_photo"]
            if photos is not None and row["current_photo"] not in photos:
                continue
            if own := store.row("SELECT * FROM tie_points WHERE past_photo = ? AND current_photo = ?", *pair):
                columns, losses = merged_columns("tie_points", own, row)
                store.update("tie_points", own["id"], **columns)
                self._losses += losses
            else:
                columns = {name: row[name] for name in ("keys", "edits", "past_photo", "current_photo", "points")}
                store.insert("tie_points", columns)
            if "points" in columns:
                self._touched |= forget_comparisons(store, *pair)

    def _copy_comparisons(self, alike: Mapping[int, Row]) -> None:
        """Saves making them again. Of two, that of the newer method holds."""
        own_ids = {row["id"]: own_id for own_id, row in alike.items()}
        for current_id, past_id, comparison in self._source.rows(
            "SELECT current_id, past_id, comparison FROM comparisons"
        ):
            if past_id in own_ids and current_id in own_ids:
                theirs = stored_tie_points(self._source, past_id, current_id)
                own = stored_tie_points(self._target, own_ids[past_id], own_ids[current_id])
                if np.array_equal(theirs or (), own or ()):
                    self._target.rows(
                        """INSERT INTO comparisons VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET comparison = ?3
                        WHERE json_extract(?3, '$.method') > json_extract(comparison, '$.method')""",
                        own_ids[current_id],
                        own_ids[past_id],
                        comparison,
                    )

    def _take_letters(self, spot_id: int, alike: Mapping[int, Row]) -> None:
        """Two libraries name their new cracks apart. The source's letters hold where it knows all of the spot.

        Where both know all of it, the earlier letters of the alphabet hold, so that the two sides agree.
        """
        visits = self._target.rows(f"{_LIVE} AND spot_id = ? ORDER BY photo", spot_id)
        if all(visit["id"] in alike and can_be_unpacked(alike[visit["id"]]["traces"]) for visit in visits):
            own, theirs = [visit["names"] for visit in visits], [alike[visit["id"]]["names"] for visit in visits]
            if None in own or theirs < own or not all(can_be_unpacked(visit["traces"]) for visit in visits):
                for row in visits:
                    source = alike[row["id"]]
                    self._target.update("visits", row["id"], names=source["names"], traces=source["traces"])


def _void_check(columns: dict[str, Any]) -> Loss:
    """Takes away a check that was made on the result that has lost."""
    histories = histories_of(columns)
    stamps = histories["is_checked"]
    columns |= {"is_checked": 0, "edits": json.dumps(histories | {"is_checked": following(stamps)})}
    return Loss("visits", keys_of(columns)[0], "is_checked", 1, tuple(stamps))
