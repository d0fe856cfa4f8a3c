"""The report's tables of quantities, of the estimate and of condition states."""

from collections.abc import Iterator, Sequence

from hairline.core.text import counted
from hairline.presentation.wording import Units, feet_and_inches
from hairline.report.content import (
    CELL,
    NOTE,
    QUIET,
    SMALL,
    SMALL_CELL,
    SUBSECTION,
    Block,
    Column,
    Heading,
    Paragraph,
    Row,
    Table,
)
from hairline.report.subject import Subject
from hairline.report.takeoff import ALL, AREA_DECIMALS, LENGTH_DECIMALS, ElementStates, Item, Takeoff, rounded

MEASURES = {"ft2": "ft²", "ft": "ft", "each": "each"}
STATE_TITLES = ("1 Good", "2 Fair", "3 Poor", "4 Severe", "Not rated")
_LISTED = 40
_NONE = "\N{EN DASH}"
_STATE_RULES = (
    "By the AASHTO Manual for Bridge Element Inspection: cracking by its width and by the spacing of map cracking "
    "(defects 1110 and 1130), spalls by size and depth (1080), exposed rebar (1090) and efflorescence (1120). A foot "
    "takes the worst state in it. Not rated is what no photo shows well enough, or what has a defect that is in doubt "
    "or that these rules do not cover. Only the engineer assigns state 4."
)


def _figure(value: float, decimals: int) -> str:
    """What is there is never written as nothing."""
    return (
        _NONE
        if not value
        else f"{shown:,.{decimals}f}"
        if (shown := rounded(value, decimals))
        else f"<{10**-decimals:g}"
    )


def _money(amount: float | None) -> str:
    return "" if amount is None else f"{amount:,.2f}"


def _shown(takeoff: Takeoff) -> list[Item]:
    """Every band, and whatever else there is any of."""
    return [each for each in takeoff.items if each.exact or each.column < len(takeoff.looks) - 2]


def item_name(takeoff: Takeoff, item: Item) -> str:
    words = item.look.words
    if item.column >= len(takeoff.looks):
        return words
    return f"Cracks{':' * (item.column >= len(takeoff.looks) - 2)} {words[0].lower()}{words[1:]}"


def bill(takeoff: Takeoff) -> Iterator[Block]:
    """The whole job's quantities, with the repairs and the estimate if there are any."""
    if not any(each.exact for each in takeoff.items):
        return
    items, currency = _shown(takeoff), takeoff.commission.job.currency
    has_repairs, is_priced = any(each.repair for each in items), takeoff.estimate is not None
    money = f", {currency}" if currency else ""
    columns = {
        Column("Defect", 32): [item_name(takeoff, each) for each in items],
        Column("Grade", 20): [each.look.grade or "" for each in items],
        Column("Quantity", 13, "R"): [
            f"{_figure(each.exact, each.decimals)} {each.unit}" if each.exact else "None" for each in items
        ],
        Column("Repair", 27): [each.repair for each in items] * has_repairs,
        Column(f"Rate{money}", 13, "R"): [_money(each.rate) for each in items] * is_priced,
        Column(f"Cost{money}", 15, "R"): [_money(each.cost) for each in items] * is_priced,
    }
    columns = {column: cells for column, cells in columns.items() if any(cells)}
    rows = [
        Row(cells, swatch=item.look.colour)
        for item, cells in zip(items, zip(*columns.values(), strict=True), strict=True)
    ]
    if is_priced:
        total = "Estimate, of the priced lines only" if _has_unpriced(takeoff) else "Estimate"
        rows.append(Row([total, *[""] * (len(columns) - 2), _money(takeoff.estimate)], is_total=True))
    yield Table(list(columns), rows)
    yield Paragraph(" ".join(bill_notes(takeoff)), NOTE)


def _has_unpriced(takeoff: Takeoff) -> bool:
    return any(each.exact and each.rate is None for each in takeoff.items)


def bill_notes(takeoff: Takeoff) -> list[str]:
    """What the quantities are, and what they leave out."""
    notes = ["Each stretch of a crack is counted by its own width, and is drawn in that band's colour."]
    if takeoff.estimate is not None and _has_unpriced(takeoff):
        notes.append("A line without a rate is not in the estimate.")
    if unscaled := sum(not each.summary.mm_per_px and each.summary.shows_any for each in takeoff.places):
        notes.append(f"The defects of {counted(unscaled, 'picture')} with no scale are left out.")
    if any(each.summary.suspected or each.summary.suspected_areas for each in takeoff.places):
        notes.append("Suspected defects are left out.")
    if not all(each.is_in_quantities for each in takeoff.places):
        notes.append("A known crack is counted only as far as the latest photo shows it.")
    if mesh_mm2 := sum(each.summary.mesh_area for each in takeoff.scaled):
        notes.append(
            f"Map cracking covers {Units(takeoff.commission.unit).area(mesh_mm2)}; its cracks are in the lengths."
        )
    return notes


