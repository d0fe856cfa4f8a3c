"""Brings one library's structures and spots into another, each at most once. The later change wins."""

import json
import sqlite3
from collections.abc import Callable

from hairline.library.library import Store
from hairline.library.merging_visits import Merged, VisitMerger
from hairline.library.places import spot_id_of, structure_id_of, use_overview


def merge(
    source: Store, target: Store, bring_photo: Callable[[str], object], structure_id: int | None = None
) -> Merged:
    structures, spots = _Rows(target, "structures"), _Rows(target, "spots")
    visits = VisitMerger(source, target, bring_photo)
    for structure in source.rows(
        "SELECT * FROM structures WHERE deleted_at IS NULL AND id = coalesce(?, id)", structure_id
    ):
        own = structures.merged(structure, structure_id_of(target, structure["name"]))
        if structure["overview"] and structure["overview_at"] >= own["overview_at"]:
            bring_photo(structure["overview"])
            use_overview(target, own["id"], structure["overview"], structure["overview_at"])
        has_same_overview = target.live("structures", own["id"])["overview"] == structure["overview"]
        for spot in source.rows("SELECT * FROM spots WHERE deleted_at IS NULL AND structure_id = ?", structure["id"]):
            visits.merge(spot["id"], _spot(target, spots, spot, own["id"], has_same_overview))
    return visits.merged


class _Rows:
    """The target's structures, or its spots."""

    def __init__(self, store: Store, table: str) -> None:
        self._store, self._table = store, table
        query = f"SELECT value, own.id FROM {table} AS own, json_each(own.keys) WHERE deleted_at IS NULL"
        self._ids: dict[str, int] = {row["value"]: row["id"] for row in store.rows(query)}

    def merged(self, row: sqlite3.Row, namesake: int | None, **place: int) -> sqlite3.Row:
        """Finds its like by a key, though it was renamed or moved, or else by name. Gives that as it was before."""
        store, keys = self._store, json.loads(row["keys"])
        own_id = next((self._ids[key] for key in keys if key in self._ids), namesake)
        names = {"name": row["name"], "folded": row["folded"], "changed_at": row["changed_at"], **place}
        own = store.live(self._table, own_id or store.insert(self._table, {"keys": row["keys"], **names}))
        store.update(self._table, own["id"], keys=json.dumps(sorted({*keys, *json.loads(own["keys"])})))
        if row["changed_at"] > own["changed_at"] and namesake in (None, own["id"]):
            store.update(self._table, own["id"], **names)
        return own


def _spot(store: Store, spots: _Rows, row: sqlite3.Row, structure_id: int, has_same_overview: bool) -> int:
    before = spots.merged(row, spot_id_of(store, structure_id, row["name"]), structure_id=structure_id)
    if store.live("spots", before["id"])["structure_id"] != before["structure_id"]:
        store.update("spots", before["id"], pin_x=None, pin_y=None)
    own = store.live("spots", before["id"])
    pin = ("pin_x", "pin_y") if has_same_overview and own["structure_id"] == structure_id else ()
    for name in ("element", "face", *pin):
        if row[name] not in (None, "") and (row["changed_at"] > before["changed_at"] or own[name] in (None, "")):
            store.update("spots", own["id"], **{name: row[name]})
    return own["id"]
