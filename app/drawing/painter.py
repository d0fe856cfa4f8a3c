"""Draws any view of a photo, its mask or its overlay, without touching the pixels outside it."""

from collections.abc import Callable, Mapping
from functools import cached_property

import cv2
import numpy as np

from app.arrays import Mask, Pixels
from app.corrections import Region
from app.drawing import marks
from app.drawing.overlay import Overlay
from app.drawing.view import View
from app.findings import Findings
from app.pyramid import halved
from app.wording import Units

BACKDROP = (36, 36, 36)
# The longest cracks; more numbers would hide the photo.
_NUMBERED = 30


class Pyramid:
    def __init__(self, picture: Pixels, halve: Callable[[Pixels], Pixels] = halved, halvings: int = 0) -> None:
        """A picture that was halved already serves only the views that need no more than it has."""
        self._levels = {halvings: picture}
        self._halve = halve

    def level(self, halvings: int) -> Pixels:
        if halvings not in self._levels:
            self._levels[halvings] = self._halve(self.level(halvings - 1))
        return self._levels[halvings]

    def show(self, view: View) -> Pixels:
        return view.of(self.level(view.halvings), BACKDROP)


class Painter:
    def __init__(self, photo: Pyramid, findings: Findings, units: Units) -> None:
        self._photo, self._findings, self._units = photo, findings, units
        self._mask = Pyramid(findings.inspection.mask, _halved_mask)

    def mask(self, view: View) -> Pixels:
        return cv2.cvtColor(self._mask.show(view), cv2.COLOR_GRAY2RGB)

    def overlay(self, view: View) -> Pixels:
        picture = self._photo.show(view)
        self._overlay.draw(picture, view)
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
        for finding in self._findings.cracks[:_NUMBERED]:
            points = max(finding.crack.branches, key=lambda branch: len(branch.points)).points
            name = letters[finding.crack.id] if letters else str(finding.crack.id)
            marks.label(picture, view, view.to_picture(points[len(points) // 2]) + 6 * view.density, name)
        self._overlay.draw_legend(picture, view)
        self.add_scale_bar(picture, view)

    def add_scale_bar(self, picture: Pixels, view: View) -> None:
        marks.scale_bar(picture, view, self._findings.inspection, self._units)

    @cached_property
    def _overlay(self) -> Overlay:
        return Overlay(self._findings, self._units)


def _halved_mask(mask: Mask) -> Mask:
    """A crack stays white however far out the view is."""
    return cv2.threshold(halved(mask), 0, 255, cv2.THRESH_BINARY)[1]
