"""The worst cracks of all photos, as a table and close up."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from hairline.grading.findings import Finding, Findings, severity
from hairline.presentation.wording import Unit, Units, grade_words
from hairline.report import pictures
from hairline.report.document import QUIET, Column, Document, TableRow
from hairline.report.subject import Subject, colour_of

_LISTED, _CLOSE_UPS = 8, 3
_CLOSE_UP_MM, _GAP_MM = 40, 3
_COLUMNS = (
    Column("Crack", 0.07, "R"),
    Column("Widest", 0.19, "R"),
    Column("Length", 0.11, "R"),
    Column("Grade", 0.3),
)


@dataclass(frozen=True, eq=False)
class _Candidate:
    subject: Subject
    findings: Findings
    finding: Finding

    @property
    def name(self) -> str:
        return self.subject.letters.get(self.finding.crack.id, str(self.finding.crack.id))


def write_worst(
    document: Document, subjects: Sequence[Subject], links: Mapping[Subject, int], unit: Unit, noun: str
) -> None:
    """They lie in the first few `subjects`, which has the worst first. Pixels are never ranked with millimetres."""
    scaled = [each for each in subjects if each.summary.mm_per_px]
    candidates = []
    for subject in (scaled or subjects)[:_LISTED]:
        findings, _ = subject.load()
        candidates += [_Candidate(subject, findings, finding) for finding in findings.cracks]
    worst = sorted(candidates, key=lambda each: severity(each.finding), reverse=True)[:_LISTED]
    units = Units(unit if scaled else "px")
    document.heading("The worst cracks" if scaled else "The widest cracks, in pixels")
    if len(subjects) > 1:
        document.grid((Column(noun, 0.33), *_COLUMNS), (_row(each, units, links) for each in worst))
    document.ln(1)
    document.need(_CLOSE_UP_MM + 6)
    width_mm = (document.epw - _GAP_MM * (_CLOSE_UPS - 1)) / _CLOSE_UPS
    x, full_size_of = document.l_margin, lru_cache(maxsize=1)(lambda subject: subject.full_size())
    for each in worst[:_CLOSE_UPS]:
        if full_size := full_size_of(each.subject):
            size_mm = width_mm, _CLOSE_UP_MM
            document.picture(pictures.close_up(full_size, each.findings, each.finding, units, size_mm), x, *size_mm)
            words = f"Crack {each.name}, {units.width(each.finding.size.max_width)}"
            document.words_at(x, document.y + _CLOSE_UP_MM + 2.5, words, width_mm)
            document.words_at(x, document.y + _CLOSE_UP_MM + 6, each.subject.title, width_mm)
            x += width_mm + _GAP_MM
    if x > document.l_margin:
        document.ln(_CLOSE_UP_MM + 8)


def _row(each: _Candidate, units: Units, links: Mapping[Subject, int]) -> TableRow:
    size, is_scaled = each.finding.size, each.finding.mm is not None
    grade = grade_words(each.finding) if is_scaled else "No scale"
    cells = (
        each.subject.title,
        each.name,
        units.width(size.max_width, size.uncertainty),
        units.length(size.length),
        f"{grade}, in doubt" if each.finding.crack.doubt else grade,
    )
    return TableRow(cells, colour_of(each.finding.grade.priority) if is_scaled else QUIET, links[each.subject])
