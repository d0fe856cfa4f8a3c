"""A job's details, as a survey or a structure keeps them."""

import io
from base64 import b64encode
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from PIL import Image

from hairline.core.errors import HairlineError
from hairline.core.text import folded, printable
from hairline.grading.condition_states import Measure
from hairline.imaging.photo import read_photo
from hairline.measurement.patterns import Axis

LONGEST_LINE, LONGEST_NOTE, LONGEST_TEXT = 300, 2000, 50_000
# Each text of a job by its key in a job's file, with its label.
LINES = {
    "client": "Client",
    "job_number": "Job number",
    "site": "Site",
    "weather": "Weather",
    "inspector": "Inspected by",
    "checked_by": "Checked by",
    "firm": "Firm",
    "currency": "Currency",
}
TEXTS = {"conclusions": "Conclusions", "recommendations": "Recommendations"}
_LOGO_PX = (900, 300)


@dataclass(frozen=True)
class Repair:
    words: str = ""
    rate: float | None = None  # for a metre of crack, or a square metre of an area


@dataclass(frozen=True)
class Element:
    """A part of a structure, such as a deck or a pier."""

    axis: Axis | None = None  # the way that it runs in its photos
    # The rest is for AASHTO's condition states.
    measure: Measure = "ft2"
    total: float | None = None
    states: tuple[float, ...] = ()  # the engineer's own quantities in states 1 to 4
    reason: str = ""

    def checked(self, name: str) -> "Element":
        if self.measure == "ft" and self.axis is None:
            raise HairlineError(f"To measure {name} by the foot, say which way it runs in its photos")
        if self.total is not None and sum(self.states) > self.total + 1e-6:
            raise HairlineError(
                f"The states of {name} add up to {sum(self.states):g}, over its total of {self.total:g}"
            )
        return self


@dataclass(frozen=True)
class PhotoDetails:
    caption: str = ""
    location: str = ""
    element: str = ""


@dataclass(frozen=True)
class JobDetails:
    """Its fields' names are the keys that are stored."""

    title: str = ""  # of its report, in place of the survey's or the structure's name
    client: str = ""
    job_number: str = ""
    site: str = ""
    weather: str = ""
    inspector: str = ""
    checked_by: str = ""
    firm: str = ""
    logo: str = field(default="", repr=False)  # a PNG in Base64
    conclusions: str = ""
    recommendations: str = ""
    currency: str = ""
    repairs: Mapping[str, Repair] = field(default_factory=dict)  # by `band_key` or `kind_key`
    elements: Mapping[str, Element] = field(default_factory=dict)  # by name
    photos: Mapping[str, PhotoDetails] = field(default_factory=dict)  # by SHA-256, a space and the title

    def photo(self, sha256: str, title: str) -> PhotoDetails:
        """They follow a photo that is renamed, and not another that takes its name."""
        return (
            self.photos.get(f"{sha256} {title}") or (self._by_content.get(sha256) if sha256 else None) or PhotoDetails()
        )

    def with_photos(self, changes: Mapping[tuple[str, str], Mapping[str, str]]) -> "JobDetails":
        """By SHA-256 and title, the fields that change. An element keeps the spelling that it first had."""
        names, photos = {folded(each.element): each.element for each in self.photos.values()}, dict(self.photos)
        for key, values in changes.items():
            details = replace(self.photo(*key), **values)
            photos[" ".join(key)] = replace(details, element=names.setdefault(folded(details.element), details.element))
        return replace(self, photos=photos)

    def element(self, name: str) -> Element:
        return next((each for known, each in self.elements.items() if folded(known) == folded(name)), Element())

    @cached_property
    def _by_content(self) -> dict[str, PhotoDetails]:
        return {key.partition(" ")[0]: each for key, each in self.photos.items()}

    @property
    def values(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_values(cls, values: Mapping[str, Any] | None) -> "JobDetails":
        if not values:
            return cls()
        return cls(
            **{name: values[name] for name in ("title", *LINES, *TEXTS, "logo")},
            repairs={key: Repair(**each) for key, each in values["repairs"].items()},
            elements={
                key: Element(**each | {"states": tuple(each["states"])}) for key, each in values["elements"].items()
            },
            photos={key: PhotoDetails(**each) for key, each in values["photos"].items()},
        )


def joint_element(photos: Iterable[PhotoDetails]) -> str:
    """That of a surface. Where its photos name several, it is not known where one ends, so they stay together."""
    return " and ".join(sorted({each.element for each in photos if each.element}))


def band_key(from_mm: float, to_mm: float | None) -> str:
    """A rate holds for a range of widths, and never passes to another when the bands change."""
    return f"band {from_mm:.4g} {to_mm or 0:.4g}"


def kind_key(kind: str) -> str:
    return f"area {kind.casefold()}"


def checked_text(label: str, text: str, longest: int = LONGEST_LINE) -> str:
    if len(text := printable(text).strip()) > longest:
        raise HairlineError(f"{label} can have at most {longest:,} characters")
    return text


def read_logo(path: Path) -> str:
    """Small, and on white where it is transparent."""
    # It says in plain words what is wrong with a file that is no picture.
    read_photo(path)
    with Image.open(path) as given:
        logo, file = given.convert("RGBA"), io.BytesIO()
    logo.thumbnail(_LOGO_PX)
    Image.alpha_composite(Image.new("RGBA", logo.size, "white"), logo).convert("RGB").save(file, "PNG")
    return b64encode(file.getvalue()).decode()
