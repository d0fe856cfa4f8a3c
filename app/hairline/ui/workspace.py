"""What one window is working on. It knows no controls; they listen to it."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from hairline.core.arrays import Points
from hairline.detection.model import Model, load_model
from hairline.grading.findings import Finding, Findings, findings_of
from hairline.grading.schemes import Scheme
from hairline.imaging.photo import Photo, read_original, read_photo
from hairline.imaging.resampling import Pyramid
from hairline.inspection.corrections import Correction, answer_on
from hairline.inspection.marking import answer_on_area
from hairline.inspection.pipeline import Inspection, inspect
from hairline.measurement.defects import Area
from hairline.measurement.scale import Scale
from hairline.presentation.drawing.painter import Painter
from hairline.presentation.wording import Units
from hairline.storage.drafts import Work
from hairline.storage.settings import Settings, load_settings, save_settings

_cached_model = lru_cache(maxsize=2)(load_model)


@dataclass(frozen=True, eq=False)
class Probe:
    finding: Finding
    point: Points
    width: float | None  # None where it could not be measured


def probe_at(findings: Findings | None, point: Points, reach_px: float) -> Probe | None:
    """The nearest point of any crack whose edge lies within reach."""
    nearest = None
    for finding in findings.cracks + findings.suspected if findings else ():
        for branch, widths in zip(finding.crack.branches, finding.size.widths, strict=True):
            distances = np.hypot(*(branch.points - point).T)
            index = distances.argmin()
            if (gap_px := distances[index] - branch.widths_px[index] / 2) < reach_px:
                width = float(widths[index]) if branch.measurable[index] else None
                nearest, reach_px = Probe(finding, branch.points[index], width), gap_px
    return nearest


@dataclass(frozen=True, eq=False)
class Shown:
    """All that is on screen. It is replaced and never changed, so a thread can draw from it."""

    photo: Photo
    original: bytes  # its file, which a browser hands over only once
    pyramid: Pyramid
    is_only_copy: bool = False  # it was taken in the app, and is not saved yet
    scheme: Scheme | None = None  # in place of the settings'
    inspection: Inspection | None = None  # None while the model runs
    findings: Findings | None = None
    painter: Painter | None = None
    units: Units = field(default_factory=lambda: Units("px"))
    selected: Finding | None = None
    probe: Probe | None = None
    selected_area: int | None = None  # its number


class Workspace:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.shown: Shown | None = None
        self.listeners: list[Callable[[], None]] = []
        self.frames: list[Callable[[], Awaitable[None]]] = []  # each waits until a viewer has drawn what is shown
        self._undone: list[Correction] = []
        self._saved: Inspection | None = None  # as the library or a survey has it
        self._exported: tuple[Correction, ...] = ()  # of the last mask that was saved as a file
        self._fixed = 0  # how many corrections are part of a stored mask, and cannot be undone
        self._turn = asyncio.Lock()

    @property
    def findings(self) -> Findings | None:
        return self.shown.findings if self.shown else None

    @property
    def inspection(self) -> Inspection | None:
        return self.shown.inspection if self.shown else None

    @property
    def can_undo(self) -> bool:
        return bool(self.inspection and len(self.inspection.corrections) > self._fixed)

    @property
    def can_redo(self) -> bool:
        return bool(self.inspection and self._undone)

    @property
    def unsaved(self) -> Work | None:
        """What would be lost with the window. An exported mask saves nothing, since it cannot be opened again."""
        shown, now, saved = self.shown, self.inspection, self._saved
        if shown is None or now is None:
            return None
        corrections, scale = (saved.corrections, saved.scale) if saved else ((), now.own_scale)
        is_changed = now.corrections != corrections or _numbers(now.scale) != _numbers(scale)
        return Work(now, shown.original, shown.is_only_copy) if is_changed or shown.is_only_copy else None

    @property
    def is_worth_asking(self) -> bool:
        """Whether to ask before another photo takes this one's place: for a photo or a mask that is nowhere else."""
        work, saved = self.unsaved, self._saved.corrections if self._saved else ()
        return bool(work and (work.is_only_copy or work.inspection.corrections not in ((), saved, self._exported)))

    def note_saved(self, inspection: Inspection | None = None, photo: Photo | None = None) -> None:
        if self.shown and inspection and inspection.photo is self.shown.photo:
            self._saved = inspection
        if self.shown:
            self._show(replace(self.shown, is_only_copy=self.shown.is_only_copy and photo is not self.shown.photo))

    def note_exported(self, inspection: Inspection) -> None:
        self._exported = inspection.corrections

    async def model(self, names: tuple[str, str | None] | None = None) -> Model:
        """Those of cracks and of areas, where they are not the settings'."""
        cracks, areas = names or (self.settings.model, self.settings.areas)
        return await asyncio.to_thread(_cached_model, cracks, self.settings.provider, areas)

    async def open(self, path: Path, name: str, progress: Callable[[float], None], taken: bytes | None = None) -> None:
        """Shows the photo at once, then its cracks. If that fails, the last comes back. `taken` is a camera's file."""
        loop = asyncio.get_running_loop()

        def report(share: float) -> None:
            loop.call_soon_threadsafe(progress, share)

        async with self._turn:
            before, photo = self.shown, replace(await asyncio.to_thread(read_photo, path, taken), name=name)
            original = taken or await asyncio.to_thread(read_original, path)
            self._show(Shown(photo, original, Pyramid(photo.pixels), is_only_copy=bool(taken)))
            try:
                # The model would take the cores that drawing the photo needs.
                await asyncio.gather(*(wait() for wait in self.frames))
                inspection = await asyncio.to_thread(inspect, photo, await self.model(), report)
            except Exception:
                self._show(before)
                raise
            self._undone, self._saved, self._fixed = [], None, 0
            await self._present(lambda: inspection)

    async def open_stored(self, inspection: Inspection, original: bytes, scheme: Scheme | None = None) -> None:
        await self._take(Work(inspection, original, is_only_copy=False), inspection, scheme)

    def close(self) -> None:
        self._show(None)

    async def restore(self, work: Work) -> None:
        await self._take(work, None)

    async def _take(self, work: Work, saved: Inspection | None, scheme: Scheme | None = None) -> None:
        async with self._turn:
            self._undone, self._saved, photo = [], saved, work.inspection.photo
            self._fixed = len(work.inspection.corrections) if work.inspection.detection.threshold is None else 0
            self._show(Shown(photo, work.original, Pyramid(photo.pixels), work.is_only_copy, scheme))
            await self._present(lambda: work.inspection)

    async def correct(self, make: Callable[[Inspection], Correction | None]) -> None:
        async with self._turn:
            await self._correct(make)

    async def answer(self, finding: Finding, *, is_crack: bool) -> None:
        """Accepts or rejects a crack, unless a second tap on the same button finds it answered already."""
        async with self._turn:
            if self.findings and finding in self.findings.cracks + self.findings.suspected:
                await self._correct(lambda now: answer_on(finding.crack, now.mask, is_crack=is_crack))

    async def answer_area(self, area: Area, *, is_real: bool) -> None:
        await self.correct(lambda now: answer_on_area(area, is_real=is_real) if area in now.areas else None)

    async def _correct(self, make: Callable[[Inspection], Correction | None]) -> None:
        if now := self.inspection:
            await self._present(lambda: now.corrected_by(correction) if (correction := make(now)) else now)
            if self.inspection is not now:
                self._undone = []

    async def detect_anew(self) -> bool:
        """With the model of the settings, and the same corrections and scale. A stored result stays as it is."""
        async with self._turn:
            if (now := self.inspection) is None or self._saved:
                return False
            model = await self.model()
            self.select(None)
            await self._present(lambda: inspect(now.photo, model, corrections=now.corrections).with_scale(now.scale))
            return True

    async def undo(self) -> None:
        async with self._turn:
            if (now := self.inspection) and self.can_undo:
                self._undone.append(now.corrections[-1])
                await self._present(lambda: now.with_corrections(now.corrections[:-1]))

    async def redo(self) -> None:
        async with self._turn:
            if (now := self.inspection) and self._undone:
                correction = self._undone.pop()
                await self._present(lambda: now.with_corrections((*now.corrections, correction)))

    async def set_scale(self, scale: Scale | None) -> None:
        async with self._turn:
            if now := self.inspection:
                await self._present(lambda: now.with_scale(scale))

    async def change_settings(self, **changes: Any) -> None:
        """A model or a processor that cannot be used is refused, and changes nothing."""
        settings = replace(self.settings, **changes)
        await asyncio.to_thread(_cached_model, settings.model, settings.provider, settings.areas)
        async with self._turn:
            self.settings = settings
            if now := self.inspection:
                await self._present(lambda: now)
        # Onto what is stored, which another window may have changed.
        save_settings(replace(load_settings(), **changes))

    def select(self, finding: Finding | None, probe: Probe | None = None) -> None:
        if self.shown:
            self._show(replace(self.shown, selected=finding, probe=probe, selected_area=None))

    def select_area(self, area: Area | None) -> None:
        if self.shown:
            self._show(replace(self.shown, selected=None, probe=None, selected_area=area.id if area else None))

    async def _present(self, make: Callable[[], Inspection]) -> None:
        scheme = (self.shown and self.shown.scheme) or self.settings.scheme
        inspection = await asyncio.to_thread(make)
        findings = await asyncio.to_thread(findings_of, inspection, scheme, self.findings)
        if self.shown is None:  # closed meanwhile
            return
        units = Units.of(findings, self.settings.unit)
        number = self.shown.selected.crack.id if self.shown.selected else None
        selected = next((each for each in findings.cracks + findings.suspected if each.crack.id == number), None)
        painter = Painter(self.shown.pyramid, findings, units)
        shown = replace(self.shown, inspection=inspection, findings=findings, painter=painter, units=units)
        self._show(replace(shown, selected=selected, probe=None))

    def _show(self, shown: Shown | None) -> None:
        self.shown = shown
        for listener in self.listeners:
            listener()


def _numbers(scale: Scale | None) -> tuple[str, float] | None:
    return (scale.source, scale.mm_per_px) if scale else None
