"""Keeps a window's unsaved work in its draft, and brings back what another window left."""

import asyncio

import flet as ft

from hairline.storage.drafts import Draft, Work
from hairline.ui.messages import errors_shown, in_background
from hairline.ui.workspace import Workspace


class Drafting:
    def __init__(self, page: ft.Page, workspace: Workspace) -> None:
        self._page, self._workspace, self.draft = page, workspace, Draft()
        self._wanted: tuple[object, ...] = (None, None)
        self._turn = asyncio.Lock()
        workspace.listeners.append(self._follow)

    async def left_behind(self) -> Work | bytes | None:
        async with self._turn:
            return await asyncio.to_thread(self.draft.take_over)

    @property
    def _is_settled(self) -> bool:
        """While the model runs on a new photo, the last one may still come back."""
        return self._workspace.shown is None or self._workspace.inspection is not None

    def _follow(self) -> None:
        if self._is_settled:
            work = self._workspace.unsaved
            wanted = (work.inspection, work.is_only_copy) if work else (None, None)
            if wanted != self._wanted:
                self._wanted = wanted
                in_background(self._page, self._write)

    async def _write(self) -> None:
        async with self._turn:
            with errors_shown(self._page, "This work would be lost if the app were closed"):
                if work := self._workspace.unsaved:
                    await asyncio.to_thread(self.draft.keep, work)
                elif self._is_settled:
                    await asyncio.to_thread(self.draft.drop)
