"""A job's details from a TOML file. docs/reports.md has the format."""

import math
import tomllib
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, get_args

from hairline.core.errors import HairlineError, naming
from hairline.core.text import folded
from hairline.core.typed import MM_PER_UNIT, parse_amount
from hairline.grading.condition_states import Measure
from hairline.grading.quantities import ranges_of
from hairline.job.details import (
    LINES,
    LONGEST_LINE,
    LONGEST_NOTE,
    LONGEST_TEXT,
    TEXTS,
    Element,
    JobDetails,
    Repair,
    band_key,
    checked_text,
    kind_key,
    read_logo,
)
from hairline.job.reading import content_of, text_of
from hairline.measurement.defects import kind_called
from hairline.measurement.patterns import Axis

_FOOT_M = MM_PER_UNIT["ft"] / 1000
_CRACK_RATES, _AREA_RATES = {"rate_per_m": 1, "rate_per_ft": _FOOT_M}, {"rate_per_m2": 1, "rate_per_ft2": _FOOT_M**2}
_STARTS = {"over_mm": 1, "over_in": MM_PER_UNIT["in"]}
# A band's start may be typed rounded, as 0.3 for 0.012 in.
_ROUNDING = 0.02

Table = Mapping[str, Any]


class CrackNote(NamedTuple):
    photo: str
    crack: int
    text: str


@dataclass(frozen=True)
class JobFile:
    fields: Table = field(default_factory=dict)  # those of `JobDetails` that it gives
    notes: Sequence[CrackNote] = ()

    def over(self, kept: JobDetails) -> JobDetails:
        """What it leaves out stays as it was."""
        return replace(kept, **self.fields)


def read_job_file(path: Path, bands_mm: Sequence[float]) -> JobFile:
    with naming(path):
        try:
            given = tomllib.loads("\n".join(text_of(content_of(path), "save it as UTF-8").splitlines()))
        except tomllib.TOMLDecodeError as error:
            raise HairlineError(f"not TOML: {error}. Text needs quotes, and a Windows path single ones") from error
        values = _table(given, ("title", *LINES, *TEXTS, "logo", "repairs", "elements", "notes"))
        fields: dict[str, Any] = {name: _text(values, name) for name in ("title", *LINES) if name in values}
        fields |= {name: _text(values, name, LONGEST_TEXT) for name in TEXTS if name in values}
        if "logo" in values:
            with naming("logo"):
                fields["logo"] = (logo := _text(values, "logo")) and read_logo(path.parent / logo)
        if "repairs" in values:
            fields["repairs"] = _repairs(_listed(values, "repairs"), bands_mm)
        if "elements" in values:
            fields["elements"] = _elements(_listed(values, "elements"))
        return JobFile(fields, list(map(_note, _listed(values, "notes"))))


def _table(given: Table, keys: Collection[str]) -> Table:
    values = {"_".join(key.casefold().replace("-", " ").split()): value for key, value in given.items()}
    if unknown := next((key for key in values if key not in keys), None):
        raise HairlineError(f"'{unknown}' is none of the keys that can stand there: {', '.join(keys)}")
    return values


def _listed(values: Table, key: str) -> list[Table]:
    if not (isinstance(tables := values.get(key, []), list) and all(isinstance(each, dict) for each in tables)):
        raise HairlineError(f"each of the {key} must begin with [[{key}]]")
    return tables


def _text(values: Table, key: str, longest: int = LONGEST_LINE) -> str:
    # As a number, 2027.10 would lose its last digit.
    if isinstance(value := values.get(key, ""), bool) or not isinstance(value, str | int):
        raise HairlineError(f"{key} must be text, in quotes")
    return checked_text(key, str(value), longest)


def _number(key: str, value: object) -> float:
    if isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value < 1e12:
        return float(value)
    return parse_amount(key, str(value))


def _one_of(values: Table, factors: Mapping[str, float]) -> tuple[float, float] | None:
    """The number under whichever of these keys is there, with that key's factor."""
    if len(given := [key for key in factors if key in values]) > 1:
        raise HairlineError(f"give {given[0]} or {given[1]}, and not both")
    return (_number(given[0], values[given[0]]), factors[given[0]]) if given else None


def _choice(values: Table, key: str, choices: Sequence[str]) -> Any:
    if (word := _text(values, key).casefold()) and word not in choices:
        raise HairlineError(f"{key} is one of {', '.join(choices)}, not '{word}'")
    return word or None


def _repairs(tables: Iterable[Table], bands_mm: Sequence[float]) -> dict[str, Repair]:
    repairs = {}
    for number, table in enumerate(tables, start=1):
        with naming(f"repair {number}"):
            values = _table(table, ("repair", "kind", *_STARTS, *_CRACK_RATES, *_AREA_RATES))
            kind = _text(values, "kind")
            _table(values, ("repair", "kind", *_AREA_RATES) if kind else ("repair", *_STARTS, *_CRACK_RATES))
            key, rate = (
                kind_key(kind_called(kind).key) if kind else _band(values, bands_mm),
                _one_of(values, _CRACK_RATES | _AREA_RATES),
            )
            if key in repairs:
                raise HairlineError("an earlier one is for the same band or kind")
            repairs[key] = Repair(_text(values, "repair"), rate[0] / rate[1] if rate else None)
    return repairs


def _band(values: Table, bands_mm: Sequence[float]) -> str:
    if (start := _one_of(values, _STARTS)) is None:
        raise HairlineError("it needs over_mm or over_in for a band of width, or the kind of an area")
    from_mm, to_mm = min(ranges_of(bands_mm), key=lambda each: abs(each[0] - math.prod(start)))
    if not math.isclose(from_mm, math.prod(start), rel_tol=_ROUNDING):
        starts = ", ".join(f"{each / start[1]:.4g}" for each in (0, *bands_mm))
        raise HairlineError(f"no band starts at {start[0]:g}; they start at {starts}, and --bands-mm gives others")
    return band_key(from_mm, to_mm)


def _elements(tables: Sequence[Table]) -> dict[str, Element]:
    elements = list(map(_element, tables))
    names = Counter(folded(name) for name, _ in elements)
    if twice := [name for name, _ in elements if names[folded(name)] > 1]:
        raise HairlineError(f"two elements have the name '{twice[0]}'")
    return dict(elements)


def _element(table: Table) -> tuple[str, Element]:
    values = _table(table, ("name", "runs", "measure", "total", "states", "reason"))
    name = _text(values, "name")
    with naming(f"element '{name}'"):
        if not (isinstance(states := values.get("states", []), list) and len(states) in (0, 4)):
            raise HairlineError("states must be four quantities, such as [120, 14, 2, 0]")
        element = Element(
            axis=_choice(values, "runs", get_args(Axis)),
            measure=_choice(values, "measure", get_args(Measure)) or "ft2",
            total=_number("total", values["total"]) if "total" in values else None,
            states=tuple(_number("states", each) for each in states),
            reason=_text(values, "reason"),
        )
    return name, element.checked(name or "the whole")


def _note(table: Table) -> CrackNote:
    values = _table(table, ("photo", "crack", "note"))
    if not (_text(values, "photo") and (number := _text(values, "crack")).isdecimal()):
        raise HairlineError("each of the notes needs its photo, and its crack's number in that photo")
    return CrackNote(_text(values, "photo"), int(number), _text(values, "note", LONGEST_NOTE))
