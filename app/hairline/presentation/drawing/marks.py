"""Labels, markers, the scale bar and the magnifier. Sizes are in points of the view's density."""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from threading import Lock

import cv2
import numpy as np

from hairline.core.arrays import Colour, Pixels, Points
from hairline.core.folders import CJK_FONT, FONTS
from hairline.geometry.polyline import evenly_spaced, step_lengths
from hairline.inspection.result import Result
from hairline.measurement.defects import Area
from hairline.presentation.drawing.view import View
from hairline.presentation.wording import Units

WHITE = (255, 255, 255)
INK = (16, 20, 24)
SELECTED = (0, 229, 255)

# A face holds its present size, so two threads that write at once would garble each other's letters.
_FONT_TURN, _face = Lock(), cache(cv2.FontFace)
_WEIGHT = 400  # without one, OpenCV keeps whichever was used last
_TEXT_PT = 13
_DASH_PT = 6
_ARROWHEAD_PT = 6
_SUBPIXEL_BITS = 3
_LARGEST_LEGEND = 0.2  # of the picture
_FIRST_CJK = "\u2e80"


def lines(picture: Pixels, runs: Sequence[Points] | Points, colour: Colour, thickness_px: float) -> None:
    fixed = [np.rint(run * 2**_SUBPIXEL_BITS).astype(np.int32) for run in runs]
    cv2.polylines(picture, fixed, False, colour, max(1, round(thickness_px)), cv2.LINE_AA, _SUBPIXEL_BITS)


def arrow(picture: Pixels, view: View, foot: Points, vector_pt: Points, colour: Colour) -> None:
    """From a point of the picture. One that is too short to show its direction is left out."""
    if (length_pt := float(np.linalg.norm(vector_pt))) < _ARROWHEAD_PT:
        return
    tip, back = foot + vector_pt * view.density, -vector_pt / length_pt * _ARROWHEAD_PT * view.density
    aside = 0.6 * np.array([-back[1], back[0]])
    strokes = [np.array([foot, tip]), tip + np.array([back + aside, (0, 0), back - aside])]
    lines(picture, strokes, INK, 4 * view.density)
    lines(picture, strokes, colour, 2 * view.density)


def dashed(picture: Pixels, view: View, runs: Sequence[Points], colour: Colour) -> None:
    """Lines in the picture's pixels. Each dash has a dark rim, so that it shows on any surface."""
    dashes = []
    for run in runs:
        if (run.max(axis=0) > 0).all() and (run.min(axis=0) < view.size).all():
            points = evenly_spaced(run, _DASH_PT / 2 * view.density)
            dashes += [points[start : start + 3] for start in range(0, len(points) - 1, 4)]
    for shade, thickness_pt in ((INK, 3.5), (colour, 1.8)):
        lines(picture, dashes, shade, thickness_pt * view.density)


def area_outline(picture: Pixels, view: View, area: Area) -> None:
    rings = [view.to_picture(np.concatenate([outline[:, 0], outline[0]])) for outline in area.outlines]
    if area.is_suspected:
        dashed(picture, view, rings, area.kind.colour)
    else:
        lines(picture, rings, area.kind.colour, 2.5 * view.density)


def band_outlines(view: View, runs: Sequence[Points], width_px: float) -> list[Points]:
    """Round lines of the photo that are this wide, at a little distance, so that they stay in sight."""
    band = np.zeros(view.size[::-1], np.uint8)
    lines(band, [view.to_picture(run) for run in runs], WHITE, (width_px + 6) * view.zoom + 12 * view.density)
    solid = cv2.threshold(band, 127, 255, cv2.THRESH_BINARY)[1]
    outlines = cv2.findContours(solid, cv2.RETR_LIST, cv2.CHAIN_APPROX_TC89_L1)[0]
    return [np.concatenate([outline[:, 0], outline[0]]) for outline in outlines]


def plate(picture: Pixels, view: View, corner: Points, size_pt: tuple[float, float]) -> Points:
    """Darkens a rectangle, so that white on it can be read over any surface. Gives its first and last corner."""
    (left, top), (right, bottom) = box = np.maximum([corner, corner + np.multiply(size_pt, view.density)], 0).astype(
        int
    )
    picture[top:bottom, left:right] //= 4
    return box


def _font_for(words: str) -> cv2.FontFace:
    """A kind of the user's own may have letters that OpenCV's lacks."""
    last = max(filter(str.isalpha, words), default="")
    return _face("sans" if last.isascii() else str(CJK_FONT if last >= _FIRST_CJK else FONTS / "DejaVuSans.ttf"))


@lru_cache(maxsize=1024)
def text_width_pt(words: str) -> float:
    with _FONT_TURN:
        return cv2.getTextSize((0, 0), words, (0, 0), _font_for(words), 4 * _TEXT_PT, _WEIGHT)[2] / 4


def text(picture: Pixels, view: View, start: Points, words: str, colour: Colour = WHITE) -> None:
    """`start` is the left end of the baseline."""
    with _FONT_TURN:
        cv2.putText(
            picture,
            words,
            (int(start[0]), int(start[1])),
            colour,
            _font_for(words),
            round(_TEXT_PT * view.density),
            _WEIGHT,
        )


