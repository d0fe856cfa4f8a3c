"""Draws any view of a photo, its mask or its overlay, without touching the pixels outside it."""

from collections.abc import Mapping
from functools import cached_property

import cv2
import numpy as np

from hairline.core.arrays import Mask, Pixels, Points
from hairline.grading.findings import Findings
from hairline.inspection.corrections import Region
from hairline.measurement.defects import CRACK
from hairline.presentation.drawing import marks
from hairline.presentation.drawing.view import Backdrop, View
from hairline.presentation.wording import Units

_SHADES = 16
# Plasma rises evenly in lightness, so it reads without colour vision. Its darkest end is left out.
_LEVELS = np.linspace(50, 255, _SHADES).astype(np.uint8)
_COLOURS = cv2.applyColorMap(_LEVELS, cv2.COLORMAP_PLASMA).reshape(-1, 3)[:, ::-1]


# Numbers may hide this share of the picture.
_MOST_HIDDEN, _FEWEST_NUMBERED = 0.06, 16
_NAMED_AREAS = 20
_LABEL_PT = (32, 21)
_WIDEST_LABEL_PT = np.array([(-10, -10), (10, -28), (45, -28), (80, -28)])


class Overlay:
    """The counted cracks, coloured by width."""

    def __init__(self, findings: Findings, units: Units) -> None:
        self._units = units
        pieces = [
            np.column_stack([branch.points[:-1], branch.points[1:], branch.widths_px[1:], widths[1:]])
            for finding in findings.cracks
            for branch, widths in zip(finding.crack.branches, finding.size.widths, strict=True)
        ]
        table = np.concatenate([np.empty((0, 6)), *pieces])
        self._segments, self._widths_px = table[:, :4].reshape(-1, 2, 2), table[:, 4]
        # Each shade is a factor wider than the last, so that one wide crack leaves colours for the fine ones.
        self._low = findings.finest_width
        self._top = max(findings.widest.size.max_width if findings.widest else 0, 4 * self._low)
        self._shades = np.digitize(table[:, 5], np.geomspace(self._low, self._top, _SHADES + 1)[1:-1])

    def draw(self, picture: Pixels, view: View) -> None:
        if not len(self._segments):
            return
        segments = view.to_picture(self._segments)
        rim = 50 * view.zoom
        shown = ((segments[:, 0] > -rim) & (segments[:, 0] < np.add(view.size, rim))).all(axis=1)
        # Close up, the crack shows through its colour, so that the two can be compared. From afar, it shows beside it.
        opacity, thickest = (0.9, 8 * view.density) if view.zoom < 1.5 * view.density else (0.55, np.inf)
        painted = picture.copy()
        for shade in np.unique(self._shades[shown]):
            own = shown & (self._shades == shade)
            thickness = float(np.clip(np.median(self._widths_px[own]) * view.zoom, 2.5 * view.density, thickest))
            marks.lines(painted, segments[own], tuple(_COLOURS[shade].tolist()), thickness)
        cv2.addWeighted(painted, opacity, picture, 1 - opacity, 0, dst=picture)

    def draw_legend(self, picture: Pixels, view: View) -> None:
        if not len(self._segments):
            return
        top_words = self._units.width(self._top)
        corner = view.size - np.multiply((154, 44), view.density)
        marks.plate(picture, view, corner, (144, 34))
        for shade, colour in enumerate(_COLOURS.tolist()):
            box = corner + np.multiply([(8 + 8 * shade, 21), (16 + 8 * shade, 28)], view.density)
            (left, top), (right, bottom) = box.astype(int).tolist()
            cv2.rectangle(picture, (left, top), (right, bottom), colour, cv2.FILLED)
        for x, words in (
            (8, self._units.width(self._low).split()[0]),
            (136 - marks.text_width_pt(top_words), top_words),
        ):
            marks.text(picture, view, corner + np.multiply((x, 16), view.density), words)


