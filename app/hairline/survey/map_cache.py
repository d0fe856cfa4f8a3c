"""What mapping has worked out already, so that it goes on after a kill. Any of it can be worked out again."""

import hashlib
import json
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import Any

from hairline.core.errors import DamagedError
from hairline.inspection.serialiser import MALFORMED, packed, unpacked
from hairline.storage.database import Database, Schema

MAP_CACHE = ".hairline-map"

# Raise it when the same photos would give other values.
_METHOD = 3
# Each value is of one or two files, by their SHA-256, or else of all.
_SCHEMA = Schema("map", 0, ("CREATE TABLE cache (key TEXT PRIMARY KEY, first TEXT, second TEXT, value BLOB)",), ())
ALL = ""

Key = tuple[str, str | None, str]  # the two files, and what the value is


class MapCache:
    def __init__(self, folder: Path) -> None:
        self._database, self._turn = Database(folder / MAP_CACHE, _SCHEMA), Lock()

    def get(self, key: Key) -> Any:
        """None where there is none."""
        with self._turn, suppress(*MALFORMED):
            try:
                with self._database.reading() as store:
                    row = store.row("SELECT value FROM cache WHERE key = ?", _digest(key))
                return row and unpacked(row[0])
            except DamagedError:
                self._database.path.unlink()
        return None

    def put(self, values: Mapping[Key, object]) -> None:
        rows = [(_digest(key), *key[:2], packed(value)) for key, value in values.items()]
        if rows:
            with self._turn, self._database.writing() as store:
                store.database.executemany("REPLACE INTO cache VALUES (?, ?, ?, ?)", rows)

    def drop_all_but(self, files: Collection[str]) -> None:
        """What is of all files goes too. What is of a raster, which has only a first file, stays."""
        kept = "(SELECT value FROM json_each(:files))"
        query = f"DELETE FROM cache WHERE second NOT NULL AND (first NOT IN {kept} OR second NOT IN {kept})"
        with self._turn, self._database.writing() as store:
            store.database.execute(query, {"files": json.dumps(list(files))})


def _digest(key: Key) -> str:
    return hashlib.sha256(json.dumps([_METHOD, *key]).encode()).hexdigest()
