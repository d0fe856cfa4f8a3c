"""A photo's result as its JSON file and the Python API give it.

These classes are the public format: each field is a key that docs/command-line.md describes.
"""

import json
from dataclasses import dataclass, field
from typing import Any, overload

import numpy as np

from hairline.grading.findings import AreaFinding, Finding, Findings
from hairline.grading.quantities import band_lengths, ranges_of
from hairline.measurement.defects import CRACK
from hairline.measurement.size import Size
from hairline.presentation.wording import Units, doubt_words

FORMAT = 1


@dataclass(frozen=True)
class PhotoRecord:
    file: str
    width_px: int
    height_px: int


@dataclass(frozen=True)
class ScaleRecord:
    source: str
    mm_per_px: float
    uncertainty: float


@dataclass(frozen=True)
class SchemeRecord:
    title: str
    limits_mm: list[float]


@dataclass(frozen=True)
class BandRecord:
    from_mm: float
    to_mm: float | None
    length_mm: float


@dataclass(frozen=True)
class WidthRecord:
    mean: float
    max: float
    uncertainty: float


@dataclass(frozen=True, repr=False)
class CrackRecord:
    id: int
    confidence: float | None
    length_px: float
    length_mm: float | None
    width_px: WidthRecord
    width_mm: WidthRecord | None
    doubt: str | None
    grade: str
    borderline: bool
    area_px2: float
    area_mm2: float | None
    direction_deg: float
    pattern: str | None
    spacing_mm: float | None
    mesh_area_mm2: float | None
    note: str
    widest_at: list[float]
    tips: list[list[float]]
    branches: list[list[list[float]]]

    def __repr__(self) -> str:
        units, width = Units("mm" if self.width_mm else "px"), self.width_mm or self.width_px
        length, widest = units.length(self.length_mm or self.length_px), units.width(width.max, width.uncertainty)
        return f"<{CRACK.title} {self.id}: {length} long, widest {widest}, {self.grade.lower()}>"


@dataclass(frozen=True)
class AreaRecord:
    id: int
    kind: str
    confidence: float | None
    area_px2: float
    area_mm2: float | None
    area_uncertainty_px2: float
    area_uncertainty_mm2: float | None
    extent_px: list[float]
    extent_mm: list[float] | None
    depth_mm: float | None
    note: str
    outline: list[list[int]] = field(repr=False)
    holes: list[list[list[int]]] = field(repr=False)


@dataclass(frozen=True, eq=False, repr=False)
class InspectionRecord:
    format: int
    method: int
    photo: PhotoRecord
    sha256: str | None
    model: str | None
    corrected: bool
    checked: bool
    scale: ScaleRecord | None
    scheme: SchemeRecord | None
    length_px: float
    length_mm: float | None
    area_m2: float | None
    length_m_per_m2: float | None
    finest_width_mm: float | None
    advice: str | None
    bands: list[BandRecord]
    too_fine_mm: float | None
    in_doubt_mm: float | None
    cracks: list[CrackRecord]
    suspected: list[CrackRecord]
    defects: list[AreaRecord]
    suspected_defects: list[AreaRecord]


def as_json(record: object) -> bytes:
    return json.dumps(record, default=vars, allow_nan=False).encode()


def inspection_json(findings: Findings, sha256: str | None = None, *, is_checked: bool = False) -> bytes:
    return as_json(inspection_record(findings, sha256, is_checked=is_checked))


