"""Makes the manual's example of a report, from rendered photos.

python -m docs.make_example
"""

import shutil
import tempfile
from pathlib import Path

import numpy as np
import pypdfium2
from PIL import Image

from hairline.cli.main import main
from hairline_training.data.rendering import Stroke, crack_stroke
from hairline_training.data.scenes import concrete, crack_wall, photograph
from hairline_training.data.sweeps import sweep

DOCS = Path(__file__).parent
EXAMPLE = DOCS / "example"


def tapering(rng: np.random.Generator, start: tuple[float, float], end: tuple[float, float], width_px: float) -> Stroke:
    stroke = crack_stroke(rng, start, end, width_px)
    return Stroke(stroke.points, stroke.widths_px * (0.2 + np.sin(np.linspace(0, np.pi, len(stroke.points))) ** 2))


def render_photos(folder: Path) -> None:
    rng = np.random.default_rng(3)
    upright = [tapering(rng, (x, 250), (x + 120, 1750), width) for x, width in ((900, 3), (2300, 7), (3800, 4))]
    wall = crack_wall(concrete(rng, 4800, 2000, 1.5), upright)[0]
    photos = {f"wall-{number}": pixels for number, (pixels, _) in enumerate(sweep(rng, wall, 3, 1, most_tilt=3))}
    mesh = [crack_stroke(rng, (250, y), (1650, y + 70), 1.8) for y in (350, 700, 1050)]
    mesh += [crack_stroke(rng, (x, 200), (x - 60, 1250), 1.8) for x in (450, 850, 1200, 1520)]
    photos["pier"] = photograph(rng, crack_wall(concrete(rng, 1900, 1400), mesh)[0])
    for name, pixels in photos.items():
        Image.fromarray(pixels).save(folder / f"{name}.jpg", quality=93)


def make() -> None:
    with tempfile.TemporaryDirectory() as photos, tempfile.TemporaryDirectory() as out:
        render_photos(Path(photos))
        files = "--job", str(EXAMPLE / "job.toml"), "--photos", str(EXAMPLE / "photos.csv")
        main(["inspect", photos, "--out", out, "--bands-mm", "0.3", "1", "--report", *files])
        shutil.copyfile(Path(out, "report.pdf"), EXAMPLE / "report.pdf")
    document = pypdfium2.PdfDocument(EXAMPLE / "report.pdf")
    pages = [np.asarray(document[number].render(scale=0.9).to_pil().convert("RGB")) for number in range(3)]
    framed = [np.pad(page, ((6, 6), (6, 6), (0, 0)), constant_values=200) for page in pages]
    Image.fromarray(np.hstack(framed)).save(DOCS / "pictures/report.jpg", quality=85)


if __name__ == "__main__":
    make()
