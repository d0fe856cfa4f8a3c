"""A whole job at a phone's size and at a desktop's, and what a hand or a keyboard does on the way."""

import re

import pytest

from hairline.cli.main import main
from tests.browser import App, chromium, served
from tests.visits import LOWER, SIZE, UPPER, part, visit
from tests.walk import fake_camera, later_photo, walk
from tests.walls import pages_of, save


@pytest.fixture(scope="module")
def later(tmp_path_factory):
    return later_photo(tmp_path_factory.mktemp("later"))


@pytest.fixture(scope="module")
def browser(later):
    with chromium(*fake_camera(later)) as each:
        yield each


@pytest.mark.parametrize(("size", "theme"), [((360, 740), "dark"), ((1440, 900), "light")])
def test_a_whole_job_is_done_with_every_control_named_and_large_enough(browser, url, later, size, theme):
    app = App(browser, url, *size, color_scheme=theme)
    misfits = {step: found for step in walk(app, later, by_camera=theme == "dark") if (found := app.misfits())}
    app.page.close()
    assert misfits == {}


def test_a_refused_camera_says_what_to_do_and_back_closes_that(browser, url):
    app = App(browser, url, 390, 844)
    app.click("Take Photo")
    app.sees("Hairline may not use the camera. Allow it")
    app.back()
    app.sees("Try a sample")
    app.page.close()


def test_corrections_outlast_a_turn_and_the_end_of_the_app_but_stay_in_their_tab(browser, tmp_path):
    photo = save(tmp_path / "wall.png", visit([UPPER, LOWER]).photo.pixels)
    with served(tmp_path, "app", "--web") as url:
        app = App(browser, url, 390, 844)
        app.select_image(photo)
        app.sees("2 cracks,")
        app.click("Correct")
        app.drag(SIZE, LOWER.points[100])
        app.sees("1 crack,")
        app.back()
        app.page.set_viewport_size({"width": 844, "height": 390})
        app.sees("1 correction made")
        assert app.misfits() == []
        other = App(browser, url)
        assert other.misfits() == [] and other.control("Try a sample").is_visible()
        other.page.close()
    app.page.close()
    with served(tmp_path, "app", "--web") as url:
        app = App(browser, url, 900, 700, first_words="1 crack,")
        app.page.keyboard.press("Control+z")
        app.sees("2 cracks,")
        with app.page.expect_download() as download:
            app.page.keyboard.press("Control+s")
        assert download.value.suggested_filename == "wall.mask.png"
        assert not list(tmp_path.glob("drafts/*"))
        with app.page.expect_file_chooser():
            app.page.keyboard.press("Control+o")
        app.page.close()


def test_a_folder_is_surveyed_scaled_corrected_reported_and_saved(browser, url, tmp_path):
    photos = {"east/a.png": [LOWER], "west/a.png": [part(UPPER, 0, 1, 3), LOWER], "sound.png": []}
    for name, strokes in photos.items():
        save(tmp_path / "Bridge" / name, visit(strokes).photo.pixels)
    (tmp_path / "Bridge/bad.jpg").write_text("not a photo")
    (tmp_path / "Bridge/Thumbs.db").write_text("not a photo")
    app = App(browser, url, 820, 1180)
    app.click("Survey")
    app.select_image(tmp_path / "Bridge", "Select Folder")
    for words in ("3 cracks in 2 of 3 photos", "No scale: 3 photos", "bad.jpg: not a photo"):
        app.sees(words)
    app.click("Choose all")
    assert app.misfits() == []
    app.click("Set scale")
    app.type("Size of one pixel", "0,08")
    app.click("Set scale")
    app.sees("Over the limit: 1")
    assert app.control("west/a.png").bounding_box()["x"] < app.control("east/a.png").bounding_box()["x"]

    app.click("west/a.png")
    app.sees("1 of 3")
    app.click("Correct")
    app.drag(SIZE, UPPER.points[200])
    app.sees("1 crack,")
    app.click("Checked")
    app.page.keyboard.press("PageDown")
    app.sees("2 of 3")
    app.back()
    app.sees("2 cracks in 2 of 3 photos")
    app.sees("Within the limit: 2")
    app.click("Checked: 1")
    app.click("Choose all 1")
    app.click("More for the chosen")
    app.click("Save to the library")
    app.type("Structure", "Mill bridge")
    app.click("Save")
    app.sees("Saved 1 photo to the library")

    app.click("Report")
    app.sees("Make a report")
    first = pages_of(app.download("Save the report").path())[0]
    assert "2 cracks found in 2 of 3 photos" in first and "checked 1 of the 3 photos" in first
    assert "corrected defects in 1 photo" in first and "Over the limit None" in first
    app.click("Library")
    app.click("Mill bridge")
    app.sees("Bridge, west/a.png")

    app.click("Survey")
    other = App(browser, url)
    other.click("Survey")
    other.click("Bridge")
    other.sees("2 cracks in 2 of 3 photos")
    app.sees("Earlier surveys")
    other.page.close()
    app.page.close()


def test_the_command_lines_results_open_under_their_own_limit_and_their_tables_follow(browser, tmp_path):
    save(tmp_path / "bridge/a.png", visit([UPPER]).photo.pixels)
    out = tmp_path / "out"
    assert main(["inspect", str(tmp_path / "bridge"), "--out", str(out), "--mm-per-px", "0.2", "--limit-mm", "2"]) == 0
    with served(tmp_path, "app", "--web", "--survey", out) as url:
        app = App(browser, url, 740, 600, first_words="Within the limit: 1")
        app.click("a.png")
        app.sees("within the 2.00 mm limit")
        app.click("Checked")
        app.click("Back to the survey")
        app.sees("Not checked: 0")
        table = app.download("More actions", "Photo table").path().read_bytes()
        app.sees(re.compile(r"^Saved photos.csv$"))
        app.click("Report")
        app.sees("Make a report")
        assert "Own limit (2.00 mm)" in pages_of(app.download("Save the report").path())[0]
        app.page.close()
    assert (out / "photos.csv").read_bytes() == table
