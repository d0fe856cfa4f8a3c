"""The command `hairline-train`."""

import argparse
import json
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from app.console import DONE, WRONG_USAGE, add_model_options, complain, run_command
from app.detection.model import load_model
from app.errors import HairlineError
from training.data.folders import SPLITS, find_labelled
from training.tables import score_table


def main(arguments: Sequence[str] | None = None) -> int:
    if not all(find_spec(name) for name in ("lightning_fabric", "skimage")):
        complain('hairline-train needs the extra "train": in a checkout, pip install ".[train]"')
        return WRONG_USAGE
    return run_command(_parser(), arguments)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("hairline-train", description="Trains and scores Hairline's models.")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    fit = commands.add_parser("fit", help="train a model, or resume a run; leaves RUN/model.onnx")
    fit.set_defaults(command=_fit)
    fit.add_argument("recipe", metavar="RECIPE", help="a shipped recipe's name, or a TOML file")
    fit.add_argument("--out", type=Path, required=True, metavar="RUN")
    fit.add_argument("--steps", type=_count, metavar="N", help="in place of the recipe's")
    fit.add_argument("--start-from", metavar="NAME_OR_RUN", help="go on from these weights, in place of the recipe's")
    fit.add_argument("--devices", type=_count, default=1, metavar="N", help="GPUs, or processes on a CPU")
    fit.add_argument("--precision", choices=("bf16-mixed", "32-true"), help="bf16 by default, where it is native")

    evaluate = commands.add_parser("evaluate", help="score a model on labelled photos")
    evaluate.set_defaults(command=_evaluate)
    add_model_options(evaluate)
    evaluate.add_argument("--split", choices=SPLITS, default="val", help="of a folder that has splits (default: val)")
    evaluate.add_argument("--json", action="store_true", help="print JSON in place of the table")

    for command in (fit, evaluate):
        command.add_argument(
            "--data",
            type=Path,
            nargs="+",
            action="extend",
            required=True,
            metavar="DIR",
            help="a folder with images/ and masks/, one with train/ and val/ of that form, or a folder of such",
        )
    return parser


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a whole number from 1, not '{text}'")
    return int(text)


# These import what they need when they run: torch takes seconds, and may not be installed.
def _fit(options: argparse.Namespace) -> int:
    from training.fit import fit

    fit(
        options.recipe, options.data, options.out, options.steps, options.start_from, options.devices, options.precision
    )
    return DONE


def _evaluate(options: argparse.Namespace) -> int:
    from training.evaluation import evaluate

    photos = find_labelled(options.data, options.split)
    if not photos:
        raise HairlineError(
            f"--data holds no photos to score: it needs images/ and masks/, or {options.split}/ with both"
        )
    model = load_model(options.model, options.provider)
    results = {folder: {"photos": each.photos, **each.scores()} for folder, each in evaluate(model, photos).items()}
    if options.json:
        print(json.dumps(results, indent=2))
        return DONE
    print(f"{model.name} at threshold {model.description.threshold}", score_table(results), sep="\n")
    return DONE
