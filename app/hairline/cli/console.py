"""What `hairline` and `hairline-train` share: how a command is run and how it ends."""

import argparse
import io
import logging
import sys
import warnings
from collections.abc import Callable, Sequence

from hairline.core.errors import DiskError, HairlineError, cause_of, complain
from hairline.core.typed import PROVIDERS

DONE, SOME_FAILED, WRONG_USAGE, INTERRUPTED = 0, 1, 2, 130


def run_command(parser: argparse.ArgumentParser, arguments: Sequence[str] | None) -> int:
    """Runs the function that the parser holds as `command`. One that can be resumed holds `resumes` too."""
    # Pillow warns of tags that it cannot read; the photo is fine without them.
    warnings.filterwarnings("ignore", module="PIL")
    logging.getLogger("fontTools").setLevel(logging.ERROR)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    options = parser.parse_args(arguments)
    try:
        status: int = options.command(options)
    except HairlineError as error:
        complain(f"{parser.prog}: {error}")
        return SOME_FAILED if isinstance(error, DiskError) else WRONG_USAGE
    except KeyboardInterrupt:
        complain(f"{parser.prog}: stopped.{' The same command goes on from here.' * ('resumes' in options)}")
        return INTERRUPTED
    except Exception as error:
        complain(f"{parser.prog}: {cause_of(error)}")
        return SOME_FAILED
    return status


def add_model_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", default="default", metavar="NAME_OR_FILE", help="see `hairline models`")
    areas = parser.add_mutually_exclusive_group()
    areas.add_argument("--area-model", default="defects", metavar="FILE", help="for spalling, rust and other areas")
    areas.add_argument("--cracks-only", dest="area_model", action="store_const", const=None, help="look for no areas")
    add_provider_option(parser)


def add_mask_value_option(parser: argparse.ArgumentParser) -> None:
    # Not at the top, because the libraries that it needs must be imported after the command line has set them up.
    from hairline.imaging.given_mask import parse_mask_value

    parser.add_argument(
        "--mask-value",
        type=typed(parse_mask_value),
        action="append",
        default=[],
        metavar="N",
        help="the number, or the colour such as #800000, that marks cracks in a mask of several classes",
    )


def typed[T](parse: Callable[[str], T]) -> Callable[[str], T]:
    def parse_option(text: str) -> T:
        try:
            return parse(text)
        except HairlineError as error:
            raise argparse.ArgumentTypeError(error) from error

    return parse_option


def add_provider_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--provider", choices=PROVIDERS, default="auto", help="the processor to use")
