"""Renders the sample photo and the icons in assets/.

python -m docs.make_assets
"""

from PIL import Image, ImageDraw

from hairline.core.folders import ASSETS, SAMPLE_PHOTO
from hairline_training.data.sample import sample


def icon() -> Image.Image:
    picture = Image.new("RGBA", (1024, 1024))
    pen = ImageDraw.Draw(picture)
    pen.rounded_rectangle((0, 0, 1023, 1023), 230, "#0B6E8A")
    crack = [(560, 0), (450, 250), (570, 420), (430, 610), (520, 760), (480, 920)]
    widths = [56, 50, 44, 34, 22, 2]
    left, right = ([(x + side * width, y) for (x, y), width in zip(crack, widths, strict=True)] for side in (-1, 1))
    pen.polygon(left + right[::-1], "white")
    pen.polygon([(240, 330), (240, 510), (400, 420)], "#FFC94D")
    pen.polygon([(850, 330), (850, 510), (690, 420)], "#FFC94D")
    return picture


if __name__ == "__main__":
    Image.fromarray(sample()).save(SAMPLE_PHOTO, quality=85)
    (ASSETS / "icons").mkdir(exist_ok=True)
    for name, size in (("icon.png", 512), ("favicon.png", 64), ("icons/loading-animation.png", 200)):
        icon().resize((size, size), Image.Resampling.LANCZOS).save(ASSETS / name, optimize=True)
