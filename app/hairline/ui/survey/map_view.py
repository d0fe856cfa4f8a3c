"""A survey's surfaces, one at a time: the map, its cracks, and the tools that take taps on it."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial

import flet as ft
import numpy as np

from hairline.core.arrays import Points
from hairline.core.errors import HairlineError
from hairline.core.text import counted, storable
from hairline.grading.findings import Finding, widest_first
from hairline.presentation.drawing.painter import Painter
from hairline.presentation.wording import Units, defect_name, doubt_words, grade_words, widest_words
from hairline.survey.jobs import Job
from hairline.survey.surfaces import Mapped, SurveyMap
from hairline.ui.context import Action, AppContext
from hairline.ui.forms import ask
from hairline.ui.inspect.areas import area_lines
from hairline.ui.layout import Shape
from hairline.ui.messages import errors_shown
from hairline.ui.panes import Redraw
from hairline.ui.sheet_panes import SheetPanes
from hairline.ui.survey.checking import Checking
from hairline.ui.survey.map_actions import MapActions
from hairline.ui.survey.state import OpenSurvey
from hairline.ui.theme import (
    GAP,
    TOUCH_PX,
    answer_buttons,
    card,
    caution,
    heading,
    icon_button,
    menu,
    quiet,
    status_badge,
)
from hairline.ui.tie_points import Side, Tapping
from hairline.ui.workspace import probe_at

_TAP_REACH_PT = 20
_ROWS_AT_ONCE = 25
# A longer list would be slow to open. The rest are single photos, which the survey shows.
_MOST_LISTED = 200


@dataclass(frozen=True)
class _Tool:
    hint: str
    taps: int
    finish: Callable[[Mapped, list[Points], float], Awaitable[None]]
    outlines_photos: bool = False


class MapView:
    def __init__(self, context: AppContext, now: OpenSurvey, checking: Checking, leave: Action, shape: Shape) -> None:
        self._context, self._now, self._checking, self._leave, self._shape = context, now, checking, leave, shape
        self._actions, self._map = MapActions(context, now), SheetPanes(context.page, self._tap)
        self._surfaces: SurveyMap | None = None
        self._shown: Mapped | None = None
        self._wanted: Job | None = None  # a photo of the surface to show
        self._tool: _Tool | None = None
        self._tapping: Tapping | None = None
        self._rows = _ROWS_AT_ONCE
        self.redraw = Redraw(context.page, self._draw)

        self._choice = ft.Dropdown(label="Surface", expand=True, on_select=self._choose)
        more = menu("Actions for this surface", {words: partial(self._act, act) for words, act in self._menu().items()})
        self._head = ft.Row(
            [icon_button("Back to the survey", ft.Icons.ARROW_BACK, leave), self._choice, more], spacing=4
        )
        self._answer, self._hint = heading("", 16), quiet()
        self._cancel = ft.TextButton("Cancel", height=TOUCH_PX, on_click=lambda: self._use(None))
        self._tools = ft.Row([ft.Container(self._hint, expand=True), self._cancel, *self._map.zooms], spacing=0)
        self._list = ft.ListView(spacing=6, expand=True)
        self.control = ft.Container(padding=GAP)
        self._arrange()

    def lay_out(self, shape: Shape) -> None:
        if shape != self._shape:
            self._shape = shape
            self._arrange()

    async def back(self) -> None:
        if self._tapping or self._tool:
            self._tapping = None
            self._arrange()
            self._use(None)
        else:
            await self._leave()

    def _arrange(self) -> None:
        for button in self._map.zooms[:2]:
            button.visible = not self._shape.is_cramped
        if self._tapping:
            self.control.content = self._tapping.page(stacked=self._shape.is_phone)
        else:
            self.control.content = self._shape.page(
                [self._head, self._answer], self._tools, self._map.panes.control, self._list
            )

    def _menu(self) -> dict[str, Callable[[Mapped], Awaitable[None]]]:
        actions = self._actions

        async def use(tool: _Tool, _: Mapped) -> None:
            self._use(tool)

        async def take_out(mapped: Mapped, points: list[Points], _: float) -> None:
            if (index := mapped.sheet.surface.best_photo(points[0])) is not None:
                others = [each.job for place, each in enumerate(mapped.photos) if place != index]
                self._wanted = next(iter(others), self._wanted)
                await actions.take_out(mapped, index)

        return {
            "Name it": actions.rename,
            "Set the scale by a known length": partial(use, _Tool("Tap each end of a known length.", 2, actions.scale)),
            "Square it up by a rectangle": partial(
                use, _Tool("Tap a rectangle's four corners in turn.", 4, actions.scale)
            ),
            "Take a photo out": partial(use, _Tool("Tap the photo to take out.", 1, take_out, outlines_photos=True)),
            "Join another surface to it": self._start_joining,
            "Undo my changes": actions.start_afresh,
            "Drawing for CAD (DXF)": actions.save_drawing,
            "Save to the library": actions.save_to_library,
        }

    async def _act(self, action: Callable[[Mapped], Awaitable[None]]) -> None:
        with errors_shown(self._context.page, "That did not work"):
            if self._shown:
                await action(self._shown)

    async def _draw(self) -> None:
        with errors_shown(self._context.page, "The map cannot be shown"):
            surfaces = self._now.surfaces
            if surfaces and surfaces.done and (surfaces is not self._surfaces or not self._shows_wanted()):
                await self._show(surfaces)
            self._fill()
            self._context.page.update()

    def _shows_wanted(self) -> bool:
        return self._shown is not None and any(each.job == self._wanted for each in self._shown.photos)

    async def _show(self, surfaces: SurveyMap) -> None:
        jobs = [each.job for each in surfaces.done]
        shown = await self._surface_with(surfaces, self._wanted if self._wanted and self._wanted in jobs else jobs[0])
        self._surfaces, self._shown, self._wanted = surfaces, shown, shown.photos[0].job
        findings = shown.sheet.findings
        self._map.show(
            shown.sheet, Painter(shown.sheet.mosaic, findings, Units.of(findings, self._context.unit)).labelled
        )
        self._choice.options, self._choice.value = _options(surfaces), str(jobs.index(self._wanted))

    async def _surface_with(self, surfaces: SurveyMap, job: Job) -> Mapped:
        if joined := next((each for each in surfaces.joined if job in (photo.job for photo in each.photos)), None):
            return joined
        done = next(each for each in surfaces.alone if each.job == job)
        return await asyncio.to_thread(self._now.mapper.alone, surfaces, done)

    async def _choose(self) -> None:
        if self._surfaces and self._choice.value:
            self._wanted, self._rows = self._surfaces.done[int(self._choice.value)].job, _ROWS_AT_ONCE
            self._use(None)

    def _fill(self) -> None:
        shown, unit, selected = self._shown, self._context.unit, self._map.selected
        self._hint.value = self._tool.hint if self._tool else "Tap the map to open its best photo."
        self._cancel.visible = bool(self._tool)
        self._answer.value = self._now.mapping or (
            shown.sheet.answer(unit) if shown else "The photos are not joined yet"
        )
        if shown is None:
            return
        findings, units = shown.sheet.findings, Units.of(shown.sheet.findings, unit)
        listed = widest_first(findings.cracks) + widest_first(findings.suspected)
        rows = [self._row(shown, each, units, is_open=each is selected) for each in listed[: self._rows]]
        if rest := len(listed[self._rows :]):
            rows.append(ft.TextButton(f"Show more of the other {rest}", height=TOUCH_PX, on_click=self._extend))
        for each in findings.areas[: self._rows]:
            outline = each.area.outlines[0][:, 0]
            rows.append(
                card(*area_lines(each, units), on_click=lambda _, own=outline: self._map.panes.bring_into_view(own))
            )
        notes = quiet(" ".join(each for each in shown.sheet.notes(unit) if each not in shown.sheet.remarks), 13)
        self._list.controls = [*map(caution, shown.sheet.remarks), notes, *rows]

    def _row(self, shown: Mapped, finding: Finding, units: Units, *, is_open: bool) -> ft.Control:
        size, joined = finding.size, shown.sheet.surface.joined[finding.crack.id]
        width = heading(widest_words(finding, units), 15)
        photos = counted(len({source.photo for source in joined.sources}), "photo")
        lines: list[ft.Control] = [
            ft.Row([ft.Text(defect_name(finding.crack), size=15, expand=True), width]),
            quiet(f"{units.length(size.length)} long, in {photos}"),
        ]
        if finding.mm and not finding.is_suspected:
            lines.append(status_badge(grade_words(finding), finding.grade.priority.status))
        if is_open:
            opening = partial(self._open_photo, shown, np.array(size.widest_at), finding)
            lines += [caution(doubt)] if (doubt := doubt_words(finding)) else []
            lines.append(ft.OutlinedButton("Open its photo", height=TOUCH_PX, on_click=opening))
            lines += [answer_buttons(partial(self._give_answer, shown, finding))] * finding.is_suspected
        return card(*lines, on_click=lambda: self._select(None if is_open else finding), is_open=is_open)

    def _select(self, finding: Finding | None) -> None:
        self._map.select(finding)
        self.redraw()

    def _extend(self) -> None:
        self._rows += _ROWS_AT_ONCE
        self.redraw()

    async def _give_answer(self, shown: Mapped, finding: Finding, is_crack: bool) -> None:
        if self._map.selected is finding:
            self._select(None)
            with errors_shown(self._context.page, "The answer was not kept"):
                await self._actions.answer(shown, finding, is_crack)

    def _use(self, tool: _Tool | None) -> None:
        photos = self._shown.sheet.surface.photos if self._shown and tool and tool.outlines_photos else ()
        self._tool, self._map.pins, self._map.outlines = tool, [], [each.outline for each in photos]
        self._map.panes.redraw()
        self.redraw()

    async def _tap(self, point: Points, pt_px: float) -> None:
        shown, tool = self._shown, self._tool
        if shown is None or shown.sheet.surface.best_photo(point) is None:
            return
        if tool is None:
            probe = probe_at(shown.sheet.findings, point, _TAP_REACH_PT * pt_px)
            await self._open_photo(shown, probe.point if probe else point, probe.finding if probe else None)
            return
        self._map.pins.append(point)
        if len(self._map.pins) == tool.taps:
            self._map.panes.redraw()
            with errors_shown(self._context.page, "The surface was not changed"):
                await tool.finish(shown, self._map.pins, pt_px)
            self._use(None)

    async def _open_photo(self, shown: Mapped, point: Points, finding: Finding | None) -> None:
        surface = shown.sheet.surface
        index, number = (
            surface.measured_in(finding.crack.id, point)[:2] if finding else (surface.best_photo(point), None)
        )
        if index is not None:
            jobs = [each.job for each in shown.photos]
            await self._checking.open(self._now, jobs, jobs[index], number)

    async def _start_joining(self, shown: Mapped) -> None:
        surfaces = await self._now.mapped()
        others = [each for each in _options(surfaces) if each.key != self._choice.value]
        if not others:
            raise HairlineError("this survey has no other surface")
        choice = ft.Dropdown(others[0].key, others, label="The other surface", expand=True)

        async def chosen() -> Mapped:
            return await self._surface_with(surfaces, surfaces.done[int(choice.value or 0)].job)

        async def finish(other: Mapped, points: tuple[Points, Points] | None) -> None:
            with errors_shown(self._context.page, "The surfaces were not joined"):
                if points:
                    await self._actions.join(shown, other, points)
                await self.back()

        if other := await ask(self._context.page, "Join another surface", [choice], "Tap matching points", chosen):
            sides = _side(shown, "First"), _side(other, "Second")
            self._tapping = Tapping(self._context.page, sides, "surface", partial(finish, other))
            self._arrange()
            self.redraw()


def _side(mapped: Mapped, title: str) -> Side:
    return Side(mapped.sheet.findings.result.photo, mapped.sheet.mosaic, title)


def _options(surfaces: SurveyMap) -> list[ft.DropdownOption]:
    """The key of each is the place of its first photo among all."""
    names = [(f"{each.sheet.name}, {counted(len(each.photos), 'photo')}", len(each.photos)) for each in surfaces.joined]
    names += [(surfaces.name_of_alone(each), 1) for each in surfaces.alone[:_MOST_LISTED]]
    places = np.cumsum([0, *(count for _, count in names)])
    return [ft.DropdownOption(str(place), storable(name)) for place, (name, _) in zip(places, names, strict=False)]
