"""Two photos compared, with what the library knows of them if they are visits."""

from dataclasses import dataclass, replace
from datetime import datetime

from hairline.change.changes import GROWTH, Change
from hairline.change.comparison import CrackChange, Outcome, outcome_of
from hairline.change.pair import Comparison, compare
from hairline.core.arrays import Points
from hairline.inspection.pipeline import Inspection
from hairline.library.entries import Visit
from hairline.presentation.change_wording import crack_title, order_warning, temperature_note


@dataclass(frozen=True, eq=False)
class Side:
    inspection: Inspection
    visit: Visit | None = None  # where it comes from the library

    @property
    def taken_at(self) -> datetime | None:
        return self.visit.remarks.taken_at if self.visit else self.inspection.photo.origin.taken_at

    @property
    def title(self) -> str:
        name = self.inspection.photo.name
        return f"{self.taken_at.date()}, {name}" if self.taken_at else name


@dataclass(frozen=True, eq=False)
class Compared:
    past: Side
    current: Side
    comparison: Comparison
    outcome: Outcome
    names: dict[int, str]

    @property
    def note(self) -> str | None:
        past, current = self.past, self.current
        if past.visit and current.visit:
            return temperature_note(past.visit.remarks.temperature_c, current.visit.remarks.temperature_c)
        return order_warning(past.inspection.photo, current.inspection.photo)

    def listed(self) -> list[tuple[CrackChange, Change, str]]:
        """Each crack with a word for its change, the grown ones first."""
        cracks = [
            (
                crack,
                change,
                "May be longer" if change.unsure_runs and crack.kind not in GROWTH else crack.kind.capitalize(),
            )
            for crack, change in zip(self.outcome.cracks, self.comparison.changes, strict=True)
        ]
        return sorted(cracks, key=lambda each: each[0].kind not in GROWTH)

    def title_of(self, crack: CrackChange) -> str:
        if crack.id:
            return crack_title(crack.id, self.names)
        if not crack.past_ids:
            return "Not in the mask"
        return f"Past crack {self.past.visit.letters[crack.past_ids[0]] if self.past.visit else crack.past_ids[0]}"


def compared(past: Side, current: Side, tie_points: tuple[Points, Points] | None = None) -> Compared:
    comparison = compare(past.inspection, current.inspection, tie_points)
    if comparison.scale is None and current.visit:
        comparison = replace(comparison, current=current.inspection.with_scale(current.visit.borrowed_scale))
    return Compared(past, current, comparison, outcome_of(comparison), current.visit.letters if current.visit else {})
