"""`hairline inspect`."""

import argparse
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from os.path import exists, isfile, lexists, realpath
from pathlib import Path

from hairline.cli import spot_options
from hairline.cli.console import DONE, SOME_FAILED, add_mask_value_option, add_model_options, typed
from hairline.cli.options import (
    Commands,
    add_report_options,
    check_folder,
    chosen_model,
    heading_of,
    scheme_of,
    write_result,
)
from hairline.core.arrays import Mask
from hairline.core.errors import HairlineError, complain
from hairline.core.text import counted
from hairline.core.typed import DISTANCE_M, MM_PER_PX
from hairline.detection.model import Model, load_model, shipped_models
from hairline.imaging.given_mask import read_mask
from hairline.measurement.scale import GivenScale
from hairline.presentation.exports.dxf import cracks_dxf
from hairline.presentation.exports.names import DRAWING_SUFFIX, REPORT
from hairline.survey.cluster import cluster
from hairline.survey.edits import Edits
from hairline.survey.folders import reset_words
from hairline.survey.following import forget
from hairline.survey.jobs import Job, plan
from hairline.survey.ledger import Ledger
from hairline.survey.photos import find_photos
from hairline.survey.progress import Progress
from hairline.survey.settings import SurveySettings
from hairline.survey.survey import MISSING, Done, Failed, Survey
from hairline.survey.tables import PHOTOS, write_tables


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
    add_mask_value_option(inspection)
    inspection.add_argument(
        "--anew", action="store_true", help="run the model again, also where a result was checked, corrected or given"
    )
    inspection.add_argument(
        "--drop-missing", action="store_true", help="remove the results of photos that are no longer in the folder"
    )
    inspection.add_argument(
        "--mend", action="store_true", help="go on from what can still be read, if the record in --out is damaged"
    )
    inspection.add_argument("--dxf", action="store_true", help="write each photo's centre lines, to scale, for CAD")
    inspection.add_argument("--scheduler", metavar="ADDRESS", help="inspect the photos on your own Dask cluster")
    add_report_options(inspection)
    spot_options.add_options(inspection)


def _inspect(options: argparse.Namespace) -> int:
    check_folder(options.out)
    spot_options.check_options(options)
    ledger = Ledger(options.out)
    if options.mend and (reset := ledger.mend()):
        complain(reset_words(reset))
    with ledger.reserved():
        return _inspect_into(ledger, options)


def _inspect_into(ledger: Ledger, options: argparse.Namespace) -> int:
    earlier, settings = SurveySettings.of(ledger), _settings_of(options)
    if earlier:
        settings = replace(settings, left_out=[path for path in earlier.left_out if path not in settings.inputs])
    jobs = plan(options.inputs, ledger, set(settings.left_out))
    if options.mask and (len(jobs) > 1 or options.scheduler):
        raise HairlineError("--mask goes with one photo, on this machine")
    try:
        mask = read_mask(options.mask, options.mask_value) if options.mask else None
    except HairlineError as error:
        complain(f"{options.mask}: {error}")
        return SOME_FAILED
    finder = chosen_model(options) if mask is None else mask
    if (options.mask or options.anew) and jobs and earlier and earlier.inputs != settings.inputs:
        all_jobs, given = earlier.jobs(ledger), {realpath(job.photo) for job in jobs}
        own = [job for job in all_jobs if realpath(job.photo) in given]
        if len(own) == len(given):
            return _redo_part_of_survey(ledger, earlier, all_jobs, own, finder, options)

    survey = Survey(ledger, finder, scheme_of(options), settings.given_scale)
    for job in jobs if options.anew else ():
        survey.detect_anew(job)
    if options.drop_missing:
        jobs = _without_missing(survey, jobs, options.inputs)
    done, failed, is_whole = _run(survey, jobs, options)
    return _finish(survey, settings, done, failed, options) or (DONE if is_whole else SOME_FAILED)


def _settings_of(options: argparse.Namespace) -> SurveySettings:
    inputs = [realpath(each) for each in options.inputs]
    title = Path(inputs[0]).name if len(inputs) == 1 else Path(inputs[0]).parent.name
    model = options.model if options.model in shipped_models() else realpath(options.model)
    scale = GivenScale(options.mm_per_px, options.distance_m)
    return SurveySettings(options.title or title, inputs, title, scale, scheme_of(options), model)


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


def _redo_part_of_survey(
    ledger: Ledger,
    settings: SurveySettings,
    jobs: Sequence[Job],
    part: Sequence[Job],
    finder: Model | Mask,
    options: argparse.Namespace,
) -> int:
    """With a mask, or anew. The survey keeps its other photos, and any scale or limit that is not given."""
    scheme = scheme_of(options, otherwise=settings.scheme)
    survey = Survey(ledger, load_model(settings.model or "default", options.provider), scheme, settings.given_scale)
    redoing, progress, faults = replace(survey, finder=finder) if options.mask else survey, Progress(len(part)), 0
    for job in part:
        try:
            progress.add(done := _redone(redoing, job, options))
            _tell(done, progress, options)
            _pass_on(redoing, done, options)
        except HairlineError as error:
            complain(f"{job.photo}: {error}")
            faults += 1
    if faults == len(part):
        return SOME_FAILED
    outcomes = list(survey.run(jobs))
    all_done = [each for each in outcomes if isinstance(each, Done)]
    failed = [each for each in outcomes if isinstance(each, Failed)]
    if others := len(failed) + sum(each.is_missing for each in all_done):
        complain(f"{counted(others, 'other photo')} of the survey cannot be read or found; {PHOTOS} names them")
    settings = replace(settings, title=options.title or settings.title, scheme=scheme)
    return _finish(survey, settings, all_done, failed, options) or (SOME_FAILED if faults else DONE)


