"""How photos come in and results go out, through the device's own dialogs."""

import asyncio
import tempfile
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

import flet as ft

from app.errors import HairlineError
from app.export.files import write_whole
from app.photo import PHOTO_SUFFIXES
from app.ui.messages import errors_shown, tell


class Transfer:
    def __init__(self) -> None:
        self._picker, self._share = ft.FilePicker(), ft.Share()

    async def choose(
        self, title: str = "Select Image", suffixes: Sequence[str] = PHOTO_SUFFIXES
    ) -> ft.FilePickerFile | None:
        """With no suffixes, any file."""
        return next(iter(await self.choose_many(title, suffixes, many=False)), None)

    async def choose_many(
        self, title: str, suffixes: Sequence[str] = PHOTO_SUFFIXES, *, many: bool = True
    ) -> list[ft.FilePickerFile]:
        if suffixes == PHOTO_SUFFIXES and self.is_mobile:
            # Any quality above 0 makes iOS hand over a JPEG for a HEIC. Android would drop the photo's tags.
            quality = 100 if self._picker.page.platform == ft.PagePlatform.IOS else 0
            return await self._picker.pick_files(
                title, file_type=ft.FilePickerFileType.IMAGE, allow_multiple=many, compression_quality=quality
            )
        return await self._picker.pick_files(
            title,
            file_type=ft.FilePickerFileType.CUSTOM if suffixes else ft.FilePickerFileType.ANY,
            allowed_extensions=[each[1:] for suffix in suffixes for each in (suffix, suffix.upper())] or None,
            allow_multiple=many,
            cancel_upload_on_window_blur=False,
        )

    async def choose_folder(self) -> Path | list[ft.FilePickerFile]:
        """The folder itself, or else its files, each named by its path from the folder's own name on."""
        path = await self._picker.get_directory_path("Select Folder")
        return Path(path) if path else []

    @property
    def is_mobile(self) -> bool:
        page = self._picker.page
        return bool(not page.web and page.platform and page.platform.is_mobile())

    @asynccontextmanager
    async def fetch(self, file: ft.FilePickerFile) -> AsyncIterator[Path]:
        if file.path is None:
            raise HairlineError("the system gave no file; in a browser, start with `hairline app --web`")
        yield Path(file.path)

    async def save(self, name: str, write: Callable[[Path], object]) -> bool:
        """False if the inspector cancelled. On a phone, the file leaves through the share sheet."""
        if self.is_mobile:
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, name.replace("/", "-"))
                await asyncio.to_thread(write, path)
                # An iPad needs a point for its sheet to come from.
                shared = await self._share.share_files(
                    [ft.ShareFile.from_path(str(path))], share_position_origin=ft.Offset(1, 1)
                )
                return shared.status != ft.ShareResultStatus.DISMISSED
        if chosen := await self._picker.save_file(file_name=name):
            await asyncio.to_thread(write, Path(chosen))
        return chosen is not None


async def save_file(page: ft.Page, transfer: Transfer, name: str, make: Callable[[], bytes]) -> bool:
    """Made before a place is asked for, so that what cannot be made is said at once."""
    with errors_shown(page, f"{name} was not saved"):
        content = await asyncio.to_thread(make)
        if await transfer.save(name, lambda path: write_whole(path, content)):
            tell(page, f"{'Shared' if transfer.is_mobile else 'Saved'} {name}")
            return True
    return False
