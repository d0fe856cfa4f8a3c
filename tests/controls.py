"""Finds and presses every button and menu item of every screen."""

import re
import shutil
from contextlib import suppress

from playwright.sync_api import TimeoutError as PlaywrightTimeoutError

from hairline.cli.main import main
from hairline.grading.schemes import SCHEMES
from hairline.library import bin, lists, places
from hairline.library.library import Library
from hairline.survey import folders
from tests.browser import App, served
from tests.doubts import FINE, LONG, WIDE, doubted_wall, save_doubting_model
from tests.visits import LOWER, UPPER, file_of, keep, part, visit
from tests.walls import gps_tags, save

PRESSABLE = """[...document.querySelectorAll("[flt-tappable], [role=button], [role=menuitem], [role=checkbox]")]
    .filter(node => node.ariaDisabled !== "true")"""
NAME = """node => (node.ariaLabel || node.textContent).trim().split("\\n")[0]"""
SCREENS = ("Inspect", "Compare", "Library", "Survey", "Settings")
NAVIGATION = re.compile(rf"({'|'.join(SCREENS)})?( Tab .*)?")
BUSY = re.compile("Working…|Looking for|Comparing the|Checking the")
# After these, what is stored is put back as it was.
CHANGING = re.compile(r"Delete|Restore|Swap them|Take out|Accept|Reject|Mark as|Move$|Save and|Detect anew")
# These bring up more controls on their own screen, where others bring up a dialog, a menu or another screen.
UNFOLDING = ("Correct", "Choose all", "Tap matching", "Take Photo")
# Many screens lead to the forms of the job and the report. These parts of them are pressed once.
SHARED = ("The job", "Your firm", "Your conclusions", "Repairs and rates", "Elements", "Excel", "Word", "PDF")
# A list builds only what is in sight.
BELOW_THE_FOLD = ("Draw a gauge",)
_TRIES = 3


class Crawl:
    def __init__(self, app, folder):
        self.app, self.pressed, self.names = app, set(), []
        self._folder, self._copy = folder, shutil.copytree(folder, folder.with_name("as-it-was"))
        self.settle()

    def settle(self):
        """Waits until the controls' names have stopped changing."""
        # The server answers only once its handlers have let go of the event loop.
        self.app.page.evaluate("fetch('/python.js', {cache: 'no-store'}).then(() => {})")
        same = 0
        while same < 3:
            self.app.page.wait_for_timeout(50)
            names, words = self.app.page.evaluate(f"[{PRESSABLE}.map({NAME}), document.body.textContent]")
            assert "a fault in hairline" not in words.lower(), words
            same = same + 1 if names and names == self.names and not BUSY.search(words) else 0
            self.names = names

    def has(self, start):
        return any(name.startswith(start) for name in self.names)

    def wait_for(self, start, tries=40):
        for attempt in range(tries):
            if not self.has(start):
                if attempt % 4 == 1 and start in BELOW_THE_FOLD:
                    self.app.page.mouse.move(200, 500)
                    self.app.page.mouse.wheel(0, 300)
                self.settle()

    def press(self, start):
        """Says whether it was there."""
        if is_there := self.has(start):
            self.app.page.evaluate(
                f"start => {PRESSABLE}.findLast(each => ({NAME})(each).startsWith(start))?.click()", start
            )
            self.settle()
        return is_there

    def explore(self, *way, ready="", skipping=()):
        """All that can be reached from the screen to which these names lead, short of the other screens."""
        waiting, seen, retried, here = [()], set(), set(), None
        skipping += tuple(name for name in self.pressed if name.startswith(SHARED))
        while waiting:
            path = waiting.pop()
            if path[:-1] != here:
                self.go(*way, ready=ready, then=path[:-1])
            # The crawl can press a control in the moment before its page is replaced.
            for _ in range(_TRIES):
                if not (path or self.has(ready)):
                    self.go(*way, ready=ready)
            assert path or self.has(ready), (way, self.names)
            before = self.names
            for name in path[-1:]:
                self.wait_for(name, 5)
                self.pressed |= {name} if self.press(name) else set()
                # On a busy machine the controls that it brings up come late.
                for _ in range(15 * name.startswith(UNFOLDING)):
                    if self.names == before:
                        self.settle()
            # A dialog that opened late may have hidden it, so it is tried once more from the start.
            if path and path[-1] not in self.pressed and path not in retried:
                waiting.append(path)
                retried.add(path)
                here = None
                continue
            here = path[:-1] if self.names == before else path
            if not path or not self.has(SCREENS[0]) or path[-1].startswith(UNFOLDING):
                names = (name for name in self.names if not (NAVIGATION.fullmatch(name) or name.startswith(skipping)))
                new = {_kind(name): name for name in names if _kind(name) not in seen}
                seen |= new.keys()
                waiting += [(*path, name) for name in new.values()]
            if path and CHANGING.match(path[-1]):
                self._restore()
                here = None

    def go(self, screen, *way, ready="", then=()):
        while not self.has(SCREENS[0]):
            if not (self.press("Cancel") or self.press("OK") or self.press("Discard")):
                self.app.page.keyboard.press("Escape")
                self.settle()
        self.press("Done") or self.press("Cancel")
        self.press(screen)
        for leaving in {"Survey": ["Back to the survey", "All surveys"], "Library": ["Library"]}.get(screen, []):
            self.press(leaving)
        for name in way:
            self.wait_for(name)
            self.press(name)
        self.wait_for(ready)
        for name in then:
            self.wait_for(name, 10)
            self.press(name)

    def select_image(self, photo):
        """A dialog that the crawl opened and never answered may still be in the way."""
        for _ in range(_TRIES - 1):
            self.go("Inspect")
            with suppress(PlaywrightTimeoutError):
                return self.app.select_image(photo)
        self.app.reload()
        self.settle()
        self.go("Inspect")
        return self.app.select_image(photo)

    def _restore(self):
        for name in ("library", "surveys"):
            shutil.rmtree(self._folder / name, ignore_errors=True)
            shutil.copytree(self._copy / name, self._folder / name, dirs_exist_ok=True)


