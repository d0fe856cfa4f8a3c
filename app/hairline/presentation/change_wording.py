"""A comparison in plain words."""

from collections.abc import Mapping

from hairline.change.changes import Change
from hairline.change.comparison import GROWTH, Amount, AreaChange, Comparison, CrackChange, Obstacle
from hairline.change.pair import Pair
from hairline.core.text import capitalised, counted
from hairline.measurement.defects import CRACK, kind_called
from hairline.presentation.wording import Unit, Units, crack_name

_TOLD = 3
_NOTABLE_C = 5
_OBSTACLES: dict[Obstacle, str] = {
    "unaligned": "The photos could not be aligned: they may show different places, or too little of the same surface.",
    "other cracks": "The past cracks are not seen and others are: this may be another place, or a repaired one.",
    "gone": "Most of the past cracks are no longer seen: they may be repaired or covered, or the photo too poor.",
    "little shared": "Too little of the cracks can be seen in both photos. Take it again from the last viewpoint.",
    "unsure": "A stretch looks new, but it may be no crack, or the past photo cannot prove it. Look at it.",
    "missed": "A known crack is still there but was not found, so its length could not be checked. Trace it.",
    "shorter": "A crack has lost length: the photos may be swapped, or it has been filled or has closed.",
    "parallax": "A crack's faces seem to have moved, but so would a step between them. Use the last viewpoint.",
    "disputed": "A crack seems to have moved in some photos and not in others. Look at it, and take them again.",
    "darker": "A crack looks wider, but its faces have not moved: it may be wet or dirty, or its lips may have broken.",
    "suspected": "A suspected crack seems to have grown. Inspect the current photo, and accept or reject it.",
    "narrower": "Nothing has grown, but a crack is narrower: from warmth or dirt, or the photos are swapped.",
    "no widths": "No new length is seen, but the widths could not be compared. Take the photo again in even light.",
}


def verdict_words(comparison: Comparison, unit: Unit, names: Mapping[int, str] | None = None) -> str:
    return f"{comparison.verdict.capitalize()}. {reason(comparison, unit, names)}"


def reason(comparison: Comparison, unit: Unit, names: Mapping[int, str] | None = None) -> str:
    """`names` takes the place of the current cracks' numbers. An area that has grown or is new is told after them."""
    areas = list(filter(None, (_area_words(area, unit) for area in comparison.areas if comparison.is_one_place)))
    more = [f"{counted(len(areas) - _TOLD, 'more area')} grew or came."] * (len(areas) > _TOLD)
    return " ".join([_of_cracks(comparison, unit, names), *areas[:_TOLD], *more])


def _area_words(area: AreaChange, unit: Unit) -> str | None:
    name = f"{capitalised(kind_called(area.kind).noun)} {area.id}"
    if not area.past_ids:
        return f"{name} is not among the past photo's counted areas."
    if not (area.growth and area.growth.px > area.growth.uncertainty_px):
        return None
    units, size, uncertainty = _in_units(area.growth, unit)
    return f"{name} has grown by {units.area(size, uncertainty)}."


def _of_cracks(comparison: Comparison, unit: Unit, names: Mapping[int, str] | None) -> str:
    if comparison.obstacle:
        return _OBSTACLES[comparison.obstacle]
    if not comparison.cracks:
        return (
            "No crack is counted, and no suspected one has grown."
            if comparison.has_suspected
            else "Neither photo shows a crack."
        )
    grown = sorted(comparison.grown, key=lambda crack: -(crack.longer.px if crack.longer else 0))
    if not grown:
        is_part = any(crack.longer is None for crack in comparison.cracks) or comparison.compared_share < 0.9
        return f"No crack is new, longer or wider{' in what both photos show' if is_part else ''}."
    sentences = [f"{crack_title(each.id, names)} {_growth(each, unit)}." for each in grown[:_TOLD]]
    if rest := len(grown[_TOLD:]):
        sentences.append(f"{CRACK.counted(rest, 'more')} grew.")
    return " ".join(sentences)


def crack_title(crack_id: int | None, names: Mapping[int, str] | None) -> str:
    return f"Crack {crack_name(crack_id, names)}" if crack_id else "A crack missing from the current mask"


