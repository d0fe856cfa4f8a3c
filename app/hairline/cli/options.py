"""The options that several commands take."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from hairline.cli.console import typed
from hairline.core.errors import HairlineError, complain
from hairline.core.typed import LIMIT_MM
from hairline.detection.model import Model, load_model
from hairline.grading.schemes import DEFAULT_SCHEME, SCHEMES, Scheme, own_scheme
from hairline.presentation.exports.names import REPORT
from hairline.survey.ledger import Ledger

type Commands = argparse._SubParsersAction[argparse.ArgumentParser]


if TYPE_CHECKING:
    from hairline.report.subject import Heading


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


def add_report_options(parser: argparse.ArgumentParser, *, is_optional: bool = True) -> None:
    limit = parser.add_mutually_exclusive_group()
    limit.add_argument("--limit-mm", type=typed(LIMIT_MM.parse), metavar="X", help="grade against this width")
    limit.add_argument("--scheme", choices=SCHEMES, metavar="NAME", help=", ".join(SCHEMES))
    group = parser.add_argument_group("the report")
    if is_optional:
        group.add_argument("--report", action="store_true", help=f"write {REPORT} too")
    group.add_argument("--title", metavar="TEXT", help="what was inspected")
    group.add_argument("--inspector", metavar="NAME", help="in place of the name in the app's settings")


def scheme_of(options: argparse.Namespace, otherwise: Scheme | None = None) -> Scheme:
    if options.limit_mm:
        return own_scheme(options.limit_mm)
    return SCHEMES[options.scheme] if options.scheme else otherwise or SCHEMES[DEFAULT_SCHEME]


def heading_of(options: argparse.Namespace, title: str, scheme: Scheme | None = None) -> "Heading":
    from hairline.report.subject import Heading
    from hairline.storage.settings import load_settings

    return Heading(
        options.title or title, options.inspector or load_settings().inspector, scheme_of(options, scheme), "mm"
    )
