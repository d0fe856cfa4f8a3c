"""What every report begins with: the job, the contents, the engineer's conclusions and the signatures."""

from collections.abc import Iterable, Iterator, Sequence

from hairline.core.text import counted
from hairline.job.details import LINES, TEXTS, JobDetails
from hairline.presentation.wording import scheme_words
from hairline.report import pictures
from hairline.report.content import (
    A4_MM,
    BODY,
    LETTER_MM,
    QUIET,
    SUBTITLE,
    TITLE,
    Block,
    Content,
    Contents,
    Facts,
    Heading,
    Letterhead,
    Paragraph,
    Signatures,
)
from hairline.report.subject import Commission

PHOTOGRAPHED = "Photographed"
_TOLD = ("client", "job_number", "site", "weather", "inspector", "checked_by")


def content_of(
    kind: str,
    commission: Commission,
    dates: Sequence[str | None],
    summary: Iterable[Block],
    rest: Iterable[Block],
    dated: str = PHOTOGRAPHED,
) -> Content:
    """`dates` are those of the photos. The `summary` stands on the first page."""
    job, title = commission.job, commission.title
    schemes = "; ".join(scheme_words(each, commission.unit) for each in (commission.scheme, *commission.other_schemes))
    facts = [
        *job_facts(job),
        (dated, _span(dates)),
        ("Report made", str(commission.issued_on)),
        ("Graded by", schemes),
    ]
    blocks = [
        Letterhead(job.firm, pictures.of_logo(job.logo) if job.logo else None),
        Paragraph(kind, SUBTITLE),
        Paragraph(title[:200], TITLE),
        Facts(facts),
        Heading("Summary"),
        *summary,
        Paragraph("Contents", SUBTITLE, stays_with_next=True),
        Contents(),
        *_opinion(job),
        *rest,
    ]
    footer = " · ".join(filter(None, (job.job_number, f"{kind}: {title}", job.firm.partition("\n")[0])))
    return Content(f"{kind}: {title}", job.inspector, footer, LETTER_MM if commission.unit == "in" else A4_MM, blocks)


def job_facts(job: JobDetails) -> list[tuple[str, str]]:
    return [(LINES[name], getattr(job, name)) for name in _TOLD if getattr(job, name)]


def _opinion(job: JobDetails) -> Iterator[Block]:
    texts = {title: text for name, title in TEXTS.items() if (text := getattr(job, name))}
    for title, text in texts.items():
        yield Heading(title)
        yield from (Paragraph(line) for line in text.splitlines() if line.strip())
    if not texts:
        yield from (
            Heading("Conclusions"),
            Paragraph("The engineer has written none.", BODY, QUIET, stays_with_next=True),
        )
    yield Signatures(
        [(f"{LINES[name]}: signature and date", getattr(job, name)) for name in ("inspector", "checked_by")]
    )


def _span(dates: Sequence[str | None]) -> str:
    known = sorted(each[:10] for each in dates if each)
    if not known:
        return "No date is recorded"
    undated = f"; {counted(len(dates) - len(known), 'photo')} with no date" if len(known) < len(dates) else ""
    return " to ".join(dict.fromkeys((known[0], known[-1]))) + undated
