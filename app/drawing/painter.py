"""Draws any view of a photo, its mask or its overlay, without touching the pixels outside it."""

from collections.abc import Mapping
from functools import cached_property

import cv2
import numpy as np

from app.arrays import Pixels
from app.corrections import Region
from app.drawing import marks
from app.drawing.overlay import Overlay
from app.drawing.view import View
from app.findings import Findings
from app.pyramid import Pyramid
from app.wording import Units

# The longest cracks; more numbers would hide the photo.
_NUMBERED = 30


class Painter:
    def __init__(self, photo: Pyramid, findings: Findings, units: Units) -> None:
        self._photo, self._findings, self._units = photo, findings, units

    def mask(self, view: View) -> Pixels:
        picture = cv2.cvtColor(view.on_mask(self._findings.inspection.mask), cv2.COLOR_GRAY2RGB)
        self._draw_suspected(picture, view)
        return picture

    def overlay(self, view: View) -> Pixels:
        picture = view.on(self._photo)
        self._overlay.draw(picture, view)
        self._draw_suspected(picture, view)
        for card in self._findings.inspection.cards:
            marks.lines(picture, [view.to_picture(card.outline[[0, 1, 2, 3, 0]])], marks.WHITE, view.density)
        self.dim_outside_region(picture, view)
        return picture

    def dim_outside_region(self, picture: Pixels, view: View) -> None:
        if any(isinstance(each, Region) for each in self._findings.inspection.corrections):
            corners = view.to_picture(self._findings.inspection.region[[0, 2]])
            (left, top), (right, bottom) = np.maximum(corners, 0).round().astype(int)
            kept = picture[top:bottom, left:right].copy()
            picture //= 2
            picture[top:bottom, left:right] = kept

    def label_overlay(self, picture: Pixels, view: View, letters: Mapping[int, str] | None = None) -> None:
        if widest := self._findings.widest:
            words = f"Widest {self._units.width(widest.size.max_width)}"
            marks.marker(picture, view, np.array(widest.size.widest_at), words)
        for finding in (self._findings.cracks + self._findings.suspected)[:_NUMBERED]:
            points = max(finding.crack.branches, key=lambda branch: len(branch.points)).points
            name = (letters or {}).get(finding.crack.id, str(finding.crack.id)) + "?" * finding.is_suspected
            marks.label(picture, view, view.to_picture(points[len(points) // 2]) + 6 * view.density, name)
        self._overlay.draw_legend(picture, view)
        self.add_scale_bar(picture, view)

    def add_scale_bar(self, picture: Pixels, view: View) -> None:
        marks.scale_bar(picture, view, self._findings.inspection, self._units)

    def _draw_suspected(self, picture: Pixels, view: View) -> None:
        branches = (branch for finding in self._findings.suspected for branch in finding.crack.branches)
        marks.dashed(picture, view, [view.to_picture(branch.points) for branch in branches], marks.SUSPECTED)

    @cached_property
    def _overlay(self) -> Overlay:
        return Overlay(self._findings, self._units)
