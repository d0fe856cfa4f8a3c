"""How much of a rendered crack the default model finds, from faint hairlines to gaping ones.

python -m benchmarks.fine_cracks [SOUND_PHOTO]      on rendered concrete, or on a photo without cracks
"""

import sys
from pathlib import Path

import cv2
import numpy as np

from hairline.detection.model import load_model
from hairline.imaging.photo import Photo, read_photo
from hairline.inspection.pipeline import inspect
from hairline_training.data.rendering import crack_stroke
from hairline_training.data.scenes import concrete, crack_wall, even_stroke, photograph


def main(photo: Path | None) -> None:
    rng, model = np.random.default_rng(4), load_model()
    wall = read_photo(photo).pixels if photo else concrete(rng, 4608, 3456)
    size = np.array(wall.shape[1::-1])
    print("| Width, px | Floor's depth | Found along | Pieces, of 4 cracks |\n|---|---|---|---|")
    for width_px, depth in ((0.5, 0.85), (1, 0.85), (1, 0.4), (3, 0.85), (60, 0.85)):
        courses = [
            crack_stroke(rng, tuple(size * (0.05, y)), tuple(size * (0.95, y + 0.1)), width_px)
            for y in (0.15, 0.35, 0.55, 0.75)
        ]
        strokes = [even_stroke(list(course.points), width_px) for course in courses]
        inspection = inspect(Photo("", photograph(rng, crack_wall(wall, strokes, depth)[0])), model)
        x, y = np.concatenate([stroke.points for stroke in strokes]).round().astype(int).T
        pieces = cv2.connectedComponents(cv2.dilate(inspection.mask, np.ones((3, 3))))[1][y, x]
        print(f"| {width_px} | {depth} | {(pieces > 0).mean():.1%} | {len(set(pieces.tolist()) - {0})} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else None)
