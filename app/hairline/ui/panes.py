"""One or two pictures with linked zoom and pan. Only what is in view is sent, so any photo stays sharp."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Protocol

import cv2
import flet as ft
import numpy as np

from hairline.core.arrays import Pixels, Points
from hairline.imaging.photo import PhotoInfo
from hairline.presentation.drawing.view import BACKDROP, View
from hairline.ui.layout import in_line
from hairline.ui.messages import in_background
from hairline.ui.theme import RADIUS

_TAP_SLIP_PT = 8
_FRAME_SECONDS, _OUT_OF_SIGHT_SECONDS = 1 / 30, 0.5
# The last finger of a pinch leaves a moment after the other, and must not draw.
_AFTER_PINCH_SECONDS = 0.4


class Redraw:
    """A call draws once more after the frame in hand, however often it was made meanwhile."""

    def __init__(self, page: ft.Page, draw: Callable[[], Awaitable[None]]) -> None:
        self._page, self._draw = page, draw
        self._is_stale = self._is_drawing = False

    def __call__(self) -> None:
        self._is_stale = True
        if not self._is_drawing:
            self._is_drawing = True
            in_background(self._page, self._catch_up)

    async def _catch_up(self) -> None:
        try:
            while self._is_stale:
                self._is_stale = False
                await self._draw()
        finally:
            self._is_drawing = False


class Subject(Protocol):
    """What the panes show, and what one finger does in them. Points are the photo's."""

    @property
    def photo(self) -> PhotoInfo | None:
        """The one whose pixels the view is in."""

    def drags(self, start: Points, pt_px: float) -> bool:
        """Whether a drag from here is the subject's own, and does not move the picture."""

    def pictures(self, view: View, path: Points | None) -> Sequence[Callable[[], Pixels]]:
        """For each pane in use, what draws it on a thread. `path` is that of a finger which is down."""

    async def finish(self, path: Points, pt_px: float) -> None:
        """After a tap, or a drag of its own. `pt_px` is a point of screen in the photo's pixels."""


def _encoded(draw: Callable[[], Pixels]) -> bytes:
    # Full colour resolution, or a thin coloured line would turn grey.
    options = [cv2.IMWRITE_JPEG_QUALITY, 90, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444]
    return cv2.imencode(".jpg", cv2.cvtColor(draw(), cv2.COLOR_RGB2BGR), options)[1].tobytes()


