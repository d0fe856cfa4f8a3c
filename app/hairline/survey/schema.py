"""A survey's tables, and the migration from each older format."""

import hashlib
import json
from contextlib import suppress

from hairline.inspection.serialiser import MALFORMED, packed, unpacked
from hairline.storage.database import Schema, Store
from hairline.storage.format_1 import corrections_from_1, measures_from_1
from hairline.storage.results import RESULTS

# Keys are JSON, because a file's name can hold bytes that are no text. That of a photo is the stem of its results.
_KEPT_FROM_FORMAT_1 = (
    "CREATE TABLE notes (key TEXT PRIMARY KEY, value TEXT)",
    "CREATE TABLE files (key TEXT, sha256 TEXT, PRIMARY KEY (key, sha256))",
    "CREATE TABLE owners (key TEXT PRIMARY KEY, path TEXT, sha256 TEXT)",
)
# `survey.ledger.Entry` describes the columns.
_NEW_IN_FORMAT_2 = (
    RESULTS,
    """CREATE TABLE entries (
        key TEXT NOT NULL, sha256 TEXT NOT NULL, edits BLOB, is_checked INTEGER NOT NULL DEFAULT 0,
        result_id INTEGER, found_by TEXT, is_applied INTEGER NOT NULL DEFAULT 1,
        graded_by TEXT, graded_as TEXT, summary TEXT, rows TEXT, PRIMARY KEY (sha256, key))""",
    "CREATE INDEX entry_keys ON entries (key)",
)


def _to_format_2(store: Store) -> None:
    """Format 1 kept no probability, and its masks only as the exported files."""
    store.create(_NEW_IN_FORMAT_2)
    for row in store.rows("SELECT * FROM edits"):
        with suppress(*MALFORMED):
            corrections, has_scale_choice, scale = unpacked(row["edits"])
            edits = packed({"corrections": corrections_from_1(corrections), "scales": [scale] * has_scale_choice})
            store.insert("entries", {"key": row["key"], "sha256": row["sha256"], "edits": edits})
    for key, sha256 in store.rows("SELECT key, sha256 FROM owners JOIN miniatures USING (key)"):
        with suppress(*MALFORMED):
            _result_to_format_2(store, key, sha256)
        store.rows("DELETE FROM miniatures WHERE key = ?", key)
    for table in ("edits", "grades", "miniatures"):
        store.rows(f"DROP TABLE {table}")


def _result_to_format_2(store: Store, key: str, sha256: str) -> None:
    """A result whose mask is gone is left out, and its photo is inspected anew as format 1 would have."""

    def exported(suffix: str) -> bytes | None:
        with suppress(OSError):
            content = (store.folder / (name := json.loads(key) + suffix)).read_bytes()
            digest = hashlib.sha256(content).hexdigest()
            if store.row("SELECT 1 FROM files WHERE key = ? AND sha256 = ?", json.dumps(name), digest):
                return content
        return None

    if (mask := exported(".mask.png")) is None:
        return
    (miniature,) = store.rows("SELECT * FROM miniatures WHERE key = ?", key)
    (name, height_px, width_px, camera, taken_at, place), model, values = unpacked(miniature["measures"])
    photo = {"name": name, "width_px": width_px, "height_px": height_px, "taken_at": taken_at, "place": place}
    measures = measures_from_1(values, model, **photo, **camera)
    edits = store.row("SELECT * FROM edits WHERE key = ? AND sha256 = ?", key, sha256)
    # A check may be of another model's cracks. The exported JSON says whether it was of these.
    is_checked = bool(edits and edits["checked_as"]) and json.loads(exported(".json") or "{}").get("checked", True)
    grades = store.row("SELECT summary FROM grades WHERE key = ?", key)
    summary = json.loads(grades["summary"]) if grades else {}
    grade = summary.get("grade") or {}
    store.rows("INSERT OR IGNORE INTO entries (key, sha256) VALUES (?, ?)", key, sha256)
    store.rows(
        """UPDATE entries SET result_id = ?, found_by = ?, is_applied = ?, is_checked = ?, graded_as = ?
        WHERE key = ? AND sha256 = ?""",
        store.insert("results", {"measures": measures, "preview": miniature["preview"], "mask": mask}),
        "model of format 1" if model else "mask of format 1",
        packed(values["corrections"]) == packed(unpacked(edits["edits"])[0] if edits else []),
        is_checked,
        json.dumps([summary["mm_per_px"], grade.get("name"), grade.get("borderline")]) if summary else None,
        key,
        sha256,
    )


SURVEY = Schema(
    name="survey",
    application_id=0,
    tables=_KEPT_FROM_FORMAT_1 + _NEW_IN_FORMAT_2,
    migrations=(_to_format_2,),
    remedy="Choose Check and mend in its menu, or run `hairline inspect` with --mend",
)
