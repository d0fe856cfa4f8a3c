"""Opens the app in a window, or in the browser where no window can open."""

import logging
import os
import signal
import sys
from pathlib import Path

import flet as ft
import platformdirs
from flet.utils import is_embedded, is_linux_server

from hairline.core.errors import cause_of, complain
from hairline.core.folders import ASSETS
from hairline.library.library import Library
from hairline.ui.shell import Shell
from hairline.ui.transfer import Transfer

_PORTAL = "dbus-1/services/org.freedesktop.portal.Desktop.service"


class _OneLine(logging.Handler):
    """Flet, uvicorn and asyncio log what nothing else has caught, with its traceback."""

    def emit(self, record: logging.LogRecord) -> None:
        error = record.exc_info[1] if record.exc_info else None
        if isinstance(error, Exception):
            complain(f"hairline: {cause_of(error)}")


def open_app(library: Library, *, web: bool = False, port: int = 0, survey: Path | None = None) -> None:
    logging.basicConfig(handlers=[_OneLine()])
    if is_embedded():
        _run_window(library, survey)
        return
    if not web:
        obstacle = _try_window(library, survey)
        if obstacle is None:
            return
        complain(f"No window can open ({obstacle}), so Hairline runs in the browser.")
    # Phones have no web server.
    from hairline.ui.server import serve

    # Ends as Ctrl+C does, so that the server's temporary files are removed.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    serve(library, port, survey, open_browser=not is_linux_server())


def _try_window(library: Library, survey: Path | None) -> str | None:
    """Runs the window until it is closed, or says what kept it from opening."""
    if is_linux_server():
        return "there is no display"
    if sys.platform == "linux" and not _has_desktop_portal():
        return "its file dialogs need xdg-desktop-portal"
    try:
        return None if _run_window(library, survey) else "Flet's window program did not start"
    except OSError:
        return "Flet's window program could not be downloaded"


def _has_desktop_portal() -> bool:
    folders = (*platformdirs.site_data_dir(multipath=True).split(os.pathsep), platformdirs.user_data_dir())
    return any(Path(folder, _PORTAL).exists() for folder in folders)


def _run_window(library: Library, survey: Path | None) -> bool:
    """Whether a window did open."""
    opened = False

    async def start(page: ft.Page) -> None:
        nonlocal opened
        opened = True
        await Shell(page, Transfer(), library).start(survey)

    ft.run(start, host="127.0.0.1", assets_dir=str(ASSETS), no_cdn=True)
    return opened
