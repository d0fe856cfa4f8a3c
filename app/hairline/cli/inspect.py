"""`hairline inspect`."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from os.path import realpath
from pathlib import Path

from hairline.cli import spot_options, surveying
from hairline.cli.console import DONE, SOME_FAILED, add_mask_value_option
from hairline.cli.job_files import JobFiles
from hairline.cli.options import Commands, chosen_model, scheme_of
from hairline.core.arrays import Mask
from hairline.core.errors import HairlineError, complain
from hairline.core.text import counted
from hairline.detection.model import Model, load_model
from hairline.imaging.given_mask import read_mask
from hairline.measurement.scale import GivenScale
from hairline.presentation.exports.names import MAP
from hairline.survey.cluster import Workers
from hairline.survey.edits import Edits
from hairline.survey.jobs import Job, plan
from hairline.survey.ledger import Ledger
from hairline.survey.progress import Progress
from hairline.survey.settings import SurveySettings
from hairline.survey.surfaces import SurveyMap
from hairline.survey.survey import Done, Failed, Survey
from hairline.survey.tables import PHOTOS


def add_to(commands: Commands) -> None:
    inspection = commands.add_parser("inspect", help="write each photo's mask and measures")
    inspection.set_defaults(command=_inspect, resumes=True)
    surveying.add_survey_options(inspection)
    inspection.add_argument("--mask", type=Path, metavar="MASK.png", help="measure this mask; white is crack")
    add_mask_value_option(inspection)
    inspection.add_argument(
        "--each-photo", action="store_true", help="add the photos up as they are, though some may overlap"
    )
    spot_options.add_options(inspection)


def _inspect(options: argparse.Namespace) -> int:
    spot_options.check_options(options)
    with surveying.reserved_ledger(options) as ledger:
        return _inspect_into(ledger, options)


def _inspect_into(ledger: Ledger, options: argparse.Namespace) -> int:
    earlier = SurveySettings.of(ledger)
    # The photos of one spot are its visits, and no views of one.
    settings = replace(surveying.settings_of(options, earlier), joins=not (options.each_photo or options.spot))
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

    files = JobFiles.read(options, scheme_of(options), jobs)
    settings = files.over(settings)
    survey = Survey.of(ledger, finder, scheme_of(options), settings)
    with surveying.workers_for(survey, options) as workers:
        done, failed, is_whole = surveying.inspect_all(
            survey, jobs, workers, options, partial(_pass_on, survey, options)
        )
        done, is_noted = files.keep(survey, done) if done else (done, True)
        status = _finish(survey, settings, done, failed, jobs, workers, options)
        return status or (DONE if is_whole and is_noted else SOME_FAILED)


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
    files = JobFiles.read(options, scheme, jobs)
    settings = files.over(replace(settings, scheme=scheme, unit=options.units or settings.unit))
    survey = Survey.of(
        ledger, load_model(settings.model or "default", options.provider, settings.area_model), scheme, settings
    )
    redoing, progress, faults = replace(survey, finder=finder) if options.mask else survey, Progress(len(part)), 0
    for job in part:
        try:
            progress.add(done := _redone(redoing, job, options))
            surveying.tell(done, progress)
            _pass_on(redoing, options, done)
        except HairlineError as error:
            complain(f"{job.photo}: {error}")
            faults += 1
    if faults == len(part):
        return SOME_FAILED
    outcomes = list(survey.run(jobs))
    all_done, is_noted = files.keep(survey, [each for each in outcomes if isinstance(each, Done)])
    failed = [each for each in outcomes if isinstance(each, Failed)]
    if others := len(failed) + sum(each.is_missing for each in all_done):
        complain(f"{counted(others, 'other photo')} of the survey cannot be read or found; {PHOTOS} names them")
    status = _finish(survey, settings, all_done, failed, part, Workers.here(survey.finder), options)
    return status or (DONE if is_noted and not faults else SOME_FAILED)


def _redone(survey: Survey, job: Job, options: argparse.Namespace) -> Done:
    if options.anew:
        survey.detect_anew(job)
    done, given = survey.updated(job), GivenScale(options.mm_per_px, options.distance_m)
    scale = given.of(survey.result(done).photo)
    # The survey's own scale is no choice for this photo, and follows the next one that the survey is given.
    choice = Edits() if given == survey.given_scale else Edits().with_common_scale(scale)
    survey.edit(done, lambda now: replace(choice, corrections=now.corrections) if scale else now, is_checked=False)
    return replace(survey.updated(job), is_new=done.is_new)


def _pass_on(survey: Survey, options: argparse.Namespace, done: Done) -> None:
    if options.spot and not done.is_missing:
        from hairline.cli import to_spot

        try:
            print(f"  {to_spot.save(done.job.photo, survey.inspection(done), survey.scheme, options)}", flush=True)
        except HairlineError as error:
            raise HairlineError(f"not saved to its spot: {error}") from error


def _finish(
    survey: Survey,
    settings: SurveySettings,
    done: Sequence[Done],
    failed: Sequence[Failed],
    given: Sequence[Job],
    workers: Workers,
    options: argparse.Namespace,
) -> int:
    """`given` are the photos that this command named."""
    try:
        surfaces = SurveyMap((), done)
        if settings.joins and len(done) > 1:
            # It needs SciPy, which takes longer to import than a small photo takes to inspect.
            from hairline.survey.mapping import Mapper

            surfaces = Mapper(survey).map(done, workers, surveying.reporter())
        for sheet in surfaces.sheets:
            surveying.tell_of_surface(sheet, survey.unit)
        named = set(given)
        surveying.write_drawings(survey, [each for each in surfaces.done if each.job in named], options)
        surveying.write_totals(survey, settings, surfaces, failed, options)
    except HairlineError as error:
        complain(error)
        return SOME_FAILED
    if survey.ledger.has_written(MAP) and (survey.ledger.folder / MAP).exists():
        print(f"{MAP} and its drawings are from an earlier run. `hairline map` renews them.")
    return DONE
