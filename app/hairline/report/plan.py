"""A plan of the places from which the photos were taken."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from hairline.core.arrays import Points
from hairline.core.typed import MM_PER_UNIT
from hairline.presentation.wording import Unit, long_unit, round_down
from hairline.report.content import (
    ALARM,
    CAUTION,
    INK,
    NOTE,
    QUIET,
    WIDTH_MM,
    Block,
    Dot,
    Drawing,
    Heading,
    Label,
    Paragraph,
    Stroke,
)
from hairline.report.subject import Subject, colour_of

_MOST_MM, _RIM_MM, _KEY_MM = 120, 14, 7
_METRES_PER_DEGREE = 111_320
# A plan that is drawn closer than this would show only the error of GPS.
_LEAST_SPAN_M = 20
_ROOMY = 150  # with more photos than this, the marks get smaller
_NUMBERED = 20
_LABEL_MM = 4.5
_KEY = (
    ("Above a limit", 1.5, ALARM, False),
    ("Cannot be told", 0.9, CAUTION, False),
    ("Other cracks", 0.9, INK, False),
    ("No cracks", 0.45, QUIET, False),
    ("No scale", 0.9, INK, True),
)


def plan(subjects: Sequence[Subject], numbers: Mapping[Subject, int], unit: Unit) -> Iterator[Block]:
    """`subjects` has the worst first."""
    placed = [each for each in subjects if each.summary.place]
    if len(placed) < 2:
        return
    latitudes, longitudes = np.array([each.summary.place for each in placed]).T
    eastward = (longitudes - longitudes[0] + 180) % 360 - 180
    metres = np.column_stack([eastward * np.cos(np.radians(latitudes.mean())), -latitudes]) * _METRES_PER_DEGREE
    spans_m = np.maximum(np.ptp(metres, axis=0), _LEAST_SPAN_M)
    mm_per_m = ((np.array([WIDTH_MM, min(_MOST_MM, 50 + 3 * len(placed))]) - 2 * _RIM_MM) / spans_m).min()
    height_mm = spans_m[1] * mm_per_m + 2 * _RIM_MM
    points = (metres - (metres.min(axis=0) + metres.max(axis=0)) / 2) * mm_per_m + (WIDTH_MM / 2, height_mm / 2)
    title, marks = (
        "Where the photos were taken",
        [*_frame(height_mm, mm_per_m, unit), *_places(placed, points, numbers)],
    )
    yield from (Heading(title), Drawing(height_mm + _KEY_MM, title, marks))
    missing = f" {len(subjects) - len(placed)} of the photos hold no position." if len(placed) < len(subjects) else ""
    where = f"The plan lies round {latitudes.mean():.5f}, {(longitudes[0] + eastward.mean() + 180) % 360 - 180:.5f}."
    yield Paragraph(f"Each mark is the camera's own GPS position, with its photo's number. {where}{missing}", NOTE)


def _places(placed: Sequence[Subject], points: Points, numbers: Mapping[Subject, int]) -> Iterator[Dot | Label]:
    crowding = max(0.3, min(1, _ROOMY / len(placed)) ** 0.5)
    for subject, (x, y) in reversed(list(zip(placed, points.tolist(), strict=True))):
        summary = subject.summary
        is_clear = summary.priority.status == "within" and not summary.shows_any
        radius_mm = 1.5 if summary.priority.status == "over" else 0.45 if is_clear else 0.9
        yield Dot(
            (x, y), radius_mm * crowding, QUIET if is_clear else colour_of(summary.priority), summary.mm_per_px is None
        )
    labelled: list[Points] = []
    for subject, point in zip(placed, points, strict=True):
        if (
            subject in numbers
            and len(labelled) < _NUMBERED
            and all(np.hypot(*(point - each)) > _LABEL_MM for each in labelled)
        ):
            yield Label((point[0] + 1.6, point[1] - 2), str(numbers[subject]))
            labelled.append(point)


def _frame(height_mm: float, mm_per_m: float, unit: Unit) -> Iterator[Stroke | Dot | Label]:
    """With the scale bar, the north arrow and the key."""
    left, right, far_unit = 0.2, WIDTH_MM - 0.2, long_unit(unit)
    yield Stroke([(left, 0.2), (right, 0.2), (right, height_mm), (left, height_mm), (left, 0.2)])
    mm_per_unit = mm_per_m * MM_PER_UNIT[far_unit] / 1000
    bar, bottom, x = round_down(40 / mm_per_unit), height_mm - 4, WIDTH_MM - 6
    yield Stroke([(5, bottom), (5 + bar * mm_per_unit, bottom)], INK, 0.5)
    yield Label((5, bottom - 2.5), f"{bar:,.0f} {far_unit}")
    yield Stroke([(x, 13), (x, 7), (x - 1.2, 9), (x + 1.2, 9), (x, 7)], INK, 0.3)
    yield Label((x, 4), "N", "C")
    for index, (words, radius_mm, colour, is_hollow) in enumerate(_KEY):
        yield Dot((2 + 30 * index, height_mm + _KEY_MM / 2), radius_mm, colour, is_hollow)
        yield Label((4.5 + 30 * index, height_mm + _KEY_MM / 2), words)
