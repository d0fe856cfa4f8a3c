"""Asks who signs a report, and saves it. The reports are imported late, for a quick start of the app."""

import asyncio
from collections.abc import Callable, Sequence
from pathlib import PurePath
from typing import TYPE_CHECKING

import flet as ft

from hairline.change.pair import Pair
from hairline.grading.schemes import Scheme
from hairline.library import lists
from hairline.library.entries import Structure, Visit
from hairline.presentation.exports.names import REPORT
from hairline.ui.context import AppContext
from hairline.ui.forms import ask
from hairline.ui.messages import errors_shown
from hairline.ui.theme import tick
from hairline.ui.transfer import Transfer, save_file
from hairline.ui.workspace import Workspace

if TYPE_CHECKING:
    from hairline.report.subject import Heading

_NAME_LETTERS = 50


async def save_report(
    page: ft.Page,
    workspace: Workspace,
    transfer: Transfer,
    title: str,
    make: Callable[["Heading"], bytes],
    more: Sequence[ft.Control] = (),
    scheme: Scheme | None = None,
) -> None:
    from hairline.report.subject import Heading

    what = ft.TextField(title, label="What was inspected")
    who = ft.TextField(workspace.settings.inspector, label="Inspected by")

    async def work() -> bytes:
        settings = workspace.settings
        heading = Heading(what.value.strip() or title, who.value.strip(), scheme or settings.scheme, settings.unit)
        return await asyncio.to_thread(make, heading)

    if report := await ask(page, "Make a report", [what, who, *more], "Save the report", work):
        words = "".join(each if each.isalnum() else " " for each in what.value[:_NAME_LETTERS]).split()
        name = "-".join([*words, REPORT])
        await save_file(page, transfer, name, lambda: report)
        with errors_shown(page, "Your name was not kept"):
            await workspace.change_settings(inspector=who.value.strip())


async def save_photo_report(page: ft.Page, workspace: Workspace, transfer: Transfer) -> None:
    from hairline.report.of_photos import photo_report

    if workspace.shown and (findings := workspace.shown.findings):
        checked = tick("I have checked this result")
        photo = workspace.shown.photo
        title = PurePath(photo.name).stem
        await save_report(
            page,
            workspace,
            transfer,
            title,
            lambda heading: photo_report(heading, photo, findings, checked.selected),
            [ft.Row([checked])],
            workspace.shown.scheme,
        )


async def save_comparison_report(context: AppContext, pair: Pair, visit: Visit | None) -> None:
    from hairline.report.of_comparison import comparison_report

    title = PurePath(pair.current.photo.name).stem
    if visit:
        with errors_shown(context.page, "The library cannot be used"):
            title = (await context.read(lambda store: lists.spot(store, visit.spot_id))).title
    await save_report(
        context.page,
        context.workspace,
        context.transfer,
        title,
        lambda heading: comparison_report(heading, pair),
        scheme=visit.scheme if visit else None,
    )


async def save_structure_report(context: AppContext, structure: Structure) -> None:
    from hairline.report.of_structure import structure_report

    await save_report(
        context.page,
        context.workspace,
        context.transfer,
        structure.name,
        lambda heading: structure_report(heading, context.library, structure),
    )
