"""An inspection as JSON. docs/command-line.md describes the keys."""

import json
from typing import Any

import numpy as np

from app.findings import Finding, Findings
from app.measurement.size import Size
from app.wording import doubt_words

FORMAT = 1


def inspection_json(findings: Findings, sha256: str | None = None, *, is_checked: bool = False) -> bytes:
    inspection = findings.inspection
    photo, scale = inspection.photo, inspection.scale
    record = {
        "format": FORMAT,
        "photo": {"file": photo.name, "width_px": photo.width_px, "height_px": photo.height_px},
        "sha256": sha256,
        "model": inspection.detection.model,
        "corrected": bool(inspection.correction_count),
        "checked": is_checked,
        "scale": scale
        and {"source": scale.source, "mm_per_px": figure(scale.mm_per_px, 6), "uncertainty": figure(scale.uncertainty)},
        "scheme": scale
        and {"title": findings.scheme.title, "limits_mm": [figure(each) for each in findings.scheme.limits]},
        "length_px": figure(sum(finding.px.length for finding in findings.cracks)),
        "length_mm": scale and figure(findings.total_length),
        "area_m2": figure(findings.area_m2),
        "length_m_per_m2": figure(findings.length_per_area),
        "finest_width_mm": scale and figure(findings.finest_width),
        "advice": findings.advice,
        "cracks": [_crack(finding) for finding in findings.cracks],
        "suspected": [_crack(finding) for finding in findings.suspected],
    }
    return json.dumps(record, allow_nan=False).encode()


def figure(value: float | None, digits: int = 5) -> float | None:
    return None if value is None else float(f"{value:.{digits}g}")


def _crack(finding: Finding) -> dict[str, Any]:
    crack, px, mm = finding.crack, finding.px, finding.mm
    return {
        "id": crack.id,
        "confidence": figure(crack.confidence, 3),
        "length_px": figure(px.length),
        "length_mm": mm and figure(mm.length),
        "width_px": _width(px),
        "width_mm": mm and _width(mm),
        "doubt": doubt_words(finding),
        "grade": finding.grade.name,
        "borderline": finding.grade.borderline,
        "area_px2": figure(px.area),
        "area_mm2": mm and figure(mm.area),
        "direction_deg": round(px.direction_deg, 1) % 180,
        "widest_at": np.round(finding.size.widest_at, 1).tolist(),
        "tips": np.round(crack.tips, 1).tolist(),
        "branches": [np.column_stack([branch.points, branch.widths_px]).round(2).tolist() for branch in crack.branches],
    }


def _width(size: Size) -> dict[str, float | None]:
    return {
        "mean": figure(size.mean_width, 4),
        "max": figure(size.max_width, 4),
        "uncertainty": figure(size.uncertainty, 2),
    }
