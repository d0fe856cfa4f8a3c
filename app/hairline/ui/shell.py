"""The window: its screens, and the rail or bar that leads to them."""

from functools import partial
from pathlib import Path
from uuid import uuid4

import flet as ft

from hairline.imaging.encoding import shrunk_jpeg
from hairline.imaging.photo import read_original
from hairline.inspection.pipeline import Inspection
from hairline.library import lists
from hairline.library.entries import Spot, Visit
from hairline.library.library import Library
from hairline.library.results import stored_inspection
from hairline.storage.database import Store
from hairline.storage.settings import load_settings
from hairline.ui.back import BackButton
from hairline.ui.compare.screen import CompareScreen
from hairline.ui.context import AppContext, Navigation
from hairline.ui.inspect.drafting import Drafting
from hairline.ui.inspect.screen import InspectScreen
from hairline.ui.layout import WIDE_PX
from hairline.ui.library.fields import save_to_spot
from hairline.ui.library.screen import LibraryScreen
from hairline.ui.messages import errors_shown, open_dialog, survive_errors
from hairline.ui.settings import SettingsScreen
from hairline.ui.survey.checking import Checking
from hairline.ui.survey.screen import SurveyScreen
from hairline.ui.theme import ANSWER_KEYS, apply_theme
from hairline.ui.transfer import Transfer
from hairline.ui.workspace import Workspace

_PLACES = {
    "Inspect": ft.Icons.IMAGE_SEARCH,
    "Compare": ft.Icons.COMPARE,
    "Library": ft.Icons.COLLECTIONS_BOOKMARK_OUTLINED,
    "Survey": ft.Icons.GRID_VIEW,
    "Settings": ft.Icons.TUNE,
}
_STEPS = {"Page Down": 1, "Page Up": -1}
_LAST_VISIT_PX = 1200


