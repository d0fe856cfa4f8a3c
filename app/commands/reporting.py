"""What the commands that write a report share."""

import argparse
from typing import TYPE_CHECKING

from app.console import typed
from app.export.names import REPORT
from app.measurement.grades import DEFAULT_SCHEME, SCHEMES, Scheme, own_scheme
from app.typed import LIMIT_MM

if TYPE_CHECKING:
    from app.report.subject import Heading


def add_options(parser: argparse.ArgumentParser, *, is_optional: bool = True) -> None:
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
    from app.report.subject import Heading
    from app.settings import load_settings

    return Heading(
        options.title or title, options.inspector or load_settings().inspector, scheme_of(options, scheme), "mm"
    )
