"""Draws any view of a photo, its mask or its overlay, without touching the pixels outside it."""

from collections.abc import Mapping
from functools import cached_property

import cv2
import numpy as np

from hairline.core.arrays import Mask, Pixels, Points
from hairline.core.text import capitalised
from hairline.grading.findings import Findings
from hairline.grading.quantities import band_at_each_point
from hairline.inspection.corrections import Region
from hairline.measurement.defects import CRACK
from hairline.presentation.bands import band_looks
from hairline.presentation.drawing import marks
from hairline.presentation.drawing.labels import Labels
from hairline.presentation.drawing.view import Backdrop, View
from hairline.presentation.wording import Units, crack_name, widest_label

_NAMED_AREAS = 20
_THICKNESSES = 16


class Overlay:
    """The counted cracks, each stretch in the colour of its band of width."""

    def __init__(self, findings: Findings, units: Units) -> None:
        self._looks, cracks = band_looks(findings.scheme, units), findings.cracks
        branches = [branch for finding in cracks for branch in finding.crack.branches]
        points = np.concatenate([np.empty((0, 2)), *(branch.points for branch in branches)])
        # A segment runs from each point but a branch's last.
        starts = np.delete(np.arange(len(points)), np.cumsum([len(each.points) for each in branches], dtype=int) - 1)
        bands = (band_at_each_point(finding, findings.scheme.bands) for finding in cracks)
        self._segments = np.stack([points[starts], points[starts + 1]], axis=1)
        self._bands = np.concatenate([np.empty(0, int), *bands])[starts]
        self._widths_px = np.concatenate([[], *(finding.px.steady_widths for finding in cracks)])[starts]
        self._pens = self._bands * _THICKNESSES + np.log2(1 + self._widths_px).astype(int)

    def draw(self, picture: Pixels, view: View) -> None:
        if not len(self._segments):
            return
        segments = view.to_picture(self._segments)
        rim = 50 * view.zoom
        shown = ((segments[:, 0] > -rim) & (segments[:, 0] < np.add(view.size, rim))).all(axis=1)
        # Close up, the crack shows through its colour, so that the two can be compared. From afar, it shows beside it.
        opacity, thickest = (0.9, 8 * view.density) if view.zoom < 1.5 * view.density else (0.55, np.inf)
        painted = picture.copy()
        for pen in np.unique(self._pens[shown]).tolist():
            own = shown & (self._pens == pen)
            thickness = float(np.clip(np.median(self._widths_px[own]) * view.zoom, 2.5 * view.density, thickest))
            marks.lines(painted, segments[own], self._looks[pen // _THICKNESSES].colour, thickness)
        cv2.addWeighted(painted, opacity, picture, 1 - opacity, 0, dst=picture)

    def draw_legend(self, picture: Pixels, view: View, spared: Points) -> Points:
        looks = [self._looks[band] for band in np.unique(self._bands % len(self._looks))]
        return marks.legend(picture, view, {look.words: look.colour for look in looks}, spared)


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
        findings = self._findings
        bar = marks.scale_bar(picture, view, findings.result, self._units)
        cracks = findings.result.cracks + findings.result.suspected
        lines = [branch.points for crack in cracks for branch in crack.branches]
        outlines = (area.outlines[0][:, 0] for area in findings.result.areas)
        spared = np.concatenate([np.empty((0, 2)), *(line[::8] for line in lines), *outlines])
        labels = Labels(picture, view, [bar, self._overlay.draw_legend(picture, view, spared)], lines)
        if widest := findings.widest:
            labels.ring(np.array(widest.size.widest_at), f"Widest {widest_label(widest, self._units)}")
        for area in findings.result.areas[:_NAMED_AREAS]:
            labels.along([area.outlines[0][:, 0]], f"{capitalised(area.kind.noun)} {area.id}{'?' * area.is_suspected}")
        for crack in cracks:
            name = crack_name(crack.id, letters) + "?" * crack.is_suspected
            labels.along([branch.points for branch in crack.branches], name)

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
