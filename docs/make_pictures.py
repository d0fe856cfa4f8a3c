"""Takes the manual's pictures, on the rendered sample.

python -m docs.make_pictures
"""

import io
import tempfile
from pathlib import Path

from PIL import Image

from tests.browser import App, chromium, served
from tests.walk import fake_camera, later_photo, walk

_PICTURES = Path(__file__).with_name("pictures")
_STEPS = ("first-visit", "correcting", "saving", "camera", "growth", "comparison")


def _keep(name: str, picture: Image.Image) -> None:
    picture.convert("RGB").save(_PICTURES / f"{name}.jpg", quality=80, subsampling=0, optimize=True)


def _photograph(name: str, app: App) -> None:
    app.page.mouse.move(0, 0)
    # Until a message at the screen's foot has gone.
    app.page.wait_for_timeout(4000)
    _keep(name, Image.open(io.BytesIO(app.page.screenshot())))


def main(folder: Path) -> None:
    later = later_photo(folder)
    with served(folder, "app", "--web") as url, chromium(*fake_camera(later)) as browser:
        desktop = App(browser, url, 1360, 680)
        for name in ("Try a sample", "Crack 1", "Whole photo"):
            desktop.click(name)
        _photograph("desktop", desktop)
        phone = App(browser, url, 390, 844)
        for step in walk(phone, later, by_camera=True):
            if step in _STEPS:
                _photograph(step, phone)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
