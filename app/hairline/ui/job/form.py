"""A job's details as a form: the job, the firm, the conclusions, the repairs and the elements."""

import asyncio
from base64 import b64decode
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import flet as ft

from hairline.core.errors import HairlineError, naming
from hairline.core.text import folded, printable
from hairline.core.typed import MM_PER_UNIT
from hairline.grading.quantities import ranges_of
from hairline.grading.schemes import Scheme
from hairline.job.details import (
    LINES,
    LONGEST_LINE,
    LONGEST_TEXT,
    TEXTS,
    Element,
    JobDetails,
    Repair,
    band_key,
    checked_text,
    kind_key,
    read_logo,
)
from hairline.measurement.defects import Kind
from hairline.presentation.bands import band_looks
from hairline.presentation.wording import Unit, Units, long_unit
from hairline.ui.job.fields import AmountField, choice, folded_section
from hairline.ui.messages import errors_shown
from hairline.ui.theme import TOUCH_PX, heading, named, quiet
from hairline.ui.transfer import Transfer

_NO_AXIS = "unknown"
_AXES = {_NO_AXIS: "Not given", "horizontal": "Left to right", "vertical": "Top to bottom"}
_MEASURES = {"ft2": "Square feet", "ft": "Feet of its length", "each": "Each"}


@dataclass(frozen=True)
class Scope:
    """What a job has found, and so what its form asks about."""

    scheme: Scheme
    kinds: Sequence[Kind]
    elements: Sequence[str]  # "" for what has none


class JobForm:
    def __init__(self, page: ft.Page, transfer: Transfer, job: JobDetails, scope: Scope, unit: Unit) -> None:
        self._page, self._transfer, self._job, self._logo = page, transfer, job, job.logo
        texts = self._texts = {
            name: ft.TextField(getattr(job, name), label=label, multiline=name in (*TEXTS, "firm"))
            for name, label in (LINES | TEXTS).items()
        }
        texts["firm"].helper = "Its name, and any address on further lines"
        for name in TEXTS:
            texts[name].min_lines = 4
        self._picture = ft.Image(b"", height=TOUCH_PX, width=120, fit=ft.BoxFit.CONTAIN, semantics_label="The logo")
        self._drop = ft.TextButton("No logo", height=TOUCH_PX, on_click=self._drop_logo)
        self._logo_row = ft.Row(
            [
                ft.OutlinedButton("Choose a logo", height=TOUCH_PX, on_click=self._choose_logo),
                self._picture,
                self._drop,
            ],
            wrap=True,
        )
        self._show_logo()
        facts = [texts[each] for each in ("client", "job_number", "site", "weather", "checked_by")]
        for field, following in pairwise(facts):
            field.on_submit = following.focus
        self._repairs = _repair_fields(job, scope, unit)
        self._elements = [_ElementFields(name, job.element(name), scope.scheme) for name in scope.elements]
        self.controls: list[ft.Control] = [
            texts["inspector"],
            ft.Column(
                [
                    folded_section("The job", facts),
                    folded_section("Your firm", [texts["firm"], self._logo_row]),
                    folded_section("Your conclusions", [texts[name] for name in TEXTS]),
                    folded_section(
                        "Repairs and rates",
                        [texts["currency"], *(control for each in self._repairs for control in each.controls)],
                    ),
                    folded_section("Elements", [control for each in self._elements for control in each.controls]),
                ],
                spacing=0,
                horizontal_alignment=ft.CrossAxisAlignment.STRETCH,
            ),
        ]
        self._at_first = self.readable_changes()

    @property
    def is_changed(self) -> bool:
        try:
            return self.changes() != self._at_first
        except HairlineError:
            return True

    def changes(self) -> dict[str, Any]:
        """The fields of `JobDetails` that it holds. Repairs and elements that it does not ask about stay."""
        for name, field in self._texts.items():
            checked_text(str(field.label), field.value, LONGEST_TEXT if name in TEXTS else LONGEST_LINE)
        return self._fields(nullcontext())

    def readable_changes(self) -> dict[str, Any]:
        """A rate or an element's figures that cannot be read stay as they were."""
        return self._fields(suppress(HairlineError))

    def _fields(self, on_fault: AbstractContextManager[object]) -> dict[str, Any]:
        job, asked = self._job, {folded(each.name) for each in self._elements}
        elements = {name: each for name, each in job.elements.items() if folded(name) not in asked}
        elements |= {each.name: each.read(on_fault) for each in self._elements}
        repairs = {**job.repairs, **{each.key: each.read(on_fault) for each in self._repairs}}
        return {name: printable(field.value).strip() for name, field in self._texts.items()} | {
            "logo": self._logo,
            "repairs": {key: each for key, each in repairs.items() if each != Repair()},
            "elements": {name: each for name, each in elements.items() if each != Element()},
        }

    async def _choose_logo(self) -> None:
        if file := await self._transfer.choose("Choose a logo"):
            with errors_shown(self._page, f"Cannot open {file.name}"):
                async with self._transfer.fetch(file) as path:
                    self._logo = await asyncio.to_thread(read_logo, path)
                self._show_logo()
                self._logo_row.update()

    def _drop_logo(self) -> None:
        self._logo = ""
        self._show_logo()
        self._logo_row.update()

    def _show_logo(self) -> None:
        self._picture.src = b64decode(self._logo)
        self._picture.visible = self._drop.visible = bool(self._logo)


