"""A survey in Chromium: its board, its photos one after another, and its map.

python -m benchmarks.timing.survey_screen RESULTS      a folder that `hairline inspect` has written
"""

import argparse
import re
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import numpy as np

from hairline.detection.model import load_model
from hairline.presentation.drawing.painter import Painter
from hairline.presentation.drawing.view import View
from hairline.presentation.wording import Units
from hairline.survey.cluster import Workers
from hairline.survey.ledger import Ledger
from hairline.survey.mapping import Mapper
from hairline.survey.settings import SurveySettings
from hairline.survey.survey import Done, Survey
from tests.browser import App, chromium, served

_LONGEST_MS = 120_000
_LOOK_MS = 2500  # for which an inspector looks at a screen, at the least


def main(results: Path, folder: Path) -> None:
    copy = shutil.copytree(results, folder / "results")
    with served(folder, "app", "--web", "--survey", copy) as url, chromium() as browser:
        began = time.perf_counter()
        app = App(browser, url, 1280, 720, first_words="Report")

        def until(pattern: str) -> None:
            condition = f"/{pattern}/.test(document.body.innerHTML)"
            app.page.wait_for_function(condition, polling=20, timeout=_LONGEST_MS)

        @contextmanager
        def timed(name: str) -> Iterator[None]:
            app.page.wait_for_timeout(_LOOK_MS)
            start = time.perf_counter()
            yield
            print(f"| {name} | {time.perf_counter() - start:.2f} |", flush=True)

        until(r"\d cracks? in")
        print(f"| | Seconds |\n|---|---|\n| From the page to the totals | {time.perf_counter() - began:.2f} |")
        with timed("Open a photo"):
            app.page.get_by_role("button", name=re.compile("widest")).first.dispatch_event("click")
            until(">1 of ")
        for number in (2, 3, 4):
            with timed("Next photo"):
                app.control("Next photo").dispatch_event("click")
                until(f">{number} of ")
        with timed("Back to the survey"):
            app.control("Back to the survey").dispatch_event("click")
            until("Tap a photo")
        if has_map := app.control("Map").count():
            with timed("Map"):
                app.control("Map").dispatch_event("click")
                until("long, in")
    if has_map:
        time_map_moves(copy)


def time_map_moves(results: Path) -> None:
    """The drawing of its first surface, without the browser."""
    ledger, model = Ledger(results), load_model()
    settings = SurveySettings.of(ledger)
    assert settings and settings.scheme
    survey = Survey.of(ledger, model, settings.scheme, settings)
    done = [each for each in survey.run(settings.jobs(ledger)) if isinstance(each, Done)]
    for sheet in Mapper(survey).map(done, Workers.here(model)).sheets[:1]:
        canvas = sheet.findings.result.photo
        draw = Painter(sheet.mosaic, sheet.findings, Units.of(sheet.findings, "mm")).labelled
        for zoom in (0.25, 1):
            seconds = []
            for share in np.linspace(0.3, 0.7, 20):
                start = time.perf_counter()
                draw(View((830, 550), (share * canvas.width_px, canvas.height_px / 2), zoom))
                seconds.append(time.perf_counter() - start)
            print(f"| A move on the map at {zoom:.0%}: median, slowest | {median(seconds):.3f}, {max(seconds):.2f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    with tempfile.TemporaryDirectory() as scratch:
        main(parser.parse_args().results, Path(scratch))
