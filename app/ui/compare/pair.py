"""The two photos that the Compare screen is working on. It knows no controls."""

from dataclasses import dataclass, replace

from app.arrays import Points
from app.comparison.comparison import Comparison, compare
from app.comparison.outcome import Outcome, outcome_of
from app.inspection import Inspection
from app.library.entries import Visit
from app.measurement.scale import typed_scale


@dataclass(frozen=True, eq=False)
class Side:
    inspection: Inspection
    visit: Visit | None = None  # where it comes from the library

    @property
    def title(self) -> str:
        photo = self.inspection.photo
        taken_at = self.visit.remarks.taken_at if self.visit else photo.origin.taken_at
        return f"{taken_at.date()}, {photo.name}" if taken_at else photo.name


@dataclass(frozen=True, eq=False)
class Compared:
    past: Side
    current: Side
    comparison: Comparison
    outcome: Outcome
    names: dict[int, str]


def compared(past: Side, current: Side, taps: tuple[Points, Points] | None = None) -> Compared:
    comparison = compare(past.inspection, current.inspection, taps)
    if comparison.scale is None and current.visit and current.visit.outcome and current.visit.outcome.mm_per_px:
        scale = typed_scale(current.visit.outcome.mm_per_px)
        comparison = replace(comparison, current=current.inspection.with_scale(scale))
    return Compared(past, current, comparison, outcome_of(comparison), current.visit.letters if current.visit else {})
