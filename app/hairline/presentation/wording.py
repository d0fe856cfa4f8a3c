"""Figures and findings in plain words."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from hairline.core.text import capitalised, counted
from hairline.core.typed import MM_PER_UNIT
from hairline.grading.findings import AreaFinding, Finding, Findings, severity
from hairline.grading.quantities import AreaTotal, area_totals
from hairline.grading.schemes import NOT_GRADED, Scheme
from hairline.measurement.defects import CRACK, Defect, Doubt, kind_called
from hairline.measurement.patterns import Pattern
from hairline.measurement.scale import Scale

Unit = Literal["mm", "in"]

_DOUBTS: dict[Doubt, str] = {
    "light": "Lighter than its surround, so this is the width of the light line.",
    "faint": "Too faint against the surface to measure. Step closer.",
    "blurred": "Blurred or filled, so its edges are unclear. Hold still and focus on it.",
    "too short": "Too short to have a width. It may be a pore, or a speck of the mask.",
    "too fine": "Finer than this photo can measure. Step closer.",
    "too far": "Too far behind the card for its scale to hold.",
}
# An area is written in a unit from so many of it.
_LEAST_IN = {"m": 0.1, "cm": 10}
_AREA_STEPS: dict[str, dict[str, float]] = {
    "px": {"px": 1},
    "mm": {"m": 1e6, "cm": 100, "mm": 1},
    "in": {"ft": 304.8**2, "in": 25.4**2},
}
_SOURCES = {
    "card": "Scale from the card",
    "points": "Scale from two points",
    "distance": "Scale from distance",
    "rangefinder": "Scale from rangefinder",
    "typed": "Scale as typed",
    "visit": "Scale from another visit",
    "surface": "Scale from its surface",
    "georeference": "Scale from the georeference",
}


@dataclass(frozen=True)
class Units:
    """Writes sizes that are in millimetres, or with the unit "px" in pixels."""

    unit: Unit | Literal["px"]

    @classmethod
    def of(cls, findings: Findings, preferred: Unit) -> "Units":
        return cls(preferred if findings.result.scale else "px")

    @property
    def step(self) -> float:
        """One of this unit, in the unit of the sizes."""
        return MM_PER_UNIT.get(self.unit, 1.0)

    def width(self, size: float, uncertainty: float | None = None) -> str:
        decimals = {"px": 1, "mm": 2 if size < 10 else 1, "in": 3}[self.unit]
        text = f"{size / self.step:.{decimals}f}"
        if uncertainty is not None:
            # Never rounded down to a zero that would look sure.
            text += f" ± {max(uncertainty / self.step, 10**-decimals):.{decimals}f}"
        return f"{text} {self.unit}"

    def change(self, size: float, uncertainty: float | None = None) -> str:
        """As a width, with its sign unless it is written as zero."""
        sign = "" if self.width(abs(size)) == self.width(0) else "-" if size < 0 else "+"
        return sign + self.width(abs(size), uncertainty)

    def limit(self, size: float) -> str:
        """As a width, but with up to two more decimals where it has them."""
        value, least = size / self.step, len(self.width(size).split()[0].partition(".")[2])
        decimals = next((each for each in (least, least + 1) if math.isclose(round(value, each), value)), least + 2)
        return f"{value:.{min(decimals, 4)}f} {self.unit}"

    def length(self, size: float) -> str:
        value = size / self.step
        if self.unit == "mm" and value >= 1000:
            return f"{value / 1000:.2f} m"
        if self.unit == "in" and value >= 36:
            return f"{value / 12:.1f} ft"
        decimals = (2 if value < 1 else 1) if self.unit == "in" else int(value < 10)
        return f"{value:.{decimals}f} {self.unit}"

    def area(self, size: float, uncertainty: float | None = None) -> str:
        """To three digits, and the uncertainty to the same place."""
        steps = _AREA_STEPS[self.unit]
        unit = next((name for name, step in steps.items() if abs(size) >= _LEAST_IN.get(name, 1) * step), [*steps][-1])
        value = size / steps[unit]
        place = min(3, 2 - math.floor(math.log10(abs(value) or 100)))
        value, decimals = round(value, place), max(0, place)
        rounded = max(round((uncertainty or 0) / steps[unit], place), 10**-place)
        spread = "" if uncertainty is None else f" ± {rounded:,.{decimals}f}"
        return f"{value:,.{decimals}f}{spread} {unit}²"

    def round_length(self, about: float) -> tuple[float, str]:
        """A round length that is no more than `about`, and its words."""
        value = round_down(about / self.step)
        return value * self.step, f"{value:g} {self.unit}"


def long_unit(unit: Unit) -> str:
    """For lengths of crack and distances, where widths are in this one."""
    return "ft" if unit == "in" else "m"


def feet_and_inches(length_mm: float) -> str:
    feet, inches = divmod(round(length_mm / MM_PER_UNIT["in"]), 12)
    return f"{feet:,} ft {inches} in" if feet else f"{inches} in" if inches or not length_mm else "under 1 in"


def round_down(about: float) -> float:
    """To 1, 2, 5, 10 and so on."""
    power = 10 ** math.floor(math.log10(about))
    return max(each * power for each in (1, 2, 5) if each * power <= about * 1.000001)


def defect_name(defect: Defect) -> str:
    """Such as "Crack 2" or "Suspected spall 5"."""
    return capitalised(f"{'suspected ' * defect.is_suspected}{defect.kind.noun} {defect.id}")


def area_words(totals: Sequence[AreaTotal], suspected: int, units: Units) -> str | None:
    """Such as "2 spalls, 0.120 m². 1 suspected area to check". There is no all-clear: the model knows few kinds."""
    sentences = [
        ", ".join(
            [kind_called(each.kind).counted(each.count)]
            + [units.area(each.area)] * (each.count > each.too_far)
            + [f"{each.too_far} too far to be measured"] * bool(each.too_far)
        )
        for each in totals
    ]
    sentences += [f"{counted(suspected, 'suspected area')} to check"] * bool(suspected)
    return ". ".join(sentences) or None


def area_answer(findings: Findings, units: Units) -> str | None:
    return area_words(area_totals(findings), sum(each.area.is_suspected for each in findings.areas), units)


def extent_words(finding: AreaFinding, units: Units) -> str:
    """Such as "412 mm by 180 mm, 25 mm deep". A typed depth needs no scale."""
    if finding.is_too_far:
        return f"{_DOUBTS['too far']} It is in no total"
    size, depth_mm = finding.size, finding.area.depth_mm
    depth = f", {Units('in' if units.unit == 'in' else 'mm').length(depth_mm)} deep" if depth_mm else ""
    return f"{units.length(size.length)} by {units.length(size.breadth)}{depth}"


def widest_words(finding: Finding, units: Units) -> str:
    """Such as "0.42 ± 0.05 mm". Of a width that the photo does not resolve, only the most that it can be."""
    if finding.is_unresolved:
        return f"under {units.width(finding.stated_width)}"
    return units.width(finding.size.max_width, finding.size.uncertainty)


def widest_label(finding: Finding, units: Units) -> str:
    """For a picture, which has no room for the uncertainty."""
    return f"{'under ' * finding.is_unresolved}{units.width(finding.stated_width)}"


def pattern_words(pattern: Pattern, units: Units) -> str:
    """Such as "Vertical, 310 mm from the next"."""
    if pattern.mesh_area:
        return f"{pattern.name(None)} over {units.area(pattern.mesh_area)}, {units.length(pattern.spacing or 0)} apart"
    return pattern.name(None) + (f", {units.length(pattern.spacing)} from the next" if pattern.spacing else "")


def doubt_words(finding: Finding) -> str | None:
    return _DOUBTS[finding.crack.doubt] if finding.crack.doubt else None


def grade_words(finding: Finding) -> str:
    return f"{finding.grade.name}{', borderline' if finding.grade.borderline else ''}"


def scheme_words(scheme: Scheme, unit: Unit) -> str:
    return f"{scheme.title} ({', '.join(map(Units(unit).limit, scheme.limits))})"


def scale_words(scale: Scale, units: Units) -> str:
    spread = f" ± {scale.uncertainty:.0%}" if scale.uncertainty else ""
    return f"{_SOURCES[scale.source]}: {scale.mm_per_px / units.step:.3g} {units.unit}/px{spread}"


def answer(findings: Findings, units: Units) -> str:
    """Such as "3 cracks, 1.24 m in all, widest 0.42 mm: over the 0.30 mm limit. 2 more to check, up to 1.40 mm"."""
    up_to = units.width(findings.suspected_up_to)
    return with_suspected(_counted_words(findings, units), len(findings.suspected), up_to)


def with_suspected(found: str | None, suspected: int, up_to: str) -> str:
    """The words on the counted cracks, if any, and on the suspected ones. The one place that gives the all-clear."""
    if not suspected:
        return found or "No cracks found"
    start = f"{found}. {suspected} more" if found else CRACK.counted(suspected, "suspected")
    return f"{start} to check, up to {up_to}"


def _counted_words(findings: Findings, units: Units) -> str | None:
    widest = findings.widest
    if widest is None:
        return None
    length = units.length(findings.total_length).replace(" in", " inches")
    words = (
        f"{CRACK.counted(len(findings.cracks))}, {length} in all, "
        f"widest {units.width(widest.size.max_width)}{' (in doubt)' if widest.crack.doubt else ''}"
    )
    if findings.result.scale is None:
        return words
    graded = [finding for finding in findings.cracks if finding.grade != NOT_GRADED]
    statuses = [_status(graded, findings.scheme, units)] if graded else []
    if ungraded := len(findings.cracks) - len(graded):
        statuses.append(f"{ungraded} could not be graded")
    return f"{words}: {', and '.join(statuses)}"


def _status(graded: list[Finding], scheme: Scheme, units: Units) -> str:
    # A finer crack that is less certain can reach the limit where the widest does not.
    worst = max(graded, key=severity)
    if len(scheme.limits) > 1:
        return grade_words(worst).lower()
    status = "borderline at" if worst.grade.borderline else "over" if worst.grade.rank else "within"
    return f"{status} the {units.limit(scheme.limits[0])} limit"


def crack_name(number: int, letters: Mapping[int, str] | None) -> str:
    """Its letter at its spot, or its number on its surface. The parts of crack A are A1, A2 and so on."""
    if not letters or number not in letters:
        return str(number)
    if not (name := letters[number]).isalpha():
        return name
    parts = sorted(each for each, letter in letters.items() if letter == name)
    return f"{name}{parts.index(number) + 1}" if len(parts) > 1 else name
