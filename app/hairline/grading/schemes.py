"""Width limits in use, and where a crack stands against them. docs/measuring.md has the sources."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from hairline.core.errors import HairlineError
from hairline.core.typed import MM_PER_UNIT

MOST_BANDS = 8
_INCH = MM_PER_UNIT["in"]
_WITHIN_OVER = ("Within the limit", "Over the limit")
_STATES = ("Condition state 1", "Condition state 2", "Condition state 3")


Status = Literal["over", "open", "within"]  # "open": it may be over a limit, and that cannot be told

_MAY_BE_BETTER, _SURE, _MAY_BE_WORSE = range(3)


class Priority(NamedTuple):
    """The one measure of severity. The higher, the sooner something needs looking at."""

    rank: int
    leaning: int

    @property
    def status(self) -> Status:
        return "over" if self.rank > 0 else "open" if self.leaning == _MAY_BE_WORSE else "within"


NO_PRIORITY = Priority(-1, _SURE)  # of a photo that has no graded crack
MAY_BE_OVER = Priority(0, _MAY_BE_WORSE)


@dataclass(frozen=True)
class Grade:
    name: str
    rank: int  # how many limits the width is over
    borderline: bool  # its uncertainty reaches across a limit
    may_be_worse: bool  # across the next one up, or nothing is known

    @property
    def priority(self) -> Priority:
        """Within a grade, what may be worse comes first, and what may be better last."""
        return Priority(self.rank, _MAY_BE_WORSE if self.may_be_worse else _MAY_BE_BETTER if self.borderline else _SURE)


NOT_GRADED = Grade("Not graded", 0, borderline=False, may_be_worse=True)
SUSPECTED = Grade("Suspected", 0, borderline=False, may_be_worse=True)


@dataclass(frozen=True)
class Scheme:
    title: str
    limits: tuple[float, ...]  # in millimetres, but for UNSCALED
    names: tuple[str, ...] = _WITHIN_OVER
    own_bands: tuple[float, ...] = ()  # widths that part the bands of quantities, in place of the limits

    @property
    def bands(self) -> tuple[float, ...]:
        return self.own_bands or self.limits

    @property
    def has_condition_states(self) -> bool:
        return self.names == _STATES

    def with_bands(self, widths: Iterable[float]) -> "Scheme":
        if len(bands := tuple(sorted(set(widths)))) >= MOST_BANDS:
            raise HairlineError(f"There can be at most {MOST_BANDS} bands, so give at most {MOST_BANDS - 1} widths")
        return replace(self, own_bands=() if bands == self.limits else bands)

    def grade(self, width: float, uncertainty: float) -> Grade:
        low, rank, high = (bisect_left(self.limits, width + each) for each in (-uncertainty, 0, uncertainty))
        return Grade(self.names[rank], rank, borderline=low != high, may_be_worse=high > rank)


SCHEMES = {
    "eurocode": Scheme("Eurocode 2, exposed concrete", (0.3,)),
    "eurocode-dry": Scheme("Eurocode 2, exposure X0 and XC1", (0.4,)),
    "eurocode-prestressed": Scheme("Eurocode 2, prestressed", (0.2,)),
    "aashto": Scheme("AASHTO, reinforced concrete", (0.012 * _INCH, 0.05 * _INCH), _STATES),
    "aashto-prestressed": Scheme("AASHTO, prestressed concrete", (0.004 * _INCH, 0.009 * _INCH), _STATES),
    "aci-dry": Scheme("ACI 224R, dry air", (0.41,)),
    "aci-moist": Scheme("ACI 224R, moist air or soil", (0.30,)),
    "aci-deicing": Scheme("ACI 224R, de-icing chemicals", (0.18,)),
    "aci-seawater": Scheme("ACI 224R, seawater", (0.15,)),
    "aci-water-retaining": Scheme("ACI 224R, water-retaining", (0.10,)),
    "bre": Scheme("BRE Digest 251, masonry", (0.1, 1, 5, 15, 25), tuple(f"Category {n}" for n in range(6))),
    "pci": Scheme("Pavement condition index, asphalt", (10, 75), ("Low severity", "Medium severity", "High severity")),
}
DEFAULT_SCHEME = "eurocode"

# The hierarchical CNN paper's classes, in pixels, for a photo with no scale.
UNSCALED = Scheme("No scale", (5,), ("Weak", "Significant"), own_bands=(2, 5, 10, 20))


def scheme_values(scheme: Scheme) -> dict[str, Any]:
    """As it is stored."""
    values = {"title": scheme.title, "limits": scheme.limits, "names": scheme.names}
    return values | {"bands": scheme.own_bands} if scheme.own_bands else values


def scheme_from(values: Mapping[str, Any]) -> Scheme:
    return Scheme(values["title"], tuple(values["limits"]), tuple(values["names"]), tuple(values.get("bands", ())))


def own_scheme(limit_mm: float) -> Scheme:
    return Scheme("Own limit", (limit_mm,))
