"""Serves the app to this computer's own browser, and to nothing else."""

import secrets
import socket
import tempfile
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from uuid import UUID

import flet as ft
import flet_web.fastapi as flet_fastapi
import uvicorn
from fastapi import HTTPException
from flet.messaging.protocol import Message as Update
from flet_web.fastapi.flet_app import FletApp
from starlette.background import BackgroundTask
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import FileResponse, PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from hairline.core.errors import HairlineError
from hairline.core.folders import ASSETS
from hairline.library.library import Library
from hairline.ui.browser_transfer import BrowserTransfer
from hairline.ui.shell import Shell
from hairline.ui.uploads import Uploads

_HOST = "127.0.0.1"
_NO_KEY = "Open the whole address that Hairline printed when it started, with its key."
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
        key = secrets.token_hex(24)
        app = _guarded(_app(library, survey, Uploads(Path(folder, "uploads")), Path(folder, "downloads")), port, key)
        url = f"http://{_HOST}:{port}/?key={key}"
        print(f"Hairline is at {url} (Ctrl+C stops it)", flush=True)
        if open_browser:
            # Through a private file, because every account can read a browser's command line.
            (start := Path(folder, "open.html")).write_text(f'<meta http-equiv="refresh" content="0;url={url}">')
            webbrowser.open(start.as_uri())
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


def _send_if_connected(
    connection: FletApp, message: Update, send: Callable[[FletApp, Update], None] = FletApp.send_message
) -> None:
    """Flet's own raises if a page is updated just after its tab has closed, before the session has learnt of that."""
    if connection._FletApp__send_queue is not None:
        send(connection, message)


def _app(library: Library, survey: Path | None, uploads: Uploads, downloads: Path) -> ASGIApp:
    async def start(page: ft.Page) -> None:
        await Shell(page, BrowserTransfer(uploads, downloads), library).start(survey)

    def download(key: UUID, name: str) -> FileResponse:
        path = downloads / key.hex
        if not path.is_file():
            raise HTTPException(404)
        return FileResponse(path, filename=name, background=BackgroundTask(path.unlink, missing_ok=True))

    FletApp.send_message = _send_if_connected
    # Flet spells out each update for a log that is off, down to every array that a button's handler holds.
    Update.__repr__ = object.__repr__  # type: ignore[method-assign]
    pages = flet_fastapi.app(start, assets_dir=str(ASSETS), app_name="Hairline", no_cdn=True)
    app: ASGIApp = flet_fastapi.FastAPI(openapi_url=None)
    app.get("/download/{key}")(download)  # type: ignore[attr-defined]
    app.put(uploads.ROUTE)(uploads.receive)  # type: ignore[attr-defined]
    app.mount("/", pages)  # type: ignore[attr-defined]
    return app


def _guarded(app: ASGIApp, port: int, key: str) -> ASGIApp:
    """Lets in only a page of our own origin that has the key, in its address or from then on in a cookie.

    Any web page can aim a request at loopback, or rename it, and any account on this computer can connect to it.
    """
    hosts, cookie = {f"{name}:{port}" for name in (_HOST, "localhost")}, f"hairline-{port}"

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers["Content-Security-Policy"], headers["Referrer-Policy"] = _POLICY, "same-origin"
                headers["Set-Cookie"] = f"{cookie}={key}; Path=/; HttpOnly; SameSite=Lax"
            # A tab that closes in the middle of a picture would raise this, and Flet then never learn that it is gone.
            with suppress(OSError):
                await send(message)

        if scope["type"] != "lifespan":
            request = HTTPConnection(scope)
            host, shown = request.headers.get("host"), (request.query_params.get("key"), request.cookies.get(cookie))
            is_own = host in hosts and request.headers.get("origin", f"http://{host}") == f"http://{host}"
            if not (is_own and any(secrets.compare_digest((each or "").encode(), key.encode()) for each in shown)):
                refusal = WebSocketClose() if scope["type"] == "websocket" else PlainTextResponse(_NO_KEY, 403)
                await refusal(scope, receive, send)
                return
        await app(scope, receive, send_with_policy)

    return guarded