def _kind(name):
    return re.sub(r"[\d.]+", "N", name)


def fill(folder, monkeypatch):
    """A library and a survey in which every control has something to act on."""
    monkeypatch.setenv("FLET_APP_STORAGE_DATA", str(folder))
    model = save_doubting_model(folder / "doubting.onnx")
    (folder / "settings.json").write_text(f'{{"model": "{model.as_posix()}"}}')
    library = Library(folder / "library")
    for year, strokes in ((2019, [LOWER]), (2020, [part(UPPER, 0, 0.6)]), (2021, [UPPER])):
        last = keep(library, visit(strokes, mm_per_px=0.1), year)
    with library.writing() as store:
        bin.delete(store, "visits", lists.visits(store, last.spot_id)[0].id)
        places.set_overview(store, lists.spot(store, last.spot_id).structure_id, file_of(visit([])), "plan.png")
    results = folders.new_survey("Bridge")
    save(folders.copies_of(results) / "wall.jpg", doubted_wall((LONG, WIDE, FINE)), exif=gps_tags(1, 2), quality=95)
    (folders.copies_of(results) / "bad.jpg").write_text("not a photo")
    main(
        ["inspect", str(folders.copies_of(results)), "--out", str(results), "--model", str(model), "--title", "Bridge"]
    )
    return folders.copies_of(results) / "wall.jpg"


def press_everything(browser, tmp_path, monkeypatch, size):
    folder, log = tmp_path / "data", tmp_path / "errors.txt"
    photo = shutil.copy(fill(folder, monkeypatch), tmp_path)
    with log.open("w") as errors, served(folder, "app", "--web", stderr=errors) as url:
        # Few pixels and no animation, since the browser draws on the processor.
        crawl = Crawl(App(browser, url, *size, reduced_motion="reduce", device_scale_factor=0.25), folder)
        crawl.explore("Settings", skipping=tuple(scheme.title for scheme in SCHEMES.values()))
        crawl.explore("Inspect", skipping=("Try a sample",))
        crawl.select_image(photo)
        crawl.app.sees("2 more to check")
        crawl.explore("Inspect")
        crawl.explore("Compare")
        crawl.explore("Library", ready="Mill bridge")
        crawl.explore("Library", "More actions", "Bin", ready="Restore")
        crawl.explore("Library", "Mill bridge", ready="Pin")
        crawl.explore("Library", "Mill bridge/Pier 2", ready="See the change")
        crawl.explore("Library", "Mill bridge/Pier 2", "See the change", ready="Swipe")
        crawl.explore("Library", "Mill bridge/Pier 2", "Draw a gauge", ready="Back")
        crawl.explore("Survey", ready="Bridge")
        for _ in range(_TRIES):
            # On a busy machine a menu can open too late for the crawl to see it.
            if not {"Take out", "Detect anew"} <= crawl.pressed:
                crawl.explore("Survey", "Bridge", ready="Choose all")
        crawl.explore("Survey", "Bridge", "Review", ready="Accept")
        crawl.app.page.close()
    assert log.read_text() == ""
    deepest = {"Export the library", "Delete for good", "Save the change map", "Take out", "Detect anew", "Region"}
    assert sorted(deepest - crawl.pressed) == [], sorted(crawl.pressed)
