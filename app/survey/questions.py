"""The cracks that a review asks the inspector about, and their order."""

from dataclasses import dataclass

from app.findings import Finding, Findings, severity


@dataclass(frozen=True)
class Question:
    """Is this a crack? Small enough to be kept with its photo's summary."""

    seed: tuple[int, int]  # one of its pixels
    is_suspected: bool
    rank: int  # how many limits it is over, or would be if it were accepted
    decides_grade: bool  # the photo's grade depends on the answer
    width: float  # in millimetres if there is a scale, else in pixels

    @property
    def urgency(self) -> tuple[bool, int, bool, float]:
        """The higher, the sooner it is asked."""
        return self.decides_grade, self.rank, self.is_suspected, self.width


def questions_on(findings: Findings) -> tuple[Question, ...]:
    """Every suspected crack, and the worst counted one unless the inspector has confirmed it."""

    graded = sorted((each for each in findings.cracks if each.mm), key=severity, reverse=True)[:2]

    def question(finding: Finding) -> Question:
        has_width = finding.mm and finding.crack.doubt != "too short"
        rank = findings.scheme.grade(finding.size.max_width, 0).rank if has_width else 0
        rank_without = next((each.grade.rank for each in graded if each is not finding), 0)
        return Question(finding.crack.seed, finding.is_suspected, rank, rank > rank_without, finding.size.max_width)

    worst = max(findings.cracks, key=severity, default=None)
    return tuple(map(question, [*findings.suspected, *([worst] if worst and not worst.crack.is_confirmed else [])]))
