"""Finds and presses every button and menu item of every screen."""

import re
import shutil

from app.cli import main
from app.library import bin, lists, places
from app.library.library import Library
from app.survey import shelf
from tests.browser import App, served
from tests.doubts import FINE, LONG, WIDE, doubted_wall, save_doubting_model
from tests.visits import LOWER, UPPER, file_of, keep, part, visit
from tests.walls import gps_tags, save

PRESSABLE = """[...document.querySelectorAll("flt-semantics[flt-tappable]:not([aria-disabled=true])")]"""
NAME = """node => (node.ariaLabel || node.textContent).trim().split("\\n")[0]"""
SCREENS = ("Inspect", "Compare", "Library", "Survey", "Settings")
# After these, what is stored is put back as it was.
CHANGING = re.compile(r"Delete|Restore|Swap them|Take out|Accept|Reject|Mark as|Move$|Checked$|Save and|Detect anew")


class Crawl:
    def __init__(self, app, folder):
        self.app, self.pressed = app, set()
        self._folder, self._copy = folder, shutil.copytree(folder, folder.with_name("as-it-was"))

    def names(self):
        """Once they have stopped changing."""
        last = None
        while True:
            self.app.page.wait_for_timeout(120)
            names, words = self.app.page.evaluate(f"[{PRESSABLE}.map({NAME}), document.body.textContent]")
            assert "a fault in hairline" not in words.lower(), words
            if names and names == last and not re.search("Working…|Looking for|Comparing the|Cancel.*of \\d, ", words):
                return names
            last = names

    def press(self, name):
        """Says whether it was there."""
        script = f"name => {PRESSABLE}.findLast(node => ({NAME})(node).startsWith(name))?.click() === undefined"
        is_there = any(each.startswith(name) for each in self.names())
        return is_there and self.app.page.evaluate(script, name)

    def explore(self, *way, skipping=()):
        """All that can be reached from the screen to which these names lead, short of the other screens."""
        self._go(way)
        waiting, seen, here = [()], {*SCREENS, *way[1:], *skipping}, ()
        while waiting:
            path = waiting.pop()
            if path and path[:-1] != here:
                self._go((*way, *path[:-1]))
            before = self.names()
            if path and self.press(path[-1]):
                self.pressed.add(path[-1])
            after = self.names()
            here = path[:-1] if after == before else path
            # What leads to another screen is explored from that screen.
            is_on_top = not any(name.startswith(SCREENS[0]) for name in after)
            if not path or is_on_top or path == ("Correct",) or path[-1].startswith("Choose all"):
                new = [name for name in dict.fromkeys(after) if not seen & {_kind(name), name.partition(" Tab ")[0]}]
                new = list({_kind(name): name for name in new}.values())
                seen |= set(map(_kind, new))
                waiting += [(*path, name) for name in new]
            if path and CHANGING.match(path[-1]):
                self._restore()
                here = None

    def _go(self, way):
        while not any(name.startswith(SCREENS[0]) for name in self.names()):
            if not (self.press("Cancel") or self.press("OK")):
                self.app.page.keyboard.press("Escape")
        for leaving in ("Done", "Cancel", "Back to the survey", "Choose none"):
            self.press(leaving)
        self.press(way[0])
        if way[0] == "Survey":
            self.press("Back to the survey")
            self.press("All surveys")
        if way[0] == "Library":
            self.press("Library")
        for name in way[1:]:
            if not self.press(name):
                self.app.page.wait_for_timeout(1000)
                self.press(name)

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
    results = shelf.new_survey("Bridge")
    save(shelf.copies_of(results) / "wall.jpg", doubted_wall((LONG, WIDE, FINE)), exif=gps_tags(1, 2), quality=95)
    (shelf.copies_of(results) / "bad.jpg").write_text("not a photo")
    main(["inspect", str(shelf.copies_of(results)), "--out", str(results), "--model", str(model), "--title", "Bridge"])
    return shelf.copies_of(results) / "wall.jpg"


def press_everything(browser, tmp_path, monkeypatch, size):
    folder, log = tmp_path / "data", tmp_path / "errors.txt"
    photo = shutil.copy(fill(folder, monkeypatch), tmp_path)
    with log.open("w") as errors, served(folder, "app", "--web", stderr=errors) as url:
        crawl = Crawl(App(browser, url, *size), folder)
        crawl.explore("Settings")
        crawl.explore("Inspect", skipping=["Try a sample"])
        crawl.app.select_image(photo)
        crawl.app.sees("2 more to check")
        crawl.explore("Inspect")
        crawl.explore("Compare")
        crawl.explore("Library")
        crawl.explore("Library", "More actions", "Bin")
        crawl.explore("Library", "Mill bridge")
        crawl.explore("Library", "Mill bridge/Pier 2")
        crawl.explore("Library", "Mill bridge/Pier 2", "See the change")
        crawl.explore("Survey")
        crawl.explore("Survey", "Bridge")
        crawl.explore("Survey", "Bridge", "Review")
        crawl.app.page.close()
    print(len(crawl.pressed), sorted(crawl.pressed))
    assert log.read_text() == ""
    assert {
        "Export the library",
        "Delete for good",
        "Save the change map",
        "Take out",
        "Region",
        "Accept",
    } <= crawl.pressed
