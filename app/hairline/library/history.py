"""A spot's visits as JSON. docs/library.md describes the keys."""

import json
from collections.abc import Sequence
from typing import Any

from hairline.library.entries import Spot, Visit, letter, past_of
from hairline.library.gauges import GaugeHistory, gauge_histories
from hairline.library.trends import events
from hairline.presentation.exports.change_records import comparison_record
from hairline.presentation.exports.records import as_json, figure, inspection_json


def history_records(spot: Spot, visits: Sequence[Visit]) -> list[dict[str, Any]]:
    gauges = gauge_histories(visits)
    return [
        _record(spot, visit, past_of(visit, visits)) | {"gauges": [_reading(each, visit) for each in gauges]}
        for visit in visits
    ]


def _reading(history: GaugeHistory, visit: Visit) -> dict[str, Any]:
    movements, record = history.movements, {"name": history.gauge.name, "unit": "mm" if history.is_in_mm else "px"}
    if visit not in movements.visits:
        return record | dict.fromkeys(("opening", "sliding", "uncertainty"))
    row = movements.visits.index(visit)
    return record | {
        "opening": figure(movements.opening.sizes[row], 3),
        "sliding": figure(movements.sliding.sizes[row], 3),
        "uncertainty": figure(movements.opening.uncertainty, 2),
    }


def _record(spot: Spot, visit: Visit, past: Visit | None) -> dict[str, Any]:
    remarks, place = visit.remarks, visit.result.photo.origin.place
    record = json.loads(inspection_json(visit.findings, is_checked=remarks.is_checked))
    for crack in record["cracks"]:
        crack["name"], *crack["joins"] = map(letter, visit.names[crack["id"]])
    record["visit"] = {
        "structure": spot.structure,
        "spot": spot.name,
        "element": spot.element,
        "face": spot.face,
        "taken_at": remarks.taken_at.isoformat(),
        "place": place and {"latitude": place[0], "longitude": place[1]},
        "notes": remarks.notes,
        "temperature_c": remarks.temperature_c,
        "gauge_mm": remarks.gauge_mm,
        "tags": remarks.tags,
        "checked": remarks.is_checked,
        "events": events(visit, past),
    }
    record["comparison"] = None
    if past and visit.comparison:
        comparison = comparison_record(visit.comparison, past.photo_name, visit.photo_name, visit.letters)
        record["comparison"] = json.loads(as_json(comparison)) | {"past_taken_at": past.remarks.taken_at.isoformat()}
    return record
