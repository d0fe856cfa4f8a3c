"""Saves inspections to spots, and changes what is recorded of them."""

import json
import time
from dataclasses import replace
from datetime import datetime

import numpy as np

from hairline.core.arrays import Points
from hairline.core.errors import HairlineError
from hairline.core.text import storable
from hairline.grading.findings import findings_of
from hairline.grading.schemes import Scheme
from hairline.imaging.photo import Photo
from hairline.inspection.pipeline import Inspection
from hairline.library import lists
from hairline.library.edits import edit, edits_between, insert
from hairline.library.entries import Gauge, Remarks, Visit
from hairline.library.links import forget_comparisons, forget_names, relink
from hairline.library.results import result_columns
from hairline.storage.database import Store
from hairline.storage.photos import stored_name
from hairline.storage.results import StoredInspection

_SHORTEST_GAUGE_PX = 8


def first_remarks(photo: Photo) -> Remarks:
    """A photo without a date of its own is taken to be from now."""
    return Remarks(photo.origin.taken_at or datetime.now().replace(microsecond=0))


def visit_with_photo(store: Store, spot_id: int, name: str) -> Visit | None:
    """`name` is a stored one. Its suffix does not count."""
    query = "SELECT id FROM visits WHERE spot_id = ? AND deleted_at IS NULL AND substr(photo, 1, 64) = ?"
    row = store.row(query, spot_id, name[:64])
    return lists.visit(store, row["id"]) if row else None


def with_what_is_known(
    store: Store, spot_id: int, inspection: Inspection, scheme: Scheme, original: bytes
) -> tuple[Inspection, Remarks]:
    """A new result, and the remarks to save it with. What the spot knows of the photo and the result lacks is kept.

    A check is kept only while the cracks and their grades are the same.
    """
    known = visit_with_photo(store, spot_id, stored_name(original, inspection.photo.name))
    if known is None:
        return inspection, first_remarks(inspection.photo)
    before = StoredInspection.read(store, store.live("visits", known.id)["result_id"]).inspection(inspection.photo)
    inspection = inspection.with_scale(inspection.scale or before.scale)
    old_grades, new_grades = ([each.grade for each in findings_of(one, scheme).cracks] for one in (before, inspection))
    is_same = np.array_equal(before.mask, inspection.mask) and old_grades == new_grades
    return inspection, replace(known.remarks, is_checked=known.remarks.is_checked and is_same)


def save_visit(
    store: Store, spot_id: int, inspection: Inspection, scheme: Scheme, original: bytes, remarks: Remarks
) -> Visit:
    """Saves an inspection and compares it at once. An earlier result for the same photo goes to the bin."""
    name, now = storable(inspection.photo.name), time.time()
    inspection = replace(inspection, photo=replace(inspection.photo, name=name))
    earlier = visit_with_photo(store, spot_id, stored_name(original, name))
    before = store.live("visits", earlier.id) if earlier else None
    columns = {
        "spot_id": store.live("spots", spot_id)["id"],
        "photo": store.photos.add(original, name),
        "photo_name": name,
        "saved_at": now,
        **result_columns(store, inspection, scheme),
        **remarks.columns(),
    }
    if before:
        # They are drawn on the photo, and so outlast its result.
        columns["gauges"] = before["gauges"]
        store.update("visits", before["id"], deleted_at=now)
        columns |= {"keys": before["keys"], "edits": edits_between("visits", before, columns)}
    visit_id = insert(store, "visits", **columns)
    relink(store, spot_id, replaced={visit_id: earlier.id} if earlier else {}, renews=True)
    return lists.visit(store, visit_id)


def set_remarks(store: Store, visit_id: int, remarks: Remarks) -> None:
    spot_id = store.live("visits", visit_id)["spot_id"]
    edit(store, "visits", visit_id, **remarks.columns())
    relink(store, spot_id)


def draw_gauge(store: Store, visit_id: int, ends: Points) -> Gauge:
    """On a visit's photo. Every visit of its spot is read at once."""
    if np.linalg.norm(ends[1] - ends[0]) < _SHORTEST_GAUGE_PX:
        raise HairlineError("the gauge is too short: start on one side of the crack or joint, and end on the other")
    visit = lists.visit(store, visit_id)
    numbers = [gauge.number for each in lists.visits(store, visit.spot_id) for gauge in each.remarks.gauges]
    gauge = Gauge.from_values([max(numbers, default=0) + 1, *ends.round(1).ravel()])
    set_remarks(store, visit_id, replace(visit.remarks, gauges=(*visit.remarks.gauges, gauge)))
    return gauge


def remove_gauge(store: Store, visit_id: int, gauge: Gauge) -> None:
    remarks = lists.visit(store, visit_id).remarks
    store.rows("DELETE FROM readings WHERE drawn_on_id = ? AND gauge = ?", visit_id, json.dumps(gauge.values))
    set_remarks(store, visit_id, replace(remarks, gauges=tuple(each for each in remarks.gauges if each != gauge)))


def move_visit(store: Store, visit_id: int, spot_id: int) -> None:
    row = store.live("visits", visit_id)
    if visit_with_photo(store, store.live("spots", spot_id)["id"], row["photo"]):
        raise HairlineError("that spot already has this photo")
    edit(store, "visits", visit_id, spot_id=spot_id, past_id=None, first_id=None)
    forget_names(store, visit_id)
    relink(store, row["spot_id"])
    relink(store, spot_id)


def keep_tie_points(store: Store, past_id: int, current_id: int, tie_points: tuple[Points, Points]) -> None:
    past, current = (store.live("visits", each) for each in (past_id, current_id))
    photos = {"past_photo": past["photo"], "current_photo": current["photo"]}
    points = json.dumps([each.tolist() for each in tie_points])
    if row := store.row("SELECT id FROM tie_points WHERE past_photo = ? AND current_photo = ?", *photos.values()):
        edit(store, "tie_points", row["id"], points=points)
    else:
        insert(store, "tie_points", keys=json.dumps([" ".join(photos.values())]), points=points, **photos)
    for spot_id in {current["spot_id"], *forget_comparisons(store, **photos)}:
        relink(store, spot_id)
