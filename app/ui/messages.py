"""Tells the inspector what happened."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager

import flet as ft

from app.errors import HairlineError
from app.ui.theme import TOUCH_PX


def tell(page: ft.Page, words: str) -> None:
    page.show_dialog(ft.SnackBar(ft.Text(words), duration=2500, show_close_icon=True))


@contextmanager
def errors_shown(page: ft.Page, title: str) -> Iterator[None]:
    try:
        yield
    except (HairlineError, MemoryError) as error:
        cause = str(error) if isinstance(error, HairlineError) else "there is not enough memory"
        close = ft.TextButton("OK", height=TOUCH_PX, on_click=lambda: page.pop_dialog())
        page.show_dialog(ft.AlertDialog(title=ft.Text(title), content=ft.Text(sentence(cause)), actions=[close]))


def offer_undo(page: ft.Page, words: str, undo: Callable[[], Awaitable[None]]) -> None:
    page.show_dialog(ft.SnackBar(ft.Text(words), action="Undo", on_action=undo, duration=8000, persist=False))


def sentence(words: str) -> str:
    return f"{words[:1].upper()}{words[1:].removesuffix('.')}."


async def confirmed(page: ft.Page, question: str, detail: str, action: str) -> bool:
    answer: asyncio.Future[bool] = asyncio.get_running_loop().create_future()

    def reply(yes: bool) -> None:
        page.pop_dialog()
        if not answer.done():
            answer.set_result(yes)

    buttons: list[ft.Control] = [
        ft.TextButton("Cancel", height=TOUCH_PX, on_click=lambda: reply(False)),
        ft.FilledButton(action, height=TOUCH_PX, on_click=lambda: reply(True)),
    ]
    page.show_dialog(ft.AlertDialog(modal=True, title=ft.Text(question), content=ft.Text(detail), actions=buttons))
    return await answer
