"""What a report is about."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

from hairline.core.arrays import Colour
from hairline.grading.findings import Findings
from hairline.grading.schemes import Priority, Scheme
from hairline.imaging.photo import Photo
from hairline.imaging.resampling import Pyramid
from hairline.job.details import JobDetails, PhotoDetails
from hairline.presentation.drawing.view import Backdrop
from hairline.presentation.wording import Unit, crack_name
from hairline.report.content import ALARM, CAUTION, INK, Block
from hairline.survey.summary import Summary


@dataclass(frozen=True)
class Commission:
    """What a report is asked to be."""

    title: str
    job: JobDetails
    scheme: Scheme  # its bands hold for every photo
    unit: Unit
    issued_on: date = field(default_factory=date.today)
    other_schemes: tuple[Scheme, ...] = ()  # where not all photos are graded alike


@dataclass(frozen=True, eq=False)
class Subject:
    """One photo or surface. All that is large is fetched only when its page is made."""

    title: str
    summary: Summary
    is_checked: bool
    load: Callable[[], tuple[Findings, Callable[[], Backdrop]]]  # with what gives a picture to draw them on
    full_size: Callable[[], Backdrop | None]  # None if the photo is no longer there
    letters: Mapping[int, str] = field(default_factory=dict)  # in place of the cracks' numbers
    details: PhotoDetails = field(default_factory=PhotoDetails)
    more: Callable[[], Sequence[Block]] | None = None  # what follows its table
    earlier_dates: tuple[str, ...] = ()
    surface: str | None = None  # the name of the one that stands for it in the totals
    is_in_quantities: bool = True  # False for an earlier photo of cracks that a later one shows too

    @classmethod
    def at_hand(cls, title: str, photo: Photo, findings: Findings, is_checked: bool) -> "Subject":
        pyramid = Pyramid(photo.pixels)
        return cls(title, Summary.of(findings), is_checked, lambda: (findings, lambda: pyramid), lambda: pyramid)

    def name_of(self, crack_id: int) -> str:
        return crack_name(crack_id, self.letters)


def colour_of(priority: Priority) -> Colour:
    return {"over": ALARM, "open": CAUTION, "within": INK}[priority.status]
