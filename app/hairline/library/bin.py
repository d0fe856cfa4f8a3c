"""The bin: what was deleted or replaced, and restoring it. Nothing leaves the disk until the bin is emptied."""

import sqlite3
import time
from dataclasses import dataclass
from typing import Literal

from hairline.library.conflicts import bin_losses, restore_loss, take_stray_pins
from hairline.library.edits import edit, edits_between, fresh_keys, keys_of
from hairline.library.library import DROP_UNUSED_RESULTS
from hairline.library.links import relink
from hairline.library.lists import PAGE
from hairline.library.places import free_name, named, spot_id_of, structure_id_of
from hairline.library.saving import visit_with_photo
from hairline.storage.database import Store

Table = Literal["structures", "spots", "visits", "surfaces", "conflicts"]


@dataclass(frozen=True)
class Deleted:
    table: Table
    id: int
    title: str


def delete(store: Store, table: Table, row_id: int) -> None:
    row, now = store.live(table, row_id), time.time()
    store.update(table, row_id, deleted_at=now)
    if table == "structures":
        store.rows("UPDATE spots SET deleted_at = ? WHERE deleted_at IS NULL AND structure_id = ?", now, row_id)
    if table == "visits":
        relink(store, row["spot_id"])


def contents(store: Store, most: int = PAGE) -> list[Deleted]:
    """The latest first. The spots that went with their structure are not listed again."""
    rows = store.rows(
        """SELECT 'structures', id, name, deleted_at FROM structures WHERE deleted_at IS NOT NULL
        UNION ALL SELECT 'spots', spots.id, structures.name || '/' || spots.name, spots.deleted_at
            FROM spots JOIN structures ON structure_id = structures.id
            WHERE spots.deleted_at IS NOT NULL AND spots.deleted_at IS NOT structures.deleted_at
        UNION ALL SELECT 'visits', visits.id, name || ', ' || date(taken_at) || ', ' || photo_name, visits.deleted_at
            FROM visits JOIN spots ON spot_id = spots.id WHERE visits.deleted_at IS NOT NULL
        UNION ALL SELECT 'surfaces', id, name || ', ' || date(taken_at), deleted_at FROM surfaces
            WHERE deleted_at IS NOT NULL
        UNION ALL SELECT 'conflicts', id, title, deleted_at FROM conflicts
        ORDER BY 4 DESC LIMIT ?""",
        most,
    )
    return [Deleted(*row[:3]) for row in rows]


def would_displace(store: Store, table: Table, row_id: int) -> bool:
    """Whether restoring this visit would put a newer result of the same photo in the bin."""
    row = store.row("SELECT * FROM visits WHERE id = ? AND deleted_at IS NOT NULL", row_id)
    query = "SELECT 1 FROM visits WHERE spot_id = ? AND deleted_at IS NULL AND substr(photo, 1, 64) = ?"
    return bool(table == "visits" and row and store.row(query, row["spot_id"], row["photo"][:64]))


def restore(store: Store, table: Table, row_id: int) -> None:
    """With the spot and the structure that it needs. A name that has been taken meanwhile gets a number."""
    row = store.row(f"SELECT * FROM {table} WHERE id = ? AND deleted_at IS NOT NULL", row_id)
    if row is None:
        return
    ways = {
        "structures": _restore_structure,
        "spots": _restore_spot,
        "visits": _restore_visit,
        "surfaces": _restore_surface,
        "conflicts": restore_loss,
    }
    ways[table](store, row)


def empty(store: Store) -> None:
    doomed = "deleted_at IS NOT NULL OR spot_id IN (SELECT id FROM spots WHERE deleted_at IS NOT NULL)"
    overviews = """SELECT overview FROM structures WHERE deleted_at NOT NULL AND overview NOT NULL
        UNION SELECT value FROM conflicts WHERE field = 'overview' AND value NOT NULL"""
    for (name,) in store.rows(f"SELECT photo FROM visits WHERE {doomed} UNION {overviews}"):
        store.photos.mark(name)
    store.rows(f"DELETE FROM visits WHERE {doomed}")
    doomed = "deleted_at IS NOT NULL OR structure_id IN (SELECT id FROM structures WHERE deleted_at IS NOT NULL)"
    for (name,) in store.rows(f"SELECT photo FROM surface_photos JOIN surfaces ON id = surface_id WHERE {doomed}"):
        store.photos.mark(name)
    store.rows(f"DELETE FROM surfaces WHERE {doomed}")
    store.rows(DROP_UNUSED_RESULTS)
    store.rows("DELETE FROM tie_points WHERE current_photo NOT IN (SELECT photo FROM visits)")
    for table in ("conflicts", "spots", "structures"):
        store.rows(f"DELETE FROM {table} WHERE deleted_at IS NOT NULL")


def _restore_structure(store: Store, row: sqlite3.Row) -> None:
    name = free_name(row["name"], lambda name: structure_id_of(store, name) is None)
    edit(store, "structures", row["id"], deleted_at=None, **named("structure", name))
    _part_from_copies(store, "structures", "id", row["id"])
    for spot in store.rows(
        "SELECT * FROM spots WHERE structure_id = ? AND deleted_at = ?", row["id"], row["deleted_at"]
    ):
        _restore_spot(store, spot)


def _restore_spot(store: Store, row: sqlite3.Row) -> None:
    restore(store, "structures", row["structure_id"])
    name = free_name(row["name"], lambda name: spot_id_of(store, row["structure_id"], name) in (None, row["id"]))
    edit(store, "spots", row["id"], deleted_at=None, **named("spot", name))
    _part_from_copies(store, "spots", "id", row["id"])
    _part_from_copies(store, "visits", "spot_id", row["id"])
    bin_losses(store, take_stray_pins(store))
    relink(store, row["id"])


def _restore_visit(store: Store, row: sqlite3.Row) -> None:
    """In place of a newer result of its photo, it counts as an edit of that one."""
    restore(store, "spots", row["spot_id"])
    if twin := visit_with_photo(store, row["spot_id"], row["photo"]):
        rival = store.live("visits", twin.id)
        store.update("visits", twin.id, deleted_at=time.time())
        store.update("visits", row["id"], keys=rival["keys"], edits=edits_between("visits", rival, row))
    store.update("visits", row["id"], deleted_at=None)
    _part_from_copies(store, "visits", "id", row["id"])
    relink(store, row["spot_id"])


def _restore_surface(store: Store, row: sqlite3.Row) -> None:
    restore(store, "structures", row["structure_id"])
    store.update("surfaces", row["id"], deleted_at=None)


def _part_from_copies(store: Store, table: Table, column: str, value: int) -> None:
    """An import may have brought the same rows back meanwhile. From now on the restored ones are others."""
    in_live_spot = "AND spot_id IN (SELECT id FROM spots WHERE deleted_at IS NULL)" * (table == "visits")
    copies = f"SELECT 1 FROM {table} WHERE instr(keys, ?) AND id != ? AND deleted_at IS NULL {in_live_spot}"
    for row in store.rows(f"SELECT id, keys FROM {table} WHERE {column} = ? AND deleted_at IS NULL", value):
        if any(store.row(copies, key, row["id"]) for key in keys_of(row)):
            store.update(table, row["id"], keys=fresh_keys())
