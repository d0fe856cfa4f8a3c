"""The ways in which a photo comes onto the Inspect screen."""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

import flet as ft

from hairline.core.folders import SAMPLE_PHOTO
from hairline.grading.schemes import Scheme
from hairline.inspection.pipeline import Inspection
from hairline.storage.drafts import Work
from hairline.ui.inspect.viewfinder import Viewfinder
from hairline.ui.messages import confirmed, errors_shown, inform, tell
from hairline.ui.transfer import Transfer
from hairline.ui.workspace import Workspace

# Where there is no GPU, each frame takes both cores from the photo. Most photos are on screen before any is needed.
_UNTOLD_SECONDS, _ADVANCE_SECONDS = 0.5, 0.7
_RESCUED = "Unsaved photo.jpg"


class Opening:
    def __init__(
        self,
        page: ft.Page,
        workspace: Workspace,
        transfer: Transfer,
        on_start: Callable[[], None],
        on_change: Callable[[], None],
    ) -> None:
        self._page, self._workspace, self._transfer = page, workspace, transfer
        self._on_start, self._on_change = on_start, on_change
        self.viewfinder = Viewfinder(page)
        self.progress = ft.ProgressBar(0, opacity=0, semantics_label="Finding cracks")
        self.source = ""  # of the cracks on screen, in words
        self.is_busy = self.is_aiming = False
        self._next_advance = 0.0

    async def select_image(self) -> None:
        if self.is_busy or (file := await self._transfer.choose()) is None or not await self._may_leave():
            return
        with errors_shown(self._page, f"Cannot open {file.name}"), self._busy():
            async with self._transfer.fetch(file) as path:
                await self._open(path, file.name)

    async def take_photo(self, last_visit: bytes | None = None) -> None:
        if self.is_busy or self.is_aiming or not await self._may_leave():
            return
        with errors_shown(self._page, "No photo was taken"):
            # A model that cannot be used must fail before there is a photo to lose.
            await self._workspace.model()
            self.is_aiming = True
            self._on_change()
            try:
                content = await self.viewfinder.take(last_visit)
            finally:
                self.is_aiming = False
                self._on_change()
            if content:
                name = f"{datetime.now():%Y-%m-%d %H.%M.%S}.jpg"
                with self._busy():
                    await self._open(Path(name), name, content)

    async def try_sample(self) -> None:
        if self.is_busy:
            return
        with errors_shown(self._page, "Cannot open the sample"), self._busy():
            await self._open(SAMPLE_PHOTO, SAMPLE_PHOTO.name)

    async def open_stored(
        self, inspection: Inspection, original: bytes, source: str, scheme: Scheme | None = None
    ) -> bool:
        """False if the inspector would rather keep what is open."""
        if not await self._may_leave():
            return False
        self._start(source)
        await self._workspace.open_stored(inspection, original, scheme)
        return True

    async def restore(self, work: Work | bytes) -> None:
        """A draft; or only its photo's file, where the rest was damaged."""
        if isinstance(work, bytes):
            with errors_shown(self._page, "Cannot open the unsaved photo"), self._busy():
                await self._open(Path(_RESCUED), _RESCUED, work)
                inform(
                    self._page, "Unsaved work was damaged", ["Its photo is back, without its corrections and scale."]
                )
            return
        self._start("not saved yet")
        await self._workspace.restore(work)
        tell(self._page, "Your unsaved work is back.")

    async def _may_leave(self) -> bool:
        work = self._workspace.unsaved
        if work is None or not self._workspace.is_worth_asking:
            return True
        what = "This photo" if work.is_only_copy else "The corrected mask of this photo"
        return await confirmed(self._page, "Open another photo?", f"{what} has not been saved.", "Discard and open")

    def _start(self, source: str) -> None:
        self.source = source
        self._on_start()

    async def _open(self, path: Path, name: str, taken: bytes | None = None) -> None:
        self._start(f"on the {(await self._workspace.model()).processor}")
        await self._workspace.open(path, name, self._advance, taken)

    @contextmanager
    def _busy(self) -> Iterator[None]:
        self.is_busy, self._next_advance = True, time.monotonic() + _ADVANCE_SECONDS
        self.progress.value, self.progress.opacity = 0.04, 1
        telling = asyncio.get_running_loop().call_later(_UNTOLD_SECONDS, self._on_change)
        try:
            yield
        finally:
            telling.cancel()
            self.is_busy, self.progress.value, self.progress.opacity = False, 0, 0
            self._on_change()

    def _advance(self, share: float) -> None:
        # Measuring follows the model, and takes about a fifth of the whole.
        if time.monotonic() > self._next_advance:
            self.progress.value, self._next_advance = 0.1 + 0.7 * share, time.monotonic() + _ADVANCE_SECONDS
            self.progress.update()
