"""From Select Image to measured cracks."""

import math
import time
from collections.abc import Awaitable, Callable
from functools import partial

import flet as ft

from hairline.grading.findings import Finding
from hairline.inspection.corrections import Note
from hairline.job.details import LONGEST_NOTE, checked_text
from hairline.measurement.defects import Area
from hairline.presentation.wording import answer, area_answer, defect_name, scale_words
from hairline.ui.forms import ask
from hairline.ui.inspect.areas import AreaRows
from hairline.ui.inspect.crack_list import CrackList
from hairline.ui.inspect.opening import Opening
from hairline.ui.inspect.saving import Saving
from hairline.ui.inspect.scale_dialogs import ScaleDialogs
from hairline.ui.inspect.toolbar import Toolbar
from hairline.ui.inspect.tools import Tool
from hairline.ui.inspect.viewer import Viewer
from hairline.ui.inspect.viewfinder import has_camera
from hairline.ui.layout import Shape
from hairline.ui.messages import scroll
from hairline.ui.settings import save_card
from hairline.ui.theme import DOUBLE_CLICK_SECONDS, GAP, TOUCH_PX, heading, icon_button, quiet
from hairline.ui.transfer import Transfer
from hairline.ui.workspace import Workspace

_ROOMY_PX = 1250
_STRETCH = ft.CrossAxisAlignment.STRETCH


class InspectScreen:
    def __init__(
        self, page: ft.Page, workspace: Workspace, transfer: Transfer, to_spot: Callable[[], Awaitable[None]]
    ) -> None:
        self._page, self._workspace, self._transfer = page, workspace, transfer
        self.listeners: list[Callable[[], None]] = []
        self._viewer = Viewer(page, workspace)
        self._toolbar = Toolbar(page, workspace, self._viewer, self._show)
        self._list = CrackList(
            self._select, self._answer_on, self._note_on, AreaRows(page, workspace, self._select_area)
        )
        scales = ScaleDialogs(page, workspace, self._toolbar.use, lambda: save_card(page, transfer))
        self._scale = ft.OutlinedButton("Set scale", ft.Icons.STRAIGHTEN, height=TOUCH_PX, on_click=scales.open)
        self._answer, self._name = heading(""), quiet()
        self._areas = ft.Text(size=15, visible=False)
        self._name.max_lines, self._name.overflow = 1, ft.TextOverflow.ELLIPSIS
        self.opening = opening = Opening(page, workspace, transfer, self._put_tool_down, self._show)
        ways: list[tuple[str, ft.IconData, Callable[[], Awaitable[None]]]] = [
            ("Select Image", ft.Icons.ADD_PHOTO_ALTERNATE_OUTLINED, opening.select_image)
        ]
        take_photo = partial(opening.take_photo, None) if has_camera(page) else None
        ways += [("Take Photo", ft.Icons.PHOTO_CAMERA_OUTLINED, take_photo)] if take_photo else []
        self._choose = ft.Row(
            [ft.OutlinedButton(words, icon, height=TOUCH_PX, on_click=action) for words, icon, action in ways],
            spacing=8,
            tight=True,
        )
        self._choose_small = ft.Row([icon_button(*way) for way in ways], spacing=0, tight=True)
        words, icon = "Save to a spot", ft.Icons.BOOKMARK_ADD_OUTLINED
        self._to_spot = ft.OutlinedButton(words, icon, height=TOUCH_PX, margin=ft.Margin.only(left=8), on_click=to_spot)
        self._to_spot_small = icon_button(words, icon, to_spot)
        both = ft.Row([self._to_spot, self._to_spot_small], spacing=0, tight=True)
        self._saving = Saving(page, workspace, transfer, both)
        self._welcome = welcome(opening.select_image, take_photo, opening.try_sample)
        self._result = ft.Container(expand=True, padding=ft.Padding(GAP, 6, GAP, GAP))
        self._shape: Shape | None = None
        self._answered_at = -math.inf
        self._in_the_way: list[ft.Control] = []  # of a tool, on a small screen
        self.above = ft.Container()  # for the screen that the photo came from
        self.control = ft.Column(
            [opening.progress, self.above, self._welcome, self._result, opening.viewfinder.control],
            spacing=0,
            expand=True,
            horizontal_alignment=_STRETCH,
        )
        workspace.listeners.append(self._show)
        self._refresh()

    def lay_out(self, width: float, height: float) -> None:
        shape = Shape.of(width, height)
        phone = shape.is_phone
        self._viewer.panes.lay_out(stacked=phone)
        self._toolbar.lay_out(cramped=shape.is_cramped)
        self._to_spot.visible = self._choose.visible = width >= _ROOMY_PX
        self._to_spot_small.visible = self._choose_small.visible = width < _ROOMY_PX
        if self._shape == shape:
            return
        self._shape = shape
        self._answer.size = 16 if shape.is_cramped else 21
        words = ft.Column([self._answer, self._areas, self._name], spacing=0, expand=not phone)
        buttons = ft.Row(
            [self._choose, self._choose_small, self._saving.control],
            spacing=8,
            tight=not phone,
            alignment=ft.MainAxisAlignment.SPACE_BETWEEN,
        )
        figures = ft.Column([self._scale, self._list.control], spacing=6, horizontal_alignment=_STRETCH)
        head: list[ft.Control] = [buttons, words] if phone else [ft.Row([words, buttons])]
        self._in_the_way = [figures, head[0]] if shape.is_cramped else []
        self._result.content = shape.page(head, self._toolbar.control, self._viewer.panes.control, figures)
        self._refresh()

    async def on_shortcut(self, key: str, *, shift: bool) -> None:
        if key == "O":
            await self.opening.select_image()
        elif key == "S":
            await self._saving.save_mask()
        elif key in ("Z", "Y"):
            await (self._workspace.redo() if shift or key == "Y" else self._workspace.undo())

    async def on_answer_key(self, is_crack: bool) -> None:
        """Nothing is answered unseen: where no suspected crack is selected, the key shows the widest."""
        shown = self._workspace.shown
        if shown and shown.selected and shown.selected.is_suspected:
            await self._answer_on(shown.selected, is_crack)
        else:
            self._select_suspected()

    def back(self) -> bool:
        """Out of the camera, or puts the tool down. Says whether there was either."""
        if self.opening.viewfinder.cancel():
            return True
        has_tool = bool(self._viewer.tool.hint)
        self._put_tool_down()
        return has_tool

    def _put_tool_down(self) -> None:
        if self._viewer.tool.hint:
            self._toolbar.use(Tool(self._workspace))

    def _select(self, finding: Finding | None) -> None:
        if finding:
            self._viewer.panes.bring_into_view(finding.crack.points)
        self._workspace.select(finding)

    def _select_area(self, area: Area | None) -> None:
        if area:
            self._viewer.panes.bring_into_view(area.outlines[0][:, 0])
        self._workspace.select_area(area)

    def _select_suspected(self) -> None:
        if (findings := self._workspace.findings) and findings.widest_suspected:
            self._select(findings.widest_suspected)

    async def _answer_on(self, finding: Finding, is_crack: bool) -> None:
        """If it was selected, the next one to check is shown."""
        # The next one's button may have moved under the second half of a double click.
        if time.monotonic() - self._answered_at < DOUBLE_CLICK_SECONDS:
            return
        self._answered_at = time.monotonic()
        was_selected = bool(self._workspace.shown and self._workspace.shown.selected is finding)
        await self._workspace.answer(finding, is_crack=is_crack)
        if was_selected:
            self._select_suspected()

    async def _note_on(self, finding: Finding) -> None:
        field = ft.TextField(finding.crack.note, label="Note", multiline=True, max_length=LONGEST_NOTE, autofocus=True)

        async def work() -> None:
            if (text := checked_text("A note", field.value, LONGEST_NOTE)) != finding.crack.note:
                await self._workspace.correct(lambda _: Note.on(finding.crack, text))

        await ask(self._page, defect_name(finding.crack), [field], "Save", work)

    def _show(self) -> None:
        self._refresh()
        self._page.update()
        for listener in self.listeners:
            listener()
        if (shown := self._workspace.shown) and (shown.probe or shown.selected_area):
            scroll(self._page, self._list.control, 0)

    def _refresh(self) -> None:
        shown, inspection = self._workspace.shown, self._workspace.inspection
        is_aiming = self.opening.is_aiming
        self._welcome.visible, self._result.visible = not (shown or is_aiming), bool(shown and not is_aiming)
        self._choose.disabled = self._choose_small.disabled = self._welcome.disabled = self.opening.is_busy
        self._saving.control.disabled = self._scale.disabled = inspection is None
        self._toolbar.refresh()
        for control in self._in_the_way:
            control.visible = not self._viewer.tool.hint
        self.above.visible = not (is_aiming or (self._viewer.tool.hint and self._in_the_way))
        if shown is None:
            return
        photo = shown.photo
        self._answer.value = answer(shown.findings, shown.units) if shown.findings else "Looking for cracks…"
        self._areas.value = (shown.findings and area_answer(shown.findings, shown.units)) or ""
        self._areas.visible = bool(self._areas.value)
        self._name.value = f"{photo.name}  ·  {photo.width_px} × {photo.height_px} px  ·  {self.opening.source}"  # noqa: RUF001
        self._scale.content = (
            scale_words(inspection.scale, shown.units) if inspection and inspection.scale else "No scale yet: set one"
        )
        self._list.refresh(shown)


