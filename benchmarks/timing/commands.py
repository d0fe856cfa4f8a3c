"""The command line, from start to exit."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from hairline.imaging.decoding import opened

_ROUNDS = 3


def timed(*arguments: str | Path) -> tuple[float, float]:
    """The seconds and the peak MB of Python with these arguments."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{arguments} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def inspect_seconds(photo: Path) -> float:
    with tempfile.TemporaryDirectory() as out:
        return timed("-m", "hairline", "inspect", photo, "--out", out)[0]


def time_cold_start(photo: Path) -> None:
    """In turns, because the machine's speed drifts."""
    pairs = [(timed("-c", "import cv2, onnxruntime")[0], inspect_seconds(photo)) for _ in range(15)]
    bare, ours = map(median, zip(*pairs, strict=True))
    print(f"\nCold start: {ours:.2f} s, {ours / bare:.2f} times the {bare:.2f} s of `import cv2, onnxruntime`")


class Commands:
    def __init__(self, folder: Path, paper_rate: float) -> None:
        self._folder, self._paper_rate = folder, paper_rate
        print("\n| Command | Seconds | Times the generator's pixel rate | Peak MB |\n|---|---|---|---|")

    def python(
        self, name: str, *arguments: str | Path, photos: Sequence[Path] = (), rounds: int = _ROUNDS, anew: bool = True
    ) -> None:
        """Prints the median. Unless `anew` is off, each round starts with no earlier results."""
        timings = []
        for _ in range(rounds):
            if anew:
                shutil.rmtree(self._folder / "out", ignore_errors=True)
            timings.append(timed(*arguments))
        seconds, peak = sorted(timings)[rounds // 2]
        rate = f"{sum(map(_megapixels, photos)) / seconds / self._paper_rate:.1f}" if photos else ""
        print(f"| {name} | {seconds:.2f} | {rate} | {peak:.0f} |", flush=True)

    def photos(self, photos: Mapping[str, Path]) -> None:
        for name, path in photos.items():
            rounds = 1 if _megapixels(path) > 50 else _ROUNDS
            self.python(f"`inspect`: {name}", *self._inspect(path), photos=[path], rounds=rounds)

    def survey(self, kind: str, photos: Sequence[Path], count: int) -> None:
        folder = self._folder / f"{count} {kind}"
        folder.mkdir()
        copies = [
            shutil.copy(path, folder / f"{number}{path.suffix}")
            for number, path in enumerate(islice(cycle(photos), count))
        ]
        self.python(f"`inspect`: a folder of {count} {kind}", *self._inspect(folder), photos=list(map(Path, copies)))
        self.python("The same again", *self._inspect(folder), anew=False)
        self.python(
            "The same with a scale and `--report`",
            *self._inspect(folder),
            "--mm-per-px",
            "0.1",
            "--report",
            rounds=1,
            anew=False,
        )

    def features(self, past: Path, current: Path) -> None:
        out = self._folder / "out"
        spot = "--spot", "Bridge/Pier", "--library", out / "library"
        self.python("`compare`: 12 MP", "-m", "hairline", "compare", past, current, "--out", out)
        self.python("`inspect --spot`: 12 MP, a first visit", *self._inspect(past), *spot)
        self.python("The same, a second visit", *self._inspect(current), *spot, rounds=1, anew=False)
        self.python("`history`", "-m", "hairline", "history", *spot[1:], anew=False)
        report = "library", "report", "Bridge", "--out", out / "report.pdf", *spot[2:]
        self.python("`library report`", "-m", "hairline", *report, rounds=1, anew=False)
        for model in ("hierarchical", "cyclegan", "pix2pix"):
            self.python(
                f"`inspect --model {model}`: 12 MP", *self._inspect(past), "--model", model, photos=[past], rounds=1
            )

    def _inspect(self, path: Path) -> tuple[str | Path, ...]:
        return "-m", "hairline", "inspect", path, "--out", self._folder / "out"


def _megapixels(path: Path) -> float:
    with opened(path) as image:
        return image.width * image.height / 1e6
