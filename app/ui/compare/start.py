"""The Compare screen before it has two photos."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial

import flet as ft

from app.inspection import Inspection
from app.library.compared import Side
from app.ui.theme import TOUCH_PX, heading, panel, quiet, reading_column
from app.wording import counted

Choose = Callable[[int], Awaitable[None]]


def start_page(sides: Sequence[Side | None], choose: Choose, take_open: Choose | None) -> ft.Control:
    panels = []
    for index, (name, side) in enumerate(zip(("past", "current"), sides, strict=True)):
        icon = ft.Icons.ADD_PHOTO_ALTERNATE_OUTLINED
        buttons: list[ft.Control] = [
            ft.FilledButton(f"Select the {name} photo", icon, height=TOUCH_PX, on_click=partial(choose, index))
        ]
        if take_open:
            buttons.append(ft.TextButton("Use the one in Inspect", height=TOUCH_PX, on_click=partial(take_open, index)))
        chosen = [quiet(f"{side.title}: {_found_words(side.inspection)}")] if side else []
        panels.append(panel(heading(name.capitalize(), 16), *chosen, ft.Row(buttons, wrap=True)))
    return reading_column(
        heading("Compare", 26),
        quiet("Choose two photos of one spot to see what has grown. They need not be from the same stand.", 16),
        *panels,
        quiet("For millimetres, one of them needs a scale: the card in the photo, or one that you set in Inspect."),
        quiet("Photos that you save to a spot are compared by themselves. Find those in the Library."),
    )


def _found_words(inspection: Inspection) -> str:
    to_check = f", {len(inspection.suspected)} to check" if inspection.suspected else ""
    return counted(len(inspection.cracks), "crack") + to_check
