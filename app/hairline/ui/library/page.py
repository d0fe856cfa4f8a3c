"""What the library's pages have in common."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from functools import partial

import flet as ft

from hairline.change.comparison import Verdict
from hairline.library import bin
from hairline.library.entries import Spot
from hairline.library.lists import PAGE
from hairline.library.wording import spot_words
from hairline.ui.context import Action, AppContext
from hairline.ui.messages import confirmed, errors_shown, offer_undo
from hairline.ui.theme import TOUCH_PX, badge, card, heading, icon_button, menu, quiet, status_badge

_VERDICTS = {
    "active": (ft.Icons.TRENDING_UP, ft.Colors.ERROR),
    "dormant": (ft.Icons.CHECK, ft.Colors.PRIMARY),
    "inconclusive": (ft.Icons.HELP_OUTLINE, ft.Colors.TERTIARY),
}


@dataclass(frozen=True)
class Routes:
    home: Action
    bin: Action
    structure: Callable[[int], Awaitable[None]]
    spot: Callable[[int], Awaitable[None]]
    gauges: Callable[[int], Awaitable[None]]
    surface: Callable[[int], Awaitable[None]]
    refresh: Action


class Page:
    """Built anew from the library at each change, so that it also shows what another program has saved."""

    def __init__(self, context: AppContext, routes: Routes) -> None:
        self._context, self._routes = context, routes
        self._count = PAGE
        self.back: Action | None = None  # to the page above

    async def build(self) -> list[ft.Control]:
        raise NotImplementedError

    def _head(self, title: str, under: str, back: Action, actions: Mapping[str, Action]) -> ft.Control:
        self.back = back
        words = ft.Column([heading(title, 24), *([quiet(under)] if under else [])], spacing=0, expand=True)
        more = [menu("More actions", actions)] if actions else []
        return ft.Row([icon_button("Back", ft.Icons.ARROW_BACK, back), words, *more], spacing=4)

    def _more(self, shown: int) -> list[ft.Control]:
        async def extend() -> None:
            self._count += 2 * PAGE
            await self._routes.refresh()

        return [ft.TextButton("Show more", height=TOUCH_PX, on_click=extend)] if shown >= self._count else []

    def _spot_row(self, spot: Spot, title: str) -> ft.Control:
        badges = [verdict_badge(spot.verdict)] if spot.verdict else []
        if grade := spot.grade_over_limit:
            badges.append(status_badge(grade.name, grade.priority.status))
        words = spot_words(spot, self._context.unit)
        lines = [heading(title, 16), quiet(words[0].upper() + words[1:])]
        flags = [ft.Row(badges, spacing=16, wrap=True)] if badges else []
        return card(*lines, *flags, on_click=partial(self._routes.spot, spot.id))

    async def _delete(self, table: bin.Table, row_id: int, name: str, then: Action) -> None:
        with errors_shown(self._context.page, f"{name} was not deleted"):
            await self._context.write(lambda store: bin.delete(store, table, row_id))
            await then()
            offer_undo(self._context.page, f"{name} is in the bin", partial(self._restore, table, row_id))

    async def _restore(self, table: bin.Table, row_id: int) -> None:
        with errors_shown(self._context.page, "It was not restored"):
            if await self._context.read(lambda store: bin.would_displace(store, table, row_id)):
                detail = "Its spot has a newer result of the same photo. That goes to the bin, with its notes."
                if not await confirmed(self._context.page, "Restore the earlier result?", detail, "Swap them"):
                    return
            await self._context.write(lambda store: bin.restore(store, table, row_id))
            await self._routes.refresh()


def verdict_badge(verdict: Verdict) -> ft.Control:
    return badge(verdict.capitalize(), *_VERDICTS[verdict])
