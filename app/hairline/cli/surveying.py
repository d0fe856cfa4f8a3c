"""What `inspect` and `map` share: their options, inspecting the photos, and the totals."""

import argparse
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from os.path import exists, isfile, lexists, realpath
from pathlib import Path
from typing import TYPE_CHECKING

from hairline.cli.console import add_model_options, typed
from hairline.cli.options import check_folder, scheme_of, write_result
from hairline.cli.reporting import add_report_options, commission_of, write_report
from hairline.core.errors import HairlineError, complain
from hairline.core.typed import DISTANCE_M, MM_PER_PX
from hairline.detection.model import SHIPPED_AREAS, Model, shipped_models
from hairline.measurement.scale import GivenScale
from hairline.presentation.exports.dxf import cracks_dxf
from hairline.presentation.exports.names import DRAWING_SUFFIX
from hairline.presentation.wording import Unit
from hairline.survey.cluster import Workers, cluster
from hairline.survey.folders import reset_words
from hairline.survey.following import forget
from hairline.survey.jobs import Job
from hairline.survey.ledger import Ledger
from hairline.survey.photos import find_photos
from hairline.survey.progress import Progress
from hairline.survey.settings import SurveySettings, job_details_of
from hairline.survey.surfaces import SurveyMap
from hairline.survey.survey import MISSING, Done, Failed, Survey
from hairline.survey.tables import write_tables

if TYPE_CHECKING:
    from hairline.presentation.sheet import Sheet
    from hairline.report.report import Report

_REPORT_SECONDS = 5


def add_survey_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("inputs", type=Path, nargs="+", metavar="PHOTO_OR_FOLDER")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    add_model_options(parser)
    scale = parser.add_mutually_exclusive_group()
    scale.add_argument(
        "--mm-per-px", type=typed(MM_PER_PX.parse), metavar="X", help="the size of a pixel on the surface"
    )
    scale.add_argument("--distance-m", type=typed(DISTANCE_M.parse), metavar="X", help="from the camera to the surface")
    parser.add_argument(
        "--photos",
        type=Path,
        metavar="TABLE",
        help="a CSV or .xlsx with each photo's scale, caption, location and element",
    )
    parser.add_argument(
        "--anew", action="store_true", help="run the model again, also where a result was checked, corrected or given"
    )
    parser.add_argument(
        "--drop-missing", action="store_true", help="remove the results of photos that are no longer in the folder"
    )
    parser.add_argument(
        "--mend", action="store_true", help="go on from what can still be read, if the record in --out is damaged"
    )
    parser.add_argument("--dxf", action="store_true", help="write each photo's centre lines, to scale, for CAD")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="inspect the photos on your own Dask cluster")
    add_report_options(parser)


@contextmanager
def reserved_ledger(options: argparse.Namespace) -> Iterator[Ledger]:
    check_folder(options.out)
    ledger = Ledger(options.out)
    if options.mend and (reset := ledger.mend()):
        complain(reset_words(reset))
    with ledger.reserved():
        yield ledger


def settings_of(options: argparse.Namespace, earlier: SurveySettings | None) -> SurveySettings:
    inputs = [realpath(each) for each in options.inputs]
    title = Path(inputs[0]).name if len(inputs) == 1 else Path(inputs[0]).parent.name
    model, area_model = (
        realpath(each) if each and each not in (*shipped_models(), SHIPPED_AREAS) else each
        for each in (options.model, options.area_model)
    )
    scale = GivenScale(options.mm_per_px, options.distance_m)
    left_out = [path for path in earlier.left_out if path not in inputs] if earlier else []
    settings = SurveySettings(title, inputs, title, scale, scheme_of(options), model, left_out, area_model)
    return replace(settings, unit=options.units or "mm")


@contextmanager
def workers_for(survey: Survey, options: argparse.Namespace) -> Iterator[Workers]:
    if options.scheduler and isinstance(survey.finder, Model):
        with cluster(options.scheduler, survey.finder, options.provider) as workers:
            yield workers
    else:
        yield Workers.here(survey.finder)


