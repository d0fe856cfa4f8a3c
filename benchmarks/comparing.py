"""Compares real pairs of photos, and times that beside the Pix2Pix paper's bare generator.

python -m benchmarks.comparing PAST CURRENT [PAST CURRENT ...]
"""

import sys
import tempfile
import time
from pathlib import Path

from benchmarks.timing.paper_generator import best_rate
from hairline.change.pair import compare
from hairline.detection.model import load_model
from hairline.imaging.photo import read_photo
from hairline.inspection.pipeline import inspect


def main(paths: list[Path]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        model, paper = load_model(), best_rate(Path(folder))
    print("| Past | Current | Verdict | Swapped | Smallest widening, px | MP | Seconds | Of the paper's time for one |")
    print("|---" * 8 + "|")
    for first, second in zip(paths[::2], paths[1::2], strict=True):
        past, current = (inspect(read_photo(path), model) for path in (first, second))
        swapped, start = compare(current, past), time.perf_counter()
        comparison = compare(past, current)
        seconds, megapixels = time.perf_counter() - start, current.mask.size / 1e6
        print(
            f"| {first.stem} | {second.stem} | {comparison.verdict} | {swapped.verdict} "
            f"| {comparison.smallest_widening_px or 0:.1f} | {megapixels:.1f} | {seconds:.2f} "
            f"| {seconds * paper / megapixels:.2f} |"
        )


if __name__ == "__main__":
    main([Path(each) for each in sys.argv[1:]])
