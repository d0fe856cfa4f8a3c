"""Times each feature through each interface, beside the Pix2Pix paper's bare generator, in one run.

python -m benchmarks.speed [PHOTO...]      on rendered photos, and on these too
"""

import argparse
import tempfile
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from benchmarks.timing.commands import Commands, time_cold_start


def _call(part: str, function: str, *arguments: Any) -> Any:
    return getattr(import_module(f"benchmarks.timing.{part}"), function)(*arguments)


def _apart(part: str, function: str, *arguments: Any) -> Any:
    """In a process of its own, because a child's peak memory starts at its parent's."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_call, part, function, *arguments).result()


def main(given: list[Path], folder: Path) -> None:
    photos: dict[str, Path] = _apart("photos", "render", folder)
    other_viewpoint, usual = photos.pop("12 MP, from another viewpoint"), "12 MP, 3 cracks"
    photos |= {path.name: path for path in given}
    commands = Commands(folder, _apart("paper_generator", "best_rate", folder))
    commands.photos(photos)
    for count in (2, 20):
        commands.survey("rendered ones of 16 MP", [photos["16 MP, 3 cracks"]], count)
    if given:
        commands.survey("given ones", given, 21)
    commands.features(photos[usual], other_viewpoint)
    _apart("paper_generator", "best_rate", folder)
    time_cold_start(photos["0.2 MP, 3 cracks"])
    _apart("stages", "time_stages", photos)
    on_screen = {name: photos[name] for name in (usual, "12 MP, 500 short cracks", "24 MP, 3 cracks", "200 MP")}
    _apart("screen", "time_screen", on_screen, photos[usual])
    _apart("training_steps", "time_training", folder)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, nargs="*")
    with tempfile.TemporaryDirectory() as scratch:
        main(parser.parse_args().photos, Path(scratch))
