"""A comparison as JSON. docs/comparing.md describes the keys."""

from collections.abc import Mapping
from typing import Any

from app.comparison.outcome import Amount, Outcome
from app.comparison.wording import reason
from app.export.record import FORMAT, figure


def comparison_record(outcome: Outcome, names: Mapping[int, str] | None = None) -> dict[str, Any]:
    added = [crack.longer for crack in outcome.grown if crack.longer]
    mm_per_px = outcome.mm_per_px
    return {
        "format": FORMAT,
        "verdict": outcome.verdict,
        "reason": reason(outcome, "mm", names),
        "new_length_px": figure(sum(each.px for each in added)),
        "new_length_mm": mm_per_px and figure(sum(each.mm or 0 for each in added)),
        "mm_per_px": figure(mm_per_px, 6),
        "compared_share": figure(outcome.compared_share, 2),
        "smallest_change": {
            f"{name}_{unit}": size_px and factor and figure(size_px * factor, 2)
            for name, size_px in (("length", outcome.smallest_growth_px), ("width", outcome.smallest_widening_px))
            for unit, factor in (("px", 1), ("mm", mm_per_px))
        },
        "cracks": [
            {
                "id": crack.id,
                "past_ids": crack.past_ids,
                "change": crack.kind,
                **_amount("length", crack.longer),
                **_amount("width", crack.wider),
            }
            for crack in outcome.cracks
        ],
    }


def _amount(name: str, amount: Amount | None) -> dict[str, float | None]:
    return {
        f"{name}_change_px": figure(amount.px) if amount else None,
        f"{name}_change_mm": figure(amount.mm) if amount else None,
        f"{name}_uncertainty_px": figure(amount.uncertainty_px, 2) if amount else None,
        f"{name}_uncertainty_mm": figure(amount.uncertainty_mm, 2) if amount else None,
    }
