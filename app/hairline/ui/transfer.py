"""How photos come in and results go out, through the device's own dialogs."""

import asyncio
import math
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

import flet as ft

from hairline.core.errors import HairlineError
from hairline.core.files import atomic_write
from hairline.imaging.photo import PHOTO_SUFFIXES
from hairline.ui.messages import errors_shown, tell
from hairline.ui.theme import DOUBLE_CLICK_SECONDS

# Where the picker puts its copies, on iOS and on Android.
_PICKERS_FOLDERS = {"picked_images", "file_picker"}


class BrokenOffError(HairlineError):
    """A file did not arrive whole."""


class Transfer:
    def __init__(self) -> None:
        self._picker, self._opened_at = ft.FilePicker(), -math.inf

    async def choose(
        self, title: str = "Select Image", suffixes: Sequence[str] = PHOTO_SUFFIXES
    ) -> ft.FilePickerFile | None:
        """With no suffixes, any file."""
        return next(iter(await self.choose_many(title, suffixes, many=False)), None)

    async def choose_many(
        self, title: str, suffixes: Sequence[str] = PHOTO_SUFFIXES, *, many: bool = True
    ) -> list[ft.FilePickerFile]:
        # Any quality above 0 makes iOS hand over a JPEG for a HEIC. Android's photo picker would drop the position.
        if suffixes == PHOTO_SUFFIXES and self.is_mobile and self._picker.page.platform == ft.PagePlatform.IOS:
            images = ft.FilePickerFileType.IMAGE
            pick = partial(
                self._picker.pick_files, title, file_type=images, allow_multiple=many, compression_quality=100
            )
            return await self._ask_once(pick) or []
        pick = partial(
            self._picker.pick_files,
            title,
            file_type=ft.FilePickerFileType.CUSTOM if suffixes else ft.FilePickerFileType.ANY,
            allowed_extensions=[each[1:] for suffix in suffixes for each in (suffix, suffix.upper())] or None,
            allow_multiple=many,
            cancel_upload_on_window_blur=False,
        )
        return await self._ask_once(pick) or []

    async def choose_folder(self) -> Path | list[ft.FilePickerFile]:
        """The folder itself, or else its files, each named by its path from the folder's own name on."""
        path = await self._ask_once(partial(self._picker.get_directory_path, "Select Folder"))
        return Path(path) if path else []

    @property
    def is_mobile(self) -> bool:
        page = self._picker.page
        return bool(not page.web and page.platform and page.platform.is_mobile())

    @asynccontextmanager
    async def fetch(self, file: ft.FilePickerFile) -> AsyncIterator[Path]:
        if file.path is None:
            raise HairlineError("the system gave no file; in a browser, start with `hairline app --web`")
        try:
            yield Path(file.path)
        finally:
            self.discard(file)

    def discard(self, file: ft.FilePickerFile) -> None:
        """A phone's picker hands over a copy, which nothing else deletes."""
        if file.path and self.is_mobile and _PICKERS_FOLDERS.intersection(Path(file.path).parts):
            Path(file.path).unlink(missing_ok=True)

    def break_off(self) -> None:
        """Ends the fetch that is under way. A file on the device itself is there at once."""

    async def _ask_once[T](self, dialog: Callable[[], Awaitable[T]]) -> T | None:
        """Opens a dialog, unless this is the second half of a double click on one that is still open."""
        if time.monotonic() - self._opened_at < DOUBLE_CLICK_SECONDS:
            return None
        self._opened_at = time.monotonic()
        answer = await dialog()
        self._opened_at = -math.inf
        return answer

    async def save(self, name: str, write: Callable[[Path], object]) -> bool:
        """False if the inspector cancelled. A phone's dialog takes the content, and says whether it was kept."""
        if self.is_mobile:
            with tempfile.TemporaryDirectory() as folder:
                await asyncio.to_thread(write, path := Path(folder, "export"))
                content = await asyncio.to_thread(path.read_bytes)
            return await self._picker.save_file(file_name=name.replace("/", "-"), src_bytes=content) is not None
        if chosen := await self._picker.save_file(file_name=name):
            await asyncio.to_thread(write, Path(chosen))
        return chosen is not None


async def save_file(page: ft.Page, transfer: Transfer, name: str, make: Callable[[], bytes]) -> bool:
    """Made before a place is asked for, so that what cannot be made is said at once."""
    with errors_shown(page, f"{name} was not saved"):
        content = await asyncio.to_thread(make)
        if await transfer.save(name, lambda path: atomic_write(path, content)):
            tell(page, f"Saved {name}")
            return True
    return False
