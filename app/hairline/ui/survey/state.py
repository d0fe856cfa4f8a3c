"""The survey that a window has open. It knows no controls; they listen to it."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import ExitStack, asynccontextmanager, suppress
from dataclasses import replace
from functools import cached_property, partial
from itertools import filterfalse
from pathlib import Path
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from hairline.core.errors import HairlineError
from hairline.core.text import counted
from hairline.inspection.pipeline import Inspection
from hairline.measurement.scale import GivenScale
from hairline.presentation.exports.names import MAP
from hairline.survey.cluster import Workers
from hairline.survey.edits import Edits
from hairline.survey.folders import is_the_apps_own
from hairline.survey.jobs import Job
from hairline.survey.map_edits import MapEdits
from hairline.survey.progress import Progress
from hairline.survey.review import Key, OpenQuestion, open_questions, repeated_questions
from hairline.survey.settings import SurveySettings
from hairline.survey.surfaces import SurveyMap
from hairline.survey.survey import Done, Failed, Survey
from hairline.survey.tables import write_tables

if TYPE_CHECKING:
    from hairline.survey.mapping import Mapper

# One window at a time has a survey open, or each would report and correct from what it last saw.
_OPEN: WeakValueDictionary[Path, "OpenSurvey"] = WeakValueDictionary()


class _StoppedError(HairlineError):
    pass


class OpenSurvey:
    def __init__(
        self,
        settings: SurveySettings,
        survey: Survey,
        on_change: Callable[[], None],
        on_lost: Callable[[], Awaitable[None]],
    ) -> None:
        self.folder, self.settings, self.survey = survey.ledger.folder, settings, survey
        self._on_change, self._on_lost = on_change, on_lost
        self.jobs: list[Job] = []
        self.progress: Progress | None = None  # while it runs
        self.surfaces: SurveyMap | None = None  # None while an edit or a run has outdated them
        self.mapping: str | None = None  # what is being done for them
        self._repeats: set[Key] = set()  # by the last surfaces, which a review does not wait for
        self._stops = 0
        self._outcomes: dict[Job, Done | Failed] = {}
        self._is_cancelled = False
        self._run_turn, self._edit_turn = asyncio.Lock(), asyncio.Lock()
        self._edits_waiting = Counter[Job]()
        self._reservation, self._writers = ExitStack(), 0

    @property
    def done(self) -> list[Done]:
        """The worst first."""
        return sorted(
            (each for each in self._outcomes.values() if isinstance(each, Done)), key=lambda each: each.summary.order
        )

    @property
    def failed(self) -> list[Failed]:
        return [each for each in self._outcomes.values() if isinstance(each, Failed)]

    @property
    def waiting(self) -> list[Failed]:
        """What a cancelled run has left."""
        return [Failed(job, "the survey was stopped before it") for job in self.jobs if job not in self._outcomes]

    @property
    def questions(self) -> list[OpenQuestion]:
        return open_questions(self.done, self._repeats)

    @property
    def is_busy(self) -> bool:
        return bool(self.progress or self.mapping)

    @property
    def is_unfinished(self) -> bool:
        """It was stopped before its photos were all inspected and joined."""
        return self._is_cancelled and not self.is_busy and (self.surfaces is None or bool(self.waiting))

    def latest(self, job: Job) -> Done | None:
        outcome = self._outcomes.get(job)
        return outcome if isinstance(outcome, Done) else None

    def change_settings(self, settings: SurveySettings) -> None:
        settings.keep_in(self.survey.ledger)
        self.settings = settings

    async def run(self) -> None:
        if (other := _OPEN.get(self.folder, self)) is not self:
            await other.stop()
            await other._on_lost()
        async with self._run_turn, self._reserved():
            _OPEN[self.folder], self._is_cancelled = self, False
            self.jobs = await asyncio.to_thread(self.settings.jobs, self.survey.ledger)
            self.progress, self._outcomes, self.surfaces = Progress(len(self.jobs)), {}, None
            self._on_change()
            outcomes = self.survey.run(self.jobs)
            try:
                while not self._is_cancelled and (outcome := await asyncio.to_thread(next, outcomes, None)):
                    self._outcomes[outcome.job] = outcome
                    self.progress.add(outcome)
                    self._on_change()
            finally:
                await asyncio.to_thread(outcomes.close)
                self.progress, self.surfaces = None, None
                self._on_change()
        if not self._is_cancelled:
            with suppress(_StoppedError):
                await self.mapped()

    async def mapped(self) -> SurveyMap:
        """Of the photos that are done."""
        async with self._edit_turn, self._reserved():
            if self.surfaces is None:
                self.mapping = "Joining the photos"
                try:
                    surfaces = await asyncio.to_thread(self._map, self._reporter())
                    self._outcomes |= {each.job: each for each in surfaces.done}
                    self.surfaces, self._repeats = surfaces, repeated_questions(surfaces)
                finally:
                    self.mapping = None
                    self._on_change()
            return self.surfaces

    @cached_property
    def mapper(self) -> "Mapper":
        # It needs SciPy, which would slow the app's start.
        from hairline.survey.mapping import Mapper

        return Mapper(self.survey)

    async def edit_map(self, change: Callable[[MapEdits], MapEdits]) -> None:
        async with self._edit_turn, self._reserved():
            change(MapEdits.of(self.survey.ledger)).keep_in(self.survey.ledger)
        await self._edited()

    def _map(self, report: Callable[[str, float], None]) -> SurveyMap:
        if not (self.settings.joins and self.done):
            return SurveyMap((), self.done)
        return self.mapper.map(self.done, Workers.here(self.survey.finder), report)

    def _reporter(self) -> Callable[[str, float], None]:
        loop, stops = asyncio.get_running_loop(), self._stops

        def report(doing: str, share: float) -> None:
            if self._stops != stops:
                raise _StoppedError("joining the photos was stopped")
            self.mapping = f"{doing}: {share:.0%}"
            loop.call_soon_threadsafe(self._on_change)

        return report

    async def stop(self) -> None:
        self._is_cancelled, self._stops = True, self._stops + 1
        async with self._run_turn, self._edit_turn:
            return

    async def mark(self, photos: Sequence[Done], *, is_checked: bool) -> None:
        for done in photos:
            await self._edit(done, lambda edits: edits, is_checked)
        await self._edited(changes_figures=False)

    async def take_out(self, jobs: Sequence[Job]) -> None:
        await self.stop()
        async with self._reserved():
            self.settings = await asyncio.to_thread(self.survey.take_out, jobs, self.settings)
        self.jobs = list(filterfalse(set(jobs).__contains__, self.jobs))
        self._outcomes = {job: self._outcomes[job] for job in self.jobs if job in self._outcomes}
        await self._edited()

    async def put_back(self) -> None:
        await self.stop()
        self.change_settings(replace(self.settings, left_out=[]))
        await self.run()
        await self._edited()

    async def detect_anew(self, photos: Sequence[Done]) -> None:
        await self.stop()
        async with self._reserved():
            for done in photos:
                await asyncio.to_thread(self.survey.detect_anew, done.job)
        await self.run()
        await self._edited()

    async def set_scale(self, photos: Sequence[Done], given: GivenScale | None) -> None:
        """With none, each goes back to the one that it had before. If one photo cannot take it, none does."""
        scales, faults = {}, []
        for done in photos if given else ():
            findings = await asyncio.to_thread(self.survey.findings, done)
            try:
                scales[done.job] = given.of(findings.result.photo) if given else None
            except HairlineError as error:
                faults.append(f"{done.job.title}: {error}")
        if faults:
            raise HairlineError(
                faults[0] + (f". The same holds for {counted(len(faults) - 1, 'more photo')}" if faults[1:] else "")
            )
        for done in photos:
            await self._edit(done, partial(Edits.with_common_scale, scale=scales.get(done.job)))
        await self._edited()

    async def with_file(self, done: Done) -> tuple[Inspection, bytes]:
        """Once its edits are stored. They can wait long for the map, and the next one would take their place."""
        while self._edits_waiting[done.job]:
            async with self._edit_turn:
                pass
        return await asyncio.to_thread(self.survey.with_file, done)

    async def keep(self, done: Done, inspection: Inspection, *, has_new_scale: bool) -> None:
        """What the inspector has made of a photo on the Inspect screen."""

        def change(edits: Edits) -> Edits:
            return Edits(inspection.corrections, (inspection.scale,) if has_new_scale else edits.scale_choices)

        await self._edit(done, change, at_hand=inspection)
        await self._edited()

    @asynccontextmanager
    async def _reserved(self) -> AsyncIterator[None]:
        """Keeps other programs' runs out while this window writes. Its own run and edits may overlap."""
        if not self._writers:
            self._reservation.enter_context(self.survey.ledger.reserved())
        self._writers += 1
        try:
            yield
        finally:
            self._writers -= 1
            if not self._writers:
                self._reservation.close()

    async def _edited(self, *, changes_figures: bool = True) -> None:
        """The surfaces follow, and so do the tables that the command line wrote."""
        self.surfaces = None
        self._on_change()
        if changes_figures and self.survey.ledger.has_written(MAP):
            # It needs SciPy, which would slow the app's start.
            from hairline.survey.map_files import set_map_aside

            async with self._edit_turn, self._reserved():
                await asyncio.to_thread(set_map_aside, self.survey.ledger)
        if self.waiting:
            return
        with suppress(_StoppedError):
            surfaces = await self.mapped()
            if not is_the_apps_own(self.folder):
                async with self._edit_turn, self._reserved():
                    await asyncio.to_thread(write_tables, self.survey, surfaces, self.failed, self.survey.ledger.write)

    async def _edit(
        self,
        done: Done,
        change: Callable[[Edits], Edits],
        is_checked: bool | None = None,
        at_hand: Inspection | None = None,
    ) -> None:
        def work() -> Done | Failed:
            self.survey.edit(done, change, is_checked, at_hand)
            return self.survey.update(done.job)

        self._edits_waiting[done.job] += 1
        try:
            async with self._edit_turn, self._reserved():
                self._outcomes[done.job], self.surfaces = await asyncio.to_thread(work), None
        finally:
            self._edits_waiting[done.job] -= 1
