"""Brings a damaged library back into use, with all that can still be read of it."""

import json
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path

from hairline.core.errors import HairlineError
from hairline.detection.model import Model, load_model
from hairline.grading.schemes import DEFAULT_SCHEME, SCHEMES, scheme_from
from hairline.imaging.photo import read_original, read_photo
from hairline.inspection.pipeline import Inspection, inspect
from hairline.inspection.serialiser import can_be_unpacked
from hairline.library.edits import histories_of
from hairline.library.library import DROP_UNUSED_RESULTS, NEEDED_PHOTOS, Library
from hairline.library.links import forget_names, relink
from hairline.library.orphans import RECOVERED, adopt_orphans
from hairline.library.places import ensure_spot
from hairline.library.results import PREVIEW_PX, result_columns
from hairline.library.saving import first_remarks, save_visit
from hairline.library.surface_rows import drop_surfaces, is_whole
from hairline.storage.database import Store
from hairline.storage.results import is_readable, repair
from hairline.storage.salvage import keep_damaged_copy, salvage

_SPOT_NAME_LETTERS = 8


@dataclass
class Mended:
    damaged_copy: Path | None = None  # the database as it was found
    stand_ins: list[str] = field(default_factory=list)  # the places that stand for lost ones
    redone: list[str] = field(default_factory=list)  # the photos whose results could not be read
    dropped: list[str] = field(default_factory=list)  # and those of them that are lost too
    dropped_surfaces: list[str] = field(default_factory=list)
    lost_photos: list[str] = field(default_factory=list)
    recovered: int = 0  # stored photos that had no visit, and now have one
    strays: int = 0  # and those that still have none


def mend(library: Library, backup: Store | None = None) -> Mended:
    """Changes nothing in a sound library. With a backup that is about to be merged, photos without a visit wait."""
    mended, model = Mended(), cache(load_model)
    if not (library.database.path.exists() or library.has_lost_its_database):
        return mended
    if not library.database.is_whole():
        mended.damaged_copy = salvage(library.database)
    with library.database.writing() as store:
        visits = store.rows("SELECT * FROM visits")
        # All are judged before any is redone, since a new result may get the id of a lost one.
        damaged = [row for row in visits if not is_readable(store, row["result_id"])]
        damaged_surfaces = [row for row in store.rows("SELECT * FROM surfaces") if not is_whole(store, row)]
        if (damaged or damaged_surfaces) and not mended.damaged_copy:
            mended.damaged_copy = keep_damaged_copy(library.database)
        drop_surfaces(store, damaged_surfaces)
        mended.dropped_surfaces = [row["name"] for row in damaged_surfaces if not row["deleted_at"]]
        unreadable = [
            row
            for row in damaged
            if not repair(store, row["result_id"], partial(store.photos.read, row["photo"]), PREVIEW_PX)
        ]
        mended.stand_ins = adopt_orphans(store, backup)
        store.rows("UPDATE visits SET past_id = NULL, first_id = NULL")
        for row in unreadable:
            if not row["deleted_at"] and (content := store.photos.whole(row["photo"])):
                _redo(store, row["id"], inspect(read_photo(Path(row["photo_name"]), content), model()))
                mended.redone.append(row["photo_name"])
            else:
                store.rows("DELETE FROM visits WHERE id = ?", row["id"])
                mended.dropped += [row["photo_name"]] * (not row["deleted_at"])
        for row in store.rows("SELECT * FROM visits"):
            if not can_be_unpacked(row["traces"]):
                forget_names(store, row["id"])
            if not (row["deleted_at"] or store.photos.whole(row["photo"])):
                mended.lost_photos.append(row["photo_name"])
        store.rows(DROP_UNUSED_RESULTS)
        for (spot_id,) in store.rows("SELECT id FROM spots WHERE deleted_at IS NULL"):
            relink(store, spot_id)
        strays = sorted(store.photos.names() - {name for (name,) in store.rows(NEEDED_PHOTOS)})
    for name in () if backup else strays:
        with suppress(HairlineError), library.writing() as store:
            _recover(store, name, model())
            mended.recovered += 1
    mended.strays = len(strays) if backup else 0
    return mended


def after_backup(library: Library, backup: Store, first: Mended) -> Mended:
    """What is left of a first mending, now that the backup has been merged."""
    now = mend(library, backup)
    with library.reading() as store:
        query = "SELECT photo_name, json_array_length(edits, '$.result') FROM visits WHERE deleted_at IS NULL"
        visits = store.rows(query)
        surfaces = {name for (name,) in store.rows("SELECT name FROM surfaces WHERE deleted_at IS NULL")}
    present = {name for name, _ in visits}
    return replace(
        now,
        damaged_copy=first.damaged_copy,
        stand_ins=first.stand_ins,
        redone=[name for name, stamps in visits if not stamps and name in first.redone],
        dropped=[name for name in first.dropped if name not in present],
        dropped_surfaces=[name for name in first.dropped_surfaces if name not in surfaces],
    )


def _redo(store: Store, visit_id: int, inspection: Inspection) -> None:
    """The new result and the lost check count as no edits, so that those in any backup take their place."""
    row = store.live("visits", visit_id)
    histories = {name: stamps for name, stamps in histories_of(row).items() if name not in ("result", "is_checked")}
    columns = result_columns(store, inspection, scheme_from(json.loads(row["scheme"])))
    store.update("visits", visit_id, edits=json.dumps(histories), is_checked=0, **columns)
    store.rows("DELETE FROM comparisons WHERE ? IN (past_id, current_id)", visit_id)
    store.rows("DELETE FROM readings WHERE ? IN (visit_id, drawn_on_id)", visit_id)
    forget_names(store, visit_id)


def _recover(store: Store, name: str, model: Model) -> None:
    photo = store.photos.read(name)
    spot_id = ensure_spot(store, RECOVERED, f"Photo {name[:_SPOT_NAME_LETTERS]}")
    original = read_original(store.photos.path(name))
    save_visit(store, spot_id, inspect(photo, model), SCHEMES[DEFAULT_SCHEME], original, first_remarks(photo))
