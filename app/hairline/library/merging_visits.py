"""Brings one library's visits into another, each at most once.

A visit's result and its remarks are merged apart, so that a note from the site does not undo the office's corrections.
"""

import sqlite3
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from hairline.library.library import Store
from hairline.library.links import forget_names, relink, use_tie_points
from hairline.library.saving import visit_with_photo

_REMARKS = ("taken_at", "notes", "temperature_c", "gauge_mm", "tags", "is_checked", "changed_at")


@dataclass
class Merged:
    added: int = 0
    updated: int = 0
    known: int = 0


class VisitMerger:
    def __init__(self, source: Store, target: Store, bring_photo: Callable[[str], object]) -> None:
        self._source, self._target, self._bring_photo = source, target, bring_photo
        self._ids: dict[int, int] = {}  # of the source's visits whose very result the target has
        self.merged = Merged()

    def merge(self, source_spot_id: int, spot_id: int) -> None:
        store, live = self._target, "SELECT * FROM visits WHERE deleted_at IS NULL AND spot_id = ? ORDER BY id"
        rows = self._source.rows(live, source_spot_id)
        # Two libraries name their new cracks apart. Names can be kept only where one history continues the other.
        theirs = {(row["photo"], row["names"]) for row in rows}
        keeps_names = all((row["photo"], row["names"]) in theirs for row in store.rows(live, spot_id))
        touched, replaced = {spot_id}, {}
        for row in rows:
            # Even for a visit that is known: a backup puts back a photo that was lost.
            self._bring_photo(row["photo"])
            own = self._same(row, spot_id)
            if own is None:
                self.merged.added += 1
                self._insert(row, spot_id, keeps_names)
                continue
            visit_id = own["id"]
            is_moved = own["spot_id"] != spot_id and row["changed_at"] > own["changed_at"]
            if row["saved_at"] > own["saved_at"]:
                store.update("visits", own["id"], deleted_at=time.time())
                visit_id = self._insert(row, own["spot_id"], keeps_names)
                replaced[visit_id] = own["id"]
            elif row["saved_at"] == own["saved_at"]:
                self._ids[row["id"]] = visit_id
            remarks = _remarks(own, row)
            store.update("visits", visit_id, **remarks)
            if is_moved:
                store.update("visits", visit_id, spot_id=spot_id, past_id=None, first_id=None)
                forget_names(store, visit_id)
            is_updated = visit_id != own["id"] or any(own[name] != value for name, value in remarks.items())
            self.merged.updated += is_updated
            self.merged.known += not is_updated
            touched.add(own["spot_id"])
        for row in rows:
            self._comparisons(row)
        for each in touched:
            relink(store, each, replaced)

    def _same(self, row: sqlite3.Row, spot_id: int) -> sqlite3.Row | None:
        """The same photo at this spot, or else the same visit at the one that it was moved to or from."""
        if twin := visit_with_photo(self._target, spot_id, row["photo"]):
            return self._target.live("visits", twin.id)
        query = """SELECT visits.* FROM visits CROSS JOIN spots ON spot_id = spots.id
            WHERE key = ? AND visits.deleted_at IS NULL AND spots.deleted_at IS NULL"""
        return self._target.row(query, row["key"])

    def _insert(self, row: sqlite3.Row, spot_id: int, keeps_names: bool) -> int:
        store, place = self._target, {"spot_id": spot_id, "past_id": None, "first_id": None}
        visit_id = self._ids[row["id"]] = store.insert("visits", self._values("visits", row) | place)
        (result,) = self._source.rows("SELECT * FROM results WHERE visit_id = ?", row["id"])
        store.insert("results", self._values("results", result) | {"visit_id": visit_id})
        if not keeps_names:
            forget_names(store, visit_id)
        return visit_id

    def _comparisons(self, visit: sqlite3.Row) -> None:
        query = "SELECT past_photo, current_photo, points, changed_at FROM taps WHERE current_photo = ?"
        own = {row["past_photo"]: row["changed_at"] for row in self._target.rows(query, visit["photo"])}
        for row in self._source.rows(query, visit["photo"]):
            if row["changed_at"] > own.get(row["past_photo"], 0):
                use_tie_points(self._target, *row)
        for row in self._source.rows("SELECT * FROM comparisons WHERE current_id = ?", visit["id"]):
            if all(ids := [self._ids.get(row[name]) for name in ("current_id", "past_id")]):
                self._target.rows("INSERT OR IGNORE INTO comparisons VALUES (?, ?, ?)", *ids, row["outcome"])

    def _values(self, table: str, row: sqlite3.Row) -> dict[str, Any]:
        """The columns are the target's own, whatever the file that the row came from may claim."""
        columns = self._target.rows("SELECT name FROM pragma_table_info(?) WHERE name != 'id'", table)
        return {name: row[name] for (name,) in columns}


def _remarks(own: sqlite3.Row, theirs: sqlite3.Row) -> dict[str, Any]:
    """The later ones, but an empty field never wipes out a filled one, and notes that differ are both kept."""
    earlier, later = sorted((theirs, own), key=lambda row: row["changed_at"])
    remarks = {name: earlier[name] if later[name] in (None, "", "[]") else later[name] for name in _REMARKS}
    if earlier["notes"] not in remarks["notes"]:
        remarks["notes"] = (
            earlier["notes"] if later["notes"] in earlier["notes"] else f"{earlier['notes']}\n{later['notes']}"
        )
    return remarks
