"""The options of `hairline inspect` for saving to a spot. The library is imported only where they are used."""

import argparse

from hairline.cli.console import typed
from hairline.cli.options import add_library_option
from hairline.core.errors import HairlineError
from hairline.core.typed import GAUGE_MM, parse_date, parse_temperature_c

REMARKS = ("taken_at", "notes", "temperature_c", "gauge_mm")


def add_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("saving to the library")
    group.add_argument("--spot", type=typed(_title), metavar="STRUCTURE/SPOT", help="and compare with its last visit")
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
        from hairline.library.library import Library

        with Library(options.library).reading():
            return
    if any(getattr(options, name) is not None for name in (*REMARKS, "library")):
        raise HairlineError("--library, --date, --temperature-c, --gauge-mm and --notes go with --spot")


def _title(text: str) -> tuple[str, str]:
    from hairline.core.text import split_title

    return split_title(text)