def _redone(survey: Survey, job: Job, options: argparse.Namespace) -> Done:
    if options.anew:
        survey.detect_anew(job)
    done, given = _updated(survey, job), _settings_of(options).given_scale
    scale = given.of(survey.findings(done).result.photo)
    # The survey's own scale is no choice for this photo, and follows the next one that the survey is given.
    choice = Edits() if given == survey.given_scale else Edits().with_common_scale(scale)
    survey.edit(done, lambda now: replace(choice, corrections=now.corrections) if scale else now, is_checked=False)
    return replace(_updated(survey, job), is_new=done.is_new)


def _updated(survey: Survey, job: Job) -> Done:
    if isinstance(outcome := survey.update(job), Failed):
        raise HairlineError(outcome.cause)
    return outcome


def _run(survey: Survey, jobs: Sequence[Job], options: argparse.Namespace) -> tuple[list[Done], list[Failed], bool]:
    """Tells of each photo as it is done. The last value says whether all went well."""
    done, failed, faults, progress = [], [], 0, Progress(len(jobs))
    with closing(_outcomes(survey, jobs, options)) as outcomes:
        for outcome in outcomes:
            progress.add(outcome)
            if isinstance(outcome, Failed):
                complain(f"{outcome.job.photo}: {outcome.cause}")
                failed.append(outcome)
                continue
            done.append(outcome)
            _tell(outcome, progress, options)
            try:
                _pass_on(survey, outcome, options)
            except HairlineError as error:
                complain(f"{outcome.job.photo}: {error}")
                faults += 1
    return done, failed, not (failed or faults) and all(map(exists, options.inputs))


def _finish(
    survey: Survey, settings: SurveySettings, done: list[Done], failed: list[Failed], options: argparse.Namespace
) -> int:
    try:
        # A run in which nothing worked leaves the last run's tables alone, unless they no longer hold.
        if done:
            _write_totals(survey, settings, done, failed, options)
        elif any(each.has_outdated for each in failed):
            write_tables(survey, done, failed, partial(write_result, survey.ledger))
    except HairlineError as error:
        complain(error)
        return SOME_FAILED
    return DONE


def _outcomes(survey: Survey, jobs: Sequence[Job], options: argparse.Namespace) -> Generator[Done | Failed]:
    if options.scheduler and isinstance(survey.finder, Model):
        with cluster(options.scheduler, survey.finder, options.provider) as workers:
            yield from survey.run(jobs, workers.examiner, workers.photos_at_once, workers.give_up)
    else:
        yield from survey.run(jobs)


def _tell(done: Done, progress: Progress, options: argparse.Namespace) -> None:
    job = done.job
    count = f"[{progress.words}] " if progress.total > 1 else ""
    notes = [f"saved as {job.stem}"] * job.is_renamed + ["found before"] * (not done.is_new)
    notes += ["its card was not used"] * (done.summary.has_card and done.summary.scale_source != "card")
    print(f"{count}{job.photo}: {done.summary.words}{''.join(f' ({note})' for note in notes)}", flush=True)
    if done.is_missing:
        complain(f"{job.photo}: {MISSING}. --drop-missing takes it out")
    if done.summary.mm_per_px is None and (options.limit_mm or options.dxf):
        complain(f"{job.photo}: it has no scale, so {'--dxf' if options.dxf else '--limit-mm'} is not applied")


def _pass_on(survey: Survey, done: Done, options: argparse.Namespace) -> None:
    if options.dxf and done.summary.mm_per_px and done.summary.shows_any:
        write_result(survey.ledger, done.job.file(DRAWING_SUFFIX), cracks_dxf(survey.findings(done)))
    if options.spot and not done.is_missing:
        from hairline.cli import to_spot

        try:
            print(
                f"  {to_spot.save(done.job.photo, survey.inspection(done), survey.scheme, options)}",
                flush=True,
            )
        except HairlineError as error:
            raise HairlineError(f"not saved to its spot: {error}") from error


def _write_totals(
    survey: Survey, settings: SurveySettings, done: list[Done], failed: list[Failed], options: argparse.Namespace
) -> None:
    ledger = survey.ledger
    settings.keep_in(ledger)
    write_tables(survey, done, failed, partial(write_result, ledger))
    if options.report:
        from hairline.report.of_photos import survey_report

        write_result(
            ledger,
            REPORT,
            survey_report(heading_of(options, settings.title, survey.scheme), survey, done, failed),
        )
    elif ledger.has_written(REPORT) and (ledger.folder / REPORT).exists():
        print(f"{REPORT} is from an earlier run. Add --report to renew it.")
