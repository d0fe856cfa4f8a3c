"""The Survey screen before a survey is open."""

from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from pathlib import Path

import flet as ft

from app.survey.brief import Brief
from app.survey.shelf import is_on_shelf, started_on
from app.text import storable
from app.ui.desk import Action
from app.ui.theme import TOUCH_PX, heading, quiet, reading_column


def start_page(
    surveys: Mapping[Path, Brief],
    choose_folder: Action | None,
    choose_photos: Action,
    on_open: Callable[[Path], Awaitable[None]],
) -> ft.Control:
    """A phone lets no app read a folder, so there `choose_folder` is None."""
    buttons: list[ft.Control] = [
        (ft.OutlinedButton if choose_folder else ft.FilledButton)(
            "Select Photos", ft.Icons.PHOTO_LIBRARY_OUTLINED, height=TOUCH_PX, on_click=choose_photos
        )
    ]
    if choose_folder:
        buttons.insert(
            0, ft.FilledButton("Select Folder", ft.Icons.FOLDER_OPEN, height=TOUCH_PX, on_click=choose_folder)
        )
    rows = [
        ft.OutlinedButton(
            storable(
                f"{brief.title}, {f'begun on {started_on(folder)}' if is_on_shelf(folder) else 'from the command line'}"
            ),
            style=ft.ButtonStyle(alignment=ft.Alignment.CENTER_LEFT),
            height=TOUCH_PX,
            on_click=partial(on_open, folder),
        )
        for folder, brief in surveys.items()
    ]
    return reading_column(
        heading("Survey", 26),
        quiet("Inspect many photos at once, see the worst first, and make a report.", 16),
        ft.Row(buttons, wrap=True),
        *([heading("Earlier surveys", 16), *rows] if rows else []),
    )
