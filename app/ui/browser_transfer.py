"""How photos come in and results go out in a browser."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from urllib.parse import urlencode
from uuid import uuid4

import flet as ft

from app.errors import HairlineError
from app.photo import MAX_FILE_BYTES
from app.ui.transfer import Transfer

_UPLOAD_SECONDS = 300


class BrowserTransfer(Transfer):
    """Over HTTP, because Flet's own channel drops large files and is slow."""

    def __init__(self, page: ft.Page, uploads: Path, downloads: Path) -> None:
        super().__init__()
        self._page, self._uploads, self._downloads = page, uploads, downloads
        self._launcher = ft.UrlLauncher()
        self._has_failed = False
        self._picker.on_upload = self._note_upload
        self._picker.update()

    async def choose_folder(self) -> Path | list[ft.FilePickerFile]:
        # assets/python.js turns a dialog for this suffix into one for a folder.
        return await self.choose_many("Select Folder", (".whole-folder",))

    @asynccontextmanager
    async def fetch(self, file: ft.FilePickerFile) -> AsyncIterator[Path]:
        if not 0 < file.size <= MAX_FILE_BYTES:
            raise HairlineError("the file is larger than 2 GB" if file.size else "the file is empty")
        path = self._uploads / uuid4().hex
        self._has_failed = False
        url = self._page.get_upload_url(path.name, _UPLOAD_SECONDS)
        try:
            await self._picker.upload([ft.FilePickerUploadFile(url, id=file.id, name=file.name)])
            async with asyncio.timeout(_UPLOAD_SECONDS):
                # The browser says "all sent" before the server has written it.
                while not (path.exists() and path.stat().st_size == file.size):
                    if self._has_failed:
                        raise HairlineError("the browser could not hand the file over")
                    await asyncio.sleep(0.005)
            yield path
        except TimeoutError as error:
            raise HairlineError("the browser did not hand the file over") from error
        finally:
            path.unlink(missing_ok=True)

    async def save(self, name: str, write: Callable[[Path], object]) -> bool:
        path = self._downloads / uuid4().hex
        await asyncio.to_thread(write, path)
        await self._launcher.launch_url(
            f"/download/{path.name}?{urlencode({'name': name})}", web_only_window_name="_self"
        )
        return True

    def _note_upload(self, event: ft.FilePickerUploadEvent) -> None:
        ft.context.disable_auto_update()
        self._has_failed |= bool(event.error)
