"""The library's tables. A change here needs a new FORMAT, and a tested migration from each older one."""

FORMAT = 1
APPLICATION_ID = 0x48414952  # "HAIR"

# `key` names a row in every library that it travels to. A deleted row keeps its data and gets a `deleted_at`.
TABLES = (
    """CREATE TABLE structures (
        id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL, name TEXT NOT NULL, folded TEXT NOT NULL,
        overview TEXT, changed_at REAL NOT NULL, deleted_at REAL)""",
    "CREATE UNIQUE INDEX structure_names ON structures (folded) WHERE deleted_at IS NULL",
    # The columns from `visits` on sum up the spot's visits, so that lists never read those.
    """CREATE TABLE spots (
        id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL, structure_id INTEGER NOT NULL REFERENCES structures,
        name TEXT NOT NULL, folded TEXT NOT NULL, element TEXT NOT NULL DEFAULT '', face TEXT NOT NULL DEFAULT '',
        pin_x REAL, pin_y REAL, changed_at REAL NOT NULL, deleted_at REAL,
        visits INTEGER NOT NULL DEFAULT 0, last_taken_at TEXT, verdict TEXT, is_active INTEGER NOT NULL DEFAULT 0,
        widest_mm REAL, words TEXT NOT NULL DEFAULT '')""",
    "CREATE UNIQUE INDEX spot_names ON spots (structure_id, folded) WHERE deleted_at IS NULL",
    "CREATE INDEX spot_urgency ON spots (is_active DESC, widest_mm DESC, folded) WHERE deleted_at IS NULL",
    "CREATE INDEX spot_keys ON spots (key)",
    """CREATE TABLE visits (
        id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL, spot_id INTEGER NOT NULL REFERENCES spots,
        photo TEXT NOT NULL, photo_name TEXT NOT NULL, model TEXT, mm_per_px REAL, sizes TEXT NOT NULL,
        taken_at TEXT NOT NULL, latitude REAL, longitude REAL, notes TEXT NOT NULL, temperature_c REAL, gauge_mm REAL,
        tags TEXT NOT NULL, is_checked INTEGER NOT NULL, changed_at REAL NOT NULL, deleted_at REAL,
        names TEXT, past_id INTEGER)""",
    "CREATE INDEX visit_order ON visits (spot_id, taken_at, id)",
    "CREATE INDEX visit_photos ON visits (photo)",
    "CREATE INDEX visit_keys ON visits (key)",
    "CREATE INDEX visits_deleted ON visits (deleted_at) WHERE deleted_at IS NOT NULL",
    """CREATE TABLE results (
        visit_id INTEGER PRIMARY KEY REFERENCES visits ON DELETE CASCADE, thumbnail BLOB NOT NULL, traces BLOB,
        record BLOB NOT NULL, measures BLOB NOT NULL, mask BLOB NOT NULL, detected BLOB NOT NULL,
        probability BLOB NOT NULL)""",
    """CREATE TABLE comparisons (
        current_id INTEGER NOT NULL REFERENCES visits ON DELETE CASCADE,
        past_id INTEGER NOT NULL REFERENCES visits ON DELETE CASCADE,
        outcome TEXT NOT NULL, taps TEXT, PRIMARY KEY (current_id, past_id))""",
    "CREATE INDEX comparison_pasts ON comparisons (past_id)",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT}",
)
