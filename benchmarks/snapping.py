"""How well a rough loop, and a tap, snap to labelled areas.

python -m benchmarks.snapping FOLDER_WITH_IMAGES_AND_DEFECTS...
"""

import sys
import time
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from hairline.core.arrays import Mask, Pixels, Points
from hairline.geometry.regions import Outlines
from hairline.imaging.photo import read_photo
from hairline.inspection.snapping import snapped_to_loop, snapped_to_tap
from hairline_training.data.rendering import wobble

_SMALLEST_SHARE = 0.005
_LARGE_PX = (4000, 3000)


def labelled_areas(folder: Path) -> Iterator[tuple[Pixels, Mask]]:
    """Each connected area, with whatever is marked within it."""
    for path in sorted((folder / "images").iterdir()):
        marked = (np.asarray(Image.open(folder / "defects" / f"{path.stem}.png")) > 0).astype(np.uint8)
        for outline in cv2.findContours(marked, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
            if cv2.contourArea(outline) > _SMALLEST_SHARE * marked.size:
                yield read_photo(path).pixels, cv2.fillPoly(np.zeros_like(marked), [outline], 1)


def rough_loop(rng: np.random.Generator, area: Mask) -> Points:
    """Round it at 5 to 15% of the root of its area, past its small bays, and with an unsteady hand."""
    size_px = np.sqrt(area.sum())
    near = cv2.distanceTransform(1 - area, cv2.DIST_L2, 3) < rng.uniform(0.05, 0.15) * size_px
    smooth = cv2.blur(near.astype(np.float32), (int(size_px / 5) + 1,) * 2) > 0.4
    outline = max(cv2.findContours(smooth.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0], key=len)[:, 0]
    shake = np.column_stack([wobble(rng, len(outline), size_px / 3) for _ in range(2)])
    return np.clip(outline + 0.03 * size_px * shake, 0, np.subtract(area.shape[::-1], 1))


def iou(outlines: Outlines, area: Mask) -> float:
    found = cv2.fillPoly(np.zeros_like(area), outlines, 1) if outlines else np.zeros_like(area)
    return float((found & area).sum() / (found | area).sum())


def main(folders: list[Path]) -> None:
    print("| Folder | Areas | The loop itself | Snapped | From a tap | Seconds at 12 MP: loop, tap |")
    for folder in folders:
        rng, scores, seconds = np.random.default_rng(0), [], np.zeros(2)
        for pixels, area in labelled_areas(folder):
            loop, depth = rough_loop(rng, area), cv2.distanceTransform(np.pad(area, 1), cv2.DIST_L2, 3)[1:-1, 1:-1]
            tap = np.array(cv2.minMaxLoc(depth)[3], float)
            snapped = (np.rint(loop).astype(np.int32),), snapped_to_loop(pixels, loop), snapped_to_tap(pixels, tap)
            scores.append([iou(each, area) for each in snapped])
            large, zoom = cv2.resize(pixels, _LARGE_PX), np.divide(_LARGE_PX, area.shape[::-1])
            for index, (snap, points) in enumerate(((snapped_to_loop, loop), (snapped_to_tap, tap))):
                start = time.perf_counter()
                snap(large, points * zoom)
                seconds[index] = max(seconds[index], time.perf_counter() - start)
        means = " | ".join(f"{each:.2f}" for each in np.mean(scores, axis=0))
        print(f"| {folder} | {len(scores)} | {means} | {seconds[0]:.2f}, {seconds[1]:.2f} |")


if __name__ == "__main__":
    main([Path(each) for each in sys.argv[1:]])