def inspect_all(
    survey: Survey,
    jobs: Sequence[Job],
    workers: Workers,
    options: argparse.Namespace,
    pass_on: Callable[[Done], None] = lambda done: None,
) -> tuple[list[Done], list[Failed], bool]:
    """Tells of each photo as it is done. The last value says whether all went well."""
    for job in jobs if options.anew else ():
        survey.detect_anew(job)
    if options.drop_missing:
        jobs = _without_missing(survey, jobs, options.inputs)
    done, failed, faults, progress = [], [], 0, Progress(len(jobs))
    with closing(survey.run(jobs, workers.examine, workers.at_once, workers.give_up)) as outcomes:
        for outcome in outcomes:
            progress.add(outcome)
            if isinstance(outcome, Failed):
                complain(f"{outcome.job.photo}: {outcome.cause}")
                failed.append(outcome)
                continue
            done.append(outcome)
            tell(outcome, progress)
            try:
                pass_on(outcome)
            except HairlineError as error:
                complain(f"{outcome.job.photo}: {error}")
                faults += 1
    return done, failed, not (failed or faults) and all(map(exists, options.inputs))


def _without_missing(survey: Survey, jobs: Sequence[Job], inputs: Sequence[Path]) -> list[Job]:
    """Nothing is dropped while an input is out of reach or empty, as when its card is unplugged."""
    if unreached := [each for each in inputs if not any(map(isfile, find_photos([each])))]:
        complain(f"{unreached[0]}: no photo is there, so --drop-missing drops nothing")
        return list(jobs)
    for job in jobs:
        if not lexists(job.photo):
            forget(survey.ledger, job)
            print(f"{job.photo}: no longer there, so its results are removed")
    return [job for job in jobs if lexists(job.photo)]


def tell(done: Done, progress: Progress) -> None:
    job = done.job
    count = f"[{progress.words}] " if progress.total > 1 else ""
    notes = [f"saved as {job.stem}"] * job.is_renamed + ["found before"] * (not done.is_new)
    notes += ["its card was not used"] * (done.summary.has_card and done.summary.scale_source != "card")
    print(f"{count}{job.photo}: {done.summary.words}{''.join(f' ({note})' for note in notes)}", flush=True)
    if done.is_missing:
        complain(f"{job.photo}: {MISSING}. --drop-missing takes it out")


def tell_of_surface(sheet: "Sheet", unit: Unit) -> None:
    print(f"{sheet.name}: {sheet.answer(unit)}. {' '.join(sheet.notes(unit))}", flush=True)


def reporter() -> Callable[[str, float], None]:
    """Prints how far a long step has come, every few seconds."""
    last = time.monotonic()

    def report(doing: str, share: float) -> None:
        nonlocal last
        if time.monotonic() - last > _REPORT_SECONDS:
            last = time.monotonic()
            print(f"{doing}: {share:.0%}", flush=True)

    return report


def write_drawings(survey: Survey, photos: Sequence[Done], options: argparse.Namespace) -> None:
    """After mapping, which may have given a photo its scale."""
    for done in photos:
        if done.summary.mm_per_px is None and (options.dxf or options.limit_mm or options.bands_mm):
            option = "--dxf" if options.dxf else "--limit-mm" if options.limit_mm else "--bands-mm"
            complain(f"{done.job.photo}: it has no scale, so {option} is not applied")
        elif options.dxf and done.summary.shows_any:
            write_result(survey.ledger, done.job.file(DRAWING_SUFFIX), cracks_dxf(survey.findings(done), survey.unit))


def write_totals(
    survey: Survey,
    settings: SurveySettings,
    surfaces: SurveyMap,
    failed: Sequence[Failed],
    options: argparse.Namespace,
    growth: Sequence[str] = (),
) -> None:
    """A run in which nothing worked leaves the last run's tables alone, unless they no longer hold."""
    ledger, has_results = survey.ledger, bool(surfaces.done or surfaces.sheets)
    if has_results:
        settings.keep_in(ledger)
    if has_results or any(each.has_outdated for each in failed):
        write_tables(survey, surfaces, failed, partial(write_result, ledger))

    def report() -> "Report":
        from hairline.report.of_photos import survey_report

        commission = commission_of(options, settings.title, job_details_of(ledger), survey.scheme)
        return survey_report(replace(commission, unit=survey.unit), survey, surfaces, failed, growth)

    if has_results:
        write_report(ledger, options, report)
