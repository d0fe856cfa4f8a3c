"""Results as the JSON files and the Python API give them. docs/command-line.md and docs/comparing.md have the keys."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from hairline.change.comparison import Amount, Outcome
from hairline.grading.findings import Finding, Findings
from hairline.measurement.size import Size
from hairline.presentation.change_wording import reason
from hairline.presentation.wording import doubt_words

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


def comparison_record(outcome: Outcome, names: Mapping[int, str] | None = None) -> dict[str, Any]:
    added = [crack.longer for crack in outcome.grown if crack.longer]
    mm_per_px = outcome.mm_per_px
    return {
        "format": FORMAT,
        "verdict": outcome.verdict,
        "reason": reason(outcome, "mm", names),
        "new_length_px": figure(sum(each.px for each in added)),
        "new_length_mm": mm_per_px and figure(sum(each.mm or 0 for each in added)),
        "mm_per_px": figure(mm_per_px, 6),
        "compared_share": figure(outcome.compared_share, 2),
        "smallest_change": {
            f"{name}_{unit}": size_px and factor and figure(size_px * factor, 2)
            for name, size_px in (("length", outcome.smallest_growth_px), ("width", outcome.smallest_widening_px))
            for unit, factor in (("px", 1), ("mm", mm_per_px))
        },
        "cracks": [
            {
                "id": crack.id,
                "past_ids": crack.past_ids,
                "change": crack.kind,
                **_amount("length", crack.longer),
                **_amount("width", crack.wider),
            }
            for crack in outcome.cracks
        ],
    }


def _amount(name: str, amount: Amount | None) -> dict[str, float | None]:
    return {
        f"{name}_change_px": figure(amount.px) if amount else None,
        f"{name}_change_mm": figure(amount.mm) if amount else None,
        f"{name}_uncertainty_px": figure(amount.uncertainty_px, 2) if amount else None,
        f"{name}_uncertainty_mm": figure(amount.uncertainty_mm, 2) if amount else None,
    }