def welcome(
    select_image: Callable[[], Awaitable[None]],
    take_photo: Callable[[], Awaitable[None]] | None,
    try_sample: Callable[[], Awaitable[None]],
) -> ft.Control:
    large = ft.ButtonStyle(text_style=ft.TextStyle(size=20, weight=ft.FontWeight.W_500), icon_size=28)
    purpose = quiet("Find the cracks in a photo, with their length and width.", 17)
    tip = quiet("For millimetres, photograph the scale card beside the crack. Nothing leaves this device.")
    purpose.text_align = tip.text_align = ft.TextAlign.CENTER
    icon = ft.Icons.PHOTO_CAMERA_OUTLINED
    camera = [ft.OutlinedButton("Take Photo", icon, width=280, height=56, on_click=take_photo)] if take_photo else []
    column = ft.Column(
        [
            ft.Image("icon.png", width=80, height=80, exclude_from_semantics=True),
            heading("Hairline", 36),
            purpose,
            ft.Container(height=12),
            ft.FilledButton(
                "Select Image",
                ft.Icons.ADD_PHOTO_ALTERNATE_OUTLINED,
                style=large,
                width=280,
                height=72,
                on_click=select_image,
            ),
            *camera,
            ft.TextButton("Try a sample", height=TOUCH_PX, on_click=try_sample),
            tip,
        ],
        tight=True,
        width=440,
        horizontal_alignment=ft.CrossAxisAlignment.CENTER,
    )
    return ft.Container(
        ft.ListView([ft.Container(column, padding=24, alignment=ft.Alignment.CENTER)], height=540),
        expand=True,
        alignment=ft.Alignment.CENTER,
    )
