"""From Select Image to measured cracks."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import flet as ft
import numpy as np

from app.bundled import SAMPLE_PHOTO
from app.findings import Finding
from app.inspection import Inspection
from app.ui.crack_list import CrackList
from app.ui.messages import confirmed, errors_shown
from app.ui.saving import save_buttons
from app.ui.scale_dialogs import ScaleDialogs
from app.ui.settings_screen import save_card
from app.ui.theme import GAP, LIST_PX, PHONE_PX, TOUCH_PX, WIDE_PX, heading, icon_button, quiet
from app.ui.toolbar import Toolbar
from app.ui.tools import Tool
from app.ui.transfer import Transfer
from app.ui.viewer import Viewer
from app.ui.welcome import welcome
from app.ui.workspace import Workspace
from app.wording import answer, scale_words

_LOW_PX = 500


class InspectScreen:
    def __init__(
        self, page: ft.Page, workspace: Workspace, transfer: Transfer, to_spot: Callable[[], Awaitable[None]]
    ) -> None:
        self._page, self._workspace, self._transfer = page, workspace, transfer
        self._viewer = Viewer(page, workspace)
        self._toolbar = Toolbar(workspace, self._viewer, self._show)
        self._list = CrackList(self._select)
        scales = ScaleDialogs(page, workspace, self._toolbar.use, lambda: save_card(page, transfer))
        self._scale = ft.OutlinedButton("Set scale", ft.Icons.STRAIGHTEN, height=TOUCH_PX, on_click=scales.open)
        self._answer, self._name = heading(""), quiet()
        self._name.max_lines, self._name.overflow = 1, ft.TextOverflow.ELLIPSIS
        self._source = ""
        self._choose = ft.OutlinedButton("Select Image", height=TOUCH_PX, on_click=self.select_image)
        words, icon = "Save to a spot", ft.Icons.BOOKMARK_ADD_OUTLINED
        self._to_spot = ft.OutlinedButton(words, icon, height=TOUCH_PX, margin=ft.Margin.only(left=8), on_click=to_spot)
        self._to_spot_small = icon_button(words, icon, to_spot)
        both = ft.Row([self._to_spot, self._to_spot_small], spacing=0, tight=True)
        self._save = save_buttons(page, workspace, transfer, both)
        self._progress = ft.ProgressBar(0, opacity=0, semantics_label="Finding cracks")
        self._welcome = welcome(self.select_image, self._try_sample)
        self._result = ft.Container(expand=True, padding=ft.Padding(GAP, 6, GAP, GAP))
        self._shape: tuple[bool, bool, bool] | None = None
        self._in_the_way: list[ft.Control] = []  # of a tool, on a small screen
        self.above = ft.Container()  # for the screen that the photo came from
        self.control = ft.Column(
            [self._progress, self.above, self._welcome, self._result],
            spacing=0,
            expand=True,
            horizontal_alignment=ft.CrossAxisAlignment.STRETCH,
        )
        workspace.listeners.append(self._show)
        self._refresh()

    def lay_out(self, width: float, height: float) -> None:
        beside, phone = width >= WIDE_PX or width > 1.3 * height, width < PHONE_PX
        low = height < _LOW_PX
        self._viewer.panes.lay_out(stacked=phone)
        self._toolbar.lay_out(cramped=phone or low)
        self._to_spot.visible, self._to_spot_small.visible = width >= WIDE_PX, width < WIDE_PX
        if self._shape == (beside, phone, low):
            return
        self._shape = beside, phone, low
        self._choose.icon = None if phone else ft.Icons.ADD_PHOTO_ALTERNATE_OUTLINED
        self._choose.style = ft.ButtonStyle(padding=ft.Padding.symmetric(horizontal=10)) if phone else None
        self._answer.size = 16 if phone or low else 21
        words = ft.Column([self._answer, self._name], spacing=0, expand=not phone)
        buttons = ft.Row(
            [self._choose, self._save], spacing=8, tight=not phone, alignment=ft.MainAxisAlignment.SPACE_BETWEEN
        )
        stretch = ft.CrossAxisAlignment.STRETCH
        pictures = ft.Column(
            [self._toolbar.control, self._viewer.panes.control], spacing=4, expand=5, horizontal_alignment=stretch
        )
        figures = ft.Column([self._scale, self._list.control], spacing=6, horizontal_alignment=stretch)
        figures.width, figures.expand = (LIST_PX, None) if beside else (None, 3)
        head: list[ft.Control] = [buttons, words] if phone else [ft.Row([words, buttons])]
        self.above.visible = True
        self._in_the_way = [figures, head[0], self.above] if phone or low else []
        body: list[ft.Control] = [pictures, figures]
        if beside:
            body = [ft.Row(body, spacing=GAP, expand=True, vertical_alignment=stretch)]
        self._result.content = ft.Column([*head, *body], spacing=8, horizontal_alignment=stretch)
        self._refresh()

    async def on_key(self, event: ft.KeyboardEvent) -> None:
        if (
            self.control.visible
            and self._toolbar.is_correcting
            and (event.ctrl or event.meta)
            and event.key in ("Z", "Y")
        ):
            await (self._workspace.redo() if event.shift or event.key == "Y" else self._workspace.undo())

    async def open_stored(self, inspection: Inspection, original: bytes, source: str) -> bool:
        """False if the inspector would rather keep what is open."""
        if not await self._may_leave():
            return False
        self._toolbar.use(Tool(self._workspace))
        self._source = source
        await self._workspace.open_stored(inspection, original)
        return True

    async def select_image(self) -> None:
        file = await self._transfer.choose()
        if file is None or not await self._may_leave():
            return
        with errors_shown(self._page, f"Cannot open {file.name}"), self._busy():
            async with self._transfer.fetch(file) as path:
                await self._open(path, file.name)

    async def _try_sample(self) -> None:
        with errors_shown(self._page, "Cannot open the sample"), self._busy():
            await self._open(SAMPLE_PHOTO, SAMPLE_PHOTO.name)

    async def _may_leave(self) -> bool:
        if not self._workspace.has_unsaved_corrections:
            return True
        detail = "The corrected mask of this photo has not been saved."
        return await confirmed(self._page, "Open another photo?", detail, "Discard and open")

    async def _open(self, path: Path, name: str) -> None:
        self._toolbar.use(Tool(self._workspace))
        self._source = f"on the {(await self._workspace.model()).processor}"
        await self._workspace.open(path, name, self._advance)

    @contextmanager
    def _busy(self) -> Iterator[None]:
        def set_busy(busy: bool) -> None:
            self._choose.disabled = self._welcome.disabled = busy
            self._progress.value, self._progress.opacity = (0.04, 1) if busy else (0, 0)
            self._page.update()

        set_busy(True)
        try:
            yield
        finally:
            set_busy(False)

    def _advance(self, share: float) -> None:
        # Measuring follows the model, and takes about a fifth of the whole.
        if (value := round(0.1 + 0.7 * share, 1)) != self._progress.value:
            self._progress.value = value
            self._progress.update()

    def _select(self, finding: Finding | None) -> None:
        if finding:
            self._viewer.panes.bring_into_view(np.concatenate([branch.points for branch in finding.crack.branches]))
        self._workspace.select(finding)

    def _show(self) -> None:
        self._refresh()
        self._page.update()
        if self._workspace.shown and self._workspace.shown.probe:
            self._page.run_task(self._list.control.scroll_to, 0)

    def _refresh(self) -> None:
        shown, inspection = self._workspace.shown, self._workspace.inspection
        self._welcome.visible, self._result.visible = shown is None, shown is not None
        self._save.disabled = self._scale.disabled = inspection is None
        self._toolbar.refresh()
        for control in self._in_the_way:
            control.visible = not self._viewer.tool.hint
        if shown is None:
            return
        photo = shown.photo
        self._answer.value = answer(shown.findings, shown.units) if shown.findings else "Looking for cracks…"
        self._name.value = f"{photo.name}  ·  {photo.width_px} × {photo.height_px} px  ·  {self._source}"  # noqa: RUF001
        self._scale.content = (
            scale_words(inspection.scale, shown.units) if inspection and inspection.scale else "No scale yet: set one"
        )
        self._list.refresh(shown)
