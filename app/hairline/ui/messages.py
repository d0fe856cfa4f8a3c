"""Tells the inspector what happened."""

import asyncio
import sys
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

import flet as ft

from hairline.core.errors import cause_of
from hairline.core.text import capitalised
from hairline.ui.theme import TOUCH_PX

_FAILED = "That did not work"
_RUNNING: set[asyncio.Task[None]] = set()  # the event loop holds a task only weakly


def show(page: ft.Page, dialog: ft.AlertDialog, name: str) -> bool:
    """False if a dialog of this name is open already, as after a double click."""
    opened = [each for each in page.data or () if each.open]
    if any(each.data == name for each in opened):
        return False
    dialog.data, page.data = name, [*opened, dialog]
    page.show_dialog(dialog)
    return True


def open_dialog(page: ft.Page) -> ft.AlertDialog | None:
    return next((each for each in reversed(page.data or ()) if each.open), None)


def close_dialog(page: ft.Page) -> bool:
    """Says whether one was open. Flet's own would close a message at the screen's foot in its place."""
    if dialog := open_dialog(page):
        dialog.open = False
        dialog.update()
    return dialog is not None


def tell(page: ft.Page, words: str) -> None:
    page.show_dialog(ft.SnackBar(ft.Text(words), duration=2500))


@contextmanager
def errors_shown(page: ft.Page, title: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        _show_error(page, title, error)


def inform(page: ft.Page, title: str, sentences: Sequence[str]) -> None:
    """For what must be read, and so stays until it is closed."""
    words = "\n".join(sentences)
    close = ft.TextButton("OK", height=TOUCH_PX, on_click=lambda: close_dialog(page))
    dialog = ft.AlertDialog(title=ft.Text(title), content=ft.Text(words), actions=[close], scrollable=True)
    show(page, dialog, title + words)


def _show_error(page: ft.Page, title: str, error: Exception) -> None:
    inform(page, title, [sentence(cause_of(error))])


def survive_errors(page: ft.Page) -> None:
    """Flet answers an error in any handler by replacing the whole app with its text. This shows a message instead."""

    def report(message: str) -> None:
        error = sys.exception()
        _show_error(page, _FAILED, error if isinstance(error, Exception) else RuntimeError(message))

    session, answer = page.session, page.session.handle_invoke_method_results
    session.error = report  # type: ignore[method-assign]
    # It also drops the connection if a control answers after it has left the screen. The page never leaves.
    session.handle_invoke_method_results = lambda _, *rest: answer(page._i, *rest)  # type: ignore[method-assign]


def in_background(page: ft.Page, work: Callable[[], Awaitable[object]]) -> None:
    """Unlike `page.run_task`, it also works while the page is disconnected, as during a reload."""

    async def run() -> None:
        with errors_shown(page, _FAILED):
            await work()

    _RUNNING.add(task := asyncio.create_task(run()))
    task.add_done_callback(_RUNNING.discard)


def scroll(page: ft.Page, control: ft.ListView, offset_px: float) -> None:
    """A list that is out of sight cannot, and will start at its top."""

    async def work() -> None:
        with suppress(RuntimeError):
            await control.scroll_to(offset_px)

    in_background(page, work)


def offer_undo(page: ft.Page, words: str, undo: Callable[[], Awaitable[None]]) -> None:
    page.show_dialog(ft.SnackBar(ft.Text(words), action="Undo", on_action=undo, duration=8000, persist=False))


def sentence(words: str) -> str:
    return f"{capitalised(words).removesuffix('.')}."


async def confirmed(page: ft.Page, question: str, detail: str, action: str, refusal: str | None = None) -> bool:
    """With a `refusal` in place of Cancel, it is the action that is safe, and the back button takes it."""
    answer: asyncio.Future[bool] = asyncio.get_running_loop().create_future()

    def reply(yes: bool) -> None:
        if not answer.done():
            answer.set_result(yes)
            dialog.open = False
            dialog.update()

    buttons: list[ft.Control] = [
        ft.TextButton(refusal or "Cancel", height=TOUCH_PX, on_click=lambda: reply(False)),
        ft.FilledButton(action, height=TOUCH_PX, on_click=lambda: reply(True)),
    ]
    dialog = ft.AlertDialog(modal=True, title=ft.Text(question), content=ft.Text(detail), actions=buttons)
    dialog.on_dismiss = lambda: reply(bool(refusal))
    return show(page, dialog, question) and await answer
