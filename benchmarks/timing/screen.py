"""The app: in Chromium from Select Image to the answer, and then the work behind each action."""

import asyncio
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from statistics import median

from benchmarks.timing.commands import inspect_seconds
from hairline.inspection.corrections import Sensitivity, Stroke, answer_on
from hairline.measurement.scale import typed_scale
from hairline.presentation.drawing.view import View
from hairline.storage.settings import Settings
from hairline.ui.inspect.tools import Sketch
from hairline.ui.inspect.viewer import frame
from hairline.ui.workspace import Workspace
from tests.browser import App, chromium, served

_ACTIONS = ("Open", "Zoom or pan", "New scale", "Remove", "Undo", "Erase", "Sensitivity")


def time_screen(photos: Mapping[str, Path], usual: Path) -> None:
    rounds = [(*_in_browser(usual), inspect_seconds(usual)) for _ in range(5)]
    photo, answer, command = map(median, zip(*rounds, strict=True))
    print(f"\nSelect Image, 12 MP: the photo in {photo:.2f} s, the answer in {answer:.2f} s,", end=" ")
    print(f"{answer / command:.2f} times the command's {command:.2f} s")
    print(f"\n| Seconds, without the browser | {' | '.join(_ACTIONS)} |\n{'|---' * (len(_ACTIONS) + 1)}|")
    for name, path in photos.items():
        print(f"| {name} | {' | '.join(f'{each:.3f}' for each in asyncio.run(_actions(path)))} |", flush=True)


def _in_browser(path: Path) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder, served(folder, "app", "--web") as url, chromium() as browser:
        app = App(browser, url)
        with app.page.expect_file_chooser() as chooser:
            app.click("Select Image")
        # Choosing a file takes a person this long, and the button's ripple ends meanwhile.
        app.page.wait_for_timeout(2000)
        start = time.perf_counter()
        chooser.value.set_files(path)
        app.page.wait_for_function("document.querySelector('[aria-label=Photo]')", polling=20)
        photo = time.perf_counter() - start
        app.page.wait_for_function("document.body.textContent.includes('in all')", polling=20)
        return photo, time.perf_counter() - start


async def _actions(path: Path) -> list[float]:
    """Each up to both pictures, drawn for the screen."""
    workspace, seconds = Workspace(Settings()), []
    view = View((500, 750), (0, 0), 1e-9)

    @contextmanager
    def timed() -> Iterator[None]:
        start = time.perf_counter()
        yield
        shown = workspace.shown
        assert shown
        for layer in ("photo", "mask"):
            frame(shown, layer, view.kept_on(shown.photo.width_px, shown.photo.height_px), Sketch())
        seconds.append(time.perf_counter() - start)

    with timed():
        await workspace.open(path, path.name, lambda _: None)
    with timed():
        view = replace(view, zoom=0.5)
    with timed():
        await workspace.set_scale(typed_scale(0.1))
    with timed():
        await workspace.correct(lambda now: answer_on(now.cracks[-1], now.mask, is_crack=False))
    with timed():
        await workspace.undo()
    with timed():
        await workspace.correct(lambda now: Stroke(now.cracks[-1].branches[0].points[:20], 30, is_crack=False))
    with timed():
        await workspace.correct(lambda _: Sensitivity(0.5))
    return seconds
