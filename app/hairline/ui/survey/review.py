"""Goes through a survey's suspected defects and worst cracks, close up. One tap or key answers each."""

import asyncio
import math
import time
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import flet as ft

from hairline.core.text import storable
from hairline.grading.findings import AreaFinding, Finding, Findings, findings_of
from hairline.imaging.encoding import as_jpeg
from hairline.inspection.pipeline import Inspection
from hairline.presentation.drawing.view import View
from hairline.presentation.wording import Units, defect_name, grade_words, widest_words
from hairline.survey.jobs import Job
from hairline.survey.review import (
    Key,
    OpenQuestion,
    answered,
    area_close_ups,
    close_ups,
    open_questions,
    question_words,
)
from hairline.survey.survey import Done
from hairline.ui.context import Action, AppContext
from hairline.ui.layout import in_line
from hairline.ui.messages import errors_shown
from hairline.ui.survey.state import OpenSurvey
from hairline.ui.theme import (
    ANSWER_KEYS,
    DOUBLE_CLICK_SECONDS,
    GAP,
    RADIUS,
    answer_buttons,
    heading,
    icon_button,
    quiet,
)

_FRAME = View((720, 720), (0, 0), 1, 1.4)
# Photos that stay in memory: the one last answered, the one on screen, and the next.
_PHOTOS_AT_HAND = 3
_BUTTONS_PX = 520


@dataclass(frozen=True, eq=False)
class _Slide:
    """One question, ready to be shown."""

    asked: OpenQuestion
    finding: Finding | AreaFinding
    units: Units
    pictures: list[bytes]


class _Opened(NamedTuple):
    inspection: Inspection
    findings: Findings


