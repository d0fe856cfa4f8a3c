"""An open survey: its totals, its progress, and its photos with the worst first."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import flet as ft

from hairline.core.text import counted, storable
from hairline.measurement.defects import CRACK
from hairline.presentation.wording import scheme_words
from hairline.survey.jobs import Job
from hairline.survey.review import question_words
from hairline.survey.summary import NO_SCALE, statuses
from hairline.survey.surfaces import SurveyMap
from hairline.survey.survey import Done, Failed
from hairline.ui.context import Action, AppContext
from hairline.ui.messages import errors_shown, scroll
from hairline.ui.panes import Redraw
from hairline.ui.survey import actions as survey_actions
from hairline.ui.survey.actions import data_exports
from hairline.ui.survey.reporting import describe, edit_job_details, save_survey_report
from hairline.ui.survey.state import OpenSurvey
from hairline.ui.survey.tiles import Tiles
from hairline.ui.theme import GAP, TOUCH_PX, caution, heading, icon_button, menu, quiet

_PAGE, _FAULTS = 24, 50
_BUSY_SECONDS = 0.7
_SCROLL_MS = 100
_STRETCH = ft.CrossAxisAlignment.STRETCH

Opener = Callable[[OpenSurvey, list[Job], Job], Awaitable[None]]


@dataclass(frozen=True)
class BoardActions:
    """What the board leaves to its screen."""

    open_photo: Opener
    review: Action
    show_map: Action
    replace_photo: Callable[[Job], Awaitable[None]] | None  # None where the photos are the user's own files
    back: Action


class Board:
    def __init__(
        self, context: AppContext, now: OpenSurvey, actions: BoardActions, menu_items: Mapping[str, Action]
    ) -> None:
        self._context, self.now, self._actions = context, now, actions
        self._scrolled_px = self._back_to_px = 0.0
        self.redraw = Redraw(context.page, self._draw)
        self._tiles = Tiles(self._open, self.redraw)
        self._status: str | None = None
        self._checked: bool | None = None
        self._counts = {False: _PAGE, True: _PAGE}  # shown with a scale, and with none

        self._title, self._totals = heading("", 20), quiet()
        self._title.max_lines, self._title.overflow = 1, ft.TextOverflow.ELLIPSIS
        self._report = ft.FilledButton("Report", height=TOUCH_PX, on_click=partial(save_survey_report, context, now))
        details = {"Job details": partial(edit_job_details, context, now)}
        more = menu("More actions", {**details, **data_exports(context, now), **menu_items})
        head = ft.Row(
            [
                icon_button("All surveys", ft.Icons.ARROW_BACK, actions.back),
                ft.Container(self._title, expand=True),
                self._report,
                more,
            ],
            spacing=4,
        )
        self._bar, self._doing = ft.ProgressBar(0, semantics_label="Inspecting the photos"), ft.Text(size=15)
        self._switch = ft.TextButton(height=TOUCH_PX, on_click=self._stop_or_go_on)
        self._running = ft.Row([ft.Column([self._doing, self._bar], spacing=4, expand=True), self._switch])
        self._review = ft.FilledTonalButton(icon=ft.Icons.FACT_CHECK_OUTLINED, height=TOUCH_PX, on_click=actions.review)
        self._review.content, self._review.visible = "Review", False
        self._map = ft.FilledTonalButton("Map", ft.Icons.MAP_OUTLINED, height=TOUCH_PX, on_click=actions.show_map)
        self._filters = ft.Row(wrap=True, spacing=6, run_spacing=6)
        self._grids = {is_apart: ft.ResponsiveRow(spacing=8, run_spacing=8) for is_apart in self._counts}
        self._body = ft.Column(spacing=8, horizontal_alignment=_STRETCH)
        self._choice = ft.Container(bgcolor=ft.Colors.SECONDARY_CONTAINER, border_radius=GAP, visible=False)
        parts: list[ft.Control] = [
            self._totals,
            ft.Row([self._map, self._review], wrap=True),
            self._filters,
            self._body,
        ]
        self._scrolling = ft.ListView([ft.Column(parts, spacing=8, horizontal_alignment=_STRETCH)], expand=True)
        self._scrolling.on_scroll, self._scrolling.scroll_interval = self._note_scroll, _SCROLL_MS
        self.control = ft.Container(
            ft.Column([head, self._running, self._scrolling, self._choice], spacing=4, horizontal_alignment=_STRETCH),
            padding=GAP,
        )

    def choose_none(self) -> bool:
        """Says whether any was chosen."""
        had_choice, self._tiles.chosen = bool(self._tiles.chosen), set()
        self.redraw()
        return had_choice

    def come_back(self) -> None:
        """To where the inspector was. A list that was out of sight starts at its top."""
        self._back_to_px = self._scrolled_px
        self.redraw()

    def _note_scroll(self, event: ft.OnScrollEvent) -> None:
        ft.context.disable_auto_update()
        self._scrolled_px = event.pixels

    async def _draw(self) -> None:
        with errors_shown(self._context.page, "The survey cannot be shown"):
            await self._fill()
            self._context.page.update()
        if self._back_to_px:
            offset_px, self._back_to_px = self._back_to_px, 0
            scroll(self._context.page, self._scrolling, offset_px)
        # The cores belong to the photos.
        await asyncio.sleep(_BUSY_SECONDS if self.now.progress else 0)

    async def _fill(self) -> None:
        now, groups = self.now, self._groups()
        shown = [each for is_apart, group in groups.items() for each in group[: self._counts[is_apart]]]
        tiles = await self._tiles.of(now.survey, shown, self._context.unit)
        done, waiting = now.done, len(now.waiting)
        cracked, surfaces = sum(bool(each.summary.cracks) for each in done), now.surfaces
        self._title.value = storable(now.settings.title)
        cracks = CRACK.counted(surfaces.crack_count) if surfaces else "Cracks" if cracked else "No cracks yet"
        found = f"{cracks} in {cracked} of {counted(len(done), 'photo')}"
        found += f" ({len(now.failed)} more not inspected)" if now.failed else ""
        graded = f"graded by {scheme_words(now.survey.scheme, self._context.unit)}"
        suspected, questions = surfaces.suspected_count if surfaces else 0, now.questions
        to_check = f" {CRACK.counted(suspected, 'suspected')} to check." if suspected else ""
        self._totals.value = (
            f"{found}, {graded}.{to_check}{_joined_words(surfaces)} Tap a photo to check it." if done else ""
        )
        self._review.content, self._review.visible = f"Review {question_words(questions)}", bool(questions)
        self._report.disabled = self._map.disabled = bool(now.progress) or not done
        self._map.visible = bool(done) and now.settings.joins
        self._running.visible = now.is_busy or now.is_unfinished
        self._bar.value = 1 - waiting / max(1, len(now.jobs))
        stopped = (
            f"Stopped with {counted(waiting, 'photo')} to go" if waiting else "Stopped before the photos were joined"
        )
        self._doing.value = now.progress.words if now.progress else now.mapping or stopped
        self._switch.content = "Cancel" if now.is_busy else "Go on"
        self._filters.controls = self._chips(done)
        self._body.controls = [
            control for is_apart, group in groups.items() for control in self._section(is_apart, group, tiles)
        ]
        if done and not shown:
            self._body.controls.append(quiet("No photo fits. Tap a filter again to take it off.", 16))
        self._body.controls += self._faults()
        self._fill_choice()

    def _faults(self) -> list[ft.Control]:
        """The photos that failed, those that have gone missing, and those that were taken out."""
        now, controls = self.now, list[ft.Control]()
        if failed := now.failed:
            controls += [
                heading(f"Not inspected: {counted(len(failed), 'photo')}", 16),
                quiet("Add them again or mend them, or take them out."),
                *map(self._fault_row, failed[:_FAULTS]),
                *([quiet("The photo table in the menu names them all.")] if failed[_FAULTS:] else []),
            ]
        if missing := [each.job.title for each in now.done if each.is_missing]:
            named = storable(", ".join(missing[:_FAULTS])) + (" and others" if missing[_FAULTS:] else "")
            controls += [
                heading(f"No longer there: {counted(len(missing), 'photo')}", 16),
                caution(f"{named}. Their stored results are shown and counted. Choose them to take them out."),
            ]
        if left_out := len(now.settings.left_out):
            words = f"Put back the {counted(left_out, 'photo')} taken out"
            controls.append(ft.Row([ft.TextButton(words, height=TOUCH_PX, on_click=now.put_back)]))
        return controls

    def _fault_row(self, failed: Failed) -> ft.Control:
        title, items = storable(failed.job.title), {"Take out": partial(self.now.take_out, [failed.job])}
        replacing = {"Replace": partial(replace, failed.job)} if (replace := self._actions.replace_photo) else {}
        words = ft.Container(caution(f"{title}: {storable(failed.cause)}"), expand=True)
        return ft.Row([words, menu(f"Actions for {title}", {**replacing, **items})])

    def _groups(self) -> dict[bool, list[Done]]:
        """The photos that pass the filters: those with a scale, and those apart."""
        passing = [
            each
            for each in self.now.done
            if self._status in (None, each.summary.status) and self._checked in (None, each.is_checked)
        ]
        return {
            is_apart: [each for each in passing if (each.summary.status == NO_SCALE) == is_apart]
            for is_apart in self._counts
        }

    def _chips(self, done: Sequence[Done]) -> list[ft.Control]:
        def chip(words: str, is_on: bool, status: str | None, checked: bool | None) -> ft.Control:
            def choose() -> None:
                self._status, self._checked = status, checked
                self.choose_none()

            return ft.Chip(ft.Text(words), selected=is_on, on_select=choose)

        counts = {**statuses([each.summary for each in done])}
        if self._status:
            counts.setdefault(self._status, 0)
        chips = []
        for name, count in counts.items():
            is_on = name == self._status
            chips.append(chip(f"{name}: {count}", is_on, None if is_on else name, self._checked))
        for name, wanted in (("Not checked", False), ("Checked", True)) if done else ():
            is_on, count = wanted == self._checked, sum(each.is_checked == wanted for each in done)
            chips.append(chip(f"{name}: {count}", is_on, self._status, None if is_on else wanted))
        return chips

    def _section(self, is_apart: bool, group: Sequence[Done], tiles: Mapping[Job, ft.Control]) -> list[ft.Control]:
        def choose_all() -> None:
            self._tiles.chosen |= {each.job for each in group}
            self.redraw()

        def extend() -> None:
            self._counts[is_apart] += 2 * _PAGE
            self.redraw()

        if not group:
            return []
        title = heading(f"No scale: {counted(len(group), 'photo')}" if is_apart else "The worst first", 16)
        every = ft.TextButton(f"Choose all {len(group)}", height=TOUCH_PX, on_click=choose_all)
        note = [caution("These cannot be graded, and may be over the limit. Choose them and set a scale.")] * is_apart
        self._grids[is_apart].controls = [tiles[each.job] for each in group if each.job in tiles]
        more = [ft.TextButton("Show more", height=TOUCH_PX, on_click=extend)] * (len(group) > self._counts[is_apart])
        return [ft.Row([ft.Container(title, expand=True), every]), *note, self._grids[is_apart], *more]

    def _fill_choice(self) -> None:
        async def act(action: Callable[[AppContext, OpenSurvey, list[Done]], Awaitable[bool]]) -> None:
            with errors_shown(self._context.page, "The photos were not changed"):
                if await action(self._context, self.now, self._chosen()):
                    self.choose_none()

        actions = {
            "Caption, location and element": partial(act, describe),
            "Save to the library": partial(act, survey_actions.save_to_library),
            "Mark as checked": partial(act, partial(survey_actions.mark, is_checked=True)),
            "Mark as not checked": partial(act, partial(survey_actions.mark, is_checked=False)),
            "Detect anew": partial(act, survey_actions.detect_anew),
            "Take out of the survey": partial(act, survey_actions.take_out),
        }
        count = len(self._chosen())
        self._choice.visible = bool(count)
        self._choice.content = ft.Row(
            [
                icon_button("Choose none", ft.Icons.CLOSE, lambda: self.choose_none()),
                ft.Text(f"{count} chosen", size=15, expand=True),
                ft.TextButton(
                    "Set scale", ft.Icons.STRAIGHTEN, height=TOUCH_PX, on_click=partial(act, survey_actions.set_scale)
                ),
                menu("More for the chosen", actions),
            ],
            spacing=0,
        )

    def _chosen(self) -> list[Done]:
        return [each for each in self.now.done if each.job in self._tiles.chosen]

    async def _open(self, job: Job) -> None:
        await self._actions.open_photo(self.now, [each.job for group in self._groups().values() for each in group], job)

    async def _stop_or_go_on(self) -> None:
        with errors_shown(self._context.page, "The survey cannot go on"):
            await (self.now.stop() if self.now.is_busy else self.now.run())


def _joined_words(surfaces: SurveyMap | None) -> str:
    joined = [each.photos for each in surfaces.joined if len(each.photos) > 1] if surfaces else []
    if not joined:
        return ""
    surface_words = counted(len(joined), "surface")
    return f" {sum(map(len, joined))} photos overlap, on {surface_words}, and each crack is counted once."
