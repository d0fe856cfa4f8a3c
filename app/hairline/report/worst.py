"""The worst cracks of all photos, as a table and close up."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from heapq import nlargest

from hairline.grading.findings import Finding, Findings, severity
from hairline.grading.schemes import NO_PRIORITY, Priority
from hairline.presentation.wording import Unit, Units, grade_words, widest_words
from hairline.report import pictures
from hairline.report.content import GAP_MM, QUIET, WIDTH_MM, Block, Column, Gallery, Heading, Picture, Row, Table
from hairline.report.subject import Subject, colour_of

_LISTED, _CLOSE_UPS = 8, 3
_CLOSE_UP_MM = ((WIDTH_MM - GAP_MM * (_CLOSE_UPS - 1)) / _CLOSE_UPS, 40)
_COLUMNS = (Column("Crack", 7, "R"), Column("Widest", 19, "R"), Column("Length", 11, "R"), Column("Grade", 30))


@dataclass(frozen=True, eq=False)
class _Candidate:
    subject: Subject
    findings: Findings
    finding: Finding

    @property
    def name(self) -> str:
        return self.subject.name_of(self.finding.crack.id)


def _by_its_worst_crack(subject: Subject) -> tuple[Priority, float]:
    summary = subject.summary
    return summary.grade.priority if summary.grade else NO_PRIORITY, summary.widest or 0


class Worst:
    def __init__(self, subjects: Sequence[Subject], unit: Unit) -> None:
        """Pixels are never ranked with millimetres."""
        self._cracked = [each for each in subjects if each.summary.cracks]
        scaled = [each for each in self._cracked if each.summary.mm_per_px]
        candidates = []
        for subject in nlargest(_LISTED, scaled or self._cracked, key=_by_its_worst_crack):
            findings, _ = subject.load()
            candidates += [_Candidate(subject, findings, finding) for finding in findings.cracks]
        self._worst = sorted(candidates, key=lambda each: severity(each.finding), reverse=True)[:_LISTED]
        self._units = Units(unit if scaled else "px")

    def close_ups(self) -> Iterator[Block]:
        shown, full_size_of = [], lru_cache(maxsize=1)(lambda subject: subject.full_size())
        for each in self._worst[:_CLOSE_UPS]:
            if full_size := full_size_of(each.subject):
                caption = f"Crack {each.name}, {widest_words(each.finding, self._units)}\n{each.subject.title}"
                file = pictures.close_up(full_size, each.findings, each.finding, self._units, _CLOSE_UP_MM)
                shown.append(Picture(file, _CLOSE_UP_MM, caption, least_zoom=0.7))
        if shown:
            yield Gallery(shown)

    def table(self, noun: str) -> Iterator[Block]:
        """Of one photo, its own table says the same."""
        if len(self._cracked) > 1:
            yield Heading("The widest cracks, in pixels" if self._units.unit == "px" else "The worst cracks")
            yield Table((Column(noun, 33), *_COLUMNS), list(map(self._row, self._worst)))

    def _row(self, each: _Candidate) -> Row:
        finding, units = each.finding, self._units
        grade = grade_words(finding) if finding.mm else "No scale"
        cells = (
            each.subject.title,
            each.name,
            widest_words(finding, units),
            units.length(finding.size.length),
            f"{grade}, in doubt" if finding.crack.doubt else grade,
        )
        return Row(cells, colour_of(finding.grade.priority) if finding.mm else QUIET, each.subject)
