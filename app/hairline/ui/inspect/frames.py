"""The pictures on screen: a view of the inspection, with the selection and the tool's marks on top."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from hairline.core.arrays import Pixels, Points
from hairline.presentation.drawing import marks
from hairline.presentation.drawing.view import View
from hairline.presentation.wording import defect_name
from hairline.ui.workspace import Shown

Layer = Literal["photo", "mask", "overlay"]


@dataclass(frozen=True, eq=False)
class Sketch:
    """What a tool shows while it is in use, in the photo's pixels."""

    line: Points | None = None
    line_pt: float = 2.0
    pins: tuple[Points, ...] = ()
    magnified: Points | None = None


def frame(shown: Shown, layer: Layer, view: View, sketch: Sketch) -> Pixels:
    painter = shown.painter
    if painter and shown.inspection and layer != "photo":
        picture = painter.mask(view, shown.inspection.mask) if layer == "mask" else painter.overlay(view)
    else:
        picture = view.on(shown.pyramid)
        if layer == "mask":
            picture //= 4
        elif painter:
            painter.dim_outside_region(picture, view)
    _add_selection(picture, shown, layer, view)
    if painter and layer != "mask":
        (painter.label_overlay if layer == "overlay" else painter.add_scale_bar)(picture, view)
    if sketch.line is not None:
        marks.lines(picture, [view.to_picture(sketch.line)], marks.SELECTED, sketch.line_pt * view.density)
    for pin in sketch.pins:
        marks.marker(picture, view, pin, "", marks.SELECTED)
    if sketch.magnified is not None:
        marks.magnifier(picture, view, shown.photo.pixels, sketch.magnified)
    return picture


def _add_selection(picture: Pixels, shown: Shown, layer: Layer, view: View) -> None:
    finding, probe = shown.selected, shown.probe
    if finding is None:
        return
    outlines = marks.band_outlines(view, [branch.points for branch in finding.crack.branches], finding.px.mean_width)
    marks.lines(picture, outlines, marks.SELECTED, view.density)
    if probe:
        words = "Not measurable here" if probe.width is None else f"{shown.units.width(probe.width)} here"
        marks.marker(picture, view, probe.point, words, marks.SELECTED)
    elif layer != "overlay" or (shown.findings and finding is not shown.findings.widest):
        words = f"{defect_name(finding.crack)}, widest {shown.units.width(finding.size.max_width)}"
        marks.marker(picture, view, np.array(finding.size.widest_at), words, marks.SELECTED)
