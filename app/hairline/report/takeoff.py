"""A job's quantities, with each crack counted once: the figures of the report's tables and of the workbook."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from functools import cached_property

import numpy as np

from hairline.core.arrays import Floats
from hairline.core.text import folded
from hairline.core.typed import MM_PER_UNIT
from hairline.grading.condition_states import State, as_one, quantities_by_state
from hairline.grading.quantities import band_lengths, ranges_of, summed
from hairline.job.details import Element, Repair, band_key, kind_key
from hairline.measurement.defects import AREA_KINDS, Kind, kind_called
from hairline.presentation.bands import BandLook, band_looks
from hairline.presentation.wording import Units, long_unit
from hairline.report.subject import Commission, Subject

LENGTH_DECIMALS, AREA_DECIMALS, MONEY_DECIMALS = 2, 3, 2
NO_ELEMENT, ALL = "No element given", "All that was inspected"


def rounded(value: float, decimals: int) -> float:
    """Halves go up, as in a spreadsheet."""
    return float(Decimal(f"{value:.12g}").quantize(Decimal(10) ** -decimals, ROUND_HALF_UP))


@dataclass(frozen=True)
class Item:
    """A line of the bill of quantities."""

    look: BandLook
    column: int  # of a place's quantities
    unit: str
    decimals: int
    exact: float
    repair: str = ""
    rate: float | None = None  # for one of its unit

    @property
    def quantity(self) -> float:
        return rounded(self.exact, self.decimals)

    @property
    def cost(self) -> float | None:
        """Of the quantity and the rate as they are printed, so that a reader's own sum agrees."""
        return None if self.rate is None else rounded(self.quantity * self.rate, MONEY_DECIMALS)


@dataclass(frozen=True)
class ElementStates:
    name: str
    element: Element
    measured: tuple[float, ...]  # in states 1 to 4, and not rated
    crack_lengths_mm: tuple[float, ...]  # in states 1 to 3, and not placed

    @property
    def quantities(self) -> tuple[float, ...]:
        """The engineer's own, if there are any. What they leave of the total is not rated."""
        own = self.element.states
        return (*own, max(0, (self.element.total or 0) - sum(own))) if own else self.measured


