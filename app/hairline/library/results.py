"""A visit's inspection and photo, and two visits as a pair. Reading them back runs no model and measures nothing."""

import hashlib
import json
from dataclasses import replace
from typing import Any

import numpy as np

from hairline.change.pair import Caption, Pair
from hairline.core.arrays import Points
from hairline.grading.schemes import Scheme, scheme_values
from hairline.inspection.pipeline import Inspection
from hairline.library.entries import Visit
from hairline.storage.database import Store
from hairline.storage.results import StoredInspection

PREVIEW_PX = 320


def result_columns(store: Store, inspection: Inspection, scheme: Scheme) -> dict[str, Any]:
    """Stores the inspection, and gives the columns of a visit that has it."""
    stored, scheme_text = StoredInspection.of(inspection, PREVIEW_PX), json.dumps(scheme_values(scheme))
    return {
        "result": hashlib.sha256(stored.measures + scheme_text.encode()).hexdigest(),
        "result_id": stored.write(store),
        "scheme": scheme_text,
        "mm_per_px": inspection.scale and inspection.scale.mm_per_px,
    }


def stored_inspection(store: Store, visit_id: int) -> Inspection:
    (row,) = store.rows("SELECT photo, result_id FROM visits WHERE id = ?", visit_id)
    return StoredInspection.read(store, row["result_id"]).inspection(store.photos.read(row["photo"]))


def stored_tie_points(store: Store, past_id: int, current_id: int) -> tuple[Points, Points] | None:
    """They belong to the two photos, and so outlast a new result for either."""
    row = store.row(
        """SELECT points FROM tie_points, visits AS past, visits AS current
        WHERE past.id = ? AND current.id = ? AND past_photo = past.photo AND current_photo = current.photo""",
        past_id,
        current_id,
    )
    if row is None:
        return None
    past, current = np.array(json.loads(row["points"]))
    return past, current


def as_visits(pair: Pair, past: Visit, current: Visit) -> Pair:
    """With what the library knows of the two: their dates, temperatures, checks and letters, and a shared scale."""
    scaled = pair.current if pair.scale else pair.current.with_scale(current.borrowed_scale)
    return replace(pair, current=scaled, captions=(_caption(past, pair.past), _caption(current, pair.current)))


def _caption(visit: Visit, inspection: Inspection) -> Caption:
    remarks = visit.remarks
    dated = Caption.of(inspection.photo, remarks.taken_at)
    return replace(dated, temperature_c=remarks.temperature_c, is_checked=remarks.is_checked, letters=visit.letters)
