"""`hairline inspect`."""

import argparse
from pathlib import Path

from app import batch
from app.arrays import Mask
from app.commands import to_spot
from app.commands.options import Commands, check_folder, chosen_model, typed
from app.console import DONE, SOME_FAILED, add_model_options, complain
from app.errors import HairlineError
from app.export.files import write_whole
from app.export.table import crack_rows, cracks_csv
from app.findings import Findings, findings_of
from app.inspection import inspect
from app.measurement.grades import DEFAULT_SCHEME, SCHEMES, own_scheme
from app.measurement.scale import scale_from_distance, typed_scale
from app.photo import Photo, read_mask
from app.result_names import plan
from app.typed import DISTANCE_M, LIMIT_MM, MM_PER_PX


def add_to(commands: Commands) -> None:
    inspection = commands.add_parser("inspect", help="write each photo's mask and measures")
    inspection.set_defaults(command=_inspect)
    inspection.add_argument("inputs", type=Path, nargs="+", metavar="PHOTO_OR_FOLDER")
    inspection.add_argument("--out", type=Path, required=True, metavar="DIR")
    add_model_options(inspection)
    scale = inspection.add_mutually_exclusive_group()
    scale.add_argument(
        "--mm-per-px", type=typed(MM_PER_PX.parse), metavar="X", help="the size of a pixel on the surface"
    )
    scale.add_argument("--distance-m", type=typed(DISTANCE_M.parse), metavar="X", help="from the camera to the surface")
    limit = inspection.add_mutually_exclusive_group()
    limit.add_argument("--limit-mm", type=typed(LIMIT_MM.parse), metavar="X", help="grade against this width")
    limit.add_argument("--scheme", choices=SCHEMES, default=DEFAULT_SCHEME, metavar="NAME", help=", ".join(SCHEMES))
    inspection.add_argument("--mask", type=Path, metavar="MASK.png", help="measure this mask; white is crack")
    to_spot.add_options(inspection)


def _inspect(options: argparse.Namespace) -> int:
    check_folder(options.out)
    to_spot.check_options(options)
    jobs = plan(options.inputs, options.out)
    if options.mask and len(jobs) > 1:
        raise HairlineError("--mask goes with one photo")
    try:
        source = _given_mask(options.mask) if options.mask else None
    except HairlineError as error:
        complain(error)
        return SOME_FAILED
    finder = chosen_model(options) if source is None else source
    scheme = own_scheme(options.limit_mm) if options.limit_mm else SCHEMES[options.scheme]

    def examine(photo: Photo) -> Findings:
        scale = typed_scale(options.mm_per_px) if options.mm_per_px else None
        scale = scale_from_distance(photo, options.distance_m) if options.distance_m else scale
        inspection = inspect(photo, finder)
        if options.limit_mm and not (scale or inspection.scale):
            complain(f"{photo.name}: it has no scale, so --limit-mm is not applied")
        return findings_of(inspection.with_scale(scale or inspection.scale), scheme)

    rows, done, unsaved = [], 0, 0
    for outcome in batch.run(jobs, options.out, examine):
        if outcome.findings is None:
            complain(f"{outcome.job.photo}: {outcome.words}")
            continue
        print(f"{outcome.job.photo}: {outcome.words}", flush=True)
        rows += crack_rows(outcome.job.row_name, outcome.findings)
        done += 1
        if options.spot:
            try:
                print(f"  {to_spot.save(outcome.job.photo, outcome.findings, options)}", flush=True)
            except HairlineError as error:
                complain(f"{outcome.job.photo}: not saved to its spot: {error}")
                unsaved += 1
    # A run in which nothing worked leaves the last run's table alone.
    try:
        if done:
            write_whole(options.out / "cracks.csv", cracks_csv(rows))
    except HairlineError as error:
        complain(error)
        return SOME_FAILED
    return DONE if done - unsaved == len(jobs) else SOME_FAILED


def _given_mask(path: Path) -> Mask:
    try:
        mask = read_mask(path)
    except HairlineError as error:
        raise HairlineError(f"{path}: {error}") from error
    if mask.mean() > 127:
        raise HairlineError(f"{path}: mostly white, but white must be the crack; invert it")
    return mask
