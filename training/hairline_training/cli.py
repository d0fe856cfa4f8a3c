"""The command `hairline-train`."""

import argparse
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from hairline.cli.console import DONE, WRONG_USAGE, add_mask_value_option, add_provider_option, run_command
from hairline.core.errors import complain
from hairline_training.data.folders import SPLITS, Data


def main(arguments: Sequence[str] | None = None) -> int:
    if not all(find_spec(name) for name in ("lightning_fabric", "matplotlib", "skimage")):
        complain('hairline-train needs the extra "train": in a checkout, pip install ".[train]"')
        return WRONG_USAGE
    return run_command(_parser(), arguments)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("hairline-train", description="Trains and scores Hairline's models.")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    fit = commands.add_parser("fit", help="train a model, or resume a run; leaves RUN/model.onnx")
    fit.set_defaults(command=_fit, resumes=True)
    fit.add_argument("recipe", metavar="RECIPE", help="a shipped recipe's name, or a TOML file")
    fit.add_argument("--out", type=Path, required=True, metavar="RUN")
    fit.add_argument("--steps", type=_count, metavar="N", help="in place of the recipe's")
    fit.add_argument("--start-from", metavar="NAME_OR_RUN", help="go on from these weights, in place of the recipe's")
    fit.add_argument("--devices", type=_count, default=1, metavar="N", help="GPUs, or processes on a CPU")
    fit.add_argument("--nodes", type=_count, default=1, metavar="N", help="machines, each started by torchrun")
    fit.add_argument("--precision", choices=("bf16-mixed", "32-true"), help="bf16 by default, where it is native")

    evaluate = commands.add_parser("evaluate", help="score models on labelled photos")
    evaluate.set_defaults(command=_evaluate)
    evaluate.add_argument(
        "--model",
        nargs="+",
        action="extend",
        metavar="NAME_OR_FILE",
        help="one or several; a run's folder stands for its checkpoints (default: default)",
    )
    add_provider_option(evaluate)
    evaluate.add_argument("--split", choices=SPLITS, default="val", help="of a folder that has splits (default: val)")
    evaluate.add_argument(
        "--categories",
        metavar="FILE",
        help="score only the photos that this CSV of name and category lists; 'paper' is the Pix2Pix paper's twelve",
    )
    evaluate.add_argument("--out", type=Path, metavar="DIR", help="write the tables, JSON and plots here too")
    evaluate.add_argument("--json", action="store_true", help="print JSON in place of the tables")

    pairs = commands.add_parser("pairs", help="write labelled photos as Pix2Pix's side-by-side images")
    pairs.set_defaults(command=_pairs)
    pairs.add_argument("--out", type=Path, required=True, metavar="DIR")

    for command in (fit, evaluate, pairs):
        add_mask_value_option(command)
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


def _data(options: argparse.Namespace) -> Data:
    return Data(options.data, options.mask_value)


# These import what they need when they run: torch takes seconds, and may not be installed.
def _fit(options: argparse.Namespace) -> int:
    from hairline_training.fit import fit

    devices = options.devices, options.nodes, options.precision
    fit(options.recipe, _data(options), options.out, options.steps, options.start_from, *devices)
    return DONE


def _evaluate(options: argparse.Namespace) -> int:
    from hairline_training.evaluation.command import evaluate

    models = options.model or ["default"]
    evaluate(models, options.provider, _data(options), options.split, options.categories, options.out, options.json)
    return DONE


def _pairs(options: argparse.Namespace) -> int:
    from hairline_training.data.pair_sets import write_pair_sets

    print(f"Wrote {write_pair_sets(_data(options), options.out)} pair images to {options.out}")
    return DONE
