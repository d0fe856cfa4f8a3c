"""A spot's visits as JSON. docs/library.md describes the keys."""

from collections.abc import Sequence
from typing import Any

from hairline.library.entries import Spot, Visit, letter
from hairline.library.library import Store
from hairline.library.results import stored_record
from hairline.library.trends import events
from hairline.presentation.exports.records import comparison_record


def history_records(store: Store, spot: Spot, visits: Sequence[Visit]) -> list[dict[str, Any]]:
    records = []
    for visit in visits:
        record, remarks, past = stored_record(store, visit.id), visit.remarks, past_of(visit, visits)
        for crack in record["cracks"]:
            crack["name"], *crack["joins"] = map(letter, visit.names[crack["id"]])
        record["visit"] = {
            "structure": spot.structure,
            "spot": spot.name,
            "element": spot.element,
            "face": spot.face,
            "taken_at": remarks.taken_at.isoformat(),
            "place": visit.place and {"latitude": visit.place[0], "longitude": visit.place[1]},
            "notes": remarks.notes,
            "temperature_c": remarks.temperature_c,
            "gauge_mm": remarks.gauge_mm,
            "tags": remarks.tags,
            "checked": remarks.is_checked,
            "events": events(visit, past),
        }
        record["checked"], record["comparison"] = remarks.is_checked, None
        if past and visit.outcome:
            since = {"past_taken_at": past.remarks.taken_at.isoformat()}
            record["comparison"] = comparison_record(visit.outcome, visit.letters) | since
        records.append(record)
    return records


def past_of(visit: Visit, visits: Sequence[Visit]) -> Visit | None:
    return next((each for each in visits if each.id == visit.past_id), None)
