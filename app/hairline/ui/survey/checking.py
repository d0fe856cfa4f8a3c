"""A survey's photo on the Inspect screen, where each correction and scale is kept at once."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial

import flet as ft

from hairline.inspection.pipeline import Inspection
from hairline.survey.jobs import Job
from hairline.survey.survey import Done
from hairline.ui.context import AppContext
from hairline.ui.inspect.screen import InspectScreen
from hairline.ui.messages import errors_shown, in_background
from hairline.ui.survey.reporting import describe
from hairline.ui.survey.state import OpenSurvey
from hairline.ui.theme import icon_button, quiet, tick

type _Ahead = tuple[Done, asyncio.Task[tuple[Inspection, bytes]]]


@dataclass
class _Round:
    survey: OpenSurvey
    order: list[Job]  # as it was on the Survey screen; a correction must not shuffle it
    done: Done
    kept: Inspection
    ahead: _Ahead | None


def _read(survey: OpenSurvey, done: Done) -> asyncio.Task[tuple[Inspection, bytes]]:
    return asyncio.create_task(survey.with_file(done))


def _read_ahead(survey: OpenSurvey, order: list[Job], job: Job) -> _Ahead | None:
    if (done := next(map(survey.latest, order[order.index(job) + 1 :]), None)) is None:
        return None
    task = _read(survey, done)
    # A failure is told only if the inspector turns to that photo.
    task.add_done_callback(lambda ended: ended.cancelled() or ended.exception())
    return done, task


class Checking:
    def __init__(
        self,
        context: AppContext,
        screen: InspectScreen,
        to_inspect: Callable[[], None],
        to_survey: Callable[[], Awaitable[None]],
    ) -> None:
        self._context, self._screen, self._to_inspect, self._to_survey = context, screen, to_inspect, to_survey
        self._round: _Round | None = None
        self._is_opening = False
        context.workspace.listeners.append(self._follow)

    async def open(self, survey: OpenSurvey, order: list[Job], job: Job, crack: int | None = None) -> None:
        """With the crack of this number selected."""
        if self._is_opening or (done := survey.latest(job)) is None:
            return
        self._is_opening = True
        try:
            with errors_shown(self._context.page, f"Cannot open {job.title}"):
                ahead = self._round and self._round.ahead
                inspection, original = await (ahead[1] if ahead and ahead[0] is done else _read(survey, done))
                if await self._screen.opening.open_stored(
                    inspection, original, survey.settings.title, survey.settings.scheme
                ):
                    self._round = _Round(survey, order, done, inspection, _read_ahead(survey, order, job))
                    self._screen.above.content = self._bar(self._round)
                    if crack and (findings := self._context.workspace.findings):
                        listed = findings.cracks + findings.suspected
                        self._context.workspace.select(next((each for each in listed if each.crack.id == crack), None))
                    self._to_inspect()
        finally:
            self._is_opening = False

    async def step(self, by: int) -> None:
        if (now := self._round) and 0 <= (place := now.order.index(now.done.job) + by) < len(now.order):
            await self.open(now.survey, now.order, now.order[place])

    def end(self) -> None:
        """The photo goes too. It is kept in the survey, and would not follow what is done to it there."""
        if self._round:
            self._round = self._screen.above.content = None
            self._context.workspace.close()

    def _bar(self, now: _Round) -> ft.Control:
        async def mark(is_checked: bool) -> None:
            with errors_shown(self._context.page, "The check was not kept"):
                await now.survey.mark([now.done], is_checked=is_checked)

        place = now.order.index(now.done.job)
        before = icon_button("Previous photo", ft.Icons.CHEVRON_LEFT, partial(self.step, -1))
        after = icon_button("Next photo", ft.Icons.CHEVRON_RIGHT, partial(self.step, 1))
        before.disabled, after.disabled = place == 0, place == len(now.order) - 1
        row: list[ft.Control] = [
            icon_button("Back to the survey", ft.Icons.ARROW_BACK, self._to_survey),
            tick("Checked", now.done.is_checked, mark),
            icon_button(
                "Caption, location and element",
                ft.Icons.NOTES,
                partial(describe, self._context, now.survey, [now.done]),
            ),
            ft.Container(expand=True),
            before,
            quiet(f"{place + 1} of {len(now.order)}"),
            after,
        ]
        return ft.Container(ft.Row(row, spacing=0), bgcolor=ft.Colors.SURFACE_CONTAINER)

    def _follow(self) -> None:
        now, workspace = self._round, self._context.workspace
        if now is None:
            return
        if workspace.shown is None or workspace.shown.photo is not now.kept.photo:
            self._round = self._screen.above.content = None
            self._context.page.update()
        elif (inspection := workspace.inspection) and inspection is not now.kept:
            has_new_scale, now.kept = inspection.scale is not now.kept.scale, inspection
            # The next photo may borrow this one's scale.
            now.ahead = None if has_new_scale else now.ahead
            in_background(self._context.page, partial(self._keep, now, inspection, has_new_scale))

    async def _keep(self, now: _Round, inspection: Inspection, has_new_scale: bool) -> None:
        with errors_shown(self._context.page, "The change was not kept in the survey"):
            await now.survey.keep(now.done, inspection, has_new_scale=has_new_scale)
            self._context.workspace.note_saved(inspection)