class _RepairFields:
    def __init__(self, key: str, title: str, repair: Repair, per: str, metric_per_unit: float) -> None:
        self.key, self._title, self._repair, self._metric_per_unit = key, title, repair, metric_per_unit
        self._words = ft.TextField(repair.words, label="Repair", multiline=True)
        self._rate = AmountField(f"Rate per {per}", None if repair.rate is None else repair.rate * metric_per_unit)
        self.controls: list[ft.Control] = [heading(title, 15), self._words, ft.Row([self._rate.control])]

    def read(self, on_fault: AbstractContextManager[object]) -> Repair:
        words, rate = self._repair.words, self._repair.rate
        with on_fault:
            words = checked_text("A repair", self._words.value)
        with on_fault, naming(f"Repairs and rates, {self._title.lower()}"):
            rate = None if (typed := self._rate.read()) is None else typed / self._metric_per_unit
        return Repair(words, rate)


def _repair_fields(job: JobDetails, scope: Scope, unit: Unit) -> list[_RepairFields]:
    per = long_unit(unit)
    step_m, looks = MM_PER_UNIT[per] / 1000, band_looks(scope.scheme, Units(unit))
    lines = [
        (band_key(*band), f"Cracks {look.words[0].lower()}{look.words[1:]}", per, step_m)
        for band, look in zip(ranges_of(scope.scheme.bands), looks, strict=False)
    ]
    lines += [(kind_key(kind.key), kind.title, f"{per}²", step_m**2) for kind in scope.kinds]
    return [
        _RepairFields(key, title, job.repairs.get(key, Repair()), each, factor) for key, title, each, factor in lines
    ]


class _ElementFields:
    def __init__(self, name: str, element: Element, scheme: Scheme) -> None:
        self.name, self._element = name, element
        self._axis = choice("In its photos it runs", _AXES, element.axis or _NO_AXIS)
        self._measure, self._total = (
            choice("Measured in", _MEASURES, element.measure),
            AmountField("Its total", element.total),
        )
        self._states = [
            AmountField(f"State {number}", each) for number, each in enumerate(element.states or [None] * 4, start=1)
        ]
        self._reason = ft.TextField(element.reason, label="Why you overrule them")
        self.controls: list[ft.Control] = [heading(name or "Photos with no element", 15), named(self._axis)]
        if scheme.has_condition_states:
            self.controls += [
                named(self._measure),
                ft.Row([self._total.control]),
                quiet("Leave the states empty for the measured quantities."),
                ft.Row([each.control for each in self._states[:2]]),
                ft.Row([each.control for each in self._states[2:]]),
                self._reason,
            ]

    def read(self, on_fault: AbstractContextManager[object]) -> Element:
        name = self.name or "the element"
        chosen: dict[str, Any] = {
            "axis": None if self._axis.value == _NO_AXIS else self._axis.value,
            "measure": self._measure.value,
        }
        element = replace(self._element, **chosen)
        with on_fault:
            element = replace(element, reason=checked_text("The reason", self._reason.value))
        with on_fault:
            with naming(f"Elements, {name}"):
                total, states = self._total.read(), [each.read() for each in self._states]
            if None in states and any(each is not None for each in states):
                raise HairlineError(f"Give all four states of {name}, with 0 where there is nothing")
            given = tuple(each for each in states if each is not None)
            return replace(element, total=total, states=given).checked(name)
        with suppress(HairlineError):
            return element.checked(name)
        return replace(self._element, reason=element.reason)
