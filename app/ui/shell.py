"""The window: its screens, and the rail or bar that leads to them."""

from functools import partial
from pathlib import Path

import flet as ft

from app.inspection import Inspection
from app.library import lists
from app.library.entries import Spot, Visit
from app.library.library import Library, Store
from app.library.photos import read_original
from app.library.results import stored_inspection
from app.settings import load_settings
from app.ui.compare.screen import CompareScreen
from app.ui.inspect_screen import InspectScreen
from app.ui.library.desk import Desk, Ways
from app.ui.library.screen import LibraryScreen
from app.ui.library.to_spot import save_to_spot
from app.ui.messages import errors_shown
from app.ui.settings_screen import SettingsScreen
from app.ui.survey.checking import Checking
from app.ui.survey.screen import SurveyScreen
from app.ui.theme import WIDE_PX, apply_theme
from app.ui.transfer import Transfer
from app.ui.workspace import Workspace

_PLACES = {
    "Inspect": ft.Icons.IMAGE_SEARCH,
    "Compare": ft.Icons.COMPARE,
    "Library": ft.Icons.COLLECTIONS_BOOKMARK_OUTLINED,
    "Survey": ft.Icons.GRID_VIEW,
    "Settings": ft.Icons.TUNE,
}


class Shell:
    def __init__(self, page: ft.Page, transfer: Transfer, library: Library) -> None:
        self._page = page
        self._workspace = Workspace(load_settings())
        self._desk = Desk(
            page, library, self._workspace, transfer, Ways(self._inspect_visit, self._compare, self._revisit)
        )
        self._inspect = InspectScreen(page, self._workspace, transfer, self._save_to_spot)
        self._comparison = CompareScreen(self._desk)
        self._library = LibraryScreen(self._desk)
        self._settings = SettingsScreen(page, self._workspace, transfer)
        checking = Checking(self._desk, self._inspect, partial(self._go, "Inspect"), partial(self._go, "Survey"))
        self._survey = SurveyScreen(self._desk, checking)
        screens = self._inspect, self._comparison, self._library, self._survey, self._settings
        self._screens = [each.control for each in screens]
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
        page.navigation_bar = self._bar
        page.on_resize = self._lay_out
        page.on_keyboard_event = self._inspect.on_key
        self._show("Inspect")
        self._lay_out()
        stretch = ft.CrossAxisAlignment.STRETCH
        page.add(ft.SafeArea(ft.Row([self._rail, *self._screens], spacing=0, vertical_alignment=stretch), expand=True))
        with errors_shown(page, "The model cannot be used"):
            await self._settings.show_processor()
        page.update()
        if survey:
            self._go("Survey")
            await self._survey.open(survey)

    async def _choose(self, event: ft.Event[ft.NavigationRail] | ft.Event[ft.NavigationBar]) -> None:
        place = list(_PLACES)[event.control.selected_index or 0]
        # Choosing the place that one is in leads back to its start.
        is_again = self._library.control.visible
        self._go(place)
        if place == "Library":
            await (self._library.open_home() if is_again else self._library.refresh())
        elif place == "Survey":
            await self._survey.refresh()

    def _go(self, place: str) -> None:
        self._show(place)
        self._comparison.refresh()
        self._page.update()

    def _show(self, place: str) -> None:
        self._rail.selected_index = self._bar.selected_index = list(_PLACES).index(place)
        for name, screen in zip(_PLACES, self._screens, strict=True):
            screen.visible = name == place

    async def _save_to_spot(self) -> None:
        if visit := await save_to_spot(self._desk):
            await self._library.open_spot(visit.spot_id)
            self._go("Library")

    async def _inspect_visit(self, visit: Visit) -> None:
        def load(store: Store) -> tuple[Spot, Inspection, bytes]:
            original = read_original(store.photos.path(store.live("visits", visit.id)["photo"]))
            return lists.spot(store, visit.spot_id), stored_inspection(store, visit.id), original

        with errors_shown(self._page, f"Cannot open {visit.photo_name}"):
            self._desk.last_spot, inspection, original = await self._desk.read(load)
            if await self._inspect.open_stored(inspection, original, "from the library"):
                self._go("Inspect")

    async def _compare(self, past: Visit, current: Visit) -> None:
        self._go("Compare")
        await self._comparison.open_visits(past, current)

    async def _revisit(self, spot: Spot) -> None:
        self._desk.last_spot = spot
        self._go("Inspect")
        await self._inspect.select_image()

    def _lay_out(self) -> None:
        width, height = self._page.width or WIDE_PX, self._page.height or 0
        wide = width >= WIDE_PX or width > height
        self._rail.visible, self._bar.visible = wide, not wide
        if self._rail.leading:
            self._rail.leading.visible = height > 480
        self._inspect.lay_out(width, height)
        self._comparison.lay_out(width, height)
