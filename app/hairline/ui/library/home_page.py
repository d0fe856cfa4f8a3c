"""The library's first page: spots that need attention, then structures, and the search."""

from collections.abc import Awaitable, Callable
from functools import partial

import flet as ft

from hairline.library import lists
from hairline.ui.context import Action, AppContext
from hairline.ui.library import archives
from hairline.ui.library.page import Page, Routes
from hairline.ui.theme import TOUCH_PX, card, caution, heading, menu, quiet

_EMPTY = (
    "Nothing is saved yet. Inspect a photo and choose Save to a spot. "
    "Each later photo of that spot is compared with the last, and its growth is shown here."
)


class HomePage(Page):
    def __init__(self, context: AppContext, routes: Routes) -> None:
        super().__init__(context, routes)
        self._search = ft.TextField(label="Search names, notes and tags", prefix_icon=ft.Icons.SEARCH)
        self._search.on_change = routes.refresh
        actions: dict[str, Action] = {
            "Export the library": partial(archives.export, context, None),
            "Import": partial(self._then_refresh, archives.merge),
            "Check and mend": partial(self._then_refresh, archives.check_and_mend),
            "Bin": routes.bin,
        }
        title = heading("Library", 26)
        title.expand = True
        self._title = ft.Row([title, menu("More actions", actions)])

    async def build(self) -> list[ft.Control]:
        search = self._search.value.strip()
        spots, structures = await self._context.read(
            lambda store: (lists.spots(store, search, count=self._count), lists.structures(store, search, self._count))
        )
        if not (search or structures):
            return [self._title, quiet(_EMPTY, 16)]
        if not search:
            spots = [spot for spot in spots if spot.verdict == "active" or spot.grade_over_limit]
        controls: list[ft.Control] = [self._title, self._search]
        if spots:
            controls.append(_section("Spots" if search else "Active or over the limit"))
            controls += [*(self._spot_row(spot, spot.title) for spot in spots), *self._more(len(spots))]
        if structures:
            controls.append(_section("Structures"))
            for structure in structures:
                row = ft.Row([ft.Text(structure.name, size=16, expand=True), ft.Icon(ft.Icons.CHEVRON_RIGHT)])
                controls.append(card(row, on_click=partial(self._routes.structure, structure.id)))
            controls += self._more(len(structures))
        return controls if spots or structures else [*controls, quiet("Nothing holds these words. Try fewer.")]

    def damaged(self, words: str) -> list[ft.Control]:
        """In place of any page, while the library cannot be read."""
        backup, mending = (partial(self._then_refresh, action) for action in (archives.merge, archives.check_and_mend))
        buttons: list[ft.Control] = [
            ft.FilledButton("Import a backup", height=TOUCH_PX, on_click=backup),
            ft.OutlinedButton("Mend it", height=TOUCH_PX, on_click=mending),
        ]
        kept = quiet("Either way, all that can still be read is kept, and so is the damaged file.")
        return [heading("Library", 26), caution(words), kept, ft.Row(buttons, wrap=True)]

    async def _then_refresh(self, action: Callable[[AppContext], Awaitable[None]]) -> None:
        await action(self._context)
        await self._routes.refresh()


def _section(words: str) -> ft.Control:
    return ft.Container(heading(words, 16), padding=ft.Padding.only(top=10))
