"""Takes in the files that a browser has been asked for, and no others."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from uuid import UUID, uuid4

from fastapi import HTTPException, Request
from starlette.requests import ClientDisconnect

from hairline.core.errors import cause_of

BROKEN_OFF = "the browser did not hand the whole file over"


@dataclass(frozen=True)
class Upload:
    url: str
    path: Path
    size: int
    outcome: asyncio.Future[str | None]  # the cause, if it failed

    def end(self, cause: str | None) -> None:
        if not self.outcome.done():
            self.outcome.set_result(cause)


class Uploads:
    ROUTE = "/upload/{key}"

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._awaited: dict[UUID, Upload] = {}

    @contextmanager
    def awaiting(self, size: int) -> Iterator[Upload]:
        """The file is deleted at the end."""
        key, outcome = uuid4(), asyncio.get_running_loop().create_future()
        upload = self._awaited[key] = Upload(self.ROUTE.format(key=key), self._folder / key.hex, size, outcome)
        try:
            yield upload
        finally:
            self._awaited.pop(key, None)
            upload.path.unlink(missing_ok=True)

    async def receive(self, key: UUID, request: Request) -> None:
        if (upload := self._awaited.pop(key, None)) is None:
            raise HTTPException(404)
        received = 0
        try:
            self._folder.mkdir(exist_ok=True)
            with upload.path.open("wb") as file:
                async for chunk in request.stream():
                    if (received := received + file.write(chunk)) > upload.size or upload.outcome.done():
                        break
        except ClientDisconnect:
            received = 0
        except OSError as error:
            upload.end(f"it cannot be kept in {self._folder}: {cause_of(error)}")
        upload.end(None if received == upload.size else BROKEN_OFF)
