"""The scale card: where its markers lie, and how it is found in a photo."""

from dataclasses import dataclass

import cv2
import numpy as np

from hairline.core.arrays import Floats, Pixels, Points
from hairline.geometry.homography import mapped, normalised_at
from hairline.imaging.photo import Photo
from hairline.imaging.resampling import sample
from hairline.measurement.scale import Scale

# Cards are kept for years, so this layout must never change under the same marker ids.
CARD_MM = (85.6, 53.98)
RULER_MM = 70
MARKER_MM = 16.0
# Each marker's upper left corner, by its id.
MARKERS = {200 + 4 * row + column: (3.0 + 21.2 * column, 3.0 + 32.0 * row) for row in range(2) for column in range(4)}
DICTIONARY = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_250)


_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
_FEWEST_MARKERS = 3
_SEARCHED_PX = 1600
# A printer's scaling; and a card that lies a degree off the wall, for each photo diagonal of distance.
_PRINT_UNCERTAINTY = 0.01
_TILT_UNCERTAINTY = 0.03


@dataclass(frozen=True, eq=False)
class Card:
    scale: Scale
    outline: Points  # with a rim for a rough cut and the card's own shadow
    area_px: float


def find_cards(photo: Photo) -> tuple[Card, ...]:
    """Every card in the photo, the largest first."""
    on_card, in_photo = _marker_corners(photo.grey)
    cards = []
    while len(on_card) >= _FEWEST_MARKERS:
        tolerance_px = 0.1 * np.median(np.hypot(*(in_photo[:, 0] - in_photo[:, 1]).T)) + 2
        to_photo, fits = cv2.findHomography(on_card.reshape(-1, 2), in_photo.reshape(-1, 2), cv2.RANSAC, tolerance_px)
        whole = fits.reshape(-1, 4).sum(axis=1) >= 3
        if whole.sum() < _FEWEST_MARKERS:
            break
        cards.append(_card(photo.grey, to_photo, on_card[whole]))
        on_card, in_photo = on_card[~whole], in_photo[~whole]
    return tuple(sorted(cards, key=lambda card: -card.area_px))


def _marker_corners(grey: Pixels) -> tuple[Points, Points]:
    """Four corners for each of our markers, in millimetres on the card and in pixels."""
    shrink = max(1, round(np.sqrt(grey.size) / _SEARCHED_PX))
    small = cv2.resize(grey, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA)
    settings = cv2.aruco.DetectorParameters()
    settings.adaptiveThreshWinSizeMin = settings.adaptiveThreshWinSizeMax = 23
    # Print is far darker than its paper, and the grain of asphalt would give a million outlines.
    settings.adaptiveThreshConstant = 14
    settings.minMarkerPerimeterRate = 48 / max(small.shape)
    corners, ids, _ = cv2.aruco.ArucoDetector(DICTIONARY, settings).detectMarkers(small)
    ours = [
        (each, key)
        for each, key in zip(corners, np.ravel(() if ids is None else ids).astype(int), strict=False)
        if key in MARKERS
    ]
    return (
        np.array([MARKERS[key] + _SQUARE * MARKER_MM for _, key in ours]),
        np.array([(each.reshape(4, 2) + 0.5) * shrink - 0.5 for each, _ in ours]),
    )


def _card(grey: Pixels, to_photo: Floats, on_card: Points) -> Card:
    for _ in range(4):
        # Markers that were too small to be found by themselves can be recognised once their place is known.
        legible = [place + _SQUARE * MARKER_MM for key, place in MARKERS.items() if _shows(grey, to_photo, key)]
        on_card = np.array(legible) if len(legible) > len(on_card) else on_card
        wanted = on_card.reshape(-1, 2)
        corners = np.concatenate([_refined(grey, to_photo, marker) for marker in on_card])
        to_photo = cv2.findHomography(wanted, corners)[0]
    residual_px = np.sqrt(np.mean((mapped(to_photo, wanted) - corners) ** 2))
    area_px = cv2.contourArea(mapped(to_photo, _SQUARE * CARD_MM).astype(np.float32))
    x, y = mapped(to_photo, np.array([CARD_MM]) / 2)[0]
    # An error in the card's perspective grows with distance, and falls with the card's area.
    per_px = _TILT_UNCERTAINTY / np.hypot(*grey.shape) + 120 * max(residual_px, 0.03) / area_px / len(on_card) ** 0.5
    scale = Scale("card", np.linalg.inv(to_photo), _PRINT_UNCERTAINTY, (float(x), float(y)), float(per_px))
    return Card(scale, mapped(to_photo, _SQUARE * np.add(CARD_MM, 6) - 3), area_px)


def _shows(grey: Pixels, to_photo: Floats, marker: int) -> bool:
    cells = (np.argwhere(np.ones((8, 8)))[:, ::-1] - 0.5) * MARKER_MM / 6 + MARKERS[marker]
    x, y = mapped(to_photo, cells).T
    pattern = np.pad(DICTIONARY.generateImageMarker(marker, 6), 1, constant_values=255).reshape(1, -1)
    return bool(cv2.matchTemplate(sample(grey, x[None], y[None]), pattern, cv2.TM_CCOEFF_NORMED) > 0.85)


def _refined(grey: Pixels, to_photo: Floats, corners_mm: Points) -> Points:
    """A marker's corners in pixels, from straight lines fitted to its four edges."""
    along, across = np.linspace(0.12, 0.88, 32), np.linspace(-1.3, 1.3, 33)
    lines = []
    for start, end in zip(corners_mm, np.roll(corners_mm, -1, axis=0), strict=True):
        heading = (end - start) / MARKER_MM
        outward = np.array([heading[1], -heading[0]])
        on_edge = start + np.outer(along, end - start)
        grid = mapped(to_photo, on_edge[:, None] + np.outer(across, outward)).reshape(len(along), -1, 2)
        profiles = sample(grey, grid[..., 0], grid[..., 1]).astype(float)
        rise = np.maximum(np.diff(profiles, axis=1), 0) ** 2 + 1e-9
        shifts = rise @ (across[1:] + across[:-1]) / 2 / rise.sum(axis=1)
        dx, dy, x, y = cv2.fitLine(
            mapped(to_photo, on_edge + np.outer(shifts, outward)), cv2.DIST_HUBER, 0, 0.01, 0.01
        ).ravel()
        lines.append(np.array([dy, -dx, y * dx - x * dy], float))
    crossings = np.cross(np.roll(lines, 1, axis=0), lines)
    in_photo = crossings[:, :2] / crossings[:, 2:]
    corners = mapped(normalised_at(np.linalg.inv(to_photo), in_photo[0]), in_photo)
    # Blur and spreading ink grow or shrink a marker about its middle; that is no change of scale.
    middle = corners.mean(axis=0)
    growth = np.linalg.norm(corners - middle) / np.linalg.norm(corners_mm - corners_mm.mean(axis=0))
    return mapped(to_photo, middle + (corners - middle) / growth)
