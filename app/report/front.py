"""The first page: who, when, and the findings in plain words."""

from collections.abc import Sequence

from app.measurement.grades import NOT_GRADED
from app.report.document import ACCENT, QUIET, Document
from app.report.subject import Heading, Subject
from app.survey.summary import NO_CRACKS, NO_SCALE, TOO_COARSE, Summary, standings
from app.wording import Units, counted, scheme_words

_BLANK = "." * 60


def start(kind: str, heading: Heading, dates: Sequence[str | None], checking: str) -> Document:
    document = Document(f"{kind}: {heading.title}", heading.inspector)
    document.paragraph(kind.upper(), 9, ACCENT, bold=True)
    document.paragraph(heading.title[:200], 20, bold=True)
    document.stroke(
        (document.l_margin, document.y), (document.w - document.r_margin, document.y), colour=ACCENT, width_mm=0.6
    )
    document.ln(4)
    document.facts(
        [
            ("Inspected by", heading.inspector[:200] or _BLANK),
            ("Photographed", _span(dates)),
            ("Report made", str(heading.issued_on)),
            ("Graded by", scheme_words(heading.scheme, heading.unit)),
            ("Checked", checking),
        ]
    )
    return document


def sign_off(document: Document) -> None:
    document.ln(7)
    document.need(8)
    document.paragraph(f"Signed {_BLANK}   Date {_BLANK[:30]}", 9.5, QUIET)


def checking_words(subjects: Sequence[Subject]) -> str:
    checked, corrected = sum(each.is_checked for each in subjects), sum(each.summary.is_corrected for each in subjects)
    changes = f" The inspector corrected the cracks in {counted(corrected, 'photo')}." if corrected else ""
    if not checked:
        return f"No result has been marked as checked by the inspector.{changes}"
    if checked == len(subjects):
        return f"The inspector has checked {'every' if checked > 1 else 'the'} result.{changes}"
    worrying = [each for each in subjects if each.summary.priority.status == "over"]
    part = f", and {sum(each.is_checked for each in worrying)} of the {len(worrying)} above a limit" if worrying else ""
    return (
        f"The inspector has checked {checked} of the {len(subjects)} photos{part}. The rest are not checked.{changes}"
    )


def finding_words(subjects: Sequence[Subject], failures: int, heading: Heading) -> list[str]:
    """`subjects` has the worst first."""
    summaries = [each.summary for each in subjects]
    cracked = [each for each in subjects if each.summary.cracks]
    cracks = counted(sum(each.cracks for each in summaries), "crack") if cracked else "No cracks"
    where = f"{len(cracked)} of " if cracked else ""
    verb = "counted" if not cracked and any(each.suspected for each in summaries) else "found"
    sentences = [f"{cracks} {verb} in {f'{where}{len(subjects)} photos' if len(subjects) > 1 else 'the photo'}."]
    if scaled := [each for each in cracked if each.summary.mm_per_px]:
        widest = max(scaled, key=lambda each: each.summary.widest or 0)
        summary = widest.summary
        size = Units(heading.unit).width(summary.widest or 0, summary.uncertainty).replace(" ", "\N{NO-BREAK SPACE}")
        place = f", in {widest.title}" if len(subjects) > 1 else ""
        which = "The widest" if len(scaled) == len(cracked) else "The widest that could be measured"
        sentences[0] += f" {which} is {size}{place}{'; its width is in doubt' if summary.is_in_doubt else ''}."
    if suspected := [each for each in summaries if each.suspected]:
        sentences[0] += f" {_suspected_words(suspected, heading)}"
    told = (standing for standing in standings(summaries) if standing != NO_CRACKS)
    sentences += [_standing_words(standing, summaries) for standing in told]
    if failures:
        sentences.append(f"Not inspected: {counted(failures, 'photo')}, listed at the end with the cause.")
    return sentences


def _suspected_words(summaries: Sequence[Summary], heading: Heading) -> str:
    count = sum(each.suspected for each in summaries)
    words = f"{counted(count, 'suspected crack')} {'is' if count == 1 else 'are'} still to be checked"
    if widths := [each.widest_suspected or 0 for each in summaries if each.mm_per_px]:
        width = Units(heading.unit).width(max(widths)).replace(" ", "\N{NO-BREAK SPACE}")
        words += f", up to {width}{'' if len(widths) == len(summaries) else ' where there is a scale'}"
    decisive = sum(any(each.is_suspected and each.decides_grade for each in summary.questions) for summary in summaries)
    return f"{words}." + (
        f" If accepted, that would worsen the grade of {counted(decisive, 'photo')}." if decisive else ""
    )


def _standing_words(standing: str, summaries: Sequence[Summary]) -> str:
    own = [each for each in summaries if each.standing == standing]
    start = f"{standing}: {counted(len(own), 'photo')}." if len(summaries) > 1 else f"{standing}."
    if standing == NO_SCALE:
        return f"{start} Widths there are unknown, and may be over any limit."
    if standing == TOO_COARSE:
        coarsest = max(each.mm_per_px or 0 for each in own)
        return (
            f"{start} A pixel there covers up to {coarsest:.2g} mm, so a crack that is over the limit may not be seen."
        )
    if standing == NOT_GRADED.name:
        return f"{start} A crack there could not be measured well enough."
    near = sum(bool(each.grade and each.grade.borderline) for each in own)
    where = f"In {near} of them the" if len(own) > 1 else "The"
    return f"{start} {where} uncertainty reaches across a limit." if near else start


def _span(dates: Sequence[str | None]) -> str:
    known = sorted(each[:10] for each in dates if each)
    if not known:
        return "No date is recorded"
    undated = f"; {counted(len(dates) - len(known), 'photo')} with no date" if len(known) < len(dates) else ""
    return " to ".join(dict.fromkeys((known[0], known[-1]))) + undated
