"""Brings one library's structures, spots and visits into another, each at most once."""

import sqlite3
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from app.library import bin
from app.library.library import Store
from app.library.links import forget_names, relink, sum_up
from app.library.places import spot_id_of, structure_id_of
from app.library.saving import visit_with_photo


@dataclass
class Merged:
    added: int = 0
    updated: int = 0
    known: int = 0


class Merger:
    """Where both have changed a thing, the later change wins. A visit that loses goes to the bin."""

    def __init__(self, source: Store, target: Store, bring_photo: Callable[[str], object]) -> None:
        self._source, self._target, self._bring_photo = source, target, bring_photo
        self._visit_ids: dict[int, int] = {}
        self.merged = Merged()

    def merge(self, structure_id: int | None = None) -> None:
        query = "SELECT * FROM structures WHERE deleted_at IS NULL AND id = coalesce(?, id)"
        for structure in self._source.rows(query, structure_id):
            own_id = self._structure(structure)
            for spot in self._source.rows(
                "SELECT * FROM spots WHERE deleted_at IS NULL AND structure_id = ?", structure["id"]
            ):
                self._visits(spot["id"], self._spot(spot, own_id, structure["overview"]))

    def _structure(self, row: sqlite3.Row) -> int:
        store = self._target
        namesake = structure_id_of(store, row["name"])
        own = self._same("structures", row, namesake)
        if row["overview"] and (own is None or own["overview"] in (None, row["overview"])):
            self._bring_photo(row["overview"])
        if own is None:
            return store.insert("structures", self._values("structures", row))
        store.update("structures", own["id"], overview=own["overview"] or row["overview"])
        if row["changed_at"] > own["changed_at"] and namesake is None:
            store.update("structures", own["id"], name=row["name"], folded=row["folded"], changed_at=row["changed_at"])
        return own["id"]

    def _spot(self, row: sqlite3.Row, structure_id: int, overview: str | None) -> int:
        store = self._target
        namesake = spot_id_of(store, structure_id, row["name"])
        own = self._same("spots", row, namesake)
        values = self._values("spots", row) | {"structure_id": structure_id}
        if store.live("structures", structure_id)["overview"] != overview:
            values |= {"pin_x": None, "pin_y": None}
        if own is None:
            return store.insert("spots", values)
        is_later = row["changed_at"] > own["changed_at"]
        if is_later and namesake is None:
            if structure_id != own["structure_id"]:
                store.update("spots", own["id"], pin_x=None, pin_y=None)
            store.update("spots", own["id"], structure_id=structure_id, name=row["name"], folded=row["folded"])
        own = store.live("spots", own["id"])
        for name in ("element", "face", *(("pin_x", "pin_y") if own["structure_id"] == structure_id else ())):
            if values[name] not in (None, "") and (is_later or own[name] in (None, "")):
                store.update("spots", own["id"], **{name: values[name]})
        store.update("spots", own["id"], changed_at=max(row["changed_at"], own["changed_at"]))
        return own["id"]

    def _same(self, table: bin.Table, row: sqlite3.Row, namesake: int | None) -> sqlite3.Row | None:
        """By its key, though it was renamed or moved; else by its name."""
        by_key = self._target.row(f"SELECT * FROM {table} WHERE deleted_at IS NULL AND key = ?", row["key"])
        return by_key or (self._target.live(table, namesake) if namesake else None)

    def _visits(self, source_spot_id: int, spot_id: int) -> None:
        store, brought, touched = self._target, [], {spot_id}
        rows = self._source.rows(
            "SELECT * FROM visits WHERE deleted_at IS NULL AND spot_id = ? ORDER BY id", source_spot_id
        )
        # Two libraries name their new cracks apart. Names can be kept only where one history continues the other.
        theirs = {(row["photo"], row["names"]) for row in rows}
        ours = store.rows("SELECT photo, names FROM visits WHERE deleted_at IS NULL AND spot_id = ?", spot_id)
        keeps_names = all(tuple(each) in theirs for each in ours)
        for row in rows:
            if visit_id := self._visit(row, spot_id, touched):
                brought.append(visit_id)
                if not keeps_names:
                    forget_names(store, visit_id)
        for row in rows:
            self._comparisons(row["id"])
        for each in touched:
            (relink if brought else sum_up)(store, each)

    def _visit(self, row: sqlite3.Row, spot_id: int, touched: set[int]) -> int | None:
        store = self._target
        twin = visit_with_photo(store, spot_id, row["photo"])
        own = store.row(
            """SELECT visits.* FROM visits JOIN spots ON spot_id = spots.id WHERE visits.deleted_at IS NULL
            AND spots.deleted_at IS NULL AND (visits.key = ? OR visits.id = ?) ORDER BY visits.changed_at DESC""",
            row["key"],
            twin and twin.id,
        )
        # Even for a visit that is known: a backup puts back a photo that was lost.
        self._bring_photo(row["photo"])
        if own and own["changed_at"] >= row["changed_at"]:
            self.merged.known += 1
            if own["sizes"] == row["sizes"]:
                self._visit_ids[row["id"]] = own["id"]
            return None
        if own:
            touched.add(own["spot_id"])
            for loser in {own["id"], twin.id if twin else own["id"]}:
                store.update("visits", loser, deleted_at=time.time())
        self.merged.updated += bool(own)
        self.merged.added += not own
        visit_id = store.insert("visits", self._values("visits", row) | {"spot_id": spot_id, "past_id": None})
        (result,) = self._source.rows("SELECT * FROM results WHERE visit_id = ?", row["id"])
        store.insert("results", self._values("results", result) | {"visit_id": visit_id})
        self._visit_ids[row["id"]] = visit_id
        return visit_id

    def _comparisons(self, source_id: int) -> None:
        for row in self._source.rows("SELECT * FROM comparisons WHERE current_id = ?", source_id):
            ids = [self._visit_ids.get(row[name]) for name in ("current_id", "past_id")]
            if all(ids):
                self._target.rows(
                    "INSERT OR IGNORE INTO comparisons VALUES (?, ?, ?, ?)", *ids, row["outcome"], row["taps"]
                )

    def _values(self, table: str, row: sqlite3.Row) -> dict[str, Any]:
        """The columns are the target's own, whatever the file that the row came from may claim."""
        columns = self._target.rows("SELECT name FROM pragma_table_info(?) WHERE name != 'id'", table)
        return {name: row[name] for (name,) in columns}
