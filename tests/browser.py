"""Runs `hairline app --web` and drives it in Chromium, as an inspector would."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
MISFITS = """() => [...document.querySelectorAll("flt-semantics[flt-tappable]")].flatMap(node => {
    const box = node.getBoundingClientRect(), name = (node.ariaLabel || node.textContent).trim();
    const list = node.parentElement.closest("[style*=overflow-y]")?.getBoundingClientRect();
    const isScrolledOut = list && (box.top <= list.top + 1 || box.bottom >= list.bottom - 1);
    const fits = box.left > -1 && box.right < innerWidth + 1 && box.width > 47
        && (isScrolledOut || (box.height > 47 && box.bottom < innerHeight + 1));
    return name && fits ? [] : [`${name}: ${box.width} x ${box.height} at ${box.left}, ${box.top}`];
})"""
expect.set_options(timeout=20_000)


@contextmanager
def served(folder, *arguments, **options):
    with started(folder, [sys.executable, "-m", "hairline", *arguments], **options) as (address, _):
        yield address


@contextmanager
def started(folder, command, **options):
    """The app's address and its process. Its settings and temporary files go to `folder`."""
    environment = {**os.environ, "FLET_APP_STORAGE_DATA": str(folder), "TMPDIR": str(folder)}
    environment.pop("DISPLAY", None)
    environment["BROWSER"] = f"{sys.executable} -c pass %s"
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment, **options) as server:
        try:
            yield re.search(r"http://\S+", server.stdout.readline())[0], server
        finally:
            server.terminate()


@contextmanager
def chromium(*flags):
    with sync_playwright() as playwright:
        path = shutil.which("chromium") or shutil.which("chromium-browser")
        yield playwright.chromium.launch(executable_path=path, args=[*QUIET, *flags])


class App:
    def __init__(self, browser, url, width=1440, height=900, first_words="Try a sample", **options):
        self.page = browser.new_page(viewport={"width": width, "height": height}, locale="en-US", **options)
        self.page.set_default_timeout(20_000)
        # From the start, or a dialog could open before Playwright is ready to catch it.
        self.page.on("filechooser", lambda _: None)
        self.answered = []
        self.page.on("response", lambda response: self.answered.append(response.url))
        self.page.goto(url)
        self.page.locator("flt-semantics-placeholder").dispatch_event("click")
        self.sees(first_words)

    def reload(self):
        self.page.reload()
        self.page.locator("flt-semantics-placeholder").dispatch_event("click")

    def back(self):
        """Once the app has made itself a page to go back from."""
        self.page.wait_for_url("**/work")
        self.page.go_back()

    def misfits(self):
        """The controls that have no name, are too small to touch, or stick out at a side."""
        self.page.wait_for_timeout(600)
        return self.page.evaluate(MISFITS)

    def control(self, name):
        """By the start of its name, whatever its role."""
        start = re.compile(rf"^\s*{re.escape(name)}".replace("/", r"\/"))
        found = self.page.get_by_role("button", name=start)
        for role in ("menuitem", "checkbox", "switch", "tab"):
            found = found.or_(self.page.get_by_role(role, name=start))
        return found.last

    def click(self, name):
        self.control(name).click()

    def sees(self, words):
        expect(self.page.get_by_text(words).or_(self.page.get_by_label(words)).first).to_be_attached()

    def type(self, label, text):
        field = self.page.get_by_role("textbox", name=label)
        field.click()
        # Flutter takes a frame or two to connect the field to the keyboard.
        self.page.wait_for_timeout(500)
        field.press("ControlOrMeta+a")
        field.press_sequentially(text, delay=40)
        self.page.wait_for_timeout(200)

    def select_image(self, path, button="Select Image"):
        with self.page.expect_file_chooser() as chooser:
            self.click(button)
        chooser.value.set_files(path)

    def download(self, *names):
        with self.page.expect_download() as download:
            for name in names:
                self.click(name)
        return download.value

    def pane(self, name="Photo"):
        """The box of a picture, once it has stopped moving."""
        picture, last = self.page.get_by_role("img", name=name, exact=True), None
        while (box := picture.bounding_box()) is None or box != last:
            last = box
            self.page.wait_for_timeout(500)
        return box

    def drag(self, photo_size, *points, on="Photo"):
        """Through points of the photo, while it is shown whole. One point is a tap."""
        box = self.pane(on)
        zoom = min(box["width"] / photo_size[0], box["height"] / photo_size[1])
        left = box["x"] + (box["width"] - zoom * photo_size[0]) / 2
        top = box["y"] + (box["height"] - zoom * photo_size[1]) / 2
        first, *rest = [(left + zoom * x, top + zoom * y) for x, y in points]
        self.page.mouse.move(*first)
        self.page.mouse.down()
        for point in rest:
            self.page.mouse.move(*point, steps=4)
            self.page.wait_for_timeout(50)
            self.page.mouse.move(point[0] + 0.1, point[1])
        self.page.mouse.up()
