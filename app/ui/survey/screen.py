"""From a folder or many photos to an open survey."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path

import flet as ft

from app.errors import HairlineError
from app.library.titles import checked_name
from app.survey import shelf
from app.survey.brief import Brief
from app.survey.jobs import Job
from app.survey.ledger import Ledger
from app.survey.photos import is_taken
from app.survey.survey import Survey
from app.ui.desk import Action, Desk
from app.ui.forms import ask
from app.ui.messages import confirmed, errors_shown, tell
from app.ui.survey.board import Board, BoardActions
from app.ui.survey.checking import Checking
from app.ui.survey.review import Review
from app.ui.survey.start import start_page
from app.ui.survey.state import OpenSurvey
from app.ui.theme import TOUCH_PX, quiet
from app.ui.transfer import BrokenOffError

Chooser = Callable[[], Awaitable[Path | list[ft.FilePickerFile]]]


class SurveyScreen:
    def __init__(self, desk: Desk, checking: Checking) -> None:
        self._desk, self._checking = desk, checking
        self._board: Board | None = None
        self._review: Review | None = None
        self._outside: dict[Path, Brief] = {}  # opened from the command line
        self._is_copying = False
        self._choose_photos: Chooser = partial(desk.transfer.choose_many, "Select Photos")
        self.control = ft.Container(expand=True)

    async def refresh(self) -> None:
        """An open survey follows a change of model or of limits."""
        transfer = self._desk.transfer
        self._checking.end()
        if self._is_copying:
            return
        self._leave_review()
        if self._board is None:
            folder = None if transfer.is_mobile else partial(self._take, transfer.choose_folder)
            surveys = self._outside | await asyncio.to_thread(shelf.surveys)
            self.control.content = start_page(surveys, folder, partial(self._take, self._choose_photos), self.open)
            self._desk.page.update()
            return
        board, now = self._board, self._board.now
        with errors_shown(self._desk.page, "The model cannot be used"):
            wanted = await self._survey_for(now.folder, now.brief)
            if board is not self._board:  # closed meanwhile
                return
            if wanted.finder is now.survey.finder and wanted.scheme == now.survey.scheme:
                board.come_back()
            else:
                await self.open(now.folder)

    async def _survey_for(self, folder: Path, brief: Brief) -> Survey:
        workspace = self._desk.workspace
        model = await workspace.model(brief.model)
        return Survey(Ledger(folder), model, brief.scheme or workspace.settings.scheme, brief.given_scale)

    async def open(self, folder: Path) -> None:
        desk = self._desk
        actions: dict[str, Action] = {"Rename": self._rename}
        if shelf.is_on_shelf(folder):
            actions["Add photos"] = partial(self._take, self._choose_photos)
            if not desk.transfer.is_mobile:
                actions["Add a folder"] = partial(self._take, desk.transfer.choose_folder)
            actions["Delete this survey"] = self._delete
        with errors_shown(desk.page, "Cannot open the survey"):
            if (brief := Brief.of(Ledger(folder))) is None:
                raise HairlineError("it is no longer there")
            if not shelf.is_on_shelf(folder):
                self._outside[folder] = brief

            async def lost() -> None:
                if self._board and self._board.now is now:
                    await self.close()
                    tell(desk.page, "The survey is now open in another window.")

            now = OpenSurvey(brief, await self._survey_for(folder, brief), self._redraw, lost)
            self._checking.end()
            replace_photo = self._replace if shelf.is_on_shelf(folder) else None
            board_actions = BoardActions(self._checking.open, self._begin_review, replace_photo, self.close)
            self._board, self._review = Board(desk, now, board_actions, actions), None
            self.control.content = self._board.control
            await now.run()

    async def close(self) -> None:
        board, self._board = self._board, None
        if board:
            await board.now.stop()
        await self.refresh()

    async def back(self) -> bool:
        """A survey that is running is left to run."""
        if self._review:
            await self.refresh()
            return True
        if self._board and self._board.choose_none():
            return True
        if is_idle := bool(self._board and not self._board.now.progress):
            await self.close()
        return is_idle

    async def on_key(self, event: ft.KeyboardEvent) -> None:
        if self._review:
            await self._review.on_key(event)

    async def _begin_review(self) -> None:
        if self._board and not self._review:
            self._review = review = Review(self._desk, self._board.now, self.refresh)
            await review.advance()
            if self._review is review:
                self.control.content = review.control
                self._desk.page.update()

    def _leave_review(self) -> None:
        if self._review and self._board:
            self.control.content = self._board.control
        self._review = None

    def _redraw(self) -> None:
        if self._board and not self._review:
            self._board.redraw()

    async def _take(self, choose: Chooser) -> None:
        """Into the open survey, or else a new one."""
        if not (chosen := await choose()):
            return
        now = self._board.now if self._board else None
        with errors_shown(self._desk.page, "Cannot take these photos"):
            if isinstance(chosen, Path):
                folder = now.folder if now else shelf.survey_of(chosen)
                shelf.add_input(folder, chosen)
            else:
                folder = await self._copy(chosen, now.folder if now else None)
            await self.open(folder)

    async def _copy(self, files: list[ft.FilePickerFile], folder: Path | None) -> Path:
        top = files[0].name.rpartition("/")[0].partition("/")[0]
        if not (photos := [file for file in files if is_taken(Path(file.name.removeprefix(f"{top}/")))]):
            raise HairlineError("there are no photos among these files")
        folder = folder or shelf.new_survey(top or f"Photos of {date.today()}")
        shelf.add_input(folder, shelf.copies_of(folder))
        # The folder that a survey is named after is left out of its photos' names.
        brief = Brief.of(Ledger(folder))
        left_out = f"{top}/" if brief and top == brief.first_name else ""
        names = [file.name.removeprefix(left_out) for file in photos]
        await asyncio.to_thread(shelf.expect_copies, folder, names)
        before, words, self._is_copying = self.control.content, quiet(size=18), True
        cancel = ft.TextButton("Cancel", height=TOUCH_PX, on_click=self.stop_copying)
        centred = ft.Column([words, cancel], tight=True, horizontal_alignment=ft.CrossAxisAlignment.CENTER)
        self.control.content = ft.Container(centred, alignment=ft.Alignment.CENTER)
        try:
            for number, (file, name) in enumerate(zip(photos, names, strict=True), start=1):
                if not (self._is_copying and file.size):
                    self._desk.transfer.discard(file)
                    continue
                words.value = f"Copying photo {number} of {len(photos)}…"
                self._desk.page.update()
                # What does not arrive is listed on the board.
                with suppress(BrokenOffError):
                    async with self._desk.transfer.fetch(file) as path:
                        await asyncio.to_thread(shelf.keep_copy, folder, name, path)
        finally:
            self.control.content, self._is_copying = before, False
        return folder

    def stop_copying(self) -> None:
        self._is_copying = False
        self._desk.transfer.break_off()

    async def stop(self) -> None:
        if self._board:
            await self._board.now.stop()

    async def _replace(self, job: Job) -> None:
        """Another file takes the place of a photo that failed."""
        if self._board and (file := await self._desk.transfer.choose()):
            now = self._board.now
            with errors_shown(self._desk.page, "The photo was not replaced"):
                await now.take_out([job])
                async with self._desk.transfer.fetch(file) as path:
                    await asyncio.to_thread(shelf.keep_replacement, now.folder, job.photo, file.name, path)
                await self.open(now.folder)

    async def _rename(self) -> None:
        assert self._board
        now = self._board.now
        field = ft.TextField(now.brief.title, label="Name", autofocus=True)

        async def rename() -> None:
            now.change_brief(replace(now.brief, title=checked_name("survey", field.value)))

        await ask(self._desk.page, "Rename the survey", [field], "Save", rename)
        self._redraw()

    async def _delete(self) -> None:
        assert self._board
        folder = self._board.now.folder
        detail = "Its results, corrections and copies of photos go for good. Your own files and the library stay."
        if await confirmed(self._desk.page, "Delete this survey?", detail, "Delete"):
            await self.close()
            with errors_shown(self._desk.page, "The survey was not deleted"):
                await asyncio.to_thread(shelf.delete, folder)
            await self.refresh()