class Painter:
    def __init__(self, photo: Backdrop, findings: Findings, units: Units) -> None:
        self._photo, self._findings, self._units = photo, findings, units

    def mask(self, view: View, mask: Mask) -> Pixels:
        picture = cv2.cvtColor(view.on_mask(mask), cv2.COLOR_GRAY2RGB)
        self._draw_areas(picture, view)
        self._draw_suspected(picture, view)
        return picture

    def overlay(self, view: View) -> Pixels:
        picture = view.on(self._photo)
        self._draw_areas(picture, view)
        self._overlay.draw(picture, view)
        self._draw_suspected(picture, view)
        for card in self._findings.result.cards:
            marks.lines(picture, [view.to_picture(card.outline[[0, 1, 2, 3, 0]])], marks.WHITE, view.density)
        self.dim_outside_region(picture, view)
        return picture

    def labelled(self, view: View, letters: Mapping[int, str] | None = None) -> Pixels:
        picture = self.overlay(view)
        self.label_overlay(picture, view, letters)
        return picture

    def dim_outside_region(self, picture: Pixels, view: View) -> None:
        if any(isinstance(each, Region) for each in self._findings.result.corrections):
            corners = view.to_picture(self._findings.result.region[[0, 2]])
            (left, top), (right, bottom) = np.maximum(corners, 0).round().astype(int)
            kept = picture[top:bottom, left:right].copy()
            picture //= 2
            picture[top:bottom, left:right] = kept

    def label_overlay(self, picture: Pixels, view: View, letters: Mapping[int, str] | None = None) -> None:
        taken = np.empty((0, 2))
        if widest := self._findings.widest:
            taken = view.to_picture(np.array(widest.size.widest_at)) + view.density * _WIDEST_LABEL_PT
            words = f"Widest {self._units.width(widest.size.max_width)}"
            marks.marker(picture, view, np.array(widest.size.widest_at), words)
        self._number(picture, view, letters or {}, taken)
        self._name_areas(picture, view)
        self._overlay.draw_legend(picture, view)
        self.add_scale_bar(picture, view)

    def _number(self, picture: Pixels, view: View, letters: Mapping[int, str], taken: Points) -> None:
        """The longest cracks in view, each where its label lies on no other. `taken` has the others' corners."""
        size = np.multiply(_LABEL_PT, view.density)
        for finding in self._findings.cracks + self._findings.suspected:
            points = view.to_picture(max(finding.crack.branches, key=lambda branch: len(branch.points)).points)
            points = points[((points > 0) & (points < view.size - size)).all(axis=1)] + 4 * view.density
            corners = (points[int(share * len(points))] for share in (0.5, 0.25, 0.75, 0) if len(points))
            if (
                corner := next((each for each in corners if (np.abs(taken - each) > size).any(axis=1).all()), None)
            ) is not None:
                name = letters.get(finding.crack.id, str(finding.crack.id)) + "?" * finding.is_suspected
                marks.label(picture, view, corner, name)
                if len(taken := np.vstack([taken, corner])) >= max(
                    _FEWEST_NUMBERED, np.prod(view.size / size) * _MOST_HIDDEN
                ):
                    return

    def _name_areas(self, picture: Pixels, view: View) -> None:
        for area in self._findings.result.areas[:_NAMED_AREAS]:
            points = view.to_picture(area.outlines[0][:, 0])
            words = f"{area.kind.noun.capitalize()} {area.id}{'?' * area.is_suspected}"
            room = view.size - np.multiply((marks.text_width_pt(words) + 10, 20), view.density)
            if len(shown := points[((points > -2) & (points < np.add(view.size, 2))).all(axis=1)]):
                marks.label(picture, view, np.clip(shown[shown[:, 1].argmin()], 0, np.maximum(room, 0)), words)

    def add_scale_bar(self, picture: Pixels, view: View) -> None:
        marks.scale_bar(picture, view, self._findings.result, self._units)

    def _draw_areas(self, picture: Pixels, view: View) -> None:
        for area in self._findings.result.areas:
            marks.area_outline(picture, view, area)

    def _draw_suspected(self, picture: Pixels, view: View) -> None:
        branches = (branch for finding in self._findings.suspected for branch in finding.crack.branches)
        marks.dashed(picture, view, [view.to_picture(branch.points) for branch in branches], CRACK.colour)

    @cached_property
    def _overlay(self) -> Overlay:
        return Overlay(self._findings, self._units)
