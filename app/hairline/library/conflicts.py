"""The values that lost a conflict in an import: named, kept in the bin, and restored from there."""

import json
import sqlite3
import time
from collections.abc import Iterable
from typing import Any

from hairline.core.errors import HairlineError
from hairline.library import lists
from hairline.library.edits import Loss, columns_for, edit, histories_of, keys_of, value_of
from hairline.library.links import forget_comparisons, relink
from hairline.library.places import named
from hairline.library.saving import move_visit
from hairline.storage.database import Store

_NOTE_LETTERS = 60


def bin_losses(store: Store, losses: Iterable[Loss]) -> list[str]:
    """Gives the titles of those that were not there yet. A losing result is in the bin as a visit already."""
    titles = []
    for loss in losses:
        title = _title(store, loss)
        columns = loss.table, loss.key, loss.field, loss.value, json.dumps(loss.stamps), title, time.time()
        query = "INSERT OR IGNORE INTO conflicts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?) RETURNING id"
        if loss.field == "result" or store.rows(query, *columns):
            titles.append(title)
    return titles


def take_stray_pins(store: Store) -> list[Loss]:
    """Removes each pin that was set on another overview than its spot has now."""
    rows = store.rows(
        """SELECT spots.* FROM spots JOIN structures ON structure_id = structures.id
        WHERE spots.deleted_at IS NULL AND pin NOT NULL AND json_extract(pin, '$[2]') IS NOT overview"""
    )
    for row in rows:
        store.update("spots", row["id"], pin=None)
    return [Loss("spots", keys_of(row)[0], "pin", row["pin"], tuple(histories_of(row)["pin"])) for row in rows]


def restore_loss(store: Store, conflict: sqlite3.Row) -> None:
    """As a new edit, so that it holds on the other side too. The value that it replaces takes its place in the bin."""
    table, name, value = conflict["table_name"], conflict["field"], conflict["value"]
    row = _row(store, table, conflict["key"])
    histories = histories_of(row)
    replaced = Loss(table, conflict["key"], name, value_of(table, row, name), tuple(histories[name]))
    histories[name] = sorted({*histories[name], *json.loads(conflict["stamps"])})
    store.update(table, row["id"], edits=json.dumps(histories))
    store.rows("DELETE FROM conflicts WHERE id = ?", conflict["id"])
    if value == replaced.value:
        return
    if name == "spot_id":
        move_visit(store, row["id"], value)
    else:
        _set(store, table, row, name, value)
    strays = take_stray_pins(store)
    if name == "pin" and strays:
        raise HairlineError("that pin was set on another overview; restore the overview first")
    bin_losses(store, [replaced] * (replaced.value is not None) + strays)


def _set(store: Store, table: str, row: sqlite3.Row, name: str, value: Any) -> None:
    if name == "structure_id":
        store.live("structures", value)
    try:
        edit(store, table, row["id"], **(named(table, value) if name == "name" else columns_for(row, {name: value})))
    except sqlite3.IntegrityError as error:
        raise HairlineError("another has that name there now; rename it first") from error
    if table == "tie_points":
        spot_ids = forget_comparisons(store, row["past_photo"], row["current_photo"])
    elif table == "structures":
        spot_ids = {spot.id for spot in lists.spots(store, structure_id=row["id"], count=-1)}
    else:
        spot_ids = {row["id" if table == "spots" else "spot_id"]}
    for spot_id in spot_ids:
        relink(store, spot_id)


def _row(store: Store, table: str, key: str) -> sqlite3.Row:
    in_live_spot = "AND spot_id IN (SELECT id FROM spots WHERE deleted_at IS NULL)" * (table == "visits")
    if row := store.row(f"SELECT * FROM {table} WHERE instr(keys, ?) AND deleted_at IS NULL {in_live_spot}", key):
        return row
    raise HairlineError("what it belongs to has been deleted; restore that first")


def _title(store: Store, loss: Loss) -> str:
    """Such as "Mill bridge/Pier 2, 2026-06-01: the temperature 4 °C"."""
    return f"{_owner_words(store, loss.table, _row(store, loss.table, loss.key))}: {_value_words(store, loss)}"


def _owner_words(store: Store, table: str, row: sqlite3.Row) -> str:
    if table == "structures":
        return row["name"]
    if table == "spots":
        return lists.spot(store, row["id"]).title
    visit = row if table == "visits" else lists.visit_row_of_photo(store, row["current_photo"], None)
    return f"{lists.spot(store, visit['spot_id']).title}, {visit['taken_at'][:10]}" if visit else "Two photos"


def _value_words(store: Store, loss: Loss) -> str:
    value = loss.value
    match loss.field:
        case "structure_id" | "spot_id":
            (place,) = store.rows(f"SELECT name FROM {loss.field.removesuffix('_id')}s WHERE id = ?", value)
            return f"its place under '{place['name']}'"
        case "name" | "element" | "face" | "notes":
            return f"the {loss.field} '{value[:_NOTE_LETTERS]}'" if value else f"no {loss.field}"
        case "overview" | "pin" | "result":
            return f"another {loss.field}" if value else f"no {loss.field}"
        case "job":
            return "other job details"
        case "gauges":
            return "other drawn gauges"
        case "points":
            return "other tie points"
        case "taken_at":
            return f"the date {value[:16].replace('T', ' ')}"
        case "temperature_c":
            return "no temperature" if value is None else f"the temperature {value:g} °C"
        case "gauge_mm":
            return "no gauge reading" if value is None else f"the gauge reading {value:g} mm"
        case "is_checked":
            return "checked" if value else "not checked"
    return f"{'the' if value else 'no'} {loss.field}"
