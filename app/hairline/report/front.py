"""What every report has: the first page, the signature, and the note of method and limits."""

from collections.abc import Iterable, Sequence

from hairline import __version__
from hairline.core.text import counted
from hairline.grading.quantities import summed
from hairline.grading.schemes import NOT_GRADED
from hairline.measurement.defects import CRACK, kind_called
from hairline.presentation.wording import Units, area_words, scheme_words
from hairline.report.document import ACCENT, QUIET, Document
from hairline.report.subject import Heading, Subject
from hairline.survey.summary import NO_CRACKS, NO_SCALE, TOO_COARSE, Summary, statuses

_BLANK = "." * 60


_MEASURING = (
    "Each crack's length is measured along its centre line, and its width from the photo's grey levels across that "
    "line. Widest is the largest width that holds over a short stretch where both lips are sound, and not at a pore "
    "or a chip. The figure after ± covers about nine readings in ten, and includes the scale's own uncertainty where "
    "that is known. A scale that was typed is taken as exact. A grade is borderline where the uncertainty reaches "
    "across a limit. A suspected crack is one that the model is not sure of: it is drawn dashed, and is in no total "
    "or grade."
)
_LIMITS = (
    "Only what the photos show was inspected. Faint, short or very straight cracks can be missed, and joints, edges "
    "or paint can be taken for cracks. A crack that is filled with pale dust reads too fine. A scale from a distance "
    "or from two points holds only where the surface faces the camera. Photos that could not be joined may count a "
    "crack more than once. A grade compares a width with a limit: it is a prompt for an engineer, not a judgement of "
    "the structure."
)
_AREAS = (
    "An area is one that the inspector marked or accepted, or that a model is sure of. A suspected one is drawn "
    "dashed, and is in no total. The model misses many, so a photo without one is not shown to be free of them."
)
_MAPPING = (
    "Photos that overlap are placed in one plane, by the texture of their surface. Each stretch of a crack is "
    "measured in the photo that shows it best. A photo's own page has the surface's numbers for its cracks, and the "
    "sizes of what that photo alone shows. What stands out of the plane is not to scale."
)
_COMPARING = (
    "Two visits are aligned by the texture of their surface. Length counts as new only where the past photo shows "
    "no crack, and a movement only beyond its uncertainty. Opening and sliding are read from the pattern on a "
    "crack's two faces, by digital image correlation; sliding is positive where the far face has moved to the right. "
    "Where there is no pattern, the dark line is compared, and a wet crack can then read wider. "
    "Cracks open in the cold."
)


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
            (
                "Graded by",
                "; ".join(scheme_words(each, heading.unit) for each in (heading.scheme, *heading.other_schemes)),
            ),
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


def finding_words(subjects: Sequence[Subject], failures: int, heading: Heading, noun: str) -> list[str]:
    """`subjects` has the worst first, and each is a `noun`."""
    summaries = [each.summary for each in subjects]
    cracked = [each for each in subjects if each.summary.cracks]
    cracks = CRACK.counted(sum(each.cracks for each in summaries)) if cracked else "No cracks"
    where = f"{len(cracked)} of " if cracked else ""
    verb = "counted" if not cracked and any(each.suspected for each in summaries) else "found"
    within = "in" if noun == "photo" else "on"
    sentences = [
        f"{cracks} {verb} {within} {f'{where}{len(subjects)} {noun}s' if len(subjects) > 1 else f'the {noun}'}."
    ]
    if scaled := [each for each in cracked if each.summary.mm_per_px]:
        widest = max(scaled, key=lambda each: each.summary.widest or 0)
        summary = widest.summary
        size = Units(heading.unit).width(summary.widest or 0, summary.uncertainty).replace(" ", "\N{NO-BREAK SPACE}")
        place = f", {within} {widest.title}" if len(subjects) > 1 else ""
        which = "The widest" if len(scaled) == len(cracked) else "The widest that could be measured"
        # A surface's name ends in a number, which must not run into the next sentence's.
        which, place = (f"{which}{place},", "") if place and noun != "photo" else (which, place)
        sentences[0] += f" {which} is {size}{place}{'; its width is in doubt' if summary.is_in_doubt else ''}."
    if suspected := [each for each in summaries if each.suspected]:
        sentences[0] += f" {_suspected_words(suspected, heading, noun)}"
    told = (status for status in statuses(summaries) if status != NO_CRACKS)
    sentences += [_status_words(status, summaries, noun) for status in told]
    sentences += _area_sentences(summaries, heading)
    if failures:
        sentences.append(f"Not inspected: {counted(failures, 'photo')}, listed at the end with the cause.")
    return sentences


def _area_sentences(summaries: Sequence[Summary], heading: Heading) -> list[str]:
    """Pixels are never added to millimetres, nor to those of another photo."""
    scaled = summed(total for each in summaries if each.mm_per_px for total in each.areas)
    unscaled = summed(total for each in summaries if not each.mm_per_px for total in each.areas)
    parts = [
        area_words(scaled, 0, Units(heading.unit)),
        *(f"{kind_called(each.kind).counted(each.count)} with no scale" for each in unscaled),
        area_words((), sum(len(each.suspected_areas) for each in summaries), Units(heading.unit)),
    ]
    return [f"Areas: {'. '.join(filter(None, parts))}."] * any(parts)


def _suspected_words(summaries: Sequence[Summary], heading: Heading, noun: str) -> str:
    count = sum(each.suspected for each in summaries)
    words = f"{CRACK.counted(count, 'suspected')} {'is' if count == 1 else 'are'} still to be checked"
    if widths := [each.widest_suspected or 0 for each in summaries if each.mm_per_px]:
        width = Units(heading.unit).width(max(widths)).replace(" ", "\N{NO-BREAK SPACE}")
        words += f", up to {width}{'' if len(widths) == len(summaries) else ' where there is a scale'}"
    decisive = sum(any(each.is_suspected and each.decides_grade for each in summary.questions) for summary in summaries)
    return f"{words}." + (
        f" If accepted, that would worsen the grade of {counted(decisive, noun)}." if decisive else ""
    )


def _status_words(status: str, summaries: Sequence[Summary], noun: str) -> str:
    own = [each for each in summaries if each.status == status]
    start = f"{status}: {counted(len(own), noun)}." if len(summaries) > 1 else f"{status}."
    if status == NO_SCALE:
        return f"{start} Widths there are unknown, and may be over any limit."
    if status == TOO_COARSE:
        coarsest = max(each.mm_per_px or 0 for each in own)
        return (
            f"{start} A pixel there covers up to {coarsest:.2g} mm, so a crack that is over the limit may not be seen."
        )
    if status == NOT_GRADED.name:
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


def write_method(
    document: Document,
    models: Iterable[str | None],
    *,
    compares: bool = False,
    maps: bool = False,
    has_areas: bool = False,
) -> None:
    ways = (f'the model "{name}"' if name else "a mask that the inspector gave" for name in dict.fromkeys(models))
    document.heading("Method and limits", room_mm=50)
    document.paragraph(f"Cracks were found with Hairline {__version__}, by {' and '.join(ways)}. {_MEASURING}", 8.5)
    for words in (*[_AREAS] * has_areas, *[_MAPPING] * maps, *[_COMPARING] * compares, _LIMITS):
        document.paragraph(words, 8.5)