def smallest_change(comparison: Comparison, unit: Unit) -> str | None:
    if comparison.smallest_growth_px is None:
        return None
    units, factor = Units(unit if comparison.mm_per_px else "px"), comparison.mm_per_px or 1
    words = f"This pair could have shown {units.length(comparison.smallest_growth_px * factor)} of new length"
    if comparison.smallest_widening_px:
        words += f", or a widening of {units.width(comparison.smallest_widening_px * factor)}"
    return f"{words}."


def change_figures(crack: CrackChange, unit: Unit) -> list[str]:
    """Such as "Length +41 mm ± 2 mm"."""
    figures = []
    if crack.longer and crack.longer.px:
        units, size, uncertainty = _in_units(crack.longer, unit)
        figures.append(f"Length +{units.length(size)} ± {units.length(uncertainty)}")
    if crack.opening and crack.sliding:
        figures += [f"Opening {_signed(crack.opening, unit)}", f"Sliding {_signed(crack.sliding, unit)}"]
    elif crack.wider:
        figures.append(f"Width change {_signed(crack.wider, unit)}, by its line: its faces could not be followed")
    return figures


def _signed(amount: Amount, unit: Unit) -> str:
    """Such as "+0.21 ± 0.05 mm"."""
    units, size, uncertainty = _in_units(amount, unit)
    return units.change(size, uncertainty)


def temperature_note(past_c: float | None, current_c: float | None) -> str | None:
    if past_c is None or current_c is None:
        return None
    if not (difference := round(current_c - past_c, 1)):
        return "The temperature was the same."
    words = f"It was {abs(difference):g} °C {'colder' if difference < 0 else 'warmer'} than at the past visit."
    if abs(difference) < _NOTABLE_C:
        return words
    return f"{words} Cracks open in the cold, so this may {'add to' if difference < 0 else 'hide'} a widening."


def pair_note(pair: Pair) -> str | None:
    """What to bear in mind: photos in the wrong order, or a difference in temperature."""
    past, current = pair.captions
    if past.taken_at and current.taken_at and past.taken_at > current.taken_at:
        return f"By their own dates, {pair.past.photo.name} is the later of the two photos. Swap them if that is right."
    return temperature_note(past.temperature_c, current.temperature_c)


def listed_changes(pair: Pair) -> list[tuple[CrackChange, Change, str]]:
    """Each crack's figures, its place and a word for its change, the grown ones first."""
    listed = []
    for crack, change in zip(pair.comparison.cracks, pair.changes, strict=True):
        doubts = {
            "May be longer": bool(change.unsure_runs),
            "Not found": change.is_missed,
            "May have moved": change.may_have_moved,
            "Looks wider": change.is_darker,
        }
        words = (name for name, holds in doubts.items() if holds and crack.kind not in GROWTH)
        listed.append((crack, change, next(words, crack.kind.capitalize())))
    return sorted(listed, key=lambda each: each[0].kind not in GROWTH)


def change_title(pair: Pair, crack: CrackChange) -> str:
    if crack.id:
        return crack_title(crack.id, pair.letters)
    if not crack.past_ids:
        return "Not in the mask"
    return f"Past crack {crack_name(crack.past_ids[0], pair.captions[0].letters)}"


def _growth(crack: CrackChange, unit: Unit) -> str:
    parts = []
    if crack.longer and crack.longer.px:
        units, size, _ = _in_units(crack.longer, unit)
        parts.append(f"new, {units.length(size)} long" if crack.kind == "new" else f"{units.length(size)} longer")
    if (wider := crack.width_change) and wider.px > wider.uncertainty_px:
        units, size, _ = _in_units(wider, unit)
        parts.append(f"{units.width(size)} wider")
    clauses = [f"is {' and '.join(parts)}"] if parts else []
    if crack.sliding and crack.sliding.is_sure:
        units, size, _ = _in_units(crack.sliding, unit)
        clauses.append(f"has slid by {units.width(abs(size))}")
    return ", and ".join(clauses)


def _in_units(amount: Amount, unit: Unit) -> tuple[Units, float, float]:
    factor = amount.mm_per_px or 1
    return Units(unit if amount.mm_per_px else "px"), amount.px * factor, amount.uncertainty_px * factor
