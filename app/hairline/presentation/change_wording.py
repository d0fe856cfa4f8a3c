"""A comparison in plain words."""

from collections.abc import Mapping

from hairline.change.comparison import Amount, CrackChange, Outcome
from hairline.change.pair import Obstacle
from hairline.imaging.photo import Photo
from hairline.presentation.wording import Unit, Units, counted

_TOLD = 3
_NOTABLE_C = 5
_OBSTACLES: dict[Obstacle, str] = {
    "unaligned": "The photos could not be aligned: they may show different places, or too little of the same surface.",
    "other cracks": "The past cracks are not seen and others are: this may be another place, or a repaired one.",
    "gone": "Most of the past cracks are no longer seen: they may be repaired or covered, or the photo too poor.",
    "little shared": "Too little of the cracks can be seen in both photos. Take the photo again from the last viewpoint.",
    "unsure": "A stretch of crack looks new, but the past photo cannot prove it, or it may be writing. Look at it.",
    "suspected": "A suspected crack seems to have grown. Inspect the current photo, and accept or reject it.",
    "narrower": "Nothing has grown, but a crack looks narrower: from warmth, dirt or light, or the photos are swapped.",
    "no widths": "No new length is seen, but the widths could not be compared. Take the photo again in even light.",
}


def verdict_words(outcome: Outcome, unit: Unit, names: Mapping[int, str] | None = None) -> str:
    return f"{outcome.verdict.capitalize()}. {reason(outcome, unit, names)}"


def reason(outcome: Outcome, unit: Unit, names: Mapping[int, str] | None = None) -> str:
    """`names` takes the place of the current cracks' numbers."""
    if outcome.obstacle:
        return _OBSTACLES[outcome.obstacle]
    if not outcome.cracks:
        return (
            "No crack is counted, and no suspected one has grown."
            if outcome.has_suspected
            else "Neither photo shows a crack."
        )
    grown = sorted(outcome.grown, key=lambda crack: -(crack.longer.px if crack.longer else 0))
    if not grown:
        is_part = any(crack.longer is None for crack in outcome.cracks) or outcome.compared_share < 0.9
        return f"No crack is new, longer or wider{' in what both photos show' if is_part else ''}."
    sentences = [f"{crack_title(each.id, names)} is {_growth(each, unit)}." for each in grown[:_TOLD]]
    if rest := len(grown[_TOLD:]):
        sentences.append(f"{counted(rest, 'more crack')} grew.")
    return " ".join(sentences)


def crack_title(crack_id: int | None, names: Mapping[int, str] | None) -> str:
    return f"Crack {(names or {}).get(crack_id, crack_id)}" if crack_id else "A crack missing from the current mask"


def smallest_change(outcome: Outcome, unit: Unit) -> str | None:
    if outcome.smallest_growth_px is None:
        return None
    units, factor = Units(unit if outcome.mm_per_px else "px"), outcome.mm_per_px or 1
    words = f"This pair could have shown {units.length(outcome.smallest_growth_px * factor)} of new length"
    if outcome.smallest_widening_px:
        words += f", or a widening of {units.width(outcome.smallest_widening_px * factor)}"
    return f"{words}."


def change_figures(crack: CrackChange, unit: Unit) -> list[str]:
    """Such as "Length +41 mm ± 2 mm"."""
    figures = []
    if crack.longer and crack.longer.px:
        units, size, uncertainty = _in_units(crack.longer, unit)
        figures.append(f"Length +{units.length(size)} ± {units.length(uncertainty)}")
    if crack.wider:
        units, size, uncertainty = _in_units(crack.wider, unit)
        sign = "" if units.width(abs(size)) == units.width(0) else "-" if size < 0 else "+"
        figures.append(f"Width change {sign}{units.width(abs(size), uncertainty)}")
    return figures


def temperature_note(past_c: float | None, current_c: float | None) -> str | None:
    if past_c is None or current_c is None:
        return None
    if not (difference := round(current_c - past_c, 1)):
        return "The temperature was the same."
    words = f"It was {abs(difference):g} °C {'colder' if difference < 0 else 'warmer'} than at the past visit."
    if abs(difference) < _NOTABLE_C:
        return words
    return f"{words} Cracks open in the cold, so this may {'add to' if difference < 0 else 'hide'} a widening."


def order_warning(past: Photo, current: Photo) -> str | None:
    first, second = past.origin.taken_at, current.origin.taken_at
    if first and second and first > second:
        return f"By their own dates, {past.name} is the later of the two photos. Swap them if that is right."
    return None


def _growth(crack: CrackChange, unit: Unit) -> str:
    parts = []
    if crack.longer and crack.longer.px:
        units, size, _ = _in_units(crack.longer, unit)
        parts.append(f"new, {units.length(size)} long" if crack.kind == "new" else f"{units.length(size)} longer")
    if crack.wider and crack.wider.px > crack.wider.uncertainty_px:
        units, size, _ = _in_units(crack.wider, unit)
        parts.append(f"{units.width(size)} wider")
    return " and ".join(parts)


def _in_units(amount: Amount, unit: Unit) -> tuple[Units, float, float]:
    factor = amount.mm_per_px or 1
    return Units(unit if amount.mm_per_px else "px"), amount.px * factor, amount.uncertainty_px * factor
