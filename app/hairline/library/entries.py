"""Structures, spots and visits as values. A visit is an inspection saved to a spot."""

import json
import sqlite3
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from hairline.change.comparison import Outcome
from hairline.change.pair import Verdict
from hairline.core.text import storable
from hairline.measurement.scale import Scale, typed_scale

TAGS = ("Rust", "Leakage", "Spalling", "Efflorescence", "Exposed steel", "Repaired")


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

    @property
    def title(self) -> str:
        return f"{self.structure}/{self.name}"

    @classmethod
    def from_row(cls, row: sqlite3.Row) -> "Spot":
        return cls(
            row["id"],
            row["structure_id"],
            row["structure"],
            row["name"],
            row["element"],
            row["face"],
            None if row["pin_x"] is None else (row["pin_x"], row["pin_y"]),
            row["visits"],
            row["last_taken_at"] and datetime.fromisoformat(row["last_taken_at"]),
            row["verdict"],
            row["widest_mm"],
            row["suspected"],
        )


@dataclass(frozen=True)
class Remarks:
    """What the inspector records of a visit."""

    taken_at: datetime
    notes: str = ""
    temperature_c: float | None = None
    gauge_mm: float | None = None
    tags: tuple[str, ...] = ()
    is_checked: bool = False

    def columns(self) -> dict[str, Any]:
        return vars(self) | {
            "taken_at": self.taken_at.isoformat(timespec="seconds"),
            "notes": storable(self.notes),
            "tags": json.dumps(self.tags),
        }


@dataclass(frozen=True)
class CrackSize:
    """As measured at its own visit."""

    id: int
    length_px: float
    width_px: float
    length_mm: float | None
    width_mm: float | None
    is_graded: bool
    is_suspected: bool = False


@dataclass(frozen=True)
class Visit:
    id: int
    spot_id: int
    photo_name: str
    model: str | None
    mm_per_px: float | None
    place: tuple[float, float] | None
    remarks: Remarks
    sizes: tuple[CrackSize, ...]
    suspected: tuple[CrackSize, ...]
    names: dict[int, list[int]]  # for each crack, its number at this spot, then those of the cracks that it joins
    past_id: int | None  # the visit that it is compared with
    outcome: Outcome | None
    since_first: Outcome | None  # against the first of the visits that it is aligned with

    @property
    def letters(self) -> dict[int, str]:
        return {crack: letter(numbers[0]) for crack, numbers in self.names.items()}

    @property
    def borrowed_scale(self) -> Scale | None:
        """From a visit that it is aligned with."""
        mm_per_px = self.outcome.mm_per_px if self.outcome else None
        return replace(typed_scale(mm_per_px), source="visit") if mm_per_px else None

    @classmethod
    def from_row(cls, row: sqlite3.Row) -> "Visit":
        remarks = Remarks(
            datetime.fromisoformat(row["taken_at"]),
            row["notes"],
            row["temperature_c"],
            row["gauge_mm"],
            tuple(json.loads(row["tags"])),
            bool(row["is_checked"]),
        )
        sizes = [CrackSize(**each) for each in json.loads(row["sizes"])]
        return cls(
            row["id"],
            row["spot_id"],
            row["photo_name"],
            row["model"],
            row["mm_per_px"],
            None if row["latitude"] is None else (row["latitude"], row["longitude"]),
            remarks,
            tuple(size for size in sizes if not size.is_suspected),
            tuple(size for size in sizes if size.is_suspected),
            {int(crack): numbers for crack, numbers in json.loads(row["names"] or "{}").items()},
            row["past_id"],
            row["outcome"] and Outcome.from_json(row["outcome"]),
            row["since_first"] and Outcome.from_json(row["since_first"]),
        )


def letter(number: int) -> str:
    """A to Z, then AA. A spot's cracks have letters, so that nobody takes them for one photo's numbers."""
    return letter((number - 1) // 26) + chr(ord("A") + (number - 1) % 26) if number else ""
