"""`hairline app`, `hairline card` and `hairline models`."""

import argparse
from contextlib import suppress
from pathlib import Path

from hairline.cli.console import DONE
from hairline.cli.options import Commands, add_library_option
from hairline.core.errors import DamagedError, HairlineError
from hairline.core.files import atomic_write
from hairline.detection.description import NON_COMMERCIAL_NOTICE
from hairline.detection.model import SHIPPED_AREAS, load_area_model, load_model, shipped_models
from hairline.imaging.photo import read_original
from hairline.library.library import Library
from hairline.presentation.exports.card import card_pdf, card_png, is_card
from hairline.survey.ledger import Ledger
from hairline.survey.settings import SurveySettings


def add_to(commands: Commands) -> None:
    app = commands.add_parser("app", help="open the app, as `hairline` alone does")
    app.set_defaults(command=_app)
    app.add_argument("--web", action="store_true", help="serve it to this computer's browser")
    app.add_argument("--port", type=int, default=0, metavar="N", help="for the browser; any free one by default")
    app.add_argument("--survey", type=Path, metavar="DIR", help="check the results that `inspect --out DIR` wrote")
    add_library_option(app)

    card = commands.add_parser("card", help="write the scale card")
    card.set_defaults(command=_card)
    card.add_argument("--out", type=Path, required=True, metavar="FILE", help=".pdf to print, or .png")

    commands.add_parser("models", help="list the shipped models").set_defaults(command=_models)


def _app(options: argparse.Namespace) -> int:
    # The app offers to mend one that is damaged.
    with suppress(DamagedError):
        if options.survey and not SurveySettings.of(Ledger(options.survey)):
            raise HairlineError(f"{options.survey}: not a folder to which `hairline inspect` has written")
    # Flet takes longer to import than a small photo takes to inspect.
    from hairline.ui.launch import open_app

    # Ctrl+C is how the browser's server is meant to end.
    with suppress(KeyboardInterrupt):
        open_app(Library(options.library), web=options.web, port=options.port, survey=options.survey)
    return DONE


def _card(options: argparse.Namespace) -> int:
    make = {".pdf": card_pdf, ".png": card_png}.get(options.out.suffix.lower())
    if make is None:
        raise HairlineError(f"{options.out}: the card's file must end in .pdf or .png")
    if options.out.is_file() and options.out.stat().st_size and not is_card(read_original(options.out)):
        raise HairlineError(f"{options.out}: --out must be a new file, or an earlier card")
    atomic_write(options.out, make())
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
    areas = load_area_model(SHIPPED_AREAS)
    print(f"{areas.name}: {areas.description.summary}")
    print(f"  {len(areas.file) / 1e6:.1f} MB, runs on the CPU beside any of the others")
    print(f"  Trained for {areas.description.steps} steps on {', '.join(areas.description.data)}")
    return DONE
