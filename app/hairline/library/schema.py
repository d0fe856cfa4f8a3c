"""The library's tables. A change needs a new format, and a tested migration to it in `library.migrations`."""

from hairline.storage.results import RESULTS

# `keys` names a row in every library that it travels to; one that was merged with its like has several, as JSON.
# `edits` has the history of each field, as `library.edits` describes. A row in the bin has a `deleted_at`.
_SHARED = "id INTEGER PRIMARY KEY AUTOINCREMENT, keys TEXT NOT NULL, edits TEXT NOT NULL, deleted_at REAL"

FORMAT_2 = (
    RESULTS,
    f"CREATE TABLE structures ({_SHARED}, name TEXT NOT NULL, folded TEXT NOT NULL, overview TEXT)",
    "CREATE UNIQUE INDEX structure_names ON structures (folded) WHERE deleted_at IS NULL",
    # A pin is x, y and the overview that it is on. The columns from `visits` on sum up the spot's visits for lists.
    f"""CREATE TABLE spots (
        {_SHARED}, structure_id INTEGER NOT NULL REFERENCES structures, name TEXT NOT NULL, folded TEXT NOT NULL,
        element TEXT NOT NULL DEFAULT '', face TEXT NOT NULL DEFAULT '', pin TEXT,
        visits INTEGER NOT NULL DEFAULT 0, last_taken_at TEXT, verdict TEXT, is_active INTEGER NOT NULL DEFAULT 0,
        is_over INTEGER NOT NULL DEFAULT 0, widest_mm REAL,
        suspected INTEGER NOT NULL DEFAULT 0, words TEXT NOT NULL DEFAULT '')""",
    "CREATE UNIQUE INDEX spot_names ON spots (structure_id, folded) WHERE deleted_at IS NULL",
    """CREATE INDEX spot_urgency ON spots (is_active DESC, is_over DESC, widest_mm DESC, folded)
        WHERE deleted_at IS NULL""",
    # `result` is a digest of the result and its scheme. The columns from `names` on follow from the spot's visits.
    f"""CREATE TABLE visits (
        {_SHARED}, spot_id INTEGER NOT NULL REFERENCES spots, photo TEXT NOT NULL, photo_name TEXT NOT NULL,
        result TEXT NOT NULL, result_id INTEGER NOT NULL, scheme TEXT NOT NULL, mm_per_px REAL, saved_at REAL NOT NULL,
        taken_at TEXT NOT NULL, notes TEXT NOT NULL, temperature_c REAL, gauge_mm REAL, tags TEXT NOT NULL,
        is_checked INTEGER NOT NULL, gauges TEXT NOT NULL DEFAULT '[]',
        names TEXT, past_id INTEGER, first_id INTEGER, traces BLOB)""",
    "CREATE INDEX visit_order ON visits (spot_id, taken_at, saved_at, id)",
    "CREATE INDEX visit_photos ON visits (photo)",
    "CREATE INDEX visits_deleted ON visits (deleted_at) WHERE deleted_at IS NOT NULL",
    """CREATE TABLE comparisons (
        current_id INTEGER NOT NULL REFERENCES visits ON DELETE CASCADE,
        past_id INTEGER NOT NULL REFERENCES visits ON DELETE CASCADE,
        comparison TEXT NOT NULL, PRIMARY KEY (current_id, past_id))""",
    "CREATE INDEX comparison_pasts ON comparisons (past_id)",
    # What a gauge that is drawn on one visit's photo reads from another visit to that one; null where it cannot.
    """CREATE TABLE readings (
        visit_id INTEGER NOT NULL REFERENCES visits ON DELETE CASCADE,
        drawn_on_id INTEGER NOT NULL REFERENCES visits ON DELETE CASCADE,
        gauge TEXT NOT NULL, reading TEXT NOT NULL, PRIMARY KEY (visit_id, drawn_on_id, gauge))""",
    "CREATE INDEX reading_gauges ON readings (drawn_on_id)",
    f"""CREATE TABLE tie_points (
        {_SHARED}, current_photo TEXT NOT NULL, past_photo TEXT NOT NULL, points TEXT NOT NULL,
        UNIQUE (current_photo, past_photo))""",
    # The values that lost a conflict in an import. They are in the bin.
    """CREATE TABLE conflicts (
        id INTEGER PRIMARY KEY AUTOINCREMENT, table_name TEXT NOT NULL, key TEXT NOT NULL, field TEXT NOT NULL,
        value, stamps TEXT NOT NULL, title TEXT NOT NULL, deleted_at REAL NOT NULL, UNIQUE (field, stamps))""",
    # Only in an export: the keys of the places that are not in it, and the photos that were lost.
    "CREATE TABLE left_behind (name TEXT PRIMARY KEY)",
)

# A surface of a survey, as it was saved. It is never edited, so `key`, a digest of all of it, names it in any library.
# `photos` is a digest of its photos alone. `changes` are those since the surface whose key they name.
NEW_IN_FORMAT_3 = (
    """CREATE TABLE surfaces (
        id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL, structure_id INTEGER NOT NULL REFERENCES structures,
        name TEXT NOT NULL, folded TEXT NOT NULL, photos TEXT NOT NULL, taken_at TEXT NOT NULL, saved_at REAL NOT NULL,
        deleted_at REAL, plane BLOB NOT NULL, changes BLOB)""",
    """CREATE TABLE surface_photos (
        surface_id INTEGER NOT NULL REFERENCES surfaces ON DELETE CASCADE, place INTEGER NOT NULL,
        photo TEXT NOT NULL, result_id INTEGER NOT NULL, PRIMARY KEY (surface_id, place))""",
    "CREATE INDEX surface_photo_files ON surface_photos (photo)",
)

# The details of the job that a structure's report is for, as JSON.
NEW_IN_FORMAT_4 = ("ALTER TABLE structures ADD COLUMN job TEXT",)
