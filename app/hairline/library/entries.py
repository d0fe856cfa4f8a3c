"""Structures, spots and visits as values. A visit is an inspection saved to a spot."""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property, lru_cache
from typing import Any

from hairline.change.comparison import Amount, Comparison, Verdict, amount_from, comparison_from
from hairline.core.text import storable
from hairline.grading.findings import Findings, findings_of
from hairline.grading.schemes import Grade, Scheme, scheme_from
from hairline.inspection.result import Result
from hairline.measurement.scale import Scale, typed_scale
from hairline.storage.results import result_of

TAGS = ("Rust", "Leakage", "Spalling", "Efflorescence", "Exposed steel", "Repaired")
# A spot's visits are read several times for one page or one save.
_VISITS_AT_HAND = 32


@dataclass(frozen=True)
class Structure:
    id: int
    name: str
    overview: str | None  # the stored photo or drawing that its spots are pinned on

    @classmethod
    def from_row(cls, row: sqlite3.Row) -> "Structure":
        return cls(row["id"], row["name"], row["overview"])


@dataclass(frozen=True)
class Spot:
    id: int
    structure_id: int
    structure: str
    name: str
    element: str
    face: str
    pin: tuple[float, float] | None  # on the overview, in its pixels
    visits: int
    last_taken_at: datetime | None
    verdict: Verdict | None  # of its last visit
    widest_mm: float | None
    suspected: int  # cracks of its last visit that are still to be checked
    scheme: Scheme | None  # of its last visit

    @property
    def title(self) -> str:
        return f"{self.structure}/{self.name}"

    @property
    def grade_over_limit(self) -> Grade | None:
        grade = self.scheme.grade(self.widest_mm or 0, 0) if self.scheme else None
        return grade if grade and grade.priority.status == "over" else None

    @classmethod
    def from_row(cls, row: sqlite3.Row) -> "Spot":
        return cls(
            id=row["id"],
            structure_id=row["structure_id"],
            structure=row["structure"],
            name=row["name"],
            element=row["element"],
            face=row["face"],
            pin=row["pin"] and tuple(json.loads(row["pin"])[:2]),
            visits=row["visits"],
            last_taken_at=row["last_taken_at"] and datetime.fromisoformat(row["last_taken_at"]),
            verdict=row["verdict"],
            widest_mm=row["widest_mm"],
            suspected=row["suspected"],
            scheme=row["scheme"] and scheme_from(json.loads(row["scheme"])),
        )


@dataclass(frozen=True)
class Gauge:
    """Drawn across a crack or a joint, on one visit's photo."""

    number: int
    ends: tuple[tuple[float, float], tuple[float, float]]

    @property
    def name(self) -> str:
        return f"Gauge {self.number}"

    @property
    def values(self) -> list[float]:
        return [self.number, *self.ends[0], *self.ends[1]]

    @classmethod
    def from_values(cls, values: Sequence[float]) -> "Gauge":
        number, x, y, other_x, other_y = values
        return cls(int(number), ((float(x), float(y)), (float(other_x), float(other_y))))


@dataclass(frozen=True)
class Remarks:
    """What the inspector records of a visit."""

    taken_at: datetime
    notes: str = ""
    temperature_c: float | None = None
    gauge_mm: float | None = None
    tags: tuple[str, ...] = ()
    is_checked: bool = False
    gauges: tuple[Gauge, ...] = ()

    def columns(self) -> dict[str, Any]:
        return {
            "taken_at": self.taken_at.isoformat(timespec="seconds"),
            "notes": storable(self.notes),
            "temperature_c": self.temperature_c,
            "gauge_mm": self.gauge_mm,
            "tags": json.dumps(sorted(self.tags)),
            "is_checked": int(self.is_checked),
            "gauges": json.dumps([gauge.values for gauge in self.gauges]),
        }


@dataclass(frozen=True)
class Visit:
    id: int
    spot_id: int
    photo: str  # as the library stores it
    photo_name: str
    mm_per_px: float | None
    scheme: Scheme  # that it was saved under
    remarks: Remarks
    measures: bytes = field(repr=False)  # its stored result, which is read only when it is needed
    names: dict[int, list[int]]  # for each crack, its number at this spot, then those of the cracks that it joins
    past_id: int | None  # the visit that it is compared with
    comparison: Comparison | None
    since_first: Comparison | None  # against the first of the visits that it is aligned with
    # By the visit that a gauge is drawn on: its opening and sliding from this visit to that, if it could be read.
    readings: dict[tuple[int, Gauge], tuple[Amount, Amount] | None]

    @cached_property
    def findings(self) -> Findings:
        return _findings(self.measures, self.scheme)

    @property
    def result(self) -> Result:
        return self.findings.result

    @property
    def letters(self) -> dict[int, str]:
        return {crack: letter(numbers[0]) for crack, numbers in self.names.items()}

    @property
    def borrowed_scale(self) -> Scale | None:
        """From a visit that it is aligned with."""
        mm_per_px = self.comparison.mm_per_px if self.comparison else None
        return replace(typed_scale(mm_per_px), source="visit") if mm_per_px else None

    @classmethod
    def from_row(cls, row: sqlite3.Row) -> "Visit":
        remarks = Remarks(
            taken_at=datetime.fromisoformat(row["taken_at"]),
            notes=row["notes"],
            temperature_c=row["temperature_c"],
            gauge_mm=row["gauge_mm"],
            tags=tuple(json.loads(row["tags"])),
            is_checked=bool(row["is_checked"]),
            gauges=tuple(map(Gauge.from_values, json.loads(row["gauges"]))),
        )
        return cls(
            id=row["id"],
            spot_id=row["spot_id"],
            photo=row["photo"],
            photo_name=row["photo_name"],
            mm_per_px=row["mm_per_px"],
            scheme=scheme_from(json.loads(row["scheme"])),
            remarks=remarks,
            measures=row["measures"] or b"",
            names={int(crack): numbers for crack, numbers in json.loads(row["names"] or "{}").items()},
            past_id=row["past_id"],
            comparison=row["comparison"] and comparison_from(json.loads(row["comparison"])),
            since_first=row["since_first"] and comparison_from(json.loads(row["since_first"])),
            readings={
                (drawn_on_id, Gauge.from_values(gauge)): reading and tuple(map(amount_from, reading))
                for drawn_on_id, gauge, reading in json.loads(row["readings"])
            },
        )


@lru_cache(maxsize=_VISITS_AT_HAND)
def _findings(measures: bytes, scheme: Scheme) -> Findings:
    return findings_of(result_of(measures), scheme)


def past_of(visit: Visit, visits: Sequence[Visit]) -> Visit | None:
    return next((each for each in visits if each.id == visit.past_id), None)


def letter(number: int) -> str:
    """A to Z, then AA. A spot's cracks have letters, so that nobody takes them for one photo's numbers."""
    return letter((number - 1) // 26) + chr(ord("A") + (number - 1) % 26) if number else ""
