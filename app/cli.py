"""The command `hairline`."""

import argparse
import io
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path

from app import __version__
from app.commands import compare, inspect, library
from app.commands.options import add_library_option
from app.console import DONE, run_command
from app.detection.description import NON_COMMERCIAL_NOTICE
from app.detection.model import load_model, shipped_models
from app.errors import HairlineError
from app.export.card_sheet import card_pdf, card_png
from app.export.files import write_whole
from app.library.library import Library
from app.survey.brief import Brief
from app.survey.ledger import Ledger


def main(arguments: Sequence[str] | None = None) -> int:
    # Pillow warns of tags that it cannot read; the photo is fine without them.
    warnings.filterwarnings("ignore", module="PIL")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    return run_command(_parser(), arguments)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("hairline", description="Finds and measures cracks in photos, offline.")
    parser.add_argument("--version", action="version", version=__version__)
    parser.set_defaults(command=_app, web=False, port=0, library=None, survey=None)
    commands = parser.add_subparsers(title="commands", metavar="")

    app = commands.add_parser("app", help="open the app, as `hairline` alone does")
    app.add_argument("--web", action="store_true", help="serve it to this computer's browser")
    app.add_argument("--port", type=int, default=0, metavar="N", help="for the browser; any free one by default")
    app.add_argument("--survey", type=Path, metavar="DIR", help="check the results that `inspect --out DIR` wrote")
    add_library_option(app)

    for command in (inspect, compare, library):
        command.add_to(commands)

    card = commands.add_parser("card", help="write the scale card")
    card.set_defaults(command=_card)
    card.add_argument("--out", type=Path, required=True, metavar="FILE", help=".pdf to print, or .png")

    commands.add_parser("models", help="list the shipped models").set_defaults(command=_models)
    return parser


def _app(options: argparse.Namespace) -> int:
    if options.survey and not Brief.of(Ledger(options.survey)):
        raise HairlineError(f"{options.survey}: not a folder to which `hairline inspect` has written")
    # Flet takes longer to import than a small photo takes to inspect.
    from app.ui.launch import open_app

    open_app(Library(options.library), web=options.web, port=options.port, survey=options.survey)
    return DONE


def _card(options: argparse.Namespace) -> int:
    make = {".pdf": card_pdf, ".png": card_png}.get(options.out.suffix.lower())
    if make is None:
        raise HairlineError(f"{options.out}: the card's file must end in .pdf or .png")
    write_whole(options.out, make())
    return DONE


def _models(_: argparse.Namespace) -> int:
    for name, path in shipped_models().items():
        model = load_model(name)
        about = model.description
        print(f"{name}: {about.summary}")
        print(f"  {path.stat().st_size / 1e6:.1f} MB, threshold {about.threshold}, runs on the {model.processor}")
        print(f"  Trained for {about.steps} steps on {', '.join(about.data)}")
        if about.non_commercial:
            print(f"  {NON_COMMERCIAL_NOTICE}")
    return DONE
