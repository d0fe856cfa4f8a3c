"""`hairline inspect`."""

import argparse
from collections.abc import Generator, Sequence
from contextlib import closing
from functools import partial
from os.path import realpath
from pathlib import Path

from app.commands import reporting, spot_options
from app.commands.options import Commands, check_folder, chosen_model, typed, write_result
from app.console import DONE, SOME_FAILED, add_model_options, complain
from app.corrections import Correction
from app.detection.model import Model, shipped_models
from app.errors import HairlineError
from app.export.drawing import cracks_dxf
from app.export.names import DRAWING_SUFFIX, REPORT
from app.given_mask import read_mask
from app.inspection import Inspection
from app.measurement.scale import GivenScale
from app.survey.brief import Brief
from app.survey.cluster import cluster
from app.survey.examining import Examined, corrected
from app.survey.jobs import Job, plan
from app.survey.ledger import Ledger
from app.survey.progress import Progress
from app.survey.survey import Done, Failed, Survey
from app.survey.tables import write_tables
from app.typed import DISTANCE_M, MM_PER_PX


def add_to(commands: Commands) -> None:
    inspection = commands.add_parser("inspect", help="write each photo's mask and measures")
    inspection.set_defaults(command=_inspect, resumes=True)
    inspection.add_argument("inputs", type=Path, nargs="+", metavar="PHOTO_OR_FOLDER")
    inspection.add_argument("--out", type=Path, required=True, metavar="DIR")
    add_model_options(inspection)
    scale = inspection.add_mutually_exclusive_group()
    scale.add_argument(
        "--mm-per-px", type=typed(MM_PER_PX.parse), metavar="X", help="the size of a pixel on the surface"
    )
    scale.add_argument("--distance-m", type=typed(DISTANCE_M.parse), metavar="X", help="from the camera to the surface")
    inspection.add_argument("--mask", type=Path, metavar="MASK.png", help="measure this mask; white is crack")
    inspection.add_argument(
        "--anew", action="store_true", help="run the model again, also where a result was checked, corrected or given"
    )
    inspection.add_argument("--dxf", action="store_true", help="write each photo's centre lines, to scale, for CAD")
    inspection.add_argument("--scheduler", metavar="ADDRESS", help="inspect the photos on your own Dask cluster")
    reporting.add_options(inspection)
    spot_options.add_options(inspection)


def _inspect(options: argparse.Namespace) -> int:
    check_folder(options.out)
    spot_options.check_options(options)
    ledger = Ledger(options.out)
    jobs = plan(options.inputs, ledger)
    if options.mask and (len(jobs) > 1 or options.scheduler):
        raise HairlineError("--mask goes with one photo, on this machine")
    try:
        mask = read_mask(options.mask) if options.mask else None
    except HairlineError as error:
        complain(f"{options.mask}: {error}")
        return SOME_FAILED
    finder = chosen_model(options) if mask is None else mask
    survey = Survey(ledger, finder, reporting.scheme_of(options), GivenScale(options.mm_per_px, options.distance_m))
    for job in jobs if options.anew else ():
        survey.detect_anew(job)

    done, failed, faults, progress = [], [], 0, Progress(len(jobs))
    fresh: dict[Path, Inspection] = {}
    with closing(_outcomes(survey, jobs, fresh, options)) as outcomes:
        for outcome in outcomes:
            progress.add(outcome)
            if isinstance(outcome, Failed):
                complain(f"{outcome.job.photo}: {outcome.cause}")
                fresh.pop(outcome.job.photo, None)
                failed.append(outcome)
                continue
            done.append(outcome)
            _tell(outcome, progress, options)
            try:
                _pass_on(survey, outcome, fresh.pop(outcome.job.photo, None), options)
            except HairlineError as error:
                complain(f"{outcome.job.photo}: {error}")
                faults += 1
    try:
        # A run in which nothing worked leaves the last run's tables alone, unless they no longer hold.
        if done:
            _write_totals(survey, done, failed, options)
        elif any(each.has_outdated for each in failed):
            write_tables(survey, done, failed, partial(write_result, ledger))
    except HairlineError as error:
        complain(error)
        return SOME_FAILED
    return SOME_FAILED if failed or faults else DONE


def _outcomes(
    survey: Survey, jobs: Sequence[Job], fresh: dict[Path, Inspection], options: argparse.Namespace
) -> Generator[Done | Failed]:
    """The library needs each inspection in full, so for it they are left in `fresh`."""

    def keeping(path: Path, corrections: tuple[Correction, ...]) -> Examined:
        fresh[path] = corrected(survey.finder, path, corrections)
        return Examined.of(fresh[path])

    if options.scheduler and isinstance(survey.finder, Model):
        with cluster(options.scheduler, survey.finder, options.provider) as (examiner, at_once):
            yield from survey.run(jobs, examiner, at_once)
    else:
        yield from survey.run(jobs, keeping if options.spot else None)


def _tell(done: Done, progress: Progress, options: argparse.Namespace) -> None:
    job = done.job
    count = f"[{progress.words}] " if progress.total > 1 else ""
    notes = [f"saved as {job.stem}"] * job.is_renamed + ["found before"] * (not done.is_new)
    notes += ["its card was not used"] * (done.summary.has_card and done.summary.scale_source != "card")
    print(f"{count}{job.photo}: {done.summary.words}{''.join(f' ({note})' for note in notes)}", flush=True)
    if done.summary.mm_per_px is None and (options.limit_mm or options.dxf):
        complain(f"{job.photo}: it has no scale, so {'--dxf' if options.dxf else '--limit-mm'} is not applied")


def _pass_on(survey: Survey, done: Done, inspection: Inspection | None, options: argparse.Namespace) -> None:
    if options.dxf and done.summary.mm_per_px and done.summary.shows_any:
        write_result(survey.ledger, done.job.file(DRAWING_SUFFIX), cracks_dxf(survey.in_miniature(done)[0]))
    if options.spot:
        from app.commands import to_spot

        try:
            print(f"  {to_spot.save(done.job.photo, survey.in_full(done, inspection), options)}", flush=True)
        except HairlineError as error:
            raise HairlineError(f"not saved to its spot: {error}") from error


def _write_totals(survey: Survey, done: list[Done], failed: list[Failed], options: argparse.Namespace) -> None:
    ledger, first = survey.ledger, Path(realpath(options.inputs[0]))
    title = first.name if len(options.inputs) == 1 else first.parent.name
    model = options.model if options.model in shipped_models() else realpath(options.model)
    inputs = [realpath(each) for each in options.inputs]
    Brief(options.title or title, inputs, title, survey.given_scale, survey.scheme, model).keep_in(ledger)
    write_tables(survey, done, failed, partial(write_result, ledger))
    if options.report:
        from app.report.of_photos import survey_report

        write_result(ledger, REPORT, survey_report(reporting.heading_of(options, title), survey, done, failed))
    elif ledger.row("files", REPORT) and (ledger.folder / REPORT).exists():
        print(f"{REPORT} is from an earlier run. Add --report to renew it.")
