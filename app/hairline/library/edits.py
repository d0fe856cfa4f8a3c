"""Changes rows field by field, and keeps each field's history, so that two libraries can be merged.

A row's `edits` has, for each field that was ever set, the stamps of the edits that led to its value, oldest first.
Where one side's last stamp is in the other's history, the other has seen that value and gone on from it. Where
neither is, both changed the field unaware of each other: that is a conflict, and the later edit wins.
"""

import json
import sqlite3
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from hairline.storage.database import Store

Row = Mapping[str, Any] | sqlite3.Row

# By table, each field with its value while nobody has set it. Each tag of a visit is a field too.
_FIELDS: dict[str, dict[str, object]] = {
    "structures": {"name": None, "overview": None, "job": None},
    "spots": {"name": None, "structure_id": None, "element": "", "face": "", "pin": None},
    "visits": {
        "spot_id": None,
        "result": None,
        "taken_at": None,
        "notes": "",
        "temperature_c": None,
        "gauge_mm": None,
        "is_checked": 0,
        "gauges": "[]",
    },
    "tie_points": {"points": None},
}
TAG = "tag "
_TICK_SECONDS = 1e-5


@dataclass(frozen=True)
class Loss:
    """A value that lost a conflict."""

    table: str
    key: str  # one of its row's
    field: str
    value: Any
    stamps: tuple[str, ...]


def stamp(seconds: float, mark: str) -> str:
    """Stamps sort by their time. `mark` tells apart two of one time."""
    return f"{seconds:017.6f} {mark[:8]}"


def following(stamps: Sequence[str]) -> list[str]:
    """The history of a value that a merge has made. Both sides of the merge make the same."""
    return [*stamps, f"{stamps[-1]}+"]


def keys_of(row: Row) -> list[str]:
    return json.loads(row["keys"])


def fresh_keys() -> str:
    return json.dumps([uuid4().hex])


def histories_of(row: Row) -> defaultdict[str, list[str]]:
    return defaultdict(list, json.loads(row["edits"]))


def filled_fields(table: str, row: Row) -> dict[str, Any]:
    """The fields of these columns that are not as nobody had set them."""
    columns = dict(row)
    filled = {name: columns[name] for name, empty in _FIELDS[table].items() if columns.get(name, empty) != empty}
    return filled | {TAG + tag: 1 for tag in json.loads(columns.get("tags", "[]"))}


def value_of(table: str, row: Row, name: str) -> Any:
    return filled_fields(table, row).get(name, _FIELDS[table].get(name, 0))


def columns_for(row: Row, values: Mapping[str, Any]) -> dict[str, Any]:
    """What to write so that the row has these values of its fields."""
    columns = {name: value for name, value in values.items() if not name.startswith(TAG)}
    if changed := {name.removeprefix(TAG): is_on for name, is_on in values.items() if name.startswith(TAG)}:
        tags = dict.fromkeys(json.loads(row["tags"]), 1) | changed
        columns["tags"] = json.dumps(sorted(tag for tag, is_on in tags.items() if is_on))
    return columns


def edits_between(table: str, before: Row | None, after: Row) -> str:
    """The `edits` of a row that has come from `before`, or is new: each field that differs gets a stamp."""
    old, new = filled_fields(table, before or {}), filled_fields(table, after)
    histories = histories_of(before or {"edits": "{}"})
    for name in old.keys() | new.keys():
        if old.get(name) != new.get(name):
            # Later than all that it follows, whatever this device's clock says.
            earliest = max((float(each.split()[0]) + _TICK_SECONDS for each in histories[name]), default=0)
            histories[name].append(stamp(max(time.time(), earliest), uuid4().hex))
    return json.dumps(histories)


def insert(store: Store, table: str, **columns: Any) -> int:
    return store.insert(table, {"keys": fresh_keys(), "edits": edits_between(table, None, columns), **columns})


def edit(store: Store, table: str, row_id: int, **columns: Any) -> None:
    (before,) = store.rows(f"SELECT * FROM {table} WHERE id = ?", row_id)
    store.update(table, row_id, edits=edits_between(table, before, dict(before) | columns), **columns)


def merged_columns(table: str, own: Row, theirs: Row) -> tuple[dict[str, Any], list[Loss]]:
    """The columns of `own` that change, with its `edits`, and what has lost. Swapped rows give the same values."""
    own_histories, their_histories = histories_of(own), histories_of(theirs)
    values, histories, losses = {}, {}, []
    for name in sorted(own_histories.keys() | their_histories.keys()):
        own_value = value_of(table, own, name)
        sides = (own_histories[name], own_value), (their_histories[name], value_of(table, theirs, name))
        (earlier_stamps, earlier), (stamps, value) = sorted(sides, key=lambda side: side[0][-1:])
        both = sorted({*earlier_stamps, *stamps})
        is_conflict = bool(earlier_stamps) and earlier_stamps[-1] not in stamps
        if earlier == value:
            stamps = both
        elif is_conflict and name == "notes" and earlier and value:
            stamps, value = following(both), _joined(earlier, value)
        elif is_conflict:
            losses.append(Loss(table, keys_of(own)[0], name, earlier, tuple(earlier_stamps)))
        histories[name] = stamps
        if value != own_value:
            values[name] = value
    return columns_for(own, values) | {"edits": json.dumps(histories)}, losses


def _joined(earlier: str, later: str) -> str:
    """Both notes are kept, unless one has all of the other's lines, or the later goes on from the earlier."""
    earlier_lines, later_lines = set(earlier.splitlines()), set(later.splitlines())
    if earlier_lines <= later_lines or later.startswith(earlier):
        return later
    return earlier if later_lines <= earlier_lines else f"{earlier}\n{later}"
