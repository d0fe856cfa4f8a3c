"""The library's tables. A change here needs a new FORMAT, and a tested migration from each older one."""

FORMAT = 1
APPLICATION_ID = 0x48414952  # "HAIR"

# A key names a row in every library that it travels to; one that was merged with a namesake has several, as JSON.
# A visit's result dates from `saved_at`, and its remarks from `changed_at`.
# A deleted row keeps its data and gets a `deleted_at`.
TABLES = (
    """CREATE TABLE structures (
        id INTEGER PRIMARY KEY AUTOINCREMENT, keys TEXT NOT NULL, name TEXT NOT NULL, folded TEXT NOT NULL,
        overview TEXT, overview_at REAL NOT NULL DEFAULT 0, changed_at REAL NOT NULL, deleted_at REAL)""",
    "CREATE UNIQUE INDEX structure_names ON structures (folded) WHERE deleted_at IS NULL",
    # The columns from `visits` on sum up the spot's visits, so that lists never read those.
    """CREATE TABLE spots (
        id INTEGER PRIMARY KEY AUTOINCREMENT, keys TEXT NOT NULL,
        structure_id INTEGER NOT NULL REFERENCES structures,
        name TEXT NOT NULL, folded TEXT NOT NULL, element TEXT NOT NULL DEFAULT '', face TEXT NOT NULL DEFAULT '',
        pin_x REAL, pin_y REAL, changed_at REAL NOT NULL, deleted_at REAL,
        visits INTEGER NOT NULL DEFAULT 0, last_taken_at TEXT, verdict TEXT, is_active INTEGER NOT NULL DEFAULT 0,
        widest_mm REAL, words TEXT NOT NULL DEFAULT '')""",
    "CREATE UNIQUE INDEX spot_names ON spots (structure_id, folded) WHERE deleted_at IS NULL",
    "CREATE INDEX spot_urgency ON spots (is_active DESC, widest_mm DESC, folded) WHERE deleted_at IS NULL",
    """CREATE TABLE visits (
        id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL, spot_id INTEGER NOT NULL REFERENCES spots,
        photo TEXT NOT NULL, photo_name TEXT NOT NULL, model TEXT, mm_per_px REAL, sizes TEXT NOT NULL,
        taken_at TEXT NOT NULL, latitude REAL, longitude REAL, notes TEXT NOT NULL, temperature_c REAL, gauge_mm REAL,
        tags TEXT NOT NULL, is_checked INTEGER NOT NULL, changed_at REAL NOT NULL, deleted_at REAL,
        saved_at REAL NOT NULL, names TEXT, past_id INTEGER, first_id INTEGER)""",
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
        outcome TEXT NOT NULL, PRIMARY KEY (current_id, past_id))""",
    "CREATE INDEX comparison_pasts ON comparisons (past_id)",
    """CREATE TABLE taps (
        current_photo TEXT NOT NULL, past_photo TEXT NOT NULL, points TEXT NOT NULL, changed_at REAL NOT NULL,
        PRIMARY KEY (current_photo, past_photo))""",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT}",
)
