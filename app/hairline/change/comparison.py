"""A comparison's figures, without any pixels: what is stored, exported and put into words."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

Verdict = Literal["active", "dormant", "inconclusive"]
Obstacle = Literal[
    "unaligned",
    "other cracks",
    "narrower",
    "shorter",
    "darker",
    "parallax",
    "disputed",
    "gone",
    "missed",
    "little shared",
    "unsure",
    "suspected",
    "no widths",
]
ChangeKind = Literal[
    "new", "longer", "wider", "slid", "narrower", "unchanged", "no longer seen", "outside the shared area"
]
GROWTH: tuple[ChangeKind, ...] = ("new", "longer", "wider", "slid")

# Of comparing two photos. Raise it when the same pair could give other figures.
COMPARISON_METHOD = 2


@dataclass(frozen=True)
class Amount:
    """A change in length or in width, or a movement, in the current photo's pixels."""

    px: float
    uncertainty_px: float
    mm_per_px: float | None

    @property
    def is_sure(self) -> bool:
        return abs(self.px) > self.uncertainty_px

    @property
    def mm(self) -> float | None:
        return self.mm_per_px and self.px * self.mm_per_px

    @property
    def uncertainty_mm(self) -> float | None:
        return self.mm_per_px and self.uncertainty_px * self.mm_per_px


@dataclass(frozen=True)
class CrackChange:
    id: int | None  # None for one that the current mask lacks
    past_ids: tuple[int, ...]
    kind: ChangeKind
    compared_share: float  # of its length
    longer: Amount | None  # None where it could not be compared
    wider: Amount | None  # by the dark line
    opening: Amount | None = None  # by the pattern on its two faces; None where that could not be followed
    sliding: Amount | None = None  # positive where the far face has moved to the right

    @property
    def width_change(self) -> Amount | None:
        """By its faces, or failing that by its line."""
        return self.opening or self.wider


@dataclass(frozen=True)
class AreaChange:
    id: int
    kind: str  # its key
    past_ids: tuple[int, ...]
    growth: Amount | None  # in square pixels, with the square millimetres of one


@dataclass(frozen=True)
class Comparison:
    verdict: Verdict
    obstacle: Obstacle | None
    cracks: tuple[CrackChange, ...]
    zoom: float | None  # current pixels to one of the past; None where the photos were not aligned
    mm_per_px: float | None
    compared_share: float
    smallest_growth_px: float | None
    smallest_widening_px: float | None
    has_suspected: bool = False  # either photo shows a crack that is still to be checked
    method: int = COMPARISON_METHOD
    areas: tuple[AreaChange, ...] = ()  # the verdict is of the cracks alone

    @property
    def grown(self) -> list[CrackChange]:
        return [crack for crack in self.cracks if crack.kind in GROWTH and self.verdict == "active"]

    @property
    def is_one_place(self) -> bool:
        return self.obstacle not in ("unaligned", "other cracks")

    def scaled(self, mm_per_px: float) -> "Comparison":
        """For a pair that had no scale of its own."""

        def amount(old: Amount | None) -> Amount | None:
            return replace(old, mm_per_px=mm_per_px) if old else None

        cracks = tuple(
            replace(
                each,
                longer=amount(each.longer),
                wider=amount(each.wider),
                opening=amount(each.opening),
                sliding=amount(each.sliding),
            )
            for each in self.cracks
        )
        areas = tuple(
            replace(each, growth=each.growth and replace(each.growth, mm_per_px=mm_per_px**2)) for each in self.areas
        )
        return replace(self, cracks=cracks, areas=areas, mm_per_px=mm_per_px)


def amount_values(amount: Amount | None) -> dict[str, Any] | None:
    return {"px": amount.px, "uncertainty_px": amount.uncertainty_px, "mm_per_px": amount.mm_per_px} if amount else None


def amount_from(values: Mapping[str, Any] | None) -> Amount | None:
    return Amount(values["px"], values["uncertainty_px"], values["mm_per_px"]) if values else None


def comparison_values(comparison: Comparison) -> dict[str, Any]:
    """As it is stored. A change of these keys needs a migration of the library."""
    return {
        "method": comparison.method,
        "verdict": comparison.verdict,
        "obstacle": comparison.obstacle,
        "zoom": comparison.zoom,
        "mm_per_px": comparison.mm_per_px,
        "compared_share": comparison.compared_share,
        "smallest_growth_px": comparison.smallest_growth_px,
        "smallest_widening_px": comparison.smallest_widening_px,
        "has_suspected": comparison.has_suspected,
        "areas": [
            {"id": area.id, "kind": area.kind, "past_ids": area.past_ids, "growth": amount_values(area.growth)}
            for area in comparison.areas
        ],
        "cracks": [
            {
                "id": crack.id,
                "past_ids": crack.past_ids,
                "kind": crack.kind,
                "compared_share": crack.compared_share,
                "longer": amount_values(crack.longer),
                "wider": amount_values(crack.wider),
                "opening": amount_values(crack.opening),
                "sliding": amount_values(crack.sliding),
            }
            for crack in comparison.cracks
        ],
    }


def comparison_from(values: Mapping[str, Any]) -> Comparison:
    return Comparison(
        method=values["method"],
        verdict=values["verdict"],
        obstacle=values["obstacle"],
        zoom=values["zoom"],
        mm_per_px=values["mm_per_px"],
        compared_share=values["compared_share"],
        smallest_growth_px=values["smallest_growth_px"],
        smallest_widening_px=values["smallest_widening_px"],
        has_suspected=values["has_suspected"],
        areas=tuple(
            AreaChange(each["id"], each["kind"], tuple(each["past_ids"]), amount_from(each["growth"]))
            for each in values.get("areas", ())
        ),
        cracks=tuple(
            CrackChange(
                id=each["id"],
                past_ids=tuple(each["past_ids"]),
                kind=each["kind"],
                compared_share=each["compared_share"],
                longer=amount_from(each["longer"]),
                wider=amount_from(each["wider"]),
                # Method 1 measured neither.
                opening=amount_from(each.get("opening")),
                sliding=amount_from(each.get("sliding")),
            )
            for each in values["cracks"]
        ),
    )
