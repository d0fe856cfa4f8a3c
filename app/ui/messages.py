"""Tells the inspector what happened."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager

import flet as ft

from app.errors import cause_of
from app.ui.theme import TOUCH_PX


def show(page: ft.Page, dialog: ft.AlertDialog) -> None:
    page.data = [*filter(lambda each: each.open, page.data or ()), dialog]
    page.show_dialog(dialog)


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
        cause = cause_of(error)
        close = ft.TextButton("OK", height=TOUCH_PX, on_click=lambda: close_dialog(page))
        show(
            page,
            ft.AlertDialog(title=ft.Text(title), content=ft.Text(sentence(cause)), actions=[close], scrollable=True),
        )


def offer_undo(page: ft.Page, words: str, undo: Callable[[], Awaitable[None]]) -> None:
    page.show_dialog(ft.SnackBar(ft.Text(words), action="Undo", on_action=undo, duration=8000, persist=False))


def sentence(words: str) -> str:
    return f"{words[:1].upper()}{words[1:].removesuffix('.')}."


async def confirmed(page: ft.Page, question: str, detail: str, action: str) -> bool:
    answer: asyncio.Future[bool] = asyncio.get_running_loop().create_future()

    def reply(yes: bool) -> None:
        if not answer.done():
            answer.set_result(yes)
            dialog.open = False
            dialog.update()

    buttons: list[ft.Control] = [
        ft.TextButton("Cancel", height=TOUCH_PX, on_click=lambda: reply(False)),
        ft.FilledButton(action, height=TOUCH_PX, on_click=lambda: reply(True)),
    ]
    dialog = ft.AlertDialog(
        modal=True, title=ft.Text(question), content=ft.Text(detail), actions=buttons, on_dismiss=lambda: reply(False)
    )
    show(page, dialog)
    return await answer
