"""From a folder or many photos to an open survey."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

import flet as ft

from hairline.core.errors import DamagedError, HairlineError
from hairline.core.text import checked_name
from hairline.survey import folders
from hairline.survey.jobs import Job
from hairline.survey.ledger import Ledger
from hairline.survey.photos import is_taken
from hairline.survey.settings import SurveySettings
from hairline.survey.survey import Survey
from hairline.ui.context import Action, AppContext
from hairline.ui.forms import ask
from hairline.ui.layout import Shape
from hairline.ui.messages import confirmed, errors_shown, inform, tell
from hairline.ui.survey.board import Board, BoardActions
from hairline.ui.survey.checking import Checking
from hairline.ui.survey.review import Review
from hairline.ui.survey.start_page import StartPage
from hairline.ui.survey.state import OpenSurvey
from hairline.ui.theme import TOUCH_PX, quiet
from hairline.ui.transfer import BrokenOffError

if TYPE_CHECKING:
    from hairline.ui.survey.map_view import MapView

Chooser = Callable[[], Awaitable[Path | list[ft.FilePickerFile]]]


class SurveyScreen:
    def __init__(self, context: AppContext, checking: Checking) -> None:
        self._context, self._checking = context, checking
        self._board: Board | None = None
        self._review: Review | None = None
        self._map: MapView | None = None
        self._shape = Shape()
        self._outside: dict[Path, SurveySettings] = {}  # opened from the command line
        self._is_copying = False
        self._choose_photos: Chooser = partial(context.transfer.choose_many, "Select Photos")
        self.control = ft.Container(expand=True)

    @cached_property
    def _start(self) -> StartPage:
        transfer = self._context.transfer
        choose_folder = None if transfer.is_mobile else partial(self._take, transfer.choose_folder)
        return StartPage(choose_folder, partial(self._take, self._choose_photos), self.open)

    async def refresh(self) -> None:
        """An open survey follows a change of model or of limits."""
        self._checking.end()
        if self._is_copying:
            return
        self._leave_review()
        if self._board is None:
            surveys = self._outside | await asyncio.to_thread(folders.surveys)
            if self._board is None:  # unless one was opened meanwhile
                self._start.show(surveys)
                self.control.content = self._start.control
                self._context.page.update()
            return
        board, now = self._board, self._board.now
        with errors_shown(self._context.page, "The model cannot be used"):
            wanted = await self._survey_for(now.folder, now.settings)
            if board is not self._board:  # closed meanwhile
                return
            if wanted.finder is now.survey.finder and wanted.scheme == now.survey.scheme:
                board.come_back()
                self._redraw()
            else:
                await self.open(now.folder)

    async def _survey_for(self, folder: Path, settings: SurveySettings) -> Survey:
        workspace = self._context.workspace
        model = await workspace.model((settings.model, settings.area_model) if settings.model else None)
        return Survey.of(Ledger(folder), model, settings.scheme or workspace.settings.scheme, settings)

    async def open(self, folder: Path) -> None:
        context = self._context
        actions: dict[str, Action] = {"Rename": self._rename}
        if folders.is_the_apps_own(folder):
            actions["Add photos"] = partial(self._take, self._choose_photos)
            if not context.transfer.is_mobile:
                actions["Add a folder"] = partial(self._take, context.transfer.choose_folder)
            actions["Delete this survey"] = self._delete
        actions["Check and mend"] = partial(self._mend, folder, "Check this survey for damage?")
        with errors_shown(context.page, "Cannot open the survey"):
            try:
                settings = SurveySettings.of(Ledger(folder))
            except DamagedError:
                await self._mend(folder, "This survey is damaged")
                return
            if settings is None:
                raise HairlineError("it is no longer there")
            if not folders.is_the_apps_own(folder):
                self._outside[folder] = settings

            async def lost() -> None:
                if self._board and self._board.now is now:
                    await self.close()
                    tell(context.page, "The survey is now open in another window.")

            now = OpenSurvey(settings, await self._survey_for(folder, settings), self._redraw, lost)
            self._checking.end()
            replace_photo = self._replace if folders.is_the_apps_own(folder) else None
            board_actions = BoardActions(
                self._checking.open, self._begin_review, self._show_map, replace_photo, self.close
            )
            self._board, self._review, self._map = Board(context, now, board_actions, actions), None, None
            self.control.content = self._board.control
            await now.run()

    async def _mend(self, folder: Path, question: str) -> None:
        detail = "Mending keeps all that can still be read, and inspects the other photos anew."
        if await confirmed(self._context.page, question, detail, "Mend it"):
            await self.stop()
            with errors_shown(self._context.page, "The survey was not mended"):
                if reset := await asyncio.to_thread(folders.mend, folder):
                    inform(self._context.page, "The survey is mended", [f"{folders.reset_words(reset)}."])
                await self.open(folder)

    async def close(self) -> None:
        board, self._board, self._map = self._board, None, None
        if board:
            await board.now.stop()
        await self.refresh()

    async def back(self) -> bool:
        """A survey that is running is left to run."""
        if self._review:
            await self.refresh()
            return True
        if self._map:
            await self._map.back()
            return True
        if self._board and self._board.choose_none():
            return True
        if is_idle := bool(self._board and not self._board.now.is_busy):
            await self.close()
        return is_idle

    async def on_key(self, event: ft.KeyboardEvent) -> None:
        if self._review:
            await self._review.on_key(event)

    async def _begin_review(self) -> None:
        if self._board and not self._review:
            self._review = review = Review(self._context, self._board.now, self.refresh)
            await review.advance()
            if self._review is review:
                self.control.content = review.control
                self._context.page.update()

    def _leave_review(self) -> None:
        if self._review and self._board:
            self.control.content = self._board.control
        self._review = None

    async def _show_map(self) -> None:
        # It needs SciPy, which would slow the app's start.
        from hairline.ui.survey.map_view import MapView

        if self._board and not self._map:
            now = self._board.now
            self._map = MapView(self._context, now, self._checking, self._leave_map, self._shape)
            self.control.content = self._map.control
            self._redraw()
            await now.mapped()

    async def _leave_map(self) -> None:
        if self._board:
            self._map, self.control.content = None, self._board.control
            self._board.come_back()

    def lay_out(self, width: float, height: float) -> None:
        self._shape = Shape.of(width, height)
        if self._map:
            self._map.lay_out(self._shape)

    def _redraw(self) -> None:
        if self._map:
            self._map.redraw()
        elif self._board and not self._review:
            self._board.redraw()

    async def _take(self, choose: Chooser) -> None:
        """Into the open survey, or else a new one."""
        if not (chosen := await choose()):
            return
        now = self._board.now if self._board else None
        with errors_shown(self._context.page, "Cannot take these photos"):
            if isinstance(chosen, Path):
                folder = now.folder if now else folders.survey_of(chosen)
                folders.add_input(folder, chosen)
            else:
                folder = await self._copy(chosen, now.folder if now else None)
            await self.open(folder)

    async def _copy(self, files: list[ft.FilePickerFile], folder: Path | None) -> Path:
        top = files[0].name.rpartition("/")[0].partition("/")[0]
        if not (photos := [file for file in files if is_taken(Path(file.name.removeprefix(f"{top}/")))]):
            raise HairlineError("there are no photos among these files")
        folder = folder or folders.new_survey(top or f"Photos of {date.today()}")
        folders.add_input(folder, folders.copies_of(folder))
        # The folder that a survey is named after is left out of its photos' names.
        settings = SurveySettings.of(Ledger(folder))
        left_out = f"{top}/" if settings and top == settings.first_name else ""
        names = [file.name.removeprefix(left_out) for file in photos]
        await asyncio.to_thread(folders.expect_copies, folder, names)
        before, words, self._is_copying = self.control.content, quiet(size=18), True
        cancel = ft.TextButton("Cancel", height=TOUCH_PX, on_click=self.stop_copying)
        centred = ft.Column([words, cancel], tight=True, horizontal_alignment=ft.CrossAxisAlignment.CENTER)
        self.control.content = ft.Container(centred, alignment=ft.Alignment.CENTER)
        try:
            for number, (file, name) in enumerate(zip(photos, names, strict=True), start=1):
                if not (self._is_copying and file.size):
                    self._context.transfer.discard(file)
                    continue
                words.value = f"Copying photo {number} of {len(photos)}…"
                self._context.page.update()
                # What does not arrive is listed on the board.
                with suppress(BrokenOffError):
                    async with self._context.transfer.fetch(file) as path:
                        await asyncio.to_thread(folders.keep_copy, folder, name, path)
        finally:
            self.control.content, self._is_copying = before, False
        return folder

    def stop_copying(self) -> None:
        self._is_copying = False
        self._context.transfer.break_off()

    async def stop(self) -> None:
        if self._board:
            await self._board.now.stop()

    async def _replace(self, job: Job) -> None:
        """Another file takes the place of a photo that failed."""
        if self._board and (file := await self._context.transfer.choose()):
            now = self._board.now
            with errors_shown(self._context.page, "The photo was not replaced"):
                await now.take_out([job])
                async with self._context.transfer.fetch(file) as path:
                    await asyncio.to_thread(folders.keep_replacement, now.folder, job.photo, file.name, path)
                await self.open(now.folder)

    async def _rename(self) -> None:
        assert self._board
        now = self._board.now
        field = ft.TextField(now.settings.title, label="Name", autofocus=True)

        async def rename() -> None:
            now.change_settings(replace(now.settings, title=checked_name("survey", field.value)))

        await ask(self._context.page, "Rename the survey", [field], "Save", rename)
        self._redraw()

    async def _delete(self) -> None:
        assert self._board
        folder = self._board.now.folder
        detail = "Its results, corrections and copies of photos go for good. Your own files and the library stay."
        if await confirmed(self._context.page, "Delete this survey?", detail, "Delete"):
            await self.close()
            with errors_shown(self._context.page, "The survey was not deleted"):
                await asyncio.to_thread(folders.delete, folder)
            await self.refresh()
