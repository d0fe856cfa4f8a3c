"""The library's surfaces as rows: listing, merging and mending them. None of that needs them in their plane."""

import sqlite3
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby

from hairline.change.comparison import Comparison, comparison_from
from hairline.core.text import folded
from hairline.inspection.serialiser import can_be_unpacked, unpacked
from hairline.storage.database import Store
from hairline.storage.results import StoredInspection, is_readable

_COPIED = ("key", "name", "folded", "photos", "taken_at", "saved_at", "plane", "changes")


@dataclass(frozen=True)
class SavedSurface:
    id: int
    key: str
    structure_id: int
    name: str
    taken_at: datetime
    past_id: int | None  # the last survey of it before this one
    comparison: Comparison | None  # with that one; None also while they have not been compared


def surfaces_of(store: Store, structure_id: int) -> list[SavedSurface]:
    """By name, and the latest survey of each first."""
    query = """SELECT * FROM surfaces WHERE deleted_at IS NULL AND structure_id = ?
        ORDER BY folded, taken_at DESC, saved_at DESC"""
    rows, found = store.rows(query, structure_id), []
    for place, row in enumerate(rows):
        earlier = (each for each in rows[place:] if each["folded"] == row["folded"] and each["photos"] != row["photos"])
        past, changes = next(earlier, None), row["changes"] and unpacked(row["changes"])
        comparison = (
            comparison_from(changes["comparison"]) if past and changes and changes["past"] == past["key"] else None
        )
        taken_at = datetime.fromisoformat(row["taken_at"])
        found.append(
            SavedSurface(
                row["id"], row["key"], structure_id, row["name"], taken_at, past["id"] if past else None, comparison
            )
        )
    return found


def latest_surfaces(store: Store, structure_id: int) -> list[SavedSurface]:
    """The last survey of each."""
    return [next(own) for _, own in groupby(surfaces_of(store, structure_id), lambda each: folded(each.name))]


def saved_surface(store: Store, surface_id: int) -> SavedSurface:
    structure_id = store.live("structures", store.live("surfaces", surface_id)["structure_id"])["id"]
    return next(each for each in surfaces_of(store, structure_id) if each.id == surface_id)


def photo_rows(store: Store, surface_id: int) -> list[sqlite3.Row]:
    return store.rows("SELECT * FROM surface_photos WHERE surface_id = ? ORDER BY place", surface_id)


def merge_surfaces(
    source: Store, target: Store, structure_ids: Mapping[int, int], bring_photo: Callable[[str], bool]
) -> tuple[int, list[str]]:
    """Gives how many were added, and which lack a photo. `structure_ids` has the target's for each of the source's."""
    added, lost = 0, []
    for row in source.rows("SELECT * FROM surfaces WHERE deleted_at IS NULL"):
        if (structure_id := structure_ids.get(row["structure_id"])) is None:
            continue
        photos = photo_rows(source, row["id"])
        brought = [bring_photo(each["photo"]) for each in photos]
        lost += [f"a photo of {row['name']}"] * (not all(brought))
        query = "SELECT 1 FROM surfaces WHERE deleted_at IS NULL AND structure_id = ? AND folded = ? AND key = ?"
        if target.row(query, structure_id, row["folded"], row["key"]):
            continue
        surface_id = target.insert("surfaces", {name: row[name] for name in _COPIED} | {"structure_id": structure_id})
        for each in photos:
            stored = StoredInspection.read(source, each["result_id"])
            stored.check()
            target.insert("surface_photos", dict(each) | {"surface_id": surface_id, "result_id": stored.write(target)})
        added += 1
    return added, lost


def is_whole(store: Store, row: sqlite3.Row) -> bool:
    photos = photo_rows(store, row["id"])
    has_all = can_be_unpacked(row["plane"]) and len(photos) == len(unpacked(row["plane"])["photos"])
    return has_all and all(is_readable(store, each["result_id"]) for each in photos)


def drop_surfaces(store: Store, damaged: Sequence[sqlite3.Row]) -> None:
    """And whatever else of surfaces cannot be read. Their photos stay in the library."""
    for row in damaged:
        store.rows("DELETE FROM surfaces WHERE id = ?", row["id"])
    store.rows("DELETE FROM surface_photos WHERE surface_id NOT IN (SELECT id FROM surfaces)")
    for row in store.rows("SELECT id, changes FROM surfaces"):
        if not can_be_unpacked(row["changes"]):
            store.update("surfaces", row["id"], changes=None)
