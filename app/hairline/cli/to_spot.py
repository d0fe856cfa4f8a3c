"""The part of `hairline inspect` that saves each photo to a spot."""

import argparse
from dataclasses import replace
from pathlib import Path

from hairline.cli.spot_options import REMARKS
from hairline.grading.schemes import Scheme
from hairline.imaging.photo import read_original
from hairline.inspection.pipeline import Inspection
from hairline.library import lists
from hairline.library.library import Library
from hairline.library.places import ensure_spot
from hairline.library.results import stored_inspection
from hairline.library.saving import save_visit, set_remarks, visit_with_photo, with_what_is_known
from hairline.library.wording import visit_words
from hairline.storage.photos import stored_name


def save(path: Path, inspection: Inspection, scheme: Scheme, options: argparse.Namespace) -> str:
    """A photo that the spot has already keeps its cracks, whatever the model says today. What is typed is taken."""
    original, scale = read_original(path), inspection.scale
    typed_remarks = {name: value for name in REMARKS if (value := getattr(options, name)) is not None}
    with Library(options.library).writing() as store:
        spot_id = ensure_spot(store, *options.spot)
        known = visit_with_photo(store, spot_id, stored_name(original, path.name))
        is_rescaled = (
            (options.mm_per_px or options.distance_m) and known and scale and scale.mm_per_px != known.mm_per_px
        )
        if known and not (options.mask or is_rescaled):
            start, visit_id = "Already in", known.id
            if (remarks := replace(known.remarks, **typed_remarks)) != known.remarks:
                set_remarks(store, visit_id, remarks)
        else:
            start = "Saved to"
            if known and not options.mask:
                start = "Given this scale in"
                inspection = stored_inspection(store, known.id).with_scale(scale)
            inspection, remarks = with_what_is_known(store, spot_id, inspection, scheme, original)
            visit_id = save_visit(store, spot_id, inspection, scheme, original, replace(remarks, **typed_remarks)).id
        visit = lists.visit(store, visit_id)
        return f"{start} {lists.spot(store, spot_id).title}. {visit_words(visit, lists.visits(store, spot_id), 'mm')}"
