"""Merges one library into another, field by field. Importing both ways leaves the two alike."""

import json
import sqlite3
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from typing import Any
from uuid import uuid4

from hairline.core.text import folded
from hairline.library.conflicts import bin_losses, take_stray_pins
from hairline.library.edits import Loss, Row, filled_fields, following, histories_of, keys_of, merged_columns
from hairline.library.links import sum_up
from hairline.library.merging_visits import Merged, VisitMerger
from hairline.library.places import free_name
from hairline.library.surface_rows import merge_surfaces
from hairline.storage.database import Store

_PLACE_FIELDS = ("name", "structure_id")


def merge(source: Store, target: Store, bring_photo: Callable[[str], bool], structure_id: int | None = None) -> Merged:
    """All of the source but its bin, or one structure of it. `bring_photo` says whether the target then has it."""
    live = "SELECT * FROM {} WHERE deleted_at IS NULL AND coalesce(?, {}) = {}"
    structures = source.rows(live.format("structures", "id", "id"), structure_id)
    spots = source.rows(live.format("spots", "structure_id", "structure_id"), structure_id)
    elsewhere = {name for (name,) in source.rows("SELECT name FROM left_behind")}
    losses: list[Loss] = []
    lost_overviews = [
        f"the overview of {row['name']}" for row in structures if row["overview"] and not bring_photo(row["overview"])
    ]
    for (overview,) in target.rows("SELECT overview FROM structures WHERE overview NOT NULL"):
        target.photos.mark(overview)

    structure_ids = _PlaceMerger(target, "structures", elsewhere, losses).merge(list(map(dict, structures)))
    moved_over = [dict(row) | {"structure_id": structure_ids[row["structure_id"]]} for row in spots]
    spot_ids = _PlaceMerger(target, "spots", elsewhere, losses).merge(moved_over)
    losses += take_stray_pins(target)
    merged = VisitMerger(source, target, bring_photo, losses).merge(spot_ids, is_whole_library=structure_id is None)
    # A spot is found by its structure's name too.
    for structure in set(structure_ids.values()):
        for row in target.rows("SELECT id FROM spots WHERE deleted_at IS NULL AND structure_id = ?", structure):
            if row["id"] not in spot_ids.values():
                sum_up(target, row["id"])
    merged.conflicts = bin_losses(target, losses)
    merged.surfaces, lost_of_surfaces = merge_surfaces(source, target, structure_ids, bring_photo)
    merged.lost_photos += lost_overviews + lost_of_surfaces
    return merged


class _PlaceMerger:
    """Merges structures, or spots."""

    def __init__(self, store: Store, table: str, elsewhere: Collection[str], losses: list[Loss]) -> None:
        """`elsewhere` has the keys of the places that the source knows and does not bring."""
        self._store, self._table, self._elsewhere, self._losses = store, table, elsewhere, losses
        self._own = {row["id"]: row for row in store.rows(f"SELECT * FROM {table} WHERE deleted_at IS NULL")}
        self._holders = {key: row["id"] for row in self._own.values() for key in keys_of(row)}

    def merge(self, rows: Sequence[dict[str, Any]]) -> dict[int, int]:
        """Gives the target's id for each of the source's.

        A place is found by its key, though it was renamed or moved. Only two that each side made unaware of the
        other are taken for one by their name.
        """
        known = {*self._elsewhere, *(key for row in rows for key in keys_of(row))}
        namesakes = {_address(row): row["id"] for row in self._own.values() if known.isdisjoint(keys_of(row))}
        ids = {}
        for row in rows:
            by_key = (self._holders[key] for key in keys_of(row) if key in self._holders)
            own_id = next(by_key, namesakes.get(_address(row)))
            ids[row["id"]] = self._update(own_id, row) if own_id else self._insert(row)
        self._settle_names()
        return ids

    def _insert(self, row: Mapping[str, Any]) -> int:
        columns = {name: row[name] for name in ("keys", "edits", *filled_fields(self._table, row))}
        return self._store.insert(self._table, columns | _unsettled())

    def _update(self, own_id: int, row: Mapping[str, Any]) -> int:
        own = self._store.live(self._table, own_id)
        columns, losses = merged_columns(self._table, own, row)
        self._losses += losses
        keys = {*keys_of(own), *(key for key in keys_of(row) if key not in self._holders)}
        if columns.keys() & _PLACE_FIELDS:
            columns |= _unsettled()
        self._store.update(self._table, own_id, keys=json.dumps(sorted(keys)), **columns)
        return own_id

    def _settle_names(self) -> None:
        """Of two places that now have one name, the one that took it later gets a number."""
        rows = self._store.rows(f"SELECT * FROM {self._table} WHERE deleted_at IS NULL")
        holders: dict[tuple[int | None, str], sqlite3.Row] = {}
        latecomers = [row for row in sorted(rows, key=_named_at) if holders.setdefault(_address(row), row) is not row]
        for row in latecomers:
            structure_id, histories = _address(row)[0], histories_of(row)
            name = free_name(row["name"], partial(_is_free, holders, structure_id))
            self._losses.append(Loss(self._table, keys_of(row)[0], "name", row["name"], tuple(histories["name"])))
            histories["name"] = following(histories["name"])
            self._store.update(self._table, row["id"], name=name, edits=json.dumps(histories), **_unsettled())
            holders[structure_id, folded(name)] = self._store.live(self._table, row["id"])
        for (_, name), row in holders.items():
            if row["folded"] != name:
                self._store.update(self._table, row["id"], folded=name)


def _address(row: Row) -> tuple[int | None, str]:
    """What no two places may share."""
    return dict(row).get("structure_id"), folded(row["name"])


def _is_free(taken: Collection[tuple[int | None, str]], structure_id: int | None, name: str) -> bool:
    return (structure_id, folded(name)) not in taken


def _named_at(row: Row) -> tuple[str, list[str]]:
    histories = histories_of(row)
    return max(each for name in _PLACE_FIELDS for each in histories[name]), keys_of(row)


def _unsettled() -> dict[str, str]:
    """Keeps a place out of the way of others until all have their names: two may be swapping theirs."""
    return {"folded": f"\n{uuid4().hex}"}
