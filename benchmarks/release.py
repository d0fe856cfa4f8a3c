"""Times the commands against the release c5db783, in turns, so that the processor and its drift drop out.

python -m benchmarks.release CHECKOUT PAST CURRENT [PHOTO...]      all of the photos make the folder
"""

import argparse
import shutil
import tempfile
from contextlib import chdir
from pathlib import Path
from statistics import median

from benchmarks.timing.commands import timed

_ROUNDS = 3


def _once(checkout: Path, package: str, *arguments: str | Path) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as out, chdir(checkout):
        return timed("-m", package, *arguments, "--out", out)


def main(checkout: Path, photos: list[Path], folder: Path) -> None:
    for photo in photos:
        shutil.copy(photo, folder)
    jobs: dict[str, tuple[str | Path, ...]] = {
        "One photo": ("inspect", photos[1]),
        f"A folder of {len(photos)}": ("inspect", folder),
        "`compare`": ("compare", *photos[:2]),
    }
    print("| | Seconds then | Now | Times as fast | Peak MB then | Now |\n|---|---|---|---|---|---|")
    for name, arguments in jobs.items():
        rounds = [
            (*_once(checkout, "app", *arguments), *_once(Path.cwd(), "hairline", *arguments)) for _ in range(_ROUNDS)
        ]
        then, then_mb, now, now_mb = map(median, zip(*rounds, strict=True))
        print(f"| {name} | {then:.2f} | {now:.2f} | {then / now:.2f} | {then_mb:.0f} | {now_mb:.0f} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("photos", type=lambda text: Path(text).resolve(), nargs="+")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(options.checkout, options.photos, Path(scratch))
