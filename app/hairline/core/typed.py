"""Values as people type them: `0.25`, `0,25`, `0.25 mm`, `1/8 in`, `-3,5 °C`, `31.12.2026`."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import datetime, timedelta

from hairline.core.errors import HairlineError

PROVIDERS = ("auto", "cpu", "cuda")
MM_PER_UNIT = {"\u03bcm": 0.001, "mm": 1.0, "cm": 10.0, "m": 1000.0, "in": 25.4, "ft": 304.8}

_SPELLINGS = {
    "\u03bcm": "[\u03bcu]m|microns?",
    "mm": "mm|millimet(re|er)s?",
    "cm": "cm|centimet(re|er)s?",
    "m": "m|met(re|er)s?",
    "in": 'in\\.?|inch(es)?|["\u201d]|\u2032\u2032',
    "ft": "ft\\.?|foot|feet",
}
_LENGTH = re.compile(
    r"((?P<whole>\d{1,3})[ -]+(?=\d+/\d))?"
    r"(?P<number>[-+]?(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?)(/(?P<parts>[1-9]\d{0,2}))?"
    rf"\s*(?P<unit>{'|'.join(_SPELLINGS.values())})?(\s*(/|per)\s*(px|pixel))?"
)
_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_AMOUNT = re.compile(
    r"(?P<whole>\d{1,12}|[1-9]\d{0,2}(?P<mark>[.,])\d{3}((?P=mark)\d{3}){0,2})((?!(?P=mark))[.,](?P<part>\d+))?"
)
_TEMPERATURE = re.compile(r"([-+]?\d+(?:[.,]\d{1,2})?)\s*[°o]?\s*([cf]?)")
_DATE = re.compile(r"(\d{1,4})([-./])\s*(\d{1,2})\2\s*(\d{1,4})(?:[ t,]+(\d{1,2}):(\d\d)(?::(\d\d))?)?")


def _plain(text: str) -> str:
    # Or one and a half would become eleven halves.
    text = re.sub("(?=[¼-¾⅐-⅞])", " ", text)
    return unicodedata.normalize("NFKC", text).strip().lower().replace("\u2212", "-").replace("\u2044", "/")


def parse_temperature_c(text: str) -> float:
    if not (match := _TEMPERATURE.fullmatch(_plain(text))):
        raise HairlineError(f"The temperature must be a number, such as -3.5 or 40 F, not '{text.strip()}'")
    value = float(match[1].replace(",", "."))
    celsius = round((value - 32) / 1.8, 1) if match[2] == "f" else value
    if not -70 <= celsius <= 90:
        raise HairlineError(f"The temperature cannot be {celsius:g} °C")
    return celsius


def parse_amount(name: str, text: str) -> float:
    """A price or a quantity, such as `85`, `12,50`, `1.250,00` or `$1,250.00`."""
    bare = "".join(
        each for each in _plain(text) if unicodedata.category(each) not in ("Sc", "Zs") and each not in "'\u2019"
    )
    if _THOUSANDS.fullmatch(bare):
        raise HairlineError(f"{name} '{text.strip()}' can be read two ways: type it without a mark for thousands")
    if not (match := _AMOUNT.fullmatch(bare)):
        raise HairlineError(f"{name} must be a number, such as 85 or 12.50, not '{text.strip()}'")
    return float(f"{re.sub('[.,]', '', match['whole'])}.{match['part'] or 0}")


def parse_widths_mm(text: str, typed_in: str) -> list[float]:
    """Such as `0.2, 0.5`, `0,2; 0,5` or `0.2 mm 1 mm`."""
    parts = re.split(r";|,\s|\s(?=[\d.,]+(?![\d/]))" + ("|," if "." in text else ""), _plain(text))
    return [BAND_MM.parse(part, typed_in) for part in parts if part.strip()]


def parse_date(text: str) -> datetime:
    """With dots the day comes first. With slashes or dashes it may not, so one that reads both ways is refused."""
    match = _DATE.fullmatch(_plain(text))
    if not match or 4 not in (len(match[1]), len(match[4])):
        raise HairlineError(f"The date must be like 2026-12-31 or 2026-12-31 14:30, not '{text.strip()}'")
    year, month, day = (int(each) for each in match.group(1, 3, 4))
    if len(match[1]) != 4:
        year, day = day, year
        if match[2] != "." and day != month and max(day, month) <= 12:
            raise HairlineError(
                f"The date '{text.strip()}' can be read two ways: "
                f"type {year}-{month:02}-{day:02} or {year}-{day:02}-{month:02}"
            )
        day, month = (month, day) if month > 12 else (day, month)
    try:
        date = datetime(year, month, day, int(match[5] or 0), int(match[6] or 0), int(match[7] or 0))
    except ValueError as error:
        raise HairlineError(f"There is no such date as '{text.strip()}'") from error
    if year < 1900 or date > datetime.now() + timedelta(days=1):
        raise HairlineError(f"A photo cannot have been taken on {date.date()}")
    return date


@dataclass(frozen=True)
class Quantity:
    """A kind of length, and the range in its unit outside which a value must be a mistake."""

    name: str
    unit: str
    lowest: float
    highest: float

    def allows(self, value: float) -> bool:
        return self.lowest <= value <= self.highest

    def check(self, value: float) -> float:
        if value <= 0:
            raise HairlineError(f"{self.name} must be more than zero")
        if not self.allows(value):
            raise HairlineError(
                f"{self.name} cannot be {value:g} {self.unit}: "
                f"it must lie between {self.lowest:g} and {self.highest:g} {self.unit}"
            )
        return value

    def parse(self, text: str, typed_in: str | None = None) -> float:
        """The value in this quantity's unit. A number without a unit is in `typed_in`, or in that one."""
        match = _LENGTH.fullmatch(_plain(text))
        if not match:
            raise HairlineError(f"{self.name} must be a number, such as 0.25, 12 cm or 1/8 in, not '{text.strip()}'")
        value = int(match["whole"] or 0) + float(match["number"].replace(",", ".")) / int(match["parts"] or 1)
        named = (unit for unit, spellings in _SPELLINGS.items() if re.fullmatch(spellings, match["unit"] or ""))
        if (unit := next(named, typed_in or self.unit)) != self.unit:
            value *= MM_PER_UNIT[unit] / MM_PER_UNIT[self.unit]
        # Who measures in inches never parts thousands with a point.
        is_decimal = unit in ("in", "ft") and "." in match["number"]
        if (
            not is_decimal
            and _THOUSANDS.fullmatch(match["number"])
            and self.allows(value)
            and self.allows(1000 * value)
        ):
            whole, part = re.split("[.,]", match["number"])
            decimal = f"{whole}.{part[:2] if part[2] == '0' else part + '0'}"
            raise HairlineError(
                f"{self.name} '{match['number']}' can be read two ways: type {whole}{part} or {decimal}"
            )
        return self.check(value)


# From a microscope to a drone high above a road.
MM_PER_PX = Quantity("The size of a pixel", "mm", 0.0005, 100)
DISTANCE_M = Quantity("The distance", "m", 0.02, 500)
KNOWN_LENGTH_MM = Quantity("The length", "mm", 0.5, 100_000)
LIMIT_MM = Quantity("The width limit", "mm", 0.01, 200)
BAND_MM = Quantity("A band's width", "mm", 0.01, 200)
DEPTH_MM = Quantity("The depth", "mm", 0.1, 999)
GAUGE_MM = Quantity("The gauge reading", "mm", 0.01, 200)
