"""Deleting, and undoing it. Nothing leaves the disk until the bin is emptied."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain, count
from typing import Literal

from hairline.library.library import Store
from hairline.library.links import relink
from hairline.library.lists import PAGE
from hairline.library.places import fresh_keys, named, spot_id_of, structure_id_of
from hairline.library.saving import visit_with_photo

Table = Literal["structures", "spots", "visits"]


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
    if table == "visits":
        restore(store, "spots", row["spot_id"])
        if rival := visit_with_photo(store, row["spot_id"], row["photo"]):
            store.update("visits", rival.id, deleted_at=time.time())
        store.update("visits", row_id, deleted_at=None, saved_at=time.time())
        _part_from_copies(store, row["spot_id"])
        relink(store, row["spot_id"])
    elif table == "spots":
        restore(store, "structures", row["structure_id"])
        name = _free_name(row["name"], lambda name: spot_id_of(store, row["structure_id"], name) in (None, row_id))
        store.update("spots", row_id, deleted_at=None, **named("spot", name))
        if name != row["name"]:
            store.update("spots", row_id, keys=fresh_keys())
        _part_from_copies(store, row_id)
        relink(store, row_id)
    else:
        name = _free_name(row["name"], lambda name: structure_id_of(store, name) is None)
        store.update("structures", row_id, deleted_at=None, **named("structure", name))
        if name != row["name"]:
            store.update("structures", row_id, keys=fresh_keys())
        for spot in store.rows(
            "SELECT id FROM spots WHERE structure_id = ? AND deleted_at = ?", row_id, row["deleted_at"]
        ):
            restore(store, "spots", spot["id"])


def empty(store: Store) -> None:
    doomed = "deleted_at IS NOT NULL OR spot_id IN (SELECT id FROM spots WHERE deleted_at IS NOT NULL)"
    overviews = "SELECT overview FROM structures WHERE deleted_at IS NOT NULL AND overview IS NOT NULL"
    for (name,) in store.rows(f"SELECT photo FROM visits WHERE {doomed} UNION {overviews}"):
        store.photos.mark(name)
    store.rows(f"DELETE FROM visits WHERE {doomed}")
    store.rows("DELETE FROM taps WHERE current_photo NOT IN (SELECT photo FROM visits)")
    for table in ("spots", "structures"):
        store.rows(f"DELETE FROM {table} WHERE deleted_at IS NOT NULL")


def _part_from_copies(store: Store, spot_id: int) -> None:
    """An import may have brought the same visits back meanwhile. From now on these are other ones."""
    copies = """SELECT 1 FROM visits AS copy JOIN spots ON copy.spot_id = spots.id WHERE copy.key = visits.key
        AND copy.spot_id != visits.spot_id AND copy.deleted_at IS NULL AND spots.deleted_at IS NULL"""
    if store.rows(
        f"UPDATE visits SET key = hex(randomblob(16)) WHERE spot_id = ? AND EXISTS ({copies}) RETURNING id", spot_id
    ):
        store.update("spots", spot_id, keys=fresh_keys())


def _free_name(name: str, is_free: Callable[[str], bool]) -> str:
    return next(filter(is_free, chain([name], (f"{name[:110]} ({number})" for number in count(2)))))
