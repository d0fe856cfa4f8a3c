"""Brings a library, or an export, from each older format to the next."""

import hashlib
import json
import sqlite3
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from hairline.core.errors import HairlineError
from hairline.grading.schemes import DEFAULT_SCHEME, SCHEMES, own_scheme, scheme_values
from hairline.inspection.serialiser import MALFORMED, unpacked
from hairline.library import lists
from hairline.library.edits import filled_fields, stamp
from hairline.library.schema import FORMAT_2, NEW_IN_FORMAT_3, NEW_IN_FORMAT_4
from hairline.storage.database import Store
from hairline.storage.format_1 import detection_from_1, measures_from_1, size_of_picture

_TABLES_OF_FORMAT_1 = ("structures", "spots", "visits", "results", "comparisons", "taps")


def to_format_2(store: Store) -> None:
    """Format 1 had one time of change for a whole row, so each of its fields gets one edit of that time."""
    for (index,) in store.rows("SELECT name FROM sqlite_master WHERE type = 'index' AND sql NOT NULL"):
        store.rows(f'DROP INDEX "{index}"')
    for table in _TABLES_OF_FORMAT_1:
        store.rows(f"ALTER TABLE {table} RENAME TO old_{table}")
    store.create(FORMAT_2)
    for row in store.rows("SELECT * FROM old_structures"):
        _insert(store, "structures", row, row["keys"], {}, overview=row["overview_at"])
    for row in store.rows("SELECT *, (SELECT overview FROM structures WHERE id = structure_id) FROM old_spots"):
        pin = None if row["pin_x"] is None else json.dumps([row["pin_x"], row["pin_y"], row[-1]])
        _insert(store, "spots", row, row["keys"], {"pin": pin})
    _visits_to_format_2(store)
    for spot in lists.spots(store, count=-1):
        store.update("spots", spot.id, is_over=bool(spot.grade_over_limit))
    for row in store.rows("SELECT * FROM old_taps"):
        _insert(store, "tie_points", row, json.dumps([f"{row['past_photo']} {row['current_photo']}"]), {})
    store.rows(
        """INSERT INTO comparisons SELECT current_id, past_id,
        json_set(outcome, '$.method', 1, '$.has_suspected', json('false'))
        FROM old_comparisons WHERE json_valid(outcome)"""
    )
    for table in _TABLES_OF_FORMAT_1:
        store.rows(f"DROP TABLE old_{table}")


def to_format_3(store: Store) -> None:
    store.create(NEW_IN_FORMAT_3)


def to_format_4(store: Store) -> None:
    store.create(NEW_IN_FORMAT_4)


def _visits_to_format_2(store: Store) -> None:
    latest: dict[tuple[int, str], float] = {}
    for row in store.rows("SELECT * FROM old_visits ORDER BY id"):
        # Visits of one date were in the order of their ids, and are now in that of their saving.
        saved_at = latest[row["spot_id"], row["taken_at"]] = max(
            row["saved_at"], latest.get((row["spot_id"], row["taken_at"]), 0)
        )
        columns = {"saved_at": saved_at, "result": "", "result_id": 0, "scheme": _scheme_text(None)}
        # One that cannot be read is left without a result, for `library.mending` to find.
        with suppress(HairlineError, *MALFORMED):
            columns |= _result_to_format_2(store, row)
        _insert(store, "visits", row, json.dumps([row["key"]]), columns, result=row["saved_at"])
        store.rows("DELETE FROM old_results WHERE visit_id = ?", row["id"])


def _result_to_format_2(store: Store, visit: sqlite3.Row) -> dict[str, Any]:
    (old,) = store.rows("SELECT * FROM old_results WHERE visit_id = ?", visit["id"])
    values, scheme = unpacked(old["measures"]), _scheme_text(unpacked(old["record"])["scheme"])
    place = None if visit["latitude"] is None else [visit["latitude"], visit["longitude"]]
    photo = {"name": visit["photo_name"], "place": place, **size_of_picture(old["mask"])}
    columns = {
        "measures": measures_from_1(values, visit["model"], **photo),
        "preview": old["thumbnail"],
        "detection": detection_from_1(values),
        **{name: old[name] for name in ("mask", "detected", "probability")},
    }
    return {
        "result": hashlib.sha256(old["measures"]).hexdigest(),
        "result_id": store.insert("results", columns),
        "scheme": scheme,
        "traces": old["traces"],
    }


def _scheme_text(exported: Mapping[str, Any] | None) -> str:
    """Format 1 kept a scheme only as the exported JSON names it, and none for a photo without a scale."""
    if exported is None:
        return json.dumps(scheme_values(SCHEMES[DEFAULT_SCHEME]))
    named = (scheme for scheme in SCHEMES.values() if scheme.title == exported["title"])
    return json.dumps(scheme_values(next(named, own_scheme(exported["limits_mm"][0]))))


def _insert(store: Store, table: str, old: sqlite3.Row, keys: str, new: Mapping[str, Any], **times: float) -> None:
    """Copies the columns that the table still has. `times` are of the fields that had a time of their own."""
    names = {name for (name,) in store.rows("SELECT name FROM pragma_table_info(?)", table)}
    columns = {name: value for name, value in dict(old).items() if name in names} | dict(new)
    values = filled_fields(table, columns)
    if table == "visits" and old["changed_at"] > old["saved_at"]:
        # A check may have been taken away, and then must not come back from an older backup.
        values.setdefault("is_checked", 0)
    # Two libraries that had the same value from the same time get the same stamp, and so know it for one edit.
    edits = {
        name: [stamp(times.get(name, old["changed_at"]), hashlib.sha256(repr(value).encode()).hexdigest())]
        for name, value in values.items()
    }
    store.insert(table, columns | {"keys": keys, "edits": json.dumps(edits)})
