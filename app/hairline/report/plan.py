"""A plan of the places from which the photos were taken."""

from collections.abc import Mapping, Sequence

import numpy as np

from hairline.presentation.wording import round_down
from hairline.report.document import ALARM, CAUTION, INK, PALE, QUIET, Document
from hairline.report.subject import Subject, colour_of

_MOST_MM, _RIM_MM = 150, 14
_METRES_PER_DEGREE = 111_320
# A plan that is drawn closer than this would show only the error of GPS.
_LEAST_SPAN_M = 20
_ROOMY = 150  # with more photos than this, the marks get smaller
_NUMBERED = 20
_LABEL_MM = 4.5


def write_plan(document: Document, subjects: Sequence[Subject], numbers: Mapping[Subject, int]) -> None:
    """`subjects` has the worst first."""
    placed = [each for each in subjects if each.summary.place]
    if len(placed) < 2:
        return
    latitudes, longitudes = np.array([each.summary.place for each in placed]).T
    eastward = (longitudes - longitudes[0] + 180) % 360 - 180
    metres = np.column_stack([eastward * np.cos(np.radians(latitudes.mean())), -latitudes]) * _METRES_PER_DEGREE
    spans_m = np.maximum(np.ptp(metres, axis=0), _LEAST_SPAN_M)
    mm_per_m = ((np.array([document.epw, min(_MOST_MM, 50 + 3 * len(placed))]) - 2 * _RIM_MM) / spans_m).min()
    height_mm = spans_m[1] * mm_per_m + 2 * _RIM_MM
    document.heading("Where the photos were taken", room_mm=height_mm + 28)
    left, top, frame = document.x, document.y, np.array([document.epw, height_mm])
    points = (metres - (metres.min(axis=0) + metres.max(axis=0)) / 2) * mm_per_m + frame / 2 + (left, top)
    document.set_fill_color(PALE)
    document.rect(left, top, document.epw, height_mm, "F")
    for subject, (x, y) in reversed(list(zip(placed, points.tolist(), strict=True))):
        summary = subject.summary
        is_clear = summary.priority.status == "within" and not summary.shows_any
        radius_mm = 1.5 if summary.priority.status == "over" else 0.45 if is_clear else 0.9
        colour = QUIET if is_clear else colour_of(summary.priority)
        document.dot(
            x, y, radius_mm * max(0.3, min(1, _ROOMY / len(placed)) ** 0.5), colour, is_hollow=summary.mm_per_px is None
        )
    labelled: list[np.ndarray] = []
    for subject, point in zip(placed, points, strict=True):
        if (
            subject in numbers
            and len(labelled) < _NUMBERED
            and all(np.hypot(*(point - each)) > _LABEL_MM for each in labelled)
        ):
            document.words_at(point[0] + 1.6, point[1] - 2, str(numbers[subject]), 10)
            labelled.append(point)

    bar_m, bottom = round_down(40 / mm_per_m), top + height_mm - 4
    document.stroke((left + 5, bottom), (left + 5 + bar_m * mm_per_m, bottom), colour=INK, width_mm=0.5)
    document.words_at(left + 5, bottom - 2.5, f"{bar_m:,.0f} m", 30)
    x = left + document.epw - 6
    document.stroke(
        (x, top + 13), (x, top + 7), (x - 1.2, top + 9), (x + 1.2, top + 9), (x, top + 7), colour=INK, width_mm=0.3
    )
    document.words_at(x - 3, top + 4, "N", 6, "C")
    document.set_y(top + height_mm + 1)
    key = (
        ("Above a limit", 1.5, ALARM, False),
        ("Cannot be told", 0.9, CAUTION, False),
        ("Other cracks", 0.9, INK, False),
        ("No cracks", 0.45, QUIET, False),
        ("No scale", 0.9, INK, True),
    )
    x = left
    for words, radius_mm, colour, is_hollow in key:
        document.dot(x + 1.5, document.y + 2.4, radius_mm, colour, is_hollow=is_hollow)
        document.words_at(x + 4, document.y + 2.4, words, 45)
        x += 12 + document.get_string_width(words)
    document.ln(6)
    missing = f" {len(subjects) - len(placed)} of the photos hold no position." if len(placed) < len(subjects) else ""
    where = f"The plan lies round {latitudes.mean():.5f}, {(longitudes[0] + eastward.mean() + 180) % 360 - 180:.5f}."
    document.paragraph(
        f"Each mark is the camera's own GPS position, with its photo's number. {where}{missing}", 8, QUIET
    )