def breakdown(takeoff: Takeoff) -> Iterator[Block]:
    """Where there is more than one element or place."""
    places = [each for each in takeoff.scaled if each.summary.cracks or each.summary.areas]
    if not places or (len(places) == 1 and ALL in takeoff.elements):
        return
    yield Heading("Quantities")
    areas = f", and areas in {takeoff.unit}²" * bool(takeoff.kinds)
    long, fine = ("feet", "inches") if takeoff.commission.unit == "in" else ("metres", "millimetres")
    rounding = "Totals are added up before they are rounded."
    yield Paragraph(f"Lengths of crack in {long}, by width in {fine}{areas}. {rounding}", SMALL, stays_with_next=True)
    if ALL not in takeoff.elements:
        yield Heading("By element", SUBSECTION)
        yield _by(takeoff, "Element", [(name, own, None) for name, own in takeoff.elements.items()])
    yield Heading("By surface and photo", SUBSECTION)
    groups: list[tuple[str, Sequence[Subject], object]] = [(each.title, [each], each) for each in places[:_LISTED]]
    rest = [(f"{len(places) - _LISTED} others, each on its own page", places[_LISTED:], None)] * (len(places) > _LISTED)
    yield _by(takeoff, "Surface or photo", [*groups, *rest])


def _by(takeoff: Takeoff, title: str, groups: Sequence[tuple[str, Sequence[Subject], object]]) -> Table:
    bands = len(takeoff.looks) - 2
    has_unplaced = any(each.exact for each in takeoff.items[bands : bands + 2])

    def cells(places: Sequence[Subject]) -> list[str]:
        quantities = takeoff.quantities(places)
        lengths, areas = quantities[: bands + 2], zip(takeoff.kinds, quantities[bands + 2 :], strict=True)
        figures = [*lengths[:bands], *[lengths[bands:].sum()] * has_unplaced, lengths.sum()]
        named = "\n".join(f"{kind.title} {_figure(area, AREA_DECIMALS)}" for kind, area in areas if area)
        return [*(_figure(each, LENGTH_DECIMALS) for each in figures), *[named] * bool(takeoff.kinds)]

    titles = [
        *(look.words.rpartition(" ")[0] for look in takeoff.looks[:bands]),
        *["Not placed"] * has_unplaced,
        "All cracks",
    ]
    columns = [
        Column(title, 2.4),
        *(Column(each, 1.15, "R") for each in titles),
        *[Column("Areas", 1.7, "R")] * bool(takeoff.kinds),
    ]
    rows = [Row([name, *cells(places)], link=link) for name, places, link in groups]
    total = [Row(["The whole job", *cells(takeoff.scaled)], is_total=True)] * (len(rows) > 1)
    return Table(columns, rows + total, CELL if len(columns) < 10 else SMALL_CELL)


def condition_states(takeoff: Takeoff) -> Iterator[Block]:
    if not (states := takeoff.states):
        return
    yield Heading("Condition states")
    columns = [Column("Element", 3), Column("Unit", 0.7), *(Column(each, 1, "R") for each in ("Total", *STATE_TITLES))]
    yield Table(columns, [row for each in states for row in _state_rows(each)])
    for words in filter(None, dict.fromkeys(map(state_note, states))):
        yield Paragraph(f"{', '.join(each.name for each in states if state_note(each) == words)}: {words}", SMALL)
    yield Paragraph(_STATE_RULES, NOTE)
    columns = [Column("Length of crack", 3), *(Column(each, 1.4, "R") for each in (*STATE_TITLES[:3], "Not placed"))]
    lengths = [(each.name, each.crack_lengths_mm) for each in states if any(each.crack_lengths_mm)]
    yield Table(
        columns, [Row([name, *(feet_and_inches(each) if each else _NONE for each in own)]) for name, own in lengths]
    )


def state_note(states: ElementStates) -> str:
    element = states.element
    if element.states:
        return f"The engineer has overruled the measured quantities. {element.reason}".strip()
    if element.total is not None and round(sum(states.measured) - element.total, 6) > 0:
        return f"The photos show more than its total of {element.total:g}, so some may show the same part."
    is_of_photos = element.total is None and element.measure != "each"
    return "The total is only what the photos show, with a whole foot for each one that has a defect." * is_of_photos


def poor_words(takeoff: Takeoff) -> list[str]:
    """A photo's grade is of its cracks alone, and a spall can put its element in a worse state."""
    poor = [
        f"{each.name}, {quantity:,.10g} {MEASURES[each.element.measure]}"
        + " as the engineer rates it" * bool(each.element.states)
        for each in takeoff.states
        if (quantity := sum(each.quantities[2:4]))
    ]
    return [f"In condition state 3 or 4, for any defect: {'; '.join(poor)}."] * bool(poor)


def _state_rows(states: ElementStates) -> Iterator[Row]:
    def cells(quantities: Sequence[float]) -> list[str]:
        return [MEASURES[states.element.measure], *(f"{each:,.10g}" for each in (sum(quantities), *quantities))]

    yield Row([states.name, *cells(states.quantities)])
    if states.element.states:
        yield Row(["    as measured", *cells(states.measured)], QUIET)
