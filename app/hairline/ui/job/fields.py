"""The parts that a job's forms are made of."""

from collections.abc import Sequence

import flet as ft

from hairline.core.typed import parse_amount
from hairline.ui.theme import GAP, TOUCH_PX

# To be read again as it was, whether a point or a comma is the mark for thousands.
_DECIMALS = 2


def folded_section(title: str, controls: Sequence[ft.Control]) -> ft.Control:
    """Closed at first, so that a form shows only what every report needs."""

    def toggle() -> None:
        body.visible = not body.visible
        button.icon = ft.Icons.EXPAND_LESS if body.visible else ft.Icons.EXPAND_MORE
        section.update()

    stretch, left = ft.CrossAxisAlignment.STRETCH, ft.ButtonStyle(alignment=ft.Alignment.CENTER_LEFT, padding=0)
    body = ft.Column([ft.Container(), *controls], spacing=GAP, visible=False, horizontal_alignment=stretch)
    button = ft.TextButton(title, ft.Icons.EXPAND_MORE, height=TOUCH_PX, style=left, on_click=toggle)
    section = ft.Column([button, body], spacing=0, horizontal_alignment=stretch)
    return section


class AmountField:
    def __init__(self, label: str, amount: float | None) -> None:
        self._label, self._amount = label, amount
        self._written = "" if amount is None else f"{amount:.{_DECIMALS}f}".removesuffix(".00")
        self.control = ft.TextField(self._written, label=label, expand=True)

    def read(self) -> float | None:
        """One that was not touched keeps all its digits."""
        if (typed := self.control.value.strip()) == self._written:
            return self._amount
        return parse_amount(self._label, typed) if typed else None


def choice(label: str, options: dict[str, str], chosen: str) -> ft.Dropdown:
    return ft.Dropdown(chosen, [ft.DropdownOption(*each) for each in options.items()], label=label, expand=True)
