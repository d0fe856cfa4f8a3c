"""`hairline compare`."""

import argparse
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

from hairline.change.pair import compare, in_order
from hairline.cli.console import DONE, SOME_FAILED, add_model_options, typed
from hairline.cli.options import (
    Commands,
    check_folder,
    chosen_model,
    scheme_of,
    write_result,
)
from hairline.cli.reporting import add_report_options, commission_of, job_file_of, wanted_files, write_report
from hairline.core.errors import HairlineError, complain, naming
from hairline.core.typed import MM_PER_PX
from hairline.detection.model import Model
from hairline.imaging.decoding import opened
from hairline.imaging.photo import read_photo
from hairline.inspection.pipeline import Inspection, inspect
from hairline.job.details import JobDetails
from hairline.measurement.scale import typed_scale
from hairline.presentation.change_wording import smallest_change, verdict_words
from hairline.presentation.exports.change_records import pair_record
from hairline.presentation.exports.names import CHANGE_MAP, COMPARISON
from hairline.presentation.exports.pictures import change_png
from hairline.presentation.exports.records import as_json
from hairline.presentation.wording import Unit
from hairline.survey.ledger import Ledger

if TYPE_CHECKING:
    from hairline.report.report import Report

_LARGE_MP = 40


def add_to(commands: Commands) -> None:
    parser = commands.add_parser("compare", help="say what has grown between two photos of a spot")
    parser.set_defaults(command=_compare)
    parser.add_argument("past", type=Path, metavar="PAST")
    parser.add_argument("current", type=Path, metavar="CURRENT")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    parser.add_argument("--mm-per-px", type=typed(MM_PER_PX.parse), metavar="X", help="of CURRENT")
    add_model_options(parser)
    add_report_options(parser)


def _compare(options: argparse.Namespace) -> int:
    check_folder(options.out)
    ledger = Ledger(options.out)
    with ledger.reserved():
        return _compare_into(ledger, options)


def _compare_into(ledger: Ledger, options: argparse.Namespace) -> int:
    unit: Unit = options.units or "mm"
    scheme = scheme_of(options)
    given, model = job_file_of(options, scheme), chosen_model(options)

    def report() -> "Report":
        from hairline.report.of_comparison import comparison_report

        return comparison_report(
            commission_of(options, pair.current.photo.name, given.over(JobDetails()), scheme), pair
        )

    try:
        past, current = _both_inspected(options.past, options.current, model, is_past_drawn=bool(wanted_files(options)))
        current = current.with_scale(typed_scale(options.mm_per_px)) if options.mm_per_px else current
        pair = compare(*in_order(past, current))
        files = {CHANGE_MAP: change_png(pair, unit), COMPARISON: as_json(pair_record(pair))}
        for name, content in files.items():
            write_result(ledger, name, content)
        write_report(ledger, options, report)
    except HairlineError as error:
        complain(error)
        return SOME_FAILED
    print(*filter(None, (verdict_words(pair.comparison, unit), smallest_change(pair.comparison, unit))))
    if pair.past is not past:
        complain(f"by their own dates {options.past} is the later photo, so it was taken as the current one")
    return DONE


def _both_inspected(first: Path, second: Path, model: Model, *, is_past_drawn: bool) -> tuple[Inspection, Inspection]:
    """Side by side, or in turn where memory matters more."""
    if max(map(_megapixels, (first, second))) < _LARGE_MP:
        with ThreadPoolExecutor(2) as pool:
            past, current = pool.map(lambda path: _inspected(path, model), (first, second))
        return past, current
    if is_past_drawn:
        return _inspected(first, model), _inspected(second, model)
    past, current = _inspected(first, model).as_past(), _inspected(second, model)
    if in_order(past, current)[0] is past:
        return past, current
    current = current.as_past()
    return _inspected(first, model), current


def _megapixels(path: Path) -> float:
    with naming(path), opened(path) as image:
        return image.width * image.height / 1e6


def _inspected(path: Path, model: Model) -> Inspection:
    with naming(path):
        return inspect(read_photo(path), model)
