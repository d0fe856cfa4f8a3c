"""One photo's findings in brief: its status, its place in the order of photos, and the cracks to ask about."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from hairline.grading.findings import Finding, Findings, severity
from hairline.grading.quantities import AreaTotal, area_totals, band_lengths
from hairline.grading.schemes import MAY_BE_OVER, NO_PRIORITY, Grade, Priority
from hairline.measurement.defects import CRACK
from hairline.presentation.wording import Unit, Units, answer, area_answer, area_words, with_suspected

NO_SCALE, NO_CRACKS, TOO_COARSE = "No scale", "No cracks", "Too coarse to judge"
ONLY_SUSPECTED = "Only suspected cracks"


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


@dataclass(frozen=True)
class Summary:
    """Sizes are in millimetres if there is a scale, else in pixels."""

    cracks: int
    length: float
    widest: float | None
    uncertainty: float | None  # of the widest
    is_in_doubt: bool  # the widest is
    at_most: float | None  # the most that any can be, where the photo tells only that of the widest
    grade: Grade | None  # the worst; None with no scale or no cracks
    priority: Priority
    is_too_coarse: bool
    has_card: bool
    scale_source: str | None
    mm_per_px: float | None
    taken_at: str | None
    place: tuple[float, float] | None
    model: str | None
    is_corrected: bool
    words: str  # the answer, with any advice
    questions: tuple[Question, ...]
    widest_suspected: float | None
    suspected_up_to: float
    band_lengths: tuple[float, ...]  # as `quantities.band_lengths` gives them; none without a scale
    mesh_area: float
    areas: tuple[AreaTotal, ...]
    suspected_areas: tuple[int, ...]  # their numbers, the largest first

    @classmethod
    def of(cls, findings: Findings, unit: Unit = "mm") -> "Summary":
        result, widest = findings.result, findings.widest
        scale, origin = result.scale, result.photo.origin
        worst = max(findings.cracks, key=severity, default=None) if scale else None
        questions, units = questions_on(findings), Units.of(findings, unit)
        may_be_worse = findings.is_too_coarse or any(each.is_suspected and each.decides_grade for each in questions)
        return cls(
            cracks=len(findings.cracks),
            length=findings.total_length,
            widest=widest.size.max_width if widest else None,
            uncertainty=widest.size.uncertainty if widest else None,
            is_in_doubt=bool(widest and widest.crack.doubt),
            at_most=max(each.stated_width for each in findings.cracks) if widest and widest.is_unresolved else None,
            grade=worst.grade if worst else None,
            priority=max(worst.grade.priority if worst else NO_PRIORITY, MAY_BE_OVER if may_be_worse else NO_PRIORITY),
            is_too_coarse=findings.is_too_coarse,
            has_card=bool(result.cards),
            scale_source=scale.source if scale else None,
            mm_per_px=scale.mm_per_px if scale else None,
            taken_at=origin.taken_at.isoformat() if origin.taken_at else None,
            place=origin.place,
            model=result.model,
            is_corrected=bool(result.correction_count),
            words=". ".join(filter(None, (answer(findings, units), area_answer(findings, units), findings.advice))),
            questions=questions,
            widest_suspected=findings.widest_suspected.size.max_width if findings.widest_suspected else None,
            suspected_up_to=findings.suspected_up_to,
            band_lengths=tuple(band_lengths(findings.cracks, findings.scheme.bands).tolist()) if scale else (),
            mesh_area=sum(each.mesh_area for each in findings.patterns.values()),
            areas=area_totals(findings),
            suspected_areas=tuple(each.area.id for each in findings.areas if each.area.is_suspected),
        )

    @property
    def suspected(self) -> int:
        return sum(each.is_suspected for each in self.questions)

    @property
    def shows_any(self) -> bool:
        """Whether it has a counted or a suspected defect."""
        return bool(self.cracks or self.suspected or self.areas or self.suspected_areas)

    @property
    def status(self) -> str:
        """The name of its grade, or why it has none. A photo that could not show harm is never called harmless."""
        if self.mm_per_px is None:
            return NO_SCALE
        if self.is_too_coarse and self.priority.status != "over":
            return TOO_COARSE
        return self.grade.name if self.grade else ONLY_SUSPECTED if self.suspected else NO_CRACKS

    @property
    def status_words(self) -> str:
        is_borderline = self.grade and self.grade.borderline and self.status != TOO_COARSE
        return f"{self.status}{', borderline' if is_borderline else ''}"

    @property
    def order(self) -> tuple[bool, int, int, float, float]:
        """Sorts the worst first, and then, apart, those with no scale."""
        widths = -(self.widest or 0), -(self.widest_suspected or 0)
        return self.mm_per_px is None, -self.priority.rank, -self.priority.leaning, *widths

    def units(self, preferred: Unit) -> Units:
        return Units(preferred if self.mm_per_px else "px")

    def brief(self, preferred: Unit) -> str:
        units, found = self.units(preferred), None
        if self.widest is not None:
            width = f"under {units.width(self.at_most)}" if self.at_most else units.width(self.widest)
            found = f"{CRACK.counted(self.cracks)}, widest {width}"
            found += " (in doubt)" if self.is_in_doubt else ""
        cracks = with_suspected(found, self.suspected, units.width(self.suspected_up_to))
        return ". ".join(filter(None, (cracks, area_words(self.areas, len(self.suspected_areas), units))))

    def to_json(self) -> str:
        """For a cache, which no other version of Hairline reads."""
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> "Summary":
        values = json.loads(text)
        grade, place = values["grade"] and Grade(**values["grade"]), values["place"] and tuple(values["place"])
        questions = tuple(Question(**each | {"seed": tuple(each["seed"])}) for each in values["questions"])
        priority, values["areas"] = Priority(*values["priority"]), tuple(AreaTotal(**each) for each in values["areas"])
        values |= {name: tuple(values[name]) for name in ("suspected_areas", "band_lengths")}
        return cls(**values | {"grade": grade, "place": place, "priority": priority, "questions": questions})


def statuses(summaries: Sequence[Summary]) -> dict[str, int]:
    """How many photos have each, the worst first."""
    return Counter(each.status for each in sorted(summaries, key=lambda each: each.order))
