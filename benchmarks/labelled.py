"""The arguments of the benchmarks that run a model on labelled photos."""

import argparse
from pathlib import Path

from hairline.cli.console import add_model_options
from hairline.detection.model import Model, load_model
from hairline_training.data.folders import SPLITS, LabelledPhoto, find_labelled


def photos_and_model(description: str) -> tuple[list[LabelledPhoto], Model]:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, nargs="+")
    parser.add_argument("--split", choices=SPLITS, default="val")
    add_model_options(parser)
    options = parser.parse_args()
    return find_labelled(options.data, options.split), load_model(options.model, options.provider)
