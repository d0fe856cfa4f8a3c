"""What the Compare, Library and Survey screens work with."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TypeVar

import flet as ft

from app.library.entries import Spot, Visit
from app.library.library import Library, Store
from app.ui.transfer import Transfer
from app.ui.workspace import Workspace
from app.wording import Unit

T = TypeVar("T")
Action = Callable[[], Awaitable[None]]


@dataclass(frozen=True)
class Ways:
    """To the other screens."""

    inspect: Callable[[Visit], Awaitable[None]]
    compare: Callable[[Visit, Visit], Awaitable[None]]
    revisit: Callable[[Spot], Awaitable[None]]
    retake: Callable[[Spot], Awaitable[None]]


@dataclass
class Desk:
    page: ft.Page
    library: Library
    workspace: Workspace
    transfer: Transfer
    ways: Ways
    last_spot: Spot | None = None  # where the next photo most likely belongs

    @property
    def unit(self) -> Unit:
        return self.workspace.settings.unit

    async def read(self, work: Callable[[Store], T]) -> T:
        def run() -> T:
            with self.library.reading() as store:
                return work(store)

        return await asyncio.to_thread(run)

    async def write(self, work: Callable[[Store], T]) -> T:
        def run() -> T:
            with self.library.writing() as store:
                return work(store)

        return await asyncio.to_thread(run)