def label_size_pt(words: str) -> tuple[float, float]:
    return text_width_pt(words) + 10, 20


def label(picture: Pixels, view: View, corner: Points, words: str, colour: Colour = WHITE) -> None:
    plate(picture, view, corner, label_size_pt(words))
    text(picture, view, corner + np.multiply((5, 15), view.density), words, colour)


def marker(picture: Pixels, view: View, point: Points, words: str, colour: Colour = WHITE) -> None:
    """A ring round a point of the photo, and words beside it."""
    at = view.to_picture(point)
    if (at < 0).any() or (at > view.size).any():
        return
    for shade, thickness in ((INK, 3.5), (colour, 1.5)):
        cv2.circle(
            picture,
            at.round().astype(int).tolist(),
            round(9 * view.density),
            shade,
            round(thickness * view.density),
            cv2.LINE_AA,
        )
    if words:
        room = view.size - np.multiply(label_size_pt(words), view.density)
        corner = np.clip(
            at + np.multiply((10, -28 if at[1] > 30 * view.density else 10), view.density), 0, np.maximum(room, 0)
        )
        label(picture, view, corner, words, colour)


def legend(
    picture: Pixels, view: View, colours: Mapping[str, Colour], spared: Points, *, has_title: bool = False
) -> Points:
    """In the corner where it hides the fewest of the photo's points `spared` and their labels, if there is room.

    A title has the upper left. Gives the corners of what it covers.
    """
    size = (max(map(text_width_pt, colours), default=0) + 40, 18 * len(colours) + 8)
    if not colours or np.prod(size) * view.density**2 > _LARGEST_LEGEND * np.prod(view.size):
        return np.zeros((2, 2))
    lower = view.size - np.add(size, 10) * view.density
    at = np.concatenate([view.to_picture(spared) + np.multiply((label_pt, 0), view.density) for label_pt in (0, 80)])
    corners = lower, np.array([lower[0], 10 * view.density]), *[np.full(2, 10 * view.density)] * (not has_title)
    corner = min(
        corners, key=lambda each: ((at > each) & (at < each + np.multiply(size, view.density))).all(axis=1).sum()
    )
    box = plate(picture, view, corner, size)
    for row, (words, colour) in enumerate(colours.items()):
        start = corner + np.multiply((8, 13 + 18 * row), view.density)
        lines(picture, [start + np.multiply([(0, 0), (16, 0)], view.density)], colour, 3 * view.density)
        text(picture, view, start + np.multiply((24, 5), view.density), words)
    return box


def scale_bar(picture: Pixels, view: View, result: Result, units: Units) -> Points:
    """At the lower left, true along the bar itself where the photo is tilted. Gives the corners of what it covers."""
    start = np.array([18 * view.density, view.size[1] - 18 * view.density])
    longest = min(120 * view.density, view.size[0] / 4)
    ends = view.to_photo(np.array([start, np.add(start, (longest, 0))]))
    photo, scale = result.photo, result.scale
    # Where the bar lies beside the photo, the nearest part of the photo counts.
    ends += np.clip(ends[0], 0, (photo.width_px, photo.height_px)) - ends[0]
    spanned = float(step_lengths(scale.place(ends) if scale else ends)[0])
    size, words = units.round_length(spanned)
    length = longest * size / spanned
    box = plate(
        picture,
        view,
        start - np.multiply((8, 26), view.density),
        (max(length / view.density, text_width_pt(words)) + 16, 34),
    )
    tick = 5 * view.density
    lines(picture, [np.add(start, [(0, -tick), (0, 0), (length, 0), (length, -tick)])], WHITE, 1.5 * view.density)
    text(picture, view, start - (0, 9 * view.density), words)
    return box


def magnifier(picture: Pixels, view: View, pixels: Pixels, point: Points) -> None:
    """Shows what lies under a finger, above it or, at the top of the picture, to its side."""
    side = min(round(128 * view.density), *view.size)
    close = View((side, side), (point[0], point[1]), max(4 * view.zoom, 2 * view.density), view.density)
    glass = close.of(pixels, INK)
    middle, gap = (side - 1) / 2, 4 * view.density
    arms = np.array([[(0, gap), (0, middle)], [(0, -gap), (0, -middle)]])
    for shade, thickness in ((INK, 3), (SELECTED, 1)):
        lines(glass, np.concatenate([arms, arms[..., ::-1]]) + middle, shade, thickness * view.density)
    cv2.rectangle(glass, (0, 0), (side - 1, side - 1), WHITE, round(3 * view.density))
    at = view.to_picture(point)
    offset = (-0.5, -1.3) if at[1] > 1.3 * side else (-1.4, -0.5) if at[0] > view.size[0] / 2 else (0.4, -0.5)
    left, top = np.clip(at + np.multiply(offset, side), 0, np.subtract(view.size, side)).astype(int)
    picture[top : top + side, left : left + side] = glass
