"""How photos come in and results go out in a browser."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from urllib.parse import urlencode
from uuid import uuid4

import flet as ft

from hairline.core.errors import HairlineError
from hairline.imaging.photo import MAX_FILE_BYTES
from hairline.ui.transfer import BrokenOffError, Transfer
from hairline.ui.uploads import BROKEN_OFF, Upload, Uploads

_UPLOAD_SECONDS = 300


class BrowserTransfer(Transfer):
    """Over HTTP, because Flet's own channel drops large files and is slow."""

    def __init__(self, uploads: Uploads, downloads: Path) -> None:
        super().__init__()
        self._uploads, self._downloads = uploads, downloads
        self._launcher = ft.UrlLauncher()
        self._upload: Upload | None = None
        self._picker.on_upload = self._note_upload
        self._picker.update()

    async def choose_folder(self) -> Path | list[ft.FilePickerFile]:
        # assets/python.js turns a dialog for this suffix into one for a folder.
        return await self.choose_many("Select Folder", (".whole-folder",))

    @asynccontextmanager
    async def fetch(self, file: ft.FilePickerFile) -> AsyncIterator[Path]:
        if not 0 < file.size <= MAX_FILE_BYTES:
            raise HairlineError("the file is larger than 2 GB" if file.size else "the file is empty")
        with self._uploads.awaiting(file.size) as upload:
            self._upload = upload
            # A page that is reloaded meanwhile never answers, so only the upload itself is waited for.
            request = asyncio.create_task(self._ask_for(file, upload))
            asyncio.get_running_loop().call_later(_UPLOAD_SECONDS, upload.end, BROKEN_OFF)
            cause = await upload.outcome
            request.cancel()
            if cause == BROKEN_OFF:
                # A reload ends the page's channel at the same moment, and updates fail until Flet has noted that.
                await asyncio.sleep(0.2)
                raise BrokenOffError(cause)
            if cause:
                raise HairlineError(cause)
            yield upload.path

    def break_off(self) -> None:
        if self._upload:
            self._upload.end(BROKEN_OFF)

    async def _ask_for(self, file: ft.FilePickerFile, upload: Upload) -> None:
        try:
            await self._picker.upload([ft.FilePickerUploadFile(upload.url, id=file.id, name=file.name)])
        except RuntimeError:
            upload.end(BROKEN_OFF)

    async def save(self, name: str, write: Callable[[Path], object]) -> bool:
        path = self._downloads / uuid4().hex
        await asyncio.to_thread(write, path)
        await self._launcher.launch_url(
            f"/download/{path.name}?{urlencode({'name': name})}", web_only_window_name="_self"
        )
        return True

    def _note_upload(self, event: ft.FilePickerUploadEvent) -> None:
        ft.context.disable_auto_update()
        if event.error:
            self.break_off()
