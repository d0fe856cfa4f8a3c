"""A review of a survey: its open questions in order, and a close-up for each."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hairline.core.arrays import Pixels
from hairline.grading.findings import Finding, Findings
from hairline.imaging.photo import Photo
from hairline.imaging.resampling import Pyramid
from hairline.inspection.corrections import answer_on
from hairline.inspection.pipeline import Inspection
from hairline.measurement.defects import CRACK, Crack
from hairline.presentation.drawing import marks
from hairline.presentation.drawing.view import View
from hairline.presentation.wording import Units
from hairline.survey.jobs import Job
from hairline.survey.summary import Question
from hairline.survey.survey import Done

# A close-up shows at least this much of the photo, and at least this many widths of the crack.
_CLOSE_UP_PX, _CLOSE_UP_WIDTHS = 360, 12
# The wider view shows this many times the crack's own extent, and at least this many times the close-up.
_AROUND_CRACK, _AROUND_CLOSE_UP = 1.4, 3


@dataclass(frozen=True)
class OpenQuestion:
    done: Done
    question: Question

    @property
    def key(self) -> tuple[Job, tuple[int, int]]:
        """The same after other cracks of its photo have been answered."""
        return self.done.job, self.question.seed

    def finding_in(self, findings: Findings) -> Finding | None:
        """None if a correction has changed that crack meanwhile."""
        candidates = findings.cracks + findings.suspected
        return next((each for each in candidates if each.crack.seed == self.question.seed), None)


def open_questions(photos: Sequence[Done]) -> list[OpenQuestion]:
    """Those that decide a grade first, and photos with no scale last. A check covers a photo's counted cracks."""
    questions = (
        OpenQuestion(done, question)
        for done in photos
        for question in done.summary.questions
        if not done.is_missing and (question.is_suspected or not done.is_checked)
    )
    return sorted(questions, key=lambda each: (bool(each.done.summary.mm_per_px), each.question.urgency), reverse=True)


def answered(inspection: Inspection, crack: Crack, *, is_crack: bool) -> Inspection:
    return inspection.corrected_by(answer_on(crack, inspection.mask, is_crack=is_crack))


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
