"""Gives a stand-in to the rows whose structure or spot was lost from a damaged database."""

import json
import sqlite3
from collections.abc import Sequence

from hairline.core.text import folded
from hairline.library.edits import histories_of, insert, keys_of
from hairline.library.places import ensure_structure, free_name, named
from hairline.storage.database import Store

RECOVERED = "Recovered photos"
_CHILDREN = {"structure": "spots", "spot": "visits"}


def adopt_orphans(store: Store, backup: Store | None) -> list[str]:
    """Gives the stand-ins' names. One for a place that the backup knows takes its keys, and so is merged with it."""
    names = []
    for kind, children in _CHILDREN.items():
        lost = f"SELECT DISTINCT {kind}_id FROM {children} WHERE {kind}_id NOT IN (SELECT id FROM {kind}s)"
        for (lost_id,) in store.rows(lost):
            orphans = store.rows(f"SELECT * FROM {children} WHERE {kind}_id = ?", lost_id)
            name = _stand_in_name(store, kind)
            columns: dict[str, object] = {"id": lost_id, **named(kind, name)}
            if kind == "spot":
                columns["structure_id"] = ensure_structure(store, RECOVERED)
            else:
                columns["overview"] = next((json.loads(row["pin"])[2] for row in orphans if row["pin"]), None)
            if backup and (keys := _keys_in(backup, store, kind, orphans)):
                store.insert(f"{kind}s", columns | {"keys": keys, "edits": "{}"})
                continue
            insert(store, f"{kind}s", **columns)
            names.append(name)
            for row in orphans:
                # Being here is nobody's edit, so that any other library's place for it holds.
                histories = histories_of(row)
                histories.pop(f"{kind}_id", None)
                store.update(children, row["id"], edits=json.dumps(histories))
    for column in ("visit_id", "drawn_on_id"):
        store.rows(f"DELETE FROM readings WHERE {column} NOT IN (SELECT id FROM visits)")
    for column in ("past_id", "current_id"):
        store.rows(f"DELETE FROM comparisons WHERE {column} NOT IN (SELECT id FROM visits)")
    for (surface_id,) in store.rows("SELECT id FROM surfaces WHERE structure_id NOT IN (SELECT id FROM structures)"):
        store.update("surfaces", surface_id, structure_id=ensure_structure(store, RECOVERED))
    used = "SELECT structure_id FROM spots UNION SELECT structure_id FROM surfaces"
    store.rows(f"DELETE FROM structures WHERE name = ? AND id NOT IN ({used})", RECOVERED)
    return names


def _stand_in_name(store: Store, kind: str) -> str:
    query = f"SELECT 1 FROM {kind}s WHERE folded = ?"
    return free_name(f"Recovered {kind}", lambda name: not store.row(query, folded(name)))


def _keys_in(backup: Store, store: Store, kind: str, orphans: Sequence[sqlite3.Row]) -> str | None:
    """Of the place where the backup has one of these, unless that is still there: then it was moved since."""
    query = f"""SELECT place.keys FROM {_CHILDREN[kind]} AS child JOIN {kind}s AS place ON place.id = {kind}_id
        WHERE instr(child.keys, ?)"""
    for key in (key for row in orphans for key in keys_of(row)):
        for place in backup.rows(query, key):
            if not any(store.row(f"SELECT 1 FROM {kind}s WHERE instr(keys, ?)", each) for each in keys_of(place)):
                return place["keys"]
    return None
