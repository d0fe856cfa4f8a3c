"""The options of a report, and its files."""

import argparse
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from hairline.cli.options import add_grading_options, write_result
from hairline.core.errors import complain
from hairline.grading.schemes import Scheme
from hairline.job.details import JobDetails, checked_text
from hairline.job.job_file import JobFile, read_job_file
from hairline.presentation.exports.names import QUANTITIES, REPORT, WORD_REPORT
from hairline.survey.ledger import Ledger

if TYPE_CHECKING:
    from hairline.report.report import Report
    from hairline.report.subject import Commission

_FILES = {"report": REPORT, "docx": WORD_REPORT, "xlsx": QUANTITIES}


def add_report_options(parser: argparse.ArgumentParser, *, is_optional: bool = True) -> None:
    add_grading_options(parser)
    group = parser.add_argument_group("the report")
    for option, name in _FILES.items() if is_optional else ():
        group.add_argument(f"--{option}", action="store_true", help=f"write {name} too")
    group.add_argument("--job", type=Path, metavar="FILE.toml", help="the client, firm, rates and conclusions")
    group.add_argument("--title", metavar="TEXT", help="what was inspected")
    group.add_argument("--inspector", metavar="NAME", help="in place of the name in the app's settings")
    group.add_argument("--units", choices=("mm", "in"), help="of reports, drawings and tables")


def job_file_of(options: argparse.Namespace, scheme: Scheme) -> JobFile:
    """With the options that stand for its keys."""
    given = read_job_file(options.job, scheme.bands) if options.job else JobFile()
    typed = {
        name: checked_text(f"--{name}", text) for name in ("title", "inspector") if (text := getattr(options, name))
    }
    return replace(given, fields={**given.fields, **typed})


def commission_of(options: argparse.Namespace, title: str, job: JobDetails, scheme: Scheme) -> "Commission":
    from hairline.report.subject import Commission
    from hairline.storage.settings import load_settings

    return Commission(job.title or title, load_settings().with_the_firm(job), scheme, options.units or "mm")


def tell_of_unused(report: "Report") -> None:
    for sentence in report.takeoff.unused:
        complain(sentence)


def wanted_files(options: argparse.Namespace) -> list[str]:
    return [name for option, name in _FILES.items() if getattr(options, option)]


def write_report(ledger: Ledger, options: argparse.Namespace, make: Callable[[], "Report"]) -> None:
    """The files that were asked for. It tells of any other that an earlier run has left."""
    if wanted := wanted_files(options):
        report = make()
        tell_of_unused(report)
        for name in wanted:
            write_result(ledger, name, report.file(name))
    for option, name in _FILES.items():
        if name not in wanted and ledger.has_written(name) and (ledger.folder / name).exists():
            print(f"{name} is from an earlier run. Add --{option} to renew it.")
