"""A structure's photo or drawing, with a pin for each spot."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial

import flet as ft
import numpy as np

from app.arrays import Pixels, Points
from app.drawing.pins import with_pins
from app.drawing.view import View
from app.library.entries import Spot
from app.photo import Photo
from app.pyramid import Pyramid
from app.ui.panes import Panes

_REACH_PT = 24


class Overview:
    def __init__(self, page: ft.Page, photo: Photo, on_tap: Callable[[Points, Spot | None], Awaitable[None]]) -> None:
        """`on_tap` gets the point, and the spot that is pinned there."""
        self.photo, self._pyramid, self._on_tap = photo, Pyramid(photo.pixels), on_tap
        self.spots: Sequence[Spot] = ()
        self.panes = Panes(page, self, "Overview")
        self.control = ft.Container(self.panes.control, height=320)

    def drags(self, start: Points, pt_px: float) -> bool:
        return False

    def pictures(self, view: View, path: Points | None) -> Sequence[Callable[[], Pixels]]:
        return [partial(with_pins, self._pyramid, self.spots, view)]

    async def finish(self, path: Points, pt_px: float) -> None:
        distances = [np.hypot(*(path[-1] - spot.pin)) for spot in self.spots]
        near = self.spots[int(np.argmin(distances))] if min(distances, default=np.inf) < _REACH_PT * pt_px else None
        await self._on_tap(np.clip(path[-1], 0, (self.photo.width_px - 1, self.photo.height_px - 1)), near)
