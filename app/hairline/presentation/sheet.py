"""A surface with all that its drawing, its files and its page of a report need."""

from collections.abc import Sequence
from dataclasses import dataclass

from hairline.core.arrays import Floats
from hairline.grading.findings import Findings
from hairline.mapping.orthophoto import Georeference
from hairline.mapping.surface import Surface
from hairline.presentation.drawing.mosaic import Mosaic
from hairline.presentation.surface_wording import scale_note
from hairline.presentation.wording import Unit, Units, answer, area_answer


# Flet writes out the handlers that it compares, and the text of a whole surface would take minutes.
@dataclass(frozen=True, eq=False, repr=False)
class Sheet:
    number: int
    name: str
    surface: Surface
    findings: Findings
    mosaic: Mosaic
    titles: Sequence[str]  # of each of the surface's photos; an orthophoto's windows all have that of its file
    is_squared: bool
    remarks: Sequence[str] = ()
    georeference: Georeference | None = None

    @property
    def files(self) -> list[tuple[str, Floats]]:
        """Each with its homography to the surface."""
        if self.georeference:
            return [(self.titles[0], self.georeference.to_surface)]
        return [(title, photo.to_surface) for title, photo in zip(self.titles, self.surface.photos, strict=True)]

    def answer(self, unit: Unit) -> str:
        """What is too coarse to show a crack gets no all-clear."""
        findings = self.findings
        if findings.is_too_coarse and not (findings.cracks or findings.suspected):
            return "Too coarse to show a crack near the limit"
        return answer(findings, Units.of(findings, unit))

    def notes(self, unit: Unit) -> list[str]:
        findings, count = self.findings, len(self.files)
        joined = [f"From {count} photos, with each crack counted once."] * (count > 1)
        coarse = ["The pixels are too coarse to judge a crack near the limit."] * bool(
            findings.is_too_coarse and findings.cracks
        )
        scale = scale_note(self.surface, Units.of(findings, unit), is_squared=self.is_squared)
        areas = area_answer(findings, Units.of(findings, unit))
        return [*[f"{areas}."] * bool(areas), *joined, scale, *coarse, *self.remarks]