class Shell:
    def __init__(self, page: ft.Page, transfer: Transfer, library: Library) -> None:
        self._page = page
        self._workspace = Workspace(load_settings())
        self._context = AppContext(
            page,
            library,
            self._workspace,
            transfer,
            Navigation(self._inspect_visit, self._compare, self._revisit, self._retake),
        )
        self._inspect = InspectScreen(page, self._workspace, transfer, self._save_to_spot)
        self._comparison = CompareScreen(self._context)
        self._library = LibraryScreen(self._context)
        self._settings = SettingsScreen(page, self._workspace, transfer)
        self._checking = Checking(
            self._context, self._inspect, partial(self._go, "Inspect", "Survey"), partial(self._enter, "Survey")
        )
        self._survey = SurveyScreen(self._context, self._checking)
        screens = self._inspect, self._comparison, self._library, self._survey, self._settings
        self._screens = [each.control for each in screens]
        self._place, self._came_from = "Inspect", ""
        self._drafting, self._back = Drafting(page, self._workspace), BackButton(page, self._step_back)
        self._inspect.listeners.append(self._back.arm)
        self._rail: ft.NavigationRail = ft.NavigationRail(
            destinations=[ft.NavigationRailDestination(icon=icon, label=name) for name, icon in _PLACES.items()],
            label_type=ft.NavigationRailLabelType.ALL,
            leading=ft.Container(ft.Image("icon.png", width=40, height=40, exclude_from_semantics=True), padding=8),
            bgcolor=ft.Colors.SURFACE_CONTAINER,
            on_change=self._choose,
        )
        self._bar: ft.NavigationBar = ft.NavigationBar(
            destinations=[ft.NavigationBarDestination(icon=icon, label=name) for name, icon in _PLACES.items()],
            height=60,
            on_change=self._choose,
        )

    async def start(self, survey: Path | None = None) -> None:
        page = self._page
        page.title, page.padding = "Hairline", 0
        page.window.min_width, page.window.min_height = 360, 600
        apply_theme(page)
        survive_errors(page)
        page.navigation_bar = self._bar
        page.on_resize = self._on_resize
        page.on_keyboard_event = self._on_key
        page.on_connect, page.on_disconnect = lambda: self._drafting.draft.hold(), self._on_disconnect
        # After Back, Android may keep the process and start a new session. The old one is then only closed.
        page.on_close = self._on_close
        self._show("Inspect")
        self._lay_out(page.width or WIDE_PX, page.height or 0)
        stretch = ft.CrossAxisAlignment.STRETCH
        page.add(ft.SafeArea(ft.Row([self._rail, *self._screens], spacing=0, vertical_alignment=stretch), expand=True))
        with errors_shown(page, "The model cannot be used"):
            await self._settings.show_processor()
        page.update()
        if survey:
            self._go("Survey")
            await self._survey.open(survey)
        elif work := await self._drafting.left_behind():
            await self._inspect.opening.restore(work)

    def _on_disconnect(self) -> None:
        # A page that connects again without a reload sets up its file dialogs anew only if they seem to be others.
        self._page._services._internals["uid"] = uuid4().hex
        self._drafting.draft.release()
        self._survey.stop_copying()
        self._inspect.opening.viewfinder.cancel()

    async def _on_close(self) -> None:
        self._on_disconnect()
        await self._survey.stop()

    async def _choose(self, event: ft.Event[ft.NavigationRail] | ft.Event[ft.NavigationBar]) -> None:
        place = list(_PLACES)[event.control.selected_index or 0]
        # Choosing the Library while in it leads back to its start.
        await (self._library.open_home() if place == self._place == "Library" else self._enter(place))

    async def _enter(self, place: str) -> None:
        self._inspect.opening.viewfinder.cancel()
        self._go(place)
        if place == "Library":
            await self._library.refresh()
        elif place == "Survey":
            await self._survey.refresh()

    async def _step_back(self) -> bool:
        """A step within the screen; else to the screen that led here; else to Inspect."""
        if self._place == "Inspect" and self._inspect.back():
            return True
        within = {"Compare": self._comparison.back, "Library": self._library.back, "Survey": self._survey.back}
        if self._place in within and await within[self._place]():
            return True
        if self._place == "Inspect" and not self._came_from:
            return False
        await self._enter(self._came_from or "Inspect")
        return True

    async def _on_key(self, event: ft.KeyboardEvent) -> None:
        ft.context.disable_auto_update()
        if open_dialog(self._page):
            return
        if self._place == "Survey":
            await self._survey.on_key(event)
        elif self._place != "Inspect":
            return
        elif event.ctrl or event.meta:
            await self._inspect.on_shortcut(event.key, shift=event.shift)
        elif event.key in _STEPS:
            await self._checking.step(_STEPS[event.key])
        elif event.key in ANSWER_KEYS:
            await self._inspect.on_answer_key(ANSWER_KEYS[event.key])
        elif event.key == "Escape":
            self._inspect.back()

    def _go(self, place: str, came_from: str = "") -> None:
        self._came_from = came_from
        self._back.arm()
        self._show(place)
        if place == "Compare":
            self._comparison.refresh()
        self._page.update()

    def _show(self, place: str) -> None:
        self._place = place
        self._rail.selected_index = self._bar.selected_index = list(_PLACES).index(place)
        for name, screen in zip(_PLACES, self._screens, strict=True):
            screen.visible = name == place

    async def _save_to_spot(self) -> None:
        if visit := await save_to_spot(self._context):
            await self._library.open_spot(visit.spot_id)
            self._go("Library")

    async def _inspect_visit(self, visit: Visit) -> None:
        def load(store: Store) -> tuple[Spot, Inspection, bytes]:
            original = read_original(store.photos.path(visit.photo))
            return lists.spot(store, visit.spot_id), stored_inspection(store, visit.id), original

        with errors_shown(self._page, f"Cannot open {visit.photo_name}"):
            self._context.last_spot, inspection, original = await self._context.read(load)
            if await self._inspect.opening.open_stored(inspection, original, "from the library"):
                self._go("Inspect", "Library")

    async def _compare(self, past: Visit, current: Visit) -> None:
        self._go("Compare", "Library")
        await self._comparison.open_visits(past, current)

    async def _revisit(self, spot: Spot) -> None:
        self._context.last_spot = spot
        self._go("Inspect", "Library")
        await self._inspect.opening.select_image()

    async def _retake(self, spot: Spot) -> None:
        def last_photo(store: Store) -> bytes | None:
            visits = lists.visits(store, spot.id, 1)
            return shrunk_jpeg(store.photos.read(visits[0].photo).pixels, _LAST_VISIT_PX) if visits else None

        self._context.last_spot = spot
        self._go("Inspect", "Library")
        with errors_shown(self._page, "Cannot show the last visit"):
            await self._inspect.opening.take_photo(await self._context.read(last_photo))

    def _on_resize(self, event: ft.PageResizeEvent) -> None:
        self._lay_out(event.width, event.height)
        self._page.update()

    def _lay_out(self, width: float, height: float) -> None:
        wide = width >= WIDE_PX or width > height
        self._rail.visible, self._bar.visible = wide, not wide
        if self._rail.leading:
            self._rail.leading.visible = height > 480
        self._inspect.lay_out(width, height)
        self._comparison.lay_out(width, height)
        self._survey.lay_out(width, height)
