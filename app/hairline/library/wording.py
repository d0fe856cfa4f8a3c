"""Spots, visits and trends in plain words."""

from collections.abc import Sequence

from hairline.library.entries import CrackSize, Spot, Visit
from hairline.library.merging_visits import Merged
from hairline.library.trends import Trend, events
from hairline.presentation.change_wording import reason, temperature_note
from hairline.presentation.wording import Unit, Units, counted, with_suspected


def spot_words(spot: Spot, unit: Unit) -> str:
    if spot.last_taken_at is None:
        return "no visits"
    width = "no scale" if spot.widest_mm is None else f"widest {Units(unit).width(spot.widest_mm)}"
    width = "no crack measured" if spot.widest_mm == 0 else width
    width += f", {spot.suspected} to check" if spot.suspected else ""
    return f"{width}, {counted(spot.visits, 'visit')}, last on {spot.last_taken_at.date()}"


def merged_words(merged: Merged) -> str:
    return f"{counted(merged.added, 'inspection')} added, {merged.updated} updated, {merged.known} already there."


def visit_words(visit: Visit, past: Visit | None, unit: Unit) -> str:
    if visit.outcome is None:
        return "The first visit: later ones are compared with it."
    since = f" since {past.remarks.taken_at.date()}" if past else ""
    sentences = [
        f"{visit.outcome.verdict.capitalize()}{since}. {reason(visit.outcome, unit, visit.letters)}",
        *events(visit, past),
        temperature_note(past.remarks.temperature_c if past else None, visit.remarks.temperature_c),
    ]
    return " ".join(filter(None, sentences))


def trend_words(trend: Trend, unit: Unit) -> tuple[str, str]:
    """Of its width and of its length. No rate is given for a change that is within its uncertainty."""
    units = Units(unit if trend.is_in_mm else "px")
    sentences = []
    for name, series, written in (("Width", trend.width, units.width), ("Length", trend.length, units.length)):
        change = series.sizes[-1] - series.sizes[0]
        sign, words = "+" if change > 0 else "-", f"{name} {written(series.sizes[-1])}"
        if series.has_changed and series.per_year is not None:
            words += f", {'+' if series.per_year > 0 else '-'}{written(abs(series.per_year))} a year"
        elif series.has_changed:
            words += f", {sign}{written(abs(change))} in under four weeks"
        elif len(series.sizes) > 1:
            words += f", steady within {written(series.uncertainty)}" if series.uncertainty else ", no growth seen"
        sentences.append(words)
    return sentences[0], sentences[1]


def remark_words(visit: Visit, unit: Unit) -> str:
    """What was measured at this visit, beside what the inspector recorded."""
    remarks, units = visit.remarks, Units(unit)
    found = None
    if visit.sizes:
        widest = _widest(visit.sizes)
        found = f"{counted(len(visit.sizes), 'crack')}, widest {_width_words(widest, visit, units)}"
        found += "" if widest.is_graded else " (in doubt)"
    up_to = _width_words(_widest(visit.suspected), visit, units) if visit.suspected else ""
    parts = [with_suspected(found, len(visit.suspected), up_to)]
    if remarks.gauge_mm:
        parts.append(f"gauge {units.width(remarks.gauge_mm)}")
    if remarks.temperature_c is not None:
        parts.append(f"{remarks.temperature_c:g} °C")
    if visit.place:
        parts.append(f"{visit.place[0]:.5f}, {visit.place[1]:.5f}")
    return "  ·  ".join([*parts, *remarks.tags, "checked" if remarks.is_checked else "not checked"])


def _widest(sizes: Sequence[CrackSize]) -> CrackSize:
    return max(sizes, key=lambda size: size.width_mm or size.width_px)


def _width_words(size: CrackSize, visit: Visit, units: Units) -> str:
    if size.width_mm:
        return units.width(size.width_mm)
    if shared := visit.outcome.mm_per_px if visit.outcome else None:
        return f"{units.width(size.width_px * shared)} by another visit's scale"
    return Units("px").width(size.width_px)
