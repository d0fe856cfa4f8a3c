"""Where a survey is begun, or an earlier one is opened."""

from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from pathlib import Path

import flet as ft

from hairline.core.text import storable
from hairline.survey import folders
from hairline.survey.settings import SurveySettings
from hairline.ui.context import Action
from hairline.ui.theme import GAP, TOUCH_PX, heading, quiet, reading_column


class StartPage:
    def __init__(
        self, choose_folder: Action | None, choose_photos: Action, on_open: Callable[[Path], Awaitable[None]]
    ) -> None:
        """A phone lets no app read a folder, so there `choose_folder` is None."""
        self._on_open = on_open
        buttons: list[ft.Control] = [
            (ft.OutlinedButton if choose_folder else ft.FilledButton)(
                "Select Photos", ft.Icons.PHOTO_LIBRARY_OUTLINED, height=TOUCH_PX, on_click=choose_photos
            )
        ]
        if choose_folder:
            buttons.insert(
                0, ft.FilledButton("Select Folder", ft.Icons.FOLDER_OPEN, height=TOUCH_PX, on_click=choose_folder)
            )
        self._heading, self._rows = heading("Earlier surveys", 16), dict[Path, ft.OutlinedButton]()
        self._earlier = ft.Column(spacing=GAP, horizontal_alignment=ft.CrossAxisAlignment.STRETCH)
        self.control = reading_column(
            heading("Survey", 26),
            quiet("Inspect many photos at once, see the worst first, and make a report.", 16),
            ft.Row(buttons, wrap=True),
            self._earlier,
        )

    def show(self, surveys: Mapping[Path, SurveySettings]) -> None:
        """A survey keeps its button, because Flet drops a tap on one that has just been replaced."""
        self._rows = {folder: self._rows.get(folder) or self._row(folder) for folder in surveys}
        for folder, row in self._rows.items():
            row.content = storable(f"{surveys[folder].title}, {_origin_words(folder)}")
        self._earlier.controls = [self._heading, *self._rows.values()] if surveys else []

    def _row(self, folder: Path) -> ft.OutlinedButton:
        style = ft.ButtonStyle(alignment=ft.Alignment.CENTER_LEFT)
        return ft.OutlinedButton(style=style, height=TOUCH_PX, on_click=partial(self._on_open, folder))


def _origin_words(folder: Path) -> str:
    return f"begun on {folders.started_on(folder)}" if folders.is_the_apps_own(folder) else "from the command line"
