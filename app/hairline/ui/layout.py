"""How a screen of pictures and figures fits its window."""

from collections.abc import Sequence
from dataclasses import dataclass

import flet as ft

from hairline.ui.theme import GAP

# In an upright window narrower than this, the rail gives way to a bottom bar and the list goes below the photo.
WIDE_PX = 900
_PHONE_PX = 600
_LOW_PX = 500
_LIST_PX = 330
# On a small phone on its side, the list gives way so that the tools fit beside it.
_NARROW_PX, _NARROW_LIST_PX = 780, 240
_STRETCH = ft.CrossAxisAlignment.STRETCH


@dataclass(frozen=True)
class Shape:
    is_beside: bool = True  # the figures stand beside the pictures, and not below them
    is_phone: bool = False
    is_low: bool = False
    is_narrow: bool = False

    @classmethod
    def of(cls, width: float, height: float) -> "Shape":
        return cls(width >= WIDE_PX or width > 1.3 * height, width < _PHONE_PX, height < _LOW_PX, width < _NARROW_PX)

    @property
    def is_cramped(self) -> bool:
        return self.is_phone or self.is_low

    def page(
        self, head: Sequence[ft.Control], tools: ft.Control, panes: ft.Control, figures: ft.LayoutControl
    ) -> ft.Column:
        pictures = ft.Column([tools, panes], spacing=4, expand=5, horizontal_alignment=_STRETCH)
        list_px = _NARROW_LIST_PX if self.is_narrow else _LIST_PX
        figures.width, figures.expand = (list_px, None) if self.is_beside else (None, 3)
        body: list[ft.Control] = [pictures, figures]
        if self.is_beside:
            body = [ft.Row(body, spacing=GAP, expand=True, vertical_alignment=_STRETCH)]
        return ft.Column([*head, *body], spacing=8, horizontal_alignment=_STRETCH, key=str(self))


def in_line(panes: Sequence[ft.Control], *, stacked: bool) -> ft.Control:
    if stacked:
        return ft.Column(list(panes), spacing=6, expand=True, horizontal_alignment=_STRETCH)
    return ft.Row(list(panes), spacing=6, expand=True, vertical_alignment=_STRETCH)
