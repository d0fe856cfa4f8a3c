"""`hairline map`."""

import argparse
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial

from hairline.cli import surveying
from hairline.cli.console import DONE, SOME_FAILED, typed
from hairline.cli.job_files import JobFiles
from hairline.cli.options import Commands, add_library_option, chosen_model, scheme_of, write_result
from hairline.core.errors import HairlineError, cause_of, complain
from hairline.core.text import counted, split_title
from hairline.core.typed import parse_date
from hairline.library.library import Library
from hairline.library.wording import surface_words
from hairline.mapping.orthophoto import is_georeferenced
from hairline.presentation.exports.change_records import comparison_record
from hairline.presentation.exports.names import MAP, SURFACE_CHANGES, SURFACE_COMPARISON
from hairline.presentation.exports.records import as_json
from hairline.presentation.exports.surfaces import changes_jpeg
from hairline.presentation.surface_wording import UNEVEN
from hairline.presentation.wording import Unit
from hairline.survey.cluster import Workers
from hairline.survey.jobs import Job, plan
from hairline.survey.keeping import keep_surface
from hairline.survey.map_files import withdraw_map, write_map
from hairline.survey.mapping import Mapper
from hairline.survey.orthophotos import orthophoto_sheet
from hairline.survey.settings import SurveySettings
from hairline.survey.surfaces import SurveyMap
from hairline.survey.survey import Failed, Survey


def add_to(commands: Commands) -> None:
    mapping = commands.add_parser("map", help="join photos into one drawing of each surface, or read an orthophoto")
    mapping.set_defaults(command=_map, resumes=True)
    surveying.add_survey_options(mapping)
    group = mapping.add_argument_group("saving to the library")
    group.add_argument(
        "--surface",
        type=typed(split_title),
        metavar="STRUCTURE/SURFACE",
        help="save the surface of the most photos, and compare it with its last survey",
    )
    group.add_argument(
        "--date", dest="taken_at", type=typed(parse_date), metavar="DATE", help="in place of the photos'"
    )
    add_library_option(mapping)


def _map(options: argparse.Namespace) -> int:
    if not options.surface and (options.library or options.taken_at):
        raise HairlineError("--library and --date go with --surface")
    # Before any photo is read, so that a library that cannot be used wastes no time.
    with Library(options.library).reading() if options.surface else nullcontext():
        pass
    with surveying.reserved_ledger(options) as ledger:
        settings = surveying.settings_of(options, SurveySettings.of(ledger))
        jobs = plan(options.inputs, ledger, set(settings.left_out), beside_map=True)
        files = JobFiles.read(options, scheme_of(options), jobs)
        settings = files.over(settings)
        survey = Survey.of(ledger, chosen_model(options), scheme_of(options), settings)
        mapper, report = Mapper(survey), surveying.reporter()
        rasters = [job for job in jobs if is_georeferenced(job.photo)]
        with surveying.workers_for(survey, options) as workers:
            photos = [job for job in jobs if job not in rasters]
            done, failed, is_whole = surveying.inspect_all(survey, photos, workers, options)
            done, is_noted = files.keep(survey, done) if done or rasters else (done, True)
            surfaces, unread = _with_orthophotos(survey, mapper.map(done, workers, report), rasters, workers)
        if surfaces.done or surfaces.sheets:
            withdraw_map(ledger)
            write_map(mapper, surfaces, partial(write_result, ledger), report, survey.unit)
            _tell(surfaces, survey.unit)
        surveying.write_drawings(survey, surfaces.done, options)
        growth = _keep(survey, mapper, surfaces, options) if options.surface else []
        surveying.write_totals(survey, settings, surfaces, failed + unread, options, growth)
    return DONE if is_whole and is_noted and (growth or not options.surface) and not unread else SOME_FAILED


def _keep(survey: Survey, mapper: Mapper, surfaces: SurveyMap, options: argparse.Namespace) -> list[str]:
    """Gives what has changed in sentences, or none if it could not be saved."""
    title, progress = "/".join(options.surface), partial(surveying.reporter(), "Comparing the surveys")
    try:
        if not surfaces.done:
            raise HairlineError("only a surface that is made of photos can be saved")
        mapped = max(surfaces.joined, key=lambda each: len(each.photos), default=None)
        mapped = mapped or mapper.alone(surfaces, surfaces.alone[0])
        kept = keep_surface(Library(options.library), survey, mapped, options.surface, options.taken_at, progress)
    except HairlineError as error:
        complain(f"{title}: {error}")
        return []
    words, notes = surface_words(kept.saved, survey.unit), []
    if others := [each for each in surfaces.done if each not in mapped.photos and each.summary.cracks]:
        notes.append(
            f"That is of this surface alone. Not saved or compared: {counted(len(others), 'photo')} with cracks."
        )
    print(f"Saved {mapped.sheet.name} to {title}.", words, *notes)
    if kept.changes:
        number, record = mapped.sheet.number, comparison_record(kept.changes.comparison, title, title, {})
        write_result(survey.ledger, SURFACE_CHANGES.format(number), changes_jpeg(kept.sheet, kept.changes, survey.unit))
        write_result(survey.ledger, SURFACE_COMPARISON.format(number), as_json(record))
    since = f", since {kept.past_taken_at.date()}" if kept.past_taken_at else ""
    return [f"{mapped.sheet.name}{since}: {words}", *notes]


def _with_orthophotos(
    survey: Survey, surfaces: SurveyMap, rasters: Sequence[Job], workers: Workers
) -> tuple[SurveyMap, list[Failed]]:
    """And those that could not be read."""
    failed = []
    for job in rasters:
        number = len(surfaces.sheets) + len(surfaces.alone) + 1
        try:
            sheet = orthophoto_sheet(survey, job, number, workers, surveying.reporter())
            surfaces = replace(surfaces, orthophotos=(*surfaces.orthophotos, sheet))
        except HairlineError as error:
            complain(f"{job.photo}: {error}")
            failed.append(Failed(job, cause_of(error)))
    return surfaces, failed


def _tell(surfaces: SurveyMap, unit: Unit) -> None:
    for sheet in surfaces.sheets:
        surveying.tell_of_surface(sheet, unit)
    for done in surfaces.alone:
        if done.sha256 in surfaces.uneven:
            print(f"{done.job.photo}: {UNEVEN}")
    alone = f", of which {len(surfaces.alone)} from a photo that joins no other" if surfaces.alone else ""
    print(f"{MAP} has {counted(len(surfaces.sheets) + len(surfaces.alone), 'surface')}{alone}.")
