"""A comparison as its JSON file and the Python API give it. Each field is a key that docs/comparing.md describes."""

from collections.abc import Mapping
from dataclasses import dataclass

from hairline.change.comparison import Amount, ChangeKind, Comparison, Verdict
from hairline.change.pair import Pair
from hairline.presentation.change_wording import reason
from hairline.presentation.exports.records import FORMAT, figure


@dataclass(frozen=True)
class SmallestChangeRecord:
    length_px: float | None
    length_mm: float | None
    width_px: float | None
    width_mm: float | None


@dataclass(frozen=True)
class CrackChangeRecord:
    id: int | None
    past_ids: list[int]
    change: ChangeKind
    length_change_px: float | None
    length_change_mm: float | None
    length_uncertainty_px: float | None
    length_uncertainty_mm: float | None
    width_change_px: float | None
    width_change_mm: float | None
    width_uncertainty_px: float | None
    width_uncertainty_mm: float | None
    opening_px: float | None
    opening_mm: float | None
    movement_uncertainty_px: float | None
    movement_uncertainty_mm: float | None
    sliding_px: float | None
    sliding_mm: float | None


@dataclass(frozen=True)
class AreaChangeRecord:
    id: int
    kind: str
    past_ids: list[int]
    area_change_px2: float | None
    area_change_mm2: float | None
    area_uncertainty_px2: float | None
    area_uncertainty_mm2: float | None


@dataclass(frozen=True, eq=False, repr=False)
class ComparisonRecord:
    format: int
    method: int
    past: str
    current: str
    verdict: Verdict
    reason: str
    new_length_px: float
    new_length_mm: float | None
    mm_per_px: float | None
    compared_share: float
    smallest_change: SmallestChangeRecord
    cracks: list[CrackChangeRecord]
    defects: list[AreaChangeRecord]


def pair_record(pair: Pair) -> ComparisonRecord:
    return comparison_record(pair.comparison, pair.past.photo.name, pair.current.photo.name, pair.letters)


def comparison_record(comparison: Comparison, past: str, current: str, letters: Mapping[int, str]) -> ComparisonRecord:
    """`past` and `current` are the photos' names."""
    added = [crack.longer for crack in comparison.grown if crack.longer]
    mm_per_px = comparison.mm_per_px
    smallest = (
        size_px and factor and figure(size_px * factor, 2)
        for size_px in (comparison.smallest_growth_px, comparison.smallest_widening_px)
        for factor in (1, mm_per_px)
    )
    return ComparisonRecord(
        format=FORMAT,
        method=comparison.method,
        past=past,
        current=current,
        verdict=comparison.verdict,
        reason=reason(comparison, "mm", letters),
        new_length_px=figure(sum(each.px for each in added)),
        new_length_mm=mm_per_px and figure(sum(each.mm or 0 for each in added)),
        mm_per_px=figure(mm_per_px, 6),
        compared_share=figure(comparison.compared_share, 2),
        smallest_change=SmallestChangeRecord(*smallest),
        cracks=[
            CrackChangeRecord(
                crack.id,
                list(crack.past_ids),
                crack.kind,
                *_amount(crack.longer),
                *_amount(crack.wider),
                *_amount(crack.opening),
                *_amount(crack.sliding)[:2],
            )
            for crack in comparison.cracks
        ],
        defects=[
            AreaChangeRecord(each.id, each.kind, list(each.past_ids), *_amount(each.growth))
            for each in comparison.areas
        ],
    )


def _amount(amount: Amount | None) -> tuple[float | None, float | None, float | None, float | None]:
    if amount is None:
        return None, None, None, None
    return figure(amount.px), figure(amount.mm), figure(amount.uncertainty_px, 2), figure(amount.uncertainty_mm, 2)
