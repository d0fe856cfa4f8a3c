"""A survey's surfaces. Unlike making them, this needs no SciPy."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from hairline.survey.map_edits import MapEdits
from hairline.survey.survey import Done

if TYPE_CHECKING:
    from hairline.presentation.sheet import Sheet


@dataclass(frozen=True, eq=False)
class Mapped:
    sheet: "Sheet"
    photos: tuple[Done, ...]

    @property
    def files(self) -> list[str]:
        """The SHA-256 of each."""
        return [each.sha256 for each in self.photos]


@dataclass(frozen=True, eq=False)
class SurveyMap:
    joined: Sequence[Mapped]  # the surfaces of several photos, and those that the inspector has squared or scaled
    alone: Sequence[Done]  # each is a surface of its own, and numbered after those
    uneven: frozenset[str] = frozenset()  # the SHA-256 of the photos that overlap another and do not join it
    edits: MapEdits = field(default_factory=MapEdits)
    orthophotos: Sequence["Sheet"] = ()  # numbered last

    @property
    def done(self) -> list[Done]:
        return [*(photo for each in self.joined for photo in each.photos), *self.alone]

    @property
    def sheets(self) -> list["Sheet"]:
        return [*(each.sheet for each in self.joined), *self.orthophotos]

    @property
    def crack_count(self) -> int:
        return sum(len(each.findings.cracks) for each in self.sheets) + sum(each.summary.cracks for each in self.alone)

    @property
    def suspected_count(self) -> int:
        alone = sum(each.summary.suspected for each in self.alone)
        return sum(len(each.findings.suspected) for each in self.sheets) + alone

    def name_of_alone(self, done: Done) -> str:
        return self.edits.name_of([done.sha256]) or done.job.title
