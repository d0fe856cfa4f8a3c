"""Asks for a job's details, and saves its report. The reports are imported late, for a quick start of the app."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import flet as ft

from hairline.core.errors import HairlineError
from hairline.core.text import printable
from hairline.job.details import JobDetails, checked_text
from hairline.presentation.exports.names import QUANTITIES, REPORT, WORD_REPORT
from hairline.ui.forms import ask
from hairline.ui.job.form import JobForm, Scope
from hairline.ui.messages import confirmed, errors_shown, inform
from hairline.ui.theme import tick
from hairline.ui.transfer import Transfer, save_file
from hairline.ui.workspace import Workspace

if TYPE_CHECKING:
    from hairline.report.report import Report
    from hairline.report.subject import Commission

_NAME_LETTERS = 50
_FILES = {REPORT: "PDF", WORD_REPORT: "Word", QUANTITIES: "Excel"}
_REMEMBERED = ("inspector", "firm", "logo")


@dataclass(frozen=True)
class Reporting:
    """Of one photo, comparison, survey or structure."""

    page: ft.Page
    workspace: Workspace
    transfer: Transfer
    job: JobDetails
    keep: Callable[[JobDetails], Awaitable[None]]
    scope: Scope

    async def edit_details(self) -> None:
        form = self._form()
        if not await ask(self.page, "Job details", form.controls, "Save", lambda: self._kept(form.changes())):
            await self._offer_to_keep(form, self.job.title)

    async def save_report(
        self, title: str, make: Callable[["Commission"], "Report"], more: Sequence[ft.Control] = ()
    ) -> None:
        from hairline.report.subject import Commission

        what, form = ft.TextField(self.job.title or title, label="What was inspected"), self._form()
        wanted = {name: tick(words, is_on=name == REPORT) for name, words in _FILES.items()}

        unused: list[str] = []

        def title_from(typed: str) -> str:
            """Left as it was, it goes on following the survey's or the structure's name."""
            return self.job.title if typed == (self.job.title or title) else typed

        def files(commission: Commission) -> dict[str, bytes]:
            report = make(commission)
            unused[:] = report.takeoff.unused
            return {name: report.file(name) for name, chip in wanted.items() if chip.selected}

        async def work() -> dict[str, bytes]:
            if not any(chip.selected for chip in wanted.values()):
                raise HairlineError("choose PDF, Word or Excel")
            typed, unit = checked_text("The title", what.value), self.workspace.settings.unit
            job = await self._kept(form.changes() | {"title": title_from(typed)})
            return await asyncio.to_thread(files, Commission(typed or title, job, self.scope.scheme, unit))

        fields = [what, *form.controls, *more, ft.Row(list(wanted.values()), wrap=True, spacing=6)]
        made = await ask(self.page, "Make a report", fields, "Save the report", work)
        if made is None:
            await self._offer_to_keep(form, title_from(printable(what.value).strip()))
            return
        words = "".join(each if each.isalnum() else " " for each in what.value[:_NAME_LETTERS]).split()
        for name, content in made.items():
            await save_file(self.page, self.transfer, "-".join([*words, name]), partial(bytes, content))
        if unused:
            inform(self.page, "Check the job's details", unused)

    async def _offer_to_keep(self, form: JobForm, title: str) -> None:
        """After Cancel or Back, which must not cost a page of conclusions."""
        if (form.is_changed or title != self.job.title) and await confirmed(
            self.page, "Keep what you typed?", "It is there the next time.", "Keep it", "Discard"
        ):
            await self._kept(form.readable_changes() | {"title": title})

    def _form(self) -> JobForm:
        settings = self.workspace.settings
        return JobForm(self.page, self.transfer, settings.with_the_firm(self.job), self.scope, settings.unit)

    async def _kept(self, fields: dict[str, Any]) -> JobDetails:
        """What was changed of the firm's part is remembered; an old job that is only opened changes nothing."""
        shown, job = self.workspace.settings.with_the_firm(self.job), replace(self.job, **fields)
        await self.keep(job)
        changes: dict[str, Any] = {
            name: getattr(job, name) for name in _REMEMBERED if getattr(job, name) != getattr(shown, name)
        }
        if changes.keys() & {"firm", "logo"}:
            changes |= {"firm": job.firm, "logo": job.logo}
        with errors_shown(self.page, "Your name and firm were not remembered"):
            if changes:
                await self.workspace.change_settings(**changes)
        return job
