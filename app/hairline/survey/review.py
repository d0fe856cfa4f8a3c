"""A review of a survey: its open questions in order, and a close-up for each."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from itertools import islice, starmap

import numpy as np

from hairline.core.arrays import Pixels
from hairline.core.text import counted
from hairline.grading.findings import AreaFinding, Finding, Findings
from hairline.imaging.photo import Photo
from hairline.imaging.resampling import Pyramid
from hairline.inspection.corrections import answer_on
from hairline.inspection.marking import answer_on_area
from hairline.inspection.pipeline import Inspection
from hairline.measurement.defects import CRACK, Area
from hairline.presentation.drawing import marks
from hairline.presentation.drawing.view import View
from hairline.presentation.wording import Units
from hairline.survey.jobs import Job
from hairline.survey.summary import Question
from hairline.survey.surfaces import SurveyMap
from hairline.survey.survey import Done

# A close-up shows at least this much of the photo, and at least this many widths of the crack.
_CLOSE_UP_PX, _CLOSE_UP_WIDTHS = 360, 12
# The wider view shows this many times the crack's own extent, and at least this many times the close-up.
_AROUND_CRACK, _AROUND_CLOSE_UP = 1.4, 3


Key = tuple[Job, tuple[int, int] | int]


@dataclass(frozen=True)
class OpenQuestion:
    done: Done
    question: Question | int  # on a crack, or the number of a suspected area

    @property
    def key(self) -> Key:
        """The same after other defects of its photo have been answered."""
        return self.done.job, self.question.seed if isinstance(self.question, Question) else self.question

    @property
    def decides_grade(self) -> bool:
        return isinstance(self.question, Question) and self.question.decides_grade

    def finding_in(self, findings: Findings) -> Finding | AreaFinding | None:
        """None if a correction has changed that defect meanwhile."""
        if isinstance(question := self.question, Question):
            return next(
                (each for each in findings.cracks + findings.suspected if each.crack.seed == question.seed), None
            )
        return next((each for each in findings.areas if each.area.id == question and each.is_suspected), None)


def open_questions(photos: Sequence[Done], repeats: Container[Key] = ()) -> list[OpenQuestion]:
    """The cracks that decide a grade first, those with no scale later, and areas last.

    A check covers a photo's counted cracks.
    """
    present = [done for done in photos if not done.is_missing]
    cracks = [
        (done, question)
        for done in present
        for question in done.summary.questions
        if (question.is_suspected or not done.is_checked) and (done.job, question.seed) not in repeats
    ]
    cracks.sort(key=lambda each: (bool(each[0].summary.mm_per_px), each[1].urgency), reverse=True)
    areas = [
        OpenQuestion(done, number)
        for done in present
        for number in done.summary.suspected_areas
        if (done.job, number) not in repeats
    ]
    return [*starmap(OpenQuestion, cracks), *areas]


def repeated_questions(surfaces: SurveyMap) -> set[Key]:
    """A surface's defect is asked about once, in the photo that gave most of it. An answer there holds for the map."""
    repeats: set[Key] = set()
    for mapped in (each for each in surfaces.joined if len(each.photos) > 1):
        own = {each.key for each in open_questions(mapped.photos)}
        repeats |= own - {(mapped.photos[index].job, number) for index, number in mapped.sheet.surface.areas_to_check()}
        for joined in mapped.sheet.surface.joined.values():
            # Where the map counts a crack, one photo's doubt of it needs no answer.
            sources = (each for each in joined.sources if joined.crack.is_suspected or not each.crack.is_suspected)
            keys = ((mapped.photos[each.photo].job, each.crack.seed) for each in sources)
            if not joined.crack.is_confirmed:
                repeats -= set(islice(filter(own.__contains__, keys), 1))
    return repeats


def question_words(questions: Sequence[OpenQuestion]) -> str:
    """Such as "4 cracks and 1 area"."""
    cracks = sum(isinstance(each.question, Question) for each in questions)
    counts = {CRACK.noun: cracks, "area": len(questions) - cracks}
    return " and ".join(counted(count, noun) for noun, count in counts.items() if count)


def answered(inspection: Inspection, finding: Finding | AreaFinding, *, is_real: bool) -> Inspection:
    if isinstance(finding, AreaFinding):
        return inspection.corrected_by(answer_on_area(finding.area, is_real=is_real))
    return inspection.corrected_by(answer_on(finding.crack, inspection.mask, is_crack=is_real))


def area_close_ups(photo: Photo, findings: Findings, area: Area, units: Units, frame: View) -> tuple[Pixels, Pixels]:
    """The area, and the whole photo with it. `frame` gives their size."""
    pyramid, points, pictures = Pyramid(photo.pixels), area.outlines[0][:, 0], []
    rim_px = np.maximum((_AROUND_CRACK - 1) * np.ptp(points, axis=0), _CLOSE_UP_PX) / 2
    for low, high in ((points.min(axis=0) - rim_px, points.max(axis=0) + rim_px), photo.corners[[0, 2]]):
        view = frame.showing(low, high).kept_on(photo.width_px, photo.height_px)
        picture = view.on(pyramid)
        marks.area_outline(picture, view, area)
        marks.scale_bar(picture, view, findings.result, units)
        pictures.append(picture)
    return pictures[0], pictures[1]


def close_ups(photo: Photo, findings: Findings, finding: Finding, units: Units, frame: View) -> tuple[Pixels, Pixels]:
    """The crack's widest place, and the whole of it among its surroundings. `frame` gives their size."""
    crack = finding.crack
    pyramid, widest_at = Pyramid(photo.pixels), np.array(finding.size.widest_at)
    near_px = max(_CLOSE_UP_PX, _CLOSE_UP_WIDTHS * finding.px.max_width)
    low, high = crack.points.min(axis=0), crack.points.max(axis=0)
    far_px = np.maximum(_AROUND_CRACK * (high - low), _AROUND_CLOSE_UP * near_px)
    pictures = []
    for centre, extent_px in ((widest_at, np.full(2, near_px)), ((low + high) / 2, far_px)):
        view = frame.showing(centre - extent_px / 2, centre + extent_px / 2)
        view = view.kept_on(photo.width_px, photo.height_px)
        picture = view.on(pyramid)
        outlines = marks.band_outlines(view, [branch.points for branch in crack.branches], finding.px.max_width)
        if finding.is_suspected:
            marks.dashed(picture, view, outlines, CRACK.colour)
        else:
            marks.lines(picture, outlines, marks.SELECTED, 1.5 * view.density)
        marks.marker(picture, view, widest_at, "")
        marks.scale_bar(picture, view, findings.result, units)
        pictures.append(picture)
    return pictures[0], pictures[1]
