"""Saves inspections to spots, and changes what is recorded of them."""

import json
import time
from dataclasses import asdict, replace
from datetime import datetime
from uuid import uuid4

import numpy as np

from hairline.core.arrays import Points
from hairline.core.errors import HairlineError
from hairline.core.text import storable
from hairline.grading.findings import Findings, findings_of
from hairline.grading.schemes import NOT_GRADED, Scheme
from hairline.imaging.photo import Photo
from hairline.library import lists
from hairline.library.entries import CrackSize, Remarks, Visit
from hairline.library.library import Store
from hairline.library.links import forget_names, relink, use_tie_points
from hairline.library.results import result_columns, stored_inspection
from hairline.storage.photos import stored_name


def first_remarks(photo: Photo) -> Remarks:
    """A photo without a date of its own is taken to be from now."""
    return Remarks(photo.origin.taken_at or datetime.now().replace(microsecond=0))


def visit_with_photo(store: Store, spot_id: int, name: str) -> Visit | None:
    """`name` is a stored one. Its suffix does not count."""
    query = "SELECT id FROM visits WHERE spot_id = ? AND deleted_at IS NULL AND substr(photo, 1, 64) = ?"
    row = store.row(query, spot_id, name[:64])
    return lists.visit(store, row["id"]) if row else None


def with_what_is_known(
    store: Store, spot_id: int, findings: Findings, original: bytes, scheme: Scheme
) -> tuple[Findings, Remarks]:
    """A new result, and the remarks to save it with. What the spot knows of the photo and the result lacks is kept.

    A check is kept only while the cracks and their grades are the same.
    """
    inspection = findings.inspection
    known = visit_with_photo(store, spot_id, stored_name(original, inspection.photo.name))
    if known is None:
        return findings, first_remarks(inspection.photo)
    before = findings_of(stored_inspection(store, known.id), scheme)
    findings = findings_of(inspection.with_scale(inspection.scale or before.inspection.scale), scheme, findings)
    is_same = np.array_equal(before.inspection.mask, inspection.mask) and all(
        old.grade == new.grade for old, new in zip(before.cracks, findings.cracks, strict=False)
    )
    return findings, replace(known.remarks, is_checked=known.remarks.is_checked and is_same)


def save_visit(store: Store, spot_id: int, findings: Findings, original: bytes, remarks: Remarks) -> Visit:
    """And compares it at once. An earlier result for the same photo goes to the bin."""
    inspection = findings.inspection
    photo, key, now = inspection.photo, uuid4().hex, time.time()
    changed_at = now
    if earlier := visit_with_photo(store, spot_id, stored_name(original, photo.name)):
        row = store.live("visits", earlier.id)
        key, changed_at = row["key"], row["changed_at"] if remarks == earlier.remarks else now
        store.update("visits", earlier.id, deleted_at=now)
    sizes = [
        CrackSize(
            each.crack.id,
            each.px.length,
            each.px.max_width,
            each.mm.length if each.mm else None,
            each.mm.max_width if each.mm else None,
            is_graded=each.grade != NOT_GRADED,
            is_suspected=each.is_suspected,
        )
        for each in findings.cracks + findings.suspected
    ]
    latitude, longitude = photo.origin.place or (None, None)
    visit_id = store.insert(
        "visits",
        {
            "key": key,
            "spot_id": store.live("spots", spot_id)["id"],
            "photo": store.photos.add(original, photo.name),
            "photo_name": storable(photo.name),
            "model": inspection.detection.model and storable(inspection.detection.model),
            "mm_per_px": inspection.scale and inspection.scale.mm_per_px,
            "sizes": json.dumps([asdict(size) for size in sizes]),
            "latitude": latitude,
            "longitude": longitude,
            "saved_at": now,
            "changed_at": changed_at,
            **remarks.columns(),
        },
    )
    store.insert("results", {"visit_id": visit_id, **result_columns(findings)})
    relink(store, spot_id, replaced={visit_id: earlier.id} if earlier else {})
    return lists.visit(store, visit_id)


def set_remarks(store: Store, visit_id: int, remarks: Remarks) -> None:
    spot_id = store.live("visits", visit_id)["spot_id"]
    store.update("visits", visit_id, changed_at=time.time(), **remarks.columns())
    relink(store, spot_id)


def move_visit(store: Store, visit_id: int, spot_id: int) -> None:
    row = store.live("visits", visit_id)
    if visit_with_photo(store, store.live("spots", spot_id)["id"], row["photo"]):
        raise HairlineError("that spot already has this photo")
    store.update("visits", visit_id, spot_id=spot_id, past_id=None, first_id=None, changed_at=time.time())
    forget_names(store, visit_id)
    relink(store, row["spot_id"])
    relink(store, spot_id)


def keep_tie_points(store: Store, past_id: int, current_id: int, tie_points: tuple[Points, Points]) -> None:
    past, current = (store.live("visits", each) for each in (past_id, current_id))
    use_tie_points(
        store, past["photo"], current["photo"], json.dumps([each.tolist() for each in tie_points]), time.time()
    )
    relink(store, current["spot_id"])
