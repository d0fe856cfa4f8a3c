"""`hairline history` and `hairline library`."""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path

from hairline.cli.console import DONE, SOME_FAILED
from hairline.cli.options import Commands, add_library_option, scheme_of
from hairline.cli.reporting import add_report_options, commission_of, job_file_of, tell_of_unused
from hairline.core.errors import HairlineError, complain
from hairline.core.files import atomic_write
from hairline.core.text import counted, folded
from hairline.library import lists
from hairline.library.account import scheme_of_structure
from hairline.library.archive import export_archive, import_archive, is_archive
from hairline.library.entries import Visit
from hairline.library.gauges import gauge_histories
from hairline.library.history import history_records
from hairline.library.library import Library
from hairline.library.mending import mend
from hairline.library.places import job_details_of, keep_job_details
from hairline.library.surface_rows import latest_surfaces
from hairline.library.trends import trends
from hairline.library.wording import (
    SOUND,
    gauge_words,
    lost_words,
    mended_words,
    merged_words,
    spot_words,
    surface_words,
    trend_words,
    visit_words,
)
from hairline.presentation.exports.names import QUANTITIES, REPORT, WORD_REPORT
from hairline.survey import folders
from hairline.survey.data_set import export_data_set


def add_to(commands: Commands) -> None:
    history = commands.add_parser("history", help="show a spot's visits and what has grown")
    history.set_defaults(command=_history)
    history.add_argument("spot", metavar="STRUCTURE/SPOT")
    history.add_argument("--json", action="store_true", help="print every inspection in full")

    library = commands.add_parser("library", help="list, report on, export, import or mend the library")
    actions = library.add_subparsers(title="actions", metavar="ACTION", required=True)
    listing = actions.add_parser("list", help="its spots, the active and the widest first")
    listing.set_defaults(command=_list)
    listing.add_argument("search", nargs="*", metavar="WORD", help="only spots whose names, notes or tags hold these")
    export = actions.add_parser("export", help="write it, with its photos, to one file")
    export.set_defaults(command=_export)
    export.add_argument("--out", type=Path, required=True, metavar="FILE")
    export.add_argument("--structure", metavar="NAME", help="only this one")
    merge = actions.add_parser("import", help="merge such a file into it")
    merge.set_defaults(command=_import)
    merge.add_argument("file", type=Path, metavar="FILE")
    mending = actions.add_parser("mend", help="check it, and save what can still be read if it is damaged")
    mending.set_defaults(command=_mend)
    data_set = actions.add_parser(
        "data-set", help="write what was corrected, reviewed or checked as photos to train on"
    )
    data_set.set_defaults(command=_data_set)
    data_set.add_argument("--out", type=Path, required=True, metavar="DIR")
    data_set.add_argument(
        "--survey",
        type=Path,
        nargs="+",
        action="extend",
        default=[],
        metavar="DIR",
        help="take these folders of results too; the app's own surveys are taken unless --library is given",
    )
    report = actions.add_parser("report", help="write a PDF, .docx or .xlsx on a structure and what has grown there")
    report.set_defaults(command=_report)
    report.add_argument("structure", metavar="STRUCTURE")
    report.add_argument("--out", type=Path, required=True, metavar="FILE")
    add_report_options(report, is_optional=False)
    for parser in (history, listing, export, merge, mending, data_set, report):
        add_library_option(parser)


def _history(options: argparse.Namespace) -> int:
    with Library(options.library).reading() as store:
        spot = lists.spot_called(store, options.spot)
        visits = lists.visits(store, spot.id)
        lines = [json.dumps(history_records(spot, visits))] if options.json else _history_lines(visits)
    for line in lines:
        print(line)
    return DONE


def _history_lines(visits: Sequence[Visit]) -> list[str]:
    lines = [
        f"{visit.remarks.taken_at.date()}  {visit.photo_name}: {visit_words(visit, visits, 'mm')}" for visit in visits
    ]
    lines += [f"Crack {trend.name}. {'. '.join(trend_words(trend, 'mm'))}." for trend in trends(visits)]
    return lines + [f"{each.gauge.name}. {gauge_words(each, 'mm')}" for each in gauge_histories(visits)]


def _list(options: argparse.Namespace) -> int:
    with Library(options.library).reading() as store:
        spots = lists.spots(store, " ".join(options.search), count=-1)
        surfaces = {
            f"{structure.name}/{each.name}": each
            for structure in lists.structures(store, count=-1)
            for each in latest_surfaces(store, structure.id)
        }
    for spot in spots:
        print(f"{spot.title}: {f'{spot.verdict}, ' if spot.verdict else ''}{spot_words(spot, 'mm')}")
    for title, surface in surfaces.items():
        if all(folded(word) in folded(title) for word in " ".join(options.search).split()):
            print(f"{title}: a surface, surveyed on {surface.taken_at.date()}. {surface_words(surface, 'mm')}")
    return DONE


def _export(options: argparse.Namespace) -> int:
    if options.out.is_file() and options.out.stat().st_size and not is_archive(options.out):
        raise HairlineError(f"{options.out}: --out must be a new file, or an earlier export")
    library = Library(options.library)
    with library.reading() as store:
        structure_id = lists.structure_called(store, options.structure).id if options.structure else None
    try:
        exported = export_archive(library, options.out, structure_id)
    except HairlineError as error:
        complain(error)
        return SOME_FAILED
    surfaces = f", and {counted(exported.surfaces, 'surface')}" * bool(exported.surfaces)
    print(f"{options.out}: {counted(exported.added, 'inspection')}{surfaces}")
    for sentence in lost_words(exported.lost_photos):
        complain(sentence)
    return SOME_FAILED if exported.lost_photos else DONE


def _report(options: argparse.Namespace) -> int:
    from hairline.report.of_structure import structure_report

    names = {Path(name).suffix: name for name in (REPORT, WORD_REPORT, QUANTITIES)}
    if options.out.suffix.lower() not in names or options.out.exists():
        raise HairlineError(f"{options.out}: --out must be a new file that ends in .pdf, .docx or .xlsx")
    library, scheme = Library(options.library), scheme_of(options)
    regrades = bool(options.scheme or options.limit_mm)
    with library.reading() as store:
        structure = lists.structure_called(store, options.structure)
        kept, stored = job_details_of(store, structure.id), scheme_of_structure(store, structure.id)
    given = job_file_of(
        options, scheme if regrades or stored is None else stored.with_bands(scheme.own_bands or stored.bands)
    )
    job = given.over(kept)
    commission = commission_of(options, structure.name, job, scheme)
    report = structure_report(commission, library, structure, regrades=regrades)
    tell_of_unused(report)
    atomic_write(options.out, report.file(names[options.out.suffix.lower()]))
    if options.job:
        with library.writing() as store:
            keep_job_details(store, structure.id, job)
    return DONE


def _data_set(options: argparse.Namespace) -> int:
    surveys = [*options.survey, *(() if options.library else folders.surveys())]
    counts = export_data_set(Library(options.library), surveys, options.out)
    print(f"{options.out}: {counted(counts['train'], 'photo')} to train on, {counts['val']} to score on")
    return DONE


def _import(options: argparse.Namespace) -> int:
    try:
        merged, mended = import_archive(Library(options.library), options.file)
    except HairlineError as error:
        complain(f"{options.file}: {error}")
        return SOME_FAILED
    print(*merged_words(merged), *mended_words(mended), sep="\n")
    return DONE


def _mend(options: argparse.Namespace) -> int:
    mended = mend(Library(options.library))
    print(*mended_words(mended) or [SOUND], sep="\n")
    return SOME_FAILED if mended.lost_photos else DONE
