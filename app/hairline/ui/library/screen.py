"""Leads from page to page of the library."""

import flet as ft

from hairline.core.errors import DamagedError, HairlineError
from hairline.ui.context import AppContext
from hairline.ui.library.bin_page import BinPage
from hairline.ui.library.gauge_page import GaugePage
from hairline.ui.library.home_page import HomePage
from hairline.ui.library.page import Page, Routes
from hairline.ui.library.spot_page import SpotPage
from hairline.ui.library.structure_page import StructurePage
from hairline.ui.messages import sentence
from hairline.ui.theme import caution, heading, reading_column

_COLUMN_PX = 820


class LibraryScreen:
    def __init__(self, context: AppContext) -> None:
        self._context = context
        self._routes = Routes(
            self.open_home,
            self._open_bin,
            self._open_structure,
            self.open_spot,
            self._open_gauges,
            self._open_surface,
            self.refresh,
        )
        self._home = HomePage(context, self._routes)
        self._page: Page = self._home
        self._shown: Page | None = None
        self._column = ft.Column()
        self.control = ft.Container(expand=True)

    async def open_home(self) -> None:
        await self._open(self._home)

    async def open_spot(self, spot_id: int) -> None:
        await self._open(SpotPage(self._context, self._routes, spot_id))

    async def back(self) -> bool:
        if back := self._page.back:
            await back()
        return back is not None

    async def _open_structure(self, structure_id: int) -> None:
        await self._open(StructurePage(self._context, self._routes, structure_id))

    async def _open_gauges(self, spot_id: int) -> None:
        await self._open(GaugePage(self._context, self._routes, spot_id))

    async def _open_surface(self, surface_id: int) -> None:
        # It needs SciPy, which would slow the app's start.
        from hairline.ui.library.surface_page import SurfacePage

        await self._open(SurfacePage(self._context, self._routes, surface_id))

    async def _open_bin(self) -> None:
        await self._open(BinPage(self._context, self._routes))

    async def _open(self, page: Page) -> None:
        self._page = page
        await self.refresh()

    async def refresh(self) -> None:
        page = self._page
        try:
            controls = await page.build()
        except DamagedError as error:
            controls = self._home.damaged(sentence(error.fault))
        except HairlineError as error:
            # Another window may have deleted what this page was about.
            if page is not self._home:
                return await self.open_home()
            controls = [heading("Library", 26), caution(sentence(str(error)))]
        if page is self._page:
            # A new page starts at its top; the same one stays where it was scrolled to.
            if page is not self._shown:
                self._column = ft.Column(spacing=8, horizontal_alignment=ft.CrossAxisAlignment.STRETCH)
                self._shown, self.control.content = page, reading_column(self._column, width_px=_COLUMN_PX)
                self.control.content.key = id(page)
            self._column.controls = controls
            self._context.page.update()
        return None