class Review:
    def __init__(self, context: AppContext, survey: OpenSurvey, leave: Action) -> None:
        self._context, self._survey, self._leave = context, survey, leave
        self._slide: _Slide | None = None
        self._next: tuple[Key, asyncio.Task[_Slide | None]] | None = None
        self._photos: dict[Job, _Opened] = {}
        self._passed: set[Key] = set()  # answered or skipped
        self._skipped: list[OpenQuestion] = []
        self._answered_at = -math.inf
        self._last: tuple[OpenQuestion, _Opened] | None = None  # the last answer, and its photo before it
        self._turn = asyncio.Lock()  # of all that reads or changes `_photos`

        self._title, self._about, self._count = heading("", 18), quiet(), quiet()
        self._about.max_lines, self._about.overflow = 2, ft.TextOverflow.ELLIPSIS
        self._undo = icon_button("Undo the last answer", ft.Icons.UNDO, self._take_back)
        self._skip = icon_button("Skip this one", ft.Icons.SKIP_NEXT, self._pass_over)
        back = icon_button("Back to the survey", ft.Icons.ARROW_BACK, leave)
        head = ft.Row([back, ft.Container(self._count, expand=True), self._undo, self._skip], spacing=0)
        self._images = [
            ft.Image(b"", fit=ft.BoxFit.CONTAIN, gapless_playback=True, semantics_label=name, border_radius=RADIUS)
            for name in ("Close-up", "Surroundings")
        ]
        self._pictures = ft.Container(expand=True, on_size_change=self._lay_out)
        self._pictures.content = self._in_line(stacked=False)
        self._buttons = ft.Container(answer_buttons(self.answer), width=_BUTTONS_PX)
        parts: list[ft.Control] = [head, self._title, self._about, self._pictures, self._buttons]
        column = ft.Column(parts, spacing=4, horizontal_alignment=ft.CrossAxisAlignment.CENTER)
        self.control = ft.Container(column, padding=GAP)

    async def on_key(self, event: ft.KeyboardEvent) -> None:
        if event.ctrl or event.meta:
            if event.key == "Z":
                await self._take_back()
        elif event.key in ANSWER_KEYS:
            await self.answer(ANSWER_KEYS[event.key])
        elif event.key == "S":
            await self._pass_over()
        elif event.key == "Escape":
            await self._leave()

    async def answer(self, is_real: bool) -> None:
        """The next one is shown while this answer is being kept. Nothing is answered before it can be seen."""
        if self._slide is None or time.monotonic() - self._answered_at < DOUBLE_CLICK_SECONDS:
            return
        slide, self._slide, self._answered_at = self._slide, None, time.monotonic()
        self._passed.add(slide.asked.key)
        with errors_shown(self._context.page, "The answer was not kept"):
            await asyncio.gather(self.advance(), self._keep(slide.asked, is_real))
        # Rejecting a photo's worst crack makes another the worst.
        if self._slide is None:
            await self.advance()
        self._show_count()

    async def advance(self) -> None:
        while self._slide is None and (waiting := self._waiting()):
            asked, (key, task) = waiting[0], self._next or (None, None)
            self._next = None
            self._slide = await (task if task and key == asked.key else self._prepare(asked))
            if self._slide is None:
                self._passed.add(asked.key)
        self._show()
        for upcoming in self._waiting()[1:2]:
            self._next = upcoming.key, asyncio.create_task(self._prepare(upcoming))

    def _waiting(self) -> list[OpenQuestion]:
        """The one on screen first."""
        shown = self._slide.asked.key if self._slide else None
        waiting = [each for each in self._survey.questions if each.key not in self._passed]
        return sorted(waiting, key=lambda each: each.key != shown)

    async def _pass_over(self) -> None:
        slide, self._slide = self._slide, None
        if slide:
            self._passed.add(slide.asked.key)
            self._skipped.append(slide.asked)
            await self.advance()

    async def _prepare(self, asked: OpenQuestion) -> _Slide | None:
        """None where the defect has changed, or its photo cannot be read."""
        with errors_shown(self._context.page, f"Cannot show {asked.done.job.title}"):
            async with self._turn:
                inspection, findings = await self._opened(asked.done)
            if finding := asked.finding_in(findings):
                units = Units.of(findings, self._context.unit)
                if isinstance(finding, AreaFinding):
                    draw = partial(area_close_ups, inspection.photo, findings, finding.area)
                else:
                    draw = partial(close_ups, inspection.photo, findings, finding)
                pictures = await asyncio.to_thread(draw, units, _FRAME)
                return _Slide(asked, finding, units, [as_jpeg(picture, 88) for picture in pictures])
            return None
        self._passed |= {each.key for each in open_questions([asked.done])}
        return None

    async def _opened(self, done: Done) -> _Opened:
        if (opened := self._photos.pop(done.job, None)) is None:
            inspection, _ = await self._survey.with_file(done)
            opened = _Opened(inspection, await asyncio.to_thread(findings_of, inspection, self._survey.survey.scheme))
        self._photos = dict([*self._photos.items(), (done.job, opened)][-_PHOTOS_AT_HAND:])
        return opened

    async def _keep(self, asked: OpenQuestion, is_real: bool) -> None:
        async with self._turn:
            before = await self._opened(asked.done)
            if finding := asked.finding_in(before.findings):
                inspection = await asyncio.to_thread(answered, before.inspection, finding, is_real=is_real)
                await self._store(asked.done, inspection, before.findings)
                self._last = asked, before

    async def _store(self, done: Done, inspection: Inspection, earlier: Findings) -> None:
        await self._survey.keep(done, inspection, has_new_scale=False)
        findings = await asyncio.to_thread(findings_of, inspection, earlier.scheme, earlier)
        self._photos[done.job] = _Opened(inspection, findings)

    async def _take_back(self) -> None:
        with errors_shown(self._context.page, "The answer was not taken back"):
            async with self._turn:
                if self._last is None:
                    return
                (asked, before), self._last = self._last, None
                await self._store(asked.done, *before)
            self._passed.discard(asked.key)
            self._slide = await self._prepare(asked)
            await self.advance()

    def _show(self) -> None:
        slide = self._slide
        self._pictures.visible = self._buttons.visible = self._skip.visible = slide is not None
        if slide is None:
            self._title.value = "Nothing more to review"
            self._about.value = f"You skipped {question_words(self._skipped)}." if self._skipped else ""
        else:
            self._title.value, at_stake = _words(slide)
            self._about.value = f"{at_stake} {storable(slide.asked.done.job.title)}"
            for image, picture in zip(self._images, slide.pictures, strict=True):
                image.src = picture
        self._show_count()

    def _show_count(self) -> None:
        left = len(self._waiting())
        self._count.value = f"{left} to review" if left else ""
        self._undo.disabled = self._last is None
        self._context.page.update()

    def _in_line(self, *, stacked: bool) -> ft.Control:
        return in_line([ft.Container(image, expand=True) for image in self._images], stacked=stacked)

    def _lay_out(self, event: ft.LayoutSizeChangeEvent[ft.LayoutControl]) -> None:
        if (stacked := event.height > event.width) != isinstance(self._pictures.content, ft.Column):
            self._pictures.content = self._in_line(stacked=stacked)


def _words(slide: _Slide) -> tuple[str, str]:
    """Its name and size, and what is at stake."""
    finding, units = slide.finding, slide.units
    if isinstance(finding, AreaFinding):
        return f"{defect_name(finding.area)}: {units.area(finding.size.area)}", "It is in no total until you accept it."
    title = f"{defect_name(finding.crack)}: {widest_words(finding, units)}"
    if not finding.is_suspected:
        return title, f"{grade_words(finding)}. The photo's worst crack." if finding.mm else "The photo's widest crack."
    if slide.asked.decides_grade:
        return title, "It would worsen the photo's grade."
    return title, f"The model is {finding.crack.confidence:.0%} sure."
