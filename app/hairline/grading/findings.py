"""A result's figures and grades, as the screen and every export give them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from hairline.grading.schemes import NOT_GRADED, SUSPECTED, UNSCALED, Grade, Priority, Scheme
from hairline.inspection.result import Result
from hairline.measurement.cracks import FINEST_WIDTH_PX
from hairline.measurement.defects import Area, Crack, Doubt
from hairline.measurement.patterns import Pattern, patterns_of
from hairline.measurement.size import AreaSize, Size, area_size_of, size_of

UNMEASURED: tuple[Doubt, ...] = ("faint", "too short", "too far")
_NOTABLY_UNSEEN = 0.005


@dataclass(frozen=True, eq=False)
class Finding:
    """A crack with its size and its grade."""

    crack: Crack
    px: Size
    mm: Size | None
    grade: Grade

    @property
    def size(self) -> Size:
        """In millimetres where there is a scale, else in pixels."""
        return self.mm or self.px

    @property
    def is_suspected(self) -> bool:
        return self.crack.is_suspected

    @property
    def is_unresolved(self) -> bool:
        """The photo tells only the most that its width can be."""
        return self.crack.doubt == "too fine" or self.size.uncertainty >= self.size.max_width

    @property
    def stated_width(self) -> float:
        return self.size.max_width + self.size.uncertainty * self.is_unresolved


@dataclass(frozen=True, eq=False)
class AreaFinding:
    """An area with its size. No scheme grades one."""

    area: Area
    px: AreaSize
    mm: AreaSize | None
    is_too_far: bool = False  # behind the card, for its scale to hold

    @property
    def size(self) -> AreaSize:
        return self.mm or self.px

    @property
    def is_suspected(self) -> bool:
        return self.area.is_suspected


@dataclass(frozen=True, eq=False)
class Findings:
    """A result under a grading scheme."""

    result: Result
    scheme: Scheme  # UNSCALED where there is no scale
    cracks: tuple[Finding, ...]
    suspected: tuple[Finding, ...]  # none of them has a grade

    @cached_property
    def areas(self) -> tuple[AreaFinding, ...]:
        """The counted ones, and then the suspected."""
        scale = self.result.scale
        return tuple(
            AreaFinding(
                area,
                area_size_of(area, None),
                area_size_of(area, scale),
                not scale.reaches(area.outlines[0][:, 0].astype(float)).all(),
            )
            if scale
            else AreaFinding(area, area_size_of(area, None), None)
            for area in self.result.areas
        )

    @cached_property
    def patterns(self) -> dict[int, Pattern]:
        """Of the counted cracks, by their numbers."""
        return patterns_of([(each.crack, each.px) for each in self.cracks], self.result.scale)

    def with_bands(self, widths_mm: Iterable[float]) -> "Findings":
        return replace(self, scheme=self.scheme.with_bands(widths_mm)) if self.result.scale else self

    @property
    def total_length(self) -> float:
        return sum(finding.size.length for finding in self.cracks)

    @property
    def widest(self) -> Finding | None:
        return max(self.cracks, key=_known_width, default=None)

    @property
    def widest_suspected(self) -> Finding | None:
        return max(self.suspected, key=_known_width, default=None)

    @property
    def suspected_up_to(self) -> float:
        """No suspected crack that has a width is listed with a greater one."""
        widths = ((each.crack.doubt != "too short", each.stated_width) for each in self.suspected)
        return max(widths, default=(False, 0.0))[1]

    @property
    def area_m2(self) -> float | None:
        """None without a scale, or where the surface runs off towards a horizon."""
        corners, scale = self.result.region, self.result.scale
        if scale is None or not scale.reaches(corners).all():
            return None
        return cv2.contourArea(scale.place(corners).astype(np.float32)) / 1e6 * (1 - self.result.photo.unseen_share)

    @property
    def length_per_area(self) -> float | None:
        """In metres per square metre."""
        return self.total_length / 1000 / self.area_m2 if self.area_m2 else None

    @property
    def finest_width(self) -> float:
        scale = self.result.scale
        return FINEST_WIDTH_PX * (scale.mm_per_px if scale else 1)

    @property
    def is_too_coarse(self) -> bool:
        """Below about two pixels to the limit, a crack near it can only be called borderline, or is not seen at all."""
        return bool(self.result.scale) and 4 * self.finest_width > self.scheme.limits[0]

    @property
    def advice(self) -> str | None:
        """What to do differently for the next photo."""
        blurred = sum(finding.size.length for finding in self.cracks if finding.crack.doubt == "blurred")
        if blurred > self.total_length / 2:
            return "The cracks look blurred. Hold still, focus on them and take the photo again."
        if self.is_too_coarse:
            return "The pixels are too coarse to judge a crack near the limit. Step closer."
        if (unseen := self.result.photo.unseen_share) >= _NOTABLY_UNSEEN:
            return f"{unseen:.0%} of this picture is transparent or holds no data, and was not inspected."
        return None


def severity(finding: Finding) -> tuple[Priority, float]:
    """Sorts the worst crack last."""
    return finding.grade.priority, finding.size.max_width


def widest_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=_known_width, reverse=True)


def _known_width(finding: Finding) -> tuple[bool, float]:
    """What is too short to have a width counts as narrower than all else."""
    return finding.crack.doubt != "too short", finding.size.max_width


def findings_of(result: Result, scheme: Scheme, earlier: Findings | None = None) -> Findings:
    """What `earlier` has sized already is not sized again."""
    scale = result.scale
    scheme = scheme if scale else UNSCALED
    known = {each.crack.branches: each for each in earlier.cracks + earlier.suspected} if earlier else {}
    is_same_scale = earlier is not None and earlier.result.scale is scale

    def finding_of(crack: Crack) -> Finding:
        old = known.get(crack.branches)
        px = old.px if old else size_of(crack, None)
        mm = old.mm if old and is_same_scale else size_of(crack, scale) if scale else None
        is_too_far = scale is not None and not scale.reaches(crack.points).all()
        size = mm or px
        crack, grade = (
            replace(crack, doubt="too far") if is_too_far else crack,
            scheme.grade(size.max_width, size.uncertainty),
        )
        finding = Finding(crack, px, mm, grade)
        is_ungraded = crack.doubt in UNMEASURED or (finding.is_unresolved and grade.borderline)
        return replace(finding, grade=NOT_GRADED) if is_ungraded else finding

    suspected = tuple(replace(finding_of(crack), grade=SUSPECTED) for crack in result.suspected)
    return Findings(result, scheme, tuple(map(finding_of, result.cracks)), suspected)
