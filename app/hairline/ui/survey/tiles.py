"""A survey's photos as thumbnails."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from functools import partial

import flet as ft

from hairline.core.text import storable
from hairline.imaging.encoding import as_jpeg
from hairline.presentation.drawing.painter import Painter
from hairline.presentation.drawing.view import View
from hairline.presentation.wording import Unit, Units
from hairline.survey.jobs import Job
from hairline.survey.summary import NO_CRACKS, NO_SCALE, Summary
from hairline.survey.survey import Done, Survey
from hairline.ui.theme import RADIUS, TOUCH_PX, badge, quiet, status_badge

_PICTURE_PX = 400, 280
_COLUMNS: dict[str | ft.ResponsiveRowBreakpoint, float] = {"xs": 6, "sm": 3, "xxl": 2}


class Tiles:
    """Each is made once, so that a redraw sends no picture again."""

    def __init__(self, on_open: Callable[[Job], Awaitable[None]], on_choice: Callable[[], None]) -> None:
        self._on_open, self._on_choice = on_open, on_choice
        self._made: dict[tuple[Job, Summary, bool, Unit], tuple[ft.Control, ft.Checkbox]] = {}
        self.chosen: set[Job] = set()

    async def of(self, survey: Survey, photos: Sequence[Done], unit: Unit) -> dict[Job, ft.Control]:
        made = {}
        for done in photos:
            key = done.job, done.summary, done.is_checked, unit
            made[key] = self._made.get(key) or self._tile(done, await asyncio.to_thread(_thumbnail, survey, done), unit)
        self._made = made
        for (job, *_), (_, box) in made.items():
            box.value = job in self.chosen
        return {job: tile for (job, *_), (tile, _) in made.items()}

    def _tile(self, done: Done, thumbnail: bytes, unit: Unit) -> tuple[ft.Control, ft.Checkbox]:
        def choose() -> None:
            self.chosen ^= {done.job}
            self._on_choice()

        title = storable(done.job.title)
        box = ft.Checkbox(semantics_label=f"Choose {title}", width=TOUCH_PX, height=TOUCH_PX, on_change=choose)
        picture = ft.Image(
            thumbnail, aspect_ratio=_PICTURE_PX[0] / _PICTURE_PX[1], fit=ft.BoxFit.FILL, exclude_from_semantics=True
        )
        name = ft.Text(title, size=14, weight=ft.FontWeight.W_600, max_lines=2, overflow=ft.TextOverflow.ELLIPSIS)
        lines: list[ft.Control] = [name, quiet(done.summary.brief(unit), 13)]
        if done.summary.status != NO_CRACKS:
            lines.append(_status(done.summary))
        if done.is_checked:
            lines.append(badge("Checked", ft.Icons.DONE_ALL, ft.Colors.PRIMARY))
        body = ft.Container(
            ft.Column(
                [picture, ft.Container(ft.Column(lines, spacing=2), padding=8)],
                spacing=0,
                horizontal_alignment=ft.CrossAxisAlignment.STRETCH,
            ),
            bgcolor=ft.Colors.SURFACE_CONTAINER,
            border_radius=RADIUS,
            clip_behavior=ft.ClipBehavior.ANTI_ALIAS,
            on_click=partial(self._on_open, done.job),
        )
        corner = ft.BorderRadius.only(top_right=RADIUS, bottom_left=RADIUS)
        plate = ft.Container(
            box, top=0, right=0, bgcolor=ft.Colors.with_opacity(0.8, ft.Colors.SURFACE), border_radius=corner
        )
        return ft.Stack([body, plate], col=_COLUMNS), box


def _status(summary: Summary) -> ft.Control:
    status = summary.priority.status
    is_open = status == "within" and (summary.status == NO_SCALE or summary.suspected)
    return status_badge(summary.status_words, "open" if is_open else status, may_wrap=True)


def _thumbnail(survey: Survey, done: Done) -> bytes:
    findings, preview = survey.with_preview(done)
    photo = findings.result.photo
    view = View(_PICTURE_PX, (0, 0), 1e-9, 1.2).kept_on(photo.width_px, photo.height_px)
    return as_jpeg(Painter(preview(), findings, Units.of(findings, "mm")).overlay(view), 75)
