"""Centre lines as DXF, for CAD."""

import io
from dataclasses import dataclass

import numpy as np

from hairline.core.errors import HairlineError
from hairline.grading.findings import Findings
from hairline.grading.quantities import stretches_of
from hairline.grading.schemes import NOT_GRADED, SUSPECTED
from hairline.measurement.scale import typed_scale
from hairline.presentation.bands import band_looks
from hairline.presentation.wording import Unit, Units, defect_name, widest_words

_OUTLINE, _LABELS, _PICTURE = "Photo", "Labels", "Picture"
# AutoCAD's numbers for grey and green.
_GREY, _GREEN = 8, 3
# Else a dash pattern starts anew at each of a polyline's points, and the line looks solid.
_DASHES_RUN_ON = 128
_UNITLESS = 0


@dataclass(frozen=True)
class Underlay:
    """A picture of the whole photo or surface, in a file beside the drawing."""

    file: str
    size_px: tuple[int, int]


def cracks_dxf(findings: Findings, unit: Unit, underlay: Underlay | None = None) -> bytes:
    """In this unit, upright as in the photo, with a layer for each band of width and one for suspected cracks.

    On an underlay, a drawing without a scale is still of use. It is then in pixels, and says so.
    """
    # It takes longer to import than a photo takes to inspect.
    from ezdxf import colors, units
    from ezdxf.filemanagement import new

    if not (findings.result.scale or underlay):
        raise HairlineError("a drawing to scale needs a scale; set one first")
    scale, in_words = findings.result.scale or typed_scale(1), Units.of(findings, unit)
    drawing = new("R2010", units={"mm": units.MM, "in": units.IN, "px": _UNITLESS}[in_words.unit])
    space, corners = drawing.modelspace(), findings.result.region
    flip = np.array([1, -1]) / in_words.step
    outline = scale.place(corners) * flip
    origin, extent = outline.min(axis=0), np.ptp(outline, axis=0)
    for name in (_OUTLINE, _LABELS):
        drawing.layers.add(name, color=_GREY)
    if underlay and scale.reaches(corners).all():
        drawing.layers.add(_PICTURE)
        definition = drawing.add_image_def(underlay.file, underlay.size_px)
        space.add_image(definition, (0, 0), tuple(extent), dxfattribs={"layer": _PICTURE})
    if not findings.result.scale:
        style = {"layer": _LABELS, "insert": (0, 1.01 * extent[1])}
        space.add_text("No scale: one unit is a pixel", height=extent.min() / 40, dxfattribs=style)
    if scale.reaches(corners).all():
        space.add_lwpolyline(outline - origin, close=True, dxfattribs={"layer": _OUTLINE})
    if findings.suspected:
        dash = extent.min() / 150
        drawing.linetypes.add("DASHED", [2 * dash, dash, -dash])
        drawing.layers.add(SUSPECTED.name, color=_GREEN, linetype="DASHED")
    looks = band_looks(findings.scheme, in_words)
    for finding in findings.cracks + findings.suspected:
        whole = ((0, branch.points) for branch in finding.crack.branches)
        for band, points in whole if finding.is_suspected else stretches_of(finding, findings.scheme.bands):
            look = looks[band]
            layer = NOT_GRADED.name if band < 0 else look.words if findings.scheme.own_bands else str(look.grade)
            layer = SUSPECTED.name if finding.is_suspected else layer
            if layer not in drawing.layers:
                drawing.layers.add(layer, color=_GREY, true_color=None if band < 0 else colors.rgb2int(look.colour))
            if len(points := points[scale.reaches(points)]) > 1:
                line = (scale.place(points) * flip - origin).round(4)
                space.add_lwpolyline(line, dxfattribs={"layer": layer, "flags": _DASHES_RUN_ON})
        words = f"{finding.crack.id}: {widest_words(finding, in_words)}"
        at = scale.place(np.array([finding.size.widest_at]))[0] * flip - origin
        style = {"layer": _LABELS, "insert": tuple(at)}
        note = ", suspected" if finding.is_suspected else ", in doubt" if finding.crack.doubt else ""
        space.add_text(words + note, height=extent.min() / 60, dxfattribs=style)
    for each in findings.areas:
        area = each.area
        # A user's kind may hold any letter, and a layer's name may not.
        layer = (
            "".join(letter if letter.isalnum() else " " for letter in area.kind.title)
            + " suspected" * area.is_suspected
        )
        if layer not in drawing.layers:
            drawing.layers.add(layer, true_color=colors.rgb2int(area.kind.colour))
        rings = [(scale.place(ring[:, 0].astype(float)) * flip - origin).round(4) for ring in area.outlines]
        for ring in rings:
            space.add_lwpolyline(ring, close=True, dxfattribs={"layer": layer})
        style = {"layer": _LABELS, "insert": tuple(rings[0].mean(axis=0))}
        space.add_text(
            f"{defect_name(area)}: {in_words.area(each.size.area)}", height=extent.min() / 60, dxfattribs=style
        )
    drawing.set_modelspace_vport(1.1 * extent[1], tuple(extent / 2))
    text = io.StringIO()
    drawing.write(text)
    return drawing.encode(text.getvalue())
