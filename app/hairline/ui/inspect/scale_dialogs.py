"""The ways to give a photo its scale."""

from collections.abc import Awaitable, Callable

import flet as ft

from hairline.core.arrays import Points
from hairline.core.errors import HairlineError
from hairline.core.typed import DISTANCE_M, KNOWN_LENGTH_MM, MM_PER_PX, Quantity
from hairline.measurement.scale import Scale, scale_from_distance, scale_from_points, typed_scale
from hairline.presentation.wording import long_unit
from hairline.ui.inspect.tools import Ruler, Tool
from hairline.ui.messages import close_dialog, sentence, show
from hairline.ui.theme import TOUCH_PX
from hairline.ui.workspace import Workspace


class ScaleDialogs:
    def __init__(
        self, page: ft.Page, workspace: Workspace, use: Callable[[Tool], None], save_card: Callable[[], Awaitable[None]]
    ) -> None:
        self._page, self._workspace, self._use, self._save_card = page, workspace, use, save_card

    def open(self) -> None:
        inspection = self._workspace.inspection
        if inspection is None:
            return
        self._use(Tool(self._workspace))
        photo, own, unit = inspection.photo, inspection.own_scale, self._workspace.settings.unit

        async def by_points() -> None:
            self._use(Ruler(self._workspace, self._ask_length))

        async def by_distance() -> None:
            far_unit = long_unit(unit)
            self._ask(
                "Distance to the surface", DISTANCE_M, far_unit, lambda metres: scale_from_distance(photo, metres)
            )

        async def by_typing() -> None:
            self._ask("Size of one pixel", MM_PER_PX, unit, typed_scale)

        has_lens = photo.camera.focal_length_px is not None
        lens = "Less exact: about ± 10%." if has_lens else f"Not here: {photo.camera.focal_length_fault}."
        ways = [
            self._way("Two points", "Mark something of known length.", ft.Icons.STRAIGHTEN, by_points),
            self._way("Distance to the surface", lens, ft.Icons.SOCIAL_DISTANCE, by_distance if has_lens else None),
            self._way("Size of one pixel", "Type it, if you know it.", ft.Icons.KEYBOARD_OUTLINED, by_typing),
        ]
        if own and not (inspection.scale and inspection.scale.source == own.source):
            words = "The card in this photo" if inspection.cards else "The drone's rangefinder"
            ways.insert(
                0, self._way(words, "Found by itself.", ft.Icons.QR_CODE_2, lambda: self._workspace.set_scale(own))
            )
        if not inspection.cards:
            words = "The most exact. Save it to print, for your next photo."
            ways.append(self._way("Scale card", words, ft.Icons.PRINT_OUTLINED, self._save_card))
        if inspection.scale:
            ways.append(self._way("No scale", "Show pixels.", ft.Icons.CLEAR, lambda: self._workspace.set_scale(None)))
        content = ft.Column(ways, tight=True, width=400, spacing=0)
        show(
            self._page,
            ft.AlertDialog(title=ft.Text("Set the scale"), content=content, actions=[self._cancel()], scrollable=True),
            "Set the scale",
        )

    def _way(
        self, name: str, words: str, icon: ft.IconData, action: Callable[[], Awaitable[None]] | None
    ) -> ft.Control:
        async def choose() -> None:
            close_dialog(self._page)
            if action:
                await action()

        return ft.ListTile(name, words, leading=icon, disabled=action is None, content_padding=0, on_click=choose)

    async def _ask_length(self, first: Points, second: Points) -> None:
        self._use(Tool(self._workspace))
        ends = (first[0], first[1]), (second[0], second[1])
        unit = self._workspace.settings.unit
        self._ask("Length between the points", KNOWN_LENGTH_MM, unit, lambda mm: scale_from_points(*ends, mm))

    def _ask(self, name: str, quantity: Quantity, unit: str, make: Callable[[float], Scale]) -> None:
        async def submit() -> None:
            try:
                scale = make(quantity.parse(field.value, unit))
            except HairlineError as error:
                field.error = sentence(str(error))
                field.update()
                return
            close_dialog(self._page)
            await self._workspace.set_scale(scale)

        field = ft.TextField(label=name, suffix=unit, autofocus=True, error_max_lines=4, width=320, on_submit=submit)
        actions = [self._cancel(), ft.FilledButton("Set scale", height=TOUCH_PX, on_click=submit)]
        show(self._page, ft.AlertDialog(title=ft.Text("Set the scale"), content=field, actions=actions), name)

    def _cancel(self) -> ft.Control:
        return ft.TextButton("Cancel", height=TOUCH_PX, on_click=lambda: close_dialog(self._page))
