"""What was found, in the sentences of a report's first page."""

from collections.abc import Sequence

from hairline.core.text import counted
from hairline.grading.quantities import summed
from hairline.grading.schemes import NOT_GRADED
from hairline.measurement.defects import CRACK, kind_called
from hairline.presentation.wording import Unit, Units, area_words
from hairline.report.subject import Subject
from hairline.survey.summary import NO_CRACKS, NO_SCALE, TOO_COARSE, Summary, statuses


def checking_words(subjects: Sequence[Subject], noun: str = "photo") -> str:
    checked, corrected = sum(each.is_checked for each in subjects), sum(each.summary.is_corrected for each in subjects)
    changes = (
        f" The inspector accepted, rejected or corrected defects in {counted(corrected, noun)}." if corrected else ""
    )
    if not checked:
        return f"No result has been marked as checked by the inspector.{changes}"
    if checked == len(subjects):
        return f"The inspector has checked {'every' if checked > 1 else 'the'} result.{changes}"
    worrying = [each for each in subjects if each.summary.priority.status == "over"]
    part = f", and {sum(each.is_checked for each in worrying)} of the {len(worrying)} above a limit" if worrying else ""
    return (
        f"The inspector has checked {checked} of the {len(subjects)} {noun}s{part}. The rest are not checked.{changes}"
    )


def finding_words(subjects: Sequence[Subject], failures: int, unit: Unit, noun: str) -> list[str]:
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
        if widest.summary.at_most:
            widest = max(scaled, key=lambda each: each.summary.at_most or 0)
        summary = widest.summary
        width = Units(unit).width
        size = f"under {width(summary.at_most)}" if summary.at_most else width(summary.widest or 0, summary.uncertainty)
        size = size.replace(" ", "\N{NO-BREAK SPACE}")
        place = f", {within} {widest.title}" if len(subjects) > 1 else ""
        which = "The widest" if len(scaled) == len(cracked) else "The widest that has a scale"
        # A surface's name ends in a number, which must not run into the next sentence's.
        which, place = (f"{which}{place},", "") if place and noun != "photo" else (which, place)
        sentences[0] += f" {which} is {size}{place}{'; its width is in doubt' if summary.is_in_doubt else ''}."
    if suspected := [each for each in summaries if each.suspected]:
        sentences[0] += f" {_suspected_words(suspected, unit, noun)}"
    told = (status for status in statuses(summaries) if status != NO_CRACKS)
    sentences += [_status_words(status, summaries, unit, noun) for status in told]
    sentences += _area_sentences(summaries, unit)
    if failures:
        sentences.append(f"Not inspected: {counted(failures, 'photo')}, listed at the end with the cause.")
    return sentences


def _area_sentences(summaries: Sequence[Summary], unit: Unit) -> list[str]:
    """Pixels are never added to millimetres, nor to those of another photo."""
    scaled = summed(total for each in summaries if each.mm_per_px for total in each.areas)
    unscaled = summed(total for each in summaries if not each.mm_per_px for total in each.areas)
    parts = [
        area_words(scaled, 0, Units(unit)),
        *(f"{kind_called(each.kind).counted(each.count)} with no scale" for each in unscaled),
        area_words((), sum(len(each.suspected_areas) for each in summaries), Units(unit)),
    ]
    return [f"Areas: {'. '.join(filter(None, parts))}."] * any(parts)


def _suspected_words(summaries: Sequence[Summary], unit: Unit, noun: str) -> str:
    count = sum(each.suspected for each in summaries)
    words = f"{CRACK.counted(count, 'suspected')} {'is' if count == 1 else 'are'} still to be checked"
    if widths := [each.suspected_up_to for each in summaries if each.mm_per_px]:
        width = Units(unit).width(max(widths)).replace(" ", "\N{NO-BREAK SPACE}")
        words += f", up to {width}{'' if len(widths) == len(summaries) else ' where there is a scale'}"
    decisive = sum(any(each.is_suspected and each.decides_grade for each in summary.questions) for summary in summaries)
    return f"{words}." + (
        f" If accepted, that would worsen the grade of {counted(decisive, noun)}." if decisive else ""
    )


def _status_words(status: str, summaries: Sequence[Summary], unit: Unit, noun: str) -> str:
    own = [each for each in summaries if each.status == status]
    start = f"{status}: {counted(len(own), noun)}." if len(summaries) > 1 else f"{status}."
    if status == NO_SCALE:
        return f"{start} Widths there are unknown, and may be over any limit."
    if status == TOO_COARSE:
        coarsest = max(each.mm_per_px or 0 for each in own)
        pixel = f"{coarsest / Units(unit).step:.2g} {unit}"
        return f"{start} A pixel there covers up to {pixel}, so a crack that is over the limit may not be seen."
    if status == NOT_GRADED.name:
        return f"{start} A crack there could not be measured well enough."
    near = sum(bool(each.grade and each.grade.borderline) for each in own)
    where = f"In {near} of them the" if len(own) > 1 else "The"
    return f"{start} {where} uncertainty reaches across a limit." if near else start