@dataclass(frozen=True, eq=False)
class Takeoff:
    """Lengths are in metres or feet, and areas in their squares."""

    commission: Commission
    places: Sequence[Subject]  # the surfaces, and the photos that are on none; the worst first
    joined: Sequence[tuple[Subject, Subject]] = ()  # each photo of a surface, with that surface

    @property
    def unit(self) -> str:
        return long_unit(self.commission.unit)

    @property
    def step_mm(self) -> float:
        return MM_PER_UNIT[self.unit]

    @cached_property
    def scaled(self) -> list[Subject]:
        return [each for each in self.places if each.summary.mm_per_px and each.is_in_quantities]

    @cached_property
    def looks(self) -> list[BandLook]:
        """A grade is named only where all photos are graded alike."""
        looks = band_looks(self.commission.scheme, Units(self.commission.unit))
        return [look._replace(grade=None) for look in looks] if self.commission.other_schemes else looks

    @cached_property
    def kinds(self) -> list[Kind]:
        return [kind_called(each.kind) for each in summed(area for each in self.scaled for area in each.summary.areas)]

    def quantities(self, places: Iterable[Subject]) -> Floats:
        """A length for each of the `looks`, and then an area for each of the `kinds`."""
        lengths_mm, areas_mm2 = np.zeros(len(self.looks)), defaultdict[str, float](float)
        for place in places:
            lengths_mm += place.summary.band_lengths
            for area in place.summary.areas:
                areas_mm2[area.kind] += area.area
        return np.r_[lengths_mm / self.step_mm, [areas_mm2[kind.key] / self.step_mm**2 for kind in self.kinds]]

    @cached_property
    def items(self) -> list[Item]:
        """One for each of the quantities. What cannot be placed in a band has no rate."""
        repairs, step_m = self.commission.job.repairs, self.step_mm / 1000
        keys = [*(band_key(*each) for each in ranges_of(self.commission.scheme.bands)), "", ""]
        keys += [kind_key(kind.key) for kind in self.kinds]
        looks, items = [*self.looks, *(BandLook(kind.title, kind.colour) for kind in self.kinds)], []
        for column, (look, key, exact) in enumerate(
            zip(looks, keys, self.quantities(self.scaled).tolist(), strict=True)
        ):
            is_area, repair = column >= len(self.looks), repairs.get(key, Repair())
            rate = None if repair.rate is None else rounded(repair.rate * step_m ** (1 + is_area), MONEY_DECIMALS)
            unit, decimals = (f"{self.unit}²", AREA_DECIMALS) if is_area else (self.unit, LENGTH_DECIMALS)
            items.append(Item(look, column, unit, decimals, exact, repair.words, rate))
        return items

    @property
    def estimate(self) -> float | None:
        costs = [each.cost for each in self.items if each.cost is not None]
        return sum(costs) if costs else None

    @property
    def unused(self) -> list[str]:
        """What the job gives that fits nothing in it, and so may be a mistake."""
        job, sentences = self.commission.job, []
        bands = {band_key(*each) for each in ranges_of(self.commission.scheme.bands)}
        kinds = {kind_key(each.key) for each in (*AREA_KINDS, *self.kinds)}
        if any(key not in bands and not key.startswith(kind_key("")) for key in job.repairs):
            sentences.append("Some repairs were given for other bands of width, and are not used.")
        strange = (key for key in job.repairs if key.startswith(kind_key("")) and key not in kinds)
        sentences += [
            f"No area is of the kind '{key.removeprefix(kind_key(''))}', so its repair is not used." for key in strange
        ]
        mixed = {folded(photo.details.element): surface for photo, surface in self.joined}
        for name in (each for each in job.elements if each and folded(each) not in self._spellings):
            sentences.append(
                f"The element '{name}' is listed under '{surface.details.element}', so its details are not used."
                if (surface := mixed.get(folded(name)))
                else f"No photo is of the element '{name}'."
            )
        return sentences

    def element_of(self, place: Subject) -> str:
        """Names that differ only in their capitals are one element."""
        return self._spellings.get(folded(place.details.element)) or (NO_ELEMENT if self._spellings else ALL)

    @cached_property
    def elements(self) -> dict[str, list[Subject]]:
        """The places with a scale, by their element's name."""
        groups = defaultdict(list)
        for place in sorted(self.scaled, key=lambda each: (not each.details.element, folded(each.details.element))):
            groups[self.element_of(place)].append(place)
        return groups

    @cached_property
    def states(self) -> list[ElementStates]:
        """There are none unless the scheme is AASHTO's. An element that only the engineer has rated is among them."""
        commission, found = self.commission, {folded(name) for name in self.elements}
        if not any(each.has_condition_states for each in (commission.scheme, *commission.other_schemes)):
            return []
        rated = [
            name for name, each in commission.job.elements.items() if name and each.states and folded(name) not in found
        ]
        states = (self._states(name, self.elements.get(name, [])) for name in (*self.elements, *rated))
        return [each for each in states if any(each.quantities + each.crack_lengths_mm)]

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {folded(name): name for each in reversed(self.places) if (name := each.details.element)}

    def _states(self, name: str, places: Sequence[Subject]) -> ElementStates:
        element = self.commission.job.element(places[0].details.element if places else name)
        quantities, lengths_mm = np.zeros(len(State)), np.zeros(5)
        for findings in (each.load()[0] for each in places):
            if findings.scheme.has_condition_states:
                quantities += quantities_by_state(findings, element.measure, element.axis)
                lengths_mm += band_lengths(findings.cracks, findings.scheme.limits)
        good, unrated, fair, poor = (
            as_one(quantities.tolist()) if element.measure == "each" else quantities.round(1)
        ).tolist()
        if element.total is not None:
            # Photos that were not joined may show one part twice, so what is good gives way first.
            good = min(good, max(0, element.total - unrated - fair - poor))
            unrated = max(0, element.total - good - fair - poor)
        return ElementStates(name, element, (good, fair, poor, 0, unrated), (*lengths_mm[:3], lengths_mm[3:].sum()))
