"""The part of `hairline inspect` that saves each photo to a spot."""

import argparse
from dataclasses import replace
from pathlib import Path

from app.commands.options import add_library_option, typed
from app.errors import HairlineError
from app.findings import Findings, findings_of
from app.library import lists
from app.library.entries import split_title
from app.library.history import past_of
from app.library.library import Library
from app.library.photos import read_original, stored_name
from app.library.places import ensure_spot
from app.library.results import stored_inspection
from app.library.saving import first_remarks, save_visit, set_remarks, visit_with_photo
from app.library.wording import visit_words
from app.typed import GAUGE_MM, parse_date, parse_temperature_c

_REMARKS = ("taken_at", "notes", "temperature_c", "gauge_mm")


def add_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("saving to the library")
    group.add_argument(
        "--spot", type=typed(split_title), metavar="STRUCTURE/SPOT", help="and compare with its last visit"
    )
    group.add_argument(
        "--date", dest="taken_at", type=typed(parse_date), metavar="DATE", help="in place of the photo's"
    )
    group.add_argument("--temperature-c", type=typed(parse_temperature_c), metavar="X")
    group.add_argument("--gauge-mm", type=typed(GAUGE_MM.parse), metavar="X", help="the width as read on site")
    group.add_argument("--notes", metavar="TEXT")
    add_library_option(parser)


def check_options(options: argparse.Namespace) -> None:
    """Before any photo is read, so that a library that cannot be used wastes no time."""
    if options.spot:
        with Library(options.library).reading():
            return
    if any(getattr(options, name) is not None for name in (*_REMARKS, "library")):
        raise HairlineError("--library, --date, --temperature-c, --gauge-mm and --notes go with --spot")


def save(path: Path, findings: Findings, options: argparse.Namespace) -> str:
    """A photo that the spot has already keeps its cracks, whatever the model says today. What is typed is taken."""
    original, scale = read_original(path), findings.inspection.scale
    typed_remarks = {name: value for name in _REMARKS if (value := getattr(options, name)) is not None}
    with Library(options.library).writing() as store:
        spot_id = ensure_spot(store, *options.spot)
        known = visit_with_photo(store, spot_id, stored_name(original, path.name))
        remarks = replace(known.remarks if known else first_remarks(findings.inspection.photo), **typed_remarks)
        is_rescaled = (
            (options.mm_per_px or options.distance_m) and known and scale and scale.mm_per_px != known.mm_per_px
        )
        if known is None or options.mask:
            start, visit_id = "Saved to", save_visit(store, spot_id, findings, original, remarks).id
        elif is_rescaled:
            rescaled = findings_of(stored_inspection(store, known.id).with_scale(scale), findings.scheme)
            start, visit_id = "Given this scale in", save_visit(store, spot_id, rescaled, original, remarks).id
        else:
            start, visit_id = "Already in", known.id
            if remarks != known.remarks:
                set_remarks(store, visit_id, remarks)
        visit = lists.visit(store, visit_id)
        past = past_of(visit, lists.visits(store, spot_id))
        return f"{start} {lists.spot(store, spot_id).title}. {visit_words(visit, past, 'mm')}"