def inspection_record(findings: Findings, sha256: str | None = None, *, is_checked: bool = False) -> InspectionRecord:
    result, scheme = findings.result, findings.scheme
    photo, scale = result.photo, result.scale
    return InspectionRecord(
        format=FORMAT,
        method=result.method,
        photo=PhotoRecord(photo.name, photo.width_px, photo.height_px),
        sha256=sha256,
        model=result.model,
        corrected=bool(result.correction_count),
        checked=is_checked,
        scale=ScaleRecord(scale.source, figure(scale.mm_per_px, 6), figure(scale.uncertainty)) if scale else None,
        scheme=SchemeRecord(scheme.title, [figure(limit) for limit in scheme.limits]) if scale else None,
        length_px=figure(sum(finding.px.length for finding in findings.cracks)),
        length_mm=figure(findings.total_length) if scale else None,
        area_m2=figure(findings.area_m2),
        length_m_per_m2=figure(findings.length_per_area),
        finest_width_mm=figure(findings.finest_width) if scale else None,
        advice=findings.advice,
        **band_values(findings),
        cracks=[crack_record(each, findings) for each in findings.cracks],
        suspected=[crack_record(each, findings) for each in findings.suspected],
        defects=[area_record(each) for each in findings.areas if not each.area.is_suspected],
        suspected_defects=[area_record(each) for each in findings.areas if each.area.is_suspected],
    )


def band_values(findings: Findings) -> dict[str, Any]:
    """The keys that a photo's record and a surface's share."""
    if findings.result.scale is None:
        return {"bands": [], "too_fine_mm": None, "in_doubt_mm": None}
    *lengths, too_fine, in_doubt = map(figure, band_lengths(findings.cracks, findings.scheme.bands).tolist())
    ranges = ranges_of(findings.scheme.bands)
    bands = [BandRecord(figure(low), figure(high), each) for (low, high), each in zip(ranges, lengths, strict=True)]
    return {"bands": bands, "too_fine_mm": too_fine, "in_doubt_mm": in_doubt}


@overload
def figure(value: float, digits: int = 5) -> float: ...
@overload
def figure(value: None, digits: int = 5) -> None: ...
def figure(value: float | None, digits: int = 5) -> float | None:
    """Rounded to so many significant digits."""
    return None if value is None else float(f"{value:.{digits}g}")


def crack_record(finding: Finding, findings: Findings) -> CrackRecord:
    crack, px, mm, pattern = finding.crack, finding.px, finding.mm, findings.patterns.get(finding.crack.id)
    return CrackRecord(
        id=crack.id,
        confidence=figure(crack.confidence, 3),
        length_px=figure(px.length),
        length_mm=figure(mm.length) if mm else None,
        width_px=_width(px),
        width_mm=_width(mm) if mm else None,
        doubt=doubt_words(finding),
        grade=finding.grade.name,
        borderline=finding.grade.borderline,
        area_px2=figure(px.area),
        area_mm2=figure(mm.area) if mm else None,
        direction_deg=round(px.direction_deg, 1) % 180,
        pattern=pattern.course if pattern else None,
        spacing_mm=figure(pattern.spacing, 3) if pattern and mm else None,
        mesh_area_mm2=figure(pattern.mesh_area or None, 3) if pattern and mm else None,
        note=crack.note,
        widest_at=np.round(finding.size.widest_at, 1).tolist(),
        tips=np.round(crack.tips, 1).tolist(),
        branches=[np.column_stack([branch.points, branch.widths_px]).round(2).tolist() for branch in crack.branches],
    )


def _width(size: Size) -> WidthRecord:
    return WidthRecord(figure(size.mean_width, 4), figure(size.max_width, 4), figure(size.uncertainty, 2))


def area_record(finding: AreaFinding) -> AreaRecord:
    area, px, mm = finding.area, finding.px, finding.mm
    outline, *holes = (each[:, 0].tolist() for each in area.outlines)
    return AreaRecord(
        id=area.id,
        kind=area.kind.key,
        confidence=figure(area.confidence, 3),
        area_px2=figure(px.area),
        area_mm2=figure(mm.area) if mm else None,
        area_uncertainty_px2=figure(px.uncertainty, 2),
        area_uncertainty_mm2=figure(mm.uncertainty, 2) if mm else None,
        extent_px=[figure(px.length, 4), figure(px.breadth, 4)],
        extent_mm=[figure(mm.length, 4), figure(mm.breadth, 4)] if mm else None,
        depth_mm=area.depth_mm,
        note=area.note,
        outline=outline,
        holes=holes,
    )
