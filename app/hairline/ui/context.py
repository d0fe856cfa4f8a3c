"""The app context: the page, the library and the workspace, as the screens share them."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

import flet as ft

from hairline.library.entries import Spot, Visit
from hairline.library.library import Library
from hairline.presentation.wording import Unit
from hairline.storage.database import Store
from hairline.ui.transfer import Transfer
from hairline.ui.workspace import Workspace

Action = Callable[[], Awaitable[None]]


@dataclass(frozen=True)
class Navigation:
    """To the other screens."""

    inspect: Callable[[Visit], Awaitable[None]]
    compare: Callable[[Visit, Visit], Awaitable[None]]
    revisit: Callable[[Spot], Awaitable[None]]
    retake: Callable[[Spot], Awaitable[None]]


@dataclass
class AppContext:
    page: ft.Page
    library: Library
    workspace: Workspace
    transfer: Transfer
    navigation: Navigation
    last_spot: Spot | None = None  # where the next photo most likely belongs

    @property
    def unit(self) -> Unit:
        return self.workspace.settings.unit

    async def read[T](self, work: Callable[[Store], T]) -> T:
        def run() -> T:
            with self.library.reading() as store:
                return work(store)

        return await asyncio.to_thread(run)

    async def write[T](self, work: Callable[[Store], T]) -> T:
        def run() -> T:
            with self.library.writing() as store:
                return work(store)

        return await asyncio.to_thread(run)
