"""What was deleted, until it is restored or the bin is emptied."""

from functools import partial

import flet as ft

from hairline.library import bin
from hairline.ui.library.page import Page
from hairline.ui.messages import confirmed, errors_shown
from hairline.ui.theme import TOUCH_PX, card, quiet

_KINDS = {
    "surfaces": "Surface",
    "structures": "Structure",
    "spots": "Spot",
    "visits": "Visit",
    "conflicts": "Replaced by a later change, in an import",
}


class BinPage(Page):
    async def build(self) -> list[ft.Control]:
        deleted = await self._context.read(lambda store: bin.contents(store, self._count))
        head = self._head("Bin", "", self._routes.home, {"Empty the bin": self._empty} if deleted else {})
        rows = [*map(self._row, deleted)] or [quiet("It is empty. What you delete stays here until you empty it.")]
        return [head, *rows, *self._more(len(deleted))]

    def _row(self, deleted: bin.Deleted) -> ft.Control:
        words = ft.Column([ft.Text(deleted.title, size=16), quiet(_KINDS[deleted.table])], spacing=0, expand=True)
        restore = ft.TextButton("Restore", height=TOUCH_PX, on_click=partial(self._restore, deleted.table, deleted.id))
        return card(ft.Row([words, restore]))

    async def _empty(self) -> None:
        detail = "Its photos and results are removed from this device. That cannot be undone."
        if await confirmed(self._context.page, "Empty the bin?", detail, "Delete for good"):
            with errors_shown(self._context.page, "The bin was not emptied"):
                await self._context.write(bin.empty)
                await self._routes.refresh()
