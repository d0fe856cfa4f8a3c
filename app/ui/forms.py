"""A dialog of fields that stays open, with all that was typed, until its work has succeeded."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

import flet as ft

from app.errors import HairlineError
from app.ui.messages import sentence
from app.ui.theme import TOUCH_PX

T = TypeVar("T")


async def ask(
    page: ft.Page, title: str, fields: Sequence[ft.Control], action: str, work: Callable[[], Awaitable[T]]
) -> T | None:
    """What `work` gives, or None if the inspector cancels."""
    answer: asyncio.Future[T | None] = asyncio.get_running_loop().create_future()

    def close(result: T | None) -> None:
        dialog.open = False
        dialog.update()
        if not answer.done():
            answer.set_result(result)

    async def submit() -> None:
        if go.disabled:
            return
        go.disabled = cancel.disabled = True
        go.content, fault.visible = "Working…", False
        dialog.update()
        try:
            close(await work())
        except HairlineError as error:
            fault.value, fault.visible = sentence(str(error)), True
        finally:
            go.disabled = cancel.disabled = False
            go.content = action
            dialog.update()

    fault = ft.Text(color=ft.Colors.ERROR, visible=False)
    go = ft.FilledButton(action, height=TOUCH_PX, on_click=submit)
    cancel = ft.TextButton("Cancel", height=TOUCH_PX, on_click=lambda: close(None))
    stretch = ft.CrossAxisAlignment.STRETCH
    # A field's label rises above its box, and needs the room.
    form = ft.Column(
        [ft.Container(height=0), *fields],
        spacing=12,
        tight=True,
        scroll=ft.ScrollMode.AUTO,
        horizontal_alignment=stretch,
    )
    dialog = ft.AlertDialog(
        modal=True,
        title=ft.Text(title),
        content=ft.Column(
            [fault, ft.Container(form, expand=True, expand_loose=True)],
            tight=True,
            width=440,
            horizontal_alignment=stretch,
        ),
        actions=[cancel, go],
        inset_padding=16,
    )
    page.show_dialog(dialog)
    return await answer
