"""The options that several commands take."""

import argparse
from functools import partial
from itertools import chain
from pathlib import Path

from hairline.cli.console import typed
from hairline.core.errors import HairlineError, complain
from hairline.core.typed import LIMIT_MM, parse_widths_mm
from hairline.detection.model import Model, load_model
from hairline.grading.schemes import DEFAULT_SCHEME, SCHEMES, Scheme, own_scheme
from hairline.survey.ledger import Ledger

type Commands = argparse._SubParsersAction[argparse.ArgumentParser]


def add_library_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--library", type=Path, metavar="DIR", help="in place of the one in your data folder")


def chosen_model(options: argparse.Namespace) -> Model:
    model = load_model(options.model, options.provider, options.area_model)
    if model.cuda_failure:
        complain(f"Using the CPU. {model.cuda_failure}")
    return model


def check_folder(out: Path) -> None:
    if out.is_file():
        raise HairlineError(f"{out}: --out must be a folder, and this is a file")


def write_result(ledger: Ledger, name: str, content: bytes) -> str:
    """Gives the name that it got."""
    if (path := ledger.write(name, content)) != ledger.folder / name:
        complain(f"{ledger.folder / name} is a file of yours, so this result is {path.name}")
    return path.name


def add_grading_options(parser: argparse.ArgumentParser) -> None:
    limit = parser.add_mutually_exclusive_group()
    limit.add_argument("--limit-mm", type=typed(LIMIT_MM.parse), metavar="X", help="grade against this width")
    limit.add_argument("--scheme", choices=SCHEMES, metavar="NAME", help=", ".join(SCHEMES))
    parser.add_argument(
        "--bands-mm",
        type=typed(partial(parse_widths_mm, typed_in="mm")),
        nargs="+",
        default=[],
        metavar="X",
        help="the widths that part the bands of quantities, in place of the limits",
    )


def scheme_of(options: argparse.Namespace, otherwise: Scheme | None = None) -> Scheme:
    scheme = SCHEMES[options.scheme] if options.scheme else otherwise or SCHEMES[DEFAULT_SCHEME]
    scheme = own_scheme(options.limit_mm) if options.limit_mm else scheme
    return scheme.with_bands(chain(*options.bands_mm)) if options.bands_mm else scheme