class Panes:
    def __init__(self, page: ft.Page, subject: Subject, *names: str) -> None:
        self._page, self._subject = page, subject
        self._view = View((1, 1), (0, 0), 1e-9)
        self._photo: PhotoInfo | None = None
        self._is_fitted = True
        self._path: list[Points] | None = None  # of one finger, in the picture's pixels
        self._finger, self._spread, self._pinched_at = np.zeros(2), 1.0, 0.0
        self._is_subjects = False
        self.redraw, self._drawn = Redraw(page, self._draw), asyncio.Event()
        self._images = [
            ft.Image(b"", fit=ft.BoxFit.FILL, gapless_playback=True, semantics_label=name, visible=False)
            for name in names
        ]
        self._panes = [self._pane(image) for image in self._images]
        self._panes[0].on_size_change = self._resize
        self.control = ft.Container(expand=True)
        self.lay_out(stacked=False)

    def lay_out(self, *, stacked: bool) -> None:
        if not isinstance(self.control.content, ft.Column if stacked else ft.Row):
            self.control.content = in_line(self._panes, stacked=stacked)

    def show_second(self, is_shown: bool) -> None:
        self._panes[1].visible = is_shown
        self.redraw()

    def zoom(self, factor: float) -> None:
        self._move(np.divide(self._view.size, 2), np.zeros(2), factor)

    def fit(self) -> None:
        self._is_fitted = True
        self.redraw()

    def bring_into_view(self, points: Points) -> None:
        rim = 80 + 0.1 * np.ptp(points, axis=0).max()
        self._view, self._is_fitted = self._view.showing(points.min(axis=0) - rim, points.max(axis=0) + rim), False
        self.redraw()

    async def next_frame(self) -> None:
        """Waits until it is sent, unless the panes are out of sight."""
        self._drawn.clear()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._drawn.wait(), _OUT_OF_SIGHT_SECONDS)

    async def _draw(self) -> None:
        photo, started = self._subject.photo, time.monotonic()
        if photo is None or min(self._view.size) <= 1:
            return
        if self._is_fitted or photo is not self._photo:
            self._view, self._is_fitted, self._photo = replace(self._view, zoom=1e-9), True, photo
        view = self._view = self._view.kept_on(photo.width_px, photo.height_px)
        pictures = self._subject.pictures(view, view.to_photo(np.array(self._path)) if self._path else None)
        frames = await asyncio.gather(*(asyncio.to_thread(_encoded, each) for each in pictures))
        for image, picture in zip(self._images, frames, strict=False):
            image.src, image.visible = picture, True
            image.width, image.height = np.divide(view.size, view.density).tolist()
        self._page.update()
        self._drawn.set()
        await asyncio.sleep(started + _FRAME_SECONDS - time.monotonic())

    def _pane(self, image: ft.Image) -> ft.Container:
        image.left = image.top = 0
        backdrop = "#{:02x}{:02x}{:02x}".format(*BACKDROP)
        # With no other gesture to compete, a "scale" starts at the first touch, and serves for taps too.
        gestures = ft.GestureDetector(
            ft.Container(ft.Stack([image], fit=ft.StackFit.EXPAND), bgcolor=backdrop),
            exclude_from_semantics=True,
            drag_interval=10,
            on_scale_start=self._press,
            on_scale_update=self._drag,
            on_scale_end=self._release,
            on_scroll=self._scroll,
        )
        return ft.Container(gestures, expand=True, border_radius=RADIUS, clip_behavior=ft.ClipBehavior.ANTI_ALIAS)

    def _resize(self, event: ft.LayoutSizeChangeEvent[ft.LayoutControl]) -> None:
        density = min(self._page.media.device_pixel_ratio or 1, 3)
        size = (max(1, round(event.width * density)), max(1, round(event.height * density)))
        self._view = replace(self._view, size=size, density=density)
        self.redraw()

    def _at(self, position: ft.Offset) -> Points:
        return np.array([position.x, position.y]) * self._view.density - 0.5

    def _move(self, anchor: Points, shift: Points, factor: float) -> None:
        if self._photo:
            self._view = self._view.moved(anchor, shift, factor).kept_on(self._photo.width_px, self._photo.height_px)
            self._is_fitted = False
            self.redraw()

    def _scroll(self, event: ft.ScrollEvent[ft.GestureDetector]) -> None:
        ft.context.disable_auto_update()
        self._move(self._at(event.local_position), np.zeros(2), 2 ** (-np.clip(event.scroll_delta.y, -600, 600) / 300))

    def _press(self, event: ft.ScaleStartEvent[ft.GestureDetector]) -> None:
        ft.context.disable_auto_update()
        self._finger, self._spread = self._at(event.local_focal_point), 1.0
        is_alone = event.pointer_count == 1 and time.monotonic() - self._pinched_at > _AFTER_PINCH_SECONDS
        self._path = [self._finger] if is_alone else None
        self._is_subjects = self._subject.drags(self._view.to_photo(self._finger), self._view.density / self._view.zoom)
        if self._is_subjects:
            self.redraw()

    def _drag(self, event: ft.ScaleUpdateEvent[ft.GestureDetector]) -> None:
        ft.context.disable_auto_update()
        finger = self._at(event.local_focal_point)
        if event.pointer_count > 1:
            self._pinched_at = time.monotonic()
        if self._path and self._is_subjects:
            self._path.append(finger)
            self.redraw()
        elif not self._path or np.hypot(*(finger - self._path[0])) > _TAP_SLIP_PT * self._view.density:
            self._path = None
            self._move(self._finger, finger - self._finger, event.scale / self._spread)
            self._finger, self._spread = finger, event.scale

    async def _release(self, event: ft.ScaleEndEvent[ft.GestureDetector]) -> None:
        ft.context.disable_auto_update()
        path, view = self._path, self._view
        # A second finger ends the first one's gesture too, and means a pinch.
        if path and event.pointer_count == 0:
            await self._subject.finish(view.to_photo(np.array(path)), view.density / view.zoom)
        if self._path is path:
            self._path = None
        self.redraw()
