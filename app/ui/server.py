"""Serves the app to this computer's own browser, and to nothing else."""

import socket
import tempfile
import webbrowser
from contextlib import suppress
from pathlib import Path
from uuid import UUID

import flet as ft
import flet_web.fastapi as flet_fastapi
import uvicorn
from fastapi import HTTPException
from starlette.background import BackgroundTask
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import FileResponse, PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from app.bundled import ASSETS
from app.errors import HairlineError
from app.library.library import Library
from app.ui.browser_transfer import BrowserTransfer
from app.ui.shell import Shell
from app.ui.uploads import Uploads

_HOST = "127.0.0.1"
_CAMERA_BYTES = 128 * 1024**2
# Even with no_cdn, Flet's page asks a CDN for a script. The browser is told to refuse.
_POLICY = "default-src 'self' blob: data: 'unsafe-inline' 'unsafe-eval'; frame-ancestors 'none'"


def serve(library: Library, port: int, survey: Path | None, *, open_browser: bool) -> None:
    try:
        listener = socket.create_server((_HOST, port))
    except (OSError, OverflowError) as error:
        raise HairlineError(f"port {port} is in use or not allowed; choose another with --port") from error
    port = listener.getsockname()[1]
    # Without this, each small message to the page would wait for the last one's receipt.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    with listener, tempfile.TemporaryDirectory(prefix="hairline-") as folder:
        app = _own_origin_only(_app(library, survey, Uploads(Path(folder, "uploads")), Path(folder, "downloads")), port)
        url = f"http://{_HOST}:{port}"
        print(f"Hairline is at {url} (Ctrl+C stops it)", flush=True)
        if open_browser:
            webbrowser.open(url)
        # The pictures that it sends are compressed already.
        config = uvicorn.Config(
            app,
            log_config=None,
            log_level="warning",
            ws_per_message_deflate=False,
            ws_max_size=_CAMERA_BYTES,
            timeout_graceful_shutdown=2,
        )
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _app(library: Library, survey: Path | None, uploads: Uploads, downloads: Path) -> ASGIApp:
    async def start(page: ft.Page) -> None:
        await Shell(page, BrowserTransfer(uploads, downloads), library).start(survey)

    def download(key: UUID, name: str) -> FileResponse:
        path = downloads / key.hex
        if not path.is_file():
            raise HTTPException(404)
        return FileResponse(path, filename=name, background=BackgroundTask(path.unlink, missing_ok=True))

    pages = flet_fastapi.app(start, assets_dir=str(ASSETS), app_name="Hairline", no_cdn=True)
    app: ASGIApp = flet_fastapi.FastAPI(openapi_url=None)
    app.get("/download/{key}")(download)  # type: ignore[attr-defined]
    app.put(uploads.ROUTE)(uploads.receive)  # type: ignore[attr-defined]
    app.mount("/", pages)  # type: ignore[attr-defined]
    return app


def _own_origin_only(app: ASGIApp, port: int) -> ASGIApp:
    """Any web page can aim a request at loopback, or rename it: both show in these two headers."""
    hosts = {f"{name}:{port}" for name in (_HOST, "localhost")}

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["Content-Security-Policy"] = _POLICY
            # A tab that closes in the middle of a picture would raise this, and Flet then never learn that it is gone.
            with suppress(OSError):
                await send(message)

        if scope["type"] != "lifespan":
            headers = Headers(scope=scope)
            host = headers.get("host")
            if host not in hosts or headers.get("origin", f"http://{host}") != f"http://{host}":
                refusal = WebSocketClose() if scope["type"] == "websocket" else PlainTextResponse("Forbidden", 403)
                await refusal(scope, receive, send)
                return
        await app(scope, receive, send_with_policy)

    return guarded
