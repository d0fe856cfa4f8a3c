"""Brings a damaged library back into use, with all that can still be read of it."""

import json
import sqlite3
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from hairline.core.errors import HairlineError
from hairline.detection.model import Model, load_model
from hairline.grading.schemes import DEFAULT_SCHEME, SCHEMES, scheme_from
from hairline.imaging.photo import read_original, read_photo
from hairline.inspection.pipeline import Inspection, inspect
from hairline.library.edits import histories_of
from hairline.library.library import NEEDED_PHOTOS, Library
from hairline.library.links import forget_names, relink
from hairline.library.places import ensure_spot
from hairline.library.results import result_columns
from hairline.library.saving import first_remarks, save_visit
from hairline.storage.database import Store
from hairline.storage.results import is_readable
from hairline.storage.salvage import salvage

RECOVERED = "Recovered photos"
_SPOT_NAME_LETTERS = 8


@dataclass
class Mended:
    damaged_copy: Path | None = None  # the database as it was found
    redone: list[str] = field(default_factory=list)  # the photos whose results could not be read
    lost_photos: list[str] = field(default_factory=list)
    recovered: int = 0  # stored photos that had no visit, and now have one
    strays: int = 0  # and those that still have none


def mend(library: Library, *, recovers: bool = True) -> Mended:
    """Changes nothing in a sound library. Unless it `recovers` them, photos without a visit wait for a backup."""
    mended, model = Mended(), cache(load_model)
    if not (library.database.path.exists() or library.has_lost_its_database):
        return mended
    if not library.database.is_whole():
        mended.damaged_copy = salvage(library.database)
    with library.database.writing() as store:
        _drop_orphans(store)
        for row in store.rows("SELECT id, photo, photo_name, result_id, scheme, edits, deleted_at FROM visits"):
            content = store.photos.whole(row["photo"])
            mended.lost_photos += [row["photo_name"]] * (content is None and not row["deleted_at"])
            if is_readable(store, row["result_id"]):
                continue
            if content is None or row["deleted_at"]:
                store.rows("DELETE FROM visits WHERE id = ?", row["id"])
            else:
                _redo(store, row, inspect(read_photo(Path(row["photo_name"]), content), model()))
                mended.redone.append(row["photo_name"])
        for (spot_id,) in store.rows("SELECT id FROM spots WHERE deleted_at IS NULL"):
            relink(store, spot_id)
        strays = sorted(store.photos.names() - {name for (name,) in store.rows(NEEDED_PHOTOS)})
    for name in strays if recovers else ():
        with suppress(HairlineError), library.writing() as store:
            _recover(store, name, model())
            mended.recovered += 1
    mended.strays = 0 if recovers else len(strays)
    return mended


def _drop_orphans(store: Store) -> None:
    """The rows whose structure, spot or visit is lost. Their photos stay."""
    lost_spots = "SELECT id FROM spots WHERE structure_id NOT IN (SELECT id FROM structures)"
    store.rows(f"DELETE FROM visits WHERE spot_id NOT IN (SELECT id FROM spots) OR spot_id IN ({lost_spots})")
    store.rows(f"DELETE FROM spots WHERE id IN ({lost_spots})")
    for column in ("past_id", "current_id"):
        store.rows(f"DELETE FROM comparisons WHERE {column} NOT IN (SELECT id FROM visits)")
    store.rows("UPDATE visits SET past_id = NULL, first_id = NULL")


def _redo(store: Store, row: sqlite3.Row, inspection: Inspection) -> None:
    """The new result counts as no edit, so that the one in any backup takes its place."""
    histories = histories_of(row)
    histories.pop("result", None)
    columns = result_columns(store, inspection, scheme_from(json.loads(row["scheme"])))
    store.update("visits", row["id"], edits=json.dumps(histories), is_checked=0, **columns)
    store.rows("DELETE FROM comparisons WHERE ? IN (past_id, current_id)", row["id"])
    forget_names(store, row["id"])


def _recover(store: Store, name: str, model: Model) -> None:
    photo = store.photos.read(name)
    spot_id = ensure_spot(store, RECOVERED, f"Photo {name[:_SPOT_NAME_LETTERS]}")
    original = read_original(store.photos.path(name))
    save_visit(store, spot_id, inspect(photo, model), SCHEMES[DEFAULT_SCHEME], original, first_remarks(photo))
