"""Spots, visits and trends in plain words."""

from collections.abc import Sequence

from hairline.core.text import counted
from hairline.grading.schemes import NOT_GRADED
from hairline.library.entries import Spot, Visit, past_of
from hairline.library.gauges import GaugeHistory
from hairline.library.mending import Mended
from hairline.library.merging_visits import Merged
from hairline.library.orphans import RECOVERED
from hairline.library.series import Movements
from hairline.library.surface_rows import SavedSurface
from hairline.library.trends import Trend, events
from hairline.measurement.defects import CRACK
from hairline.presentation.change_wording import reason, temperature_note, verdict_words
from hairline.presentation.wording import Unit, Units, area_answer, with_suspected

SOUND = "Nothing in the library is damaged."


def spot_words(spot: Spot, unit: Unit) -> str:
    if spot.last_taken_at is None:
        return "no visits"
    width = "no scale" if spot.widest_mm is None else f"widest {Units(unit).width(spot.widest_mm)}"
    width = "no crack measured" if spot.widest_mm == 0 else width
    width += f", {spot.suspected} to check" if spot.suspected else ""
    return f"{width}, {counted(spot.visits, 'visit')}, last on {spot.last_taken_at.date()}"


def merged_words(merged: Merged) -> list[str]:
    """The counts, and then a sentence on each thing that needs the inspector's attention."""
    sentences = [
        f"{counted(merged.added, 'inspection')} added, {merged.updated} updated, {merged.known} already there."
    ]
    if merged.surfaces:
        sentences[0] += f" {counted(merged.surfaces, 'surface')} added."
    if merged.conflicts:
        sentences.append("Both sides had changed these. The later change holds, and what it replaced is in the bin:")
    return [*sentences, *merged.conflicts, *lost_words(merged.lost_photos)]


def mended_words(mended: Mended) -> list[str]:
    sentences = []
    if mended.damaged_copy:
        sentences.append(f"What could be read of the database is saved. The damaged one is {mended.damaged_copy.name}.")
    if mended.stand_ins:
        sentences.append(f"The names of some places are lost. They are now: {', '.join(mended.stand_ins)}.")
    if mended.dropped:
        sentences.append(f"Removed, since both photo and result are lost: {', '.join(mended.dropped)}.")
    if mended.dropped_surfaces:
        sentences.append(f"These surfaces could not be read. Save them again: {', '.join(mended.dropped_surfaces)}.")
    if mended.redone:
        sentences.append(f"Inspected anew, without their corrections and scale: {', '.join(mended.redone)}.")
    if mended.recovered:
        sentences.append(f'{counted(mended.recovered, "photo")} had no visit, and went to "{RECOVERED}".')
    if mended.strays:
        sentences.append(f"{counted(mended.strays, 'stored photo')} had no visit. Mend the library to get those back.")
    return [*sentences, *lost_words(mended.lost_photos)]


def lost_words(photo_names: Sequence[str]) -> list[str]:
    if not photo_names:
        return []
    return [f"Lost or damaged, though their results are kept: {', '.join(photo_names)}. A backup would put them back."]


def visit_words(visit: Visit, visits: Sequence[Visit], unit: Unit) -> str:
    """`visits` are those of its spot."""
    if visit.comparison is None:
        return "The first visit: later ones are compared with it."
    past = start = past_of(visit, visits)
    # A spot is dormant since the start of its run of dormant visits.
    while _is_dormant(visit) and start and _is_dormant(start) and (earlier := past_of(start, visits)):
        start = earlier
    since = f" since {start.remarks.taken_at.date()}" if start else ""
    sentences = [
        f"{visit.comparison.verdict.capitalize()}{since}. {reason(visit.comparison, unit, visit.letters)}",
        *events(visit, past),
        temperature_note(past.remarks.temperature_c if past else None, visit.remarks.temperature_c),
    ]
    return " ".join(filter(None, sentences))


def surface_words(surface: SavedSurface, unit: Unit) -> str:
    if surface.past_id is None:
        return "The first survey: later ones are compared with it."
    return verdict_words(surface.comparison, unit) if surface.comparison else "Not yet compared with the last survey."


def _is_dormant(visit: Visit) -> bool:
    return visit.comparison is not None and visit.comparison.verdict == "dormant"


def movement_words(movements: Movements, units: Units) -> tuple[str, str]:
    """Of the opening and of the sliding."""
    opening, sliding = (
        units.change(each.sizes[-1], each.uncertainty) for each in (movements.opening, movements.sliding)
    )
    return f"Opening {opening}", f"Sliding {sliding}"


def gauge_words(history: GaugeHistory, unit: Unit) -> str:
    if len(history.movements.visits) < 2:
        return "No reading yet: it needs another visit whose photo shows the surface's pattern on both sides of it."
    opening, sliding = movement_words(history.movements, Units(unit if history.is_in_mm else "px"))
    return f"{opening}. {sliding}. Both since {history.movements.visits[0].remarks.taken_at.date()}."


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
    remarks, findings, units = visit.remarks, visit.findings, Units(unit)
    found = None
    if widest := findings.widest:
        found = f"{CRACK.counted(len(findings.cracks))}, widest {_width_words(widest.size.max_width, visit, units)}"
        found += " (in doubt)" if widest.grade == NOT_GRADED else ""
    up_to = _width_words(findings.suspected_up_to, visit, units)
    parts = [with_suspected(found, len(findings.suspected), up_to)]
    parts += filter(None, [area_answer(findings, Units.of(findings, unit))])
    if remarks.gauge_mm:
        parts.append(f"gauge {units.width(remarks.gauge_mm)}")
    if remarks.temperature_c is not None:
        parts.append(f"{remarks.temperature_c:g} °C")
    if place := visit.result.photo.origin.place:
        parts.append(f"{place[0]:.5f}, {place[1]:.5f}")
    return "  ·  ".join([*parts, *remarks.tags, "checked" if remarks.is_checked else "not checked"])


def _width_words(width: float, visit: Visit, units: Units) -> str:
    """In millimetres if the visit has a scale of its own, else in pixels."""
    if visit.result.scale:
        return units.width(width)
    if shared := visit.borrowed_scale:
        return f"{units.width(width * shared.mm_per_px)} by another visit's scale"
    return Units("px").width(width)
