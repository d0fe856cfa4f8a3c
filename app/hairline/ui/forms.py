"""A dialog of fields that stays open, with all that was typed, until its work has succeeded."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence

import flet as ft

from hairline.core.errors import cause_of
from hairline.ui.messages import sentence, show
from hairline.ui.theme import TOUCH_PX


async def ask[T](
    page: ft.Page, title: str, fields: Sequence[ft.Control], action: str, work: Callable[[], Awaitable[T]]
) -> T | None:
    """What `work` gives, or None if the inspector cancels."""
    answer: asyncio.Future[T | None] = asyncio.get_running_loop().create_future()

    def close(result: T | None) -> None:
        dialog.open = False
        dialog.update()
        if not answer.done():
            answer.set_result(result)

    def dismissed() -> None:
        """By the back button. Work that has begun still gives its answer."""
        if not (answer.done() or go.disabled):
            answer.set_result(None)

    async def submit() -> None:
        if go.disabled:
            return
        go.disabled = cancel.disabled = True
        go.content, fault.visible = "Working…", False
        dialog.update()
        try:
            close(await work())
        except Exception as error:
            fault.value, fault.visible = sentence(cause_of(error)), True
        finally:
            go.disabled = cancel.disabled = False
            go.content = action
            dialog.update()

    if (last := fields[-1] if fields else None) and isinstance(last, ft.TextField) and not last.multiline:
        last.on_submit = submit
    fault = ft.Text(size=15, color=ft.Colors.ERROR, visible=False)
    go = ft.FilledButton(action, height=TOUCH_PX, on_click=submit)
    cancel = ft.TextButton("Cancel", height=TOUCH_PX, on_click=lambda: close(None))
    # A field's label rises above its box, and needs the room.
    form = ft.Column(
        [ft.Container(), *fields], spacing=12, width=440, horizontal_alignment=ft.CrossAxisAlignment.STRETCH
    )
    head = ft.Column([ft.Text(title), fault], spacing=4, width=440, tight=True)
    dialog = ft.AlertDialog(
        modal=True, title=head, content=form, actions=[cancel, go], scrollable=True, inset_padding=16
    )
    dialog.on_dismiss = dismissed
    return await answer if show(page, dialog, title) else None
