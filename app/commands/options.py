"""What several commands take."""

import argparse
from pathlib import Path
from typing import TypeAlias

from app.console import complain
from app.detection.model import Model, load_model
from app.errors import HairlineError
from app.survey.ledger import Ledger

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


def add_library_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--library", type=Path, metavar="DIR", help="in place of the one in your data folder")


def chosen_model(options: argparse.Namespace) -> Model:
    model = load_model(options.model, options.provider)
    if model.cuda_failure:
        complain(f"Using the CPU. {model.cuda_failure}")
    return model


def check_folder(out: Path) -> None:
    if out.is_file():
        raise HairlineError(f"{out}: --out must be a folder, and this is a file")


def write_result(ledger: Ledger, name: str, content: bytes) -> None:
    if (path := ledger.write(name, content)) != ledger.folder / name:
        complain(f"{ledger.folder / name} is a file of yours, so this result is {path.name}")
